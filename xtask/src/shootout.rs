//! Building the shootout and its workers, and running it.

use std::{
    env::consts::EXE_SUFFIX,
    path::{self, Path, PathBuf},
};

use anyhow::{Context, Result};
use xshell::{Shell, cmd};

/// Races the rivals.
pub fn run(shell: &Shell, chipmunk: bool, threaded: bool, arguments: &[String]) -> Result<()> {
    let worker = build_worker(shell, &shell.current_dir())?;
    shell.change_dir("shootout");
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

/// Races the checkout against `base`, which is the path of a worker or else a git revision.
pub fn against(shell: &Shell, base: &str, threaded: bool, arguments: &[String]) -> Result<()> {
    let base = if Path::new(base).is_file() { path::absolute(base)? } else { worker_of(shell, base)? };
    let worker = build_worker(shell, &shell.current_dir())?;
    let threads = if threaded { "2" } else { "1" };
    Ok(cmd!(shell, "{worker} against --worker {worker} --base {base} --threads {threads} {arguments...}")
        .run()?)
}

/// A revision's worker is built from its own source, which fits its engine's API, and is kept for the next run.
fn worker_of(shell: &Shell, revision: &str) -> Result<PathBuf> {
    let name = format!("{revision}^{{commit}}");
    let commit = (cmd!(shell, "git rev-parse --verify --quiet --end-of-options {name}").read())
        .with_context(|| format!("`{revision}` is neither a file nor a git revision"))?;
    let folder = shell.create_dir(format!("shootout/target/against/{commit}"))?;
    let archive = folder.join("source.tar");
    cmd!(shell, "git archive --output {archive} {commit}").run()?;
    // Every file has the time of the commit, so cargo sees no change when they are unpacked again.
    cmd!(shell, "tar -xf {archive} -C {folder}").run()?;
    shell.remove_path(archive)?;
    build_worker(shell, &folder)
}

/// Throng gets a plain release build, from the source in `root`.
fn build_worker(shell: &Shell, root: &Path) -> Result<PathBuf> {
    let _inside = shell.push_dir(root.join("shootout"));
    cmd!(shell, "cargo build --locked --release --no-default-features --target-dir target/plain")
        .env_remove("RUSTFLAGS")
        .run()?;
    Ok(shell.current_dir().join(format!("target/plain/release/shootout{EXE_SUFFIX}")))
}
