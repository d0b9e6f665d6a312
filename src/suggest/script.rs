//! From survivors to suggestions: drafts, a search, and the proof of what it found.

use super::api::{self, Api};
use super::drafts::{Draft, dictionary, drafts};
use super::grammar::Dictionary;
use super::proof::{self, Formatter, Piece};
use super::search::{self, Drivers, Effort, Results, Search};
use crate::evidence::{Evidence, LeftOpen, SuggestedTest, Suggestions};
use crate::faults;
use crate::instrument::Instrumentation;
use crate::model::{Fault, Verdict};
use crate::project::Project;
use crate::schedule::Workbench;
use anyhow::Result;
use camino::Utf8PathBuf;
use std::collections::{BTreeSet, HashMap};

pub struct Request<'a> {
    api: Api<'a>,
    drafts: Vec<Draft>,
    dictionary: Dictionary,
    local_folders: Vec<Utf8PathBuf>,
    evidence: &'a Evidence,
    survivors: &'a [&'a Fault],
    seed: u64,
    formatter: Formatter<'a>,
}

impl<'a> Request<'a> {
    /// `documents` are the texts of the JSON files that the tests have.
    pub fn new(
        project: &'a Project,
        evidence: &'a Evidence,
        survivors: &'a [&'a Fault],
        documents: &[String],
        home_folder: Option<Utf8PathBuf>,
        seed: u64,
        formatter: Formatter<'a>,
    ) -> Request<'a> {
        let (api, tests) = api::read(project);
        let of_project = [project.root.clone(), project.target_dir.clone()];
        Request {
            drafts: drafts(&api, &tests, evidence, survivors),
            dictionary: dictionary(project, documents),
            local_folders: of_project.into_iter().chain(home_folder).collect(),
            api,
            evidence,
            survivors,
            seed,
            formatter,
        }
    }

    pub async fn answer(mut self, mut bench: Workbench<'_>) -> Result<Suggestions> {
        let (port, api) = (bench.port.clone(), &self.api);
        port.advance();
        let unviable = self
            .evidence
            .faults
            .iter()
            .filter(|it| it.verdict == Verdict::Unviable);
        bench.plan.leave_out(&unviable.map(|it| &*it.id).collect());
        tracing::info!(
            "has {} drafts for {} survivors",
            self.drafts.len(),
            self.survivors.len()
        );
        let built = search::build(&mut bench, api, &mut self.drafts).await?;
        let (drafts, switched) = (&self.drafts, self.switched(&bench.plan));
        let mut results = Results::default();
        if let Some(built) = built.as_ref().filter(|_| !switched.is_empty()) {
            let search = Search {
                drivers: Drivers {
                    api,
                    drafts,
                    plan: &bench.plan,
                    built,
                    local_folders: &self.local_folders,
                },
                dictionary: &self.dictionary,
                seed: self.seed,
                jobs: bench.options.jobs,
            };
            results = search.run(&port, switched.clone()).await?;
        }
        let complete = !port.is_out_of_time();
        let chosen = proof::prove(&mut bench, api, drafts, &results.found, &switched).await?;
        let (pieces, edits) =
            proof::finish(&mut bench, api, drafts, &chosen, self.formatter).await?;

        let faults = bench.plan.faults;
        let closed = BTreeSet::from_iter(
            pieces
                .iter()
                .flat_map(|it| &it.closes)
                .map(|&it| &faults[it].id),
        );
        let indexes: HashMap<_, _> = switched.iter().map(|&it| (&faults[it].id, it)).collect();
        let left_open = |fault: &&Fault| {
            let index = indexes.get(&fault.id);
            let was_found = results.found.iter().any(|it| Some(&it.fault) == index);
            let effort = index.map(|it| results.efforts.get(it).copied().unwrap_or_default());
            LeftOpen {
                id: fault.id.clone(),
                tried: tried(effort, was_found),
            }
        };
        Ok(Suggestions {
            complete,
            diff: faults::diff(bench.plan.project, &edits),
            tests: pieces.iter().map(|it| self.suggested(it, faults)).collect(),
            left_open: self
                .survivors
                .iter()
                .filter(|it| !closed.contains(&it.id))
                .map(left_open)
                .collect(),
            possible_bugs: results.bugs,
            ..Suggestions::of(self.evidence)
        })
    }

    /// The survivors that can be turned on in the build, by their indexes in the plan.
    fn switched(&self, plan: &Instrumentation) -> Vec<usize> {
        let ids = BTreeSet::from_iter(self.survivors.iter().map(|it| &it.id));
        let suits = |it: &usize| {
            ids.contains(&plan.faults[*it].id)
                && plan.placements[*it].is_switched()
                && !plan.is_in_macro(*it)
        };
        (0..plan.faults.len()).filter(suits).collect()
    }

    fn suggested(&self, piece: &Piece, faults: &[&Fault]) -> SuggestedTest {
        let module = &self.api.modules[piece.home];
        let lines = piece.code.lines();
        let lines = lines.map(|it| it.strip_prefix(piece.indent()).unwrap_or(it));
        let [_, _, name] = module.test_key(&piece.name);
        SuggestedTest {
            name,
            file: module.file.path.to_string(),
            is_new: piece.anchor.is_none(),
            code: Vec::from_iter(lines).join("\n"),
            closes: piece
                .closes
                .iter()
                .map(|&it| faults[it].id.clone())
                .collect(),
        }
    }
}

fn tried(effort: Option<Effort>, was_found: bool) -> String {
    match effort {
        None => "it needs a build of its own, so no input was tried".into(),
        Some(_) if was_found => {
            "an input shows it, but its test did not pass and fail as it must".into()
        }
        Some(Effort {
            changes_a_value: true,
            ..
        }) => "it changes a value, but none that a test can compare".into(),
        Some(Effort { cases: 0, .. }) => {
            "no input that was tried makes it change anything where it stands".into()
        }
        Some(Effort { cases, .. }) => format!("it changed no result in {cases} runs that reach it"),
    }
}
