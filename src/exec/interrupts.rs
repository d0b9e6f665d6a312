//! A signal ends the program at once, unless there are processes to stop or files to finish first.

use crate::model::Stop;
use anyhow::{Result, ensure};
use signal_hook::flag;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, LazyLock};

const EXIT_CODE: i32 = 130;

static INTERRUPTED: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);
static MAY_EXIT: LazyLock<Arc<AtomicBool>> = LazyLock::new(|| Arc::new(AtomicBool::new(true)));

/// From here on a signal ends the program with the exit code of an interrupt.
pub fn exit_on_interrupt() -> Result<()> {
    static IS_SET: AtomicBool = AtomicBool::new(false);
    if !IS_SET.swap(true, SeqCst) {
        let signals = signal_hook::consts::TERM_SIGNALS.iter().copied();
        for signal in signals.chain(super::platform::hangup()) {
            flag::register_conditional_shutdown(signal, EXIT_CODE, MAY_EXIT.clone())?;
            flag::register(signal, INTERRUPTED.clone())?;
        }
    }
    Ok(())
}

pub fn check_interrupt() -> Result<()> {
    ensure!(!INTERRUPTED.load(SeqCst), Stop::Interrupted);
    Ok(())
}

/// During `work` a signal is only noted. It becomes an error when `work` looks, or else at its end.
pub fn with_interrupts_held<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    exit_on_interrupt()?;
    let before = MAY_EXIT.swap(false, SeqCst);
    let result = work();
    MAY_EXIT.store(before, SeqCst);
    check_interrupt().and(result)
}
