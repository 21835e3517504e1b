//! Matches any number of queries against an item, with one pass over each field for all their phrases.

use std::borrow::Cow;
use std::cell::OnceCell;

use aho_corasick::{AhoCorasick, AhoCorasickKind, MatchKind};
use foldhash::HashMap;

use super::{ItemPart, ItemState, LabelKind, Query, TextFields};
use crate::domain::html::extract_text;
use crate::domain::item::{FeedLabel, Post};
use crate::domain::tokenizer::{fold_text, join_spaced_terms};

/// The data of an item that queries are matched against.
pub struct QuerySubject<'a> {
    pub post: &'a Post,
    /// The visible text of the content, if the caller has already extracted it.
    pub text: Option<&'a str>,
    pub feed: &'a FeedLabel,
    pub time: i64,
    pub tags: Vec<String>,
    pub rule: Option<&'a str>,
    pub read: bool,
    pub starred: bool,
    pub muted: bool,
}

impl<'a> QuerySubject<'a> {
    /// Returns the subject for a new item, which has no tags or marks.
    pub fn without_marks(post: &'a Post, text: Option<&'a str>, feed: &'a FeedLabel, time: i64) -> Self {
        Self {
            post,
            text,
            feed,
            time,
            tags: Vec::new(),
            rule: None,
            read: false,
            starred: false,
            muted: false,
        }
    }
}

/// A query whose phrases are replaced by indexes into the matcher's needles.
enum CompiledQuery {
    All(Vec<CompiledQuery>),
    Any(Vec<CompiledQuery>),
    Not(Box<CompiledQuery>),
    Phrase {
        fields: TextFields,
        needle_index: usize,
    },
    /// Any query that is not an operator or a phrase.
    Predicate(Query),
}

pub struct Matcher {
    queries: Vec<CompiledQuery>,
    needles: AhoCorasick,
    /// Finds the longest term of each needle. Most texts contain none, and need not be split into terms.
    prefilter: AhoCorasick,
    reads_content: bool,
}

impl Matcher {
    pub fn new(queries: impl IntoIterator<Item = Query>) -> Result<Self, aho_corasick::BuildError> {
        let mut compiler = QueryCompiler::default();
        let queries = compiler.compile_queries(queries);
        let needles = AhoCorasick::builder().kind(Some(AhoCorasickKind::DFA)).build(&compiler.needles)?;
        let longest_terms =
            compiler.needles.iter().filter_map(|needle| needle.split(' ').max_by_key(|term| term.len()));
        // Only a leftmost search uses SIMD instructions.
        let prefilter = AhoCorasick::builder().match_kind(MatchKind::LeftmostFirst).build(longest_terms)?;
        Ok(Self { queries, needles, prefilter, reads_content: compiler.reads_content })
    }

    /// Returns false if items can be matched without loading their content.
    pub fn reads_content(&self) -> bool {
        self.reads_content
    }

    pub fn for_item<'a>(&'a self, subject: QuerySubject<'a>) -> ItemMatcher<'a> {
        ItemMatcher {
            matcher: self,
            subject,
            text: OnceCell::new(),
            needle_bits_by_field: Default::default(),
            labels_by_kind: Default::default(),
            lowercase_url: OnceCell::new(),
        }
    }
}

#[derive(Default)]
struct QueryCompiler {
    needles: Vec<String>,
    index_by_needle: HashMap<String, usize>,
    reads_content: bool,
}

impl QueryCompiler {
    fn compile_queries(&mut self, queries: impl IntoIterator<Item = Query>) -> Vec<CompiledQuery> {
        queries.into_iter().map(|query| self.compile_query(query)).collect()
    }

