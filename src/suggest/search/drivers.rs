//! Builds the drivers of all drafts, and runs cases in them.

use crate::instrument::Instrumentation;
use crate::runtime::layout::{NONE, OBSERVE};
use crate::schedule::{Built, End, Limits, Port, Setup, Workbench};
use crate::suggest::additions::Additions;
use crate::suggest::api::Api;
use crate::suggest::assertion::{Views, assertions};
use crate::suggest::drafts::Draft;
use crate::suggest::grammar::{Case, Driver, Ending, Moment, SUPPORT, Trace};
use anyhow::Result;
use camino::Utf8PathBuf;
use itertools::Itertools;
use std::time::Duration;

/// rustc finds some errors only once others are gone. After so many builds, a draft with one is given up.
const BUILDS_WITH_REPAIRS: usize = 5;
const MAX_FATAL_IN_A_BATCH: usize = 2;
/// A case that takes more would make a slow test.
pub const LIMITS: Limits = Limits {
    steps: u64::MAX,
    stretch: 300_000,
    cpu: Duration::from_secs(3),
    idle: Duration::from_millis(400),
};

pub struct Drivers<'a> {
    pub api: &'a Api<'a>,
    pub drafts: &'a [Draft],
    pub plan: &'a Instrumentation<'a>,
    pub built: &'a Built<'a>,
    /// Those that lie elsewhere on another machine, so that no assertion may name them.
    pub local_folders: &'a [Utf8PathBuf],
}

/// A look that a fault changes, with the assertions that would show it.
pub struct Difference {
    pub moment: Moment,
    pub assertions: Vec<String>,
}

/// Cuts the drafts down to what compiles. `None` if nothing is left.
pub async fn build<'w>(
    bench: &mut Workbench<'w>,
    api: &Api<'_>,
    drafts: &mut Vec<Draft>,
) -> Result<Option<Built<'w>>> {
    for round in 1.. {
        drafts.retain(|it| it.shape.shows_anything());
        if drafts.is_empty() || bench.port.is_out_of_time() {
            break;
        }
        drafts.iter_mut().for_each(|it| it.shape.number());
        let driver = |(index, it): (usize, &Draft)| {
            Driver::new(&it.head, &name(index), &it.result, it.is_async, &it.shape)
        };
        let drivers = Vec::from_iter(drafts.iter().enumerate().map(driver));
        let pieces = (0..drafts.len()).map(|it| (drafts[it].home, it, drivers[it].text.clone()));
        let mut additions = Additions::of_tests(api, pieces);
        for root in additions.roots() {
            additions.append(root, None, SUPPORT.into());
        }
        let complaints = match additions.build(bench, true).await? {
            Ok(built) => return Ok(Some(built)),
            Err(complaints) => complaints,
        };
        tracing::info!(
            "rustc rejects {} parts of {} drafts",
            complaints.len(),
            drafts.len()
        );
        let mut is_lost = vec![false; drafts.len()];
        for complaint in &complaints {
            match additions.owner_of(complaint) {
                (_, Some(index)) => {
                    let shape = drivers[index]
                        .shape_at(complaint.span.start)
                        .filter(|_| round < BUILDS_WITH_REPAIRS);
                    is_lost[index] |= !shape.is_some_and(|it| drafts[index].shape.prune(it));
                }
                (home, None) => {
                    let is_there =
                        |it: &Draft| [it.home, api.modules.root(it.home)].contains(&home);
                    drafts
                        .iter()
                        .positions(is_there)
                        .for_each(|it| is_lost[it] = true);
                }
            }
        }
        let mut is_lost = is_lost.into_iter();
        drafts.retain(|_| is_lost.next() == Some(false));
    }
    Ok(None)
}

fn name(draft: usize) -> String {
    format!("__draft_{draft}")
}

