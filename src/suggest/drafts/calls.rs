//! Grammars of direct calls: one for a function, and one for the life of a value of a type.

use super::arguments::{Call, Writer};
use crate::suggest::api::{Access, Function, Receiver};
use crate::suggest::grammar::{Listing, Shape};

pub fn of_function(writer: &Writer, function: &Function) -> Option<Shape> {
    Some(step(writer, function, writer.call(function, "")?))
}

/// It is made, goes through any of its methods, is asked all that it can tell, and may be used up.
pub fn of_type(writer: &Writer, data: usize) -> Option<Shape> {
    let (name, constructors) = (variable_for(writer, data), writer.constructors(data));
    let (plain, borrowing): (Vec<_>, Vec<_>) = constructors
        .into_iter()
        .partition(|it| it.variables.is_empty());
    let made = match Shape::one_of(plain.into_iter().map(|it| it.expression).collect()) {
        Some(expression) => Call {
            variables: Vec::new(),
            expression,
        },
        None => borrowing.into_iter().next()?,
    };
    let binding = format!(
        "let mut {name}{} = ",
        annotation(writer, data).unwrap_or_default()
    );
    let looks = looks_at(&made.variables);
    let mut steps = declarations(made.variables);
    steps.extend([
        made.expression.within(&binding, ";\n"),
        life(writer, data, &name, true)?,
    ]);
    Some(Shape::all(steps.into_iter().chain(looks).collect()))
}

fn life(writer: &Writer, data: usize, name: &str, may_hand_over: bool) -> Option<Shape> {
    let is_copy = writer.api.implements(data, "Copy");
    let (mut changes, mut questions, mut ends) = (Vec::new(), Vec::new(), vec![Shape::text("")]);
    let is_method = |it: &Function| {
        it.receiver.is_some() && it.owner_data() == Some(data) && it.access != Access::Private
    };
    for method in writer.functions(is_method) {
        let Some(call) = writer.call(method, name) else {
            continue;
        };
        let other = method
            .makes()
            .filter(|_| may_hand_over && call.variables.is_empty());
        if let Some(other) = other.filter(|&it| it != data || method.name == "clone") {
            let next = if other == data {
                "copy".into()
            } else {
                variable_for(writer, other)
            };
            let end = method.result.unwrapped().map_or(";\n", |_| ".unwrap();\n");
            let binding = call
                .expression
                .clone()
                .within(&format!("let mut {next} = "), end);
            ends.extend(life(writer, other, &next, false).map(|it| Shape::all(vec![binding, it])));
        }
        match method.receiver {
            Some(Receiver::Value)
                if !is_copy && method.result.data == Some(data) && call.variables.is_empty() =>
            {
                changes.push(call.expression.within(&format!("{name} = "), ";\n"));
            }
            Some(Receiver::Value) if !is_copy => ends.push(step(writer, method, call)),
            Some(Receiver::Shared | Receiver::Value) if method.parameters.is_empty() => {
                questions.push(shown(writer, method, call.expression).looked_at(false));
            }
            _ => changes.push(step(writer, method, call)),
        }
    }
    let changes = Shape::one_of(changes).map(|it| it.list(Listing::Statements));
    let steps = changes
        .into_iter()
        .chain(questions)
        .chain([Shape::text(name).looked_at(false)]);
    Some(Shape::all(steps.chain(Shape::one_of(ends)).collect()))
}

fn step(writer: &Writer, function: &Function, call: Call) -> Shape {
    let looks = looks_at(&call.variables);
    let mut steps = declarations(call.variables);
    steps.push(shown(writer, function, call.expression).looked_at(true));
    Shape::all(steps.into_iter().chain(looks).collect())
}

/// An iterator shows nothing until it is run.
fn shown(writer: &Writer, function: &Function, call: Shape) -> Shape {
    let result = &function.result;
    let is_iterator = match result.data {
        Some(data) => writer.api.implements(data, "Iterator"),
        None => {
            result.name == "impl"
                && result
                    .arguments
                    .iter()
                    .any(|it| it.name.ends_with("Iterator"))
        }
    };
    if is_iterator {
        call.within(
            "",
            &format!(
                ".collect::<{}<_>>()",
                writer
                    .api
                    .modules
                    .foreign_path(writer.home, "std::vec::Vec")
            ),
        )
    } else {
        call
    }
}

fn declarations(variables: Vec<(String, Shape)>) -> Vec<Shape> {
    let declare =
        |(name, value): (String, Shape)| value.within(&format!("let mut {name} = "), ";\n");
    variables.into_iter().map(declare).collect()
}

fn looks_at(variables: &[(String, Shape)]) -> Vec<Shape> {
    variables
        .iter()
        .map(|it| Shape::text(&it.0).looked_at(false))
        .collect()
}

/// A test that never fills a collection would leave its type open.
fn annotation(writer: &Writer, data: usize) -> Option<String> {
    let count = Some(writer.api.data[data].parameters).filter(|it| *it > 0)?;
    let maker = writer
        .functions(|it| it.receiver.is_none() && it.owner_data() == Some(data))
        .next()?;
    let parameters = maker.owner.as_ref()?.arguments.iter().take(count);
    let is_free = |ty| {
        writer
            .concrete(ty, maker)
            .is_some_and(|it| it.name == "i32")
    };
    let path = writer.api.path_to(writer.home, data, None);
    (parameters.filter(|&it| is_free(it)).count() == count)
        .then(|| format!(": {path}<{}>", vec!["i32"; count].join(", ")))
}

/// The last word of its type's name.
fn variable_for(writer: &Writer, data: usize) -> String {
    let name = &writer.api.data[data].name;
    let word = name[name.rfind(char::is_uppercase).unwrap_or(0)..].to_lowercase();
    match word.len() > 1 && syn::parse_str::<syn::Ident>(&word).is_ok() {
        true => word,
        false => "value".into(),
    }
}
