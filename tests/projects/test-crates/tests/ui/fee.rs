fn main() {
    std::process::exit(i32::from(fees::fee(4) != 8));
}
