//! Runs one fault's cells, and makes sure of each failure before it counts as a kill.

use super::baseline::Profile;
use super::bench::{Bench, Run, Setup};
use super::build::Launch;
use super::cells::{End, Limits, MIN_STEPS, Patience, Ran, Worker};
use crate::model::{Bits, Cause, Cell, CheckKind, Failure, Fault};
use crate::runtime::layout::{FAILED, MUTE, NONE};
use anyhow::Result;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// A fault with no more killers than this has each of them run again.
const FEW_KILLERS: usize = 2;
/// A long test fails at once but runs to its end when muted, which would cost more than all its kills.
const MAX_MUTED_STEPS: u64 = 2_000_000;

/// The checks that are known to fire or to be masked. Other checks are worth a second look.
pub struct Explained(Vec<AtomicBool>);

impl Explained {
    pub fn new(checks: usize) -> Explained {
        Explained((0..checks).map(|_| AtomicBool::new(false)).collect())
    }

    pub fn note(&self, failure: &Failure) {
        for &check in failure
            .check
            .iter()
            .chain(failure.also_fails.iter().flatten())
            .filter(|_| !failure.unstable)
        {
            self.0[check as usize].store(true, Relaxed);
        }
    }

    fn all(&self, checks: &[u32]) -> bool {
        checks
            .iter()
            .all(|&check| self.0[check as usize].load(Relaxed))
    }
}

/// What depends on a failure being more than chance.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Stake {
    FewKillers,
    /// Many tests fail, but all of them vary.
    Verdict,
    /// A test that does the same each time fails too.
    OneKiller,
}

pub struct Hearing<'a, 'b> {
    pub bench: &'a Bench<'b>,
    pub profiles: &'a [Profile],
    /// By test. `None` for a test that the fault removes.
    pub launches: &'a [Option<Launch>],
    pub explained: &'a Explained,
    pub fault: &'a Fault,
    /// The slot that turns the fault on; none if it is built in.
    pub active: u32,
    /// Cells of earlier runs that still hold, sorted by test.
    pub known: &'a [Cell],
    /// Functions that have no probe in this build, and so count as entered.
    pub unseen: &'a [u32],
}

impl Hearing<'_, '_> {
    pub fn stops_at_first_kill(&self) -> bool {
        self.bench.job.stops_at_first_kill(self.fault)
    }

    /// Runs `tests` in turn on one worker. Tells also whether all of them ran.
    pub fn run_all(&self, worker: &mut Worker, tests: &[u32]) -> Result<(Vec<Cell>, bool)> {
        let mut cells = Vec::new();
        if !self.stops_at_first_kill() {
            cells = tests
                .iter()
                .map(|&test| self.first_look(worker, test))
                .collect::<Result<_>>()?;
            self.settle(worker, &mut cells, 0)?;
            return Ok((cells, true));
        }
        let (mut cheapest_first, mut stops) = (tests.to_vec(), Vec::new());
        cheapest_first.sort_by_key(|&test| (self.profile(test).usual.steps, test));
        for test in cheapest_first {
            let mut cell = [self.first_look(worker, test)?];
            // Confirming a stop takes long, and another test may yet fail at once.
            if kill(&cell[0]).is_some_and(|kill| kill.unconfirmed) {
                stops.extend(cell);
                continue;
            }
            self.settle(worker, &mut cell, 0)?;
            let killed = cell.iter().any(Cell::is_kill);
            cells.extend(cell);
            if killed {
                break;
            }
        }
        let settled = cells.len();
        if !cells.iter().any(Cell::is_kill) {
            cells.extend(stops);
            self.settle(worker, &mut cells, settled)?;
        }
        cells.sort_by_key(|cell| cell.test);
        let complete = cells.len() == tests.len();
        Ok((cells, complete))
    }

    pub fn first_look(&self, worker: &mut Worker, test: u32) -> Result<Cell> {
        match self.known_cell(test) {
            Some(known) => Ok(known.clone()),
            None => self.cell(worker, test, Patience::First),
        }
    }

