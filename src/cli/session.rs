//! The project and its config as the command line names them, and what follows from the two.

use super::options::{How, Where, Which, WhichTests};
use super::{console, log};
use crate::analysis::{self, GateReport};
use crate::evidence::{ACCEPTED_FILE, Accepted, Evidence, Fingerprint};
use crate::exec::{self, Lab};
use crate::model::config::{ConfigFile, TestTool};
use crate::model::{RunOptions, SEEDS};
use crate::project::{self, CargoOptions, CommandLine, Project, takes_doctests};
use anyhow::Result;
use camino::{Utf8Path, Utf8PathBuf};
use jiff::tz::Offset;
use std::collections::{BTreeMap, BTreeSet};
use std::fs::TryLockError;
use std::io::Write;
use std::sync::OnceLock;
use std::time::Duration;

pub struct Session {
    pub config: ConfigFile,
    pub project: Project,
    /// Reports include those for GitHub Actions.
    pub annotates: bool,
    pub start: jiff::Timestamp,
    cargo: CargoOptions,
    folder: OnceLock<Utf8PathBuf>,
}

impl Session {
    pub fn load(place: &Where) -> Result<Session> {
        Session::load_with(place, CommandLine::default())
    }

    /// For a command that runs tests.
    pub fn load_for(
        place: &Where,
        which: &Which,
        tests: &WhichTests,
        no_config: bool,
    ) -> Result<Session> {
        let line = CommandLine {
            config: None,
            ignores_cargo_mutants: no_config,
            filters_files: !which.files.is_empty(),
            filters_names: !which.names.is_empty(),
            tool: tests.test_tool,
            cargo_arguments: tests.cargo_arguments(),
            last_arguments: &tests.last_arguments,
        };
        Session::load_with(place, line)
    }

    fn load_with(place: &Where, line: CommandLine) -> Result<Session> {
        let (start, place) = (jiff::Timestamp::now(), place.clone());
        let mut cargo = CargoOptions {
            manifest_path: place
                .manifest_path
                .or(place.dir.as_ref().map(|dir| dir.join("Cargo.toml"))),
            dir: place.dir,
            packages: place.packages,
            workspace: place.workspace,
            test_packages: place.test_packages,
            test_workspace: place.test_workspace,
            features: place.features,
            all_features: place.all_features,
            no_default_features: place.no_default_features,
            profile: place.profile,
            locked: place.locked,
            offline: place.offline,
            ..CargoOptions::default()
        };
        let config = place.config.as_deref();
        let config = project::load_config(&CommandLine { config, ..line }, &mut cargo)?;
        let project = project::load(&cargo, &config)?;
        Ok(Session {
            config,
            project,
            annotates: std::env::var("GITHUB_ACTIONS").is_ok_and(|value| value == "true"),
            start,
            cargo,
            folder: OnceLock::new(),
        })
    }

    /// Has the tests run with the arguments of an earlier run.
    pub fn test_as(&mut self, arguments: &[String], nextest: &Option<Vec<String>>) {
        let tests = &mut self.config.config.tests;
        tests.tool = Some(
            nextest
                .as_ref()
                .map_or(TestTool::Cargo, |_| TestTool::Nextest),
        );
        (tests.args, tests.nextest) = (arguments.to_vec(), nextest.clone());
    }

    pub fn run_options(&self, how: &How) -> Result<RunOptions> {
        let mut tests = self.config.config.tests.clone();
        tests.skip.extend(how.skip_tests.iter().cloned());
        console::warnings(self.project.settle_nextest(&mut tests)?);
        let has_doctests =
            takes_doctests(&self.project.cargo_arguments) && tests.tool != Some(TestTool::Nextest);
        Ok(RunOptions {
            locked: self.cargo.locked,
            offline: self.cargo.offline,
            jobs: how
                .jobs
                .or(std::thread::available_parallelism().ok())
                .map_or(1, usize::from),
            rebuild_only: false,
            first_kill: false,
            is_narrowed: false,
            doctests: has_doctests && !how.no_doctests,
            repeat: how.repeat.get(),
            confirm_every_stop: false,
            timeout: how.timeout.or(tests.timeout.map(Duration::from_secs_f64)),
            build_timeout: how.build_timeout,
            seeds: seeds(),
            deadline: None,
            tests,
        })
    }

