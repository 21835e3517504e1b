//! Recognises lazy-loaded images, tracking pixels and icons.

use std::borrow::Cow;

use crate::parser::markup::Tag;

/// An image of at most this size is an icon or an avatar, and is not used as an entry's image.
pub const MAX_ICON_PIXELS: u32 = 48;

const MAX_TRACKING_PIXEL_SIZE: f32 = 2.0;

/// The attributes that can hold an image's URL, in order of preference. `src` is last, because lazy loaders
/// put a placeholder in it.
pub const SRC_ATTRIBUTES: &[&str] =
    &["data-src", "data-lazy-src", "data-original", "data-actualsrc", "data-lazy", "src"];
pub const SRCSET_ATTRIBUTES: &[&str] = &["data-srcset", "data-lazy-srcset", "srcset"];

/// Substrings of the URLs of hit counters and share buttons, which rarely declare their size.
#[rustfmt::skip]
const TRACKER_URL_PATTERNS: &[&str] = &[
    "feedburner.com/~r/", "feedburner.com/~ff/", "feedburner.com/~f/", "feedproxy.google.com/~r/",
    "feedsportal.com/", "pixel.wp.com/", "stats.wordpress.com/", "feeds.wordpress.com/1.0/",
    "medium.com/_/stat", "google-analytics.com/", "doubleclick.net/", "googleusercontent.com/tracker/",
    "feedblitz.com/~/i/", "feedpress.me/link/", "pixel.quantserve.com/", "facebook.com/tr?", "vgwort.de/na/",
    "list-manage.com/track/", "?idsite=", "images.pheedo.com/", "/npr-rss-pixel.png",
];

#[derive(PartialEq)]
pub enum ImageKind {
    TrackingPixel,
    Icon,
    Content,
}

/// Returns the values of the [`SRC_ATTRIBUTES`] of `tag`, in order of preference.
pub fn iter_src_values<'a>(tag: &Tag<'a>) -> impl Iterator<Item = Cow<'a, str>> {
    SRC_ATTRIBUTES.iter().filter_map(|name| tag.get_attribute(name))
}

/// Returns the value of the first of the [`SRCSET_ATTRIBUTES`] that `tag` has.
pub fn get_srcset<'a>(tag: &Tag<'a>) -> Option<Cow<'a, str>> {
    SRCSET_ATTRIBUTES.iter().find_map(|name| tag.get_attribute(name))
}

/// Classifies an image by its `url` and by the size and style that `tag` declares.
pub fn classify_image(tag: &Tag, url: &str) -> ImageKind {
    let style = tag.get_attribute("style").unwrap_or_default().to_ascii_lowercase().replace(' ', "");
    let dimensions = ["width", "height"].map(|name| parse_dimension(tag, &style, name));
    let is_at_most = |max_pixels: f32| {
        dimensions != [None, None] && dimensions.iter().flatten().all(|pixels| *pixels <= max_pixels)
    };
    // A lazy-loaded image may declare the size of its placeholder.
    let is_lazy_loaded = || iter_src_values(tag).nth(1).is_some();
    if TRACKER_URL_PATTERNS.iter().any(|pattern| url.contains(pattern))
        || ((is_at_most(MAX_TRACKING_PIXEL_SIZE) || style.contains("display:none")) && !is_lazy_loaded())
    {
        ImageKind::TrackingPixel
    } else if (is_at_most(MAX_ICON_PIXELS as f32) && !is_lazy_loaded())
        || url.contains("/emoji/")
        || url.contains("/smilies/")
    {
        ImageKind::Icon
    } else {
        ImageKind::Content
    }
}

/// Returns the dimension `name` in pixels, from `style` or else from the attribute of that name.
fn parse_dimension(tag: &Tag, style: &str, name: &str) -> Option<f32> {
    let style_value =
        style.split(';').find_map(|declaration| declaration.strip_prefix(name)?.strip_prefix(':'));
    let length = style_value.map(Cow::Borrowed).or_else(|| tag.get_attribute(name))?;
    length.trim_end_matches("!important").trim_end_matches("px").parse().ok()
}
