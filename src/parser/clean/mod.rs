//! Sanitises untrusted HTML in two passes: `rewrite` repairs the markup and resolves URLs, then ammonia
//! enforces the allowlist in `policy`. Stored hashes are computed from the output, so it must stay stable.

mod embeds;
mod images;
mod policy;
mod rewrite;
mod tag_balancer;
mod text;
mod urls;

use url::Url;
use xxhash_rust::xxh3::xxh3_64;

pub use images::{MAX_ICON_PIXELS, SRC_ATTRIBUTES, SRCSET_ATTRIBUTES};
pub use text::{TextFormat, convert_to_html, convert_to_line, unescape_to_line};

use super::base::Base;
use super::markup::remove_control_characters;

/// Describes the origin of the HTML that is being cleaned.
pub struct CleanContext<'a> {
    /// Relative URLs are resolved against this.
    pub base: Base,
    /// The URL of the entry itself.
    pub page_url: Option<&'a Url>,
    /// Whether a relative URL that cannot be resolved is kept. Otherwise it is removed.
    pub keeps_relative_urls: bool,
    /// Computes the seed of the prefix that makes element ids unique among the bodies on one page. It is
    /// called only if the body has ids or fragment links.
    pub id_seed: &'a dyn Fn() -> u64,
}

#[derive(Default)]
pub struct CleanedBody {
    pub html: String,
    /// The URL of the first image that is neither an icon nor a tracking pixel.
    pub image: Option<String>,
    /// Whether the body has any text other than whitespace.
    pub has_text: bool,
}

/// Returns safe, balanced HTML. If `base` is `None`, relative URLs stay relative.
pub fn clean_html(html: &str, base: Option<&Url>) -> String {
    let seed = xxh3_64(html.as_bytes()) ^ base.map_or(0, |base| xxh3_64(base.as_str().as_bytes()));
    let context = CleanContext {
        base: Base::new(base),
        page_url: None,
        keeps_relative_urls: base.is_none(),
        id_seed: &|| seed,
    };
    clean_body(html, &context).html
}

/// Returns safe, balanced HTML without leading or trailing whitespace, and the body's first image.
pub fn clean_body(html: &str, context: &CleanContext) -> CleanedBody {
    let body = rewrite::rewrite_html(&remove_control_characters(html.into()), context);
    if body.html.trim().is_empty() {
        return CleanedBody::default();
    }
    // The sanitiser decodes references such as `&#8;`, so control characters are removed a second time.
    let mut safe_html = remove_control_characters(policy::sanitise_html(&body.html).into()).into_owned();
    safe_html.truncate(safe_html.trim_ascii_end().len());
    safe_html.drain(..safe_html.len() - safe_html.trim_ascii_start().len());
    CleanedBody { html: safe_html, ..body }
}
