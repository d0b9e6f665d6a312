//! The test binaries of a build, as cargo would have started them.

use crate::exec::shim::Recorded;
use crate::exec::test_arguments::TestArguments;
use crate::exec::tree::Tree;
use crate::model::Stop;
use crate::project::Project;
use crate::schedule::{HarnessKind, Program};
use anyhow::Result;
use cargo_metadata::Artifact;
use std::sync::Arc;

pub fn program_of(
    recorded: Recorded,
    artifacts: &[Artifact],
    project: &Project,
    tree: &Tree,
    arguments: &TestArguments,
) -> Result<Arc<Program>> {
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
    Ok(Arc::new(Program {
        path,
        package: package.name.clone(),
        target: target.name.clone(),
        target_kind: target.kind.clone(),
        harness: if target.harness {
            HarnessKind::Libtest
        } else {
            HarnessKind::Custom
        },
        is_serial: arguments.asks_for_one_thread(&recorded.environment),
        folder: recorded.folder,
        environment: Arc::new(recorded.environment),
    }))
}
