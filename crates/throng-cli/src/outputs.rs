//! Writing the files that a command is asked for: all of them, or none.

use std::{
    fs,
    io::{BufWriter, Write},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, bail};
use throng_files::atomic::{self, Draft};

use crate::signals;

/// Drafts of a command's files. No file changes before [`Outputs::commit`].
pub struct Outputs {
    /// The canonical paths of the input and of each output so far.
    taken: Vec<PathBuf>,
    drafts: Vec<Draft>,
    /// Those that were made for outputs, outermost first.
    new_folders: Vec<PathBuf>,
    /// Whether the results are incomplete, and so must replace no file.
    pub are_partial: bool,
}

impl Outputs {
    pub fn new(input: Option<&Path>) -> Self {
        let input = input.and_then(|input| input.canonicalize().ok());
        Self {
            taken: input.into_iter().collect(),
            drafts: Vec::new(),
            new_folders: Vec::new(),
            are_partial: false,
        }
    }

    /// Finds out before a long run that a file cannot be written, or is the input or another output.
    pub fn check<'a>(input: Option<&Path>, files: impl IntoIterator<Item = &'a PathBuf>) -> Result<()> {
        let mut trial = Self::new(input);
        for path in files {
            // Opening a pipe waits for its reader, and closing it ends the reader's input.
            if path.is_file() || !atomic::is_stream(path) {
                trial.open(path)?;
            }
        }
        Ok(())
    }

    /// The file that writing into `folder` would make first, for [`Outputs::check`].
    pub fn first_in(folder: &Path) -> PathBuf {
        missing(folder).pop().unwrap_or_else(|| folder.join("any file"))
    }

    /// Makes a folder and its parents, which are removed again unless the outputs are committed.
    pub fn make_folder(&mut self, folder: &Path) -> Result<()> {
        self.new_folders.extend(missing(folder).into_iter().rev());
        fs::create_dir_all(folder).with_context(|| format!("cannot write {}", folder.display()))
    }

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
        // A stream is closed now, as its reader may wait for the end before it opens the next.
        if draft.target().is_some() {
            self.drafts.push(draft);
        }
        Ok(())
    }

    pub fn write_bytes(&mut self, path: &Path, bytes: &[u8]) -> Result<()> {
        self.write(path, |file| Ok(file.write_all(bytes)?))
    }

    /// A command calls it once.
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
        // Comparing opens both, which only a plain file is sure to allow without waiting.
        let is_same = |other: &PathBuf| {
            other == target
                || (other.is_file()
                    && target.is_file()
                    && same_file::is_same_file(other, target).unwrap_or(false))
        };
        if let Some(other) = self.taken.iter().find(|other| is_same(other)) {
            let alias =
                if other == target { String::new() } else { format!(", also as {}", other.display()) };
            bail!("{} is named twice{alias}, and would be overwritten", path.display());
        }
        self.taken.extend(draft.target().map(Path::to_owned));
        Ok(draft)
    }
}

impl Drop for Outputs {
    fn drop(&mut self) {
        self.drafts.clear();
        for folder in self.new_folders.iter().rev() {
            // It fails, and should, if something else has put a file there.
            let _ = fs::remove_dir(folder);
        }
    }
}

/// A folder and those of its parents that do not exist, innermost first.
fn missing(folder: &Path) -> Vec<PathBuf> {
    let is_missing = |folder: &&Path| !folder.as_os_str().is_empty() && !folder.exists();
    folder.components().as_path().ancestors().take_while(is_missing).map(Path::to_owned).collect()
}
