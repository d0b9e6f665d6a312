//! The file through which shards share the suite's runs with no fault.

use super::console;
use super::draft::Draft;
use super::output::shown;
use crate::evidence::BASELINE_FILE;
use crate::schedule::SharedBaseline;
use anyhow::{Context, Result, ensure};
use camino::Utf8Path;
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};

const FORMAT: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Envelope<Content> {
    format: u32,
    fingerprint: String,
    baseline: Content,
}

pub fn write(folder: &Utf8Path, fingerprint: String, baseline: &SharedBaseline) -> Result<()> {
    let stored = Envelope {
        format: FORMAT,
        fingerprint,
        baseline,
    };
    let draft = Draft::new(folder, BASELINE_FILE, |file| {
        Ok(serde_json::to_writer(file, &stored)?)
    })?;
    console::status("Wrote", shown(&draft.commit()?).as_str());
    Ok(())
}

pub fn read(folder: &Utf8Path, fingerprint: &str) -> Result<SharedBaseline> {
    let path = folder.join(BASELINE_FILE);
    let help =
        format!("help: record it with `cargo touchstone mutate --baseline-only --out {folder}`");
    ensure!(path.exists(), "there is no baseline in `{folder}`\n{help}");
    let bytes = fs_err::read(&path)?;
    let damaged = || format!("`{path}` is damaged");
    let head: Envelope<IgnoredAny> = serde_json::from_slice(&bytes).with_context(damaged)?;
    ensure!(
        head.format == FORMAT,
        "`{path}` has format {}, and this Touchstone reads format {FORMAT}\n{help}",
        head.format
    );
    ensure!(
        head.fingerprint == fingerprint,
        "`{path}` is of other sources, toolchain or options: its fingerprint is {}, and this run's is {fingerprint}\n{help}",
        head.fingerprint
    );
    let stored: Envelope<SharedBaseline> = serde_json::from_slice(&bytes).with_context(damaged)?;
    Ok(stored.baseline)
}
