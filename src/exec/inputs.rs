//! The inputs that the supervisor cannot see by itself.

use super::build_dir::caches;
use super::environment::is_inherited;
use super::folder::Folder;
use super::supervisor::Supervisor;
use super::tree::files_in;
use crate::model::{Input, Reader, resolve};
use camino::{Utf8Path, Utf8PathBuf};
use walkdir::WalkDir;

/// How rustc's dependency files and the output of build scripts name a variable.
const DECLARATIONS: [&str; 3] = [
    "# env-dep:",
    "cargo:rerun-if-env-changed=",
    "cargo::rerun-if-env-changed=",
];

pub fn note_variables(supervisor: &Supervisor, names: Vec<String>, reader: Reader) {
    for name in names.into_iter().filter(|it| is_inherited(it)) {
        supervisor.note(Input::Variable(name), reader);
    }
}

pub fn note_all_variables(supervisor: &Supervisor) {
    let names = std::env::vars_os().filter_map(|(name, _)| name.into_string().ok());
    note_variables(supervisor, names.collect(), Reader::Unseen);
    supervisor.note(Input::VariableNames, Reader::Unseen);
}

pub fn note_all_paths(supervisor: &Supervisor, paths: impl Iterator<Item = Utf8PathBuf>) {
    for path in paths.filter(|it| !supervisor.sources.contains(it)) {
        supervisor.note(Input::Entry(path.clone()), Reader::Unseen);
        supervisor.note(Input::Content(path), Reader::Unseen);
    }
}

/// The variables and files for whose change cargo would build again. A compiler cache may have read the files unseen.
pub fn note_declared(supervisor: &Supervisor, folder: &Folder, root: &Utf8Path) {
    let entries = WalkDir::new(folder.build()).into_iter();
    let entries = entries.filter_entry(|it| !caches::is_cache(it.file_name()));
    let (mut names, copy) = (Vec::new(), folder.tree());
    for path in entries.flatten().map(|it| it.into_path()) {
        let is_of_rustc = path.extension().is_some_and(|it| it == "d");
        if !(is_of_rustc || path.ends_with("output") || path.ends_with("stdout")) {
            continue;
        }
        let text = std::fs::read_to_string(path).unwrap_or_default();
        let declared = |line: &str| {
            let rest = DECLARATIONS.iter().find_map(|it| line.strip_prefix(it))?;
            rest.split('=').next().map(str::to_owned)
        };
        names.extend(text.lines().filter_map(declared));
        let files = files_in(if is_of_rustc { &text } else { "" }).into_iter();
        let own = files.filter_map(|file| supervisor.input_path(&resolve(root, &file), &copy));
        for file in own.filter(|it| !supervisor.sources.contains(it)) {
            supervisor.note(Input::Content(file), Reader::Build);
        }
    }
    note_variables(supervisor, names, Reader::Build);
}
