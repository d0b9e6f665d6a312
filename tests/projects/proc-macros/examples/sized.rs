fn main() {
    let _: [u8; macros::fee_for!(50) as usize] = [0; 56];
}
