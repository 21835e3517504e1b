//! `rules check`: finds rules and output feeds that are valid but cannot work as written.

use serde::Serialize;

use super::{CommandContext, CommandResult};
use crate::config::value::ValidationError;
use crate::config::{Config, ConfigError, FEEDS_FILE, RULES_FILE};
use crate::domain::query::analysis::{Candidates, KnownLabels, QueryProblem};
use crate::domain::query::{LabelKind, Query};
use crate::domain::rules::{Rule, RuleAction};
use crate::feeds::{Subscription, load_subscriptions};
use crate::project;

/// Each problem is a message with its location and its help.
#[derive(Default, Serialize)]
pub struct RuleCheck {
    #[serde(rename = "rules")]
    pub rule_count: usize,
    /// The problems that certainly stop a rule, or a term of it, from working.
    pub errors: Vec<String>,
    pub warnings: Vec<String>,
}

pub fn check_rules(context: CommandContext<'_>) -> CommandResult<RuleCheck> {
    // The result includes the configuration's warnings, so they are not sent as events.
    let config = Config::load(context.directory)?;
    let subscriptions = load_subscriptions(&config, &project::open_store_read_only(&config)?)?;
    let mut checker = RuleChecker::new(&config, &subscriptions, context.clock.now_seconds());
    for rule in config.rules.definitions.iter().filter(|rule| rule.enabled) {
        checker.check_rule(rule)?;
    }
    checker.check_mirrors();
    Ok(checker.result)
}

struct RuleChecker<'a> {
    config: &'a Config,
    /// The tags are those of the rules that have been checked.
    labels: KnownLabels,
    has_earlier_mute_rule: bool,
    /// False if a feed has never been fetched, and `feeds.toml` does not give its title.
    knows_all_titles: bool,
    now: i64,
    result: RuleCheck,
}

impl<'a> RuleChecker<'a> {
    fn new(config: &'a Config, subscriptions: &[Subscription<'_>], now: i64) -> Self {
        let mut labels = KnownLabels::default();
        let mut knows_all_titles = true;
        for Subscription { feed, .. } in subscriptions {
            if feed.dormant {
                labels.dormant_feeds.push(feed.to_label());
            } else {
                labels.active_feeds.push(feed.to_label());
                knows_all_titles &= feed.title.is_some() || feed.state.last_success.is_some();
            }
        }
        let result = RuleCheck {
            rule_count: config.rules.definitions.len(),
            errors: Vec::new(),
            warnings: config.warnings.clone(),
        };
        Self { config, labels, has_earlier_mute_rule: false, knows_all_titles, now, result }
    }

    /// Must be called in file order.
    fn check_rule(&mut self, rule: &Rule) -> CommandResult<()> {
        let query = Query::parse(&rule.when, &self.config.site.timezone)?;
        let format_problem = |message: &str, help: &str| {
            let error = ValidationError::new(format!("rule `{}`: {message}", rule.name), help);
            ConfigError::at_line(RULES_FILE, rule.line, error).to_string()
        };

        let mut has_unknown_label = false;
        for QueryProblem { message, help, unknown_label } in self.labels.check_terms(&query) {
            has_unknown_label |= unknown_label.is_some();
            match unknown_label {
                None => self.result.warnings.push(format_problem(&message, &help)),
                Some(LabelKind::Feed) if !self.knows_all_titles => {
                    let help = format!("{help} (it may be the title of a feed that has not been fetched)");
                    self.result.warnings.push(format_problem(&message, &help));
                }
                Some(_) => self.result.errors.push(format_problem(&message, &help)),
            }
        }

        let is_alert = rule.action == RuleAction::Alert;
        let new_items = Candidates {
            // A mute, alert or allow rule never acts on an item that an earlier rule has muted.
            may_be_muted: self.has_earlier_mute_rule && matches!(rule.action, RuleAction::Tag(_)),
            // Only a first fetch, which never alerts, stores items with an old river time.
            min_time: if is_alert { self.now } else { i64::MIN },
        };
        if !has_unknown_label && !self.labels.can_match_new_item(&query, new_items) {
            let cause = "a new item is unread, unstarred, dated now, and in one subscribed feed";
            if is_alert {
                let message = "`when` cannot match a new item, so it never alerts";
                self.result.errors.push(format_problem(message, cause));
            } else {
                let message = "`when` cannot match a new item, so only `rules apply` can apply it";
                self.result.warnings.push(format_problem(message, cause));
            }
        }
        if is_alert && self.config.channels.is_empty() {
            let message = "no channel is configured, so its alerts are not sent";
            self.result.warnings.push(format_problem(message, "add [mail] or a [[webhook]] to feeds.toml"));
        }

        match &rule.action {
            RuleAction::Tag(tag) => self.labels.tags.push(tag.clone()),
            RuleAction::Mute => self.has_earlier_mute_rule = true,
            RuleAction::Alert | RuleAction::Allow => {}
        }
        Ok(())
    }

    /// An output feed matches stored items, which may have the tag or the name of any rule.
    fn check_mirrors(&mut self) {
        for rule in &self.config.rules.definitions {
            match &rule.action {
                RuleAction::Tag(tag) => self.labels.tags.push(tag.clone()),
                _ => self.labels.rule_names.push(rule.name.clone()),
            }
        }
        for mirror in &self.config.mirrors {
            for QueryProblem { message, help, .. } in self.labels.check_terms(&mirror.query) {
                let message = format!("{FEEDS_FILE}: mirror `{}`: {message}", mirror.id);
                self.result.warnings.push(ConfigError::new(message, help).to_string());
            }
        }
    }
}
