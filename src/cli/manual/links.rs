//! Relative links lead somewhere, and the README leads to every page.

use super::{pages, root};
use pulldown_cmark::{Event, Options, Parser, Tag};

#[test]
fn every_relative_link_leads_to_a_file_and_a_heading() {
    let mut broken = Vec::new();
    for (page, text) in pages("md") {
        for link in links(&text).iter().filter(|link| !link.contains("://")) {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = match file {
                "" => page.clone(),
                _ => page.with_file_name(file),
            };
            let has_heading =
                || anchors(&fs_err::read_to_string(&target).unwrap()).any(|it| it == anchor);
            if !target.exists() || !(anchor.is_empty() || has_heading()) {
                broken.push(format!("{page}: {link}"));
            }
        }
    }
    assert!(broken.is_empty(), "{}", broken.join("\n"));
}

#[test]
fn the_readme_lists_every_page() {
    let listed = links(&fs_err::read_to_string(root().join("README.md")).unwrap());
    let unlisted: Vec<_> = pages("md")
        .into_iter()
        .map(|(page, _)| page)
        .filter(|page| page.starts_with(root().join("docs")))
        .filter(|page| listed.iter().all(|link| root().join(link) != *page))
        .collect();
    assert!(unlisted.is_empty(), "{unlisted:?}");
}

fn links(markdown: &str) -> Vec<String> {
    let target = |event| match event {
        Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
            Some(dest_url.to_string())
        }
        _ => None,
    };
    Parser::new_ext(markdown, Options::ENABLE_TABLES)
        .filter_map(target)
        .collect()
}

/// The anchors that GitHub gives to headings.
fn anchors(markdown: &str) -> impl Iterator<Item = String> {
    let headings = Parser::new(markdown).into_offset_iter();
    let headings = headings.filter(|(event, _)| matches!(event, Event::Start(Tag::Heading { .. })));
    headings.map(|(_, span)| {
        let title = markdown[span].trim_start_matches('#').trim().to_lowercase();
        let kept = title
            .chars()
            .filter(|&letter| letter.is_alphanumeric() || " -_".contains(letter));
        kept.collect::<String>().replace(' ', "-")
    })
}
