//! The files that a config names: specs, patches, and what its faults edit.

use super::problem_at;
use crate::model::config::ConfigFile;
use crate::model::{Compiled, Document, Problem, Problems, Role, SourceFile, Text};
use crate::project::{Project, diff, paths, read};
use camino::{Utf8Path, Utf8PathBuf};
use globset::GlobBuilder;
use std::collections::BTreeSet;
use walkdir::WalkDir;

pub(in crate::project) fn add_named_files(
    project: &mut Project,
    file: &ConfigFile,
) -> Result<(), Problems> {
    let folder = paths::resolved(paths::folder_of(&file.path));
    let mut files = NamedFiles {
        project,
        file,
        folder,
        problems: Vec::new(),
    };
    if let Some(out) = file.config.out.as_ref().filter(|out| out.is_relative()) {
        files.within_bounds(&files.folder.join(out), out.as_str());
    }
    for fault in &file.config.fault {
        fault
            .files()
            .iter()
            .for_each(|path| files.edited_file(path, path));
        fault.patch_file().iter().for_each(|path| files.patch(path));
    }
    if let Some(specs) = &file.config.specs {
        let (left_out, listed, searched) = (
            files.glob(&specs.exclude),
            files.glob(&specs.files),
            files.glob(&specs.search),
        );
        files.specs(&listed - &left_out);
        files.searched(&(&searched - &listed) - &left_out);
    }
    files.problems.dedup();
    Problems(files.problems).or(())
}

struct NamedFiles<'a> {
    project: &'a mut Project,
    file: &'a ConfigFile,
    /// The config's own, with no symlinks.
    folder: Utf8PathBuf,
    problems: Vec<Problem>,
}

impl NamedFiles<'_> {
    /// `written` is the string in the config that is to blame.
    fn refuse(&mut self, written: &str, message: String, help: &str) {
        self.problems
            .push(problem_at(self.file, written, message).help(help));
    }

    /// The real path of something in the workspace, or in the config's folder where that lies elsewhere.
    fn within_bounds(&mut self, path: &Utf8Path, written: &str) -> Option<Utf8PathBuf> {
        let real = paths::resolved(path);
        if real.starts_with(&self.project.root) || real.starts_with(&self.folder) {
            return Some(real);
        }
        let message = format!("`{written}` leads outside the workspace, to `{real}`");
        self.refuse(written, message, "name a place inside the workspace");
        None
    }

    /// A file that does not exist is left to the fault's anchor, which knows the nearest names.
    fn edited_file(&mut self, name: &str, written: &str) {
        let real = paths::resolved(&self.project.root.join(name));
        let path = paths::relative(&self.project.root, &real);
        let place = self
            .project
            .files
            .binary_search_by(|file| file.path.cmp(&path));
        let is_mounted = place.is_ok_and(|index| !self.project.files[index].mounts.is_empty());
        if !is_mounted && !real.starts_with(&self.project.root) {
            let message = format!("`{name}` leads outside the workspace, to `{real}`");
            return self.refuse(
                written,
                message,
                "a fault may edit files in the workspace, and modules of its packages",
            );
        }
        if let (Err(index), true) = (place, real.exists()) {
            match read::exact(&real) {
                Ok(text) => {
                    let data = data_file(self.project, path.clone(), text);
                    self.project.files.insert(index, data);
                }
                Err(cause) => {
                    return self.refuse(
                        written,
                        format!("cannot read `{name}`: {cause}"),
                        "a fault edits a text file",
                    );
                }
            }
        }
        let spelled = paths::tidy(name);
        if real.exists() && path != spelled {
            self.project.aliases.insert(spelled, path);
        }
    }

    fn patch(&mut self, written: &str) {
        if self
            .project
            .patches
            .iter()
            .any(|patch| patch.path == written)
        {
            return;
        }
        let Some(real) = self.within_bounds(&self.folder.join(written), written) else {
            return;
        };
        match read::prose(&real) {
            Ok(text) => {
                // A malformed patch is left to its fault, which shows the line.
                for file in diff::files(&text).unwrap_or_default() {
                    let root = &self.project.root;
                    let readings = diff::readings(root, &file.path);
                    let there = readings.iter().find(|path| root.join(path).exists());
                    if let Some(path) = there.or(readings.first()) {
                        self.edited_file(path.as_str(), written);
                    }
                }
                self.project.patches.push(Document {
                    path: written.into(),
                    text,
                });
            }
            Err(cause) => self.refuse(
                written,
                format!("cannot read the patch `{written}`: {cause}"),
                "`patch` is relative to this file",
            ),
        }
    }

    fn specs(&mut self, found: BTreeSet<Utf8PathBuf>) {
        for real in found {
            let path = paths::relative(&self.project.root, &real);
            match read::prose(&real) {
                Ok(text) => self.project.specs.push(Document { path, text }),
                Err(cause) => self.problems.push(Problem::new(format!(
                    "cannot read the spec `{path}`: {cause}"
                ))),
            }
        }
    }

    fn searched(&mut self, found: BTreeSet<Utf8PathBuf>) {
        for real in found {
            let path = paths::relative(&self.project.root, &real);
            match read::prose(&real) {
                Ok(text) => self.project.searched.push(Document { path, text }),
                Err(cause) => self
                    .project
                    .notices
                    .push(format!("`{path}` is not searched for rules: {cause}")),
            }
        }
    }

    /// The real paths of the files that any of the globs matches.
    fn glob(&mut self, globs: &[String]) -> BTreeSet<Utf8PathBuf> {
        let mut found = BTreeSet::new();
        for glob in globs {
            let parts: Vec<&str> = glob.split('/').collect();
            let plain = parts
                .iter()
                .take_while(|part| !part.contains(['*', '?', '[', '{', '\\']))
                .count();
            let Some(base) = self.within_bounds(&self.folder.join(parts[..plain].join("/")), glob)
            else {
                continue;
            };
            match matching(&base, &parts[plain..].join("/"), &self.project.target_dir) {
                Ok(files) if !files.is_empty() => found.extend(
                    files
                        .iter()
                        .filter_map(|path| self.within_bounds(path, glob)),
                ),
                Ok(_) => self.refuse(
                    glob,
                    format!("`{glob}` matches no file"),
                    "globs are relative to this file, and `**/` stands for any folders",
                ),
                Err(cause) => self.refuse(
                    glob,
                    format!("cannot look for `{glob}`: {cause}"),
                    "correct the glob",
                ),
            }
        }
        found
    }
}

