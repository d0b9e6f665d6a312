//! Following `mod` and `include!` from each target's root as rustc does, under every cfg at once.

use super::read_file::ReadFile;
use crate::project::cargo::{Workspace, year};
use crate::project::paths;
use crate::syntax::modules::{Destination, Link, Module, Nesting, PathPiece};
use crate::syntax::{Cfg, SyntaxIndex};
use camino::{Utf8Path, Utf8PathBuf};
use rayon::prelude::*;
use std::collections::{BTreeMap, BTreeSet};

/// Files that each mount the next one twice would otherwise double the work at every step.
const MAX_MOUNTS_IN_A_TARGET: usize = 1_000;

/// One way in which a target leads to a file.
#[derive(Clone)]
pub(super) struct Route {
    pub member: usize,
    pub target: usize,
    pub module: Vec<String>,
    pub condition: Cfg,
    /// As rustc spells it. A symlink's modules lie beside the link.
    pub path: Utf8PathBuf,
    /// The folder of its own that `name.rs` has for its modules, unlike `mod.rs`.
    subfolder: Option<String>,
    /// The real paths of the files that lead to it.
    trail: Vec<Utf8PathBuf>,
    /// The line that names it, in the last of those.
    line: u32,
    /// It counts only if nothing else leads to the file.
    is_guess: bool,
}

#[derive(Default)]
pub(in crate::project) struct ModuleTree {
    /// By real path.
    pub(super) files: BTreeMap<Utf8PathBuf, (ReadFile, Vec<Route>)>,
    pub(super) missing: Vec<Route>,
    pub(super) mounted_too_often: BTreeSet<Utf8PathBuf>,
    /// Calls of macros that are not known to declare modules so far, by the macro's name.
    calls: BTreeMap<String, Vec<(Route, Link)>>,
}

impl ModuleTree {
    pub fn follow(workspace: &Workspace, syntax: &SyntaxIndex) -> ModuleTree {
        let mut tree = ModuleTree::default();
        let mut wave = roots(workspace);
        let mut guesses = Vec::new();
        while !wave.is_empty() {
            let mut found = Vec::new();
            for route in wave {
                match route.path.canonicalize_utf8() {
                    Ok(real) if route.trail.contains(&real) => {}
                    Ok(real) => found.push((real, route)),
                    Err(_) => tree.missing.push(route),
                }
            }
            tree.read_new(workspace, &found, syntax);
            wave = found
                .into_iter()
                .flat_map(|(real, route)| tree.place(workspace, real, route))
                .collect();
            guesses.extend(wave.extract_if(.., |route| route.is_guess));
            if wave.is_empty() {
                wave = tree.expand_calls(workspace);
            }
            if wave.is_empty() {
                let is_new = |guess: &Route| {
                    guess
                        .path
                        .canonicalize_utf8()
                        .is_ok_and(|real| !tree.files.contains_key(&real))
                };
                wave.extend(guesses.drain(..).filter(is_new));
            }
        }
        tree
    }

    /// The modules that calls of the macros seen so far declare.
    fn expand_calls(&mut self, workspace: &Workspace) -> Vec<Route> {
        let files = self.files.values().map(|(source, _)| &source.indexed);
        let declared: Vec<_> = files.flat_map(|it| &it.modules.in_macros).collect();
        let mut found = Vec::new();
        for (name, condition, module) in &declared {
            for (caller, call) in self.calls.get(name).into_iter().flatten() {
                let link = Link {
                    condition: call.condition.and(condition),
                    to: Destination::Module(module.clone()),
                    ..call.clone()
                };
                found.extend(caller.follow(&link, &workspace.members[caller.member].dir));
            }
        }
        for (name, ..) in declared {
            self.calls.remove(name);
        }
        found
    }

    fn read_new(
        &mut self,
        workspace: &Workspace,
        found: &[(Utf8PathBuf, Route)],
        syntax: &SyntaxIndex,
    ) {
        let mut editions = BTreeMap::new();
        for (real, route) in found
            .iter()
            .filter(|(real, _)| !self.files.contains_key(real))
        {
            let target = &workspace.members[route.member].about.targets[route.target];
            editions.entry(real.clone()).or_insert(year(target.edition));
        }
        let read = |(real, edition): (Utf8PathBuf, u16)| {
            let source = ReadFile::read(&real, edition, syntax);
            (real, (source, Vec::new()))
        };
        self.files.par_extend(editions.into_par_iter().map(read));
    }

    /// Records a route, and returns those that it leads to.
    fn place(&mut self, workspace: &Workspace, real: Utf8PathBuf, mut route: Route) -> Vec<Route> {
        let Some((source, routes)) = self.files.get_mut(&real) else {
            return Vec::new();
        };
        let in_same_target =
            |other: &&Route| (other.member, other.target) == (route.member, route.target);
        if routes.iter().filter(in_same_target).count() == MAX_MOUNTS_IN_A_TARGET {
            self.mounted_too_often.insert(real);
            return Vec::new();
        }
        route.trail.push(real);
        let package_dir = &workspace.members[route.member].dir;
        let links = source.indexed.modules.links.iter();
        let children = links
            .flat_map(|link| route.follow(link, package_dir))
            .collect();
        for link in &source.indexed.modules.links {
            if let Destination::Call(name) = &link.to {
                let calls = self.calls.entry(name.clone()).or_default();
                calls.push((route.clone(), link.clone()));
            }
        }
        if let Some(own) = &source.indexed.modules.condition {
            route.condition = route.condition.and(own);
        }
        routes.push(route);
        children
    }
}

