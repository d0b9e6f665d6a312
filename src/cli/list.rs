//! `list`: the faults and the account of files, with no build.

use super::arguments::List;
use super::session::Session;
use super::{Exit, console};
use crate::evidence::{FORMAT, FaultEntry, entries_without_patches, unjudged_entries};
use crate::model::Fault;
use crate::report::terminal;
use anyhow::Result;
use rayon::prelude::*;
use serde_json::json;

pub fn list(arguments: &List) -> Result<Exit> {
    let mut session = Session::load(&arguments.project)?;
    let found = session.choose(&arguments.which, None)?.found;
    let (project, faults) = (&session.project, Vec::from_iter(&found.faults));
    console::warnings(&project.notices);
    if arguments.json {
        let entries = unjudged_entries(project, &faults).into_par_iter();
        let lines = entries.zip(faults).map(unmeasured);
        console::print(&format!(
            "{{\"format\":{FORMAT},\"faults\":[\n{}\n],\"files\":{}}}",
            lines.collect::<serde_json::Result<Vec<_>>>()?.join(",\n"),
            json!(found.files)
        ));
    } else {
        let entries = entries_without_patches(project, &faults);
        console::print(&terminal::list(&entries, &found.files));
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
