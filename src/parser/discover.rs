//! Finds candidate feed URLs from user input, a page's URL or a page's HTML.

use url::{Host, Url};

use super::markup::{Scanner, Tag, Token};
use super::{ParseError, decode_text};
use crate::domain::link::is_http_url;

const COMMON_FEED_PATHS: [&str; 6] = ["feed", "rss.xml", "feed.xml", "atom.xml", "index.xml", "rss"];
const FEED_EXTENSIONS: [&str; 3] = [".rss", ".atom", ".xml"];
const FEED_SCHEMES: [&str; 4] = ["feed", "itpc", "pcast", "podcast"];
const MAX_LINKED_FEEDS: usize = 50;

/// The order of a linked feed. Lower is better.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct FeedRank {
    is_for_comments: bool,
    format: LinkedFormat,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum LinkedFormat {
    RssOrAtom,
    JsonFeed,
    /// A generic media type, or none.
    Unspecified,
}

/// Returns the HTTP or HTTPS URL for `input`: a URL, a bare host, a `feed:` URL, `r/name` or
/// `@user@instance`.
pub fn parse_user_url(input: &str) -> Result<Url, ParseError> {
    let input = input.trim_matches(|character: char| {
        character.is_whitespace() || "<>\"'\u{feff}\u{200b}".contains(character)
    });
    let input = match input.split_once(':') {
        Some((scheme, remainder)) if FEED_SCHEMES.iter().any(|known| known.eq_ignore_ascii_case(scheme)) => {
            remainder.trim_start_matches('/')
        }
        _ => input,
    };
    let expanded = expand_shorthand(input)?;
    let has_scheme = expanded.split_once(":/").is_some_and(|(scheme, _)| !scheme.contains(['/', '.', '?']));
    let url = if has_scheme { Url::parse(&expanded) } else { add_default_scheme(&expanded) };
    let url = url.map_err(|error| ParseError::InvalidUrl(error.to_string()))?;
    // With the default scheme added, `mailto:jo@a.test` parses as a user, a password and a host.
    if !is_http_url(&url) || expanded.starts_with("mailto:") {
        return Err(ParseError::InvalidUrl("the scheme must be http or https".to_owned()));
    }
    Ok(url)
}

/// Expands `@user@instance`, `r/name` and `u/name` to a host and a path. Rejects a file path.
fn expand_shorthand(input: &str) -> Result<String, ParseError> {
    if let Some((user, instance)) = input.strip_prefix('@').and_then(|handle| handle.split_once('@')) {
        return Ok(format!("{instance}/@{user}"));
    }
    let path = input.trim_start_matches('/');
    if path.starts_with("r/") || path.starts_with("u/") {
        return Ok(format!("www.reddit.com/{path}"));
    }
    let is_absolute_path = path.len() + 1 == input.len();
    if path.is_empty() || is_absolute_path || input.starts_with(['.', '~', '@']) {
        return Err(ParseError::InvalidUrl("it has no host name".to_owned()));
    }
    Ok(path.to_owned())
}

/// Uses `http` for an IP address or `localhost`, and `https` for any other host.
fn add_default_scheme(input: &str) -> Result<Url, url::ParseError> {
    let http_url = Url::parse(&format!("http://{input}"))?;
    match http_url.host() {
        Some(Host::Domain(domain)) if domain.rsplit('.').next() != Some("localhost") => {
            Url::parse(&format!("https://{input}"))
        }
        _ => Ok(http_url),
    }
}

fn list_path_segments(url: &Url) -> Vec<&str> {
    url.path().split('/').filter(|segment| !segment.is_empty()).collect()
}

fn has_feed_extension(url: &Url) -> bool {
    FEED_EXTENSIONS.iter().any(|extension| url.path().trim_end_matches('/').ends_with(extension))
}

/// Returns the feed URL for a page on YouTube, Reddit or GitHub, where it follows from the page's URL.
pub fn find_known_feed_url(page_url: &Url) -> Option<Url> {
    if has_feed_extension(page_url) {
        return None;
    }
    let host = page_url.host_str()?;
    let domain = ["www.", "m.", "old.", "new.", "music."].iter().find_map(|prefix| host.strip_prefix(prefix));
    match (domain.unwrap_or(host), list_path_segments(page_url).as_slice()) {
        ("youtube.com", ["channel", id, ..]) => build_youtube_feed_url("channel_id", id),
        ("youtube.com", ["user", name, ..]) => build_youtube_feed_url("user", name),
        ("youtube.com", ["playlist" | "watch"]) => {
            let (_, playlist_id) = page_url.query_pairs().find(|(key, _)| key == "list")?;
            build_youtube_feed_url("playlist_id", &playlist_id)
        }
        ("reddit.com", [kind @ ("r" | "u" | "user"), segments @ ..]) if !segments.is_empty() => {
            let kind = if *kind == "r" { "r" } else { "user" };
            let mut url =
                Url::parse(&format!("https://www.reddit.com/{kind}/{}/.rss", segments.join("/"))).ok()?;
            url.set_query(page_url.query());
            Some(url)
        }
        ("github.com", [user] | ["orgs", user, ..]) => build_github_feed_url(user),
        ("github.com", segments @ [_owner, _repository, "tags" | "commits", ..]) => {
            build_github_feed_url(&segments.join("/"))
        }
        ("github.com", [owner, repository, ..]) => {
            build_github_feed_url(&format!("{owner}/{}/releases", repository.trim_end_matches(".git")))
        }
        _ => None,
    }
}

