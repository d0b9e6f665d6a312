//! What a family or an operator does.

use super::screen::Screen;
use crate::faults::Family;

/// `None` if no built-in family or operator has this name.
pub fn explain_family(catalogue: &[Family], name: &str) -> Option<String> {
    let all = catalogue
        .iter()
        .flat_map(|family| family.operators.iter().map(|it| (family.name, it)));
    let mut operators = all
        .filter(|(family, operator)| *family == name || operator.name == name)
        .peekable();
    operators.peek()?;
    let mut screen = Screen::default();
    for (family, operator) in operators {
        screen.heading(format!("{family}: {}", operator.name));
        screen.line(operator.about);
        for (sign, example) in [('-', operator.before), ('+', operator.after)] {
            example
                .lines()
                .for_each(|line| screen.line(format!("  {sign} {line}")));
        }
    }
    Some(screen.finish())
}
