//! `specs.md`. It is meant for git, so it holds no line numbers and nothing that varies.

use super::chain::{Chain, Point, Subject, doubts};
use crate::analysis::{RuleCounts, rule_shortfall};
use crate::evidence::{Evidence, RuleEntry};
use crate::model::tidy;
use crate::report::markdown::escape::{cell, code, text};
use crate::report::words::url_path;
use std::fmt::Write;

/// `root` leads from the output folder to the workspace root, such as `..`.
pub fn specs_markdown(evidence: &Evidence, root: &str) -> String {
    let mut out = "# Specs\n\n\
        Written by `cargo touchstone mutate`. A rule is *named* when some code or test mentions it. \
        It is *enforced* when at least one fault breaks it, and a test's own check catches each.\n\n"
        .to_owned();
    for left_out in &evidence.scope.left_out {
        let _ = writeln!(out, "This run was partial: {}\n", text(left_out));
    }
    out += &overview(evidence, root);
    out += &shortfalls(evidence, root);
    let chain = Chain::new(evidence);
    for rules in evidence.rules.chunk_by(|a, b| a.rule.file == b.rule.file) {
        let _ = writeln!(out, "\n## {}", text(&rules[0].rule.file));
        for entry in rules {
            out += &rule(evidence, entry, root);
            let points = chain.of(entry);
            out += if points.is_empty() { "" } else { "\n" };
            out.extend(points.iter().map(|point| list_item(point, root)));
        }
    }
    out
}

fn overview(evidence: &Evidence, root: &str) -> String {
    let row = |name: String, counts: RuleCounts| {
        let (named, enforced, total) = (counts.named, counts.enforced, counts.total);
        let unknown = match counts.unknown {
            0 => String::new(),
            unknown => format!(" ({unknown} unknown)"),
        };
        format!("| {name} | {named} of {total} | {enforced} of {total}{unknown} |\n")
    };
    let mut out = "| Spec | Named | Enforced |\n|---|--:|--:|\n".to_owned();
    let specs = RuleCounts::by_spec(evidence);
    for (spec, counts) in &specs {
        out += &row(cell(&link(&text(spec), root, spec, None)), *counts);
    }
    if specs.len() > 1 {
        out += &row("All".to_owned(), RuleCounts::of(&evidence.rules));
    }
    out
}

fn shortfalls(evidence: &Evidence, root: &str) -> String {
    let mut out = String::new();
    for entry in &evidence.rules {
        if let Some(why) = rule_shortfall(evidence, entry) {
            let (id, status) = (text(&entry.rule.id), entry.status_word());
            let _ = writeln!(out, "- {id} is **{status}**: {}", text(&why));
        }
    }
    for (doubt, place) in doubts(evidence) {
        let file = place.map(|(file, _)| format!(" ({})", link(&text(file), root, file, None)));
        let _ = writeln!(out, "- {}{}", text(&doubt), file.unwrap_or_default());
    }
    if out.is_empty() {
        return out;
    }
    format!("\n## Needs attention\n\n{out}")
}

fn rule(evidence: &Evidence, entry: &RuleEntry, root: &str) -> String {
    let rule = &entry.rule;
    let id = link(&text(&rule.id), root, &rule.file, rule.anchor.as_deref());
    let mut out = format!("\n### {id}\n\n");
    if !rule.text.is_empty() {
        let _ = writeln!(out, "> {}\n", text(&rule.text));
    }
    let why = rule_shortfall(evidence, entry).map(|why| format!(": {}", text(&why)));
    let (status, why) = (entry.status_word(), why.unwrap_or_default());
    out + &format!("It is **{status}**{why}.\n")
}

fn list_item(point: &Point, root: &str) -> String {
    let label = match &point.subject {
        Subject::Heading(title) => format!("{}:", text(title)),
        Subject::Code(name) => code(name),
        Subject::Fault(fault) => text(&fault.name),
    };
    let linked = |label: String| match point.place {
        Some((file, _)) => link(&label, root, file, None),
        None => label,
    };
    let remark = match point.remark.as_str() {
        "" => String::new(),
        remark => format!(": {remark}"),
    };
    let indent = "  ".repeat(point.depth);
    match point.check {
        Some(check) => format!("{indent}- {label}{remark} at {}\n", linked(code(check))),
        None => format!("{indent}- {}{remark}\n", linked(label)),
    }
}

fn link(label: &str, root: &str, file: &str, anchor: Option<&str>) -> String {
    let anchor = anchor.map(|anchor| format!("#{}", url_path(anchor)));
    let path = url_path(&tidy(format!("{root}/{file}")).as_str().replace('\\', "/"));
    format!("[{label}]({path}{})", anchor.unwrap_or_default())
}
