//! The kill policy of both engines: which test faces a fault next, with what limit, and when its
//! failure counts as a kill.

use super::baseline::recheck;
use super::cell::{End, Observation, Setup};
use super::limits::{Limits, MIN_STEPS, Patience};
use super::lock::unpoisoned;
use super::runner::Runner;
use super::scheduler::all;
use super::seeds::OtherSeeds;
use super::suite_test::SuiteTest;
use crate::model::{Bits, Cause, Cell, Check, CheckKind, Failure, Fault, RunOptions};
use crate::runtime::layout::{FAILED, MUTE, NONE};
use anyhow::Result;
use std::collections::HashMap;
use std::sync::Mutex;
use tracing::debug;

/// A fault with no more killers than this has each of them run again.
const FEW_KILLERS: usize = 2;
/// A long test fails at once but runs to its end when muted, which would cost more than all its kills.
const MAX_MUTED_STEPS: u64 = 2_000_000;

/// The checks that are known to fire, or to be masked from some fault on. Others are worth a second look.
#[derive(Default)]
pub struct ChecksSeenFailing(Mutex<HashMap<u32, usize>>);

impl ChecksSeenFailing {
    pub fn note(&self, fault: usize, kill: &Failure) {
        let mut seen = unpoisoned(&self.0);
        seen.extend(kill.check.map(|check| (check, 0)));
        for &check in kill.also_fails.iter().flatten() {
            let first = seen.entry(check).or_insert(fault);
            *first = fault.min(*first);
        }
    }

    /// What a later fault has shown does not count, so the first fault to mask a check is always found.
    fn has_all(&self, fault: usize, checks: &[u32]) -> bool {
        let seen = unpoisoned(&self.0);
        (checks.iter()).all(|check| seen.get(check).is_some_and(|&first| first <= fault))
    }
}

/// What depends on a failure being more than chance.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Stake {
    FewKillers,
    /// Many tests fail, but all of them vary.
    Verdict,
    /// A test that does the same each time fails too.
    OneKiller,
}

/// One fault's way through the suite, which needs no build to be told.
#[derive(Clone, Copy)]
pub struct FaultRun<'a> {
    pub id: usize,
    pub fault: &'a Fault,
    pub options: &'a RunOptions,
    pub tests: &'a [SuiteTest],
    pub checks: &'a [Check],
    pub seen_failing: &'a ChecksSeenFailing,
    /// Cells of earlier runs that still hold, sorted by test.
    pub known: &'a [Cell],
    /// The slot that turns the fault on; none if it is built in.
    pub active: u32,
    /// Functions that have no probe under this fault, and so count as entered.
    pub unseen: &'a [u32],
}

