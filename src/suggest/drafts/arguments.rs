//! How a call is written down: a grammar for each of its arguments, by its type.

use crate::suggest::api::{Access, Api, Function, Ty, Variant};
use crate::suggest::grammar::{Listing, Shape, Sort};

/// How deep the project's own types may lie in each other.
const MAX_DEPTH: usize = 3;
const MAX_CHOICES: [usize; MAX_DEPTH] = [24, 12, 4];
const MAX_SHAPES_IN_A_CALL: usize = 400;
/// An integer has all of these.
const COMMON_TRAITS: [&str; 15] = [
    "Hash",
    "Eq",
    "PartialEq",
    "Ord",
    "PartialOrd",
    "Clone",
    "Copy",
    "Debug",
    "Default",
    "Send",
    "Sync",
    "Sized",
    "ToOwned",
    "Unpin",
    "Borrow",
];
/// What stands for anything that is written to.
const SINK: &str = "a sink";

#[derive(Clone, Copy)]
pub struct Writer<'a> {
    pub api: &'a Api<'a>,
    pub home: usize,
    /// By function, whether it may be given made-up arguments.
    pub is_safe: &'a [bool],
    /// That of the type being written, among the project's own.
    pub depth: usize,
}

/// An expression, with the variables that it borrows mutably.
pub struct Call {
    pub variables: Vec<(String, Shape)>,
    pub expression: Shape,
}

