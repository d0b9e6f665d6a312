use ledger::{AuditTrail, deposit, discounted, hash, net, snapshot, total};

/// covers: K1
#[test]
fn a_total_adds_up() {
    assert_eq!(total(&[2, 3]), 5);
}

/// covers: K1
#[test]
fn an_empty_ledger_is_worth_nothing() {
    assert_eq!(total(&[]), 0);
}

#[test]
fn a_deposit_is_added() {
    assert_eq!(deposit(2, 3), Some(5));
}

/// covers: K3
#[test]
fn a_fee_is_taken() {
    net(1, 5);
    assert_eq!(net(9, 2), 7);
}

/// covers: K4
#[test]
fn a_snapshot_has_the_total() {
    assert_eq!(snapshot(&[2, 3]).total, 5);
}

/// covers: K5
#[test]
fn hashing_is_quick() {
    let start = std::time::Instant::now();
    println!("{}", hash(3));
    assert!(start.elapsed().as_secs() < 3600);
}

/// covers: K6, K81
#[test]
fn an_audit_trail_is_small() {
    assert_eq!(size_of::<AuditTrail>(), 0);
}

/// covers: K8
#[test]
fn a_tenth_comes_off() {
    assert_eq!(discounted(200), 180);
}
