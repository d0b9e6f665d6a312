//! Which faults a command takes, by its families, filters, diff and shard.

use super::options::Which;
use super::session::Session;
use crate::evidence::{Evidence, Scope, entries_without_patches};
use crate::faults::{self, Discovery, Selection};
use crate::model::config::GenerateConfig;
use crate::model::{CATALOGUE, Fault, NAMED};
use crate::report::{is_called, unparsed};
use anyhow::{Result, ensure};
use camino::Utf8Path;
use itertools::Itertools;
use std::collections::HashSet;

/// The faults that a command takes.
pub struct Chosen {
    pub found: Discovery,
    /// The part of a run's scope that follows from the choice of faults.
    pub scope: Scope,
    /// There are faults to run, but a diff or a shard chose none of them. That is no mistake.
    pub is_idle: bool,
    /// A filter or a diff left faults out, which no merge of shards brings back.
    pub is_narrowed: bool,
    /// The earlier evidence, if it was read for a diff.
    pub earlier: Option<Evidence>,
}

impl Chosen {
    pub fn to_judge(&self) -> Vec<&Fault> {
        let faults = self.found.faults.iter();
        faults.filter(|fault| fault.needs_judging()).collect()
    }

    /// The error for a run with no work. It says where the project's code went.
    pub fn nothing_to_judge(&self) -> String {
        let (faults, files) = (&self.found.faults, &self.found.files);
        let excluded = faults.iter().filter(|it| it.excluded.is_some()).count();
        let off = faults.len() - excluded;
        let in_macros: u32 = files.iter().filter_map(|file| file.lines_in_macros).sum();
        let mut notes = self.scope.left_out.clone();
        notes.extend((excluded > 0).then(|| format!("{excluded} faults are excluded")));
        if off > 0 {
            notes.push(format!(
                "{off} faults are in code that these features and cfgs do not compile"
            ));
        }
        notes.extend((in_macros > 0).then(|| {
        format!("{in_macros} lines are inside macros in which no code was found, where only named faults reach")
    }));
        notes.extend(unparsed(files));
        let families = self.found.families.join(", ");
        notes.push(format!("the families taken are {families}"));
        format!(
            "there is nothing to judge\nnote: {}\nhelp: `cargo touchstone list` accounts for every file",
            notes.join("\nnote: ")
        )
    }
}

impl Session {
    /// `out` is where the run will write, and so where an earlier one may have.
    pub fn choose(&mut self, which: &Which, out: Option<&Utf8Path>) -> Result<Chosen> {
        let generate = &mut self.config.config.generate;
        generate.error_values.extend(which.error_values.clone());
        let mut found = faults::discover(&self.project, &self.config, which.families.as_deref())?;
        let mut other_families = self.usual_families();
        other_families.retain(|family| !found.families.contains(family));

        let filter = Selection::new(&GenerateConfig {
            files: which.files.clone(),
            exclude_files: which.exclude_files.clone(),
            names: which.names.clone(),
            exclude_names: which.exclude_names.clone(),
            ..GenerateConfig::default()
        })?;
        let all = found.faults.len();
        let named = self.ids_named(&which.only, &found.faults)?;
        let is_named = |fault: &Fault| which.only.is_empty() || named.contains(&fault.id);
        (found.faults).retain(|fault| is_named(fault) && filter.admits(&self.project, fault));
        let mut left_out = Vec::new();
        if found.faults.len() < all {
            let dropped = all - found.faults.len();
            left_out.push(format!("Filters left out {dropped} of {all} faults."));
            found.exclude_bare_files("a filter left out its faults");
            found.narrow_branches(|_| false);
        }
        let had_work = has_work(&found.faults);
        let by_diff = super::changes::narrow(self, which, out, &mut found)?;
        left_out.extend(by_diff.left_out);
        let is_narrowed = !left_out.is_empty();
        // A shard keeps the whole run's account of files, which the merge carries over.
        let shard_plan = which.shard.map(|shard| {
            let ids = Vec::from_iter(found.faults.iter().map(|fault| fault.id.as_str()));
            let plan = shard.plan(&ids);
            found.faults.retain(|fault| shard.holds(&fault.id));
            left_out.push(shard.sentence());
            plan
        });
        let selected = self.project.packages.iter().filter(|it| it.selected);
        Ok(Chosen {
            is_idle: had_work && !has_work(&found.faults),
            is_narrowed,
            earlier: by_diff.earlier,
            scope: Scope {
                packages: selected.map(|package| package.name.clone()).collect(),
                families: found.families.clone(),
                catalogue: CATALOGUE,
                only: !which.only.is_empty(),
                other_families,
                left_out,
                shard: which.shard,
                shard_plan,
                ..Scope::default()
            },
            found,
        })
    }

    /// A fault that is gone must not pass for one that is caught.
    fn ids_named(&self, subjects: &[String], faults: &[Fault]) -> Result<HashSet<String>> {
        let mut ids = HashSet::new();
        if subjects.is_empty() {
            return Ok(ids);
        }
        let entries = entries_without_patches(&self.project, &faults.iter().collect_vec());
        for subject in subjects {
            let called = entries
                .iter()
                .filter(|it| is_called(it, subject))
                .collect_vec();
            ensure!(
                !called.is_empty(),
                "no fault in today's sources is called `{subject}`\nhelp: an id changes with the code that it stands for; `cargo touchstone list` shows them all"
            );
            ids.extend(called.into_iter().map(|it| it.id.clone()));
        }
        Ok(ids)
    }

    /// Those that a run with no `--families` takes.
    fn usual_families(&self) -> Vec<String> {
        let config = &self.config.config;
        config.generate.families.clone().unwrap_or_else(|| {
            let named = (!config.fault.is_empty()).then_some(NAMED);
            let built_in = faults::catalogue().into_iter().map(|family| family.name);
            let own = config.pattern.iter().map(|it| it.family.get_ref().as_str());
            let all = named.into_iter().chain(built_in).chain(own);
            all.unique().map(str::to_owned).collect()
        })
    }
}

/// A named fault needs the suite even if it is not compiled, to check the tests that it names.
pub fn has_work(faults: &[Fault]) -> bool {
    let mut faults = faults.iter();
    faults.any(|fault| fault.needs_judging() || fault.claims.is_some())
}
