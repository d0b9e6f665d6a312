//! `explain`: one fault, test, rule or family.

use super::arguments::{Explain, Which};
use super::output::Output;
use super::session::Session;
use super::views::read_with_warning;
use super::{Exit, console};
use crate::evidence::{Evidence, FaultEntry, unjudged_entries};
use crate::faults;
use crate::model::{NAMED, nearest};
use crate::report::{self, terminal};
use anyhow::{Result, bail};

pub fn explain(arguments: &Explain) -> Result<Exit> {
    let subject = arguments.subject.as_str();
    if let Some(text) = terminal::explain_family(&faults::catalogue(), subject) {
        console::print(&text);
        return Ok(Exit::Holds);
    }
    let mut session = Session::load(&arguments.stored.project)?;
    let found = session.choose(&Which::default())?.found;
    let output = Output::of_last_run(&session, &arguments.stored);
    let evidence = if output.has_evidence() {
        read_with_warning(&output)?
    } else {
        Evidence::default()
    };
    let today = unjudged_entries(&session.project, &found.faults.iter().collect::<Vec<_>>());

    let is_meant = |fault: &&FaultEntry| {
        let place = format!("{}:{}", fault.file, fault.line);
        [&fault.name, &place, &report::label(fault)].contains(&&arguments.subject)
            || (subject.len() >= 4 && fault.id.starts_with(subject))
    };
    let mut texts: Vec<String> = report::explain_rule(&evidence, subject)
        .into_iter()
        .collect();
    let only_stored = evidence
        .faults
        .iter()
        .filter(is_meant)
        .filter(|stored| today.iter().all(|fault| fault.id != stored.id));
    texts.extend(only_stored.map(|stored| terminal::explain_fault(&evidence, stored)));
    for (entry, fault) in today
        .iter()
        .zip(&found.faults)
        .filter(|(entry, _)| is_meant(entry))
    {
        let stored = evidence.faults.iter().find(|stored| stored.id == entry.id);
        texts.push(stored.map_or_else(
            || terminal::explain_unjudged_fault(entry),
            |stored| terminal::explain_fault(&evidence, stored),
        ));
        if fault.family != NAMED {
            texts.push(format!(
                "# To name this fault, add this to mutants.toml:\n{}",
                faults::as_named(&session.project, fault)
            ));
        }
    }
    let tests = evidence
        .tests
        .iter()
        .zip(0..)
        .filter(|(test, _)| test.is_named(subject) || test.name == subject);
    texts.extend(tests.map(|(_, index)| terminal::explain_test(&evidence, index)));
    let own_family: Vec<FaultEntry> = today
        .iter()
        .filter(|fault| {
            fault.family == subject || fault.also_in.iter().any(|family| family == subject)
        })
        .cloned()
        .collect();
    texts.extend((!own_family.is_empty()).then(|| terminal::list(&own_family, &[])));
    if texts.is_empty() {
        let faults = today
            .iter()
            .flat_map(|fault| [fault.id.as_str(), &fault.name, &fault.family]);
        let others = evidence
            .tests
            .iter()
            .map(|test| test.stable_name.as_str())
            .chain(evidence.rules.iter().map(|entry| entry.rule.id.as_str()));
        let near = nearest(subject, faults.chain(others)).map_or(String::new(), |near| {
            format!("\nhelp: the nearest is `{near}`")
        });
        let no_evidence = if output.has_evidence() {
            ""
        } else {
            "\nnote: tests and rules are known only after `cargo touchstone mutate`"
        };
        bail!("no fault, test, rule or family is called `{subject}`{near}{no_evidence}");
    }
    console::print(&texts.join("\n"));
    Ok(Exit::Holds)
}
