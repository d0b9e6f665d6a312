//! Runs operators on snippets, and checks what must hold of every patch.

use super::operator::Proposer;
use super::sample::project;
use super::walk::walk;
use crate::model::config::{ConfigFile, GenerateConfig};
use crate::model::{Fault, Span, Text, apply_edits};
use crate::syntax::sample_file;

const OPEN: &str = "fn f() { ";
const CLOSE: &str = " }";

/// Asserts everything that a snippet becomes, in order. White space is not compared.
///
/// A snippet is whole items, or else the body of a function `f`.
#[track_caller]
pub fn check(proposer: &dyn Proposer, snippet: &str, expected: &[&str]) {
    let expected: Vec<String> = expected.iter().map(|code| squeeze(code)).collect();
    assert_eq!(variants(proposer, snippet), expected, "from `{snippet}`");
}

#[track_caller]
pub fn check_in_edition(edition: u16, proposer: &dyn Proposer, body: &str, expected: &[&str]) {
    let source = as_file(body);
    let found = faults_in_edition(edition, proposer, body);
    let found = Vec::from_iter(found.iter().map(|fault| squeeze(&patched(&source, fault))));
    assert_eq!(found, Vec::from_iter(expected.iter().map(|it| as_file(it))));
}

/// Everything that a snippet becomes, with each run of white space as one space.
pub fn variants(proposer: &dyn Proposer, snippet: &str) -> Vec<String> {
    let source = as_file(snippet);
    let (open, close) = if source == snippet {
        ("", "")
    } else {
        (OPEN, CLOSE)
    };
    let variant = |fault: &Fault| {
        let code = patched(&source, fault);
        squeeze(&code[open.len()..code.len() - close.len()])
    };
    faults(proposer, snippet).iter().map(variant).collect()
}

/// The faults that one operator proposes for a snippet, before any are merged or get ids.
pub fn faults(proposer: &dyn Proposer, snippet: &str) -> Vec<Fault> {
    faults_in_edition(2024, proposer, snippet)
}

fn faults_in_edition(edition: u16, proposer: &dyn Proposer, snippet: &str) -> Vec<Fault> {
    let source = as_file(snippet);
    let mut file = sample_file("src/lib.rs", &source);
    file.edition = edition;
    let tree = syn::parse_file(&source).expect("the snippet parses");
    let name = proposer.name();
    let has_it =
        |family: &super::operators::Family| family.operators.iter().any(|it| it.name == name);
    let family = super::catalogue()
        .into_iter()
        .find(has_it)
        .map_or(name, |it| it.name);
    let found = walk(
        &file,
        &tree,
        &GenerateConfig::default(),
        &[(family, proposer)],
    );
    found
        .candidates
        .into_iter()
        .map(|candidate| candidate.fault)
        .collect()
}

/// The source with a fault applied, which must differ and still parse.
pub fn patched(source: &str, fault: &Fault) -> String {
    let code = apply_edits(source, Span::new(0, source.len()), &fault.edits);
    assert_ne!(code, source, "`{}` changes nothing", fault.name);
    if let Err(error) = syn::parse_file(&code) {
        panic!("`{}` breaks the syntax ({error}): {code}", fault.name);
    }
    code
}

pub fn as_file(snippet: &str) -> String {
    let is_code = |item: &syn::Item| matches!(item, syn::Item::Macro(_));
    match syn::parse_file(snippet) {
        Ok(file) if !file.items.iter().all(is_code) => snippet.to_owned(),
        _ => format!("{OPEN}{snippet}{CLOSE}"),
    }
}

pub fn squeeze(code: &str) -> String {
    code.split_whitespace().collect::<Vec<_>>().join(" ")
}

pub fn config(toml: &str) -> ConfigFile {
    ConfigFile {
        path: "mutants.toml".into(),
        text: Text::new(toml),
        config: toml::from_str(toml).expect("the config is sound"),
    }
}

/// The faults of every family in a file `src/lib.rs`, as discovery leaves them.
pub fn discovered(source: &str) -> Vec<Fault> {
    let found = super::discover(&project(&[("src/lib.rs", source)]), &config(""), None);
    found.expect("the source is sound").faults
}
