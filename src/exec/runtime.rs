//! Compiles the runtime with the project's own rustc.

use super::folder::{self, Folder};
use super::process::run_tool;
use super::rustc_shim::shared_library;
use crate::project::Project;
use crate::runtime::{CRATE, SOURCES};
use anyhow::{Result, ensure};

const ROOT: &str = "guest.rs";
const STAMP: &str = "stamp";

/// It changes whenever the library is compiled anew from other sources.
pub fn stamp(folder: &Folder) -> String {
    std::fs::read_to_string(folder.runtime().join(STAMP)).unwrap_or_default()
}

/// Compiles the runtime with the project's own rustc and flags, unless that is done already.
pub fn build(folder: &Folder, project: &Project) -> Result<()> {
    let (config, toolchain) = (&project.cargo_config, &project.toolchain);
    let compiler = &config.compiler;
    let words = Vec::from_iter(compiler.wrapper.iter().chain([&compiler.rustc]));
    let flags = compiler.flags.join("\n");
    // Each `dylib` would hold a runtime of its own, and rustc links no two such together.
    let dylibs = project.packages.iter().filter(|it| it.is_dylib);
    let is_shared = cfg!(target_os = "linux") && dylibs.count() > 1;
    let identity = format!(
        "{SOURCES:?}{toolchain}{words:?}{flags}{is_shared}{}",
        folder.path()
    );
    let stamp = blake3::hash(identity.as_bytes()).to_string();
    let stamp_file = folder.runtime().join(STAMP);
    if fs_err::read_to_string(&stamp_file).is_ok_and(|stored| stored == stamp) {
        return Ok(());
    }
    // Cargo does not know that what it built depends on the old runtime.
    if stamp_file.exists() && folder.build().exists() {
        fs_err::remove_dir_all(folder.build())?;
    }
    folder::make_empty(&folder.runtime())?;
    for (name, source) in SOURCES {
        // A shared library is linked, and so needs what handles a panic.
        let end = if is_shared && name == ROOT {
            "extern crate std;"
        } else {
            ""
        };
        fs_err::write(folder.runtime().join(name), [source, end].concat())?;
    }
    // In a file they stay out of the log, since they may come from the environment.
    let flags_file = folder.runtime().join("flags");
    fs_err::write(&flags_file, flags)?;
    let mut command = config.place.command(words[0]);
    command
        .args(&words[1..])
        .arg(format!("@{flags_file}"))
        .env("TOUCHSTONE_LAB", folder.path())
        .args([
            "--edition=2021",
            "--crate-type=rlib",
            "--cap-lints=allow",
            "--crate-name",
            CRATE,
        ])
        .args(["-Cdebug-assertions=off", "-Coverflow-checks=off"])
        // One unit, so that any guard brings the constructor along.
        .args(["-Copt-level=2", "-Ccodegen-units=1", "--out-dir"])
        .args([folder.runtime(), folder.runtime().join(ROOT)]);
    if is_shared {
        // With its whole path as its name, every program finds it.
        command
            .args([
                "--crate-type=dylib",
                "-Cprefer-dynamic",
                "-Clink-arg=-Xlinker",
            ])
            .arg(format!("-Clink-arg=-soname={}", shared_library(folder)));
    }
    let finished = run_tool(&mut command, folder, None, |_| false)?;
    let complaint = finished.stderr.lines().next().unwrap_or("rustc failed");
    ensure!(finished.succeeded(), "{complaint}");
    Ok(fs_err::write(stamp_file, stamp)?)
}
