//! One file's items, conditions and links to other files, before any cfg is known.

mod attributes;
mod cache;
mod macros;
mod walk;

pub use cache::OutlineCache;

use super::cfg::{Cfg, CfgSet};
use crate::model::{Compiled, Item, Region, Span, Text};
use serde::{Deserialize, Serialize};

#[derive(Debug, Default, Serialize, Deserialize)]
pub(super) struct Outline {
    pub items: Vec<Item>,
    /// The file's own `#![cfg]`s, if it has any.
    pub condition: Option<Cfg>,
    /// Stretches under a condition, which includes those of the stretches around.
    pub gates: Vec<(Span, Cfg)>,
    pub links: Vec<Link>,
    /// The modules that a macro's rules declare, by the macro's name, each with its condition.
    pub macro_modules: Vec<(String, Cfg, Module)>,
}

/// A `mod name;` or an `include!`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Link {
    pub line: u32,
    pub condition: Cfg,
    /// The inline modules and blocks around it, outermost first.
    pub scopes: Vec<Scope>,
    pub to: Destination,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) enum Destination {
    Module(Module),
    /// A name given to a macro, which may declare a module of that name.
    Guess(Module),
    Include(Vec<PathPiece>),
    /// A call of the macro with this name, whose rules may declare modules.
    Call(String),
    /// `automod::dir!`: each file of a folder, which is relative to the package.
    Folder(String),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) enum Scope {
    Module(Module),
    Block,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Module {
    pub name: String,
    /// Its `#[path]`, or the lack of one, under each condition.
    pub paths: Vec<(Cfg, Option<String>)>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) enum PathPiece {
    Text(String),
    ManifestDir,
}

impl Outline {
    pub fn of(text: &Text, edition: u16) -> Result<Outline, String> {
        Ok(walk::outline(text, &super::parse(text, edition)?))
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

/// A file of the library `demo`, built on Linux with no features. A path under `tests/` makes it a test.
#[cfg(test)]
pub fn sample_file(path: &str, text: &str) -> crate::model::SourceFile {
    use crate::model::{Mount, Role, SourceFile};

    let text = Text::new(text);
    let plain = CfgSet::from_lines("unix\ndebug_assertions\ntarget_os=\"linux\"");
    let testing = plain.clone().with("test", None);
    let (role, outline) = match Outline::of(&text, 2024) {
        Ok(outline) if path.starts_with("tests/") => (Role::Test, outline),
        Ok(outline) => (Role::Code, outline),
        Err(cause) => (Role::Unparsed(cause), Outline::default()),
    };
    let inside = path
        .strip_prefix("src/")
        .and_then(|rest| rest.strip_suffix(".rs"));
    let module = inside.into_iter().flat_map(|rest| rest.split('/'));
    let module = module.filter(|name| !["lib", "main", "mod"].contains(name));
    let path = camino::Utf8PathBuf::from(path);
    let target = path.file_stem().filter(|_| role == Role::Test);
    SourceFile {
        mounts: vec![Mount {
            package: "demo".to_owned(),
            target: target.unwrap_or("demo").to_owned(),
            module: module.map(str::to_owned).collect(),
        }],
        regions: outline.regions(&[(&plain, Compiled::Yes), (&testing, Compiled::Yes)]),
        items: outline.items,
        package: Some("demo".to_owned()),
        selected: true,
        edition: 2024,
        compiled: Compiled::Yes,
        runs_in_compiler: false,
        path,
        text,
        role,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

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
}