fn matching(
    base: &Utf8Path,
    glob: &str,
    target_dir: &Utf8Path,
) -> anyhow::Result<Vec<Utf8PathBuf>> {
    if glob.is_empty() || !base.is_dir() {
        return Ok((glob.is_empty() && base.is_file())
            .then(|| base.to_owned())
            .into_iter()
            .collect());
    }
    let matcher = GlobBuilder::new(glob)
        .literal_separator(true)
        .build()?
        .compile_matcher();
    let depth = if glob.contains("**") {
        usize::MAX
    } else {
        glob.split('/').count()
    };
    let walk = WalkDir::new(base)
        .min_depth(1)
        .max_depth(depth)
        .follow_links(true)
        .into_iter();
    let mut found = Vec::new();
    for entry in walk.filter_entry(|entry| {
        !entry.file_type().is_dir() || !paths::is_tool_folder(entry.path(), target_dir)
    }) {
        let path = match entry {
            Ok(entry) => entry.into_path(),
            Err(error) if error.loop_ancestor().is_some() => continue,
            // A dangling link is reported when it is read, if it is wanted at all.
            Err(error) => match error.path().filter(|path| path.is_symlink()) {
                Some(link) => link.to_owned(),
                None => return Err(error.into()),
            },
        };
        if !path.is_dir() && matcher.is_match(path.strip_prefix(base)?) {
            found.push(path.try_into()?);
        }
    }
    Ok(found)
}

fn data_file(project: &Project, path: Utf8PathBuf, text: Text) -> SourceFile {
    let around = project
        .packages
        .iter()
        .filter(|package| path.starts_with(&package.dir));
    let owner = around.max_by_key(|package| package.dir.as_str().len());
    SourceFile {
        package: owner.map(|package| package.name.clone()),
        selected: owner.is_some_and(|package| package.selected),
        path,
        text,
        role: Role::Data,
        edition: 2024,
        // Any build or test may read it.
        compiled: Compiled::Yes,
        runs_in_compiler: false,
        is_in_macro: false,
        mounts: Vec::new(),
        regions: Vec::new(),
        items: Vec::new(),
        bodies: Default::default(),
    }
}
