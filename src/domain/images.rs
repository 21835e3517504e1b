//! Lists the images of an item, and rewrites their URLs to stored copies.

use html_escape::{decode_html_entities, encode_double_quoted_attribute};
use lol_html::html_content::Element;
use lol_html::{HandlerResult, RewriteStrSettings, element, rewrite_str};

use super::entry::Entry;
use super::item::Item;

/// Returns the distinct image URLs of `item`: its own image first, then those of its content in document
/// order.
pub fn list_image_urls(item: &Item) -> Vec<String> {
    let mut urls = Vec::from_iter(item.post.entry.image.clone());
    rewrite_media_elements(&item.post.entry.content, |element| {
        if let Some(ImageAttribute { url, .. }) = find_image_attribute(element)
            && !urls.contains(&url)
        {
            urls.push(url);
        }
        Ok(())
    });
    urls
}

/// Replaces each image URL of `item` with `prefix` followed by `images/NAME`, and removes the images that are
/// not stored, so that none is loaded from the publisher. Returns `item` unchanged if it does not use local
/// images.
pub fn use_local_images(mut item: Item, prefix: &str) -> Item {
    let Some(local_images) = &item.images else { return item };
    let find_local_url = |url: &str| {
        let image = local_images.iter().find(|image| image.url == url)?;
        Some(format!("{prefix}images/{}", image.name))
    };
    replace_image_urls(&mut item.post.entry, &find_local_url);
    for revision in &mut item.revisions {
        replace_image_urls(&mut revision.post.entry, &find_local_url);
    }
    item
}

fn replace_image_urls(entry: &mut Entry, find_local_url: &impl Fn(&str) -> Option<String>) {
    entry.image = entry.image.as_deref().and_then(find_local_url);
    entry.enclosures.retain(|enclosure| !enclosure.has_type_prefix("image/"));
    entry.content = rewrite_media_elements(&entry.content, |element| {
        if let Some(ImageAttribute { name, url }) = find_image_attribute(element) {
            match find_local_url(&url) {
                Some(local_url) => {
                    element.set_attribute(name, &encode_double_quoted_attribute(&local_url))?
                }
                None => element.remove_attribute(name),
            }
        }
        element.remove_attribute("srcset");
        element.remove_attribute("sizes");
        if element.tag_name() != "video" && !element.has_attribute("src") {
            element.remove();
        }
        Ok(())
    });
}

struct ImageAttribute {
    name: &'static str,
    /// The value, with character references decoded.
    url: String,
}

fn find_image_attribute(element: &Element<'_, '_>) -> Option<ImageAttribute> {
    let name = match element.tag_name().as_str() {
        "img" => "src",
        "video" => "poster",
        _ => return None,
    };
    Some(ImageAttribute { name, url: decode_html_entities(&element.get_attribute(name)?).into_owned() })
}

/// Returns `html` after `handler` has run on each `img`, `source` and `video` element that has attributes.
fn rewrite_media_elements(
    html: &str,
    mut handler: impl FnMut(&mut Element<'_, '_>) -> HandlerResult,
) -> String {
    if html.is_empty() {
        return String::new();
    }
    let settings = RewriteStrSettings::new().with_strict(false).append_element_content_handler(element!(
        "img, source, video",
        |element| if element.attributes().is_empty() { Ok(()) } else { handler(element) }
    ));
    rewrite_str(html, settings)
        .expect("parsing is not strict, memory is unlimited and attribute names are constant")
}
