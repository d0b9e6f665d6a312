//! The places where test code can fail a test on purpose.

mod macro_names;
#[cfg(test)]
mod tests;

use crate::model::config::Config;
use crate::model::{Check, CheckSite, Compiled, ItemKind, Mount, Role, SourceFile};
use crate::project::Project;
use crate::syntax::checks_in_macro;
use macro_names::MacroNames;
use rayon::prelude::*;

/// Every check in the test code that may run, sorted by file and anchor.
pub fn checks(project: &Project, config: &Config) -> Vec<Check> {
    let files: Vec<&SourceFile> = project
        .files
        .iter()
        .filter(|file| has_tests(project, file))
        .collect();
    let names = MacroNames::new(&files, &config.tests.assertion_macros);
    let checks_of = |file: &&SourceFile| checks_of(file, &names);
    files.par_iter().flat_map_iter(checks_of).collect()
}

fn checks_of(file: &SourceFile, names: &MacroNames) -> Vec<Check> {
    let mut sites = file.bodies.checks.clone();
    for call in &file.bodies.macro_calls {
        let span = call.path.join(call.input);
        let mut regions = file.regions.iter();
        if file.role == Role::Test || regions.any(|it| it.is_test && it.span.overlaps(span)) {
            sites.extend(checks_in_macro(file, call, |it| names.meaning(file, it)));
        }
    }
    sites.retain(|it| file.is_test_at(it.anchor) && file.compiled_at(it.anchor) != Compiled::No);
    sites.sort_by_key(|site| site.anchor);
    let check = |site: CheckSite| Check {
        file: file.path.clone(),
        kind: site.kind,
        span: site.span,
        anchor: site.anchor,
        syntax: site.syntax,
        function: file.item_at(site.anchor).map(|item| item.path.join("::")),
    };
    sites.into_iter().map(check).collect()
}

fn has_tests(project: &Project, file: &SourceFile) -> bool {
    let has_test_code = match file.role {
        Role::Test => true,
        Role::Code => file.regions.iter().any(|region| region.is_test),
        Role::Orphan | Role::Unparsed(_) | Role::Data => false,
    };
    has_test_code
        && file
            .mounts
            .iter()
            .any(|mount| runs_tests(project, file, mount))
}

fn runs_tests(project: &Project, file: &SourceFile, mount: &Mount) -> bool {
    let packages = project
        .packages
        .iter()
        .filter(|it| it.tested && it.name == mount.package);
    let targets = packages.flat_map(|package| &package.targets);
    let mut targets: Vec<_> = targets
        .filter(|target| target.name == mount.target)
        .collect();
    // A bench and a test may share a name.
    if targets.iter().any(|target| target.source == file.path) {
        targets.retain(|target| target.source == file.path);
    }
    targets.iter().any(|target| match target.kind.as_str() {
        "bench" | "example" => has_test_function(project, mount),
        kind => kind != "custom-build",
    })
}

/// `#[test]` functions are compiled into a bench or an example only if it has `test = true`.
fn has_test_function(project: &Project, mount: &Mount) -> bool {
    let is_same_target = |it: &Mount| it.package == mount.package && it.target == mount.target;
    let mut files = project
        .files
        .iter()
        .filter(|file| file.mounts.iter().any(is_same_target));
    files.any(|file| {
        let mut tests = file
            .items
            .iter()
            .filter(|item| matches!(item.kind, ItemKind::Test { .. }));
        tests.any(|test| file.compiled_at(test.span.end - 1) != Compiled::No)
    })
}
