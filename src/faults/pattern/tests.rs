use super::find::{Find, Match};
use super::replace::{Replace, stays_whole};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use syn::visit::{self, Visit};

struct Matches<'a>(&'a Find, Vec<Match>);

impl Visit<'_> for Matches<'_> {
    fn visit_expr(&mut self, node: &syn::Expr) {
        self.1.extend(self.0.in_expression(node));
        visit::visit_expr(self, node);
    }

    fn visit_stmt(&mut self, node: &syn::Stmt) {
        self.1.extend(self.0.in_statement(node));
        visit::visit_stmt(self, node);
    }
}

/// What each match in some statements becomes.
fn rewrites(find: &Find, replace: &Replace, code: &str) -> Vec<String> {
    let source = format!("{{ {code} }}");
    let mut matches = Matches(find, Vec::new());
    matches.visit_block(&syn::parse_str(&source).unwrap());
    let filled = matches.1.iter().map(|found| replace.fill(found, &source));
    filled.collect()
}

#[track_caller]
fn check(find: &str, replace: &str, code: &str, expected: &[&str]) {
    let find = Find::parse(find).unwrap();
    let replace = Replace::parse(replace, &find).unwrap();
    assert_eq!(rewrites(&find, &replace, code), expected);
}

#[test]
fn matching_follows_the_tree() {
    check("$a + $b", "$b", "x + y * z + w", &["w", "y * z"]);
    check("$a * $b + 1", "$a", "p - q * r + 1", &[]);
    check("$a.len() - 1", "$a", "v.w[0].len() - 1", &["v.w[0]"]);
    check("f($a)", "$a", "f(1, 2); g(1); m::f(1); x.f(1)", &[]);
    check("f(a & &b)", "0", "f(a && b)", &[]);
    check("f(($a,))", "$a", "f((1)); f((2,))", &["2"]);
}

#[test]
fn layout_comments_and_attributes_do_not_matter() {
    check("f($a, 1)", "$a", "f( /* é */ x,\n 1, // one\n)", &["x"]);
    check("f($a,) // why", "g($a) // so", "f(x)", &["g(x)"]);
    check("f($a);", "g($a);", "#[cfg(unix)] f(x);", &["g(x);"]);
    let arms = "match x { A => { 1 } B => 2, }";
    check("match $x { A => { 1 }, B => $b }", "$b", arms, &["2"]);
}

#[test]
fn a_repeated_hole_matches_equal_tokens() {
    let code = "a.b != a . b; a != b; (x + 1) != x + 1";
    check("$x != $x", "f($x)", code, &["f(a.b)", "f(x + 1)"]);
}

#[test]
fn holes_get_parentheses_only_where_they_need_them() {
    for (replace, code, expected) in [
        ("$a * $b", "f(x + 1, y)", "(x + 1) * y"),
        ("$a - $b", "f(x - 1, y - 1)", "x - 1 - (y - 1)"),
        ("$a.min($b)", "f(-x, (y + 1))", "(-x).min(y + 1)"),
        ("$a < $b", "f(x as u8, y as u8)", "(x as u8) < y as u8"),
        ("$a($b)", "f(self.call, y)", "(self.call)(y)"),
        ("$a &$b", "f(x, &y)", "x &(&y)"),
        ("if $a { $b }", "f(x == S {}, y)", "if (x == S {}) { y }"),
        ("$a + $b", "f(|| 1, || 2)", "(|| 1) + || 2"),
    ] {
        check("f($a, $b)", replace, code, &[expected]);
    }
}

#[test]
fn a_hole_stands_for_the_syntax_of_its_place() {
    check("$a.$m(0)", "$a.$m(1)", "v.get(0)", &["v.get(1)"]);
    check(
        "$a as $t",
        "<$t>::from($a)",
        "x as m::T",
        &["<m::T>::from(x)"],
    );
    check(
        "let $p = $v?;",
        "let $p = $v.unwrap();",
        "let (a, b) = f()?;",
        &["let (a, b) = f().unwrap();"],
    );
    check(
        "if $c { $then }",
        "{ $then }",
        "if a { b(); c(); }",
        &["{ b(); c(); }"],
    );
    check(
        "if $c { $then }",
        "$then",
        "if a { b(); c(); }",
        &["{ b(); c(); }"],
    );
    check(
        "vec![$a; $n]",
        "vec![$a; $n * 2]",
        "g(vec![0; n + 1])",
        &["vec![0; (n + 1) * 2]"],
    );
}

#[test]
fn statements_match_with_their_semicolon() {
    check("$a.commit();", "", "t.commit(); t.commit()", &[""]);
    check("$a.commit();", "$a.abort()", "t.commit();", &["t.abort();"]);
    check(
        "ensure!($c);",
        "let _ = $c;",
        "ensure!(a < b);",
        &["let _ = a < b;"],
    );
    check(
        "ensure!($c)",
        "drop($c)",
        "ensure!(a); ensure!(b)",
        &["drop(a)", "drop(b)"],
    );
}

#[test]
fn a_result_is_whole_only_where_the_parser_says_so() {
    assert!(stays_whole("a + ", "b * c", ";"));
    assert!(!stays_whole("a * ", "b + c", ";"));
    assert!(!stays_whole("", "if a { b } else { c }", " - 1"));
}

fn text() -> impl Strategy<Value = String> {
    let words = "$a $b $ $r#a $_ f x 1 1. 'a \"é\" + - & < = . .. , ; : :: ! ? | # ( ) () ($a) ($a,$b) \
                 { } {$b} [] #[a] let if as _ // /* .f() m!($a)";
    let word = prop::sample::select(Vec::from_iter(words.split(' ')));
    let rust = prop::collection::vec(word, 0..6).prop_map(|words| words.join(" "));
    prop_oneof![1 => any::<String>(), 6 => rust]
}

proptest! {
    #![proptest_config(Config {
        cases: 3000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    })]

    #[test]
    fn any_text_is_a_pattern_or_a_mistake_inside_it(text in text()) {
        let code = "f(x + 1, -x); x.f(); (x, 1); m!(x); let x = &x;";
        let call = Find::parse("f($a, $b)").unwrap();
        match Find::parse(&text) {
            Ok(find) => drop(rewrites(&find, &Replace::parse("other", &find).unwrap(), code)),
            Err(mistake) => prop_assert!(text.get(mistake.span.range()).is_some()),
        }
        match Replace::parse(&text, &call) {
            Ok(replace) => {
                let filled = rewrites(&call, &replace, code);
                prop_assert_eq!(filled.len(), 1);
                prop_assert!(!filled[0].contains('$') || text.contains(['"', '/', '#']));
            }
            Err(mistake) => prop_assert!(text.get(mistake.span.range()).is_some()),
        }
    }
}
