//! Where builds and cells may write.

use crate::exec::platform::Use;
use crate::model::config::ConfigFile;
use crate::project::{Project, git::Repository};
use std::env;
use std::path::{Path, PathBuf};

/// As many as Linux follows.
const MAX_LINKS: usize = 40;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Zone {
    /// The user's own files.
    Protected,
    /// Devices, and the folders of cargo and of Touchstone.
    Free,
    /// The config lets tests keep state there.
    Writable,
    Outside,
}

/// Real paths. The longest that fits decides, and of equal ones the last.
#[derive(Debug)]
pub struct Zones(Vec<(PathBuf, Zone)>);

impl Zones {
    pub fn new(project: &Project, config: &ConfigFile, git: Option<&Repository>) -> Zones {
        let home = env::home_dir().unwrap_or_default();
        let mut own = Vec::from_iter(project.outside_packages.iter().chain([&project.root]));
        own.extend(git.iter().flat_map(|it| &it.folders));
        // A repository of dotfiles holds every cache too.
        own.extend(git.map(|it| &it.top).filter(|top| !home.starts_with(top)));
        let tool = |name, usual| env::var_os(name).map_or(home.join(usual), PathBuf::from);
        let tools = [tool("CARGO_HOME", ".cargo"), tool("RUSTUP_HOME", ".rustup")];
        let free = ["/dev", "/proc", "/sys", project.target_dir.as_str()].map(PathBuf::from);
        let writable = config.config.files.writable.iter();
        let writable = writable.map(|path| match path.strip_prefix("~") {
            Ok(below) => home.join(below),
            Err(_) => config.path.with_file_name("").join(path).into(),
        });
        let zones = (free.into_iter().chain(tools).map(|it| (it, Zone::Free)))
            .chain([("/dev/shm".into(), Zone::Outside)])
            .chain(own.into_iter().map(|it| (it.into(), Zone::Protected)))
            .chain(writable.map(|it| (it, Zone::Writable)));
        let real = |path: PathBuf| real_path(&path, Use::Write).unwrap_or(path);
        Zones(zones.map(|(path, zone)| (real(path), zone)).collect())
    }

    /// For a path that has no `.` in it and no doubled slash.
    pub fn of(&self, path: &Path) -> Zone {
        // Comparing part by part would take most of the time for which a process waits.
        let bytes = path.as_os_str().as_encoded_bytes();
        let fits = |top: &Path| {
            bytes.starts_with(top.as_os_str().as_encoded_bytes()) && path.starts_with(top)
        };
        let fitting = self.0.iter().filter(|(top, _)| fits(top));
        let nearest = fitting.max_by_key(|(top, _)| top.as_os_str().len());
        nearest.map_or(Zone::Outside, |(_, zone)| *zone)
    }

    pub fn protects_anything_in(&self, folder: &Path) -> bool {
        (self.0.iter()).any(|(top, zone)| *zone == Zone::Protected && top.starts_with(folder))
    }
}

/// What a use would change. `None` if it will fail before it gets there.
pub fn real_path(path: &Path, usage: Use) -> Option<PathBuf> {
    let mut path = path.to_owned();
    for _ in 0..MAX_LINKS {
        // These lead elsewhere for each process.
        if ["/proc", "/dev/fd"].iter().any(|it| path.starts_with(it)) {
            return Some(path);
        }
        let Some((folder, name)) = path.parent().zip(path.file_name()) else {
            return path.canonicalize().ok();
        };
        let folder = folder.canonicalize().ok()?;
        match folder.join(name).read_link() {
            Ok(target) if usage == Use::Write => path = folder.join(target),
            _ => return Some(folder.join(name)),
        }
    }
    None
}
