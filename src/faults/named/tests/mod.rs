//! Cases for named faults, and the few functions that run them.

mod anchors;
mod errors;
mod patches;
mod properties;
mod quoting;

use super::named;
use crate::faults::harness::config;
use crate::faults::sample::project;
use crate::model::{Fault, Problems, Span, apply_edits};
use crate::project::Project;

fn library(source: &str) -> Project {
    project(&[("src/lib.rs", source)])
}

fn resolve_all(project: &Project, toml: &str) -> Result<Vec<Fault>, Problems> {
    named(project, &config(toml))
}

/// Resolves one table, whose keys may be separated by ` ; `.
fn resolve(project: &Project, keys: &str) -> Result<Vec<Fault>, Problems> {
    resolve_all(
        project,
        &format!("[[fault]]\nname = 'x'\n{}", keys.replace(" ; ", "\n")),
    )
}

fn fault(project: &Project, keys: &str) -> Fault {
    let mut faults = resolve(project, keys).unwrap_or_else(|problems| panic!("{keys}: {problems}"));
    assert_eq!(faults.len(), 1, "{keys}");
    faults.remove(0)
}

/// The new text of each file that a fault edits, joined by `|`.
fn patched(project: &Project, fault: &Fault) -> String {
    let by_file = fault.edits.chunk_by(|a, b| a.file == b.file).map(|edits| {
        let text = project.file(&edits[0].file).unwrap().text.as_str();
        apply_edits(text, Span::new(0, text.len()), edits)
    });
    by_file.collect::<Vec<_>>().join("|")
}

/// Each problem's message, then what its excerpts mark.
fn complaints(result: Result<Vec<Fault>, Problems>) -> Vec<String> {
    let problems = result.expect_err("it must be refused").0.into_iter();
    let spelled = problems.map(|problem| {
        assert_eq!(problem.excerpts[0].file, "mutants.toml");
        assert!(problem.help.is_some(), "{problem} gives no next step");
        let marked = problem
            .excerpts
            .iter()
            .map(|it| it.lines[it.marked.range()].trim_end());
        format!(
            "{}: {}",
            problem.message,
            marked.collect::<Vec<_>>().join(" | ")
        )
    });
    spelled.collect()
}
