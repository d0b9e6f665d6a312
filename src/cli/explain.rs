//! `explain`: one fault, test, rule or family.

use super::arguments::Explain;
use super::options::Which;
use super::output::Output;
use super::session::Session;
use super::{Exit, console};
use crate::evidence::{Evidence, FORMAT, FaultEntry, unjudged_entries};
use crate::faults;
use crate::model::{Fault, NAMED, nearest};
use crate::report::json::{Explanation, OperatorRecord, Records};
use crate::report::{self, terminal};
use anyhow::{Error, Result, anyhow};
use itertools::{Itertools, chain};
use std::iter::zip;

/// A fault that the subject names.
struct Meant<'a> {
    entry: &'a FaultEntry,
    /// The run that judged it.
    evidence: Option<&'a Evidence>,
    /// Absent if today's sources no longer have it.
    today: Option<&'a Fault>,
}

pub fn explain(arguments: &Explain) -> Result<Exit> {
    let subject = arguments.subject.as_str();
    let operators = faults::operators_called(subject);
    if !operators.is_empty() {
        match arguments.json {
            true => console::print_json(&Explanation {
                format: FORMAT,
                operators: operators.into_iter().map(OperatorRecord::of).collect(),
                ..Explanation::default()
            })?,
            false => console::print(&terminal::explain_operators(&operators)),
        }
        return Ok(Exit::Holds);
    }
    let mut session = Session::load(&arguments.stored.project)?;
    let found = session.choose(&Which::default(), None)?.found;
    let today = unjudged_entries(&session.project, &found.faults.iter().collect_vec());
    let is_meant = |fault: &FaultEntry| {
        report::is_called(fault, subject) || format!("{}:{}", fault.file, fault.line) == subject
    };
    let read = |output: &Output| match output.has_evidence() {
        true => output.read_to_show(),
        false => Ok(Evidence::default()),
    };
    let last = Output::of_last_run(&session, &arguments.stored);
    let evidence = read(&last)?;
    let judged_in =
        |evidence: &Evidence, id: &str| evidence.faults.iter().position(|it| it.id == id);
    // A partial run must not hide what the whole run before it found.
    let whole = Output::of_last_whole_run(&session, &arguments.stored);
    let is_missing = |it: &FaultEntry| is_meant(it) && judged_in(&evidence, &it.id).is_none();
    let earlier = match whole.folder() != last.folder() && today.iter().any(is_missing) {
        true => read(&whole)?,
        false => Evidence::default(),
    };

    let is_gone =
        |stored: &&FaultEntry| is_meant(stored) && today.iter().all(|it| it.id != stored.id);
    let mut meant = Vec::from_iter(evidence.faults.iter().filter(is_gone).map(|entry| Meant {
        entry,
        evidence: Some(&evidence),
        today: None,
    }));
    for (entry, fault) in zip(&today, &found.faults).filter(|(entry, _)| is_meant(entry)) {
        let mut runs = [&evidence, &earlier].into_iter();
        let judged = runs.find_map(|run| Some((run, &run.faults[judged_in(run, &entry.id)?])));
        meant.push(Meant {
            entry: judged.map_or(entry, |(_, stored)| stored),
            evidence: judged.map(|(run, _)| run),
            today: Some(fault),
        });
    }
    let rule = evidence.rules.iter().find(|it| it.rule.id == subject);
    let tests = evidence.tests.iter();
    let tests = tests.positions(|test| test.is_named(subject) || test.name == subject);
    let tests = Vec::from_iter(tests.map(|index| index as u32));
    let is_of_family =
        |it: &&FaultEntry| it.family == subject || it.also_in.contains(&arguments.subject);
    let own_family = today.iter().filter(is_of_family).cloned().collect_vec();
    if meant.is_empty() && rule.is_none() && tests.is_empty() && own_family.is_empty() {
        return Err(unknown(subject, &today, &evidence, last.has_evidence()));
    }

    if arguments.json {
        let records = Records::of(&evidence);
        let faults = meant.iter().map(|it| match it.evidence {
            Some(evidence) => Records::of(evidence).fault(it.entry),
            None => Records::unjudged_fault(it.entry),
        });
        let of_family = own_family
            .iter()
            .map(|it| match judged_in(&evidence, &it.id) {
                Some(index) => records.fault(&evidence.faults[index]),
                None => Records::unjudged_fault(it),
            });
        console::print_json(&Explanation {
            format: FORMAT,
            faults: faults.chain(of_family).collect(),
            tests: tests.iter().map(|&it| records.test(it)).collect(),
            rules: rule.iter().map(|it| records.rule(it)).collect(),
            operators: Vec::new(),
        })?;
        return Ok(Exit::Holds);
    }
    let mut texts = Vec::from_iter(rule.map(|it| report::explain_rule(&evidence, it)));
    for fault in &meant {
        texts.push(match fault.evidence {
            Some(evidence) => terminal::explain_fault(evidence, fault.entry),
            None => terminal::explain_unjudged_fault(fault.entry),
        });
        texts.extend(fault.today.filter(|it| it.family != NAMED).map(|it| {
            let table = faults::as_named(&session.project, it);
            format!("# To name this fault, add this to mutants.toml:\n{table}")
        }));
    }
    texts.extend(
        tests
            .iter()
            .map(|&it| terminal::explain_test(&evidence, it)),
    );
    texts.extend((!own_family.is_empty()).then(|| terminal::list(&own_family, &[], &[])));
    console::print(&texts.join("\n"));
    Ok(Exit::Holds)
}

fn unknown(subject: &str, today: &[FaultEntry], evidence: &Evidence, has_run: bool) -> Error {
    let by_place = subject.rsplit_once(':').and_then(|(file, line)| {
        let line: u32 = line.parse().ok()?;
        let in_file = today.iter().filter(|it| it.file == file);
        in_file.min_by_key(|it| it.line.abs_diff(line))
    });
    if let Some(fault) = by_place {
        let (label, id) = (report::label(fault), &fault.id);
        return anyhow!("no fault starts at `{subject}`\nhelp: the nearest is {label} [{id}]");
    }
    let faults = today.iter().flat_map(|it| [&it.id, &it.name, &it.family]);
    let tests = evidence.tests.iter().map(|test| &test.stable_name);
    let rules = evidence.rules.iter().map(|entry| &entry.rule.id);
    let near = nearest(subject, chain!(faults, tests, rules).map(String::as_str));
    let near = near.map_or(String::new(), |it| format!("\nhelp: the nearest is `{it}`"));
    let no_evidence = match has_run {
        true => "",
        false => "\nnote: tests and rules are known only after `cargo touchstone mutate`",
    };
    anyhow!("no fault, test, rule or family is called `{subject}`{near}{no_evidence}")
}
