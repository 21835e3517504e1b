//! What the current rules would change in the stored items.

use anyhow::Result;
use serde::Serialize;

use super::ItemIndex;
use super::search::scan_items;
use super::stories::apply_rule_effects;
use crate::domain::item::{RuleEffects, Sequence};
use crate::domain::query::QuerySubject;
use crate::domain::rules::{RuleEvaluation, RuleStats, Rules};
use crate::store::{ItemDetail, Store};

const MAX_SAMPLES: usize = 5;

/// The items that get one kind of change.
#[derive(Default, Serialize)]
pub struct AffectedItems {
    pub count: usize,
    /// The titles of the most recently stored ones.
    pub samples: Vec<String>,
}

impl AffectedItems {
    fn add_item(&mut self, title: &str) {
        self.count += 1;
        if self.samples.len() < MAX_SAMPLES {
            self.samples.push(title.to_owned());
        }
    }
}

/// An item for which the current rules give other effects than the stored ones.
struct OutdatedItem {
    title: String,
    stored_effects: RuleEffects,
}

/// Returns true if the effects differ at most in the order of their tags.
fn is_equivalent(left: &RuleEffects, right: &RuleEffects) -> bool {
    left.muted == right.muted
        && left.rule == right.rule
        && left.tags.len() == right.tags.len()
        && left.tags.iter().all(|tag| right.tags.contains(tag))
}

struct ItemEvaluation {
    sequence: Sequence,
    evaluation: RuleEvaluation,
    outdated_item: Option<OutdatedItem>,
}

#[derive(Default, Serialize)]
pub struct RuleReview {
    pub tag: AffectedItems,
    pub untag: AffectedItems,
    pub mute: AffectedItems,
    pub restore: AffectedItems,
    /// The items that stay muted or unmuted, but get another deciding rule, or none.
    pub reassign: AffectedItems,
    #[serde(skip)]
    new_effects: Vec<(Sequence, RuleEffects)>,
    /// One element for each rule.
    #[serde(skip)]
    pub stats: Vec<RuleStats>,
}

impl RuleReview {
    /// Evaluates `rules` on every stored item. It changes nothing.
    pub fn evaluate_all_items(rules: &Rules, store: &Store, index: &ItemIndex) -> Result<Self> {
        let evaluations = scan_items(store, index.items.clone(), ItemDetail::Full, |item| {
            let subject =
                QuerySubject { muted: false, ..index.create_header_subject(&item.to_header(), &item.post) };
            let evaluation = rules.evaluate_rules(subject);
            if !is_equivalent(&evaluation.effects, &item.rule_effects) {
                let title = item.post.entry.title;
                let outdated_item = OutdatedItem { title, stored_effects: item.rule_effects };
                Some(ItemEvaluation {
                    sequence: item.sequence,
                    evaluation,
                    outdated_item: Some(outdated_item),
                })
            } else if evaluation.matched_indexes.is_empty() {
                None
            } else {
                Some(ItemEvaluation { sequence: item.sequence, evaluation, outdated_item: None })
            }
        })?;

        let mut review = Self::default();
        for rule in &rules.definitions {
            // The count of alerts that exceeded the cap does not depend on the stored items, so it carries over.
            review
                .stats
                .push(RuleStats { over_cap: store.get_rule_stats(rule)?.over_cap, ..RuleStats::default() });
        }
        let sent_alerts = store.list_sent_alerts()?;
        for ItemEvaluation { sequence, evaluation, outdated_item } in evaluations.into_iter().rev() {
            rules.add_to_stats(&evaluation, &mut review.stats);
            for &rule_index in &evaluation.matched_indexes {
                if sent_alerts.get(&sequence) == Some(&rules.definitions[rule_index].name) {
                    review.stats[rule_index].sent += 1;
                }
            }
            if let Some(item) = outdated_item {
                review.add_change(sequence, &item, evaluation.effects);
            }
        }
        Ok(review)
    }

    fn add_change(&mut self, sequence: Sequence, item: &OutdatedItem, effects: RuleEffects) {
        let stored = &item.stored_effects;
        if effects.tags.iter().any(|tag| !stored.tags.contains(tag)) {
            self.tag.add_item(&item.title);
        }
        if stored.tags.iter().any(|tag| !effects.tags.contains(tag)) {
            self.untag.add_item(&item.title);
        }
        if effects.muted && !stored.muted {
            self.mute.add_item(&item.title);
        }
        if stored.muted && !effects.muted {
            self.restore.add_item(&item.title);
        }
        if effects.muted == stored.muted && effects.rule != stored.rule {
            self.reassign.add_item(&item.title);
        }
        self.new_effects.push((sequence, effects));
    }

    pub fn count_changed_items(&self) -> usize {
        self.new_effects.len()
    }

    /// Stores the new effects and rule counts. It queues no alert.
    pub fn apply_changes(&self, rules: &Rules, store: &Store) -> Result<()> {
        store.in_transaction(|| {
            for (sequence, effects) in &self.new_effects {
                apply_rule_effects(store, *sequence, effects)?;
            }
            for (rule, stats) in rules.definitions.iter().zip(&self.stats) {
                store.set_rule_stats(rule, stats)?;
            }
            Ok(())
        })
    }
}
