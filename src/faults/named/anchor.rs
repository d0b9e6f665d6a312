//! Finds the places that an edit's `file`, `in`, `within`, `line` and `find` point at.

use super::context::{Context, Key, is_each};
use super::{items, search};
use crate::model::config::EditConfig;
use crate::model::{Compiled, Item, Problem, Role, SourceFile, Span, nearest};
use crate::model::{Edit, tidy};

/// How many places an error shows.
const SHOWN_MATCHES: usize = 10;
const SHOWN_LOOKALIKES: usize = 3;

#[derive(Clone, Copy)]
pub(super) struct Place<'a> {
    pub file: &'a SourceFile,
    pub span: Span,
}

/// A stretch to search: an item that `in` names, or a whole file.
#[derive(Clone, Copy)]
struct SearchArea<'a> {
    place: Place<'a>,
    item: Option<&'a Item>,
}

pub(super) struct Anchor<'a> {
    pub context: Context<'a>,
    pub edit: &'a EditConfig,
    /// The fault says when it applies, so it may mean a twin that is not compiled here.
    pub has_cfg: bool,
}

impl<'a> Anchor<'a> {
    /// The matches of `find`, in source order: at least one, and only one without `each`.
    pub fn matches(&self, find: &Key) -> Result<Vec<Place<'a>>, Problem> {
        let scopes = self.scopes()?;
        let windows = self.windows(&scopes)?;
        let found = self.search(&scopes, |Place { file, span }| {
            let mut spans = search::matches(file, span, find.get_ref());
            spans.retain(|&span| {
                let is_around = |window: &Place| window.encloses(Place { file, span });
                self.line()
                    .is_none_or(|line| line == file.text.line_of(span.start))
                    && windows.as_ref().is_none_or(|it| it.iter().any(is_around))
            });
            spans
        });
        if found.is_empty() {
            return Err(self.no_match("find", find, &scopes));
        }
        self.unambiguous(found, "`find` matches", find)
    }

    /// The bodies, with their braces, of the functions that the other keys point at.
    pub fn bodies(&self, body: &Key) -> Result<Vec<Place<'a>>, Problem> {
        let scopes = self.scopes()?;
        let windows = self.windows(&scopes)?;
        let is_meant = |file: &SourceFile, item: &Item| {
            let lines = file.text.line_of(item.span.start)..=file.text.line_of(item.span.end);
            let holds = |it: &Place| it.file.path == file.path && item.span.encloses(it.span);
            item.is_function()
                && self.line().is_none_or(|line| lines.contains(&line))
                && windows.as_ref().is_none_or(|it| it.iter().any(holds))
        };
        let found = self.search(&scopes, |Place { file, span }| {
            let is_in_scope = |item: &&Item| self.edit.item.is_none() || item.span == span;
            let meant = file
                .items
                .iter()
                .filter(is_in_scope)
                .filter(|it| is_meant(file, it));
            meant.filter_map(|item| item.body).collect()
        });
        let key = self.edit.item.as_ref().unwrap_or(body);
        if found.is_empty() {
            let message = "`body` needs a function with a body, and there is none here";
            let help = "name a function with `in`, or use `find` and `replace`";
            return Err(self.context.problem(message, key).help(help));
        }
        self.unambiguous(found, "`body` fits", key)
    }

    fn line(&self) -> Option<u32> {
        self.edit.line.as_ref().map(|line| *line.get_ref())
    }

    fn files(&self) -> Result<Vec<&'a SourceFile>, Problem> {
        let project = self.context.project;
        let Some(key) = &self.edit.file else {
            let is_module = |file: &&SourceFile| matches!(file.role, Role::Code | Role::Test);
            return Ok(project.files.iter().filter(is_module).collect());
        };
        let path = tidy(key.get_ref());
        let Some(file) = project.file(&path) else {
            let paths = project.files.iter().map(|file| file.path.as_str());
            let guess = nearest(key.get_ref(), paths).map(|it| format!("; did you mean `{it}`?"));
            let problem = self
                .context
                .problem(format!("there is no file `{path}`"), key);
            return Err(problem.help(format!(
                "`file` is relative to the workspace root{}",
                guess.unwrap_or_default()
            )));
        };
        match &file.role {
            Role::Unparsed(why) if self.edit.item.is_some() || file.text.as_str().is_empty() => {
                Err(self
                    .context
                    .problem(format!("`{path}` cannot be searched: {why}"), key))
            }
            _ => Ok(vec![file]),
        }
    }

    fn scopes(&self) -> Result<Vec<SearchArea<'a>>, Problem> {
        let files = self.files()?;
        let scope = |file, span, item| SearchArea {
            place: Place { file, span },
            item,
        };
        let Some(key) = &self.edit.item else {
            return Ok(files
                .into_iter()
                .map(|file| scope(file, search::whole(file), None))
                .collect());
        };
        let named = items::named(&files, key.get_ref()).into_iter();
        let mut scopes: Vec<_> = named
            .map(|(file, item)| scope(file, item.span, Some(item)))
            .collect();
        if scopes.is_empty() {
            return Err(self.unknown_item(key, &files));
        }
        if self.edit.line.is_none() && !self.has_cfg {
            let compiled = scopes.iter().filter(|it| it.is_compiled());
            let compiled: Vec<_> = compiled.map(SearchArea::identity).collect();
            scopes.retain(|it| it.is_compiled() || !compiled.contains(&it.identity()));
        }
        Ok(scopes)
    }

    /// The matches of `within`, if that key is given.
    fn windows(&self, scopes: &[SearchArea<'a>]) -> Result<Option<Vec<Place<'a>>>, Problem> {
        let Some(within) = &self.edit.within else {
            return Ok(None);
        };
        let found = places(scopes, &|it| {
            search::matches(it.file, it.span, within.get_ref())
        });
        if found.is_empty() {
            return Err(self.no_match("within", within, scopes));
        }
        Ok(Some(found))
    }

    /// Items that are not compiled are searched only when the compiled ones have no match.
    fn search(
        &self,
        scopes: &[SearchArea<'a>],
        find: impl Fn(Place<'a>) -> Vec<Span>,
    ) -> Vec<Place<'a>> {
        let (first, second): (Vec<_>, Vec<_>) = scopes
            .iter()
            .partition(|it| it.item.is_none() || it.is_compiled());
        let found = places(&first, &find);
        if found.is_empty() {
            places(&second, &find)
        } else {
            found
        }
    }

    fn unambiguous(
        &self,
        found: Vec<Place<'a>>,
        what: &str,
        key: &Key,
    ) -> Result<Vec<Place<'a>>, Problem> {
        if found.len() == 1 || is_each(self.edit) {
            return Ok(found);
        }
        let message = format!("{what} {} places{}", found.len(), self.scope_in_words());
        let mut problem = self.context.problem(message, key);
        for (number, place) in (1..=SHOWN_MATCHES).zip(&found) {
            let item = place.file.item_around(place.span, |_| true);
            let path = item
                .map(|item| format!(", in `{}`", items::full_path(place.file, item).join("::")));
            problem = place.shown_in(
                problem,
                &format!("match {number}{}", path.unwrap_or_default()),
            );
        }
        Err(problem.help("narrow it with more tokens, `within`, a longer `in`, `file` or `line`, or make a fault of every match with `each = true`"))
    }

    fn no_match(&self, name: &str, key: &Key, scopes: &[SearchArea<'a>]) -> Problem {
        let anchor = key.get_ref();
        let mut ranked = Vec::new();
        for Place { file, span } in scopes.iter().map(|it| it.place) {
            let exact = search::matches(file, search::whole(file), anchor).into_iter();
            let all = exact
                .map(|span| (f64::INFINITY, span))
                .chain(search::lookalikes(file, span, anchor));
            ranked.extend(all.map(|(likeness, span)| (likeness, Place { file, span })));
        }
        ranked.sort_by(|a, b| b.0.total_cmp(&a.0));

        let message = format!("`{name}` matches nothing{}", self.scope_in_words());
        let mut problem = self.context.problem(message, key);
        let mut shown: Vec<Place> = Vec::new();
        for (likeness, place) in ranked {
            let is_shown =
                |it: &Place| it.file.path == place.file.path && it.span.overlaps(place.span);
            if shown.len() < SHOWN_LOOKALIKES && !shown.iter().any(is_shown) {
                let label = if likeness.is_finite() {
                    "this is similar"
                } else {
                    "this matches, but the other keys rule it out"
                };
                problem = place.shown_in(problem, label);
                shown.push(place);
            }
        }
        if let [only] = scopes
            && only.item.is_some()
            && shown.is_empty()
        {
            problem = only.place.shown_in(problem, "this was searched");
        }
        problem.help(match scopes.iter().all(|it| search::is_rust(it.place.file)) {
            true => "if the code has changed, update the fault; only whole tokens match, and never text inside a comment or a string",
            false => "if the file has changed, update the fault; outside Rust, spaces must match too",
        })
    }

    fn unknown_item(&self, key: &Key, files: &[&SourceFile]) -> Problem {
        let mut message = format!("there is no item `{}`", key.get_ref());
        if let Some(file) = &self.edit.file {
            message += &format!(" in `{}`", file.get_ref());
        }
        let paths = items::nearest_paths(files, key.get_ref());
        self.context
            .problem(message, key)
            .help(match paths.is_empty() {
                true => "leave out `in` to search the whole file".to_owned(),
                false => format!("the nearest are `{}`", paths.join("`, `")),
            })
    }

    fn scope_in_words(&self) -> String {
        let place = self.edit.item.as_ref().or(self.edit.file.as_ref());
        let place = place.map(|key| format!(" in `{}`", key.get_ref()));
        let line = self.line().map(|line| format!(" on line {line}"));
        place.into_iter().chain(line).collect()
    }
}

impl SearchArea<'_> {
    fn is_compiled(&self) -> bool {
        let Place { file, span } = self.place;
        // The last byte, since a region need not take in the item's attributes.
        file.compiled_at(span.end.saturating_sub(1)) != Compiled::No
    }

    /// What cfg twins have in common.
    fn identity(&self) -> (Option<String>, Option<Vec<String>>) {
        let file = self.place.file;
        (
            file.package.clone(),
            self.item.map(|item| items::full_path(file, item)),
        )
    }
}

impl Place<'_> {
    pub fn edit(self, span: Span, replacement: String) -> Edit {
        Edit {
            file: self.file.path.clone(),
            span,
            replacement,
        }
    }

    fn encloses(self, other: Place) -> bool {
        self.file.path == other.file.path && self.span.encloses(other.span)
    }

    pub fn shown_in(self, problem: Problem, label: &str) -> Problem {
        problem.at(&self.file.path, &self.file.text, self.span, label)
    }
}

/// Sorted, and each once, though scopes may nest.
fn places<'a>(scopes: &[SearchArea<'a>], find: &impl Fn(Place<'a>) -> Vec<Span>) -> Vec<Place<'a>> {
    let mut found = Vec::new();
    for &SearchArea { place, .. } in scopes {
        found.extend(find(place).into_iter().map(|span| Place { span, ..place }));
    }
    found.sort_by_key(|place| (&place.file.path, place.span));
    found.dedup_by_key(|place| (&place.file.path, place.span));
    found
}
