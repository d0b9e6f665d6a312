//! Cargo's configuration, as far as it decides which code is compiled. Stable cargo cannot print it,
//! and the crate `cargo-config2` reads neither `include` nor `[profile]` nor `[patch]`.

use crate::project::paths;
use crate::project::read::{cargo_toml, value_at};
use camino::{Utf8Path, Utf8PathBuf};
use cargo_metadata::cargo_platform::{Cfg, Platform};
use std::collections::BTreeSet;
use std::env;
use toml::Value;

pub(in crate::project) struct Settings {
    /// Where cargo is started. Paths in its variables start there.
    pub(super) folder: Utf8PathBuf,
    /// Nearest first, each with the folder that its paths start from.
    files: Vec<(Utf8PathBuf, Value)>,
}

impl Settings {
    pub fn at(start: &Utf8Path) -> Settings {
        let home = env::var_os("CARGO_HOME")
            .map(Into::into)
            .or_else(|| Some(env::home_dir()?.join(".cargo")));
        let mut folders: Vec<Utf8PathBuf> = start
            .ancestors()
            .map(|above| above.join(".cargo"))
            .collect();
        let home = home.and_then(|home| Utf8PathBuf::from_path_buf(home).ok());
        folders.extend(home.filter(|home| !folders.contains(home)));
        let mut settings = Settings {
            folder: start.to_owned(),
            files: Vec::new(),
        };
        for folder in folders {
            let names = ["config", "config.toml"].map(|name| folder.join(name));
            if let Some(path) = names.iter().find(|path| path.is_file()) {
                settings.add(path, &mut Vec::new());
            }
        }
        settings
    }

    fn add(&mut self, path: &Utf8Path, seen: &mut Vec<Utf8PathBuf>) {
        let real = paths::resolved(path);
        if seen.contains(&real) {
            return;
        }
        seen.push(real);
        let (folder, file) = (paths::folder_of(path), cargo_toml(path));
        let included = file.get("include").and_then(Value::as_array).cloned();
        self.files.push((paths::folder_of(folder).to_owned(), file));
        for entry in included.iter().flatten().rev() {
            if let Some(other) = entry.get("path").unwrap_or(entry).as_str() {
                self.add(&folder.join(other), seen);
            }
        }
    }

    pub(super) fn files(&self) -> impl Iterator<Item = (&Utf8Path, &Value)> {
        self.files.iter().map(|(base, file)| (base.as_path(), file))
    }

    pub(super) fn is_like(&self, other: &Settings) -> bool {
        self.files == other.files
    }

    /// What a key of `[build]` names, such as `rustc`. Each also has a variable of its own name.
    pub(super) fn program(&self, key: &str) -> Option<String> {
        let own = env::var(key.to_uppercase().replace('-', "_")).ok();
        let own = own.map(|name| (self.folder.as_path(), name));
        let (base, name) = own.or_else(|| self.text(&["build", key]))?;
        match name.contains(['/', '\\']) {
            true => Some(base.join(name).into_string()),
            false => Some(name).filter(|name| !name.is_empty()),
        }
    }

    /// `resolver.lockfile-path`, made absolute.
    pub(super) fn lockfile(&self) -> Option<Utf8PathBuf> {
        let (base, path) = self.text(&["resolver", "lockfile-path"])?;
        Some(base.join(path))
    }

    /// The folders of `paths`, which take the place of dependencies.
    pub fn overrides(&self) -> impl Iterator<Item = Utf8PathBuf> {
        self.files().flat_map(|(base, file)| {
            let listed = file.get("paths").and_then(Value::as_array);
            let listed = listed.into_iter().flatten().filter_map(Value::as_str);
            listed.map(|path| paths::resolved(&base.join(path)))
        })
    }

    pub(super) fn builds_std(&self) -> bool {
        !self.list(&["unstable", "build-std"]).is_empty()
    }

