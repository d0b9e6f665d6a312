//! Mistakes that show in a fault's keys alone, with no look at the source.

use super::context::{Context, Key, is_each};
use super::tokens::tokenise;
use crate::model::config::{EditConfig, FaultConfig};
use crate::model::{Problem, Problems};
use crate::syntax::Cfg;
use toml::Spanned;

/// Mistakes in what a fault says about itself and the tests.
pub(super) fn claim_problems(context: Context, fault: &FaultConfig) -> Vec<Problem> {
    let mut problems = Vec::new();
    let mut refuse = |key: &Key, message: &str, help: &str| {
        problems.push(context.problem(message, key).help(help))
    };
    if fault.name.get_ref().trim().is_empty() {
        refuse(&fault.name, "`name` is empty", "say what goes wrong");
    }
    if let Some(why) = &fault.equivalent {
        if why.get_ref().trim().is_empty() {
            let help = "say why no test can see the fault";
            refuse(why, "`equivalent` is empty", help);
        }
        let help = "no test can kill an equivalent fault; remove one of the two";
        if !fault.killed_by.is_empty() {
            refuse(why, "`equivalent` contradicts `killed_by`", help);
        }
        if fault.cause.is_some() {
            refuse(why, "`equivalent` contradicts `cause`", help);
        }
    }
    for test in &fault.spares {
        if fault.killed_by.contains(test) {
            let message = format!("`{test}` is in both `killed_by` and `spares`");
            refuse(&fault.name, &message, "remove it from one of them");
        }
    }
    if let Some(cfg) = &fault.cfg
        && let Err(error) = Cfg::check(cfg.get_ref())
    {
        let help =
            "write it as inside `#[cfg(..)]`, such as `windows` or `all(unix, feature = \"fast\")`";
        refuse(cfg, &format!("`cfg` does not parse: {error}"), help);
    }
    problems
}

/// A fault's edits, each with the defaults that it inherits. A `patch` fault has none.
pub(super) fn edits(context: Context, fault: &FaultConfig) -> Result<Vec<EditConfig>, Problems> {
    let own = fault.own_edit();
    let mut problems = Vec::new();
    let mut refuse = |span, message: &str, help: &str| {
        problems.push(context.problem(message, &Spanned::new(span, ())).help(help))
    };
    let mut edits = Vec::new();
    if let Some(patch) = &fault.patch {
        for (key, span) in own.given() {
            let help = "the patch file holds all of the fault's edits";
            refuse(span, &format!("`{key}` cannot go with `patch`"), help);
        }
        if !fault.edit.is_empty() {
            let message = "`patch` cannot go with `[[fault.edit]]`";
            refuse(patch.span(), message, "keep one of the two");
        }
    } else if fault.edit.is_empty() {
        edits.push(Spanned::new(fault.name.span(), own));
    } else {
        for (key, span) in own.given().filter(|(key, _)| !["in", "file"].contains(key)) {
            let message = format!("`{key}` cannot go with `[[fault.edit]]`");
            refuse(span, &message, "move it into a `[[fault.edit]]` table");
        }
        edits.clone_from(&fault.edit);
        for edit in edits
            .iter_mut()
            .map(Spanned::get_mut)
            .filter(|it| it.file.is_none())
        {
            edit.file = own.file.clone();
            edit.item = edit.item.take().or(own.item.clone());
        }
    }
    problems.extend(edits.iter().filter_map(|edit| edit_problem(context, edit)));
    for edit in edits.iter().filter(|edit| is_each(edit.get_ref())).skip(1) {
        let problem = context.problem("only one edit of a fault can have `each`", edit);
        problems.push(problem.help("write a fault for each"));
    }
    Problems(problems).or(edits.into_iter().map(Spanned::into_inner).collect())
}

fn edit_problem(context: Context, table: &Spanned<EditConfig>) -> Option<Problem> {
    let edit = table.get_ref();
    let key = |name: &str| {
        edit.given()
            .find(|(key, _)| *key == name)
            .map(|(_, span)| Spanned::new(span, ()))
    };
    for (one, others) in [
        ("body", &["find", "replace", "before", "after"][..]),
        ("replace", &["before", "after"]),
    ] {
        if key(one).is_some()
            && let Some((other, at)) = others.iter().find_map(|other| Some((other, key(other)?)))
        {
            let problem = context.problem(format!("`{other}` cannot go with `{one}`"), &at);
            return Some(
                problem.help("remove one of the two, or write two `[[fault.edit]]` tables"),
            );
        }
    }
    let change = edit
        .replace
        .as_ref()
        .or(edit.before.as_ref())
        .or(edit.after.as_ref());
    let (problem, help) = match (&edit.find, change) {
        (None, None) if edit.body.is_some() => return None,
        (None, None) => (
            context.problem("nothing says what to change", table),
            "add `find` and `replace`, or `body`, or `patch`",
        ),
        (None, Some(change)) => (
            context.problem("`find` is missing", change),
            "add `find`, or use `body` to replace a function's body",
        ),
        (Some(find), None) => (
            context.problem("nothing says what the match becomes", find),
            "add `replace`, `before` or `after`",
        ),
        // With a `file` it may be plain text, where spaces and `//` count.
        (Some(find), _)
            if find.get_ref().is_empty()
                || edit.file.is_none() && tokenise(find.get_ref()).is_empty() =>
        {
            (
                context.problem("`find` has no tokens", find),
                "give the code to look for; comments do not count",
            )
        }
        (Some(_), Some(_)) => return None,
    };
    Some(problem.help(help))
}
