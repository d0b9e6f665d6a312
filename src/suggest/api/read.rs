//! Reads the modules, the items and the tests out of the sources.

use super::items::{Access, Api, Data, Function, Receiver, Variant};
use super::modules::{Meaning, Module};
use super::types::Ty;
use crate::model::{Compiled, Role, SourceFile, Span};
use crate::project::Project;
use crate::syntax::{Attributes, parse, span_of};
use quote::ToTokens;
use std::collections::BTreeMap;
use syn::{FnArg, Generics, ImplItem, Item, ReceiverKind, Signature, UseTree, Visibility};

/// It holds a syn tree, and so must be used up before this thread lets its spans go.
pub struct TestFunction {
    pub module: usize,
    pub span: Span,
    pub syntax: syn::ItemFn,
}

#[derive(Default)]
struct Reader<'a> {
    api: Api<'a>,
    tests: Vec<TestFunction>,
}

pub fn read(project: &Project) -> (Api<'_>, Vec<TestFunction>) {
    let mut reader = Reader::default();
    for file in &project.files {
        if let Some(module) = module_of(project, file)
            && let Ok(tree) = parse(&file.text, file.edition)
        {
            let is_no_std = tree.attrs.iter().any(|it| it.path().is_ident("no_std"));
            reader.module(
                Module {
                    is_no_std,
                    ..module
                },
                tree.items,
            );
        }
    }
    resolve_types(&mut reader.api);
    add_test_modules(&mut reader.api);
    (reader.api, reader.tests)
}

fn module_of<'a>(project: &'a Project, file: &'a SourceFile) -> Option<Module<'a>> {
    let mount = file.mounts.first()?;
    let package = (project.packages.iter()).find(|it| it.name == mount.package && it.tested)?;
    // A library and a program may have one name.
    let namesakes = package.targets.iter().filter(|it| it.name == mount.target);
    let target = namesakes.min_by_key(|it| (it.source != file.path, it.kind != "lib"))?;
    let is_tested = target.harness && ["lib", "bin", "test"].contains(&&*target.kind);
    let is_read = matches!(file.role, Role::Code | Role::Test) && file.compiled != Compiled::No;
    (is_tested && is_read && !file.path.starts_with("..")).then(|| Module {
        file,
        package: &package.name,
        target,
        path: mount.module.clone(),
        depth: 0,
        end: file.text.as_str().trim_end().len(),
        is_for_tests: file.role == Role::Test,
        is_no_std: false,
        is_new: false,
        defines: Default::default(),
        imports: BTreeMap::new(),
        globs: Vec::new(),
    })
}

fn inside<'a>(outer: &Module<'a>, name: String) -> Module<'a> {
    Module {
        path: [outer.path.clone(), vec![name]].concat(),
        depth: outer.depth + 1,
        defines: Default::default(),
        imports: BTreeMap::new(),
        globs: Vec::new(),
        ..*outer
    }
}

impl<'a> Reader<'a> {
    fn module(&mut self, module: Module<'a>, items: Vec<Item>) {
        let (index, file) = (self.api.modules.0.len(), module.file);
        self.api.modules.0.push(module);
        for item in items {
            let span = span_of(&file.text, &item);
            if file.compiled_at(span.end - 1) != Compiled::No {
                self.item(index, span, item);
            }
        }
    }

