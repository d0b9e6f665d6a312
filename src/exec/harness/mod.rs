//! Each kind of test program has a way to list its tests, start one, and say how it went.

mod custom;
mod doctest;
mod libtest;
mod protocol;
pub mod rustdoc;

pub use protocol::{Harness, Invocation, Names, Picker};

use crate::schedule::HarnessKind;

pub fn of(kind: HarnessKind) -> &'static dyn Harness {
    match kind {
        HarnessKind::Libtest => &libtest::Libtest,
        HarnessKind::Doctest => &doctest::Doctest,
        HarnessKind::Custom => &custom::Custom,
    }
}
