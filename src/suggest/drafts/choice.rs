//! Which drafts are worth building for some survivors, and where each one's tests would stand.

use super::arguments::Writer;
use super::draft::Draft;
use super::{calls, existing};
use crate::analysis::NearestTests;
use crate::evidence::{Evidence, FaultEntry};
use crate::model::{Fault, words};
use crate::suggest::api::{Access, Api, CallGraph, Function, TestFunction, Ty};
use crate::suggest::grammar::{Driver, Kind, Shape};
use itertools::Itertools;
use std::collections::{BTreeSet, HashMap};

const TESTS_FOR_A_SURVIVOR: usize = 3;
/// A slower test could be run with too few inputs.
const MAX_SECONDS: f64 = 0.25;

/// Those whose tests read best come first.
pub fn drafts(
    api: &Api,
    tests: &[TestFunction],
    evidence: &Evidence,
    survivors: &[&Fault],
) -> Vec<Draft> {
    let graph = CallGraph::of(api);
    let (near, mut all) = (tests_near(evidence, survivors), Vec::new());
    for test in tests {
        let module = &api.modules[test.module];
        if near.contains(&module.test_key(&test.syntax.sig.ident.to_string())) {
            let (goes_outside, reads_the_date) = graph.hazards_of(module.file, test.span);
            all.extend(
                existing::drafts(module.file, test, goes_outside)
                    .into_iter()
                    .filter(|_| !reads_the_date),
            );
        }
    }
    let mut all = merged(all);
    all.extend(direct(api, &graph, tests, survivors));
    all.sort_by_key(|it| (it.is_private, it.origin.is_some()));
    all
}

/// By the workbench's keys.
fn tests_near(evidence: &Evidence, survivors: &[&Fault]) -> BTreeSet<[String; 3]> {
    let nearest = NearestTests::of(evidence);
    let ids = BTreeSet::from_iter(survivors.iter().map(|it| &it.id));
    let suits = |test: &u32| {
        let test = &evidence.tests[*test as usize];
        test.target_kind != "doc"
            && test.file.is_some()
            && !test.flaky
            && test.seconds <= MAX_SECONDS
    };
    let of_one = |fault: &FaultEntry| {
        let all = nearest.all_to(fault).into_iter();
        all.filter(suits).take(TESTS_FOR_A_SURVIVOR)
    };
    let tests = evidence
        .faults
        .iter()
        .filter(|it| ids.contains(&it.id))
        .flat_map(of_one);
    let tests = tests.map(|it| &evidence.tests[it as usize]);
    tests
        .map(|it| [&it.package, &it.binary, &it.name].map(String::clone))
        .collect()
}

/// Assertions that differ only in their literals become one draft, which has them all as examples.
fn merged(drafts: Vec<Draft>) -> Vec<Draft> {
    let (mut all, mut by_skeleton) = (Vec::<Draft>::new(), HashMap::new());
    for draft in drafts {
        let (mut skeleton, mut values) = (draft.shape.clone(), Vec::new());
        skeleton.each_mut(&mut |it| {
            if let Kind::Leaf(leaf) = &mut it.kind {
                values.push(leaf.written[0].clone());
                leaf.sample = format!("{:?}", leaf.sort);
            }
        });
        let key = (
            draft.home,
            draft.origin.as_ref().map(|it| it.span),
            Driver::new(&draft.head, "", "", draft.is_async, &skeleton).text,
        );
        let place = *by_skeleton.entry(key).or_insert(all.len());
        let Some(first) = all.get_mut(place) else {
            all.push(draft);
            continue;
        };
        let mut values = values.into_iter();
        first.shape.each_mut(&mut |it| {
            if let Kind::Leaf(leaf) = &mut it.kind {
                leaf.written.extend(values.next());
            }
        });
    }
    all
}

