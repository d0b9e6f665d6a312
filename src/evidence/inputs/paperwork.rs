//! Files that are written for people or for CI, and whether anything could be reading them anyway.
//!
//! Every doubt counts as a reader: a wrong "unread" would keep stale verdicts, and the other
//! mistake costs only time.

use crate::model::words;
use camino::Utf8Path;
use regex::Regex;
use std::collections::HashSet;
use std::sync::LazyLock;

/// Whether a file, by its path from its package or the workspace root, is of a kind that builds and
/// tests seldom read.
pub fn is_paperwork(path: &Utf8Path) -> bool {
    static PATH: LazyLock<Regex> = LazyLock::new(|| {
        let folder = r"(docs?|book|\.github|\.gitlab|\.circleci|\.ci|\.devcontainer)/.*";
        let prose = r"[^/]*\.(md|markdown|rst|adoc)";
        let notice =
            r"(README|CHANGELOG|LICEN[CS]E|COPYING|NOTICE|AUTHORS|CODEOWNERS)[\w-]*(\.txt)?";
        let tool = r"\.?(rustfmt|clippy|deny|typos)\.toml|\.(gitlab-ci|travis)\.yml";
        Regex::new(&format!(
            r"^({folder}|{prose}|{notice}|{tool}|\.gitignore|\.editorconfig)$"
        ))
        .expect("a valid pattern")
    });
    PATH.is_match(path.as_str()) && path.extension() != Some("rs") && !path.ends_with("Cargo.toml")
}

/// Those of `candidates` that neither `readers` lead to, nor any candidate that they do lead to.
/// A file that `read` gives no text for may lead anywhere.
pub fn unread<'a>(
    mut candidates: Vec<&'a Utf8Path>,
    mut readers: Vec<&'a Utf8Path>,
    read: impl Fn(&Utf8Path) -> Option<String>,
) -> Vec<&'a Utf8Path> {
    while let Some(reader) = readers.pop().filter(|_| !candidates.is_empty()) {
        let Some(text) = read(reader).filter(|text| !may_read_anything(text)) else {
            return Vec::new();
        };
        let names = Names::of(&text);
        readers.extend(candidates.extract_if(.., |path| names.lead_to(path)));
    }
    candidates
}

/// It lists folders, starts other programs, or hands a whole tree to code that is not in sight.
fn may_read_anything(text: &str) -> bool {
    static SIGN: LazyLock<Regex> = LazyLock::new(|| {
        let walks =
            r"read_dir|ReadDir|[Ww]alk_?[Dd]ir|WalkBuilder|\bWalk::|\bglob[a-z_]*[(!:]|_dir!";
        let asks = r"\b(cmd|run_cmd)!|\b(duct|xshell|escargot|git2|gix|vergen\w*)::|CARGO_PKG_(README|LICENSE_FILE)";
        let starts = r#"Command::new\(\s*(?<own>env!\("CARGO_BIN_EXE_)?"#;
        let unwraps = r#""?(\)|\?|\s|\.unwrap\(\)|\.expect\("[^"]*"\))*"#;
        let root = format!(
            r#"(current_dir\(\)|CARGO_MANIFEST_DIR)(?<below>{unwraps}(\.join\(|,)\s*"[./]*\w|/\w)?"#
        );
        let here = r#"(?<call>\w*)!?\s*[(=]\s*"(\.\.?/?|(\./)?\*[*/]*)""#;
        Regex::new(&format!("{walks}|{asks}|{starts}|{root}|{here}")).expect("a valid pattern")
    });
    static ABOUT_TEXT: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new("split|^join$|_str$|_with$|^strip_|^trim_|^r?find$|^contains$|^replace")
            .expect("a valid pattern")
    });
    SIGN.captures_iter(text).any(|sign| {
        let is_text = (sign.name("call")).is_some_and(|call| ABOUT_TEXT.is_match(call.as_str()));
        !is_text && sign.name("own").is_none() && sign.name("below").is_none()
    })
}

/// What a text says that could be part of a path, in lower case.
struct Names {
    /// Runs of the characters that file names have.
    runs: HashSet<String>,
    /// The same, of lines with a quotation mark only.
    quoted: HashSet<String>,
    /// The parts of identifiers.
    parts: HashSet<String>,
}

impl Names {
    fn of(text: &str) -> Names {
        let is_remark = |line: &&str| line.trim_start().starts_with("//") && !line.contains('"');
        let lines = Vec::from_iter(text.lines().filter(|line| !is_remark(line)));
        let text = lines.join("\n").to_lowercase();
        let strings = text.lines().flat_map(|line| line.split('"').skip(1));
        let parts = words(&text).flat_map(|word| word.split('_'));
        Names {
            runs: owned(runs(&text)),
            quoted: owned(strings.flat_map(runs)),
            parts: owned(parts),
        }
    }