impl Drivers<'_> {
    /// With no fault. Each trace has the marks of these `slots`.
    pub async fn observe(
        &self,
        port: &Port,
        draft: usize,
        cases: &[&Case<'_>],
        slots: &str,
    ) -> Result<Vec<Trace>> {
        let setup = Setup {
            mode: OBSERVE,
            ..Setup::new(NONE, LIMITS)
        };
        self.run(port, draft, cases, setup, slots).await
    }

    /// How a cell with this one case ends, with no fault.
    pub async fn end_of(
        &self,
        port: &Port,
        draft: usize,
        case: &Case<'_>,
        limits: Limits,
    ) -> Result<End> {
        let key = self.api.modules[self.drafts[draft].home].test_key(&name(draft));
        let (setup, input) = (Setup::new(NONE, limits), format!("\n{}", case.encode()));
        let seen = self.built.run(port, &key, setup, &[], Some(input)).await?;
        Ok(seen.unwrap_or_default().end)
    }

    /// Gives a trace for each case.
    pub async fn run(
        &self,
        port: &Port,
        draft: usize,
        cases: &[&Case<'_>],
        setup: Setup,
        slots: &str,
    ) -> Result<Vec<Trace>> {
        let (about, mut traces, mut fatal) = (&self.drafts[draft], Vec::new(), 0);
        let key = self.api.modules[about.home].test_key(&name(draft));
        let fault = self.plan.slots.fault_in(setup.active);
        let patch = fault.map_or(&[][..], |it| &self.plan.faults[it].edits);
        while traces.len() < cases.len() && fatal < MAX_FATAL_IN_A_BATCH {
            let most = if about.is_async { 1 } else { cases.len() };
            let batch = Vec::from_iter(
                cases[traces.len()..]
                    .iter()
                    .take(most)
                    .map(|it| it.encode()),
            );
            let input = format!("{slots}\n{}", batch.join("\n"));
            let seen = self
                .built
                .run(port, &key, setup, patch, Some(input))
                .await?;
            let Some(seen) = seen.filter(|it| it.went_outward != Some(true)) else {
                break;
            };
            let mut read = Trace::read_all(&seen.output);
            if read.len() < batch.len() {
                let ran_out_of_time = seen.spent.cpu > setup.limits.cpu;
                read.push(Trace {
                    ran_out_of_time,
                    ..Trace::of(Ending::Fatal)
                });
                fatal += if ran_out_of_time {
                    MAX_FATAL_IN_A_BATCH
                } else {
                    1
                };
            }
            traces.extend(read);
        }
        traces.resize(cases.len(), Trace::of(Ending::NotRun));
        Ok(traces)
    }

    /// The first few of these cases that a fault changes in a way that can be asserted, by their places.
    /// It also tells whether the fault changes any at all.
    pub async fn differences(
        &self,
        port: &Port,
        (draft, fault): (usize, usize),
        tried: &[(&Case<'_>, &Trace)],
        most: usize,
    ) -> Result<(Vec<(usize, Difference)>, bool)> {
        let cases = Vec::from_iter(tried.iter().map(|it| it.0));
        let with_fault = Setup::new(self.plan.slots.of(fault), LIMITS);
        let faulty = self.run(port, draft, &cases, with_fault, "").await?;
        let differs = |at: &usize| {
            faulty[*at].has_ended() && !faulty[*at].views.starts_with(&tried[*at].1.views)
        };
        let changed = Vec::from_iter((0..cases.len()).filter(differs).take(most));
        let other_seed = Setup {
            seed: 1,
            ..Setup::new(NONE, LIMITS)
        };
        let again = self
            .run(
                port,
                draft,
                &Vec::from_iter(changed.iter().map(|&it| cases[it])),
                other_seed,
                "",
            )
            .await?;
        let function = self.plan.faults[fault].function.as_deref();
        let tests_debug = function.is_some_and(|it| it.contains("Debug for "));
        let difference = |(&at, again): (&usize, &Trace)| {
            let at_look = |(look, (usual, again))| {
                let faulty = faulty[at].views.get(look);
                let moment = (faulty != Some(usual)).then(|| cases[at].moment(look))??;
                let views = Views {
                    usual,
                    again,
                    faulty,
                };
                let mut assertions = assertions(
                    self.api,
                    self.drafts[draft].home,
                    &moment.subject,
                    views,
                    tests_debug,
                );
                assertions.retain(|it| !names_a_folder(it, self.local_folders));
                (!assertions.is_empty()).then_some((at, Difference { moment, assertions }))
            };
            let looks = tried[at].1.views.iter().zip(&again.views);
            looks.enumerate().find_map(at_look)
        };
        let found = Vec::from_iter(changed.iter().zip(&again).filter_map(difference));
        let is_steady = |(&at, again): (&usize, &Trace)| tried[at].1.views == again.views;
        Ok((found, changed.iter().zip(&again).any(is_steady)))
    }
}

/// Every cell sees the same paths, so two runs do not show that they vary.
fn names_a_folder(assertion: &str, folders: &[Utf8PathBuf]) -> bool {
    // A backslash is doubled each time that it is quoted.
    let plain = |text: &str| text.replace('\\', "");
    // A container may have `/` as its home, which is a part of far too many texts.
    let mut folders = folders.iter().filter(|it| it.parent().is_some());
    folders.any(|it| plain(assertion).contains(&plain(it.as_str())))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_local_folder_but_the_root_rules_an_assertion_out() {
        let folders = ["/work/demo", "/home/ada", "/", ""].map(Utf8PathBuf::from);
        let names_one = |assertion| names_a_folder(assertion, &folders);
        assert!(names_one(r#"assert_eq!(cache(), "/home/ada/.cache");"#));
        assert!(!names_one(r#"assert_eq!(join("a", "b"), "a/b");"#));
    }
}
