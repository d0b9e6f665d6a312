//! `--in-diff` and `--since`: reads the diff and the earlier evidence, and narrows the faults by them.

use super::console;
use super::options::Which;
use super::session::Session;
use super::stored::read_evidence;
use crate::analysis::{self, Affected, Diff};
use crate::change::diff::{FileChange, WorkingTree, changes, changes_from_git};
use crate::evidence::{EVIDENCE_FILE, Evidence, Scope};
use crate::faults::{self, Discovery};
use crate::model::{Text, relative};
use crate::project::git;
use crate::project::read::{decode, hash};
use crate::report::counts;
use anyhow::{Context, Result};
use camino::{Utf8Path, Utf8PathBuf};
use std::collections::HashSet;
use std::io::Read;
use tracing::debug;

#[derive(Default)]
pub struct Narrowing {
    /// A few sentences on what the diff left out.
    pub left_out: Vec<String>,
    /// The evidence that `--earlier` names, or else that of the last whole run.
    pub earlier: Option<Evidence>,
}

/// Keeps the faults that the diff affects, if there is one.
pub fn narrow(
    session: &Session,
    which: &Which,
    out: Option<&Utf8Path>,
    found: &mut Discovery,
) -> Result<Narrowing> {
    let root = &session.project.root;
    let changes = match (&which.in_diff, &which.since) {
        (Some(file), _) => of_file(session, file)?,
        (None, Some(revision)) => since(root, revision)?,
        (None, None) => return Ok(Narrowing::default()),
    };
    let (earlier, others) = earlier_runs(session, which, out)?;
    let diff = Diff {
        changes: &changes,
        project: &session.project,
        config: &session.config,
        config_path: &from_root(root, &session.config.path),
        accepted: &session.accepted()?,
        accepted_path: &from_root(root, &session.accepted_path()),
        rulebook: &faults::rules(&session.project, &session.config)?,
        earlier: &Vec::from_iter(earlier.iter().chain(&others)),
    };
    let (affected, code) = diff.affects(&found.faults);
    let mut ways = affected.iter().copied();
    found.faults.retain_mut(|fault| {
        let way = ways.next().flatten();
        fault.in_changed_code = way == Some(Affected::Code);
        way.is_some()
    });
    found.narrow_branches(|it| code.touches(&it.file, it.span));
    found.exclude_bare_files("the diff affects none of its faults");

    let mut sentences = vec![summary(&affected)];
    if changes.is_empty() {
        // As it is when the command that should have made it failed.
        sentences.push("It is empty.".to_owned());
    } else if diff.earlier.is_empty() {
        sentences.push("There is no earlier evidence to ask which faults a changed test killed; `--earlier DIR` names some.".to_owned());
    }
    let build_files = diff.build_files().join(", ");
    if !build_files.is_empty() {
        sentences.push(format!(
            "Only a whole run shows all that the change to {build_files} does."
        ));
    }
    for sentence in &sentences {
        console::status("Diff", sentence);
    }
    Ok(Narrowing {
        left_out: sentences,
        earlier,
    })
}

/// What new survivors are told from. Evidence that cannot be read only means that none is called new.
pub fn last_whole_run(
    session: &Session,
    at_hand: Option<Evidence>,
    scope: &Scope,
) -> Option<Evidence> {
    let usual = session.last_whole_run().join(EVIDENCE_FILE);
    let evidence = at_hand.or_else(|| read_evidence(&usual).ok());
    let is_alike =
        |it: &Scope| it.packages == scope.packages && it.test_command() == scope.test_command();
    evidence.filter(|it| analysis::has_whole_families(it) && is_alike(&it.scope))
}

