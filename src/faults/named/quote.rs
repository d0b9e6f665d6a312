//! Writes any fault as a `[[fault]]` table that gives the same patched text.

use super::{change, items, search};
use crate::model::config::{Config, ConfigFile};
use crate::model::{Edit, Fault, Item, SourceFile, Span, Text, apply_edits};
use crate::project::Project;

/// A fault as a `[[fault]]` table to paste into `mutants.toml`.
pub fn as_named(project: &Project, fault: &Fault) -> String {
    let mut table = format!("[[fault]]\n{}", key("name", &fault.name));
    let by_file: Vec<&[Edit]> = fault.edits.chunk_by(|a, b| a.file == b.file).collect();
    for edits in &by_file {
        let file = project
            .file(&edits[0].file)
            .expect("a fault edits files of its project");
        if by_file.len() > 1 {
            table += "\n[[fault.edit]]\n";
        }
        table += &Quoter {
            project,
            file,
            edits,
        }
        .keys();
    }
    table
}

/// Makes one edit table of all the edits in a file.
struct Quoter<'a> {
    project: &'a Project,
    file: &'a SourceFile,
    edits: &'a [Edit],
}

impl Quoter<'_> {
    /// The first spelling that resolves to the right text, trying those that age best first.
    fn keys(&self) -> String {
        let file = key("file", self.file.path.as_str());
        if let Some(item) = self.file.item_around(self.hull(), |_| true) {
            let path = items::full_path(self.file, item).join("::");
            let short = key("in", &item.path.join("::"));
            let scopes = [
                short.clone(),
                key("in", &path),
                key("in", &format!("crate::{path}")),
                file.clone() + &short,
            ];
            let finds = self
                .windows(item.span)
                .into_iter()
                .map(|it| self.find_and_replace(it));
            for change in self.bodies(item).into_iter().chain(finds) {
                let mut spellings = scopes.iter().map(|scope| format!("{scope}{change}"));
                if let Some(keys) = spellings.find(|keys| self.is_faithful(keys)) {
                    return keys;
                }
            }
        }
        let mut keys = String::new();
        for window in self.windows(search::whole(self.file)) {
            let line = self.file.text.line_of(window.start);
            keys = format!("{file}line = {line}\n{}", self.find_and_replace(window));
            if self.is_faithful(&keys) {
                break;
            }
        }
        keys
    }

    fn hull(&self) -> Span {
        let spans = self.edits.iter().map(|edit| edit.span);
        spans.fold(self.edits[0].span, Span::join)
    }

    fn patched(&self, span: Span) -> String {
        apply_edits(self.file.text.as_str(), span, self.edits)
    }

    /// `body` keys, if the edits replace all of a function's code.
    fn bodies(&self, item: &Item) -> Vec<String> {
        let Some(body) = item
            .body
            .filter(|body| item.is_function() && body.encloses(self.hull()))
        else {
            return Vec::new();
        };
        let between = body.inside();
        let code = search::pieces(self.file, between);
        let patched = self.patched(body);
        let inside = patched
            .strip_prefix('{')
            .and_then(|it| it.strip_suffix('}'));
        let is_replaced = |&piece: &Span| self.edits.iter().any(|it| it.span.encloses(piece));
        let Some(inside) = inside.filter(|_| code.iter().all(is_replaced)) else {
            return Vec::new();
        };
        let indent = change::indent_of_body(self.file, between).unwrap_or_default();
        let lines = inside.trim().lines();
        let lines = lines.map(|line| line.strip_prefix(indent).unwrap_or(line));
        let plain = Vec::from_iter(lines).join("\n");
        vec![key("body", &plain), key("body", inside)]
    }

    /// Ever longer runs of whole tokens around the edits, up to all of `scope`.
    fn windows(&self, scope: Span) -> Vec<Span> {
        let (hull, pieces) = (self.hull(), search::pieces(self.file, scope));
        let Some(end) = pieces.len().checked_sub(1) else {
            return Vec::new();
        };
        let first = pieces
            .partition_point(|piece| piece.start <= hull.start)
            .saturating_sub(1);
        let last = pieces
            .partition_point(|piece| piece.end < hull.end)
            .clamp(first, end);
        // A lone operator would say little, and soon match twice.
        let mut margin = usize::from(first == last && hull.len() <= 3);
        let mut windows = Vec::new();
        loop {
            let (from, to) = (first.saturating_sub(margin), end.min(last + margin));
            windows.push(pieces[from].join(pieces[to]).join(hull));
            if (from, to) == (0, end) {
                return windows;
            }
            margin += 1 + margin / 4;
        }
    }

    fn find_and_replace(&self, window: Span) -> String {
        key("find", &self.file.text[window]) + &key("replace", &self.patched(window))
    }

    fn is_faithful(&self, keys: &str) -> bool {
        let text = format!("[[fault]]\nname = 'trial'\n{keys}");
        let Ok(config) = toml::from_str::<Config>(&text) else {
            return false;
        };
        let config = ConfigFile {
            path: self.project.root.clone(),
            text: Text::new(text),
            config,
        };
        let source = self.file.text.as_str();
        let whole = Span::new(0, source.len());
        super::named(self.project, &config).is_ok_and(|faults| {
            faults[0].file == self.file.path
                && apply_edits(source, whole, &faults[0].edits) == self.patched(whole)
        })
    }
}

fn key(name: &str, value: &str) -> String {
    format!("{name} = {}\n", toml::Value::from(value))
}