impl<'a> Writer<'a> {
    /// Each function that it may call and that `suits`.
    pub fn functions(
        &self,
        suits: impl Fn(&Function) -> bool,
    ) -> impl Iterator<Item = &'a Function> {
        let all = self.api.functions.iter().zip(self.is_safe);
        all.filter(move |(it, is_safe)| **is_safe && suits(it))
            .map(|it| it.0)
    }

    /// No call names a destructor, which may yet delete whatever path the value was given.
    pub fn may_drop(&self, data: usize) -> bool {
        let is_its_own = |it: &Function| it.trait_name() == "Drop" && it.owner_data() == Some(data);
        let mut all = self.api.functions.iter().zip(self.is_safe);
        all.all(|(it, &is_safe)| is_safe || !is_its_own(it))
    }

    /// A method needs the name of its `receiver`.
    pub fn call(&self, function: &Function, receiver: &str) -> Option<Call> {
        if function.makes().is_some_and(|it| !self.may_drop(it)) {
            return None;
        }
        let (mut variables, mut arguments) = (Vec::new(), Vec::new());
        for (name, ty) in &function.parameters {
            // `==` borrows its operands by itself.
            let compared = ty
                .argument(0)
                .filter(|_| function.trait_name() == "PartialEq");
            let ty = self.concrete(compared.unwrap_or(ty), function)?;
            let borrowed = match ty.argument(0) {
                _ if ty.dereferenced().name == SINK => Some(Shape::text("Vec::<u8>::new()")),
                Some(inner) if ty.name == "&mut" && self.depth == 0 => {
                    Some(self.place(inner, function)?)
                }
                _ => None,
            };
            arguments.push(match borrowed {
                Some(value) => {
                    variables.push((name.clone(), value));
                    Shape::text(format!("&mut {name}"))
                }
                None => self.value(&ty, function)?,
            });
        }
        let owner = function
            .owner_data()
            .map(|it| self.api.path_to(self.home, it, None));
        let expression = match (function.trait_name(), operator(function), owner) {
            ("Display" | "Debug" | "Drop" | "Hash" | "Serialize" | "Deserialize", ..) => {
                return None;
            }
            ("FromStr", _, owner) => arguments
                .pop()?
                .within("", &format!(".parse::<{}>()", owner?)),
            ("Neg", ..) => Shape::text(format!("-{receiver}")),
            (_, Some(symbol), _) => arguments
                .pop()?
                .within(&format!("{receiver} {symbol} "), ""),
            (.., owner) => {
                let callee = match function.receiver {
                    Some(_) => format!("{receiver}.{}", function.name),
                    None if function.owner.is_some() => format!("{}::{}", owner?, function.name),
                    None => self
                        .api
                        .modules
                        .path_to(self.home, function.module, &function.name),
                };
                Shape::joined(&format!("{callee}("), arguments, ", ", ")")
            }
        };
        (expression.each().count() <= MAX_SHAPES_IN_A_CALL).then_some(Call {
            variables,
            expression,
        })
    }

    /// Each way to make a value of one of the project's own types.
    pub fn constructors(&self, data: usize) -> Vec<Call> {
        let Some(&most) = MAX_CHOICES.get(self.depth).filter(|_| self.may_drop(data)) else {
            return Vec::new();
        };
        let about = &self.api.data[data];
        let inner = Writer {
            depth: self.depth + 1,
            ..*self
        };
        let plain = |expression| Call {
            variables: Vec::new(),
            expression,
        };
        let variants = about.variants.iter().filter(|it| !it.has_private_fields);
        let mut all = Vec::from_iter(variants.filter_map(|it| inner.literal(data, it)).map(plain));
        if about.derives.iter().any(|it| it == "Default") {
            all.push(plain(Shape::text(
                self.api.path_to(self.home, data, None) + "::default()",
            )));
        }
        let is_one = |it: &Function| {
            it.receiver.is_none() && it.makes() == Some(data) && it.access != Access::Private
        };
        let writer = if self.depth == 0 { *self } else { inner };
        let nested = |it: &Function| {
            it.parameters
                .iter()
                .any(|it| it.1.dereferenced().data == Some(data))
        };
        all.extend(
            self.functions(is_one)
                .filter(|it| !nested(it))
                .filter_map(|function| {
                    let mut call = writer.call(function, "")?;
                    if function.result.unwrapped().is_some() {
                        call.expression = call.expression.within("", ".unwrap()");
                    }
                    Some(call)
                }),
        );
        all.truncate(most);
        all
    }

    /// With a type in the place of each type parameter.
    pub fn concrete(&self, ty: &Ty, function: &Function) -> Option<Ty> {
        let bounds = match function
            .bounds
            .get(&ty.name)
            .filter(|_| ty.data.is_none() && ty.path.len() == 1)
        {
            Some(bounds) => bounds,
            None if ty.name == "impl" => &ty.arguments,
            None if ty.data.is_some() => return Some(ty.clone()),
            None => {
                let arguments = ty.arguments.iter().map(|it| self.concrete(it, function));
                return Some(Ty {
                    arguments: arguments.collect::<Option<_>>()?,
                    ..ty.clone()
                });
            }
        };
        let Some(bound) = bounds.iter().find(|it| !COMMON_TRAITS.contains(&&*it.name)) else {
            return Some(Ty::new("i32", Vec::new()));
        };
        // A bound that names its own parameter would never end.
        let mut rest = function.clone();
        rest.bounds.remove(&ty.name);
        let first = || self.concrete(bound.argument(0)?, &rest);
        let borrowed = |ty| Ty::new("&", vec![ty]);
        Some(match &*bound.name {
            "AsRef" => borrowed(first()?),
            "Into" => first()?,
            "ToString" | "Display" => borrowed(Ty::new("str", Vec::new())),
            "IntoIterator" => Ty::new("Vec", vec![first().unwrap_or(Ty::new("i32", Vec::new()))]),
            "Fn" | "FnMut" | "FnOnce" => self.concrete(bound, &rest)?,
            "Read" | "BufRead" => Ty::new(
                "Cursor",
                vec![borrowed(Ty::new("[]", vec![Ty::new("u8", Vec::new())]))],
            ),
            name if name.ends_with("Write") => Ty::new(SINK, Vec::new()),
            name => self
                .functions(|it| it.trait_name() == name)
                .find_map(|it| it.owner.clone())?,
        })
    }

    /// What a variable holds that is borrowed as this type.
    fn place(&self, ty: &Ty, function: &Function) -> Option<Shape> {
        match (&*ty.name, ty.argument(0)) {
            ("[]", Some(item)) if item.name == "u8" => {
                Some(Shape::leaf(Sort::Integer(0, 1024), "0usize").within("vec![0u8; ", "]"))
            }
            ("[]", Some(item)) => Some(self.value(item, function)?.list(Listing::Vec)),
            _ => self.value(ty, function),
        }
    }

    fn value(&self, ty: &Ty, function: &Function) -> Option<Shape> {
        if let Some(data) = ty.data {
            let inner = Writer {
                depth: self.depth.max(1),
                ..*self
            };
            let calls = inner
                .constructors(data)
                .into_iter()
                .filter(|it| it.variables.is_empty());
            return Shape::one_of(calls.map(|it| it.expression).collect());
        }
        let inner = |number: usize| self.value(ty.argument(number)?, function);
        let path = |path: &str| self.api.modules.foreign_path(self.home, path);
        let integer = |name: &str, least: i128| {
            let range = Ty::range(name)?;
            Some(Shape::leaf(
                Sort::Integer(range.0.max(least), range.1),
                format!("0{name}"),
            ))
        };
        let text = || Shape::leaf(Sort::Text, "\"\"");
        let bytes = || Shape::leaf(Sort::Bytes(None), "&b\"\"[..]");
        let first = ty.argument(0).map_or("", |it| &it.name);
        Some(match (&*ty.name, first) {
            ("bool", _) => Shape::one_of(vec![Shape::text("false"), Shape::text("true")])?,
            ("char", _) => Shape::leaf(Sort::Char, "'a'"),
            (name @ ("f32" | "f64"), _) => Shape::leaf(Sort::Float, format!("0{name}")),
            ("&", "str") => text(),
            ("&", "[]") => match ty.argument(0)?.argument(0)? {
                item if item.name == "u8" => bytes(),
                item => self.value(item, function)?.list(Listing::Slice),
            },
            ("&", _) => inner(0)?.within("&", ""),
            ("&mut", _) => self.place(ty.argument(0)?, function)?.within("&mut ", ""),
            ("()", _) => {
                let parts = (0..ty.arguments.len())
                    .map(inner)
                    .collect::<Option<Vec<_>>>()?;
                Shape::joined(
                    "(",
                    parts,
                    ", ",
                    if ty.arguments.len() == 1 { ",)" } else { ")" },
                )
            }
            ("[;]", _) => match ty.path[0].parse() {
                Ok(length @ ..=8) => Shape::joined("[", vec![inner(0)?; length], ", ", "]"),
                _ => inner(0)?.within("[", &format!("; {}]", ty.path[0])),
            },
            ("String", _) => text().within("", ".to_string()"),
            ("Vec", "u8") => bytes().within("", ".to_vec()"),
            ("Vec", _) => inner(0)?.list(Listing::Vec),
            ("Option", _) => {
                let some = inner(0).map(|it| it.within("Some(", ")"));
                Shape::one_of([Shape::text("None")].into_iter().chain(some).collect())?
            }
            ("Result", _) => {
                let error = Some(&ty.argument(1)?.name).filter(|it| *it == "i32")?;
                let ok = inner(0)?.within(&format!("Ok::<_, {error}>("), ")");
                Shape::one_of(vec![ok, Shape::text("Err(0)")])?
            }
            ("Box" | "Rc" | "Arc", _) => {
                inner(0)?.within(&(path(&ty.path.join("::")) + "::new("), ")")
            }
            ("Cursor", "&") => inner(0)?.within(&(path("std::io::Cursor") + "::new(&"), "[..])"),
            ("Cursor", _) => inner(0)?.within(&(path("std::io::Cursor") + "::new("), ")"),
            ("Range", _) => Shape::joined("", vec![inner(0)?, inner(0)?], "..", ""),
            ("Fn" | "FnMut" | "FnOnce", _) => {
                let parameters = vec!["_"; ty.argument(0)?.arguments.len()].join(", ");
                inner(1)?.within(&format!("|{parameters}| "), "")
            }
            ("Duration", _) => {
                let nanoseconds = Shape::leaf(Sort::Integer(0, 999_999_999), "0u32");
                let (name, seconds) = (path("std::time::Duration"), integer("u64", 0)?);
                Shape::one_of(vec![
                    seconds.clone().within(&format!("{name}::from_secs("), ")"),
                    Shape::joined(
                        &format!("{name}::new("),
                        vec![seconds, nanoseconds],
                        ", ",
                        ")",
                    ),
                ])?
            }
            ("SystemTime", _) => {
                let since = self.value(&Ty::new("Duration", Vec::new()), function)?;
                since.within(&(path("std::time::UNIX_EPOCH") + " + "), "")
            }
            ("Bytes", _) => bytes().within(&(path("bytes::Bytes") + "::from_static("), ")"),
            ("Value", _) if ty.path[0] == "serde_json" => Shape::leaf(Sort::Json, ""),
            (name, _) => match name.strip_prefix("NonZero") {
                Some(number) => {
                    let constructor = path(&format!("std::num::{name}")) + "::new(";
                    integer(&number.to_lowercase(), 1)?.within(&constructor, ").unwrap()")
                }
                None => integer(name, i128::MIN)?,
            },
        })
    }

    fn literal(&self, data: usize, variant: &Variant) -> Option<Shape> {
        let path = self.api.path_to(self.home, data, Some(variant));
        let no_bounds = Function::default();
        let field = |(name, ty): &(String, Ty)| match variant.is_tuple() {
            true => self.value(ty, &no_bounds),
            false => Some(self.value(ty, &no_bounds)?.within(&format!("{name}: "), "")),
        };
        let fields = variant
            .fields
            .iter()
            .map(field)
            .collect::<Option<Vec<_>>>()?;
        Some(match variant.is_tuple() {
            _ if fields.is_empty() => Shape::text(path),
            true => Shape::joined(&format!("{path}("), fields, ", ", ")"),
            false => Shape::joined(&format!("{path} {{ "), fields, ", ", " }"),
        })
    }
}

fn operator(function: &Function) -> Option<&'static str> {
    let symbols = [
        ("Add", "+"),
        ("Sub", "-"),
        ("Mul", "*"),
        ("Div", "/"),
        ("Rem", "%"),
        ("BitAnd", "&"),
        ("BitOr", "|"),
        ("BitXor", "^"),
        ("AddAssign", "+="),
        ("SubAssign", "-="),
        ("MulAssign", "*="),
        ("DivAssign", "/="),
        ("PartialEq", "=="),
    ];
    symbols
        .iter()
        .find(|it| it.0 == function.trait_name())
        .map(|it| it.1)
}
