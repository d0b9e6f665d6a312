//! Putting the project together.

use super::cargo::{self, Build, Commands, Graph, Selection, Settings, Toolchain, Workspace};
use super::config;
use super::sources::{Account, ModuleTree};
use super::test_crates::{TestCrates, in_code};
use super::{CargoOptions, Project};
use crate::model::SourceFile;
use crate::model::config::ConfigFile;
use crate::syntax::{SyntaxIndex, start_workers};
use std::collections::BTreeSet;
use std::panic::resume_unwind;

/// Asks cargo about the workspace, and reads its sources and the files that the config names.
pub fn load(options: &CargoOptions, config: &ConfigFile) -> anyhow::Result<Project> {
    start_workers();
    let manifest = config::manifest_to_judge(config, options.manifest_path.as_deref())?;
    let workspace = Workspace::find(manifest.as_deref(), options)?;
    let mut project = rayon::scope(|_| survey(&workspace, options, config))?;
    config::add_named_files(&mut project, config)?;
    let (packages, files) = (project.packages.len(), project.files.len());
    tracing::info!(packages, files, "read the project at `{}`", project.root);
    Ok(project)
}

fn survey(
    workspace: &Workspace,
    options: &CargoOptions,
    config: &ConfigFile,
) -> anyhow::Result<Project> {
    let mut notices = options.notices.clone();
    let selection = Selection::new(workspace, options)?;
    let settings = Settings::at(&workspace.place.folder);
    let syntax = SyntaxIndex::open(&workspace.target_dir);
    let (commands, toolchain, tree) = std::thread::scope(|threads| {
        let commands = threads.spawn(|| Commands::plan(workspace, &selection, options));
        let toolchain = threads.spawn(|| Toolchain::ask(&workspace.place, &settings));
        let tree = ModuleTree::follow(workspace, &syntax);
        (commands.join(), toolchain.join(), tree)
    });
    let Commands { main, apart, graph } = commands.unwrap_or_else(|panic| resume_unwind(panic))?;
    let toolchain = toolchain.unwrap_or_else(|panic| resume_unwind(panic))?;
    notices.extend_from_slice(&main.notices);
    let is_default = |name: &str| name == "default" || name.ends_with("/default");
    let is_asked_for = options.all_features || options.feature_names().any(is_default);
    for member in selection
        .selected
        .iter()
        .map(|&index| &workspace.members[index])
    {
        if options.no_default_features && !is_asked_for && graph.has_defaults(member) {
            notices.push(format!(
                "`{}` keeps its default features when it is built with the rest of the workspace",
                member.name()
            ));
        }
    }

    let profile = options.profile.as_deref().unwrap_or("test");
    let units = Build {
        workspace,
        settings: &settings,
        toolchain: &toolchain,
        graph: &graph,
        profile,
        targets: &options.targets,
    }
    .units();
    let mut files = Account {
        workspace,
        selection: &selection,
        units: &units,
    }
    .files(tree, &mut notices);
    files.sort_by(|one, other| one.path.cmp(&other.path));
    if toolchain.config.is_cross {
        notices.push(format!(
            "the tests are built for {}, which is not this machine's own platform, so every fault is rebuilt",
            toolchain.config.triple
        ));
    }
    if toolchain.config.builds_std {
        notices.push("cargo builds its own standard library, so every fault is rebuilt".into());
    }
    for folder in settings.overrides() {
        if let Ok(folder) = folder.strip_prefix(&workspace.root) {
            notices.push(format!(
                "`paths` in cargo's config leads to `{folder}` in your own files, where it has no faults in it; use `[patch]`"
            ));
        }
    }
    let configured = &config.config.tests.assertion_crates;
    for name in configured.iter().filter(|it| !graph.has(it)) {
        notices.push(format!("`assertion_crates` names `{name}`, which is not among the packages that the tests are built from"));
    }
    notices.dedup();
    Ok(Project {
        root: workspace.root.clone(),
        target_dir: workspace.target_dir.clone(),
        build_dir: workspace.build_dir.clone(),
        packages: workspace.packages(&selection),
        outside_packages: cargo::outside_packages(workspace, &settings),
        cargo_arguments: main.for_cargo_test(options),
        apart,
        cargo_config: toolchain.config,
        toolchain: toolchain.version,
        test_crates: test_crates(workspace, &graph, configured, &files),
        aliases: Default::default(),
        files,
        specs: Vec::new(),
        searched: Vec::new(),
        patches: Vec::new(),
        notices,
        syntax: syntax.into(),
    })
}

fn test_crates(
    workspace: &Workspace,
    graph: &Graph,
    configured: &[String],
    files: &[SourceFile],
) -> TestCrates {
    let names = graph
        .only_for_tests()
        .chain(configured.iter().map(String::as_str));
    let all = BTreeSet::from_iter(names.map(in_code));
    let direct = workspace
        .members
        .iter()
        .flat_map(|it| &it.about.dependencies);
    let direct = direct.filter(|it| all.contains(&in_code(&it.name)));
    let named = direct
        .map(|it| it.rename.as_ref().unwrap_or(&it.name))
        .chain(configured);
    let named = named.map(|it| in_code(it)).collect();
    TestCrates::new(all, named, files)
}
