//! Unit tests of what the command line does not show directly. `tests/cli` tests whole feeds.

mod dates;
mod discovery;
mod documents;
mod feed_gaps;
mod fuzz_documents;
mod opml;

fn parse_url(text: &str) -> url::Url {
    text.parse().unwrap()
}
