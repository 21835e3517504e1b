//! Finds mistakes in a valid query, without reading any item.

use super::matcher::list_feed_labels;
use super::{ItemState, LabelKind, LabelPattern, Query};
use crate::domain::item::FeedLabel;
use crate::domain::tokenizer::fold_text;
use crate::util::suggest::suggest_closest;

/// The labels that the terms of a query can match.
#[derive(Default)]
pub struct KnownLabels {
    pub active_feeds: Vec<FeedLabel>,
    pub dormant_feeds: Vec<FeedLabel>,
    pub tags: Vec<String>,
    pub rule_names: Vec<String>,
}

pub struct QueryProblem {
    pub message: String,
    pub help: String,
    /// The kind of the label, if the problem is that no label matches a term.
    pub unknown_label: Option<LabelKind>,
}

/// What is known about the new items that a rule is evaluated on.
#[derive(Clone, Copy)]
pub struct Candidates {
    pub may_be_muted: bool,
    /// The earliest river time.
    pub min_time: i64,
}

/// Ordered so that a conjunction is the minimum of its operands, and a disjunction the maximum.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum MatchOutcome {
    Never,
    Possible,
    Always,
}

impl KnownLabels {
    /// Returns a problem for each term that names no label, or that is a regular expression but looks like a path.
    pub fn check_terms(&self, query: &Query) -> Vec<QueryProblem> {
        match query {
            Query::All(operands) | Query::Any(operands) => {
                operands.iter().flat_map(|operand| self.check_terms(operand)).collect()
            }
            Query::Not(operand) => self.check_terms(operand),
            Query::UrlRegex(regex) => Vec::from_iter(check_path_regex("url", regex.as_str())),
            Query::Label { kind, pattern } => {
                let mut problems = Vec::from_iter(self.check_label(*kind, pattern));
                if let (LabelKind::Folder, LabelPattern::Regex(regex)) = (kind, pattern) {
                    problems.extend(check_path_regex("folder", regex.as_str()));
                }
                problems
            }
            _ => Vec::new(),
        }
    }

    fn check_label(&self, kind: LabelKind, pattern: &LabelPattern) -> Option<QueryProblem> {
        let (field, default_help) = match kind {
            LabelKind::Feed => ("feed", "use an id or a complete title from `riverlet list`"),
            LabelKind::Folder => ("folder", "use a `folder` from feeds.toml"),
            LabelKind::Tag => ("tag", "a rule sees only the tags of the enabled `tag` rules above it"),
            LabelKind::Rule => ("rule", "`rule:` matches only stored items, so a rule cannot use it"),
            LabelKind::Category => return None,
        };
        let labels = self.list_labels(kind);
        if labels.iter().any(|label| pattern.is_match(label)) {
            return None;
        }
        let text = match pattern {
            LabelPattern::Exact(name) => name.clone(),
            LabelPattern::Prefix(prefix) => format!("{prefix}*"),
            LabelPattern::Regex(regex) => format!("/{regex}/"),
        };
        let labels: Vec<&str> = labels.iter().map(String::as_str).collect();
        Some(QueryProblem {
            message: format!("`{field}:{text}` names no {field}"),
            help: suggest_closest(&text, &labels).unwrap_or_else(|| default_help.to_owned()),
            unknown_label: Some(kind),
        })
    }

    /// Returns the folded labels of `kind`.
    fn list_labels(&self, kind: LabelKind) -> Vec<String> {
        let feeds = self.active_feeds.iter().chain(&self.dormant_feeds);
        match kind {
            LabelKind::Tag => self.tags.iter().map(|tag| fold_text(tag)).collect(),
            LabelKind::Rule => self.rule_names.iter().map(|name| fold_text(name)).collect(),
            _ => feeds.flat_map(|feed| list_feed_labels(feed, kind)).collect(),
        }
    }

    /// Returns false if `query` certainly matches no new item of any active feed.
    pub fn can_match_new_item(&self, query: &Query, candidates: Candidates) -> bool {
        let can_match_in = |feed: &FeedLabel| predict_match(query, feed, candidates) != MatchOutcome::Never;
        if self.active_feeds.is_empty() {
            return can_match_in(&FeedLabel::default());
        }
        self.active_feeds.iter().any(can_match_in)
    }
}

