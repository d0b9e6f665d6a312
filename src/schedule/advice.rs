//! Says what will make a run long, while the user can still act on it.

use super::forecast::Planned;
use super::judging::Judging;
use itertools::Itertools;
use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::time::Duration;

/// Of planned work. With repeats and hangs, the run takes two or three times that.
const LONG_RUN: Duration = Duration::from_secs(15);
const MAX_NAMED: usize = 3;
/// A smaller share of the work is not worth a flag.
const MIN_PERCENT: u128 = 25;
/// With fewer tests, it means little that most of them run some code.
const MANY_TESTS: usize = 10;

/// Where the planned time goes. Each map is by the name that the user knows.
#[derive(Default)]
pub struct Shares<'a> {
    total: Duration,
    tests: BTreeMap<&'a str, Duration>,
    files: BTreeMap<&'a str, Duration>,
    /// The functions that most tests run, as they do what a shared fixture calls.
    common: BTreeMap<&'a str, Duration>,
    /// The packages that are tested, and get no faults.
    dependants: BTreeMap<&'a str, Duration>,
    /// The tests that run one at a time.
    serial: BTreeMap<&'a str, Duration>,
    /// The builds, by the files of their faults.
    rebuilt: BTreeMap<&'a str, Duration>,
}

impl<'a> Shares<'a> {
    pub fn add(&mut self, judging: &Judging<'a>, planned: &Planned) {
        let (fault, cost) = (judging.plan.faults[planned.fault], planned.cost());
        self.total += cost.total();
        *self.files.entry(fault.file.as_str()).or_default() += cost.total();
        for &(test, time) in &planned.cells {
            let test = &judging.tests[test as usize];
            *self.tests.entry(&test.test.name).or_default() += time;
            let mut packages = judging.plan.project.packages.iter();
            if packages.any(|it| it.name == test.test.package && !it.selected) {
                *self.dependants.entry(&test.test.package).or_default() += time;
            }
            if test.isolation().leaves_traces() {
                *self.serial.entry(&test.test.name).or_default() += time;
            }
        }
        let is_common = planned.cells.len() >= MANY_TESTS.max(judging.tests.len() / 2);
        match (planned.build, &fault.function) {
            (Some(build), _) => *self.rebuilt.entry(fault.file.as_str()).or_default() += build,
            (None, Some(function)) if is_common => {
                *self.common.entry(function).or_default() += cost.cells
            }
            (None, _) => {}
        }
    }

    /// A sentence for each large share of a long run.
    pub fn advice(&self, first_kill: bool) -> Vec<String> {
        if self.total < LONG_RUN {
            return Vec::new();
        }
        let skip = "`--skip-test NAME` leaves one out";
        let exclude = "`--exclude FILE` leaves one out";
        let sooner = "`--first-kill` stops at the first test that fails";
        let mut lines = vec![
            self.of_few(&self.tests, "these tests", skip),
            self.of_few(&self.files, "faults in these files", exclude),
            self.of_all(
                &self.dependants,
                "the tests of packages that get no faults",
                "`--test-package NAME` runs only that package's tests",
            ),
            self.of_all(
                &self.serial,
                "tests that share a port, a file or a group, and so take turns",
                skip,
            ),
            self.of_all(&self.rebuilt, "faults that need a build each", exclude),
        ];
        if !first_kill {
            lines.push(self.of_all(&self.common, "code that most tests run", sooner));
        }
        lines.into_iter().flatten().collect()
    }

    /// For those that each take a large share, unless there are no others.
    fn of_few(&self, all: &BTreeMap<&str, Duration>, what: &str, flag: &str) -> Option<String> {
        let few = largest(all).filter(|it| self.percent(it.1) * 2 >= MIN_PERCENT);
        let (names, times): (Vec<_>, Vec<_>) = few.unzip();
        let percent = self.percent(times.iter().sum());
        (percent >= MIN_PERCENT && names.len() < all.len()).then(|| {
            format!(
                "{percent}% of the work is {what}: {}; {flag}",
                quoted(names)
            )
        })
    }

    fn of_all(&self, all: &BTreeMap<&str, Duration>, what: &str, flag: &str) -> Option<String> {
        let percent = self.percent(all.values().sum());
        let names = quoted(largest(all).map(|it| it.0));
        (percent >= MIN_PERCENT)
            .then(|| format!("{percent}% of the work is {what}, above all {names}; {flag}"))
    }

    fn percent(&self, time: Duration) -> u128 {
        time.as_micros() * 100 / self.total.as_micros()
    }
}

fn largest<'a>(all: &BTreeMap<&'a str, Duration>) -> impl Iterator<Item = (&'a str, Duration)> {
    let all = all.iter().map(|(&name, &time)| (name, time));
    all.sorted_by_key(|it| Reverse(it.1)).take(MAX_NAMED)
}

fn quoted<'a>(names: impl IntoIterator<Item = &'a str>) -> String {
    names.into_iter().map(|it| format!("`{it}`")).join(", ")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn seconds(all: &[(&'static str, u64)]) -> BTreeMap<&'static str, Duration> {
        let entry = |&(name, time): &(&'static str, u64)| (name, Duration::from_secs(time));
        all.iter().map(entry).collect()
    }

    #[test]
    fn each_large_share_of_a_long_run_comes_with_its_flag() {
        let mut shares = Shares {
            total: Duration::from_secs(100),
            tests: seconds(&[("quick", 5), ("slow", 20), ("slowest", 45)]),
            files: seconds(&[("src/lib.rs", 100)]),
            common: seconds(&[("connect", 30)]),
            dependants: seconds(&[("cli", 45)]),
            serial: seconds(&[("quick", 5)]),
            rebuilt: seconds(&[("src/lib.rs", 30)]),
        };
        let expected = [
            "65% of the work is these tests: `slowest`, `slow`; `--skip-test NAME` leaves one out",
            "45% of the work is the tests of packages that get no faults, above all `cli`; `--test-package NAME` runs only that package's tests",
            "30% of the work is faults that need a build each, above all `src/lib.rs`; `--exclude FILE` leaves one out",
            "30% of the work is code that most tests run, above all `connect`; `--first-kill` stops at the first test that fails",
        ];
        assert_eq!(shares.advice(false), expected);
        assert_eq!(shares.advice(true), expected[..3]);
        shares.total = Duration::from_secs(14);
        assert_eq!(shares.advice(false), [""; 0]);
    }
}
