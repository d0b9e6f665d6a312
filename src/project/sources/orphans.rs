//! The `.rs` files of a member that no module leads to.

use super::modules::ModuleTree;
use super::read_file::ReadFile;
use crate::model::{Role, SourceFile};
use crate::project::cargo::{Selection, Workspace};
use crate::project::paths;
use camino::Utf8PathBuf;
use rayon::prelude::*;
use std::collections::BTreeMap;
use walkdir::WalkDir;

pub(super) fn orphans(
    workspace: &Workspace,
    selection: &Selection,
    tree: &ModuleTree,
    notices: &mut Vec<String>,
) -> Vec<SourceFile> {
    let mut owners = BTreeMap::new();
    for (index, member) in workspace.members.iter().enumerate() {
        for path in rust_files(workspace, &member.dir, notices) {
            let real = paths::resolved(&path);
            if !tree.files.contains_key(&real) {
                let is_inside = real.starts_with(&workspace.root);
                owners
                    .entry(if is_inside { real } else { path })
                    .or_insert((index, is_inside));
            }
        }
    }
    let orphan = |(path, (index, is_inside)): (Utf8PathBuf, (usize, bool))| {
        let member = &workspace.members[index];
        // A link out of the workspace is listed, but what it leads to is none of the project's.
        let source = if is_inside {
            ReadFile::read(&path, member.edition(), &Default::default())
        } else {
            ReadFile::unread(member.edition())
        };
        SourceFile {
            role: Role::Orphan,
            package: Some(member.name().to_owned()),
            selected: selection.selected.contains(&index),
            ..source.into_file(paths::relative(&workspace.root, &path), &[])
        }
    };
    owners.into_par_iter().map(orphan).collect()
}

fn rust_files(
    workspace: &Workspace,
    folder: &Utf8PathBuf,
    notices: &mut Vec<String>,
) -> Vec<Utf8PathBuf> {
    let belongs = |entry: &walkdir::DirEntry| {
        let is_foreign = || {
            paths::is_tool_folder(entry.path(), &workspace.target_dir)
                || entry.path().join("Cargo.toml").exists()
        };
        entry.depth() == 0 || !entry.file_type().is_dir() || !is_foreign()
    };
    let mut found = Vec::new();
    for entry in WalkDir::new(folder).into_iter().filter_entry(belongs) {
        match entry.map(walkdir::DirEntry::into_path) {
            Ok(path) if path.extension().is_none_or(|end| end != "rs") || path.is_dir() => {}
            Ok(path) => match Utf8PathBuf::from_path_buf(path) {
                Ok(path) => found.push(path),
                Err(path) => notices.push(format!(
                    "`{}` is not in the account of files: its name is not UTF-8",
                    path.display()
                )),
            },
            Err(error) => notices.push(format!(
                "the account of files may lack some orphans: {error}"
            )),
        }
    }
    found
}
