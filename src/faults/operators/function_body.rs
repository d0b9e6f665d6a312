use crate::faults::integers::Integer;
use crate::faults::operator::{Operator, Proposal, Propose};
use crate::faults::print;
use crate::faults::site::{Function, Site};
use crate::model::{Form, Repetition};
use crate::syntax::{generic_arguments, last_name, path_ends_with, trait_path};
use itertools::Itertools;
use syn::{GenericArgument, ReturnType, Type};

pub const OPERATOR: Operator = Operator {
    name: "function-body",
    about: "Replaces a function's whole body with a plain value of its return type. \
            If this survives, no test checks what the function returns or does.",
    before: "fn is_adult(age: u8) -> bool { age >= 18 }",
    after: "fn is_adult(age: u8) -> bool { true }",
    propose: Propose::Function(propose),
};

/// A tuple's values multiply, so a long one would otherwise give millions of faults.
const MAX_TUPLES: usize = 4096;

fn propose(site: &Site, function: &Function) -> Vec<Proposal> {
    let statements = &function.block.stmts;
    let (Some(first), Some(last), Some(name)) =
        (statements.first(), statements.last(), &site.scope.holder)
    else {
        return Vec::new();
    };
    let repetitions = site.scope.repetitions.as_deref().unwrap_or_default();
    let span = Repetition::widen(repetitions, site.span(first).join(site.span(last)));
    let (arrow, values) = match &function.sig.output {
        ReturnType::Default => (String::new(), plain(&["()"])),
        ReturnType::Type(_, ty) => (
            format!(" -> {}", print::tokens(ty)),
            values(ty, &site.config.error_values),
        ),
    };
    let replace = |value: String| Proposal {
        name: format!("replace {name}{arrow} with {value}"),
        span,
        edits: vec![site.edit(span, &value)],
        form: Form::Body { value },
    };
    values.into_iter().map(replace).collect()
}

/// Expressions that may have this type, going by its name alone.
pub(super) fn values(ty: &Type, errors: &[String]) -> Vec<String> {
    match ty {
        Type::Path(named) => of_path(&named.path, errors),
        Type::Never(_) => Vec::new(),
        Type::Array(array) => {
            let length = print::tokens(&array.len);
            let repeat = |value| format!("[{value}; {length}]");
            values(&array.elem, errors)
                .into_iter()
                .map(repeat)
                .collect()
        }
        Type::Slice(slice) => {
            let forms = ["Vec::leak(Vec::new())", "Vec::leak(vec![$])"];
            fill(&forms, &values(&slice.elem, errors))
        }
        Type::Reference(reference) => match &*reference.elem {
            Type::Slice(_) => values(&reference.elem, errors),
            Type::Path(named) if named.path.is_ident("str") && reference.mutability.is_none() => {
                values(&reference.elem, errors)
            }
            other => fill(&["Box::leak(Box::new($))"], &values(other, errors)),
        },
        Type::Tuple(tuple) => tuples(tuple.elems.iter(), errors),
        Type::ImplTrait(opaque) => match opaque.bounds.iter().find_map(iterator_item) {
            Some(item) => {
                let forms = ["::std::iter::empty()", "::std::iter::once($)"];
                fill(&forms, &values(item, errors))
            }
            None => Vec::new(),
        },
        _ => plain(&["Default::default()"]),
    }
}

fn of_path(path: &syn::Path, errors: &[String]) -> Vec<String> {
    let name = last_name(path);
    if let Some(primitive) = path.get_ident().and_then(|_| of_primitive(&name)) {
        return plain(primitive);
    }
    let arguments = generic_arguments(path);
    let types = arguments.iter().filter_map(|argument| match argument {
        GenericArgument::Type(ty) => Some(ty),
        _ => None,
    });
    let types: Vec<&Type> = types.collect();
    let around = |forms: &[&str], ty| fill(forms, &values(ty, errors));
    let (empty, single) = (format!("{name}::new()"), format!("{name}::from_iter([$])"));
    let (new, from) = (format!("{name}::new($)"), format!("{name}::from($)"));
    match (name.as_str(), &types[..], arguments.len()) {
        ("Result", types, _) => {
            let ok = match types.first() {
                Some(ty) => around(&["Ok($)"], ty),
                None => plain(&["Ok(Default::default())"]),
            };
            [ok, fill(&["Err($)"], errors)].concat()
        }
        ("HttpResponse", ..) => plain(&["HttpResponse::Ok().finish()"]),
        ("Option", [ty, ..], _) => around(&["None", "Some($)"], ty),
        ("Vec", [ty, ..], _) => around(&["vec![]", "vec![$]"], ty),
        ("Cow", [ty, ..], _) => around(&["Cow::Borrowed($)", "Cow::Owned($.to_owned())"], ty),
        ("NonZero", [ty], _) => non_zero(!is_unsigned(&print::tokens(ty))),
        (name, ..) if name.starts_with("NonZeroI") => non_zero(true),
        (name, ..) if name.starts_with("NonZeroU") => non_zero(false),
        ("Box" | "Cell" | "RefCell" | "Arc" | "Rc" | "Mutex", [ty], 1) => around(&[&new], ty),
        ("BinaryHeap" | "BTreeSet" | "HashSet" | "LinkedList" | "VecDeque", [ty], 1) => {
            around(&[&empty, &single], ty)
        }
        ("BTreeMap" | "HashMap", &[key, value], 2) => fill(
            &[&empty, &single],
            &tuples([key, value].into_iter(), errors),
        ),
        (_, [ty], _) => around(&[&empty, &single, &new, &from], ty),
        _ => plain(&["Default::default()"]),
    }
}

