//! A cell as it is asked for, and what is seen of it.

use super::limits::{Limits, Spent};
use crate::model::{Edit, Failure, Operands, Test};
use camino::Utf8PathBuf;
use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

/// The message of a failure that may be the doing of the guards' larger frames.
pub const STACK_OVERFLOW: &str = "the stack overflowed";

/// One of the build folders, each of which holds a copy of the project.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Dir(pub usize);

impl Dir {
    /// The others are spares, in which faults are rebuilt side by side.
    pub const MAIN: Dir = Dir(0);
}

/// A built executable, as cargo would run it.
#[derive(Clone, Debug, Default)]
pub struct Program {
    pub path: Utf8PathBuf,
    pub package: String,
    pub target: String,
    pub target_kind: String,
    pub harness: HarnessKind,
    pub folder: Utf8PathBuf,
    pub environment: Arc<BTreeMap<String, String>>,
    /// The user has asked for one test at a time.
    pub is_serial: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum HarnessKind {
    #[default]
    Libtest,
    Doctest,
    /// A target with `harness = false`.
    Custom,
}

/// How a program is told which test to run.
#[derive(Clone, Debug)]
pub enum Selector {
    /// By its name. It holds those of the program's tests that take part, in the order in which libtest runs them.
    Name(Arc<[String]>),
    /// A doctest's number in a merged executable.
    Number(String),
    /// The program is the test.
    Whole,
}

#[derive(Clone, Debug)]
pub enum Launch {
    Run(Start),
    /// A doctest that is only compiled, or that did not compile. It holds the complaint, if any.
    Compiled(Option<String>),
}

#[derive(Clone, Debug)]
pub struct Start {
    pub program: Arc<Program>,
    pub selector: Selector,
    pub must_fail: bool,
    /// The number of nextest's test group that it is in.
    pub group: Option<u16>,
}

/// A test that a build has.
#[derive(Clone)]
pub struct Listed {
    pub test: Test,
    pub is_ignored: bool,
    /// `None` also for a doctest that is known from an earlier run, and has not been compiled.
    pub launch: Option<Launch>,
}

#[derive(Clone)]
pub struct CellRequest {
    pub dir: Dir,
    pub test: Arc<Test>,
    pub start: Start,
    pub setup: Setup,
    pub needs: Needs,
    /// The user's `reset` command runs first.
    pub resets: bool,
    /// That of the fault that is on, for a test that reads the sources.
    pub patch: Arc<[Edit]>,
    /// The cell finds it in a file beside its shared memory.
    pub input: Option<Arc<str>>,
}

/// What differs between the runs of one test.
#[derive(Clone, Copy, Debug)]
pub struct Setup {
    /// The slot of the fault that is on.
    pub active: u32,
    pub mode: u32,
    /// It decides the order of hash maps. A first run has 0, and each repeat another.
    pub seed: u32,
    pub limits: Limits,
    /// Nothing else runs meanwhile, and the copy is put right before and after.
    pub alone: bool,
}

/// What a test must be given to pass.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct Needs {
    /// Its program's tests run one after another up to this one, and only this one's result counts.
    pub shares_a_process: bool,
    /// The limit in bytes, or 0 for none.
    pub memory: u64,
    pub system_temp: bool,
    /// Where the system allows it, so that its fixed ports are free whatever else runs.
    #[serde(default)]
    pub own_network: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Observation {
    pub failure: Option<Failure>,
    pub end: End,
    pub output: String,
    /// By the clock or on all processors together, whichever is more.
    pub took: Duration,
    pub spent: Spent,
    /// It made a hash map, whose order follows from the seed.
    pub hashes: bool,
    pub steps: u64,
    /// The most steps from one check to the next.
    pub stretch: u64,
    /// A sum over the values that guards saw. It tells runs apart that take as many steps.
    pub looks: u64,
    /// Each slot that it marked, with its bits. Sorted.
    pub marks: Vec<(u32, u8)>,
    /// By the slots of operators' faults, if it observed. Sorted.
    pub operands: Vec<(u32, Operands)>,
    /// It took a fixed port or wrote outside its own folders. `None` where that cannot be seen.
    pub went_outward: Option<bool>,
    /// It was seen to deal with nothing but itself, so any number of its like can run at once.
    pub is_contained: bool,
    /// It would be contained but for a fixed port.
    pub only_took_a_port: bool,
    /// It was seen to look for none of the examples that cargo builds.
    pub ignores_examples: bool,
    /// It was seen to use nothing that was built but its own program.
    pub uses_one_program: bool,
    /// The sources with guards whose text it read. Sorted.
    pub read_sources: Vec<Utf8PathBuf>,
    /// This cell or another has written in the copy.
    pub copy_changed: bool,
    /// The copy held a target folder that a cell had made.
    pub has_kept_builds: bool,
    pub ran_out_of_disk: bool,
    pub ran_out_of_memory: bool,
    /// Another cell ran at some moment of it. The scheduler fills this in.
    pub had_company: bool,
}

/// How the process ended.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum End {
    /// Compiling was the whole test, or the fault removes the test.
    #[default]
    NotStarted,
    Success,
    Error,
    /// The program knows no test of that name.
    NoSuchTest,
    OverLimit,
    /// It can never go on, so waiting longer would confirm nothing.
    Deadlocked,
}

impl Setup {
    pub fn new(active: u32, limits: Limits) -> Setup {
        Setup {
            active,
            mode: 0,
            seed: 0,
            limits,
            alone: false,
        }
    }
}

impl Default for Needs {
    fn default() -> Needs {
        Needs {
            shares_a_process: false,
            memory: 2 << 30,
            system_temp: false,
            own_network: false,
        }
    }
}
