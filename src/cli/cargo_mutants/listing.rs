//! `mutate --list` and `--list-files`, which print what cargo-mutants prints.

use super::Flags;
use crate::cli::choice::Chosen;
use crate::cli::console;
use crate::evidence::{FaultEntry, unjudged_entries};
use crate::project::Project;
use crate::report::ci::{Mutant, diff_of};
use crate::report::label;
use crate::report::words::printable_line;
use anyhow::Result;
use itertools::Itertools;
use serde_json::json;

pub fn list(flags: &Flags, project: &Project, chosen: &Chosen) -> Result<()> {
    console::warnings(&project.notices);
    let faults = unjudged_entries(project, &chosen.to_judge());
    let files = || faults.iter().map(|it| it.file.as_str()).unique();
    let file = |path: &str| {
        let package = project.file(path.into()).and_then(|it| it.package.as_ref());
        json!({ "path": path, "package": package })
    };
    let line = |fault: &FaultEntry| {
        let name = printable_line(&match flags.line_col {
            Some(false) => format!("{}: {}", fault.file, fault.name),
            _ => label(fault),
        });
        match flags.shows_diffs {
            true => format!("{name}\n{}", diff_of(fault)),
            false => name,
        }
    };
    match (flags.list_files, flags.json) {
        (true, true) => console::print_json(&files().map(file).collect_vec())?,
        (true, false) => console::print(&files().map(printable_line).join("\n")),
        (false, true) => {
            let mutants = faults
                .iter()
                .map(|it| Mutant::of(it, project).with_diff(it));
            console::print_json(&mutants.collect_vec())?
        }
        (false, false) => console::print(&faults.iter().map(line).join("\n")),
    }
    Ok(())
}
