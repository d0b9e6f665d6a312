//! Tests that hold the manual to the program.

mod commands;
mod generated;
mod links;

use camino::{Utf8Path, Utf8PathBuf};

fn root() -> &'static Utf8Path {
    Utf8Path::new(env!("CARGO_MANIFEST_DIR"))
}

/// The path and text of each file with this extension that people write for readers.
fn pages(extension: &str) -> Vec<(Utf8PathBuf, String)> {
    let places = ["README.md", "docs", "specs", "target-crate/README.md"];
    let entries = places
        .iter()
        .flat_map(|place| walkdir::WalkDir::new(root().join(place)));
    let paths = entries.map(|entry| Utf8PathBuf::try_from(entry.unwrap().into_path()).unwrap());
    paths
        .filter(|path| path.extension() == Some(extension))
        .map(|path| (path.clone(), fs_err::read_to_string(path).unwrap()))
        .collect()
}
