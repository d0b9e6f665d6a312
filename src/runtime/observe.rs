//! Whether two operators give the same value. Only primitives are judged, so no user code runs.

use crate::layout::*;
use crate::memory::{self, mark, marked};
use core::sync::atomic::Ordering::Relaxed;

/// Addresses change with each start of a program, so a number as large as one counts for nothing.
const MIN_ADDRESS: i128 = 1 << 40;

#[derive(Clone, Copy)]
pub enum Primitive {
    Integer {
        value: i128,
        bits: u32,
        signed: bool,
    },
    Float {
        value: f64,
        single: bool,
    },
}

impl Primitive {
    pub fn digest(self) -> u64 {
        let bits = match self {
            Primitive::Integer { value, .. } if value >= MIN_ADDRESS => 0,
            Primitive::Integer { value, .. } => value as u64,
            Primitive::Float { value, .. } => value.to_bits(),
        };
        bits.wrapping_mul(0x9E37_79B9_7F4A_7C15)
    }
}

/// Keeps the operands with which a fault first `differs` and, until then, the closest to each other.
pub fn note(slot: u32, type_name: &str, (left, right): (Primitive, Primitive), differs: bool) {
    // Half of a 64-bit range is far beyond any address.
    let may_be_an_address = |value: i128| (MIN_ADDRESS..1 << 62).contains(&value);
    let bits = |operand| match operand {
        Primitive::Integer { value, .. } => (!may_be_an_address(value)).then_some(value as u64),
        Primitive::Float { value, .. } => Some(value.to_bits()),
    };
    let kind = match left {
        _ if type_name.ends_with("bool") => BOOLEAN,
        _ if type_name.ends_with("char") => CHARACTER,
        Primitive::Integer { signed: true, .. } => SIGNED,
        Primitive::Integer { .. } => UNSIGNED,
        Primitive::Float { single: true, .. } => SINGLE,
        Primitive::Float { .. } => DOUBLE,
    };
    let Some(note) = memory::note(slot) else {
        return;
    };
    let Some((left, right)) = bits(left).zip(bits(right)) else {
        // What was noted before would pass for the operands that differ.
        if differs {
            memory::unmark(slot, NOTED);
        }
        return;
    };
    let [old_kind, old_left, old_right] = note.each_ref().map(|it| it.load(Relaxed));
    let is_closer = distance(kind, left, right) < distance(old_kind, old_left, old_right);
    if differs || is_closer || marked(slot) & NOTED == 0 {
        note[0].store(kind, Relaxed);
        note[1].store(left, Relaxed);
        note[2].store(right, Relaxed);
        mark(slot, NOTED);
    }
}

/// # Safety
/// `at` leads to a value of the named type.
pub unsafe fn read(type_name: &str, at: *const u8) -> Option<Primitive> {
    macro_rules! value {
        ($type:ty) => {
            // SAFETY: the name says that the value is of this type, or has its layout.
            unsafe { *at.cast::<$type>() }
        };
    }
    macro_rules! integer {
        ($type:ty) => {
            Primitive::Integer {
                value: value!($type) as i128,
                bits: <$type>::BITS,
                signed: <$type>::MIN != 0,
            }
        };
    }
    Some(match type_name.as_bytes() {
        b"usize" => integer!(usize),
        b"u8" | b"bool" => integer!(u8),
        b"u16" => integer!(u16),
        b"u32" | b"char" => integer!(u32),
        b"u64" => integer!(u64),
        b"isize" => integer!(isize),
        b"i8" => integer!(i8),
        b"i16" => integer!(i16),
        b"i32" => integer!(i32),
        b"i64" => integer!(i64),
        b"f32" => Primitive::Float {
            value: value!(f32).into(),
            single: true,
        },
        b"f64" => Primitive::Float {
            value: value!(f64),
            single: false,
        },
        [b'&', ..] => {
            let referent = type_name.get(1..)?;
            // SAFETY: a reference leads to its referent. One to a slice or a trait object is wider, but starts with its address too.
            return unsafe { read(referent, *(at as *const *const u8)) };
        }
        _ => return None,
    })
}

/// An overflow, a division by zero or a NaN on either side counts as a difference.
pub fn agree(real: u32, faulty: u32, left: Primitive, right: Primitive) -> bool {
    let value = apply(real, left, right);
    value.is_some() && value == apply(faulty, left, right)
}

/// The bits of the result. Operators are indexes into `layout::OPERATORS`.
#[inline(never)]
fn apply(operator: u32, left: Primitive, right: Primitive) -> Option<i128> {
    match (left, right) {
        (
            Primitive::Integer {
                value: a,
                bits,
                signed,
            },
            Primitive::Integer { value: b, .. },
        ) => {
            let least = if signed { -(1 << (bits - 1)) } else { 0 };
            let fits = |value: &i128| (least..least + (1 << bits)).contains(value);
            let shift = (0..bits.into()).contains(&b).then_some(b as u32);
            match operator {
                0 => a.checked_add(b),
                1 => a.checked_sub(b),
                2 => a.checked_mul(b),
                3 => a.checked_div(b),
                4 => a.checked_div(b).filter(fits).and(a.checked_rem(b)),
                5 => Some(a & b),
                6 => Some(a | b),
                7 => Some(a ^ b),
                8 => a.checked_mul(1 << shift?),
                9 => Some(a >> shift?),
                _ => return compare(operator, a, b),
            }
            .filter(fits)
        }
        (Primitive::Float { value: a, single }, Primitive::Float { value: b, .. }) => {
            let value = match operator {
                0 => a + b,
                1 => a - b,
                2 => a * b,
                3 => a / b,
                _ => return compare(operator, a, b),
            };
            // One operation in f64, rounded to f32, is that operation in f32.
            let bits = if single {
                (value as f32).to_bits().into()
            } else {
                value.to_bits()
            };
            (!value.is_nan()).then_some(bits.into())
        }
        _ => None,
    }
}

fn compare<T: PartialOrd>(operator: u32, a: T, b: T) -> Option<i128> {
    let holds = match operator {
        10 => a == b,
        11 => a != b,
        12 => a < b,
        13 => a <= b,
        14 => a > b,
        15 => a >= b,
        _ => return None,
    };
    Some(holds.into())
}
