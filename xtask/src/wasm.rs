//! Building for wasm, and holding it to the same bits as the native build.

use std::{env, path::PathBuf};

use anyhow::{Context, Result, ensure};
use xshell::{Cmd, Shell, cmd};

pub const TARGET: &str = "wasm32-unknown-unknown";
pub const SIMD: &str = "-Ctarget-feature=+simd128";

/// Prints what the example's `main` does.
const RUNNER: &str = "
    const module = new WebAssembly.Module(require('fs').readFileSync(process.argv[1]));
    const { scene_count, scene_hash } = new WebAssembly.Instance(module).exports;
    for (let scene = 0; scene < scene_count(); scene++) console.log(BigInt.asUintN(64, scene_hash(scene)).toString());
";

pub fn check(shell: &Shell) -> Result<()> {
    let example: [&str; 5] = ["--locked", "--package", "throng-scenes", "--example", "hashes"];
    let native: String = cmd!(shell, "cargo run --quiet {example...}").read()?;
    ensure!(!native.is_empty(), "the native build printed no hashes");

    for (name, flags) in [("simd128", SIMD), ("scalar", "-Ctarget-feature=-simd128")] {
        let folder: String = format!("target/wasm-{name}");
        cargo(shell, "build", flags)?.args(example).args(["--release", "--target-dir", &folder]).run()?;
        let wasm: String =
            cmd!(shell, "node -e {RUNNER} {folder}/{TARGET}/release/examples/hashes.wasm").read()?;
        ensure!(wasm == native, "the hashes in wasm ({name}) are\n{wasm}\nbut here they are\n{native}");
        println!("wasm ({name}): all {} state hashes match", native.lines().count());
    }
    Ok(())
}

/// A cargo command for wasm. `THRONG_WASM_RUST` may name the `bin` folder of a toolchain that has the target;
/// otherwise rustup adds it if it is missing.
pub fn cargo<'a>(shell: &'a Shell, verb: &str, flags: &str) -> Result<Cmd<'a>> {
    let toolchain: PathBuf = env::var_os("THRONG_WASM_RUST").unwrap_or_default().into();
    let (cargo, rustc): (PathBuf, PathBuf) = (toolchain.join("cargo"), toolchain.join("rustc"));
    if !shell.path_exists(cmd!(shell, "{rustc} --print target-libdir --target {TARGET}").read()?) {
        (cmd!(shell, "rustup target add {TARGET}").run())
            .with_context(|| format!("this Rust toolchain lacks the target {TARGET}"))?;
    }
    Ok(cmd!(shell, "{cargo} {verb} --target {TARGET}").env("RUSTC", rustc).env("RUSTFLAGS", flags))
}
