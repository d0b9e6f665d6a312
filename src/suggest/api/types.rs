//! A type as plain data.

use crate::syntax::trait_path;
use quote::ToTokens;
use syn::{GenericArgument, PathArguments, ReturnType, Type};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Ty {
    /// Its last name, or `&`, `&mut`, `[]`, `[;]`, `()` for a tuple, or `impl` for what only has bounds.
    pub name: String,
    /// Its whole path, or an array's length.
    pub path: Vec<String>,
    /// A closure's are the tuple of its parameters and its result.
    pub arguments: Vec<Ty>,
    /// Its index among the project's own structs and enums.
    pub data: Option<usize>,
}

impl Ty {
    pub fn new(name: &str, arguments: Vec<Ty>) -> Ty {
        Ty {
            name: name.into(),
            arguments,
            ..Ty::default()
        }
    }

    pub fn of(ty: &Type) -> Ty {
        let bounds = |all: Vec<&syn::TypeParamBound>| Ty::new("impl", Ty::of_bounds(all));
        match ty {
            Type::Path(it) => Ty::of_path(&it.path),
            Type::Paren(it) => Ty::of(&it.elem),
            Type::Reference(it) => Ty::new(
                it.mutability.map_or("&", |_| "&mut"),
                vec![Ty::of(&it.elem)],
            ),
            Type::Slice(it) => Ty::new("[]", vec![Ty::of(&it.elem)]),
            Type::Array(it) => Ty {
                path: vec![it.len.to_token_stream().to_string()],
                ..Ty::new("[;]", vec![Ty::of(&it.elem)])
            },
            Type::Tuple(it) => Ty::new("()", it.elems.iter().map(Ty::of).collect()),
            Type::ImplTrait(it) => bounds(it.bounds.iter().collect()),
            Type::TraitObject(it) => bounds(it.bounds.iter().collect()),
            _ => Ty::default(),
        }
    }

    pub fn of_result(result: &ReturnType) -> Ty {
        match result {
            ReturnType::Type(_, ty) => Ty::of(ty),
            ReturnType::Default => Ty::new("()", Vec::new()),
        }
    }

    pub fn of_bounds<'b>(bounds: impl IntoIterator<Item = &'b syn::TypeParamBound>) -> Vec<Ty> {
        bounds
            .into_iter()
            .filter_map(trait_path)
            .map(Ty::of_path)
            .collect()
    }

    pub fn of_path(path: &syn::Path) -> Ty {
        let argument = |it: &GenericArgument| match it {
            GenericArgument::Type(ty) => Some(Ty::of(ty)),
            GenericArgument::AssocType(it) => Some(Ty::of(&it.ty)),
            _ => None,
        };
        let arguments = match path.segments.last().map(|it| &it.arguments) {
            Some(PathArguments::AngleBracketed(it)) => {
                it.args.iter().filter_map(argument).collect()
            }
            Some(PathArguments::Parenthesized(it)) => {
                let parameters = it.inputs.iter().map(|it| Ty::of(&it.ty)).collect();
                vec![Ty::new("()", parameters), Ty::of_result(&it.output)]
            }
            _ => Vec::new(),
        };
        let path = Vec::from_iter(path.segments.iter().map(|it| it.ident.to_string()));
        let named = Ty::new(path.last().map_or("", |it| it), arguments);
        Ty { path, ..named }
    }

    pub fn argument(&self, number: usize) -> Option<&Ty> {
        self.arguments.get(number)
    }

    pub fn is_reference(&self) -> bool {
        self.name.starts_with('&')
    }

    pub fn dereferenced(&self) -> &Ty {
        let inner = self.argument(0).filter(|_| self.is_reference());
        inner.map_or(self, Ty::dereferenced)
    }

    /// What is in a `Result` or an `Option`.
    pub fn unwrapped(&self) -> Option<&Ty> {
        self.argument(0)
            .filter(|_| self.name.ends_with("Result") || self.name == "Option")
    }

    /// Inner types first.
    pub fn each_mut(&mut self, visit: &impl Fn(&mut Ty)) {
        self.arguments.iter_mut().for_each(|it| it.each_mut(visit));
        visit(self);
    }

    /// The least and the greatest value of an integer, as far as 64 bits go.
    pub fn range(name: &str) -> Option<(i128, i128)> {
        let bits = match name.strip_prefix(['u', 'i'])? {
            "size" | "128" => 64,
            bits @ ("8" | "16" | "32" | "64") => bits.parse().ok()?,
            _ => return None,
        };
        let least = if name.starts_with('i') {
            -(1_i128 << (bits - 1))
        } else {
            0
        };
        Some((least, least + (1 << bits) - 1))
    }
}
