//! The runs of rustc that `cargo test` makes for each target.

use super::graph::{Host, Node};
use super::{Graph, Member, Settings, Toolchain, Workspace, kind_of, targets};
use crate::syntax::CfgSet;
use cargo_metadata::Target;

pub(in crate::project) struct Unit {
    pub cfgs: CfgSet,
    pub host: Option<Host>,
}

/// All that is known of the test build.
pub(in crate::project) struct Build<'a> {
    pub workspace: &'a Workspace,
    pub settings: &'a Settings,
    pub toolchain: &'a Toolchain,
    pub graph: &'a Graph,
    pub profile: &'a str,
    /// The flags that choose targets.
    pub targets: &'a [String],
}

impl Build<'_> {
    /// For each target of each member. A target that is not built has none.
    pub fn units(&self) -> Vec<Vec<Vec<Unit>>> {
        let of_member = |member: &Member| {
            let cfgs = self.cfgs_of(member);
            let of_target = |target| {
                let nodes = self.graph.builds_of(member);
                nodes
                    .flat_map(|node| self.units_of(member, node, target, &cfgs))
                    .collect()
            };
            member.about.targets.iter().map(of_target).collect()
        };
        self.workspace.members.iter().map(of_member).collect()
    }

    fn cfgs_of(&self, member: &Member) -> CfgSet {
        let cfgs = self.toolchain.cfgs.clone();
        let asserts =
            self.settings
                .debug_assertions(&self.workspace.manifest, self.profile, member.name());
        if asserts && !self.toolchain.flags_set_debug_assertions {
            cfgs.with("debug_assertions", None)
        } else {
            cfgs
        }
    }

    fn units_of(&self, member: &Member, node: &Node, target: &Target, base: &CfgSet) -> Vec<Unit> {
        let kind = kind_of(target);
        let mut cfgs = node.features.iter().fold(base.clone(), |cfgs, feature| {
            cfgs.with("feature", Some(feature))
        });
        cfgs.open =
            kind != "custom-build" && member.about.targets.iter().any(Target::is_custom_build);
        if kind == "proc-macro" {
            cfgs = cfgs.with("proc_macro", None);
        }
        let is_wanted =
            |target: &Target| node.is_tested && self.has_required_features(member, node, target);
        let is_tested =
            |target: &Target| is_wanted(target) && targets::is_tested(self.targets, target);
        // Cargo checks that examples compile, unless the user has chosen the targets.
        let is_checked = |target: &Target| {
            is_wanted(target) && target.is_example() && !target.test && self.targets.is_empty()
        };
        let any_built = |kinds: &[&str]| {
            let mut others = member
                .about
                .targets
                .iter()
                .filter(|other| kinds.contains(&kind_of(other)));
            others.any(|other| is_tested(other) || is_checked(other))
        };
        let is_built_plain = match kind {
            "custom-build" => true,
            "lib" | "proc-macro" => {
                node.is_dependency
                    || target.doctest && targets::takes_doctests(self.targets)
                    || any_built(&["bin", "test", "example", "bench"])
            }
            // Integration tests may run the package's binaries.
            "bin" => is_wanted(target) && any_built(&["test", "bench"]),
            _ => is_checked(target),
        };
        let plain = is_built_plain.then(|| Unit {
            cfgs: cfgs.clone(),
            host: match kind {
                "custom-build" => Some(Host::Other),
                "lib" | "proc-macro" => node.host,
                _ => None,
            },
        });
        let testing = is_tested(target).then(|| Unit {
            cfgs: cfgs.with("test", None),
            host: None,
        });
        plain.into_iter().chain(testing).collect()
    }

    fn has_required_features(&self, member: &Member, node: &Node, target: &Target) -> bool {
        target.required_features.iter().all(|required| {
            let Some((name, feature)) = required.split_once('/') else {
                return node.has(required);
            };
            let mut dependencies = member.about.dependencies.iter();
            let renamed =
                dependencies.find(|dependency| dependency.rename.as_deref() == Some(name));
            self.graph
                .has_feature(renamed.map_or(name, |dependency| &dependency.name), feature)
        })
    }
}
