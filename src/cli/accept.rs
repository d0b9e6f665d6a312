//! `accept`: records survivors, so that only new ones fail the gate.

use super::arguments::Accept;
use super::draft::Draft;
use super::output::{Output, shown};
use super::session::Session;
use super::{Exit, console};
use crate::analysis;
use crate::evidence::ACCEPTED_FILE;
use anyhow::{Result, bail};

pub fn accept(arguments: &Accept) -> Result<Exit> {
    let session = Session::load(&arguments.stored.project)?;
    let output = Output::of_last_run(&session, &arguments.stored);
    let (evidence, before) = (output.read()?, session.accepted()?);
    if let Some(staleness) = output.staleness(&evidence)? {
        bail!(staleness);
    }
    let amended = if arguments.prune {
        analysis::prune(&evidence, &before)?
    } else if arguments.ids.is_empty() {
        analysis::accept_all(&evidence, &before)
    } else {
        let equivalent = arguments.equivalent.as_deref();
        analysis::accept(&evidence, &before, &arguments.ids, equivalent)?
    };
    console::print(&console::harmless(&amended.messages.join("\n")));
    if arguments.ids.is_empty() && !evidence.scope.left_out.is_empty() {
        console::note(
            "only the last run's faults were looked at; for all, run `cargo touchstone mutate` with no filter first",
        );
    }
    let text = amended.accepted.print();
    if text != before.print() {
        let folder = session.accepted_path().with_file_name("");
        let path = Draft::of_text(&folder, ACCEPTED_FILE, &text)?.commit()?;
        console::status("Wrote", shown(&path).as_str());
    }
    Ok(Exit::Holds)
}
