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
use itertools::{Itertools, chain};
use std::iter::zip;

pub fn explain(arguments: &Explain) -> Result<Exit> {
    let subject = arguments.subject.as_str();
    if let Some(text) = terminal::explain_family(&faults::catalogue(), subject) {
        console::print(&text);
        return Ok(Exit::Holds);
    }
    let mut session = Session::load(&arguments.stored.project)?;
    let found = session.choose(&Which::default(), None)?.found;
    let output = Output::of_last_run(&session, &arguments.stored);
    let evidence = if output.has_evidence() {
        read_with_warning(&output)?
    } else {
        Evidence::default()
    };
    let today = unjudged_entries(&session.project, &found.faults.iter().collect::<Vec<_>>());

    let is_meant = |fault: &&FaultEntry| {
        report::is_called(fault, subject) || format!("{}:{}", fault.file, fault.line) == subject
    };
    let mut texts = Vec::from_iter(report::explain_rule(&evidence, subject));
    let stored = evidence.faults.iter().filter(is_meant);
    let only_stored = stored.filter(|stored| today.iter().all(|fault| fault.id != stored.id));
    texts.extend(only_stored.map(|stored| terminal::explain_fault(&evidence, stored)));
    for (entry, fault) in zip(&today, &found.faults).filter(|(entry, _)| is_meant(entry)) {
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
    let tests = evidence.tests.iter();
    let tests = tests.positions(|test| test.is_named(subject) || test.name == subject);
    texts.extend(tests.map(|index| terminal::explain_test(&evidence, index as u32)));
    let is_of_family =
        |it: &&FaultEntry| it.family == subject || it.also_in.contains(&arguments.subject);
    let own_family = today.iter().filter(is_of_family).cloned().collect_vec();
    texts.extend((!own_family.is_empty()).then(|| terminal::list(&own_family, &[], &[])));
    if texts.is_empty() {
        let faults = today.iter().flat_map(|it| [&it.id, &it.name, &it.family]);
        let tests = evidence.tests.iter().map(|test| &test.stable_name);
        let rules = evidence.rules.iter().map(|entry| &entry.rule.id);
        let near = nearest(subject, chain!(faults, tests, rules).map(String::as_str));
        let near = near.map_or(String::new(), |it| format!("\nhelp: the nearest is `{it}`"));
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
