//! Ids and hashes that outlast edits elsewhere. They are made of tokens, never of positions.

use super::operators::CLASSIC;
use super::surroundings::{Marker, Surroundings, is_significant};
use super::token_index::TokenIndex;
use super::walk::Candidate;
use crate::model::{Fault, Form, FormerId, ItemKind, SourceFile, Span};
use crate::syntax::tokens;
use std::collections::{HashMap, HashSet};

const ID_DIGITS: usize = 10;
const FUNCTION_HASH_DIGITS: usize = 16;

/// How many tokens of the code at a fault, and of each operand, make its look.
const NEAR_TOKENS: usize = 12;

/// The ids of one file's faults, in source order. Each comes as the candidates that give its patch.
pub fn ids(
    faults: &[&[Candidate]],
    surroundings: &Surroundings,
    index: &TokenIndex,
) -> Vec<(String, Option<FormerId>)> {
    let (mut lookalikes, mut twins) = (HashMap::new(), HashMap::new());
    let mut keyed = Vec::with_capacity(faults.len());
    for candidates in faults {
        // Neither a pattern nor a later operator that repeats a fault may change that fault's id.
        let classic = candidates.iter().find(|it| it.fault.family == CLASSIC);
        let oldest = candidates.iter().rev().min_by_key(|it| it.fault.catalogue);
        let candidate = classic.or(oldest).expect("a patch has a candidate");
        let look = look(candidate, index);
        let nth: &mut u32 = lookalikes.entry(look).or_default();
        *nth += 1;
        let former = former_id(look, *nth);

        let key = (look, place(candidate, surroundings, index));
        // Deleting either of two like statements that follow each other is one patch, for both.
        let operator = &candidate.fault.operator;
        let places = candidates
            .iter()
            .filter(|it| it.fault.operator == *operator);
        let count: &mut usize = twins.entry(key.clone()).or_default();
        keyed.push((key, *count, former, candidate.fault.catalogue));
        *count += places.count();
    }
    // Nothing tells which of several twins is new, so none keeps its id when their number changes.
    let id = |(key, nth, former, catalogue): (_, usize, FormerId, u32)| {
        let id = match (twins[&key], key) {
            (1, (_, None)) => former.first.clone(),
            (count, (look, place)) => {
                let text = format!("{look} {nth} of {count} {}", place.unwrap_or_default());
                digits(&text, ID_DIGITS)
            }
        };
        (id, (catalogue == 1).then_some(former))
    };
    keyed.into_iter().map(id).collect()
}

/// Stored files hold these ids, so neither this nor [`look`] may ever change.
fn former_id(look: blake3::Hash, nth: u32) -> FormerId {
    let first = look.to_hex()[..ID_DIGITS].to_owned();
    let id = match nth {
        1 => first.clone(),
        _ => digits(&format!("{look} {nth}"), ID_DIGITS),
    };
    FormerId { id, first }
}

/// What a fault does to which tokens of which function.
fn look(Candidate { fault, cfgs, .. }: &Candidate, index: &TokenIndex) -> blake3::Hash {
    let function = fault.function.as_deref().unwrap_or_default();
    let function = function.replace([',', ' '], "");
    let mut parts = vec![fault.file.as_str(), &function, cfgs, &fault.operator];
    let code = |span: Span| index.texts(span).filter(is_significant);
    match fault.form {
        Form::Body { .. } => {}
        Form::Operator { left, right, .. } => {
            parts.extend(code(left).rev().take(NEAR_TOKENS));
            parts.extend(code(fault.span).chain(code(right).take(NEAR_TOKENS)));
        }
        Form::DropUnary { operand } => {
            parts.extend(code(fault.span.join(operand)).take(NEAR_TOKENS))
        }
        Form::Try { operand, .. } => parts.extend(code(operand).rev().take(NEAR_TOKENS)),
        Form::DropArm { pattern } => parts.extend(code(pattern).take(NEAR_TOKENS)),
        _ => parts.extend(code(fault.span).take(NEAR_TOKENS)),
    }
    // A later catalogue's fault is no lookalike of an earlier one's, whose number it would change.
    parts.extend((fault.catalogue > 1).then_some("later"));
    parts.push("becomes");
    for edit in &fault.edits {
        parts.extend(tokens(&edit.replacement).filter(is_significant));
    }
    blake3::hash(parts.join("\0").replace('\r', "").as_bytes())
}

