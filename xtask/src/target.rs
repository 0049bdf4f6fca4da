//! Builds programs for other processors.

use std::{env, path::PathBuf};

use anyhow::{Context, Result};
use xshell::{Shell, cmd};

/// A target, and how to build for it.
#[derive(Clone, Copy)]
pub struct Target {
    triple: &'static str,
    /// The version of Rust to take from conda-forge if rustup cannot add the target.
    conda_version: &'static str,
    rustflags: &'static str,
    /// Each target has its own folder, since builds with different flags would replace each other in one.
    folder: &'static str,
    /// Any profile but `dev`, whose output folder has another name.
    profile: &'static str,
    /// Every package that is ever built for the target. Naming them all in each build gives their
    /// dependencies the same features, so the engine is compiled once.
    packages: &'static [&'static str],
}

pub const WASM: Target = Target {
    triple: "wasm32-unknown-unknown",
    conda_version: "1.96.0",
    rustflags: "-Ctarget-feature=+simd128",
    folder: "target/wasm-simd128",
    profile: "web",
    packages: &["throng-demo", "throng-hashes"],
};

pub const SCALAR_WASM: Target =
    Target { rustflags: "-Ctarget-feature=-simd128", folder: "target/wasm-scalar", ..WASM };

/// The program is linked statically, so that qemu needs no libraries to run it.
pub const AARCH64: Target = Target {
    triple: "aarch64-unknown-linux-gnu",
    conda_version: "1.94.0",
    rustflags: "-Clinker=aarch64-linux-gnu-gcc -Ctarget-feature=+crt-static",
    folder: "target/aarch64",
    profile: "release",
    packages: &["throng-hashes"],
};

impl Target {
    /// Builds a program, and returns its path without the extension.
    pub fn build(self, shell: &Shell, program: &str) -> Result<PathBuf> {
        let Self { triple, rustflags, folder, profile, packages, .. } = self;
        let toolchain = self.toolchain(shell)?;
        let cargo = toolchain.join("cargo");
        cmd!(shell, "{cargo} build --locked --target {triple} --profile {profile} --target-dir {folder}")
            .args(packages.iter().flat_map(|package| ["--package", package]))
            .args(["--bin", program])
            .env("RUSTC", toolchain.join("rustc"))
            .env("RUSTFLAGS", rustflags)
            .run()?;
        Ok(shell.current_dir().join(folder).join(triple).join(profile).join(program))
    }

    /// Finds or installs a toolchain that has the target, and returns its `bin` folder. An empty path stands
    /// for the toolchain on `PATH`.
    fn toolchain(self, shell: &Shell) -> Result<PathBuf> {
        let Self { triple, conda_version, .. } = self;
        if shell.path_exists(cmd!(shell, "rustc --print target-libdir --target {triple}").read()?)
            || cmd!(shell, "rustup target add {triple}").run().is_ok()
        {
            return Ok(PathBuf::new());
        }

        // `.ci/run` installs the toolchain for wasm in the same place.
        let cache = env::var_os("XDG_CACHE_HOME").map(PathBuf::from);
        let cache =
            cache.or_else(|| Some(env::home_dir()?.join(".cache"))).context("there is no home folder")?;
        let prefix = cache.join("throng").join(triple);
        if !prefix.join("lib/rustlib").join(triple).is_dir() {
            let packages = [format!("rust={conda_version}"), format!("rust-std-{triple}={conda_version}")];
            cmd!(shell, "micromamba create -y -q -p {prefix} -c conda-forge {packages...}")
                .run()
                .with_context(|| {
                    format!(
                        "Rust lacks the target {triple}, and neither rustup nor micromamba can install it"
                    )
                })?;
        }
        Ok(prefix.join("bin"))
    }
}
