#![forbid(unsafe_code)]

use proc_macro::{Literal, TokenStream, TokenTree};
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

fn number(input: TokenStream) -> u32 {
    input.to_string().parse().unwrap()
}

fn literal(value: u32) -> TokenStream {
    TokenTree::from(Literal::u32_suffixed(value)).into()
}

/// Each range is met by another compilation.
fn fee(weight: u32) -> u32 {
    assert!(weight < 90, "too heavy");
    match weight {
        0..=9 => weight + 1,
        10..=19 => weight + 2,
        20..=29 => weight + 3,
        30..=39 => weight + 4,
        40..=49 => weight + 5,
        50..=59 => weight + 6,
        _ => weight + 7,
    }
}

#[proc_macro]
pub fn fee_for(input: TokenStream) -> TokenStream {
    literal(fee(number(input)))
}

#[proc_macro]
pub fn twice(input: TokenStream) -> TokenStream {
    literal(common::doubled(number(input)))
}

#[proc_macro]
pub fn digits(input: TokenStream) -> TokenStream {
    let (mut rest, mut count) = (number(input), 0u32);
    while rest > 0 {
        rest /= 10;
        count = count.wrapping_add(1);
    }
    literal(count)
}

static TOTAL: AtomicU32 = AtomicU32::new(0);

#[proc_macro]
pub fn deposit(input: TokenStream) -> TokenStream {
    TOTAL.fetch_add(number(input), Relaxed);
    TokenStream::new()
}

#[proc_macro]
pub fn balance(_: TokenStream) -> TokenStream {
    literal(TOTAL.load(Relaxed))
}

/// A name means what it does where its span is from.
#[proc_macro]
pub fn outer_name(input: TokenStream) -> TokenStream {
    let mut name = input.into_iter().next().unwrap();
    name.set_span(proc_macro::Span::mixed_site());
    name.into()
}

#[proc_macro]
pub fn leave_a_note(_: TokenStream) -> TokenStream {
    let folder = std::env::var("CARGO_MANIFEST_DIR").unwrap();
    std::fs::write(folder + "/note.txt", "hello").unwrap();
    TokenStream::new()
}

fn square(side: u32) -> u32 {
    side * side
}

macro_rules! entry {
    ($name:ident) => {
        #[proc_macro]
        pub fn $name(input: TokenStream) -> TokenStream {
            literal(square(number(input)))
        }
    };
}
entry!(squared);

#[test]
fn a_heavy_parcel() {
    assert_eq!(fee(70), 77);
}
