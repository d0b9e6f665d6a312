//! The project and its config as the command line names them, and what follows from the two.

use super::arguments::{How, Where, Which};
use super::console;
use crate::evidence::{ACCEPTED_FILE, Accepted, Fingerprint, Scope, Shard, ShardPlan};
use crate::faults::{self, Discovery, Selection};
use crate::lab::{self, Lab};
use crate::model::config::{ConfigFile, GenerateConfig};
use crate::model::{Fault, FileStatus, NAMED};
use crate::project::{self, CargoOptions, Project};
use anyhow::Result;
use camino::{Utf8Path, Utf8PathBuf};
use std::collections::{BTreeMap, HashSet};
use std::fs::TryLockError;
use std::time::Duration;

pub struct Session {
    pub config: ConfigFile,
    pub project: Project,
    cargo: CargoOptions,
}

/// The faults that a command takes.
pub struct Chosen {
    pub found: Discovery,
    pub other_families: Vec<String>,
    /// A sentence for each filter, diff or shard that left faults out.
    pub left_out: Vec<String>,
    /// There are faults to run, but a diff or a shard chose none of them. That is no mistake.
    pub is_idle: bool,
    shard: Option<(Shard, ShardPlan)>,
}

impl Chosen {
    /// The part of a run's scope that follows from the choice of faults.
    pub fn scope(&self) -> Scope {
        let (shard, shard_plan) = self.shard.clone().unzip();
        Scope {
            shard: shard.map(|shard| (shard.index, shard.count)),
            shard_plan,
            ..Scope::default()
        }
    }
}

impl Session {
    pub fn load(place: &Where) -> Result<Session> {
        let place = place.clone();
        let cargo = CargoOptions {
            manifest_path: place
                .manifest_path
                .or(place.dir.map(|dir| dir.join("Cargo.toml"))),
            packages: place.packages,
            workspace: place.workspace,
            test_packages: place.test_packages,
            features: place.features,
            all_features: place.all_features,
            no_default_features: place.no_default_features,
            profile: place.profile,
            locked: place.locked,
            offline: place.offline,
        };
        let config = project::load_config(place.config.as_deref(), cargo.manifest_path.as_deref())?;
        let project = project::load(&cargo, &config)?;
        Ok(Session {
            config,
            project,
            cargo,
        })
    }

    pub fn choose(&mut self, which: &Which) -> Result<Chosen> {
        self.choose_for(which, None)
    }

    /// `out` is where the run will write, and so where an earlier one may have.
    pub fn choose_for(&mut self, which: &Which, out: Option<&Utf8Path>) -> Result<Chosen> {
        self.config
            .config
            .generate
            .error_values
            .extend(which.error_values.iter().cloned());
        let mut found = faults::discover(&self.project, &self.config, which.families.as_deref())?;
        let mut other_families = self.usual_families();
        other_families.retain(|family| !found.families.contains(family));

        let Which {
            files,
            exclude_files,
            names,
            exclude_names,
            ..
        } = which.clone();
        let filter = Selection::new(&GenerateConfig {
            files,
            exclude_files,
            names,
            exclude_names,
            ..GenerateConfig::default()
        })?;
        let all = found.faults.len();
        found
            .faults
            .retain(|fault| filter.admits(&self.project, fault));
        let mut left_out = Vec::new();
        if found.faults.len() < all {
            left_out.push(format!(
                "Filters left out {} of {all} faults.",
                all - found.faults.len()
            ));
            exclude_bare_files(&mut found, "a filter left out its faults");
        }
        let had_work = has_work(&found.faults);
        left_out.extend(super::changes::narrow(self, which, out, &mut found)?);
        // A shard keeps the whole run's account of files, which the merge carries over.
        let shard = which.shard.map(|shard| {
            let ids = Vec::from_iter(found.faults.iter().map(|fault| fault.id.as_str()));
            let plan = shard.plan(&ids);
            found.faults.retain(|fault| shard.holds(&fault.id));
            left_out.push(shard.sentence());
            (shard, plan)
        });
        Ok(Chosen {
            is_idle: had_work && !has_work(&found.faults),
            found,
            other_families,
            left_out,
            shard,
        })
    }

    /// Those that a run with no `--families` takes.
    fn usual_families(&self) -> Vec<String> {
        let config = &self.config.config;
        config.generate.families.clone().unwrap_or_else(|| {
            let built_in = faults::catalogue()
                .into_iter()
                .map(|family| family.name.to_owned());
            let own = config
                .pattern
                .iter()
                .map(|pattern| pattern.family.get_ref().clone());
            let mut seen = HashSet::new();
            let named = (!config.fault.is_empty()).then(|| NAMED.to_owned());
            named
                .into_iter()
                .chain(built_in)
                .chain(own)
                .filter(|family| seen.insert(family.clone()))
                .collect()
        })
    }

