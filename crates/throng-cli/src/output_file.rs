//! Writing the files that a command is asked for.

use std::{
    fs::{self, File},
    io::{BufWriter, Write},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, anyhow, ensure};

/// Finds out before a long run that an output cannot be written, or would replace another file of
/// this run. Changes no file.
pub fn check<const N: usize>(input: Option<&Path>, outputs: [&Option<PathBuf>; N]) -> Result<()> {
    let mut taken: Vec<PathBuf> = input.and_then(|input| input.canonicalize().ok()).into_iter().collect();
    for path in outputs.into_iter().flatten() {
        let exists: bool = path.symlink_metadata().is_ok();
        if exists && !path.is_file() && !path.is_dir() {
            continue;
        }
        File::options().append(true).create(true).open(path).with_context(|| cannot_write(path))?;
        let real: PathBuf = path.canonicalize().with_context(|| cannot_write(path))?;
        if !exists {
            fs::remove_file(path)?;
        }
        ensure!(!taken.contains(&real), "{} is named twice, and would be overwritten", path.display());
        taken.push(real);
    }
    Ok(())
}

pub fn write(path: &Path, fill: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
    let mut file = BufWriter::new(File::create(path).with_context(|| cannot_write(path))?);
    let outcome: Result<()> = fill(&mut file).and_then(|()| Ok(file.flush()?));
    // As text, so that a broken pipe here is not taken for that of standard output, which is no failure.
    outcome.map_err(|error| {
        if error.is::<std::io::Error>() { anyhow!("{}: {error:#}", cannot_write(path)) } else { error }
    })
}

pub fn cannot_write(path: &Path) -> String {
    format!("cannot write {}", path.display())
}
