//! A project made of a few texts, for tests.

use crate::model::Role;
use crate::project::{Package, Project, Target};
use crate::syntax::sample_file;

/// The package `demo`. Files that are not Rust are data, and each file under `tests/` is a target.
pub fn project(files: &[(&str, &str)]) -> Project {
    let mut files: Vec<_> = files
        .iter()
        .map(|(path, text)| sample_file(path, text))
        .collect();
    files.sort_by(|a, b| a.path.cmp(&b.path));
    let mut targets = Vec::new();
    for file in &mut files {
        if file.path.extension() != Some("rs") {
            file.role = Role::Data;
        } else if file.mounts[0].module.is_empty() {
            targets.push(Target {
                name: file.mounts[0].target.clone(),
                kind: if file.role == Role::Test {
                    "test"
                } else {
                    "lib"
                }
                .to_owned(),
                source: file.path.clone(),
                harness: true,
                described: Default::default(),
            });
        }
    }
    let package = Package {
        name: "demo".to_owned(),
        id: String::new(),
        dir: "".into(),
        selected: true,
        tested: true,
        is_dylib: false,
        targets,
    };
    Project {
        root: "/repository/demo".into(),
        target_dir: "/repository/demo/target".into(),
        build_dir: "/repository/demo/target".into(),
        packages: vec![package],
        outside_packages: Vec::new(),
        cargo_arguments: Vec::new(),
        apart: Vec::new(),
        cargo_config: Default::default(),
        aliases: Default::default(),
        test_crates: Default::default(),
        toolchain: String::new(),
        files,
        specs: Vec::new(),
        searched: Vec::new(),
        patches: Vec::new(),
        syntax: Default::default(),
        notices: Vec::new(),
    }
}
