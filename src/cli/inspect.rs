//! `list`, `check` and `explain`: what can be said with no build.

use super::arguments::{Explain, List, Where, Which};
use super::output::Output;
use super::session::Session;
use super::views::read_with_warning;
use super::{Exit, console};
use crate::evidence::{Evidence, FORMAT, FaultEntry, unjudged_entries};
use crate::faults;
use crate::model::{Fault, FileStatus, NAMED, Problems, nearest};
use crate::report::words::count;
use crate::report::{self, terminal};
use anyhow::{Result, bail};
use rayon::prelude::*;
use serde_json::{Value, json};

pub fn list(arguments: &List) -> Result<Exit> {
    let mut session = Session::load(&arguments.project)?;
    let found = session.choose(&arguments.which)?.found;
    session
        .project
        .notices
        .iter()
        .for_each(|notice| console::warning(notice));
    let entries = unjudged_entries(&session.project, &found.faults.iter().collect::<Vec<_>>());
    if !arguments.json {
        console::print(&terminal::list(&entries, &found.files));
        return Ok(Exit::Holds);
    }
    let unmeasured = |(entry, fault): (FaultEntry, &Fault)| {
        let mut entry = json!(entry);
        if fault.needs_judging() {
            entry["verdict"] = Value::Null;
        }
        entry.to_string()
    };
    let faults: Vec<String> = entries
        .into_par_iter()
        .zip(&found.faults)
        .map(unmeasured)
        .collect();
    console::print(&format!(
        "{{\"format\":{FORMAT},\"faults\":[\n{}\n],\"files\":{}}}",
        faults.join(",\n"),
        json!(found.files)
    ));
    Ok(Exit::Holds)
}

pub fn check(place: &Where) -> Result<Exit> {
    let session = Session::load(place)?;
    let (project, config) = (&session.project, &session.config);
    // Named faults are checked even if the config's families leave them out.
    let found = faults::named(project, config)
        .and_then(|named| Ok((named, faults::discover(project, config, None)?)));
    let ((named, found), rulebook) = match (found, faults::rules(project, config)) {
        (Ok(found), Ok(rulebook)) => (found, rulebook),
        (found, rules) => {
            return Err(Problems(
                [found.err(), rules.err()]
                    .into_iter()
                    .flatten()
                    .flat_map(|problems| problems.0)
                    .collect(),
            )
            .into());
        }
    };
    session.accepted()?;
    project
        .notices
        .iter()
        .for_each(|notice| console::warning(notice));
    rulebook
        .specs
        .unknown_tags
        .iter()
        .for_each(|tag| console::warning(&format!("{}:{}: {tag}", tag.file, tag.line)));
    for file in found
        .files
        .iter()
        .filter(|file| file.status == FileStatus::Unparsed)
    {
        console::warning(&format!(
            "{} could not be parsed: {}",
            file.path,
            file.reason.as_deref().unwrap_or_default()
        ));
    }
    let counts = [
        count(named.len(), "named fault"),
        count(config.config.pattern.len(), "pattern"),
        count(rulebook.rules.len(), "rule"),
    ];
    console::print(&format!("The config is sound: {}.", counts.join(", ")));
    Ok(Exit::Holds)
}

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
        [
            &fault.name,
            &place,
            &format!("{place}:{}: {}", fault.column, fault.name),
        ]
        .iter()
        .any(|name| *name == subject)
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
