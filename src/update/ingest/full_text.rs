//! Stores the full text of an item.

use anyhow::Result;
use tracing::debug;

use super::Ingester;
use crate::domain::entry::Entry;
use crate::domain::item::{FeedLabel, Item, Post};
use crate::domain::query::QuerySubject;
use crate::domain::revisions::is_stale_article;
use crate::items::stories::apply_rule_effects;
use crate::store::{EnrichmentJob, SearchIndexEffect};

impl Ingester<'_> {
    /// Replaces the item's content with `article`, unless that is no longer. The rules are evaluated again, except
    /// for an item that was stored before `full_text` was turned on.
    pub fn apply_full_text(
        &self,
        mut item: Item,
        label: &FeedLabel,
        article: Entry,
        job: EnrichmentJob,
    ) -> Result<()> {
        let feed_entry = &item.post.entry;
        let entry = Entry {
            content: article.content,
            author: feed_entry.author.clone().or(article.author),
            image: feed_entry.image.clone().or(article.image),
            ..feed_entry.clone()
        };
        let post = Post { untitled: item.post.untitled, ..Post::from_entry(entry) };
        // A paywall or a consent page has less text than the feed had.
        if post.word_count <= item.post.word_count {
            debug!(id = %item.id, "full text is discarded: it is no longer than the feed's text");
            return Ok(());
        }

        if item.revisions.last().is_some_and(|revision| is_stale_article(&post, &revision.post, &item.post)) {
            debug!(id = %item.id, "full text is discarded: the page is unchanged, and lacks the feed's edit");
            return Ok(());
        }

        let feed_post = std::mem::replace(&mut item.post, post);
        if !self.store.has_backfill_job(item.sequence)? {
            self.reevaluate_rules(&mut item, &feed_post, label, job)?;
        }
        item.feed_content = Some(feed_post.entry.content);
        item.revised_at = Some(self.now);
        debug!(id = %item.id, muted = item.rule_effects.muted, rule = item.rule_effects.rule, "full text is stored");
        self.store.update_item(&item, SearchIndexEffect::Outdated)
    }

    /// Applies the rules to the full text in `item.post`. `feed_post` is the post that it replaced.
    fn reevaluate_rules(
        &self,
        item: &mut Item,
        feed_post: &Post,
        label: &FeedLabel,
        job: EnrichmentJob,
    ) -> Result<()> {
        let rules = &self.config.rules;
        let earlier_evaluation =
            rules.evaluate_rules(QuerySubject::without_marks(feed_post, None, label, item.time));
        let mut evaluation =
            rules.evaluate_rules(QuerySubject::without_marks(&item.post, None, label, item.time));
        item.rule_effects = evaluation.effects.clone();
        apply_rule_effects(self.store, item.sequence, &item.rule_effects)?;
        if item.rule_effects.muted {
            item.story = None;
        } else if job.may_alert
            && !self.has_story_alerted(Some(item.sequence))?
            && let Some(alert) = self.choose_alert(&evaluation)?
        {
            item.alerted = true;
            self.enqueue_alert(item.sequence, &alert)?;
        }

        // The rules that matched the feed's text were counted when the item was stored.
        evaluation
            .matched_indexes
            .retain(|rule_index| !earlier_evaluation.matched_indexes.contains(rule_index));
        let mut rule_stats = self.create_empty_stats();
        rules.add_to_stats(&evaluation, &mut rule_stats);
        self.add_rule_stats(rule_stats)
    }
}
