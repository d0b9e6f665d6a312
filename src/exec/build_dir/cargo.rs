//! The one door to cargo: builds the copy's tests, and learns how cargo would run them.

use super::programs::program_of;
use super::{caches, diagnostic, shown};
use crate::exec::folder::{self, Folder};
use crate::exec::process::run_tool;
use crate::exec::rustc_shim::{LINT_CAP_VARIABLE, Orders, PLAN_VARIABLE, Role};
use crate::exec::shim::{self, Recorded, Shim};
use crate::exec::test_arguments::TestArguments;
use crate::exec::tree::{Tree, unseen_sources};
use crate::model::RunOptions;
use crate::project::{Project, chooses_targets};
use crate::schedule::{Build, BuildConfig, BuildFacts, Optimisation, Program, Rejection, Targets};
use anyhow::{Result, ensure};
use cargo_metadata::Artifact;
use std::collections::{BTreeSet, HashSet};
use std::process::Command;
use std::time::Instant;

/// With lints capped, rustc only warns of a constant that it would otherwise give up on.
const LONG_CONSTANT: &str = r#""code":"long_running_const_eval""#;
const WARNINGS_VARIABLE: &str = "CARGO_BUILD_WARNINGS";

pub struct Cargo<'a> {
    pub project: &'a Project,
    pub options: &'a RunOptions,
    pub folder: &'a Folder,
    pub tree: &'a Tree,
    /// The copy's manifests lack some dev-dependencies, and so its lockfile will too.
    pub is_pruned: bool,
}

