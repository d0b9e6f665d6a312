//! A throwaway project, and what a command did with it.

use serde_json::Value;
use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use walkdir::WalkDir;

pub const MANIFEST: &str =
    "[package]\nname = \"demo\"\nversion = \"0.0.0\"\nedition = \"2024\"\n\n[workspace]\n";

pub struct Project {
    scratch: tempfile::TempDir,
}

pub struct Run {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Project {
    pub fn with_files(files: &[(&str, &str)]) -> Project {
        let project = Project {
            scratch: tempfile::tempdir().unwrap(),
        };
        for (path, text) in files {
            project.write(path, text);
        }
        project
    }

    /// A package called `demo`.
    pub fn with_lib(source: &str) -> Project {
        Project::with_files(&[("Cargo.toml", MANIFEST), ("src/lib.rs", source)])
    }

    /// A copy of a folder under `tests/`.
    pub fn copy_of(folder: &str) -> Project {
        let source = Path::new(env!("CARGO_MANIFEST_DIR"))
            .join("tests")
            .join(folder);
        let project = Project::with_files(&[]);
        for (path, bytes) in files_under(&source) {
            project.write(path.to_str().unwrap(), bytes);
        }
        #[cfg(unix)]
        for entry in WalkDir::new(&source).into_iter().map(Result::unwrap) {
            if let Ok(to) = entry.path().read_link() {
                let link = entry.path().strip_prefix(&source).unwrap();
                project.link(link.to_str().unwrap(), to);
            }
        }
        project
    }

    pub fn path(&self, path: &str) -> PathBuf {
        self.scratch.path().join("project").join(path)
    }

    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        fs::write(self.path(path), content).unwrap();
    }

    #[cfg(unix)]
    pub fn link(&self, path: &str, to: impl AsRef<Path>) {
        fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        std::os::unix::fs::symlink(to, self.path(path)).unwrap();
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.path(path)).unwrap_or_else(|error| panic!("{path}: {error}"))
    }

    /// `evidence.md` with all its pages.
    pub fn document(&self, out: &str) -> String {
        let pages = files_under(&self.path(out).join("evidence")).into_values();
        let pages = pages.map(|bytes| String::from_utf8(bytes).unwrap());
        self.read(&format!("{out}/evidence.md")) + &String::from_iter(pages)
    }

    pub fn json(&self, path: &str) -> Value {
        serde_json::from_str(&self.read(path)).unwrap()
    }

    /// Every file but cargo's and git's own.
    pub fn files(&self) -> BTreeMap<PathBuf, Vec<u8>> {
        files_under(&self.path(""))
    }

    /// The program, with nothing inherited that would steer it.
    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_cargo-touchstone"));
        let steering = [
            "CARGO_TARGET",
            "CARGO_BUILD",
            "CARGO_MUTANTS_",
            "CARGO_TERM",
            "CLICOLOR",
            "GITHUB_",
            "NEXTEST",
            "RUSTC_W",
            "RUSTFLAGS",
            "TOUCHSTONE_",
        ];
        for (name, _) in std::env::vars()
            .filter(|(name, _)| steering.iter().any(|start| name.starts_with(start)))
        {
            command.env_remove(name);
        }
        command.args(arguments).current_dir(self.path(""));
        command
    }

    pub fn run(&self, arguments: &[&str]) -> Run {
        self.command(arguments).output().unwrap().into()
    }
}

impl From<Output> for Run {
    fn from(output: Output) -> Run {
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Run {
            code: output.status.code(),
            stdout: text(output.stdout),
            stderr: text(output.stderr),
        }
    }
}

impl Run {
    #[track_caller]
    pub fn exits(self, code: i32) -> Run {
        assert_eq!(self.code, Some(code), "{}\n{}", self.stdout, self.stderr);
        self
    }

    /// On standard output or standard error.
    #[track_caller]
    pub fn says(self, words: &str) -> Run {
        let all = format!("{}\n{}", self.stdout, self.stderr);
        assert!(all.contains(words), "no `{words}` in:\n{all}");
        self
    }
}

#[track_caller]
pub fn fault<'a>(evidence: &'a Value, name: &str) -> &'a Value {
    let mut faults = evidence["faults"].as_array().unwrap().iter();
    faults
        .find(|fault| fault["name"] == name)
        .unwrap_or_else(|| panic!("no fault `{name}`"))
}

/// The names of a fault's killers, sorted.
pub fn killers(evidence: &Value, fault: &Value) -> Vec<String> {
    let name = |killer: &Value| {
        evidence["tests"][killer["test"].as_u64().unwrap() as usize]["name"]
            .as_str()
            .unwrap()
            .to_owned()
    };
    let mut names: Vec<String> = fault["killers"]
        .as_array()
        .into_iter()
        .flatten()
        .map(name)
        .collect();
    names.sort();
    names
}

fn files_under(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let is_own = |entry: &walkdir::DirEntry| {
        !["target", ".git", "Cargo.lock"]
            .iter()
            .any(|name| entry.file_name() == *name)
    };
    let entries = WalkDir::new(folder)
        .into_iter()
        .filter_entry(is_own)
        .map(Result::unwrap);
    let files = entries.filter(|entry| entry.file_type().is_file());
    files
        .map(|file| {
            (
                file.path().strip_prefix(folder).unwrap().to_owned(),
                fs::read(file.path()).unwrap(),
            )
        })
        .collect()
}
