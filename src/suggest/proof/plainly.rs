//! The last step: the tests as they will be shown are built with nothing else added, and must pass with no warning.

use super::candidate::Candidate;
use super::layout::{self, Formatter, Piece};
use crate::model::{Edit, Span};
use crate::runtime::layout::NONE;
use crate::schedule::{Complaint, Limits, Port, Setup, Workbench};
use crate::suggest::additions::Additions;
use crate::suggest::api::Api;
use crate::suggest::drafts::Draft;
use anyhow::Result;
use itertools::Itertools;
use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::time::Duration;

/// After so many builds, a test with a warning is given up and no longer repaired.
const BUILDS_WITH_REPAIRS: usize = 3;
const PASSES: usize = 3;

/// Gives the tests that hold, and the edits that add them, sorted.
pub async fn finish(
    bench: &mut Workbench<'_>,
    api: &Api<'_>,
    drafts: &[Draft],
    chosen: &[(Candidate, Vec<usize>)],
    formatter: Formatter<'_>,
) -> Result<(Vec<Piece>, Vec<Edit>)> {
    let mut pieces = layout::pieces(api, drafts, bench.plan.faults, chosen);
    let mut bare = BTreeSet::new();
    for round in 1.. {
        for together in pieces.chunk_by_mut(|one, other| one.home == other.home) {
            layout::format(&api.modules[together[0].home], together, formatter);
        }
        if pieces.is_empty() {
            break;
        }
        let additions = additions(api, &pieces, &bare);
        let built = additions.build(bench, false).await?;
        let complaints = built
            .as_ref()
            .map_or_else(|errors| errors, |it| &it.warnings);
        if let (Ok(built), []) = (&built, &complaints[..]) {
            let passes = |port: Port, _, piece: Piece| async move {
                let key = api.modules[piece.home].test_key(&piece.name);
                let setup = Setup::new(NONE, Limits::of_baseline(Some(Duration::from_secs(10))));
                for _ in 0..PASSES {
                    if built
                        .run(&port, &key, setup, &[], None)
                        .await?
                        .is_none_or(|it| it.failure.is_some())
                    {
                        tracing::info!("gives up `{}`, which fails in a plain build", piece.name);
                        return Ok(None);
                    }
                }
                Ok(Some(piece))
            };
            let passing = bench
                .port
                .in_lanes(|| bench.options.jobs, pieces, passes)
                .await?;
            pieces = passing.into_iter().flatten().collect();
            break;
        }
        let mut is_lost = vec![false; pieces.len()];
        let complaints = complaints.iter().unique_by(|it| (it.addition, it.span));
        for complaint in complaints.sorted_by_key(|it| Reverse(it.span)) {
            match additions.owner_of(complaint) {
                (_, Some(index)) => {
                    let shown = &additions.edits[complaint.addition].replacement;
                    is_lost[index] |= round >= BUILDS_WITH_REPAIRS
                        || repair(&mut pieces[index], shown, complaint).is_none();
                }
                (home, None) if bare.insert(home) => {}
                (home, None) => pieces
                    .iter()
                    .positions(|it| it.home == home)
                    .for_each(|it| is_lost[it] = true),
            }
        }
        let mut is_lost = is_lost.into_iter();
        pieces.retain(|_| is_lost.next() == Some(false));
    }
    let mut edits = additions(api, &pieces, &bare).edits;
    edits.sort_by(|one, other| (&one.file, one.span).cmp(&(&other.file, other.span)));
    Ok((pieces, edits))
}

/// A new module in `bare` imports nothing.
fn additions<'a>(api: &'a Api<'a>, pieces: &[Piece], bare: &BTreeSet<usize>) -> Additions<'a> {
    let mut all = Additions::new(api);
    for (home, pieces) in &pieces.iter().enumerate().chunk_by(|it| it.1.home) {
        let (module, mut gap) = (&api.modules[home], "\n\n");
        let end = if module.file.text.as_str().contains("\r\n") {
            "\r\n"
        } else {
            "\n"
        };
        let in_file = |text: String| text.replace("\r\n", "\n").replace('\n', end);
        let pieces = Vec::from_iter(pieces);
        let inner = pieces[0].1.indent();
        let outer = &inner[..inner.len() - inner.len() / module.depth.max(1)];
        let name = module.path.last().filter(|_| module.is_new);
        if let Some(name) = name {
            let import = if bare.contains(&home) {
                String::new()
            } else {
                format!("\n{inner}use super::*;")
            };
            gap = if import.is_empty() { "\n" } else { gap };
            all.append(
                home,
                None,
                in_file(format!(
                    "\n\n{outer}#[cfg(test)]\n{outer}mod {name} {{{import}"
                )),
            );
        }
        for (index, Piece { anchor, code, .. }) in pieces.iter().copied() {
            match anchor {
                Some(span) if span.is_empty() => {
                    // It goes after a comment at the end of the line.
                    let line = module.file.text.as_str()[span.start..]
                        .lines()
                        .next()
                        .unwrap_or_default();
                    let comment = Some(line.len()).filter(|_| line.trim_start().starts_with("//"));
                    all.replace(
                        home,
                        Some(index),
                        span.moved(comment.unwrap_or(0)),
                        in_file(format!("\n{code}")),
                    );
                }
                Some(span) => {
                    all.replace(home, Some(index), *span, in_file(code.trim_start().into()))
                }
                None => all.append(
                    home,
                    Some(index),
                    in_file(format!("{}{code}", std::mem::replace(&mut gap, "\n\n"))),
                ),
            }
        }
        if name.is_some() {
            all.append(home, None, in_file(format!("\n{outer}}}")));
        }
    }
    all
}

/// For the warnings that come of leaving statements out. `shown` is the text that rustc saw.
fn repair(piece: &mut Piece, shown: &str, complaint: &Complaint) -> Option<()> {
    let before = shown
        .get(..complaint.span.start)?
        .trim_start()
        .replace("\r\n", "\n");
    let start = piece.indent().len() + before.len();
    let rest = piece.code.get(start..)?;
    let (place, new) = match complaint.error.code.as_deref()? {
        "unused_mut" if rest.starts_with("mut ") => (Span::new(start, start + 4), ""),
        "unused_must_use" => (Span::at(start), "let _ = "),
        "unused_variables" => (
            Span::at(start + if rest.starts_with("mut ") { 4 } else { 0 }),
            "_",
        ),
        "unused_imports" => {
            let statement = piece.code[..start].rfind("use ")?;
            (Span::new(statement, start + rest.find(';')? + 1), "")
        }
        _ => return None,
    };
    piece.code.replace_range(place.range(), new);
    Some(())
}
