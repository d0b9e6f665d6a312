//! Shows what the lab is doing: a bar with an estimate on a terminal, plain lines in a log.

use super::console;
use super::estimate::Estimate;
use crate::model::Verdict;
use crate::report::words::count;
use crate::schedule::{Event, Phase, unpoisoned};
use indicatif::{HumanDuration, ProgressBar, ProgressDrawTarget, ProgressStyle};
use std::collections::HashMap;
use std::io::IsTerminal;
use std::sync::Mutex;
use std::time::{Duration, Instant};

const LOG_EVERY: Duration = Duration::from_secs(10);
const TICK: Duration = Duration::from_millis(500);
const BAR_STEPS: u64 = 1000;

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
    /// Of the build that is under way.
    units: usize,
    /// `None` until the faults are planned.
    judging: Option<Judging>,
    notices: Vec<String>,
}

struct Judging {
    start: Instant,
    /// Or the start of the phase, if that is later.
    last_verdict: Instant,
    estimate: Estimate,
    faults: usize,
    judged: usize,
    not_caught: usize,
}

impl Progress {
    /// The run began at `start`, by reading the project.
    pub fn new(start: Instant) -> Progress {
        let state = State {
            times: HashMap::new(),
            phase: "discover",
            since: start,
            last_line: start,
            units: 0,
            judging: None,
            notices: Vec::new(),
        };
        let bar = ProgressBar::hidden();
        bar.set_length(BAR_STEPS);
        console::set_bar(&bar);
        Progress {
            bar,
            state: Mutex::new(state),
        }
    }

    pub fn show(&self, event: &Event) {
        let mut state = unpoisoned(&self.state);
        match event {
            &Event::Entered(phase) => self.enter(&mut state, phase),
            Event::Compiled(name) if state.phase == "build" => {
                state.units += 1;
                let text = format!("{} so far, last `{name}`", count(state.units, "unit"));
                self.update(&mut state, "Compiled", text);
            }
            Event::Compiled(_) => {}
            &Event::Planned { faults, tests } => {
                let text = format!(
                    "{} against {}",
                    count(faults, "fault"),
                    count(tests, "test")
                );
                console::status("Judging", &text);
                state.judging = Some(Judging::new(faults));
                self.draw("Judging", "[{bar:20}] {wide_msg}");
            }
            Event::Forecast(costs) => state
                .judging
                .iter_mut()
                .for_each(|it| it.estimate.plan(costs)),
            Event::Judged(fault, judgement) => {
                if let Some(judging) = &mut state.judging {
                    judging.note(*fault, judgement.outcome.verdict());
                    self.bar
                        .set_position(judging.steps().max(self.bar.position()));
                    let outlook = judging.outlook();
                    self.update(&mut state, "Judged", outlook);
                }
            }
            Event::Searched { found, of } => {
                state.begin("switch");
                self.draw("Searching", "{wide_msg}");
                self.update(
                    &mut state,
                    "Searching",
                    format!("has an input for {found} of {}", count(*of, "survivor")),
                );
            }
            Event::Advice(advice) => console::status("Note", advice),
            Event::Notice(notice) if state.notices.contains(notice) => {}
            Event::Notice(notice) => state.notices.push(notice.clone()),
        }
    }

    /// Ends the lab's phases, and gives its notices.
    pub fn finish(&self) -> Vec<String> {
        let mut state = unpoisoned(&self.state);
        self.bar.finish_and_clear();
        state.begin("report");
        std::mem::take(&mut state.notices)
    }

    /// A line for each phase, with the time up to now.
    pub fn timings(&self) -> String {
        let mut state = unpoisoned(&self.state);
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
        let say = console::status;
        let wait = |verb| self.draw(verb, "{elapsed} {wide_msg}");
        match (phase, &mut state.judging) {
            (Phase::Build, None) if state.phase != name => {
                say("Building", "the tests");
                wait("Building");
            }
            (Phase::Baseline, _) => {
                say("Running", "each test with no fault");
                wait("Running");
            }
            (Phase::Build, Some(judging)) => {
                say("Building", "the tests again");
                judging.estimate.forget_pace();
            }
            (Phase::Rebuild, Some(judging)) => {
                let faults = count(judging.estimate.rebuilds_left(), "fault");
                say(
                    "Rebuilding",
                    &format!("for each of {faults} that cannot be switched"),
                );
            }
            (Phase::Instrument, judging) => *judging = None,
            _ => {}
        }
        state.begin(name);
    }

    fn draw(&self, verb: &'static str, rest: &str) {
        let style = ProgressStyle::with_template(&format!("{{prefix:>12.cyan.bold}} {rest}"));
        self.bar
            .set_style(style.expect("a valid template").progress_chars("=> "));
        self.bar.reset();
        self.bar.set_prefix(verb);
        self.bar.set_message("");
        if self.bar.is_hidden() && std::io::stderr().is_terminal() && !console::is_quiet() {
            self.bar.set_draw_target(ProgressDrawTarget::stderr());
            self.bar.enable_steady_tick(TICK);
        }
    }

    /// With no bar to hold it, the news gets a line now and then.
    fn update(&self, state: &mut State, verb: &str, text: String) {
        if self.bar.is_hidden() && state.last_line.elapsed() > LOG_EVERY {
            state.last_line = Instant::now();
            console::status(verb, &text);
        }
        self.bar.set_message(text);
    }
}

/// An error must not be written across the bar.
impl Drop for Progress {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}

impl Judging {
    fn new(faults: usize) -> Judging {
        Judging {
            start: Instant::now(),
            last_verdict: Instant::now(),
            estimate: Estimate::default(),
            faults,
            judged: 0,
            not_caught: 0,
        }
    }

    fn note(&mut self, fault: usize, verdict: Verdict) {
        let took = std::mem::replace(&mut self.last_verdict, Instant::now()).elapsed();
        self.estimate.judged(fault, took);
        self.judged += 1;
        self.not_caught += usize::from(verdict.is_missed());
    }

    /// The bar shows time, since faults differ a thousandfold.
    fn steps(&self) -> u64 {
        let (spent, left) = (self.start.elapsed(), self.estimate.time_left());
        let share = spent.div_duration_f64(spent + left);
        if left.is_zero() {
            0
        } else {
            (share * BAR_STEPS as f64) as u64
        }
    }

    fn outlook(&self) -> String {
        let Judging {
            faults,
            judged,
            not_caught,
            ..
        } = self;
        let left = Some(self.estimate.time_left()).filter(|it| it.as_secs() > 0);
        let left = left.map_or(String::new(), |it| {
            format!(", about {} left", HumanDuration(it))
        });
        format!("{judged} of {faults}{left}, {not_caught} not caught")
    }
}

impl State {
    fn begin(&mut self, name: &'static str) {
        self.units = 0;
        if let Some(judging) = &mut self.judging {
            judging.last_verdict = Instant::now();
        }
        let spent = std::mem::replace(&mut self.since, Instant::now()).elapsed();
        let ended = std::mem::replace(&mut self.phase, name);
        *self.times.entry(ended).or_default() += spent;
        self.times.entry(name).or_default();
    }
}
