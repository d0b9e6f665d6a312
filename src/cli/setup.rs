//! `schema` and `completions`: files for an editor and a shell.

use super::arguments::{Arguments, SchemaOf};
use super::{Exit, console};
use crate::evidence::{Evidence, Ranking, Suggestions};
use crate::model::config::Config;
use crate::report::json::{Explanation, GateRecord, Message, SpecsRecord};
use anyhow::Result;
use schemars::generate::SchemaSettings;

pub fn schema(of: SchemaOf) -> Result<Exit> {
    console::print(&serde_json::to_string_pretty(&schema_of(of))?);
    Ok(Exit::Holds)
}

pub fn schema_of(of: SchemaOf) -> schemars::Schema {
    // The draft that the editors' TOML plugins read.
    let settings = SchemaSettings::draft07();
    let written = settings.clone().for_serialize().into_generator();
    match of {
        SchemaOf::Config => settings.into_generator().into_root_schema_for::<Config>(),
        SchemaOf::Evidence => written.into_root_schema_for::<Evidence>(),
        SchemaOf::Message => written.into_root_schema_for::<Message>(),
        SchemaOf::Explain => written.into_root_schema_for::<Explanation>(),
        SchemaOf::Suggest => written.into_root_schema_for::<Suggestions>(),
        SchemaOf::Gate => written.into_root_schema_for::<GateRecord>(),
        SchemaOf::Specs => written.into_root_schema_for::<SpecsRecord>(),
        SchemaOf::Tests => written.into_root_schema_for::<Ranking>(),
    }
}

pub fn completions(shell: clap_complete::Shell) -> Result<Exit> {
    // Written straight to standard output, it would panic at a closed pipe.
    let (mut command, mut script) = (Arguments::definition(), Vec::new());
    clap_complete::generate(shell, &mut command, "cargo-touchstone", &mut script);
    console::print(&String::from_utf8(script)?);
    Ok(Exit::Holds)
}
