//! The rules that one spec defines.

use super::blocks::{Block, BlockKind, CELL_BREAK, Line, blocks};
use super::ids::{IdPattern, is_id_char};
use crate::model::Span;
use regex::Regex;
use std::sync::LazyLock;

pub struct Definition {
    pub id: String,
    pub span: Span,
    pub anchor: Option<String>,
    pub text: String,
    /// It cannot be a sentence about the rule, as "- K9 applies here too" can.
    pub is_clear: bool,
    /// It is written `r[auth.login]`, whatever the pattern.
    pub is_marker: bool,
}

pub fn read(markdown: &str, pattern: &IdPattern) -> Vec<Definition> {
    let mut defined: Vec<Definition> = Vec::new();
    // The last rule's text goes on in the next block: it is a title, or a marker alone.
    let mut wants_more = false;
    for block in blocks(markdown) {
        let mut continues = wants_more && block.kind != BlockKind::Heading;
        let mut is_title = false;
        for (index, line) in block.lines.iter().enumerate() {
            if let Some((mut rule, rest)) = opening(&block, index, pattern) {
                let at = markdown[line.offset..].lines().next().unwrap_or_default();
                rule.span = match at.find(&rule.id) {
                    Some(at) => Span::new(line.offset + at, line.offset + at + rule.id.len()),
                    None => Span::at(line.offset),
                };
                rule.text = without_punctuation(rest).to_owned();
                is_title = block.kind == BlockKind::Heading;
                continues = true;
                defined.push(rule);
            } else if continues && let Some(rule) = defined.last_mut() {
                let follows_title = index == 0 && rule.text.ends_with(char::is_alphanumeric);
                rule.text += if follows_title { ". " } else { " " };
                rule.text += &line.text;
            }
        }
        let is_bare = defined.last().is_some_and(|rule| rule.text.is_empty());
        wants_more = is_title || (continues && is_bare && block.kind == BlockKind::Paragraph);
    }
    for rule in &mut defined {
        rule.text = rule.text.split_whitespace().collect::<Vec<_>>().join(" ");
    }
    defined
}

/// The rule that a block's line begins to define, and the rest of that line.
fn opening<'a>(
    block: &'a Block,
    index: usize,
    pattern: &IdPattern,
) -> Option<(Definition, &'a str)> {
    static MARKER: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"^r\[(\w[\w.-]*)(?:\+[0-9]+)?(?: [^\]=]+=[^\]]*)?\]")
            .expect("the pattern is valid")
    });
    let line = &block.lines[index];
    let definition = |id: &str, is_clear, is_marker| Definition {
        id: id.to_owned(),
        span: Span::default(),
        anchor: block.anchor.clone(),
        text: String::new(),
        is_clear,
        is_marker,
    };
    if let Some(marker) = MARKER.captures(&line.text).filter(|_| !line.starts_as_code) {
        let rest = &line.text[marker[0].len()..];
        return Some((definition(&marker[1], true, true), rest));
    }

    let is_first = index == 0;
    let opens = line.starts_bold || (is_first && block.kind != BlockKind::Paragraph);
    // An index or a table of contents links to the rules.
    if !opens || (line.starts_as_link && block.kind != BlockKind::Heading) {
        return None;
    }
    let split = |text: &'a str| Some(text.split_at(pattern.at_start(text)?.len()));
    let (id, rest) = split(&line.text).or_else(|| split(line.text.strip_prefix(['[', '('])?))?;
    if runs_on(rest, pattern) {
        return None;
    }
    let is_clear = is_first && stands_apart(block.kind, line, rest);
    Some((definition(id, is_clear, false), rest))
}

/// "K9's", "K9-style", "K1, K2 and K3" and "K1–K3" speak of rules.
fn runs_on(rest: &str, pattern: &IdPattern) -> bool {
    let is_joined = rest.strip_prefix(['-', '\'', '’', '/']);
    let listed = [", ", " and ", " or ", " to ", "–", ".."];
    let mut next = listed.iter().filter_map(|joint| rest.strip_prefix(joint));
    is_joined.is_some_and(|word| word.starts_with(is_id_char))
        || next.any(|next| pattern.at_start(next).is_some())
}

fn stands_apart(kind: BlockKind, line: &Line, rest: &str) -> bool {
    let is_sentence = rest
        .trim_start()
        .starts_with(|c: char| c.is_lowercase() || c == ',');
    let is_marked = line.starts_bold && kind != BlockKind::Paragraph;
    kind == BlockKind::Heading || is_marked || !is_sentence
}

fn without_punctuation(rest: &str) -> &str {
    let rest = rest
        .trim_start_matches([']', ')', '.', ':', '：', '。'])
        .trim_start();
    let dashes = ["- ", "– ", "— ", "—", ": "];
    let rest = (dashes.iter().find_map(|dash| rest.strip_prefix(dash))).unwrap_or(rest);
    rest.trim_end_matches(CELL_BREAK)
}
