//! What operators ask about the arms of a `match`.

use super::is_one_of;
use crate::syntax::{Extent, last_name, split_guard};
use syn::visit::{self, Visit};

/// How many arms away a neighbour may be, which keeps a huge match from taking quadratic time.
const REACH: usize = 8;

/// The arms before one, nearest first, and then those after it.
pub fn neighbours<T>(arms: &[T], index: usize) -> impl Iterator<Item = &T> {
    let earlier = arms[..index].iter().rev().take(REACH);
    earlier.chain(arms[index + 1..].iter().take(REACH))
}

pub fn index_of_arm(choice: &syn::ExprMatch, arm: &syn::Arm) -> usize {
    let start = |it: &syn::Arm| it.fat_arrow_token.spans[0].extent().start;
    choice.arms.partition_point(|it| start(it) < start(arm))
}

/// The names in an arm's pattern.
#[derive(Default)]
pub struct PatternNames {
    pub bound: Vec<String>,
    /// It names a variant of an enum other than `Option` and `Result`.
    pub has_variant: bool,
}

impl PatternNames {
    pub fn of(arm: &syn::Arm) -> PatternNames {
        let mut names = PatternNames::default();
        names.visit_pat(split_guard(arm).0);
        names
    }
}

impl Visit<'_> for PatternNames {
    fn visit_pat_ident(&mut self, node: &syn::PatIdent) {
        let name = node.ident.to_string();
        if name.starts_with(char::is_uppercase) {
            self.has_variant |= name != "None";
        } else {
            self.bound.push(name);
        }
        visit::visit_pat_ident(self, node);
    }

    fn visit_path(&mut self, node: &syn::Path) {
        self.has_variant |= !is_one_of(&last_name(node), "Some None Ok Err");
    }
}
