//! The seccomp filter of a compiler that tries a fault. It ends the process at any call that could
//! change something outside it.

use libc::{c_long, seccomp_data};
use std::mem::offset_of;

/// Writes are harmless, since the process has no file open for them but its own.
const HARMLESS: &[c_long] = &[
    libc::SYS_read,
    libc::SYS_readv,
    libc::SYS_pread64,
    libc::SYS_write,
    libc::SYS_writev,
    libc::SYS_lseek,
    libc::SYS_close,
    libc::SYS_fcntl,
    libc::SYS_ioctl,
    libc::SYS_fstat,
    libc::SYS_newfstatat,
    libc::SYS_statx,
    libc::SYS_faccessat,
    libc::SYS_faccessat2,
    libc::SYS_readlinkat,
    libc::SYS_getdents64,
    libc::SYS_getcwd,
    libc::SYS_brk,
    libc::SYS_mmap,
    libc::SYS_mremap,
    libc::SYS_munmap,
    libc::SYS_mprotect,
    libc::SYS_madvise,
    libc::SYS_futex,
    libc::SYS_rt_sigaction,
    libc::SYS_rt_sigprocmask,
    libc::SYS_rt_sigreturn,
    libc::SYS_sigaltstack,
    libc::SYS_clock_gettime,
    libc::SYS_getrandom,
    libc::SYS_getpid,
    libc::SYS_gettid,
    libc::SYS_sched_yield,
    libc::SYS_sched_getaffinity,
    libc::SYS_exit,
    libc::SYS_exit_group,
];
#[cfg(target_arch = "x86_64")]
const OLD_HARMLESS: &[c_long] = &[
    libc::SYS_stat,
    libc::SYS_lstat,
    libc::SYS_access,
    libc::SYS_readlink,
];
#[cfg(not(target_arch = "x86_64"))]
const OLD_HARMLESS: &[c_long] = &[];
const WRITING: i32 = libc::O_WRONLY | libc::O_RDWR | libc::O_CREAT | libc::O_TRUNC;

/// Two for each instruction, as a processor has them that stores the lowest byte first.
pub fn words() -> Vec<u32> {
    let step = |code: u32, k: u32, yes: usize, no: usize| {
        [code | (yes as u32) << 16 | (no as u32) << 24, k]
    };
    let load = |at: usize| step(libc::BPF_LD | libc::BPF_W | libc::BPF_ABS, at as u32, 0, 0);
    let skip = |test, k, yes, no| step(libc::BPF_JMP | test, k, yes, no);
    let give = |action| step(libc::BPF_RET, action, 0, 0);
    let calls = [HARMLESS, OLD_HARMLESS].concat();
    let end = [
        skip(libc::BPF_JEQ, libc::SYS_openat as u32, 0, 2),
        load(offset_of!(seccomp_data, args) + 2 * size_of::<u64>()),
        skip(libc::BPF_JSET, WRITING as u32, 0, 1),
        give(libc::SECCOMP_RET_KILL_PROCESS),
        give(libc::SECCOMP_RET_ALLOW),
    ];
    let mut filter = vec![load(offset_of!(seccomp_data, nr))];
    for (index, &call) in calls.iter().enumerate() {
        let to_the_last = calls.len() - index + end.len() - 2;
        filter.push(skip(libc::BPF_JEQ, call as u32, to_the_last, 0));
    }
    filter.into_iter().chain(end).flatten().collect()
}