impl Cargo<'_> {
    /// Tells also how cargo would have run rustdoc.
    pub fn build(
        &self,
        config: &BuildConfig,
        on_unit: &dyn Fn(&str),
    ) -> Result<Result<(Build, Vec<Recorded>), Rejection>> {
        fs_err::create_dir_all(self.folder.records())?;
        shim::take_record(self.folder, shim::COMMANDS_RECORD)?;
        let stops_constants = config.first.is_some_and(|first| !first.has_long_constants);
        let endless = |output: &str| stops_constants && output.contains(LONG_CONSTANT);
        Orders::write(self.project, self.folder)?;
        let (start, limit) = (Instant::now(), config.limit(self.options));
        let (mut artifacts, mut warnings, mut has_long_constants) = (Vec::new(), Vec::new(), false);
        let mut own_start = start;
        for arguments in self.runs(&config.targets) {
            let (mut command, mut read) = (self.command(config, &arguments)?, 0);
            let follow = |output: &str| {
                let end = output.rfind('\n').unwrap_or(read);
                for unit in diagnostic::units(&output[std::mem::replace(&mut read, end)..end]) {
                    on_unit(&unit.target.name);
                    if !unit.target.src_path.starts_with(self.folder.tree()) {
                        own_start = Instant::now();
                    }
                }
                endless(output)
            };
            let finished = run_tool(&mut command, self.folder, limit, follow)?;
            let said = diagnostic::read(&finished.stdout, self.project, self.tree);
            let stopped = match finished.status {
                _ if endless(&finished.stdout) => Some("a constant takes too long to evaluate"),
                None => Some("the build does not end"),
                Some(_) => None,
            };
            if stopped.is_some() || !finished.succeeded() {
                let rejection = Rejection {
                    errors: said.errors,
                    output: stopped.map_or(finished.stderr, str::to_owned),
                    took: start.elapsed(),
                };
                ensure!(
                    stopped.is_some() || is_over_the_code(&rejection),
                    "cargo failed, and not over the code:\n{}",
                    rejection.report()
                );
                return Ok(Err(rejection));
            }
            has_long_constants |= finished.stdout.contains(LONG_CONSTANT);
            artifacts.extend(said.artifacts);
            warnings.extend(said.warnings);
        }
        let mut build = Build {
            facts: BuildFacts {
                took: start.elapsed(),
                own_time: own_start.elapsed(),
                has_long_constants,
                has_all_checks: (artifacts.iter().map(|it| &it.profile))
                    .all(|it| !it.test || it.overflow_checks && it.debug_assertions),
                is_optimised: (artifacts.iter())
                    .any(|it| it.profile.test && it.profile.opt_level != "0"),
            },
            did_work: artifacts.iter().any(|artifact| !artifact.fresh),
            warnings,
            ..Build::default()
        };
        for Artifact {
            target, filenames, ..
        } in &artifacts
        {
            if self.project.test_crates.has(&target.name) {
                build
                    .test_crates
                    .extend(target.src_path.parent().map(Into::into));
            }
            if config.looks_for_shown && target.src_path.starts_with(self.folder.tree()) {
                for file in filenames
                    .iter()
                    .filter(|it| it.is_file() && it.extension() != Some("rmeta"))
                {
                    build.shown.extend(shown::slots_in(file)?);
                }
            }
        }
        if config.first.is_none() {
            build.notices = unseen_sources(self.tree, self.project, &artifacts);
        }
        let (mut rustdocs, arguments) = (Vec::new(), TestArguments::of(&self.options.tests.args));
        for mut recorded in shim::take_commands(self.folder)? {
            self.undo_own_settings(&mut recorded, config);
            if recorded.is_rustdoc {
                let package = recorded.environment.get("CARGO_PKG_NAME").cloned();
                let package = package.unwrap_or_default();
                // `--doc` overrides `doctest = false`.
                if !matches!(&config.targets, Targets::Tests(wanted) if !wanted.contains(&package))
                {
                    build.doctested.push(package);
                    rustdocs.push(recorded);
                }
            } else {
                let program = program_of(recorded, &artifacts, self.project, self.tree, &arguments);
                build.programs.push(program?);
            }
        }
        Ok(Ok((build, rustdocs)))
    }

    /// Has cargo make room for each unit of a build, and stops it at the first that it would compile.
    pub fn plan(&self, config: &BuildConfig) -> Result<()> {
        Orders::write(self.project, self.folder)?;
        for arguments in self.project.commands() {
            let mut command = self.command(config, arguments)?;
            run_tool(command.env(PLAN_VARIABLE, "1"), self.folder, None, |_| {
                false
            })?;
        }
        Ok(())
    }

    /// The names that `compiled!` probes left in rustc's dependency files.
    pub fn witnesses(&self) -> Result<HashSet<String>> {
        let mut names = HashSet::new();
        let files = walkdir::WalkDir::new(self.folder.build())
            .into_iter()
            .filter_entry(|entry| !caches::is_cache(entry.file_name()));
        for file in files
            .flatten()
            .filter(|file| file.path().extension().is_some_and(|it| it == "d"))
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

    /// The arguments of each `cargo test` that is needed.
    fn runs(&self, targets: &Targets) -> Vec<Vec<String>> {
        let mut runs = Vec::new();
        for arguments in self.project.commands() {
            let builds = |package: &String| self.project.command_for(package) == arguments;
            let others = || arguments.iter().filter(|it| !chooses_targets(it)).cloned();
            let mut add = |flags: BTreeSet<String>| runs.push(others().chain(flags).collect());
            let chosen = arguments.iter().filter(|it| chooses_targets(it));
            let chosen = BTreeSet::from_iter(chosen.cloned());
            match targets {
                Targets::Tests(doctested) if chosen.is_empty() => {
                    add(["--tests".into()].into());
                    if doctested.iter().any(builds) {
                        add(["--doc".into()].into());
                    }
                }
                Targets::All | Targets::Tests(_) => add(chosen),
                Targets::Only(programs) => {
                    let own = Vec::from_iter(programs.iter().filter(|it| builds(&it.package)));
                    if !own.is_empty() {
                        add(own.into_iter().map(|it| flag_for(it)).collect());
                    }
                }
            }
        }
        runs
    }

    /// `cargo test`, with shims in place of the tests and of rustdoc.
    fn command(&self, build: &BuildConfig, arguments: &[String]) -> Result<Command> {
        let mut command = self.building(&["test"], build, arguments)?;
        command.args(["--no-fail-fast", "--message-format=json"]);
        Ok(command)
    }

    /// A subcommand that runs what is built. A cargo that it starts in turn is as one that a test starts.
    pub fn reusing_a_build(&self, subcommand: &[&str], build: &BuildConfig) -> Command {
        let mut command = self.on_the_copy(subcommand);
        command.env_remove(self.project.cargo_config.runner_variable());
        command.env("TMPDIR", self.folder.temp());
        command.envs(
            self.options
                .offline
                .then_some(("CARGO_NET_OFFLINE", "true")),
        );
        if build.is_guarded {
            command.env("RUSTC_WRAPPER", Shim::Rustc(Role::Nested).path(self.folder));
        }
        command
    }

    /// A subcommand that builds the tests, and takes the options of `cargo test`.
    pub fn building(
        &self,
        subcommand: &[&str],
        build: &BuildConfig,
        arguments: &[String],
    ) -> Result<Command> {
        let project = self.project;
        let shim = |shim: Shim| serde_json::to_string(&shim.path(self.folder));
        let config = &project.cargo_config;
        let runner = if config.runner_is_text {
            // Cargo splits a string at spaces, which the path from its own folder is least likely to hold.
            let shim = Shim::RecordTest.path(self.folder);
            serde_json::to_string(
                &pathdiff::diff_utf8_paths(&shim, &config.place.folder).unwrap_or(shim),
            )?
        } else {
            format!("[{}]", shim(Shim::RecordTest)?)
        };
        let mut words = arguments.iter().skip_while(|word| *word != "--profile");
        let profile = words.nth(1).map_or("test", String::as_str);
        let rustc = Shim::Rustc(match build.is_guarded {
            true => Role::Guarded,
            false => Role::Plain,
        });
        let settings = [
            format!("target.\"{}\".runner={runner}", config.triple),
            format!("build.rustdoc={}", shim(Shim::RecordRustdoc)?),
            format!("build.rustc-workspace-wrapper={}", shim(rustc)?),
            format!(
                "build.build-dir={}",
                serde_json::to_string(&self.folder.build())?
            ),
            // A quiet cargo tells rustdoc to print no names.
            "term.quiet=false".to_owned(),
        ];
        let mut command = self.cargo(subcommand, arguments)?;
        command
            .env_remove("RUSTC_WORKSPACE_WRAPPER")
            .env_remove(config.runner_variable())
            .env_remove("RUSTDOC");
        // Some warnings must be heard, and none may fail the build.
        command.env(WARNINGS_VARIABLE, "warn");
        command
            .env("RUSTC_WRAPPER", Shim::Rustc(Role::Outer).path(self.folder))
            .env("TMPDIR", self.folder.temp());
        command.arg("--target-dir").arg(self.folder.build());
        if build.has_own_caches {
            command.env(caches::REBUILD_VARIABLE, "1");
        } else {
            command.env_remove(caches::REBUILD_VARIABLE);
        }
        command.env(
            LINT_CAP_VARIABLE,
            if build.hears_lints { "warn" } else { "allow" },
        );
        if let Some(optimisation) = build.optimisation {
            command.args(optimising(optimisation, project, profile));
        }
        command.args(settings.iter().flat_map(|setting| ["--config", setting]));
        Ok(command)
    }

    fn on_the_copy(&self, subcommand: &[&str]) -> Command {
        // From the user's own folder, so that cargo and rustup read the user's settings, once.
        let mut command = self.project.cargo_config.place.cargo();
        command.args(subcommand).arg("--color=never");
        command
            .arg("--manifest-path")
            .arg(self.tree.root().join("Cargo.toml"));
        command
    }

    fn cargo(&self, subcommand: &[&str], arguments: &[String]) -> Result<Command> {
        let (project, options) = (self.project, self.options);
        let mut command = self.on_the_copy(subcommand);
        let mut arguments = arguments.iter();
        while let Some(argument) = arguments.next() {
            match (subcommand[0], argument.as_str()) {
                ("tree", "--profile") => _ = arguments.next(),
                ("tree", flag) if chooses_targets(flag) => {}
                ("nextest", "--profile") => _ = command.arg("--cargo-profile"),
                _ => _ = command.arg(argument),
            }
        }
        for (key, path) in &project.cargo_config.paths {
            if let Some(copy) = self.tree.copy_of(path) {
                command.args([
                    "--config",
                    &format!("{key}={}", serde_json::Value::from(copy.as_str())),
                ]);
            }
        }
        // Cargo would write to the user's own, wherever that lies. A cargo that a test runs inherits this.
        if let Some(lockfile) = &project.cargo_config.lockfile {
            let own = self.folder.path().join("Cargo.lock");
            folder::remove(&own)?;
            if lockfile.exists() {
                fs_err::write(&own, fs_err::read(lockfile)?)?;
            }
            command.env("CARGO_RESOLVER_LOCKFILE_PATH", own);
        }
        command.args((options.locked && !self.is_pruned).then_some("--locked"));
        command.args(options.offline.then_some("--offline"));
        Ok(command)
    }

    /// Each package that the tests are built from, with its features. `None` if cargo cannot tell.
    pub fn packages_and_features(&self) -> Result<Option<HashSet<String>>> {
        let mut found = HashSet::new();
        for arguments in self.project.commands() {
            let mut command = self.cargo(&["tree"], arguments)?;
            command.args(["--prefix=none", "--format={p} {f}"]);
            let finished = run_tool(&mut command, self.folder, None, |_| false)?;
            if !finished.succeeded() {
                return Ok(None);
            }
            let lines = finished.stdout.lines();
            found.extend(lines.map(|line| line.trim_end_matches(" (*)").to_owned()));
        }
        Ok(Some(found))
    }

    /// A test that runs cargo itself then builds what is in the copy, guards and all.
    fn undo_own_settings(&self, recorded: &mut Recorded, config: &BuildConfig) {
        for name in [
            "RUSTC_WRAPPER",
            WARNINGS_VARIABLE,
            LINT_CAP_VARIABLE,
            caches::REBUILD_VARIABLE,
        ] {
            recorded.environment.remove(name);
        }
        if config.is_guarded {
            recorded.environment.insert(
                "RUSTC_WRAPPER".into(),
                Shim::Rustc(Role::Nested).path(self.folder).into(),
            );
        }
    }
}

