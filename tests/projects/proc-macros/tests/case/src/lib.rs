pub const FEE: u32 = macros::fee_for!(40);
