//! Sources and a config in, a build or a rejection out.

use super::cargo::Cargo;
use super::nextest::{NextestRun, Started};
use super::regenerated::{self, Times};
use super::test_crates::TestCrateSources;
use super::{caches, dependencies, nested};
use crate::exec::expansions;
use crate::exec::folder::{self, Folder};
use crate::exec::harness::rustdoc;
use crate::exec::shim::Recorded;
use crate::exec::test_arguments::TestArguments;
use crate::exec::tree::{Tree, Watch};
use crate::instrument::overflows;
use crate::model::RunOptions;
use crate::project::Project;
use crate::schedule::{
    Build, BuildConfig, BuildRequest, Listed, MacroFault, Program, Rejection, unpoisoned,
};
use anyhow::{Context, Result};
use camino::Utf8PathBuf;
use itertools::Itertools;
use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::Mutex;
use tracing::info;

const WRAPPERS: &str = "wrappers";

pub(super) type Texts = BTreeMap<Utf8PathBuf, String>;

pub struct BuildDir<'a> {
    pub project: &'a Project,
    pub options: &'a RunOptions,
    pub folder: Folder,
    pub tree: Tree,
    /// Counts the builds, each of which may replace the programs.
    pub generation: u64,
    pub test_crates: TestCrateSources,
    /// The manifests that lack unused dev-dependencies.
    pub(super) pruned: Texts,
    /// Whether the copy has those, once it has been made whole.
    pub(super) is_pruned: Option<bool>,
    /// The sources that build scripts write with no fault, which stay as the scripts left them.
    regenerated: Texts,
    /// The last build that passed and was not optimised, with how cargo would have run rustdoc.
    last: Option<(BuildRequest, Vec<Recorded>)>,
    /// That of the last build, even if that failed.
    macro_fault: Option<MacroFault>,
    /// What stays in the copy for the sake of nested builds.
    kept: Mutex<Vec<PathBuf>>,
    /// Made for the first cell in a whole copy, in which its setup scripts then have run.
    nextest: Mutex<Option<NextestRun>>,
    /// Made for the first cell after a build.
    watch: Mutex<Option<Watch>>,
}

