//! Analysed evidence with one of everything, for the tests of reports.

use crate::analysis::analyse;
use crate::evidence::sample::{evidence, fault, kill};
use crate::evidence::{Evidence, Killer};
use crate::model::config::Campaign;
use crate::model::{Cause, CheckKind, FileEntry, FileStatus, TestKind, Verdict};

pub fn showcase() -> Evidence {
    let checked = Killer {
        at: Some("src/lib.rs:10".into()),
        message: Some("left: 0\n right: 4".into()),
        assertion: Some(0),
        also_fails: Some(vec![1]),
        ..kill(0, Cause::Assertion)
    };
    let faults = [
        fault("a sum subtracts")
            .named(|it| (it.campaign, it.breaks) = (Some("sums".into()), vec!["K4".into()]))
            .killer(checked.clone())
            .killer(kill(1, Cause::Panic)),
        fault("operands swap").named(|it| it.equivalent = Some("`+` commutes.".into())),
        fault("replace + with * in add").with(|it| {
            it.differs_in = Some(Vec::new());
            it.never_seen = Some("`a` was always 2 here".into());
            it.conditions = vec!["if a != b".into()];
        }),
        fault("replace fmt with Ok(())").with(|it| {
            (it.function, it.whole_body) = (Some("fmt".into()), true);
            it.noise = Some("`Debug` output".into());
        }),
        fault("replace + with - in add")
            .killer(checked.clone())
            .killer(kill(1, Cause::Panic))
            .killed_by(&[2]),
        fault("replace + with / in add").killer(checked),
        fault("replace + with % in add").killer(kill(1, Cause::Hang)),
        fault("replace add with ()").with_verdict(Verdict::Unviable),
    ];
    let tests = [
        "tests::adds",
        "tests::smoke",
        "src/lib.rs - add",
        "tests::idle",
    ];
    let mut evidence = evidence(&tests, faults);
    evidence.tests[0].doc = Some("Two and two\nmake `4`.".into());
    evidence.tests[1].file = Some("src/lib.rs".into());
    let doctest = &mut evidence.tests[2];
    (doctest.kind, doctest.assertions) = (TestKind::Doctest, None);
    doctest.name += " (line 1)";
    evidence.add_check(CheckKind::Assert, "assert_eq!(add(2, 2), 4)", &[0]);
    evidence.add_check(CheckKind::Assert, "assert!(add(1, 1) > 0)", &[0]);
    evidence.add_check(CheckKind::Assert, "assert_eq!(h, h)", &[0]);
    evidence.add_check(CheckKind::Assert, "assert!(item.is_ok())", &[]);
    evidence.assertions[3].function = Some("tests::idle".into());
    evidence.campaigns.push(Campaign {
        name: "sums".into(),
        about: "A total drifts from its parts.".into(),
    });
    let file = |path: &str, status, reason: Option<&str>| FileEntry {
        package: None,
        path: path.into(),
        status,
        reason: reason.map(String::from),
        lines_in_macros: None,
    };
    evidence.files.extend([
        file(
            "src/bad.rs",
            FileStatus::Unparsed,
            Some("line 3: expected `;`"),
        ),
        file("src/old.rs", FileStatus::Orphan, None),
    ]);
    let ignored = ("src/lib.rs - slow (line 7)".into(), "ignored".into());
    evidence.scope.tests_left_out.push(ignored.into());
    evidence.notices.push("A test writes files.".into());
    analyse(&mut evidence);
    evidence
}

/// The showcase, with `name` in every place where a user's words or source can stand.
pub fn showcase_with(name: &str) -> Evidence {
    let mut evidence = showcase();
    let add = |text: &mut String| *text += name;
    for fault in &mut evidence.faults {
        let line = name.replace('\n', " ");
        fault.patch = fault.patch.replace("    a", &format!("{line} a"));
        let claims = fault.claims.iter_mut().flat_map(|claims| {
            let words = claims.campaign.iter_mut().chain(&mut claims.equivalent);
            words.chain(&mut claims.breaks)
        });
        let words = [&mut fault.function, &mut fault.noise, &mut fault.never_seen];
        let killers = fault.killers.iter_mut().flatten();
        (words.into_iter().flatten().chain(claims))
            .chain(killers.flat_map(|killer| &mut killer.message))
            .chain(&mut fault.conditions)
            .chain([&mut fault.name, &mut fault.family])
            .for_each(add);
    }
    evidence.faults[3].file += name;
    for test in &mut evidence.tests {
        let words = [&mut test.name, &mut test.stable_name, &mut test.binary];
        words.into_iter().chain(&mut test.doc).for_each(add);
    }
    evidence
        .assertions
        .iter_mut()
        .for_each(|it| add(&mut it.text));
    evidence.files.iter_mut().for_each(|it| add(&mut it.path));
    evidence
        .campaigns
        .iter_mut()
        .for_each(|it| add(&mut it.name));
    evidence.notices.iter_mut().for_each(add);
    analyse(&mut evidence);
    evidence
}

/// Compares a report with a file in `src/report/expected`, or rewrites the file if
/// `UPDATE_EXPECTED` is set.
#[track_caller]
pub fn check_expected(file: &str, report: &str) {
    let path = format!("{}/src/report/expected/{file}", env!("CARGO_MANIFEST_DIR"));
    if std::env::var_os("UPDATE_EXPECTED").is_some() {
        fs_err::write(&path, report).unwrap();
    }
    let expected = fs_err::read_to_string(&path).unwrap().replace("\r\n", "\n");
    let difference = diffy::create_patch(&expected, report);
    assert!(
        expected == report,
        "{difference}\nset UPDATE_EXPECTED=1 to accept this"
    );
}
