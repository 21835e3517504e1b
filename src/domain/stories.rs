//! Decides whether posts of two feeds are the same story. A false match hides a post, so doubtful pairs do
//! not match.

use std::sync::LazyLock;

use foldhash::HashSet;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::html::{extract_text, is_teaser_of};
use super::identity::{are_similar, compute_sketch, have_different_numbers};
use super::item::Post;
use super::link::{canonicalize_url, get_host, is_home_page, strip_query_and_fragment};
use super::tokenizer;
use crate::util::time::{DAY, HOUR};

/// The maximum time between two posts that match by title or text.
pub const STORY_WINDOW_SECONDS: i64 = 72 * HOUR;
/// Posts that share a link and are further apart also need a similar title or text: the page may have changed.
const LINK_WINDOW_SECONDS: i64 = 7 * DAY;
/// Within this time, a number in a generic title is no evidence against a shared link.
const MAX_REPOST_SECONDS: i64 = 180 * DAY;

const SHINGLE_TERM_COUNT: usize = 4;
const TEXT_KEY_COUNT: usize = 3;
const MIN_SYNDICATED_WORD_COUNT: u32 = 60;
/// The fraction of the longer text's shingles that a syndicated copy shares.
const MIN_SYNDICATED_OVERLAP: f64 = 0.7;
/// The fraction of the shorter text's shingles at which the longer text is taken to contain it.
const MIN_VERBATIM_OVERLAP: f64 = 0.97;

const MIN_HEADLINE_KEYWORD_COUNT: usize = 3;
/// A shorter headline, such as a job title or the name of a weather warning, is shared by different stories.
const MIN_SPECIFIC_HEADLINE_KEYWORD_COUNT: usize = 6;
/// A body with fewer words, such as "Read more", is no evidence for or against a match.
const MIN_COMPARABLE_WORD_COUNT: u32 = 5;
/// A shorter teaser can be the start of many texts.
const MIN_TEASER_WORD_COUNT: u32 = 8;
/// The fraction of the smaller vocabulary that two bodies under a specific headline share.
const MIN_VOCABULARY_OVERLAP: f64 = 0.3;
const MIN_VOCABULARY_TERM_BYTES: usize = 5;

/// Words that are common in the titles of unrelated posts.
static STOP_WORDS: LazyLock<HashSet<&str>> = LazyLock::new(|| {
    "a about an and announcement announcing are at available blog by changelog daily digest edition \
    episode for friday from hello here how i in is issue it january february march april may june july \
    august september october november december links monday month monthly morning my new news newsletter \
    no notes now of on open our out part post recap release released report review roundup saturday \
    status sunday that the this thread thursday to today tuesday update updates version we wednesday \
    week weekend weekly welcome what with year you your api bug bugs changes christmas database degraded \
    elevated error errors fixes happy holidays improvements incident maintenance merry outage \
    performance policy privacy rates resolved scheduled service terms das de del der des die el en et il \
    la las le les los un und une van von woche semaine semana"
        .split_whitespace()
        .collect()
});

/// The stored hashes that index an item, so that the cost of finding its story is independent of the item
/// count.
#[derive(Clone, Debug, Default)]
pub struct StoryKeys {
    pub link: Option<u64>,
    /// Hashes of the title and the text, which match only within [`STORY_WINDOW_SECONDS`].
    pub windowed: Vec<u64>,
}

impl StoryKeys {
    pub fn from_link(post: &Post) -> Self {
        Self { link: get_page_url(post).map(|url| xxh3_64(url.as_bytes())), windowed: Vec::new() }
    }

    /// Adds a key for the title, if it is specific enough to identify a story.
    pub fn add_title(&mut self, post: &Post) {
        if let Some(headline) = Headline::from_post(post) {
            self.windowed.push(xxh3_64(headline.spaced_terms.as_bytes()));
        }
    }

    /// Adds the lowest shingle hashes of a long `text`. Texts that share most shingles very likely share one
    /// of these.
    pub fn add_text(&mut self, post: &Post, text: &str) {
        if post.word_count < MIN_SYNDICATED_WORD_COUNT {
            return;
        }
        let mut shingles = hash_shingles(text);
        if shingles.len() > TEXT_KEY_COUNT {
            shingles.select_nth_unstable(TEXT_KEY_COUNT);
            shingles.truncate(TEXT_KEY_COUNT);
        }
        self.windowed.extend(shingles);
    }
}

