use super::*;
use crate::model::{Cause, Claims, Compiled};

#[test]
fn find_matches_whole_tokens_whatever_the_formatting() {
    for (code, find, expected) in [
        ("a && b & c", "&", "a && b @ c"),
        ("a && b & c", "&&", "a @ b & c"),
        ("a & &b && c", "&&", "a & &b @ c"),
        (
            "|a| -> bool { a >= b || a >> 1 > c }",
            ">",
            "|a| -> bool { a >= b || a >> 1 @ c }",
        ),
        ("let a: Vec<Vec<u8>> = b;", "Vec<u8>", "let a: Vec<@> = b;"),
        (
            "let a: Vec<Vec<u8>>= b;",
            "Vec < Vec < u8 > > =",
            "let a: @ b;",
        ),
        ("a * 20 * 2.5\r\n\t* 2", "* 2", "a * 20 * 2.5\r\n\t@"),
        ("länge\t*\tmaß + maße", "länge*maß", "@ + maße"),
        ("a /* one */ + // two\n b", "a + b // three", "@"),
        (
            "/* a+b */ g(\"a+b\", r#\"\"a+b\"#, '\"', a+b)",
            "a + b",
            "/* a+b */ g(\"a+b\", r#\"\"a+b\"#, '\"', @)",
        ),
        ("if g(a) { b } else { c }", ") { b } else {", "if g(a@ c }"),
        ("g(\n    a,\n    b,\n)", "g(a, b)", "@"),
        ("g(a, b)", "g(a, b,)", "@"),
        ("g(\"a\r\nb\")", "\"a\nb\"", "g(@)"),
        ("a.0.1 + 0.1", ".0", "a@.1 + 0.1"),
        ("m!(a ~ [b - 1])", "b - 1", "m!(a ~ [@])"),
    ] {
        let project = library(&format!("\u{feff}fn f() {{ {code} }}"));
        let keys = format!(
            "in = 'f'\nfind = {}\nreplace = '@'",
            toml::Value::from(find)
        );
        assert_eq!(
            patched(&project, &fault(&project, &keys)),
            format!("\u{feff}fn f() {{ {expected} }}")
        );
    }
}

#[test]
fn each_kind_of_edit_gives_its_text() {
    let project = library("fn f() { a - b;\n g(a) }");
    for (keys, expected) in [
        ("find = 'b' ; replace = 'c + d'", "a - c + d;\n g(a) "),
        ("find = 'a - b;' ; replace = ''", "\n g(a) "),
        ("find = 'g' ; before = 'return'", "a - b;\n return g(a) "),
        ("find = 'b' ; after = 'as u8'", "a - b as u8;\n g(a) "),
        (
            "find = 'b' ; before = 'h(' ; after = ')'",
            "a - h(b);\n g(a) ",
        ),
        (
            "find = 'a' ; within = 'g(a)' ; replace = 'c'",
            "a - b;\n g(c) ",
        ),
        (
            "find = 'a' ; line = 1 ; file = './src/lib.rs' ; replace = 'c'",
            "c - b;\n g(a) ",
        ),
        ("in = 'f' ; body = '0'", "0 "),
        ("file = 'src/lib.rs' ; line = 2 ; body = ' 0 '", "0 "),
        (
            "in = 'f' ; edit = [{ find = 'g', replace = 'h' }, { find = '-', replace = '+' }]",
            "a + b;\n h(a) ",
        ),
    ] {
        assert_eq!(
            patched(&project, &fault(&project, keys)),
            format!("fn f() {{ {expected}}}")
        );
    }
    let commented = fault(&project, "in = 'f' ; body = '0 // none'");
    assert_eq!(patched(&project, &commented), "fn f() {\n0 // none\n}");
}

#[test]
fn edits_reach_other_files_and_data_keeps_its_line_ends() {
    let project = project(&[
        ("src/lib.rs", "const N: u8 = 1;"),
        ("data/rates.csv", "// a,1\r\nb,2\r\n"),
    ]);
    let keys = r#"in = 'N' ; [[fault.edit]] ; find = '1' ; replace = '2'
        [[fault.edit]] ; file = 'data/rates.csv' ; find = "1\nb" ; replace = "3\nc""#;
    let fault = fault(&project, keys);
    assert_eq!(
        patched(&project, &fault),
        "// a,3\r\nc,2\r\n|const N: u8 = 2;"
    );
    assert_eq!(
        (fault.file.as_str(), fault.function.as_deref()),
        ("src/lib.rs", Some("N"))
    );
}

