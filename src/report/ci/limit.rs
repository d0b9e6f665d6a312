//! Keeps a report within what its reader accepts.

#[derive(Clone, Copy)]
pub struct Limit {
    pub items: usize,
    pub bytes: usize,
}

impl Limit {
    /// The first items that fit.
    pub fn take<T>(self, items: impl IntoIterator<Item = T>, size: impl Fn(&T) -> usize) -> Vec<T> {
        let mut used = 0;
        let fitting = items.into_iter().take(self.items).take_while(|item| {
            used += size(item);
            used <= self.bytes
        });
        fitting.collect()
    }
}
