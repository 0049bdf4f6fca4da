//! Replacing files atomically.
//!
//! New content is written to a [`Draft`], which is an unnamed temporary file, so the system removes it
//! however the process ends. A draft gets a name only just before it is renamed over its target.

use std::{
    fs::{self, File, Metadata},
    io::{self, Seek, Write},
    iter,
    path::{self, Path, PathBuf},
};

use tempfile::{Builder, TempPath};

use crate::{cannot, text::check_size};

/// The most symbolic links that are followed, as on Linux.
const MAX_LINKS: usize = 40;

/// Replaces one file, as [`commit`] does. It refuses content that would be too long to
/// [read](crate::text::read) back.
pub fn write(path: &Path, bytes: &[u8]) -> io::Result<()> {
    check_size(bytes.len() as u64).map_err(cannot("write", path))?;
    let mut draft = Draft::new(path)?;
    draft.write_all(bytes)?;
    commit(vec![draft])
}

/// Replaces each draft's target with the draft. After any failure, even a power cut, each file holds either
/// all of its old bytes or all of its new ones. No file is replaced until every draft is on disk. Symbolic
/// links and permissions are preserved.
pub fn commit(drafts: Vec<Draft>) -> io::Result<()> {
    let files = || drafts.iter().filter_map(|draft| Some((draft, draft.target.as_deref()?)));
    for (draft, _) in files() {
        draft.file.sync_all().map_err(cannot("write", &draft.path))?;
    }
    let names =
        files().map(|(draft, target)| give_name(&draft.file, target).map_err(cannot("write", &draft.path)));
    for (mut name, (draft, target)) in names.collect::<io::Result<Vec<_>>>()?.into_iter().zip(files()) {
        // On Windows, tempfile's `persist` fails if a reader has the target open, but `fs::rename` succeeds.
        fs::rename(&name, target).map_err(cannot("write", &draft.path))?;
        name.disable_cleanup(true);
    }
    Ok(())
}

