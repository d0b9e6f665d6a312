//! A grammar of tests, with the place where such a test would stand.

use crate::model::Span;
use crate::suggest::grammar::Shape;

pub struct Draft {
    /// The module that gets the test.
    pub home: usize,
    /// Its attributes, and its signature up to its name.
    pub head: String,
    /// Empty, or `->` and a type.
    pub result: String,
    pub is_async: bool,
    pub shape: Shape,
    /// The user's test that it is made from.
    pub origin: Option<Origin>,
    /// It calls what only the crate itself can.
    pub is_private: bool,
}

pub struct Origin {
    pub name: String,
    pub span: Span,
    pub name_span: Span,
}

impl Draft {
    pub fn plain(home: usize, shape: Shape) -> Draft {
        Draft {
            home,
            head: "#[test]\nfn ".into(),
            result: String::new(),
            is_async: false,
            shape,
            origin: None,
            is_private: false,
        }
    }
}
