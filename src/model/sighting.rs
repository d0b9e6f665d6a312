//! What a test showed of a fault that it did not kill.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Sighting {
    pub test: u32,
    pub seen: Seen,
}

/// Functions are indexes into the suite's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Seen {
    /// The first operands for which the fault gives another value, or else the pair that came closest.
    Operands(Operands),
    Skips(u32),
    Enters(u32),
    OtherFunctions,
    SameFunctions,
}

/// The values on both sides of an operator, as the runtime notes them: their kind, and the bits of each.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Operands(pub u64, pub u64, pub u64);
