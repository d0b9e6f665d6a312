//! FaultIds and hashes that outlast edits elsewhere. They are made of tokens, never of positions.

use super::token_index::TokenIndex;
use super::walk::Candidate;
use crate::model::{Fault, Form, ItemKind, SourceFile, Span};
use crate::syntax::tokens;
use std::collections::{HashMap, HashSet};

const ID_DIGITS: usize = 10;
const FUNCTION_HASH_DIGITS: usize = 16;

/// How many tokens of the code at a fault, and of each operand, go into its id.
const NEAR_TOKENS: usize = 12;

/// Gives out the ids of one file's faults, which must come in source order.
pub struct FaultIds<'a> {
    file: &'a SourceFile,
    index: &'a TokenIndex<'a>,
    /// How many faults of the same function have looked the same so far.
    lookalikes: HashMap<blake3::Hash, u32>,
}

impl<'a> FaultIds<'a> {
    pub fn new(file: &'a SourceFile, index: &'a TokenIndex<'a>) -> FaultIds<'a> {
        FaultIds {
            file,
            index,
            lookalikes: HashMap::new(),
        }
    }

    pub fn next(&mut self, candidate: &Candidate) -> String {
        let key = blake3::hash(self.key(candidate).as_bytes());
        let earlier = self.lookalikes.entry(key).or_default();
        *earlier += 1;
        match earlier {
            1 => key.to_hex()[..ID_DIGITS].to_owned(),
            nth => digits(&format!("{key} {nth}"), ID_DIGITS),
        }
    }

    fn key(&self, Candidate { fault, cfgs, .. }: &Candidate) -> String {
        let function = fault
            .function
            .as_deref()
            .unwrap_or_default()
            .replace([',', ' '], "");
        let mut parts = vec![fault.file.as_str(), &function, cfgs, &fault.operator];
        let code = |span: Span| {
            let tokens = self
                .index
                .within(span)
                .iter()
                .map(|&token| &self.file.text[token]);
            tokens.filter(is_significant)
        };
        match fault.form {
            Form::Body { .. } => {}
            Form::Operator { left, right, .. } => {
                parts.extend(code(left).rev().take(NEAR_TOKENS));
                parts.extend(code(fault.span).chain(code(right).take(NEAR_TOKENS)));
            }
            Form::DropUnary { operand } => {
                parts.extend(code(fault.span.join(operand)).take(NEAR_TOKENS))
            }
            Form::DropArm { pattern, .. } => parts.extend(code(pattern).take(NEAR_TOKENS)),
            _ => parts.extend(code(fault.span).take(NEAR_TOKENS)),
        }
        parts.push("becomes");
        for edit in &fault.edits {
            parts.extend(tokens(&edit.replacement).filter(is_significant));
        }
        parts.join("\0").replace('\r', "")
    }
}

/// Formatters add and remove these.
fn is_significant(token: &&str) -> bool {
    !matches!(*token, "," | ";" | "{" | "}" | "(" | ")")
}

/// A string that spans lines means the same with either kind of line end.
fn digits(text: &str, count: usize) -> String {
    blake3::hash(text.replace('\r', "").as_bytes()).to_hex()[..count].to_owned()
}

/// Forty bits can collide in a very large project. The later fault then takes another id.
pub fn make_unique(faults: &mut [Fault]) {
    let mut taken = HashSet::with_capacity(faults.len());
    for fault in faults {
        while !taken.insert(fault.id.clone()) {
            fault.id = digits(&fault.id, ID_DIGITS);
        }
    }
}

/// A hash of the tokens of the function around an offset, less its name.
///
/// It reads the whole function, so keep the answer for its other faults.
pub fn function_hash(file: &SourceFile, offset: usize) -> Option<String> {
    let function = file
        .items_at(offset)
        .find(|it| it.kind == ItemKind::Function)?;
    let from_keyword = tokens(&file.text[function.span]).skip_while(|&token| token != "fn");
    let unnamed: Vec<&str> = from_keyword.skip(2).filter(|&token| token != ",").collect();
    Some(digits(&unnamed.join("\0"), FUNCTION_HASH_DIGITS))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::faults::harness::discovered;
    use crate::syntax::sample_file;

    fn ids_in_f(source: &str) -> Vec<String> {
        let faults = discovered(source).into_iter();
        let of_f = faults.filter(|fault| fault.function.as_deref() == Some("f"));
        of_f.map(|fault| fault.id).collect()
    }

    #[test]
    fn ids_outlast_formatting_comments_and_other_functions() {
        let plain = "fn f() -> u8 { g(a + 1, \"x\ny\"); g(|| a + 1); match a { 1 => b, _ => 2 } }";
        let moved = "fn e() { g(a + 1); }\r\n/// Doc.\r\nfn f() -> u8 {\r\n g(\r\n a /* + */ +1,\r\n \"x\r\ny\",\r\n );
            g(|| { a + 1 }); match a { 1 => { b } _ => 2, } }";
        assert_eq!(ids_in_f(plain), ids_in_f(moved));
        let distinct: HashSet<String> = ids_in_f(plain).into_iter().collect();
        assert_eq!(distinct.len(), 15);
        let is_id = |id: &String| id.len() == 10 && id.chars().all(|c| c.is_ascii_hexdigit());
        assert!(distinct.iter().all(is_id));
    }

    #[test]
    fn ids_outlast_edits_to_a_cfg_twin() {
        let twins = |first| {
            format!("#[cfg(windows)] fn f() {{ {first} }} #[cfg(unix)] fn f() {{ a << b }}")
        };
        assert!(ids_in_f(&twins("a << b")).ends_with(&ids_in_f(&twins(""))));
    }

    #[test]
    fn a_function_hash_outlasts_a_rename_but_not_an_edit() {
        let hash =
            |source: &str| function_hash(&sample_file("src/lib.rs", source), source.len() - 1);
        assert_eq!(
            hash("fn f(a: u8) { a }"),
            hash("\n/// Doc.\npub fn g(a: u8,) {\n a\n}")
        );
        assert_ne!(hash("fn f(a: u8) { a }"), hash("fn f(a: u8) { !a }"));
        assert_eq!(hash("const A: u8 = 1;"), None);
    }
}
