//! Structural find and replace over expressions and statements, with `$name` holes.
//!
//! A hole stands for whatever syntax fits its place: an expression, a pattern, a type, a block's
//! statements, or a name. A hole that comes twice must match the same tokens both times.

mod find;
mod replace;
mod skeleton;
mod splice;
mod syntax;
mod table;
#[cfg(test)]
mod tests;
mod user;

pub(super) use table::Patterns;
pub(super) use user::UserPattern;
