// What the drivers of `suggest` call. It needs `std`, so it is pasted into their own crate, of whatever edition.
// `suggest/grammar/trace.rs` reads what it prints.

extern crate std;

use self::std::collections::{BTreeMap, BTreeSet, VecDeque};
use self::std::fmt::{self, Write};
use self::std::prelude::v1::*;
use self::std::sync::{Mutex, MutexGuard};

const MAX_TEXT: usize = 6000;

struct State {
    /// The slots that every case reports on, then a line for each case.
    lines: Vec<String>,
    wanted: BTreeSet<u32>,
    /// By slot, the bits that any case has left.
    marks: Vec<u8>,
    /// By shape, what this case has yet to ask for.
    choices: BTreeMap<u32, VecDeque<String>>,
    report: String,
}

static STATE: Mutex<State> = Mutex::new(State {
    lines: Vec::new(),
    wanted: BTreeSet::new(),
    marks: Vec::new(),
    choices: BTreeMap::new(),
    report: String::new(),
});

fn state() -> MutexGuard<'static, State> {
    STATE.lock().unwrap_or_else(|it| it.into_inner())
}

/// Prints the case's records when it is dropped.
pub struct Running;

pub fn run<T>(case: impl Fn() -> T) {
    let mut number = 0;
    while let Some(_running) = begin(number) {
        let _ = std::panic::catch_unwind(std::panic::AssertUnwindSafe(&case));
        number += 1;
    }
}

pub fn begin(number: usize) -> Option<Running> {
    let state = &mut *state();
    if number == 0 {
        let path = std::env::var("TOUCHSTONE_MEMORY").ok()? + ".input";
        let input = std::fs::read_to_string(path).ok()?;
        state.lines = input.split('\n').map(String::from).collect();
        let wanted = state.lines[0].split(' ');
        state.wanted = wanted.filter_map(|it| it.parse().ok()).collect();
        std::panic::set_hook(Box::new(note_panic));
    }
    state.choices.clear();
    let line = state.lines.get(number + 1)?;
    for (id, value) in line.split(' ').filter_map(|it| it.split_once(':')) {
        let choices = state.choices.entry(id.parse().ok()?).or_default();
        choices.push_back(value.into());
    }
    __touchstone::start_over(&mut |_, _, _| {});
    Some(Running)
}

fn note_panic(panic: &std::panic::PanicHookInfo) {
    let payload = panic.payload();
    let message = payload.downcast_ref::<String>().map(String::as_str);
    let message = message.or(payload.downcast_ref::<&str>().cloned());
    let (file, line) = panic
        .location()
        .map_or(("", 0), |it| (it.file(), it.line()));
    record(
        &mut state().report,
        &[&"panic", &file, &line, &message.unwrap_or("")],
    );
}

impl Drop for Running {
    fn drop(&mut self) {
        let State {
            wanted,
            marks,
            report,
            ..
        } = &mut *state();
        let (mut notes, mut is_new) = (Vec::new(), false);
        __touchstone::start_over(&mut |slot, bits, note| {
            if marks.len() <= slot as usize {
                marks.resize(slot as usize + 1, 0);
            }
            let new_bits = bits & !marks[slot as usize];
            let is_wanted = wanted.contains(&slot);
            if new_bits != 0 || is_wanted {
                record(report, &[&"mark", &slot, &bits]);
            }
            marks[slot as usize] |= bits;
            is_new |= new_bits != 0;
            if let Some(note) = note {
                notes.push((is_wanted, slot, note));
            }
        });
        for (is_wanted, slot, [kind, left, right]) in notes {
            if is_wanted || is_new && left != right {
                record(report, &[&"note", &slot, &kind, &left, &right]);
            }
        }
        record(report, &[&"end"]);
        report.push('\n');
        let _ = std::io::Write::write_all(&mut std::io::stdout(), report.as_bytes());
        report.clear();
    }
}

fn record(report: &mut String, fields: &[&dyn fmt::Display]) {
    for (number, field) in fields.iter().enumerate() {
        report.push(if number == 0 { '\u{2}' } else { '\u{3}' });
        let _ = report.write_fmt(std::format_args!("{}", field));
    }
    report.push('\u{4}');
}

/// The last value stays, for a loop that asks again.
fn next(id: u32) -> String {
    match state().choices.get_mut(&id) {
        Some(choices) if choices.len() > 1 => choices.pop_front().unwrap_or_default(),
        Some(choices) => choices[0].clone(),
        None => String::new(),
    }
}

pub fn pick(id: u32) -> usize {
    next(id).parse().unwrap_or(0)
}

pub fn list<T>(id: u32, mut item: impl FnMut() -> T) -> Vec<T> {
    (0..pick(id)).map(|_| item()).collect()
}

