fn main() {
    println!("{}", nested_cargo::double(5));
}
