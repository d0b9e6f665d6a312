//! Formats code as the project does.

use super::Project;
use crate::model::SourceFile;
use std::io::{Seek, Write};

impl Project {
    /// `None` if rustfmt is missing, or fails.
    pub fn format(&self, beside: &SourceFile, code: &str) -> Option<String> {
        let mut input = tempfile::tempfile().ok()?;
        input
            .write_all(code.as_bytes())
            .and_then(|()| input.rewind())
            .ok()?;
        let mut rustfmt = self.cargo_config.place.command("rustfmt");
        // For standard input it looks for its config from where it runs.
        rustfmt.current_dir(self.root.join(&beside.path).parent()?);
        let ended = rustfmt
            .arg(format!("--edition={}", beside.edition))
            .stdin(input)
            .output();
        tracing::debug!(ended = ?ended.as_ref().map(|it| (it.status, String::from_utf8_lossy(&it.stderr))), "ran rustfmt");
        String::from_utf8(ended.ok().filter(|it| it.status.success())?.stdout).ok()
    }
}