    /// A string, with the folder that it starts from if it is a path.
    fn text(&self, keys: &[&str]) -> Option<(&Utf8Path, String)> {
        let from_variable = variable(keys).map(|text| (self.folder.as_path(), text));
        from_variable.or_else(|| {
            let mut files = self.files();
            files.find_map(|(base, file)| Some((base, value_at(file, keys)?.as_str()?.to_owned())))
        })
    }

    pub(super) fn target(&self) -> Option<String> {
        let configured = self.values(&["build", "target"]).next();
        let configured = configured.and_then(|value| value.get(0).unwrap_or(value).as_str());
        variable(&["build", "target"])
            .or(configured.map(str::to_owned))
            .filter(|name| name != "host-tuple")
    }

    /// From the first of cargo's four sources that has any. `cfgs` choose among `[target.'cfg(..)']` tables.
    pub(super) fn rustflags(&self, triple: &str, cfgs: &[Cfg]) -> Vec<String> {
        if let Ok(flags) = env::var("CARGO_ENCODED_RUSTFLAGS") {
            return flags.split_terminator('\x1f').map(str::to_owned).collect();
        }
        if let Ok(flags) = env::var("RUSTFLAGS") {
            return words(&flags);
        }
        let tables = self.values(&["target"]).filter_map(Value::as_table);
        let names: BTreeSet<&String> = tables.flat_map(|table| table.keys()).collect();
        let applies = |name: &&String| {
            name.starts_with("cfg(")
                && name
                    .parse()
                    .is_ok_and(|platform: Platform| platform.matches(triple, cfgs))
        };
        let mut flags = self.list(&["target", triple, "rustflags"]);
        for name in names.into_iter().filter(applies) {
            flags.extend(self.list(&["target", name, "rustflags"]));
        }
        if flags.is_empty() {
            self.list(&["build", "rustflags"])
        } else {
            flags
        }
    }

    pub(super) fn debug_assertions(&self, manifest: &Value, profile: &str, package: &str) -> bool {
        let setting = |profile: &str, keys: &[&str]| {
            let keys = [&["profile", profile], keys].concat();
            let stated = self.values(&keys).next().or(value_at(manifest, &keys));
            let stated =
                stated.map(|value| value.as_str().map_or(value.to_string(), str::to_owned));
            variable(&keys).or(stated)
        };
        let mut lineage = vec![profile.to_owned()];
        while let Some(parent) = lineage.last().and_then(|last| match last.as_str() {
            "test" => Some("dev".to_owned()),
            "bench" => Some("release".to_owned()),
            custom => setting(custom, &["inherits"]),
        }) && !lineage.contains(&parent)
        {
            lineage.push(parent);
        }
        let inherited = |keys: &[&str]| lineage.iter().find_map(|profile| setting(profile, keys));
        let stated = inherited(&["package", package, "debug-assertions"])
            .or_else(|| inherited(&["debug-assertions"]));
        stated.map_or(
            !lineage.iter().any(|profile| profile == "release"),
            |value| value == "true",
        )
    }

    fn values<'a>(&'a self, keys: &[&str]) -> impl Iterator<Item = &'a Value> {
        self.files().filter_map(|(_, file)| value_at(file, keys))
    }

    /// Lists add up, with the nearest last. A string stands alone.
    fn list(&self, keys: &[&str]) -> Vec<String> {
        let mut all = Vec::new();
        for value in self.values(keys).collect::<Vec<_>>().into_iter().rev() {
            match value {
                Value::Array(list) => {
                    all.extend(list.iter().filter_map(Value::as_str).map(str::to_owned))
                }
                other => all = words(other.as_str().unwrap_or_default()),
            }
        }
        all.extend(words(&variable(keys).unwrap_or_default()));
        all
    }
}

/// The environment variable that stands for a key.
fn variable(keys: &[&str]) -> Option<String> {
    env::var(
        format!("CARGO_{}", keys.join("_"))
            .to_uppercase()
            .replace(['-', '.'], "_"),
    )
    .ok()
}

fn words(text: &str) -> Vec<String> {
    text.split_whitespace().map(str::to_owned).collect()
}
