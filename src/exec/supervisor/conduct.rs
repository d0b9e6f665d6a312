//! What a build or a cell did.

use crate::exec::platform::{Access, Use};
use camino::Utf8PathBuf;
use std::collections::{BTreeSet, HashSet};
use std::path::PathBuf;

/// The folders of the lab in which a process works.
pub struct Places {
    /// Of the project.
    pub copy: Utf8PathBuf,
    pub build: Utf8PathBuf,
    /// Below these each worker has files of its own.
    pub private: [Utf8PathBuf; 2],
}

#[derive(Default)]
pub struct Conduct {
    pub took_a_port: bool,
    /// Outside its own folders.
    pub wrote_outside: bool,
    /// It looked for one that cargo builds.
    pub sought_an_example: bool,
    /// The paths among the built files that it tried to open or run.
    pub built_files: HashSet<PathBuf>,
    /// The sources that it was shown with no guards, from the workspace root.
    pub read_sources: BTreeSet<Utf8PathBuf>,
    /// How often it has waited for the supervisor.
    pub(super) calls: u64,
    pub(super) has_leftovers: bool,
    pub(super) refusals: BTreeSet<String>,
    /// It dealt with something that another process could have a part in.
    has_reached_out: bool,
    listened: HashSet<PathBuf>,
    connected: HashSet<PathBuf>,
}

impl Conduct {
    pub(super) fn note(&mut self, access: &Access, places: &Places) {
        let is_private = |path: &PathBuf| {
            ["/dev/null", "/proc/self"]
                .iter()
                .any(|it| path.starts_with(it))
                || places.private.iter().any(|it| path.starts_with(it))
        };
        let path = &access.path;
        self.calls += 1;
        match access.usage {
            Use::Look | Use::Read => {
                // A link in the copy's own `target` may lead there.
                let folders = [&places.build, &places.copy];
                let [built, linked] = folders.map(|it| path.strip_prefix(it).ok());
                let linked = linked.filter(|it| it.iter().any(|part| part == "target"));
                let Some(below) = built.or(linked) else {
                    return;
                };
                self.sought_an_example |= below.iter().any(|it| it == "examples");
                if access.usage == Use::Read {
                    self.built_files.insert(path.clone());
                }
            }
            Use::Port => self.took_a_port = true,
            Use::Listen => _ = self.listened.insert(path.clone()),
            Use::Connect => _ = self.connected.insert(path.clone()),
            usage => {
                self.has_reached_out |= ![path].into_iter().chain(&access.to).all(is_private);
                self.sought_an_example |= usage == Use::Unknown;
            }
        }
    }

    pub fn went_outward(&self, has_own_network: bool) -> bool {
        self.wrote_outside || self.took_a_port && !has_own_network
    }

    /// It has had to do with nothing but itself and its own temp folder.
    pub fn is_contained(&self, has_own_network: bool) -> bool {
        !(self.went_outward(has_own_network) || self.has_reached_out)
            && self.connected.is_subset(&self.listened)
    }

    /// What to add to the output of a process that failed.
    pub fn explanation(&self) -> String {
        const MAX_REFUSALS: usize = 5;
        let help = "help: if that write is meant, list its folder as `writable` under `[files]` in mutants.toml";
        let refusals = self.refusals.iter().take(MAX_REFUSALS);
        String::from_iter(refusals.map(|it| format!("\n\nnote: {it}\n{help}")))
    }
}