/// Whether `path` is a pipe, a device or an open descriptor such as `/dev/stdout`. Those cannot be replaced,
/// so a draft writes straight to them.
pub fn is_stream(path: &Path) -> bool {
    let is_descriptor = |link: PathBuf| {
        let folder = link.parent().and_then(|folder| folder.canonicalize().ok());
        folder.is_some_and(|folder| folder.starts_with("/proc") || folder == Path::new("/dev/fd"))
    };
    match path.metadata() {
        Ok(metadata) if metadata.is_file() => {
            standard_stream(&metadata).is_some() || link_chain(path).any(is_descriptor)
        }
        Ok(metadata) => !metadata.is_dir(),
        // Windows has no metadata for `NUL`, `CON` or a named pipe.
        Err(_) => {
            cfg!(windows)
                && path::absolute(path).is_ok_and(|path| path.to_string_lossy().starts_with(r"\\.\"))
        }
    }
}

/// The new content of a file. The file does not change until the draft is passed to [`commit`]. A draft's
/// errors name the file.
#[derive(Debug)]
pub struct Draft {
    file: File,
    /// The path as the caller gave it, for error messages.
    path: PathBuf,
    target: Option<PathBuf>,
}

impl Draft {
    /// Fails if the file or its folder cannot be written.
    pub fn new(path: &Path) -> io::Result<Self> {
        let opened = if is_stream(path) {
            open_stream(path).map(|file| (file, None))
        } else {
            open_beside(path).map(|(file, target)| (file, Some(target)))
        };
        let (file, target) = opened.map_err(cannot("write", path))?;
        Ok(Self { file, path: path.into(), target })
    }

    /// The canonical path of the file that the draft will replace or create, or `None` for a stream.
    pub fn target(&self) -> Option<&Path> {
        self.target.as_deref()
    }
}

impl Write for Draft {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.file.write(bytes).map_err(cannot("write", &self.path))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush().map_err(cannot("write", &self.path))
    }
}

fn open_stream(path: &Path) -> io::Result<File> {
    let standard = path.metadata().ok().and_then(|metadata| standard_stream(&metadata));
    standard.map_or_else(|| File::options().append(true).open(path), Ok)
}

/// Returns a duplicate of standard output or standard error, if either refers to `file`. Opening the file
/// again would give it a second write position, and printed text would overwrite the draft's.
#[cfg(unix)]
fn standard_stream(file: &Metadata) -> Option<File> {
    use std::os::{fd::AsFd, unix::fs::MetadataExt};

    let streams = [io::stdout().as_fd().try_clone_to_owned(), io::stderr().as_fd().try_clone_to_owned()];
    let is_same_file =
        |stream: &File| stream.metadata().is_ok_and(|own| (own.dev(), own.ino()) == (file.dev(), file.ino()));
    streams.into_iter().flatten().map(File::from).find(is_same_file)
}

#[cfg(not(unix))]
fn standard_stream(_: &Metadata) -> Option<File> {
    None
}

/// Creates an unnamed file in the folder of the file that `path` resolves to. Returns it with that target's
/// canonical path.
fn open_beside(path: &Path) -> io::Result<(File, PathBuf)> {
    // A rename ignores the old file's permissions, so check here that the file may be written.
    let old = match File::options().append(true).open(path) {
        Ok(file) => Some(file.metadata()?),
        Err(error) if error.kind() == io::ErrorKind::NotFound => None,
        Err(error) => return Err(error),
    };
    let end = link_chain(path).last().ok_or_else(|| io::Error::other("the name is empty"))?;
    let (folder, name) = (end.parent().zip(end.file_name()))
        .filter(|_| !end.to_string_lossy().ends_with(path::is_separator))
        .ok_or_else(|| io::Error::other("it names a folder"))?;
    let folder = folder.canonicalize()?;
    let file = tempfile::tempfile_in(&folder).map_err(|error| {
        io::Error::new(error.kind(), format!("its folder takes no new file: {}", error.kind()))
    })?;
    if let Some(old) = old {
        copy_permissions(&file, &old)?;
    }
    Ok((file, folder.join(name)))
}

/// Yields `path`, and then each path in its chain of symbolic links. Unlike `canonicalize`, this accepts a
/// link to a file that does not exist yet.
fn link_chain(path: &Path) -> impl Iterator<Item = PathBuf> {
    let follow = |link: &PathBuf| Some(link.parent()?.join(fs::read_link(link).ok()?));
    iter::successors(path::absolute(path).ok(), follow).take(MAX_LINKS + 1)
}

/// Gives `file` the permissions of the `old` file and, where that is allowed, its owner and group.
fn copy_permissions(file: &File, old: &Metadata) -> io::Result<()> {
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, fchown};

        // Only root may change the owner, and only a member of a group may choose that group. If both fail,
        // the file stays the current user's.
        let _ =
            fchown(file, Some(old.uid()), Some(old.gid())).or_else(|_| fchown(file, None, Some(old.gid())));
    }
    // A file system without permissions, such as FAT, may refuse to set them even to their current value.
    if file.metadata()?.permissions() == old.permissions() {
        Ok(())
    } else {
        file.set_permissions(old.permissions())
    }
}

/// Gives a finished draft a temporary name beside its target.
fn give_name(draft: &File, target: &Path) -> io::Result<TempPath> {
    let folder = target.parent().unwrap_or(target);
    #[cfg(target_os = "linux")]
    {
        use std::os::fd::AsRawFd;

        use rustix::fs::{AtFlags, CWD, linkat};

        let source = format!("/proc/self/fd/{}", draft.as_raw_fd());
        let link = |name: &Path| Ok(linkat(CWD, &source, CWD, name, AtFlags::SYMLINK_FOLLOW)?);
        if let Ok(linked) = Builder::new().make_in(folder, link) {
            return Ok(linked.into_temp_path());
        }
    }
    named_copy(draft, folder, target)
}

/// Copies a draft to a named temporary file. This is the fallback for linking an unnamed file, which only
/// Linux can do, and not on every file system.
fn named_copy(mut draft: &File, folder: &Path, target: &Path) -> io::Result<TempPath> {
    // `File::create_new` gives the usual permissions, whereas a temporary file would be private to its owner.
    let mut copy = Builder::new().make_in(folder, |name| File::create_new(name))?;
    if let Ok(old) = target.metadata() {
        copy_permissions(copy.as_file(), &old)?;
    }
    draft.rewind()?;
    io::copy(&mut draft, copy.as_file_mut())?;
    copy.as_file().sync_all()?;
    Ok(copy.into_temp_path())
}

