//! What one parse of each file tells, kept by the file's hash so that a run parses only what has changed.

use super::cfg::{Cfg, CfgSet};
use super::modules::Modules;
use super::parse::parse;
use super::{checks, constant_names, functions, items};
use crate::model::{BodySyntax, Compiled, Item, Region, Span, Text};
use anyhow::{Context, Result};
use camino::{Utf8Path, Utf8PathBuf};
use serde::{Deserialize, Serialize};
use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

/// The key is a file's edition and the hash of its text.
type Files = HashMap<(u16, [u8; blake3::OUT_LEN]), Arc<IndexedFile>>;

#[derive(Debug, Default)]
pub struct SyntaxIndex {
    path: Utf8PathBuf,
    earlier: Files,
    used: Mutex<Files>,
}

impl SyntaxIndex {
    /// An index that is missing, damaged or of another version counts as empty.
    pub fn open(target_dir: &Utf8Path) -> SyntaxIndex {
        let path = target_dir.join("touchstone/syntax");
        let log = |error: &anyhow::Error| tracing::debug!("every file is parsed: {error}");
        SyntaxIndex {
            earlier: read(&path).inspect_err(log).unwrap_or_default(),
            used: Mutex::default(),
            path,
        }
    }

    /// Fails with the line at which the text does not parse, and why.
    pub fn file(&self, text: &Text, edition: u16) -> Result<Arc<IndexedFile>, String> {
        let key = (edition, blake3::hash(text.as_str().as_bytes()).into());
        let file = match self.earlier.get(&key) {
            Some(file) => file.clone(),
            None => Arc::new(IndexedFile::of(text, edition)?),
        };
        let mut used = self.used.lock().unwrap_or_else(PoisonError::into_inner);
        used.insert(key, file.clone());
        Ok(file)
    }

    /// Only a run that holds the lock on the target folder may call this.
    pub fn store(&self) -> Result<()> {
        let used = self.used.lock().unwrap_or_else(PoisonError::into_inner);
        if used.keys().all(|key| self.earlier.contains_key(key)) {
            return Ok(());
        }
        // The index is mostly offsets, which would take several times the room as JSON.
        let bytes = postcard::to_stdvec(&*used)?;
        Ok(fs_err::write(
            &self.path,
            [&seal(&bytes), &bytes[..]].concat(),
        )?)
    }
}

fn read(path: &Utf8Path) -> Result<Files> {
    let stored = fs_err::read(path)?;
    let (first, bytes) = stored
        .split_first_chunk()
        .context("the index is cut short")?;
    anyhow::ensure!(
        *first == seal(bytes),
        "the index is damaged, or of another version"
    );
    Ok(postcard::from_bytes(bytes)?)
}

/// The program's own file stands in for a version, since the index may change with any line of it.
fn seal(bytes: &[u8]) -> [u8; blake3::OUT_LEN] {
    let log =
        |error: &std::io::Error| tracing::debug!("the index goes by the version alone: {error}");
    let program = std::env::current_exe().and_then(std::fs::metadata);
    let stamp = program
        .inspect_err(log)
        .ok()
        .map(|file| (file.len(), file.modified().ok()));
    let version = format!("{} {stamp:?}", env!("CARGO_PKG_VERSION"));
    let mut hasher = blake3::Hasher::new();
    hasher.update(version.as_bytes()).update(bytes);
    hasher.finalize().into()
}

/// What a file's text tells, before any cfg or any other file is known.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct IndexedFile {
    pub items: Vec<Item>,
    /// Stretches under a condition, which includes those of the stretches around.
    gates: Vec<(Span, Cfg)>,
    pub modules: Modules,
    pub bodies: Arc<BodySyntax>,
}

impl IndexedFile {
    pub(super) fn of(text: &Text, edition: u16) -> Result<IndexedFile, String> {
        let tree = parse(text, edition)?;
        let (items, gates, modules) = items::items(text, &tree);
        let (checks, macro_calls) = checks::checks_outside_macros(text, &tree);
        let bodies = Arc::new(BodySyntax {
            functions: functions::functions(text, &tree),
            checks,
            macro_calls,
            constant_names: constant_names::constant_names(text, &tree),
        });
        Ok(IndexedFile {
            items,
            gates,
            modules,
            bodies,
        })
    }

