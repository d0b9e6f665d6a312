use super::*;
use crate::faults::sample::project;
use crate::model::CheckSyntax;

/// Each check as its kind and text, with `^` at an inner anchor and brackets around what a probe wraps.
fn found(project: &Project) -> Vec<String> {
    let config = toml::from_str("tests.assertion_macros = ['must_*', 'my::holds!']").unwrap();
    let describe = |check: Check| {
        let text = &project.file(&check.file).unwrap().text;
        let mut marks = match check.syntax {
            CheckSyntax::Macro { path, arguments } => vec![
                (path.start, '‹'),
                (path.end, '›'),
                (arguments.start, '‹'),
                (arguments.end, '›'),
            ],
            CheckSyntax::Postfix {
                operand,
                is_place: true,
            } => vec![(operand.start, '«'), (operand.end, '»')],
            CheckSyntax::Postfix {
                operand,
                is_place: false,
            } => vec![(operand.start, '‹'), (operand.end, '›')],
            CheckSyntax::Opaque => Vec::new(),
        };
        marks.extend(Some((check.anchor, '^')).filter(|_| check.anchor != check.span.start));
        let mut marked = text[check.span].to_owned();
        for (offset, mark) in marks.into_iter().rev() {
            marked.insert(offset - check.span.start, mark);
        }
        format!("{:?} {marked}", check.kind)
    };
    checks(project, &config).into_iter().map(describe).collect()
}

#[track_caller]
fn check(body: &str, expected: &[&str]) {
    let source = format!("\u{feff}// ä\r\n#[test] fn t() {{ {body} }}");
    let project = project(&[("tests/it.rs", &source)]);
    assert_eq!(project.files[0].role, Role::Test);
    assert_eq!(found(&project), expected);
}

#[test]
fn assertion_macros_are_told_by_name() {
    check(
        "assert!( a ); ::std::debug_assert_eq![a, b]",
        &[
            "Assert ‹assert›!(‹ a ›)",
            "Assert ‹::std::debug_assert_eq›![‹a, b›]",
        ],
    );
    check(
        "pretty::assert_eq!(a, b); prop_assert!{a}",
        &[
            "Macro ‹pretty::assert_eq›!(‹a, b›)",
            "Macro ‹prop_assert›!{‹a›}",
        ],
    );
    check(
        "must_be!(a); my::holds!(a); holds!(a);",
        &["Macro ‹must_be›!(‹a›)", "Macro ‹my::holds›!(‹a›)"],
    );
    check(
        "match a { _ => unreachable!() }",
        &["Panic ‹unreachable›!(‹›)"],
    );
    check(
        "println!(); const_assert!(a); expect![[]]; stringify!(a.unwrap()); quote!({ assert!(a) });",
        &[],
    );
}

#[test]
fn postfix_checks_know_their_operand() {
    check(
        "a.b.unwrap().expect(\"c\")",
        &[
            "Unwrap «a.b».^unwrap()",
            "Unwrap ‹a.b.unwrap()›.^expect(\"c\")",
        ],
    );
    check(
        "#[allow(x)] f().await?; -a[0]?",
        &["Try ‹f().await›^?", "Try «a[0]»^?"],
    );
    check("a.unwrap_or(b); a.expect(); a.unwrap(b);", &[]);
}

#[test]
fn a_question_mark_on_an_option_is_no_check() {
    check(
        "fn h() -> Option<u8> { a?; || -> R { b? }; c? }",
        &["Try «b»^?"],
    );
    check(
        "|| Some(a?); i.filter_map(|a| f(a?)); async { a?; None }; || Ok(b?)",
        &["Try «b»^?"],
    );
    check(
        "m! { fn h(a in b) -> Option<u8> { a? } fn i(a in b) -> Result<Option<u8>> { b? } }",
        &["Try «b»^?"],
    );
}