    fn item(&mut self, index: usize, span: Span, item: Item) {
        let module = &mut self.api.modules.0[index];
        let (file, is_test) = (module.file, module.file.is_test_at(span.end - 1));
        let name = match &item {
            Item::Fn(it) => Some(&it.sig.ident),
            Item::Struct(it) => Some(&it.ident),
            Item::Enum(it) => Some(&it.ident),
            Item::Mod(it) => Some(&it.ident),
            Item::Type(it) => Some(&it.ident),
            Item::Trait(it) => Some(&it.ident),
            _ => None,
        };
        let name = name.map_or(String::new(), ToString::to_string);
        module.defines.insert(name.clone());
        let data = |access, generics: &Generics, attributes: &[syn::Attribute], variants| Data {
            module: index,
            name: name.clone(),
            access,
            parameters: generics
                .type_params()
                .filter(|it| it.default.is_none())
                .count(),
            derives: derives(attributes),
            variants,
        };
        match item {
            Item::Use(it) => import(module, Vec::new(), &it.tree),
            Item::Mod(syn::ItemMod {
                content: Some((_, items)),
                ..
            }) => {
                let inner = Module {
                    end: file.text.as_str()[..span.end - 1].trim_end().len(),
                    is_for_tests: is_test,
                    ..inside(module, name)
                };
                self.module(inner, items);
            }
            Item::Fn(syntax) if Attributes::of(&syntax.attrs).mark_a_test() => {
                self.tests.push(TestFunction {
                    module: index,
                    span,
                    syntax,
                });
            }
            Item::Struct(it) => {
                let variants = vec![variant(None, &it.fields)];
                (self.api.data).push(data(access(&it.vis), &it.generics, &it.attrs, variants));
            }
            Item::Enum(it) => {
                let variants = it
                    .variants
                    .iter()
                    .map(|it| variant(Some(&it.ident), &it.fields));
                (self.api.data).push(data(
                    access(&it.vis),
                    &it.generics,
                    &it.attrs,
                    variants.collect(),
                ));
            }
            _ if is_test => {}
            Item::Fn(it) => {
                (self.api.functions).push(function(index, span, access(&it.vis), &it.sig))
            }
            Item::Impl(block) => {
                for item in &block.items {
                    let span = span_of(&file.text, item);
                    if let ImplItem::Fn(it) = item
                        && file.compiled_at(span.end - 1) != Compiled::No
                    {
                        let access = block
                            .trait_
                            .as_ref()
                            .map_or(access(&it.vis), |_| Access::Public);
                        let mut method = function(index, span, access, &it.sig);
                        add_bounds(&mut method.bounds, &block.generics);
                        method.owner = Some(Ty::of(&block.self_ty));
                        method.of_trait = block.trait_.as_ref().map(|it| Ty::of_path(&it.0));
                        self.api.functions.push(method);
                    }
                }
            }
            _ => {}
        }
    }
}

fn import(module: &mut Module, mut path: Vec<String>, tree: &UseTree) {
    let mut add = |real: &syn::Ident, local: &syn::Ident| {
        path.extend((real != "self").then(|| real.to_string()));
        let local = (local != "self")
            .then(|| local.to_string())
            .or(path.last().cloned());
        module
            .imports
            .insert(local.unwrap_or_default(), path.clone());
    };
    match tree {
        UseTree::Name(it) => add(&it.ident, &it.ident),
        UseTree::Rename(it) => add(&it.ident, &it.rename),
        UseTree::Glob(_) => module.globs.extend((!path.is_empty()).then_some(path)),
        UseTree::Path(it) => import(
            module,
            [path, vec![it.ident.to_string()]].concat(),
            &it.tree,
        ),
        UseTree::Group(it) => it
            .items
            .iter()
            .for_each(|it| import(module, path.clone(), it)),
    }
}

fn access(visibility: &Visibility) -> Access {
    match visibility {
        Visibility::Public(_) => Access::Public,
        Visibility::Restricted(_) => Access::Restricted,
        Visibility::Inherited => Access::Private,
    }
}

fn derives(attributes: &[syn::Attribute]) -> Vec<String> {
    let attributes = Attributes::of(attributes);
    let lists = attributes.metas().filter(|it| it.path().is_ident("derive"));
    let tokens = lists
        .filter_map(|it| it.require_list().ok())
        .flat_map(|it| it.tokens.clone());
    tokens.map(|it| it.to_string()).collect()
}

fn variant(name: Option<&syn::Ident>, fields: &syn::Fields) -> Variant {
    let field = |(number, field): (usize, &syn::Field)| {
        let name = field
            .ident
            .as_ref()
            .map_or(number.to_string(), ToString::to_string);
        (name, Ty::of(&field.ty))
    };
    Variant {
        has_private_fields: name.is_none()
            && fields.iter().any(|it| access(&it.vis) == Access::Private),
        name: name.map(ToString::to_string),
        fields: fields.iter().enumerate().map(field).collect(),
    }
}

