//! A built executable, and how to start one of its tests.

use crate::lab::shim::Recorded;
use crate::lab::tree::Tree;
use crate::model::Stop;
use crate::project::Project;
use anyhow::Result;
use camino::Utf8PathBuf;
use cargo_metadata::Artifact;
use std::collections::BTreeMap;
use std::process::Command;
use std::sync::Arc;

/// The kind that stands for a library's doctests.
pub const DOC: &str = "doc";

#[derive(Clone, Debug)]
pub struct Program {
    pub path: Utf8PathBuf,
    pub package: String,
    pub target: String,
    pub target_kind: String,
    pub uses_libtest: bool,
    /// Once they are listed, its tests that are neither ignored nor skipped, in the order in which libtest runs them.
    pub tests: Arc<[String]>,
    pub setting: Arc<Setting>,
}

/// Where cargo would run it, and with which variables.
#[derive(Debug)]
pub struct Setting {
    pub folder: Utf8PathBuf,
    pub environment: BTreeMap<String, String>,
}

#[derive(Clone, Debug)]
pub enum Launch {
    Run {
        program: Arc<Program>,
        selector: Selector,
        must_fail: bool,
    },
    /// A doctest that is only compiled, or that did not compile. It holds the complaint, if any.
    Settled(Option<String>),
    /// A doctest of which all is known, and which was not compiled.
    Unbuilt,
}

/// How a program is told which test to run.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Selector {
    /// Its first argument.
    Name(String),
    /// A doctest's number in a merged executable.
    Number(String),
    /// The program is the test.
    Whole(Vec<String>),
    /// Its tests run one after another up to this one, and only this one's result counts.
    Among(String),
}

impl Program {
    pub(super) fn of_test_binary(
        recorded: Recorded,
        artifacts: &[Artifact],
        project: &Project,
        tree: &Tree,
    ) -> Result<Program> {
        let path = recorded
            .folder
            .join(recorded.arguments.first().map_or("", String::as_str));
        let artifact = artifacts.iter().find(|artifact| {
            artifact
                .executable
                .as_ref()
                .is_some_and(|built| built.file_name() == path.file_name())
        });
        let package = project
            .packages
            .iter()
            .find(|package| Some(&package.name) == recorded.environment.get("CARGO_PKG_NAME"));
        let target = artifact.zip(package).and_then(|(artifact, package)| {
            let source = tree.source_path(&artifact.target.src_path);
            let named = || {
                package
                    .targets
                    .iter()
                    .filter(|target| target.name == artifact.target.name)
            };
            named()
                .find(|target| Some(&target.source) == source.as_ref())
                .or_else(|| named().next())
        });
        let Some((package, target)) = package.zip(target) else {
            return Err(Stop::Bug(format!("cargo ran `{path}`, which is no known target")).into());
        };
        Ok(Program {
            path,
            package: package.name.clone(),
            target: target.name.clone(),
            target_kind: target.kind.clone(),
            uses_libtest: target.harness,
            tests: Arc::default(),
            setting: Arc::new(Setting {
                folder: recorded.folder,
                environment: recorded.environment,
            }),
        })
    }

    pub fn command(&self) -> Command {
        self.command_through(&[])
    }

    pub fn command_through(&self, runner: &[String]) -> Command {
        let mut words = runner
            .iter()
            .map(String::as_str)
            .chain([self.path.as_str()]);
        let mut command = Command::new(words.next().unwrap_or_default());
        command.args(words);
        command
            .current_dir(&self.setting.folder)
            .envs(&self.setting.environment);
        command
    }
}
