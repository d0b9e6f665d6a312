//! All that is known of one fault or one test.

use super::diagnostic::FaultDiagnostic;
use super::screen::Screen;
use super::survivors::{judged, nearest_test};
use crate::analysis::{NearestTests, sole_killer};
use crate::evidence::{AssertionEntry, AssertionStatus, Evidence, FaultEntry, Killer};
use crate::model::{Cause, Engine, Verdict};
use crate::report::phrases::{label_with_id, limits, weaknesses};
use crate::report::test_names::TestNames;
use crate::report::words::count;

/// `fault` is one of the evidence's.
pub fn explain_fault(evidence: &Evidence, fault: &FaultEntry) -> String {
    let names = TestNames::of(evidence);
    let mut screen = Screen::default();
    let mut diagnostic = judged(fault);
    let nearest = nearest_test(evidence, &NearestTests::of(evidence), &names, fault);
    diagnostic.notes.extend(nearest);
    describe(&mut screen, diagnostic);
    let engine = fault.engine.map(|engine| match engine {
        Engine::Switch => "switch",
        Engine::Rebuild => "rebuild",
    });
    screen.fields("Engine", engine);

    let killers = fault.kills().iter();
    let killers = killers.map(|it| format!("{}: {}", names.get(it.test), how(it)));
    let heading = match fault.faced_every_test() {
        true => "Killers",
        false => "First killers; other tests were not run",
    };
    screen.list(heading, killers);
    let unstable = fault.unstable.as_deref().unwrap_or_default();
    screen.list("Unstable tests", unstable.iter().map(|&it| names.get(it)));
    let undecided = fault.undecided();
    let heading = "Undecided tests, which were stopped and may be merely slow";
    screen.list(heading, undecided.iter().map(|&it| names.get(it)));
    if fault.faced_every_test() {
        let fails = |test| {
            unstable.contains(&test) || undecided.contains(&test) || kill_by(fault, test).is_some()
        };
        let passing = fault.reached_by.iter().flatten().filter(|&&it| !fails(it));
        let passing = passing.map(|&test| {
            let remark = match fault.differs_in.as_ref().map(|it| it.contains(&test)) {
                Some(true) => ": the value differs, and no check notices",
                Some(false) => ": the value never differs",
                None => "",
            };
            format!("{}{remark}", names.get(test))
        });
        screen.list("Tests that reach it and pass", passing);
    }
    if let Some(test) = &fault.suggestion {
        super::suggestions::show(&mut screen, test);
    }
    screen.finish()
}

/// For a fault that is in no evidence. Its verdict is read as in [`super::list`].
pub fn explain_unjudged_fault(fault: &FaultEntry) -> String {
    let mut diagnostic = judged(fault);
    if !matches!(fault.verdict, Verdict::Excluded | Verdict::NotCompiled) {
        (diagnostic.status, diagnostic.is_bad) = ("fault", false);
        diagnostic.label = "not judged yet".to_owned();
    }
    let mut screen = Screen::default();
    describe(&mut screen, diagnostic);
    screen.finish()
}

fn describe(screen: &mut Screen, diagnostic: FaultDiagnostic) {
    let fault = diagnostic.fault;
    screen.rendered(&diagnostic.render());
    screen.gap();
    screen.fields("In", &fault.function);
    screen.field("Family", &fault.family);
    screen.fields("Also in", &fault.also_in);
    if fault.operator != fault.family {
        screen.field("Operator", &fault.operator);
    }
    if let Some(claims) = &fault.claims {
        screen.fields("Campaign", &claims.campaign);
        screen.fields("Breaks", &claims.breaks);
        screen.fields("Must fail", &claims.killed_by);
        screen.fields("Must pass", &claims.spares);
        screen.fields("Equivalent", &claims.equivalent);
        screen.fields("Only under", &claims.cfg);
    }
}

