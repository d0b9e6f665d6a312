//! What a named fault is resolved against, and how its errors point into the config.

use crate::model::Problem;
use crate::model::config::{ConfigFile, EditConfig};
use crate::project::Project;
use toml::Spanned;

/// A key's text, with its place in the TOML.
pub(super) type Key = Spanned<String>;

/// What one fault is resolved against, and its errors point into.
#[derive(Clone, Copy)]
pub(super) struct Context<'a> {
    pub project: &'a Project,
    pub config: &'a ConfigFile,
    pub fault_name: &'a str,
}

impl Context<'_> {
    pub fn problem<T>(self, message: impl Into<String>, key: &Spanned<T>) -> Problem {
        self.mark(
            Problem::new(message),
            key,
            &format!("in the fault `{}`", self.fault_name),
        )
    }

    pub fn mark<T>(self, problem: Problem, key: &Spanned<T>, label: &str) -> Problem {
        let ConfigFile { path, text, .. } = self.config;
        let path = path.strip_prefix(&self.project.root).unwrap_or(path);
        problem.at(path, text, key.span().into(), label)
    }
}

pub(super) fn is_each(edit: &EditConfig) -> bool {
    edit.each.as_ref().is_some_and(|each| *each.get_ref())
}