/// Why two posts are one story.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum StoryEvidence {
    Link,
    LinkAndContent,
    Headline,
    HeadlineAndText,
    Mirror,
    Text,
}

/// Returns the evidence that two posts of different feeds, which share a story key, are the same story.
pub fn find_story_evidence(left: &Post, right: &Post, seconds_apart: i64) -> Option<StoryEvidence> {
    let mut has_same_host = false;
    let mut has_same_path = false;
    if let (Some(left_url), Some(right_url)) = (get_page_url(left), get_page_url(right)) {
        if left_url == right_url {
            return compare_posts_with_same_link(left, right, seconds_apart);
        }
        if strip_query_and_fragment(&left_url) == strip_query_and_fragment(&right_url) {
            return None;
        }
        has_same_host = get_host(&left_url) == get_host(&right_url);
        has_same_path = left_url[get_host(&left_url).len()..] == right_url[get_host(&right_url).len()..];
    }
    if seconds_apart > STORY_WINDOW_SECONDS {
        return None;
    }
    if let Some(headline) = Headline::from_post(left)
        && Headline::from_post(right).as_ref() == Some(&headline)
    {
        if has_same_path && left.entry.published.is_some() && left.entry.published == right.entry.published {
            return Some(StoryEvidence::Mirror);
        }
        if is_either_teaser_of_other(left, right) {
            return Some(StoryEvidence::HeadlineAndText);
        }
        if headline.keyword_count >= MIN_SPECIFIC_HEADLINE_KEYWORD_COUNT
            && have_compatible_bodies(left, right)
        {
            return Some(StoryEvidence::Headline);
        }
    }
    // Pages of one host that differ in a few words come from one template, and are not copies.
    (!has_same_host && is_syndicated_copy(left, right)).then_some(StoryEvidence::Text)
}

fn compare_posts_with_same_link(left: &Post, right: &Post, seconds_apart: i64) -> Option<StoryEvidence> {
    let [left_title, right_title] = [left, right].map(|post| post.entry.title.as_str());
    let have_related_titles = have_similar_words(left_title, right_title);
    // A project's page is the link of each of its releases.
    let are_two_issues = have_related_titles
        && have_different_numbers(compute_sketch(left_title), compute_sketch(right_title))
        && (count_keywords(&tokenizer::to_spaced_terms(left_title)) > 0
            || seconds_apart > MAX_REPOST_SECONDS);
    if are_two_issues {
        None
    } else if seconds_apart <= LINK_WINDOW_SECONDS {
        Some(StoryEvidence::Link)
    } else {
        ((have_related_titles && have_compatible_bodies(left, right))
            || is_either_teaser_of_other(left, right))
        .then_some(StoryEvidence::LinkAndContent)
    }
}

/// Returns true if two titles share at least half of their terms, not counting those with digits.
fn have_similar_words(left: &str, right: &str) -> bool {
    let hash_words = |title| hash_terms(title, |term| !has_digit(term));
    let overlap = Overlap::new(hash_words(left), hash_words(right));
    overlap.shared_count > 0 && overlap.covers_larger_set(0.5)
}

fn is_either_teaser_of_other(left: &Post, right: &Post) -> bool {
    if left.word_count.min(right.word_count) < MIN_TEASER_WORD_COUNT {
        return false;
    }
    let [left_text, right_text] = [left, right].map(|post| extract_text(&post.entry.content));
    is_teaser_of(&left_text, &right_text) || is_teaser_of(&right_text, &left_text)
}

/// Returns true if either body is too short to compare, or if the bodies share vocabulary beyond their common title
/// and do not start with different numbers.
fn have_compatible_bodies(left: &Post, right: &Post) -> bool {
    if left.word_count.min(right.word_count) < MIN_COMPARABLE_WORD_COUNT {
        return true;
    }
    let title_terms = tokenizer::to_spaced_terms(&left.entry.title);
    let [left_text, right_text] = [left, right].map(|post| extract_text(&post.entry.content));
    let hash_vocabulary = |text| {
        hash_terms(text, |term| term.len() >= MIN_VOCABULARY_TERM_BYTES && !title_terms.contains(term))
    };
    let overlap = Overlap::new(hash_vocabulary(&left_text), hash_vocabulary(&right_text));
    overlap.covers_smaller_set(MIN_VOCABULARY_OVERLAP)
        && !have_different_numbers(compute_sketch(&left_text), compute_sketch(&right_text))
}