    /// Turns first looks into results. The first `settled` cells are results already.
    pub fn settle(&self, worker: &mut Worker, cells: &mut [Cell], settled: usize) -> Result<()> {
        let fails = |cell: &&Cell| kill(cell).is_some_and(|kill| kill.cause != Cause::Hang);
        let stake = if cells.iter().filter(fails).count() <= FEW_KILLERS {
            Stake::FewKillers
        } else if cells
            .iter()
            .filter(fails)
            .all(|cell| self.profile(cell.test).varies)
        {
            Stake::Verdict
        } else {
            Stake::OneKiller
        };
        let (earlier, cells) = cells.split_at_mut(settled);
        for cell in cells
            .iter_mut()
            .filter(|cell| self.known_cell(cell.test).is_none())
        {
            self.doubt(worker, cell, stake)?;
        }
        self.confirm_stops(worker, cells, earlier.iter().any(Cell::is_kill))?;
        cells
            .iter()
            .filter_map(kill)
            .for_each(|kill| self.explained.note(kill));
        cells
            .iter_mut()
            .try_for_each(|cell| self.second_look(worker, cell))
    }

    /// A kill must happen again where chance or leftovers could have caused it.
    fn doubt(&self, worker: &mut Worker, cell: &mut Cell, stake: Stake) -> Result<()> {
        let profile = self.profile(cell.test);
        let Some(failure) = cell
            .failure
            .as_mut()
            .filter(|failure| !failure.unstable && failure.cause != Cause::Hang)
        else {
            return Ok(());
        };
        let setup = Setup {
            alone: profile.shares_state(),
            ..self.setup(cell.test, Patience::Long)
        };
        let for_chance = if stake == Stake::OneKiller { 1 } else { 2 };
        let reruns = u32::from(stake == Stake::FewKillers || profile.shares_state())
            + for_chance * u32::from(profile.varies);
        for _ in 0..reruns.max(self.bench.job.options.repeat.saturating_sub(1)) {
            if self.run(worker, cell.test, setup)?.failure.is_none() {
                failure.unstable = true;
                return Ok(());
            }
        }
        if profile.shares_state() && self.active != NONE {
            failure.unstable = self
                .run(worker, cell.test, setup.without_fault())?
                .failure
                .is_some();
        }
        Ok(())
    }

    /// A stop at the first budget never stands alone, and never stands at all for a named fault.
    fn confirm_stops(
        &self,
        worker: &mut Worker,
        cells: &mut [Cell],
        is_killed: bool,
    ) -> Result<()> {
        let is_exact = self.fault.claims.is_some() || self.bench.job.options.confirm_every_stop;
        let patience = if is_exact {
            Patience::Longest
        } else {
            Patience::Long
        };
        let mut stops: Vec<usize> = (0..cells.len())
            .filter(|&index| kill(&cells[index]).is_some_and(|kill| kill.unconfirmed))
            .collect();
        stops.sort_by_key(|&index| self.profile(cells[index].test).usual.steps);
        let mut has_sure_kill = is_killed || cells.iter().any(Cell::is_sure_kill);
        // Once one stop turns out to be no hang, the others are in doubt too.
        let mut in_doubt = is_exact;
        for index in stops {
            if has_sure_kill && !in_doubt {
                break;
            }
            let cell = &mut cells[index];
            *cell = self.cell(worker, cell.test, patience)?;
            self.doubt(worker, cell, Stake::FewKillers)?;
            in_doubt |= kill(cell).is_none_or(|kill| kill.cause != Cause::Hang);
            has_sure_kill |= cell.is_kill();
            cell.failure
                .iter_mut()
                .for_each(|failure| failure.unconfirmed = false);
        }
        Ok(())
    }

