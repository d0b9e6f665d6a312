//! The journal on disk: a line with its version, then lines of a checksum and JSON.
//!
//! Each record's checksum starts from that of the basis, so no record passes in another journal.

use super::record::{Journal, Record, Row};
use anyhow::{Context, Result};
use camino::Utf8Path;
use fs_err::File;
use rayon::prelude::*;
use serde::Serialize;
use serde::de::DeserializeOwned;
use std::io::{BufRead, BufReader, BufWriter, ErrorKind, Write};
use tracing::debug;

const HEADING: &str = "touchstone journal ";
const VERSION: &str = "2";
const SUM_DIGITS: usize = 8;
const BATCH_BYTES: usize = 1 << 20;
const CANNOT_WRITE: &str = "cannot write the journal";

/// Reads all that is sound, and tells what is not. A torn last line needs no telling.
pub fn read(path: &Utf8Path) -> Result<(Option<Journal>, Option<String>)> {
    let mut lines = match File::open(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok((None, None)),
        file => BufReader::new(file?),
    };
    let refuse = |why: &str| Ok((None, Some(format!("`{path}` {why}, so nothing is reused"))));
    let mut line = Vec::new();
    lines.read_until(b'\n', &mut line)?;
    let heading = String::from_utf8_lossy(&line);
    match heading.strip_prefix(HEADING).map(str::trim) {
        Some("1" | VERSION) => {}
        Some(other) if other.parse::<u32>().is_ok() => {
            return refuse(&format!(
                "has version {other}, and this Touchstone reads version {VERSION}"
            ));
        }
        _ => return refuse("is damaged at line 1"),
    }
    line.clear();
    lines.read_until(b'\n', &mut line)?;
    let upgraded = decode(&line, 0).map(|(basis, seed)| {
        let mut journal = Journal {
            basis,
            ..Journal::default()
        };
        journal.upgrade();
        (journal, seed)
    });
    let Some((mut journal, seed)) = upgraded.filter(|(it, _)| it.basis.is_sound()) else {
        return refuse("is damaged at line 2");
    };
    let (mut damaged, mut has_lost_an_input) = (Vec::new(), false);
    let (mut numbers, mut batch) = (3_u64.., whole_lines(&mut lines)?);
    while !batch.is_empty() {
        let records: Vec<_> = batch.par_iter().map(|line| decode(line, seed)).collect();
        for ((record, line), number) in records.into_iter().zip(&batch).zip(&mut numbers) {
            match record {
                Some((Record::Row(row), _)) if journal.basis.admits(&row) => journal.insert(row),
                Some((Record::Input(seen), _)) => journal.add_input(seen),
                Some((Record::Finished(notices), _)) => journal.finish(notices),
                _ => {
                    has_lost_an_input |= may_be_an_input(line);
                    damaged.push(number);
                }
            }
        }
        batch = whole_lines(&mut lines)?;
    }
    if has_lost_an_input {
        return refuse(&format!("is damaged at line {}", damaged[0]));
    }
    let complaint = damaged.split_first().map(|(first, others)| {
        // The next run that builds anything writes the journal anew.
        journal.notices = None;
        let more = match others.len() {
            0 => String::new(),
            count => format!(" and {count} more"),
        };
        format!("`{path}` is damaged at line {first}{more}; what stood there is judged again")
    });
    Ok((Some(journal), complaint))
}

pub struct JournalWriter {
    file: File,
    seed: u32,
}

impl JournalWriter {
    /// Takes the place of what is at `path`, once all of the rows are written.
    pub fn create(path: &Utf8Path, journal: &Journal) -> Result<JournalWriter> {
        let draft = path.with_extension("draft");
        fs_err::create_dir_all(path.parent().unwrap_or(path))?;
        let mut file = BufWriter::with_capacity(BATCH_BYTES, File::create(&draft)?);
        let (basis, seed) = encode(&journal.basis, 0)?;
        write!(file, "{HEADING}{VERSION}\n{basis}").context(CANNOT_WRITE)?;
        let inputs = journal.inputs.values().cloned().map(Record::Input);
        for record in inputs.chain(journal.rows.values().map(Record::Row)) {
            let (line, _) = encode(&record, seed)?;
            file.write_all(line.as_bytes()).context(CANNOT_WRITE)?;
        }
        file.flush().context(CANNOT_WRITE)?;
        fs_err::rename(draft, path)?;
        let (file, _) = file.into_parts();
        Ok(JournalWriter { file, seed })
    }

    /// One write, so that a killed run tears its last line at most.
    pub fn append(&mut self, record: &Record<&Row>) -> Result<()> {
        let (line, _) = encode(record, self.seed)?;
        self.file.write_all(line.as_bytes()).context(CANNOT_WRITE)
    }
}

/// Any row may rest on an input, so only damage that has plainly spared them all is confined to its line.
fn may_be_an_input(line: &[u8]) -> bool {
    let text = String::from_utf8_lossy(line);
    let is = |kind: &str| text.contains(&format!("{{\"{kind}\":"));
    is("input") || !(is("row") || is("finished"))
}

/// The next few lines. One with no end is torn, and is dropped.
fn whole_lines(reader: &mut impl BufRead) -> Result<Vec<Vec<u8>>> {
    let (mut lines, mut bytes) = (Vec::new(), 0);
    while bytes < BATCH_BYTES {
        let mut line = Vec::new();
        bytes += reader.read_until(b'\n', &mut line)?;
        if !line.ends_with(b"\n") {
            break;
        }
        lines.push(line);
    }
    Ok(lines)
}

fn encode(value: &impl Serialize, seed: u32) -> Result<(String, u32)> {
    let json = serde_json::to_string(value)?;
    let sum = checksum(json.as_bytes(), seed);
    Ok((format!("{sum:08x} {json}\n"), sum))
}

fn decode<T: DeserializeOwned>(line: &[u8], seed: u32) -> Option<(T, u32)> {
    let (written, json) = line.split_at_checked(SUM_DIGITS + 1)?;
    let json = json.trim_ascii_end();
    let sum = checksum(json, seed);
    (written == format!("{sum:08x} ").as_bytes()).then_some(())?;
    let value = serde_json::from_slice(json)
        .inspect_err(|error| debug!(%error, "a line of the journal is no record"));
    Some((value.ok()?, sum))
}

fn checksum(bytes: &[u8], seed: u32) -> u32 {
    let mut hasher = crc32fast::Hasher::new_with_initial(seed);
    hasher.update(bytes);
    hasher.finalize()
}
