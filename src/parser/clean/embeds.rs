//! Converts embedded players and frames to links.

use std::borrow::Cow;

use url::Url;

use super::images::{ImageKind, classify_image, iter_src_values};
use crate::parser::markup::Tag;

/// The link that replaces an embedded element.
pub struct EmbedLink {
    pub url: String,
    pub label: String,
}

/// Returns the unresolved URL that an element such as `iframe` embeds, or `None` if it is hidden or a tracker.
pub fn get_embedded_reference<'a>(tag: &Tag<'a>) -> Option<Cow<'a, str>> {
    let reference = match iter_src_values(tag).next().or_else(|| tag.get_attribute("data")) {
        Some(reference) => reference,
        None => format!("https://www.youtube.com/embed/{}", tag.get_attribute("videoid")?).into(),
    };
    if classify_image(tag, &reference) == ImageKind::TrackingPixel { None } else { Some(reference) }
}

/// Returns a link to the video's page for a YouTube or Vimeo player, and otherwise to `embedded_url` itself.
pub fn build_embed_link(embedded_url: String) -> EmbedLink {
    let Ok(url) = Url::parse(&embedded_url) else {
        return EmbedLink { url: embedded_url, label: "Open embedded content".to_owned() };
    };
    let host = url.host_str().unwrap_or_default().trim_start_matches("www.");
    let segments: Vec<&str> = url.path().split(['/', '&']).skip(1).collect();
    let get_parameter = |name: &str| url.query_pairs().find(|(key, _)| key == name).map(|(_, value)| value);
    match (host, segments.as_slice()) {
        ("youtube.com" | "youtube-nocookie.com", ["embed" | "v", video_id, ..]) => {
            let path = match (get_parameter("list"), get_parameter("start")) {
                (Some(list), _) if matches!(*video_id, "videoseries" | "") => format!("playlist?list={list}"),
                (_, Some(start)) => format!("watch?v={video_id}&t={start}"),
                _ => format!("watch?v={video_id}"),
            };
            build_video_link(format!("https://www.youtube.com/{path}"), "YouTube")
        }
        // An unlisted video has an `h` parameter, and its page does not open by id alone.
        ("player.vimeo.com", ["video", video_id]) if get_parameter("h").is_none() => {
            build_video_link(format!("https://vimeo.com/{video_id}"), "Vimeo")
        }
        _ => EmbedLink { url: embedded_url, label: format!("Open on {host}") },
    }
}

fn build_video_link(url: String, site_name: &str) -> EmbedLink {
    // Parsing percent-encodes the query values, which were decoded.
    EmbedLink { url: Url::parse(&url).map_or(url, String::from), label: format!("Watch on {site_name}") }
}