    /// Runs a killing cell again with failures muted, to see which later checks would fail too.
    fn second_look(&self, worker: &mut Worker, cell: &mut Cell) -> Result<()> {
        let (checks, probes) = (self.bench.job.checks, self.bench.reader.probes);
        let Some(failure) = cell
            .failure
            .as_mut()
            .filter(|failure| !failure.unstable && failure.also_fails.is_none())
        else {
            return Ok(());
        };
        let can_mute = failure
            .check
            .is_some_and(|check| checks[check as usize].kind == CheckKind::Assert);
        let its_checks = self
            .profile(cell.test)
            .test
            .checks
            .as_deref()
            .unwrap_or_default();
        let is_too_long = self.profile(cell.test).usual.steps > MAX_MUTED_STEPS;
        if !can_mute || is_too_long || self.stops_at_first_kill() {
            return Ok(());
        }
        if self.explained.all(its_checks) {
            // An edit may leave one of them unexplained, and a rebuilt fault is then heard only if a cell is missing.
            if self.active == NONE {
                cell.missed = Bits::default();
            }
            return Ok(());
        }
        let run = self.run(
            worker,
            cell.test,
            Setup {
                mode: MUTE,
                ..self.setup(cell.test, Patience::First)
            },
        )?;
        // What this run shows holds only while the functions that it went on to stay as they are.
        if let Some(more) = &mut cell.more_functions {
            let entered = self.entered(cell.test, &run).unwrap_or_default();
            more.extend(self.beyond_usual(cell.test, entered));
            more.sort_unstable();
            more.dedup();
        }
        cell.missed = Bits::default();
        let noted = run
            .marks()
            .iter()
            .filter(|(_, bits)| bits & FAILED != 0)
            .filter_map(|&(slot, _)| probes.check_in(slot));
        let mut failing: Vec<u32> = noted.collect();
        // If the first check was not muted, as in a copied body, nothing was learnt.
        if failing.iter().any(|&check| Some(check) == failure.check) {
            let last = run.failure.and_then(|last| last.check);
            failing.extend(
                last.filter(|&check| checks[check as usize].kind != CheckKind::ShouldPanic),
            );
            // A check off the test's usual path would be seen only by those kills that happen to get a second look.
            failing.retain(|&check| Some(check) != failure.check && its_checks.contains(&check));
            failing.sort_unstable();
            failing.dedup();
            failure.also_fails = Some(failing);
            self.explained.note(failure);
        }
        Ok(())
    }

    fn cell(&self, worker: &mut Worker, test: u32, patience: Patience) -> Result<Cell> {
        let run = self.run(worker, test, self.setup(test, patience))?;
        let profile = self.profile(test);
        let entered = self.entered(test, &run);
        let missed = entered.as_ref().map(|it| self.missed(test, &run, it));
        let failure = run.failure.map(|failure| {
            Box::new(Failure {
                unstable: profile.test.flaky,
                ..failure
            })
        });
        Ok(Cell {
            test,
            failure,
            more_functions: entered.map(|it| self.beyond_usual(test, it)),
            missed: missed.unwrap_or_default(),
        })
    }

    /// Limits follow from the test's whole usual run, so a cell that they may have decided depends on
    /// all of that. So does that of a test whose next run may take another way.
    fn missed(&self, test: u32, run: &Run, entered: &[u32]) -> Bits {
        let profile = self.profile(test);
        let is_clear = |ran: &Ran| ran.header.steps <= MIN_STEPS && ran.end != End::OverLimit;
        if profile.varies || !run.ran.as_ref().is_some_and(is_clear) {
            return Bits::default();
        }
        let usual = profile.test.functions.iter().flatten().enumerate();
        usual
            .filter(|(_, function)| entered.binary_search(function).is_err())
            .map(|(place, _)| place)
            .collect()
    }

    /// Sorted. Unknown if the build had lost its probes.
    fn entered(&self, test: u32, run: &Run) -> Option<Vec<u32>> {
        let usual = self.profile(test).test.functions.as_ref()?;
        let mut entered = Vec::from_iter(self.bench.reader.probes.functions_in(run.marks()));
        (usual.is_empty() || !entered.is_empty()).then(|| {
            entered.extend(self.unseen);
            entered.sort_unstable();
            entered
        })
    }

    fn beyond_usual(&self, test: u32, mut entered: Vec<u32>) -> Vec<u32> {
        let usual = self.profile(test).test.functions.as_deref();
        entered.retain(|it| usual.unwrap_or_default().binary_search(it).is_err());
        entered.shrink_to_fit();
        entered
    }

    fn run(&self, worker: &mut Worker, test: u32, setup: Setup) -> Result<Run> {
        match &self.launches[test as usize] {
            Some(launch) => self.bench.run(worker, self.profile(test), launch, setup),
            None => Ok(Run {
                failure: None,
                ran: None,
            }),
        }
    }

    fn setup(&self, test: u32, patience: Patience) -> Setup {
        Setup::new(
            self.active,
            Limits::of_cell(
                patience,
                self.profile(test).usual,
                self.bench.job.options.timeout,
            ),
        )
    }

    fn profile(&self, test: u32) -> &Profile {
        &self.profiles[test as usize]
    }

    fn known_cell(&self, test: u32) -> Option<&Cell> {
        self.known
            .binary_search_by_key(&test, |cell| cell.test)
            .ok()
            .map(|index| &self.known[index])
    }
}

fn kill(cell: &Cell) -> Option<&Failure> {
    cell.failure.as_deref().filter(|failure| !failure.unstable)
}
