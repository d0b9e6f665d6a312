//! A panic ends the run as a bug, so a poisoned lock needs no care of its own.

use std::sync::{Mutex, MutexGuard, PoisonError};

pub fn unpoisoned<T>(lock: &Mutex<T>) -> MutexGuard<'_, T> {
    lock.lock().unwrap_or_else(PoisonError::into_inner)
}
