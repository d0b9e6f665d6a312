//! The main build folder, and the spares in which faults are rebuilt side by side.

use super::dependencies;
use super::dir::{BuildDir, Texts};
use super::pruning::pruned_manifests;
use crate::exec::interrupts::check_interrupt;
use crate::exec::lab::Lab;
use crate::exec::{folder, runtime, rustc_shim, shim};
use crate::model::{Compiled, Fault, RunOptions};
use crate::project::Project;
use crate::schedule::{Build, BuildRequest, Dir, Rejection};
use anyhow::Result;
use std::sync::{PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard};
use tracing::info;

/// Each spare compiles the project's own code from nothing once, and holds all its files.
const MAX_CODE_BYTES: usize = 1 << 20;
const MAX_TREE_BYTES: u64 = 256 << 20;
const MAX_SPARES: usize = 4;

/// The scheduler never has a folder built while it is in use, so no lock here is waited for.
pub struct BuildDirs<'a>(Vec<RwLock<BuildDir<'a>>>);

impl<'a> BuildDirs<'a> {
    pub fn new(
        lab: &Lab,
        project: &'a Project,
        faults: &[&Fault],
        options: &'a RunOptions,
    ) -> BuildDirs<'a> {
        let pruned = match options.rebuild_only {
            true => Texts::new(),
            false => pruned_manifests(project, faults),
        };
        // nextest's setup scripts run once, and so prepare only one copy.
        let spares = match options.tests.nextest {
            Some(_) => 0,
            None => spares_for(lab, project, options),
        };
        let spares = (0..spares).map(|it| lab.folder.spare(it));
        let folders = std::iter::once(lab.folder.clone()).chain(spares);
        let dir = |folder| BuildDir::new(project, options, folder, &lab.tree, pruned.clone());
        BuildDirs(folders.map(dir).map(RwLock::new).collect())
    }

    pub fn max_spares(&self) -> usize {
        self.0.len() - 1
    }

    pub fn get(&self, dir: Dir) -> RwLockReadGuard<'_, BuildDir<'a>> {
        self.0[dir.0].read().unwrap_or_else(PoisonError::into_inner)
    }

    /// `on_unit` hears the name of each unit that cargo has compiled.
    pub fn build(
        &self,
        request: &BuildRequest,
        on_unit: &dyn Fn(&str),
    ) -> Result<Result<Build, Rejection>> {
        match self.get_mut(request.dir).build(request, on_unit) {
            // Such as a compiler that ran out of memory beside the others.
            Err(error) if request.dir != Dir::MAIN => check_interrupt().map(|()| {
                Err(Rejection {
                    output: format!("{error:#}"),
                    ..Rejection::default()
                })
            }),
            built => built,
        }
    }

    /// For once the main build has passed. With none wanted, those of earlier runs are removed.
    pub fn open_spares(&self, wanted: usize) -> Result<usize> {
        let main = self.get(Dir::MAIN);
        if wanted == 0 || main.tree.holds_a_cache() {
            info!("gives up rebuilding side by side, since tests leave things behind");
            (0..self.max_spares()).try_for_each(|it| remove_spare(&main.folder.spare(it)))?;
            return Ok(0);
        }
        let mut pruned = main.pruned.clone();
        pruned.retain(|_, _| main.is_pruned == Some(true));
        let key = dependencies::key(main.project, &pruned);
        // It says what the dependencies were built for. Without it, nothing in the folder counts.
        let stamp = format!("{} {key}", runtime::stamp(&main.folder));
        for number in 1..=wanted {
            let spare = &mut *self.get_mut(Dir(number));
            let own = &spare.folder;
            if !std::fs::read_to_string(own.stamp()).is_ok_and(|it| it == stamp) {
                remove_spare(own)?;
                fs_err::create_dir_all(own.runtime())?;
                for library in rustc_shim::libraries(&main.folder) {
                    let name = library.file_name().unwrap_or_default();
                    fs_err::copy(&library, own.runtime().join(name))?;
                }
                spare.take_dependencies_of(&main)?;
                fs_err::write(own.pruning(), &key)?;
                fs_err::write(own.stamp(), &stamp)?;
            }
            folder::make_empty(&own.temp())?;
            shim::install(own)?;
            spare.pruned = pruned.clone();
        }
        Ok(wanted)
    }

    fn get_mut(&self, dir: Dir) -> RwLockWriteGuard<'_, BuildDir<'a>> {
        self.0[dir.0]
            .write()
            .unwrap_or_else(PoisonError::into_inner)
    }
}

/// The stamp goes first, so that a folder which is half removed counts for nothing.
fn remove_spare(spare: &folder::Folder) -> Result<()> {
    folder::remove(spare.stamp())?;
    folder::remove(spare.path())
}

/// Build scripts and proc macros may write anywhere, so those of two copies never run at one time.
fn spares_for(lab: &Lab, project: &Project, options: &RunOptions) -> usize {
    let compiled = || (project.files.iter()).filter(|it| it.compiled != Compiled::No);
    let code: usize = compiled().map(|file| file.text.as_str().len()).sum();
    let suits = options.jobs > 1
        && !compiled().any(|it| it.runs_in_compiler)
        && code <= MAX_CODE_BYTES
        && lab.tree.bytes() <= MAX_TREE_BYTES;
    if suits {
        (options.jobs / 2).clamp(2, MAX_SPARES)
    } else {
        0
    }
}
