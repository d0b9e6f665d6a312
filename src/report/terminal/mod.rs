//! Reports for the terminal. They hold ANSI styles, and no other control characters.

mod comparison;
mod diagnostic;
mod explain;
mod family;
mod ranking;
mod screen;
mod suggestions;
mod summary;
mod survivors;
mod verification;

pub use comparison::{comparison, since_earlier};
pub use diagnostic::problems;
pub use explain::{explain_fault, explain_test, explain_unjudged_fault};
pub use family::explain_operators;
pub use ranking::tests;
pub use suggestions::suggestions;
pub use summary::{list, summary};
pub use survivors::{as_warning, survivors};
pub use verification::verification;

#[cfg(test)]
mod tests;
