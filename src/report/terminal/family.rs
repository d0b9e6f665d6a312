//! What a family or an operator does.

use super::screen::Screen;
use crate::faults::Operator;

/// Each comes with its family.
pub fn explain_operators(operators: &[(&str, &Operator)]) -> String {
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
    screen.finish()
}
