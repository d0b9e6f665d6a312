//! `Debug` text as a tree. It only suggests what to assert; rustc and a run decide whether that holds.

const MAX_DEPTH: usize = 40;

#[derive(Debug, Default)]
pub struct Node<'t> {
    pub text: &'t str,
    /// What stands before its bracket, or all of it.
    pub name: &'t str,
    pub bracket: Option<char>,
    /// Each with its name or key.
    pub fields: Vec<(Option<&'t str>, Node<'t>)>,
}

impl<'t> Node<'t> {
    /// A text of any other form is one node with no parts.
    pub fn of(text: &'t str) -> Node<'t> {
        let whole = read(text, 0).filter(|it| it.1.is_empty()).map(|it| it.0);
        whole.unwrap_or(Node {
            text,
            name: text,
            ..Node::default()
        })
    }

    pub fn field(&self, number: usize) -> Option<&Node<'t>> {
        self.fields.get(number).map(|it| &it.1)
    }

    pub fn is_like(&self, other: &Node) -> bool {
        (self.name, self.bracket) == (other.name, other.bracket)
    }
}

/// Gives the rest of the text too.
fn read(text: &str, depth: usize) -> Option<(Node<'_>, &str)> {
    let text = text.trim_start();
    let (name, mut rest) = text.split_at(name_length(text));
    let mut node = Node {
        name: name.trim_end(),
        bracket: rest.chars().next().filter(|it| "([{".contains(*it)),
        ..Node::default()
    };
    if node.bracket.is_some() && depth < MAX_DEPTH {
        rest = rest[1..].trim_start();
        while !rest.starts_with([')', ']', '}']) {
            let (mut key, (mut value, mut after)) = (None, read(rest, depth + 1)?);
            if let Some(more) = after.strip_prefix(": ") {
                key = Some(value.text);
                (value, after) = read(more, depth + 1)?;
            }
            let after = after.trim_start();
            rest = after
                .strip_prefix(',')
                .or(Some(after).filter(|it| it.starts_with([')', ']', '}'])))?
                .trim_start();
            node.fields.push((key, value));
        }
        rest = &rest[1..];
    }
    node.text = text[..text.len() - rest.len()].trim_end();
    Some((node, rest))
}

fn name_length(text: &str) -> usize {
    let (mut quote, mut is_escaped) = (None, false);
    for (at, letter) in text.char_indices() {
        match (quote, letter) {
            (Some(_), _) if std::mem::take(&mut is_escaped) => {}
            (Some(_), '\\') => is_escaped = true,
            (Some(open), _) => quote = quote.filter(|_| letter != open),
            (None, '"' | '\'') => quote = Some(letter),
            (None, ',' | '(' | ')' | '[' | ']' | '{' | '}') => return at,
            (None, ':') if text[at..].starts_with(": ") => return at,
            (None, _) => {}
        }
    }
    text.len()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn brackets_nest_except_in_quotes() {
        let node = Node::of(r#"Ok(Job { name: "a, \")", marks: ['(', 'b'], took: 1.5s })"#);
        let fields = node.field(0).unwrap().fields.iter();
        let expected = [
            ("name", r#""a, \")""#),
            ("marks", "['(', 'b']"),
            ("took", "1.5s"),
        ];
        assert_eq!(
            Vec::from_iter(fields.map(|it| (it.0.unwrap(), it.1.text))),
            expected
        );
        for odd in ["(a", "a) b", "[1] 2", "{a: }}", ""] {
            assert!(Node::of(odd).fields.is_empty(), "{odd}");
        }
    }
}