impl FaultRun<'_> {
    /// Adds the results of `tests` to `cells`, which are those of the tests faced so far.
    pub async fn face(&self, on: &Runner<'_>, tests: &[u32], cells: &mut Vec<Cell>) -> Result<()> {
        let (on, settled) = (&on.with_patch(self.active, &self.fault.edits), cells.len());
        self.face_on_one_seed(on, tests, cells).await?;
        if cells.iter().all(|cell| cell.failure.is_none()) && !self.are_known(&cells[settled..]) {
            self.seeds(on).try_passes(&mut cells[settled..]).await?;
        }
        Ok(())
    }

    async fn face_on_one_seed(
        &self,
        on: &Runner<'_>,
        tests: &[u32],
        cells: &mut Vec<Cell>,
    ) -> Result<()> {
        if !self.stops_at_first_kill() {
            let looks = Vec::from_iter(tests.iter().map(|&test| self.first_look(on, test)));
            let settled = cells.len();
            cells.extend(all(looks).await?);
            return self.settle(on, cells, settled).await;
        }
        let mut stops = Vec::new();
        for test in self.in_order(tests) {
            let mut cell = [self.first_look(on, test).await?];
            // Confirming a stop takes long, and another test may yet fail at once.
            if is_unconfirmed(&cell[0]) {
                stops.extend(cell);
                continue;
            }
            self.settle(on, &mut cell, 0).await?;
            cells.extend(cell);
            if self.is_over(cells) {
                return Ok(());
            }
        }
        let settled = cells.len();
        cells.extend(stops);
        self.settle(on, cells, settled).await
    }

    /// Whether no more tests need be faced.
    pub fn is_over(&self, cells: &[Cell]) -> bool {
        self.stops_at_first_kill() && cells.iter().any(Cell::is_kill)
    }

    /// The tests that may have to run, if `batches` are faced one after another.
    pub fn open_tests(&self, batches: &[&[u32]]) -> Vec<u32> {
        let ends_it = |test: &u32| {
            self.stops_at_first_kill() && self.known_cell(*test).is_some_and(Cell::is_sure_kill)
        };
        let tests = batches.iter().flat_map(|batch| self.in_order(batch));
        (tests.take_while(|test| !ends_it(test)))
            .filter(|&test| !Cell::is_settled_in(self.known, test))
            .collect()
    }

    /// Whether it is a new kill that leftovers outside the lab could have caused.
    pub fn needs_control(&self, cell: &Cell) -> bool {
        cell.is_kill()
            && self.test(cell.test).shares_state()
            && self.known_cell(cell.test).is_none()
    }

    /// A test that still fails once the fault is gone is no killer. The build must have no fault built in.
    pub async fn control(&self, on: &Runner<'_>, cell: &mut Cell) -> Result<()> {
        let setup = Setup {
            active: NONE,
            alone: true,
            ..self.setup(cell.test, Patience::Long)
        };
        self.log_rerun(cell.test, "with no fault, since it shares state");
        let seen = on.run(self.test(cell.test), setup).await?;
        if let Some(failure) = &mut cell.failure {
            failure.unstable = seen.failure.is_some();
        }
        Ok(())
    }

    pub fn stops_at_first_kill(&self) -> bool {
        let for_generated = self.options.tests.first_kill_for_generated;
        self.options.first_kill || (for_generated && self.fault.claims.is_none())
    }

    /// The cheapest first, by a measure that is the same in every run.
    fn in_order(&self, tests: &[u32]) -> Vec<u32> {
        let mut tests = tests.to_vec();
        tests.sort_by_key(|&test| (self.test(test).baseline.usual.steps, test));
        tests
    }

    async fn first_look(&self, on: &Runner<'_>, test: u32) -> Result<Cell> {
        match self.known_cell(test) {
            Some(known) => Ok(known.clone()),
            None => self.cell(on, test, Patience::First).await,
        }
    }

    /// Turns first looks into results. The first `settled` cells are results already.
    async fn settle(&self, on: &Runner<'_>, cells: &mut [Cell], settled: usize) -> Result<()> {
        let stake = self.stake(cells);
        let (earlier, cells) = cells.split_at_mut(settled);
        for cell in cells.iter_mut() {
            if self.known_cell(cell.test).is_none() {
                self.repeat_kill(on, cell, stake).await?;
            }
        }
        let is_killed = earlier.iter().any(Cell::is_kill);
        if !is_killed && !self.are_known(cells) {
            let repeats = |cell: &Cell| match self.known_cell(cell.test) {
                Some(_) => 0,
                None => self.repeats(cell.test, stake),
            };
            self.seeds(on).try_kills(cells, repeats).await?;
        }
        self.confirm_stops(on, cells, is_killed).await?;
        (cells.iter().filter_map(kill)).for_each(|kill| self.seen_failing.note(self.id, kill));
        for cell in cells {
            self.second_look(on, cell).await?;
        }
        Ok(())
    }

    fn stake(&self, cells: &[Cell]) -> Stake {
        let mut failing = cells.iter().filter(|cell| fails_by_itself(cell));
        if failing.clone().count() <= FEW_KILLERS {
            Stake::FewKillers
        } else if failing.all(|cell| self.test(cell.test).settled().varies) {
            Stake::Verdict
        } else {
            Stake::OneKiller
        }
    }

    /// A kill must happen again where chance or leftovers could have caused it. Each time has the next seed.
    fn repeats(&self, test: u32, stake: Stake) -> u32 {
        let test = self.test(test);
        let for_chance = if stake == Stake::OneKiller { 1 } else { 2 };
        let needed = u32::from(stake == Stake::FewKillers || test.shares_state())
            + for_chance * u32::from(test.settled().varies);
        needed.max(self.options.repeat.saturating_sub(1))
    }

    async fn repeat_kill(&self, on: &Runner<'_>, cell: &mut Cell, stake: Stake) -> Result<()> {
        if !fails_by_itself(cell) {
            return Ok(());
        }
        let test = self.test(cell.test);
        let setup = Setup {
            alone: test.shares_state(),
            ..self.setup(cell.test, Patience::Long)
        };
        for seed in 1..=self.repeats(cell.test, stake) {
            let setup = Setup { seed, ..setup };
            self.log_rerun(cell.test, "to see its kill recur");
            if let (None, Some(failure)) = (on.run(test, setup).await?.failure, &mut cell.failure) {
                failure.unstable = true;
                return Ok(());
            }
        }
        // A fault that is built in cannot be turned off, so the rebuild engine does this later.
        if test.shares_state() && self.active != NONE {
            self.control(on, cell).await?;
        }
        Ok(())
    }

    /// A stop at the first budget never stands alone, and never stands at all for a named fault.
    async fn confirm_stops(
        &self,
        on: &Runner<'_>,
        cells: &mut [Cell],
        is_killed: bool,
    ) -> Result<()> {
        let is_exact = self.fault.claims.is_some() || self.options.confirm_every_stop;
        let patience = match is_exact {
            true => Patience::Longest,
            false => Patience::Long,
        };
        let is_new_kill = |it: &Cell| it.is_sure_kill() && self.known_cell(it.test).is_none();
        if !is_exact && cells.iter().any(is_new_kill) {
            // A fresh run would confirm no stop now, and a rerun must give the same evidence.
            let failures = cells.iter_mut().filter_map(|it| it.failure.as_deref_mut());
            for stop in failures.filter(|it| it.cause == Cause::Hang && it.message.is_none()) {
                stop.unconfirmed = true;
            }
        }
        let mut has_sure_kill = is_killed || cells.iter().any(Cell::is_sure_kill);
        let mut stops = Vec::from_iter(cells.iter_mut().filter(|cell| is_unconfirmed(cell)));
        stops.sort_by_key(|cell| self.test(cell.test).baseline.usual.steps);
        // Once one stop turns out to be no hang, the others are in doubt too.
        let mut in_doubt = is_exact;
        for cell in stops {
            if has_sure_kill && !in_doubt {
                break;
            }
            self.log_rerun(cell.test, "with a larger limit, to confirm a hang");
            *cell = self.cell(on, cell.test, patience).await?;
            // Whether an endless loop first runs out of time or of memory is a race.
            if let Some(failure) = cell.failure.as_deref_mut()
                && failure.cause == Cause::Memory
                && self.fault.claims.is_none()
            {
                (failure.cause, failure.message) = (Cause::Hang, None);
            }
            self.repeat_kill(on, cell, Stake::FewKillers).await?;
            in_doubt |= kill(cell).is_none_or(|kill| kill.cause != Cause::Hang);
            has_sure_kill |= cell.is_kill();
            if let Some(failure) = &mut cell.failure {
                failure.unconfirmed = false;
            }
        }
        Ok(())
    }

    /// Runs a killing cell again with failures muted, to see which later checks would fail too.
    async fn second_look(&self, on: &Runner<'_>, cell: &mut Cell) -> Result<()> {
        let test = self.test(cell.test);
        let kind = |check: u32| self.checks[check as usize].kind;
        let Some(failure) = cell.failure.as_mut() else {
            return Ok(());
        };
        let can_mute = (failure.check).is_some_and(|check| kind(check) == CheckKind::Assert);
        if !can_mute
            || failure.unstable
            || failure.also_fails.is_some()
            || test.baseline.usual.steps > MAX_MUTED_STEPS
            || self.stops_at_first_kill()
            || self.options.is_narrowed
        {
            return Ok(());
        }
        let its_checks = test.test.checks.as_deref().unwrap_or_default();
        if self.seen_failing.has_all(self.id, its_checks) {
            // An edit may leave one of them unexplained, and a rebuilt fault then runs only if a cell is missing.
            if self.active == NONE {
                cell.missed = Bits::default();
            }
            return Ok(());
        }
        self.log_rerun(cell.test, "with its assertions muted");
        let setup = Setup {
            mode: MUTE,
            ..self.setup(cell.test, Patience::First)
        };
        let seen = on.run(test, setup).await?;
        // What this run shows holds only while the functions that it went on to stay as they are.
        if let Some(more) = &mut cell.more_functions {
            more.extend(beyond_usual(
                test,
                self.entered(on, test, &seen).unwrap_or_default(),
            ));
            more.sort_unstable();
            more.dedup();
        }
        cell.missed = Bits::default();
        let noted = seen.marks.iter().filter(|(_, bits)| bits & FAILED != 0);
        let probes = &on.binaries.request.probes;
        let mut failing = Vec::from_iter(noted.filter_map(|&(slot, _)| probes.check_in(slot)));
        // If the first check was not muted, as in a copied body, nothing was learnt.
        if failing.iter().any(|&check| Some(check) == failure.check) {
            let last = seen.failure.and_then(|last| last.check);
            failing.extend(last.filter(|&check| kind(check) != CheckKind::ShouldPanic));
            // A check off the test's usual path would be seen only by those kills that happen to get a second look.
            failing.retain(|&check| Some(check) != failure.check && its_checks.contains(&check));
            failing.sort_unstable();
            failing.dedup();
            failure.also_fails = Some(failing);
            self.seen_failing.note(self.id, failure);
        }
        Ok(())
    }

    async fn cell(&self, on: &Runner<'_>, id: u32, patience: Patience) -> Result<Cell> {
        let test = self.test(id);
        // The rebuild engine has seen to this while there was a build with no fault.
        if self.active != NONE {
            recheck(on, test).await?;
        }
        let seen = on.run(test, self.setup(id, patience)).await?;
        let entered = self.entered(on, test, &seen);
        let missed = entered.as_ref().map(|it| missed(test, &seen, it));
        let is_comparable = seen.failure.is_none() && !test.settled().reach_varies;
        let enters_the_same = (entered.as_ref().zip(test.test.functions.as_ref()))
            .filter(|_| is_comparable && self.active != NONE)
            .map(|(now, usual)| now == usual);
        let failure = seen.failure.map(|failure| Failure {
            unstable: test.test.flaky,
            ..failure
        });
        Ok(Cell {
            test: id,
            failure: failure.map(Box::new),
            more_functions: entered.map(|it| beyond_usual(test, it)),
            missed: missed.unwrap_or_default(),
            enters_the_same,
        })
    }

    /// Sorted. Unknown if the build had lost its probes.
    fn entered(&self, on: &Runner, test: &SuiteTest, seen: &Observation) -> Option<Vec<u32>> {
        let usual = test.test.functions.as_ref()?;
        let mut entered = Vec::from_iter(on.binaries.request.probes.functions_in(&seen.marks));
        (usual.is_empty() || !entered.is_empty()).then(|| {
            entered.extend(self.unseen);
            entered.sort_unstable();
            entered
        })
    }

    fn setup(&self, test: u32, patience: Patience) -> Setup {
        let usual = self.test(test).settled().usual;
        Setup::new(
            self.active,
            Limits::of_cell(patience, usual, self.options.timeout),
        )
    }

    fn test(&self, test: u32) -> &SuiteTest {
        &self.tests[test as usize]
    }

    fn are_known(&self, cells: &[Cell]) -> bool {
        cells.iter().all(|it| self.known_cell(it.test).is_some())
    }

    fn seeds<'a>(&'a self, on: &'a Runner<'a>) -> OtherSeeds<'a> {
        OtherSeeds {
            on,
            fault: &self.fault.id,
            active: self.active,
            tests: self.tests,
        }
    }

    fn known_cell(&self, test: u32) -> Option<&Cell> {
        let found = self.known.binary_search_by_key(&test, |cell| cell.test);
        found.ok().map(|index| &self.known[index])
    }

    fn log_rerun(&self, test: u32, how: &str) {
        debug!(fault = %self.fault.id, test = self.test(test).test.name, "runs again {how}");
    }
}

