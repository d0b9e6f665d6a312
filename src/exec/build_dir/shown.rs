//! Finds the guards and probes that a macro has turned into text, by looking for that text in what was compiled.

use crate::runtime::CRATE;
use anyhow::Result;
use camino::Utf8Path;
use regex::bytes::Regex;
use std::collections::BTreeSet;
use std::io::Read;
use std::sync::LazyLock;

const CHUNK: u64 = 1 << 20;
/// More than a call's start takes, however it is spaced.
const OVERLAP: usize = 512;

/// The slots that are named in a file.
pub fn slots_in(path: &Utf8Path) -> Result<BTreeSet<u32>> {
    static CALL: LazyLock<Regex> = LazyLock::new(|| {
        let call = format!(r"(?-u){CRATE}\s*::\s*(?:constant\s*::\s*)?\w+\s*\(\s*(\d+)\s*[,)]");
        Regex::new(&call).expect("a valid pattern")
    });
    let (mut file, mut bytes, mut slots) = (fs_err::File::open(path)?, Vec::new(), BTreeSet::new());
    while (&mut file).take(CHUNK).read_to_end(&mut bytes)? > 0 {
        let slot =
            |call: regex::bytes::Captures| str::from_utf8(&call[1]).ok()?.parse::<u32>().ok();
        slots.extend(CALL.captures_iter(&bytes).filter_map(slot));
        bytes.drain(..bytes.len().saturating_sub(OVERLAP));
    }
    Ok(slots)
}
