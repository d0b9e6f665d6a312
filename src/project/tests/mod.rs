//! The stage as a whole, on small throwaway projects that are never built.

mod config;
mod modules;
mod packages;

use super::{CargoOptions, CommandLine, Project, load, load_config};
use crate::model::Compiled;
use crate::model::config::ConfigFile;
use camino::{Utf8Path, Utf8PathBuf};

struct Tree {
    root: Utf8PathBuf,
    _folder: tempfile::TempDir,
}

impl Tree {
    /// Each file starts with a line `--- PATH`. In a manifest, `@NAME` stands for a `[package]` table.
    fn new(files: &str) -> Tree {
        let folder = tempfile::Builder::new()
            .prefix("a b (c)")
            .tempdir()
            .unwrap();
        let root = Utf8Path::from_path(folder.path())
            .unwrap()
            .canonicalize_utf8()
            .unwrap();
        let tree = Tree {
            root,
            _folder: folder,
        };
        let expand = |line: &str| match line.trim().strip_prefix('@') {
            Some(name) => {
                format!("[package]\nname = '{name}'\nversion = '1.0.0'\nedition = '2021'\n")
            }
            None => format!("{}\n", line.trim()),
        };
        for file in files.split("--- ").skip(1) {
            let (path, text) = file.split_once('\n').unwrap_or((file, ""));
            tree.write(path, text.trim().lines().map(expand).collect::<String>());
        }
        tree
    }

    fn write(&self, path: &str, bytes: impl AsRef<[u8]>) {
        let path = self.root.join(path);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, bytes).unwrap();
    }

    fn load_with(
        &self,
        folder: &str,
        change: impl FnOnce(&mut CargoOptions),
    ) -> anyhow::Result<Project> {
        let manifest = self.root.join(folder).join("Cargo.toml");
        let mut options = CargoOptions {
            manifest_path: Some(manifest),
            offline: true,
            ..CargoOptions::default()
        };
        change(&mut options);
        let config = load_config(&CommandLine::default(), &mut options)?;
        load(&options, &config)
    }

    fn config(&self, named: Option<&camino::Utf8Path>) -> anyhow::Result<ConfigFile> {
        let line = CommandLine {
            config: named,
            ..CommandLine::default()
        };
        let mut options = CargoOptions {
            manifest_path: Some(self.root.join("Cargo.toml")),
            ..CargoOptions::default()
        };
        load_config(&line, &mut options)
    }

    fn load(&self) -> Project {
        self.load_with("", |_| {}).unwrap()
    }

    fn error(&self, folder: &str) -> String {
        let error = self.load_with(folder, |_| {}).unwrap_err();
        format!("{error:#}").replace(&format!("{}/", self.root), "")
    }
}

/// A line for each file: path, role, whether it is compiled, and its modules.
#[track_caller]
fn check_files(project: &Project, expected: &str) {
    let lines = project.files.iter().map(|file| {
        let mut line = format!("{} {:?} {:?}", file.path, file.role, file.compiled);
        for mount in file.mounts.iter().filter(|mount| !mount.module.is_empty()) {
            line += &format!(" {}", mount.module.join("::"));
        }
        line + if file.runs_in_compiler {
            " (in compiler)"
        } else {
            ""
        }
    });
    assert_eq!(
        lines.collect::<Vec<_>>(),
        expected.trim().lines().map(str::trim).collect::<Vec<_>>()
    );
}

/// Each `yes()`, `no()` and `maybe()` in the project's code says whether it is compiled.
#[track_caller]
fn check_marks(project: &Project) {
    let mut seen = 0;
    for file in &project.files {
        for (mark, expected) in [
            ("yes()", Compiled::Yes),
            ("no()", Compiled::No),
            ("maybe()", Compiled::Maybe),
        ] {
            for (offset, _) in file.text.as_str().match_indices(mark) {
                assert_eq!(
                    file.compiled_at(offset),
                    expected,
                    "{}:{}",
                    file.path,
                    file.text.line_of(offset)
                );
                seen += 1;
            }
        }
    }
    assert!(seen > 0);
}
