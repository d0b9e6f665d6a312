//! Sources that are also compiled in as text, where no switch could show a fault.

use crate::model::{Compiled, Role, SourceFile};
use crate::project::cargo::Workspace;
use crate::project::paths;
use camino::Utf8PathBuf;
use regex::Regex;
use std::collections::HashSet;
use std::sync::LazyLock;

pub(super) fn mark(workspace: &Workspace, files: &mut [SourceFile], notices: &mut Vec<String>) {
    let compiled = files.iter().filter(|file| file.compiled != Compiled::No);
    let quoted: HashSet<_> = compiled
        .flat_map(|file| quoted_by(workspace, file))
        .collect();
    for file in files.iter_mut() {
        if file.role == Role::Code && file.compiled != Compiled::No && quoted.contains(&file.path) {
            (file.runs_in_compiler, file.is_in_macro) = (true, false);
            notices.push(format!(
                "`{}` is also included as text, so its faults are rebuilt one by one",
                file.path
            ));
        }
    }
}

fn quoted_by(workspace: &Workspace, file: &SourceFile) -> Vec<Utf8PathBuf> {
    static INCLUDE: LazyLock<Regex> = LazyLock::new(|| {
        let in_package = r#"(concat!\(\s*env!\("CARGO_MANIFEST_DIR"\)\s*,\s*)?"#;
        let call = format!(r#"include_(?:str|bytes)!\(\s*{in_package}"/?([^"]*\.rs)""#);
        Regex::new(&call).expect("a valid pattern")
    });
    let text = file.text.as_str();
    if !text.contains("include_") {
        return Vec::new();
    }
    let path = workspace.root.join(&file.path);
    let mut members = workspace.members.iter();
    let package = members.find(|member| Some(member.name()) == file.package.as_deref());
    let quoted = |call: regex::Captures| {
        let start = match call.get(1) {
            Some(_) => &package?.dir,
            None => paths::folder_of(&path),
        };
        let real = paths::resolved(&start.join(&call[2]));
        Some(paths::relative(&workspace.root, &real))
    };
    INCLUDE.captures_iter(text).filter_map(quoted).collect()
}
