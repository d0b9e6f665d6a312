//! Resolves each `[[fault]]` table to its faults.

use super::anchor::{Anchor, Place};
use super::change::{self, Change};
use super::context::{Context, Key, is_each};
use super::{keys, patch_file};
use crate::model::config::{ConfigFile, FaultConfig};
use crate::model::{
    Claims, Compiled, Edit, Fault, Form, ItemKind, NAMED, Problem, Problems, Role, Span,
};
use crate::project::Project;
use crate::syntax::code_tokens;
use rayon::prelude::*;
use std::collections::HashMap;

/// The named faults in the order of the config, or every mistake in them.
pub fn named(project: &Project, config: &ConfigFile) -> Result<Vec<Fault>, Problems> {
    let (mut faults, mut problems) = (Vec::new(), Vec::new());
    let mut names: HashMap<&str, &Key> = HashMap::new();
    let tables = config.config.fault.par_iter().map(|fault| {
        let context = Context {
            project,
            config,
            fault_name: fault.name.get_ref(),
        };
        (fault, context, resolve(context, fault))
    });
    for (fault, context, resolved) in tables.collect::<Vec<_>>() {
        let name = &fault.name;
        if let Some(earlier) = names.insert(name.get_ref(), name) {
            let problem =
                context.problem(format!("two faults are named `{}`", name.get_ref()), name);
            problems.push(
                context
                    .mark(problem, earlier, "the other one")
                    .help("rename one of them"),
            );
        }
        problems.extend(keys::claim_problems(context, fault));
        match resolved {
            Ok(resolved) => faults.extend(resolved),
            Err(found) => problems.extend(found.0),
        }
    }
    Problems(problems).or(faults)
}

fn resolve(context: Context, fault: &FaultConfig) -> Result<Vec<Fault>, Problems> {
    let edits = keys::edits(context, fault)?;
    let (mut fixed, mut each, mut problems) = (Vec::new(), Vec::new(), Vec::new());
    if let Some(key) = &fault.patch {
        fixed = patch_file::changes(context, key)?;
    }
    for edit in &edits {
        match change::changes(&Anchor {
            context,
            edit,
            has_cfg: fault.cfg.is_some(),
        }) {
            Ok(changes) if is_each(edit) => each = changes,
            Ok(changes) => fixed.extend(changes),
            Err(problem) => problems.push(problem),
        }
    }
    Problems(problems).or(())?;

    let name = fault.name.get_ref();
    let mut variants = Vec::new();
    if each.is_empty() {
        variants.push((name.clone(), fixed.clone()));
    }
    // Matches are counted item by item, so that a new match elsewhere changes no name and no id.
    let mut counts: HashMap<Option<String>, usize> = HashMap::new();
    for change in each {
        let Place { file, span } = change.place;
        let item = file
            .item_around(span, |_| true)
            .map(|it| it.path.join("::"));
        let place = item
            .as_ref()
            .map_or(String::new(), |it| format!(" in {it}"));
        let count = counts.entry(item).or_default();
        *count += 1;
        variants.push((
            format!("{name} (match {count}{place})"),
            [&[change], &fixed[..]].concat(),
        ));
    }
    let variants = variants
        .into_iter()
        .map(|(name, changes)| assemble(context, fault, name, &changes));
    variants
        .collect::<Result<_, _>>()
        .map_err(|problem| Problems(vec![problem]))
}

/// Reports point at the first of the changes, of which there is at least one.
fn assemble(
    context: Context,
    fault: &FaultConfig,
    name: String,
    changes: &[Change],
) -> Result<Fault, Problem> {
    let Place { file, span } = changes[0].place;
    let holder = file.item_around(span, |item| item.body.is_some());
    let places = || changes.iter().map(|change| change.place);
    let is_in_macro = |Place { file, span }: Place| {
        let mut macros = file
            .items
            .iter()
            .filter(|item| item.kind == ItemKind::Macro);
        macros.any(|item| item.body.is_some_and(|body| body.overlaps(span)))
    };
    let text = |key: &Option<Key>| key.as_ref().map(|key| key.get_ref().clone());
    Ok(Fault {
        id: blake3::hash(format!("{NAMED}\0{name}").as_bytes()).to_hex()[..10].to_owned(),
        former_id: None,
        name,
        family: NAMED.to_owned(),
        also_in: Vec::new(),
        operator: NAMED.to_owned(),
        function: holder.map(|item| item.path.join("::")),
        file: file.path.clone(),
        span,
        edits: sorted_edits(context, fault, changes)?,
        catalogue: 1,
        in_changed_code: false,
        form: Form::Other,
        compiled: places().map(compiled).fold(Compiled::No, Compiled::max),
        excluded: None,
        noise: None,
        conditions: Vec::new(),
        in_macro_body: places().any(is_in_macro),
        claims: Some(Claims {
            campaign: fault.campaign.clone(),
            breaks: fault.breaks.clone(),
            killed_by: fault.killed_by.clone(),
            spares: fault.spares.clone(),
            equivalent: text(&fault.equivalent),
            cause: fault.cause.as_ref().map(|cause| *cause.get_ref()),
            cfg: text(&fault.cfg),
        }),
    })
}

/// A change is dead only when it lies inside code that is off. One that reaches out of such code,
/// or touches the `cfg` attribute that turns it off, can still change the build.
fn compiled(Place { file, span }: Place) -> Compiled {
    // A macro may make a module of it, or code may read it as data.
    if file.role == Role::Orphan {
        return Compiled::Maybe;
    }
    let around = file
        .regions
        .iter()
        .filter(|region| region.span.encloses(span));
    let compiled = around.map(|region| match region.compiled {
        Compiled::No if span.start < attributes_end(file.text.as_str(), region.span) => {
            Compiled::Maybe
        }
        compiled => compiled,
    });
    compiled.fold(file.compiled, Compiled::min)
}

/// Where the outer attributes at the start of a stretch end.
fn attributes_end(text: &str, part: Span) -> usize {
    let (mut depth, mut end) = (0, part.start);
    for token in code_tokens(text, part) {
        match token.text {
            "#" => {}
            "[" => depth += 1,
            _ if depth == 0 => break,
            "]" => (depth, end) = (depth - 1, token.span.end),
            _ => {}
        }
    }
    end
}

fn sorted_edits(
    context: Context,
    fault: &FaultConfig,
    changes: &[Change],
) -> Result<Vec<Edit>, Problem> {
    let mut edits: Vec<(&Edit, Place)> = Vec::new();
    for change in changes {
        edits.extend(change.edits.iter().map(|edit| (edit, change.place)));
    }
    // The sort is stable: insertions at one place stay in the order they were written.
    edits.sort_by_key(|(edit, _)| (&edit.file, edit.span));
    for [(first, first_place), (second, second_place)] in edits.array_windows() {
        if first.file == second.file && first.span.end > second.span.start {
            let problem = context.problem("two edits of this fault overlap", &fault.name);
            let problem =
                second_place.shown_in(first_place.shown_in(problem, "one edit"), "the other");
            return Err(problem.help("make one edit of the two"));
        }
    }
    Ok(edits.into_iter().map(|(edit, _)| edit.clone()).collect())
}
