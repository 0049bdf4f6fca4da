//! Where the walk is, to tell when it panics or hangs.

use std::{
    fmt::{self, Write},
    io::{self, Write as _},
    panic, process,
    sync::{Mutex, MutexGuard, PoisonError},
    thread,
    time::Duration,
};

/// A call takes microseconds, and at 1,000 sub-steps under valgrind some seconds.
const PATIENCE: Duration = Duration::from_secs(60);

struct Trail {
    walk: String,
    call: String,
    calls: u64,
    is_traced: bool,
}

static TRAIL: Mutex<Trail> =
    Mutex::new(Trail { walk: String::new(), call: String::new(), calls: 0, is_traced: false });

fn trail() -> MutexGuard<'static, Trail> {
    TRAIL.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Names the last call in any panic, and ends the process if one never returns.
pub fn watch(is_traced: bool) {
    trail().is_traced = is_traced;
    let usual = panic::take_hook();
    panic::set_hook(Box::new(move |info| {
        eprintln!("failed in {}", whereabouts());
        usual(info);
    }));
    thread::spawn(|| {
        loop {
            let before: u64 = calls();
            thread::sleep(PATIENCE);
            if calls() == before {
                // The harness would swallow `eprintln`.
                writeln!(io::stderr(), "hung in {}", whereabouts()).expect("there is a standard error");
                process::abort();
            }
        }
    });
}

pub fn begin(walk: String) {
    trail().walk = walk;
}

pub fn note(call: fmt::Arguments<'_>) {
    let trail: &mut Trail = &mut trail();
    trail.calls += 1;
    trail.call.clear();
    trail.call.write_fmt(call).expect("a string takes anything");
    if trail.is_traced {
        println!("{}: {}", trail.walk, trail.call);
    }
}

pub fn calls() -> u64 {
    trail().calls
}

fn whereabouts() -> String {
    let Trail { walk, call, .. } = &*trail();
    format!("{walk}, at {call}")
}