/// `index` is one into the evidence's tests.
pub fn explain_test(evidence: &Evidence, index: u32) -> String {
    let names = TestNames::of(evidence);
    let test = &evidence.tests[index as usize];
    let mut screen = Screen::default();
    screen.heading(names.get(index));
    let (kind, binary) = (&test.target_kind, &test.binary);
    screen.field("Target", format!("{kind} {binary} of {}", test.package));
    let written = test.file.as_ref().zip(test.line);
    screen.fields("At", written.map(|(file, line)| format!("{file}:{line}")));
    screen.fields("Guards", test.doc.iter().flat_map(|doc| doc.lines()));
    screen.field("Takes", format!("{:.3} s", test.seconds));
    let flaky = "it both passed and failed with no fault, and so is never a killer";
    screen.fields("Flaky", test.flaky.then_some(flaky));
    let weaknesses = weaknesses(evidence, index).into_iter();
    screen.fields("Weak", weaknesses.map(|it| format!("it {it}")));
    if let Some(ranking) = &evidence.findings.ranking {
        let worth = &ranking.tests[index as usize];
        let (kills, sole) = (count(worth.kills as usize, "fault"), worth.sole_kills.len());
        screen.field("Kills", format!("{kills}, {sole} alone"));
        let group = ranking.equal.iter().filter(|it| it.contains(&index));
        let others = group.flatten().filter(|&&other| other != index);
        screen.fields("Same kills", others.map(|&other| names.get(other)));
        screen.fields("Subsumed by", worth.subsumed_by.map(|it| names.get(it)));
    }
    screen.fields("Partial", limits(evidence));

    let checks = test.assertions.iter().flatten();
    let checks = checks.map(|&it| &evidence.assertions[it as usize]);
    screen.list("Checks that it runs", checks.map(check));
    let is_missed = |it: &&AssertionEntry| {
        it.status == Some(AssertionStatus::NeverRan)
            && test.file.as_ref() == Some(&it.file)
            && it.is_in(&test.name)
    };
    let missed = evidence.assertions.iter().filter(is_missed);
    screen.list("Checks that it does not get to", missed.map(check));
    let faults = || evidence.faults.iter();
    let kills = faults().filter_map(|fault| Some((fault, kill_by(fault, index)?)));
    let (sole, shared): (Vec<_>, Vec<_>) = kills.partition(|(it, _)| sole_killer(it).is_some());
    let shared_heading = match sole.is_empty() {
        true => "Faults that it kills",
        false => "Its other kills",
    };
    let line = |(fault, killer)| format!("{}: {}", label_with_id(fault), cause(killer));
    screen.list("Faults that only it kills", sole.into_iter().map(line));
    screen.list(shared_heading, shared.into_iter().map(line));
    let missed = faults().filter(|fault| fault.survives_in(index));
    screen.list("Survivors that it reaches", missed.map(label_with_id));
    screen.finish()
}

fn kill_by(fault: &FaultEntry, test: u32) -> Option<&Killer> {
    fault.kills().iter().find(|killer| killer.test == test)
}

fn check(check: &AssertionEntry) -> String {
    let faults = count(check.faults.len(), "fault");
    let status = match check.status {
        Some(AssertionStatus::Fires) => format!("fires on {faults}"),
        Some(AssertionStatus::Masked) => "masked".to_owned(),
        Some(AssertionStatus::Inert) => "inert".to_owned(),
        Some(AssertionStatus::NeverRan) => "never ran".to_owned(),
        None => "not known".to_owned(),
    };
    format!("{}:{}: {} ({status})", check.file, check.line, check.text)
}

fn cause(killer: &Killer) -> String {
    let cause = match killer.cause {
        Cause::Assertion => "assertion",
        Cause::Panic => "panic",
        Cause::Crash => "crash",
        Cause::Hang => "hang",
        Cause::Memory => "out of memory",
        Cause::Build => "build",
    };
    match &killer.at {
        Some(at) => format!("{cause} at {at}"),
        None => cause.to_owned(),
    }
}

fn how(killer: &Killer) -> String {
    match &killer.message {
        Some(message) => format!("{}: {message}", cause(killer)),
        None => cause(killer),
    }
}
