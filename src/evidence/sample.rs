//! Sample evidence for tests: `evidence(&["adds"], [fault("f").killed_by(&[0]), fault("g")])`.

use super::BranchEntry;
use super::{AssertionEntry, Evidence, FORMAT, FaultEntry, Killer, Scope, TestEntry};
use crate::model::BranchKind;
use crate::model::{Cause, CheckKind, Claims, Engine, FileEntry, FileStatus, NAMED, Verdict};

/// The text of `src/lib.rs`, which every sample fault patches.
pub const SOURCE: &str = "pub fn add(a: u8, b: u8) -> u8 {\n    a + b\n}\n";

/// Gives [`SOURCE`] to the reports that show source.
pub fn sources(path: &str) -> Option<String> {
    (path == "src/lib.rs").then(|| SOURCE.to_owned())
}

/// A full run, not yet analysed. Each test takes a second and runs no check.
pub fn evidence(tests: &[&str], faults: impl IntoIterator<Item = FaultEntry>) -> Evidence {
    let test = |name: &&str| TestEntry {
        name: name.to_string(),
        stable_name: name.to_string(),
        binary: "demo".into(),
        package: "demo".into(),
        target_kind: "lib".into(),
        seconds: 1.0,
        assertions: Some(Vec::new()),
        ..TestEntry::default()
    };
    Evidence {
        format: FORMAT,
        fingerprint: "9c41".into(),
        complete: true,
        scope: Scope {
            packages: vec!["demo".into()],
            families: vec![NAMED.into(), "classic".into()],
            doctests: true,
            ..Scope::default()
        },
        tests: tests.iter().map(test).collect(),
        faults: faults.into_iter().collect(),
        files: vec![FileEntry {
            package: None,
            path: "src/lib.rs".into(),
            status: FileStatus::Mutated,
            reason: None,
            lines_in_macros: None,
        }],
        ..Evidence::default()
    }
}

/// A `classic` survivor that test 0 reaches. Its id follows from its name.
pub fn fault(name: &str) -> FaultEntry {
    FaultEntry {
        id: blake3::hash(name.as_bytes()).to_hex()[..10].to_owned(),
        name: name.into(),
        family: "classic".into(),
        operator: "binary-operator".into(),
        function: Some("add".into()),
        file: "src/lib.rs".into(),
        line: 2,
        column: 7,
        end_line: 2,
        end_column: 8,
        patch: "--- a/src/lib.rs\n+++ b/src/lib.rs\n@@ -1,3 +1,3 @@\n \
                pub fn add(a: u8, b: u8) -> u8 {\n-    a + b\n+    a - b\n }\n"
            .into(),
        engine: Some(Engine::Switch),
        reached_by: Some(vec![0]),
        killers_complete: Some(true),
        killers: Some(Vec::new()),
        unstable: Some(Vec::new()),
        undecided: Some(Vec::new()),
        ..FaultEntry::default()
    }
}

/// A kill at no known place.
pub fn kill(test: u32, cause: Cause) -> Killer {
    Killer {
        test,
        cause,
        at: None,
        message: None,
        assertion: None,
        also_fails: None,
        unconfirmed: false,
    }
}

/// An `if` block that tests enter, with these faults.
pub fn branch(line: u32, faults: Vec<String>) -> BranchEntry {
    BranchEntry {
        file: "src/lib.rs".into(),
        line,
        column: 5,
        end_line: line,
        kind: BranchKind::If,
        function: Some("f".into()),
        faults,
        status: None,
        entered: Some(true),
    }
}

impl FaultEntry {
    pub fn with(mut self, change: impl FnOnce(&mut FaultEntry)) -> FaultEntry {
        change(&mut self);
        self
    }

    /// Adds a killer, and keeps the verdict and the reach in step.
    pub fn killer(mut self, killer: Killer) -> FaultEntry {
        let reached_by = self.reached_by.get_or_insert_default();
        if let Err(place) = reached_by.binary_search(&killer.test) {
            reached_by.insert(place, killer.test);
        }
        self.killers.get_or_insert_default().push(killer);
        let only_hangs = self.kills().iter().all(|kill| kill.cause == Cause::Hang);
        self.verdict = if only_hangs {
            Verdict::Timeout
        } else {
            Verdict::Killed
        };
        self
    }

    /// Each of these tests kills it by a check of its own.
    pub fn killed_by(self, tests: &[u32]) -> FaultEntry {
        let killers = tests.iter().map(|&test| kill(test, Cause::Assertion));
        killers.fold(self, FaultEntry::killer)
    }

    /// The stop of each of these tests was not confirmed.
    pub fn undecided_in(self, tests: &[u32]) -> FaultEntry {
        self.with(|fault| fault.set_undecided(Some(tests.to_vec())))
    }

    /// Sets a verdict that has no killers.
    pub fn with_verdict(mut self, verdict: Verdict) -> FaultEntry {
        self.verdict = verdict;
        if verdict == Verdict::Unreached {
            self.reached_by = Some(Vec::new());
        } else if !verdict.is_viable() {
            (self.reached_by, self.killers, self.unstable) = (None, None, None);
            (self.killers_complete, self.undecided, self.engine) = (None, None, None);
        }
        self
    }

    /// Makes it a named fault.
    pub fn named(mut self, claim: impl FnOnce(&mut Claims)) -> FaultEntry {
        (self.family, self.operator) = (NAMED.into(), NAMED.into());
        claim(self.claims.get_or_insert_default());
        self
    }
}

impl Evidence {
    /// Adds a check that these tests run, on the next line from 10, and gives its index.
    pub fn add_check(&mut self, kind: CheckKind, text: &str, run_by: &[u32]) -> u32 {
        let index = self.assertions.len() as u32;
        let holder = run_by.first().map(|&test| &self.tests[test as usize]);
        self.assertions.push(AssertionEntry {
            file: "src/lib.rs".into(),
            line: 10 + index,
            column: 5,
            kind,
            text: text.into(),
            function: holder.map(|test| test.name.clone()),
            ran: Some(!run_by.is_empty()),
            status: None,
            faults: Vec::new(),
        });
        for &test in run_by {
            let checks = &mut self.tests[test as usize].assertions;
            checks.get_or_insert_default().push(index);
        }
        index
    }
}
