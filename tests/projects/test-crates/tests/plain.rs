#[test]
fn has_no_check() {
    fees::never_faulted();
}
