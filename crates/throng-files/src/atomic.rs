//! Replacing files in one go.
//!
//! A draft has no name while it is written, so the system removes it however the process ends. It gets one
//! only for the moment before it is renamed over its target.

use std::{
    fs::{self, File, Metadata},
    io::{self, Seek, Write},
    iter,
    path::{self, Path, PathBuf},
};

use tempfile::{Builder, TempPath};

use crate::{cannot, text::check_size};

/// As many as Linux follows.
const MAX_LINKS: usize = 40;

/// Replaces one file, as [`commit`] does. It refuses what would be too long to [read](crate::text::read) again.
pub fn write(path: &Path, bytes: &[u8]) -> io::Result<()> {
    check_size(bytes.len() as u64).map_err(cannot("write", path))?;
    let mut draft = Draft::new(path)?;
    draft.write_all(bytes)?;
    commit(vec![draft])
}

/// Puts each draft in the place of its file. Whatever goes wrong, even the power, each file holds all of its
/// old bytes or all of the new, and none is replaced until all are on disk. Symbolic links and permissions stay.
pub fn commit(drafts: Vec<Draft>) -> io::Result<()> {
    let files = || drafts.iter().filter_map(|draft| Some((draft, draft.target.as_deref()?)));
    for (draft, _) in files() {
        draft.file.sync_all().map_err(cannot("write", &draft.path))?;
    }
    let names =
        files().map(|(draft, target)| name(&draft.file, target).map_err(cannot("write", &draft.path)));
    for (mut name, (draft, target)) in names.collect::<io::Result<Vec<_>>>()?.into_iter().zip(files()) {
        // On Windows, tempfile's `persist` fails if a reader has the target open, and this does not.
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
        Ok(found) if found.is_file() => standard_stream(&found).is_some() || links(path).any(is_descriptor),
        Ok(found) => !found.is_dir(),
        // Windows has no metadata for `NUL`, `CON` or a named pipe.
        Err(_) => {
            cfg!(windows)
                && path::absolute(path).is_ok_and(|path| path.to_string_lossy().starts_with(r"\\.\"))
        }
    }
}

/// The new content of a file. Unless it is given to [`commit`], it changes nothing. Its errors name the file.
#[derive(Debug)]
pub struct Draft {
    file: File,
    /// As the caller spelled it.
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

    /// The canonical path of the file that it will replace or become. A stream has none.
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
    let standard = path.metadata().ok().and_then(|found| standard_stream(&found));
    standard.map_or_else(|| File::options().append(true).open(path), Ok)
}

/// Standard output or error, if it is that file. Opened anew, the file would have a second position, and
/// what is printed would overwrite what is written.
#[cfg(unix)]
fn standard_stream(file: &Metadata) -> Option<File> {
    use std::os::{fd::AsFd, unix::fs::MetadataExt};

    let streams = [io::stdout().as_fd().try_clone_to_owned(), io::stderr().as_fd().try_clone_to_owned()];
    let is_it =
        |stream: &File| stream.metadata().is_ok_and(|own| (own.dev(), own.ino()) == (file.dev(), file.ino()));
    streams.into_iter().flatten().map(File::from).find(is_it)
}

#[cfg(not(unix))]
fn standard_stream(_: &Metadata) -> Option<File> {
    None
}

/// A nameless file in the folder of the file that `path` leads to, and that file's canonical path.
fn open_beside(path: &Path) -> io::Result<(File, PathBuf)> {
    // A rename would not ask whether the old file may be written.
    let old = match File::options().append(true).open(path) {
        Ok(file) => Some(file.metadata()?),
        Err(error) if error.kind() == io::ErrorKind::NotFound => None,
        Err(error) => return Err(error),
    };
    let end = links(path).last().ok_or_else(|| io::Error::other("the name is empty"))?;
    let (folder, name) = (end.parent().zip(end.file_name()))
        .filter(|_| !end.to_string_lossy().ends_with(path::is_separator))
        .ok_or_else(|| io::Error::other("it names a folder"))?;
    let folder = folder.canonicalize()?;
    let file = tempfile::tempfile_in(&folder).map_err(|error| {
        io::Error::new(error.kind(), format!("its folder takes no new file: {}", error.kind()))
    })?;
    if let Some(old) = old {
        inherit(&file, &old)?;
    }
    Ok((file, folder.join(name)))
}

/// `path`, and where each link from it leads. Unlike `canonicalize`, it takes a link to a file that is yet to be made.
fn links(path: &Path) -> impl Iterator<Item = PathBuf> {
    let follow = |link: &PathBuf| Some(link.parent()?.join(fs::read_link(link).ok()?));
    iter::successors(path::absolute(path).ok(), follow).take(MAX_LINKS + 1)
}

fn inherit(file: &File, old: &Metadata) -> io::Result<()> {
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, fchown};

        // Only root may give a file away, and only a member may choose a group. Others keep it as their own.
        let _ =
            fchown(file, Some(old.uid()), Some(old.gid())).or_else(|_| fchown(file, None, Some(old.gid())));
    }
    // A file system without permissions, such as FAT, may refuse to set even those that a file has.
    if file.metadata()?.permissions() == old.permissions() {
        Ok(())
    } else {
        file.set_permissions(old.permissions())
    }
}

/// Gives a finished draft a temporary name beside its target.
fn name(draft: &File, target: &Path) -> io::Result<TempPath> {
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

/// Only Linux can name a nameless file, and not on every file system.
fn named_copy(mut draft: &File, folder: &Path, target: &Path) -> io::Result<TempPath> {
    // `File::create_new` gives the usual permissions, where a temporary file's are its owner's alone.
    let mut copy = Builder::new().make_in(folder, |name| File::create_new(name))?;
    if let Ok(old) = target.metadata() {
        inherit(copy.as_file(), &old)?;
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
