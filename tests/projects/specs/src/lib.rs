//! One planted example of each way in which a rule can seem covered.

/// implements: K1
pub fn total(entries: &[u32]) -> u32 {
    entries.iter().sum()
}

// An entry is unsigned because of K2.
pub fn deposit(balance: u32, entry: u32) -> Option<u32> {
    balance.checked_add(entry)
}

/// implements: K3
pub fn net(payment: u32, fee: u32) -> u32 {
    payment - fee.min(payment)
}

pub struct Snapshot {
    pub count: usize,
    pub total: u32,
}

/// implements: K4
pub fn snapshot(entries: &[u32]) -> Snapshot {
    Snapshot {
        count: entries.len(),
        total: total(entries),
    }
}

/// implements: K5
pub fn hash(entry: u32) -> u32 {
    entry.rotate_left(7)
}

/// implements: K6
pub struct AuditTrail;

/// implements: K8
pub fn discounted(price: u32) -> u32 {
    price / 10 * 9
}

pub fn receipt(price: u32) -> String {
    let paid = net(discounted(price), 1);
    format!("{paid} {} {}", snapshot(&[paid]).total, hash(paid))
}