fn of_primitive(name: &str) -> Option<&'static [&'static str]> {
    Some(match name {
        "bool" => &["true", "false"],
        "String" => &["String::new()", r#""xyzzy".into()"#],
        "str" => &[r#""""#, r#""xyzzy""#],
        "f32" | "f64" => &["0.0", "1.0", "-1.0"],
        _ if Integer::named(name)?.signed => &["0", "1", "-1"],
        _ => &["0", "1"],
    })
}

fn is_unsigned(name: &str) -> bool {
    Integer::named(name).is_some_and(|integer| !integer.signed)
}

fn non_zero(signed: bool) -> Vec<String> {
    let values = ["1.try_into().unwrap()", "(-1).try_into().unwrap()"];
    plain(&values[..if signed { 2 } else { 1 }])
}

fn tuples<'a>(types: impl Iterator<Item = &'a Type>, errors: &[String]) -> Vec<String> {
    let each = types.map(|ty| values(ty, errors));
    let tuples = each.multi_cartesian_product().take(MAX_TUPLES);
    tuples.map(|it| format!("({})", it.join(", "))).collect()
}

fn iterator_item(bound: &syn::TypeParamBound) -> Option<&Type> {
    let path = trait_path(bound).filter(|path| path_ends_with(path, "Iterator"))?;
    match generic_arguments(path)[..] {
        [GenericArgument::AssocType(item)] if item.ident == "Item" => Some(&item.ty),
        _ => None,
    }
}

fn plain(values: &[&str]) -> Vec<String> {
    values.iter().map(|&value| value.to_owned()).collect()
}

/// The forms that have no `$`, then the others with each value in turn in its place.
fn fill(forms: &[&str], values: &[String]) -> Vec<String> {
    let (open, whole): (Vec<&str>, Vec<&str>) = forms.iter().partition(|form| form.contains('$'));
    let with = |value| open.iter().map(move |form| form.replace('$', value));
    let filled = values.iter().map(String::as_str).flat_map(with);
    plain(&whole).into_iter().chain(filled).collect()
}

#[cfg(test)]
mod tests {
    use super::OPERATOR;
    use crate::faults::harness::{check, faults};

    #[test]
    fn values_follow_the_return_type() {
        for (ty, expected) in [
            ("i8", "0 | 1 | -1"),
            ("!", ""),
            ("impl Clone", ""),
            ("fmt::Result", "Ok(Default::default())"),
            (
                "io::Result<Option<&str>>",
                r#"Ok(None) | Ok(Some("")) | Ok(Some("xyzzy"))"#,
            ),
            (
                "(bool, Self)",
                "(true, Default::default()) | (false, Default::default())",
            ),
            ("&[()]", "Vec::leak(Vec::new()) | Vec::leak(vec![()])"),
            ("&mut T", "Box::leak(Box::new(Default::default()))"),
            ("[u8; N]", "[0; N] | [1; N]"),
            (
                "Cow<'_, ()>",
                "Cow::Borrowed(()) | Cow::Owned(().to_owned())",
            ),
            ("NonZero<u8>", "1.try_into().unwrap()"),
            ("Arc<()>", "Arc::new(())"),
            (
                "HashMap<(), ()>",
                "HashMap::new() | HashMap::from_iter([((), ())])",
            ),
            ("HashMap<K, V, S>", "Default::default()"),
            (
                "W<'a, ()>",
                "W::new() | W::from_iter([()]) | W::new(()) | W::from(())",
            ),
            (
                "impl Iterator<Item = ()>",
                "::std::iter::empty() | ::std::iter::once(())",
            ),
        ] {
            let faults = faults(&OPERATOR, &format!("fn f() -> {ty} {{ g() }}"));
            let values = faults
                .iter()
                .map(|fault| fault.edits[0].replacement.as_str());
            assert_eq!(values.collect::<Vec<_>>().join(" | "), expected, "{ty}");
        }
    }

    #[test]
    fn constructors_and_unsafe_or_empty_functions_keep_their_bodies() {
        check(&OPERATOR, "impl S { fn new() -> S { g() } }", &[]);
        check(
            &OPERATOR,
            "impl Default for S { fn default() -> S { g() } }",
            &[],
        );
        check(&OPERATOR, "unsafe fn f() { g() } fn e() {}", &[]);
        check(&OPERATOR, "fn g() { ; a() }", &["fn g() { () }"]);
        check(&OPERATOR, "fn new() { a(); b() }", &["fn new() { () }"]);
    }
}
