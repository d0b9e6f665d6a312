//! Splices text into a file by byte range, and remembers where each byte of the result came from.

use super::flatten::Flat;
use crate::model::{CompileError, SourceFile, Span, Text};
use crate::syntax::is_word_character;
use camino::{Utf8Path, Utf8PathBuf};
use std::cmp::Reverse;
use std::collections::BTreeMap;

/// The start of a name that a guard leaves in rustc's dependency file.
pub const WITNESS: &str = "TOUCHSTONE_COMPILED_";

/// Whose a stretch of the result is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Owner {
    Original,
    /// The code that a fault puts in, by the fault's index.
    Fault(usize),
    /// The switch around the faults of one site: its first slot and how many follow.
    Guard(u32, u32),
    Function(usize),
    Check(usize),
    /// The probe of one of the survey's branches.
    Branch(usize),
    /// What compares a faulty constant with the real one, by the fault's index.
    Preview(usize),
    /// Test code that a command has added, by its index.
    Addition(usize),
}

#[derive(Clone, Copy, Debug)]
struct Segment {
    start: usize,
    origin: usize,
    owner: Owner,
}

/// Text to splice in.
#[derive(Default)]
pub struct Insert {
    text: String,
    /// An origin of `None` is the place of the splice.
    segments: Vec<(usize, Option<usize>, Owner)>,
}

impl Insert {
    pub fn of(owner: Owner, text: impl AsRef<str>) -> Insert {
        Insert::default().then(owner, text)
    }

    pub fn then(self, owner: Owner, text: impl AsRef<str>) -> Insert {
        self.then_from(None, owner, text)
    }

    /// Text that stands for the code at `origin`.
    pub fn then_from(
        mut self,
        origin: Option<usize>,
        owner: Owner,
        text: impl AsRef<str>,
    ) -> Insert {
        self.segments.push((self.text.len(), origin, owner));
        self.text.push_str(text.as_ref());
        self
    }

    pub fn then_flat(mut self, fault: usize, flat: &Flat) -> Insert {
        let start = self.text.len();
        self.segments.extend(
            flat.origins
                .iter()
                .map(|&(at, origin)| (start + at, Some(origin), Owner::Fault(fault))),
        );
        self.text.push_str(&flat.text);
        self
    }
}

/// At one offset, what closes comes first, innermost first; then what opens, outermost first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Order {
    Closes(Reverse<usize>, Reverse<u8>),
    Opens(Reverse<usize>, u8),
    Replaces,
}

#[derive(Default)]
pub struct Splices(Vec<(Span, Order, Insert)>);

impl Splices {
    /// Of two wrappings of one span, the one with the lower rank is outside.
    pub fn wrap(&mut self, span: Span, rank: u8, before: Insert, after: Insert) {
        self.0.push((
            Span::at(span.start),
            Order::Opens(Reverse(span.end), rank),
            before,
        ));
        self.0.push((
            Span::at(span.end),
            Order::Closes(Reverse(span.start), Reverse(rank)),
            after,
        ));
    }

    /// Between what closes and what opens there.
    pub fn insert(&mut self, offset: usize, insert: Insert) {
        self.0.push((
            Span::at(offset),
            Order::Opens(Reverse(usize::MAX), 0),
            insert,
        ));
    }

    pub fn replace(&mut self, span: Span, insert: Insert) {
        self.0.push((span, Order::Replaces, insert));
    }

    pub fn apply(mut self, source: &str) -> Spliced {
        self.0.sort_by_key(|(span, order, _)| (span.start, *order));
        let (mut text, mut segments, mut copied) = (String::new(), Vec::new(), 0);
        let end = (Span::at(source.len()), Order::Replaces, Insert::default());
        for (span, _, insert) in self.0.into_iter().chain([end]) {
            if copied < span.start {
                segments.push(Segment {
                    start: text.len(),
                    origin: copied,
                    owner: Owner::Original,
                });
                text.push_str(&source[copied..span.start]);
            }
            let segment = |(at, origin, owner): (usize, Option<usize>, Owner)| Segment {
                start: text.len() + at,
                origin: origin.unwrap_or(span.start),
                owner,
            };
            segments.extend(insert.segments.into_iter().map(segment));
            text.push_str(&insert.text);
            copied = copied.max(span.end);
        }
        Spliced {
            text: Text::new(text),
            segments,
            late_uses: Vec::new(),
        }
    }
}

pub struct Spliced {
    pub text: Text,
    segments: Vec<Segment>,
    /// Each name with its accessor, and the constant.
    late_uses: Vec<(Span, usize)>,
}

