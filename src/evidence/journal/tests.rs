mod fuzz;

use super::record::Row;
use super::snapshot::Snapshot;
use crate::evidence::{Accepted, Cache, Store};
use crate::model::{
    Bits, Cause, Cell, Compiled, Edit, Engine, Failure, Fault, Form, Function, Judgement, Known,
    Outcome, SourceFile, Span, Suite, Test, TestKind, Trial, Verdict,
};
use crate::syntax::sample_file;
use proptest::prelude::*;

const SOURCE: &str = "\
const LIMIT: u8 = 7;
#[derive(Parser)]
struct Options {
    /// Help.
    all: bool,
}
/// Prose.
/// ```
/// assert!(true);
/// ```
fn faulty() -> u8 { 1 + 2 }
fn usual() { first(0); }
fn detour() { second(0); }
fn later() { fifth(0); }
fn idle() { third(0); }
fn opaque() -> impl Sized { 4 }
fn host() { impl Options {} fourth(0); }
const fn early() -> u8 { 5 }
fn placed() -> u32 { line!() }
#[test]
fn one() { check(1); }
#[test]
fn two() { check(2); }
";

/// Each test with what it runs. Under the fault, `one` also runs `detour`, and fails there before `later`.
const TESTS: [(&str, &[&str]); 3] = [
    ("one", &["faulty", "later", "one"]),
    ("two", &["faulty", "usual", "two"]),
    ("doc", &["faulty"]),
];

struct Sample([SourceFile; 1]);

impl Sample {
    fn new(source: &str) -> Sample {
        Sample([sample_file("src/lib.rs", source)])
    }

    fn place(&self, text: &str) -> (usize, u32) {
        let offset = self.0[0].text.as_str().find(text).unwrap();
        (offset, self.0[0].text.line_of(offset))
    }

    fn function(&self, name: &str) -> u32 {
        let mut items = self.0[0].items.iter().filter(|item| item.body.is_some());
        items.position(|item| item.path == [name]).unwrap() as u32
    }

    fn fault(&self, at: &str) -> Fault {
        let (start, file) = (self.place(at).0, self.0[0].path.clone());
        let span = Span::new(start, start + 1);
        Fault {
            id: at.to_owned(),
            former_id: None,
            name: String::new(),
            family: String::new(),
            also_in: Vec::new(),
            operator: String::new(),
            function: None,
            edits: vec![Edit {
                file: file.clone(),
                span,
                replacement: "-".to_owned(),
            }],
            file,
            span,
            catalogue: 1,
            in_changed_code: false,
            form: Form::Other,
            compiled: Compiled::Yes,
            excluded: None,
            noise: None,
            conditions: Vec::new(),
            in_macro_body: false,
            claims: None,
        }
    }

    fn suite(&self) -> Suite {
        let bodies = self.0[0].items.iter().filter_map(|item| item.body);
        let function = |body: Span| Function {
            file: "src/lib.rs".into(),
            start: body.start,
            end: body.end,
        };
        let test = |(name, runs): (&str, &[&str])| {
            let (shown, kind) = match name {
                "doc" => (
                    format!("src/lib.rs - faulty (line {})", self.place("```").1),
                    TestKind::Doctest,
                ),
                _ => (name.to_owned(), TestKind::Unit),
            };
            Test {
                name: shown,
                stable_name: name.to_owned(),
                package: "demo".to_owned(),
                binary: "demo".to_owned(),
                kind,
                functions: Some(runs.iter().map(|name| self.function(name)).collect()),
                ..Test::default()
            }
        };
        Suite {
            branches: Default::default(),
            test_crates: Default::default(),
            tests: TESTS.map(test).into(),
            functions: bodies.map(function).collect(),
            ..Suite::default()
        }
    }

