//! What the sources of a proc macro call. Only there can the crate `proc_macro` be named.

/// Stands in the macro's root. With a folder, the macro follows the orders that it finds there.
#[macro_export]
macro_rules! in_a_macro {
    ($($folder:literal)?) => {
        #[cfg(all(proc_macro, not(test)))]
        #[used]
        #[link_section = ".init_array.00097"]
        static __IN_A_MACRO: extern "C" fn(i32, *const *const u8) = {
            extern "C" fn __start(_: i32, _arguments: *const *const u8) {
                $crate::stay_out();
                // SAFETY: the loader calls this once, with the program's arguments, before any guard runs.
                $(unsafe {
                    $crate::expansions::watch(
                        $crate::core_library::concat!($folder, "/orders\0"),
                        $crate::core_library::concat!($folder, "/report-XXXXXX\0"),
                        _arguments,
                    )
                })?
            }
            __start
        };
    };
}

/// Gives the function through which the body of an entry is called.
#[macro_export]
macro_rules! expansion {
    () => {{
        extern crate proc_macro as __proc_macro;
        extern crate std as __std;
        use __proc_macro::{TokenStream as __Tokens, TokenTree as __Token};
        use __std::panic as __panic;
        use __std::result::Result as __Result;
        use $crate::digest::Digest as __Digest;

        fn __add(tokens: &__Tokens, digest: &mut __Digest) {
            for token in __std::clone::Clone::clone(tokens) {
                if let __Token::Group(group) = &token {
                    digest.add(&(group.delimiter(), group.span_open(), group.span_close()));
                    __add(&group.stream(), digest);
                    digest.add(&group.span());
                } else {
                    digest.add(&token);
                }
            }
        }
        // The compiler shows nothing of a panic but its message.
        fn __describe(result: &__std::thread::Result<__Tokens>, digest: &mut __Digest) {
            match result {
                __Result::Ok(tokens) => __add(tokens, digest),
                __Result::Err(panic) => digest.add(&(
                    panic.downcast_ref::<&str>(),
                    panic.downcast_ref::<__std::string::String>(),
                )),
            }
        }
        fn __call(body: impl __std::ops::FnOnce() -> __Tokens) -> __Tokens {
            let caught = || __panic::catch_unwind(__panic::AssertUnwindSafe(body));
            $crate::expansions::call(caught, __describe)
                .unwrap_or_else(|panic| __panic::resume_unwind(panic))
        }
        __call
    }};
}
