//! A file's doc comments, which decide what doctests it has and what they are called.

use super::digest::{Digest, Digester, digest};
use super::units::FileRegions;
use crate::syntax::doc_comment;
use serde::{Deserialize, Serialize};

/// Docs in these forms are not followed, so any edit to their file may change its doctests.
const OTHER_FORMS: [&str; 4] = ["/**", "/*!", "doc =", "doc="];

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Docs {
    /// Of the whole file.
    text: Digest,
    /// Of each doc comment with the token that it stands before.
    shape: Digest,
    lines: Vec<u32>,
}

impl Docs {
    pub fn of(regions: &FileRegions) -> Docs {
        let text = regions.file.text.as_str();
        let (mut shape, mut lines, mut last) = (Digester::default(), Vec::new(), None);
        if OTHER_FORMS.iter().any(|form| text.contains(form)) {
            shape.add(text);
        }
        for (line, number) in text.lines().zip(1_u32..) {
            let Some(doc) = doc_comment(line) else {
                continue;
            };
            let offset = doc.as_ptr().addr() - text.as_ptr().addr();
            let next = regions.tokens.partition_point(|&(start, _)| start < offset);
            let place = (regions.tokens.get(next))
                .map(|&(start, count)| (&regions.units[regions.unit_at(start)].name, count));
            let gap = last
                .filter(|&(token, _)| token == next)
                .map(|(_, before)| number - before);
            shape.add(format!("{place:?} {gap:?}")).add(doc);
            lines.push(number);
            last = Some((next, number));
        }
        Docs {
            text: digest(text),
            shape: shape.finish(),
            lines,
        }
    }

    pub fn is_like(&self, other: &Docs) -> bool {
        self.shape == other.shape
    }

    /// Where one of its lines stands among docs that are like it.
    pub fn line_in(&self, now: &Docs, line: u32) -> Option<u32> {
        if self.text == now.text {
            return Some(line);
        }
        now.lines
            .get(self.lines.binary_search(&line).ok()?)
            .copied()
    }
}
