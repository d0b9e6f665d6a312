//! Sources that a build script writes anew. No guard or fault in one of them reaches the compiler.

use crate::exec::folder::{self, Folder};
use crate::exec::platform;
use crate::exec::tree::Tree;
use crate::model::{Role, resolve};
use crate::project::Project;
use anyhow::Result;
use camino::Utf8PathBuf;
use std::collections::BTreeMap;
use std::time::SystemTime;

/// When each source of the copy was last written. It is empty for a project with no build script.
pub struct Times(Vec<(Utf8PathBuf, Option<SystemTime>)>);

impl Times {
    pub fn of(project: &Project, tree: &Tree) -> Times {
        let has_scripts = scripts(project, tree).next().is_some();
        let files = project.files.iter();
        let sources = files.filter(|it| has_scripts && matches!(it.role, Role::Code | Role::Test));
        let entry = |path: &Utf8PathBuf| (path.clone(), time_of(tree, path));
        Times(sources.map(|it| entry(&it.path)).collect())
    }

    /// The sources that have been written since, with their texts.
    pub fn written_since(self, tree: &Tree) -> BTreeMap<Utf8PathBuf, String> {
        let written = (self.0.into_iter()).filter(|(path, time)| time_of(tree, path) != *time);
        let with_text = |(path, _): (Utf8PathBuf, _)| {
            let text = std::fs::read_to_string(resolve(tree.root(), &path)).ok()?;
            Some((path, text))
        };
        written.filter_map(with_text).collect()
    }
}

/// A script that cargo finds fresh would not show what it writes, and a warm run would differ from a cold one.
pub fn rerun_scripts_that_wrote(project: &Project, tree: &Tree, folder: &Folder) -> Result<()> {
    for script in scripts(project, tree).filter(|_| note(folder).exists()) {
        platform::set_modified(script.as_ref(), SystemTime::now())?;
    }
    Ok(())
}

/// Tells the next run whether a script writes sources.
pub fn remember(folder: &Folder, scripts_write: bool) -> Result<()> {
    match scripts_write {
        true => Ok(fs_err::write(note(folder), "")?),
        false => folder::remove(note(folder)),
    }
}

fn note(folder: &Folder) -> Utf8PathBuf {
    folder.path().join("regenerates")
}

fn scripts(project: &Project, tree: &Tree) -> impl Iterator<Item = Utf8PathBuf> {
    let targets = project.packages.iter().flat_map(|it| &it.targets);
    let scripts = targets.filter(|it| it.kind == "custom-build");
    scripts.map(|it| resolve(tree.root(), &it.source))
}

fn time_of(tree: &Tree, source: &Utf8PathBuf) -> Option<SystemTime> {
    let found = resolve(tree.root(), source).metadata();
    found.and_then(|it| it.modified()).ok()
}