impl<'a> BuildDir<'a> {
    pub(super) fn new(
        project: &'a Project,
        options: &'a RunOptions,
        folder: Folder,
        tree: &Tree,
        pruned: Texts,
    ) -> BuildDir<'a> {
        BuildDir {
            project,
            options,
            tree: tree.in_folder(&folder),
            folder,
            generation: 0,
            test_crates: TestCrateSources::default(),
            pruned,
            is_pruned: None,
            regenerated: Texts::new(),
            last: None,
            macro_fault: None,
            kept: Mutex::default(),
            nextest: Mutex::default(),
            watch: Mutex::default(),
        }
    }

    pub(super) fn build(
        &mut self,
        request: &BuildRequest,
        on_unit: &dyn Fn(&str),
    ) -> Result<Result<Build, Rejection>> {
        let BuildRequest {
            sources, config, ..
        } = request;
        self.generation += 1;
        self.watch = Mutex::default();
        let before = std::mem::replace(&mut self.macro_fault, config.macro_fault.clone());
        before.iter().try_for_each(expansions::turn_off)?;
        self.macro_fault.iter().try_for_each(expansions::turn_on)?;
        let texts = sources.texts();
        let paths = Vec::from_iter(texts.keys().cloned());
        if config.takes_shortcuts && self.is_pruned != Some(true) {
            self.check_pruning(&texts)?;
        }
        self.write(texts, config.takes_shortcuts)?;
        if !config.keeps_nested_builds {
            (unpoisoned(&self.kept).drain(..)).try_for_each(folder::remove)?;
        }
        if config.has_own_caches {
            caches::seed(&self.folder)?;
        }
        if self.generation == 1 {
            self.open_build_folder(config)?;
            regenerated::rerun_scripts_that_wrote(self.project, &self.tree, &self.folder)?;
        }
        let times = Times::of(self.project, &self.tree);
        let mut built = self.cargo().build(config, on_unit)?;
        if let Err(rejection) = &built
            && config.first.is_none()
            && dependencies::may_be_to_blame(&self.folder, rejection)
        {
            info!(
                "builds the dependencies anew, since {}",
                rejection.summary()
            );
            folder::make_empty(&self.folder.build())?;
            self.record_wrappers()?;
            built = self.cargo().build(config, on_unit)?;
        }
        let regenerated = self.take_regenerated(times, config.first.is_none(), built.is_ok())?;
        let (build, rustdocs) = match built {
            Ok(built) => built,
            Err(rejection) => return Ok(Err(rejection)),
        };
        self.test_crates.add(&build.test_crates);
        if config.optimisation.is_none() {
            self.last = Some((request.clone(), rustdocs));
        }
        let witnesses = match sources.has_witnesses() {
            true => self.cargo().witnesses()?,
            false => Default::default(),
        };
        Ok(Ok(Build {
            rewritten: paths
                .into_iter()
                .filter(|it| self.tree.has_rewritten(it))
                .collect(),
            witnesses,
            regenerated,
            overflows: overflows(self.project, sources, &build.warnings),
            ..build
        }))
    }

    /// Compiles each doctest of the last build once. `None` if that had to be stopped.
    pub fn doctests(&self, request: &BuildRequest) -> Result<Option<Vec<Listed>>> {
        folder::make_empty(&self.folder.records())?;
        let (config, options) = (&request.config, self.options);
        let filter = TestArguments::of(&options.tests.args);
        let (mut all, limit) = (Vec::new(), config.limit(options));
        for recorded in self.last()?.1.iter().filter(|_| options.doctests) {
            match rustdoc::compile(self.project, recorded, config, &filter, &self.folder, limit)? {
                Some(doctests) => all.extend(doctests),
                None => return Ok(None),
            }
        }
        all.retain(|it: &Listed| {
            filter.admits(&it.test.name) && (it.is_ignored || !filter.only_ignored)
        });
        Ok(Some(all))
    }

    /// What the programs in this folder were built from.
    pub fn built(&self) -> Result<&BuildRequest> {
        Ok(&self.last()?.0)
    }

    /// Tells whether a cell has written in the copy since the build, and undoes that if asked to.
    pub fn has_changed(&self, puts_back: bool) -> Result<bool> {
        let mut watch = unpoisoned(&self.watch);
        let watch = match &mut *watch {
            Some(watch) => watch,
            none => {
                // What setup scripts write is part of the copy as every cell finds it.
                self.run_nextest()?;
                none.insert(Watch::new(&self.tree, &self.folder)?)
            }
        };
        let has_changed = watch.saw_a_change();
        if has_changed && puts_back {
            let keeps = (self.last.as_ref()).is_some_and(|it| it.0.config.keeps_nested_builds);
            if keeps && !nested::find(&self.folder).is_empty() {
                let kept = nested::put_back(watch, &self.tree, &self.folder)?;
                unpoisoned(&self.kept).extend(kept);
            } else {
                watch.put_back(&self.tree)?;
            }
        }
        Ok(has_changed)
    }

    /// `None` if nextest leaves the test out.
    pub fn start_of(&self, program: &Program, test: &str) -> Option<Started> {
        match &*unpoisoned(&self.nextest) {
            Some(run) => run.start_of(program, test),
            None => Some(Started::default()),
        }
    }

    fn run_nextest(&self) -> Result<()> {
        let mut run = unpoisoned(&self.nextest);
        if let (Some(arguments), None) = (&self.options.tests.nextest, &*run) {
            let config = &self.built()?.config;
            *run = Some(NextestRun::ask(&self.cargo(), config, arguments)?);
        }
        Ok(())
    }

    pub fn has_kept_builds(&self) -> bool {
        !unpoisoned(&self.kept).is_empty()
    }

    fn last(&self) -> Result<&(BuildRequest, Vec<Recorded>)> {
        self.last.as_ref().context("nothing has been built")
    }

    fn cargo(&self) -> Cargo<'_> {
        Cargo {
            project: self.project,
            options: self.options,
            folder: &self.folder,
            tree: &self.tree,
            is_pruned: self.is_pruned == Some(true),
        }
    }

    /// Cargo sees only the shims, so it cannot tell that the wrappers behind them have changed.
    /// A folder with no record of them is new, or was left half filled.
    fn open_build_folder(&self, config: &BuildConfig) -> Result<()> {
        if self.has_the_same_wrappers() {
            return Ok(());
        }
        folder::make_empty(&self.folder.build())?;
        dependencies::adopt(self.project, &self.folder, || self.cargo().plan(config))?;
        self.record_wrappers()
    }

    pub(super) fn take_dependencies_of(&self, main: &BuildDir) -> Result<()> {
        fs_err::create_dir_all(self.folder.build())?;
        dependencies::share(self.project, &main.folder, &self.folder)?;
        self.record_wrappers()
    }

    fn record_wrappers(&self) -> Result<()> {
        Ok(fs_err::write(
            self.folder.build().join(WRAPPERS),
            self.wrappers(),
        )?)
    }

    fn has_the_same_wrappers(&self) -> bool {
        let recorded = std::fs::read_to_string(self.folder.build().join(WRAPPERS));
        recorded.is_ok_and(|it| it == self.wrappers())
    }

    fn wrappers(&self) -> String {
        self.project.cargo_config.compiler.wrappers().join("\n")
    }

    /// The sources that build scripts have written, in this build or with no fault.
    fn take_regenerated(
        &mut self,
        times: Times,
        has_no_fault: bool,
        has_passed: bool,
    ) -> Result<BTreeSet<Utf8PathBuf>> {
        let written = times.written_since(&self.tree);
        let paths = BTreeSet::from_iter(written.keys().chain(self.regenerated.keys()).cloned());
        if has_no_fault {
            self.regenerated.extend(written);
            if has_passed || !paths.is_empty() {
                regenerated::remember(&self.folder, !paths.is_empty())?;
            }
        } else if (written.iter()).any(|(path, text)| self.regenerated.get(path) != Some(text)) {
            // What a faulty script wrote must not reach the next build.
            self.is_pruned = None;
        }
        Ok(paths)
    }

    fn write(&mut self, mut texts: Texts, may_prune: bool) -> Result<()> {
        texts.extend(self.regenerated.clone());
        let is_pruned = may_prune && !self.pruned.is_empty();
        if is_pruned {
            texts.extend(self.pruned.clone());
        }
        // Cargo prunes the lockfile too, and only a whole sync gives that back.
        match self.is_pruned.take() {
            Some(was_pruned) if is_pruned || !was_pruned => self.tree.set_sources(texts)?,
            _ => self.sync(texts)?,
        }
        self.is_pruned = Some(is_pruned);
        Ok(())
    }

    fn sync(&mut self, texts: Texts) -> Result<()> {
        (self.nextest, self.kept) = Default::default();
        let nested = match self.has_the_same_wrappers() {
            true => nested::set_aside(&self.folder)?,
            false => Vec::new(),
        };
        self.tree.sync(texts)?;
        for build in nested {
            let added = build.return_dependencies(self.project, &self.folder)?;
            unpoisoned(&self.kept).extend(added);
        }
        Ok(())
    }

    /// A dependency that no test names may still turn on features of those that remain, and then it stays.
    fn check_pruning(&mut self, texts: &Texts) -> Result<()> {
        if self.pruned.is_empty() {
            return Ok(());
        }
        let (key, known) = (
            dependencies::key(self.project, &self.pruned),
            self.folder.pruning(),
        );
        if std::fs::read_to_string(&known).is_ok_and(|it| it == key) {
            return Ok(());
        }
        self.write(texts.clone(), false)?;
        let before = self.cargo().packages_and_features()?;
        self.write(texts.clone(), true)?;
        let after = self.cargo().packages_and_features()?;
        if (after.zip(before)).is_some_and(|(after, before)| after.is_subset(&before)) {
            return Ok(fs_err::write(known, key)?);
        }
        info!("gives up pruning dev-dependencies, since other packages would change");
        self.pruned.clear();
        Ok(())
    }
}
