//! Paths, going by their spelling alone.

use camino::{Utf8Component, Utf8Path, Utf8PathBuf};

/// Without `.`, and with `..` only at its start.
pub fn tidy(path: impl AsRef<Utf8Path>) -> Utf8PathBuf {
    let mut tidy = Utf8PathBuf::new();
    for part in path.as_ref().components() {
        match part {
            Utf8Component::CurDir => {}
            Utf8Component::ParentDir if tidy.file_name().is_some() => drop(tidy.pop()),
            // The root is its own parent.
            Utf8Component::ParentDir if tidy.has_root() => {}
            _ => tidy.push(part),
        }
    }
    tidy
}

/// Joins two paths, taking `..` by the letter as cargo does.
pub fn resolve(start: &Utf8Path, path: &Utf8Path) -> Utf8PathBuf {
    tidy(start.join(path))
}

/// The way from a folder to a path, both absolute, with `/`.
pub fn relative(from: &Utf8Path, to: &Utf8Path) -> Utf8PathBuf {
    let way = pathdiff::diff_utf8_paths(to, from).unwrap_or_else(|| to.to_owned());
    way.as_str().replace('\\', "/").into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn parents_cancel_names_and_stay_at_the_start() {
        for (path, expected) in [
            ("a/./b/../c", "a/c"),
            ("a/../../b", "../b"),
            ("/../a", "/a"),
        ] {
            assert_eq!(tidy(path), expected);
        }
        assert_eq!(relative("/a/b".into(), "/a/c/d".into()), "../c/d");
    }
}
