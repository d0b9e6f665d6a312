//! The faults whose killers a diff changes or deletes.
//!
//! Earlier evidence may be of any older commit, so tests are found by name, never by line.

use super::Diff;
use super::code::users;
use crate::change::diff::FileChange;
use crate::change::mentions::mentions;
use crate::change::{Mark, MarkKind};
use crate::evidence::{Evidence, TestEntry};
use crate::model::{Compiled, Fault, Item, ItemKind, Role, SourceFile, TestKind, Text, words};
use camino::Utf8Path;
use std::collections::HashSet;

/// Folders whose files tests read by paths that they compute.
const DATA_FOLDERS: [&str; 4] = ["tests", "snapshots", "fixtures", "testdata"];

pub struct ChangedKillers<'a> {
    ids: HashSet<&'a str>,
    /// By file and name, for faults whose id has changed since.
    others: HashSet<(&'a Utf8Path, &'a str)>,
    test_names: HashSet<&'a str>,
}

impl<'a> ChangedKillers<'a> {
    pub fn new(diff: &'a Diff<'a>, marks: &[Mark<'a>], faults: &[Fault]) -> ChangedKillers<'a> {
        let changed = ChangedTests::new(diff, marks);
        let today: HashSet<&str> = faults.iter().map(|fault| fault.id.as_str()).collect();
        let (mut ids, mut others) = (HashSet::new(), HashSet::new());
        for evidence in diff.earlier {
            let tests = evidence.tests.iter();
            let tests = Vec::from_iter(tests.map(|test| changed.include(evidence, test)));
            for fault in &evidence.faults {
                if !fault.kills().iter().any(|kill| tests[kill.test as usize]) {
                    continue;
                }
                match today.contains(fault.id.as_str()) {
                    true => ids.insert(fault.id.as_str()),
                    false => others.insert((diff.path_today(&fault.file), fault.name.as_str())),
                };
            }
        }
        let names = changed.items.iter().map(|&(_, name)| name);
        ChangedKillers {
            ids,
            others,
            test_names: names.chain(removed_functions(diff)).collect(),
        }
    }

    /// What a named fault claims of a test can be followed with no evidence.
    pub fn affect(&self, fault: &Fault) -> bool {
        let claims = fault.claims.iter();
        let mut claimed = claims.flat_map(|claims| claims.killed_by.iter().chain(&claims.spares));
        self.ids.contains(fault.id.as_str())
            || (self.others).contains(&(fault.file.as_path(), fault.name.as_str()))
            || claimed.any(|test| self.test_names.contains(last_name(test)))
    }
}

struct ChangedTests<'a> {
    diff: &'a Diff<'a>,
    /// Tests and their helpers, by file and own name.
    items: HashSet<(&'a Utf8Path, &'a str)>,
    /// By package and target: where something other than a plain test changed.
    targets: HashSet<(&'a str, &'a str)>,
    /// With no name, all the docs of the file.
    docs: HashSet<(&'a Utf8Path, Option<&'a str>)>,
    packages: HashSet<&'a str>,
    changes_rust: bool,
}

impl<'a> ChangedTests<'a> {
    fn new(diff: &'a Diff<'a>, marks: &[Mark<'a>]) -> ChangedTests<'a> {
        let is_rust = |change: &FileChange| change.path.extension() == Some("rs");
        let mut changed = ChangedTests {
            diff,
            items: HashSet::new(),
            targets: HashSet::new(),
            docs: HashSet::new(),
            packages: diff
                .changes
                .iter()
                .flat_map(|it| retested(diff, it))
                .collect(),
            changes_rust: diff.changes.iter().any(is_rust),
        };
        let mut found = Vec::new();
        for mark in marks {
            let file = mark.file;
            let line = &file.text[mark.span];
            if mark.kind == MarkKind::Doc {
                changed.docs.insert((&file.path, mark.item.map(own_name)));
                continue;
            }
            if line.contains("doc = ") || line.contains("doctest") {
                changed.docs.insert((&file.path, None));
            }
            found.extend(changed.items_under(mark).into_iter().map(|it| (file, it)));
        }
        let names = found.iter().flat_map(|(_, item)| called_by(item)).collect();
        let is_test_code = |file: &SourceFile, item: &Item| serves_tests(file, item.span.end - 1);
        found.extend(users(diff.project, names, is_test_code, called_by));
        for (file, item) in found {
            changed.items.insert((&file.path, own_name(item)));
            if !is_test(item) {
                changed.add_targets_of(file);
            }
        }
        changed
    }

    /// The items of test code whose meaning a mark may change.
    fn items_under(&mut self, mark: &Mark<'a>) -> Vec<&'a Item> {
        let (file, holder) = (mark.file, mark.item);
        let mut items = Vec::from_iter(holder);
        if holder.is_none_or(Item::is_container) {
            let is_in_tests =
                serves_tests(file, holder.map_or(mark.span.start, |it| it.span.end - 1));
            // An import, a header or a macro call bears on all that stands beside it.
            if (is_in_tests || holder.is_some()) && mark.kind != MarkKind::Removal {
                let is_inside = |it: &&Item| holder.is_none_or(|by| by.span.encloses(it.span));
                items.extend(file.items.iter().filter(is_inside));
            }
            // A macro call may make tests, also outside every item.
            if is_in_tests || holder.is_none() {
                self.add_targets_of(file);
            }
        }
        items.retain(|item| !item.is_container() && serves_tests(file, item.span.end - 1));
        items
    }

    fn add_targets_of(&mut self, file: &'a SourceFile) {
        let mounts = file.mounts.iter();
        (self.targets).extend(mounts.map(|mount| (mount.package.as_str(), mount.target.as_str())));
    }

    fn include(&self, evidence: &Evidence, test: &TestEntry) -> bool {
        let runs_changed_check = test.assertions.iter().flatten().any(|&check| {
            let check = &evidence.assertions[check as usize];
            let holder = check.function.as_deref().map_or("", last_name);
            (self.items).contains(&(self.diff.path_today(&check.file), holder))
        });
        runs_changed_check
            || self.packages.contains(test.package.as_str())
            || self.include_own(test)
    }

    fn include_own(&self, test: &TestEntry) -> bool {
        let project = self.diff.project;
        let Some(file) = &test.file else {
            // A macro made it, or it is a program of its own.
            let packages = project.packages.iter().filter(|it| it.name == test.package);
            let mut targets = packages.flat_map(|package| &package.targets);
            let is_gone = !targets.any(|target| target.name == test.binary);
            let loses_a_file = self.diff.changes.iter().any(|change| {
                change.path.extension() == Some("rs") && project.file(&change.path).is_none()
            });
            return (self.targets).contains(&(test.package.as_str(), test.binary.as_str()))
                || (is_gone && self.changes_rust)
                || loses_a_file;
        };
        let path = self.diff.path_today(file);
        if test.kind == TestKind::Doctest {
            let item = test.stable_name.split_once(" - ").map_or("", |(_, it)| it);
            let mut names = words(item).map(Some).chain([None]);
            // Docs that a file includes go by that file's name, which may lead through `..`.
            let is_included = project.file(path).is_none();
            let mut changes = self.diff.changes.iter();
            return names.any(|name| self.docs.contains(&(path, name)))
                || (is_included && changes.any(|it| it.path.file_name() == path.file_name()));
        }
        let name = last_name(&test.name);
        let still_runs = project.file(path).is_some_and(|file| {
            let is_it = |item: &Item| {
                is_test(item)
                    && own_name(item) == name
                    && file.compiled_at(item.span.end - 1) != Compiled::No
                    && (file.mounts.iter()).any(|mount| mount.path_of(item) == test.name)
            };
            file.items.iter().any(is_it)
        });
        self.items.contains(&(path, name)) || (self.changes_rust && !still_runs)
    }
}

/// The package all of whose tests a change may bear on: through its manifest, or data that no string names.
fn retested<'a>(diff: &Diff<'a>, change: &FileChange) -> Option<&'a str> {
    let packages = diff.project.packages.iter();
    let holders = packages.filter(|package| change.path.starts_with(&package.dir));
    let package = holders.max_by_key(|package| package.dir.as_str().len())?;
    let below = change.path.strip_prefix(&package.dir).ok()?;
    let is_data = change.is_of_data(diff.project)
        && below.extension() != Some("rs")
        && below.iter().any(|part| DATA_FOLDERS.contains(&part))
        && !is_named_in_code(diff, below);
    let is_manifest = below == "Cargo.toml" && !change.is_addition() && may_turn_tests_off(change);
    (!below.starts_with("..") && (is_data || is_manifest)).then_some(package.name.as_str())
}

/// As `test = false`, `required-features` or a feature's new meaning can.
fn may_turn_tests_off(manifest: &FileChange) -> bool {
    let settings = |text: &Option<Text>| {
        let text = text.as_ref()?.as_str();
        let table: toml::Table = text.parse().ok()?;
        let own = ["lib", "bin", "test", "example", "features"].map(|key| table.get(key).cloned());
        let package = table.get("package");
        let automatic = ["autotests", "autobins"].map(|key| package?.get(key).cloned());
        Some((own, automatic))
    };
    let (old, new) = (settings(&manifest.old), settings(&manifest.new));
    old.is_none() || old != new
}

fn is_named_in_code(diff: &Diff, path: &Utf8Path) -> bool {
    let mut named = (diff.project.files.iter()).flat_map(|file| mentions(file.text.as_str()));
    named.any(|name| Some(name) == path.file_name())
}

/// Test code, or a package that gets no faults, such as one of shared test helpers.
fn serves_tests(file: &SourceFile, offset: usize) -> bool {
    file.is_test_at(offset) || (!file.selected && file.role == Role::Code)
}

fn is_test(item: &Item) -> bool {
    matches!(item.kind, ItemKind::Test { .. })
}

fn own_name(item: &Item) -> &str {
    item.path.last().map_or("", |name| last_name(name))
}

fn last_name(path: &str) -> &str {
    words(path).last().unwrap_or_default()
}

/// The words by which other code comes to run an item. A trait's method may run unnamed, as `drop` does.
fn called_by(item: &Item) -> Vec<&str> {
    let of_trait = item.path.iter().filter(|part| part.starts_with('<'));
    let types = of_trait.filter_map(|part| words(part).next());
    let own = (!is_test(item)).then(|| own_name(item));
    types.chain(own).collect()
}

/// The names of the functions whose first line a diff removes.
fn removed_functions<'a>(diff: &Diff<'a>) -> impl Iterator<Item = &'a str> {
    let lines = diff.changes.iter().flat_map(FileChange::lost_lines);
    lines.filter_map(|line| words(line).skip_while(|&word| word != "fn").nth(1))
}
