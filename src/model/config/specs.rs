//! The `[specs]` table of `mutants.toml`.

use schemars::JsonSchema;
use serde::Deserialize;
use toml::Spanned;

/// Where rules are written, and where they may be named. Globs are relative to this file.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SpecsConfig {
    /// Globs of Markdown specs.
    pub files: Vec<String>,
    /// Globs of specs to leave out, such as superseded ones.
    #[serde(default)]
    pub exclude: Vec<String>,
    /// A regular expression for a rule's id. The default finds the usual numbered ids.
    #[schemars(with = "Option<String>")]
    pub rule: Option<Spanned<String>>,
    /// Globs of more files to search for names of rules, such as YAML scenarios.
    #[serde(default)]
    pub search: Vec<String>,
}
