//! The one door to cargo: builds the copy's tests, and learns how cargo would run them.

pub mod caches;
pub mod dependencies;
mod diagnostic;
mod doctests;
mod optimisation;
mod program;
mod pruning;
mod rejection;

pub use diagnostic::CompileError;
pub use doctests::{Doctest, Endless};
pub use optimisation::Optimisation;
pub use program::*;
pub use pruning::pruned_manifests;
pub use rejection::Rejection;

use super::baseline::Profile;
use super::folder::{self, Folder};
use super::process::run_tool;
use super::shim::{self, Recorded, Shim};
use super::tree::{Tree, unseen_sources};
use super::{Job, runtime};
use crate::model::Stop;
use anyhow::{Result, bail};
use cargo_metadata::diagnostic::DiagnosticLevel;
use cargo_metadata::{Artifact, Message};
use std::collections::{HashMap, HashSet};
use std::process::Command;
use std::sync::Arc;
use std::time::{Duration, Instant};

/// Whether the sources call the runtime.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flavour {
    Plain,
    Guarded,
}

pub struct Cargo<'a> {
    job: &'a Job<'a>,
    pub folder: Folder,
    /// What the first good build showed. Later builds are held to it.
    first: Option<FirstBuild>,
    /// The copy's manifests lack some dev-dependencies, and so its lockfile will too.
    pub is_pruned: bool,
    /// Doctests of every edition are compiled together, as edition 2024 has them.
    pub merges_doctests: bool,
    pub optimisation: Option<Optimisation>,
    pub time_spent: Duration,
    /// The guarded build is done with, and its incremental caches are left as they are.
    spares_caches: bool,
}

#[derive(Clone, Copy, Default)]
struct FirstBuild {
    took: Duration,
    has_long_constants: bool,
    is_optimised: bool,
}

pub struct Build {
    pub flavour: Flavour,
    /// Whether cargo compiled anything.
    pub did_work: bool,
    pub programs: Vec<Program>,
    /// Those that tell of constants' values.
    pub warnings: Vec<CompileError>,
    rustdocs: Vec<Recorded>,
}

/// With lints capped, rustc only warns of a constant that it would otherwise give up on.
const LONG_CONSTANT: &str = r#""code":"long_running_const_eval""#;
/// Its warning holds the value of an index.
pub const TELLING_LINT: &str = "unconditional_panic";
const MIN_BUILD_LIMIT: Duration = Duration::from_secs(120);

