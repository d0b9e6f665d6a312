//! Every command that the manual shows must parse. The end-to-end tests run those in its code blocks.

use super::pages;
use crate::cli::arguments::Arguments;
use clap::error::ErrorKind;
use pulldown_cmark::{Event, Parser, Tag, TagEnd};
use regex::Regex;

#[test]
fn every_command_in_the_manual_parses() {
    let mut snippets = Vec::new();
    for (path, text) in pages("md") {
        snippets.extend(code_in(&text).into_iter().map(|code| (path.clone(), code)));
    }
    // YAML folds a command's further options into its line.
    let more_options = Regex::new(r"\n +--").unwrap();
    for (path, text) in pages("yml") {
        let folded = more_options
            .replace_all(&text.replace("\\\n", " "), " --")
            .into_owned();
        snippets.push((path, (folded, false)));
    }
    let command =
        Regex::new(r"(?m)(?:^|[ (])cargo(?: touchstone|-touchstone| run --) ([^\n|>;&]*)").unwrap();
    let (mut seen, mut mistakes) = (0, Vec::new());
    for (path, (code, is_inline)) in &snippets {
        for found in command.captures_iter(&code.replace("\\\n", " ")) {
            seen += 1;
            let mistake = mistake(&found[1], *is_inline);
            mistakes.extend(mistake.map(|why| format!("{path}: {}: {why}", &found[0])));
        }
    }
    assert!(seen > 30, "only {seen} commands were found");
    assert!(mistakes.is_empty(), "{}", mistakes.join("\n"));
}

#[test]
fn a_wrong_command_is_a_mistake() {
    assert_eq!(
        mistake("mutate --shard \"$PART\" -j N # a comment", false),
        None
    );
    assert_eq!(mistake("explain", true), None);
    for line in ["explain", "mutilate", "mutate --shard 0/2 --quick"] {
        assert!(mistake(line, false).is_some(), "{line}");
    }
}

/// Each shell block and each code span, and whether it is a span.
fn code_in(markdown: &str) -> Vec<(String, bool)> {
    let mut found = Vec::new();
    let mut is_shell = false;
    for event in Parser::new(markdown) {
        match event {
            Event::Start(Tag::CodeBlock(kind)) => {
                is_shell = kind != pulldown_cmark::CodeBlockKind::Fenced("text".into())
            }
            Event::End(TagEnd::CodeBlock) => is_shell = false,
            Event::Text(code) if is_shell => found.push((code.to_string(), false)),
            Event::Code(code) => found.push((code.to_string(), true)),
            _ => {}
        }
    }
    found
}

/// Running text may name a command without its arguments.
fn mistake(line: &str, is_inline: bool) -> Option<String> {
    // The line may end with the bracket of a `$(..)`.
    let words = shlex::split(line).or_else(|| shlex::split(line.rsplit_once(')')?.0));
    let Some(words) = words else {
        return Some("its quotes do not balance".to_owned());
    };
    let mut given = vec!["cargo-touchstone"];
    for word in &words {
        given.push(match (given[given.len() - 1], word.as_str()) {
            ("--shard", part) if part.contains(['$', 'K']) => "0/2",
            (_, "N" | "TIME") => "1",
            (_, word) => word.trim_end_matches(')'),
        });
    }
    let error = Arguments::definition().try_get_matches_from(given).err()?;
    match error.kind() {
        ErrorKind::DisplayHelp | ErrorKind::DisplayVersion => None,
        ErrorKind::MissingRequiredArgument if is_inline => None,
        _ => error.to_string().lines().next().map(str::to_owned),
    }
}
