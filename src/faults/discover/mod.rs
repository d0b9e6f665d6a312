//! Every fault of a project, and the account of its files.

mod account;
mod families;
mod generate;
mod last_resorts;
#[cfg(test)]
mod tests;

use super::layers::Layers;
use super::operator::Proposer;
use super::pattern::UserPattern;
use super::tests_own_macros::TestsOwnMacros;
use super::{Selection, branches, identity, named, print};
use crate::model::config::{ConfigFile, GenerateConfig};
use crate::model::{Branch, Fault, FileEntry, FileStatus, NAMED, Problem, Problems, SourceFile};
use crate::project::Project;
use families::Families;
use generate::{Generated, Generator};
use itertools::Itertools;
use rayon::prelude::*;
use std::collections::HashSet;

pub struct Discovery {
    /// Named faults in the config's order, then generated ones by file and place.
    pub faults: Vec<Fault>,
    pub files: Vec<FileEntry>,
    /// By file and place, in the files that get generated faults.
    pub branches: Vec<Branch>,
    /// The selected families, in the order in which they name a shared patch.
    pub families: Vec<String>,
}

impl Discovery {
    /// Keeps the branches of the functions that still have a fault, and any others that are wanted.
    pub fn narrow_branches(&mut self, is_wanted: impl Fn(&Branch) -> bool) {
        let ids: HashSet<&String> = self.faults.iter().map(|fault| &fault.id).collect();
        let holder = |branch: &Branch| (branch.file.clone(), branch.function.clone());
        let chosen = self.branches.iter();
        let chosen = chosen.filter(|it| it.faults.iter().any(|id| ids.contains(id)));
        let holders: HashSet<_> = chosen.map(holder).collect();
        (self.branches).retain(|it| holders.contains(&holder(it)) || is_wanted(it));
    }

    /// Keeps the account of files true once faults have been taken out.
    pub fn exclude_bare_files(&mut self, reason: &str) {
        let edits = self.faults.iter().flat_map(|fault| &fault.edits);
        let mutated: HashSet<&str> = edits.map(|edit| edit.file.as_str()).collect();
        for file in &mut self.files {
            if file.status == FileStatus::Mutated && !mutated.contains(file.path.as_str()) {
                (file.status, file.reason) = (FileStatus::Excluded, Some(reason.to_owned()));
            }
        }
    }
}

/// `families` defaults to those of the config, and then to all.
pub fn discover(
    project: &Project,
    config: &ConfigFile,
    families: Option<&[String]>,
) -> Result<Discovery, Problems> {
    let settings = with_printed_error_values(config)?;
    let patterns = UserPattern::all(config)?;
    let families = Families::new(&config.config, families.or(settings.families.as_deref()))?;
    let selection = Selection::new(&settings)?;
    let mut faults = match families.is_selected(NAMED) {
        true => named(project, config)?,
        false => Vec::new(),
    };

    let tests_own = TestsOwnMacros::find(&project.files);
    let generator = Generator {
        config: &settings,
        families: &families,
        named: &faults,
        patterns: &patterns,
        tests_own: &tests_own,
    };
    let results: Vec<_> = project
        .files
        .par_iter()
        .map(|file| generator.run(file))
        .collect();
    let (mut generated, failed): (Vec<Generated>, Vec<Problems>) =
        results.into_iter().partition_result();
    let mut problems = Vec::from_iter(failed.into_iter().flat_map(|it| it.0));
    let wanted = patterns.iter().filter(|it| families.is_selected(it.name()));
    problems.extend(wanted.filter_map(|pattern| pattern.unmatched(project, config)));
    Problems(problems).or(())?;

    let files = account::settle(project, &selection, &faults, &mut generated);
    let mut skips = Vec::new();
    for of_file in generated {
        for (index, twin) in of_file.same_as_named {
            twin.inform(&mut faults[index]);
        }
        faults.extend(of_file.faults);
        skips.push(of_file.skips.filter(|_| families.has_generated()));
    }
    identity::make_unique(&mut faults);
    let by_file = faults.iter().into_group_map_by(|fault| &fault.file);
    let of_file = |((file, entry), skips): ((&SourceFile, &FileEntry), Option<Layers<String>>)| {
        let (own, tests_own) = (by_file.get(&file.path), tests_own.spans_in(file));
        let is_tests_own = |offset| tests_own.iter().any(|it| it.holds(offset));
        let skips = skips.filter(|_| entry.status != FileStatus::Excluded)?;
        let own = own.into_iter().flatten().copied();
        Some(branches::account(file, own, is_tests_own, &skips))
    };
    let each = project.files.par_iter().zip(&files).zip(skips);
    let branches = each.filter_map(of_file).flatten_iter().collect();
    Ok(Discovery {
        faults,
        files,
        branches,
        families: families.into_selected(),
    })
}

/// The settings, with each error value checked and spaced as it is in a fault's name.
fn with_printed_error_values(config: &ConfigFile) -> Result<GenerateConfig, Problems> {
    let mut settings = config.config.generate.clone();
    let mut problems = Vec::new();
    for value in &mut settings.error_values {
        match syn::parse_str::<syn::Expr>(value) {
            Ok(expr) => *value = print::tokens(&expr),
            Err(error) => problems.push(
                Problem::new(format!(
                    "the error value `{value}` is not an expression: {error}"
                ))
                .help("write what goes inside `Err(..)`, such as `Error::Timeout`"),
            ),
        }
    }
    Problems(problems).or(settings)
}
