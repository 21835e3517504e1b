//! Which values of a feed's settings are redacted from its content, and where.

use super::FeedSecrets;
use crate::config::env::Env;

/// `settings` is a URL's path and query, optionally followed by a line `Header: value`. `variable` is `NAME=value`.
fn create_secrets(settings: &str, variable: &str) -> FeedSecrets {
    let mut env = Env::default();
    if let Some((name, value)) = variable.split_once('=') {
        env.set(name, value);
    }
    let expand = |template: &str| env.expand_variables(template.to_owned()).ok().unwrap();
    let (url, header) = settings.split_once('\n').unwrap_or((settings, ""));
    let url = if url.starts_with('/') { format!("https://news.test{url}") } else { url.to_owned() };
    let headers =
        Vec::from_iter(header.split_once(": ").map(|(name, value)| (name.to_owned(), expand(value))));
    FeedSecrets::new(&expand(&url), &headers)
}

fn format_text(value: &str) -> String {
    format!("About {value} at https://news.test/{value}/1?x={value}")
}

#[test]
fn ordinary_values_are_never_redacted() {
    for (settings, variable, value) in [
        ("/?access=open", "", "open"),
        ("/?session=2027", "", "2027"),
        ("/?session=spring2027", "", "spring2027"),
        ("/?code=7203", "", "7203"),
        ("/?code=CVE-2027-12345", "", "CVE-2027-12345"),
        ("/?code=${FEED_SECRET_GARDEN}", "FEED_SECRET_GARDEN=2330", "2330"),
        ("/?key=climate-change-2027", "", "climate-change-2027"),
        ("/?key=1234567", "", "1234567"),
        ("/?token=bitcoin", "", "bitcoin"),
        ("/?auth=public-access", "", "public-access"),
        ("/?pass=2027-01-08", "", "2027-01-08"),
        ("/?passage=genesis-1", "", "genesis-1"),
        ("/?since=${SINCE}", "SINCE=2027-01-08", "2027-01-08"),
        ("/?tag=${TAG}", "TAG=rust", "rust"),
        ("/?t=${TOPIC}", "TOPIC=internationalization", "internationalization"),
        ("/${SECTION}/feed", "SECTION=local-news-2027", "local-news-2027"),
        ("/${GITHUB_USER}.atom", "GITHUB_USER=alicesmith1984", "alicesmith1984"),
        ("/groups/${GROUP}", "GROUP=1234567890", "1234567890"),
        ("/?c=${C}", "C=UCx9Qk2LmZ7pRt4VwB8sNd1a", "UCx9Qk2LmZ7pRt4VwB8sNd1a"),
        ("/?playlist_id=${P}", "P=PLx9Qk2LmZ7pRt4VwB8sNd", "PLx9Qk2LmZ7pRt4VwB8sNd"),
        ("/show/a1b2c3d4/feed", "", "a1b2c3d4"),
        ("https://margaret@news.test/", "", "margaret"),
        ("https://${LOGIN}@news.test/", "LOGIN=alice1984:x9Qk2LmZ7p", "alice1984"),
        ("${ADDRESS}", "ADDRESS=https://news.test/Politics/20270108/feed", "20270108"),
        ("/\nAccept-Language: ${LOCALE}", "LOCALE=en-GB", "en-GB"),
        ("/\nCookie: ${COOKIE}", "COOKIE=edition=international; year=2027", "international"),
        ("/\nAuthorization: ${AUTH}", "AUTH=Bearer x9Qk2LmZ7p", "Bearer"),
    ] {
        let secrets = create_secrets(settings, variable);
        for redactor in [secrets.credentials, secrets.declared_tokens, secrets.identity] {
            assert_eq!(redactor.redact_text(format_text(value)), format_text(value), "{settings}");
        }
    }
}

#[test]
fn tokens_are_redacted_everywhere_and_only_declared_ones_before_storing() {
    for (settings, variable, value, is_declared) in [
        ("/?token=canarytoken4", "", "canarytoken4", false),
        ("/?code=a94f03be77c1", "", "a94f03be77c1", false),
        ("/x9Qk2LmZ7pRt4VwB8sNd.xml", "", "x9Qk2LmZ7pRt4VwB8sNd", false),
        ("/${FEED_BLOG}.xml", "FEED_BLOG=x9Qk2LmZ7pRt4VwB8sNd", "x9Qk2LmZ7pRt4VwB8sNd", false),
        ("/?id=${PAID}", "PAID=s3cr3tCanary", "s3cr3tCanary", false),
        ("/${PAID}/feed", "PAID=subscriber4711", "subscriber4711", false),
        ("/${PAID}/feed", "PAID=my-secret-4711", "my-secret-4711", false),
        ("https://me:correct-horse@news.test/", "", "correct-horse", false),
        ("/\nAuthorization: Bearer x9Qk2LmZ7p", "", "x9Qk2LmZ7p", false),
        ("/?auth=${FEED_BLOG}", "FEED_BLOG=x9Qk2LmZ7p", "x9Qk2LmZ7p", true),
        ("/?k=${FEED_TOKEN}", "FEED_TOKEN=paid-for-2027", "paid-for-2027", true),
        ("/?k=${API_KEY}", "API_KEY=ab+cd/ef==12", "ab+cd/ef==12", true),
        ("${ADDRESS}", "ADDRESS=https://news.test/u/s3cr3tCanary/feed", "s3cr3tCanary", true),
        ("/\nCookie: ${COOKIE}", "COOKIE=sid=s3cr3tCanary; a=b", "s3cr3tCanary", true),
        ("/\nX-Member: ${TOKEN}", "TOKEN=canarytoken4", "canarytoken4", true),
    ] {
        let secrets = create_secrets(settings, variable);
        assert!(!secrets.credentials.redact_text(format_text(value)).contains(value), "{settings}");
        let stored_text = secrets.declared_tokens.redact_text(format_text(value));
        assert_eq!(!stored_text.contains(value), is_declared, "{settings}");
    }
}

#[test]
fn a_short_credential_is_redacted_only_as_a_whole_part_of_a_url() {
    for (settings, variable, text, expected) in [
        (
            "/?token=abc123",
            "",
            "abc123 /abc123/?t=abc123&u=abc1234",
            "abc123 /${SECRET}/?t=${SECRET}&u=abc1234",
        ),
        (
            "/?p=${PASSWORD}",
            "PASSWORD=open",
            "reopen /open?p=open&q=opening",
            "reopen /open?p=${PASSWORD}&q=opening",
        ),
        (
            "${URL}",
            "URL=https://a.test/b",
            "https://a.test/b https://a.test/b/1",
            "https://a.test/${URL} https://a.test/b/1",
        ),
    ] {
        let secrets = create_secrets(settings, variable);
        assert_eq!(secrets.credentials.redact_text(text.to_owned()), expected);
        assert!(secrets.declared_tokens.is_empty(), "{settings}");
    }
}

#[test]
fn a_line_that_was_truncated_inside_a_token_is_redacted() {
    let redactor = create_secrets("/?token=s3cr3tCanary", "").credentials;
    assert_eq!(redactor.redact_truncated_line("See /a?t=s3cr3tCan…".to_owned()), "See /a?t=${SECRET}…");
    assert_eq!(redactor.redact_truncated_line("See the news…".to_owned()), "See the news…");
}
