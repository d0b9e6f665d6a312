//! The folder in which cargo is started. Its config files and rustup's choice of toolchain follow from that.

use crate::project::{paths, tool};
use camino::{Utf8Path, Utf8PathBuf};
use std::env;
use std::ffi::OsStr;
use std::process::Command;

const TOOLCHAIN: &str = "RUSTUP_TOOLCHAIN";

#[derive(Clone, Debug, Default)]
pub struct Place {
    pub folder: Utf8PathBuf,
    /// The cargo that started this program is of a toolchain that rustup chose for another folder.
    has_own_toolchain: bool,
}

impl Place {
    pub(super) fn at(folder: &Utf8Path) -> Place {
        let (folder, here) = (paths::resolved(folder), paths::resolved(".".into()));
        Place {
            has_own_toolchain: toolchain_file(&folder) != toolchain_file(&here)
                && rustup_chose_the_toolchain(),
            folder,
        }
    }

    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command.current_dir(&self.folder);
        if self.has_own_toolchain {
            command.env_remove(TOOLCHAIN).env_remove("CARGO");
        }
        command
    }

    pub fn cargo(&self) -> Command {
        let caller = env::var_os("CARGO").filter(|_| !self.has_own_toolchain);
        self.command(caller.unwrap_or("cargo".into()))
    }
}

fn toolchain_file(folder: &Utf8Path) -> Option<Utf8PathBuf> {
    let names = ["rust-toolchain", "rust-toolchain.toml"];
    let mut files = (folder.ancestors()).flat_map(|above| names.map(|name| above.join(name)));
    files.find(|file| file.is_file())
}

/// A toolchain that the user names, as in `cargo +nightly`, holds in every folder.
fn rustup_chose_the_toolchain() -> bool {
    let Ok(toolchain) = env::var(TOOLCHAIN) else {
        return false;
    };
    if let Ok(source) = env::var("RUSTUP_TOOLCHAIN_SOURCE") {
        return !["cli", "env"].contains(&source.as_str());
    }
    let mut rustup = Command::new("rustup");
    rustup
        .args(["show", "active-toolchain"])
        .env_remove(TOOLCHAIN);
    tool::output(&mut rustup, &[]).is_ok_and(|it| it.split_whitespace().next() == Some(&toolchain))
}
