//! Holding wasm to the same bits as the native build.

use std::{env, path::PathBuf};

use anyhow::{Context, Result, ensure};
use xshell::{Shell, cmd};

const TARGET: &str = "wasm32-unknown-unknown";

/// Prints what the example's `main` does.
const RUNNER: &str = "
    const module = new WebAssembly.Module(require('fs').readFileSync(process.argv[1]));
    const { scene_count, scene_hash } = new WebAssembly.Instance(module).exports;
    for (let scene = 0; scene < scene_count(); scene++) console.log(BigInt.asUintN(64, scene_hash(scene)).toString());
";

/// `THRONG_WASM_RUST` may name the `bin` folder of a toolchain that has the target.
pub fn check(shell: &Shell) -> Result<()> {
    let example: [&str; 5] = ["--locked", "--package", "throng-scenes", "--example", "hashes"];
    let native: String = cmd!(shell, "cargo run --quiet {example...}").read()?;
    ensure!(!native.is_empty(), "the native build printed no hashes");

    let toolchain: PathBuf = env::var_os("THRONG_WASM_RUST").unwrap_or_default().into();
    let (cargo, rustc): (PathBuf, PathBuf) = (toolchain.join("cargo"), toolchain.join("rustc"));
    for (name, flags) in [("simd128", "-Ctarget-feature=+simd128"), ("scalar", "-Ctarget-feature=-simd128")] {
        let folder: String = format!("target/wasm-{name}");
        let build =
            cmd!(shell, "{cargo} build --release {example...} --target {TARGET} --target-dir {folder}");
        (build.env("RUSTC", &rustc).env("RUSTFLAGS", flags).run()).with_context(|| {
            format!("cannot build for wasm; `rustup target add {TARGET}` adds the target")
        })?;
        let wasm: String =
            cmd!(shell, "node -e {RUNNER} {folder}/{TARGET}/release/examples/hashes.wasm").read()?;
        ensure!(wasm == native, "the hashes in wasm ({name}) are\n{wasm}\nbut here they are\n{native}");
        println!("wasm ({name}): all {} state hashes match", native.lines().count());
    }
    Ok(())
}
