//! A fault as the JSON of cargo-mutants describes a mutant.

use crate::evidence::FaultEntry;
use crate::model::{Item, SourceFile, Span};
use crate::project::Project;
use crate::report::phrases::label;
use crate::report::words::printable_line;
use serde::Serialize;
use serde_json::{Value, json};
use syn::spanned::Spanned;

/// The operators of the `classic` family. Any other keeps its own name.
const GENRES: [(&str, &str); 6] = [
    ("function-body", "FnValue"),
    ("binary-operator", "BinaryOperator"),
    ("unary-operator", "UnaryOperator"),
    ("match-arm", "MatchArm"),
    ("match-guard", "MatchArmGuard"),
    ("struct-field", "StructField"),
];

#[derive(Serialize)]
pub struct Mutant<'a> {
    name: String,
    package: &'a str,
    file: &'a str,
    function: Option<Value>,
    span: Value,
    replacement: &'a str,
    genre: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    diff: Option<String>,
}

impl<'a> Mutant<'a> {
    pub fn of(fault: &'a FaultEntry, project: &'a Project) -> Mutant<'a> {
        let file = project.file(fault.file.as_str().into());
        let package = file.and_then(|it| it.package.as_deref());
        let genre = GENRES.iter().find(|it| it.0 == fault.operator);
        Mutant {
            name: label(fault),
            package: package.unwrap_or_default(),
            file: &fault.file,
            function: file.and_then(|it| function(fault, it)),
            span: span(
                [fault.line, fault.column],
                [fault.end_line, fault.end_column],
            ),
            replacement: replacement(fault),
            genre: genre.map_or(&fault.operator, |it| it.1),
            diff: None,
        }
    }

    pub fn with_diff(self, fault: &FaultEntry) -> Mutant<'a> {
        let diff = Some(diff_of(fault));
        Mutant { diff, ..self }
    }
}

/// With the plain path on the first line and the fault's name on the second, as `patch -p0` takes it.
pub fn diff_of(fault: &FaultEntry) -> String {
    let file = &fault.file;
    let header = format!("--- a/{file}\n+++ b/{file}\n");
    match fault.patch.strip_prefix(&header) {
        Some(hunks) if !hunks.contains("\n+++ b/") => {
            format!("--- {file}\n+++ {}\n{hunks}", printable_line(&fault.name))
        }
        _ => fault.patch.clone(),
    }
}

/// What a generated name puts after `with`. A fault that deletes has none.
fn replacement(fault: &FaultEntry) -> &str {
    let place = format!(" in {}", fault.function.as_deref().unwrap_or_default());
    let change = fault.name.strip_prefix("replace ").unwrap_or_default();
    let halves = match fault.whole_body {
        true => change.split_once(" with "),
        false => (change.strip_suffix(&place).unwrap_or(change)).rsplit_once(" with "),
    };
    halves.map_or("", |it| it.1)
}

fn function(fault: &FaultEntry, file: &SourceFile) -> Option<Value> {
    let (text, offset) = (&file.text, fault.span_in(&file.text)?.start);
    let item = file.item_around(Span::at(offset), Item::is_function)?;
    let head = &text.as_str()[item.span.start..item.body?.start];
    let parsed = syn::parse_str::<syn::ImplItemFn>(&format!("{head}{{}}")).ok();
    let returned = parsed.and_then(|it| match it.sig.output {
        syn::ReturnType::Type(_, returned) => returned.span().source_text(),
        syn::ReturnType::Default => None,
    });
    let [start, end] = [item.span.start, item.span.end].map(|it| text.position(it));
    Some(json!({
        "function_name": fault.function.as_ref()?,
        "return_type": returned.map_or(String::new(), |it| format!("-> {}", printable_line(&it))),
        "span": span([start.line, start.column], [end.line, end.column]),
    }))
}

fn span(start: [u32; 2], end: [u32; 2]) -> Value {
    let place = |[line, column]: [u32; 2]| json!({ "line": line, "column": column });
    json!({ "start": place(start), "end": place(end) })
}
