//! A file's tokens, and a digest of what they become under a patch.

use crate::model::{Edit, Span, Text, apply_edits};
use crate::syntax::{code_tokens, tokens};
use std::hash::{DefaultHasher, Hasher};

/// Equal for two patches of a file when they leave the same tokens, however their edits are cut.
///
/// It is a polynomial in the tokens, so the untouched stretches of a file cost nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Digest(u64);

const MODULUS: u64 = (1 << 61) - 1;
const BASE: u64 = 0x0f3a_9c1d_57e2_b641;

fn product(a: u64, b: u64) -> u64 {
    (u128::from(a) * u128::from(b) % u128::from(MODULUS)) as u64
}

impl Digest {
    fn then(self, token: &str) -> Digest {
        let mut hasher = DefaultHasher::new();
        hasher.write(token.as_bytes());
        Digest((product(self.0, BASE) + hasher.finish() % MODULUS) % MODULUS)
    }
}

pub struct TokenIndex<'a> {
    text: &'a Text,
    spans: Vec<Span>,
    /// The digest of the first `n` tokens, and `BASE` to the power of `n`.
    prefixes: Vec<(Digest, u64)>,
}

impl<'a> TokenIndex<'a> {
    pub fn of(text: &'a Text) -> TokenIndex<'a> {
        let code = Span::new(text.code_start(), text.as_str().len());
        let spans: Vec<Span> = code_tokens(text.as_str(), code).map(|it| it.span).collect();
        let mut prefixes = vec![(Digest::default(), 1)];
        for (index, &span) in spans.iter().enumerate() {
            let (digest, power) = prefixes[index];
            prefixes.push((digest.then(&text[span]), product(power, BASE)));
        }
        TokenIndex {
            text,
            spans,
            prefixes,
        }
    }

    /// The tokens that start within a stretch.
    pub fn within(&self, span: Span) -> &[Span] {
        &self.spans[self.count_before(span.start)..self.count_before(span.end)]
    }

    /// The text of each of those.
    pub fn texts(&self, span: Span) -> impl DoubleEndedIterator<Item = &'a str> {
        self.within(span).iter().map(|&token| &self.text[token])
    }

    /// The last token that starts before an offset, and the one after it.
    pub fn around(&self, offset: usize) -> (Option<Span>, Option<Span>) {
        let (before, after) = self.spans.split_at(self.count_before(offset));
        (before.last().copied(), after.first().copied())
    }

    /// The digest of edits that begin and end between tokens, outside comments.
    pub fn digest(&self, edits: &[Edit]) -> Digest {
        let (mut digest, mut kept) = (Digest::default(), 0);
        for edit in edits {
            digest = self.append(digest, kept, self.count_before(edit.span.start));
            digest = tokens(&edit.replacement).fold(digest, Digest::then);
            kept = self.count_before(edit.span.end);
        }
        self.append(digest, kept, self.spans.len())
    }

    /// The digest of any edits, at a cost in step with the stretch from the first to the last.
    pub fn digest_of_any(&self, edits: &[Edit]) -> Digest {
        let (Some(first), Some(last)) = (edits.first(), edits.last()) else {
            return self.digest(edits);
        };
        let start = self
            .around(first.span.start)
            .0
            .map_or(0, |token| token.start);
        let end = self.around(last.span.end).1;
        let span = Span::new(
            start,
            end.map_or(self.text.as_str().len(), |token| token.end),
        );
        self.digest(&[Edit {
            file: first.file.clone(),
            span,
            replacement: apply_edits(self.text.as_str(), span, edits),
        }])
    }

    fn count_before(&self, offset: usize) -> usize {
        self.spans.partition_point(|span| span.start < offset)
    }

    fn append(&self, digest: Digest, from: usize, to: usize) -> Digest {
        let ((before, _), (through, _)) = (self.prefixes[from], self.prefixes[to]);
        let (_, power) = self.prefixes[to - from];
        Digest((product(digest.0 + MODULUS - before.0, power) + through.0) % MODULUS)
    }
}