    fn judgement(&self, engine: Engine, unstable: bool) -> Judgement {
        let failure = Failure {
            below_fence: None,
            cause: Cause::Panic,
            at: Some(("src/lib.rs".into(), self.place("fn detour").1)),
            message: Some(format!("at src/lib.rs:{}", self.place("fn one").1)),
            check: None,
            also_fails: None,
            unconfirmed: false,
            unstable,
        };
        let cell = |test| Cell {
            test,
            enters_the_same: None,
            failure: (test == 0).then(|| Box::new(failure.clone())),
            more_functions: Some(Vec::from_iter((test == 0).then(|| self.function("detour")))),
            missed: Bits::from_iter((test == 0).then_some(1)),
        };
        let trial = Trial {
            cells: (0..3).map(cell).collect(),
            complete: true,
            ..Trial::default()
        };
        Judgement {
            engine,
            outcome: Outcome::Ran(trial),
        }
    }

    fn journal(&self, folder: &tempfile::TempDir) -> Store<'_> {
        let today = Snapshot::new(&self.0, &[], &[]);
        Store::open(
            folder.path().try_into().unwrap(),
            "a",
            today,
            Default::default(),
            false,
        )
        .unwrap()
        .0
    }
}

/// What is known after an edit of a fault that was judged before it.
fn known_after((from, to): (&str, &str), at: &str, judgement: Judgement) -> (Sample, Known) {
    assert!(SOURCE.contains(from), "{from}");
    let folder = tempfile::tempdir().unwrap();
    let (before, after) = (
        Sample::new(SOURCE),
        Sample::new(&SOURCE.replacen(from, to, 1)),
    );
    let mut journal = before.journal(&folder);
    journal.record_suite(before.suite()).unwrap();
    journal.record(&before.fault(at), judgement).unwrap();
    journal.finish(&[]).unwrap();
    let mut journal = after.journal(&folder);
    let early = matches!(journal.known(&after.fault(at)), Known::Whole(_));
    journal.record_suite(after.suite()).unwrap();
    let known = journal.known(&after.fault(at));
    assert_eq!(
        early,
        matches!(&known, Known::Whole(it) if it.cells().is_empty())
    );
    (after, known)
}

#[test]
fn an_edit_discards_the_cells_that_might_depend_on_it() {
    let before = Sample::new(SOURCE);
    let cases: [(&str, &str, &[usize]); 18] = [
        ("const LIMIT", "// Moved.\n\nconst LIMIT", &[0, 1, 2]),
        ("/// Prose.", "/// Other\n/// prose.", &[0, 1, 2]),
        ("third(0);", "third(1);", &[0, 1, 2]),
        (
            "#[test]",
            "#[test]\nfn new() { struct A; impl A {} }\n#[test]",
            &[0, 1, 2],
        ),
        ("fifth(0)", "fifth(1)", &[0, 1, 2]),
        ("first(0)", "first(1)", &[0, 2]),
        ("second(0)", "second(1)", &[1, 2]),
        ("check(2)", "check(3)", &[0, 2]),
        ("fn two", "#[should_panic]\nfn two", &[0, 2]),
        ("assert!(true)", "assert!(!false)", &[0, 1]),
        ("1 + 2", "1 + 3", &[]),
        ("= 7", "= 8", &[]),
        ("/// Help.", "/// More help.", &[]),
        ("{ 4 }", "{ 4.0 }", &[]),
        ("fourth(0)", "fourth(1)", &[]),
        ("{ 5 }", "{ 6 }", &[]),
        ("third(0);", "impl Drop for Options {}", &[]),
        ("fn idle()", "fn idle(_: u8)", &[]),
    ];
    for (from, to, kept) in cases {
        let (after, known) = known_after((from, to), "+", before.judgement(Engine::Rebuild, false));
        let fresh = after.judgement(Engine::Rebuild, false);
        match known {
            Known::Whole(whole) => assert_eq!((whole, kept.len()), (fresh, 3), "{to}"),
            Known::Cells(known) => {
                assert!(kept.len() < 3, "{to} needs no rebuild");
                let expected = kept.iter().map(|&test| fresh.cells()[test].clone());
                assert_eq!(known, Vec::from_iter(expected), "{to}");
            }
        }
    }
}

