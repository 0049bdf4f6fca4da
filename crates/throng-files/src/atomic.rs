//! Replacing a file in one go.

use std::{
    fs::{self, File},
    io::{self, Write},
    path::{Path, PathBuf},
};

use tempfile::{Builder, NamedTempFile};

use crate::{cannot, text::check_size};

/// As many as Linux follows.
const MAX_LINKS: usize = 40;

/// Writes a file beside `path`, and renames it once it is on disk. Whatever goes wrong, even the power,
/// `path` holds all of the old bytes or all of the new. Links and permissions stay.
///
/// It refuses what would be too long to [read](crate::text::read) again.
pub fn write(path: &Path, bytes: &[u8]) -> io::Result<()> {
    check_size(bytes.len() as u64).and_then(|()| replace(path, bytes)).map_err(cannot("write", path))
}

fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    // A rename would not ask whether the old file may be written.
    let old: Option<fs::Metadata> = match File::options().append(true).open(path) {
        // A pipe or a device has nothing to lose, and must not be replaced.
        Ok(mut stream) if !stream.metadata()?.is_file() => return stream.write_all(bytes),
        Ok(file) => Some(file.metadata()?),
        Err(error) if error.kind() == io::ErrorKind::NotFound => None,
        Err(error) => return Err(error),
    };
    let target: PathBuf = behind_links(std::path::absolute(path)?);
    // `File::create_new` gives the usual permissions, where a temporary file's are its owner's alone.
    let mut draft: NamedTempFile =
        Builder::new().make_in(target.parent().unwrap_or(&target), |draft| File::create_new(draft))?;
    if let Some(old) = old {
        draft.as_file().set_permissions(old.permissions())?;
    }
    draft.as_file_mut().write_all(bytes)?;
    draft.as_file().sync_all()?;
    draft.persist(target)?;
    Ok(())
}

/// Unlike `canonicalize`, it takes a link to a file that is yet to be made.
fn behind_links(mut path: PathBuf) -> PathBuf {
    for _ in 0..MAX_LINKS {
        let Ok(target) = fs::read_link(&path) else { break };
        path.pop();
        path.push(target);
    }
    path
}

#[cfg(test)]
mod tests {
    use std::{sync::Barrier, thread};

    use tempfile::TempDir;

    use super::*;

    #[test]
    fn a_reader_never_sees_a_part_of_a_file() {
        let folder = TempDir::new().unwrap();
        let (path, versions) = (folder.path().join("scene.json"), [vec![b'a'; 1 << 20], vec![b'b'; 1 << 19]]);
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

    #[cfg(unix)]
    #[test]
    fn links_and_permissions_stay() {
        use std::os::unix::fs::{PermissionsExt, symlink};

        let folder = TempDir::new().unwrap();
        let [link, file, plain]: [PathBuf; 3] =
            ["link", "file", "plain"].map(|name| folder.path().join(name));
        let mode = |path: &Path| -> u32 { path.metadata().unwrap().permissions().mode() & 0o777 };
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
