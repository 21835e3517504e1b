//! Removal of tracking parameters, and URL canonicalisation.

use crate::domain::link::{canonicalize_url, remove_tracking_parameters};

#[test]
fn only_tracking_parameters_are_removed() {
    for (input, expected) in [
        ("?utm_source=x&UTM_Medium=y", ""),
        ("?id=1&fbclid=x&page=2#top", "?id=1&page=2#top"),
        ("?q=a+b%20c&&flag&gclid=1", "?q=a+b%20c&&flag"),
        ("?ref=rss", ""),
        ("?ref=main&source=7", "?ref=main&source=7"),
        ("?", "?"),
        ("#xtor=RSS-1", ""),
        ("#utm_explained", "#utm_explained"),
    ] {
        let cleaned = remove_tracking_parameters(format!("https://a.test/p{input}").parse().unwrap());
        assert_eq!(cleaned.as_str(), format!("https://a.test/p{expected}"));
    }
}

#[test]
fn equivalent_urls_are_canonicalized() {
    for (input, expected) in [
        (" HTTPS://WWW.A.test:443/Post/?utm_source=x ", "a.test/Post"),
        ("http://a.test:80/", "a.test"),
        ("http://a.test:8080/p/?id=1#c", "a.test:8080/p?id=1#c"),
        (" tag:A.test,2020:1/ ", "tag:A.test,2020:1/"),
        ("#a", "#a"),
    ] {
        assert_eq!(canonicalize_url(input), expected);
    }
}
