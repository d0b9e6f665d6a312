//! The account of files, and the exclusions that hold for a whole file or come from the config.

use super::generate::Generated;
use crate::faults::Selection;
use crate::model::{Compiled, Fault, FileEntry, FileStatus, Mount, Role, SourceFile, words};
use crate::project::Project;
use camino::Utf8Path;
use itertools::Itertools;
use std::collections::HashSet;

/// Marks the faults that are left out, and gives each file its line. `generated` goes by file.
pub fn settle(
    project: &Project,
    selection: &Selection,
    named: &[Fault],
    generated: &mut [Generated],
) -> Vec<FileEntry> {
    let skipped = skipped_modules(project, generated);
    let edits = named.iter().flat_map(|fault| &fault.edits);
    let with_named: HashSet<&Utf8Path> = edits.map(|edit| edit.file.as_path()).collect();
    let mut entries = Vec::new();
    for (file, generated) in project.files.iter().zip(generated) {
        let left_out = exclusion(project, selection, &skipped, file);
        for fault in generated
            .faults
            .iter_mut()
            .filter(|fault| fault.excluded.is_none())
        {
            fault.excluded = left_out
                .clone()
                .or_else(|| selection.excludes(project, fault));
        }
        let has_named = with_named.contains(file.path.as_path());
        let (status, reason) = status(file, generated, left_out, has_named);
        entries.push(FileEntry {
            path: file.path.to_string(),
            package: file.package.clone(),
            status,
            reason,
            lines_in_macros: generated.lines_in_macros,
        });
    }
    entries
}

fn status(
    file: &SourceFile,
    generated: &Generated,
    left_out: Option<String>,
    has_named: bool,
) -> (FileStatus, Option<String>) {
    let is_judged = has_named
        || generated
            .faults
            .iter()
            .any(|fault| fault.excluded.is_none());
    let status = match &file.role {
        Role::Test => FileStatus::Test,
        Role::Orphan if is_a_case(file) => FileStatus::Test,
        Role::Orphan => FileStatus::Orphan,
        Role::Unparsed(cause) => return (FileStatus::Unparsed, Some(cause.clone())),
        Role::Code if left_out.is_some() => return (FileStatus::Excluded, left_out),
        Role::Code if file.compiled == Compiled::No => FileStatus::NotCompiled,
        _ if is_judged => FileStatus::Mutated,
        _ if generated.faults.is_empty() => FileStatus::NoFaults,
        _ => {
            return (
                FileStatus::Excluded,
                Some("each of its faults is excluded".to_owned()),
            );
        }
    };
    (status, None)
}

/// It is a program that a test compiles, as trybuild does, and so needs no module to lead to it.
fn is_a_case(file: &SourceFile) -> bool {
    let mut pairs = words(file.text.as_str()).tuple_windows::<(_, _)>();
    file.path.iter().any(|it| it == "tests") && pairs.contains(&("fn", "main"))
}

/// Why a whole file gets no generated faults that run.
fn exclusion(
    project: &Project,
    selection: &Selection,
    skipped: &[(Mount, String)],
    file: &SourceFile,
) -> Option<String> {
    if !file.selected {
        return Some("its package is not selected".to_owned());
    }
    if let Some(reason) = selection.excludes_file(&file.path) {
        return Some(reason.to_owned());
    }
    let reasons = file.mounts.iter().map(|mount| {
        let skip = skipped.iter().find(|(outer, _)| is_within(mount, outer));
        let build_script = is_build_script(project, mount).then_some(BUILD_SCRIPT);
        skip.map(|(_, reason)| reason.as_str()).or(build_script)
    });
    // A file that is also mounted somewhere else is judged for the sake of that place.
    let reasons: Vec<&str> = reasons.collect::<Option<_>>()?;
    reasons.first().map(|&reason| reason.to_owned())
}

const BUILD_SCRIPT: &str =
    "build script: each fault would need a build of its own; named faults reach it";

fn is_build_script(project: &Project, mount: &Mount) -> bool {
    let packages = project
        .packages
        .iter()
        .filter(|package| package.name == mount.package);
    let mut targets = packages.flat_map(|package| &package.targets);
    targets.any(|target| target.name == mount.target && target.kind == "custom-build")
}

fn is_within(mount: &Mount, outer: &Mount) -> bool {
    (&mount.package, &mount.target) == (&outer.package, &outer.target)
        && mount.module.starts_with(&outer.module)
}

fn skipped_modules(project: &Project, generated: &[Generated]) -> Vec<(Mount, String)> {
    let mut skipped = Vec::new();
    for (file, generated) in project.files.iter().zip(generated) {
        for (path, reason) in &generated.skipped_modules {
            for mount in &file.mounts {
                let mut module = mount.clone();
                module.module.extend_from_slice(path);
                skipped.push((module, reason.clone()));
            }
        }
    }
    skipped
}
