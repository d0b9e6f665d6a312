//! The grammars that are searched: the user's tests with their literals set free, and direct calls.

mod arguments;
mod calls;
mod choice;
mod draft;
mod existing;
mod literals;

pub use choice::drafts;
pub use draft::Draft;
pub use existing::Bindings;
pub use literals::dictionary;
