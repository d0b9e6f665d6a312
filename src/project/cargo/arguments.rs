//! The user's choice of packages and features, spelt for a command at the workspace root.

use super::{Member, Selection, Workspace, targets};
use crate::project::CargoOptions;
use crate::project::read::value_at;
use anyhow::bail;

pub(in crate::project) struct CargoArguments {
    packages: Vec<String>,
    /// The same packages, for when a dependency has the name and version of one of them.
    by_exclusion: Vec<String>,
    features: Vec<String>,
    /// The user's flags that name a target of these packages.
    pub targets: Vec<String>,
    pub notices: Vec<String>,
}

impl CargoArguments {
    pub fn new(
        workspace: &Workspace,
        selection: &Selection,
        options: &CargoOptions,
    ) -> anyhow::Result<CargoArguments> {
        let members = |indexes: &std::collections::BTreeSet<usize>| {
            indexes
                .iter()
                .map(|&index| &workspace.members[index])
                .collect()
        };
        let speller = Speller {
            selected: members(&selection.selected),
            tested: members(&selection.tested),
            favoured: favoured_root(workspace),
        };
        let (mut packages, mut by_exclusion) = (Vec::new(), vec!["--workspace".to_owned()]);
        for (index, member) in workspace.members.iter().enumerate() {
            if selection.tested.contains(&index) {
                packages.extend([
                    "-p".to_owned(),
                    format!("{}@{}", member.name(), member.about.version),
                ]);
            } else {
                by_exclusion.extend(["--exclude".to_owned(), member.name().to_owned()]);
            }
        }
        let mut feature_flags = Vec::new();
        let mut features = Vec::from_iter(options.feature_names().map(str::to_owned));
        let means_the_same = selection.selected == selection.tested
            && speller
                .selected
                .iter()
                .all(|member| speller.takes_bare_flags(member));
        if !means_the_same {
            features = speller.for_each_package(&features, options)?;
        }
        if !features.is_empty() {
            feature_flags.extend(["--features".to_owned(), features.join(",")]);
        }
        let flags = [
            ("--all-features", options.all_features && means_the_same),
            ("--no-default-features", options.no_default_features),
        ];
        feature_flags.extend(
            flags
                .iter()
                .filter(|(_, is_on)| *is_on)
                .map(|(flag, _)| flag.to_string()),
        );
        let notices = (selection.selected.iter())
            .filter(|index| !selection.tested.contains(index))
            .map(|&index| {
                format!(
                    "the tests of `{}` itself do not run: it is not among the packages to test",
                    workspace.members[index].name()
                )
            });
        Ok(CargoArguments {
            packages,
            by_exclusion,
            features: feature_flags,
            targets: targets::found_in(&options.targets, &speller.tested),
            notices: notices.collect(),
        })
    }

    /// All that decides which packages and features are built.
    pub(super) fn resolving(&self) -> Vec<String> {
        [&self.packages[..], &self.features].concat()
    }

    /// Cargo's own way out, a package's URL, would not hold in a copy of the workspace.
    pub(super) fn avoid_ambiguous_names(&mut self) {
        self.packages.clone_from(&self.by_exclusion);
    }

    pub fn for_cargo_test(&self, options: &CargoOptions) -> Vec<String> {
        let mut all = self.resolving();
        all.extend_from_slice(&self.targets);
        all.extend(
            options
                .profile
                .iter()
                .flat_map(|name| ["--profile".to_owned(), name.clone()]),
        );

        all
    }
}

struct Speller<'a> {
    selected: Vec<&'a Member>,
    tested: Vec<&'a Member>,
    /// Under resolver 1, feature flags go to the root package alone.
    favoured: Option<&'a Member>,
}

impl Speller<'_> {
    fn takes_bare_flags(&self, member: &Member) -> bool {
        self.favoured.is_none_or(|root| root.dir == member.dir)
    }

    /// Cargo gives a bare feature to every package of the command, so each is tied to the package that was meant.
    fn for_each_package(
        &self,
        asked: &[String],
        options: &CargoOptions,
    ) -> anyhow::Result<Vec<String>> {
        let mut features = Vec::new();
        for name in asked {
            let owners = self
                .selected
                .iter()
                .filter(|member| member.about.features.contains_key(name));
            let spelt: Vec<String> = owners.map(|member| self.feature_of(member, name)).collect();
            if name.contains('/') {
                features.push(name.clone());
            } else if spelt.is_empty() && name != "default" {
                let names: Vec<&str> = self.selected.iter().map(|member| member.name()).collect();
                bail!(
                    "no selected package has the feature `{name}`\nhelp: the selected packages are {}",
                    names.join(", ")
                );
            }
            features.extend(spelt);
        }
        for member in self.selected.iter().filter(|_| options.all_features) {
            features.extend(
                member
                    .about
                    .features
                    .keys()
                    .map(|name| self.feature_of(member, name)),
            );
        }
        for member in self.tested.iter().filter(|_| options.no_default_features) {
            let is_selected = self
                .selected
                .iter()
                .any(|selected| selected.dir == member.dir);
            if !is_selected && member.about.features.contains_key("default") {
                features.push(self.feature_of(member, "default"));
            }
        }
        Ok(features)
    }

    fn feature_of(&self, member: &Member, feature: &str) -> String {
        if self.tested.iter().any(|tested| tested.dir == member.dir) {
            let is_favoured = self.favoured.is_some() && self.takes_bare_flags(member);
            return if is_favoured {
                feature.to_owned()
            } else {
                format!("{}/{feature}", member.name())
            };
        }
        // A package that is not on the command line goes by the name that its user gives it.
        let mut uses = self
            .tested
            .iter()
            .flat_map(|user| user.dependencies_on(member));
        let renamed = uses
            .next()
            .and_then(|dependency| dependency.rename.as_deref());
        format!("{}/{feature}", renamed.unwrap_or(member.name()))
    }
}

fn favoured_root(workspace: &Workspace) -> Option<&Member> {
    let root = workspace
        .members
        .iter()
        .find(|member| member.dir == workspace.root)?;
    let stated = ["workspace", "package"]
        .iter()
        .find_map(|table| value_at(&workspace.manifest, &[table, "resolver"])?.as_str());
    stated
        .map_or(root.edition() < 2021, |resolver| resolver == "1")
        .then_some(root)
}
