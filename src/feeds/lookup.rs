//! Finds the feed that a command line names.

use super::Subscription;
use crate::config::ConfigError;
use crate::domain::feed::Feed;
use crate::domain::tokenizer::{fold_text, to_spaced_terms};
use crate::util::suggest::suggest_closest;

/// How well a name matches a feed, best first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum NameMatch {
    ExactId,
    FoldedId,
    WholeTitle,
    WordsOfTitle,
    PartOfTitle,
}

pub fn match_name(feed: &Feed, name: &str) -> Option<NameMatch> {
    let folded_name = fold_text(name.trim());
    let folded_title = fold_text(feed.display_title());
    if feed.id == name {
        Some(NameMatch::ExactId)
    } else if fold_text(&feed.id) == folded_name {
        Some(NameMatch::FoldedId)
    } else if folded_title == folded_name {
        Some(NameMatch::WholeTitle)
    } else if folded_name.is_empty() || !folded_title.contains(&folded_name) {
        None
    } else if has_words(feed.display_title(), name) {
        Some(NameMatch::WordsOfTitle)
    } else {
        Some(NameMatch::PartOfTitle)
    }
}

/// Returns true if `title` has the words of `name`. A single letter, such as the `s` of `Ada's`, is not enough.
fn has_words(title: &str, name: &str) -> bool {
    let words = to_spaced_terms(name);
    words.trim().chars().count() > 1 && to_spaced_terms(title).contains(&words)
}

/// Returns the feed whose id is `name`, or else the only one whose title contains it.
pub fn find_subscription<'list, 'config>(
    subscriptions: &'list [Subscription<'config>],
    name: &str,
) -> Result<&'list Subscription<'config>, ConfigError> {
    // All partial matches rank equally, so that `name` must occur in exactly one title.
    let rank_match = |candidate: &Subscription<'_>| {
        match_name(&candidate.feed, name).map(|name_match| name_match.min(NameMatch::WordsOfTitle))
    };
    let Some(best_match) = subscriptions.iter().filter_map(rank_match).min() else {
        let ids: Vec<&str> = subscriptions.iter().map(|candidate| candidate.feed.id.as_str()).collect();
        let help = suggest_closest(name, &ids).unwrap_or_else(|| "`riverlet list` shows the ids".to_owned());
        return Err(ConfigError::new(format!("no feed is called `{name}`"), help));
    };
    let matches: Vec<_> =
        subscriptions.iter().filter(|candidate| rank_match(candidate) == Some(best_match)).collect();
    if let [subscription] = matches[..] {
        return Ok(subscription);
    }
    let ids: Vec<&str> = matches.iter().map(|candidate| candidate.feed.id.as_str()).collect();
    Err(ConfigError::new(
        format!("`{name}` matches several feeds"),
        format!("use one id of: {}", ids.join(", ")),
    ))
}