#[cfg(test)]
mod tests {
    use std::{sync::Barrier, thread};

    use tempfile::TempDir;

    use super::*;

    #[test]
    fn a_reader_never_sees_a_part_of_a_file() {
        let folder = TempDir::new().unwrap();
        let path = folder.path().join("scene.json");
        let versions = [vec![b'a'; 1 << 20], vec![b'b'; 1 << 19]];
        write(&path, &versions[0]).unwrap();
        let start = Barrier::new(2);
        thread::scope(|scope| {
            let writer = scope.spawn(|| {
                start.wait();
                versions.iter().cycle().take(20).try_for_each(|bytes| write(&path, bytes)).unwrap();
            });
            start.wait();
            while !writer.is_finished() {
                assert!(versions.contains(&fs::read(&path).unwrap()));
            }
        });
        assert_eq!(
            (fs::read(&path).unwrap(), fs::read_dir(&folder).unwrap().count()),
            (versions[1].clone(), 1)
        );
    }

    fn draft(path: &Path, text: &str) -> Draft {
        let mut draft = Draft::new(path).unwrap();
        draft.write_all(text.as_bytes()).unwrap();
        draft
    }

    #[test]
    fn a_file_that_a_reader_has_open_is_replaced() {
        let folder = TempDir::new().unwrap();
        let path = folder.path().join("scene.json");
        write(&path, b"old").unwrap();
        let reader = File::open(&path).unwrap();
        write(&path, b"new").unwrap();
        assert_eq!([io::read_to_string(reader).unwrap(), fs::read_to_string(&path).unwrap()], ["old", "new"]);
    }

    #[cfg(unix)]
    #[test]
    fn no_file_changes_unless_every_draft_can_be_named() {
        let [kept, lost] = [(); 2].map(|()| TempDir::new().unwrap());
        let path = kept.path().join("state.csv");
        write(&path, b"old").unwrap();
        let drafts = vec![draft(&path, "new"), draft(&lost.path().join("events.csv"), "new")];
        assert_eq!(fs::read_dir(&kept).unwrap().count(), 1, "a draft has no name");
        lost.close().unwrap();
        assert!(commit(drafts).unwrap_err().to_string().contains("events.csv"));
        assert_eq!((fs::read(&path).unwrap(), fs::read_dir(&kept).unwrap().count()), (b"old".into(), 1));
    }

    #[test]
    fn a_draft_that_cannot_be_linked_is_copied_whole() {
        let folder = TempDir::new().unwrap();
        let [path, plain] = ["new", "plain"].map(|name| folder.path().join(name));
        fs::write(&plain, b"").unwrap();
        let copy = named_copy(&draft(&path, "all of it").file, folder.path(), &path).unwrap();
        assert_eq!(fs::read_to_string(&copy).unwrap(), "all of it");
        assert_eq!(copy.metadata().unwrap().permissions(), plain.metadata().unwrap().permissions());
    }

    #[test]
    fn what_can_never_be_a_file_is_refused_at_the_start() {
        let folder = TempDir::new().unwrap();
        for name in ["", "new/", "missing/new", &"long".repeat(100)] {
            let message = Draft::new(&folder.path().join(name)).expect_err(name).to_string();
            assert!(message.starts_with("cannot write"), "{message}");
        }
    }

    #[cfg(unix)]
    #[test]
    fn links_and_permissions_stay() {
        use std::os::unix::fs::{PermissionsExt, symlink};

        let folder = TempDir::new().unwrap();
        let [link, file, plain] = ["link", "file", "plain"].map(|name| folder.path().join(name));
        let mode = |path: &Path| path.metadata().unwrap().permissions().mode() & 0o777;
        symlink("file", &link).unwrap();
        write(&link, b"first").unwrap();
        fs::write(&plain, b"").unwrap();
        assert_eq!(mode(&file), mode(&plain));

        fs::set_permissions(&file, fs::Permissions::from_mode(0o640)).unwrap();
        write(&link, b"second").unwrap();
        assert_eq!(
            (link.is_symlink(), fs::read(&file).unwrap(), mode(&file)),
            (true, b"second".into(), 0o640)
        );
    }
}
