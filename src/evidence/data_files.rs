//! Which files count in the hash that tells whether evidence is of today's sources.
//!
//! That hash is compared with no build and in other checkouts, so it goes by what the code names.

use super::{ACCEPTED_FILE, EVIDENCE_FILE};
use crate::change::mentions::mentions;
use crate::model::Compiled;
use crate::model::config::ConfigFile;
use crate::project::Project;
use camino::{Utf8Path, Utf8PathBuf};
use regex::Regex;
use std::collections::HashSet;
use std::sync::LazyLock;

/// What `mutate --baseline-only` writes.
pub const BASELINE_FILE: &str = "touchstone-baseline.json";

/// What a run may write in its output folder, beside all that starts with `evidence`.
const REPORTS: [&str; 7] = [
    "specs.md",
    "report.html",
    "touchstone.sarif",
    "junit.xml",
    "gl-code-quality-report.json",
    "mutation-report.json",
    "mutants.out",
];
const LOGS_AND_DIFFS: [&str; 7] = ["log", "out", "err", "diff", "patch", "orig", "rej"];

/// Those of `paths` that are code, manifests or the tests' data.
pub fn sources_and_data<'a>(
    project: &Project,
    config: &ConfigFile,
    paths: impl Iterator<Item = &'a Utf8PathBuf> + Clone,
) -> Vec<&'a Utf8PathBuf> {
    let compiled = project
        .files
        .iter()
        .filter(|it| it.compiled != Compiled::No);
    let sorter = Sorter {
        mentions: compiled.flat_map(|it| mentions(it.text.as_str())).collect(),
        outputs: output_folders(paths.clone()),
        config: config.path.file_name().unwrap_or_default(),
        redirected: redirected_output(&project.root),
    };
    let counts = |path: &&Utf8PathBuf| {
        let is_code = path.extension() == Some("rs")
            || matches!(path.file_name(), Some("Cargo.toml" | "Cargo.lock"));
        project.file(path).is_some() || !sorter.is_inert(path) && (is_code || sorter.is_data(path))
    };
    paths.filter(counts).collect()
}

/// Whether a run writes a file or folder of this name in its output folder.
fn is_report(name: &str) -> bool {
    name == "evidence" || name.starts_with("evidence.") || REPORTS.contains(&name)
}

struct Sorter<'a> {
    mentions: HashSet<&'a str>,
    outputs: HashSet<&'a Utf8Path>,
    config: &'a str,
    redirected: Vec<Utf8PathBuf>,
}

impl Sorter<'_> {
    /// Whether no build or test can be reading a file that is no source.
    fn is_inert(&self, path: &Utf8Path) -> bool {
        let name = path.file_name().unwrap_or_default();
        if [self.config, ACCEPTED_FILE, BASELINE_FILE].contains(&name) {
            return true;
        }
        if self.is_named(path) {
            return false;
        }
        let is_passing = LOGS_AND_DIFFS.contains(&path.extension().unwrap_or_default())
            || self.redirected.iter().any(|file| file == path);
        let is_output = path.ancestors().any(|part| {
            part.file_name().is_some_and(is_report)
                && part.parent().is_some_and(|up| self.outputs.contains(up))
        });
        is_dropping(path)
            || (is_output && !is_among_tests(path))
            || (is_passing && !self.is_data(path))
    }

    fn is_named(&self, path: &Utf8Path) -> bool {
        self.mentions.contains(path.file_name().unwrap_or_default())
    }

    fn is_data(&self, path: &Utf8Path) -> bool {
        let is_mentioned = |part: &str| part != ".." && self.mentions.contains(part);
        let by_extension = |extension: &str| is_mentioned(&format!(".{extension}"));
        is_among_tests(path)
            || path.iter().any(is_mentioned)
            || path.extension().is_some_and(by_extension)
    }
}

fn is_among_tests(path: &Utf8Path) -> bool {
    path.iter().any(|part| part == "tests")
}

/// What editors, file browsers and half-written reports leave about.
pub fn is_dropping(path: &Utf8Path) -> bool {
    static NAME: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(
            r"^(\..*\.sw[a-p]|.*~|#.*#|\.#.*|\.DS_Store|Thumbs\.db|\.idea|\.vscode|\.touchstone-draft-.*)$",
        )
        .expect("a valid pattern")
    });
    path.iter().any(|part| NAME.is_match(part))
}

fn output_folders<'a>(paths: impl Iterator<Item = &'a Utf8PathBuf>) -> HashSet<&'a Utf8Path> {
    paths
        .filter(|path| matches!(path.file_name(), Some(EVIDENCE_FILE | "evidence.md")))
        .filter_map(|path| path.parent())
        .collect()
}

/// The files of the project that the shell sends this run's own output to.
fn redirected_output(root: &Utf8Path) -> Vec<Utf8PathBuf> {
    let below_root = |stream: &str| {
        let file = Utf8Path::new(stream).canonicalize_utf8().ok()?;
        Some(file.strip_prefix(root).ok()?.to_owned())
    };
    ["/dev/stdout", "/dev/stderr"]
        .into_iter()
        .filter_map(below_root)
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_files_that_nothing_can_read_are_inert() {
        let code = r#"read("samples"); open("a/server.log"); glob("*.patch"); #[path = "x.out"]"#;
        let sorter = Sorter {
            mentions: mentions(code).collect(),
            outputs: ["shard-1", "tests/stored"].map(Utf8Path::new).into(),
            config: "mutants.toml",
            redirected: vec!["run.txt".into()],
        };
        let inert = "mutants.toml mutants-accepted.toml out/.touchstone-draft-a1 run.txt run.log x.out pr.diff \
            src/.lib.rs.swp tests/a.rs~ shard-1/evidence.json shard-1/evidence/src.md";
        let live = "Cargo.lock data/table.csv samples/day.log tests/day.log server.log fix.patch \
            samples/rules.md shard-1/table.csv tests/stored/evidence.json README.md";
        for (paths, expected) in [(inert, true), (live, false)] {
            for path in paths.split_whitespace() {
                assert_eq!(sorter.is_inert(path.into()), expected, "{path}");
            }
        }
    }
}
