//! The type of an expression, where the file's own text tells it.

use super::{Declarations, Type};
use crate::syntax::{Extent, last_name, member_name, owner_name};
use syn::{BinOp, Expr, Lit, UnOp};

/// Methods that only floats have, and that return their own type.
const FLOAT_METHODS: &str = "sqrt cbrt powi powf exp ln log10 sin cos tan atan2 hypot floor ceil round \
                             trunc fract recip copysign mul_add to_degrees to_radians";
const TYPE_KEEPING_METHODS: &str = "abs min max clamp signum clone";

impl Declarations {
    pub fn type_of(&self, expression: &Expr) -> Option<Type> {
        let found = match expression {
            Expr::Lit(literal) => match &literal.lit {
                Lit::Float(it) if it.suffix().is_empty() => Type::named("{float}"),
                Lit::Float(it) => Type::named(it.suffix()),
                Lit::Int(it) if !it.suffix().is_empty() => Type::named(it.suffix()),
                Lit::Bool(_) => Type::named("bool"),
                _ => return None,
            },
            Expr::Paren(inner) => self.type_of(&inner.expr)?,
            Expr::Cast(cast) => Type::written(&cast.ty),
            Expr::Reference(inner) => self.type_of(&inner.expr)?.referenced(true),
            Expr::Unary(unary) => {
                let operand = self.type_of(&unary.expr)?;
                let is_smart_pointer = matches!(unary.op, UnOp::Deref(_)) && !operand.is_reference;
                (!is_smart_pointer).then(|| operand.referenced(false))?
            }
            Expr::Binary(binary) => match binary.op {
                BinOp::Add(_) | BinOp::Sub(_) | BinOp::Mul(_) | BinOp::Div(_) | BinOp::Rem(_) => {
                    let left = self.type_of(&binary.left);
                    left.or_else(|| self.type_of(&binary.right))?
                        .referenced(false)
                }
                _ => return None,
            },
            Expr::Path(path) => match path.path.get_ident() {
                Some(name) => self.variable(name)?,
                None => owner_name(&path.path)
                    .map(Type::named)
                    .filter(Type::is_primitive_float)?,
            },
            Expr::Field(field) => {
                let declared = self.fields.get(&member_name(&field.member))?;
                of_owner(declared, self.type_of(&field.base))?
            }
            Expr::Struct(value) => Type::named(last_name(&value.path)),
            Expr::Macro(call) if call.mac.path.is_ident("vec") => Type::named("Vec"),
            Expr::Call(call) if let Expr::Path(path) = &*call.func => self.result(&path.path)?,
            Expr::MethodCall(call) => self.method_result(call)?,
            _ => return None,
        };
        Some(self.unaliased(found))
    }

    /// A primitive float, or a type parameter that stands for one.
    pub fn is_float(&self, expression: &Expr) -> bool {
        self.type_of(expression).is_some_and(|found| {
            let at = || expression.extent().start;
            let mut parameters = self.float_parameters.iter();
            found.is_primitive_float()
                || parameters.any(|(name, scope)| *name == found.name && scope.holds(at()))
        })
    }

    /// The variants without data that an enum is known to have.
    pub fn variants(&self, name: &str) -> &[String] {
        let known = self.plain_enums.get(name);
        known
            .or(self.matched_variants.get(name))
            .map_or(&[], Vec::as_slice)
    }

    /// Whether this file has such a function, in `impl owner` if that is known.
    pub fn has_function(&self, owner: Option<&str>, name: &str) -> bool {
        let mut declared = self.results.get(name).into_iter().flatten();
        declared.any(|it| owner.is_none_or(|owner| it.0 == owner))
    }

    fn variable(&self, name: &syn::Ident) -> Option<Type> {
        let at = name.span().byte_range().start;
        let bindings = self.variables.get(&name.to_string())?;
        bindings.iter().rfind(|it| it.0.holds(at))?.1.clone()
    }

    fn result(&self, function: &syn::Path) -> Option<Type> {
        let name = last_name(function);
        let owner = owner_name(function).map(Type::named);
        let makes_its_owner = "new default from with_capacity from_bits zero one";
        if owner.is_some() && super::is_one_of(&name, makes_its_owner) {
            return owner;
        }
        let is_free = function.segments.len() == 1;
        let owner = owner.filter(|owner| owner.name != "Self");
        let owner = owner.or(is_free.then(|| Type::named("")));
        of_owner(self.results.get(&name)?, owner)
    }

    fn method_result(&self, call: &syn::ExprMethodCall) -> Option<Type> {
        let name = call.method.to_string();
        let receiver = self.type_of(&call.receiver);
        let declared = self.results.get(&name).filter(|_| receiver.is_some());
        if let Some(found) = declared.and_then(|it| of_owner(it, receiver.clone())) {
            return Some(found);
        }
        if super::is_one_of(&name, FLOAT_METHODS) {
            return Some(receiver.unwrap_or(Type::named("{float}")).referenced(false));
        }
        match &*name {
            "len" | "count" => Some(Type::named("usize")),
            "min" | "max" if call.args.is_empty() => None,
            "sum" | "product" => match call.turbofish.as_ref()?.args.first()? {
                syn::GenericArgument::Type(written) => Some(Type::written(written)),
                _ => None,
            },
            _ if super::is_one_of(&name, TYPE_KEEPING_METHODS) => Some(receiver?.referenced(false)),
            _ => None,
        }
    }
}

/// A member's type, if all the declarations that could be meant agree on it.
fn of_owner(declared: &[(String, Type)], owner: Option<Type>) -> Option<Type> {
    let could_be_meant = |name: &str| owner.as_ref().is_none_or(|owner| owner.name == name);
    let mut types = declared.iter().filter(|it| could_be_meant(&it.0));
    let first = &types.next()?.1;
    types.all(|it| it.1 == *first).then(|| first.clone())
}
