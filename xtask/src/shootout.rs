//! Builds and runs the shootout. A worker is the shootout's program built without the rivals.

use std::{
    env::consts::EXE_SUFFIX,
    path::{self, Path, PathBuf},
};

use anyhow::{Context, Result};
use xshell::{Shell, cmd};

/// Races Throng against its rivals.
pub fn run(shell: &Shell, chipmunk: bool, threaded: bool, arguments: &[String]) -> Result<()> {
    let worker = build_worker(shell, &shell.current_dir())?;
    shell.change_dir("shootout");
    let wanted = [(chipmunk, "--features=chipmunk"), (threaded, "--features=threaded")];
    let features = wanted.into_iter().filter_map(|(is_on, feature)| is_on.then_some(feature));
    let mut race = cmd!(
        shell,
        "cargo run --locked --profile rivals {features...} -- race --worker {worker} {arguments...}"
    );
    // The `-sys` crates build Box2D and Box3D at -O2 with assertions on. These flags match the engines' own
    // release builds.
    let is_msvc = cfg!(target_env = "msvc");
    let mut c_flags = String::from(if is_msvc { "-DNDEBUG" } else { "-DNDEBUG -O3" });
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

/// Builds the worker of a git revision from that revision's source, which fits its engine's API. The build is
/// kept for the next run.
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

/// Builds a worker from the source in `root`, with the plain release profile and no compiler flags.
fn build_worker(shell: &Shell, root: &Path) -> Result<PathBuf> {
    let _inside = shell.push_dir(root.join("shootout"));
    cmd!(shell, "cargo build --locked --release --no-default-features --target-dir target/plain")
        .env_remove("RUSTFLAGS")
        .run()?;
    Ok(shell.current_dir().join(format!("target/plain/release/shootout{EXE_SUFFIX}")))
}