const ITEMS: &str = "fn f() { 0 }
mod inner { fn f() { 0 } }
impl<T> Grid<T> { fn f() { 0 } }
impl<T> fmt::Display for Grid<T> { fn f() { 0 } fn g() { 0 } }
impl From<u8> for Cell { fn from() { 0 } }
impl From<Vec<u8>> for Cell { fn from() { 0 } }
impl Id<u8> { fn r#type() { 0 } }
impl Id<u16> { fn r#type() { 0 } }
impl<'a> IntoIterator for &'a Cell { fn into_iter() { 0 } }
static LIMIT: u8 = 0;
macro_rules! zero { () => { 0 } }
#[cfg(windows)] fn twin() { 0 }
#[cfg(unix)] fn twin() { 0 }
#[cfg(windows)] fn alone() { 0 }
#[cfg(test)] mod tests { fn helper() { 0 } }
trait Shape { fn area() { 0 } }";

#[test]
fn in_is_the_end_of_an_items_path() {
    let project = project(&[("src/lib.rs", ITEMS), ("src/store/disk.rs", "fn f() { 0 }")]);
    for (item, expected) in [
        ("crate::f", "src/lib.rs:1"),
        ("inner::f", "src/lib.rs:2"),
        ("inner", "src/lib.rs:2"),
        ("Grid::f", "src/lib.rs:3"),
        ("<Grid as Display>::f", "src/lib.rs:4"),
        ("<Grid<T> as std::fmt::Display>::g", "src/lib.rs:4"),
        ("Grid::g", "src/lib.rs:4"),
        ("<Cell as From<u8>>::from", "src/lib.rs:5"),
        ("<Cell as From<Vec<u8>>>::from", "src/lib.rs:6"),
        ("Id<u16>::type", "src/lib.rs:8"),
        ("<&Cell as IntoIterator>::into_iter", "src/lib.rs:9"),
        ("LIMIT", "src/lib.rs:10"),
        ("zero!", "src/lib.rs:11"),
        ("twin", "src/lib.rs:13"),
        ("alone", "src/lib.rs:14"),
        ("tests::helper", "src/lib.rs:15"),
        ("Shape::area", "src/lib.rs:16"),
        ("disk::f", "src/store/disk.rs:1"),
        ("demo::store::disk::f", "src/store/disk.rs:1"),
    ] {
        let fault = fault(
            &project,
            &format!("in = '{item}' ; find = '0' ; replace = '1'"),
        );
        let line = project
            .file(&fault.file)
            .unwrap()
            .text
            .line_of(fault.span.start);
        assert_eq!(format!("{}:{line}", fault.file), expected, "{item}");
        assert_eq!(fault.in_macro_body, item == "zero!");
        assert_eq!(fault.compiled == Compiled::No, item == "alone");
    }
}

#[test]
fn a_fault_is_not_compiled_only_if_it_cannot_change_the_build() {
    let project = library("#[cfg(windows)] fn f() { a }\n#[cfg(unix)] fn f() { b }");
    for (keys, expected) in [
        (
            "in = 'f' ; cfg = 'windows' ; find = 'a' ; replace = 'c'",
            Compiled::No,
        ),
        ("in = 'f' ; line = 1 ; body = 'c'", Compiled::No),
        ("find = 'windows' ; replace = 'unix'", Compiled::Maybe),
        (
            "edit = [{ find = 'a', replace = 'c' }, { find = 'b', replace = 'c' }]",
            Compiled::Yes,
        ),
    ] {
        assert_eq!(fault(&project, keys).compiled, expected, "{keys}");
    }
}

#[test]
fn each_makes_faults_whose_ids_outlive_edits_elsewhere() {
    let keys = "file = 'src/lib.rs' ; find = '+' ; replace = '-' ; each = true";
    let project = library("fn f() { a + b + c }");
    let faults = resolve(&project, keys).unwrap();
    let seen: Vec<_> = faults
        .iter()
        .map(|it| format!("{}: {}", it.name, patched(&project, it)))
        .collect();
    assert_eq!(
        seen,
        [
            "x (match 1 in f): fn f() { a - b + c }",
            "x (match 2 in f): fn f() { a + b - c }"
        ]
    );
    assert_ne!(faults[0].id, faults[1].id);

    let later = resolve(&library("fn e() { 1 + 1 }\nfn f() { a + b + c }"), keys).unwrap();
    assert_eq!([&later[1].id, &later[2].id], [&faults[0].id, &faults[1].id]);
    assert_eq!(faults[0].id.len(), 10);
}

#[test]
fn claims_are_handed_on() {
    let keys = "in = 'f' ; body = '1' ; campaign = 'sums' ; breaks = ['K4'] ; killed_by = ['a'] ; spares = ['b']
        cause = 'hang' ; cfg = 'all(unix, not(feature = \"x\"), true)'";
    let expected = Claims {
        campaign: Some("sums".into()),
        breaks: vec!["K4".into()],
        killed_by: vec!["a".into()],
        spares: vec!["b".into()],
        equivalent: None,
        cause: Some(Cause::Hang),
        cfg: Some("all(unix, not(feature = \"x\"), true)".into()),
    };
    assert_eq!(fault(&library("fn f() {}"), keys).claims, Some(expected));
}
