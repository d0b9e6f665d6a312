use super::*;
use crate::faults::as_named;
use crate::model::Edit;

/// The table for these edits of `src/lib.rs`, once it is known to give the same text.
pub(super) fn round_trip(project: &Project, edits: &[(Span, &str)]) -> String {
    let edit = |&(span, new): &(Span, &str)| Edit {
        file: "src/lib.rs".into(),
        span,
        replacement: new.to_owned(),
    };
    let mut original = fault(&library("fn f() {}"), "body = '0'");
    original.edits = edits.iter().map(edit).collect();
    let table = as_named(project, &original);
    let pasted =
        resolve_all(project, &table).unwrap_or_else(|problems| panic!("{table}{problems}"));
    assert_eq!(
        patched(project, &pasted[0]),
        patched(project, &original),
        "{table}"
    );
    table
}

#[test]
fn a_quoted_fault_is_short_and_gives_the_same_text() {
    // `«old»` marks each edit.
    for (marked, new, expected) in [
        (
            "fn f() { a «+» b }",
            &["-"][..],
            r#"in = "f" ; find = "a + b" ; replace = "a - b""#,
        ),
        (
            "fn f() { a + a «+» a + a }",
            &["-"],
            r#"in = "f" ; find = "+ a + a +" ; replace = "+ a - a +""#,
        ),
        (
            "fn f() { a - «»b «*» c«» }",
            &["(", "+", ")"],
            r#"in = "f" ; find = "b * c" ; replace = "(b + c)""#,
        ),
        ("fn f() { «g(); h()» }", &["0"], r#"in = "f" ; body = "0""#),
        (
            "impl A {\r\n    fn f() {\r\n        «g();\r\n        h()»\r\n    }\r\n}",
            &["0"],
            r#"in = "A::f" ; body = "0""#,
        ),
        (
            "fn f() {\n\t// Why.\n\t«g()»\n}",
            &["0"],
            r#"in = "f" ; body = """ ; // Why. ; 0""""#,
        ),
        (
            "fn f() { a..«=»b }",
            &[""],
            r#"in = "f" ; find = "a..=b" ; replace = "a..b""#,
        ),
        (
            "fn f() { a; «g(); »b }",
            &[""],
            r#"in = "f" ; find = "g(); b" ; replace = "b""#,
        ),
        (
            "impl A for B { fn f() { «!»c } }",
            &[""],
            r#"in = "<B as A>::f" ; find = "{ !c" ; replace = "{ c""#,
        ),
        (
            "mod m { fn f() { «ready»; } }\nfn f() { ready; }",
            &["0"],
            r#"in = "m::f" ; find = "ready" ; replace = "0""#,
        ),
        (
            "mod m { fn f() { ready; } }\nfn f() { «ready»; }",
            &["0"],
            r#"in = "crate::f" ; find = "ready" ; replace = "0""#,
        ),
        (
            "m! { ready\n«ready» }",
            &["0"],
            r#"file = "src/lib.rs" ; line = 2 ; find = "ready" ; replace = "0""#,
        ),
    ] {
        let (mut source, mut edits) = (String::new(), Vec::new());
        for (index, part) in marked.split(['«', '»']).enumerate() {
            if index % 2 == 1 {
                edits.push((
                    Span::new(source.len(), source.len() + part.len()),
                    new[index / 2],
                ));
            }
            source += part;
        }
        let table = round_trip(&library(&source), &edits);
        assert_eq!(
            table.lines().skip(2).collect::<Vec<_>>().join(" ; "),
            expected
        );
    }
}

#[test]
fn a_fault_in_two_files_is_quoted_as_two_edits() {
    let project = project(&[
        ("src/lib.rs", "const N: u8 = 1;"),
        ("rates.csv", "a,1\r\nb,1\r\n"),
    ]);
    let original = fault(
        &project,
        "edit = [{ find = '1', replace = '2' }, { file = 'rates.csv', find = 'b', replace = 'c' }]",
    );
    let pasted = resolve_all(&project, &as_named(&project, &original)).unwrap();
    assert_eq!(
        patched(&project, &pasted[0]),
        "a,1\r\nc,1\r\n|const N: u8 = 2;"
    );
}
