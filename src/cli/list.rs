//! `list`: the faults and the accounts of files and branches, with no build.

use super::arguments::List;
use super::choice::Chosen;
use super::session::Session;
use super::{Exit, console};
use crate::analysis::judge_branches;
use crate::evidence::{BranchEntry, FORMAT, FaultEntry, entries_without_patches, unjudged_entries};
use crate::model::{Fault, Suite};
use crate::report::{own_files, terminal};
use anyhow::Result;
use rayon::prelude::*;
use serde_json::json;

pub fn list(arguments: &List) -> Result<Exit> {
    let mut session = Session::load(&arguments.project)?;
    let Chosen { found, scope, .. } = session.choose(&arguments.which, None)?;
    let (project, faults) = (&session.project, Vec::from_iter(&found.faults));
    console::warnings(&project.notices);
    let entries = match arguments.json {
        true => unjudged_entries(project, &faults),
        false => entries_without_patches(project, &faults),
    };
    let mut branches = BranchEntry::all(project, &found.branches, &Suite::default());
    judge_branches(&mut branches, &entries, &scope);
    if arguments.json {
        let lines = entries.into_par_iter().zip(faults).map(unmeasured);
        console::print_json_text(&format!(
            "{{\"format\":{FORMAT},\"faults\":[\n{}\n],\"files\":{},\"branches\":{}}}",
            lines.collect::<serde_json::Result<Vec<_>>>()?.join(",\n"),
            json!(found.files),
            serde_json::to_string(&branches)?
        ));
    } else {
        let files = own_files(&found.files, &scope.packages);
        console::print(&terminal::list(&entries, &files, &branches));
    }
    // The process ends here, and freeing a large project's faults one by one would only delay that.
    std::mem::forget(found);
    Ok(Exit::Holds)
}

/// An entry as JSON, with no verdict unless that needs no build.
fn unmeasured((entry, fault): (FaultEntry, &Fault)) -> serde_json::Result<String> {
    let text = serde_json::to_string(&entry)?;
    // Inside a string these quotation marks would be escaped, so only the key itself can match.
    let verdict = format!("\"verdict\":\"{}\"", entry.verdict.as_str());
    Ok(match fault.needs_judging() {
        true => text.replacen(&verdict, "\"verdict\":null", 1),
        false => text,
    })
}
