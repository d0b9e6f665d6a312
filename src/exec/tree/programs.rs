//! Puts the built programs where tests look that spell out `target/debug`.

use super::Tree;
use crate::exec::folder::{self, Folder};
use crate::exec::platform;
use anyhow::Result;

/// Links to those of the last build. What a test's own cargo has put in their place may hold an earlier fault.
pub fn link(tree: &Tree, folder: &Folder) -> Result<()> {
    let target = tree.root.join("target");
    if !tree.holds(target.strip_prefix(&tree.top)?.as_ref()) {
        return Ok(());
    }
    for below in ["debug", "debug/examples"] {
        let place = target.join(below);
        if place.is_symlink() {
            break;
        }
        let built = folder.build().join(below).read_dir_utf8();
        for entry in built.into_iter().flatten().flatten() {
            let link = place.join(entry.file_name());
            if platform::is_program(entry.path().as_ref()) {
                folder::remove(&link)?;
                fs_err::create_dir_all(&place)?;
                platform::link(entry.path().as_ref(), link.as_ref())?;
            }
        }
    }
    Ok(())
}