fn roots(workspace: &Workspace) -> Vec<Route> {
    let mut roots = Vec::new();
    for (member, package) in workspace.members.iter().enumerate() {
        roots.extend(
            package
                .about
                .targets
                .iter()
                .enumerate()
                .map(|(target, about)| Route {
                    member,
                    target,
                    module: Vec::new(),
                    condition: Cfg::ALWAYS,
                    path: about.src_path.clone(),
                    subfolder: None,
                    trail: Vec::new(),
                    line: 0,
                    is_guess: false,
                }),
        );
    }
    roots
}

impl Route {
    /// The file and line that name it. A target's root has none.
    pub fn named_at(&self) -> Option<(&Utf8Path, u32)> {
        Some((self.trail.last()?, self.line))
    }

    /// A module for each Rust file of a folder.
    fn each_in(&self, folder: &Utf8Path) -> Vec<Route> {
        let log = |error: &std::io::Error| tracing::debug!("`{folder}` gives no module: {error}");
        let entries = folder
            .read_dir_utf8()
            .inspect_err(log)
            .into_iter()
            .flatten();
        let entries = entries.filter_map(|entry| entry.inspect_err(log).ok());
        let paths: BTreeSet<Utf8PathBuf> = entries.map(|entry| entry.into_path()).collect();
        let module = |path: Utf8PathBuf| {
            let name = path.file_name()?.strip_suffix(".rs")?;
            if ["mod", "lib", "main"].contains(&name) {
                return None;
            }
            let mut child = self.clone();
            child.module.push(name.replace('-', "_"));
            child.subfolder = Some(name.to_owned());
            // Another macro may have the same name.
            child.condition = child.condition.and(&Cfg::Unknown);
            Some(Route { path, ..child })
        };
        paths.into_iter().filter_map(module).collect()
    }

    fn follow(&self, link: &Link, package_dir: &Utf8Path) -> Vec<Route> {
        let folder = paths::folder_of(&self.path);
        let mut child = Route {
            condition: self.condition.and(&link.condition),
            line: link.line,
            is_guess: matches!(link.to, Destination::Guess(_)),
            ..self.clone()
        };
        for scope in &link.nesting {
            if let Nesting::Module(module) = scope {
                child.module.push(module.name.clone());
            }
        }
        match &link.to {
            Destination::Call(_) => Vec::new(),
            Destination::Folder(folder) => child.each_in(&package_dir.join(folder)),
            Destination::Include(pieces) => {
                let text = pieces.iter().map(|piece| match piece {
                    PathPiece::Text(text) => text,
                    PathPiece::ManifestDir => package_dir.as_str(),
                });
                vec![Route {
                    path: folder.join(text.collect::<String>()),
                    subfolder: None,
                    ..child
                }]
            }
            Destination::Module(module) | Destination::Guess(module) => {
                child.module.push(module.name.clone());
                let start = Lookup {
                    condition: Cfg::ALWAYS,
                    folder: folder.to_owned(),
                    subfolder: self.subfolder.clone(),
                };
                let lookups = link.nesting.iter().fold(vec![start], |lookups, scope| {
                    lookups
                        .iter()
                        .flat_map(|lookup| lookup.enter(scope))
                        .collect()
                });
                lookups
                    .iter()
                    .flat_map(|lookup| lookup.files_of(module, &child))
                    .collect()
            }
        }
    }
}

/// Where rustc looks for the file of a module, under a condition.
#[derive(Clone)]
struct Lookup {
    condition: Cfg,
    /// A `#[path]` starts here.
    folder: Utf8PathBuf,
    subfolder: Option<String>,
}

impl Lookup {
    fn usual_place(&self, module: &Module) -> Utf8PathBuf {
        let mut place = self.folder.clone();
        place.extend(&self.subfolder);
        place.join(module.name.trim_start_matches("r#"))
    }

    fn enter(&self, scope: &Nesting) -> Vec<Lookup> {
        let Nesting::Module(module) = scope else {
            return vec![Lookup {
                subfolder: None,
                ..self.clone()
            }];
        };
        let inside = |(when, path): &(Cfg, Option<String>)| Lookup {
            condition: self.condition.and(when),
            folder: path
                .as_ref()
                .map_or_else(|| self.usual_place(module), |path| self.folder.join(path)),
            subfolder: None,
        };
        module.paths.iter().map(inside).collect()
    }

    fn files_of(&self, module: &Module, child: &Route) -> Vec<Route> {
        let place = self.usual_place(module);
        let (named, nested) = (place.with_extension("rs"), place.join("mod.rs"));
        let file = |(when, path): &(Cfg, Option<String>)| {
            let (path, subfolder) = match path {
                Some(path) => (self.folder.join(path), None),
                None if !named.exists() && nested.exists() => (nested.clone(), None),
                None => (named.clone(), place.file_name().map(str::to_owned)),
            };
            Route {
                condition: child.condition.and(&self.condition).and(when),
                path,
                subfolder,
                ..child.clone()
            }
        };
        module.paths.iter().map(file).collect()
    }
}
