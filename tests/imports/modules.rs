//! The modules of a crate: what each defines, imports and mentions. Code for tests is left out.

use proc_macro2::{TokenStream, TokenTree};
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use syn::visit::{self, Visit};
use syn::{Attribute, Item, UseTree, Visibility};

/// A path of the language, such as `["super", "Plan"]`.
pub type Names = Vec<String>;

#[derive(Default)]
pub struct Module {
    pub file: PathBuf,
    defines: BTreeSet<String>,
    imports: BTreeMap<String, Names>,
    globs: Vec<Names>,
    /// Every path in its code and its private imports.
    pub uses: BTreeSet<Names>,
    pub reexports: Vec<Names>,
    variables: BTreeSet<String>,
}

pub struct Modules {
    /// That of the crate's root.
    folder: PathBuf,
    /// By their paths from the crate's root.
    pub all: BTreeMap<Names, Module>,
}

pub type Read<'a> = &'a dyn Fn(&Path) -> Option<String>;

impl Modules {
    pub fn of_crate(root: &str, read: Read) -> Modules {
        let mut modules = Modules {
            folder: Path::new(root).with_file_name(""),
            all: BTreeMap::new(),
        };
        modules.add_file(Vec::new(), root.into(), read);
        modules
    }

    fn add_file(&mut self, at: Names, file: PathBuf, read: Read) {
        let text = read(&file).unwrap_or_else(|| panic!("cannot read {file:?}"));
        self.add(at, &file, &syn::parse_file(&text).unwrap().items, read);
    }

    fn add(&mut self, at: Names, file: &Path, items: &[Item], read: Read) {
        let mut module = Module {
            file: file.to_owned(),
            ..Module::default()
        };
        for item in items.iter().filter(|item| !is_left_out(item)) {
            let Item::Mod(child) = item else {
                module.defines.extend(name_of(item));
                module.visit_item(item);
                continue;
            };
            let inner = [&at[..], &[child.ident.to_string()]].concat();
            if let Some((_, items)) = &child.content {
                self.add(inner, file, items, read);
                continue;
            }
            let folder = self.folder.join(PathBuf::from_iter(&inner));
            let usual = [folder.with_extension("rs"), folder.join("mod.rs")];
            let stated = path_attribute(&child.attrs).map(|path| file.with_file_name(path));
            let found = (stated.into_iter().chain(usual)).find(|path| read(path).is_some());
            self.add_file(inner, found.expect("a module has a file"), read);
        }
        let variables = std::mem::take(&mut module.variables);
        (module.uses).retain(|path| !matches!(&path[..], [name] if variables.contains(name)));
        self.all.insert(at, module);
    }

    /// What a path means in the module `at`. `None` if that lies outside the crate.
    pub fn resolve(&self, at: &[String], path: &[String]) -> Option<Meaning> {
        self.follow(at, path, 0)
    }

    fn follow(&self, at: &[String], path: &[String], depth: usize) -> Option<Meaning> {
        // An import such as `use rayon::{self}` leads back to itself.
        const MAX_DEPTH: usize = 16;
        let Some((name, rest)) = path.split_first() else {
            return Some(Meaning::Module(at.to_vec()));
        };
        let module = self.all.get(at).filter(|_| depth < MAX_DEPTH)?;
        let go = |at: &[String], path: &[String]| self.follow(at, path, depth + 1);
        let child = [at, std::slice::from_ref(name)].concat();
        let is_child = self.all.contains_key(&child);
        match name.as_str() {
            "crate" => go(&[], rest),
            "self" => go(at, rest),
            "super" => go(at.split_last()?.1, rest),
            // A module may share its name with a function, which has nothing below it.
            _ if is_child && !rest.is_empty() => go(&child, rest),
            _ if module.defines.contains(name) => Some(Meaning::ItemOf(at.to_vec())),
            _ => (module.imports.get(name))
                .and_then(|import| go(at, &[import, rest].concat()))
                .or_else(|| is_child.then_some(Meaning::Module(child)))
                .or_else(|| {
                    let mut globs = module.globs.iter().filter(|glob| glob[0] != *name);
                    globs.find_map(|glob| go(at, &[glob, path].concat()))
                }),
        }
    }
}

pub enum Meaning {
    Module(Names),
    /// Something that this module defines.
    ItemOf(Names),
}

