//! Builds the playground's page.

use std::{io::Write, path::PathBuf};

use anyhow::{Result, ensure};
use flate2::{Compression, write::GzEncoder};
use wasm_bindgen_cli_support::Bindgen;
use xshell::Shell;

use crate::{function_order, target::WASM};

/// The limit on the page's download size, in bytes after gzip.
const SIZE_LIMIT: usize = 3_000_000;

/// Builds the page into a folder of static files, and returns the folder's path.
pub fn build(shell: &Shell) -> Result<PathBuf> {
    let module = WASM.build(shell, "throng-demo")?.with_extension("wasm");
    let site = shell.create_dir("target/site")?.canonicalize()?;
    Bindgen::new()
        .input_path(module)
        .out_name("throng")
        .web(true)?
        .omit_default_module_path(false)
        .typescript(false)
        .generate(&site)?;
    let module = site.join("throng_bg.wasm");
    shell.write_file(&module, function_order::sort_by_name(&shell.read_binary_file(&module)?)?)?;
    shell.copy_file("crates/throng-demo/web/index.html", &site)?;

    Ok(site)
}

/// Builds the page, and fails if it is too large to download.
pub fn check_size(shell: &Shell) -> Result<()> {
    let site = build(shell)?;
    let mut size = 0;
    for file in shell.read_dir(&site)?.iter().filter(|path| path.is_file()) {
        let mut gzip = GzEncoder::new(Vec::new(), Compression::default());
        gzip.write_all(&shell.read_binary_file(file)?)?;
        size += gzip.finish()?.len();
    }
    eprintln!("{} holds the page: {:.2} MB with gzip", site.display(), size as f64 / 1e6);
    ensure!(size < SIZE_LIMIT, "the page is over its limit of {} MB", SIZE_LIMIT as f64 / 1e6);
    Ok(())
}
