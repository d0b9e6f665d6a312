//! Leaves orders for the workspace's proc macros, and reads what they report from inside the compiler.

#[cfg(all(
    target_os = "linux",
    any(target_arch = "x86_64", target_arch = "aarch64")
))]
mod filter;
#[cfg(not(all(
    target_os = "linux",
    any(target_arch = "x86_64", target_arch = "aarch64")
)))]
mod filter {
    pub fn words() -> Vec<u32> {
        Vec::new()
    }
}

use super::folder::{self, Folder};
use super::rustc_shim;
use crate::model::tidy;
use crate::runtime::layout::{CHANGES, Candidate, NONE, PANICS, SAME};
use crate::schedule::{Compilation, Effect, Kind, MacroFault};
use anyhow::Result;
use camino::{Utf8Path, Utf8PathBuf};
use std::ffi::OsString;
use std::time::SystemTime;

const ORDERS: &str = "orders";

/// Gives the folder of the orders. Its name is new each time and is compiled into the macros, so
/// neither cargo nor a compiler cache can do without running them.
pub fn order(lab: &Folder, slots: u32, faults: &[Candidate]) -> Result<Option<Utf8PathBuf>> {
    if filter::words().is_empty() {
        return Ok(None);
    }
    folder::remove(lab.expansions())?;
    let name = SystemTime::UNIX_EPOCH.elapsed()?.as_nanos().to_string();
    let folder = lab.expansions().join(name);
    write_orders(&folder, slots, NONE, faults)?;
    Ok(Some(folder))
}

pub fn turn_on(fault: &MacroFault) -> Result<()> {
    write_orders(&fault.folder, fault.slot + 1, fault.slot, &[])?;
    remove_outputs(fault)
}

pub fn turn_off(fault: &MacroFault) -> Result<()> {
    folder::remove(&fault.folder)?;
    remove_outputs(fault)
}

fn write_orders(folder: &Utf8Path, slots: u32, active: u32, faults: &[Candidate]) -> Result<()> {
    let filter = filter::words();
    let head = [slots, active, filter.len() as u32 / 2, faults.len() as u32];
    let faults = faults.iter().flat_map(|it| [it.active, it.slot, it.bits]);
    let words = head.into_iter().chain(filter).chain(faults);
    folder::make_empty(folder)?;
    let bytes = Vec::from_iter(words.flat_map(u32::to_ne_bytes));
    Ok(fs_err::write(folder.join(ORDERS), bytes)?)
}

/// Cargo compiles again whatever is missing, and then all that depends on it.
fn remove_outputs(fault: &MacroFault) -> Result<()> {
    for output in fault.outputs.iter().filter(|it| it.is_absolute()) {
        let Some((folder, name)) = output.parent().zip(output.file_name()) else {
            continue;
        };
        for entry in folder.read_dir_utf8().into_iter().flatten() {
            let path = entry?.into_path();
            if (path.file_stem())
                .is_some_and(|it| it == name || it.strip_prefix("lib") == Some(name))
            {
                folder::remove(path)?;
            }
        }
    }
    Ok(())
}

/// Reads the reports and removes them, and with the last also the orders.
pub fn take(lab: &Folder, target_dir: &Utf8Path, is_last: bool) -> Result<Vec<Compilation>> {
    let mut found = Vec::new();
    for entry in walkdir::WalkDir::new(lab.expansions()).min_depth(2) {
        let path = entry?.into_path();
        if !path.ends_with(ORDERS) {
            found.push(compilation(&fs_err::read(&path)?));
            folder::remove(path)?;
        }
    }
    // Nothing may be removed elsewhere, so only new sources get that compiled again.
    let is_elsewhere = |Compilation { output, .. }: &&mut Compilation| {
        output.is_absolute()
            && !output.starts_with(target_dir)
            && output.parent().is_some_and(Utf8Path::exists)
    };
    for compilation in found.iter_mut().filter(is_elsewhere) {
        let differing = compilation
            .effects
            .iter_mut()
            .filter(|it| **it != Effect::Same);
        differing.for_each(|it| *it = Effect::Unknown);
    }
    if is_last {
        folder::remove(lab.expansions())?;
    }
    Ok(found)
}

fn compilation(report: &[u8]) -> Compilation {
    let mut parts = report.split(|&byte| byte == 0);
    let effect = |byte: &u8| match *byte {
        SAME => Effect::Same,
        CHANGES => Effect::Changes,
        PANICS => Effect::Panics,
        _ => Effect::Unknown,
    };
    let effects = parts
        .next_back()
        .into_iter()
        .flatten()
        .map(effect)
        .collect();
    let word = |bytes| OsString::from(&*String::from_utf8_lossy(bytes));
    let arguments = rustc_shim::expanded(&Vec::from_iter(parts.map(word)));
    let values = |flag: &'static str| {
        let pairs = arguments.array_windows().filter(move |[it, _]| it == flag);
        pairs.map(|[_, value]| value.as_str())
    };
    let name = values("--crate-name").next().unwrap_or_default();
    let suffix = values("-C").find_map(|it| it.strip_prefix("extra-filename="));
    let folder = Utf8Path::new(values("--out-dir").next().unwrap_or_default());
    Compilation {
        output: tidy(folder.join(format!("{name}{}", suffix.unwrap_or_default()))),
        kind: match values("--crate-type").next() {
            None => Kind::Tests,
            Some("bin") if folder.ends_with("examples") => Kind::Example,
            Some("bin") => Kind::Binary,
            Some(_) => Kind::Library,
        },
        effects,
    }
}
