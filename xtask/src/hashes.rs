//! Checks that the builds for other profiles and targets give the recorded state hashes.

use std::env::consts::EXE_SUFFIX;

use anyhow::{Context, Result, ensure};
use clap::ValueEnum;
use xshell::{Shell, cmd};

use crate::target::{AARCH64, SCALAR_WASM, WASM};

const PROGRAM: &str = "throng-hashes";

/// The hash test of `throng-scenes` writes this file, and holds the native build to it.
const RECORD: &str = "crates/throng-scenes/tests/hashes/recorded.txt";

/// The program's `main`, in JavaScript.
const NODE_RUNNER: &str = "
    const [, file, count, steps] = process.argv;
    const module = new WebAssembly.Module(require('fs').readFileSync(file));
    const { scene_count, scene_hash } = new WebAssembly.Instance(module).exports;
    for (let scene = 0; scene < scene_count(); scene++)
        console.log(BigInt.asUintN(64, scene_hash(scene, +count, +steps)).toString(16).padStart(16, '0'));
";

/// A build whose hashes are compared with the record.
#[derive(Clone, Copy, Debug, ValueEnum)]
pub enum Build {
    /// This machine's, unoptimised and with every assertion
    Debug,
    /// wasm with SIMD, built as for the playground, under node
    Wasm,
    /// The same without SIMD
    ScalarWasm,
    /// NEON, under qemu (Debian: qemu-user, gcc-aarch64-linux-gnu, libc6-dev-arm64-cross)
    Aarch64,
}

impl Build {
    /// The count and the number of steps of each scene: the largest recorded size that runs in about a
    /// minute.
    fn size(self) -> [&'static str; 2] {
        match self {
            Self::Debug => ["100", "60"],
            Self::Wasm | Self::ScalarWasm => ["5000", "200"],
            Self::Aarch64 => ["600", "120"],
        }
    }

    /// Builds and runs the program, and returns its output: a line for each scene, with the scene's hash.
    fn hashes(self, shell: &Shell) -> Result<String> {
        let command = match self {
            Self::Debug => {
                let profile = "unoptimised";
                cmd!(
                    shell,
                    "cargo build --locked --package {PROGRAM} --profile {profile} --target-dir target"
                )
                .run()?;
                shell.cmd(shell.current_dir().join(format!("target/{profile}/{PROGRAM}{EXE_SUFFIX}")))
            }
            Self::Wasm | Self::ScalarWasm => {
                let target = if matches!(self, Self::Wasm) { WASM } else { SCALAR_WASM };
                cmd!(shell, "node -e {NODE_RUNNER}").arg(target.build(shell, PROGRAM)?.with_extension("wasm"))
            }
            Self::Aarch64 => cmd!(shell, "qemu-aarch64").arg(AARCH64.build(shell, PROGRAM)?),
        };
        command.args(self.size()).read().with_context(|| format!("cannot run the {self:?} build"))
    }
}

/// Checks the given builds, or every build if none is given.
pub fn check(shell: &Shell, builds: &[Build]) -> Result<()> {
    let record = shell.read_file(RECORD)?;
    for &build in if builds.is_empty() { Build::value_variants() } else { builds } {
        let expected = recorded_hashes(&record, build.size());
        let output = build.hashes(shell)?;
        let found: Vec<&str> = output.lines().collect();
        ensure!(
            !found.is_empty() && found.len() == expected.len(),
            "the {build:?} build printed {} hashes, but {RECORD} has {} of that size",
            found.len(),
            expected.len()
        );
        let differing: Vec<&str> = (expected.iter().zip(found))
            .filter_map(|(&(scene, recorded), found)| (found != recorded).then_some(scene))
            .collect();
        ensure!(
            differing.is_empty(),
            "in the {build:?} build, these scenes differ from {RECORD}: {differing:?}\n\
             `cargo test --test hashes` tells whether the record is up to date."
        );
        println!("{build:?}: all {} state hashes match", expected.len());
    }
    Ok(())
}

/// The scene's name and the hash of each recorded run that has this count and number of steps.
fn recorded_hashes<'a>(record: &'a str, size: [&str; 2]) -> Vec<(&'a str, &'a str)> {
    let parse = |line: &'a str| match line.split_whitespace().collect::<Vec<_>>()[..] {
        [scene, count, steps, hash] if [count, steps] == size => Some((scene, hash)),
        _ => None,
    };
    record.lines().filter_map(parse).collect()
}
