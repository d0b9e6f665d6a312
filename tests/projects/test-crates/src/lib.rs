pub fn fee(parcels: u32) -> u32 {
    parcels * 2
}

pub fn zones() -> Vec<u32> {
    vec![1, 2]
}

#[cfg_attr(test, mockall::automock)]
pub trait Bank {
    fn charge(&self, amount: u32);
}

pub fn ship(bank: &dyn Bank, parcels: u32) {
    bank.charge(parcels + parcels);
}

/// ```no_run
/// fees::never_faulted();
/// ```
pub fn never_faulted() {}

#[cfg(test)]
mod tests;
