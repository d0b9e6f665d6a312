//! Makes new cases out of old ones.

use super::case::Case;
use super::shape::{Kind, Leaf, Shape};
use super::value::{Sort, Value};
use crate::model::Operands;
use crate::runtime::layout::{CHARACTER, DOUBLE, SIGNED, SINGLE};
use fastrand::Rng;
use serde_json::Value as Json;

const MAX_ITEMS: usize = 16;
const MAX_TAME: i128 = 4096;
const MAX_LETTERS: usize = 160;
const MAX_JSON_BYTES: usize = 1200;
const LETTERS: &str = "abcab01239 -.,:+é中文ü\n";

/// The literals of a package.
#[derive(Default)]
pub struct Dictionary {
    /// Those of its code.
    pub integers: Vec<i128>,
    pub floats: Vec<f64>,
    pub pieces: Vec<String>,
    /// Those of its tests.
    pub texts: Vec<String>,
    pub json: Vec<Json>,
}

pub struct Varier<'d> {
    pub rng: Rng,
    pub dictionary: &'d Dictionary,
    /// It keeps its numbers small.
    pub is_tame: bool,
}

/// What a change can draw on.
struct Nearby<'n> {
    /// The other values of the case.
    values: Vec<&'n Value>,
    /// What its operators met.
    operands: &'n [(u32, Operands)],
}

