use super::*;
use crate::analysis::link;
use crate::evidence::Evidence;
use crate::evidence::sample::{evidence, fault, kill};
use crate::faults::sample_rules;
use crate::model::{Cause, CheckKind};

/// `shift` blank lines come before everything, as after an unrelated edit.
fn sample(shift: u32, runaway: Cause) -> Evidence {
    let blank = "\n".repeat(shift as usize);
    let spec = format!("{blank}# Sums\n- K1 Totals *add* up.\n- K2 Two.\n- K3 Three.");
    let source = format!(
        "{blank}/// implements: K2\npub fn add() {{}}\n\
         /// covers: K1, K4\n#[test] fn idle() {{ add() }}\n#[test] fn adds() {{}}"
    );
    let config = "[[fault]]\nname = 'drops a term'\nbreaks = ['K1']";
    let book = sample_rules(
        config,
        &[("../my specs/a.md", &spec), ("src/lib.rs", &source)],
    );

    let mut checked = kill(1, Cause::Assertion);
    checked.assertion = Some(0);
    let faults = [
        (fault("drops a term").named(|claims| claims.breaks = vec!["K1".into()]))
            .killer(checked.clone())
            .killer(kill(2, runaway)),
        fault("a survivor"),
        fault("a caught one").killer(checked),
    ];
    let faults = faults.map(|fault| fault.with(|fault| fault.line += shift));
    let mut evidence = evidence(&["idle", "adds", "made_by_a_macro"], faults);
    evidence.add_check(CheckKind::Assert, "assert!(sum[0])", &[1]);
    for (test, line) in evidence.tests.iter_mut().zip(4..6) {
        (test.file, test.line) = (Some("src/lib.rs".into()), Some(line + shift));
    }
    link(&mut evidence, &book.unwrap());
    evidence
}

fn plain(styled: &str) -> String {
    anstream::adapter::strip_str(styled).to_string()
}

#[test]
fn the_document_leads_from_each_rule_to_its_assertions() {
    let document = specs_markdown(&sample(0, Cause::Hang), "../demo");
    let expected = "\
| Spec | Named | Enforced |
|---|--:|--:|
| [../my specs/a.md](../my%20specs/a.md) | 2 of 3 | 1 of 3 |

## Needs attention

- K2 is **inert**: no test catches 1 of its 2 generated faults
- K3 is **absent**: no code or test names it
- idle says it covers K1, and kills none of its faults ([src/lib.rs](../demo/src/lib.rs))
- add implements K2, but only tests use it ([src/lib.rs](../demo/src/lib.rs))
- a tag names K4, which no spec defines; the nearest id is K3 ([src/lib.rs](../demo/src/lib.rs))

## ../my specs/a.md

### [K1](../my%20specs/a.md#sums)

> Totals add up.

It is **enforced**.

- Broken by:
  - [drops a term](../demo/src/lib.rs)
    - `adds`: fails at [`assert!(sum[0])`](../demo/src/lib.rs)
    - `made_by_a_macro`: does not finish
- Said to be covered by:
  - [`idle`](../demo/src/lib.rs): an overclaim, since it kills none of the rule's faults
- Enforced without saying so by:
  - [`adds`](../demo/src/lib.rs)

### [K2](../my%20specs/a.md#sums)

> Two.

It is **inert**: no test catches 1 of its 2 generated faults.

- Implemented by:
  - [`add`](../demo/src/lib.rs): only tests use it
- No named fault breaks it, so it rests on 2 generated faults in that code:
  - [a survivor](../demo/src/lib.rs): survives
  - `adds`: catches 1 at [`assert!(sum[0])`](../demo/src/lib.rs)
- Enforced without saying so by:
  - [`adds`](../demo/src/lib.rs)

### [K3](../my%20specs/a.md#sums)

> Three.

It is **absent**: no code or test names it.
";
    assert_eq!(&document[document.find('|').unwrap()..], expected);
}

#[test]
fn the_document_ignores_moved_lines_and_how_a_runaway_test_ends() {
    let document = |evidence| specs_markdown(&evidence, "..");
    assert_eq!(
        document(sample(0, Cause::Hang)),
        document(sample(7, Cause::Memory))
    );
}

#[test]
fn the_terminal_gives_places_and_ends_with_the_counts() {
    let evidence = sample(0, Cause::Hang);
    let one = plain(&explain_rule(&evidence, &evidence.rules[0]));
    assert!(
        one.starts_with("K1 is enforced\n  Totals add up.  ../my specs/a.md:2\n"),
        "{one}"
    );
    assert!(
        one.contains("\n      adds: fails at assert!(sum[0])  src/lib.rs:10\n"),
        "{one}"
    );

    let all = plain(&specs_text(&evidence));
    assert!(all.starts_with(&one));
    assert!(
        all.ends_with("\n../my specs/a.md  2 of 3 named, 1 of 3 enforced\n"),
        "{all}"
    );
}
