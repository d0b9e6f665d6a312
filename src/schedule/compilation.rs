//! What a proc macro reports of one run of the compiler.

use camino::Utf8PathBuf;

#[derive(Debug)]
pub struct Compilation {
    /// If it makes an executable, this is its path.
    pub output: Utf8PathBuf,
    pub kind: Kind,
    /// By candidate. There are none if the compiler did not get to its end.
    pub effects: Vec<Effect>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Library,
    Tests,
    Example,
    Binary,
}

/// What a fault does to the expansions of one compilation. Of two, the later counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Effect {
    Same,
    /// The first expansion that differs is a panic.
    Panics,
    Changes,
    /// The macro may not end, or may do more than expand.
    Unknown,
}