fn direct(
    api: &Api,
    graph: &CallGraph,
    tests: &[TestFunction],
    survivors: &[&Fault],
) -> Vec<Draft> {
    let holds_one = |it: &Function| {
        let file = api.modules[it.module].file;
        // A fault in a constant may matter to any function of its file.
        let is_in = |fault: &&Fault| {
            it.span.holds(fault.span.start)
                || !file
                    .item_at(fault.span.start)
                    .is_some_and(|it| it.is_function())
        };
        survivors
            .iter()
            .filter(|it| it.file == file.path)
            .any(is_in)
    };
    let leads_there = graph.with_callers(api.functions.iter().map(holds_one).collect());
    let is_safe = |(index, it): (usize, &Function)| {
        it.is_plain && !graph.goes_outside[index] && !graph.reads_the_date[index]
    };
    let is_safe = &Vec::from_iter(api.functions.iter().enumerate().map(is_safe));
    let wanted = || {
        api.functions
            .iter()
            .zip(&leads_there)
            .filter(|it| *it.1)
            .map(|it| it.0)
    };
    let wanted_types = BTreeSet::from_iter(wanted().filter_map(Function::owner_data));
    let draft = |module, name: &str, access, write: &dyn Fn(&Writer) -> Option<Shape>| {
        let home = home_of(api, tests, module, name, access)?;
        let shape = write(&Writer {
            api,
            home,
            is_safe,
            depth: 0,
        })?;
        let is_private = access != Access::Public;
        Some(Draft {
            is_private,
            ..Draft::plain(home, shape)
        })
    };

    let mut all = Vec::new();
    for (index, function) in api.functions.iter().enumerate() {
        let is_wanted = leads_there[index]
            || function
                .makes()
                .is_some_and(|it| wanted_types.contains(&it));
        // Its callers may have ruled out numbers that would make no sense to it.
        let is_open = function.access != Access::Private
            || !function.parameters.iter().any(|it| has_a_number(&it.1));
        if is_safe[index] && is_wanted && is_open && function.receiver.is_none() {
            let owner = function.owner_data().map(|it| &api.data[it]);
            let (module, name) = owner.map_or((function.module, &function.name), |it| {
                (it.module, &it.name)
            });
            all.extend(draft(module, name, function.access, &|it| {
                calls::of_function(it, function)
            }));
        }
    }
    for (data, about) in api
        .data
        .iter()
        .enumerate()
        .filter(|it| it.1.access != Access::Private)
    {
        let hands_over = api
            .methods(data)
            .any(|it| it.makes().is_some_and(|it| wanted_types.contains(&it)));
        if wanted_types.contains(&data) || hands_over {
            all.extend(draft(about.module, &about.name, about.access, &|it| {
                calls::of_type(it, data)
            }));
        }
    }
    all
}

fn has_a_number(ty: &Ty) -> bool {
    let is_text =
        ["[]", "Vec"].contains(&&*ty.name) && ty.argument(0).is_some_and(|it| it.name == "u8");
    let is_one = Ty::range(&ty.name).is_some() || ["f32", "f64"].contains(&&*ty.name);
    !is_text && (is_one || ty.arguments.iter().any(has_a_number))
}

/// The item's own test module if it has one, else that with the most tests which name it, else a new one.
fn home_of(
    api: &Api,
    tests: &[TestFunction],
    module: usize,
    name: &str,
    access: Access,
) -> Option<usize> {
    let (own, modules) = (&api.modules[module], &api.modules);
    let is_child = |it: &usize| {
        let other = &modules[*it];
        other.is_for_tests
            && other.path.split_last().is_some_and(|it| it.1 == own.path)
            && other.shares_a_crate_with(own)
    };
    let names_it = |it: &&TestFunction| {
        let other = &modules[it.module];
        access == Access::Public
            && other.package == own.package
            && words(&other.file.text[it.span]).any(|word| word == name)
            && modules.path_to(it.module, module, name) == name
    };
    let child = (0..modules.0.len()).find(is_child)?;
    let others = || {
        tests
            .iter()
            .filter(names_it)
            .map(|it| it.module)
            .dedup_with_count()
            .max()
    };
    Some(if modules[child].is_new {
        others().map_or(child, |it| it.1)
    } else {
        child
    })
}
