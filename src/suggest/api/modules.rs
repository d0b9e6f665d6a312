//! The project's modules, and what a name means in each.

use crate::model::SourceFile;
use crate::project::Target;
use std::collections::{BTreeMap, BTreeSet};

/// Imports may lead to each other in a circle.
const MAX_IMPORTS_FOLLOWED: usize = 6;

#[derive(Clone)]
pub struct Module<'a> {
    pub file: &'a SourceFile,
    pub package: &'a str,
    pub target: &'a Target,
    /// From the crate's root.
    pub path: Vec<String>,
    /// How many modules lie around its items in its file.
    pub depth: usize,
    /// Just after its last item.
    pub end: usize,
    pub is_for_tests: bool,
    /// Its file has `#![no_std]`.
    pub is_no_std: bool,
    /// It is not in the sources, and would have to be added.
    pub is_new: bool,
    pub defines: BTreeSet<String>,
    pub imports: BTreeMap<String, Vec<String>>,
    pub globs: Vec<Vec<String>>,
}

#[derive(Default)]
pub struct Modules<'a>(pub Vec<Module<'a>>);

#[derive(Clone, Debug, PartialEq)]
pub enum Meaning {
    Module(usize),
    /// With its module.
    Item(usize, String),
    /// A path into another crate.
    Foreign(Vec<String>),
}

impl Module<'_> {
    /// What code calls its crate.
    pub fn crate_name(&self) -> String {
        crate::project::in_code(&self.target.name)
    }

    pub fn shares_a_crate_with(&self, other: &Module) -> bool {
        std::ptr::eq(self.target, other.target)
    }

    /// What the workbench calls a test that is added here.
    pub fn test_key(&self, name: &str) -> [String; 3] {
        let path = self.path.iter().map(String::as_str).chain([name]);
        [
            self.package.into(),
            self.target.name.clone(),
            Vec::from_iter(path).join("::"),
        ]
    }
}

impl<'a> std::ops::Index<usize> for Modules<'a> {
    type Output = Module<'a>;

    fn index(&self, module: usize) -> &Module<'a> {
        &self.0[module]
    }
}

impl Modules<'_> {
    /// In the crate of another module.
    pub fn find(&self, beside: usize, path: &[String]) -> Option<usize> {
        let is_it = |it: &Module| it.shares_a_crate_with(&self[beside]) && it.path == path;
        self.0.iter().position(is_it)
    }

    pub fn root(&self, module: usize) -> usize {
        self.find(module, &[]).unwrap_or(module)
    }

    pub fn resolve(&self, module: usize, path: &[String]) -> Meaning {
        self.follow(module, path, MAX_IMPORTS_FOLLOWED)
    }

    /// Whether a name means anything there already.
    pub fn knows(&self, module: usize, name: &str) -> bool {
        self.member(module, name, MAX_IMPORTS_FOLLOWED).is_some()
    }

    /// The shortest way in which code in `home` can name an item of `module`.
    pub fn path_to(&self, home: usize, module: usize, name: &str) -> String {
        let root = match self[home].shares_a_crate_with(&self[module]) {
            true => "crate".to_owned(),
            false => self[module].crate_name(),
        };
        let whole = [
            std::slice::from_ref(&root),
            &self[module].path[..],
            &[name.into()],
        ]
        .concat();
        let paths = [vec![name.into()], vec![root, name.into()]].into_iter();
        let mut paths =
            paths.filter(|it| self.resolve(home, it) == Meaning::Item(module, name.into()));
        paths.next().unwrap_or(whole).join("::")
    }

    /// As [`Modules::path_to`], for an item of another crate.
    pub fn foreign_path(&self, home: usize, path: &str) -> String {
        let (krate, rest) = path.split_once("::").unwrap_or(("", path));
        let name = rest.rsplit("::").next().unwrap_or_default();
        let is_std = |it: &str| ["std", "core", "alloc"].contains(&it);
        let is_imported = matches!(self.resolve(home, &[name.into()]), Meaning::Foreign(it)
            if it.len() > 1 && it.last().is_some_and(|it| it == name) && is_std(&it[0]) == is_std(krate));
        let root = &self[self.root(home)];
        let has_std = !root.is_no_std;
        let is_in_prelude = has_std && name == "Vec";
        let krate = match krate {
            "std" if !has_std && name != "Vec" => "core",
            _ => krate,
        };
        match root.file.edition {
            _ if is_imported || is_in_prelude || krate.is_empty() => name.into(),
            ..2018 => format!("::{krate}::{rest}"),
            _ => format!("{krate}::{rest}"),
        }
    }

    fn follow(&self, module: usize, path: &[String], fuel: usize) -> Meaning {
        let Some((first, rest)) = path.split_first() else {
            return Meaning::Module(module);
        };
        let is_library = |it: &Module| {
            it.path.is_empty() && it.target.kind == "lib" && it.crate_name() == *first
        };
        // The imports of edition 2015 start at the root.
        let in_root = || {
            self.member(self.root(module), first, fuel)
                .filter(|_| self[module].file.edition < 2018)
        };
        let start = (self.member(module, first, fuel))
            .or_else(|| self.0.iter().position(is_library).map(Meaning::Module))
            .or_else(in_root);
        let step = |meaning, name: &String| match meaning {
            Some(Meaning::Module(inner)) => self.member(inner, name, fuel),
            Some(Meaning::Foreign(path)) => {
                Some(Meaning::Foreign([path, vec![name.clone()]].concat()))
            }
            _ => None,
        };
        (rest.iter().fold(start, step)).unwrap_or(Meaning::Foreign(path.to_vec()))
    }

    fn member(&self, module: usize, name: &str, fuel: usize) -> Option<Meaning> {
        let (own, fuel) = (&self[module], fuel.checked_sub(1)?);
        let in_glob = |path: &Vec<String>| match self.follow(module, path, fuel.min(3)) {
            Meaning::Module(other) if other != module => self.member(other, name, fuel),
            _ => None,
        };
        match name {
            "crate" => Some(Meaning::Module(self.root(module))),
            "self" => Some(Meaning::Module(module)),
            "super" => self
                .find(module, own.path.split_last()?.1)
                .map(Meaning::Module),
            _ if own.defines.contains(name) => {
                let child = self.find(module, &[&own.path[..], &[name.into()]].concat());
                Some(child.map_or(Meaning::Item(module, name.into()), Meaning::Module))
            }
            _ => match own.imports.get(name) {
                Some(path) => Some(self.follow(module, path, fuel)),
                None => own
                    .globs
                    .iter()
                    .filter(|it| it[0] != name)
                    .find_map(in_glob),
            },
        }
    }
}
