//! `debug.log`: what a run did and why, in a file that a bug report can attach.
//!
//! `info!` is for the main lines, which `-v` also shows. `debug!` goes only to the file, and
//! `trace!` goes there only with `-vv`.

use super::console;
use crate::schedule::unpoisoned;
use camino::{Utf8Path, Utf8PathBuf};
use std::io::{self, Write};
use std::sync::{Mutex, OnceLock};
use tracing::{Level, Metadata, debug, error};
use tracing_subscriber::fmt::time::uptime;
use tracing_subscriber::fmt::writer::MakeWriterExt;

const FILE_NAME: &str = "debug.log";

static DESTINATION: Mutex<Destination> = Mutex::new(Destination::Memory(Vec::new()));
static PATH: OnceLock<Utf8PathBuf> = OnceLock::new();

enum Destination {
    /// Until the lock is held, the file may be another run's.
    Memory(Vec<u8>),
    /// It has no buffer, so a run that is killed leaves every line.
    File(fs_err::File),
}

/// `verbosity` is how often `-v` was given.
pub fn start(verbosity: u8) {
    // An error has its own message on the terminal.
    let is_shown =
        move |line: &Metadata| verbosity > 0 && [Level::INFO, Level::WARN].contains(line.level());
    let level = match verbosity {
        0 | 1 => Level::DEBUG,
        _ => Level::TRACE,
    };
    tracing_subscriber::fmt()
        .with_max_level(level)
        .with_timer(uptime())
        .with_target(false)
        // A full disk would otherwise be reported once for each line.
        .log_internal_errors(false)
        .with_writer((|| Writer::File).and((|| Writer::Terminal).with_filter(is_shown)))
        .init();
    let print_panic = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        error!("{panic}");
        print_panic(panic);
    }));
    let command = Vec::from_iter(std::env::args_os());
    let (version, now) = (env!("CARGO_PKG_VERSION"), jiff::Timestamp::now());
    debug!(?command, "Touchstone {version} started at {now:.0}");
}

/// Replaces the last run's log. The caller must hold the lock on the folder.
pub fn open_in(folder: &Utf8Path) -> io::Result<()> {
    let path = folder.join(FILE_NAME);
    // Only a new file is sure to be no link to another.
    if path.symlink_metadata().is_ok() {
        fs_err::remove_file(&path)?;
    }
    let mut file = fs_err::File::create_new(&path)?;
    let mut destination = unpoisoned(&DESTINATION);
    if let Destination::Memory(earlier) = &*destination {
        file.write_all(earlier)?;
    }
    *destination = Destination::File(file);
    PATH.get_or_init(|| path);
    Ok(())
}

/// The file, if this run writes one.
pub fn path() -> Option<&'static Utf8PathBuf> {
    PATH.get()
}

enum Writer {
    File,
    Terminal,
}

impl Write for Writer {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        match self {
            Writer::Terminal => console::above_bar(&String::from_utf8_lossy(line)),
            Writer::File => match &mut *unpoisoned(&DESTINATION) {
                Destination::Memory(earlier) => earlier.extend(line),
                Destination::File(file) => file.write_all(line)?,
            },
        }
        Ok(line.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
