//! Gives the copy a repository of its own, so that git sees the tree under test.

use crate::exec::{folder, platform};
use crate::project::git::Repository;
use anyhow::Result;
use camino::Utf8Path;
use std::io::Write;
use walkdir::{DirEntry, WalkDir};

/// These are bulky, run the user's programs, or lead back to the user's own repository.
const LEFT_OUT: [&str; 8] = [
    "objects",
    "lfs",
    "modules",
    "worktrees",
    "hooks",
    "commondir",
    "gitdir",
    "index.lock",
];

/// It borrows the user's objects, and writes new ones into a folder of its own.
pub fn mirror(repository: &Repository, copy: &Utf8Path) -> Result<()> {
    folder::make_empty(copy)?;
    let [own, common] = &repository.folders;
    let is_wanted =
        |it: &DirEntry| it.depth() != 1 || !LEFT_OUT.iter().any(|name| it.file_name() == *name);
    for from in [common].into_iter().chain((own != common).then_some(own)) {
        for entry in WalkDir::new(from)
            .into_iter()
            .filter_entry(is_wanted)
            .flatten()
        {
            let twin = copy.as_std_path().join(entry.path().strip_prefix(from)?);
            if entry.file_type().is_dir() {
                fs_err::create_dir_all(twin)?;
            } else if let Some(found) = entry.path().metadata().ok().filter(|it| it.is_file())
                // The user's own git may remove a file meanwhile.
                && fs_err::copy(entry.path(), &twin).is_ok()
            {
                // A build script that watches it then runs again only when the original changes.
                platform::set_modified(&twin, found.modified()?)?;
            }
        }
    }
    fs_err::create_dir_all(copy.join("objects/info"))?;
    let objects = common.join("objects");
    fs_err::write(copy.join("objects/info/alternates"), format!("{objects}\n"))?;
    // The config of a submodule names the user's work tree, and the last value of a key holds.
    let mut options = fs_err::OpenOptions::new();
    let mut config = options
        .create(true)
        .append(true)
        .open(copy.join("config"))?;
    Ok(config.write_all(b"\n[core]\n\tbare = false\n\tworktree = ..\n")?)
}
