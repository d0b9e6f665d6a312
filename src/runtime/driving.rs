// What the drivers of `suggest` call. It needs `std`, so it is pasted into their own crate, of whatever edition.
// `suggest/grammar/trace.rs` reads what it prints.

extern crate std;

use self::std::collections::{BTreeMap, VecDeque};
use self::std::fmt::{self, Write};
use self::std::prelude::v1::*;
use self::std::sync::{Mutex, MutexGuard};

const MAX_TEXT: usize = 6000;

struct State {
    /// The slots that every case reports on, then a line for each case.
    lines: Vec<String>,
    wanted: Vec<bool>,
    /// By slot, the bits that any case has left.
    marks: Vec<u8>,
    /// By shape, what this case has yet to ask for.
    choices: BTreeMap<u32, VecDeque<String>>,
    report: String,
}

static STATE: Mutex<State> = Mutex::new(State {
    lines: Vec::new(),
    wanted: Vec::new(),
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
        for slot in state.lines[0]
            .split(' ')
            .filter_map(|it| it.parse::<usize>().ok())
        {
            state.wanted.resize(state.wanted.len().max(slot + 1), false);
            state.wanted[slot] = true;
        }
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
            let is_wanted = wanted.get(slot as usize) == Some(&true);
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

/// The views of the value follow.
pub fn look<T: ?Sized>(_value: &T) {
    record(&mut state().report, &[&"look", &std::any::type_name::<T>()]);
}

/// A text that is too long to be of use is left out.
fn show(view: &str, value: fmt::Arguments) {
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
    let mut text = Bounded(String::new());
    if text.write_fmt(value).is_ok() {
        record(&mut state().report, &[&view, &text.0]);
    }
}

pub struct Viewed<'a, T: ?Sized + 'a>(pub &'a T);

/// Method lookup tries the receivers with more references first, so each value gets the best view that its type allows.
pub mod views {
    use super::std::fmt::{Debug, Display};
    use super::std::prelude::v1::*;
    use super::{Viewed, show, std};

    pub trait AsDebug {
        fn __debug(&self);
    }
    impl<T: Debug + ?Sized> AsDebug for &&Viewed<'_, T> {
        fn __debug(&self) {
            show("debug", std::format_args!("{:?}", self.0))
        }
    }
    impl<T, E> AsDebug for &Viewed<'_, Result<T, E>> {
        fn __debug(&self) {
            let head = if self.0.is_ok() { "Ok" } else { "Err" };
            show("debug", std::format_args!("{}(..)", head))
        }
    }
    impl<T> AsDebug for &Viewed<'_, Option<T>> {
        fn __debug(&self) {
            let text = if self.0.is_some() { "Some(..)" } else { "None" };
            show("debug", std::format_args!("{}", text))
        }
    }

    pub trait AsDisplay {
        fn __display(&self);
    }
    impl<T: Display + ?Sized> AsDisplay for &&Viewed<'_, T> {
        fn __display(&self) {
            show("display", std::format_args!("{}", self.0))
        }
    }
    impl<T: Display, E> AsDisplay for &Viewed<'_, Result<T, E>> {
        fn __display(&self) {
            if let Ok(inner) = self.0 {
                show("display", std::format_args!("{}", inner))
            }
        }
    }
    impl<T: Display> AsDisplay for &Viewed<'_, Option<T>> {
        fn __display(&self) {
            if let Some(inner) = self.0 {
                show("display", std::format_args!("{}", inner))
            }
        }
    }

    pub trait AsError {
        fn __error(&self);
    }
    impl<T, E: Display> AsError for &Viewed<'_, Result<T, E>> {
        fn __error(&self) {
            if let Err(error) = self.0 {
                show("error", std::format_args!("{}", error))
            }
        }
    }

    pub trait AsComparable {
        fn __comparable(&self) {
            show("comparable", std::format_args!(""))
        }
    }
    impl<T: PartialEq + ?Sized> AsComparable for &Viewed<'_, T> {}

    pub trait AsNothing {
        fn __debug(&self) {}
        fn __display(&self) {}
        fn __error(&self) {}
        fn __comparable(&self) {}
    }
    impl<T: ?Sized> AsNothing for Viewed<'_, T> {}
}