#[test]
fn a_body_that_knows_its_line_changes_when_it_moves() {
    let digest = |source: &str, name: &str| {
        let sample = Sample::new(source);
        let units = Snapshot::new(&sample.0, &[], &[]).units;
        units.iter().find(|unit| unit.name == name).unwrap().digest
    };
    let moved = format!("\n{SOURCE}");
    assert_ne!(digest(SOURCE, "placed#1"), digest(&moved, "placed#1"));
    assert_eq!(digest(SOURCE, "idle#1"), digest(&moved, "idle#1"));
}

#[test]
fn unviability_outlasts_edits_to_other_bodies_only_if_they_cannot_be_its_cause() {
    for (at, engine, edit, expected) in [
        ("+", Engine::Rebuild, ("third(0)", "third(1)"), true),
        ("+", Engine::Switch, ("1 + 2", "1 + 3"), false),
        ("7", Engine::Rebuild, ("/// Prose.", ""), true),
        ("7", Engine::Rebuild, ("third(0)", "third(1)"), false),
        ("7", Engine::Switch, ("third(0)", "third(1)"), true),
    ] {
        let judgement = Judgement {
            engine,
            outcome: Outcome::Unviable("no".into()),
        };
        let (_, known) = known_after(edit, at, judgement);
        assert_eq!(matches!(known, Known::Whole(_)), expected, "{at} {edit:?}");
    }
}

#[test]
fn results_outlast_a_second_suite_and_only_this_runs_are_given() {
    let (folder, sample) = (tempfile::tempdir().unwrap(), Sample::new(SOURCE));
    let judgement = sample.judgement(Engine::Switch, false);
    for at in ["7", "+"] {
        let mut store = sample.journal(&folder);
        store.record_suite(sample.suite()).unwrap();
        store.record(&sample.fault(at), judgement.clone()).unwrap();
        store.record_suite(sample.suite()).unwrap();
        assert!(matches!(store.known(&sample.fault("7")), Known::Whole(_)));
        let expected = [(at.to_owned(), judgement.clone())].into();
        assert_eq!(store.into_results(), (sample.suite(), expected));
    }
}

#[test]
fn a_store_in_memory_knows_nothing_and_gives_what_it_was_given() {
    let (mut store, sample) = (Store::in_memory(), Sample::new(SOURCE));
    let (fault, judgement) = (sample.fault("+"), sample.judgement(Engine::Switch, false));
    store.record_suite(sample.suite()).unwrap();
    store.record(&fault, judgement.clone()).unwrap();
    store.save(Cache::Baseline, &1).unwrap();
    assert!(matches!(store.known(&fault), Known::Cells(cells) if cells.is_empty()));
    assert_eq!(store.load::<u8>(Cache::Baseline), None);
    assert_eq!(store.into_results().1, [(fault.id, judgement)].into());
}

#[test]
fn a_cache_lasts_as_long_as_what_it_was_made_from() {
    let caches = |store: &Store| [Cache::Withdrawals, Cache::Baseline].map(|it| store.load(it));
    for (from, to, expected) in [("1 + 2", "1 + 3", Some(1)), ("= 7", "= 8", None)] {
        let (folder, before) = (tempfile::tempdir().unwrap(), Sample::new(SOURCE));
        let mut store = before.journal(&folder);
        store.record_suite(before.suite()).unwrap();
        store.save(Cache::Withdrawals, &1).unwrap();
        store.save(Cache::Baseline, &1).unwrap();
        let after = Sample::new(&SOURCE.replacen(from, to, 1));
        let mut store = after.journal(&folder);
        assert_eq!(caches(&store), [expected; 2], "{to}");
        store.record_suite(after.suite()).unwrap();
        assert_eq!(caches(&store), [expected, None], "{to}");
    }
}

