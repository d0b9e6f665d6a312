//! Today's project as a list of units, and where its checks, tests and faults lie among them.

use super::record::{Basis, Home};
use crate::change::digest::{Digest, Digester, digest};
use crate::change::docs::Docs;
use crate::change::examples::Examples;
use crate::change::units::{FileRegions, Kind, Unit};
use crate::model::{Check, Compiled, Fault, Mount, Role, SourceFile, Span, Suite, Test, TestKind};
use crate::project::Package;
use crate::syntax::NonLocalEffects;
use camino::{Utf8Path, Utf8PathBuf};
use rayon::prelude::*;
use std::collections::{BTreeMap, BTreeSet, HashMap};

#[derive(Default)]
pub struct Snapshot<'a> {
    pub units: Vec<Unit>,
    /// The unit of each check.
    checks: Vec<u32>,
    /// Of every byte that may matter, comments too.
    exact: Digest,
    pub docs: BTreeMap<Utf8PathBuf, Docs>,
    files: &'a [SourceFile],
    /// Each with the index of its first unit.
    cuts: BTreeMap<&'a Utf8Path, (u32, FileRegions<'a>)>,
}

impl<'a> Snapshot<'a> {
    pub fn new(files: &'a [SourceFile], checks: &[Check], packages: &[Package]) -> Snapshot<'a> {
        let effects = NonLocalEffects::find(files);
        // Any test may start an example or a bench.
        let is_shared = |mount: &Mount| {
            let own = packages.iter().filter(|it| it.name == mount.package);
            let mut targets = own.flat_map(|it| &it.targets);
            targets.any(|it| it.name == mount.target && ["example", "bench"].contains(&&*it.kind))
        };
        let cut = |file: &'a SourceFile| {
            let is_local = file.role == Role::Test
                && !file.runs_in_compiler
                && !file.mounts.is_empty()
                && !file.mounts.iter().any(is_shared);
            // A package that is not built counts only if something reads it, and then in full.
            let is_apart = file.compiled == Compiled::No && !file.selected;
            (matches!(file.role, Role::Code | Role::Test) && !is_apart)
                .then(|| FileRegions::new(file, &effects, is_local))
        };
        let (mut units, mut cuts, mut docs) = (Vec::new(), BTreeMap::new(), BTreeMap::new());
        for mut cut in files.par_iter().filter_map(cut).collect::<Vec<_>>() {
            let first = units.len() as u32;
            docs.insert(cut.file.path.clone(), Docs::of(&cut));
            units.append(&mut cut.units);
            cuts.insert(cut.file.path.as_path(), (first, cut));
        }

        let mut exact = Digester::default();
        for file in files {
            exact.add(digest(file.text.as_str()).to_le_bytes());
        }
        let mut snapshot = Snapshot {
            units,
            checks: Vec::new(),
            exact: exact.finish(),
            docs,
            files,
            cuts,
        };
        snapshot.checks = checks
            .iter()
            .map(|check| snapshot.unit_at(&check.file, check.anchor))
            .collect();
        snapshot
    }

    /// Whether not a byte that may matter differs from a basis.
    pub fn is_exactly(&self, basis: &Basis) -> bool {
        (basis.exact, &basis.units, &basis.checks) == (self.exact, &self.units, &self.checks)
    }

    /// What a journal must know of this project, now that its tests have run.
    pub fn basis(&self, suite: Suite) -> Basis {
        let mut observed = BTreeSet::new();
        let mut functions = Vec::new();
        for function in &suite.functions {
            let body = Span::new(function.start, function.end);
            let unit = self.unit_at(&function.file, body.start);
            let cut = self.cuts.get(function.file.as_path());
            let item =
                cut.and_then(|(first, cut)| cut.items.get(unit.checked_sub(first + 1)? as usize));
            if item.is_some_and(|(item, _)| item.body == Some(body)) {
                observed.insert(unit);
            }
            functions.push(unit);
        }
        Basis {
            exact: self.exact,
            units: self.units.clone(),
            checks: self.checks.clone(),
            tests: self.test_digests(&suite.tests, &observed),
            functions,
            observed,
            suite,
            docs: self.docs.clone(),
        }
    }

