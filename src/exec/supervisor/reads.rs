//! The inputs that builds and cells have been seen to read.

use crate::model::{Input, Reader};
use anyhow::Result;
use camino::Utf8Path;
use fs_err::File;
use std::collections::HashMap;
use std::io::Write;

#[derive(Debug, Default)]
pub struct Reads {
    known: HashMap<Input, Reader>,
    /// Those that nobody has been told of.
    pub new: Vec<(Input, Reader)>,
    /// A build that is fresh reads nothing, so what builds have read is kept for later runs.
    record: Option<File>,
    /// Something ran whose reads could not be followed.
    pub is_blind: bool,
}

impl Reads {
    pub fn open(record: &Utf8Path) -> Result<Reads> {
        let mut reads = Reads::default();
        let mut options = fs_err::OpenOptions::new();
        let file = options.create(true).append(true).open(record)?;
        // Each entry starts a line, so one that is torn spoils no other.
        for line in fs_err::read_to_string(record)?.lines() {
            if let Ok(input) = serde_json::from_str(line) {
                reads.note(input, Reader::Build);
            }
        }
        reads.record = Some(file);
        Ok(reads)
    }

    pub fn note(&mut self, input: Input, reader: Reader) {
        let known = self.known.get(&input).copied();
        if known.is_none() {
            self.new.push((input.clone(), reader));
        } else if reader != Reader::Build || known == Some(Reader::Build) {
            return;
        }
        if let Some(record) = self.record.as_mut().filter(|_| reader == Reader::Build) {
            let line = format!("\n{}", serde_json::json!(input));
            self.is_blind |= record.write_all(line.as_bytes()).is_err();
        }
        self.known.insert(input, reader);
    }
}
