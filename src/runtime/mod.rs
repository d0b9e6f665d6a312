//! The runtime that guards call. Its source is embedded, so nothing else is installed.

#[allow(dead_code, reason = "some of it is for the runtime's side alone")]
pub mod layout;
mod operands;

// Not part of this crate; the declarations let rustfmt find them.
#[cfg(any())]
#[path = "guest.rs"]
mod guest;

#[cfg(any())]
mod driving;

/// The name under which instrumented code finds the runtime.
pub const CRATE: &str = "__touchstone";

/// It takes `fork`, seccomp, and constructors that run in a known order.
pub const CAN_WATCH_MACROS: bool = cfg!(target_os = "linux");

pub const SOURCES: [(&str, &str); 24] = [
    ("guest.rs", include_str!("guest.rs")),
    ("attach.rs", include_str!("attach.rs")),
    ("checks.rs", include_str!("checks.rs")),
    ("constant.rs", include_str!("constant.rs")),
    ("digest.rs", include_str!("digest.rs")),
    ("either.rs", include_str!("either.rs")),
    ("expansions.rs", include_str!("expansions.rs")),
    ("interpose.rs", include_str!("interpose.rs")),
    ("late.rs", include_str!("late.rs")),
    ("layout.rs", include_str!("layout.rs")),
    ("libc.rs", include_str!("libc.rs")),
    ("live.rs", include_str!("live.rs")),
    ("macros.rs", include_str!("macros.rs")),
    ("memory.rs", include_str!("memory.rs")),
    ("nearby.rs", include_str!("nearby.rs")),
    ("observe.rs", include_str!("observe.rs")),
    ("seeds.rs", include_str!("seeds.rs")),
    ("stacks.rs", include_str!("stacks.rs")),
    ("variables.rs", include_str!("variables.rs")),
    ("serve.rs", include_str!("serve.rs")),
    ("shadow.rs", include_str!("shadow.rs")),
    ("threads.rs", include_str!("threads.rs")),
    ("unix.rs", include_str!("unix.rs")),
    ("windows.rs", include_str!("windows.rs")),
];
