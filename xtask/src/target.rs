//! Building for other processors.

use std::{env, path::PathBuf};

use anyhow::{Context, Result};
use xshell::{Shell, cmd};

#[derive(Clone, Copy)]
pub struct Target {
    triple: &'static str,
    /// A variable that may name the `bin` folder of a toolchain that has the target. Otherwise rustup adds it.
    toolchain: &'static str,
    flags: &'static str,
    /// Builds with other flags would replace each other in one folder.
    folder: &'static str,
    /// Any but `dev`.
    profile: &'static str,
    /// Those that are built for it. Naming them all settles the same features for each, so they share one engine.
    packages: &'static [&'static str],
}

pub const WASM: Target = Target {
    triple: "wasm32-unknown-unknown",
    toolchain: "THRONG_WASM_RUST",
    flags: "-Ctarget-feature=+simd128",
    folder: "target/wasm-simd128",
    profile: "web",
    packages: &["throng-demo", "throng-hashes"],
};

pub const SCALAR_WASM: Target =
    Target { flags: "-Ctarget-feature=-simd128", folder: "target/wasm-scalar", ..WASM };

/// Linked statically, so that qemu needs no libraries for it.
pub const AARCH64: Target = Target {
    triple: "aarch64-unknown-linux-gnu",
    toolchain: "THRONG_AARCH64_RUST",
    flags: "-Clinker=aarch64-linux-gnu-gcc -Ctarget-feature=+crt-static",
    folder: "target/aarch64",
    profile: "release",
    packages: &["throng-hashes"],
};

impl Target {
    /// Builds a program, and tells where it is, but for its extension.
    pub fn build(self, shell: &Shell, program: &str) -> Result<PathBuf> {
        let Self { triple, toolchain, flags, folder, profile, packages } = self;
        let toolchain: PathBuf = env::var_os(toolchain).unwrap_or_default().into();
        let (cargo, rustc): (PathBuf, PathBuf) = (toolchain.join("cargo"), toolchain.join("rustc"));
        if !shell.path_exists(cmd!(shell, "{rustc} --print target-libdir --target {triple}").read()?) {
            (cmd!(shell, "rustup target add {triple}").run())
                .with_context(|| format!("this Rust toolchain lacks the target {triple}"))?;
        }
        cmd!(shell, "{cargo} build --locked --target {triple} --profile {profile} --target-dir {folder}")
            .args(packages.iter().flat_map(|package| ["--package", package]))
            .args(["--bin", program])
            .env("RUSTC", rustc)
            .env("RUSTFLAGS", flags)
            .run()?;
        Ok(shell.current_dir().join(folder).join(triple).join(profile).join(program))
    }
}
