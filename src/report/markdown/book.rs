//! Lays sections out on pages that GitHub will render.

use std::collections::HashSet;

/// GitHub stops rendering Markdown at about twice this.
const PAGE_BYTES: usize = 250_000;

const BACK_LINK: &str = "Part of the [test evidence](../evidence.md).";

/// Whether a page under `evidence/` may get this name, which only a finished run can tell for sure.
pub fn may_name_a_page(name: &str) -> bool {
    const SECTIONS: &str = "rules campaigns equivalent-faults survivors accepted-survivors tests checks generated-faults scope";
    let stem = name.split(['+', '.']).next().unwrap_or_default();
    let is_of_a_source = stem.starts_with("in-") && stem.ends_with("-rs");
    name.ends_with(".md") && (is_of_a_source || SECTIONS.split(' ').any(|it| it == stem))
}

/// A piece that stays whole.
pub struct Block {
    /// A heading or a table's header. It is shown once for a run of blocks, and again on a new page.
    pub head: String,
    pub body: String,
}

impl Block {
    pub fn new(body: impl Into<String>) -> Block {
        Block::under("", body)
    }

    pub fn under(head: impl Into<String>, body: impl Into<String>) -> Block {
        Block {
            head: head.into(),
            body: body.into(),
        }
    }
}

/// Blocks that share a head follow each other directly, as the rows of a table or a list do.
pub fn join(blocks: &[Block]) -> String {
    let mut text = String::new();
    for run in blocks.chunk_by(|a, b| a.head == b.head && !a.head.is_empty()) {
        text.truncate(text.trim_end().len());
        text += "\n\n";
        text += &run[0].head;
        text.extend(run.iter().map(|block| block.body.as_str()));
    }
    text.trim().to_owned() + "\n"
}

/// How many of the blocks fit; at least one, if there is any.
fn fitting(blocks: &[Block], bytes: usize) -> usize {
    let (mut used, mut head) = (0, "");
    let too_much = blocks.iter().position(|block| {
        if std::mem::replace(&mut head, &block.head) != block.head {
            used += block.head.len();
        }
        used += block.body.len();
        used > bytes
    });
    too_much.map_or(blocks.len(), |count| count.max(1))
}

#[derive(Default)]
pub struct Book {
    front: String,
    details: Vec<(String, String)>,
    /// In lower case, for file systems that ignore it.
    stems: HashSet<String>,
}

impl Book {
    /// Adds a paragraph, a heading or a table to the front page.
    pub fn add(&mut self, markdown: &str) {
        if !self.front.is_empty() {
            self.front.push('\n');
        }
        self.front += markdown.trim_end();
        self.front.push('\n');
    }

    /// Adds a section, or nothing if it has no blocks. What does not fit in `kilobytes` goes on
    /// linked pages.
    pub fn section(&mut self, title: &str, kilobytes: usize, blocks: &[Block]) {
        debug_assert!(may_name_a_page(
            &(title.to_lowercase().replace(' ', "-") + ".md")
        ));
        if blocks.is_empty() {
            return;
        }
        let (shown, rest) = blocks.split_at(fitting(blocks, kilobytes * 1000));
        self.add(&format!("## {title}"));
        self.add(&join(shown));
        if !rest.is_empty() {
            let continued = format!("{title}, continued");
            let page = self.detail(&title.to_lowercase(), &continued, rest, |part| {
                join(&rest[part])
            });
            self.add(&format!("[{continued}](evidence/{page})"));
        }
    }

    /// Ends the front page with a link to each of these sections that has any blocks.
    pub fn appendices(&mut self, sections: &[(&str, Vec<Block>)]) {
        let mut links = String::new();
        for (title, blocks) in sections.iter().filter(|(_, blocks)| !blocks.is_empty()) {
            let page = self.detail(&title.to_lowercase(), title, blocks, |it| join(&blocks[it]));
            debug_assert!(may_name_a_page(&page));
            links += &format!("- [{title}](evidence/{page})\n");
        }
        self.add("## More");
        self.add(&links);
    }

    /// Puts blocks on as many pages under `evidence/` as they need, and gives the first one's name.
    /// `render` gives the text for a range of them.
    pub fn detail(
        &mut self,
        name: &str,
        title: &str,
        blocks: &[Block],
        render: impl Fn(std::ops::Range<usize>) -> String,
    ) -> String {
        let stem = self.free_stem(name);
        // No stem holds a `+`, so a later page never takes another's name.
        let file = |number| match number {
            0 => format!("{stem}.md"),
            _ => format!("{stem}+{number}.md"),
        };
        let mut start = 0;
        for number in 0.. {
            let mut end = start + fitting(&blocks[start..], PAGE_BYTES);
            let mut body = render(start..end);
            while body.len() > PAGE_BYTES && end > start + 1 {
                end = start + (end - start) * 3 / 4;
                body = render(start..end);
            }
            let mut page = format!("# {title}\n\n{BACK_LINK}\n\n{body}");
            if end < blocks.len() {
                page += &format!("\n[Next page]({})\n", file(number + 1));
            }
            self.details
                .push((format!("evidence/{}", file(number)), page));
            if end == blocks.len() {
                break;
            }
            start = end;
        }
        file(0)
    }

    fn free_stem(&mut self, name: &str) -> String {
        let is_plain = |c: char| c.is_ascii_alphanumeric() || c == '_';
        let words = Vec::from_iter(name.split(|c| !is_plain(c)).filter(|it| !it.is_empty()));
        let mut stem = words.join("-");
        stem.truncate(100);
        if !self.stems.insert(stem.to_lowercase()) {
            stem = format!("{stem}.{}", &blake3::hash(name.as_bytes()).to_hex()[..8]);
        }
        stem
    }

    pub fn finish(self) -> Vec<(String, String)> {
        let front = ("evidence.md".to_owned(), self.front);
        std::iter::once(front).chain(self.details).collect()
    }
}
