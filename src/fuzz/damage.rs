//! One random change to a text.

use fastrand::Rng;
use std::ops::Range;

/// Inputs do not grow past this, unless they were longer to begin with.
const MAX_BYTES: usize = 4096;

#[rustfmt::skip]
const PIECES: &[&str] = &[
    "\n", "\r\n", "\r", "\t", " ", "\0", "\u{feff}", "\u{a0}", "\u{2028}", "\u{301}", "é", "İ", "✂", "🦀",
    "\"", "'", "\\", "`", "```", "r#", "r#\"", "/*", "*/", "//", "///", "/* é */", "#!", "#[a] ", "$", "$a", "$_",
    "(", ")", "[", "]", "{", "}", "<", ">", "::", "..", "..=", ".", ",", ";", "!", "?", "-", "+", "*", "&", "|",
    "=", "@@", " as u8", " as ", "'a: ", "return ", "&mut ", "|| ", ".0", ".await", "unsafe ", "const ", "async ",
];
#[rustfmt::skip]
const NUMBERS: &[&str] = &[
    "0", "1", "2", "7", "255", "-1", "1e999", "0x7f_u8", "1.", "٣", "4294967295", "4294967296",
    "18446744073709551615", "340282366920938463463374607431768211455",
];

/// Takes a stretch of `text`, and puts something else there, perhaps from `donor`.
pub fn once(rng: &mut Rng, text: &str, donor: &str) -> String {
    let picks: [Pick; 7] = [letters, word, word, line, bracketed, bracketed, number];
    let pick = picks[rng.usize(..picks.len())];
    let place = pick(rng, text);
    let own = &text[place.clone()];
    let piece = PIECES[rng.usize(..PIECES.len())];
    let new = match rng.u8(..8) {
        _ if own.parse::<u128>().is_ok() => NUMBERS[rng.usize(..NUMBERS.len())].to_owned(),
        0 => String::new(),
        1 => own.repeat(2),
        2 => piece.to_owned(),
        3 => format!("{piece}{own}"),
        4 => format!("{own}{piece}"),
        5 => text[pick(rng, text)].to_owned(),
        _ => donor[pick(rng, donor)].to_owned(),
    };
    let changed = [&text[..place.start], &new, &text[place.end..]].concat();
    if changed.len() > MAX_BYTES.max(donor.len() * 2) {
        donor.to_owned()
    } else {
        changed
    }
}

type Pick = fn(&mut Rng, &str) -> Range<usize>;

fn anywhere(rng: &mut Rng, text: &str) -> usize {
    text.floor_char_boundary(rng.usize(..=text.len()))
}

fn letters(rng: &mut Rng, text: &str) -> Range<usize> {
    let start = anywhere(rng, text);
    let length = [0, 1, 4, text.len()][rng.usize(..4)];
    start..text.ceil_char_boundary(start + length)
}

/// The longest stretch around `at` whose characters all belong.
fn run_around(text: &str, at: usize, belongs: fn(char) -> bool) -> Range<usize> {
    let after = text[at..].trim_start_matches(belongs);
    text[..at].trim_end_matches(belongs).len()..text.len() - after.len()
}

fn word(rng: &mut Rng, text: &str) -> Range<usize> {
    run_around(text, anywhere(rng, text), |it| {
        it.is_alphanumeric() || it == '_'
    })
}

fn number(rng: &mut Rng, text: &str) -> Range<usize> {
    let at = anywhere(rng, text);
    let digit = text[at..].find(|it: char| it.is_ascii_digit());
    run_around(text, at + digit.unwrap_or(0), |it| it.is_ascii_digit())
}

fn line(rng: &mut Rng, text: &str) -> Range<usize> {
    let line = run_around(text, anywhere(rng, text), |it| it != '\n');
    line.start..text.len().min(line.end + 1)
}

/// What stands between two brackets that belong together.
fn bracketed(rng: &mut Rng, text: &str) -> Range<usize> {
    let (mut open, mut found) = (Vec::new(), Vec::new());
    for (at, byte) in text.bytes().enumerate() {
        match byte {
            b'(' | b'[' | b'{' => open.push(at + 1),
            b')' | b']' | b'}' => found.extend(open.pop().map(|start| start..at)),
            _ => {}
        }
    }
    rng.choice(found).unwrap_or_else(|| word(rng, text))
}
