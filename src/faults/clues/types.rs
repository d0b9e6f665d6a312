//! A type, as far as operators need to know it.

use crate::syntax::last_name;

/// The outside of a type: `Vec` for `&mut Vec<u8>`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Type {
    /// The last name of its path; `()`, `[]`, or empty for a type with no name.
    pub name: String,
    pub is_reference: bool,
}

impl Type {
    pub fn named(name: impl Into<String>) -> Type {
        Type {
            name: name.into(),
            is_reference: false,
        }
    }

    pub fn written(written: &syn::Type) -> Type {
        match written {
            syn::Type::Reference(reference) => Type::written(&reference.elem).referenced(true),
            syn::Type::Paren(inner) => Type::written(&inner.elem),
            syn::Type::Path(path) => Type::named(last_name(&path.path)),
            syn::Type::Slice(_) | syn::Type::Array(_) => Type::named("[]"),
            syn::Type::Tuple(tuple) if tuple.elems.is_empty() => Type::named("()"),
            _ => Type::named(""),
        }
    }

    pub(super) fn referenced(self, is_reference: bool) -> Type {
        Type {
            is_reference,
            ..self
        }
    }

    pub fn is_primitive_float(&self) -> bool {
        matches!(&*self.name, "f32" | "f64" | "{float}")
    }

    pub fn is_std_map(&self) -> bool {
        let maps = ["HashMap", "BTreeMap", "IndexMap"];
        maps.iter().any(|map| self.name.ends_with(map))
    }

    pub fn is_signed(&self) -> bool {
        super::is_one_of(&self.name, "i8 i16 i32 i64 i128 isize")
    }
}