    /// `units` are the runs of rustc that may read the file, each with whether it does.
    pub fn regions(&self, units: &[(&CfgSet, Compiled)]) -> Vec<Region> {
        let region = |(span, condition): &(Span, Cfg)| {
            let in_each = units
                .iter()
                .map(|(set, read)| condition.holds_in(set).min(*read));
            Region {
                span: *span,
                compiled: in_each.max().unwrap_or(Compiled::No),
                is_test: condition.needs_test(),
            }
        };
        self.gates.iter().map(region).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::syntax::sample_file;

    #[track_caller]
    fn check(source: &str, expected: &[&str]) {
        let items = sample_file("src/lib.rs", source).items;
        let describe = |item: &Item| format!("{:?} {}", item.kind, item.path.join("::"));
        assert_eq!(items.iter().map(describe).collect::<Vec<_>>(), expected);
    }

    #[test]
    fn items_have_their_paths() {
        check(
            "mod m { impl<T> From<T> for W<\n T,\n> { fn f() { const C: u8 = 1; } } }",
            &[
                "Module m",
                "Impl m::<W<T> as From<T>>",
                "Function m::<W<T> as From<T>>::f",
                "Constant m::<W<T> as From<T>>::f::C",
            ],
        );
        check("macro_rules! m { () => { fn f() {} } }", &["Macro m!"]);
        check(
            "#[tokio::test] #[should_panic] async fn t() {}",
            &["Test { should_panic: true } t"],
        );
    }

    #[test]
    fn items_are_found_inside_macros() {
        check(
            "m! { const C: S = S { a: 1 }; impl I<A = u8> for S {} }",
            &["Constant C", "Impl <S as I<A = u8>>"],
        );
        check(
            "proptest! { #![config(x)] #[test] fn t(a in 0..9) { fn inner() {} } fn u(b: u8) {} }",
            &[
                "Test { should_panic: false } t",
                "Function t::inner",
                "Function u",
            ],
        );
        check("fn f() { quote! { fn g() {} } }", &["Function f"]);
    }

    #[test]
    fn spans_count_the_bytes_on_disk() {
        let file = sample_file(
            "src/lib.rs",
            "\u{feff}#!/bin/ä\r\n/// Größe\r\n/// K1\r\nfn f() { 1 }\r\n",
        );
        let item = &file.items[0];
        assert_eq!(&file.text[item.span], "/// Größe\r\n/// K1\r\nfn f() { 1 }");
        assert_eq!(&file.text[item.body.unwrap()], "{ 1 }");
        assert_eq!(item.doc, "Größe\nK1");
    }

    #[test]
    fn test_code_is_what_cannot_exist_without_cfg_test() {
        let is_test = |attribute: &str| {
            sample_file("src/lib.rs", &format!("#[{attribute}] fn f() {{}}")).is_test_at(0)
        };
        assert!(["test", "cfg(test)", "cfg(all(test, windows))"].map(is_test) == [true; 3]);
        assert!(
            ["cfg(not(test))", "cfg(any(test, windows))", "cfg(any())"].map(is_test) == [false; 3]
        );
    }

    #[test]
    fn a_stored_index_answers_without_parsing_unless_it_is_damaged() {
        let folder = tempfile::tempdir().unwrap();
        let target = Utf8Path::from_path(folder.path()).unwrap();
        fs_err::create_dir(target.join("touchstone")).unwrap();
        let text = Text::new("#[cfg(unix)] mod m; fn f() { loop { g().unwrap(); m!(1) } }");
        let first = SyntaxIndex::open(target);
        let parsed = first.file(&text, 2024).unwrap();
        first.store().unwrap();

        let second = SyntaxIndex::open(target);
        let stored = second.earlier.values().next().unwrap();
        assert_eq!(format!("{stored:?}"), format!("{parsed:?}"));
        assert!(Arc::ptr_eq(&second.file(&text, 2024).unwrap(), stored));
        assert!(!Arc::ptr_eq(&second.file(&text, 2015).unwrap(), stored));

        let mut bytes = fs_err::read(&first.path).unwrap();
        *bytes.last_mut().unwrap() ^= 1;
        fs_err::write(&first.path, bytes).unwrap();
        assert!(SyntaxIndex::open(target).earlier.is_empty());
    }
}
