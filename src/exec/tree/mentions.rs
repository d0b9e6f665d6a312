//! The paths that sources and manifests name, as far as their text tells.

use crate::model::resolve;
use crate::project::Project;
use camino::{Utf8Path, Utf8PathBuf};
use regex::Regex;
use std::collections::BTreeSet;
use std::ops::Range;
use std::path::PathBuf;
use std::sync::LazyLock;
use toml::de::{DeTable, DeValue};

/// How far above the workspace code is taken to climb with `parent()` and the like.
const MAX_LEVELS: usize = 2;

/// Places outside the workspace that a build or a test may need. Some do not exist.
pub fn outside_paths<'a>(
    project: &Project,
    copied: impl Iterator<Item = &'a PathBuf>,
) -> BTreeSet<Utf8PathBuf> {
    let root = &project.root;
    let mut found = BTreeSet::new();
    for file in &project.files {
        let mut packages = project.packages.iter();
        let package = packages.find(|it| Some(&it.name) == file.package.as_ref());
        let package = package.map_or(root.clone(), |it| resolve(root, &it.dir));
        let path = resolve(root, &file.path);
        found.extend(in_source(file.text.as_str(), &path, &package));
        found.extend(climbed_to(file.text.as_str(), root));
    }
    for path in copied.filter_map(|path| Utf8Path::from_path(path)) {
        let text = || std::fs::read_to_string(path).unwrap_or_default();
        if path.ends_with("Cargo.toml") {
            found.extend(of_manifest(&text(), path));
        } else if path.extension() == Some("rs") && !path.starts_with(root) {
            let mut packages = project.outside_packages.iter();
            let package = packages.rfind(|package| path.starts_with(package));
            found.extend(in_source(&text(), path, package.unwrap_or(root)));
        }
    }
    for package in &project.outside_packages {
        if let Some((manifest, text)) = workspace_above(package) {
            found.extend(of_manifest(&text, &manifest));
            found.insert(manifest);
        }
    }
    found.retain(|path| !path.starts_with(root));
    found
}

/// String literals with `..`, as `include_str!` and tests' data have them.
fn in_source(text: &str, file: &Utf8Path, package: &Utf8Path) -> Vec<Utf8PathBuf> {
    static UPWARD: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"["=}]/?((?:[\w.-]+/)*\.\./[^"\n{*]*)([{*])?"#).expect("a valid pattern")
    });
    let mut found = Vec::new();
    for literal in UPWARD.captures_iter(text) {
        // Of a template or a glob, only the folder is known.
        let path = match literal[1].rsplit_once('/') {
            Some((folder, _)) if literal.get(2).is_some() => folder,
            _ => &literal[1],
        };
        let starts = [file.parent().unwrap_or(file), package];
        found.extend(starts.map(|start| resolve(start, path.into())));
    }
    found
}

/// In a file that climbs out of its package a step at a time, any literal may be the way down again.
fn climbed_to(text: &str, root: &Utf8Path) -> Vec<Utf8PathBuf> {
    static CLIMB: LazyLock<Regex> = LazyLock::new(|| {
        let start = r"(CARGO_MANIFEST_DIR|current_dir\(\))";
        let step = r#"(parent\(\)|\.pop\(\)|ancestors\(\)|"\.\./?")"#;
        Regex::new(&format!(r#"(?s){start}.{{0,200}}{step}|new\("\.\./?"\)"#))
            .expect("a valid pattern")
    });
    static DOWNWARD: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"(?:join|push)\(\s*"(\.?\w[^"\n]*)""#).expect("a valid pattern")
    });
    if !text.contains("join(") && !text.contains("push(") || !CLIMB.is_match(text) {
        return Vec::new();
    }
    let starts = || {
        let above = root.ancestors().skip(1).take(MAX_LEVELS);
        above.filter(|folder| folder.parent().is_some())
    };
    DOWNWARD
        .captures_iter(text)
        .flat_map(|literal| starts().map(move |start| resolve(start, literal[1].into())))
        .collect()
}

/// The manifest that a package would inherit from, with its text.
fn workspace_above(package: &Utf8Path) -> Option<(Utf8PathBuf, String)> {
    package.ancestors().find_map(|folder| {
        let manifest = folder.join("Cargo.toml");
        let text = std::fs::read_to_string(&manifest).ok()?;
        let table: toml::Table = text.parse().ok()?;
        table.contains_key("workspace").then_some((manifest, text))
    })
}

fn of_manifest(text: &str, manifest: &Utf8Path) -> Vec<Utf8PathBuf> {
    let folder = manifest.parent().unwrap_or(manifest);
    let spelled = in_manifest(text).into_iter().map(|(_, path)| path);
    // An absolute path is either redirected or left as it is.
    let relative = spelled.filter(|path| path.is_relative());
    relative
        .map(|path| resolve(folder, &path))
        .flat_map(|path| [path.join("Cargo.toml"), path])
        .collect()
}

/// Each path in a manifest, with the bytes of its string.
pub fn in_manifest(text: &str) -> Vec<(Range<usize>, Utf8PathBuf)> {
    const KEYS: [&str; 5] = ["path", "build", "workspace", "members", "default-members"];
    let Ok(top) = DeTable::parse(text) else {
        return Vec::new();
    };
    let mut pending: Vec<_> = top.get_ref().iter().collect();
    let mut found = Vec::new();
    while let Some((key, value)) = pending.pop() {
        match value.get_ref() {
            DeValue::Table(table) => pending.extend(table.iter()),
            DeValue::Array(list) => pending.extend(list.iter().map(|element| (key, element))),
            DeValue::String(path) if KEYS.contains(&key.get_ref().as_ref()) => {
                found.push((value.span(), path.as_ref().into()));
            }
            _ => {}
        }
    }
    found.sort_by_key(|(bytes, _)| bytes.start);
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_literal_is_read_from_its_file_and_from_its_package() {
        for (code, expected) in [
            (
                r#"include_str!("../../a.txt")"#,
                &["/r/a.txt", "/a.txt"][..],
            ),
            (r#"concat!(DIR, "/../b")"#, &["/r/p/b", "/r/b"]),
            (r#"format!("{dir}/../c/case-{n}.txt")"#, &["/r/p/c", "/r/c"]),
            (r#""rerun-if-changed=x/../../d""#, &["/r/p/d", "/r/d"]),
            (r#"(1..n, "data/e")"#, &[]),
        ] {
            let found = in_source(code, "/r/p/src/lib.rs".into(), "/r/p".into());
            assert_eq!(found, expected, "{code}");
        }
    }

    #[test]
    fn only_code_that_climbs_looks_above_the_workspace() {
        let climbs = r#"Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap().join("data")"#;
        assert_eq!(climbed_to(climbs, "/r/p".into()), ["/r/data"]);
        assert!(climbed_to(r#"file.parent().join("data")"#, "/r/p".into()).is_empty());
    }
}