/// Returns whether a new item of `feed` matches `query`.
fn predict_match(query: &Query, feed: &FeedLabel, candidates: Candidates) -> MatchOutcome {
    use MatchOutcome::{Always, Never, Possible};
    let predict_operand = |operand: &Query| predict_match(operand, feed, candidates);
    match query {
        Query::All(operands) => operands.iter().map(predict_operand).min().unwrap_or(Always),
        Query::Any(operands) => operands.iter().map(predict_operand).max().unwrap_or(Never),
        Query::Not(operand) => match predict_operand(operand) {
            Never => Always,
            Possible => Possible,
            Always => Never,
        },
        Query::Is(ItemState::Muted | ItemState::Unread) if candidates.may_be_muted => Possible,
        Query::Is(ItemState::Unread) => Always,
        Query::Is(_) => Never,
        Query::Before(day_start) if *day_start <= candidates.min_time => Never,
        Query::After(day_start) if *day_start <= candidates.min_time => Always,
        Query::Label { kind: kind @ (LabelKind::Feed | LabelKind::Folder), pattern } => {
            if list_feed_labels(feed, *kind).iter().any(|label| pattern.is_match(label)) {
                Always
            } else {
                Never
            }
        }
        _ => Possible,
    }
}

/// Returns a problem if `pattern` uses no syntax of regular expressions, so that `/pattern/` was meant as a path.
fn check_path_regex(field: &str, pattern: &str) -> Option<QueryProblem> {
    if !pattern.chars().all(|character| character.is_alphanumeric() || "-_.~%@= ".contains(character)) {
        return None;
    }
    Some(QueryProblem {
        message: format!(
            "`{field}:/{pattern}/` is a regular expression, so it matches `{pattern}` anywhere, as in `/best-{pattern}`"
        ),
        help: format!("write {field}:\"/{pattern}/\" to match only that path segment"),
        unknown_label: None,
    })
}

#[cfg(test)]
mod tests {
    use jiff::tz::TimeZone;

    use super::*;

    fn create_labels() -> KnownLabels {
        let create_feed = |id: &str, folder: &str| FeedLabel {
            id: id.to_owned(),
            title: format!("Café {id}"),
            folders: vec![folder.to_owned()],
            ..FeedLabel::default()
        };
        KnownLabels {
            active_feeds: vec![create_feed("lwn", "Tech/Linux"), create_feed("bbc", "News")],
            dormant_feeds: vec![create_feed("old", "Archive")],
            tags: vec!["Rust".to_owned()],
            rule_names: Vec::new(),
        }
    }

    #[test]
    fn queries_that_cannot_match_a_new_item_are_detected() {
        let candidates = Candidates { may_be_muted: false, min_time: 1_800_000_000 };
        for (text, expected) in [
            ("is:starred", false),
            ("rust is:read", false),
            ("-is:unread", false),
            ("is:muted OR is:starred", false),
            ("feed:lwn feed:bbc", false),
            ("feed:lwn folder:news", false),
            ("feed:old", false),
            ("before:2020-01-01", false),
            ("-after:2020-01-01", false),
            ("is:starred OR rust", true),
            ("-is:starred is:unread -rust", true),
            ("feed:lwn folder:linux before:2099-01-01", true),
        ] {
            let query = Query::parse(text, &TimeZone::UTC).unwrap();
            assert_eq!(create_labels().can_match_new_item(&query, candidates), expected, "{text}");
        }
    }

    #[test]
    fn unknown_labels_and_paths_that_are_regular_expressions_are_detected() {
        for (text, expected_count) in [
            ("feed:\"cafe bbc\" OR feed:lw* OR feed:old folder:tech/linux tag:rust category:any", 0),
            (r#"url:"/shorts/" url:/shorts/1 url:/\/shorts\// url:/\.pdf$/"#, 0),
            ("rust OR -(feed:lwm folder:tec)", 2),
            ("tag:go rule:ads feed:/^x/", 3),
            ("url:/shorts/ -url:/live-blog/ folder:/tech/", 3),
        ] {
            let query = Query::parse(text, &TimeZone::UTC).unwrap();
            assert_eq!(create_labels().check_terms(&query).len(), expected_count, "{text}");
        }
    }
}
