//! The content-addressed files in `data/`.

use serde::Deserialize;

use super::size::Size;
use crate::util::serde_tuple::serialize_as_tuple;

/// The number of hexadecimal digits in a name.
const NAME_LENGTH: usize = 16;

/// The file `data/NAME.bin` together with its chunks `data/NAME-INDEX.bin`, if it has any.
///
/// The default value stands for empty content, and has no files.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
pub struct DataFile {
    /// The hash of the content of all its files.
    pub hash: u64,
    /// One more than the number of chunks.
    pub file_count: u32,
    /// The total length of its files.
    pub byte_count: u64,
}

serialize_as_tuple!(DataFile, hash, file_count, byte_count);

impl DataFile {
    pub fn is_empty(self) -> bool {
        self.file_count == 0
    }

    pub fn get_size(self) -> Size {
        Size { file_count: self.file_count.into(), byte_count: self.byte_count }
    }

    /// Returns the name by which the manifest refers to it, or `None` if it is empty.
    pub fn get_name(self) -> Option<String> {
        if self.is_empty() { None } else { Some(format_name(self.hash)) }
    }

    /// Returns the path of the main file and then of each chunk, relative to the home directory.
    pub fn iter_paths(self) -> impl Iterator<Item = String> {
        let name = format_name(self.hash);
        (0..self.file_count).map(move |file_index| match file_index {
            0 => format!("data/{name}.bin"),
            _ => format!("data/{name}-{}.bin", file_index - 1),
        })
    }
}

pub fn format_name(hash: u64) -> String {
    format!("{hash:0NAME_LENGTH$x}")
}

/// Returns the hash in the path of a data file or chunk, or `None` for any other path.
pub fn parse_path_hash(path: &str) -> Option<u64> {
    let stem = path.strip_prefix("data/")?.strip_suffix(".bin")?;
    let (name, chunk_suffix) = stem.split_at_checked(NAME_LENGTH)?;
    if !chunk_suffix.is_empty() && !chunk_suffix.starts_with('-') {
        return None;
    }
    u64::from_str_radix(name, 16).ok()
}

pub fn sum_sizes<'a>(files: impl IntoIterator<Item = &'a DataFile>) -> Size {
    files.into_iter().map(|file| file.get_size()).sum()
}