#[test]
fn arguments_of_known_macros_are_expressions() {
    check(
        "vec![a.unwrap(); b?]",
        &["Unwrap «a».^unwrap()", "Try «b»^?"],
    );
    check(
        "assert_snapshot!(a?, @\"\")",
        &["Macro ‹assert_snapshot›!(‹a?, @\"\"›)", "Try «a»^?"],
    );
    check(
        "matches!(a?, Some(b @ 1) if b.unwrap())",
        &["Try «a»^?", "Unwrap unwrap()"],
    );
}

#[test]
fn other_macros_are_read_as_tokens_around_their_blocks() {
    check(
        "proptest! { #[should_panic] fn p(a in s().unwrap()) { prop_assert!(a); a.unwrap(); } }",
        &[
            "ShouldPanic #[should_panic]",
            "Unwrap unwrap()",
            "Macro ‹prop_assert›!(‹a›)",
            "Unwrap «a».^unwrap()",
        ],
    );
    check(
        "cases!(a => std::assert!(b), c()?, T: ?Sized)",
        &["Assert ‹std::assert›!(‹b›)", "Try ?"],
    );
}

#[test]
fn the_checks_of_a_tests_own_macro_are_in_its_body() {
    check(
        "macro_rules! assert_ok { ($a:expr $(,)?) => { $crate::assert_it!($a); $a.unwrap() } } assert_ok!(a);",
        &["Macro ‹$crate::assert_it›!(‹$a›)", "Unwrap «$a».^unwrap()"],
    );
    check(
        "macro_rules! all { ($($a:expr)?) => { $(assert!($a);)? $assert!(); b.expect($c) } }",
        &["Assert ‹assert›!(‹$a›)", "Unwrap expect($c)"],
    );
    check(
        "assert!(a); macro_rules! assert { () => { std::assert!(b) } } assert!();",
        &["Assert ‹assert›!(‹a›)", "Assert ‹std::assert›!(‹b›)"],
    );
}

#[test]
fn a_macro_from_another_module_is_never_taken_for_stds() {
    let source = "#[cfg(test)] #[macro_use] mod m { macro_rules! assert { () => {} } macro_rules! check { () => {} } }
        #[test] fn t() { assert!(); check!(); }";
    assert_eq!(
        found(&project(&[("src/lib.rs", source)])),
        ["Macro ‹assert›!(‹›)"]
    );
}

#[test]
fn what_the_compiler_evaluates_gets_no_probe() {
    check(
        "const A: () = assert!(a); const { b.unwrap() }; static C: L = L::new(|| c.unwrap());",
        &["Unwrap «c».^unwrap()"],
    );
    check("const fn h() { assert!(a) }", &["Assert assert!(a)"]);
}

#[test]
fn the_arguments_of_any_known_wrapper_are_read_as_code() {
    check("smallvec![f().unwrap()]", &["Unwrap ‹f()›.^unwrap()"]);
}

#[test]
fn only_test_code_that_runs_has_checks() {
    let library = "fn f() { assert!(code) }
        #[cfg(test)] mod tests {
            fn helper() { assert!(helper) }
            #[cfg(windows)] fn off() { assert!(off) }
            #[test] #[should_panic(expected = \"a\")] fn t() {}
        }";
    let mut project = project(&[
        ("src/lib.rs", library),
        ("tests/it.rs", "fn h() { todo!() }"),
    ]);
    let all = [
        "Assert ‹assert›!(‹helper›)",
        "ShouldPanic #[should_panic(expected = \"a\")]",
        "Panic ‹todo›!(‹›)",
    ];
    assert_eq!(found(&project), all);
    let functions = checks(&project, &Config::default())
        .into_iter()
        .filter_map(|it| it.function);
    assert_eq!(
        functions.collect::<Vec<_>>(),
        ["tests::helper", "tests::t", "h"]
    );

    project.packages[0].targets[1].kind = "bench".to_owned();
    assert_eq!(found(&project), all[..2]);
    project.packages[0].targets[0].kind = "example".to_owned();
    assert_eq!(found(&project), all[..2]);
    project.packages[0].tested = false;
    assert_eq!(found(&project), all[..0]);
}