    fn lead_to(&self, path: &Utf8Path) -> bool {
        let (stem, extension) = (path.file_stem().unwrap_or_default(), path.extension());
        let name = path.file_name().unwrap_or_default().to_lowercase();
        let is_quoted = |part: &str| self.quoted.contains(&part.to_lowercase());
        // A crate such as `readme_sync` knows the usual name without being told.
        let is_usual = !stem.contains(char::is_lowercase);
        runs(&name).all(|run| self.runs.contains(run))
            || is_usual && self.parts.contains(&stem.to_lowercase())
            || is_quoted(stem)
            || extension.is_some_and(|it| is_quoted(it) || is_quoted(&format!(".{it}")))
            || path.parent().is_some_and(|up| up.iter().any(is_quoted))
    }
}

fn runs(text: &str) -> impl Iterator<Item = &str> {
    let ends_a_name = |letter: char| !letter.is_alphanumeric() && !"._-".contains(letter);
    text.split(ends_a_name).filter(|run| !run.is_empty())
}

fn owned<'a>(all: impl Iterator<Item = &'a str>) -> HashSet<String> {
    let distinct = HashSet::<&str>::from_iter(all);
    distinct.into_iter().map(str::to_owned).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    const FILES: &str = "README.md docs/guide.md .github/ci.yml";

    #[test]
    fn only_what_people_and_ci_read_is_paperwork() {
        let paperwork = format!("{FILES} LICENSE-MIT docs/a/b.png .gitlab-ci.yml rustfmt.toml");
        let others = "limit.txt src/help.md templates/a.md docs/a.rs docs/a/Cargo.toml \
            ../README.md rust-toolchain.toml .cargo/config.toml";
        for (paths, expected) in [(paperwork.as_str(), true), (others, false)] {
            for path in paths.split_whitespace() {
                assert_eq!(is_paperwork(path.into()), expected, "{path}");
            }
        }
    }

    #[test]
    fn a_file_counts_as_read_on_any_sign_of_it() {
        let prose = "README.md docs/guide.md";
        for (code, expected) in [
            ("// See README.md.\nfn guide() { v.split(\".\"); }", ""),
            (r#"Command::new(env!("CARGO_BIN_EXE_demo"))"#, ""),
            (
                r#"Path::new(env!("CARGO_MANIFEST_DIR")).join("x.csv");"#,
                "",
            ),
            (r#"#![doc = include_str!("../README.md")]"#, "README.md"),
            (r#"/// let text = read("readme.md");"#, "README.md"),
            (
                r#"println!("cargo:rerun-if-changed=README.md")"#,
                "README.md",
            ),
            ("readme_sync::check()", "README.md"),
            (r#"embed!("docs")"#, "docs/guide.md"),
            (r#"read(format!("{page}.md"))"#, prose),
            (r#"path.with_extension("md")"#, prose),
            // Its text names the README.
            (
                r#"include_bytes!("../.github/ci.yml")"#,
                "README.md .github/ci.yml",
            ),
            ("for entry in fs::read_dir(folder)? {}", FILES),
            ("WalkDir::new(root)", FILES),
            (r#"Command::new("make")"#, FILES),
            (r#"env!("CARGO_PKG_README")"#, FILES),
            (r#"#[folder = "."] struct Assets;"#, FILES),
            (r#"lint::all(env!("CARGO_MANIFEST_DIR"));"#, FILES),
            (
                r#"lint::all(concat!(env!("CARGO_MANIFEST_DIR"), "/"));"#,
                FILES,
            ),
            (r#"lint::all("./")"#, FILES),
            (
                r#"fn root() -> PathBuf { env!("CARGO_MANIFEST_DIR").into() } fn a() { b("c") }"#,
                FILES,
            ),
            (
                r#"Path::new(env!("CARGO_MANIFEST_DIR")).read_dir().expect("readable")"#,
                FILES,
            ),
            (
                r#"env::var("CARGO_MANIFEST_DIR").expect("set by cargo")"#,
                FILES,
            ),
            (
                r#"Path::new(&env::var("CARGO_MANIFEST_DIR").expect("set")).join("x.csv")"#,
                "",
            ),
        ] {
            let mut all = Vec::from_iter(FILES.split(' ').map(Utf8Path::new));
            let read = |path: &Utf8Path| match path.extension() {
                Some("rs") => Some(code.to_owned()),
                Some("yml") => Some("run: lint README.md".to_owned()),
                _ => Some(String::new()),
            };
            let unread = unread(all.clone(), vec!["src/lib.rs".into()], read);
            all.retain(|path| !unread.contains(path));
            let read = Vec::from_iter(all.into_iter().map(Utf8Path::as_str));
            assert_eq!(read.join(" "), expected, "{code}");
        }
    }
}
