//! Notes that only save time. One that is missing, damaged or of another version counts as none.

use anyhow::{Context, Result};
use camino::Utf8Path;
use serde::Serialize;
use serde::de::DeserializeOwned;

pub fn read<T: DeserializeOwned>(path: &Utf8Path, version: &str) -> Option<T> {
    let open = || -> Result<T> {
        let text = std::fs::read_to_string(path)?;
        let (_, json) = (text.split_once('\n'))
            .filter(|(it, json)| *it == seal(version, json))
            .context("it is damaged, or of other sources or settings")?;
        Ok(serde_json::from_str(json)?)
    };
    let log = |error: &anyhow::Error| tracing::debug!("`{path}` is not used: {error}");
    open().inspect_err(log).ok()
}

pub fn write(path: &Utf8Path, version: &str, note: &impl Serialize) -> Result<()> {
    let json = serde_json::to_string(note)?;
    Ok(fs_err::write(
        path,
        format!("{}\n{json}", seal(version, &json)),
    )?)
}

fn seal(version: &str, json: &str) -> String {
    let mut hasher = blake3::Hasher::new();
    hasher.update(version.as_bytes()).update(json.as_bytes());
    hasher.finalize().to_string()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_untouched_note_is_read() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let path = file.path().try_into().unwrap();
        write(path, "1", &[17]).unwrap();
        assert_eq!(read(path, "1"), Some([17]));
        assert_eq!(read::<[u8; 1]>(path, "2"), None);
        let damaged = fs_err::read_to_string(path)
            .unwrap()
            .replace("[17]", "[18]");
        fs_err::write(path, damaged).unwrap();
        assert_eq!(read::<[u8; 1]>(path, "1"), None);
    }
}
