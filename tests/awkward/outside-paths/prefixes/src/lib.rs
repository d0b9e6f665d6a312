pub const KILO: u32 = include!("../../kilo.in");
