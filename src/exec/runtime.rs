//! Compiles the runtime with the project's own rustc.

use super::folder::Folder;
use super::process::run_tool;
use crate::runtime::{CRATE, SOURCES};
use anyhow::{Result, ensure};
use camino::Utf8Path;
use std::process::Command;

const STAMP: &str = "stamp";

/// It changes whenever the library is compiled anew from other sources.
pub fn stamp(folder: &Folder) -> String {
    std::fs::read_to_string(folder.runtime().join(STAMP)).unwrap_or_default()
}

/// Compiles the runtime with the project's own rustc, unless that is done already.
pub fn build(folder: &Folder, root: &Utf8Path, toolchain: &str) -> Result<()> {
    let identity = format!("{SOURCES:?}{toolchain}{}", folder.path());
    let stamp = blake3::hash(identity.as_bytes()).to_string();
    let stamp_file = folder.runtime().join(STAMP);
    if fs_err::read_to_string(&stamp_file).is_ok_and(|stored| stored == stamp) {
        return Ok(());
    }
    // Cargo does not know that what it built depends on the old runtime.
    if stamp_file.exists() && folder.build().exists() {
        fs_err::remove_dir_all(folder.build())?;
    }
    fs_err::create_dir_all(folder.runtime())?;
    for (name, source) in SOURCES {
        fs_err::write(folder.runtime().join(name), source)?;
    }
    let mut command = Command::new(std::env::var_os("RUSTC").unwrap_or("rustc".into()));
    command
        .current_dir(root)
        .env("TOUCHSTONE_LAB", folder.path())
        .args([
            "--edition=2021",
            "--crate-type=rlib",
            "--cap-lints=allow",
            "--crate-name",
            CRATE,
        ])
        // One unit, so that any guard brings the constructor along.
        .args(["-Copt-level=2", "-Ccodegen-units=1", "-o"])
        .args([folder.library(), folder.runtime().join("guest.rs")]);
    let finished = run_tool(&mut command, folder, None, |_| false)?;
    let complaint = finished.stderr.lines().next().unwrap_or("rustc failed");
    ensure!(finished.succeeded(), "{complaint}");
    Ok(fs_err::write(stamp_file, stamp)?)
}
