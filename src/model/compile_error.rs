//! One of rustc's errors, as places in the files that it compiled.

use super::Span;
use camino::Utf8PathBuf;

#[derive(Clone, Debug)]
pub struct CompileError {
    pub code: Option<String>,
    pub message: String,
    pub rendered: String,
    /// Where it points in the project, then the macro calls that led there.
    pub primary: Vec<(Utf8PathBuf, Span)>,
    /// Those and every other place in the project that it mentions.
    pub places: Vec<(Utf8PathBuf, Span)>,
}

impl CompileError {
    pub fn summary(&self) -> String {
        let message = self.message.lines().next().unwrap_or_default();
        match &self.code {
            Some(code) => format!("{code}: {message}"),
            None => message.to_owned(),
        }
    }
}
