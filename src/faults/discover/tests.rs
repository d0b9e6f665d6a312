use super::*;
use crate::faults::harness::{config, discovered, patched};
use crate::faults::sample::project;
use crate::model::{Compiled, FileStatus, Role};

fn discover_in(source: &str, toml: &str, families: &[&str]) -> Result<Vec<Fault>, Problems> {
    let families: Vec<String> = families.iter().map(|&name| name.to_owned()).collect();
    let project = project(&[("src/lib.rs", source)]);
    discover(&project, &config(toml), Some(&families)).map(|found| found.faults)
}

/// `LINE:COLUMN: NAME` of the faults of `classic` that are not excluded.
fn listed(source: &str, toml: &str) -> Vec<String> {
    let text = crate::model::Text::new(source);
    let faults = discover_in(source, toml, &["classic"]).unwrap().into_iter();
    let line = |fault: Fault| {
        let at = text.position(fault.span.start);
        format!("{}:{}: {}", at.line, at.column, fault.name)
    };
    faults
        .filter(|fault| fault.excluded.is_none())
        .map(line)
        .collect()
}

/// Why the first fault whose name holds `name` is excluded.
fn reason(source: &str, toml: &str, name: &str) -> Option<String> {
    let found = discover(&project(&[("src/lib.rs", source)]), &config(toml), None).unwrap();
    let fault = found
        .faults
        .into_iter()
        .find(|fault| fault.name.contains(name));
    fault
        .unwrap_or_else(|| panic!("no `{name}` in `{source}`"))
        .excluded
}

#[test]
fn classic_names_and_places_are_those_of_cargo_mutants() {
    let source = "\u{feff}const A: u8 = 1 << 2;\r
mod r#m { impl<'a> Add<&'a T> for &'a mut S<T> { fn add() -> Result<&mut [()], E> {\r
    /* é */ match x { (A, _) | B { c: 1..=2 } => S::<T> { a, ..b }, _ => g() } } } }";
    let add = "m::<impl Add<&'a T> for &'a mut S<T>>::add";
    let body = format!("3:13: replace {add} -> Result<&mut[()], E> with");
    let expected = [
        "1:17: replace << with >>".to_owned(),
        format!("{body} Ok(Vec::leak(Vec::new()))"),
        format!("{body} Ok(Vec::leak(vec![()]))"),
        format!("{body} Err(E::New(a +1, K{{k: ::K}}))"),
        format!("3:23: delete match arm (A, _) | B{{c:1..= 2}} in {add}"),
        format!("3:59: delete field a from struct S::<T> expression in {add}"),
    ];
    assert_eq!(
        listed(
            source,
            "generate.error_values = ['E::New(a + 1, K { k: ::K })']"
        ),
        expected
    );
}

#[test]
fn other_families_reach_what_classic_spares() {
    let faults = discovered("impl S { fn new() -> S { g(a + b); S } } unsafe fn u() { g(); }");
    let names: Vec<&str> = faults.iter().map(|fault| fault.name.as_str()).collect();
    assert_eq!(
        names,
        [
            "delete statement g(a + b) in S::new",
            "delete statement g() in u"
        ]
    );
}

