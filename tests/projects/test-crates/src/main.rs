fn main() {
    print!("{}", fees::fee(4));
}
