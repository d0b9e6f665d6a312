//! Reads `evidence.json` back, and refuses one that is damaged or of another format.

use crate::analysis;
use crate::evidence::{Evidence, FORMAT, FaultEntry};
use anyhow::{Context, Result, bail};
use camino::Utf8Path;
use std::io::BufReader;

pub fn read_evidence(path: &Utf8Path) -> Result<Evidence> {
    #[derive(serde::Deserialize)]
    struct Versioned {
        format: u32,
    }
    let open = || fs_err::File::open(path).map(BufReader::new);
    let parsed = serde_json::from_reader::<_, Evidence>(open()?);
    let format = match &parsed {
        Ok(evidence) => evidence.format,
        Err(_) => serde_json::from_reader(open()?).map_or(FORMAT, |it: Versioned| it.format),
    };
    if format != FORMAT {
        bail!(
            "`{path}` has format {format}, and this Touchstone reads format {FORMAT}\nhelp: update Touchstone, or run `cargo touchstone mutate` again"
        );
    }
    let damaged = || format!("`{path}` is damaged, or is not Touchstone's evidence");
    let mut evidence = parsed.with_context(damaged)?;
    evidence.faults.iter_mut().for_each(FaultEntry::upgrade);
    analysis::check_indexes(&evidence).with_context(damaged)?;
    analysis::relink(&mut evidence);
    analysis::analyse(&mut evidence);
    Ok(evidence)
}
