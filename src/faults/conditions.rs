//! What must hold for control to reach a fault, in words.

use super::print;
use super::site::{Guard, Site};

/// The last branch of a long `else if` chain would otherwise list all the others.
const MAX_CONDITIONS: usize = 8;

/// The innermost conditions, outermost first.
pub fn conditions(site: &Site) -> Vec<String> {
    let describe = |guard: &Guard| match *guard {
        Guard::If(condition) => format!("if {}", site.brief(condition)),
        Guard::Else(condition) => format!("else of if {}", site.brief(condition)),
        Guard::While(condition) => format!("while {}", site.brief(condition)),
        Guard::Arm(matched, pattern) => {
            let pattern = print::brief(&site.file.text[pattern]);
            format!("match {}: {pattern}", site.brief(matched))
        }
    };
    let first = site.guards.len().saturating_sub(MAX_CONDITIONS);
    site.guards[first..].iter().map(describe).collect()
}
