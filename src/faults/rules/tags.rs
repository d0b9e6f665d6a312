//! The names of rules in a stretch of prose: a comment, or a file that is not Rust.

use super::ids::{Ids, is_id_char};
use crate::model::MentionKind;
use regex::Regex;
use std::sync::LazyLock;

pub struct Name<'a> {
    pub offset: usize,
    pub kind: MentionKind,
    /// In a tag it may be the id of no rule.
    pub id: &'a str,
}

static TAG: LazyLock<Regex> = LazyLock::new(|| {
    let list = r#"(?i-u:\b(covers|implements))["'*]*[ \t]*[:=]"#;
    let marker = r"(?-u:\b)r\[(?:([a-z]+) +)?(\w[\w.-]*)(?:\+[0-9]+)?\]";
    Regex::new(&format!("{list}|{marker}")).expect("the pattern is valid")
});

/// In the order of the text.
pub fn names<'a>(text: &'a str, ids: &Ids) -> Vec<Name<'a>> {
    let mut names = Vec::new();
    for tag in TAG.captures_iter(text) {
        if let Some(word) = tag.get(1) {
            let kind = if word.as_str().eq_ignore_ascii_case("covers") {
                MentionKind::Covers
            } else {
                MentionKind::Implements
            };
            let listed = listed(text, tag.get_match().end(), ids).into_iter();
            names.extend(listed.map(|(offset, id)| Name { offset, kind, id }));
        } else if let Some(id) = tag.get(3) {
            let (offset, id) = (id.start(), id.as_str());
            let kind = match tag.get(2).map(|verb| verb.as_str()) {
                Some("impl") => MentionKind::Implements,
                Some("verify") => MentionKind::Covers,
                // With no verb it may just as well be `r[i]`, an element of an array.
                None if ids.index(id).is_none() => continue,
                None => MentionKind::Implements,
                Some("depends" | "related") => MentionKind::Bare,
                Some(_) => continue,
            };
            names.push(Name { offset, kind, id });
        }
    }
    let kind = MentionKind::Bare;
    let bare = ids.within(text).into_iter();
    names.extend(bare.map(|(offset, id)| Name { offset, kind, id }));
    names.sort_by_key(|name| (name.offset, name.kind));
    names.dedup_by_key(|name| name.offset);
    names
}

/// The ids after a tag's colon, up to the first word that is none.
fn listed<'a>(text: &'a str, mut at: usize, ids: &Ids) -> Vec<(usize, &'a str)> {
    let mut listed = Vec::new();
    while let Some(gap) = gap(&text[at..], listed.is_empty()) {
        at += gap;
        let Some(id) = id_at(&text[at..], ids) else {
            break;
        };
        listed.push((at, id));
        at += id.len();
    }
    listed
}

/// The length of what stands between the ids of a list, if the list goes on.
fn gap(text: &str, is_first: bool) -> Option<usize> {
    static GAP: LazyLock<Regex> = LazyLock::new(|| {
        let between = r#"[ \t\r,;&，、`"'*\[]|and[ \t\r]|\([^)\n]*\)|\+[0-9]+"#;
        let next_line = r"(?:[ \t]#[^\n]*)?\n[ \t]*(?://[/!]?|#)?[ \t]*(?:- )?";
        Regex::new(&format!("^(?:{next_line}|{between})*")).expect("the pattern is valid")
    });
    let gap = GAP.find(text)?.as_str();
    let Some((ending, next)) = gap.split_once('\n') else {
        return Some(gap.len());
    };
    let is_open = is_first || ending.contains(',') || ending.contains("and");
    (is_open || next.contains("- ")).then_some(gap.len())
}

/// A word that is an id, or was surely meant as one.
fn id_at<'a>(text: &'a str, ids: &Ids) -> Option<&'a str> {
    let is_part = |c: char| is_id_char(c) || (ids.has_words && c.is_alphabetic());
    let end = text.find(|c| !is_part(c) && c != '.' && c != '-');
    let word = text[..end.unwrap_or(text.len())].trim_end_matches(['.', '-']);
    if ids.index(word).is_some() {
        return Some(word);
    }
    if let Some(id) = ids.pattern.at_start(text) {
        // All of `K1-K3` is reported, so that it is not taken for K1 alone.
        return Some(if word.len() > id.len() { word } else { id });
    }
    let without_dashes = word.to_uppercase().replace(['-', '_'], "");
    let is_misspelt = [word.to_uppercase(), without_dashes]
        .iter()
        .any(|id| ids.index(id).is_some());
    let is_dotted = ids.has_words && word.contains('.');
    (is_misspelt || is_dotted || super::ids::has_usual_shape(word)).then_some(word)
}
