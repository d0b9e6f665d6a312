//! Why a schema, a key or an edit was refused.

use std::fmt;

/// A refused request. The table is as it was before.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Error {
    /// The name already stands for something else.
    Taken(String),
    /// The table has no such thing as the request needs.
    Unknown { kind: &'static str, name: String },
    /// An item or group was used with a category that it is not part of.
    WrongCategory { name: String, category: String },
    /// A key or a `WHERE` clause narrows this category twice.
    RepeatedCategory(String),
    /// A cell was set or cleared at a key that stands for several cells.
    PartialKey,
    /// A formula breaks the grammar. `found` is `None` at the end of its text.
    Syntax {
        expected: &'static str,
        found: Option<String>,
    },
    /// A formula has more tokens than the limit.
    TooLong { limit: usize },
}

impl Error {
    pub(crate) fn unknown(kind: &'static str, name: &str) -> Self {
        let name = name.to_owned();
        Self::Unknown { kind, name }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Taken(name) => write!(f, "the name `{name}` is taken"),
            Self::Unknown { kind, name } => write!(f, "there is no {kind} `{name}`"),
            Self::WrongCategory { name, category } => write!(f, "`{name}` is not in `{category}`"),
            Self::RepeatedCategory(category) => write!(f, "`{category}` is narrowed twice"),
            Self::PartialKey => write!(f, "a cell's key needs one item of each category"),
            Self::Syntax { expected, found } => match found {
                Some(token) => write!(f, "expected {expected}, found `{token}`"),
                None => write!(f, "expected {expected}, found the end"),
            },
            Self::TooLong { limit } => write!(f, "a formula may have at most {limit} tokens"),
        }
    }
}

impl std::error::Error for Error {}