fn is_syndicated_copy(left: &Post, right: &Post) -> bool {
    if left.word_count.min(right.word_count) < MIN_SYNDICATED_WORD_COUNT {
        return false;
    }
    let left_text = extract_text(&left.entry.content);
    let right_text = extract_text(&right.entry.content);
    let overlap = Overlap::new(hash_shingles(&left_text), hash_shingles(&right_text));
    // Two short posts with the same long footer overlap too, but differ in their titles and first words.
    overlap.covers_larger_set(MIN_SYNDICATED_OVERLAP)
        // Notices from one template differ in their times and amounts.
        && Overlap::new(hash_terms(&left_text, has_digit), hash_terms(&right_text, has_digit)).covers_smaller_set(1.0)
        && (have_similar_prefixes(&left.entry.title, &right.entry.title)
            || have_similar_prefixes(&left_text, &right_text)
            || overlap.covers_smaller_set(MIN_VERBATIM_OVERLAP))
}

fn have_similar_prefixes(left: &str, right: &str) -> bool {
    are_similar(compute_sketch(left), compute_sketch(right))
}

/// Returns the canonical link, or `None` for a home page, which many items share.
fn get_page_url(post: &Post) -> Option<String> {
    post.entry.url.as_deref().map(canonicalize_url).filter(|url| !is_home_page(url))
}

/// A normalised title that is specific enough to identify a story.
#[derive(PartialEq)]
struct Headline {
    spaced_terms: String,
    keyword_count: usize,
}

impl Headline {
    fn from_post(post: &Post) -> Option<Self> {
        if post.untitled {
            return None;
        }
        let spaced_terms = tokenizer::to_spaced_terms(&post.entry.title);
        let keyword_count = count_keywords(&spaced_terms);
        if keyword_count < MIN_HEADLINE_KEYWORD_COUNT {
            return None;
        }
        Some(Self { spaced_terms, keyword_count })
    }
}

/// Counts the terms that are not stop words and have no digit. A term of an unspaced script counts half.
fn count_keywords(spaced_terms: &str) -> usize {
    let mut keyword_count = 0;
    let mut unspaced_term_count = 0;
    for term in spaced_terms.split_whitespace() {
        if term.starts_with(tokenizer::is_unspaced) {
            unspaced_term_count += 1;
        } else if !has_digit(term) && !STOP_WORDS.contains(term) {
            keyword_count += 1;
        }
    }
    keyword_count + unspaced_term_count / 2
}

fn has_digit(term: &str) -> bool {
    term.bytes().any(|byte| byte.is_ascii_digit())
}

/// Returns a hash for each run of [`SHINGLE_TERM_COUNT`] consecutive terms.
fn hash_shingles(text: &str) -> Vec<u64> {
    let folded = tokenizer::fold_text(text);
    let mut term_hashes = Vec::with_capacity(folded.len() / 4);
    term_hashes.extend(tokenizer::split_terms(&folded).map(|term| xxh3_64(term.as_bytes())));
    let mix_hashes =
        |hash: u64, term_hash: &u64| (hash.rotate_left(23) ^ term_hash).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    term_hashes.windows(SHINGLE_TERM_COUNT).map(|shingle| shingle.iter().fold(0, mix_hashes)).collect()
}

/// Returns a hash for each term of `text` that satisfies `is_included`.
fn hash_terms(text: &str, is_included: impl Fn(&str) -> bool) -> Vec<u64> {
    tokenizer::split_terms(&tokenizer::fold_text(text))
        .filter(|term| is_included(term))
        .map(|term| xxh3_64(term.as_bytes()))
        .collect()
}

/// The sizes of two sets of hashes, and of their intersection.
struct Overlap {
    shared_count: usize,
    smaller_count: usize,
    larger_count: usize,
}

impl Overlap {
    fn new(left: Vec<u64>, right: Vec<u64>) -> Self {
        let left = HashSet::from_iter(left);
        let right = HashSet::from_iter(right);
        Self {
            shared_count: left.intersection(&right).count(),
            smaller_count: left.len().min(right.len()),
            larger_count: left.len().max(right.len()),
        }
    }

    fn covers_smaller_set(&self, min_fraction: f64) -> bool {
        self.shared_count as f64 >= min_fraction * self.smaller_count as f64
    }

    fn covers_larger_set(&self, min_fraction: f64) -> bool {
        self.shared_count as f64 >= min_fraction * self.larger_count as f64
    }
}
