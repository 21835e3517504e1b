//! Replaces files atomically, so that a crash leaves either the old content or the new.

use std::fs::File;
use std::io;
use std::path::Path;

use tempfile::NamedTempFile;

/// Returns the parent of `path`, or `.` for a bare file name.
pub fn get_parent_directory(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Replaces `path` with what `write_content` writes. Only its owner can read the new file. If `path` is a
/// symbolic link, its target is replaced.
pub fn replace_file<E: From<io::Error>>(
    path: &Path,
    write_content: impl FnOnce(&mut File) -> Result<(), E>,
) -> Result<(), E> {
    let path = path.canonicalize().unwrap_or_else(|_| path.to_owned());
    let mut file = NamedTempFile::new_in(get_parent_directory(&path))?;
    write_content(file.as_file_mut())?;
    Ok(rename_durably(file.path(), &path)?)
}

/// Flushes `source`, renames it to `destination` and flushes the directory.
pub fn rename_durably(source: &Path, destination: &Path) -> io::Result<()> {
    File::open(source)?.sync_all()?;
    std::fs::rename(source, destination)?;
    File::open(get_parent_directory(destination))?.sync_all()
}
