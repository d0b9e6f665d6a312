//! The values that literals can take.

use std::fmt::Write;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Sort {
    /// With the least and the greatest value.
    Integer(i128, i128),
    /// `b'a'`.
    Byte,
    Float,
    Char,
    Text,
    /// With the length that its type fixes, if any.
    Bytes(Option<usize>),
    Json,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    Integer(i128),
    Float(f64),
    /// Also a character, JSON, or bytes with one character for each.
    Text(String),
}

impl Sort {
    pub fn simplest(self) -> Value {
        match self {
            Sort::Integer(least, most) => Value::Integer(0.clamp(least, most)),
            Sort::Byte => Value::Integer(b'a'.into()),
            Sort::Float => Value::Float(0.0),
            Sort::Char => Value::Text("a".into()),
            Sort::Text => Value::Text(String::new()),
            Sort::Bytes(length) => Value::Text("\0".repeat(length.unwrap_or(0))),
            Sort::Json => Value::Text("{}".into()),
        }
    }

    pub fn admits(self, value: &Value) -> bool {
        match (self, value) {
            (Sort::Integer(least, most), Value::Integer(it)) => (least..=most).contains(it),
            (Sort::Byte, Value::Integer(it)) => u8::try_from(*it).is_ok(),
            (Sort::Float, Value::Float(it)) => it.is_finite(),
            (Sort::Char, Value::Text(it)) => it.chars().count() == 1,
            (Sort::Text | Sort::Json, Value::Text(_)) => true,
            (Sort::Bytes(length), Value::Text(it)) => {
                it.chars().all(|it| u8::try_from(it).is_ok())
                    && length.is_none_or(|length| it.chars().count() == length)
            }
            _ => false,
        }
    }

    /// `like` is a literal whose radix and suffix it keeps.
    pub fn spell(self, value: &Value, like: &str) -> String {
        match (self, value) {
            (Sort::Byte, &Value::Integer(it)) => format!("b'{}'", (it as u8).escape_ascii()),
            (_, &Value::Integer(it)) => {
                let suffix = like.find(['u', 'i']).map_or("", |at| &like[at..]);
                match like.starts_with("0x") && it >= 0 {
                    true => format!("{it:#x}{suffix}"),
                    false => format!("{}{suffix}", in_thousands(&it.to_string())),
                }
            }
            (_, Value::Float(it)) => {
                format!("{it:?}{}", like.find('f').map_or("", |at| &like[at..]))
            }
            (Sort::Char, Value::Text(it)) => format!("{:?}", it.chars().next().unwrap_or_default()),
            (Sort::Bytes(_), Value::Text(it)) => {
                let bytes = Vec::from_iter(it.chars().map(|it| it as u8));
                format!("b\"{}\"", bytes.escape_ascii())
            }
            (Sort::Json, Value::Text(it)) => format!("serde_json::json!({it})"),
            (_, Value::Text(it)) => format!("{it:?}"),
        }
    }
}

impl Value {
    /// As the driver reads it, with no blank in it.
    pub fn encode(&self, into: &mut String) {
        let _ = match self {
            Value::Integer(it) => write!(into, "{it}"),
            Value::Float(it) => write!(into, "{it:?}"),
            Value::Text(it) => it
                .chars()
                .try_for_each(|it| write!(into, "{},", u32::from(it))),
        };
    }
}

/// `1_000_000`. A shorter number stays as it is.
pub fn in_thousands(number: &str) -> String {
    let digits = number.trim_start_matches('-');
    let mut spelled = number[..number.len() - digits.len()].to_owned();
    for (at, digit) in digits.char_indices() {
        if digits.len() > 5 && at > 0 && (digits.len() - at).is_multiple_of(3) {
            spelled.push('_');
        }
        spelled.push(digit);
    }
    spelled
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_is_spelled_like_the_literal_that_it_replaces() {
        let (integer, text) = (Sort::Integer(0, 9), |it: &str| Value::Text(it.into()));
        for (sort, value, like, expected) in [
            (integer, Value::Integer(255), "0x1Fu8", "0xffu8"),
            (integer, Value::Integer(-1234567), "", "-1_234_567"),
            (Sort::Byte, Value::Integer(39), "b'a'", r"b'\''"),
            (Sort::Float, Value::Float(2.0), "1f32", "2.0f32"),
            (Sort::Bytes(None), text("\u{ff}\r"), "", r#"b"\xff\r""#),
            (Sort::Text, text("\"é\n"), "", r#""\"é\n""#),
        ] {
            assert_eq!(sort.spell(&value, like), expected);
        }
    }
}