impl Module {
    fn import(&mut self, mut path: Names, tree: &UseTree, is_reexport: bool) {
        let (original, name) = match tree {
            UseTree::Path(step) => {
                path.push(step.ident.to_string());
                return self.import(path, &step.tree, is_reexport);
            }
            UseTree::Group(group) => {
                let trees = group.items.iter();
                return trees.for_each(|tree| self.import(path.clone(), tree, is_reexport));
            }
            UseTree::Glob(_) => {
                self.reexports.push(path.clone());
                return self.globs.push(path);
            }
            UseTree::Name(leaf) => (&leaf.ident, None),
            UseTree::Rename(leaf) => (&leaf.ident, Some(leaf.rename.to_string())),
        };
        path.extend((original != "self").then(|| original.to_string()));
        let name = name.unwrap_or_else(|| path[path.len() - 1].clone());
        self.imports.insert(name, path.clone());
        match is_reexport {
            true => self.reexports.push(path),
            false => drop(self.uses.insert(path)),
        }
    }

    /// A macro's arguments are not parsed, so its paths are taken from the tokens.
    fn scan(&mut self, tokens: TokenStream) {
        let (mut path, mut colons, mut is_member) = (Names::new(), 0, false);
        for token in tokens {
            match &token {
                TokenTree::Punct(mark) if mark.as_char() == ':' => colons += 1,
                TokenTree::Ident(name) if std::mem::take(&mut colons) == 2 => {
                    path.push(name.to_string());
                }
                TokenTree::Ident(name) if !is_member => {
                    let before = std::mem::replace(&mut path, vec![name.to_string()]);
                    self.uses.insert(before);
                }
                TokenTree::Group(group) => self.scan(group.stream()),
                _ => {}
            }
            is_member = matches!(token, TokenTree::Punct(mark) if mark.as_char() == '.');
        }
        self.uses.insert(path);
    }
}

impl Visit<'_> for Module {
    fn visit_item_use(&mut self, item: &syn::ItemUse) {
        let is_reexport = !matches!(item.vis, Visibility::Inherited);
        self.import(Names::new(), &item.tree, is_reexport);
    }

    fn visit_impl_item_fn(&mut self, method: &syn::ImplItemFn) {
        if !is_off(&method.attrs) {
            visit::visit_impl_item_fn(self, method);
        }
    }

    fn visit_visibility(&mut self, _: &Visibility) {}

    fn visit_pat_ident(&mut self, pattern: &syn::PatIdent) {
        self.variables.insert(pattern.ident.to_string());
        visit::visit_pat_ident(self, pattern);
    }

    fn visit_path(&mut self, path: &syn::Path) {
        let names = path.segments.iter().map(|it| it.ident.to_string());
        self.uses.insert(names.collect());
        visit::visit_path(self, path);
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        self.visit_path(&call.path);
        self.scan(call.tokens.clone());
    }
}

fn name_of(item: &Item) -> Option<String> {
    let name = match item {
        Item::Const(it) => &it.ident,
        Item::Enum(it) => &it.ident,
        Item::Fn(it) => &it.sig.ident,
        Item::Macro(it) => it.ident.as_ref()?,
        Item::Static(it) => &it.ident,
        Item::Struct(it) => &it.ident,
        Item::Trait(it) => &it.ident,
        Item::Type(it) => &it.ident,
        Item::Union(it) => &it.ident,
        _ => return None,
    };
    Some(name.to_string())
}

fn is_left_out(item: &Item) -> bool {
    let attributes = |input: syn::parse::ParseStream| {
        let attributes = input.call(Attribute::parse_outer)?;
        input.parse::<TokenStream>().map(|_| attributes)
    };
    let tokens = quote::ToTokens::to_token_stream(item);
    is_off(&syn::parse::Parser::parse2(attributes, tokens).unwrap())
}

/// Whether a `cfg` keeps something out of every build but that of tests.
fn is_off(attributes: &[Attribute]) -> bool {
    let lists = (attributes.iter()).filter_map(|it| it.meta.require_list().ok());
    let mut cfgs = lists.filter(|list| list.path.is_ident("cfg"));
    cfgs.any(|cfg| {
        let condition = cfg.tokens.to_string().replace(' ', "");
        ["test", "any()"].contains(&condition.as_str()) || condition.starts_with("all(test,")
    })
}

/// The first path that is stated, with a condition or without.
fn path_attribute(attributes: &[Attribute]) -> Option<String> {
    attributes.iter().find_map(|attribute| {
        let text = quote::ToTokens::to_token_stream(&attribute.meta).to_string();
        let (path, _) = text.split_once("path = \"")?.1.split_once('"')?;
        Some(path.to_owned())
    })
}
