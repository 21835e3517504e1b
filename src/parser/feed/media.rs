//! Combines an entry's enclosures with its Media RSS and iTunes data, and selects its image.

use url::Url;

use super::MAX_LIST_LENGTH;
use crate::domain::entry::Enclosure;
use crate::parser::clean::MAX_ICON_PIXELS;

const MAX_MEDIA_TYPE_BYTES: usize = 99;

#[rustfmt::skip]
const TYPES_BY_EXTENSION: &[(&str, &str)] = &[
    ("mp3", "audio/mpeg"), ("m4a", "audio/mp4"), ("aac", "audio/aac"), ("ogg", "audio/ogg"),
    ("opus", "audio/ogg"), ("wav", "audio/wav"), ("flac", "audio/flac"), ("mp4", "video/mp4"),
    ("m4v", "video/mp4"), ("mov", "video/quicktime"), ("webm", "video/webm"), ("jpg", "image/jpeg"),
    ("jpeg", "image/jpeg"), ("png", "image/png"), ("gif", "image/gif"), ("webp", "image/webp"),
    ("avif", "image/avif"), ("pdf", "application/pdf"),
];

pub struct Image {
    pub file: Enclosure,
    /// In pixels; 0 if unknown.
    pub width: u32,
}

/// The media data that feed-rs does not report.
#[derive(Default)]
pub struct Media {
    /// `itunes:image`, a JSON Feed image, or a channel's best image.
    pub artwork: Option<String>,
    pub thumbnails: Vec<Image>,
    /// Media RSS images.
    pub images: Vec<Image>,
    /// Media RSS audio and video, which usually repeat an enclosure in other formats.
    pub recordings: Vec<Enclosure>,
    /// `itunes:duration`, in seconds.
    pub duration: Option<u64>,
    /// The enclosures with a duration or an invalid media type, both of which feed-rs drops.
    pub enclosure_details: Vec<Enclosure>,
}

impl Media {
    /// Copies the durations and media types in `enclosure_details` to the matching `enclosures`.
    pub fn complete_enclosures(&self, enclosures: &mut [Enclosure]) {
        for enclosure in enclosures.iter_mut().take(MAX_LIST_LENGTH) {
            if let Some(details) = self.enclosure_details.iter().find(|details| details.url == enclosure.url)
            {
                enclosure.duration = details.duration;
                enclosure.media_type = enclosure.media_type.take().or_else(|| details.media_type.clone());
            }
        }
    }

    /// Returns the URL of the artwork, else of the widest image that is not an icon, else of the first
    /// image in `enclosures`.
    pub fn select_image(&self, enclosures: &[Enclosure]) -> Option<String> {
        if self.artwork.is_some() {
            return self.artwork.clone();
        }
        let candidates = self.thumbnails.iter().chain(&self.images);
        let widest = candidates
            .filter(|image| !(1..=MAX_ICON_PIXELS).contains(&image.width))
            .min_by_key(|image| std::cmp::Reverse(image.width));
        let file =
            widest.map(|image| &image.file).or_else(|| enclosures.iter().find(|file| is_image(file)))?;
        Some(file.url.clone())
    }

    /// Returns the distinct files among `enclosures`, the recordings if no enclosure is playable, and
    /// the images if `entry_title` is empty: the images of an untitled post are its content.
    pub fn merge_enclosures(self, mut enclosures: Vec<Enclosure>, entry_title: &str) -> Vec<Enclosure> {
        let duration = self.duration.or_else(|| self.recordings.iter().find_map(|file| file.duration));
        if !enclosures.iter().any(is_playable) {
            enclosures.extend(self.recordings);
        }
        if entry_title.is_empty() {
            enclosures.extend(self.images.into_iter().map(|image| image.file));
        }
        let mut distinct: Vec<Enclosure> = Vec::new();
        for file in enclosures.into_iter().take(MAX_LIST_LENGTH) {
            if distinct.iter().all(|earlier| earlier.url != file.url) {
                distinct.push(file);
            }
        }
        if let Some(episode) = distinct.iter_mut().find(|file| !is_image(file)) {
            episode.duration = episode.duration.or(duration);
        }
        distinct
    }
}

/// Returns `declared_type` in lower case and without parameters. If it is missing, malformed or
/// `application/octet-stream`, returns the type for the extension of `url`.
pub fn resolve_media_type(declared_type: Option<&str>, url: &Url) -> Option<String> {
    let essence = declared_type.unwrap_or_default().split(';').next()?.trim().to_ascii_lowercase();
    let is_well_formed = essence.contains('/')
        && essence.len() <= MAX_MEDIA_TYPE_BYTES
        && essence.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"/+-._".contains(&byte));
    if is_well_formed && !essence.ends_with("/octet-stream") {
        return Some(essence);
    }
    let (_, extension) = url.path().rsplit_once('.')?;
    let (_, media_type) =
        TYPES_BY_EXTENSION.iter().find(|(known, _)| known.eq_ignore_ascii_case(extension))?;
    Some((*media_type).to_owned())
}

fn has_type_prefix(file: &Enclosure, prefix: &str) -> bool {
    file.media_type.as_deref().is_some_and(|media_type| media_type.starts_with(prefix))
}

fn is_image(file: &Enclosure) -> bool {
    has_type_prefix(file, "image/")
}

pub fn is_playable(file: &Enclosure) -> bool {
    has_type_prefix(file, "audio/") || has_type_prefix(file, "video/")
}
