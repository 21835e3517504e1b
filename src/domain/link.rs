//! Removes tracking parameters from URLs, and computes the canonical form in which URLs are compared.

use url::{Position, Url};

const TRACKING_PREFIXES: &[&str] = &["utm_", "mtm_", "hsa_", "_hs", "__hs", "oly_", "vero_"];

/// Parameters that never select a page. Names such as `ref` and `source` sometimes do, so they are not
/// listed.
#[rustfmt::skip]
const TRACKING_NAMES: &[&str] = &[
    "_ga", "_gl", "_openstat", "at_campaign", "at_medium", "ck_subscriber_id", "cmpid", "dclid", "fbclid",
    "gbraid", "gclid", "gclsrc", "igsh", "igshid", "mc_cid", "mc_eid", "mkt_tok", "msclkid", "ncid",
    "ns_campaign", "ns_mchannel", "ns_source", "ocid", "pk_campaign", "pk_kwd", "pk_medium", "pk_source",
    "ref_src", "srsltid", "ttclid", "twclid", "wbraid", "wt.mc_id", "wt_mc", "wt_zmc", "xtor", "yclid",
];

fn is_tracking_parameter(parameter: &str) -> bool {
    let (name, value) = parameter.split_once('=').unwrap_or((parameter, ""));
    let name = name.to_ascii_lowercase();
    let has_feed_value = value.eq_ignore_ascii_case("rss") || value.starts_with("rss-");
    TRACKING_NAMES.contains(&name.as_str())
        || TRACKING_PREFIXES.iter().any(|prefix| name.starts_with(prefix))
        || (has_feed_value && matches!(name.as_str(), "ref" | "source" | "src" | "from"))
}

/// Returns `query` without its tracking parameters, or `None` if it has none.
fn filter_query(query: &str) -> Option<String> {
    if !query.split('&').any(is_tracking_parameter) {
        return None;
    }
    Some(query.split('&').filter(|parameter| !is_tracking_parameter(parameter)).collect::<Vec<_>>().join("&"))
}

/// Removes tracking parameters from `url`. Every other byte is preserved.
pub fn remove_tracking_parameters(mut url: Url) -> Url {
    if let Some(query) = url.query().and_then(filter_query) {
        url.set_query(if query.is_empty() { None } else { Some(&query) });
    }
    // Some publishers put tracking parameters in the fragment, as in `#xtor=RSS-1`.
    if let Some(fragment) = url.fragment().filter(|fragment| fragment.contains('=')).and_then(filter_query) {
        url.set_fragment(if fragment.is_empty() { None } else { Some(&fragment) });
    }
    url
}

/// Returns the form in which links and declared ids are compared: without the scheme, `www.`, a trailing
/// slash and tracking parameters. Text that is not an HTTP URL is only trimmed.
pub fn canonicalize_url(text: &str) -> String {
    let text = text.trim();
    let url = match Url::parse(text) {
        Ok(url) if is_http_url(&url) => remove_tracking_parameters(url),
        _ => return text.to_owned(),
    };
    let host = &url[Position::BeforeHost..Position::AfterPort];
    let host = host.strip_prefix("www.").unwrap_or(host);
    [host, url.path().trim_end_matches('/'), &url[Position::AfterPath..]].concat()
}

/// Returns true if the scheme is `http` or `https`.
pub fn is_http_url(url: &Url) -> bool {
    matches!(url.scheme(), "http" | "https")
}

/// Returns the host, with its port if it has one.
pub(super) fn get_host(canonical_url: &str) -> &str {
    canonical_url.split(['/', '?', '#']).next().unwrap_or_default()
}

/// Returns true if `canonical_url` has no path, query or fragment.
pub(super) fn is_home_page(canonical_url: &str) -> bool {
    get_host(canonical_url) == canonical_url
}

pub(super) fn strip_query_and_fragment(canonical_url: &str) -> &str {
    canonical_url.split(['?', '#']).next().unwrap_or_default()
}
