//! What cargo and rustc say about a workspace, with no build.

mod arguments;
mod config;
mod graph;
mod options;
mod outside;
pub mod package;
mod selection;
mod settings;
mod toolchain;
mod units;
mod workspace;

pub(super) use arguments::CargoArguments;
pub use config::CargoConfig;
pub(super) use graph::Graph;
pub use options::CargoOptions;
pub(super) use outside::outside_packages;
pub(super) use selection::Selection;
pub(super) use settings::Settings;
pub use settings::cargo_config_files;
pub(super) use toolchain::Toolchain;
pub(super) use units::{Build, Unit};
pub(super) use workspace::{Member, Workspace, kind_of, year};
