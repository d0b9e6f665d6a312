//! A signal ends the program at once, unless there are processes to stop or files to finish first.

use super::process::{catch_interrupts, check_interrupt};
use anyhow::Result;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, LazyLock};

const INTERRUPTED: i32 = 130;

static MAY_EXIT: LazyLock<Arc<AtomicBool>> = LazyLock::new(|| Arc::new(AtomicBool::new(true)));

/// From here on a signal ends the program with the exit code of an interrupt.
pub fn exit_on_interrupt() -> Result<()> {
    static IS_SET: AtomicBool = AtomicBool::new(false);
    if !IS_SET.swap(true, SeqCst) {
        let signals = signal_hook::consts::TERM_SIGNALS.iter().copied();
        for signal in signals.chain(super::platform::hangup()) {
            signal_hook::flag::register_conditional_shutdown(
                signal,
                INTERRUPTED,
                MAY_EXIT.clone(),
            )?;
        }
        catch_interrupts()?;
    }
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
