//! `init`: a first `mutants.toml`, whose examples come from the project's own code.

use super::options::Where;
use super::output::shown;
use super::session::Session;
use super::{Exit, console};
use crate::faults;
use crate::model::{Fault, Form};
use crate::project::Project;
use anyhow::{Context, Result, bail};
use camino::{Utf8Path, Utf8PathBuf};
use itertools::Itertools;
use std::io::Write;

const SPEC_FOLDERS: [&str; 4] = ["specs", "spec", "docs/specs", "docs/spec"];

pub fn init(place: &Where) -> Result<Exit> {
    let session = Session::load(&Where {
        config: None,
        ..place.clone()
    })?;
    let project = &session.project;
    let path = place.config.clone().unwrap_or_else(|| usual_path(&session));
    if path.symlink_metadata().is_ok() {
        bail!(
            "`{path}` is there already\nhelp: `cargo touchstone check` checks it; to start again, remove it first"
        );
    }
    let folder = camino::absolute_utf8(&path)?.with_file_name("");
    let folder = (folder.canonicalize_utf8()).with_context(|| format!("cannot write `{path}`"))?;
    let found = faults::discover(project, &session.config, None)?;
    let text = template(project, &folder, &found.faults);
    fs_err::File::create_new(&path)?.write_all(text.as_bytes())?;
    console::status("Created", shown(&path).as_str());
    Ok(Exit::Holds)
}

/// Where a run from here would look, unless that is some folder inside a package.
fn usual_path(session: &Session) -> Utf8PathBuf {
    let path = &session.config.path;
    if path.exists() || path.with_file_name("Cargo.toml").exists() {
        path.clone()
    } else {
        session.project.root.join("mutants.toml")
    }
}

fn template(project: &Project, folder: &Utf8Path, faults: &[Fault]) -> String {
    let quoted = |text: &str| toml::Value::from(text).to_string();
    let target = pathdiff::diff_utf8_paths(&project.root, folder)
        .filter(|_| !folder.join("Cargo.toml").exists())
        .map_or(String::new(), |root| {
            format!("target = {}\n", quoted(root.as_str()))
        });
    let families = faults::catalogue().iter().map(|it| it.name).join(", ");
    let named = named_example(project, faults);
    let specs = specs_example(folder);
    format!(
        r#"# Settings for `cargo touchstone`. Remove the `# ` before those that you want.
format = 1
{target}
# Keep the evidence beside the code, so that evidence.md can be committed.
# out = "reports"

[generate]
# The families are `named`, and these, each of which `cargo touchstone explain` describes:
# {families}.
# families = ["named", "classic"]
# exclude_files = ["src/generated/**"]

[tests]
# Tests that cannot run here, by the end of their path.
# skip = ["online::*"]

[gate]
# A floor on the percentage of faults caught. With none, every survivor that is not accepted fails.
# min_score = 90
{named}{specs}"#
    )
}

/// The project's first operator swap that fits on a few lines.
fn named_example(project: &Project, faults: &[Fault]) -> String {
    let judged = faults.iter().filter(|fault| fault.needs_judging());
    let swaps = judged.filter(|fault| matches!(fault.form, Form::Operator { .. }));
    let mut tables = swaps.map(|fault| faults::as_named(project, fault));
    let Some(table) = tables.find(|table| table.lines().count() <= 6) else {
        return String::new();
    };
    let lines: String = table.lines().map(|line| format!("# {line}\n")).collect();
    format!("\n# A bug of your own choosing, which some test must always catch.\n{lines}")
}

fn specs_example(folder: &Utf8Path) -> String {
    let found = SPEC_FOLDERS.iter().find(|name| folder.join(name).is_dir());
    found.map_or(String::new(), |name| {
        format!("\n# Numbered rules, each of which must then be enforced.\n# [specs]\n# files = [\"{name}/**/*.md\"]\n")
    })
}
