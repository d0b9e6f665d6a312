//! A verdict must not hang on the order of a hash map. Every run tries the same few orders, so a
//! kill that holds for only some of them is `flaky` every time.

use super::baseline::recheck;
use super::cell::{End, Observation, Setup};
use super::limits::{Limits, Patience};
use super::runner::Runner;
use super::suite_test::SuiteTest;
use crate::model::{Bits, Cause, Cell, Failure};
use crate::runtime::layout::NONE;
use anyhow::Result;

/// A cell's first run has seed 0.
const LAST_SEED: u32 = 5;
/// Of the tests that let a fault pass, this many of the cheapest get the other seeds.
const MAX_PASSES: usize = 2;

pub struct OtherSeeds<'a> {
    pub on: &'a Runner<'a>,
    /// Its id.
    pub fault: &'a str,
    pub active: u32,
    pub tests: &'a [SuiteTest],
}

impl OtherSeeds<'_> {
    /// Until one kill has held for every seed. Those that do not are unstable.
    /// `tried` gives the last seed with which a kill has recurred already.
    pub async fn try_kills(&self, cells: &mut [Cell], tried: impl Fn(&Cell) -> u32) -> Result<()> {
        let kills = Vec::from_iter(cells.iter_mut().filter(|it| it.is_sure_kill()));
        if kills.iter().any(|it| !self.test(it).settled().hashes) {
            return Ok(());
        }
        for cell in self.cheapest_first(kills) {
            // Waiting for a hang again would take long.
            let is_hang = |it: &Failure| it.cause == Cause::Hang;
            if cell.failure.as_deref().is_some_and(is_hang) {
                continue;
            }
            let test = self.test(cell);
            if self.first_where(test, tried(cell), true).await?.is_none() {
                break;
            }
            (cell.failure.iter_mut()).for_each(|failure| failure.unstable = true);
        }
        Ok(())
    }

    pub async fn try_passes(&self, cells: &mut [Cell]) -> Result<()> {
        let hashing = cells.iter_mut().filter(|it| self.test(it).settled().hashes);
        for cell in self.cheapest_first(hashing.collect()).take(MAX_PASSES) {
            let test = self.test(cell);
            let Some((seed, seen)) = self.first_where(test, 0, false).await? else {
                continue;
            };
            // The test may fail in that order with no fault too.
            if self.active == NONE || self.run(test, NONE, seed).await?.failure.is_none() {
                let unstable = |failure| Failure {
                    unstable: true,
                    ..failure
                };
                (cell.failure, cell.missed) =
                    (seen.failure.map(unstable).map(Box::new), Bits::default());
                break;
            }
        }
        Ok(())
    }

    /// The first seed after `tried` with which the test passes, or else fails by itself.
    async fn first_where(
        &self,
        test: &SuiteTest,
        tried: u32,
        passes: bool,
    ) -> Result<Option<(u32, Observation)>> {
        tracing::debug!(fault = %self.fault, test = test.test.name, "runs again with other seeds");
        if self.active != NONE {
            recheck(self.on, test).await?;
        }
        for seed in tried + 1..=LAST_SEED {
            let seen = self.run(test, self.active, seed).await?;
            if seen.end != End::OverLimit && seen.failure.is_none() == passes {
                return Ok(Some((seed, seen)));
            }
        }
        Ok(None)
    }

    async fn run(&self, test: &SuiteTest, active: u32, seed: u32) -> Result<Observation> {
        let limits = Limits::of_cell(Patience::First, test.settled().usual, None);
        let setup = Setup {
            seed,
            ..Setup::new(active, limits)
        };
        self.on.run(test, setup).await
    }

    fn cheapest_first<'c>(&self, mut cells: Vec<&'c mut Cell>) -> std::vec::IntoIter<&'c mut Cell> {
        cells.sort_by_key(|cell| (self.test(cell).baseline.usual.steps, cell.test));
        cells.into_iter()
    }

    fn test(&self, cell: &Cell) -> &SuiteTest {
        &self.tests[cell.test as usize]
    }
}
