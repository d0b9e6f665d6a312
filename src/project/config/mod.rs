//! Finding and reading `mutants.toml`.

mod cargo_mutants;
mod mistakes;
mod named_files;
mod test_command;

pub(super) use named_files::add_named_files;

use super::{CargoOptions, paths, read};
use crate::model::config::{Config, ConfigFile, TestTool};
use crate::model::{Problems, Text};
use anyhow::{anyhow, bail};
use camino::{Utf8Path, Utf8PathBuf};
use cargo_mutants::Inherited;
use mistakes::problem_at;
use test_command::{TestCommand, Unknown};

const FORMAT: i64 = 1;

/// What the command line adds to the configs, beside cargo's own options.
#[derive(Default)]
pub struct CommandLine<'a> {
    /// Touchstone's config, or that of cargo-mutants.
    pub config: Option<&'a Utf8Path>,
    pub ignores_cargo_mutants: bool,
    pub filters_files: bool,
    pub filters_names: bool,
    pub tool: Option<TestTool>,
    /// For the test command.
    pub cargo_arguments: Vec<String>,
    /// Those after `--`.
    pub last_arguments: &'a [String],
}

/// Reads the given config, or else the one beside the manifest or in the current folder, if any.
///
/// The command line and cargo-mutants' own config are added to it, and to `options`.
pub fn load_config(line: &CommandLine, options: &mut CargoOptions) -> anyhow::Result<ConfigFile> {
    let named = line.config.and_then(Inherited::of_named_file);
    let manifest = options.manifest_path.as_deref();
    let mut file = read_config(line.config.filter(|_| named.is_none()), manifest)?;
    let inherited = match named {
        Some(named) => named?,
        None if line.ignores_cargo_mutants => Inherited::default(),
        None => Inherited::find(manifest_to_judge(&file, manifest)?.as_deref())?,
    };
    inherited.add_to_config(&mut file.config);
    read_test_command(line, &mut file, &inherited, options)?;
    (options.notices).extend(inherited.narrowed_by(line.filters_files, line.filters_names));
    Ok(file)
}

/// The command line comes before `mutants.toml`, and that before the config of cargo-mutants.
fn read_test_command(
    line: &CommandLine,
    file: &mut ConfigFile,
    inherited: &Inherited,
    options: &mut CargoOptions,
) -> anyhow::Result<()> {
    let tests = &file.config.tests;
    let tool = line.tool.or(tests.tool);
    let mut command = TestCommand {
        options,
        nextest: (tool == Some(TestTool::Nextest)).then(Vec::new),
        test_arguments: tests.args.clone(),
    };
    // As for cargo-mutants, `--cargo-test-arg=--` starts the tests' own arguments.
    let mut complaints = command.read(&line.cargo_arguments, Unknown::Mistake);
    complaints.extend(command.read(line.last_arguments, Unknown::ForTests));
    if let Some(complaint) = complaints.first() {
        bail!("{complaint}\nhelp: arguments for the tests themselves go after `-- --`");
    }
    if let Some(complaint) = command.read(&tests.cargo_args, Unknown::Mistake).pop() {
        let problem = mistakes::problem_at_key(&file.path, &file.text, "cargo_args", complaint);
        bail!(Problems(vec![problem]));
    }
    inherited.add_to_options(command.options);
    for (key, words) in [
        ("additional_cargo_args", &inherited.additional_cargo_args),
        (
            "additional_cargo_test_args",
            &inherited.additional_cargo_test_args,
        ),
    ] {
        for complaint in command.read(words, Unknown::Mistake) {
            let notice = format!("{}: in `{key}`, {complaint}", inherited.name);
            command.options.notices.push(notice);
        }
    }
    let (mut nextest, mut arguments) = (command.nextest, command.test_arguments);
    // nextest reads libtest's filters itself.
    if let Some(nextest) = nextest.as_mut().filter(|_| !arguments.is_empty()) {
        nextest.push("--".into());
        nextest.append(&mut arguments);
    }
    let tests = &mut file.config.tests;
    (tests.tool, tests.nextest, tests.args) = (tool, nextest, arguments);
    Ok(())
}

fn read_config(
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
    Ok(ConfigFile { path, text, config })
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
