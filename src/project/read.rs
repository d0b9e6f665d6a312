//! Reading a file as text, or saying why it is none.

use crate::model::Text;
use crate::syntax::MAX_FILE_BYTES;
use camino::Utf8Path;

/// A file whose bytes must stay as they are.
pub(super) fn exact(path: &Utf8Path) -> Result<Text, String> {
    utf8(bytes(path)?)
}

/// A file that is only ever read, and so may also be UTF-16, as Windows shells write it.
pub(super) fn prose(path: &Utf8Path) -> Result<Text, String> {
    let bytes = bytes(path)?;
    let unit = match bytes[..] {
        [0xff, 0xfe, ..] => u16::from_le_bytes,
        [0xfe, 0xff, ..] => u16::from_be_bytes,
        _ => return utf8(bytes),
    };
    let (pairs, rest) = bytes[2..].as_chunks();
    let units: Vec<u16> = pairs.iter().copied().map(unit).collect();
    let text = String::from_utf16(&units).ok().filter(|_| rest.is_empty());
    text.map(Text::new)
        .ok_or_else(|| "it is broken UTF-16; save it as UTF-8".to_owned())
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

fn utf8(bytes: Vec<u8>) -> Result<Text, String> {
    if matches!(bytes[..], [0xff, 0xfe, ..] | [0xfe, 0xff, ..]) {
        return Err("it is UTF-16; save it as UTF-8".to_owned());
    }
    String::from_utf8(bytes).map(Text::new).map_err(|error| {
        let valid = &error.as_bytes()[..error.utf8_error().valid_up_to()];
        let line = valid.split(|&byte| byte == b'\n').count();
        format!("line {line}: a byte is not UTF-8; save the file as UTF-8")
    })
}

/// One of cargo's own files. Cargo reports those that are broken, so here they count as empty.
pub(super) fn cargo_toml(path: &Utf8Path) -> toml::Value {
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
