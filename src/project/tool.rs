//! Runs cargo, rustc or git for what it prints, and logs that.

use anyhow::{Context, Result, ensure};
use std::path::Path;
use std::process::{Command, Stdio};
use tracing::debug;

/// Longer output, such as cargo's metadata or a diff, is logged by its size alone.
const MAX_LOGGED_BYTES: usize = 400;

/// What a tool prints, or its own words for why it fails.
///
/// `flags` follow the command's own arguments. They may come from the environment, and the output
/// may repeat them, so the log has neither.
pub(super) fn output(command: &mut Command, flags: &[String]) -> Result<String> {
    let program = Path::new(command.get_program()).to_owned();
    let tool = program.file_stem().unwrap_or_default().display();
    let arguments = Vec::from_iter(command.get_args().map(|it| it.display().to_string()));
    let line = format!("{tool} {}", arguments.join(" "));
    debug!(folder = ?command.get_current_dir(), "running `{line}`");

    let ended = command.args(flags).stdin(Stdio::null()).output();
    let ended = ended.with_context(|| {
        let program = program.display();
        format!("cannot run `{program}`; is it installed and on the PATH?")
    })?;
    let (status, stdout) = (ended.status, String::from_utf8_lossy(&ended.stdout));
    let stderr = String::from_utf8_lossy(&ended.stderr);
    let logged = match stdout.len() {
        ..=MAX_LOGGED_BYTES if flags.is_empty() => stdout.to_string(),
        size => format!("({size} bytes of output)\n"),
    };
    let task = format!("{tool} {}", arguments.first().map_or("", String::as_str));
    let all = format!("`{task}` ended ({status})\n{logged}{stderr}");
    debug!("{}", all.trim_end());
    ensure!(
        status.success(),
        "`{task}` failed ({status}):\n{}",
        stderr.trim_end()
    );
    Ok(stdout.into_owned())
}