    fn compile_query(&mut self, query: Query) -> CompiledQuery {
        self.reads_content |= match &query {
            Query::Phrase { fields, .. } | Query::Regex { fields, .. } => {
                fields.intersects(TextFields::CONTENT)
            }
            Query::Has(_) => true,
            _ => false,
        };
        match query {
            Query::All(operands) => CompiledQuery::All(self.compile_queries(operands)),
            Query::Any(operands) => CompiledQuery::Any(self.compile_queries(operands)),
            Query::Not(operand) => CompiledQuery::Not(Box::new(self.compile_query(*operand))),
            Query::Phrase { fields, needle } => {
                let needle_index = *self.index_by_needle.entry(needle).or_insert_with_key(|needle| {
                    self.needles.push(needle.clone());
                    self.needles.len() - 1
                });
                CompiledQuery::Phrase { fields, needle_index }
            }
            predicate => CompiledQuery::Predicate(predicate),
        }
    }
}

/// Matches queries against one item. Each field is scanned at most once, and only if a query needs it.
pub struct ItemMatcher<'a> {
    matcher: &'a Matcher,
    pub subject: QuerySubject<'a>,
    text: OnceCell<Cow<'a, str>>,
    /// For each text field, a bit set of the needles that it contains.
    needle_bits_by_field: [OnceCell<Vec<u64>>; TextFields::SINGLE_FIELDS.len()],
    labels_by_kind: [OnceCell<Vec<String>>; LabelKind::COUNT],
    lowercase_url: OnceCell<String>,
}

impl ItemMatcher<'_> {
    /// Returns true if the item matches the query at `query_index` in the list given to [`Matcher::new`].
    pub fn matches(&self, query_index: usize) -> bool {
        self.evaluate_query(&self.matcher.queries[query_index])
    }

    /// Adds `tag` to the subject unless it is present, so that later queries can match it.
    pub fn add_tag(&mut self, tag: &str) {
        if !self.subject.tags.iter().any(|existing_tag| existing_tag == tag) {
            self.subject.tags.push(tag.to_owned());
            self.labels_by_kind[LabelKind::Tag as usize].take();
        }
    }

    fn evaluate_query(&self, query: &CompiledQuery) -> bool {
        match query {
            CompiledQuery::All(operands) => operands.iter().all(|operand| self.evaluate_query(operand)),
            CompiledQuery::Any(operands) => operands.iter().any(|operand| self.evaluate_query(operand)),
            CompiledQuery::Not(operand) => !self.evaluate_query(operand),
            CompiledQuery::Phrase { fields, needle_index } => self.contains_needle(*fields, *needle_index),
            CompiledQuery::Predicate(predicate) => self.evaluate_predicate(predicate),
        }
    }

    fn contains_needle(&self, fields: TextFields, needle_index: usize) -> bool {
        for (&field, needle_bits) in TextFields::SINGLE_FIELDS.iter().zip(&self.needle_bits_by_field) {
            if fields.intersects(field) {
                let needle_bits = needle_bits.get_or_init(|| self.find_needles(field));
                if needle_bits[needle_index / 64] & (1 << (needle_index % 64)) != 0 {
                    return true;
                }
            }
        }
        false
    }

    /// Returns the bit set of the needles that `field` contains.
    fn find_needles(&self, field: TextFields) -> Vec<u64> {
        let mut needle_bits = vec![0; self.matcher.needles.patterns_len().div_ceil(64)];
        let folded = fold_text(self.get_field_text(field));
        if !self.matcher.prefilter.is_match(&folded) {
            return needle_bits;
        }
        for needle_match in self.matcher.needles.find_overlapping_iter(&join_spaced_terms(&folded)) {
            let needle_index = needle_match.pattern().as_usize();
            needle_bits[needle_index / 64] |= 1 << (needle_index % 64);
        }
        needle_bits
    }

    fn get_field_text(&self, field: TextFields) -> &str {
        let entry = &self.subject.post.entry;
        match field {
            TextFields::TITLE => &entry.title,
            TextFields::AUTHOR => entry.author.as_deref().unwrap_or_default(),
            _ => self.text.get_or_init(|| match self.subject.text {
                Some(text) => Cow::Borrowed(text),
                None => Cow::Owned(extract_text(&entry.content)),
            }),
        }
    }

    fn evaluate_predicate(&self, predicate: &Query) -> bool {
        let QuerySubject { post, time, read, starred, muted, .. } = self.subject;
        let url = post.entry.url.as_deref().unwrap_or_default();
        match predicate {
            Query::Regex { fields, regex } => TextFields::SINGLE_FIELDS
                .iter()
                .any(|&field| fields.intersects(field) && regex.is_match(self.get_field_text(field))),
            Query::Label { kind, pattern } => {
                self.get_labels(*kind).iter().any(|label| pattern.is_match(label))
            }
            Query::Url(substring) => {
                self.lowercase_url.get_or_init(|| url.to_lowercase()).contains(substring)
            }
            Query::UrlRegex(regex) => regex.is_match(url),
            Query::After(day_start) => time >= *day_start,
            Query::Before(day_start) => time < *day_start,
            Query::Is(ItemState::Unread) => !read && !muted,
            Query::Is(ItemState::Read) => read,
            Query::Is(ItemState::Starred) => starred,
            Query::Is(ItemState::Muted) => muted,
            Query::Has(part) => has_part(post, *part),
            Query::WordCount(range) => range.contains(&post.word_count),
            Query::All(_) | Query::Any(_) | Query::Not(_) | Query::Phrase { .. } => {
                unreachable!("operators and phrases are not compiled to predicates")
            }
        }
    }

    /// Returns the item's folded labels of `kind`.
    fn get_labels(&self, kind: LabelKind) -> &[String] {
        let QuerySubject { post, feed, tags, rule, .. } = &self.subject;
        self.labels_by_kind[kind as usize].get_or_init(|| match kind {
            LabelKind::Feed | LabelKind::Folder => list_feed_labels(feed, kind),
            LabelKind::Tag => tags.iter().map(|tag| fold_text(tag)).collect(),
            LabelKind::Rule => rule.iter().map(|rule| fold_text(rule)).collect(),
            LabelKind::Category => post.entry.categories.iter().map(|category| fold_text(category)).collect(),
        })
    }
}

