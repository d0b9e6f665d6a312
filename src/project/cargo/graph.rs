//! The packages that `cargo test` builds, with the features that cargo's resolver gives them.

use super::{CargoArguments, Member, Workspace};
use crate::project::test_crates::in_code;
use crate::project::{CargoOptions, paths, tool};
use anyhow::Context;
use camino::{Utf8Path, Utf8PathBuf};
use std::collections::{HashMap, HashSet};

pub(in crate::project) struct Graph {
    nodes: Vec<Node>,
}

/// A package with one set of features. It may be built with a second set for build scripts and proc macros.
#[derive(Debug)]
pub(super) struct Node {
    name: String,
    /// For a package on a path.
    dir: Option<Utf8PathBuf>,
    pub features: Vec<String>,
    /// It is one of the command's own packages.
    pub is_tested: bool,
    pub is_dependency: bool,
    pub host: Option<Host>,
    /// Its normal dependencies.
    uses: Vec<usize>,
}

/// What runs a package's code during a build. If both do, the later variant counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::project) enum Host {
    /// A proc macro of the workspace.
    OwnMacro,
    /// A build script, or any other proc macro.
    Other,
}

/// Between a package and its features; no name, version or feature holds it.
const SEPARATOR: &str = " ;; ";
const INDENT: usize = 4;

impl Graph {
    /// Respells the arguments if cargo cannot take them as they are.
    pub fn resolve(
        workspace: &Workspace,
        arguments: &mut CargoArguments,
        options: &CargoOptions,
    ) -> anyhow::Result<Graph> {
        let mut tree = Graph::print(workspace, arguments, options);
        if tree
            .as_ref()
            .is_err_and(|error| error.to_string().contains("is ambiguous"))
        {
            tracing::debug!("a package's name is ambiguous, so the others are excluded instead");
            arguments.avoid_ambiguous_names();
            tree = Graph::print(workspace, arguments, options);
        }
        let tree = tree.context("cargo cannot resolve the dependencies and features")?;
        Ok(Graph::read(&tree, &workspace.members))
    }

    fn print(
        workspace: &Workspace,
        arguments: &CargoArguments,
        options: &CargoOptions,
    ) -> anyhow::Result<String> {
        let mut command = options.command(&workspace.place, "tree");
        command
            .arg("--manifest-path")
            .arg(workspace.root.join("Cargo.toml"))
            .args(arguments.resolving());
        command.args([
            "--edges",
            "normal,build,dev",
            "--charset",
            "ascii",
            "--prefix",
            "indent",
        ]);
        command
            .arg("--format")
            .arg(format!("{{p}}{SEPARATOR}{{f}}"));
        // A quiet cargo prints no tree.
        command.env("CARGO_TERM_QUIET", "false");
        tool::output(&mut command, &[])
    }

    fn read(tree: &str, members: &[Member]) -> Graph {
        let mut nodes: Vec<Node> = Vec::new();
        let mut known = HashMap::new();
        // For each level above the line: its package, and the heading that its dependencies are under.
        let mut above: Vec<(usize, &str)> = Vec::new();
        for line in tree.lines() {
            let entry = line.trim_start_matches(['|', '`', '-', ' ']);
            let depth = (line.len() - entry.len()) / INDENT;
            let entry = entry.trim_end_matches(" (*)");
            let Some((package, features)) = entry.rsplit_once(SEPARATOR) else {
                if let Some((_, heading)) = above.get_mut(depth) {
                    *heading = entry;
                }
                continue;
            };
            let index = *known.entry(entry).or_insert_with(|| {
                nodes.push(Node::new(package, features, members));
                nodes.len() - 1
            });
            above.truncate(depth);
            nodes[index].is_dependency |= depth > 0;
            match above.last() {
                None => nodes[index].is_tested = true,
                Some((_, "[build-dependencies]")) => nodes[index].host = Some(Host::Other),
                Some((_, "[dev-dependencies]")) => {}
                Some(&(user, _)) => nodes[user].uses.push(index),
            }
            above.push((index, ""));
        }
        let mut pending = Vec::from_iter(0..nodes.len());
        while let Some(user) = pending.pop() {
            for used in nodes[user].uses.clone() {
                if nodes[used].host < nodes[user].host {
                    nodes[used].host = nodes[user].host;
                    pending.push(used);
                }
            }
        }
        Graph { nodes }
    }

    /// Takes in the builds of another command.
    pub(super) fn add(&mut self, other: Graph) {
        let first = self.nodes.len();
        self.nodes.extend(other.nodes.into_iter().map(|mut node| {
            node.uses.iter_mut().for_each(|it| *it += first);
            node
        }));
    }

    pub(super) fn builds_of(&self, member: &Member) -> impl Iterator<Item = &Node> {
        self.nodes
            .iter()
            .filter(|node| node.dir.as_ref() == Some(&member.dir))
    }

    /// The names of the packages that no tested package needs without its dev-dependencies.
    pub fn only_for_tests(&self) -> impl Iterator<Item = &str> {
        let mut pending = Vec::from_iter(self.nodes.iter().filter(|it| it.is_tested));
        let (mut needed, mut seen) = (HashSet::new(), HashSet::new());
        while let Some(node) = pending.pop() {
            needed.insert(&node.name);
            let new = node.uses.iter().filter(|&&it| seen.insert(it));
            pending.extend(new.map(|&it| &self.nodes[it]));
        }
        let names = self.nodes.iter().map(|it| &it.name);
        names
            .filter(move |it| !needed.contains(it))
            .map(String::as_str)
    }

    pub fn has(&self, package: &str) -> bool {
        self.nodes
            .iter()
            .any(|it| in_code(&it.name) == in_code(package))
    }

    pub(super) fn has_feature(&self, package: &str, feature: &str) -> bool {
        self.nodes
            .iter()
            .any(|node| node.name == package && node.has(feature))
    }

    /// Whether the default features of a member are on in its own tests.
    pub fn has_defaults(&self, member: &Member) -> bool {
        self.builds_of(member)
            .any(|node| node.is_tested && node.has("default"))
    }
}

impl Node {
    /// `package` reads `name v1.0.0 (proc-macro) (/its/folder)`, where both brackets are optional.
    fn new(package: &str, features: &str, members: &[Member]) -> Node {
        let mut words = package.splitn(3, ' ');
        let name = words.next().unwrap_or_default().to_owned();
        let remarks = words.nth(1).unwrap_or_default();
        let after_macro = remarks.strip_prefix("(proc-macro)");
        let source = after_macro.unwrap_or(remarks).trim_start();
        let source = source
            .strip_prefix('(')
            .and_then(|rest| rest.strip_suffix(')'));
        let dir = source
            .map(Utf8Path::new)
            .filter(|path| path.is_absolute())
            .map(paths::resolved);
        let host = match members.iter().any(|it| Some(&it.dir) == dir.as_ref()) {
            true => Host::OwnMacro,
            false => Host::Other,
        };
        Node {
            name,
            dir,
            features: features.split_terminator(',').map(str::to_owned).collect(),
            is_tested: false,
            is_dependency: false,
            host: after_macro.map(|_| host),
            uses: Vec::new(),
        }
    }

    pub fn has(&self, feature: &str) -> bool {
        self.features.iter().any(|own| own == feature)
    }
}