/// A full disk or a killed compiler says nothing about a fault.
fn is_over_the_code(rejection: &Rejection) -> bool {
    // An error with a place quotes the user's source, which may hold any words.
    let placeless = rejection.errors.iter().filter(|it| it.places.is_empty());
    let texts = placeless.map(|it| &it.rendered).chain([&rejection.output]);
    let says =
        |words: &[&str]| (texts.clone()).any(|it| words.iter().any(|word| it.contains(word)));
    says(&[
        "could not compile",
        "failed to run custom build command",
        "failed to parse manifest",
        // One of cargo's own lints, which cannot be capped.
        "= note: `cargo::",
    ]) && !says(&[
        "No space left on device",
        "Disk quota exceeded",
        "(signal: 9, SIGKILL",
    ])
}

/// Debug assertions and overflow checks stay as the profile has them.
fn optimising(optimisation: Optimisation, project: &Project, profile: &str) -> Vec<String> {
    let tables: Vec<String> = if optimisation == Optimisation::Everything {
        vec![format!("profile.{profile}")]
    } else {
        let members = project.packages.iter().filter(|package| package.tested);
        members
            .map(|package| format!("profile.{profile}.package.\"{}\"", package.name))
            .collect()
    };
    let settings = tables.iter().flat_map(|table| {
        ["opt-level=2", "incremental=false"].map(|setting| format!("--config={table}.{setting}"))
    });
    settings.collect()
}

fn flag_for(program: &Program) -> String {
    match program.target_kind.as_str() {
        kind @ ("bin" | "test" | "bench" | "example") => format!("--{kind}={}", program.target),
        _ => "--lib".to_owned(),
    }
}