#[test]
fn an_unstable_cell_is_run_again() {
    let judgement = Sample::new(SOURCE).judgement(Engine::Switch, true);
    let (_, known) = known_after(("", ""), "+", judgement.clone());
    assert!(matches!(known, Known::Cells(known) if known == judgement.cells()[1..]));
}

fn stored(name: &str) -> Vec<u8> {
    fs_err::read(format!(
        "{}/tests/stored/v1/{name}",
        env!("CARGO_MANIFEST_DIR")
    ))
    .unwrap()
}

fn read(bytes: &[u8]) -> (Vec<Row>, String) {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs_err::write(file.path(), bytes).unwrap();
    let (journal, damage) = super::file::read(file.path().try_into().unwrap()).unwrap();
    let rows = journal.into_iter().flat_map(|it| it.rows.into_values());
    (rows.collect(), damage.unwrap_or_default())
}

#[test]
fn the_stored_journal_and_accepted_survivors_are_those_of_the_stored_evidence() {
    let evidence: crate::evidence::Evidence =
        serde_json::from_slice(&stored("evidence.json")).unwrap();
    let verdict = |id: &str| {
        evidence
            .faults
            .iter()
            .find(|it| it.id == id)
            .unwrap()
            .verdict
    };
    let (rows, damage) = read(&stored("results.journal"));
    assert_eq!((rows.len(), damage.as_str()), (evidence.faults.len(), ""));
    for row in rows {
        assert_eq!(row.judgement.outcome.verdict(), verdict(&row.id));
    }
    let text = String::from_utf8(stored("mutants-accepted.toml")).unwrap();
    let accepted = Accepted::parse("accepted".into(), &text).unwrap();
    assert_eq!(verdict(&accepted.survivors[0].id), Verdict::Survived);
}

#[test]
fn a_torn_tail_is_dropped_and_other_damage_is_named() {
    let text = String::from_utf8(stored("results.journal")).unwrap();
    let all = read(text.as_bytes()).0.len();
    let foreign = {
        let (folder, sample) = (tempfile::tempdir().unwrap(), Sample::new(SOURCE));
        let mut journal = sample.journal(&folder);
        journal.record_suite(sample.suite()).unwrap();
        journal.finish(&[]).unwrap();
        fs_err::read_to_string(journal.path.unwrap())
            .unwrap()
            .lines()
            .last()
            .unwrap()
            .to_owned()
    };
    for (bytes, rows, complaint) in [
        (
            text[..text.rfind("is_whole").unwrap()].to_owned(),
            all - 1,
            "",
        ),
        (
            text.replacen("is_whole", "is_whale", 1),
            all - 1,
            "damaged at line 3;",
        ),
        (
            text.replacen("\"exact\":", "\"exact\": ", 1),
            0,
            "damaged at line 2,",
        ),
        (
            text.replacen("journal 1", "journal 3", 1),
            0,
            "has version 3,",
        ),
        (format!("{text}{foreign}\n"), all, "damaged at line"),
        (String::new(), 0, "damaged at line 1,"),
    ] {
        let (found, damage) = read(bytes.as_bytes());
        assert_eq!(
            (found.len(), damage.is_empty()),
            (rows, complaint.is_empty()),
            "{damage}"
        );
        assert!(damage.contains(complaint), "{damage}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn no_damage_makes_the_reader_panic_or_invent_a_row(
        splices in prop::collection::vec(
            (any::<prop::sample::Index>(), 0..200_usize, prop::collection::vec(any::<u8>(), 0..4)),
            1..4,
        )
    ) {
        let mut bytes = stored("results.journal");
        let (written, _) = read(&bytes);
        for (at, dropped, added) in splices {
            let start = at.index(bytes.len());
            let end = bytes.len().min(start + if dropped < 100 { added.len() } else { dropped });
            bytes.splice(start..end, added);
        }
        prop_assert!(read(&bytes).0.iter().all(|row| written.contains(row)));
    }
}
