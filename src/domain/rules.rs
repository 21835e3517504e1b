//! Evaluates the user's rules for an item, and counts their matches.

use serde::Serialize;

use super::item::RuleEffects;
use super::query::{Matcher, Query, QuerySubject};

#[derive(Clone, Debug, PartialEq)]
pub enum RuleAction {
    Tag(String),
    Mute,
    Alert,
    Allow,
}

impl RuleAction {
    pub fn as_str(&self) -> &'static str {
        match self {
            Self::Tag(_) => "tag",
            Self::Mute => "mute",
            Self::Alert => "alert",
            Self::Allow => "allow",
        }
    }
}

#[derive(Clone, Debug)]
pub struct Rule {
    pub name: String,
    /// The text of the query.
    pub when: String,
    pub action: RuleAction,
    pub enabled: bool,
    /// The channels that receive its alerts; empty means all channels.
    pub channels: Vec<String>,
    /// The line number in `rules.toml`.
    pub line: usize,
}

pub struct Rules {
    /// In file order.
    pub definitions: Vec<Rule>,
    matcher: Matcher,
}

#[derive(Clone, Debug, Default)]
pub struct RuleEvaluation {
    pub effects: RuleEffects,
    /// The indexes of all rules that matched.
    pub matched_indexes: Vec<usize>,
    /// The index of the first mute, alert or allow rule that matched.
    pub deciding_index: Option<usize>,
}

impl Rules {
    pub fn new(rules: Vec<(Rule, Query)>) -> Result<Self, aho_corasick::BuildError> {
        let (rules, queries): (Vec<_>, Vec<_>) = rules.into_iter().unzip();
        Ok(Self { definitions: rules, matcher: Matcher::new(queries)? })
    }

    pub fn find_by_name(&self, name: &str) -> Option<&Rule> {
        self.definitions.iter().find(|rule| rule.name == name)
    }

    /// Evaluates the enabled rules in file order. Tags accumulate, and the first mute, alert or allow rule
    /// decides.
    pub fn evaluate_rules(&self, subject: QuerySubject<'_>) -> RuleEvaluation {
        let mut item_matcher = self.matcher.for_item(subject);
        let mut evaluation = RuleEvaluation::default();
        for (rule_index, rule) in self.definitions.iter().enumerate() {
            if !rule.enabled || !item_matcher.matches(rule_index) {
                continue;
            }
            evaluation.matched_indexes.push(rule_index);
            if let RuleAction::Tag(tag) = &rule.action {
                item_matcher.add_tag(tag);
            } else if evaluation.deciding_index.is_none() {
                evaluation.deciding_index = Some(rule_index);
                evaluation.effects.rule = Some(rule.name.clone());
                evaluation.effects.muted = rule.action == RuleAction::Mute;
                item_matcher.subject.muted = evaluation.effects.muted;
            }
        }
        evaluation.effects.tags = item_matcher.subject.tags;
        evaluation
    }

    /// Adds `evaluation` to `stats_by_rule`, which has one element for each rule.
    pub fn add_to_stats(&self, evaluation: &RuleEvaluation, stats_by_rule: &mut [RuleStats]) {
        for &rule_index in &evaluation.matched_indexes {
            let stats = &mut stats_by_rule[rule_index];
            stats.matched += 1;
            let is_tag_rule = matches!(self.definitions[rule_index].action, RuleAction::Tag(_));
            if let Some(deciding_index) = evaluation.deciding_index
                && deciding_index != rule_index
                && !is_tag_rule
            {
                stats.overruled_by.get_or_insert_with(|| self.definitions[deciding_index].name.clone());
            } else {
                stats.applied += 1;
            }
        }
    }
}

/// The match counts of one rule.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct RuleStats {
    pub matched: u32,
    /// The number of matches for which no earlier rule had decided.
    #[serde(skip)]
    pub applied: u32,
    /// The number of items whose alert was delivered to at least one channel.
    #[serde(skip)]
    pub sent: u32,
    /// The name of an earlier rule that decided an item which this rule matched.
    pub overruled_by: Option<String>,
    /// The number of items that `alerts.max` excluded from a message.
    pub over_cap: u32,
}

impl RuleStats {
    pub fn combine_with(self, other: Self) -> Self {
        Self {
            matched: self.matched + other.matched,
            applied: self.applied + other.applied,
            sent: self.sent + other.sent,
            overruled_by: self.overruled_by.or(other.overruled_by),
            over_cap: self.over_cap + other.over_cap,
        }
    }
}

/// What became of an alert that a rule queued.
#[derive(Clone, Copy)]
pub enum AlertOutcome {
    Sent,
    OverCap,
}

/// One row of `rules report` and of the site's rules page.
#[derive(Debug, Serialize)]
pub struct RuleReport {
    pub name: String,
    pub when: String,
    pub action: &'static str,
    pub enabled: bool,
    #[serde(flatten)]
    pub stats: RuleStats,
    /// The number of matches that took effect. For an alert rule, those are the alerts that were sent.
    pub acted: u32,
    /// Why the rule needs attention; `None` if it does not.
    pub remark: Option<String>,
}

impl RuleReport {
    pub fn new(rule: &Rule, stats: RuleStats) -> Self {
        Self {
            name: rule.name.clone(),
            when: rule.when.clone(),
            action: rule.action.as_str(),
            enabled: rule.enabled,
            acted: if rule.action == RuleAction::Alert { stats.sent } else { stats.applied },
            remark: create_remark(rule, &stats),
            stats,
        }
    }
}

fn create_remark(rule: &Rule, stats: &RuleStats) -> Option<String> {
    if !rule.enabled {
        Some("disabled".to_owned())
    } else if stats.matched == 0 {
        Some("never matched".to_owned())
    } else if let Some(earlier_rule) = &stats.overruled_by
        && stats.applied == 0
    {
        Some(format!("shadowed by {earlier_rule}"))
    } else if stats.over_cap > 0 {
        Some(format!("hit the alert cap: {} left out", stats.over_cap))
    } else {
        None
    }
}