    /// All that Touchstone keeps of this project under the target folder.
    pub fn folder(&self) -> Utf8PathBuf {
        self.folder
            .get_or_init(|| own_folder(&self.project))
            .clone()
    }

    /// Where full evidence goes unless `--out` is given.
    pub fn full_out(&self) -> Utf8PathBuf {
        let out = self.config.config.out.as_ref();
        out.map_or(self.folder().join("out"), |out| self.beside_config(out))
    }

    pub fn partial_out(&self) -> Utf8PathBuf {
        self.folder().join("partial")
    }

    /// Holds a copy of the last whole run's evidence, wherever that was written.
    pub fn last_whole_run(&self) -> Utf8PathBuf {
        self.folder().join("last-whole-run")
    }

    pub fn lab(&self, out: &Utf8Path) -> Result<Lab> {
        self.lab_in("lab", out)
    }

    /// A lab with a copy and a build of its own, in the folder `name`.
    pub fn lab_in(&self, name: &str, out: &Utf8Path) -> Result<Lab> {
        let outputs = [out, &self.full_out()].map(Utf8Path::canonicalize_utf8);
        let outputs = Vec::from_iter(outputs.into_iter().flatten());
        Lab::new(
            &self.project,
            &self.config,
            self.folder().join(name),
            &outputs,
        )
    }

    pub fn rustc_version(&self) -> &str {
        self.project.toolchain.lines().next().unwrap_or_default()
    }

    pub fn gate(&self, evidence: &Evidence, accepted: &Accepted) -> GateReport {
        let today = Offset::UTC.to_datetime(jiff::Timestamp::now()).date();
        analysis::gate(evidence, &self.config.config.gate, accepted, today)
    }

    pub fn sources_hash(&self, lab: &Lab) -> String {
        Fingerprint::of_sources(&self.project, &self.config, &lab.file_hashes())
    }

    /// Waits, as cargo does, until no other run uses this target folder. The lock lasts as long as the file.
    /// The log starts anew once it is held.
    pub fn lock(&self) -> Result<fs_err::File> {
        for folder in BTreeSet::from([usual_folder(&self.project), self.folder()]) {
            exec::refuse_symlinks(&folder)?;
        }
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
        if let Err(error) = log::open_in(&self.folder()) {
            console::warning(&format!("this run leaves no log: {error}"));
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
        let text = project::read::prose(&path);
        let text = text.map_err(|cause| anyhow::anyhow!("cannot read `{path}`: {cause}"))?;
        Ok(Accepted::parse(&path, text.as_str())?)
    }

    fn beside_config(&self, path: &Utf8Path) -> Utf8PathBuf {
        self.config.path.with_file_name("").join(path)
    }
}

fn usual_folder(project: &Project) -> Utf8PathBuf {
    project.target_dir.join("touchstone")
}

/// Of the checkouts that share a target folder, the usual place goes to the one that holds that folder,
/// or else to the first that asks. Each of the others gets a place inside it.
fn own_folder(project: &Project) -> Utf8PathBuf {
    let (usual, root) = (usual_folder(project), project.root.as_str());
    if project.target_dir.starts_with(root) || usual.is_symlink() {
        return usual;
    }
    let hash = blake3::hash(root.as_bytes()).to_hex();
    let (own, record) = (usual.join(&hash[..8]), usual.join("owner"));
    if own.exists() || project.target_dir.with_file_name("Cargo.toml").exists() {
        return own;
    }
    let owner = || std::fs::read_to_string(&record);
    if owner().is_ok_and(|it| !it.is_empty() && !Utf8Path::new(&it).exists()) {
        let _ = std::fs::remove_file(&record);
    }
    // If this fails, the place is taken, or the run will report that it cannot write there.
    let _ = std::fs::create_dir_all(&usual)
        .and_then(|()| std::fs::File::create_new(&record)?.write_all(root.as_bytes()));
    match owner() {
        Ok(owner) if owner != root => own,
        _ => usual,
    }
}

/// The seeds that tests get: the environment's, or else the lab's own.
fn seeds() -> BTreeMap<String, String> {
    let seed = |(name, usual): (&str, &str)| {
        let value = std::env::var(name).unwrap_or_else(|_| usual.to_owned());
        (name.to_owned(), value)
    };
    SEEDS.into_iter().map(seed).collect()
}