impl Spliced {
    /// Puts an accessor after each of these names, which are in order. It belongs to whoever the name does.
    pub fn with_accessors(self, uses: &[(Span, &str, usize)]) -> Spliced {
        let (mut text, mut segments, mut late_uses) = (String::new(), Vec::new(), Vec::new());
        let (mut old, mut copied) = (self.segments.iter().peekable(), 0);
        let end = Span::at(self.text.as_str().len());
        for &(name, accessor, constant) in uses.iter().chain(&[(end, "", 0)]) {
            while let Some(segment) = old.next_if(|it| it.start < name.end) {
                let start = text.len() + segment.start - copied;
                segments.push(Segment { start, ..*segment });
            }
            text = text + &self.text[Span::new(copied, name.end)] + accessor;
            copied = name.end;
            if !name.is_empty() {
                late_uses.push((
                    Span::new(text.len() - accessor.len() - name.len(), text.len()),
                    constant,
                ));
                segments.push(Segment {
                    start: text.len(),
                    origin: self.origin_of(name.start) + name.len(),
                    owner: self.owner_at(name.start),
                });
            }
        }
        // Of two that start at one place, the later counts.
        segments.reverse();
        segments.dedup_by_key(|it| it.start);
        segments.reverse();
        Spliced {
            text: Text::new(text),
            segments,
            late_uses,
        }
    }

    /// The late constants that are used in a span.
    pub fn late_constants_in(&self, span: Span) -> impl Iterator<Item = usize> {
        let uses = self.late_uses.iter().filter(move |it| it.0.overlaps(span));
        uses.map(|it| it.1)
    }

    pub fn owner_at(&self, offset: usize) -> Owner {
        self.segment_at(offset)
            .map_or(Owner::Original, |segment| segment.owner)
    }

    /// The owners of every stretch that a span touches.
    pub fn owners_in(&self, span: Span) -> impl Iterator<Item = Owner> {
        let first = self
            .segments
            .partition_point(|segment| segment.start <= span.start)
            .saturating_sub(1);
        self.segments[first..]
            .iter()
            .take_while(move |segment| segment.start < span.end.max(span.start + 1))
            .map(|segment| segment.owner)
    }

    /// The addition in which a span starts, and the span in that addition's own text.
    pub fn addition_at(&self, span: Span) -> Option<(usize, Span)> {
        let owner @ Owner::Addition(index) = self.owner_at(span.start) else {
            return None;
        };
        let start = self.segments.iter().find(|it| it.owner == owner)?.start;
        let before = self
            .late_uses
            .iter()
            .filter(|it| start <= it.0.start && it.0.end <= span.start);
        let accessors: usize = before
            .map(|it| self.text[it.0].trim_start_matches(is_word_character).len())
            .sum();
        let offset = span.start - start - accessors;
        Some((index, Span::new(offset, offset + span.len())))
    }

    pub fn origin_of(&self, offset: usize) -> usize {
        self.segment_at(offset)
            .map_or(offset, |segment| match segment.owner {
                Owner::Original | Owner::Fault(_) => segment.origin + (offset - segment.start),
                _ => segment.origin,
            })
    }

    fn segment_at(&self, offset: usize) -> Option<&Segment> {
        self.segments[..self
            .segments
            .partition_point(|segment| segment.start <= offset)]
            .last()
    }
}

/// The files of one build that differ from the user's.
#[derive(Default)]
pub struct Sources(pub(super) BTreeMap<Utf8PathBuf, Spliced>);

impl Sources {
    pub fn texts(&self) -> BTreeMap<Utf8PathBuf, String> {
        self.0
            .iter()
            .map(|(path, spliced)| (path.clone(), spliced.text.as_str().to_owned()))
            .collect()
    }

    /// Whether any guard or copy will show by a name that it was compiled.
    pub fn has_witnesses(&self) -> bool {
        self.0.values().any(|it| it.text.as_str().contains(WITNESS))
    }

    pub fn get(&self, path: &Utf8Path) -> Option<&Spliced> {
        self.0.get(path)
    }

    /// Whether any of these errors points at a function's or a check's probe.
    pub fn blames_a_probe(&self, errors: &[CompileError]) -> bool {
        let places = errors.iter().flat_map(|error| &error.places);
        let owners = places.filter_map(|(file, span)| Some(self.get(file)?.owners_in(*span)));
        (owners.flatten()).any(|owner| matches!(owner, Owner::Function(_) | Owner::Check(_)))
    }

    /// From the place that a panic names to an offset in the user's file.
    pub fn original_offset(&self, file: &SourceFile, line: u32, column: u32) -> usize {
        let spliced = self.get(&file.path);
        let text = spliced.map_or(&file.text, |spliced| &spliced.text);
        let line = text.line_span(line);
        // A panic counts columns as a terminal would show them, with a tab as four.
        let mut shown = 1;
        let is_there = |&(_, letter): &(usize, char)| {
            let before = shown;
            shown += if letter == '\t' {
                4
            } else {
                unicode_width::UnicodeWidthChar::width(letter).unwrap_or(1) as u32
            };
            before >= column && shown > before
        };
        let offset = line.start
            + text[line]
                .char_indices()
                .find(is_there)
                .map_or(0, |(at, _)| at);
        file.text
            .as_str()
            .floor_char_boundary(spliced.map_or(offset, |spliced| spliced.origin_of(offset)))
    }
}
