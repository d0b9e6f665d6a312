//! The faults that a change to the config, a patch file, the accepted survivors or a rule affects.

use super::Diff;
use crate::change::diff::FileChange;
use crate::evidence::{Accepted, AcceptedSurvivor};
use crate::model::{Fault, MentionKind, Rule, Text, tidy};
use std::collections::{BTreeSet, HashSet};
use toml::{Table, Value};

pub struct ChangedSettings<'a> {
    diff: &'a Diff<'a>,
    all: bool,
    generated: bool,
    named: HashSet<String>,
    families: HashSet<String>,
    survivors: Vec<AcceptedSurvivor>,
    rules: Vec<&'a Rule>,
}

impl<'a> ChangedSettings<'a> {
    pub fn new(diff: &'a Diff<'a>) -> ChangedSettings<'a> {
        let rules = diff.rulebook.rules.iter();
        let mut changed = ChangedSettings {
            diff,
            all: false,
            generated: false,
            named: HashSet::new(),
            families: HashSet::new(),
            survivors: Vec::new(),
            rules: rules.filter(|rule| is_changed(diff, rule)).collect(),
        };
        if let Some(change) = diff.change_of(diff.config_path) {
            let table = |text: &Text| text.as_str().parse().ok();
            match (change.old.as_ref().and_then(table)).zip(table(&diff.config.text)) {
                Some((old, new)) => changed.compare_configs(&old, &new),
                None => changed.all = true,
            }
        }
        if let Some(change) = diff.change_of(diff.accepted_path) {
            changed.compare_accepted(change);
        }
        let folder = diff.config_path.with_file_name("");
        for fault in &diff.config.config.fault {
            let patch = fault.patch_file().map(|it| tidy(folder.join(it)));
            if patch.is_some_and(|patch| diff.change_of(&patch).is_some()) {
                changed.named.insert(fault.name.get_ref().clone());
            }
        }
        changed
    }

    pub fn affect(&self, fault: &Fault) -> bool {
        let mut families = fault.also_in.iter().chain([&fault.family]);
        if self.all || families.any(|family| self.families.contains(family)) {
            return true;
        }
        if let Some(claims) = &fault.claims {
            // The faults of `each = true` add to their table's name.
            let table = fault.name.rsplit_once(" (match ").map(|(name, _)| name);
            let mut names = table.into_iter().chain([fault.name.as_str()]);
            return names.any(|name| self.named.contains(name))
                || (self.rules.iter()).any(|rule| claims.breaks.contains(&rule.id));
        }
        // An entry follows its function through moves, so its id may be an old one.
        let is_its_entry = |it: &AcceptedSurvivor| it.id == fault.id || it.fault == fault.name;
        self.generated
            || self.survivors.iter().any(is_its_entry)
            || self.rules.iter().any(|rule| self.decides(rule, fault))
    }

    /// With no named fault to break it, the generated faults in its items decide a rule.
    fn decides(&self, rule: &Rule, fault: &Fault) -> bool {
        let Some(file) = self.diff.project.file(&fault.file) else {
            return false;
        };
        let line = file.text.line_of(fault.span.start);
        rule.broken_by.is_empty()
            && rule.mentions.iter().any(|at| {
                at.kind == MentionKind::Implements
                    && at.file == fault.file
                    && (at.item.as_ref()).is_none_or(|it| (it.line..=it.end_line).contains(&line))
            })
    }

    fn compare_configs(&mut self, old: &Table, new: &Table) {
        let rules = &self.diff.rulebook.rules;
        let keys: BTreeSet<&String> = old.keys().chain(new.keys()).collect();
        for key in keys.into_iter().filter(|&key| old.get(key) != new.get(key)) {
            let tables = differing(old.get(key), new.get(key));
            match key.as_str() {
                "format" | "out" | "campaign" => {}
                "generate" => self.generated = true,
                "specs" => self.rules = rules.iter().collect(),
                "pattern" => self.families.extend(strings(&tables, "family")),
                "fault" => {
                    self.named.extend(strings(&tables, "name"));
                    let broken = strings(&tables, "breaks");
                    let rules = rules.iter().filter(|rule| broken.contains(&rule.id));
                    // A rule that has lost its last named fault is decided by generated ones.
                    (self.rules).extend(rules.filter(|rule| rule.broken_by.is_empty()));
                }
                _ => self.all = true,
            }
        }
    }

    fn compare_accepted(&mut self, change: &FileChange) {
        let old = match &change.old {
            _ if change.is_addition() => Some(Accepted::default()),
            Some(old) => Accepted::parse(&change.path, old.as_str()).ok(),
            None => None,
        };
        let Some(old) = old else {
            self.generated = true;
            return;
        };
        let old = BTreeSet::from_iter(&old.survivors);
        let new = BTreeSet::from_iter(&self.diff.accepted.survivors);
        self.survivors = old.symmetric_difference(&new).copied().cloned().collect();
    }
}

/// The tables that only one of two arrays holds.
fn differing<'a>(old: Option<&'a Value>, new: Option<&'a Value>) -> Vec<&'a Value> {
    let tables =
        |value: Option<&'a Value>| value.and_then(Value::as_array).map_or(&[][..], |it| it);
    let (old, new) = (tables(old), tables(new));
    let all = old.iter().chain(new);
    all.filter(|table| !old.contains(table) || !new.contains(table))
        .collect()
}

/// The strings under a key, which holds one or a list of them.
fn strings(tables: &[&Value], key: &str) -> Vec<String> {
    let values = tables.iter().filter_map(|table| table.get(key));
    let values = values.flat_map(|it| it.as_array().map_or(std::slice::from_ref(it), |all| all));
    Vec::from_iter(values.filter_map(Value::as_str).map(str::to_owned))
}

/// Its text in the spec has changed, or a line that names it has come or gone.
fn is_changed(diff: &Diff, rule: &Rule) -> bool {
    let rules = diff.rulebook.rules.iter();
    let later = rules.filter(|it| it.file == rule.file && it.line > rule.line);
    let end = later.map(|it| it.line).min().unwrap_or(u32::MAX);
    let change = |file: &str| diff.change_of(file.into());
    let runs = |file: &str| change(file).into_iter().flat_map(|it| &it.runs);
    let is_reworded = runs(&rule.file).any(|run| {
        // A removal belongs to the line before it.
        let first = run.new.start - u32::from(run.new.is_empty());
        first < end && rule.line < run.new.end
    });
    let mut tags = rule
        .mentions
        .iter()
        .filter(|at| at.kind != MentionKind::Bare);
    is_reworded
        || tags.any(|at| runs(&at.file).any(|run| run.new.contains(&at.line)))
        || (diff.changes.iter()).any(|change| drops_a_tag(change, &rule.id))
}

fn drops_a_tag(change: &FileChange, id: &str) -> bool {
    let is_tag = |line: &str| {
        let mut words = line.split(|it: char| it.is_whitespace() || ",:;[]()".contains(it));
        words.any(|word| word.trim_end_matches('.') == id)
            && (["implements", "covers", "r["].iter()).any(|tag| line.contains(tag))
    };
    change.lost_lines().any(is_tag)
}
