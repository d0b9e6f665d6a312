//! A Markdown document as a flat list of the blocks that can define a rule.

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};
use std::collections::HashMap;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum BlockKind {
    Heading,
    /// The first paragraph of a list item.
    Item,
    /// A table's row below its head, with [`CELL_BREAK`] between its cells.
    Row,
    Paragraph,
}

pub const CELL_BREAK: &str = " — ";

pub struct Block {
    pub kind: BlockKind,
    /// Never empty.
    pub lines: Vec<Line>,
    /// GitHub's anchor for the heading that it is, or stands under.
    pub anchor: Option<String>,
}

#[derive(Default)]
pub struct Line {
    /// With no markup.
    pub text: String,
    pub offset: usize,
    pub starts_bold: bool,
    pub starts_as_code: bool,
    pub starts_as_link: bool,
}

pub fn blocks(markdown: &str) -> Vec<Block> {
    let options = Options::ENABLE_TABLES
        | Options::ENABLE_TASKLISTS
        | Options::ENABLE_FOOTNOTES
        | Options::ENABLE_YAML_STYLE_METADATA_BLOCKS;
    // A no-break space after a list's or a heading's mark is a slip. Two spaces keep the offsets.
    let body = ['-', '*', '+', '#', '.']
        .iter()
        .fold(markdown.to_owned(), |body, mark| {
            body.replace(&format!("{mark}\u{a0}"), &format!("{mark}  "))
        });
    let mut reader = BlockReader::default();
    for (event, bytes) in Parser::new_ext(&body, options).into_offset_iter() {
        reader.read(event, bytes.start);
    }
    reader.blocks
}

#[derive(Default)]
struct BlockReader {
    blocks: Vec<Block>,
    /// The block being read. Text that comes with none, as in a code block, is dropped.
    open: Option<BlockKind>,
    lines: Vec<Line>,
    line: Line,
    bold: u32,
    in_link: bool,
    cells: u32,
    anchor: Option<String>,
    /// How often each anchor has been used.
    anchors: HashMap<String, u32>,
}

impl BlockReader {
    fn read(&mut self, event: Event, offset: usize) {
        match event {
            Event::Start(Tag::Heading { .. }) => self.begin(Some(BlockKind::Heading)),
            Event::Start(Tag::Item) => self.begin(Some(BlockKind::Item)),
            Event::Start(Tag::TableRow) => self.begin(Some(BlockKind::Row)),
            // Only the items of a loose list hold their text in paragraphs.
            Event::Start(Tag::Paragraph) if self.open == Some(BlockKind::Item) => {}
            Event::Start(Tag::Paragraph) => self.begin(Some(BlockKind::Paragraph)),
            Event::Start(Tag::CodeBlock(_) | Tag::List(_) | Tag::Table(_))
            | Event::End(TagEnd::Heading(_) | TagEnd::Item | TagEnd::TableRow)
            | Event::End(TagEnd::Paragraph) => self.begin(None),
            Event::Start(Tag::TableCell) => {
                self.cells += 1;
                if self.cells > 1 {
                    self.push(CELL_BREAK, offset, false);
                }
            }
            Event::Start(Tag::Strong) => self.bold += 1,
            Event::End(TagEnd::Strong) => self.bold -= 1,
            Event::Start(Tag::Link { .. }) => self.in_link = true,
            Event::End(TagEnd::Link) => self.in_link = false,
            Event::Text(text) => self.push(&text, offset, false),
            Event::Code(text) => self.push(&text, offset, true),
            Event::InlineHtml(tag) if tag.starts_with("<br") => self.push(" ", offset, false),
            Event::SoftBreak | Event::HardBreak => self.end_line(),
            _ => {}
        }
    }

    fn push(&mut self, mut text: &str, offset: usize, is_code: bool) {
        if self.open.is_none() {
            return;
        }
        if self.line.text.is_empty() {
            text = text.trim_start();
            self.line = Line {
                text: String::new(),
                offset,
                starts_bold: self.bold > 0,
                starts_as_code: is_code,
                starts_as_link: self.in_link,
            };
        }
        self.line.text.push_str(text);
    }

    fn end_line(&mut self) {
        if !self.line.text.is_empty() {
            self.lines.push(std::mem::take(&mut self.line));
        }
    }

    fn begin(&mut self, next: Option<BlockKind>) {
        self.end_line();
        self.cells = 0;
        let lines = std::mem::take(&mut self.lines);
        let ended = std::mem::replace(&mut self.open, next);
        let Some(kind) = ended.filter(|_| !lines.is_empty()) else {
            return;
        };
        if kind == BlockKind::Heading {
            self.anchor = Some(self.anchor_for(&lines));
        }
        self.blocks.push(Block {
            kind,
            lines,
            anchor: self.anchor.clone(),
        });
    }

    fn anchor_for(&mut self, heading: &[Line]) -> String {
        let title: String = heading.iter().map(|line| line.text.as_str()).collect();
        let title = title.trim().to_lowercase().replace(' ', "-");
        let anchor = title.replace(|c: char| !c.is_alphanumeric() && c != '-' && c != '_', "");
        let uses = self.anchors.entry(anchor.clone()).or_default();
        *uses += 1;
        match *uses - 1 {
            0 => anchor,
            earlier => format!("{anchor}-{earlier}"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_no_break_space_may_follow_a_mark() {
        let found = blocks("#\u{a0}Sums\n\n-\u{a0}K1 holds.\n");
        let [heading, item] = &found[..] else {
            panic!("{} blocks", found.len());
        };
        assert!(heading.kind == BlockKind::Heading && item.kind == BlockKind::Item);
        assert_eq!(
            (&*item.lines[0].text, item.lines[0].offset),
            ("K1 holds.", 12)
        );
    }
}
