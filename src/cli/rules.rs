//! `rules check`, `report`, `apply`, `disable` and `enable`.

use clap::Subcommand;

use super::CliContext;
use super::format::format_table;
use crate::commands::CommandResult;
use crate::commands::rule_check::{self, RuleCheck};
use crate::commands::rules::{self, RuleApplication, RuleSwitch};
use crate::config::ConfigError;
use crate::domain::rules::RuleReport;
use crate::util::text::format_count;

#[derive(Subcommand)]
pub enum RulesCommand {
    /// Validate rules.toml, and find rules that cannot match or cannot alert
    Check,
    /// Count each rule's matches in the archive, and point out idle, shadowed and noisy rules
    Report,
    /// Show what the rules would change in the archive
    Apply {
        /// Make the changes; they never alert
        #[arg(long)]
        yes: bool,
    },
    /// Switch a rule off
    Disable { name: String },
    /// Switch a rule on
    Enable { name: String },
}

pub fn run_subcommand(cli: &CliContext<'_>, subcommand: RulesCommand) -> CommandResult<()> {
    let CliContext { command: context, terminal, .. } = *cli;
    match subcommand {
        RulesCommand::Check => check_rules(cli),
        RulesCommand::Report => {
            let reports = rules::report_rules(context)?;
            terminal.print_output(&reports, &format_reports(&reports))
        }
        RulesCommand::Apply { yes } => {
            let application = if yes { rules::apply_rules(context)? } else { rules::preview_rules(context)? };
            terminal.print_output(&application, &format_application(&application))
        }
        RulesCommand::Disable { name } => {
            terminal.print_report(&rules::switch_rule(context, RuleSwitch { name, enabled: false })?)
        }
        RulesCommand::Enable { name } => {
            terminal.print_report(&rules::switch_rule(context, RuleSwitch { name, enabled: true })?)
        }
    }
}

fn check_rules(cli: &CliContext<'_>) -> CommandResult<()> {
    let check = rule_check::check_rules(cli.command)?;
    let RuleCheck { rule_count, errors, warnings } = &check;
    for warning in warnings {
        cli.terminal.print_warning(warning);
    }
    for error in errors {
        cli.terminal.print_error(error);
    }
    let mut counts = vec![format_count(rule_count, "rule")];
    for (problems, noun) in [(errors, "error"), (warnings, "warning")] {
        if !problems.is_empty() {
            counts.push(format_count(problems.len(), noun));
        }
    }
    if errors.is_empty() && warnings.is_empty() {
        counts.push("no errors".to_owned());
    }
    cli.terminal.print_outcome(&check, format!("{}.", counts.join(", ")))?;
    if !errors.is_empty() {
        let help = "correct or disable them; `run` works meanwhile";
        return Err(ConfigError::new("some rules cannot work as written", help).into());
    }
    Ok(())
}

fn format_reports(reports: &[RuleReport]) -> Vec<String> {
    let mut rows = vec![["RULE", "ACTION", "MATCHED", "ACTED", ""].map(str::to_owned)];
    for report in reports {
        rows.push([
            report.name.clone(),
            report.action.to_owned(),
            report.stats.matched.to_string(),
            report.acted.to_string(),
            report.remark.clone().unwrap_or_default(),
        ]);
    }
    format_table(&rows)
}

fn format_application(RuleApplication { review, applied }: &RuleApplication) -> Vec<String> {
    let mut lines = Vec::new();
    let mut change_count = 0;
    for (verb, items) in [
        ("Tag", &review.tag),
        ("Untag", &review.untag),
        ("Mute", &review.mute),
        ("Restore", &review.restore),
        ("Change the deciding rule of", &review.reassign),
    ] {
        if items.count > 0 {
            change_count += items.count;
            lines.push(format!("{verb} {}:", format_count(items.count, "item")));
            lines.extend(items.samples.iter().map(|title| format!("  {title}")));
        }
    }
    if change_count > review.count_changed_items() {
        let item_count = format_count(review.count_changed_items(), "item");
        lines.push(format!("That is {change_count} changes to {item_count}."));
    }
    lines.push(match review.count_changed_items() {
        0 => "The archive agrees with the rules already.".to_owned(),
        count if *applied => format!("Changed {}; the next build shows it.", format_count(count, "item")),
        count => format!("Nothing was changed. Add --yes to change {}.", format_count(count, "item")),
    });
    lines
}
