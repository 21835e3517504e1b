//! `rules report`, `apply`, `enable` and `disable`.

use anyhow::Result;
use serde::Serialize;

use super::{CommandContext, CommandResult};
use crate::config::Config;
use crate::config::edit::ConfigEditor;
use crate::domain::marks::AlertSource;
use crate::domain::rules::RuleReport;
use crate::feeds::load_subscriptions;
use crate::items::ItemIndex;
use crate::items::marks::end_silence;
use crate::items::rules::RuleReview;
use crate::project::{self, LockedProject};
use crate::store::Store;

#[derive(Serialize)]
pub struct RuleApplication {
    #[serde(flatten)]
    pub review: RuleReview,
    /// False for a preview.
    pub applied: bool,
}

#[derive(Serialize)]
pub struct RuleSwitch {
    pub name: String,
    pub enabled: bool,
}

fn review_rules(config: &Config, store: &Store) -> Result<RuleReview> {
    let index = ItemIndex::load(store, &load_subscriptions(config, store)?)?;
    RuleReview::evaluate_all_items(&config.rules, store, &index)
}

/// Counts each rule's matches in the stored items.
pub fn report_rules(context: CommandContext<'_>) -> CommandResult<Vec<RuleReport>> {
    let config = context.load_config()?;
    let store = project::open_store_read_only(&config)?;
    let marks = store.load_marks()?;
    let mut reports = Vec::new();
    for (rule, stats) in config.rules.definitions.iter().zip(review_rules(&config, &store)?.stats) {
        let mut report = RuleReport::new(rule, stats);
        if rule.enabled && marks.is_silenced(AlertSource::Rule(&rule.name)) {
            report.remark = Some("silenced on a device; `rules enable` ends that".to_owned());
        }
        reports.push(report);
    }
    Ok(reports)
}

/// Returns what [`apply_rules`] would change.
pub fn preview_rules(context: CommandContext<'_>) -> CommandResult<RuleApplication> {
    let config = context.load_config()?;
    Ok(RuleApplication {
        review: review_rules(&config, &project::open_store_read_only(&config)?)?,
        applied: false,
    })
}

/// Applies the current rules to the stored items. It queues no alert.
pub fn apply_rules(context: CommandContext<'_>) -> CommandResult<RuleApplication> {
    let config = context.load_config()?;
    let project = LockedProject::open_or_create(&config)?;
    let review = review_rules(&config, &project.store)?;
    review.apply_changes(&config.rules, &project.store)?;
    Ok(RuleApplication { review, applied: true })
}

/// Sets a rule's `enabled` key. Enabling also ends a silence that a device set.
pub fn switch_rule(context: CommandContext<'_>, switch: RuleSwitch) -> CommandResult<RuleSwitch> {
    let config = context.load_config()?;
    let name = &switch.name;
    let mut editor = ConfigEditor::load_files(&config)?;
    editor.set_rule_key(name, "enabled", Some(switch.enabled.into()))?;
    editor.save_files()?;
    if switch.enabled {
        end_silence(
            &project::open_store_without_lock(&config)?,
            AlertSource::Rule(name),
            context.clock.now_millis(),
        )?;
    }
    Ok(switch)
}
