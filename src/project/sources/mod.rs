//! Every Rust file of the workspace, with its role in the test build.

mod modules;
mod orphans;
mod quoted;
mod read_file;

pub(super) use modules::ModuleTree;

use super::cargo::{Host, Selection, Unit, Workspace, kind_of};
use super::paths;
use crate::model::{Compiled, Mount, Role, SourceFile};
use camino::Utf8Path;
use modules::Route;
use read_file::ReadFile;
use std::cmp::Reverse;

/// Joins what the modules say with what cargo builds.
pub(super) struct Account<'a> {
    pub workspace: &'a Workspace,
    pub selection: &'a Selection,
    /// For each target of each member.
    pub units: &'a [Vec<Vec<Unit>>],
}

impl Account<'_> {
    pub fn files(&self, tree: ModuleTree, notices: &mut Vec<String>) -> Vec<SourceFile> {
        let mut files = orphans::orphans(self.workspace, self.selection, &tree, notices);
        let shown = |path: &Utf8Path| paths::relative(&self.workspace.root, &paths::resolved(path));
        for route in tree
            .missing
            .iter()
            .filter(|route| self.compiled(route) == Compiled::Yes)
        {
            let place = route
                .named_at()
                .map(|(file, line)| format!("{}:{line}: ", shown(file)));
            notices.push(format!(
                "{}the file `{}` does not exist",
                place.unwrap_or_default(),
                shown(&route.path)
            ));
        }
        for path in &tree.mounted_too_often {
            notices.push(format!(
                "`{}` is a module in too many places to follow them all",
                shown(path)
            ));
        }
        for (real, (source, routes)) in tree.files {
            files.push(self.file(&real, source, routes));
        }
        quoted::mark(self.workspace, &mut files, notices);
        files
    }

    fn file(&self, real: &Utf8Path, source: ReadFile, mut routes: Vec<Route>) -> SourceFile {
        routes.sort_by_cached_key(|route| (Reverse(self.compiled(route)), self.is_test(route)));
        let readers: Vec<_> = routes
            .iter()
            .flat_map(|route| self.readers(route))
            .collect();
        let units: Vec<_> = readers
            .iter()
            .map(|(unit, read)| (&unit.cfgs, *read))
            .collect();
        let mut file = source.into_file(paths::relative(&self.workspace.root, real), &units);
        let hosts = readers.iter().filter(|(_, read)| *read != Compiled::No);
        let host = hosts.filter_map(|(unit, _)| unit.host).max();
        file.runs_in_compiler = host.is_some();
        file.is_in_macro = host == Some(Host::OwnMacro);
        for mount in routes.iter().map(|route| self.mount(route)) {
            if !file.mounts.contains(&mount) {
                file.mounts.push(mount);
            }
        }
        // A route that is off says nothing about a file that another route compiles.
        routes
            .retain(|route| file.compiled == Compiled::No || self.compiled(route) != Compiled::No);
        if file.role == Role::Code && routes.iter().all(|route| self.is_test(route)) {
            file.role = Role::Test;
        }
        let claim = |route: &&Route| {
            let folder = &self.workspace.members[route.member].dir;
            let nearness = real.starts_with(folder).then_some(folder.as_str().len());
            (
                !self.is_test(route),
                self.selection.selected.contains(&route.member),
                nearness,
            )
        };
        if let Some(owner) = routes.iter().max_by_key(claim) {
            file.package = Some(self.workspace.members[owner.member].name().to_owned());
            file.selected = self.selection.selected.contains(&owner.member);
        }
        file
    }

    fn readers(&self, route: &Route) -> impl Iterator<Item = (&Unit, Compiled)> {
        let units = self.units[route.member][route.target].iter();
        units.map(|unit| (unit, route.condition.holds_in(&unit.cfgs)))
    }

    fn compiled(&self, route: &Route) -> Compiled {
        self.readers(route)
            .map(|(_, read)| read)
            .max()
            .unwrap_or(Compiled::No)
    }

    fn is_test(&self, route: &Route) -> bool {
        let target = &self.workspace.members[route.member].about.targets[route.target];
        ["test", "bench", "example"].contains(&kind_of(target)) || route.condition.needs_test()
    }

    fn mount(&self, route: &Route) -> Mount {
        let member = &self.workspace.members[route.member];
        Mount {
            package: member.name().to_owned(),
            target: member.about.targets[route.target].name.clone(),
            module: route.module.clone(),
        }
    }
}
