//! Shows what the lab is doing: a bar with an estimate on a terminal, plain lines in a log.

use super::console;
use crate::model::Outcome;
use crate::report::words::count;
use crate::schedule::{Event, Phase};
use indicatif::{HumanDuration, ProgressBar, ProgressDrawTarget, ProgressStyle};
use std::collections::HashMap;
use std::io::IsTerminal;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

const LOG_EVERY: Duration = Duration::from_secs(10);

pub struct Progress {
    bar: ProgressBar,
    state: Mutex<State>,
}

struct State {
    /// The time of each phase that has been entered.
    times: HashMap<&'static str, Duration>,
    /// The current phase, which began at `since`.
    phase: &'static str,
    since: Instant,
    last_line: Instant,
    rebuilt: usize,
    not_caught: usize,
    /// The faults judged in the current phase, less those at its start that took no time.
    timed: u64,
    notices: Vec<String>,
}

impl Progress {
    /// The run began at `start`, by reading the project.
    pub fn new(start: Instant) -> Progress {
        let state = State {
            times: HashMap::new(),
            phase: "discover",
            since: start,
            last_line: start,
            rebuilt: 0,
            not_caught: 0,
            timed: 0,
            notices: Vec::new(),
        };
        let style =
            ProgressStyle::with_template("{prefix:>12.cyan.bold} [{bar:25}] {pos}/{len}{msg}");
        let bar = ProgressBar::hidden()
            .with_style(style.expect("a valid template").progress_chars("=> "))
            .with_prefix("Judging");
        console::set_bar(&bar);
        Progress {
            bar,
            state: Mutex::new(state),
        }
    }

    pub fn show(&self, event: &Event) {
        let mut state = self.state.lock().unwrap_or_else(PoisonError::into_inner);
        match event {
            &Event::Entered(phase) => self.enter(&mut state, phase),
            &Event::Planned {
                switched,
                rebuilt,
                tests,
            } => {
                state.rebuilt = rebuilt;
                let (faults, tests) = (count(switched + rebuilt, "fault"), count(tests, "test"));
                console::status("Judging", &format!("{faults} against {tests}"));
                self.start_bar(switched);
            }
            Event::Judged(_, judgement) => {
                let verdict = judgement.outcome.verdict();
                state.not_caught += usize::from(verdict.is_viable() && !verdict.is_caught());
                self.bar.inc(1);
                let (done, all) = (self.bar.position(), self.bar.length().unwrap_or_default());
                let has_run = matches!(judgement.outcome, Outcome::Ran(_));
                state.timed += u64::from(has_run || state.timed > 0);
                let left = time_left(state.since.elapsed(), state.timed, all.saturating_sub(done));
                let left = left.map_or(String::new(), |left| {
                    format!(", about {} left", HumanDuration(left))
                });
                let outlook = format!("{left}, {} not caught", state.not_caught);
                if self.bar.is_hidden() && state.last_line.elapsed() > LOG_EVERY {
                    state.last_line = Instant::now();
                    console::status("Judged", &format!("{done} of {all}{outlook}"));
                }
                self.bar.set_message(outlook);
            }
            Event::Advice(advice) => self.bar.suspend(|| console::status("Note", advice)),
            Event::Notice(notice) if state.notices.contains(notice) => {}
            Event::Notice(notice) => state.notices.push(notice.clone()),
        }
    }

    /// Ends the lab's phases, and gives its notices.
    pub fn finish(&self) -> Vec<String> {
        let mut state = self.state.lock().unwrap_or_else(PoisonError::into_inner);
        self.bar.finish_and_clear();
        state.begin("report");
        std::mem::take(&mut state.notices)
    }

    /// A line for each phase, with the time up to now.
    pub fn timings(&self) -> String {
        let mut state = self.state.lock().unwrap_or_else(PoisonError::into_inner);
        state.begin("report");

        let order = [
            "discover",
            "instrument",
            "build",
            "doctests",
            "baseline",
            "switch",
            "rebuild",
            "report",
        ];
        let times = order
            .into_iter()
            .filter_map(|it| Some((it, *state.times.get(it)?)));
        let total = ("total", state.times.values().sum());
        let line =
            |(name, time): (&str, Duration)| format!("{name:>12} {:7.2} s\n", time.as_secs_f64());
        times.chain([total]).map(line).collect()
    }

    fn enter(&self, state: &mut State, phase: Phase) {
        let name = match phase {
            Phase::Instrument => "instrument",
            Phase::Build => "build",
            Phase::Doctests => "doctests",
            Phase::Baseline => "baseline",
            Phase::Switch => "switch",
            Phase::Rebuild => "rebuild",
        };
        tracing::debug!("enters the phase `{name}`");
        let say = |verb, text: &str| self.bar.suspend(|| console::status(verb, text));
        match phase {
            Phase::Build => say("Building", "the tests"),
            Phase::Baseline => say("Running", "each test with no fault"),
            Phase::Rebuild => {
                let faults = count(state.rebuilt, "fault");
                let text = format!("for each of {faults} that cannot be switched");
                say("Rebuilding", &text);
                self.start_bar(state.rebuilt);
            }
            Phase::Instrument | Phase::Doctests | Phase::Switch => {}
        }
        state.begin(name);
    }

    fn start_bar(&self, length: usize) {
        self.bar.reset();
        self.bar.set_length(length as u64);
        if std::io::stderr().is_terminal() && !console::is_quiet() {
            self.bar.set_draw_target(ProgressDrawTarget::stderr());
        }
    }
}

/// From the mean of the whole phase: faults differ a thousandfold, so the last few tell little.
fn time_left(spent: Duration, timed: u64, to_do: u64) -> Option<Duration> {
    const MIN_SAMPLE: u64 = 3;
    (timed >= MIN_SAMPLE).then(|| spent.mul_f64(to_do as f64 / timed as f64))
}

impl State {
    fn begin(&mut self, name: &'static str) {
        self.timed = 0;
        let spent = std::mem::replace(&mut self.since, Instant::now()).elapsed();
        let ended = std::mem::replace(&mut self.phase, name);
        *self.times.entry(ended).or_default() += spent;
        self.times.entry(name).or_default();
    }
}
