//! Leaves out dev-dependencies that no test uses, such as a benchmark harness, which can take
//! longer to build than the whole run.

use crate::model::{Compiled, Fault, words};
use crate::project::{Package, Project};
use camino::Utf8PathBuf;
use std::collections::{BTreeMap, HashSet};
use toml::{Table, Value};

/// The manifests that change, by their path from the workspace root.
pub fn pruned_manifests(project: &Project, faults: &[&Fault]) -> BTreeMap<Utf8PathBuf, String> {
    // Doctests may come from a README.
    let read = |package: &Package, name: &str| {
        fs_err::read_to_string(project.root.join(&package.dir).join(name)).ok()
    };
    let tested = || project.packages.iter().filter(|package| package.tested);
    let readmes: Vec<String> = tested()
        .filter_map(|package| read(package, "README.md"))
        .collect();
    let sources = project
        .files
        .iter()
        .filter(|file| file.compiled != Compiled::No)
        .map(|file| file.text.as_str());
    let named = faults
        .iter()
        .filter(|fault| fault.claims.is_some())
        .flat_map(|fault| &fault.edits);
    let texts = sources
        .chain(named.map(|edit| edit.replacement.as_str()))
        .chain(readmes.iter().map(String::as_str));
    let used: HashSet<&str> = texts.flat_map(words).collect();
    if faults
        .iter()
        .flat_map(|fault| &fault.edits)
        .any(|edit| edit.file.ends_with("Cargo.toml"))
    {
        return BTreeMap::new();
    }
    tested()
        .filter_map(|package| {
            Some((
                package.dir.join("Cargo.toml"),
                prune(&read(package, "Cargo.toml")?, &used)?,
            ))
        })
        .collect()
}

/// `None` if every dev-dependency is used.
fn prune(manifest: &str, used: &HashSet<&str>) -> Option<String> {
    let mut manifest: Table = manifest.parse().ok()?;
    let features = manifest
        .get("features")
        .map(Value::to_string)
        .unwrap_or_default();
    let prune_in = |table: &mut Table| {
        let Some(Value::Table(dependencies)) = table.get_mut("dev-dependencies") else {
            return 0;
        };
        let all = dependencies.len();
        dependencies.retain(|name, details| {
            let spellings = [name.replace('-', "_"), name.replace('-', "")];
            spellings.iter().any(|name| used.contains(name.as_str()))
                || features.contains(name)
                || details.get("path").is_some()
        });
        all - dependencies.len()
    };
    let mut pruned = prune_in(&mut manifest);
    if let Some(Value::Table(targets)) = manifest.get_mut("target") {
        pruned += targets
            .iter_mut()
            .filter_map(|(_, target)| target.as_table_mut())
            .map(prune_in)
            .sum::<usize>();
    }
    (pruned > 0).then(|| manifest.to_string())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_dependency_that_nothing_names_goes() {
        let manifest = "[features]\nx = ['extra/y']\n[dev-dependencies]\nbench = '1'\nextra = '1'\nmy-helper = '1'\nnear = { path = 'n' }\n";
        let pruned: Table = prune(manifest, &HashSet::from(["my_helper"]))
            .unwrap()
            .parse()
            .unwrap();
        assert!(pruned["dev-dependencies"].as_table().unwrap().keys().eq([
            "extra",
            "my-helper",
            "near"
        ]));
        assert_eq!(
            prune(manifest, &HashSet::from(["my_helper", "bench"])),
            None
        );
    }
}
