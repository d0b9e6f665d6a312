//! Finding and reading `mutants.toml`.

mod cargo_mutants;
mod mistakes;
mod named_files;

pub(super) use cargo_mutants::Inherited;
pub(super) use named_files::add_named_files;

use super::{paths, read};
use crate::model::config::{Config, ConfigFile};
use crate::model::{Problems, Text};
use anyhow::{anyhow, bail};
use camino::{Utf8Path, Utf8PathBuf};
use mistakes::problem_at;

const FORMAT: i64 = 1;

/// Reads the given config, or else the one beside the manifest or in the current folder, if any.
///
/// What cargo-mutants' own config says about faults and tests is added to it.
pub fn load_config(
    explicit: Option<&Utf8Path>,
    manifest_path: Option<&Utf8Path>,
) -> anyhow::Result<ConfigFile> {
    let usual = manifest_path.map_or("mutants.toml".into(), |path| {
        path.with_file_name("mutants.toml")
    });
    let given = explicit.unwrap_or(&usual);
    let path = paths::absolute(given)?;
    let text = if explicit.is_none() && path.symlink_metadata().is_err() {
        Text::new("")
    } else {
        read::prose(&path).map_err(|cause| anyhow!("cannot read the config `{given}`: {cause}"))?
    };
    let config = parse(&path, &text)?;
    let mut file = ConfigFile { path, text, config };
    let manifest = manifest_to_judge(&file, manifest_path)?;
    Inherited::find(manifest.as_deref())?.add_to_config(&mut file.config);
    Ok(file)
}

fn parse(path: &Utf8Path, text: &Text) -> Result<Config, Problems> {
    let refuse = |key: &str, message: String, help: &str| {
        Problems(vec![
            mistakes::problem_at_key(path, text, key, message).help(help),
        ])
    };
    // The format comes first: a later one has keys that would only look like mistakes.
    let table: toml::Table = mistakes::deserialize(path, text)?;
    if let Some(format) = table.get("format").and_then(toml::Value::as_integer)
        && format != FORMAT
    {
        let message =
            format!("this config has format {format}, and this Touchstone reads format {FORMAT}");
        return Err(refuse(
            "format",
            message,
            "update Touchstone, or correct `format`",
        ));
    }
    if let Some(problem) = mistakes::excess(path, text, &table) {
        return Err(Problems(vec![problem]));
    }
    let config: Config = mistakes::deserialize(path, text)?;
    if let Some(seconds) = config.tests.timeout
        && !std::time::Duration::try_from_secs_f64(seconds).is_ok_and(|limit| !limit.is_zero())
    {
        let message = format!("a test cannot have {seconds} seconds to run");
        return Err(refuse(
            "timeout",
            message,
            "give `timeout` a number of seconds above 0",
        ));
    }
    Ok(config)
}

/// The config's `target`, unless the user names a manifest elsewhere. With neither, cargo looks from the current folder.
pub(super) fn manifest_to_judge(
    file: &ConfigFile,
    given: Option<&Utf8Path>,
) -> anyhow::Result<Option<Utf8PathBuf>> {
    let folder = paths::folder_of(&file.path);
    let given = given.map(paths::absolute).transpose()?;
    let is_beside = |manifest: &Utf8PathBuf| {
        paths::resolved(paths::folder_of(manifest)) == paths::resolved(folder)
    };
    let Some(target) = file
        .config
        .target
        .as_ref()
        .filter(|_| given.as_ref().is_none_or(is_beside))
    else {
        return Ok(given);
    };
    let mut manifest = folder.join(target);
    if !manifest.ends_with("Cargo.toml") {
        manifest.push("Cargo.toml");
    }
    if !manifest.is_file() {
        let problem = problem_at(file, target.as_str(), format!("there is no `{manifest}`"));
        bail!(Problems(vec![problem.help(
            "`target` is the folder of a package or workspace, relative to this file"
        )]));
    }
    Ok(Some(manifest))
}
