//! Holding every build to the same bits.

use std::{env::consts::EXE_SUFFIX, path::PathBuf};

use anyhow::{Context, Result, ensure};
use clap::ValueEnum;
use xshell::{Shell, cmd};

use crate::target::{AARCH64, SCALAR_WASM, Target, WASM};

const PROGRAM: &str = "throng-hashes";

/// Does what the program's `main` does.
const NODE_RUNNER: &str = "
    const [, file, count, steps] = process.argv;
    const module = new WebAssembly.Module(require('fs').readFileSync(file));
    const { scene_count, scene_hash } = new WebAssembly.Instance(module).exports;
    for (let scene = 0; scene < scene_count(); scene++)
        console.log(BigInt.asUintN(64, scene_hash(scene, +count, +steps)).toString(16).padStart(16, '0'));
";

/// What is compared with this machine's release build.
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
    /// The count of each scene and its steps: as many as run in about a minute.
    fn size(self) -> [&'static str; 2] {
        match self {
            Self::Debug => ["100", "60"],
            Self::Wasm | Self::ScalarWasm => ["5000", "200"],
            Self::Aarch64 => ["600", "120"],
        }
    }

    fn hashes(self, shell: &Shell) -> Result<String> {
        let size: [&str; 2] = self.size();
        let run = match self {
            Self::Debug => shell.cmd(native(shell, "unoptimised")?),
            Self::Wasm | Self::ScalarWasm => {
                let target: Target = if matches!(self, Self::Wasm) { WASM } else { SCALAR_WASM };
                cmd!(shell, "node -e {NODE_RUNNER}").arg(target.build(shell, PROGRAM)?.with_extension("wasm"))
            }
            Self::Aarch64 => cmd!(shell, "qemu-aarch64").arg(AARCH64.build(shell, PROGRAM)?),
        };
        run.args(size).read().with_context(|| format!("cannot run the {self:?} build"))
    }
}

pub fn check(shell: &Shell, builds: &[Build]) -> Result<()> {
    let release: PathBuf = native(shell, "release")?;
    for &build in if builds.is_empty() { Build::value_variants() } else { builds } {
        let (expected, found): (String, String) =
            (shell.cmd(&release).args(build.size()).read()?, build.hashes(shell)?);
        ensure!(!expected.is_empty(), "the release build printed no hashes");
        ensure!(
            found == expected,
            "the hashes of the {build:?} build are\n{found}\nbut the release build's are\n{expected}"
        );
        println!("{build:?}: all {} state hashes match", expected.lines().count());
    }
    Ok(())
}

fn native(shell: &Shell, profile: &str) -> Result<PathBuf> {
    cmd!(shell, "cargo build --locked --package {PROGRAM} --profile {profile} --target-dir target").run()?;
    Ok(shell.current_dir().join(format!("target/{profile}/{PROGRAM}{EXE_SUFFIX}")))
}