    pub fn lab_options(&self, how: &How) -> lab::Options {
        let mut tests = self.config.config.tests.clone();
        tests.skip.extend(how.skip_tests.iter().cloned());
        tests.args.extend(how.test_arguments.iter().cloned());
        lab::Options {
            cargo: self.cargo.clone(),
            jobs: how
                .jobs
                .or(std::thread::available_parallelism().ok())
                .map_or(1, usize::from),
            rebuild_only: false,
            first_kill: false,
            doctests: !how.no_doctests,
            repeat: how.repeat.get(),
            confirm_every_stop: false,
            timeout: how.timeout.or(tests.timeout.map(Duration::from_secs_f64)),
            build_timeout: how.build_timeout,
            seeds: seeds(),
            deadline: None,
            baseline: None,
            tests,
        }
    }

    /// All that Touchstone keeps under the target folder.
    pub fn folder(&self) -> Utf8PathBuf {
        self.project.target_dir.join("touchstone")
    }

    /// Where full evidence goes unless `--out` is given.
    pub fn full_out(&self) -> Utf8PathBuf {
        self.config
            .config
            .out
            .as_ref()
            .map_or(self.folder().join("out"), |out| self.beside_config(out))
    }

    pub fn partial_out(&self) -> Utf8PathBuf {
        self.folder().join("partial")
    }

    pub fn lab(&self, out: &Utf8Path) -> Result<Lab> {
        self.lab_in("lab", out)
    }

    /// A lab with a copy and a build of its own, in the folder `name`.
    pub fn lab_in(&self, name: &str, out: &Utf8Path) -> Result<Lab> {
        let resolved = |folder: &Utf8Path| folder.canonicalize_utf8().ok();
        let outputs: Vec<Utf8PathBuf> = [out, &self.full_out()]
            .into_iter()
            .filter_map(resolved)
            .collect();
        Lab::new(&self.project, self.folder().join(name), &outputs)
    }

    pub fn sources_hash(&self, lab: &Lab) -> String {
        Fingerprint::of_sources(&self.project, &self.config, &lab.file_hashes())
    }

    /// Waits, as cargo does, until no other run uses this target folder. The lock lasts as long as the file.
    pub fn lock(&self) -> Result<fs_err::File> {
        lab::refuse_symlinks(&self.folder())?;
        fs_err::create_dir_all(self.folder())?;
        let file = fs_err::File::create(self.folder().join("lock"))?;
        match file.file().try_lock() {
            Ok(()) => {}
            Err(TryLockError::WouldBlock) => {
                console::status("Blocking", "waiting for another run on this project to end");
                file.file().lock()?;
            }
            Err(TryLockError::Error(error)) => {
                anyhow::bail!("cannot lock `{}`: {error}", self.folder())
            }
        }
        Ok(file)
    }

    /// Beside the config, or at the workspace's root if there is no config.
    pub fn accepted_path(&self) -> Utf8PathBuf {
        if self.config.path.exists() {
            self.beside_config(ACCEPTED_FILE.as_ref())
        } else {
            self.project.root.join(ACCEPTED_FILE)
        }
    }

    pub fn accepted(&self) -> Result<Accepted> {
        let path = self.accepted_path();
        if !path.exists() {
            return Ok(Accepted::default());
        }
        Ok(Accepted::parse(&path, &fs_err::read_to_string(&path)?)?)
    }

    pub fn source_text(&self, path: &str) -> Option<String> {
        self.project
            .file(path.into())
            .map(|file| file.text.as_str().to_owned())
    }

    fn beside_config(&self, path: &Utf8Path) -> Utf8PathBuf {
        self.config.path.with_file_name("").join(path)
    }
}

/// A named fault needs the suite even if it is not compiled, to check the tests that it names.
fn has_work(faults: &[Fault]) -> bool {
    let mut faults = faults.iter();
    faults.any(|fault| fault.needs_judging() || fault.claims.is_some())
}

/// The seeds that tests get: the environment's, or else the lab's own.
fn seeds() -> BTreeMap<String, String> {
    let seed = |(name, usual): (&str, &str)| {
        let value = std::env::var(name).unwrap_or_else(|_| usual.to_owned());
        (name.to_owned(), value)
    };
    lab::SEEDS.into_iter().map(seed).collect()
}

/// Keeps the account of files true once faults have been taken out.
pub fn exclude_bare_files(found: &mut Discovery, reason: &str) {
    let still_mutated: HashSet<&str> = found
        .faults
        .iter()
        .flat_map(|fault| &fault.edits)
        .map(|edit| edit.file.as_str())
        .collect();
    for file in found.files.iter_mut().filter(|file| {
        file.status == FileStatus::Mutated && !still_mutated.contains(file.path.as_str())
    }) {
        (file.status, file.reason) = (FileStatus::Excluded, Some(reason.to_owned()));
    }
}
