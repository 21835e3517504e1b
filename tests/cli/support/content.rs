//! Web pages, images and model responses for the loopback servers to serve.

use serde_json::json;

use super::{Response, generate_text};

pub const COMPLETIONS_PATH: &str = "/v1/chat/completions";

/// Returns a page with navigation, a script, and an article that has `keyword` in each paragraph.
pub fn make_article_page(keyword: &str) -> Response {
    let paragraphs: String = (0..6)
        .map(|seed| {
            format!("<p>{}, {keyword}. {}.</p>", generate_text(seed, 30), generate_text(seed + 9, 20))
        })
        .collect();
    Response::with_body(format!(
        "<!doctype html><title>Post</title><nav><a href='/'>Sitemenu</a></nav><article>{paragraphs}<script>x()</script></article>"
    ))
}

/// Returns a page that is empty until its script has loaded the HTML at `content_path`.
pub fn make_app_shell(content_path: &str) -> Response {
    Response::with_body(format!(
        "<!doctype html><title>App</title><main></main><script>fetch('{content_path}').then(response => response.text())\
         .then(html => document.querySelector('main').innerHTML = html)</script>"
    ))
}

pub fn make_png(width: u32, height: u32) -> Vec<u8> {
    let mut bytes = std::io::Cursor::new(Vec::new());
    image::RgbImage::from_pixel(width, height, image::Rgb([9, 99, 199]))
        .write_to(&mut bytes, image::ImageFormat::Png)
        .unwrap();
    bytes.into_inner()
}

/// Returns the response of a chat completions API that has `summary`.
pub fn make_completion(summary: &str) -> Response {
    let content = json!({ "summary": summary, "why": "Commuters need another route." }).to_string();
    Response::with_body(
        json!({ "choices": [{ "message": { "role": "assistant", "content": content } }] }).to_string(),
    )
}
