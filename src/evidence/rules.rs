//! The links from rules to tests, as stored in `evidence.json`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct RuleEntry {
    pub id: String,
}
