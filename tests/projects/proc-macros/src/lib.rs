//! ```
//! assert_eq!(macros::fee_for!(20), 23);
//! ```
//!
//! ```compile_fail
//! macros::fee_for!(90);
//! ```

pub fn usual_fee() -> u32 {
    macros::fee_for!(30)
}
