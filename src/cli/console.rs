//! Results go to standard output, and all else to standard error, as with cargo.
//!
//! A closed pipe is no error: the run goes on, and its exit code still tells the truth.

use crate::report::json::Message;
use crate::report::words::bold;
use crate::schedule::unpoisoned;
use anstyle::AnsiColor;
use anyhow::{Result, bail};
use clap::ColorChoice;
use indicatif::{ProgressBar, WeakProgressBar};
use itertools::Itertools;
use serde::Serialize;
use std::io::Write;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use tracing::debug;

/// The runners of GitHub and Azure obey it anywhere in a line.
const CI_COMMAND: &str = "##[";

static QUIET: AtomicBool = AtomicBool::new(false);
/// Standard output is for JSON alone.
static IS_FOR_PROGRAMS: AtomicBool = AtomicBool::new(false);
static SENDS_MESSAGES: AtomicBool = AtomicBool::new(false);
static STYLES_MESSAGES: AtomicBool = AtomicBool::new(false);
static BAR: Mutex<Option<WeakProgressBar>> = Mutex::new(None);

/// Takes the defaults that cargo takes from the environment.
pub fn follow_cargo() -> Result<()> {
    let setting = |name| std::env::var(name).ok().filter(|value| !value.is_empty());
    if let Some(value) = setting("CARGO_TERM_COLOR") {
        let Ok(color) = value.parse() else {
            bail!("CARGO_TERM_COLOR must be auto, always or never, not `{value}`")
        };
        set_up(Some(color), false);
    }
    set_up(None, setting("CARGO_TERM_QUIET").as_deref() == Some("true"));
    Ok(())
}

pub fn set_up(color: Option<ColorChoice>, quiet: bool) {
    QUIET.fetch_or(quiet, Relaxed);
    match color {
        None => {}
        Some(ColorChoice::Auto) => anstream::ColorChoice::Auto.write_global(),
        Some(ColorChoice::Always) => anstream::ColorChoice::Always.write_global(),
        Some(ColorChoice::Never) => anstream::ColorChoice::Never.write_global(),
    }
}

pub fn is_quiet() -> bool {
    QUIET.load(Relaxed)
}

/// From here on, what is printed for people goes to standard error.
pub fn reserve_stdout() {
    IS_FOR_PROGRAMS.store(true, Relaxed);
}

pub fn styles_messages() -> bool {
    STYLES_MESSAGES.load(Relaxed)
}

pub fn send_messages(are_styled: bool) {
    STYLES_MESSAGES.store(are_styled, Relaxed);
    reserve_stdout();
    SENDS_MESSAGES.store(true, Relaxed);
}

pub fn print(text: &str) {
    match IS_FOR_PROGRAMS.load(Relaxed) {
        _ if text.is_empty() => {}
        true => complain(text),
        false => _ = writeln!(anstream::stdout().lock(), "{}", one_block(text)),
    }
}

/// For a diff, in which every byte counts.
pub fn print_exactly(text: &str) {
    let _ = std::io::stdout().write_all(text.as_bytes());
}

pub fn print_json(value: &impl Serialize) -> Result<()> {
    print_json_text(&serde_json::to_string_pretty(value)?);
    Ok(())
}

pub fn print_json_text(json: &str) {
    // It can only be inside a string, where the escape reads the same.
    let json = json.replace(CI_COMMAND, r"#\u0023[");
    let _ = writeln!(std::io::stdout(), "{json}");
}

/// They are sent only if a program has asked for them.
pub fn messages<'a>(messages: impl IntoIterator<Item = Message<'a>>) {
    if SENDS_MESSAGES.load(Relaxed) {
        for message in messages {
            let line = serde_json::to_string(&message).expect("a message has only text as keys");
            print_json_text(&line);
        }
    }
}

/// `    Building tests`.
pub fn status(verb: &str, text: &str) {
    debug!("{verb} {text}");
    status_in(AnsiColor::Green, verb, text);
}

/// As a status, for bad news.
pub fn alert(verb: &str, text: &str) {
    status_in(AnsiColor::Yellow, verb, text);
}

fn status_in(colour: AnsiColor, verb: &str, text: &str) {
    if !is_quiet() {
        let style = bold(colour);
        with_bar_hidden(|| complain(&format!("{style}{verb:>12}{style:#} {}", harmless(text))));
    }
}

pub fn warning(text: &str) {
    debug!("warning: {text}");
    if !is_quiet() {
        let style = bold(AnsiColor::Yellow);
        complain(&format!("{style}warning{style:#}: {}", harmless(text)));
    }
}

pub fn note(text: &str) {
    debug!("note: {text}");
    if !is_quiet() {
        let style = bold(AnsiColor::Cyan);
        complain(&format!("{style}note{style:#}: {text}"));
    }
}

pub fn warnings(texts: impl IntoIterator<Item = impl AsRef<str>>) {
    texts.into_iter().for_each(|text| warning(text.as_ref()));
}

pub fn error(text: &str) {
    let style = bold(AnsiColor::Red);
    complain(&format!("{style}error{style:#}: {}", harmless(text)));
}

pub fn complain(text: &str) {
    let _ = writeln!(anstream::stderr().lock(), "{}", one_block(text));
}

fn one_block(text: &str) -> String {
    text.trim_end_matches('\n').replace(CI_COMMAND, "## [")
}

/// Names the progress bar that `above_bar` must not tear.
pub fn set_bar(bar: &ProgressBar) {
    *unpoisoned(&BAR) = Some(bar.downgrade());
}

/// For a line of the log, which may come from any thread while the bar is drawn.
pub fn above_bar(text: &str) {
    with_bar_hidden(|| complain(&harmless(text)));
}

fn with_bar_hidden(write: impl FnOnce()) {
    let bar = unpoisoned(&BAR).clone();
    let bar = bar.and_then(|bar| bar.upgrade());
    (bar.unwrap_or_else(ProgressBar::hidden)).suspend(write);
}

/// A test's output must neither steer the terminal nor read as a command to a CI runner.
pub fn harmless(text: &str) -> String {
    let line = |line: &str| {
        let mut plain = anstream::adapter::strip_str(line).to_string();
        plain.retain(|letter| letter == '\t' || !letter.is_control());
        let plain = plain.replace(CI_COMMAND, "## [");
        if plain.trim_start().starts_with("::") {
            format!("| {plain}")
        } else {
            plain
        }
    };
    text.lines().map(line).join("\n")
}

#[cfg(test)]
mod tests {
    #[test]
    fn output_that_is_passed_on_gives_no_commands() {
        assert_eq!(
            super::harmless("a\x1b[31mb\r\n  ::error::x\n##[group]"),
            "ab\n|   ::error::x\n## [group]"
        );
    }
}