#[test]
fn test_code_gets_nothing_and_code_that_is_off_is_marked() {
    let source = "#[cfg(all(test, unix))] fn a() { g() } #[tokio::test] fn b() { g() }
        #[cfg(windows)] fn c() { g() }
        fn d() { #[cfg(windows)] g(); #[cfg(test)] g(1); }
        cfg_if! { if #[cfg(windows)] { fn e() { g() } } else { fn e() { g() } } }";
    let faults = discovered(source);
    let found: Vec<_> = faults
        .iter()
        .map(|fault| (fault.name.as_str(), fault.compiled))
        .collect();
    let expected = [
        ("replace c with ()", Compiled::No),
        ("replace d with ()", Compiled::Yes),
        ("delete statement #[cfg(windows)] g() in d", Compiled::No),
        ("replace e with ()", Compiled::No),
        ("replace e with ()", Compiled::Yes),
    ];
    assert_eq!(found, expected);
}

#[test]
fn filters_and_skips_give_their_reasons() {
    let table = format!("const T: [u8; 17] = [{}1 << 2];", "7, ".repeat(16));
    for (source, name, expected) in [
        (
            "fn f() { log::info!(\"{}\", a + b); }",
            "+ with -",
            Some("logging"),
        ),
        (
            "fn f() { if loud { debug!(\"x\"); } }",
            "loud with true",
            Some("logging"),
        ),
        ("fn f() { if a < b { debug!(\"x\"); } }", "< with >", None),
        (
            "fn f() { if send() { debug!(\"x\"); } }",
            "send() with true",
            None,
        ),
        (
            "fn f() { Vec::with_capacity(a + b) }",
            "+ with -",
            Some("capacity hint"),
        ),
        (
            "fn f() { v.reserve(len + 1); }",
            "delete statement",
            Some("capacity hint"),
        ),
        ("fn f() { v.reserve(len + 1); }", "+ with -", None),
        ("fn f() { hall.reserve(seat); }", "delete statement", None),
        ("fn f() { Err(error!(a + b)) }", "+ with -", None),
        ("fn reserve() { v.reserve(len); }", "delete statement", None),
        (
            "fn f() { debug_assert!(a < b); }",
            "< with >",
            Some("debug assertion"),
        ),
        ("fn f() { assert!(a < b); }", "< with >", None),
        ("fn f() -> bool { true }", "with true", Some("no-op")),
        (&table, "7 with 8", Some("table")),
        (&table, "<< with >>", None),
        (
            "#[cfg_attr(test, mutants::skip)] impl S { fn f() { g() } }",
            "S::f",
            Some("marked"),
        ),
        (
            "#![mutants::skip] fn f() { g() }",
            "replace f",
            Some("marked"),
        ),
        (
            "fn f() { #[mutants::skip] g(a + b); }",
            "+ with -",
            Some("marked"),
        ),
        ("fn f() { #[mutants::skip] g(a + b); }", "replace f", None),
        (
            "fn f() { g(#[mutants::skip] h(), a + b) }",
            "+ with -",
            None,
        ),
        (
            "/// A.\n// touchstone: skip slow\n#[inline]\nfn f() { g() }",
            "replace f",
            Some("skip comment: slow"),
        ),
        (
            "//\u{a0}touchstone:\u{a0}skip\u{a0}slow\nfn f() { g() }",
            "replace f",
            Some("skip comment: slow"),
        ),
        (
            "#[inline]\nfn f() { // touchstone: skip slow\n g() }",
            "replace f",
            Some("skip comment"),
        ),
        (
            "fn f() {\n g(); // touchstone: skip slow\n h();\n}",
            "statement g",
            Some("skip comment"),
        ),
        (
            "fn f() {\n g(); // touchstone: skip slow\n h();\n}",
            "statement h",
            None,
        ),
        (
            "fn f() {\n // touchstone: skip slow\n g();\n h();\n}",
            "statement g",
            Some("skip comment"),
        ),
        (
            "fn f() {\n // touchstone: skip slow\n g();\n h();\n}",
            "replace f",
            None,
        ),
        (
            "/// // touchstone: skip\nfn f() { g(\"// touchstone: skip\") }",
            "replace f",
            None,
        ),
    ] {
        let reason = reason(source, "", name);
        let begins = reason
            .as_ref()
            .zip(expected)
            .map(|(reason, start)| reason.starts_with(start));
        assert!(
            begins.unwrap_or(reason.is_none() && expected.is_none()),
            "{source}: {name}: {reason:?}"
        );
    }
}

#[test]
fn the_config_excludes_by_call_file_and_name() {
    let source = "fn f() { a::wait::<T>(a + b) }";
    for (setting, excluded) in [
        ("skip_calls = ['wait']", true),
        ("files = ['main.rs']", true),
        ("files = ['lib.rs']", false),
        ("exclude_files = ['src']", true),
        ("names = ['^src/lib.rs:1:25: replace']", false),
        ("names = ['delete']", true),
        ("exclude_names = ['with - in f$']", true),
    ] {
        let reason = reason(source, &format!("generate.{setting}"), "+ with -");
        let key = reason
            .as_deref()
            .and_then(|reason| reason.split(':').next());
        assert_eq!(
            key,
            setting.split(' ').next().filter(|_| excluded),
            "{setting}"
        );
    }
}

#[test]
fn mistakes_are_errors_that_name_the_cause() {
    for (source, toml, family, expected) in [
        ("", "", "clasic", "did you mean `classic`?"),
        (
            "",
            "generate.error_values = ['a b']",
            "classic",
            "`a b` is not an expression",
        ),
        (
            "\n// touchstone: skip\nfn f() {}",
            "",
            "classic",
            "src/lib.rs:2: a skip comment needs a reason",
        ),
        (
            "fn f() {\n// touchstone: skip why\n}",
            "",
            "classic",
            "marks no code",
        ),
    ] {
        let message = discover_in(source, toml, &[family])
            .unwrap_err()
            .to_string();
        assert!(message.contains(expected), "{message}");
    }
}

#[test]
fn one_patch_is_one_fault_with_one_id_under_any_selection() {
    let source = "fn f() -> u8 { 2 }";
    let find = |families: &[&str]| {
        let mut faults = discover_in(source, "", families).unwrap();
        faults.retain(|fault| patched(source, fault) == "fn f() -> u8 { 1 }");
        assert_eq!(faults.len(), 1);
        faults.remove(0)
    };
    let (both, alone) = (find(&["bound", "classic"]), find(&["bound"]));
    assert_eq!(
        (both.family.as_str(), &both.also_in[..]),
        ("classic", &["bound".to_owned()][..])
    );
    assert_eq!(
        (alone.name.as_str(), alone.also_in.len()),
        ("replace 2 with 1 in f", 0)
    );
    assert_eq!(both.id, alone.id);
}

#[test]
fn a_generated_fault_merges_into_each_named_twin() {
    let named = |name| {
        format!(
            "[[fault]]\nname = '{name}'\nin = 'f'\nfind = 'a == b'\nreplace = 'a /* not */ != b'\n"
        )
    };
    let toml = named("one") + &named("two");
    let faults = discover_in("fn f() { a == b }", &toml, &["named", "classic"]).unwrap();
    let found: Vec<_> = faults
        .iter()
        .map(|fault| (fault.name.as_str(), fault.also_in.join(",")))
        .collect();
    let classic = || "classic".to_owned();
    assert_eq!(
        found,
        [
            ("one", classic()),
            ("two", classic()),
            ("replace f with ()", String::new())
        ]
    );
}

#[test]
fn conditions_run_from_the_outside_in() {
    let faults =
        discovered("fn f() { if a {} else { while b { match c { Some(_) if d => !e } } } }");
    let conditions = &faults.last().unwrap().conditions;
    assert_eq!(
        conditions,
        &["else of if a", "while b", "match c: Some(_) if d"]
    );
}

#[test]
fn every_file_is_accounted_for() {
    let code = "fn f() { g() }";
    let lib = "#[mutants::skip] mod skipped;\nmacro_rules! m {\n () => {\n\n ~ }\n}\nfn f() { env!(\"A\") }";
    let mut project = project(&[
        ("src/broken.rs", "fn ("),
        ("src/empty.rs", "struct S;"),
        ("src/lib.rs", lib),
        ("src/off.rs", code),
        ("src/orphan.rs", code),
        ("src/other.rs", code),
        ("src/skipped/inner.rs", code),
        ("tests/it.rs", code),
    ]);
    project.files[3].compiled = Compiled::No;
    project.files[4].role = Role::Orphan;
    project.files[5].selected = false;
    let found = discover(&project, &config(""), None).unwrap();

    use FileStatus::*;
    let statuses: Vec<_> = found.files.iter().map(|file| file.status).collect();
    assert_eq!(
        statuses,
        [
            Unparsed,
            NoFaults,
            Mutated,
            NotCompiled,
            Orphan,
            Excluded,
            Excluded,
            Test
        ]
    );
    assert_eq!(found.files[2].lines_in_macros, Some(1));
    let faults: Vec<_> = found
        .faults
        .iter()
        .map(|it| (it.file.as_str(), it.excluded.is_some()))
        .collect();
    assert_eq!(
        faults,
        [
            ("src/lib.rs", false),
            ("src/off.rs", false),
            ("src/skipped/inner.rs", true)
        ]
    );
}

#[test]
fn no_fault_cuts_a_repetition_or_leaves_it_with_nothing_to_repeat() {
    let source = "macro_rules! m { ($once:expr, $($n:expr),*) => {
        fn f() { $( add($n); )* $( one($once); two($n); )* let _ = 0 $(+ $n)*; }
    } }";
    let faults = crate::faults::harness::discovered(source);
    let names = Vec::from_iter(faults.iter().map(|it| &*it.name));
    assert_eq!(
        names,
        [
            "replace m!::f with ()",
            "delete statement one($once) in m!::f",
            "replace 0 with 1 in m!::f"
        ]
    );
    let body = crate::faults::harness::patched(source, &faults[0]);
    assert!(body.contains("fn f() { () }"), "{body}");
}
