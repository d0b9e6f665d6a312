//! The cases that are a little simpler than a given one.

use super::case::Case;
use super::shape::{Kind, Leaf};
use super::value::{Sort, Value};
use itertools::Itertools;

const MAX_SIMPLER: usize = 160;
/// A text of the user's that is no longer than this stays as it is.
const SHORT_TEXT: usize = 12;

impl<'a> Case<'a> {
    /// The smaller, the easier to read. What the user wrote costs nothing.
    pub fn size(&self) -> u64 {
        let own = match (&self.shape.kind, &self.value) {
            (Kind::Leaf(leaf), Some(value @ Value::Text(text))) => match text.len() {
                ..=SHORT_TEXT if leaf.written == [value.clone()] => 0,
                // An empty text reads as if its being empty mattered.
                0 => weight('c'),
                _ => text.chars().map(weight).sum(),
            },
            (Kind::Leaf(leaf), value) if leaf.written.first() == value.as_ref() => 0,
            (_, Some(Value::Integer(it))) => {
                let digits = it.unsigned_abs().to_string();
                200 + digits.chars().map(weight).sum::<u64>() + 20 * u64::from(*it < 0)
            }
            (_, Some(Value::Float(it))) => format!("{it:?}").chars().map(weight).sum(),
            (Kind::Code(texts), _) => texts.iter().map(|it| 20 * it.len() as u64).sum(),
            (Kind::List(_), _) => 40 * self.parts.len() as u64,
            _ => 0,
        };
        own + self.parts.iter().map(Case::size).sum::<u64>()
    }

    /// Each is the place of a node, and a simpler one for it. Those that save the most come first.
    pub fn simpler(&self) -> Vec<(usize, Case<'a>)> {
        let (mut all, nodes) = (Vec::new(), self.nodes());
        for (place, &node) in nodes.iter().enumerate() {
            let with_parts = |parts| Case {
                parts,
                ..node.clone()
            };
            let with_value = |value| Case {
                value: Some(value),
                ..node.clone()
            };
            let others: Vec<Case> = match (&node.shape.kind, &node.value) {
                (Kind::Leaf(leaf), Some(value)) => {
                    let values = simpler_values(leaf, value).into_iter();
                    values
                        .filter(|it| leaf.sort.admits(it))
                        .map(with_value)
                        .collect()
                }
                (Kind::OneOf, _) => {
                    let usual = node.shape.parts.iter().map(|it| vec![Case::usual(it, 0)]);
                    usual.map(with_parts).collect()
                }
                (Kind::List(_), _) => shorter(&node.parts).map(with_parts).collect(),
                _ => Vec::new(),
            };
            // A case may hang on two values being equal, which must then shrink together.
            let is_a_twin = |it: &Case| it.value.is_some() && it.value == node.value;
            let twins = Vec::from_iter(nodes.iter().positions(|it| is_a_twin(it)));
            for other in others
                .iter()
                .filter(|_| twins.len() > 1 && twins[0] == place)
            {
                let change = |case: Case<'a>, &at: &usize| {
                    case.with(
                        at,
                        Case {
                            value: other.value.clone(),
                            ..nodes[at].clone()
                        },
                    )
                };
                let whole = twins.iter().fold(self.clone(), change);
                all.extend(
                    Some(self.size().saturating_sub(whole.size()))
                        .filter(|it| *it > 0)
                        .map(|it| (it, 0, whole)),
                );
            }
            let size = node.size();
            let savings = others
                .into_iter()
                .map(|it| (size.saturating_sub(it.size()), it));
            all.extend(
                savings
                    .filter(|it| it.0 > 0)
                    .map(|(saving, it)| (saving, place, it)),
            );
        }
        all.sort_by_key(|it| std::cmp::Reverse(it.0));
        all.truncate(MAX_SIMPLER);
        all.into_iter().map(|(_, place, it)| (place, it)).collect()
    }
}

fn weight(letter: char) -> u64 {
    match letter {
        '0'..='9' => 20 + (letter as u64 - '0' as u64),
        'a'..='c' => 17 + (letter as u64 - 'a' as u64),
        ' '..='~' => 30,
        _ => 38,
    }
}

fn simpler_values(leaf: &Leaf, value: &Value) -> Vec<Value> {
    let mut all = Vec::from_iter(
        leaf.written
            .first()
            .cloned()
            .into_iter()
            .chain([leaf.sort.simplest()]),
    );
    match value {
        &Value::Integer(it) => {
            let rounded = (1..39)
                .map(|it| 10_i128.pow(it))
                .take_while(|power| *power < it);
            let near = [
                1,
                2,
                3,
                -it,
                it / 1000,
                it / 10,
                it / 2,
                it - it / 8,
                it - it.signum(),
            ];
            all.extend(
                near.into_iter()
                    .chain(rounded.map(|power| it - it % power))
                    .map(Value::Integer),
            );
        }
        &Value::Float(it) => {
            all.extend([1.0, -it, it.round(), (it * 100.0).round() / 100.0].map(Value::Float))
        }
        Value::Text(text) if leaf.sort == Sort::Json => {
            let smaller = serde_json::from_str(text).map_or(Vec::new(), |it| smaller_json(&it));
            all.extend(smaller.iter().map(|it| Value::Text(it.to_string())));
        }
        Value::Text(text) => {
            let letters = Vec::from_iter(text.chars());
            all.extend(["a", "b"].map(|it| Value::Text(it.into())));
            all.extend(shorter(&letters).map(|it| Value::Text(it.into_iter().collect())));
            for (at, &letter) in letters.iter().enumerate() {
                let plain = if letter.is_ascii_digit() {
                    ['0', '1']
                } else {
                    ['a', 'b']
                };
                for plain in plain {
                    let changed = [&letters[..at], &[plain], &letters[at + 1..]].concat();
                    all.push(Value::Text(changed.into_iter().collect()));
                }
            }
        }
    }
    all
}

/// Without each half, each quarter, and so on down to each item.
fn shorter<T: Clone>(items: &[T]) -> impl Iterator<Item = Vec<T>> {
    let lengths =
        std::iter::successors(Some(items.len()), |it| Some(it / 2)).take_while(|it| *it > 0);
    lengths.flat_map(move |length| {
        let starts = (0..=items.len() - length).step_by(if length > 2 { length } else { 1 });
        starts.map(move |start| [&items[..start], &items[start + length..]].concat())
    })
}

/// Each lacks one member or item, at any depth.
fn smaller_json(whole: &serde_json::Value) -> Vec<serde_json::Value> {
    let mut all = Vec::new();
    for (key, inner) in whole.as_object().into_iter().flatten() {
        let mut less = whole.clone();
        less.as_object_mut().map(|it| it.remove(key));
        all.push(less);
        all.extend(
            smaller_json(inner)
                .into_iter()
                .map(|it| with_part(whole, key, it)),
        );
    }
    for (at, inner) in whole.as_array().into_iter().flatten().enumerate() {
        let mut less = whole.clone();
        less.as_array_mut().map(|it| it.remove(at));
        all.push(less);
        all.extend(
            smaller_json(inner)
                .into_iter()
                .map(|it| with_part(whole, at, it)),
        );
    }
    all
}

fn with_part(
    whole: &serde_json::Value,
    at: impl serde_json::value::Index,
    part: serde_json::Value,
) -> serde_json::Value {
    let mut changed = whole.clone();
    changed[at] = part;
    changed
}
