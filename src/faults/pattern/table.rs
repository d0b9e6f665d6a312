//! Built-in operators that are declared as patterns.

use super::find::Find;
use super::replace::Replace;
use super::splice::rewrite_span;
use crate::faults::operator::Proposal;
use crate::faults::site::Site;
use std::sync::OnceLock;

/// Rows of `[find, replace, the fault's name]`, parsed on first use.
pub struct Patterns {
    rows: &'static [[&'static str; 3]],
    parsed: OnceLock<Vec<(Find, Replace)>>,
}

impl Patterns {
    pub const fn new(rows: &'static [[&'static str; 3]]) -> Patterns {
        Patterns {
            rows,
            parsed: OnceLock::new(),
        }
    }

    /// A proposal for each row that matches the offered expression.
    pub fn propose(&self, site: &Site, expr: &syn::Expr) -> Vec<Proposal> {
        let parse = |[find, replace, _]: &[&str; 3]| {
            let find = Find::parse(find).expect("a built-in `find` is sound");
            let replace = Replace::parse(replace, &find).expect("a built-in `replace` is sound");
            (find, replace)
        };
        let parsed = self
            .parsed
            .get_or_init(|| self.rows.iter().map(parse).collect());
        let rows = parsed.iter().zip(self.rows);
        let proposals = rows.filter_map(|((find, replace), [.., what])| {
            let found = find.in_expression(expr)?;
            let (span, code) = replace.apply(&found, &site.file.text);
            Some(rewrite_span(site, expr, span, what, &code))
        });
        proposals.collect()
    }
}
