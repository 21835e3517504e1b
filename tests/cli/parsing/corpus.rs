//! Real feeds, OPML files, listings and articles, compared with the reference results in the corpus.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::fs;
use std::io::Write;
use std::sync::LazyLock;

use regex::Regex;
use serde_json::{Value, json};
use url::{Position, Url};

use crate::support::{River, get_strings, iter_array, peek_document, read_corpus_cases};

const FEED_URL: &str = "https://corpus.test/feed";

/// A field in which Riverlet's result for each of `files` is known to differ from feedparser's.
struct Difference {
    reason: &'static str,
    field: &'static str,
    files: &'static [&'static str],
}

const KNOWN_DIFFERENCES: &[Difference] = &[
    Difference {
        reason: "feedparser decodes these in the wrong charset",
        field: "title",
        files: &["chardet__CP932__y-moto.com.xml", "chardet__CP949__ricanet.com.xml"],
    },
    Difference {
        reason: "known defect: encoding_rs has no IBM855, so Riverlet misdecodes the text",
        field: "title",
        files: &["chardet__IBM855__blog.mlmaster.com.xml", "chardet__IBM855__money.rin.ru.xml"],
    },
    Difference {
        reason: "feedparser keeps markup in titles",
        field: "title",
        files: &["rssparser__craigslist.rss"],
    },
    Difference {
        reason: "feedparser counts the entry in which the file is truncated",
        field: "count",
        files: &["chardet__IBM866__aviaport.ru.xml", "chardet__iso-8859-5-bulgarian__bbc.co.uk.popshow.xml"],
    },
    Difference {
        reason: "feedparser counts empty entries",
        field: "count",
        files: &["miniflux__no_encoding_ISO-8859-1.xml", "nodefeedparser__illegally-nested.xml"],
    },
    Difference {
        reason: "the reference has no date where the feed has one",
        field: "date",
        files: &[
            "chardet__GB2312__acnnewswire.net.xml",
            "chardet__TIS-620__trickspot.boxchart.com.xml",
            "feedrs__jsonfeed_elastic_1.1.json",
            "feedrs__rss_2.0_ilmessaggero.xml",
            "rssparser__uolNoticias.rss",
        ],
    },
    Difference { reason: "feedparser ignores PM", field: "date", files: &["feedrs__rss_2.0_nbcny.xml"] },
    Difference {
        reason: "feedparser reads 2020/1/10 as the first of January",
        field: "date",
        files: &["nnw__kc0011.rss"],
    },
    Difference {
        reason: "feedparser takes a tag: id for the link, where the feed links to a PDF",
        field: "link",
        files: &["nnw__pappacoda.atom"],
    },
    Difference {
        reason: "feedparser keeps the line break in a wrapped URL",
        field: "link",
        files: &["rssreader__atom-feed-category.xml"],
    },
    Difference {
        reason: "feedparser gives a click counter, where the feed also has the post's own URL",
        field: "link",
        files: &[
            "feedrs__atom_example_3.xml",
            "feedrs__rss_2.0_rps.xml",
            "huginn__slickdeals.atom",
            "nodefeedparser__wapowellness.xml",
            "rss2email__allthingsrss.atom",
            "rssparser__encoding.rss",
            "rssparser__feedburner.atom",
            "rssparser__many-links.rss",
            "stringer__feed02_invalid_published_dates.xml",
        ],
    },
];

/// Matches the tracking parameters that occur in the corpus.
static TRACKING_PARAMETER: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new("(?i)^(utm_|at_(campaign|medium)=|ns_(campaign|mchannel|source)=|(cmpid|ncid|ocid|xtor|wt_mc|wt\\.mc_id)=|(ref|source|src|from)=rss(-|$))").unwrap()
});

fn remove_tracking_parameters(mut url: Url) -> Url {
    let filter_parameters = |text: &str| {
        let kept: Vec<&str> =
            text.split('&').filter(|parameter| !TRACKING_PARAMETER.is_match(parameter)).collect();
        if kept.is_empty() { None } else { Some(kept.join("&")) }
    };
    url.set_query(url.query().and_then(filter_parameters).as_deref());
    url.set_fragment(url.fragment().and_then(filter_parameters).as_deref());
    url
}

fn collapse_whitespace(text: &str) -> String {
    let words = text.split(|character: char| character.is_whitespace() || character.is_control());
    words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ")
}

/// Ignores the entities and the extra white space that feedparser leaves in `expected`.
fn is_same_title(actual: &Value, expected: &Value) -> bool {
    let [actual, expected] = [actual, expected].map(|title| title.as_str().unwrap_or_default());
    actual == collapse_whitespace(expected)
        || actual == collapse_whitespace(&html_escape::decode_html_entities(expected))
}

/// Resolves a link from feedparser and removes its tracking parameters. Returns null unless it is an HTTP URL.
fn normalise_reference_link(link: &Value) -> Value {
    let Some(link) = link.as_str().filter(|link| !link.is_empty()) else { return Value::Null };
    match Url::parse(FEED_URL).unwrap().join(link) {
        Ok(url) if url.scheme().starts_with("http") => remove_tracking_parameters(url).as_str().into(),
        _ => Value::Null,
    }
}

