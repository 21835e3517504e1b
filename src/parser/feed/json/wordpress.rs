//! Converts a post from the WordPress REST API to a JSON Feed item.

use serde_json::{Value, json};

use crate::parser::clean::{TextFormat, convert_to_line};

pub fn is_post(post: &Value) -> bool {
    post["title"]["rendered"].is_string() && post["link"].is_string()
}

/// The author, the featured image and the terms are present only if the request had `_embed`.
pub fn convert_post(post: &Value) -> Value {
    let embedded = &post["_embedded"];
    let taxonomies = embedded["wp:term"].as_array().into_iter().flatten().filter_map(Value::as_array);
    let terms = taxonomies.flatten().filter_map(|term| term["name"].as_str());
    let featured_image = embedded["wp:featuredmedia"][0]["source_url"].as_str();
    let to_plain_text = |html: &str| convert_to_line(html, TextFormat::Html);
    json!({
        // Equal to the `guid` in the site's RSS feed.
        "id": post["guid"]["rendered"].as_str().map(to_plain_text),
        "url": post["link"],
        "title": post["title"]["rendered"].as_str().map(to_plain_text),
        "content_html": post["content"]["rendered"],
        "summary": post["excerpt"]["rendered"],
        "date_published": post["date_gmt"].as_str().or(post["date"].as_str()),
        "date_modified": post["modified_gmt"],
        "author": embedded["author"][0]["name"],
        "image": featured_image.or(post["jetpack_featured_media_url"].as_str()),
        "tags": terms.map(to_plain_text).collect::<Vec<_>>(),
    })
}
