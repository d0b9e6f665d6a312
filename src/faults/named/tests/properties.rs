use super::patches::with_patch;
use super::*;
use crate::faults::named::search;
use crate::faults::named::tokens::tokenise;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;

const RUST: &[&str] = &[
    "a", "r", "b", "T", "é", "✂", "1", "1e", ".", "'", "\"", "#", "\\", "/", "*", "<", ">", "=",
    "-", "&", ":", ",", "(", ")", "{", "}", " ", "\n", "\r\n", "\u{feff}", " as ",
];
const DIFF: &[&str] = &[
    "--- a/x.txt\n+++ b/x.txt\n",
    "+++ \"\\777\\\"\n",
    "@@ -1 +1 @@\n",
    "@@ -0,0 +1 @@\n",
    "@@ -2,2 +2 @@\n",
    "@@ -18446744073709551615,0 +1 @@\n",
    "-a\n",
    "+é\n",
    " a\n",
    " \n",
    "\\\n",
    "\n",
    "é",
    "\r",
    "\u{feff}",
];
const STATEMENTS: &[&str] = &[
    "a + a;",
    "a + a + a;",
    "g(a, a,);",
    "g(a, a);",
    "a >>= 1;",
    "g::<V<V<T>>>();",
    "\r\n",
    "/* a */",
    "\"a'\\\"\r\n\";",
];

fn text(parts: &'static [&'static str], most: usize) -> impl Strategy<Value = String> {
    prop::collection::vec(select(parts), 0..most).prop_map(|parts| parts.concat())
}

fn any_text() -> impl Strategy<Value = String> {
    prop_oneof![4 => text(RUST, 16), 1 => any::<String>()]
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 300, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn tokens_are_ordered_pieces_of_any_text(text in any_text()) {
        let mut end = 0;
        for token in tokenise(&text) {
            prop_assert!(end <= token.span.start && !token.span.is_empty());
            prop_assert_eq!(&text[token.span.range()], token.text);
            end = token.span.end;
        }
    }

    #[test]
    fn any_anchor_gives_a_change_or_a_problem(source in any_text(), find in text(RUST, 3), item in text(RUST, 6)) {
        let project = project(&[("src/lib.rs", "impl A for B<T> { fn a() { a } }"), ("src/odd.rs", &source), ("odd.txt", &source)]);
        let (find, item) = (toml::Value::from(find), toml::Value::from(item));
        for scope in ["file = 'src/odd.rs'".to_owned(), "file = 'odd.txt'".to_owned(), format!("in = {item}")] {
            let toml = format!("[[fault]]\nname = 'x'\n{scope}\nfind = {find}\nreplace = '@@'\neach = true");
            match resolve_all(&project, &toml) {
                Ok(faults) => prop_assert!(!faults.is_empty() && faults.iter().all(|it| patched(&project, it).contains("@@"))),
                refused => prop_assert_eq!(complaints(refused).len(), 1),
            }
        }
    }

    #[test]
    fn any_patch_gives_a_change_or_a_problem(diff in text(DIFF, 6), source in text(&["a\n", "\r\n", "é", "\u{feff}"], 4)) {
        let project = with_patch(&[("x.txt", &source)], &format!("{}{diff}", DIFF[0]));
        match resolve(&project, "patch = 'x.diff'") {
            Ok(faults) => prop_assert_ne!(patched(&project, &faults[0]), source),
            refused => prop_assert!(!complaints(refused).is_empty()),
        }
    }

    #[test]
    fn a_diff_of_two_texts_turns_one_into_the_other(old in text(&["a\n", "b\n", "\n", "é", "-- "], 24), new in text(&["a\n", "b\n", "\n", "è", "++ "], 24)) {
        prop_assume!(old != new);
        let diff = diffy::create_patch(&old, &new).to_string();
        let project = with_patch(&[("modified", &old)], &diff);
        prop_assert_eq!(patched(&project, &fault(&project, "patch = 'x.diff'")), new);
    }

    #[test]
    fn any_edit_of_tokens_can_be_quoted(body in text(STATEMENTS, 8), one: Index, other: Index) {
        let project = library(&format!("fn f() {{ a; {body} }} mod m {{ fn f() {{ a; {body} }} }}"));
        let file = &project.files[0];
        let pieces = search::pieces(file, search::whole(file));
        let (one, other) = (*one.get(&pieces), *other.get(&pieces));
        super::quoting::round_trip(&project, &[(Span::at(one.min(other).start), "'z'"), (one.max(other), "\"z\"")]);
    }
}
