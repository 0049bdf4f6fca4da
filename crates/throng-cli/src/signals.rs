//! Defers Ctrl-C and the other signals that end a process.

use std::{
    io,
    sync::{
        Arc,
        atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst},
    },
};

use signal_hook::{consts, flag, low_level};

/// Runs `work`, and only then lets a signal that arrived meanwhile end the process.
///
/// The handlers stay installed, and afterwards end the process at once. So this works only once in a process.
pub fn deferred<R>(work: impl FnOnce() -> R) -> io::Result<R> {
    let is_done = Arc::new(AtomicBool::new(false));
    let caught = Arc::new(AtomicUsize::new(0));
    let signals = consts::TERM_SIGNALS.iter().copied();
    #[cfg(unix)]
    let signals = signals.chain([consts::SIGHUP]);
    for signal in signals {
        flag::register_usize(signal, caught.clone(), signal as usize)?;
        flag::register_conditional_default(signal, is_done.clone())?;
    }
    let result = work();
    is_done.store(true, SeqCst);
    match caught.load(SeqCst) {
        0 => Ok(result),
        signal => low_level::emulate_default_handler(signal as i32).map(|()| result),
    }
}

#[cfg(all(test, unix))]
mod tests {
    use std::{env, os::unix::process::ExitStatusExt, process::Command};

    use super::*;

    /// The test runs itself in a child process, which is the one that the signal ends.
    #[test]
    fn a_signal_waits_for_the_work() {
        if let Ok(signal) = env::var("THRONG_TEST_SIGNAL") {
            let work = || {
                low_level::raise(signal.parse().unwrap()).unwrap();
                eprintln!("finished");
            };
            return deferred(work).unwrap();
        }
        for signal in [consts::SIGINT, consts::SIGTERM, consts::SIGHUP] {
            let output = Command::new(env::current_exe().unwrap())
                .args(["a_signal_waits_for_the_work", "--nocapture"])
                .env("THRONG_TEST_SIGNAL", signal.to_string())
                .output()
                .unwrap();
            assert_eq!((output.status.signal(), &output.stderr[..]), (Some(signal), &b"finished\n"[..]));
        }
    }
}
