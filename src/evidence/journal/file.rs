//! The journal on disk: a line with its version, then lines of a checksum and JSON.
//!
//! Each record's checksum starts from that of the basis, so no record passes in another journal.
//! Rows of earlier runs are held in memory until their faults are judged; new ones stay on disk.

use super::record::{Basis, Record, Row, cells, is_unstable};
use crate::change::digest::Digest;
use crate::model::Outcome;
use anyhow::{Context, Result};
use camino::Utf8Path;
use fs_err::{File, OpenOptions};
use rayon::prelude::*;
use serde::Serialize;
use serde::de::DeserializeOwned;
use std::collections::HashMap;
use std::io::{BufRead, BufReader, BufWriter, ErrorKind, Read, Seek, SeekFrom, Write};

const HEADING: &str = "touchstone journal ";
const VERSION: &str = "1";
const SUM_DIGITS: usize = 8;
const BATCH_BYTES: usize = 1 << 20;
const CANNOT_WRITE: &str = "cannot write the journal";

pub struct JournalFile {
    pub basis: Basis,
    /// The last row of each fault, by its id.
    pub entries: HashMap<String, Entry>,
    /// Present once a run on this basis has finished.
    pub notices: Option<Vec<String>>,
    /// By their places in the file.
    held: HashMap<u64, Row>,
    file: File,
    seed: u32,
    length: u64,
}

#[derive(Clone, Copy)]
pub struct Entry {
    pub digest: Digest,
    pub is_whole: bool,
    pub is_unviable: bool,
    is_unstable: bool,
    start: u64,
    length: usize,
}

