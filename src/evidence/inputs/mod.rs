//! Which of a project's files and variables a build or a test could be reading.

mod paperwork;

use super::{ACCEPTED_FILE, EVIDENCE_FILE};
use crate::change::mentions::mentions;
use crate::model::Compiled;
use crate::model::config::ConfigFile;
use crate::project::Project;
use camino::{Utf8Path, Utf8PathBuf};
use paperwork::is_paperwork;
use regex::Regex;
use std::collections::{BTreeMap, HashSet};
use std::ffi::OsString;
use std::io::Read;
use std::path::PathBuf;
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

#[derive(Default)]
pub struct Inputs {
    /// Every file that may matter, by its path from the workspace root.
    pub files: BTreeMap<Utf8PathBuf, Input>,
    /// Those that the code asks for by name, with their values.
    pub variables: BTreeMap<String, Option<OsString>>,
    /// The packages and names of examples and benches, which any test may start.
    pub shared_targets: HashSet<(String, String)>,
}

pub struct Input {
    pub hash: blake3::Hash,
    /// A string in the code names it, or it lies where tests keep their data.
    pub is_data: bool,
}

impl Inputs {
    pub fn new(
        project: &Project,
        config: &ConfigFile,
        hashes: &BTreeMap<Utf8PathBuf, blake3::Hash>,
    ) -> Inputs {
        let compiled = project
            .files
            .iter()
            .filter(|file| file.compiled != Compiled::No);
        let texts: Vec<&str> = compiled.map(|file| file.text.as_str()).collect();
        let sorter = Sorter {
            mentions: texts.iter().flat_map(|text| mentions(text)).collect(),
            outputs: output_folders(hashes.keys()),
            config: config.path.file_name().unwrap_or_default(),
            redirected: redirected_output(&project.root),
        };
        let input = |(path, &hash): (&Utf8PathBuf, _)| {
            let is_data = match project.file(path) {
                Some(_) => sorter.is_named(path),
                None if sorter.is_inert(path) => return None,
                None => sorter.is_data(path),
            };
            Some((path.clone(), Input { hash, is_data }))
        };
        let shared_targets = project.packages.iter().flat_map(|package| {
            let targets = package.targets.iter();
            targets
                .filter(|target| ["example", "bench"].contains(&target.kind.as_str()))
                .map(|target| (package.name.clone(), target.name.clone()))
        });
        let names = texts.iter().flat_map(|text| variables(text));
        Inputs {
            files: hashes.iter().filter_map(input).collect(),
            variables: names
                .map(|name| (name.to_owned(), std::env::var_os(name)))
                .collect(),
            shared_targets: shared_targets.collect(),
        }
    }

    /// Leaves out the docs, specs and CI files that nothing can be reading. `linked` is where the
    /// project's symlinks lead.
    pub fn without_paperwork(mut self, project: &Project, linked: &[PathBuf]) -> Inputs {
        let specs: HashSet<&Utf8Path> = project.specs.iter().map(|spec| &*spec.path).collect();
        let is_candidate = |path: &Utf8Path, input: &Input| {
            let packages = project.packages.iter();
            let below = packages.filter_map(|package| path.strip_prefix(&package.dir).ok());
            let below = below.min_by_key(|it| it.as_str().len()).unwrap_or(path);
            (is_paperwork(below) || specs.contains(path))
                && !input.is_data
                && project.file(path).is_none()
                && !linked
                    .iter()
                    .any(|it| project.root.join(path).starts_with(it))
        };
        let (mut candidates, mut readers) = (Vec::new(), Vec::new());
        for (path, input) in &self.files {
            match is_candidate(path, input) {
                true => candidates.push(path.as_path()),
                false => readers.push(path.as_path()),
            }
        }
        let read = |path: &Utf8Path| what_it_says(&project.root.join(path));
        let unread = paperwork::unread(candidates, readers, read);
        let unread: HashSet<Utf8PathBuf> = unread.into_iter().map(Into::into).collect();
        self.files.retain(|path, _| !unread.contains(path));
        self
    }
}

/// The text of a file, as far as it could send a build or a test to another. `None` if that is
/// too long to search, or cannot be read.
fn what_it_says(path: &Utf8Path) -> Option<String> {
    const MAX_BYTES: u64 = 4 << 20;
    let mut bytes = Vec::new();
    let length = fs_err::File::open(path)
        .and_then(|file| file.take(MAX_BYTES).read_to_end(&mut bytes))
        .inspect_err(|error| tracing::debug!(%error, "every doc counts as read"))
        .ok()?;
    let text = String::from_utf8_lossy(&bytes).into_owned();
    Some(match path.file_name() {
        _ if text.contains('\0') => String::new(),
        _ if length as u64 == MAX_BYTES => return None,
        // Cargo itself reads no README and no licence, but other tools read `metadata`.
        Some("Cargo.toml") => {
            let manifest: toml::Table = text.parse().unwrap_or_default();
            let metadata = manifest.values().filter_map(|table| table.get("metadata"));
            metadata.map(toml::Value::to_string).collect()
        }
        Some("Cargo.lock") => String::new(),
        _ => text,
    })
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
fn is_dropping(path: &Utf8Path) -> bool {
    static NAME: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(
            r"^(\..*\.sw[a-p]|.*~|#.*#|\.#.*|\.DS_Store|Thumbs\.db|\.idea|\.vscode|\.touchstone-draft-.*)$",
        )
        .expect("a valid pattern")
    });
    path.iter().any(|part| NAME.is_match(part))
}

fn variables(text: &str) -> impl Iterator<Item = &str> {
    static READ: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"(?:var|var_os|env!)\(\s*"([A-Za-z0-9_]+)""#).expect("a valid pattern")
    });
    READ.captures_iter(text)
        .filter_map(|found| Some(found.get(1)?.as_str()))
        .filter(|name| !name.starts_with("CARGO"))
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
