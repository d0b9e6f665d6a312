//! What cargo and rustc say about a workspace, with no build.

mod arguments;
mod commands;
mod compiler;
mod config;
mod graph;
mod options;
mod outside;
pub mod package;
mod place;
mod selection;
mod settings;
pub mod targets;
mod toolchain;
mod units;
mod workspace;

pub(super) use arguments::CargoArguments;
pub use commands::Apart;
pub(super) use commands::Commands;
pub use compiler::Compiler;
pub use config::CargoConfig;
pub(super) use graph::{Graph, Host};
pub use options::CargoOptions;
pub(super) use outside::outside_packages;
pub use place::Place;
pub(super) use selection::Selection;
pub(super) use settings::Settings;
pub(super) use toolchain::Toolchain;
pub(super) use units::{Build, Unit};
pub(super) use workspace::{Member, Workspace, kind_of, year};