impl JournalFile {
    /// Reads all that is sound, and tells what is not. A torn last line needs no telling.
    pub fn open(path: &Utf8Path) -> Result<(Option<JournalFile>, Option<String>)> {
        let mut lines = match File::open(path) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok((None, None)),
            file => BufReader::new(file?),
        };
        let refuse = |why: &str| Ok((None, Some(format!("`{path}` {why}, so nothing is reused"))));
        let mut line = Vec::new();
        let mut length = lines.read_until(b'\n', &mut line)?;
        let heading = String::from_utf8_lossy(&line);
        match heading.strip_prefix(HEADING).map(str::trim) {
            Some(VERSION) => {}
            Some(other) if other.parse::<u32>().is_ok() => {
                return refuse(&format!(
                    "has version {other}, and this Touchstone reads version {VERSION}"
                ));
            }
            _ => return refuse("is damaged at line 1"),
        }
        line.clear();
        length += lines.read_until(b'\n', &mut line)?;
        let basis = decode::<Basis>(&line, 0).filter(|(basis, _)| basis.is_sound());
        let Some((basis, seed)) = basis else {
            return refuse("is damaged at line 2");
        };
        let mut journal = JournalFile::new(File::open(path)?, basis, seed, length);
        let mut damaged = Vec::new();
        let (mut numbers, mut batch) = (3_u64.., whole_lines(&mut lines)?);
        while !batch.is_empty() {
            let records: Vec<_> = batch.par_iter().map(|line| decode(line, seed)).collect();
            for ((line, record), number) in batch.iter().zip(records).zip(&mut numbers) {
                match record {
                    Some((Record::Row(row), _)) if !journal.basis.admits(&row) => {
                        damaged.push(number)
                    }
                    Some((record, _)) => journal.hold(record, line.len()),
                    None => damaged.push(number),
                }
                journal.length += line.len() as u64;
            }
            batch = whole_lines(&mut lines)?;
        }
        let complaint = damaged.split_first().map(|(first, others)| {
            // The next run through the lab writes the journal anew.
            journal.notices = None;
            let more = match others.len() {
                0 => String::new(),
                count => format!(" and {count} more"),
            };
            format!("`{path}` is damaged at line {first}{more}; what stood there is judged again")
        });
        Ok((Some(journal), complaint))
    }

    /// Takes the place of what is at `path`, once all of `rows` are written.
    pub fn create(
        path: &Utf8Path,
        basis: Basis,
        rows: impl Iterator<Item = Result<Row>>,
    ) -> Result<JournalFile> {
        let draft = path.with_extension("draft");
        fs_err::create_dir_all(path.parent().unwrap_or(path))?;
        let (line, seed) = encode(&basis, 0)?;
        let start = [format!("{HEADING}{VERSION}\n").into_bytes(), line].concat();
        fs_err::write(&draft, &start)?;
        let file = OpenOptions::new().read(true).append(true).open(&draft)?;
        let mut journal = JournalFile::new(file, basis, seed, start.len());
        let mut writer = BufWriter::with_capacity(BATCH_BYTES, journal.file.try_clone()?);
        for row in rows {
            let record = Record::Row(row?);
            let (line, _) = encode(&record, seed)?;
            writer.write_all(&line).context(CANNOT_WRITE)?;
            journal.hold(record, line.len());
            journal.length += line.len() as u64;
        }
        writer.flush().context(CANNOT_WRITE)?;
        fs_err::rename(draft, path)?;
        Ok(journal)
    }

    /// One write, so that a killed run tears its last line at most. For a journal from `create`.
    pub fn append(&mut self, record: &Record) -> Result<()> {
        let (line, _) = encode(record, self.seed)?;
        self.file.write_all(&line).context(CANNOT_WRITE)?;
        self.note(record, line.len());
        self.length += line.len() as u64;
        Ok(())
    }

    pub fn row(&self, entry: Entry) -> Result<Row> {
        let held = self.held.get(&entry.start).cloned();
        self.or_from_disk(held, entry)
    }

    /// The same for a row that is unlikely to be wanted again.
    pub fn take_row(&mut self, entry: Entry) -> Result<Row> {
        let held = self.held.remove(&entry.start);
        self.or_from_disk(held, entry)
    }

    /// Until one is taken, the last row of each fault.
    pub fn held_rows(&self) -> impl Iterator<Item = &Row> {
        self.held.values()
    }

    /// The last row of each fault, in the order of the file.
    pub fn take_rows(&mut self) -> impl Iterator<Item = Result<Row>> {
        let mut entries: Vec<Entry> = self.entries.values().copied().collect();
        entries.sort_by_key(|entry| entry.start);
        entries.into_iter().map(|entry| self.take_row(entry))
    }

    fn or_from_disk(&self, held: Option<Row>, entry: Entry) -> Result<Row> {
        let row = held.map_or_else(|| self.read(entry), Ok)?;
        Ok(Row {
            is_whole: entry.is_whole,
            ..row
        })
    }

    fn read(&self, entry: Entry) -> Result<Row> {
        let mut line = vec![0; entry.length];
        let mut file = self.file.file();
        file.seek(SeekFrom::Start(entry.start))?;
        file.read_exact(&mut line)?;
        match decode(&line, self.seed) {
            Some((Record::Row(row), _)) => Ok(row),
            _ => anyhow::bail!("the journal changed while it was in use"),
        }
    }

    fn new(file: File, basis: Basis, seed: u32, length: usize) -> JournalFile {
        JournalFile {
            basis,
            entries: HashMap::new(),
            notices: None,
            held: HashMap::new(),
            file,
            seed,
            length: length as u64,
        }
    }

    fn hold(&mut self, record: Record, length: usize) {
        self.note(&record, length);
        if let Record::Row(row) = record {
            self.held.insert(self.length, row);
        }
    }

    fn note(&mut self, record: &Record, length: usize) {
        match record {
            Record::Row(row) => {
                let entry = Entry {
                    digest: row.home.digest,
                    is_whole: row.is_whole,
                    is_unviable: matches!(row.judgement.outcome, Outcome::Unviable(_)),
                    is_unstable: cells(&row.judgement).iter().any(is_unstable),
                    start: self.length,
                    length,
                };
                if let Some(earlier) = self.entries.insert(row.id.clone(), entry) {
                    self.held.remove(&earlier.start);
                }
            }
            Record::Finished(notices) => {
                self.notices = Some(notices.clone());
                // An unstable cell stands while its own run is resumed, or that run might never end.
                for entry in self.entries.values_mut() {
                    entry.is_whole &= !entry.is_unstable;
                }
            }
        }
    }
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

fn encode(value: &impl Serialize, seed: u32) -> Result<(Vec<u8>, u32)> {
    let json = serde_json::to_string(value)?;
    let sum = checksum(json.as_bytes(), seed);
    Ok((format!("{sum:08x} {json}\n").into_bytes(), sum))
}

fn decode<T: DeserializeOwned>(line: &[u8], seed: u32) -> Option<(T, u32)> {
    let (written, json) = line.split_at_checked(SUM_DIGITS + 1)?;
    let json = json.trim_ascii_end();
    let sum = checksum(json, seed);
    (written == format!("{sum:08x} ").as_bytes()).then_some(())?;
    Some((serde_json::from_slice(json).ok()?, sum))
}

fn checksum(bytes: &[u8], seed: u32) -> u32 {
    let mut hasher = crc32fast::Hasher::new_with_initial(seed);
    hasher.update(bytes);
    hasher.finalize()
}