fn function(module: usize, span: Span, access: Access, signature: &Signature) -> Function {
    let (mut receiver, mut parameters, mut bounds) = (None, Vec::new(), BTreeMap::new());
    for input in &signature.inputs {
        match input {
            FnArg::Receiver(it) => {
                receiver = Some(match it.kind {
                    ReceiverKind::Reference(_, _, Some(_)) => Receiver::Mutable,
                    ReceiverKind::Reference(..) => Receiver::Shared,
                    _ => Receiver::Value,
                })
            }
            FnArg::Typed(it) => {
                let name = it
                    .pat
                    .to_token_stream()
                    .into_iter()
                    .last()
                    .map(|it| it.to_string());
                parameters.push((name.unwrap_or_default(), Ty::of(&it.ty)));
            }
        }
    }
    add_bounds(&mut bounds, &signature.generics);
    Function {
        module,
        name: signature.ident.to_string(),
        span,
        access,
        is_plain: signature.asyncness.is_none()
            && !matches!(signature.safety, syn::Safety::Unsafe(_)),
        owner: None,
        of_trait: None,
        receiver,
        parameters,
        result: Ty::of_result(&signature.output),
        bounds,
    }
}

fn add_bounds(bounds: &mut BTreeMap<String, Vec<Ty>>, generics: &Generics) {
    for parameter in generics.type_params() {
        (bounds.entry(parameter.ident.to_string()).or_default())
            .extend(Ty::of_bounds(&parameter.bounds));
    }
    for predicate in generics.where_clause.iter().flat_map(|it| &it.predicates) {
        if let syn::WherePredicate::Type(it) = predicate {
            let name = Ty::of(&it.bounded_ty).dereferenced().name.clone();
            bounds
                .entry(name)
                .or_default()
                .extend(Ty::of_bounds(&it.bounds));
        }
    }
}

/// Gives each type its real name and path, once all modules are known.
fn resolve_types(
    Api {
        modules,
        functions,
        data,
    }: &mut Api,
) {
    let places = Vec::from_iter(
        data.iter()
            .map(|it| Meaning::Item(it.module, it.name.clone())),
    );
    let resolve = |ty: &mut Ty, module: usize, this: Option<&Ty>| {
        ty.each_mut(&|ty| match this {
            Some(this) if ty.name == "Self" => *ty = this.clone(),
            _ if !ty.name.starts_with(char::is_uppercase) => {}
            _ => match modules.resolve(module, &ty.path) {
                Meaning::Foreign(path) => (ty.name, ty.path) = (path[path.len() - 1].clone(), path),
                own => ty.data = places.iter().position(|it| *it == own),
            },
        })
    };
    for it in functions {
        it.owner
            .iter_mut()
            .for_each(|ty| resolve(ty, it.module, None));
        if let Some(owner) = it.owner.as_ref().and_then(|it| it.dereferenced().data) {
            it.access = it.access.max(data[owner].access);
        }
        let types = it
            .parameters
            .iter_mut()
            .map(|it| &mut it.1)
            .chain([&mut it.result]);
        let types = types.chain(it.bounds.values_mut().flatten());
        types.for_each(|ty| resolve(ty, it.module, it.owner.as_ref()));
    }
    for it in data {
        let fields = it.variants.iter_mut().flat_map(|it| &mut it.fields);
        fields.for_each(|field| resolve(&mut field.1, it.module, None));
    }
}

/// One inside each module of code, for what no test module that is there can name.
fn add_test_modules(api: &mut Api) {
    let new =
        |outer: &Module<'_>| ["tests", "more_tests"][usize::from(outer.defines.contains("tests"))];
    let outers = api.modules.0.iter().filter(|it| !it.is_for_tests);
    let added = Vec::from_iter(outers.map(|outer| Module {
        is_for_tests: true,
        is_new: true,
        globs: vec![vec!["super".into()]],
        ..inside(outer, new(outer).into())
    }));
    api.modules.0.extend(added);
}
