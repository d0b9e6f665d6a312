//! The one door to git: where a repository lies, and what has changed since a revision.

use super::tool;
use anyhow::{Context, Result, anyhow};
use camino::{Utf8Path, Utf8PathBuf};
use std::process::Command;

/// Each overrides a setting with which a user could make the diff unreadable or incomplete.
const PLAIN_DIFF: [&str; 10] = [
    "diff",
    "--no-color",
    "--no-ext-diff",
    "--no-textconv",
    "--no-relative",
    "--submodule=short",
    "--find-renames",
    "--unified=0",
    "--src-prefix=a/",
    "--dst-prefix=b/",
];

pub struct History {
    /// The repository's root, where all paths start.
    pub top: Utf8PathBuf,
    /// From the merge base to the working tree.
    pub diff: String,
    pub untracked: Vec<String>,
}

/// The root of the repository that holds a folder. It needs no git.
pub fn top_of(folder: &Utf8Path) -> Option<&Utf8Path> {
    folder.ancestors().find(|it| it.join(".git").exists())
}

/// It is found as gitrepository-layout(5) has it, so that a project needs no git.
#[derive(Clone, Debug)]
pub struct Repository {
    pub top: Utf8PathBuf,
    /// Git's own folder, then the one that it shares with other work trees.
    pub folders: [Utf8PathBuf; 2],
}

impl Repository {
    pub fn around(folder: &Utf8Path) -> Option<Repository> {
        let top = top_of(folder)?;
        let follow = |start: &Utf8Path, file: &str, key: &str| {
            let text = std::fs::read_to_string(start.join(file)).ok()?;
            let path = text.strip_prefix(key)?.trim_end_matches(['\r', '\n']);
            start.join(path).canonicalize_utf8().ok()
        };
        let own = follow(top, ".git", "gitdir: ").unwrap_or_else(|| top.join(".git"));
        let common = follow(&own, "commondir", "").unwrap_or_else(|| own.clone());
        Some(Repository {
            top: top.to_owned(),
            folders: [own, common],
        })
    }

    /// Where git really keeps what a path in `.git` names.
    pub fn original_of(&self, path: &Utf8Path) -> Option<Utf8PathBuf> {
        let below = path.strip_prefix(self.top.join(".git")).ok()?;
        let [own, common] = self.folders.each_ref().map(|it| it.join(below));
        Some(if own.exists() { own } else { common })
    }
}

pub fn since(folder: &Utf8Path, revision: &str) -> Result<History> {
    let top = git(folder, &["rev-parse", "--show-toplevel"])
        .context("`--since` needs a git repository; `--in-diff FILE` does not")?;
    let top = Utf8Path::new(top.trim_end_matches(['\r', '\n'])).canonicalize_utf8()?;
    let base = git(&top, &["merge-base", "--end-of-options", revision, "HEAD"]).map_err(|error| {
        anyhow!("cannot find where HEAD parted from `{revision}`: {error}\nhelp: check the name; in a shallow clone, fetch more history first")
    })?;
    let diff = git(&top, &[&PLAIN_DIFF[..], &[base.trim(), "--"]].concat())?;
    let untracked = git(&top, &["ls-files", "--others", "--exclude-standard", "-z"])?;
    let untracked = untracked.split_terminator('\0').map(str::to_owned);
    Ok(History {
        top,
        diff,
        untracked: untracked.collect(),
    })
}

fn git(folder: &Utf8Path, arguments: &[&str]) -> Result<String> {
    let mut command = Command::new("git");
    command.args(arguments).current_dir(folder);
    // Otherwise a diff may rewrite the index, and get in the way of the user's own git.
    tool::output(command.env("GIT_OPTIONAL_LOCKS", "0"), &[])
}
