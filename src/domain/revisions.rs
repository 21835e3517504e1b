//! Classifies the edit of an item, and keeps what the edit replaces.

use std::sync::LazyLock;

use foldhash::HashSet;
use regex::Regex;
use serde::{Deserialize, Serialize};

use super::counters::remove_counters;
use super::html::{extract_text, is_teaser_of, to_single_line};
use super::item::Post;
use super::tokenizer::to_spaced_terms;

/// An item keeps its first revision, and the latest ones up to this total.
const MAX_REVISIONS: usize = 5;
/// If only numbers rise in this many entries of one document, the numbers are counters.
const MIN_ENTRIES_WITH_COUNTERS: usize = 3;

static BLOCK_TAG_PATTERN: LazyLock<Regex> =
    LazyLock::new(|| Regex::new("</?(?:p|br|div|li|td)>").expect("the pattern is a constant"));
static NUMBER_PATTERN: LazyLock<Regex> =
    LazyLock::new(|| Regex::new("[0-9]+(?:[.,][0-9]+)*").expect("the pattern is a constant"));

/// An earlier version of an item.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Revision {
    /// The time at which an edit replaced this version.
    pub replaced_at: i64,
    /// The edit only removed the end of the text, as a new paywall does.
    #[serde(rename = "truncated")]
    pub was_truncated: bool,
    pub post: Post,
}

/// What an edit changes.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum EditKind {
    /// Markup or media URLs.
    Minor,
    /// The link, the author or the content warning.
    Attribution,
    /// Only counters: numbers that have a known label, or that rise in many entries of the document.
    Counters,
    /// Only numbers in the title or text, none of which falls.
    RisingNumbers,
    /// Only numbers in the title or text.
    Numbers,
    /// The text is the start of the earlier text.
    Truncation,
    Text,
    /// New selectors read the entry differently.
    Selectors,
}

impl EditKind {
    pub fn from_posts<'a>(earlier: &'a Post, current: &'a Post) -> Self {
        let [earlier_words, current_words] =
            [earlier, current].map(|post| Wording::new(post, remove_counters));
        if earlier_words != current_words {
            if earlier_words.remove_numbers() == current_words.remove_numbers() {
                let mut number_pairs = earlier_words.iter_numbers().zip(current_words.iter_numbers());
                let is_rising = number_pairs.all(|(earlier, current)| earlier <= current);
                return if is_rising { Self::RisingNumbers } else { Self::Numbers };
            }
            let is_truncation = current.word_count < earlier.word_count
                && (current.word_count == 0 || is_teaser_of(&current_words.text, &earlier_words.text));
            return if is_truncation && earlier_words.text != current_words.text {
                Self::Truncation
            } else {
                Self::Text
            };
        }
        let get_attribution = |post: &'a Post| (&post.entry.url, &post.entry.author, &post.entry.warning);
        if get_attribution(earlier) != get_attribution(current) {
            Self::Attribution
        } else if Wording::new(earlier, to_single_line) != Wording::new(current, to_single_line) {
            Self::Counters
        } else {
            Self::Minor
        }
    }

    /// Returns true if the edit is neither reported nor indexed.
    pub fn is_quiet(self) -> bool {
        matches!(self, Self::Minor | Self::Counters)
    }

    /// Returns true if the item is marked as updated, and keeps its earlier version.
    pub fn changes_wording(self) -> bool {
        matches!(self, Self::RisingNumbers | Self::Numbers | Self::Truncation | Self::Text)
    }
}

/// Turns the [`EditKind::RisingNumbers`] among the edits of one document into [`EditKind::Counters`] if there are many.
pub fn demote_counter_edits(kinds: &mut [EditKind]) {
    if kinds.iter().filter(|&&kind| kind == EditKind::RisingNumbers).count() < MIN_ENTRIES_WITH_COUNTERS {
        return;
    }
    for kind in kinds.iter_mut().filter(|kind| **kind == EditKind::RisingNumbers) {
        *kind = EditKind::Counters;
    }
}

/// Appends `revision` to `revisions`, which are oldest first. A version that is listed already is listed once.
pub fn add_revision(revisions: &mut Vec<Revision>, revision: Revision) {
    let entry = &revision.post.entry;
    revisions
        .retain(|other| other.post.entry.title != entry.title || other.post.entry.content != entry.content);
    revisions.push(revision);
    if revisions.len() > MAX_REVISIONS {
        revisions.remove(1);
    }
}

/// Returns `content` followed by the text that truncations have removed from it, or `None` if there is none. Search
/// covers that text, because a publisher who shortens a post has not retracted it.
pub fn get_searchable_content(content: &str, revisions: &[Revision]) -> Option<String> {
    let longest = revisions.iter().rev().take_while(|revision| revision.was_truncated).last()?;
    Some(format!("{content}<p>{}", longest.post.entry.content))
}

/// Returns true if `article` is the full text from before an edit, and lacks more than a third of the terms that
/// the feed now has. It may then say what the feed has retracted.
pub fn is_stale_article(article: &Post, earlier: &Post, feed_post: &Post) -> bool {
    if article.entry.content != earlier.entry.content {
        return false;
    }
    let [article_terms, feed_terms] =
        [article, feed_post].map(|post| to_spaced_terms(&extract_text(&post.entry.content)));
    let article_terms: HashSet<&str> = article_terms.split_whitespace().collect();
    let missing_count = feed_terms.split_whitespace().filter(|term| !article_terms.contains(term)).count();
    missing_count * 3 > feed_terms.split_whitespace().count()
}

/// The title and visible text of a post.
#[derive(PartialEq)]
struct Wording {
    title: String,
    text: String,
}

impl Wording {
    /// `normalize` gets a text in which paragraphs start on a new line.
    fn new(post: &Post, normalize: fn(&str) -> String) -> Self {
        let title = if post.untitled { "" } else { &post.entry.title };
        let text = extract_text(&BLOCK_TAG_PATTERN.replace_all(&post.entry.content, "$0\n"));
        Self { title: normalize(title), text: normalize(&text) }
    }

    /// Yields the digits of each number, preceded by their count, so that the values compare as numbers.
    fn iter_numbers(&self) -> impl Iterator<Item = (usize, String)> {
        let numbers = [&self.title, &self.text].into_iter().flat_map(|text| NUMBER_PATTERN.find_iter(text));
        numbers.map(|number| number.as_str().replace(['.', ','], "")).map(|digits| (digits.len(), digits))
    }

    fn remove_numbers(&self) -> Self {
        let remove_numbers = |text| NUMBER_PATTERN.replace_all(text, "0").into_owned();
        Self { title: remove_numbers(&self.title), text: remove_numbers(&self.text) }
    }
}
