//! The checks that CI leaves out, because each needs another build of the engine, and some need a browser, a
//! screen or an emulator.

use std::{env, time::Instant};

use anyhow::{Result, ensure};
use xshell::{Shell, cmd};

use crate::{
    hashes::{self, Build},
    web,
};

/// Each program that the checks run, with the Debian packages that make it work.
const PROGRAMS: [(&str, &str); 7] = [
    ("chromium", "chromium"),
    ("chromedriver", "chromium-driver"),
    ("Xvfb", "xvfb libgl1 libegl1 libgl1-mesa-dri libxkbcommon-x11-0 libxcursor1 libxi6"),
    ("xdotool", "xdotool"),
    ("node", "nodejs"),
    ("aarch64-linux-gnu-gcc", "gcc-aarch64-linux-gnu libc6-dev-arm64-cross"),
    ("qemu-aarch64", "qemu-user"),
];

type Check = fn(&Shell) -> Result<()>;

const CHECKS: [(&str, Check); 4] = [
    ("the hashes of other builds", other_builds),
    ("the playground's page", web::check_size),
    ("the playground's tests", playground_tests),
    ("the shootout's tests", shootout_tests),
];

/// Runs every check, even after one has failed, and then names the failures.
pub fn run(shell: &Shell) -> Result<()> {
    require_programs()?;
    let start = Instant::now();
    let mut failures = Vec::new();
    for (name, check) in CHECKS {
        eprintln!("\n== [{} s] {name}", start.elapsed().as_secs());
        if let Err(error) = check(shell) {
            failures.push(format!("{name}: {error:#}"));
        }
    }
    ensure!(failures.is_empty(), "these checks failed:\n{}", failures.join("\n"));
    println!("All slow checks passed in {} s.", start.elapsed().as_secs());
    Ok(())
}

fn require_programs() -> Result<()> {
    let path = env::var_os("PATH").unwrap_or_default();
    let is_installed = |program| env::split_paths(&path).any(|folder| folder.join(program).is_file());
    let (programs, packages): (Vec<_>, Vec<_>) =
        PROGRAMS.into_iter().filter(|&(program, _)| !is_installed(program)).unzip();
    ensure!(
        programs.is_empty(),
        "these programs are missing: {}\nOn Debian: apt-get install --no-install-recommends {}",
        programs.join(", "),
        packages.join(" ")
    );
    Ok(())
}

fn other_builds(shell: &Shell) -> Result<()> {
    hashes::check(shell, &[Build::Debug, Build::Aarch64, Build::Wasm])
}

/// The tests on real screens draw in software and wait for frames, so they run one at a time.
fn playground_tests(shell: &Shell) -> Result<()> {
    Ok(cmd!(shell, "cargo test --locked --package throng-demo -- --include-ignored --test-threads 1")
        .run()?)
}

fn shootout_tests(shell: &Shell) -> Result<()> {
    Ok(cmd!(shell, "cargo test --locked --manifest-path shootout/Cargo.toml").run()?)
}
