//! Writes a command's output files atomically: either all of them change, or none does.

use std::{
    fs,
    io::{BufWriter, Write},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, bail};
use throng_files::atomic::{self, Draft};

use crate::signals;

/// The drafts of a command's output files. No file changes before [`Outputs::commit`].
pub struct Outputs {
    /// The canonical paths of the input and of each output so far.
    used_paths: Vec<PathBuf>,
    drafts: Vec<Draft>,
    /// The folders that were created for outputs, outermost first.
    new_folders: Vec<PathBuf>,
    /// Whether the results are incomplete, and so must replace no file.
    pub are_partial: bool,
}

impl Outputs {
    pub fn new(input: Option<&Path>) -> Self {
        let input = input.and_then(|input| input.canonicalize().ok());
        Self {
            used_paths: input.into_iter().collect(),
            drafts: Vec::new(),
            new_folders: Vec::new(),
            are_partial: false,
        }
    }

    /// Checks, before a long run, that each file can be written and is neither the input nor another output.
    pub fn check<'a>(input: Option<&Path>, files: impl IntoIterator<Item = &'a PathBuf>) -> Result<()> {
        let mut trial = Self::new(input);
        for path in files {
            // Pipes are skipped: opening one waits for its reader, and closing it ends the reader's input.
            if path.is_file() || !atomic::is_stream(path) {
                trial.open(path)?;
            }
        }
        Ok(())
    }

    /// Returns a path that [`Outputs::check`] can try in place of `folder`: its outermost missing ancestor,
    /// or a file inside it if it exists.
    pub fn first_in(folder: &Path) -> PathBuf {
        missing_folders(folder).pop().unwrap_or_else(|| folder.join("any file"))
    }

    /// Makes a folder and its parents, which are removed again unless the outputs are committed.
    pub fn make_folder(&mut self, folder: &Path) -> Result<()> {
        self.new_folders.extend(missing_folders(folder).into_iter().rev());
        fs::create_dir_all(folder).with_context(|| format!("cannot write {}", folder.display()))
    }

    /// Writes a draft of `path` with `fill`. A stream, such as a pipe, is written directly.
    pub fn write(&mut self, path: &Path, fill: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
        let mut draft = self.open(path)?;
        if self.are_partial && draft.target().is_some_and(Path::exists) {
            eprintln!("note: {} is left as it was", path.display());
            return Ok(());
        }
        let mut buffer = BufWriter::new(&mut draft);
        fill(&mut buffer)?;
        buffer.flush()?;
        drop(buffer);
        // Only a file's draft is kept. A stream is closed here, as its reader may wait for the end of it
        // before opening the next.
        if draft.target().is_some() {
            self.drafts.push(draft);
        }
        Ok(())
    }

    pub fn write_bytes(&mut self, path: &Path, bytes: &[u8]) -> Result<()> {
        self.write(path, |file| Ok(file.write_all(bytes)?))
    }

    /// Puts all drafts in place, and defers signals until that is done. A process may call this only once.
    pub fn commit(mut self) -> Result<()> {
        if !self.drafts.is_empty() {
            signals::deferred(|| atomic::commit(std::mem::take(&mut self.drafts)))??;
        }
        self.new_folders.clear();
        Ok(())
    }

    fn open(&mut self, path: &Path) -> Result<Draft> {
        let draft = Draft::new(path)?;
        let target = draft.target().unwrap_or(path);
        // `is_same_file` opens both paths, which might block unless both are regular files.
        let is_same = |other: &PathBuf| {
            other == target
                || (other.is_file()
                    && target.is_file()
                    && same_file::is_same_file(other, target).unwrap_or(false))
        };
        if let Some(other) = self.used_paths.iter().find(|other| is_same(other)) {
            let alias =
                if other == target { String::new() } else { format!(", also as {}", other.display()) };
            bail!("{} is named twice{alias}, and would be overwritten", path.display());
        }
        self.used_paths.extend(draft.target().map(Path::to_owned));
        Ok(draft)
    }
}

impl Drop for Outputs {
    fn drop(&mut self) {
        self.drafts.clear();
        for folder in self.new_folders.iter().rev() {
            // This fails, as it should, if something else has put a file in the folder.
            let _ = fs::remove_dir(folder);
        }
    }
}

/// Returns those of `folder` and its ancestors that do not exist, innermost first.
fn missing_folders(folder: &Path) -> Vec<PathBuf> {
    let is_missing = |folder: &&Path| !folder.as_os_str().is_empty() && !folder.exists();
    folder.components().as_path().ancestors().take_while(is_missing).map(Path::to_owned).collect()
}
