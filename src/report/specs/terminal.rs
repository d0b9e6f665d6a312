//! What `specs` and `explain <rule>` print.

use super::chain::{Chain, Point, Subject, doubts};
use crate::analysis::{RuleCounts, rule_shortfall};
use crate::evidence::{Evidence, RuleEntry, RuleStatus};
use crate::report::words::{bold, printable_line};
use anstyle::{AnsiColor, Style};
use itertools::Itertools;
use std::fmt::Write;

const BOLD: Style = Style::new().bold();
const DIM: Style = Style::new().dimmed();

/// Every rule in full, and then the summary, which is what stays on the screen.
pub fn specs_text(evidence: &Evidence) -> String {
    if evidence.rules.is_empty() {
        return "The evidence holds no rules. List your specs under `[specs]` in mutants.toml, \
                and run `cargo touchstone mutate`.\n"
            .to_owned();
    }
    let chain = Chain::new(evidence);
    let mut rules = evidence.rules.iter().map(|it| rule(evidence, &chain, it));
    rules.join("\n") + "\n" + &summary(evidence)
}

pub fn explain_rule(evidence: &Evidence, entry: &RuleEntry) -> String {
    rule(evidence, &Chain::new(evidence), entry)
}

fn summary(evidence: &Evidence) -> String {
    let mut out = String::new();
    for entry in evidence.rules.iter().filter(|entry| !entry.is_enforced()) {
        let _ = writeln!(out, "{}", headline(evidence, entry));
    }
    for (doubt, at) in doubts(evidence) {
        let _ = writeln!(out, "{}{}", printable_line(&doubt), place(at));
    }
    for left_out in &evidence.scope.left_out {
        let _ = writeln!(out, "note: partial run: {}", printable_line(left_out));
    }
    let mut specs: Vec<_> = RuleCounts::by_spec(evidence).into_iter().collect();
    if specs.len() > 1 {
        specs.push(("all", RuleCounts::of(&evidence.rules)));
    }
    let width = specs.iter().map(|(spec, _)| spec.chars().count());
    let width = width.max().unwrap_or_default();
    for (spec, counts) in specs {
        let spec = printable_line(spec);
        let _ = writeln!(out, "{BOLD}{spec:width$}{BOLD:#}  {counts}");
    }
    out
}

fn rule(evidence: &Evidence, chain: &Chain, entry: &RuleEntry) -> String {
    let rule = &entry.rule;
    let text = printable_line(&rule.text);
    let at = place(Some((&rule.file, rule.line)));
    let mut out = format!("{}\n  {text}{at}\n", headline(evidence, entry));
    out.extend(chain.of(entry).iter().map(line));
    out
}

fn headline(evidence: &Evidence, entry: &RuleEntry) -> String {
    let colour = match entry.status {
        Some(RuleStatus::Enforced) => AnsiColor::Green,
        Some(RuleStatus::Absent | RuleStatus::Inert) => AnsiColor::Red,
        Some(RuleStatus::Named | RuleStatus::Incidental) | None => AnsiColor::Yellow,
    };
    let style = bold(colour);
    let (id, status) = (printable_line(&entry.rule.id), entry.status_word());
    let why = rule_shortfall(evidence, entry).map(|why| format!(": {}", printable_line(&why)));
    let why = why.unwrap_or_default();
    format!("{BOLD}{id}{BOLD:#} is {style}{status}{style:#}{why}")
}

fn line(point: &Point) -> String {
    let mut words = match &point.subject {
        Subject::Heading(title) => format!("{title}:"),
        Subject::Code(name) => (*name).to_owned(),
        Subject::Fault(fault) => format!("{} ({})", fault.name, fault.id),
    };
    if !point.remark.is_empty() {
        words = format!("{words}: {}", point.remark);
    }
    if let Some(check) = point.check {
        words = format!("{words} at {check}");
    }
    let indent = "  ".repeat(point.depth + 1);
    format!("{indent}{}{}\n", printable_line(&words), place(point.place))
}

fn place(at: Option<(&str, u32)>) -> String {
    at.map_or(String::new(), |(file, line)| {
        format!("  {DIM}{}:{line}{DIM:#}", printable_line(file))
    })
}
