//! Which members get faults, and whose tests run.

use super::{Member, Workspace};
use crate::model::nearest;
use crate::project::read::value_at;
use crate::project::{CargoOptions, paths};
use anyhow::{bail, ensure};
use globset::GlobBuilder;
use std::collections::BTreeSet;

/// Indexes of the workspace's members.
pub(in crate::project) struct Selection {
    pub selected: BTreeSet<usize>,
    pub tested: BTreeSet<usize>,
}

impl Selection {
    pub fn new(workspace: &Workspace, options: &CargoOptions) -> anyhow::Result<Selection> {
        let named = named_by(workspace, &options.packages)?;
        let selected = if options.workspace || named.is_empty() {
            those(workspace, |member| options.workspace || member.is_default)
        } else {
            named
        };
        if selected.is_empty() {
            bail!(
                "the workspace at `{}` selects no package\nhelp: add a member, or pass `--workspace`",
                workspace.root
            );
        }
        let mut tested = named_by(workspace, &options.test_packages)?;
        match options.test_workspace {
            Some(true) => tested = those(workspace, |_| true),
            _ if !tested.is_empty() => {}
            Some(false) => tested.clone_from(&selected),
            None => {
                let allowed = those(workspace, |member| default_members_allow(workspace, member));
                tested = &(&dependants(workspace, &selected) & &allowed) | &selected;
            }
        }
        tested.extend(named_by(workspace, &options.also_tested)?);
        let tested = &tested - &named_by(workspace, &options.not_tested)?;
        ensure!(
            !tested.is_empty(),
            "`--exclude` leaves no package whose tests run"
        );
        Ok(Selection { selected, tested })
    }
}

fn those(workspace: &Workspace, wanted: impl Fn(&Member) -> bool) -> BTreeSet<usize> {
    let indexes = 0..workspace.members.len();
    indexes
        .filter(|&index| wanted(&workspace.members[index]))
        .collect()
}

fn named_by(workspace: &Workspace, specs: &[String]) -> anyhow::Result<BTreeSet<usize>> {
    let mut named = BTreeSet::new();
    for spec in specs {
        let found = those(workspace, |member| matches_spec(member, spec));
        if found.is_empty() {
            let nearest = nearest(spec, workspace.members.iter().map(Member::name));
            let help = nearest.map(|name| format!("\nhelp: the nearest name is `{name}`"));
            bail!(
                "no member of the workspace matches `{spec}`{}",
                help.unwrap_or_default()
            );
        }
        named.extend(found);
    }
    Ok(named)
}

/// A name, a glob of names, `name@1.2`, or a URL as `cargo pkgid` prints it.
fn matches_spec(member: &Member, spec: &str) -> bool {
    if spec.contains("://") {
        let place = |id: &'_ str| {
            id.trim_start_matches("path+")
                .split('#')
                .next()
                .map(str::to_owned)
        };
        return place(spec) == place(&member.about.id.repr);
    }
    let own = member.about.version.to_string();
    match spec.split_once(['@', ':']) {
        Some((name, version)) => {
            let rest = own.strip_prefix(version);
            name == member.name()
                && rest.is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '+']))
        }
        None => matches_glob(spec, member.name()),
    }
}

pub(super) fn matches_glob(glob: &str, text: &str) -> bool {
    let matcher = || GlobBuilder::new(glob).literal_separator(true).build();
    glob == text
        || glob.contains(['*', '?', '['])
            && matcher().is_ok_and(|glob| glob.compile_matcher().is_match(text))
}

/// Cargo reports `default-members` only when it is asked about the root.
fn default_members_allow(workspace: &Workspace, member: &Member) -> bool {
    let list = value_at(&workspace.manifest, &["workspace", "default-members"]);
    let Some(list) = list.and_then(toml::Value::as_array) else {
        return true;
    };
    let own = paths::relative(&workspace.root, &member.dir);
    list.iter().filter_map(toml::Value::as_str).any(|entry| {
        let folder = paths::resolved(&workspace.root.join(entry));
        matches_glob(
            paths::relative(&workspace.root, &folder).as_str(),
            own.as_str(),
        )
    })
}

/// The members whose tests are built from one of these.
fn dependants(workspace: &Workspace, of: &BTreeSet<usize>) -> BTreeSet<usize> {
    let mut found = of.clone();
    let mut pending: Vec<usize> = of.iter().copied().collect();
    while let Some(used) = pending.pop() {
        let used = &workspace.members[used];
        let is_patched_in = patches_in(workspace, used);
        let users = those(workspace, |member| {
            let by_name = |dependency: &cargo_metadata::Dependency| {
                dependency.name == used.name() && dependency.req.matches(&used.about.version)
            };
            member.dependencies_on(used).next().is_some()
                || is_patched_in && member.about.dependencies.iter().any(by_name)
        });
        pending.extend(users.into_iter().filter(|&user| found.insert(user)));
    }
    found
}

/// Whether `[patch]` puts a member in the place of a published crate.
fn patches_in(workspace: &Workspace, member: &Member) -> bool {
    let mut folders = super::outside::patched_paths(&workspace.manifest);
    folders.any(|path| paths::resolved(&workspace.root.join(path)) == member.dir)
}