    /// The digest changes with the patch and with the units that it edits, and not when they move.
    pub fn home_of(&self, fault: &Fault) -> Home {
        let mut digest = Digester::default();
        digest.add(format!("{:?} {}", fault.compiled, fault.claims.is_some()));
        let (mut units, mut is_wide) = (BTreeSet::new(), false);
        for edit in &fault.edits {
            digest.add(edit.file.as_str()).add(&edit.replacement);
            let Some((first, cut)) = self.cuts.get(edit.file.as_path()) else {
                digest.add(format!("{:?}", edit.span));
                is_wide = true;
                continue;
            };
            let before = |offset| cut.tokens.partition_point(|&(start, _)| start < offset);
            let (from, to) = (before(edit.span.start), before(edit.span.end));
            let starts = cut.tokens[from..to].iter().map(|&(start, _)| start);
            let touched: BTreeSet<usize> = starts
                .chain([edit.span.start])
                .map(|offset| cut.unit_at(offset))
                .collect();
            let place = cut.tokens.get(from).map(|&(start, count)| {
                let unit = &self.units[*first as usize + cut.unit_at(start)];
                (&unit.name, count, start - edit.span.start)
            });
            digest
                .add(format!("{place:?}"))
                .add(&cut.file.text[edit.span]);
            is_wide |= touched.iter().any(|&unit| unit == 0 || cut.is_async(unit))
                || edit.replacement.contains("impl");
            units.extend(touched.into_iter().map(|unit| first + unit as u32));
        }
        for &unit in &units {
            digest.add(self.units[unit as usize].digest.to_le_bytes());
        }
        Home {
            digest: digest.finish(),
            units: units.into_iter().collect(),
            is_wide,
        }
    }

    pub fn is_async(&self, unit: u32) -> bool {
        let file = self.cuts.get(self.units[unit as usize].file.as_path());
        file.is_some_and(|(first, cut)| cut.is_async((unit - first) as usize))
    }

    fn unit_at(&self, file: &Utf8Path, offset: usize) -> u32 {
        let cut = self.cuts.get(file);
        cut.map_or(0, |(first, cut)| first + cut.unit_at(offset) as u32)
    }

    /// Of each test's own text, and of what its binary alone holds and no probe sees.
    pub fn test_digests(&self, tests: &[Test], observed: &BTreeSet<u32>) -> Vec<Digest> {
        let mut by_path: HashMap<(&str, &str, String), Digest> = HashMap::new();
        for (first, cut) in self.cuts.values() {
            let items = std::iter::once(None).chain(cut.items.iter().map(Some));
            for (item, index) in items.zip(*first..) {
                let unit = &self.units[index as usize];
                for mount in &cut.file.mounts {
                    let path = match (unit.kind, item) {
                        (Kind::Test, Some((item, _))) => mount.path_of(item),
                        (Kind::Body, _) if observed.contains(&index) => continue,
                        _ if unit.is_local => String::new(),
                        _ => continue,
                    };
                    let key = (&*mount.package, &*mount.target, path.replace("r#", ""));
                    let sum = by_path.entry(key).or_default();
                    *sum = digest(format!("{sum} {} {} {}", unit.file, unit.name, unit.digest));
                }
            }
        }
        let examples = Examples::find(self.files);
        let of_test = |test: &Test| {
            if test.kind == TestKind::Doctest {
                let (file, line) = test.doctest_place().unwrap_or_default();
                return examples.at(&file, line);
            }
            // A macro may make a module of tests from one function.
            let name = test.name.replace("r#", "");
            let ends = name.match_indices("::").map(|(at, _)| at);
            let mut digest = Digester::default();
            for end in ends.chain([0, name.len()]) {
                let part = by_path.get(&(&test.package, &test.binary, name[..end].to_owned()));
                digest.add(part.copied().unwrap_or_default().to_le_bytes());
            }
            digest.finish()
        };
        tests.iter().map(of_test).collect()
    }
}
