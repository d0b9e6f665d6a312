//! A build as it is asked for, and what comes of it.

use super::cell::{Dir, Program};
use crate::instrument::{Probes, Sources};
use crate::model::{CompileError, Fault, RunOptions};
use camino::Utf8PathBuf;
use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::sync::Arc;
use std::time::Duration;

const MIN_BUILD_LIMIT: Duration = Duration::from_secs(120);

#[derive(Clone)]
pub struct BuildRequest {
    pub dir: Dir,
    pub sources: Arc<Sources>,
    pub probes: Arc<Probes>,
    pub config: BuildConfig,
}

#[derive(Clone, Default)]
pub struct BuildConfig {
    /// The sources call the runtime.
    pub is_guarded: bool,
    /// Unused dev-dependencies are left out, and doctests are compiled together.
    pub takes_shortcuts: bool,
    /// It holds a fault, and must leave the incremental caches of the guarded build as they are.
    pub has_own_caches: bool,
    /// What a cargo that a test runs has built stays for later cells, wherever in the copy it lies.
    pub keeps_nested_builds: bool,
    /// rustc warns as the project has asked it to.
    pub hears_lints: bool,
    /// What is compiled is searched for guards that a macro has turned into text.
    pub looks_for_shown: bool,
    pub macro_fault: Option<MacroFault>,
    pub targets: Targets,
    /// It is a second build of the same sources, which leaves the first one's test programs in place.
    pub optimisation: Option<Optimisation>,
    /// What the first good build showed. Later builds are held to it.
    pub first: Option<BuildFacts>,
}

/// A fault of a watched proc macro that is on in every compiler and every cell of a build, as if it were built in.
#[derive(Clone, Debug)]
pub struct MacroFault {
    pub slot: u32,
    /// Where the macro looks for its orders.
    pub folder: Utf8PathBuf,
    /// Of the compilations that it changes.
    pub outputs: Vec<Utf8PathBuf>,
}

#[derive(Clone, Default)]
pub enum Targets {
    /// What `cargo test` builds.
    #[default]
    All,
    /// All but the examples. It holds the packages whose doctests cargo runs.
    Tests(Vec<String>),
    Only(Vec<Arc<Program>>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Optimisation {
    /// The workspace's members are compiled again, with the generic code that they use.
    Members,
    Everything,
}

impl BuildConfig {
    /// A build that may hold a fault may never end.
    pub fn limit(&self, options: &RunOptions) -> Option<Duration> {
        let first = self.first.filter(|_| self.optimisation.is_none())?;
        Some(
            options
                .build_timeout
                .unwrap_or(MIN_BUILD_LIMIT + first.took * 10),
        )
    }
}

#[derive(Clone, Copy, Default)]
pub struct BuildFacts {
    pub took: Duration,
    /// The part of that after the last dependency.
    pub own_time: Duration,
    pub has_long_constants: bool,
    /// The user's own profile optimises the tests.
    pub is_optimised: bool,
    /// It has overflow checks and debug assertions.
    pub has_all_checks: bool,
}

impl BuildFacts {
    /// A first guess, for the estimate. The larger a crate, the less of it an incremental build does again.
    pub fn rebuild_time(self) -> Duration {
        Duration::from_secs_f64(1.0 + self.own_time.as_secs_f64().sqrt() / 2.0)
    }
}

#[derive(Default)]
pub struct Build {
    pub programs: Vec<Arc<Program>>,
    /// The packages whose doctests cargo would run.
    pub doctested: Vec<String>,
    pub facts: BuildFacts,
    /// Whether cargo compiled anything.
    pub did_work: bool,
    /// The sources that had to be written for it.
    pub rewritten: Vec<Utf8PathBuf>,
    /// Those that a build script writes anew, with no guard or fault in them.
    pub regenerated: BTreeSet<Utf8PathBuf>,
    /// Unless it hears lints, only those that tell of constants, and of literals that are too large.
    pub warnings: Vec<CompileError>,
    /// By fault, the error for such a literal that plain cargo would have stopped at.
    pub overflows: BTreeMap<usize, CompileError>,
    /// The names by which guards show that they were compiled.
    pub witnesses: HashSet<String>,
    /// The slots of the guards and probes that a macro has turned into text.
    pub shown: BTreeSet<u32>,
    /// The folders of the test crates' sources.
    pub test_crates: Vec<Utf8PathBuf>,
    pub notices: Vec<String>,
}

impl Build {
    /// Whether a build script undoes a fault.
    pub fn undoes(&self, fault: &Fault) -> bool {
        (fault.edits.iter()).any(|edit| self.regenerated.contains(&edit.file))
    }
}

#[derive(Debug, Default)]
pub struct Rejection {
    pub errors: Vec<CompileError>,
    /// What cargo itself said, or why it was stopped.
    pub output: String,
    pub took: Duration,
}

impl Rejection {
    /// Whether the compiler points into the project's own files.
    pub fn names_a_place(&self) -> bool {
        self.errors.iter().any(|error| !error.places.is_empty())
    }

    pub fn summary(&self) -> String {
        let cargo_error = self
            .output
            .lines()
            .find_map(|line| line.strip_prefix("error: "));
        self.errors.first().map_or_else(
            || cargo_error.unwrap_or(&self.output).to_owned(),
            CompileError::summary,
        )
    }

    pub fn report(&self) -> String {
        let mut seen = HashSet::new();
        let errors = self
            .errors
            .iter()
            .map(|error| error.rendered.as_str())
            .filter(|error| seen.insert(*error));
        let cargo_error = self
            .output
            .find("error")
            .map_or(self.output.as_str(), |at| &self.output[at..]);
        errors
            .take(10)
            .chain([cargo_error])
            .collect::<String>()
            .trim_end()
            .to_owned()
    }
}
