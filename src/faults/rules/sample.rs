//! A rulebook for tests, from the texts of a project's files.

use crate::faults::harness;
use crate::model::{Document, Rulebook, Text};
use crate::syntax::sample_file;

/// `.rs` files are sources, `.md` files are specs, and the rest are searched. `config` goes on
/// from `[specs]`.
pub fn sample_rules(config: &str, files: &[(&str, &str)]) -> Result<Rulebook, String> {
    let mut project = crate::faults::sample::project(&[]);
    for &(path, text) in files {
        let document = Document {
            path: path.into(),
            text: Text::new(text),
        };
        match document.path.extension() {
            Some("rs") => project.files.push(sample_file(path, text)),
            Some("md") => project.specs.push(document),
            _ => project.searched.push(document),
        }
    }
    let config = harness::config(&format!("[specs]\nfiles = ['*.md']\n{config}"));
    super::rules(&project, &config).map_err(|problems| problems.to_string())
}