impl<'a> Cargo<'a> {
    pub fn new(job: &'a Job<'a>, folder: Folder) -> Cargo<'a> {
        Cargo {
            job,
            folder,
            first: None,
            is_pruned: false,
            merges_doctests: false,
            optimisation: None,
            time_spent: Duration::ZERO,
            spares_caches: false,
        }
    }

    /// For builds that hold a fault, which have their limits even before any other build has passed.
    pub fn in_folder(&self, folder: Folder) -> Cargo<'a> {
        Cargo {
            first: Some(self.first.unwrap_or_default()),
            is_pruned: self.is_pruned,
            merges_doctests: self.merges_doctests,
            ..Cargo::new(self.job, folder)
        }
    }

    pub fn spare_caches(&mut self) -> Result<()> {
        if !std::mem::replace(&mut self.spares_caches, true) {
            caches::seed(&self.folder)?;
        }
        Ok(())
    }

    pub fn build(&mut self, tree: &Tree, flavour: Flavour) -> Result<Result<Build, Rejection>> {
        fs_err::create_dir_all(self.folder.records())?;
        shim::take_record(&self.folder, shim::COMMANDS_RECORD)?;
        let start = Instant::now();
        let stops_constants = self
            .first
            .as_ref()
            .is_some_and(|first| !first.has_long_constants);
        let endless = |output: &str| stops_constants && output.contains(LONG_CONSTANT);
        let finished = run_tool(
            &mut self.command(tree, flavour)?,
            &self.folder,
            self.limit(),
            endless,
        )?;

        self.time_spent += start.elapsed();
        let (mut errors, mut warnings, mut artifacts) = (Vec::new(), Vec::new(), Vec::new());
        for message in Message::parse_stream(finished.stdout.as_bytes()).flatten() {
            match message {
                Message::CompilerArtifact(artifact) => artifacts.push(artifact),
                Message::CompilerMessage(found)
                    if matches!(
                        found.message.level,
                        DiagnosticLevel::Error | DiagnosticLevel::Ice
                    ) =>
                {
                    errors.push(CompileError::new(&found.message, tree));
                }
                Message::CompilerMessage(found)
                    if found
                        .message
                        .code
                        .as_ref()
                        .is_some_and(|it| it.code == TELLING_LINT) =>
                {
                    warnings.push(CompileError::new(&found.message, tree));
                }
                // Such as the call for which a generic function was being instantiated.
                Message::CompilerMessage(found) if found.message.level == DiagnosticLevel::Note => {
                    if let Some(last) = errors.last_mut() {
                        last.places
                            .extend(CompileError::new(&found.message, tree).places);
                    }
                }
                _ => {}
            }
        }
        if endless(&finished.stdout) {
            return Ok(Err(Rejection {
                errors,
                output: "a constant takes too long to evaluate".to_owned(),
            }));
        }
        if finished.status.is_none() {
            return Ok(Err(Rejection {
                errors,
                output: "the build does not end".to_owned(),
            }));
        }
        if !finished.succeeded() {
            let rejection = Rejection {
                errors,
                output: finished.stderr,
            };
            if !rejection.is_over_the_code() {
                bail!(
                    "cargo failed, and not over the code:\n{}",
                    rejection.report()
                );
            }
            return Ok(Err(rejection));
        }
        if self.first.is_none() {
            let notices = unseen_sources(tree, self.job.project, &artifacts);
            notices.into_iter().for_each(|it| self.job.notice(it));
        }
        let has_long_constants = finished.stdout.contains(LONG_CONSTANT);
        self.first.get_or_insert(FirstBuild {
            took: start.elapsed(),
            has_long_constants,
            is_optimised: artifacts
                .iter()
                .any(|it| it.profile.test && it.profile.opt_level != "0"),
        });
        let build = self.read_records(tree, flavour, &artifacts)?;
        Ok(Ok(Build { warnings, ..build }))
    }

    /// The names that `compiled!` probes left in rustc's dependency files.
    pub fn compiled_probes(&self) -> Result<HashSet<String>> {
        let mut names = HashSet::new();
        let files = walkdir::WalkDir::new(self.folder.build())
            .into_iter()
            .filter_entry(|entry| !caches::is_cache(entry.file_name()));
        for file in files
            .flatten()
            .filter(|file| file.path().extension().is_some_and(|ending| ending == "d"))
        {
            let text = std::fs::read_to_string(file.path()).unwrap_or_default();
            names.extend(
                text.lines()
                    .filter_map(|line| line.strip_prefix("# env-dep:"))
                    .map(str::to_owned),
            );
        }
        Ok(names)
    }

    /// Whether the user's own profile optimises the tests.
    pub fn is_optimised(&self) -> bool {
        self.first.as_ref().is_some_and(|first| first.is_optimised)
    }

    fn limit(&self) -> Option<Duration> {
        let usual = |first: &FirstBuild| {
            self.job
                .options
                .build_timeout
                .unwrap_or(MIN_BUILD_LIMIT + first.took * 10)
        };
        self.first
            .as_ref()
            .filter(|_| self.optimisation.is_none())
            .map(usual)
    }

    /// `cargo test`, with shims in place of the tests and of rustdoc.
    fn command(&self, tree: &Tree, flavour: Flavour) -> Result<Command> {
        let project = self.job.project;
        let shim = |shim: Shim| serde_json::to_string(&shim.path(&self.folder));
        let config = &project.cargo_config;
        let runner = if config.runner_is_text {
            // Cargo splits a string at spaces, which the path from the root is least likely to hold.
            let shim = Shim::RecordTest.path(&self.folder);
            serde_json::to_string(&pathdiff::diff_utf8_paths(&shim, &project.root).unwrap_or(shim))?
        } else {
            format!("[{}]", shim(Shim::RecordTest)?)
        };
        let mut arguments = project
            .cargo_arguments
            .iter()
            .skip_while(|argument| *argument != "--profile");
        let profile = arguments.nth(1).map_or("test", String::as_str);
        let settings = [
            format!("target.\"{}\".runner={runner}", config.triple),
            format!("build.rustdoc={}", shim(Shim::RecordRustdoc)?),
            format!("build.rustc-workspace-wrapper={}", shim(flavour.rustc())?),
            format!(
                "build.build-dir={}",
                serde_json::to_string(&self.folder.build())?
            ),
            format!("profile.{profile}.debug=false"),
            // A quiet cargo tells rustdoc to print no names.
            "term.quiet=false".to_owned(),
        ];
        let mut command = self.cargo("test", tree);
        command
            .env_remove("RUSTC_WORKSPACE_WRAPPER")
            .env_remove(config.runner_variable())
            .env_remove("RUSTDOC");
        // A compiler cache does not know that the wrapper adds arguments.
        command
            .env("RUSTC_WRAPPER", Shim::PassOn.path(&self.folder))
            .env("TMPDIR", self.folder.temp());
        command
            .args(["--no-fail-fast", "--message-format=json"])
            .arg("--target-dir")
            .arg(self.folder.build());
        if self.spares_caches {
            command.env(caches::REBUILD_VARIABLE, "1");
        } else {
            command.env_remove(caches::REBUILD_VARIABLE);
        }
        if let Some(optimisation) = &self.optimisation {
            command.args(optimisation.arguments(project, profile));
        }
        command.args(settings.iter().flat_map(|setting| ["--config", setting]));
        Ok(command)
    }

    fn cargo(&self, subcommand: &str, tree: &Tree) -> Command {
        let (project, options) = (self.job.project, &self.job.options.cargo);
        let mut command = Command::new(std::env::var_os("CARGO").unwrap_or("cargo".into()));
        // From the user's own root, so that cargo and rustup read the user's settings, once.
        command
            .current_dir(&project.root)
            .args([subcommand, "--color=never"]);
        command
            .arg("--manifest-path")
            .arg(tree.root().join("Cargo.toml"));
        let mut arguments = project.cargo_arguments.iter();
        while let Some(argument) = arguments.next() {
            if subcommand == "tree" && argument == "--profile" {
                arguments.next();
            } else {
                command.arg(argument);
            }
        }
        for (key, path) in &project.cargo_config.paths {
            if let Some(copy) = tree.copy_of(path) {
                command.args([
                    "--config",
                    &format!("{key}={}", serde_json::Value::from(copy.as_str())),
                ]);
            }
        }
        command.args((options.locked && !self.is_pruned).then_some("--locked"));
        command.args(options.offline.then_some("--offline"));
        command
    }

    /// Each package that the tests are built from, with its features. `None` if cargo cannot tell.
    pub fn packages_and_features(&self, tree: &Tree) -> Result<Option<HashSet<String>>> {
        let mut command = self.cargo("tree", tree);
        command.args(["--prefix=none", "--format={p} {f}"]);
        let finished = run_tool(&mut command, &self.folder, None, |_| false)?;
        let lines = finished
            .stdout
            .lines()
            .map(|line| line.trim_end_matches(" (*)").to_owned());
        Ok(finished.succeeded().then(|| lines.collect()))
    }

    fn read_records(&self, tree: &Tree, flavour: Flavour, artifacts: &[Artifact]) -> Result<Build> {
        let did_work = artifacts.iter().any(|artifact| !artifact.fresh);
        let mut build = Build {
            flavour,
            did_work,
            programs: Vec::new(),
            warnings: Vec::new(),
            rustdocs: Vec::new(),
        };
        for line in shim::take_record(&self.folder, shim::COMMANDS_RECORD)? {
            let mut recorded: Recorded = serde_json::from_str(&line)?;
            self.undo_own_settings(&mut recorded, flavour);
            if recorded.is_rustdoc {
                build.rustdocs.push(recorded);
            } else {
                build.programs.push(Program::of_test_binary(
                    recorded,
                    artifacts,
                    self.job.project,
                    tree,
                )?);
            }
        }
        Ok(build)
    }

    /// A test that runs cargo itself then builds what is in the copy, guards and all.
    fn undo_own_settings(&self, recorded: &mut Recorded, flavour: Flavour) {
        recorded.environment.remove("RUSTC_WRAPPER");
        recorded.environment.remove(caches::REBUILD_VARIABLE);
        if flavour == Flavour::Guarded {
            recorded.environment.insert(
                "RUSTC_WRAPPER".into(),
                flavour.rustc().path(&self.folder).into(),
            );
        }
    }

    /// Compiles each doctest once.
    pub fn doctests(&self, build: &Build) -> Result<Vec<Doctest>> {
        self.doctests_in_time(build)?
            .ok_or_else(|| Stop::Baseline(Endless.to_string()).into())
    }

    /// `None` if that had to be stopped.
    pub fn doctests_in_time(&self, build: &Build) -> Result<Option<Vec<Doctest>>> {
        match self.compile_doctests(build) {
            Err(error) if error.is::<Endless>() => Ok(None),
            compiled => compiled.map(Some),
        }
    }

    fn compile_doctests(&self, build: &Build) -> Result<Vec<Doctest>> {
        folder::make_empty(&self.folder.records())?;
        let mut arguments = Vec::new();
        if build.flavour == Flavour::Guarded {
            arguments.push(format!("-Ldependency={}", self.folder.runtime()));
            arguments.push(format!(
                "--extern={}={}",
                crate::runtime::CRATE,
                runtime::library(&self.folder)
            ));
        }
        let mut all = Vec::new();
        for recorded in build.rustdocs.iter().filter(|_| self.job.options.doctests) {
            all.extend({
                let compile = |merged| {
                    doctests::compile(recorded, &arguments, merged, &self.folder, self.limit())
                };
                // Not every rustdoc can be told to merge.
                if self.merges_doctests {
                    compile(true).or_else(|error| {
                        if error.is::<Endless>() {
                            Err(error)
                        } else {
                            compile(false)
                        }
                    })?
                } else {
                    compile(false)?
                }
            });
        }
        Ok(all)
    }
}

impl Build {
    /// Each test's way of starting in the baseline, with this build's executable. Doctests have none.
    pub fn launches(&self, profiles: &[Profile]) -> Vec<Option<Launch>> {
        let key = |program: &Program| {
            (
                program.package.clone(),
                program.target_kind.clone(),
                program.target.clone(),
            )
        };
        let programs: HashMap<_, _> = self
            .programs
            .iter()
            .map(|program| (key(program), Arc::new(program.clone())))
            .collect();
        let launch = |profile: &Profile| {
            let Launch::Run {
                program,
                selector,
                must_fail,
            } = &profile.launch
            else {
                return None;
            };
            let mut built = programs.get(&key(program))?.clone();
            if matches!(selector, Selector::Among(_)) {
                Arc::make_mut(&mut built).tests = program.tests.clone();
            }
            Some(Launch::Run {
                program: built,
                selector: selector.clone(),
                must_fail: *must_fail,
            })
        };
        profiles.iter().map(launch).collect()
    }
}

impl Flavour {
    fn rustc(self) -> Shim {
        match self {
            Flavour::Plain => Shim::PlainRustc,
            Flavour::Guarded => Shim::GuardedRustc,
        }
    }
}
