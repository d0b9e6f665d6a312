//! Keeps names and source as text in GitHub's Markdown.

use crate::report::words::{printable, printable_line};

/// Prose on one line, safe anywhere in a paragraph, a heading, a list item or a link's label.
pub fn text(raw: &str) -> String {
    let chars: Vec<char> = printable_line(raw).trim().chars().collect();
    let first_non_digit = chars.iter().position(|c| !c.is_ascii_digit());
    let in_word = |at: Option<usize>| {
        at.and_then(|at| chars.get(at))
            .is_some_and(|c| c.is_alphanumeric())
    };
    let mut escaped = String::new();
    for (at, &c) in chars.iter().enumerate() {
        let is_markup = match c {
            '\\' | '`' | '*' | '[' | ']' | '<' | '&' | '~' | '$' | '#' => true,
            '_' => !(in_word(at.checked_sub(1)) && in_word(Some(at + 1))),
            '-' | '+' | '=' | '>' | ':' => at == 0,
            '.' | ')' => at > 0 && Some(at) == first_non_digit,
            _ => false,
        };
        if is_markup {
            escaped.push('\\');
        }
        escaped.push(c);
    }
    escaped
}

/// A code span on one line.
pub fn code(raw: &str) -> String {
    let line = printable_line(raw);
    if line.trim().is_empty() {
        return "` `".to_owned();
    }
    let ticks = "`".repeat(longest_backtick_run(&line) + 1);
    let needs_padding = line.starts_with(['`', ' ']) || line.ends_with(['`', ' ']);
    let padding = if needs_padding { " " } else { "" };
    format!("{ticks}{padding}{line}{padding}{ticks}")
}

/// Makes Markdown, such as what [`text`] and [`code`] give, fit for a table cell.
pub fn cell(markdown: &str) -> String {
    markdown.replace('|', "\\|")
}

/// A fenced block, with its last line end.
pub fn fenced(language: &str, raw: &str) -> String {
    let fence = "`".repeat((longest_backtick_run(raw) + 1).max(3));
    let lines: String = raw.lines().map(|line| printable(line) + "\n").collect();
    format!("{fence}{language}\n{lines}{fence}\n")
}

fn longest_backtick_run(raw: &str) -> usize {
    raw.split(|c| c != '`').map(str::len).max().unwrap_or(0)
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use pulldown_cmark::{Event, Options, Parser, Tag};

    /// The text that a reader sees. Any markup but the given frame shows as `<?>`.
    fn seen(markdown: &str) -> String {
        let options = Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH | Options::ENABLE_MATH;
        let shown = Parser::new_ext(markdown, options).map(|event| match event {
            Event::Text(text) | Event::Code(text) => text.into_string(),
            Event::Start(Tag::TableCell) => "¦".to_owned(),
            Event::Start(Tag::Paragraph | Tag::Table(_) | Tag::TableHead | Tag::CodeBlock(_))
            | Event::End(_) => String::new(),
            _ => "<?>".to_owned(),
        });
        shown.collect()
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 2000, ..ProptestConfig::default() })]

        #[test]
        fn any_name_stays_text(name in r"[-+=>:.)(1aя名_*`\\|<&~$#!\[\] ]{0,9}[a|`_\\.]") {
            let name = name.trim();
            for markdown in [text(name), code(name)] {
                prop_assert_eq!(seen(&markdown), name);
                let table = format!("| {} | b |\n|-|-|\n", cell(&markdown));
                prop_assert_eq!(seen(&table), format!("¦{name}¦b"));
            }
            prop_assert_eq!(seen(&fenced("diff", name)), format!("{name}\n"));
        }
    }

    #[test]
    fn a_tag_and_a_fence_stay_text() {
        assert_eq!(seen(&text("Vec<T>")), "Vec<T>");
        assert_eq!(seen(&fenced("diff", "```\n*a*")), "```\n*a*\n");
    }

    #[test]
    fn plain_names_are_left_readable() {
        assert_eq!(text("a_b - c.d"), "a_b - c.d");
        assert_eq!(code("a\n    b"), "`a b`");
    }
}
