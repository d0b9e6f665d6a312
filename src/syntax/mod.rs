//! Rust source as tokens and trees, and the index of what one parse of each file tells.
//!
//! A syn tree never leaves the thread that parsed it, so the index holds plain spans and names.

mod attributes;
pub mod branches;
mod cfg;
mod checks;
mod constant_names;
mod docs;
mod edition_2015;
mod effects;
mod extent;
mod facts;
mod functions;
mod index;
mod inference;
mod items;
mod known_macros;
mod lexer;
mod limits;
mod macro_code;
mod macro_input;
pub mod macro_rules;
pub mod macros;
pub mod modules;
mod nodes;
mod parse;
mod returns;
#[cfg(test)]
mod sample;
mod token_trees;

pub use attributes::Attributes;
pub use cfg::{Cfg, CfgSet};
pub use checks::{MacroMeaning, checks_in_macro};
pub use docs::{closes_fence, doc_comment, fence};
pub use edition_2015::with_later_keywords_escaped;
pub use effects::NonLocalEffects;
pub use extent::{Extent, bytes, last_operand, leftmost_operand, span_of};
pub use index::{IndexedFile, SyntaxIndex};
pub use known_macros::{KnownMacro, panics};
pub use lexer::{Token, code_tokens, is_word_character, lex, tokens};
pub use limits::{MAX_FILE_BYTES, start_workers};
pub use macro_code::{Piece, code_in};
pub use macro_input::lex_file;
pub use nodes::*;
pub use parse::{excess, parse};
#[cfg(test)]
pub use sample::sample_file;
pub use token_trees::with_metavariables_named;
