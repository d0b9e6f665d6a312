//! The long search, by libFuzzer, which keeps each input that reaches new code.
//!
//! `cargo fuzz` cannot start it, since the targets call what only this crate's tests can see.

use std::ffi::{CString, c_char, c_int};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Mutex, OnceLock};

/// libFuzzer calls a plain function, while a target borrows from its test. So each input is sent
/// to the target's thread, which answers when it is done.
static TARGET: OnceLock<Mutex<(Sender<String>, Receiver<()>)>> = OnceLock::new();

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let (inputs, done) = &*TARGET.get().unwrap().lock().unwrap();
    inputs.send(String::from_utf8_lossy(bytes).into()).unwrap();
    done.recv().unwrap();
});

type Callback = unsafe extern "C" fn(*const u8, usize) -> c_int;

unsafe extern "C" {
    fn LLVMFuzzerTestOneInput(bytes: *const u8, length: usize) -> c_int;
    fn LLVMFuzzerRunDriver(
        count: &mut c_int,
        words: &mut *mut *mut c_char,
        test: Callback,
    ) -> c_int;
}

/// Never returns, since libFuzzer ends the process. `.ci/fuzz` sets the variables.
pub fn run(seeds: &[impl AsRef<str>], target: impl Fn(&str) -> bool + Sync) {
    let setting = |name| std::env::var(name).expect(name);
    let corpus = setting("TOUCHSTONE_FUZZ_CORPUS");
    fs_err::create_dir_all(&corpus).unwrap();
    for (number, seed) in seeds.iter().enumerate() {
        fs_err::write(format!("{corpus}/seed-{number}"), seed.as_ref()).unwrap();
    }
    let ((send_input, inputs), (send_done, done)) = (channel(), channel());
    TARGET.set(Mutex::new((send_input, done))).unwrap();
    let command = format!("fuzz {corpus} {}", setting("TOUCHSTONE_FUZZ_OPTIONS"));
    std::thread::spawn(move || drive(&command));

    crate::syntax::start_workers();
    let target = &target;
    // Deep syntax needs the stack of a worker.
    rayon::scope(move |_| {
        for input in inputs {
            target(&input);
            send_done.send(()).unwrap();
        }
    });
}

fn drive(command: &str) {
    let word = |word| CString::new(word).unwrap().into_raw();
    let mut words = Vec::from_iter(command.split_whitespace().map(word));
    let mut count = words.len() as c_int;
    words.push(std::ptr::null_mut());
    // SAFETY: `words` has the shape of `argv`, and outlives the call.
    let code =
        unsafe { LLVMFuzzerRunDriver(&mut count, &mut words.as_mut_ptr(), LLVMFuzzerTestOneInput) };
    std::process::exit(code);
}
