//! Tells a file that Touchstone wrote from anyone else's.
//!
//! Only the content can tell, since reports are committed and then checked out elsewhere.

use crate::model::BOM;
use anyhow::{Context, Result, ensure};
use camino::{Utf8Path, Utf8PathBuf};
use itertools::Itertools;
use regex::Regex;
use std::collections::HashMap;
use std::io::{self, ErrorKind, Read, Seek, SeekFrom};
use std::sync::LazyLock;

/// How a file's name ends, and what every version has written there. Reports of earlier versions
/// stay in repositories, so a signature may be widened but never narrowed.
const SIGNATURES: [(&str, &str); 12] = [
    (".md", r"^# Test evidence\n\*\*The gate (holds|fails)\.\*\*"),
    (".md", r"^# Specs\nWritten by `cargo touchstone mutate`\."),
    (".md", DETAIL_PAGE),
    (
        ".json",
        r#"^\{\s*"format": ?[0-9]+,\s*"fingerprint": ?"[0-9a-f]+",\s*"(complete|baseline)":"#,
    ),
    (".json", r#""framework": ?\{\s*"name": ?"Touchstone""#),
    (
        ".json",
        r#"^(\[\]\n)*\[\s*\{\s*"check_name": ?"touchstone/"#,
    ),
    ("gl-code-quality-report.json", r"^\[\]$"),
    (".sarif", r#""driver": ?\{\s*"name": ?"Touchstone""#),
    (".xml", r#"^<\?xml.*\?>\s*<testsuites name="touchstone""#),
    (
        ".html",
        r#"(?s)<title>Touchstone</title>.*import "report/main";"#,
    ),
    (".txt", r"^.+:[0-9]+:[0-9]+: "),
    // A replay bundle may have any name.
    (
        "",
        r#"^\{\s*"checksum": ?"[0-9a-f]+",\s*"format": ?[0-9]+,\s*"replay":"#,
    ),
];
const DETAIL_PAGE: &str = r"^(# .*\n)+Part of the \[test evidence\]\(\.\./evidence\.md\)\.";

/// A signature lies within so many bytes of a file's start or end.
const END_BYTES: u64 = 64 * 1024;
const CONFLICT_MARKERS: [&str; 4] = ["<<<<<<<", "|||||||", "=======", ">>>>>>>"];
/// It speaks for all of `mutants.out`, whose other files have no room for a signature.
const OWN_OUTCOMES: &str = r#""cargo_mutants_version": ?"[0-9.]+\+touchstone"#;
/// cargo-mutants leaves these beside its lists, which look just like Touchstone's.
const OF_CARGO_MUTANTS: [&str; 3] = ["outcomes.json", "mutants.json", "lock.json"];

/// Who has written in a `mutants.out` folder.
#[derive(Clone, Copy)]
enum Author {
    Touchstone,
    CargoMutants,
    Unknown,
}

/// Fails unless each file is Touchstone's own, or is empty, or is not there.
pub fn ensure_replaceable(paths: impl IntoIterator<Item = impl AsRef<Utf8Path>>) -> Result<()> {
    // A `mutants.out` has two files for each fault, so its author is looked up only once.
    let mut authors = HashMap::new();
    for path in paths {
        let path = path.as_ref();
        let mut folders = path.ancestors().take(3);
        let author = match folders.find(|it| it.ends_with("mutants.out")) {
            Some(folder) => {
                *(authors.entry(folder.to_owned())).or_insert_with(|| author_of(folder))
            }
            None => Author::Unknown,
        };
        ensure!(
            is_replaceable(path, author).with_context(|| format!("cannot write `{path}`"))?,
            "cannot write `{path}`: what is there was not written by Touchstone\nhelp: move it away, or name another place to write to"
        );
    }
    Ok(())
}

/// Whether it is one of the pages that `evidence.md` links to.
pub fn is_detail_page(path: &Utf8Path) -> bool {
    static SIGNATURE: LazyLock<Regex> = LazyLock::new(|| compile(DETAIL_PAGE));
    path.is_file() && ends(path).is_ok_and(|text| SIGNATURE.is_match(&text))
}

/// The diffs and logs that Touchstone has written for single faults in a `mutants.out` folder.
pub fn files_of_faults(folder: &Utf8Path) -> Vec<Utf8PathBuf> {
    let folders = ["diff", "log"].map(|it| folder.join(it));
    let entries = (folders.iter().filter(|it| !it.is_symlink())).flat_map(|it| it.read_dir_utf8());
    let paths = entries.flatten().flatten().map(|it| it.into_path());
    paths.filter(|it| is_of_a_fault(it.as_str())).collect()
}

/// Whether it is named as one fault's diff or log is.
pub fn is_of_a_fault(path: &str) -> bool {
    static NAME: LazyLock<Regex> =
        LazyLock::new(|| compile(r"_line_[0-9]+_col_[0-9]+_[0-9a-f]{10}\.(diff|log)$"));
    NAME.is_match(path)
}

fn compile(signature: &str) -> Regex {
    Regex::new(signature).expect("a valid pattern")
}

fn author_of(folder: &Utf8Path) -> Author {
    if ends(&folder.join("outcomes.json")).is_ok_and(|it| compile(OWN_OUTCOMES).is_match(&it)) {
        Author::Touchstone
    } else if OF_CARGO_MUTANTS.iter().any(|it| folder.join(it).exists()) {
        Author::CargoMutants
    } else {
        Author::Unknown
    }
}

fn is_replaceable(path: &Utf8Path, author: Author) -> io::Result<bool> {
    static COMPILED: LazyLock<Vec<(&str, Regex)>> =
        LazyLock::new(|| SIGNATURES.map(|(end, it)| (end, compile(it))).into());
    match path.metadata() {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(true),
        Err(error) => return Err(error),
        Ok(found) if !found.is_file() => return Ok(false),
        Ok(_) => {}
    }
    match author {
        Author::CargoMutants => return Ok(false),
        Author::Touchstone if path.extension() != Some("txt") => return Ok(true),
        Author::Touchstone | Author::Unknown => {}
    }
    let text = ends(path)?;
    let mut by_name = COMPILED.iter().filter(|it| path.as_str().ends_with(it.0));
    Ok(text.is_empty() || by_name.any(|(_, signature)| signature.is_match(&text)))
}

/// The first and last lines of a file, less what git or an editor may have added to them.
fn ends(path: &Utf8Path) -> io::Result<String> {
    let (mut file, mut bytes) = (fs_err::File::open(path)?, Vec::new());
    (&mut file).take(END_BYTES).read_to_end(&mut bytes)?;
    let tail = file.metadata()?.len().saturating_sub(END_BYTES);
    file.seek(SeekFrom::Start(tail.max(END_BYTES)))?;
    file.take(END_BYTES).read_to_end(&mut bytes)?;
    let text = String::from_utf8_lossy(&bytes);
    let is_marker = |line: &str| CONFLICT_MARKERS.iter().any(|it| line.starts_with(it));
    let lines = text.trim_start_matches(BOM).lines().map(str::trim);
    Ok(lines
        .filter(|it| !it.is_empty() && !is_marker(it))
        .join("\n"))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn may_replace(name: &str, text: &str) -> bool {
        let folder = tempfile::tempdir().unwrap();
        let path = Utf8Path::from_path(folder.path()).unwrap().join(name);
        fs_err::write(&path, text).unwrap();
        ensure_replaceable([path]).is_ok()
    }

    #[test]
    fn each_mutants_out_speaks_for_its_own_files() {
        let folder = tempfile::tempdir().unwrap();
        let folder = Utf8Path::from_path(folder.path()).unwrap();
        let [ours, theirs] = ["27.1.0+touchstone", "27.1.0"].map(|version| {
            let out = folder.join(version).join("mutants.out");
            fs_err::create_dir_all(out.join("log")).unwrap();
            let outcomes = format!(r#"{{"cargo_mutants_version":"{version}"}}"#);
            fs_err::write(out.join("outcomes.json"), outcomes).unwrap();
            fs_err::write(out.join("log/a.log"), "Any text.").unwrap();
            out.join("log/a.log")
        });
        assert!(ensure_replaceable([&ours]).is_ok());
        assert!(ensure_replaceable([&ours, &theirs]).is_err());
    }

    #[test]
    fn what_version_1_wrote_is_known_again_however_it_was_checked_out() {
        let stored = Utf8Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/stored");
        let reports = walkdir::WalkDir::new(stored.join("v1-reports")).into_iter();
        let mut paths = Vec::from_iter(reports.map(|entry| entry.unwrap().into_path()));
        paths.retain(|path| path.is_file());
        let others = ["evidence.json", "replay.json", "touchstone-baseline.json"];
        paths.extend(others.map(|name| stored.join("v1").join(name).into()));
        for path in paths {
            let name = path.file_name().unwrap().to_str().unwrap();
            let text = fs_err::read_to_string(&path).unwrap();
            let conflict = format!("<<<<<<< HEAD\n{text}\n=======\n{text}\n>>>>>>> other\n");
            let windows = format!("{BOM}{}", text.replace('\n', "\r\n"));
            for text in [text, conflict, windows] {
                assert!(may_replace(name, &text), "{name}");
            }
        }
    }

    #[test]
    fn a_signature_at_the_end_of_a_large_file_is_found() {
        let results = "{},".repeat(100_000);
        let log = format!(r#"{{"results":[{results}],"driver":{{"name":"Touchstone"}}}}"#);
        assert!(may_replace("touchstone.sarif", &log));
    }

    #[test]
    fn what_only_resembles_a_report_is_kept() {
        for (name, text) in [
            ("evidence.md", "# Test evidence\n\nWe test by hand.\n"),
            ("evidence.md", "Ours:\n# Test evidence\n**The gate holds.**"),
            ("specs.md", "# Specs\n\nRun `cargo touchstone mutate`.\n"),
            ("specs.md", "src/lib.rs:1:1: must be exact\n"),
            ("evidence.json", r#"{"format":1,"photos":[]}"#),
            ("junit.xml", r#"<?xml ?><testsuites name="nextest-run">"#),
            ("report.html", "<title>Touchstone</title>"),
            ("mutation-report.json", r#"{"framework":{"name":"PIT"}}"#),
            ("gl-code-quality-report.json", r#"[{"check_name":"lint"}]"#),
            ("missed.txt", "The bus.\n"),
        ] {
            assert!(!may_replace(name, text), "{text}");
        }
    }
}
