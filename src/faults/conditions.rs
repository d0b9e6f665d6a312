//! What must hold for control to reach a fault, in words.

use super::site::{Guard, Node, Site};

/// The last branch of a long `else if` chain would otherwise list all the others.
const MAX_CONDITIONS: usize = 8;

/// The innermost conditions, outermost first.
pub fn conditions<'a>(site: &Site<'a>, node: Node<'a>) -> Vec<String> {
    let describe = |guard| match guard {
        Guard::If(condition) => format!("if {}", site.brief(condition)),
        Guard::Else(condition) => format!("else of if {}", site.brief(condition)),
        Guard::While(condition) => format!("while {}", site.brief(condition)),
        Guard::Arm(matched, pattern) => {
            format!("match {}: {}", site.brief(matched), site.brief(pattern))
        }
    };
    let innermost = Vec::from_iter(site.guards(node).take(MAX_CONDITIONS));
    innermost.into_iter().rev().map(describe).collect()
}
