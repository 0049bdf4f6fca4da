//! Building the shootout twice, and running it.

use anyhow::Result;
use xshell::{Shell, cmd};

pub fn run(shell: &Shell, chipmunk: bool, threaded: bool, arguments: &[String]) -> Result<()> {
    shell.change_dir("shootout");
    // Throng gets a plain release build.
    cmd!(shell, "cargo build --locked --release --no-default-features --target-dir target/plain")
        .env_remove("RUSTFLAGS")
        .run()?;
    let worker: String = format!("target/plain/release/shootout{}", std::env::consts::EXE_SUFFIX);

    let wanted = [(chipmunk, "--features=chipmunk"), (threaded, "--features=threaded")];
    let features: Vec<&str> = wanted.into_iter().filter_map(|(on, feature)| on.then_some(feature)).collect();
    let mut race = cmd!(
        shell,
        "cargo run --locked --profile rivals {features...} -- race --worker {worker} {arguments...}"
    );
    // The crates of Box2D and Box3D build them at -O2 with their assertions on, unlike their own release builds.
    let is_msvc: bool = cfg!(target_env = "msvc");
    let mut c_flags: String = if is_msvc { "-DNDEBUG" } else { "-DNDEBUG -O3" }.into();
    if cfg!(target_arch = "x86_64") {
        race = race.env("RUSTFLAGS", "-Ctarget-cpu=x86-64-v3");
        if !is_msvc {
            c_flags += " -march=x86-64-v3";
        }
    }
    Ok(race.env("CFLAGS", c_flags).run()?)
}
