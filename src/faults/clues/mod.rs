//! What the syntax alone tells about meaning: declared types, the words in names, and common shapes.

mod arms;
mod declarations;
mod expressions;
mod names;
mod shapes;
mod types;

pub use arms::*;
pub use declarations::Declarations;
pub use names::*;
pub use shapes::*;
pub use types::Type;
