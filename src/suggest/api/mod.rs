//! What a test can name and call, as far as the syntax tells. rustc has the last word on all of it.

mod call_graph;
mod items;
mod modules;
mod read;
mod types;

pub use call_graph::CallGraph;
pub use items::{Access, Api, Function, Receiver, Variant};
pub use modules::Module;
pub use read::{TestFunction, read};
pub use types::Ty;
