//! The text of doctests, which is their identity.

use super::digest::{Digest, Digester};
use crate::model::SourceFile;
use crate::syntax::{closes_fence, doc_comment, fence};
use camino::Utf8Path;
use std::collections::HashMap;

pub struct Examples<'a> {
    /// Each fenced example, by the file and line of its opening fence.
    fenced: HashMap<(&'a Utf8Path, u32), Digest>,
    /// Of every doc comment, for a doctest whose own text is not found.
    all: Digest,
}

impl<'a> Examples<'a> {
    pub fn find(files: &'a [SourceFile]) -> Examples<'a> {
        let (mut fenced, mut all) = (HashMap::new(), Digester::default());
        for file in files {
            let text = file.text.as_str();
            if text.contains("/**") || text.contains("/*!") {
                all.add(text);
            }
            let mut open: Option<(u32, &str, Digester)> = None;
            for (line, number) in text.lines().zip(1..) {
                let Some(doc) = doc_comment(line).map(|doc| &doc[3..]) else {
                    open = None;
                    continue;
                };
                all.add(doc);
                if open.is_none() {
                    open = fence(doc).map(|opening| (number, opening, Digester::default()));
                }
                let Some((first, opening, example)) = &mut open else {
                    continue;
                };
                example.add(doc);
                let indent = doc.len() - doc.trim_start().len();
                if *first < number && closes_fence(doc, opening) && indent < 4 {
                    fenced.insert((&*file.path, *first), example.finish());
                    open = None;
                }
            }
        }
        Examples {
            fenced,
            all: all.finish(),
        }
    }

    pub fn at(&self, file: &Utf8Path, line: u32) -> Digest {
        self.fenced.get(&(file, line)).copied().unwrap_or(self.all)
    }
}
