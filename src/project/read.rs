//! Reads a file as text, as TOML, or for its hash.

use crate::model::Text;
use crate::syntax::MAX_FILE_BYTES;
use camino::Utf8Path;

/// A file that may be patched, whose bytes must stay as they are.
pub(super) fn exact(path: &Utf8Path) -> Result<Text, String> {
    let text = String::from_utf8(bytes(path)?).map(Text::new);
    text.map_err(|error| not_text(&String::from_utf8_lossy(error.as_bytes())))
}

/// A file that is only ever read.
pub fn prose(path: &Utf8Path) -> Result<Text, String> {
    match decode(&bytes(path)?) {
        (text, false) => Ok(Text::new(text)),
        (text, true) => Err(not_text(&text)),
    }
}

/// UTF-8, or the UTF-16 that Windows shells write, without its byte-order mark. The flag tells
/// that some bytes were no text, and have been replaced.
pub fn decode(bytes: &[u8]) -> (String, bool) {
    let (text, _, is_damaged) = encoding_rs::UTF_8.decode(bytes);
    (text.into_owned(), is_damaged)
}

fn not_text(replaced: &str) -> String {
    let sound = replaced.split(char::REPLACEMENT_CHARACTER).next();
    let line = sound.unwrap_or_default().split('\n').count();
    format!("line {line}: a byte is not UTF-8; save the file as UTF-8")
}

fn bytes(path: &Utf8Path) -> Result<Vec<u8>, String> {
    let about = path.metadata().map_err(|error| error.to_string())?;
    if !about.is_file() {
        return Err("it is not a regular file".to_owned());
    }
    if about.len() > MAX_FILE_BYTES {
        return Err(format!(
            "it is larger than the limit of {} MiB",
            MAX_FILE_BYTES >> 20
        ));
    }
    std::fs::read(path).map_err(|error| error.to_string())
}

/// `None` if the file cannot be read. Its size does not matter.
pub fn hash(path: &std::path::Path) -> Option<blake3::Hash> {
    let file = std::fs::File::open(path).ok()?;
    Some(blake3::Hasher::new().update_reader(file).ok()?.finalize())
}

pub fn has_same_bytes(one: &std::path::Path, other: &std::path::Path) -> bool {
    let length = |path: &std::path::Path| path.metadata().map(|it| it.len()).ok();
    length(one) == length(other) && hash(one).is_some_and(|it| Some(it) == hash(other))
}

/// One of cargo's own files. Cargo reports those that are broken, so here they count as empty.
pub fn cargo_toml(path: &Utf8Path) -> toml::Value {
    let parse = |text: Text| toml::from_str(text.as_str()).map_err(|it| it.message().to_owned());
    let table = exact(path).and_then(parse);
    if let Err(cause) = &table
        && path.exists()
    {
        tracing::debug!("`{path}` counts as empty: {cause}");
    }
    toml::Value::Table(table.unwrap_or_default())
}

pub(super) fn value_at<'a>(table: &'a toml::Value, keys: &[&str]) -> Option<&'a toml::Value> {
    keys.iter().try_fold(table, |value, key| value.get(key))
}

pub(super) fn entries(
    table: Option<&toml::Value>,
) -> impl Iterator<Item = (&String, &toml::Value)> {
    table.and_then(toml::Value::as_table).into_iter().flatten()
}

#[cfg(test)]
mod tests {
    use super::decode;

    #[test]
    fn every_way_to_save_a_text_gives_that_text() {
        let (text, marked) = ("é 🦀\r\n", "\u{feff}é 🦀\r\n");
        let utf16 = |order: fn(u16) -> [u8; 2]| marked.encode_utf16().flat_map(order).collect();
        let saved: [Vec<u8>; 4] = [
            text.into(),
            marked.into(),
            utf16(u16::to_le_bytes),
            utf16(u16::to_be_bytes),
        ];
        for bytes in saved {
            assert_eq!(decode(&bytes), (text.to_owned(), false));
        }
        assert_eq!(decode(b"\xe9"), ("\u{fffd}".to_owned(), true));
    }
}