/// A value that its type cannot hold ends the case.
pub fn hole<T: Literal>(id: u32, _like: T) -> T {
    T::read(&next(id)).unwrap_or_else(|| std::panic::resume_unwind(Box::new(())))
}

pub trait Literal: Sized {
    fn read(text: &str) -> Option<Self>;
}

macro_rules! numbers {
    ($($number:ty)*) => {$(
        impl Literal for $number {
            fn read(text: &str) -> Option<Self> {
                text.parse().ok()
            }
        }
    )*};
}
numbers!(u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize f32 f64);

fn codes<'a, T: std::str::FromStr>(text: &'a str) -> impl Iterator<Item = T> + 'a {
    text.split(',').filter_map(|it| it.parse().ok())
}

impl Literal for char {
    fn read(text: &str) -> Option<Self> {
        codes(text).find_map(char::from_u32)
    }
}

impl Literal for &'static str {
    fn read(text: &str) -> Option<Self> {
        Some(
            codes(text)
                .filter_map(char::from_u32)
                .collect::<String>()
                .leak(),
        )
    }
}

impl Literal for &'static [u8] {
    fn read(text: &str) -> Option<Self> {
        Some(codes(text).collect::<Vec<u8>>().leak())
    }
}

impl<const N: usize> Literal for &'static [u8; N] {
    fn read(text: &str) -> Option<Self> {
        std::convert::TryFrom::try_from(<&[u8]>::read(text)?).ok()
    }
}

pub fn look<T: ?Sized>(_value: &T, [debug, display, error, comparable]: [String; 4]) {
    let name = std::any::type_name::<T>();
    record(
        &mut state().report,
        &[&"look", &name, &debug, &display, &error, &comparable],
    );
}

/// Empty if the text is too long to be of use.
fn shown(value: fmt::Arguments) -> String {
    struct Bounded(String);
    impl Write for Bounded {
        fn write_str(&mut self, text: &str) -> fmt::Result {
            self.0.push_str(text);
            if self.0.len() > MAX_TEXT {
                Err(fmt::Error)
            } else {
                Ok(())
            }
        }
    }
    let mut text = Bounded("+".into());
    text.write_fmt(value).map(|()| text.0).unwrap_or_default()
}

pub struct Viewed<'a, T: ?Sized + 'a>(pub &'a T);

/// Method lookup tries the receivers with more references first, so each value gets the best view that its type allows.
pub mod views {
    use super::std::fmt::{Debug, Display};
    use super::std::prelude::v1::*;
    use super::{Viewed, shown, std};

    pub trait AsDebug {
        fn __debug(&self) -> String;
    }
    impl<T: Debug + ?Sized> AsDebug for &&Viewed<'_, T> {
        fn __debug(&self) -> String {
            shown(std::format_args!("{:?}", self.0))
        }
    }
    impl<T, E> AsDebug for &Viewed<'_, Result<T, E>> {
        fn __debug(&self) -> String {
            if self.0.is_ok() {
                "+Ok(..)"
            } else {
                "+Err(..)"
            }
            .into()
        }
    }
    impl<T> AsDebug for &Viewed<'_, Option<T>> {
        fn __debug(&self) -> String {
            if self.0.is_some() {
                "+Some(..)"
            } else {
                "+None"
            }
            .into()
        }
    }

    pub trait AsDisplay {
        fn __display(&self) -> String;
    }
    impl<T: Display + ?Sized> AsDisplay for &&Viewed<'_, T> {
        fn __display(&self) -> String {
            shown(std::format_args!("{}", self.0))
        }
    }
    impl<T: Display, E> AsDisplay for &Viewed<'_, Result<T, E>> {
        fn __display(&self) -> String {
            (&&&Viewed(&self.0.as_ref().ok())).__display()
        }
    }
    impl<T: Display> AsDisplay for &Viewed<'_, Option<T>> {
        fn __display(&self) -> String {
            let text = |it: &T| shown(std::format_args!("{}", it));
            self.0.as_ref().map(text).unwrap_or_default()
        }
    }

    pub trait AsError {
        fn __error(&self) -> String;
    }
    impl<T, E: Display> AsError for &Viewed<'_, Result<T, E>> {
        fn __error(&self) -> String {
            (&&&Viewed(&self.0.as_ref().err())).__display()
        }
    }

    pub trait AsComparable {
        fn __comparable(&self) -> String {
            "+".into()
        }
    }
    impl<T: PartialEq + ?Sized> AsComparable for &Viewed<'_, T> {}

    pub trait AsNothing {
        fn __debug(&self) -> String {
            String::new()
        }
        fn __display(&self) -> String {
            String::new()
        }
        fn __error(&self) -> String {
            String::new()
        }
        fn __comparable(&self) -> String {
            String::new()
        }
    }
    impl<T: ?Sized> AsNothing for Viewed<'_, T> {}
}
