//! Built-in operators that are declared as patterns.

use super::find::Find;
use super::replace::Replace;
use crate::faults::operator::Proposal;
use crate::faults::site::Site;
use std::fmt::Display;
use std::sync::OnceLock;

/// Rows of `[find, replace]`, parsed on first use.
pub struct Patterns {
    rows: &'static [[&'static str; 2]],
    parsed: OnceLock<Vec<(Find, Replace)>>,
}

impl Patterns {
    pub const fn new(rows: &'static [[&'static str; 2]]) -> Patterns {
        Patterns {
            rows,
            parsed: OnceLock::new(),
        }
    }

    /// What the first row that matches makes of the offered expression.
    pub fn propose(&self, site: &Site, expr: &syn::Expr, what: impl Display) -> Option<Proposal> {
        let parse = |[find, replace]: &[&str; 2]| {
            let find = Find::parse(find).expect("a built-in `find` is sound");
            let replace = Replace::parse(replace, &find).expect("a built-in `replace` is sound");
            (find, replace)
        };
        let parsed = self
            .parsed
            .get_or_init(|| self.rows.iter().map(parse).collect());
        parsed.iter().find_map(|(find, replace)| {
            let (span, code) = replace.apply(&find.in_expression(expr)?, &site.file.text);
            Some(site.rewrite_span(expr, span, &what.to_string(), &code))
        })
    }
}
