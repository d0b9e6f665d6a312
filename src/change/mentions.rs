//! Which files the strings in some code name.

use crate::model::{Role, SourceFile};
use camino::{Utf8Path, Utf8PathBuf};

/// The parts of each string that could be a path, and the extension of each that is a pattern.
pub fn mentions(text: &str) -> impl Iterator<Item = &str> {
    let pieces = || text.split('"');
    // These make a file a module, which is no reading of its text.
    let is_mounted = |before: &str| {
        let before = before.trim_end();
        before.ends_with("#[path =")
            || before.ends_with(", path =")
            || before.ends_with("include!(")
    };
    pieces()
        .zip(pieces().skip(1))
        .filter(move |(before, piece)| !piece.contains('\n') && !is_mounted(before))
        .flat_map(|(_, piece)| piece.split(['/', '\\', '*', '}']))
}

/// The lines whose strings name one of these files or a folder that holds one, each with whether
/// it is part of the docs.
pub fn lines_that_name(file: &SourceFile, paths: &[&Utf8PathBuf]) -> Vec<(u32, bool)> {
    let mut lines = Vec::new();
    if !matches!(file.role, Role::Code | Role::Test) {
        return lines;
    }
    for (line, number) in file.text.as_str().lines().map(str::trim_start).zip(1..) {
        let mut strings = line.split('"').skip(1).step_by(2);
        let is_doc = line.starts_with("///") || line.starts_with("//!");
        if (is_doc || !line.starts_with("//"))
            && strings.any(|string| paths.iter().any(|path| names(string, path)))
        {
            lines.push((number, is_doc || line.contains("doc = ")));
        }
    }
    lines
}

/// Whether the plain parts of a string, up to its first wildcard or hole, lie along a path.
fn names(string: &str, path: &Utf8Path) -> bool {
    let is_open = |part: &&str| part.contains(['*', '{', '$']);
    let parts = string.split(['/', '\\']);
    let parts = parts.filter(|part| !["", ".", ".."].contains(part));
    let parts = Vec::from_iter(parts.skip_while(is_open).take_while(|part| !is_open(part)));
    !parts.is_empty()
        && Vec::from_iter(path)
            .windows(parts.len())
            .any(|it| it == parts)
}
