//! Builds and runs the race of Bevy's physics plugins.

use std::env::consts::EXE_SUFFIX;

use anyhow::Result;
use xshell::{Shell, cmd};

/// The rivals get every optimisation, and Throng a plain release build. Each has its own folder, since a
/// change of flags would build Bevy again.
pub fn run(shell: &Shell, threaded: bool, scenes: &[String]) -> Result<()> {
    shell.change_dir("bindings/bevy");
    let threads = threaded.then_some("--features=threaded");
    let build = &["--locked", "--package", "race"].into_iter().chain(threads).collect::<Vec<_>>();
    let flags = if cfg!(target_arch = "x86_64") { "-Ctarget-cpu=x86-64-v3" } else { "" };
    cmd!(shell, "cargo build {build...} --features rivals --profile rivals --target-dir target/rivals")
        .env("RUSTFLAGS", flags)
        .run()?;
    let rivals = format!("target/rivals/rivals/rivals{EXE_SUFFIX}");
    Ok(cmd!(shell, "cargo run {build...} --features throng --release --target-dir target/plain")
        .args(["--", &rivals])
        .args(scenes)
        .env_remove("RUSTFLAGS")
        .run()?)
}