impl Varier<'_> {
    pub fn random<'a>(&mut self, shape: &'a Shape) -> Case<'a> {
        let parts = match &shape.kind {
            Kind::OneOf => vec![self.pick(&shape.parts).unwrap_or(&shape.parts[0])],
            Kind::List(_) => vec![&shape.parts[0]; self.rng.usize(..6)],
            _ => shape.parts.iter().collect(),
        };
        let value = match &shape.kind {
            Kind::Leaf(leaf) => Some(self.fresh(leaf)),
            _ => None,
        };
        let parts = parts.into_iter().map(|it| self.random(it)).collect();
        Case {
            shape,
            value,
            parts,
        }
    }

    /// `other` is any case of the same grammar, and `operands` are those that `case` met.
    pub fn vary<'a>(
        &mut self,
        case: &Case<'a>,
        other: &Case<'a>,
        operands: &[(u32, Operands)],
    ) -> Case<'a> {
        let nodes = case.nodes();
        let can_vary =
            |place: &usize| !matches!(nodes[*place].shape.kind, Kind::Code(_) | Kind::Look(_));
        let places = Vec::from_iter((0..nodes.len()).filter(can_vary));
        let Some(&place) = self.pick(&places) else {
            return case.clone();
        };
        // Most of what is to be found lies in the values.
        let again = *self.pick(&places).unwrap_or(&place);
        let place = if matches!(nodes[place].shape.kind, Kind::OneOf) {
            again
        } else {
            place
        };
        let mut node = nodes[place].clone();
        let twins = Vec::from_iter(
            other
                .nodes()
                .into_iter()
                .filter(|it| it.shape.id == node.shape.id),
        );
        match (&node.shape.kind, &node.value, self.pick(&twins)) {
            (_, _, Some(&twin)) if self.rng.u8(..10) == 0 => node = twin.clone(),
            (Kind::Leaf(leaf), Some(value), _) => {
                let values = nodes.iter().filter_map(|it| it.value.as_ref()).collect();
                let changed = self.changed(leaf, value, &Nearby { values, operands });
                node.value = changed
                    .filter(|it| leaf.sort.admits(it))
                    .or_else(|| Some(self.fresh(leaf)));
            }
            (Kind::List(_), ..) => self.change_list(&mut node),
            _ => node = self.random(node.shape),
        }
        case.with(place, node)
    }

    fn change_list(&mut self, list: &mut Case) {
        let (length, item) = (list.parts.len(), &list.shape.parts[0]);
        let [here, there] = [(); 2].map(|()| self.rng.usize(..length.max(1)));
        match self.rng.u8(..6) {
            0 if length > 0 => drop(list.parts.remove(here)),
            1 if length > 0 => list.parts.swap(here, there),
            2 if length > 0 => list.parts.insert(there, list.parts[here].clone()),
            _ => list
                .parts
                .insert(self.rng.usize(..=length), self.random(item)),
        }
        list.parts.truncate(MAX_ITEMS);
    }

    fn fresh(&mut self, leaf: &Leaf) -> Value {
        let words = self.dictionary;
        let value = match leaf.sort {
            _ if !leaf.written.is_empty() && self.rng.bool() => self.pick(&leaf.written).cloned(),
            Sort::Integer(..) if self.rng.u8(..4) > 0 => Some(Value::Integer(self.rng.i128(0..4))),
            Sort::Integer(..) if self.is_tame => {
                Some(Value::Integer(self.integer(0, MAX_TAME).min(MAX_TAME)))
            }
            Sort::Integer(_, most) => Some(Value::Integer(self.integer(0, most))),
            Sort::Byte => Some(Value::Integer(u32::from(self.letter()).into())),
            Sort::Float => Some(Value::Float(self.float(1.0))),
            Sort::Char => Some(Value::Text(self.letter().into())),
            Sort::Json => self.pick(&words.json).map(|it| Value::Text(it.to_string())),
            _ if self.rng.u8(..4) > 0 => self.pick(&words.texts).cloned().map(Value::Text),
            _ => Some(Value::Text(
                (0..self.rng.u8(..12)).map(|_| self.letter()).collect(),
            )),
        };
        value
            .filter(|it| leaf.sort.admits(it))
            .unwrap_or(leaf.sort.simplest())
    }

    fn changed(&mut self, leaf: &Leaf, value: &Value, nearby: &Nearby) -> Option<Value> {
        if self.rng.u8(..10) == 0 {
            return self.pick(&nearby.values).map(|&it| it.clone());
        }
        Some(match (leaf.sort, value) {
            (Sort::Integer(_, most), &Value::Integer(it)) => {
                let most = if self.is_tame {
                    most.min(it.max(MAX_TAME))
                } else {
                    most
                };
                Value::Integer(self.towards(it, most, nearby).min(most))
            }
            (_, &Value::Integer(it)) => Value::Integer(self.towards(it, 255, nearby)),
            (_, &Value::Float(it)) => Value::Float(match self.pick(nearby.operands) {
                Some(&(_, Operands(SINGLE | DOUBLE, left, right))) if self.rng.bool() => {
                    f64::from_bits(if self.rng.bool() { left } else { right })
                }
                _ => self.float(it),
            }),
            (Sort::Char, _) => Value::Text(self.letter().into()),
            (Sort::Json, Value::Text(text)) => {
                let mut whole = serde_json::from_str(text).ok()?;
                self.change_json(&mut whole);
                Value::Text(Some(whole.to_string()).filter(|it| it.len() <= MAX_JSON_BYTES)?)
            }
            (_, Value::Text(text)) => Value::Text(self.text(text, nearby)?),
        })
    }

    /// Often by as much as the two sides of some operator were apart.
    fn towards(&mut self, now: i128, most: i128, nearby: &Nearby) -> i128 {
        let sides = |it: &(u32, Operands)| {
            let Operands(kind, left, right) = it.1;
            let value = |bits: u64| {
                if kind == SIGNED {
                    (bits as i64).into()
                } else {
                    i128::from(bits)
                }
            };
            (kind != SINGLE && kind != DOUBLE).then(|| (value(left), value(right)))
        };
        let mut met = Vec::from_iter(nearby.operands.iter().filter_map(sides));
        if met.iter().any(|it| it.0 == now || it.1 == now) && self.rng.bool() {
            met.retain(|it| it.0 == now || it.1 == now);
        }
        match self.pick(&met) {
            Some(&(left, right)) if self.rng.bool() => {
                let is_left = left == now || right != now && self.rng.bool();
                now + if is_left { right - left } else { left - right } + self.rng.i128(-2..=2) / 2
            }
            _ => self.integer(now, most),
        }
    }

    fn integer(&mut self, now: i128, most: i128) -> i128 {
        let named = self.pick(&self.dictionary.integers).copied().unwrap_or(10);
        let nudge = self.rng.i128(-1..=1);
        let is_wild = !self.is_tame && self.rng.bool();
        match self.rng.u8(..if is_wild { 11 } else { 7 }) {
            0 => self.rng.i128(-1..5),
            1 | 2 => now.saturating_add(if self.rng.bool() { 1 } else { -1 }),
            3 | 4 => named.saturating_add(nudge),
            5 => now.saturating_add(self.rng.i128(-16..=16)),
            6 => self.rng.i128(0..100),
            7 => now.saturating_mul(named) % most.max(1),
            8 => (1_i128 << self.rng.u32(..most.max(2).ilog2() + 1)) + nudge,
            9 => self.rng.i128(0..=most) >> self.rng.u32(..most.max(2).ilog2()),
            _ => most - nudge.abs(),
        }
    }

    fn float(&mut self, now: f64) -> f64 {
        let named = self.pick(&self.dictionary.floats).copied().unwrap_or(0.5);
        let any = f64::from(self.rng.i16(-40..400)) / 4.0;
        [
            0.0,
            1.0,
            -1.0,
            0.5,
            named,
            named,
            -now,
            now * 2.0,
            now / 2.0,
            now + 1.0,
            any,
        ][self.rng.usize(..11)]
    }

    fn letter(&mut self) -> char {
        let piece = self
            .pick(&self.dictionary.pieces)
            .filter(|_| self.rng.bool());
        let letters = Vec::from_iter(piece.map_or(LETTERS, |it| it).chars());
        match self.pick(&letters) {
            // Those that a table or a hash treats alike are far apart.
            Some(&letter) if !letter.is_ascii() && self.rng.bool() => {
                char::from_u32(0x4E00 + 8 * self.rng.u32(..48)).unwrap_or(letter)
            }
            letter => letter.copied().unwrap_or('a'),
        }
    }

    fn text(&mut self, now: &str, nearby: &Nearby) -> Option<String> {
        let (words, mut letters) = (self.dictionary, Vec::from_iter(now.chars()));
        let at = self.rng.usize(..=letters.len());
        let next = (at + 1).min(letters.len());
        let end = self.rng.usize(at..=letters.len());
        let (range, new): (_, String) = match self.rng.u8(..15) {
            0 => (at..at, self.letter().into()),
            1 => (at..next, self.letter().into()),
            2 => (at..next, String::new()),
            3 => (at..end, String::new()),
            4 => (
                at..[at, end][self.rng.usize(..2)],
                self.pick(&words.pieces)?.clone(),
            ),
            5 => (
                letters.len()..letters.len(),
                self.pick(&words.pieces)?.clone(),
            ),
            6 => {
                let other = Vec::from_iter(self.pick(&words.texts)?.chars());
                (
                    at..letters.len(),
                    other[self.rng.usize(..=other.len())..].iter().collect(),
                )
            }
            7 => {
                let times = [1, 2, self.rng.usize(..40)][self.rng.usize(..3)];
                (at..at, String::from_iter(&letters[at..end]).repeat(times))
            }
            8 => (
                at..(at + 2).min(end),
                letters[at..(at + 2).min(end)].iter().rev().collect(),
            ),
            9 => (
                at..at,
                (0..self.rng.u8(..10)).map(|_| self.letter()).collect(),
            ),
            10 => {
                let &(_, Operands(kind, left, right)) = self.pick(nearby.operands)?;
                let letter =
                    |it: u64| char::from_u32(it as u32).filter(|_| kind == CHARACTER || it < 256);
                let at = letters
                    .iter()
                    .position(|&it| Some(it) == letter(left))
                    .unwrap_or(at);
                (at..(at + 1).min(letters.len()), letter(right)?.into())
            }
            _ => {
                let digits =
                    Vec::from_iter((0..letters.len()).filter(|&it| letters[it].is_ascii_digit()));
                let &digit = self.pick(&digits)?;
                let start = (0..digit)
                    .rfind(|it| !letters[*it].is_ascii_digit())
                    .map_or(0, |it| it + 1);
                let length = letters[start..]
                    .iter()
                    .take_while(|it| it.is_ascii_digit())
                    .count();
                let old: u64 = String::from_iter(&letters[start..start + length])
                    .parse()
                    .ok()?;
                let new = self.towards(old.into(), u64::MAX.into(), nearby).max(0);
                let width = if length > 1 && self.rng.u8(..4) > 0 {
                    length
                } else {
                    0
                };
                (start..start + length, format!("{new:0width$}"))
            }
        };
        letters.splice(range, new.chars());
        (letters.len() <= MAX_LETTERS.max(now.len() + 8)).then(|| letters.into_iter().collect())
    }

    /// Drops a part, changes a scalar, or grafts on a part of another document.
    fn change_json(&mut self, whole: &mut Json) {
        let mut graft = self.pick(&self.dictionary.json).unwrap_or(&Json::Null);
        let (mut key, mut members) = (None, graft.as_object());
        while let Some((name, inner)) =
            members.and_then(|it| it.iter().nth(self.rng.usize(..it.len().max(1))))
        {
            (key, graft) = (Some(name), inner);
            members = inner.as_object().filter(|_| self.rng.bool());
        }
        let choice = self.rng.u8(..4);
        match whole {
            Json::Object(members) if choice > 0 && !members.is_empty() => {
                let name = members
                    .keys()
                    .nth(self.rng.usize(..members.len()))
                    .cloned()
                    .unwrap_or_default();
                match choice {
                    1 => drop(members.remove(&name)),
                    _ => self.change_json(&mut members[&name]),
                }
            }
            Json::Object(members) => members.extend(key.map(|it| (it.clone(), graft.clone()))),
            Json::Array(items) if choice > 0 && !items.is_empty() => {
                let at = self.rng.usize(..items.len());
                match choice {
                    1 => drop(items.remove(at)),
                    2 => items.push(items[at].clone()),
                    _ => self.change_json(&mut items[at]),
                }
            }
            Json::Number(number) => {
                *whole = (number.as_i64().unwrap_or(0) / 2 + self.rng.i64(0..4)).into()
            }
            Json::Bool(it) => *it = !*it,
            Json::String(it) if choice > 1 => {
                *it = self
                    .pick(&self.dictionary.pieces)
                    .cloned()
                    .unwrap_or_default()
            }
            _ => *whole = graft.clone(),
        }
    }

    pub fn pick<'i, T>(&mut self, items: &'i [T]) -> Option<&'i T> {
        self.rng.choice(items)
    }
}
