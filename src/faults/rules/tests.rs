use super::sample_rules;

/// Each rule as `id: text`.
fn defined(config: &str, spec: &str) -> Vec<String> {
    let book = sample_rules(config, &[("a.md", spec)]).unwrap();
    let rules = book.rules.iter();
    rules
        .map(|rule| format!("{}: {}", rule.id, rule.text))
        .collect()
}

/// Each mention as `id kind item`, and then each unknown tag as `id? nearest`.
fn named(path: &str, text: &str) -> Vec<String> {
    let spec = "- K1: a\n- K4: b\n- K18: c\n- GR-R03: d\n- R03: e\n\nr[auth.login]\nf";
    let book = sample_rules("", &[("a.md", spec), (path, text)]).unwrap();
    let mut named = Vec::new();
    for rule in &book.rules {
        for mention in &rule.mentions {
            let item = mention.item.as_ref();
            let unused = if item.is_some_and(|item| item.only_tests_use) {
                "!"
            } else {
                ""
            };
            let item = item.map_or("file", |item| &item.path);
            named.push(format!("{} {:?} {item}{unused}", rule.id, mention.kind));
        }
    }
    let unknown = book.specs.unknown_tags.into_iter();
    named.extend(unknown.map(|tag| format!("{}? {}", tag.id, tag.nearest.unwrap())));
    named
}

#[test]
fn rules_are_read_as_people_write_them() {
    let cases: &[(&str, &[&str])] = &[
        (
            "## K9 Totals\n\nThey add up.\n\nMore.",
            &["K9: Totals. They add up."],
        ),
        ("## K9\n## K10: B\n- K11 c", &["K9: ", "K10: B", "K11: c"]),
        (
            "- AM-7: one\n  two\n- AM-1b. three",
            &["AM-7: one two", "AM-1b: three"],
        ),
        (
            "1. **GR-R03** – a\n\n2. `REQ-1.2` b",
            &["GR-R03: a", "REQ-1.2: b"],
        ),
        ("- [x] [K1] a\n  - (K18) b", &["K1: a", "K18: b"]),
        (
            "| K0 | x |\n|-|-|\n| K1 | a |\n| **K2** | b |",
            &["K1: a", "K2: b"],
        ),
        (
            "**K1.** One.\n**K2** Two.\n\nProse.",
            &["K1: One.", "K2: Two."],
        ),
        ("<a id=\"k1\"></a> **K1: One** a", &["K1: One a"]),
        (
            "r[auth.login]\nYou log in.\n\n> r[auth.out+2]\n>\n> Bye.",
            &["auth.login: You log in.", "auth.out: Bye."],
        ),
        ("# K1 a\r\n\r\n- K2 b\r\n  c\r\n", &["K1: a", "K2: b c"]),
        (
            "- ТР-1: сумма\n- K2：合計\n- K3合計",
            &["ТР-1: сумма", "K2: 合計", "K3: 合計"],
        ),
        ("- K9 applies here too\n\n## K9 Real", &["K9: Real"]),
    ];
    for (spec, expected) in cases {
        assert_eq!(&defined("", spec), expected, "{spec}");
    }
}

#[test]
fn a_mention_defines_nothing() {
    let mentions = [
        "K9 is in running text, see K9.",
        "- see K9\n- UTF-8 is used\n- SHA-256: a hash",
        "```\n- K9 a\nr[a.b]\n```\n\n    # K9",
        "- a\n  ```\n  K9 b\n  ```",
        "- [K9 Totals](#k9)",
        "- K9's twin\n- K9-style\n- K8, K9: both\n- K9ab",
        "<!--\n- K9 a\n-->",
        "`r[a.b]` is a marker, and so is r[c.d].\n\nr[impl a.b]",
    ];
    for mention in mentions {
        let spec = format!("---\nid: 1\nlist:\n- K7\n---\n\n**K1** One.\n\n{mention}");
        assert_eq!(defined("", &spec), ["K1: One."], "{mention}");
    }
}

#[test]
fn a_pattern_picks_whole_ids() {
    let spec = "- K1 a\n- K1.2 b\n- X1 c\n- §3 d";
    assert_eq!(defined(r"rule = '^K\d+$'", spec), ["K1: a"]);
    assert_eq!(defined(r"rule = '§\d|X\d'", spec), ["X1: c", "§3: d"]);
}

#[test]
fn rules_know_their_line_and_githubs_anchor() {
    let spec = "- K1 a\n# Größe & `x`\n- K2 b\n# Größe & `x`\n- K3 c";
    let book = sample_rules("", &[("a.md", spec)]).unwrap();
    let places = book
        .rules
        .iter()
        .map(|rule| (rule.line, rule.anchor.as_deref()));
    let expected = [(1, None), (3, Some("größe--x")), (5, Some("größe--x-1"))];
    assert_eq!(places.collect::<Vec<_>>(), expected);
}

