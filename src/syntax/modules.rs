//! The ways in which one file leads to others, before any cfg is known.

use super::cfg::Cfg;
use serde::{Deserialize, Serialize};

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Modules {
    /// The file's own `#![cfg]`s, if it has any.
    pub condition: Option<Cfg>,
    pub links: Vec<Link>,
    /// The modules that a macro's rules declare, by the macro's name, each with its condition.
    pub in_macros: Vec<(String, Cfg, Module)>,
}

/// A `mod name;` or an `include!`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Link {
    pub line: u32,
    pub condition: Cfg,
    /// The inline modules and blocks around it, outermost first.
    pub nesting: Vec<Nesting>,
    pub to: Destination,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Destination {
    Module(Module),
    /// A name given to a macro, which may declare a module of that name.
    Guess(Module),
    Include(Vec<PathPiece>),
    /// A call of the macro with this name, whose rules may declare modules.
    Call(String),
    /// `automod::dir!`: each file of a folder, which is relative to the package.
    Folder(String),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Nesting {
    Module(Module),
    Block,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Module {
    pub name: String,
    /// Its `#[path]`, or the lack of one, under each condition.
    pub paths: Vec<(Cfg, Option<String>)>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum PathPiece {
    Text(String),
    ManifestDir,
}
