//! The one door to git: what has changed since a revision.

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
