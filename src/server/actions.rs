//! The actions of the management screens. Each calls the same command as the terminal does.

use anyhow::anyhow;
use base64::Engine;
use base64::engine::general_purpose::STANDARD as BASE64;
use serde::Deserialize;

use crate::commands::add::{AddOptions, add_feed};
use crate::commands::prune::Confirmation;
use crate::commands::repair::ScrapedFeed;
use crate::commands::rules::{RuleSwitch, switch_rule};
use crate::commands::{CommandContext, CommandResult, ErrorKind, edit, release, run, transfer};
use crate::domain::changes::ReleaseMode;
use crate::domain::item::ItemId;
use crate::domain::selectors::Selectors;
use crate::feeds::schedule::FetchScope;
use crate::site::BuildMode;
use crate::update::discovery::DiscoveryMode;

#[derive(Deserialize)]
#[serde(tag = "action", rename_all = "lowercase")]
pub enum Action {
    Add {
        url: String,
    },
    Remove {
        feed: String,
    },
    Pause {
        feed: String,
    },
    Resume {
        feed: String,
    },
    Refresh {
        feed: Option<String>,
    },
    Every {
        feed: String,
        value: String,
    },
    Notify {
        feed: String,
        value: bool,
    },
    Release {
        feed: String,
        #[serde(default)]
        as_seen: bool,
    },
    Discard {
        feed: String,
    },
    Rule {
        name: String,
        enabled: bool,
    },
    Summarize {
        id: Option<ItemId>,
    },
    Import {
        base64: String,
    },
    Selectors {
        feed: String,
        selectors: Selectors,
    },
}

/// Performs `action`, rebuilds the site, and returns the sentence that describes the result.
pub fn perform_action(context: CommandContext<'_>, action: Action) -> CommandResult<String> {
    let set_key = |feed: &str, key, value: &str| {
        edit::set_feed_key(context, feed, key, value, Confirmation::Ask(&|_| false))
    };
    let message = match action {
        Action::Add { url } => {
            // A variable would be expanded and sent to whatever host the URL names.
            if url.contains("${") {
                return Err(anyhow!("a URL with a variable can only be added in the terminal").into());
            }
            let options = AddOptions {
                url,
                id: None,
                title: None,
                folders: Vec::new(),
                mode: DiscoveryMode::FeedOrPage,
            };
            add_feed(context, options)?.to_string()
        }
        Action::Remove { feed } => {
            edit::remove_feed(context, &feed, Confirmation::Ask(&|_| false))?.to_string()
        }
        Action::Pause { feed } => edit::pause_feed(context, &feed)?.to_string(),
        Action::Resume { feed } => edit::resume_feed(context, &feed)?.to_string(),
        Action::Refresh { feed } => {
            run::fetch_feeds(context, feed.as_deref(), FetchScope::AllFeeds)?.to_string()
        }
        Action::Every { feed, value } => set_key(&feed, "every", &value)?.to_string(),
        Action::Notify { feed, value } => set_key(&feed, "notify", &value.to_string())?.to_string(),
        Action::Release { feed, as_seen } => {
            let mode = if as_seen { ReleaseMode::AsRead } else { ReleaseMode::AsUnread };
            release::release_feed(context, &feed, mode)?.to_string()
        }
        Action::Discard { feed } => release::discard_held_items(context, &feed)?.to_string(),
        Action::Rule { name, enabled } => switch_rule(context, RuleSwitch { name, enabled })?.to_string(),
        Action::Summarize { id } => run::summarize_items(context, id)?.to_string(),
        Action::Import { base64 } => transfer::import_opml(context, &BASE64.decode(base64)?)?.to_string(),
        Action::Selectors { feed, selectors } => {
            ScrapedFeed::load(context, &feed)?.save_selectors(context, &selectors)?.to_string()
        }
    };
    // The action has taken effect, so a failed build must not be reported as its failure.
    Ok(match run::build_site(context, BuildMode::Incremental) {
        Ok(_) => message,
        Err(error) if error.kind == ErrorKind::Locked => {
            format!("{message} A run is in progress; the next build shows it.")
        }
        Err(error) => format!("{message} The site was not rebuilt: {error}"),
    })
}