fn find_differing_fields(feed: &Value, expected: &Value) -> BTreeSet<&'static str> {
    let mut fields = BTreeSet::new();
    if expected["entry_count"] != iter_array(&feed["items"]).len() {
        fields.insert("count");
    }
    if !is_same_title(&feed["title"], &expected["title"]) {
        fields.insert("title");
    }
    let has_values = |entry: &&Value| ["title", "link", "date"].iter().any(|field| entry[field].is_string());
    for (item, entry) in iter_array(&feed["items"]).zip(iter_array(&expected["entries"]).filter(has_values)) {
        let title = if item["untitled"] == true { &Value::Null } else { &item["title"] };
        if !is_same_title(title, &entry["title"]) {
            fields.insert("title");
        }
        if item["url"] != normalise_reference_link(&entry["link"]) {
            fields.insert("link");
        }
        if item["published"] != entry["date"] {
            fields.insert("date");
        }
    }
    fields
}

/// Returns each of `bodies` as Riverlet sanitises it.
fn sanitise_bodies(bodies: &[String]) -> Vec<String> {
    let to_item =
        |(index, body): (usize, &String)| json!({ "id": index, "title": "T", "content_html": body });
    let items: Vec<Value> = bodies.iter().enumerate().map(to_item).collect();
    let document = json!({ "version": "https://jsonfeed.org/version/1.1", "title": "T", "items": items });
    get_strings(&peek_document(document.to_string().as_bytes(), &[]).unwrap()["items"], "content")
}

#[test]
#[ignore = "needs ../shared/corpus"]
fn feeds_differ_from_feedparser_only_as_listed_and_sanitising_is_idempotent() {
    let mut unmatched_reasons = BTreeMap::new();
    for difference in KNOWN_DIFFERENCES {
        for file in difference.files {
            unmatched_reasons.insert(format!("{file}: {}", difference.field), difference.reason);
        }
    }
    let mut unexplained = Vec::new();
    for case in read_corpus_cases("feeds") {
        let feed = peek_document(&fs::read(&case.path).unwrap(), &["--base", FEED_URL])
            .unwrap_or_else(|error| panic!("{}: {error}", case.name));
        for field in find_differing_fields(&feed, &case.expected) {
            let difference = format!("{}: {field}", case.name);
            if unmatched_reasons.remove(&difference).is_none() {
                unexplained.push(difference);
            }
        }
        let bodies = get_strings(&feed["items"], "content");
        let sanitised_again = sanitise_bodies(&bodies);
        assert_eq!(sanitised_again.len(), bodies.len(), "{}", case.name);
        for (actual, expected) in sanitised_again.iter().zip(&bodies) {
            assert_eq!(actual, expected, "{}: sanitising again changes a body", case.name);
        }
    }
    assert!(unexplained.is_empty(), "these differences are not listed: {unexplained:#?}");
    assert!(unmatched_reasons.is_empty(), "these listed differences do not occur: {unmatched_reasons:#?}");
}

fn compute_f1(shared_count: usize, actual_count: usize, expected_count: usize) -> f64 {
    2.0 * shared_count as f64 / (actual_count + expected_count) as f64
}

/// Writes to stderr directly, because the test harness hides `eprintln!` for a test that passes.
fn print_score(line: &str) {
    std::io::stderr().write_all(format!("{line}\n").as_bytes()).unwrap();
}

/// Returns `link` without scheme, `www.`, trailing slash and tracking parameters.
fn normalise_link(link: &str) -> String {
    let Ok(url) = Url::parse(link).map(remove_tracking_parameters) else { return link.to_owned() };
    let host = url[Position::BeforeHost..Position::AfterPort].trim_start_matches("www.");
    [host, url.path().trim_end_matches('/'), &url[Position::AfterPath..]].concat()
}

fn normalise_links(links: &Value) -> HashSet<String> {
    iter_array(links).map(|link| normalise_link(link.as_str().unwrap())).collect()
}

/// Returns the URL that an OPML subscription fetches, or `None` for a saved search or a script.
fn extract_feed_url(subscription: &str) -> Option<&str> {
    if let Some(arguments) = subscription.strip_prefix("exec:curl ") {
        return arguments
            .split(' ')
            .map(|word| word.trim_matches(['\'', '"']))
            .find(|word| word.starts_with("http"));
    }
    if subscription.starts_with("exec:") || subscription.starts_with("smartfeed:") {
        return None;
    }
    Some(subscription)
}

/// Returns the path of each folder that the reference lists for `feed`.
fn get_reference_folders(feed: &Value) -> Vec<String> {
    let mut folders = Vec::new();
    for names in [&feed["folder"]].into_iter().chain(feed["also_in"].as_array().into_iter().flatten()) {
        let names: Vec<&str> = iter_array(names).map(|name| name.as_str().unwrap()).collect();
        if !names.is_empty() {
            folders.push(names.join("/"));
        }
    }
    folders
}

