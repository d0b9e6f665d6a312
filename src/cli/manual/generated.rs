//! The schemas and the reference pages, made from the types and the catalogue.

use super::root;
use crate::cli::arguments::SchemaOf;
use crate::cli::setup::schema_of;
use crate::faults::catalogue;
use serde_json::Value;

/// A page is written by hand down to this line.
const MARK: &str = "<!-- The rest is generated: UPDATE_EXPECTED=1 cargo test --lib manual -->\n";

#[test]
fn the_schemas_are_those_of_the_types() {
    for (file, of) in [
        ("mutants.json", SchemaOf::Config),
        ("evidence.json", SchemaOf::Evidence),
        ("message.json", SchemaOf::Message),
        ("explain.json", SchemaOf::Explain),
        ("suggest.json", SchemaOf::Suggest),
        ("gate.json", SchemaOf::Gate),
        ("specs.json", SchemaOf::Specs),
        ("tests.json", SchemaOf::Tests),
    ] {
        let schema = serde_json::to_string_pretty(&schema_of(of)).unwrap();
        check_file(&format!("docs/schema/{file}"), &(schema + "\n"));
    }
}

#[test]
fn the_config_page_has_every_key() {
    let schema = schema_of(SchemaOf::Config).to_value();
    check_page("docs/config.md", &table(&schema, &schema, "Top level", ""));
}

#[test]
fn the_faults_page_has_every_operator() {
    let mut page = String::new();
    for family in catalogue() {
        page += &format!("\n## The `{}` family\n", family.name);
        for operator in family.operators {
            let signed = |sign, code: &str| -> String {
                code.lines()
                    .map(|line| format!("{sign} {line}\n"))
                    .collect()
            };
            let (before, after) = (signed('-', operator.before), signed('+', operator.after));
            page += &format!(
                "\n### `{}`\n\n{}\n\n```diff\n{before}{after}```\n",
                operator.name, operator.about
            );
        }
    }
    check_page("docs/faults.md", &page);
}

/// The section of one TOML table, and then those of the tables inside it.
fn table(schema: &Value, own: &Value, heading: &str, prefix: &str) -> String {
    let (mut rows, mut inner) = (String::new(), String::new());
    for (key, property) in own["properties"].as_object().unwrap() {
        let value = resolved(schema, property);
        let item = resolved(schema, &value["items"]);
        let path = format!("{prefix}{key}");
        if value["properties"].is_object() {
            inner += &table(schema, value, &format!("`[{path}]`"), &format!("{path}."));
        } else if item["properties"].is_object() {
            inner += &table(schema, item, &format!("`[[{path}]]`"), &format!("{path}."));
        } else {
            let mut required = own["required"].as_array().into_iter().flatten();
            let required = if required.any(|name| name == key) {
                ", required"
            } else {
                ""
            };
            let about =
                description(property).unwrap_or_else(|| panic!("`{path}` has no doc comment"));
            rows += &format!(
                "| `{key}` | {}{required} | {about} |\n",
                kind(schema, value)
            );
        }
    }
    let about = description(own).unwrap_or_else(|| panic!("{heading} has no doc comment"));
    format!("\n## {heading}\n\n{about}\n\n| Key | Value | Meaning |\n|---|---|---|\n{rows}{inner}")
}

/// Looks through references, and through the `null` that stands for an optional key.
fn resolved<'a>(schema: &'a Value, value: &'a Value) -> &'a Value {
    if let Some(reference) = value["$ref"].as_str() {
        return schema.pointer(&reference[1..]).unwrap();
    }
    match value.get("allOf").or(value.get("anyOf")) {
        Some(choices) => resolved(schema, &choices[0]),
        None => value,
    }
}

fn kind(schema: &Value, value: &Value) -> String {
    let words = words(value);
    if !words.is_empty() {
        return words.join(", ");
    }
    match value["type"]
        .as_str()
        .or(value["type"][0].as_str())
        .unwrap()
    {
        "array" => format!("[{}]", kind(schema, resolved(schema, &value["items"]))),
        name => name.to_owned(),
    }
}

/// The words that an enum takes.
fn words(value: &Value) -> Vec<String> {
    let list = |key: &str| value[key].as_array().into_iter().flatten();
    let own = list("enum")
        .chain(value.get("const"))
        .map(|word| format!("`{word}`"));
    own.chain(list("oneOf").flat_map(words)).collect()
}

fn description(value: &Value) -> Option<String> {
    Some(
        value["description"]
            .as_str()?
            .replace('\n', " ")
            .replace('|', "\\|"),
    )
}

#[track_caller]
fn check_page(path: &str, generated: &str) {
    let page = fs_err::read_to_string(root().join(path)).unwrap();
    let (by_hand, _) = page.split_once(MARK).expect("the page has the mark");
    check_file(path, &format!("{by_hand}{MARK}{generated}"));
}

#[track_caller]
fn check_file(path: &str, fresh: &str) {
    if std::env::var_os("UPDATE_EXPECTED").is_some() {
        fs_err::write(root().join(path), fresh).unwrap();
    }
    let stored = fs_err::read_to_string(root().join(path)).unwrap();
    assert!(
        stored == fresh,
        "{}\n{path} is stale; `UPDATE_EXPECTED=1 cargo test --lib manual` rewrites it",
        diffy::create_patch(&stored, fresh)
    );
}
