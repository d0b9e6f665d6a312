//! The `[[fault]]` tables of `mutants.toml`.

use schemars::JsonSchema;
use serde::Deserialize;

#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub struct FaultConfig {}
