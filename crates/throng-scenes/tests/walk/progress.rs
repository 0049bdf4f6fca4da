//! Tracks the current walk and call, in order to report them after a panic or a hang.

use std::{
    fmt::{self, Write},
    io::{self, Write as _},
    panic, process,
    sync::{Mutex, MutexGuard, PoisonError},
    thread,
    time::Duration,
};

/// A call usually takes microseconds, but can take seconds with 1,000 sub-steps under valgrind.
const TIMEOUT: Duration = Duration::from_secs(60);

struct Progress {
    walk: String,
    call: String,
    calls: u64,
    is_traced: bool,
}

static PROGRESS: Mutex<Progress> =
    Mutex::new(Progress { walk: String::new(), call: String::new(), calls: 0, is_traced: false });

fn progress() -> MutexGuard<'static, Progress> {
    PROGRESS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Makes every panic name the last call, and aborts the process if a call hangs.
pub fn watch(is_traced: bool) {
    progress().is_traced = is_traced;
    let default_hook = panic::take_hook();
    panic::set_hook(Box::new(move |info| {
        eprintln!("failed in {}", location());
        default_hook(info);
    }));
    thread::spawn(|| {
        loop {
            let before = calls();
            thread::sleep(TIMEOUT);
            if calls() == before {
                // The test harness would capture the output of `eprintln`.
                writeln!(io::stderr(), "hung in {}", location()).expect("there is a standard error");
                process::abort();
            }
        }
    });
}

pub fn begin(walk: String) {
    progress().walk = walk;
}

pub fn record_call(call: fmt::Arguments<'_>) {
    let progress = &mut progress();
    progress.calls += 1;
    progress.call.clear();
    progress.call.write_fmt(call).expect("a string takes anything");
    if progress.is_traced {
        println!("{}: {}", progress.walk, progress.call);
    }
}

pub fn calls() -> u64 {
    progress().calls
}

fn location() -> String {
    let Progress { walk, call, .. } = &*progress();
    format!("{walk}, at {call}")
}