#[test]
#[ignore = "needs ../shared/corpus"]
fn each_opml_file_imports_every_feed_with_its_folders_and_a_second_import_adds_nothing() {
    for case in read_corpus_cases("opml") {
        let mut expected_feeds = Vec::new();
        let mut seen_urls = HashSet::new();
        let mut duplicate_count = 0;
        for feed in iter_array(&case.expected["feeds"]) {
            let Some(url) = extract_feed_url(feed["url"].as_str().unwrap()) else { continue };
            if seen_urls.insert(normalise_link(url)) {
                expected_feeds.push(json!({ "url": url, "folders": get_reference_folders(feed) }));
            } else {
                duplicate_count += 1;
            }
        }

        let river = River::new("");
        let import_arguments = ["import", case.path.to_str().unwrap()];
        let report = river.run_json(&import_arguments);
        assert_eq!(report["feeds"], expected_feeds.len(), "{}", case.name);
        assert_eq!(report["present"], duplicate_count, "{}", case.name);
        assert_eq!(iter_array(&river.run_json(&["list"])).len(), expected_feeds.len(), "{}", case.name);
        let export = river.run_command(&["export", "--format", "json"]).parse_json();
        assert_eq!(iter_array(&export["feeds"]).len(), expected_feeds.len(), "{}", case.name);
        for (feed, expected) in iter_array(&export["feeds"]).zip(expected_feeds) {
            assert_eq!(json!({ "url": feed["url"], "folders": feed["folders"] }), expected, "{}", case.name);
        }
        assert_eq!(river.run_json(&import_arguments)["feeds"], 0, "{}", case.name);
    }
}

#[test]
#[ignore = "needs ../shared/corpus"]
fn the_main_list_is_detected_on_nine_in_ten_pages() {
    let cases = read_corpus_cases("listings");
    let mut failures = Vec::new();
    let mut total_score = 0.0;
    for case in &cases {
        let options = ["--scrape", "--base", case.expected["url"].as_str().unwrap()];
        let items = peek_document(&fs::read(&case.path).unwrap(), &options).unwrap()["items"].take();
        let expected_links = normalise_links(&case.expected["posts"]);
        let optional_links = &normalise_links(&case.expected["optional"]) - &expected_links;
        let links = &normalise_links(&get_strings(&items, "url").into()) - &optional_links;
        let score = compute_f1((&links & &expected_links).len(), links.len(), expected_links.len());
        total_score += score;
        if score < 0.9 || get_strings(&items, "title").iter().any(String::is_empty) {
            failures.push(format!("{}: F1 {score:.3}", case.name));
        }
    }
    let mean_score = total_score / cases.len() as f64;
    print_score(&format!(
        "listings: {} of {} found, mean F1 {mean_score:.3}",
        cases.len() - failures.len(),
        cases.len()
    ));
    assert!(failures.len() * 10 <= cases.len(), "{failures:?}");
}

/// Counts each lower-case word in the text of sanitised `html`. Inline tags do not separate words.
fn count_words(html: &str) -> HashMap<String, usize> {
    static INLINE_TAG: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"</?(a|abbr|b|cite|code|del|em|i|ins|kbd|mark|q|s|small|span|strong|sub|u)( ("[^"]*"|[^">])*)?>"#).unwrap()
    });
    static ANY_TAG: LazyLock<Regex> = LazyLock::new(|| Regex::new(r#"<("[^"]*"|[^">])*>"#).unwrap());
    let without_inline_tags = INLINE_TAG.replace_all(html, "");
    let text =
        html_escape::decode_html_entities(&ANY_TAG.replace_all(&without_inline_tags, " ")).to_lowercase();
    let mut counts = HashMap::new();
    for word in text.split(|character: char| !character.is_alphanumeric()).filter(|word| !word.is_empty()) {
        *counts.entry(word.to_owned()).or_default() += 1;
    }
    counts
}

#[test]
#[ignore = "needs ../shared/corpus"]
fn extracted_articles_have_a_mean_word_f1_of_at_least_95_percent() {
    let cases = read_corpus_cases("articles");
    let mut total_score = 0.0;
    for case in &cases {
        let item = peek_document(&fs::read(case.path.join("source.html")).unwrap(), &["--article"]).unwrap();
        let counts = count_words(item["content"].as_str().unwrap());
        let expected_html = fs::read_to_string(case.path.join("expected.html")).unwrap();
        let expected_counts = count_words(&sanitise_bodies(&[expected_html])[0]);
        let shared_count =
            counts.iter().map(|(word, count)| *count.min(expected_counts.get(word).unwrap_or(&0))).sum();
        total_score += compute_f1(shared_count, counts.values().sum(), expected_counts.values().sum());
    }
    let mean_score = total_score / cases.len() as f64;
    print_score(&format!("articles: mean word F1 {mean_score:.3} over {}", cases.len()));
    assert!(mean_score >= 0.95);
}
