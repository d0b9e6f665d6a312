//! Which files and names the user wants, read as cargo-mutants reads `-f`, `-e`, `-F` and `-E`.

use crate::model::config::GenerateConfig;
use crate::model::{Fault, Problem, Problems};
use crate::project::Project;
use camino::Utf8Path;
use globset::{GlobBuilder, GlobSet, GlobSetBuilder};
use regex::Regex;

pub struct Selection {
    files: GlobSet,
    exclude_files: GlobSet,
    names: Vec<Regex>,
    exclude_names: Vec<Regex>,
}

impl Selection {
    pub fn new(config: &GenerateConfig) -> Result<Selection, Problems> {
        let mut problems = Vec::new();
        let selection = Selection {
            files: globs(&config.files, &mut problems),
            exclude_files: globs(&config.exclude_files, &mut problems),
            names: regexes(&config.names, &mut problems),
            exclude_names: regexes(&config.exclude_names, &mut problems),
        };
        Problems(problems).or(selection)
    }

    pub fn admits(&self, project: &Project, fault: &Fault) -> bool {
        self.excludes(project, fault).is_none()
    }

    /// Why a fault is left out, if it is.
    pub(super) fn excludes(&self, project: &Project, fault: &Fault) -> Option<String> {
        if let Some(reason) = self.excludes_file(&fault.file) {
            return Some(reason.to_owned());
        }
        if self.names.is_empty() && self.exclude_names.is_empty() {
            return None;
        }
        let at = project.file(&fault.file)?.text.position(fault.span.start);
        let name = format!("{}:{}:{}: {}", fault.file, at.line, at.column, fault.name);
        if !self.names.is_empty() && !self.names.iter().any(|regex| regex.is_match(&name)) {
            return Some("names: it matches none of them".to_owned());
        }
        let regex = self
            .exclude_names
            .iter()
            .find(|regex| regex.is_match(&name))?;
        Some(format!("exclude_names: it matches `{regex}`"))
    }

    pub(super) fn excludes_file(&self, path: &Utf8Path) -> Option<&'static str> {
        if !self.files.is_empty() && !self.files.is_match(path) {
            return Some("files: the path matches none of them");
        }
        let excluded = self.exclude_files.is_match(path);
        excluded.then_some("exclude_files: the path matches one of them")
    }
}

/// A glob with no `/` matches a name in any folder, and a folder stands for all that it holds.
fn globs(patterns: &[String], problems: &mut Vec<Problem>) -> GlobSet {
    let mut set = GlobSetBuilder::new();
    for pattern in patterns {
        let anywhere = if pattern.contains(['/', std::path::MAIN_SEPARATOR]) {
            ""
        } else {
            "**/"
        };
        let stem = pattern.trim_start_matches("./").trim_end_matches('/');
        for inside in ["", "/**"] {
            match GlobBuilder::new(&format!("{anywhere}{stem}{inside}"))
                .literal_separator(true)
                .build()
            {
                Ok(glob) => drop(set.add(glob)),
                Err(error) => {
                    problems.push(Problem::new(format!(
                        "`{pattern}` is not a glob: {}",
                        error.kind()
                    )));
                    break;
                }
            }
        }
    }
    set.build().unwrap_or_else(|error| {
        problems.push(Problem::new(error.to_string()));
        GlobSet::empty()
    })
}

fn regexes(patterns: &[String], problems: &mut Vec<Problem>) -> Vec<Regex> {
    let mut regexes = Vec::new();
    for pattern in patterns {
        match Regex::new(pattern) {
            Ok(regex) => regexes.push(regex),
            Err(error) => problems.push(
                Problem::new(format!("`{pattern}` is not a regular expression: {error}")).help(
                    format!(
                        "to match it as plain text, write `{}`",
                        regex::escape(pattern)
                    ),
                ),
            ),
        }
    }
    regexes
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn globs_match_names_anywhere_and_paths_from_the_root() {
        for (glob, path, expected) in [
            ("t*.rs", "src/a/two.rs", true),
            ("net", "src/net/mod.rs", true),
            ("net", "src/net.rs", false),
            ("src/db", "src/db/a/b.rs", true),
            ("src/*.rs", "src/db/a.rs", false),
            ("src/**/*.rs", "src/db/a.rs", true),
            ("db/a.rs", "src/db/a.rs", false),
        ] {
            let set = globs(&[glob.to_owned()], &mut Vec::new());
            assert_eq!(set.is_match(path), expected, "{glob} on {path}");
        }
    }

    #[test]
    fn every_bad_pattern_is_reported() {
        let config = GenerateConfig {
            files: vec!["[a".to_owned()],
            exclude_names: vec!["Ok(".to_owned()],
            ..GenerateConfig::default()
        };
        let message = Selection::new(&config).err().unwrap().to_string();
        assert!(message.contains("`[a` is not a glob"), "{message}");
        assert!(message.contains(r"write `Ok\(`"), "{message}");
    }
}
