//! What must hold for control to reach a fault, in words.

use super::site::{Condition, Node, Site};

/// The last branch of a long `else if` chain would otherwise list all the others.
const MAX_CONDITIONS: usize = 8;

/// The innermost conditions, outermost first.
pub fn conditions<'a>(site: &Site<'a>, node: Node<'a>) -> Vec<String> {
    let describe = |condition| match condition {
        Condition::If(condition) => format!("if {}", site.brief(condition)),
        Condition::Else(condition) => format!("else of if {}", site.brief(condition)),
        Condition::While(condition) => format!("while {}", site.brief(condition)),
        Condition::Arm(matched, pattern) => {
            format!("match {}: {}", site.brief(matched), site.brief(pattern))
        }
    };
    let innermost = Vec::from_iter(site.conditions(node).take(MAX_CONDITIONS));
    innermost.into_iter().rev().map(describe).collect()
}