/// What surrounds a fault, and more of its own code. A replaced body mostly has neither, since its
/// function tells it from all others.
fn place(candidate: &Candidate, surroundings: &Surroundings, index: &TokenIndex) -> Option<String> {
    let Candidate { fault, anchor, .. } = candidate;
    let own = match fault.form {
        Form::Body { .. } => {
            let brace = Span::new(*anchor, anchor + 1);
            return surroundings.of(brace).map(|hash| hash.to_string());
        }
        Form::Condition { span, .. } => Marker::Head("condition", span),
        Form::DropArm { pattern } => Marker::Head("arm", pattern),
        Form::Operator { left, right, .. } => Marker::Code(left, right),
        Form::DropUnary { operand } => Marker::Code(fault.span, operand),
        Form::Try { operand, .. } => Marker::Code(operand, fault.span),
        Form::Branch { .. } | Form::Literal | Form::Other => {
            Marker::Code(fault.span, Span::default())
        }
    };
    let around = surroundings.of(fault.span).map(|hash| hash.to_string());
    Some(around.unwrap_or_default() + &own.text(index))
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

/// A hash of the tokens of the function or macro around an offset, less its name.
///
/// It reads the whole function, so keep the answer for its other faults.
pub fn function_hash(file: &SourceFile, offset: usize) -> Option<String> {
    let function = file
        .items_at(offset)
        .find(|it| matches!(it.kind, ItemKind::Function | ItemKind::Macro))?;
    let keyword = if function.is_function() { "fn" } else { "!" };
    let from_keyword = tokens(&file.text[function.span]).skip_while(|&token| token != keyword);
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

    /// The ids of the faults between `«` and `»`, in a function's body.
    fn marked_ids(body: &str) -> Vec<String> {
        let source = format!("fn f() {{ first(); {body} }}");
        let (start, end) = (source.find('«').unwrap(), source.find('»').unwrap());
        let faults = discovered(&source.replace(['«', '»'], "  ")).into_iter();
        let marked = faults.filter(|fault| Span::new(start, end).encloses(fault.span));
        marked.map(|fault| fault.id).collect()
    }

    #[test]
    fn an_id_stays_with_its_code_when_a_lookalike_comes_or_goes() {
        // The lookalike stands in for each `@` in turn.
        for (body, lookalike) in [
            ("match k { @ «A(c) => c + 1», @ _ => 0 }", "B(c) => c + 1,"),
            ("match k { @ «A if c > 1 => 2», @ }", "B if c > 1 => 2,"),
            ("@ match k { A => «c + 1» } @", "match j { A => c + 1 }"),
            ("@ if «a { c + 1 }» else @ {}", "if b { c + 1 } else"),
            ("if a {} else @ { «c + 1» }", "if b { c + 1 } else"),
            ("@ if a {} else { «c += 1;» } @", "if b {} else { c += 1; }"),
            ("@ if «c > 1» && a {} @", "if c > 1 && b {}"),
            ("@ «c += 1;» @", "loop { c += 1; }"),
            ("@ while a { «c += 1;» } @", "while b { c += 1; }"),
            (
                "@ for i in «0..=9 { c += 1; }» @",
                "for j in 0..=9 { c += 1; }",
            ),
            ("@ let a = «c + 1»; @", "let b = c + 1;"),
            ("@ «a = c + 1;» @", "b = c + 1;"),
            ("@ «g(c + 1, a);» @", "g(c + 1, b);"),
            ("@ «m.entry(a).or_insert(1);» @", "m.entry(b).or_insert(1);"),
            ("@ «g(a.min(b));» @", "g(a.min(c));"),
            ("@ «println!(\"a\", c + 1);» @", "println!(\"b\", c + 1);"),
            ("Ok(S { @ a: «c + 1», @ })", "b: c + 1,"),
            ("g([@ «(a, c + 1)», @])", "(b, c + 1),"),
            ("[@ «[a, c + 1]», @]", "[b, c + 1],"),
            ("vec![@ «S { k: a, v: c + 1 }», @]", "S { k: b, v: c + 1 },"),
            ("@ #[cfg(unix)] «g(c + 1);» @", "#[cfg(windows)] g(c + 1);"),
            (
                "cfg_if! { @ if #[cfg(a)] { «fn g() { c + 1 }» } else @ {} }",
                "if #[cfg(b)] { fn g() { c + 1 } } else",
            ),
        ] {
            let alone = marked_ids(&body.replace('@', ""));
            assert!(!alone.is_empty(), "{body}");
            for (at, _) in body.match_indices('@') {
                let both = [&body[..at], lookalike, &body[at..]].concat();
                assert_eq!(marked_ids(&both.replace('@', "")), alone, "{both}");
            }
        }
    }

    #[test]
    fn no_twin_takes_the_id_of_another() {
        let mut seen = HashSet::new();
        for count in 1..4 {
            let ids = marked_ids(&format!("«{}»", "c += 1; ".repeat(count)));
            assert!(ids.into_iter().all(|id| seen.insert(id)), "{count}");
        }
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