/// Limits follow from the test's whole usual run, so a cell that they may have decided depends on
/// all of that. So does that of a test whose next run may take another way.
fn missed(test: &SuiteTest, seen: &Observation, entered: &[u32]) -> Bits {
    let is_clear = seen.steps <= MIN_STEPS && !matches!(seen.end, End::OverLimit | End::NotStarted);
    if test.settled().varies || !is_clear {
        return Bits::default();
    }
    let usual = test.test.functions.iter().flatten().enumerate();
    usual
        .filter(|(_, function)| entered.binary_search(function).is_err())
        .map(|(place, _)| place)
        .collect()
}

fn beyond_usual(test: &SuiteTest, mut entered: Vec<u32>) -> Vec<u32> {
    let usual = test.test.functions.as_deref().unwrap_or_default();
    entered.retain(|it| usual.binary_search(it).is_err());
    entered.shrink_to_fit();
    entered
}

fn kill(cell: &Cell) -> Option<&Failure> {
    cell.failure.as_deref().filter(|failure| !failure.unstable)
}

fn fails_by_itself(cell: &Cell) -> bool {
    kill(cell).is_some_and(|kill| kill.cause != Cause::Hang)
}

fn is_unconfirmed(cell: &Cell) -> bool {
    kill(cell).is_some_and(|kill| kill.unconfirmed)
}
