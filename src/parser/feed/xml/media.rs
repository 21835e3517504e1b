//! Reads Media RSS and iTunes elements, and the attributes of a media file.

use std::borrow::Cow;

use super::scope::{NamedElement, Scope};
use crate::domain::entry::Enclosure;
use crate::parser::base::Base;
use crate::parser::date;
use crate::parser::feed::media::{Image, Media, resolve_media_type};
use crate::parser::markup::{Element, Tag};

/// Returns true if `child` is an enclosure in the syntax of any version of RSS or Atom.
pub fn is_enclosure(child: &NamedElement) -> bool {
    let tag = &child.element.tag;
    match child.name.strip_prefix("atom:").unwrap_or(&child.name) {
        "enclosure" | "*:enclosure" => true,
        "link" => tag.has_attribute_value("rel", "enclosure"),
        "content" => tag.get_attribute("src").is_some(),
        _ => false,
    }
}

/// Returns the file that `tag` refers to, or `None` if it has no valid URL.
pub fn read_media_file(tag: &Tag, base: &Base) -> Option<Enclosure> {
    let url = base.resolve_url(&get_url_attribute(tag)?)?;
    let media_type = resolve_media_type(get_type_attribute(tag).as_deref(), &url);
    let duration = tag.get_attribute("duration").and_then(|duration| date::parse_duration(&duration));
    Some(Enclosure { url: url.into(), media_type, duration })
}

pub fn read_media(children: &[NamedElement], scope: &Scope) -> Media {
    let base = &scope.base;
    let mut media = Media::default();
    for child in children {
        let element = &child.element;
        let tag = &element.tag;
        if is_enclosure(child) {
            let has_invalid_type =
                get_type_attribute(tag).is_some_and(|media_type| !is_valid_media_type(&media_type));
            if has_invalid_type || tag.get_attribute("duration").is_some() {
                media.enclosure_details.extend(read_media_file(tag, base));
            }
            continue;
        }
        match child.name.strip_prefix("atom:").unwrap_or(&child.name) {
            "itunes:duration" => media.duration = date::parse_duration(&element.read_text()),
            "itunes:image" => {
                let reference = get_url_attribute(tag).unwrap_or_else(|| element.read_text());
                media.artwork = base.resolve_url(&reference).map(String::from);
            }
            "image" => media.thumbnails.extend(read_rss_image(element, base)),
            "media:group" => read_group(&mut media, element, base),
            "link" if element.inner.contains("<media:") => read_group(&mut media, element, base),
            name if name.starts_with("media:") && !name.contains('/') => {
                read_media_rss_element(&mut media, element, base);
            }
            _ => {}
        }
    }
    media
}

/// Returns the image for a podcast's episodes that have none. `children` are the elements of the channel.
pub fn select_channel_artwork(media: &Media, children: &[NamedElement], base: &Base) -> Option<String> {
    let enclosures: Vec<Enclosure> = children
        .iter()
        .filter(|child| is_enclosure(child))
        .filter_map(|child| read_media_file(&child.element.tag, base))
        .collect();
    media.select_image(&enclosures)
}

/// Returns true if `media_type` has the form `type/subtype`, without which feed-rs drops it.
fn is_valid_media_type(media_type: &str) -> bool {
    let is_name = |name: &str| name.starts_with(char::is_alphanumeric) && !name.contains('/');
    media_type.split_once('/').is_some_and(|(main_type, subtype)| is_name(main_type) && is_name(subtype))
}

/// Reads an `image` element, which has its URL in an attribute, a `url` child or its text.
fn read_rss_image(element: &Element, base: &Base) -> Option<Image> {
    let reference = get_url_attribute(&element.tag)
        .unwrap_or_else(|| element.find_child("url").unwrap_or(*element).read_text());
    if !reference.contains('/') || reference.contains('<') {
        return None;
    }
    Some(Image {
        file: Enclosure { url: base.resolve_url(&reference)?.into(), ..Enclosure::default() },
        width: 0,
    })
}

/// Reads a `media:group`. It holds one recording in several formats, so only the first is kept.
fn read_group(media: &mut Media, group: &Element, base: &Base) {
    let previous_count = media.recordings.len();
    for child in group.parse_children() {
        read_media_rss_element(media, &child, base);
    }
    media.recordings.truncate(previous_count + 1);
}

fn read_media_rss_element(media: &mut Media, element: &Element, base: &Base) {
    let tag = &element.tag;
    let (_, local_name) = tag.split_name();
    let is_thumbnail = local_name.eq_ignore_ascii_case("thumbnail");
    let thumbnail = if is_thumbnail { Some(*element) } else { element.find_child("thumbnail") };
    if let Some(thumbnail) = thumbnail
        && let Some(file) = read_media_file(&thumbnail.tag, base)
    {
        media.thumbnails.push(Image { file, width: get_width(&thumbnail.tag) });
    }
    if !local_name.eq_ignore_ascii_case("content") {
        return;
    }
    let Some(file) = read_media_file(tag, base) else { return };
    let medium = tag.get_attribute("medium");
    let media_type = file.media_type.as_deref();
    if medium.as_deref().or(media_type).unwrap_or("image").starts_with("image") {
        // WordPress lists the author's avatar with every post.
        if !file.url.contains("gravatar.com/") {
            media.images.push(Image { file, width: get_width(tag) });
        }
    } else if !media_type
        .is_some_and(|media_type| media_type.contains("flash") || media_type.contains("html"))
    {
        media.recordings.push(file);
    }
}

fn get_url_attribute<'a>(tag: &Tag<'a>) -> Option<Cow<'a, str>> {
    ["url", "href", "src", "rdf:resource", "resource"].iter().find_map(|name| tag.get_attribute(name))
}

fn get_type_attribute<'a>(tag: &Tag<'a>) -> Option<Cow<'a, str>> {
    tag.get_attribute("type").or_else(|| tag.get_attribute("enc:type"))
}

fn get_width(tag: &Tag) -> u32 {
    tag.get_attribute("width").and_then(|width| width.parse().ok()).unwrap_or(0)
}