/// Returns the folded labels of `kind` that every item of `feed` has.
pub(super) fn list_feed_labels(feed: &FeedLabel, kind: LabelKind) -> Vec<String> {
    match kind {
        LabelKind::Feed => vec![fold_text(&feed.id), fold_text(&feed.title)],
        LabelKind::Folder => {
            feed.folders.iter().flat_map(|folder| list_subpaths(&fold_text(folder))).collect()
        }
        LabelKind::Tag | LabelKind::Category | LabelKind::Rule => Vec::new(),
    }
}

/// Returns every run of consecutive segments of `path`: `a`, `a/b` and `b` for `a/b`.
fn list_subpaths(path: &str) -> Vec<String> {
    let segments: Vec<&str> = path.split('/').collect();
    let mut subpaths = Vec::new();
    for start in 0..segments.len() {
        for end in start..segments.len() {
            subpaths.push(segments[start..=end].join("/"));
        }
    }
    subpaths
}

fn has_part(post: &Post, part: ItemPart) -> bool {
    let entry = &post.entry;
    match part {
        ItemPart::Link => entry.url.is_some(),
        ItemPart::Image => entry.image.is_some() || entry.content.contains("<img"),
        ItemPart::Audio => post.find_enclosure_url("audio").is_some() || entry.content.contains("<audio"),
        ItemPart::Video => {
            post.find_enclosure_url("video").is_some()
                || entry.content.contains("<video")
                || entry.url.as_ref().is_some_and(|url| url.starts_with("https://www.youtube.com/"))
        }
        ItemPart::Enclosure => !entry.enclosures.is_empty(),
        ItemPart::Content => !entry.content.is_empty(),
        ItemPart::Author => entry.author.is_some(),
    }
}
