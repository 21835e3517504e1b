//! The `[mail]` and `[[webhook]]` tables.

use lettre::message::Mailbox;
use url::Url;
use xxhash_rust::xxh3::xxh3_64;

use super::env::ExpandedValue;
use super::error::{ConfigError, ValidationError};
use super::table::Table;
use super::value;
use crate::util::suggest::suggest_choices;

pub struct Channel {
    /// Identifies the channel in the `channel` key and its message queue in the database.
    pub name: String,
    pub destination: Destination,
}

pub enum Destination {
    Mail(MailConfig),
    Webhook { kind: WebhookKind, url: ExpandedValue },
}

pub struct MailConfig {
    pub smtp: ExpandedValue,
    pub from: ExpandedValue,
    pub to: Vec<ExpandedValue>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum WebhookKind {
    Json,
    Slack,
    Discord,
    Ntfy,
}

impl WebhookKind {
    /// Returns the `kind` key of a `[[webhook]]` table.
    fn parse(table: &Table<'_>) -> Result<Self, ConfigError> {
        let choices = [Self::Json, Self::Slack, Self::Discord, Self::Ntfy].map(|kind| (kind.as_str(), kind));
        Ok(table.get_optional("kind", |field| value::parse_choice(field, &choices))?.unwrap_or(Self::Json))
    }

    fn as_str(self) -> &'static str {
        match self {
            Self::Json => "json",
            Self::Slack => "slack",
            Self::Discord => "discord",
            Self::Ntfy => "ntfy",
        }
    }
}

impl Channel {
    /// Returns the mail channel, if any, followed by the webhooks in file order.
    pub(super) fn parse_all(root: &Table<'_>) -> Result<Vec<Self>, ConfigError> {
        let mut channels = Vec::new();
        let mail_table = root.get_table("mail", &["smtp", "from", "to"])?;
        if mail_table.is_present() {
            let destination = Destination::Mail(MailConfig::parse(&mail_table)?);
            channels.push(Self { name: "mail".to_owned(), destination });
        }

        let webhook_tables = root.get_table_array("webhook", &["url", "kind", "name"])?;
        let kinds = webhook_tables.iter().map(WebhookKind::parse).collect::<Result<Vec<_>, _>>()?;
        for (table, &kind) in webhook_tables.iter().zip(&kinds) {
            let url = table.get_expanded_url("url")?;
            let name = table
                .get_optional("name", value::parse_line)?
                .unwrap_or_else(|| derive_webhook_name(kind, &url.template, &kinds));
            if channels.iter().any(|channel| channel.name == name) {
                let message = format!("two channels are named `{name}`");
                return Err(table.create_error("name", message, "give each its own name"));
            }
            channels.push(Self { name, destination: Destination::Webhook { kind, url } });
        }
        Ok(channels)
    }
}

/// Returns the name of `kind`, followed by a hash of `url_template` if several webhooks have that kind.
///
/// With an index in place of the hash, removing one webhook would pass its queued messages to another.
fn derive_webhook_name(kind: WebhookKind, url_template: &str, all_kinds: &[WebhookKind]) -> String {
    if all_kinds.iter().filter(|&&other_kind| other_kind == kind).count() > 1 {
        format!("{}-{:04x}", kind.as_str(), xxh3_64(url_template.as_bytes()) >> 48)
    } else {
        kind.as_str().to_owned()
    }
}

/// Returns the names in the `channel` key of a feed or rule. An empty list selects all channels.
pub fn parse_channel_names(table: &Table<'_>, channels: &[Channel]) -> Result<Vec<String>, ConfigError> {
    let known_names: Vec<&str> = channels.iter().map(|channel| channel.name.as_str()).collect();
    let names = table.get_optional("channel", value::parse_string_list)?.unwrap_or_default();
    if let Some(name) = names.iter().find(|name| !known_names.contains(&name.as_str())) {
        let message = format!("no channel is named `{name}`");
        return Err(table.create_error("channel", message, suggest_choices(name, &known_names)));
    }
    Ok(names)
}

impl MailConfig {
    fn parse(table: &Table<'_>) -> Result<Self, ConfigError> {
        let expand_mailbox =
            |key, template| table.expand_template(key, template, |mailbox| validate_mailbox(key, mailbox));
        let smtp_template = table.get_required("smtp", value::parse_string)?;
        let smtp = table.expand_template("smtp", smtp_template, validate_smtp_url)?;
        let recipients = table.get_required("to", value::parse_string_list)?;
        Ok(Self {
            smtp,
            from: expand_mailbox("from", table.get_required("from", value::parse_string)?)?,
            to: recipients
                .into_iter()
                .map(|template| expand_mailbox("to", template))
                .collect::<Result<_, _>>()?,
        })
    }
}

fn validate_mailbox(key: &str, text: &str) -> Result<(), ValidationError> {
    if text.parse::<Mailbox>().is_err() {
        return Err(ValidationError::new(
            format!("`{key}` is not a mail address"),
            "write it like \"me@example.org\", and several as a list",
        ));
    }
    Ok(())
}

/// A fragment is rejected because it results from an unescaped `#` in the password.
fn validate_smtp_url(text: &str) -> Result<(), ValidationError> {
    match Url::parse(text) {
        Ok(url) if matches!(url.scheme(), "smtp" | "smtps") && url.has_host() && url.fragment().is_none() => {
            Ok(())
        }
        _ => Err(ValidationError::new(
            "`smtp` is not an SMTP URL",
            "write it like smtps://user:password@host, with @ # / and ? in the password percent-encoded",
        )),
    }
}
