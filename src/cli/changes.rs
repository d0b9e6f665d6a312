//! `--in-diff` and `--since`: reads the diff and the earlier evidence, and narrows the faults by them.

use super::console;
use super::draft::Draft;
use super::options::Which;
use super::session::Session;
use super::stored::read_evidence;
use crate::analysis::{self, Affected, Diff};
use crate::change::diff::{FileChange, WorkingTree, changes, changes_from_git};
use crate::evidence::{EVIDENCE_FILE, Evidence, Scope};
use crate::faults::{self, Discovery};
use crate::model::{Text, relative};
use crate::project::git;
use crate::project::read::decode;
use crate::report::counts;
use anyhow::{Context, Result};
use camino::{Utf8Path, Utf8PathBuf};
use std::io::Read;
use tracing::debug;

/// Keeps the faults that the diff affects, if there is one, and tells what was left out.
pub fn narrow(
    session: &Session,
    which: &Which,
    out: Option<&Utf8Path>,
    found: &mut Discovery,
) -> Result<Vec<String>> {
    let root = &session.project.root;
    let changes = match (&which.in_diff, &which.since) {
        (Some(file), _) => of_file(session, file)?,
        (None, Some(revision)) => since(root, revision)?,
        (None, None) => return Ok(Vec::new()),
    };
    let earlier = earlier(session, which, out)?;
    let diff = Diff {
        changes: &changes,
        project: &session.project,
        config: &session.config,
        config_path: &from_root(root, &session.config.path),
        accepted: &session.accepted()?,
        accepted_path: &from_root(root, &session.accepted_path()),
        rulebook: &faults::rules(&session.project, &session.config)?,
        earlier: &earlier,
    };
    let (reach, code) = diff.reach(&found.faults);
    let mut ways = reach.iter().copied();
    found.faults.retain_mut(|fault| {
        let way = ways.next().flatten();
        fault.in_changed_code = way == Some(Affected::Code);
        way.is_some()
    });
    found.narrow_branches(|it| code.touches(&it.file, it.span));
    found.exclude_bare_files("the diff affects none of its faults");

    let mut sentences = vec![summary(&reach)];
    if changes.is_empty() {
        // As it is when the command that should have made it failed.
        sentences.push("It is empty.".to_owned());
    } else if earlier.is_empty() {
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
    Ok(sentences)
}

/// Keeps a whole run's evidence for later diffs, whose own evidence may take its place.
pub fn remember(session: &Session, evidence: &Evidence, folder: &Utf8Path) -> Result<()> {
    if analysis::has_whole_families(evidence) {
        let kept = session.last_whole_run();
        let mut written = fs_err::File::open(folder.join(EVIDENCE_FILE))?;
        Draft::new(&kept, EVIDENCE_FILE, |file| {
            Ok(std::io::copy(&mut written, file).map(drop)?)
        })?
        .commit()?;
    }
    Ok(())
}

/// What new survivors are told from. Evidence that cannot be read only means that none is called new.
pub fn last_whole_run(session: &Session, which: &Which, scope: &Scope) -> Option<Evidence> {
    let usual = session.last_whole_run().join(EVIDENCE_FILE);
    let evidence = read_evidence(&named_earlier(which).unwrap_or(usual)).ok();
    let is_alike =
        |it: &Scope| it.packages == scope.packages && it.test_command() == scope.test_command();
    evidence.filter(|it| analysis::has_whole_families(it) && is_alike(&it.scope))
}

fn named_earlier(which: &Which) -> Option<Utf8PathBuf> {
    which.earlier.as_ref().map(|named| match named.is_dir() {
        true => named.join(EVIDENCE_FILE),
        false => named.clone(),
    })
}

fn summary(reach: &[Option<Affected>]) -> String {
    let through = |way| reach.iter().filter(|it| **it == Some(way)).count();
    let parts = counts([
        (through(Affected::Code), "in changed code"),
        (through(Affected::Killers), "with a changed killer"),
        (through(Affected::Settings), "through the config or a rule"),
    ]);
    match (reach.iter().flatten().count(), reach.len()) {
        (0, _) => "The diff affects no fault.".to_owned(),
        (some, all) => format!("The diff affects {some} of {all} faults: {parts}."),
    }
}

fn earlier(session: &Session, which: &Which, out: Option<&Utf8Path>) -> Result<Vec<Evidence>> {
    if let Some(file) = named_earlier(which) {
        let evidence = read_evidence(&file).context("cannot use the earlier evidence")?;
        return Ok(vec![evidence]);
    }
    let usual = [session.full_out(), session.last_whole_run()];
    let files = usual.iter().map(Utf8PathBuf::as_path).chain(out);
    let files = files.map(|folder| folder.join(EVIDENCE_FILE));
    let mut found = Vec::new();
    for file in files.filter(|file| file.exists()) {
        match read_evidence(&file) {
            Ok(evidence) => found.extend(Some(evidence).filter(analysis::has_whole_families)),
            Err(error) => console::warning(&format!("{error:#}")),
        }
    }
    Ok(found)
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
