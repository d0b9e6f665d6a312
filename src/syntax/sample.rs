//! A source file made of one text, for tests.

use super::{CfgSet, IndexedFile};
use crate::model::{Compiled, Mount, Role, SourceFile, Text};

/// A file of the library `demo`, built on Linux with no features. A path under `tests/` makes it a test.
pub fn sample_file(path: &str, text: &str) -> SourceFile {
    let text = Text::new(text);
    let plain = CfgSet::from_lines("unix\ndebug_assertions\ntarget_os=\"linux\"");
    let testing = plain.clone().with("test", None);
    let (role, indexed) = match IndexedFile::of(&text, 2024) {
        Ok(indexed) if path.starts_with("tests/") => (Role::Test, indexed),
        Ok(indexed) => (Role::Code, indexed),
        Err(cause) => (Role::Unparsed(cause), IndexedFile::default()),
    };
    let inside = path
        .strip_prefix("src/")
        .and_then(|rest| rest.strip_suffix(".rs"));
    let module = inside.into_iter().flat_map(|rest| rest.split('/'));
    let module = module.filter(|name| !["lib", "main", "mod"].contains(name));
    let path = camino::Utf8PathBuf::from(path);
    let target = path.file_stem().filter(|_| role == Role::Test);
    SourceFile {
        mounts: vec![Mount {
            package: "demo".to_owned(),
            target: target.unwrap_or("demo").to_owned(),
            module: module.map(str::to_owned).collect(),
        }],
        regions: indexed.regions(&[(&plain, Compiled::Yes), (&testing, Compiled::Yes)]),
        items: indexed.items,
        bodies: indexed.bodies,
        package: Some("demo".to_owned()),
        selected: true,
        edition: 2024,
        compiled: Compiled::Yes,
        runs_in_compiler: false,
        is_in_macro: false,
        path,
        text,
        role,
    }
}
