//! gzip compression.

use libdeflater::{CompressionLvl, Compressor, Decompressor};

pub fn compress_gzip(bytes: &[u8]) -> Vec<u8> {
    let mut compressor = Compressor::new(CompressionLvl::default());
    let mut compressed = vec![0; compressor.gzip_compress_bound(bytes.len())];
    let length = compressor.gzip_compress(bytes, &mut compressed).unwrap();
    compressed.truncate(length);
    compressed
}

/// Returns `None` unless `compressed` is one valid gzip member.
pub fn decompress_gzip(compressed: &[u8]) -> Option<Vec<u8>> {
    if !compressed.starts_with(b"\x1f\x8b\x08") {
        return None;
    }
    let mut bytes = vec![0; u32::from_le_bytes(*compressed.last_chunk()?) as usize];
    Decompressor::new().gzip_decompress(compressed, &mut bytes).ok()?;
    Some(bytes)
}