fn summary(affected: &[Option<Affected>]) -> String {
    let through = |way| affected.iter().filter(|it| **it == Some(way)).count();
    let parts = counts([
        (through(Affected::Code), "in changed code"),
        (through(Affected::Killers), "with a changed killer"),
        (through(Affected::Settings), "through the config or a rule"),
    ]);
    match (affected.iter().flatten().count(), affected.len()) {
        (0, _) => "The diff affects no fault.".to_owned(),
        (some, all) => format!("The diff affects {some} of {all} faults: {parts}."),
    }
}

/// The evidence that is named, or else that of the last whole run and of any other whole runs in the usual folders.
fn earlier_runs(
    session: &Session,
    which: &Which,
    out: Option<&Utf8Path>,
) -> Result<(Option<Evidence>, Vec<Evidence>)> {
    if let Some(named) = &which.earlier {
        let file = match named.is_dir() {
            true => named.join(EVIDENCE_FILE),
            false => named.clone(),
        };
        let evidence = read_evidence(&file).context("cannot use the earlier evidence")?;
        return Ok((Some(evidence), Vec::new()));
    }
    // The folders mostly hold copies of one file, which is far slower to parse than to hash.
    let mut seen = HashSet::new();
    let mut read = |folder: &Utf8Path| {
        let file = folder.join(EVIDENCE_FILE);
        if !file.exists() || !seen.insert(hash(file.as_ref())) {
            return None;
        }
        let evidence = read_evidence(&file).inspect_err(|it| console::warning(&format!("{it:#}")));
        evidence.ok().filter(analysis::has_whole_families)
    };
    let last = read(&session.last_whole_run());
    let others = [read(&session.full_out()), out.and_then(read)];
    Ok((last, others.into_iter().flatten().collect()))
}

fn of_file(session: &Session, file: &Utf8Path) -> Result<Vec<FileChange>> {
    let (name, mut bytes) = (file.as_str(), Vec::new());
    match name {
        "-" => std::io::stdin().read_to_end(&mut bytes).map(drop),
        _ => std::fs::read(file).map(|all| bytes = all),
    }
    .with_context(|| format!("cannot read the diff `{name}`"))?;
    let root = &session.project.root;
    let repository = git::top_of(root);
    let is_inside = |folder: &&Utf8Path| repository.is_none_or(|top| folder.starts_with(top));
    let starts = repository.into_iter();
    let starts = starts.chain(root.ancestors().take_while(is_inside));
    let mut starts: Vec<Utf8PathBuf> = starts.map(Utf8Path::to_owned).collect();
    starts.extend(Utf8Path::new(".").canonicalize_utf8());
    let tree = WorkingTree {
        root,
        starts: &starts,
        read: &read,
    };
    let text = Text::new(decode(&bytes).0);
    Ok(changes(name, &text, &tree)?)
}

fn since(root: &Utf8Path, revision: &str) -> Result<Vec<FileChange>> {
    let history = git::since(root, revision)?;
    let tree = WorkingTree {
        root,
        starts: std::slice::from_ref(&history.top),
        read: &read,
    };
    let mut changes = changes_from_git(&Text::new(history.diff), &tree)?;
    let untracked = history.untracked.iter().map(|it| history.top.join(it));
    changes.extend(untracked.map(|path| FileChange::added(relative(root, &path))));
    Ok(changes)
}

fn read(path: &Utf8Path) -> Option<String> {
    path.symlink_metadata().ok()?;
    let bytes = path.is_file().then(|| fs_err::read(path));
    let bytes = bytes.and_then(|it| {
        it.inspect_err(|error| debug!(%error, "it counts as empty"))
            .ok()
    });
    Some(String::from_utf8_lossy(&bytes.unwrap_or_default()).into_owned())
}

/// The file need not exist.
fn from_root(root: &Utf8Path, file: &Utf8Path) -> Utf8PathBuf {
    let folder = file.parent().and_then(|it| it.canonicalize_utf8().ok());
    let real = folder.zip(file.file_name()).map(|(at, name)| at.join(name));
    relative(root, real.as_deref().unwrap_or(file))
}
