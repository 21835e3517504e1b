//! The `[[rule]]` tables of `rules.toml`.

use jiff::tz::TimeZone;

use super::channel::{Channel, parse_channel_names};
use super::error::ConfigError;
use super::file::TomlFile;
use super::table::Table;
use super::value;
use crate::domain::query::Query;
use crate::domain::rules::{Rule, RuleAction, Rules};

const RULE_KEYS: &[&str] = &["name", "when", "action", "tag", "enabled", "channel"];

#[derive(Clone, Copy)]
enum ActionKind {
    Tag,
    Mute,
    Alert,
    Allow,
}

const ACTION_KINDS: [(&str, ActionKind); 4] = [
    ("tag", ActionKind::Tag),
    ("mute", ActionKind::Mute),
    ("alert", ActionKind::Alert),
    ("allow", ActionKind::Allow),
];

/// The `when` key of a rule or mirror.
pub struct Condition {
    pub text: String,
    pub query: Query,
}

impl Condition {
    pub fn parse(table: &Table<'_>, timezone: &TimeZone) -> Result<Self, ConfigError> {
        let text = table.get_required("when", value::parse_line)?;
        let query = Query::parse(&text, timezone)
            .map_err(|error| table.create_error("when", error.message, error.help))?;
        Ok(Self { text, query })
    }
}

pub fn parse_rules(
    file: &TomlFile<'_>,
    timezone: &TimeZone,
    channels: &[Channel],
) -> Result<Rules, ConfigError> {
    let mut rules: Vec<(Rule, Query)> = Vec::new();
    for table in Table::from_file(file, &["rule"])?.get_table_array("rule", RULE_KEYS)? {
        let name = table.get_required("name", value::parse_line)?;
        if let Some((duplicate, _)) = rules.iter().find(|(rule, _)| rule.name == name) {
            let message = format!("the rule on line {} is also named `{name}`", duplicate.line);
            return Err(table.create_error("name", message, "give each rule its own name"));
        }
        let condition = Condition::parse(&table, timezone)?;
        let rule = Rule {
            action: parse_action(&table)?,
            enabled: table.get_optional("enabled", value::parse_bool)?.unwrap_or(true),
            channels: parse_channel_names(&table, channels)?,
            line: table.get_line_number(),
            name,
            when: condition.text,
        };
        rules.push((rule, condition.query));
    }
    Rules::new(rules).map_err(|error| {
        ConfigError::new(
            format!("the rules are too large: {error}"),
            "use fewer words in their `when` queries",
        )
    })
}

fn parse_action(table: &Table<'_>) -> Result<RuleAction, ConfigError> {
    let action = match table.get_required("action", |field| value::parse_choice(field, &ACTION_KINDS))? {
        ActionKind::Tag => return Ok(RuleAction::Tag(table.get_required("tag", value::parse_line)?)),
        ActionKind::Mute => RuleAction::Mute,
        ActionKind::Alert => RuleAction::Alert,
        ActionKind::Allow => RuleAction::Allow,
    };
    if table.get_optional("tag", value::parse_line)?.is_some() {
        let message = "`tag` is allowed only in a rule with action = \"tag\"";
        return Err(table.create_error("tag", message, "write a second rule for the tag"));
    }
    Ok(action)
}
