//! Mistakes that show in a fault's keys alone, with no look at the source.

use super::context::{Context, is_each};
use super::tokens::tokenise;
use crate::model::Problem;
use crate::model::config::{EditConfig, FaultConfig};
use crate::syntax::Cfg;
use toml::Spanned;

/// Mistakes in what a fault says about itself and the tests.
pub(super) fn claim_problems(context: Context, fault: &FaultConfig) -> Vec<Problem> {
    let mut problems = Vec::new();
    if fault.name.get_ref().trim().is_empty() {
        problems.push(
            context
                .problem("`name` is empty", &fault.name)
                .help("say what goes wrong"),
        );
    }
    if let Some(why) = &fault.equivalent {
        if why.get_ref().trim().is_empty() {
            problems.push(
                context
                    .problem("`equivalent` is empty", why)
                    .help("say why no test can see the fault"),
            );
        }
        let others = [
            ("killed_by", !fault.killed_by.is_empty()),
            ("cause", fault.cause.is_some()),
        ];
        for (other, _) in others.into_iter().filter(|&(_, is_given)| is_given) {
            let problem = context.problem(format!("`equivalent` contradicts `{other}`"), why);
            problems
                .push(problem.help("no test can kill an equivalent fault; remove one of the two"));
        }
    }
    for test in fault
        .spares
        .iter()
        .filter(|test| fault.killed_by.contains(test))
    {
        let problem = context.problem(
            format!("`{test}` is in both `killed_by` and `spares`"),
            &fault.name,
        );
        problems.push(problem.help("remove it from one of them"));
    }
    if let Some(cfg) = &fault.cfg
        && let Err(error) = Cfg::check(cfg.get_ref())
    {
        let problem = context.problem(format!("`cfg` does not parse: {error}"), cfg);
        problems.push(problem.help(
            "write it as inside `#[cfg(..)]`, such as `windows` or `all(unix, feature = \"fast\")`",
        ));
    }
    problems
}

/// A fault's edits, each with the defaults that it inherits. A `patch` fault has none.
pub(super) fn edits(
    context: Context,
    fault: &FaultConfig,
) -> Result<Vec<EditConfig>, Vec<Problem>> {
    let own = fault.own_edit();
    let mut problems = Vec::new();
    let mut forbid = |allowed: &[&str], other: &str, help: &str| {
        for (key, span) in own.given().filter(|(key, _)| !allowed.contains(key)) {
            let problem = context.problem(
                format!("`{key}` cannot go with {other}"),
                &Spanned::new(span, ()),
            );
            problems.push(problem.help(help));
        }
    };
    let mut edits = Vec::new();
    if let Some(patch) = &fault.patch {
        forbid(
            &[],
            "`patch`",
            "the patch file holds all of the fault's edits",
        );
        if !fault.edit.is_empty() {
            problems.push(
                context
                    .problem("`patch` cannot go with `[[fault.edit]]`", patch)
                    .help("keep one of the two"),
            );
        }
    } else if fault.edit.is_empty() {
        edits.push(Spanned::new(fault.name.span(), own));
    } else {
        forbid(
            &["in", "file"],
            "`[[fault.edit]]`",
            "move it into a `[[fault.edit]]` table",
        );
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
        problems.push(
            context
                .problem("only one edit of a fault can have `each`", edit)
                .help("write a fault for each"),
        );
    }
    match problems.is_empty() {
        true => Ok(edits.into_iter().map(Spanned::into_inner).collect()),
        false => Err(problems),
    }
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
