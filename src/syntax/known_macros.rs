//! The one table of macros whose meaning is known from their names.

use super::nodes::last_name;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum KnownMacro {
    /// This and the next three are std's macros, which evaluate their arguments and declare no names.
    Plain,
    Assert,
    DebugAssert,
    Panic,
    /// It evaluates its arguments, but may also declare names or return.
    Wrapper,
    /// A wrapper that is an assertion too.
    Ensure,
    Log,
    Matches,
    /// It evaluates its arguments, and shows their text.
    Shows,
    /// An assertion of another crate, whose arguments may not all be expressions.
    Assertion,
    /// An assertion that the compiler decides.
    StaticAssertion,
    /// Its arguments are literals or conditions, which are never run.
    NoCode,
    Stringify,
    /// Its tokens are code of another program.
    Quote,
}

/// How the names of static assertions start.
const STATIC_ASSERTIONS: &str = "const_assert static_assert assert_impl assert_not_impl \
    assert_eq_size assert_eq_align assert_type_eq assert_type_ne assert_obj_safe assert_trait_sub \
    assert_trait_super assert_fields assert_cfg";

/// Whether a call is one of `panic!` or its like, which never let control go on.
pub fn panics(call: &syn::Macro) -> bool {
    KnownMacro::of(call) == Some(KnownMacro::Panic)
}

impl KnownMacro {
    pub fn of(call: &syn::Macro) -> Option<KnownMacro> {
        KnownMacro::named(&last_name(&call.path))
    }

    pub fn named(name: &str) -> Option<KnownMacro> {
        let is_static = |start: &str| name.starts_with(start);
        Some(match name.trim_start_matches("r#") {
            "vec" | "format" | "format_args" | "write" | "writeln" | "print" | "println"
            | "eprint" | "eprintln" => Self::Plain,
            "assert" | "assert_eq" | "assert_ne" => Self::Assert,
            "debug_assert" | "debug_assert_eq" | "debug_assert_ne" => Self::DebugAssert,
            "panic" | "todo" | "unimplemented" | "unreachable" => Self::Panic,
            "anyhow" | "bail" | "pin" | "ready" | "smallvec" | "try" => Self::Wrapper,
            "ensure" => Self::Ensure,
            "trace" | "debug" | "info" | "warn" | "error" | "log" | "event" => Self::Log,
            "matches" => Self::Matches,
            "dbg" | "prop_assume" => Self::Shows,
            "cfg" | "compile_error" | "concat" | "env" | "option_env" | "include"
            | "include_bytes" | "include_str" => Self::NoCode,
            "stringify" => Self::Stringify,
            "quote" | "quote_spanned" | "parse_quote" | "parse_quote_spanned" => Self::Quote,
            "check" | "check_eq" | "check_ne" | "debug_check" | "expect_that" | "expect_pred"
            | "expect_true" | "expect_false" | "expect_eq" | "expect_ne" | "expect_lt"
            | "expect_le" | "expect_gt" | "expect_ge" | "expect_near" | "expect_float_eq" => {
                Self::Assertion
            }
            _ if STATIC_ASSERTIONS.split(' ').any(is_static) => Self::StaticAssertion,
            _ if name.split('_').any(|word| word == "assert") => Self::Assertion,
            _ => return None,
        })
    }

    pub fn quotes(self) -> bool {
        matches!(self, Self::Stringify | Self::Quote)
    }

    /// Whether it may hold code that a test could tell from other code.
    pub fn holds_code(self) -> bool {
        !matches!(self, Self::NoCode | Self::StaticAssertion)
    }

    pub fn runs_its_arguments(self) -> bool {
        self.holds_code() && !self.quotes()
    }

    /// Whether guards can stand in its arguments, and a call of it can move into a block.
    pub fn is_plain(self) -> bool {
        matches!(
            self,
            Self::Plain | Self::Assert | Self::DebugAssert | Self::Panic
        )
    }

    /// Whether its arguments are a list of expressions that faults can change.
    pub fn takes_expressions(self) -> bool {
        self.is_plain() || matches!(self, Self::Wrapper | Self::Ensure | Self::Log)
    }
}
