//! Validates a downloaded image, and shrinks a large one.

use std::io::Cursor;

use image::codecs::jpeg::JpegEncoder;
use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader, Limits};

pub const MAX_DOWNLOAD_BYTES: usize = 10 << 20;
const MAX_SIDE_PIXELS: u32 = 1600;

/// A larger file is encoded again.
const MAX_UNCHANGED_BYTES: usize = 400 << 10;

/// A small file can declare enormous dimensions.
const MAX_DECODED_BYTES: u64 = 200 << 20;

const JPEG_QUALITY: u8 = 82;

pub struct PreparedImage {
    /// A hash of `bytes`, with the format's extension.
    pub name: String,
    pub bytes: Vec<u8>,
}

/// Returns `None` unless the content is a valid JPEG, PNG, GIF or WebP image. SVG is excluded because it can
/// contain scripts.
pub fn prepare_image(download: Vec<u8>) -> Option<PreparedImage> {
    let mut image = decode_image(&download)?;
    let exceeds_max_side = image.width().max(image.height()) > MAX_SIDE_PIXELS;
    if exceeds_max_side {
        image = image.thumbnail(MAX_SIDE_PIXELS, MAX_SIDE_PIXELS);
    }
    let bytes = if exceeds_max_side || download.len() > MAX_UNCHANGED_BYTES {
        encode_image(&image)?
    } else {
        download
    };
    Some(PreparedImage { name: compute_name(&bytes)?, bytes })
}

/// Returns the image with its EXIF orientation applied.
fn decode_image(bytes: &[u8]) -> Option<DynamicImage> {
    let mut limits = Limits::default();
    limits.max_alloc = Some(MAX_DECODED_BYTES);
    let mut reader = ImageReader::new(Cursor::new(bytes)).with_guessed_format().ok()?;
    reader.limits(limits);
    let mut decoder = reader.into_decoder().ok()?;
    if decoder.total_bytes() > MAX_DECODED_BYTES {
        return None;
    }
    let orientation = decoder.orientation().ok()?;
    let mut image = DynamicImage::from_decoder(decoder).ok()?;
    image.apply_orientation(orientation);
    Some(image)
}

/// Encodes an opaque image as JPEG, and any other as PNG.
fn encode_image(image: &DynamicImage) -> Option<Vec<u8>> {
    let mut bytes = Vec::new();
    let is_opaque = !image.has_alpha() || image.to_rgba8().pixels().all(|pixel| pixel[3] == u8::MAX);
    if is_opaque {
        image.to_rgb8().write_with_encoder(JpegEncoder::new_with_quality(&mut bytes, JPEG_QUALITY)).ok()?;
    } else {
        image.write_to(Cursor::new(&mut bytes), ImageFormat::Png).ok()?;
    }
    Some(bytes)
}

fn compute_name(bytes: &[u8]) -> Option<String> {
    let extension = image::guess_format(bytes).ok()?.extensions_str().first()?;
    Some(format!("{}.{extension}", &blake3::hash(bytes).to_hex()[..16]))
}

/// Returns true if [`prepare_image`] would give `bytes` this name.
pub fn has_valid_name(name: &str, bytes: &[u8]) -> bool {
    compute_name(bytes).is_some_and(|expected_name| expected_name == name)
}