#[test]
fn mistakes_are_errors_that_name_their_place() {
    let breaks = "[[fault]]\nname = 'f'\nbreaks = ['K13']";
    let cases = [
        (
            "",
            "\n## K12 again",
            "b.md:2: the rule K12 is defined twice, first at a.md:1",
        ),
        ("", "Only prose.", "the spec b.md defines no rule"),
        (
            "rule = 'K('",
            "",
            "mutants.toml:3: the `rule` pattern cannot be used: unclosed group",
        ),
        ("rule = 'K?'", "", "it matches empty text"),
        (
            r"rule = 'Q\d+'",
            "r[a.b]",
            "mutants.toml:3: the `rule` pattern matches no rule",
        ),
        (
            breaks,
            "- X7: b",
            "mutants.toml:4: `breaks` names K13, which no spec defines\nhelp: the nearest id is K12",
        ),
    ];
    for (config, spec, expected) in cases {
        let error = sample_rules(config, &[("a.md", "- K12: a"), ("b.md", spec)]).unwrap_err();
        assert!(error.contains(expected), "{error}");
    }
    assert!(sample_rules("", &[]).unwrap_err().contains("names no file"));
}

#[test]
fn tags_and_bare_ids_are_told_apart() {
    let cases: &[(&str, &[&str])] = &[
        ("/// covers: K1, K18.", &["K1 Covers f", "K18 Covers f"]),
        (
            "// Covers: `K1` (empty) and K4, unlike K18",
            &["K1 Covers f", "K4 Covers f", "K18 Bare f"],
        ),
        (
            "/// implements: K1,\r\n/// K4\r\n/// K18 is other",
            &["K1 Implements f", "K4 Implements f", "K18 Bare f"],
        ),
        (
            "// r[impl auth.login+2] r[verify K4]",
            &["K4 Covers f", "auth.login Implements f"],
        ),
        (
            "/* GR-R03, 見K18を, auth.login. */",
            &["K18 Bare f", "GR-R03 Bare f", "auth.login Bare f"],
        ),
        (
            "// K180 K1b K1.2 OK1 r[i] covers: the rest; implements: UTF-8",
            &[],
        ),
        ("const S: &str = \"// covers: K1\";", &[]),
        (
            "// covers: K19, k4, K1",
            &["K1 Covers f", "K19? K18", "k4? K4"],
        ),
        ("// r[verify auth.logn]", &["auth.logn? auth.login"]),
    ];
    for (comment, expected) in cases {
        let source = format!("\u{feff}{comment}\nfn f() {{}}");
        assert_eq!(&named("src/lib.rs", &source), expected, "{comment}");
    }
}

#[test]
fn other_files_list_their_tags_in_their_own_ways() {
    for text in [
        "covers: [K1, 'K4']\nK18: x",
        "covers:\r\n  - K1 # why\r\n  - K4\r\nnote: K18",
        "{\"covers\": [\n \"K1\",\n \"K4\"\n], \"K18\": 1}",
    ] {
        let expected = ["K1 Covers file", "K4 Covers file", "K18 Bare file"];
        assert_eq!(named("a.yaml", text), expected, "{text}");
    }
}

#[test]
fn a_comment_speaks_of_the_item_below_or_around_it() {
    let cases = [
        ("//! K1\nfn f() {}", "file"),
        ("mod m {\n//! K1\nfn f() {} }", "m"),
        ("impl T {\n// K1\n\n#[inline]\nfn f() {} }", "T::f"),
        ("fn f() {\n// K1\nconst C: u8 = 1; }\nfn g() {}", "f"),
        ("fn f() {} // K1\nfn g() {}", "f"),
        ("// K1\nuse a::b;\nfn f() {}", "file"),
        (
            "mod m { proptest! { fn f() {}\n/// K1\n#[test] fn g(a in 0..1) { {} } } }",
            "m::g",
        ),
        ("// K1\nfn broken(, {}", "broken"),
    ];
    for (source, item) in cases {
        assert_eq!(
            named("src/lib.rs", source),
            [format!("K1 Bare {item}")],
            "{source}"
        );
    }
}

#[test]
fn an_item_that_only_tests_use_is_marked() {
    let ledger =
        "/// implements: K1\npub struct Ledger;\nimpl Ledger { fn new() -> Ledger { Ledger } }";
    let function = "/// implements: K1\npub fn total() {}";
    let test = "#[test] fn t() { Ledger::new(); total(); }";
    let cases = [
        (format!("{ledger} pub use self::Ledger; {test}"), "Ledger!"),
        (
            format!("{ledger} fn open() {{ Ledger::new(); }} {test}"),
            "Ledger",
        ),
        (ledger.to_owned(), "Ledger"),
        (format!("{ledger} use self::Ledger::*; {test}"), "Ledger"),
        (format!("{function} /* total */ {test}"), "total!"),
        (
            format!("{function} impl A {{ fn total() {{ total() }} }} {test}"),
            "total",
        ),
    ];
    for (source, item) in cases {
        assert_eq!(
            named("src/lib.rs", &source),
            [format!("K1 Implements {item}")],
            "{source}"
        );
    }
}
