//! Writes a file so that it is whole, or not there.

use anyhow::{Context, Result, bail};
use camino::{Utf8Path, Utf8PathBuf};
use std::fs::File;
use std::io::{BufWriter, IntoInnerError, Write};
use tempfile::TempPath;

/// How the name of a file starts until it is whole.
const DRAFT: &str = ".touchstone-draft-";

/// A file that is written out, and waits to take its place.
pub struct Draft {
    /// Closed, since a report can have more pages than a process may have open files.
    file: TempPath,
    path: Utf8PathBuf,
}

impl Draft {
    pub fn new(
        folder: &Utf8Path,
        name: &str,
        write: impl FnOnce(&mut dyn Write) -> Result<()>,
    ) -> Result<Draft> {
        Draft::create(folder, name, |file| {
            let mut buffered = BufWriter::new(file);
            write(&mut buffered)?;
            buffered.into_inner().map_err(IntoInnerError::into_error)?;
            Ok(file.sync_data()?)
        })
    }

    pub fn of_text(folder: &Utf8Path, name: &str, text: &str) -> Result<Draft> {
        Draft::new(folder, name, |file| Ok(file.write_all(text.as_bytes())?))
    }

    /// It does not wait for the disk, so a power cut may damage it.
    pub fn unsynced(folder: &Utf8Path, name: &str, text: &str) -> Result<Draft> {
        Draft::create(
            folder,
            name,
            |mut file| Ok(file.write_all(text.as_bytes())?),
        )
    }

    fn create(
        folder: &Utf8Path,
        name: &str,
        write: impl FnOnce(&File) -> Result<()>,
    ) -> Result<Draft> {
        let path = folder.join(name);
        let parent = path.parent().unwrap_or(folder);
        let mut between = parent.ancestors().take_while(|it| *it != folder);
        if let Some(link) = between.find(|it| it.is_symlink()) {
            bail!("`{link}` is a symlink, and nothing is written outside the output folder");
        }
        // Found now, before any other file has taken its place.
        if path.is_dir() && !path.is_symlink() {
            bail!("cannot write `{path}`: it is a folder");
        }
        let draft = || -> Result<TempPath> {
            fs_err::create_dir_all(parent)?;
            // `File::create_new` gives the permissions of any new file, where `tempfile` would keep it private.
            let file = tempfile::Builder::new()
                .prefix(DRAFT)
                .make_in(parent, |path| File::create_new(path))?;
            write(file.as_file())?;
            Ok(file.into_temp_path())
        };
        Ok(Draft {
            file: draft().with_context(|| format!("cannot write `{path}`"))?,
            path,
        })
    }

    pub fn commit(self) -> Result<Utf8PathBuf> {
        self.file
            .persist(&self.path)
            .with_context(|| format!("cannot write `{}`", self.path))?;
        Ok(self.path)
    }
}

/// A run that is killed while it writes leaves them. One that stays does no harm.
pub fn remove_old_drafts(folder: &Utf8Path) {
    let entries = walkdir::WalkDir::new(folder).max_depth(3).into_iter();
    for entry in entries.flatten() {
        if entry.file_name().to_string_lossy().starts_with(DRAFT)
            && let Err(error) = fs_err::remove_file(entry.path())
        {
            tracing::debug!(%error, "an old draft stays");
        }
    }
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use super::*;

    #[test]
    fn a_draft_that_waits_holds_no_file_open() {
        let folder = tempfile::tempdir().unwrap();
        let folder = Utf8Path::from_path(folder.path()).unwrap();
        let draft = Draft::new(folder, "page.md", |file| Ok(file.write_all(b"whole")?)).unwrap();
        let open = std::fs::read_dir("/proc/self/fd").unwrap().flatten();
        let mut open = open.filter_map(|entry| entry.path().read_link().ok());
        assert!(!open.any(|path| path.file_name() == draft.file.file_name()));
        assert_eq!(std::fs::read(draft.commit().unwrap()).unwrap(), b"whole");
    }
}
