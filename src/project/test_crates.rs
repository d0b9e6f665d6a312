//! The crates that only tests can call, so that a failure in one is what a test asked for.

use crate::model::{ItemKind, Role, SourceFile, Span};
use crate::syntax::code_tokens;
use camino::{Utf8Path, Utf8PathBuf};
use rayon::prelude::*;
use std::collections::BTreeSet;

/// Names are spelled as in code, with `_` for `-`.
#[derive(Clone, Debug, Default)]
pub struct TestCrates {
    /// The dev-dependencies that nothing else needs, all that only those need, and the configured ones.
    pub all: BTreeSet<String>,
    /// What the project's code calls those of them that it can name.
    pub named: BTreeSet<String>,
    users: BTreeSet<Utf8PathBuf>,
}

impl TestCrates {
    pub fn new(all: BTreeSet<String>, named: BTreeSet<String>, files: &[SourceFile]) -> TestCrates {
        let uses = files
            .par_iter()
            .filter_map(|file| Some((file, is_shared(file, &named)?)));
        let (mut users, mut targets) = (BTreeSet::new(), BTreeSet::new());
        for (file, is_shared) in uses.collect::<Vec<_>>() {
            users.insert(file.path.clone());
            let mounts = file.mounts.iter().filter(|_| is_shared);
            targets.extend(mounts.map(|it| (&it.package, &it.target)));
        }
        let is_in_a_target = |file: &&SourceFile| {
            (file.mounts.iter()).any(|it| targets.contains(&(&it.package, &it.target)))
        };
        users.extend(
            files
                .iter()
                .filter(is_in_a_target)
                .map(|it| it.path.clone()),
        );
        TestCrates { all, named, users }
    }

    pub fn has(&self, name: &str) -> bool {
        self.all.contains(&in_code(name))
    }

    /// Whether the tests in a file may call one.
    pub fn are_used_in(&self, file: &Utf8Path) -> bool {
        self.users.contains(file)
    }
}

pub fn in_code(name: &str) -> String {
    name.replace('-', "_")
}

/// `None` if a file names none of these crates. Else whether other files' tests may get at what it takes from one.
fn is_shared(file: &SourceFile, crates: &BTreeSet<String>) -> Option<bool> {
    let text = file.text.as_str();
    if !matches!(file.role, Role::Code | Role::Test) || !crates.iter().any(|it| text.contains(it)) {
        return None;
    }
    let tokens = Vec::from_iter(code_tokens(text, Span::new(0, text.len())));
    let places = tokens
        .array_windows()
        .filter_map(|[before, name, one, two]| {
            let is_a_root =
                ["use", "crate"].contains(&before.text) || [one.text, two.text] == [":"; 2];
            (is_a_root && crates.contains(name.text)).then_some(name.span.start)
        });
    let stays_here = |offset| {
        file.is_test_at(offset)
            && file.items_at(offset).any(|item| match item.kind {
                ItemKind::Test { .. } => true,
                ItemKind::Module => file.role == Role::Code,
                _ => false,
            })
    };
    places.map(|it| !stays_here(it)).max()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::syntax::sample_file;

    #[test]
    fn a_crate_is_at_hand_wherever_an_import_or_a_helper_can_carry_it() {
        let users = |other: &str| {
            let files = [("src/a.rs", "#[test] fn t() {}"), ("src/b.rs", other)];
            let files = files.map(|(path, text)| sample_file(path, text));
            let found = TestCrates::new(BTreeSet::new(), ["mock".into()].into(), &files);
            files.map(|it| found.are_used_in(&it.path))
        };
        assert_eq!(users("/// mock::a()\nfn f(mock: u8) {}"), [false, false]);
        assert_eq!(users("#[cfg(test)] mod t { use mock::A; }"), [false, true]);
        assert_eq!(
            users("#[cfg_attr(test, mock::all)] trait T {}"),
            [true, true]
        );
    }
}
