//! Code whose faults survive, each for its own reason.

use std::fmt;

pub fn never_called(count: u32) -> u32 {
    count + 1
}

pub fn fits(len: usize, limit: usize) -> bool {
    len < limit
}

pub fn hash(seed: u32) -> u32 {
    seed ^ 5
}

pub fn is_newer(mine: u32, theirs: u32) -> bool {
    if mine != theirs { mine > theirs } else { false }
}

pub fn postage(is_oversize: bool) -> u32 {
    if is_oversize {
        return 99;
    }
    5
}

pub struct Till;

impl fmt::Debug for Till {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("Till")
    }
}
