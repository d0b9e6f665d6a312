//! What Touchstone wrote, and reads again. The journal's target is beside its other tests.

use super::{run, seed};
use crate::analysis;
use crate::evidence::{Accepted, Bundle, Evidence};
use crate::report::{self, terminal};

#[test]
fn accepted_survivors() {
    run(&[seed("tests/stored/v1/mutants-accepted.toml")], |text| {
        let parse = |text: &str| Accepted::parse("accepted".into(), text);
        let read = parse(text).map_err(|problems| terminal::problems(&problems));
        let printed = read.map(|accepted| accepted.print());
        printed.is_ok_and(|printed| {
            assert_eq!(parse(&printed).unwrap().print(), printed);
            true
        })
    });
}

#[test]
fn replay_bundles() {
    run(&[seed("tests/stored/v1/replay.json")], |text| {
        Bundle::parse("bundle", text).is_ok_and(|bundle| {
            let again = Bundle::parse("bundle", &bundle.print()).unwrap();
            assert_eq!(again.print(), bundle.print());
            true
        })
    });
}

#[test]
fn evidence() {
    run(&[seed("tests/stored/v1/evidence.json")], |text| {
        let evidence = serde_json::from_str::<Evidence>(text).ok();
        let Some(mut evidence) = evidence.filter(|it| analysis::check_indexes(it).is_ok()) else {
            return false;
        };
        analysis::relink(&mut evidence);
        analysis::analyse(&mut evidence);
        terminal::summary(&evidence);
        let (accepted, today) = (Default::default(), jiff::civil::date(2027, 1, 1));
        let gate = analysis::gate(&evidence, &Default::default(), &accepted, today);
        let run = report::Gated::new(&evidence, &gate, &accepted);
        terminal::survivors(&run);
        report::markdown::pages(&run);
        for fault in &evidence.faults {
            assert!(!terminal::explain_fault(&evidence, fault).is_empty());
        }
        true
    });
}
