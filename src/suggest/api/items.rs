//! The functions, structs and enums of the code under test.

use super::modules::Modules;
use super::types::Ty;
use crate::model::Span;
use std::collections::BTreeMap;

#[derive(Default)]
pub struct Api<'a> {
    pub modules: Modules<'a>,
    pub functions: Vec<Function>,
    pub data: Vec<Data>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Access {
    #[default]
    Public,
    /// `pub(crate)` and its like.
    Restricted,
    Private,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Receiver {
    Shared,
    Mutable,
    Value,
}

#[derive(Clone, Default)]
pub struct Function {
    pub module: usize,
    pub name: String,
    pub span: Span,
    pub access: Access,
    /// It is neither `unsafe` nor `async`.
    pub is_plain: bool,
    pub owner: Option<Ty>,
    pub of_trait: Option<Ty>,
    pub receiver: Option<Receiver>,
    pub parameters: Vec<(String, Ty)>,
    pub result: Ty,
    /// By type parameter, its `impl`'s too.
    pub bounds: BTreeMap<String, Vec<Ty>>,
}

/// A struct or an enum.
pub struct Data {
    pub module: usize,
    pub name: String,
    pub access: Access,
    /// How many of its type parameters have no default.
    pub parameters: usize,
    pub derives: Vec<String>,
    pub variants: Vec<Variant>,
}

pub struct Variant {
    /// `None` for a struct's only one.
    pub name: Option<String>,
    /// Those of a tuple are named by their numbers.
    pub fields: Vec<(String, Ty)>,
    pub has_private_fields: bool,
}

impl Variant {
    pub fn is_tuple(&self) -> bool {
        self.fields.first().is_some_and(|it| it.0 == "0")
    }
}

impl Function {
    pub fn owner_data(&self) -> Option<usize> {
        self.owner.as_ref()?.dereferenced().data
    }

    /// The project's own type that it gives, perhaps in a `Result` or an `Option`.
    pub fn makes(&self) -> Option<usize> {
        self.result.unwrapped().unwrap_or(&self.result).data
    }

    pub fn trait_name(&self) -> &str {
        self.of_trait.as_ref().map_or("", |it| &it.name)
    }
}

impl Api<'_> {
    pub fn methods(&self, data: usize) -> impl Iterator<Item = &Function> {
        let is_its_own =
            move |it: &&Function| it.receiver.is_some() && it.owner_data() == Some(data);
        self.functions.iter().filter(is_its_own)
    }

    pub fn implements(&self, data: usize, name: &str) -> bool {
        let is_it = |it: &Function| it.owner_data() == Some(data) && it.trait_name() == name;
        self.data[data].derives.iter().any(|it| it == name) || self.functions.iter().any(is_it)
    }

    /// How code in `home` names a struct, or one of an enum's variants.
    pub fn path_to(&self, home: usize, data: usize, variant: Option<&Variant>) -> String {
        let Data { module, name, .. } = &self.data[data];
        let path = self.modules.path_to(home, *module, name);
        match variant.and_then(|it| it.name.as_ref()) {
            Some(variant) => format!("{path}::{variant}"),
            None => path,
        }
    }

    /// Reads what `std::any::type_name` gives.
    pub fn type_named(&self, name: &str) -> Option<Ty> {
        let mut ty = Ty::of(&syn::parse_str(name).ok()?);
        ty.each_mut(&|ty| {
            let is_it = |it: &Data| {
                let module = &self.modules[it.module];
                it.name == ty.name
                    && ty.path.len() == module.path.len() + 2
                    && ty.path[0] == module.crate_name()
                    && ty.path[1..].starts_with(&module.path)
            };
            ty.data = self.data.iter().position(is_it);
        });
        Some(ty)
    }
}
