//! gzip compression, for the site's data and for snapshots.

use std::cell::RefCell;

use anyhow::{Context, Result};
use libdeflater::{CompressionLvl, Compressor, Decompressor};

/// Higher levels make a first build much slower and its files only slightly smaller.
const COMPRESSION_LEVEL: i32 = 1;

pub fn compress_bytes(bytes: &[u8]) -> Result<Vec<u8>> {
    thread_local! {
        static COMPRESSOR: RefCell<Compressor> =
            RefCell::new(Compressor::new(CompressionLvl::new(COMPRESSION_LEVEL).unwrap_or_default()));
    }
    COMPRESSOR.with_borrow_mut(|compressor| {
        let mut compressed = vec![0; compressor.gzip_compress_bound(bytes.len())];
        let length = compressor.gzip_compress(bytes, &mut compressed)?;
        compressed.truncate(length);
        compressed.shrink_to_fit();
        Ok(compressed)
    })
}

/// Decompresses a result of [`compress_bytes`]. It allocates the length that the gzip trailer states, so
/// `compressed` must be trusted.
pub fn decompress_bytes(compressed: &[u8]) -> Result<Vec<u8>> {
    let length_field = compressed.last_chunk().with_context(|| {
        format!("gzip data is {} bytes; expected at least 4 for the length field", compressed.len())
    })?;
    let mut bytes = vec![0; u32::from_le_bytes(*length_field) as usize];
    Decompressor::new().gzip_decompress(compressed, &mut bytes)?;
    Ok(bytes)
}
