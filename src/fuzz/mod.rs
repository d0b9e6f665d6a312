//! Feeds damaged copies of sound inputs to everything that reads text. For tests only.
//!
//! A target panics if a promise is broken, and otherwise tells whether it accepted the input.

#[cfg(not(fuzzing))]
mod damage;
#[cfg(fuzzing)]
mod guided;
mod inputs;
#[cfg(not(fuzzing))]
mod quick;
mod stored;

#[cfg(fuzzing)]
pub use guided::run;
pub use inputs::rust_seeds;
#[cfg(not(fuzzing))]
pub use quick::run;

/// A file of this repository.
pub fn seed(path: &str) -> String {
    fs_err::read_to_string(format!("{}/{path}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}
