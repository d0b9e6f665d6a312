#![allow(warnings)]

#[macro_use]
mod macros;
pub mod scale;

use std::num::ParseIntError;

pub trait Weigh {
    fn weigh(&self, u32) -> u32;
}

/// ```
/// assert_eq!(elder::total("2", 3), Ok(5));
/// ```
pub fn total(async: &str, dyn: u32) -> Result<u32, ParseIntError> {
    let await: u32 = try!(async.parse());
    Ok(await + dyn)
}
