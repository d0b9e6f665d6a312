//! The `cargo test` commands that build the tests.
//!
//! Cargo joins the features of all packages of one command. A dependant that would change those of the
//! selected packages therefore gets another command, in which it is built as it is on its own.

use super::{CargoArguments, Graph, Selection, Workspace, targets};
use crate::project::CargoOptions;
use anyhow::{Result, ensure};
use rayon::prelude::*;
use std::collections::{BTreeMap, BTreeSet};

/// Dependants that are built apart from the selected packages.
#[derive(Clone, Debug)]
pub struct Apart {
    pub packages: Vec<String>,
    /// For `cargo test`.
    pub arguments: Vec<String>,
}

pub(in crate::project) struct Commands {
    /// For the selected packages, and the dependants that leave their features as they are.
    pub main: CargoArguments,
    pub apart: Vec<Apart>,
    /// Of all the commands.
    pub graph: Graph,
}

impl Commands {
    pub fn plan(
        workspace: &Workspace,
        Selection { selected, tested }: &Selection,
        options: &CargoOptions,
    ) -> Result<Commands> {
        let members = tested.iter().map(|&it| &workspace.members[it]);
        targets::check(&options.targets, &Vec::from_iter(members))?;
        let resolve = |selected: &BTreeSet<usize>, tested: &BTreeSet<usize>, options| {
            let (selected, tested) = (selected.clone(), tested.clone());
            let selection = Selection { selected, tested };
            let mut main = CargoArguments::new(workspace, &selection, options)?;
            anyhow::Ok(Commands {
                graph: Graph::resolve(workspace, &mut main, options)?,
                main,
                apart: Vec::new(),
            })
        };
        let together = || resolve(selected, tested, options);
        if tested == selected || !tested.is_superset(selected) {
            return together();
        }
        let (together, alone) = rayon::join(together, || resolve(selected, selected, options));
        let (together, alone) = (together?, alone?.graph);
        let used = (workspace.members.iter()).filter(|it| alone.builds_of(it).next().is_some());
        let used = Vec::from_iter(used);
        let features_in = |graph: &Graph| {
            let of_member = |(index, member)| {
                let features = graph.builds_of(member).flat_map(|node| &node.features);
                features.map(move |feature| (index, feature.clone()))
            };
            BTreeSet::from_iter(used.iter().copied().enumerate().flat_map(of_member))
        };
        let own = features_in(&alone);
        if features_in(&together.graph) == own {
            return Ok(together);
        }

        let plain = &CargoOptions {
            features: Vec::new(),
            all_features: false,
            no_default_features: false,
            ..options.clone()
        };
        let wish = |dependant: usize| {
            let only = BTreeSet::from([dependant]);
            anyhow::Ok((dependant, features_in(&resolve(&only, &only, plain)?.graph)))
        };
        let wishes: Result<Vec<_>> = (tested - selected).into_par_iter().map(wish).collect();
        let (mut joined, mut groups) = (selected.clone(), BTreeMap::<_, BTreeSet<_>>::new());
        for (dependant, features) in wishes? {
            match features.is_subset(&own) {
                true => joined.insert(dependant),
                false => groups.entry(features).or_default().insert(dependant),
            };
        }
        let mut commands = resolve(selected, &joined, options)?;
        // With none of the flags, a command would take every target.
        let has_targets = |it: &CargoArguments| it.targets.is_empty() == options.targets.is_empty();
        ensure!(
            has_targets(&commands.main),
            "`{}` names only targets of packages that are built with other features\nhelp: name those packages with `--test-package`",
            options.targets.join(" ")
        );
        for group in groups.values() {
            let Commands { main, graph, .. } = resolve(group, group, plain)?;
            if !has_targets(&main) {
                continue;
            }
            let names = group.iter().map(|&it| workspace.members[it].name().into());
            let packages: Vec<String> = names.collect();
            tracing::info!("builds {packages:?} apart, since they turn on other features");
            let arguments = main.for_cargo_test(plain);
            commands.graph.add(graph);
            commands.apart.push(Apart {
                packages,
                arguments,
            });
        }
        Ok(commands)
    }
}
