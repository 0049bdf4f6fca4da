//! Installs Throng as its users do, outside the checkout: from its packages, and by git URL.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use xshell::{Shell, cmd};

const UNPUBLISHED: [&str; 4] =
    ["--exclude=throng-checks", "--exclude=throng-demo", "--exclude=throng-hashes", "--exclude=xtask"];

/// The source of the library in the README's `Cargo.toml`.
const DEPENDENCY: &str = r#"path = "../throng/crates/throng""#;

/// The check is of the last commit, so the checkout must be clean.
pub fn check(shell: &Shell) -> Result<()> {
    let checkout = shell.current_dir().canonicalize()?;
    let outside = shell.create_temp_dir()?;
    let url = format!("file://{}", checkout.display());
    let readme = shell.read_file("README.md")?;
    shell.set_var("CARGO_TARGET_DIR", outside.path().join("target"));
    cmd!(shell, "cargo package --locked --workspace {UNPUBLISHED...}").run()?;

    shell.change_dir(outside.path());
    let packaged = install(shell, "from-package", &unpack(shell)?)?;
    let cloned = install(shell, "from-git", &["--locked", "--git", &url, "throng-cli"].map(String::from))?;
    ensure!(packaged == cloned, "the packaged command ends in\n{packaged}\nbut that from git in\n{cloned}");
    println!("The command installs from its package and by git URL, and both give the same state.");
    run_example(shell, &readme, &url)
}

/// Unpacks the packages. Returns the arguments that make `cargo install` build the command from them, and not
/// from the registry.
fn unpack(shell: &Shell) -> Result<Vec<String>> {
    let mut arguments = Vec::new();
    for file in
        shell.read_dir("target/package")?.iter().filter(|file| file.extension() == Some("crate".as_ref()))
    {
        cmd!(shell, "tar -xzf {file}").run()?;
        let folder = file.file_stem().and_then(|stem| stem.to_str()).context("a package has no name")?;
        let name = folder
            .split(|letter: char| letter.is_ascii_digit())
            .next()
            .unwrap_or(folder)
            .trim_end_matches('-');
        arguments.push(match name {
            "throng-cli" => format!("--path={folder}"),
            _ => format!(
                "--config=patch.crates-io.{name}.path='{}'",
                shell.current_dir().join(folder).display()
            ),
        });
    }
    Ok(arguments)
}

/// Installs the command, runs a small scene with it, and returns the scene's final state.
fn install(shell: &Shell, root: &str, source: &[String]) -> Result<String> {
    cmd!(shell, "cargo install --root {root} {source...}").run()?;
    let program = shell.current_dir().join(root).join("bin/throng");
    cmd!(shell, "{program} run heap --count 20 --steps 60 --state {root}.csv").ignore_stdout().run()?;
    Ok(shell.read_file(Path::new(root).with_extension("csv"))?)
}

/// Builds and runs the README's example in a new project, which gets the library by git URL.
fn run_example(shell: &Shell, readme: &str, url: &str) -> Result<()> {
    let manifest = first_code_block(readme, "toml")?;
    ensure!(manifest.contains(DEPENDENCY), "the README no longer depends on `{DEPENDENCY}`");
    let manifest = manifest.replace(DEPENDENCY, &format!("git = {url:?}"));
    shell.write_file(
        "game/Cargo.toml",
        format!("[package]\nname = \"game\"\nedition = \"2024\"\n\n{manifest}"),
    )?;
    shell.write_file("game/src/main.rs", first_code_block(readme, "rust")?)?;
    let output = cmd!(shell, "cargo run --manifest-path game/Cargo.toml").read()?;
    ensure!(!output.is_empty(), "the README's example printed nothing");
    println!("The README's example runs in a new project:\n{output}");
    Ok(())
}

/// The text of the first fenced code block in this language.
fn first_code_block<'a>(markdown: &'a str, language: &str) -> Result<&'a str> {
    let rest = markdown.split_once(&format!("```{language}\n"));
    let block = rest.and_then(|(_, rest)| rest.split_once("```"));
    Ok(block.with_context(|| format!("the README has no block of {language}"))?.0)
}