fn build_youtube_feed_url(key: &str, value: &str) -> Option<Url> {
    Url::parse_with_params("https://www.youtube.com/feeds/videos.xml", [(key, value)]).ok()
}

fn build_github_feed_url(path: &str) -> Option<Url> {
    Url::parse(&format!("https://github.com/{path}.atom")).ok()
}

/// Returns the feeds in the `link` tags of `page`, best first.
pub fn find_linked_feeds(page: &[u8], content_type: Option<&str>, base: &Url) -> Vec<Url> {
    list_ranked_links(page, content_type, base, rank_feed_link)
}

/// Returns the URL of the latest posts in the WordPress REST API, if `page` links to that API.
pub fn find_json_endpoint(page: &[u8], content_type: Option<&str>, base: &Url) -> Option<Url> {
    let match_api_root =
        |link: &Tag, _: &Url| link.has_attribute_value("rel", "https://api.w.org/").then_some(());
    let mut url = list_ranked_links(page, content_type, base, match_api_root).into_iter().next()?;
    // A site without pretty permalinks has the route in the query.
    if url.query_pairs().any(|(key, _)| key == "rest_route") {
        url.set_query(Some("rest_route=/wp/v2/posts&_embed=1"));
    } else {
        url.path_segments_mut().ok()?.pop_if_empty().extend(["wp", "v2", "posts"]);
        url.query_pairs_mut().append_pair("_embed", "1");
    }
    Some(url)
}

/// Returns the distinct targets of the `link` tags for which `rank_link` returns a rank, lowest rank first.
fn list_ranked_links<Rank: Copy + Ord>(
    page: &[u8],
    content_type: Option<&str>,
    base: &Url,
    rank_link: fn(&Tag, &Url) -> Option<Rank>,
) -> Vec<Url> {
    let html = decode_text(page, content_type);
    let mut base = base.clone();
    let mut links: Vec<(Rank, Url)> = Vec::new();
    let mut scanner = Scanner::new(&html);
    while links.len() < MAX_LINKED_FEEDS
        && let Some(token) = scanner.next()
    {
        let Token::StartTag(tag) = token else { continue };
        if tag.has_name("script") && !tag.is_self_closing {
            scanner.skip_raw_text(tag.name);
        } else if tag.has_name("base") {
            base = resolve_href(&tag, &base).unwrap_or(base);
        } else if tag.has_name("link")
            && let Some(url) = resolve_href(&tag, &base)
            && links.iter().all(|(_, earlier)| *earlier != url)
            && let Some(rank) = rank_link(&tag, &url)
        {
            links.push((rank, url));
        }
    }
    links.sort_by_key(|(rank, _)| *rank);
    links.into_iter().map(|(_, url)| url).collect()
}

fn resolve_href(tag: &Tag, base: &Url) -> Option<Url> {
    let href = tag.get_attribute("href")?;
    if href.starts_with("feed:") {
        parse_user_url(&href).ok()
    } else {
        base.join(&href).ok().filter(is_http_url)
    }
}

/// Returns `None` if `link` does not lead to a feed.
fn rank_feed_link(link: &Tag, url: &Url) -> Option<FeedRank> {
    let get_lowercase = |name| link.get_attribute(name).unwrap_or_default().to_lowercase();
    let rel = get_lowercase("rel");
    let has_rel = |name| rel.split_whitespace().any(|word| word == name);
    if !has_rel("alternate") && !has_rel("feed") {
        return None;
    }
    let format = match get_lowercase("type").split(';').next()?.trim() {
        "application/rss+xml" | "application/atom+xml" | "application/rdf+xml" => LinkedFormat::RssOrAtom,
        "application/feed+json" => LinkedFormat::JsonFeed,
        "application/json" | "application/xml" | "text/xml" if !is_api_or_sitemap(url) => {
            LinkedFormat::Unspecified
        }
        "" if has_rel("feed") => LinkedFormat::Unspecified,
        _ => return None,
    };
    let is_for_comments = get_lowercase("title").contains("comments")
        || url.path().to_lowercase().contains("/comments")
        || url.query() == Some("feed=comments-rss2");
    Some(FeedRank { is_for_comments, format })
}

fn is_api_or_sitemap(url: &Url) -> bool {
    ["wp-json", "rest_route", "oembed", "sitemap"].iter().any(|part| url.as_str().contains(part))
}

/// Returns at most six conventional feed URLs for a page that links to no feed.
pub fn guess_feed_urls(page_url: &Url) -> Vec<Url> {
    let mut segments = list_path_segments(page_url);
    let paths: Vec<String> = match segments.first() {
        // The conventions of Mastodon and Medium.
        Some(profile) if profile.starts_with('@') => {
            vec![format!("/{profile}.rss"), format!("/feed/{profile}")]
        }
        _ => {
            // Remove a file name.
            segments.pop_if(|last| last.contains('.') && !page_url.path().ends_with('/'));
            let root_paths = COMMON_FEED_PATHS.iter().map(|path| format!("/{path}"));
            if segments.is_empty() {
                root_paths.collect()
            } else {
                let directory = segments.join("/");
                let sibling_paths = COMMON_FEED_PATHS.iter().map(|path| format!("/{directory}/{path}"));
                sibling_paths.take(3).chain(root_paths.take(3)).collect()
            }
        }
    };
    paths.iter().filter_map(|path| page_url.join(path).ok()).filter(|url| url != page_url).collect()
}
