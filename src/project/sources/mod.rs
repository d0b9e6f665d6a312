//! Every Rust file of the workspace, with its role in the test build.

mod modules;
mod orphans;
mod quoted;

pub(super) use modules::ModuleTree;

use super::cargo::{Selection, Unit, Workspace, kind_of};
use super::cfg::CfgSet;
use super::outline::{Outline, OutlineCache};
use super::{paths, read};
use crate::model::{Compiled, Mount, Role, SourceFile, Text};
use camino::{Utf8Path, Utf8PathBuf};
use modules::Placement;
use std::cmp::Reverse;
use std::sync::Arc;

/// A file as read, before any cfg is known.
struct Source {
    text: Text,
    edition: u16,
    outline: Arc<Outline>,
    /// Why it has no outline.
    failure: Option<String>,
}

impl Source {
    fn unread(edition: u16) -> Source {
        Source {
            text: Text::new(""),
            edition,
            outline: Arc::default(),
            failure: None,
        }
    }

    fn read(path: &Utf8Path, edition: u16, outlines: &OutlineCache) -> Source {
        let mut source = Source::unread(edition);
        let outcome = read::exact(path).and_then(|text| {
            source.text = text;
            source.outline = outlines.outline(&source.text, edition)?;
            Ok(())
        });
        source.failure = outcome.err();
        source
    }

    /// As a file of no package. `units` are those that may read it, each with whether it does.
    fn into_file(self, path: Utf8PathBuf, units: &[(&CfgSet, Compiled)]) -> SourceFile {
        SourceFile {
            path,
            text: self.text,
            role: self.failure.map_or(Role::Code, Role::Unparsed),
            package: None,
            selected: false,
            edition: self.edition,
            compiled: units
                .iter()
                .map(|(_, read)| *read)
                .max()
                .unwrap_or(Compiled::No),
            runs_in_compiler: false,
            mounts: Vec::new(),
            regions: self.outline.regions(units),
            items: self.outline.items.clone(),
        }
    }
}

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
        for placement in tree
            .missing
            .iter()
            .filter(|placement| self.compiled(placement) == Compiled::Yes)
        {
            let place = placement
                .named_at()
                .map(|(file, line)| format!("{}:{line}: ", shown(file)));
            notices.push(format!(
                "{}the file `{}` does not exist",
                place.unwrap_or_default(),
                shown(&placement.path)
            ));
        }
        for path in &tree.mounted_too_often {
            notices.push(format!(
                "`{}` is a module in too many places to follow them all",
                shown(path)
            ));
        }
        for (real, (source, placements)) in tree.files {
            files.push(self.file(&real, source, placements));
        }
        quoted::mark(self.workspace, &mut files, notices);
        files
    }

    fn file(&self, real: &Utf8Path, source: Source, mut placements: Vec<Placement>) -> SourceFile {
        placements.sort_by_cached_key(|placement| {
            (Reverse(self.compiled(placement)), self.is_test(placement))
        });
        let readers: Vec<_> = placements
            .iter()
            .flat_map(|placement| self.readers(placement))
            .collect();
        let units: Vec<_> = readers
            .iter()
            .map(|(unit, read)| (&unit.cfgs, *read))
            .collect();
        let mut file = source.into_file(paths::relative(&self.workspace.root, real), &units);
        file.runs_in_compiler = readers
            .iter()
            .any(|(unit, read)| unit.runs_in_compiler && *read != Compiled::No);
        for mount in placements.iter().map(|placement| self.mount(placement)) {
            if !file.mounts.contains(&mount) {
                file.mounts.push(mount);
            }
        }
        // A way that is off says nothing about a file that another way compiles.
        placements.retain(|placement| {
            file.compiled == Compiled::No || self.compiled(placement) != Compiled::No
        });
        if file.role == Role::Code && placements.iter().all(|placement| self.is_test(placement)) {
            file.role = Role::Test;
        }
        let claim = |placement: &&Placement| {
            let folder = &self.workspace.members[placement.member].dir;
            let nearness = real.starts_with(folder).then_some(folder.as_str().len());
            (
                !self.is_test(placement),
                self.selection.selected.contains(&placement.member),
                nearness,
            )
        };
        if let Some(owner) = placements.iter().max_by_key(claim) {
            file.package = Some(self.workspace.members[owner.member].name().to_owned());
            file.selected = self.selection.selected.contains(&owner.member);
        }
        file
    }

    fn readers(&self, placement: &Placement) -> impl Iterator<Item = (&Unit, Compiled)> {
        let units = self.units[placement.member][placement.target].iter();
        units.map(|unit| (unit, placement.condition.holds_in(&unit.cfgs)))
    }

    fn compiled(&self, placement: &Placement) -> Compiled {
        self.readers(placement)
            .map(|(_, read)| read)
            .max()
            .unwrap_or(Compiled::No)
    }

    fn is_test(&self, placement: &Placement) -> bool {
        let target = &self.workspace.members[placement.member].about.targets[placement.target];
        ["test", "bench", "example"].contains(&kind_of(target)) || placement.condition.needs_test()
    }

    fn mount(&self, placement: &Placement) -> Mount {
        let member = &self.workspace.members[placement.member];
        Mount {
            package: member.name().to_owned(),
            target: member.about.targets[placement.target].name.clone(),
            module: placement.module.clone(),
        }
    }
}
