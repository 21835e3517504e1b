//! `repair`: inspecting a scraped page's snapshots, and saving new selectors.

use anyhow::Context;
use jiff::Timestamp;
use serde::Serialize;

use super::run::Runner;
use super::{CommandContext, CommandResult};
use crate::config::edit::ConfigEditor;
use crate::config::{Config, ConfigError};
use crate::domain::feed::Feed;
use crate::domain::item::Post;
use crate::domain::link::canonicalize_url;
use crate::domain::redactor::Redactor;
use crate::domain::selectors::Selectors;
use crate::feeds::schedule::FetchScope;
use crate::feeds::{Subscription, find_subscription, load_subscriptions};
use crate::http::HTML_UTF8_CONTENT_TYPE;
use crate::parser::scrape;
use crate::project::{self, LockedProject};
use crate::store::{PageSnapshot, Store};
use crate::update::FetchReport;
use crate::update::redact::redact_entry;
use crate::update::register::register_subscriptions;
use crate::util::time::to_timestamp;

#[derive(Serialize)]
pub struct RepairOverview {
    title: String,
    url: String,
    /// Why the page is held, if it is.
    reason: Option<String>,
    proposal: Option<Selectors>,
    selectors: Selectors,
    /// Newest first.
    snapshots: Vec<SnapshotSummary>,
}

#[derive(Serialize)]
struct SnapshotSummary {
    time: Timestamp,
    good: bool,
}

#[derive(Serialize)]
pub struct PreviewItem {
    title: String,
    url: Option<String>,
    published: Option<Timestamp>,
    author: Option<String>,
    excerpt: String,
    /// The feed has an item with this URL.
    known: bool,
}

pub struct RepairReport {
    pub id: String,
    pub fetch: FetchReport,
}

/// A feed that has `[feed.scrape]`. A `snapshot_index` of 0 is its newest snapshot.
pub struct ScrapedFeed {
    config: Config,
    store: Store,
    pub feed: Feed,
    selectors: Selectors,
    redactor: Redactor,
}

impl ScrapedFeed {
    /// Fails if the feed that `feed_name` matches is not a scraped page.
    pub fn load(context: CommandContext<'_>, feed_name: &str) -> CommandResult<Self> {
        let config = context.load_config()?;
        let store = project::open_store_read_only(&config)?;
        let Subscription { feed, settings } =
            find_subscription(&load_subscriptions(&config, &store)?, feed_name)?.clone();
        if let Some(settings) = settings
            && let Some(scrape) = &settings.scrape
        {
            Ok(Self {
                feed,
                selectors: scrape.selectors.clone(),
                redactor: settings.secrets.declared_tokens.clone(),
                config,
                store,
            })
        } else {
            let message = format!("`{}` is not a scraped page", feed.id);
            Err(ConfigError::new(message, "only a feed with [feed.scrape] has selectors").into())
        }
    }

    pub fn get_overview(self) -> CommandResult<RepairOverview> {
        let snapshots = self.store.list_snapshots(self.feed.number)?;
        let summarize = |snapshot: &PageSnapshot| SnapshotSummary {
            time: to_timestamp(snapshot.time),
            good: snapshot.is_good,
        };
        Ok(RepairOverview {
            title: self.feed.display_title().to_owned(),
            url: self.feed.url,
            reason: self.feed.state.history.hold_reason,
            proposal: self.feed.state.proposed_selectors,
            selectors: self.selectors,
            snapshots: snapshots.iter().map(summarize).collect(),
        })
    }

    fn load_snapshot(&self, snapshot_index: usize) -> CommandResult<PageSnapshot> {
        let snapshot = self.store.list_snapshots(self.feed.number)?.into_iter().nth(snapshot_index);
        Ok(snapshot.context("there is no such snapshot; fetch the feed first")?)
    }

    /// Returns a snapshot as HTML that runs no script, loads nothing and has no declared token.
    pub fn render_snapshot(&self, snapshot_index: usize) -> CommandResult<String> {
        let PageSnapshot { html, url, .. } = self.load_snapshot(snapshot_index)?;
        Ok(self.redactor.redact_text(scrape::to_inert_html(
            html.as_bytes(),
            Some(HTML_UTF8_CONTENT_TYPE),
            &url,
        )))
    }

    /// Returns candidate selectors for `field`, given the element that the user clicked.
    pub fn pick_selectors(
        &self,
        snapshot_index: usize,
        element_index: usize,
        field: &str,
        selectors: &Selectors,
    ) -> CommandResult<Vec<String>> {
        let html = self.load_snapshot(snapshot_index)?.html;
        Ok(scrape::pick_selectors(
            html.as_bytes(),
            Some(HTML_UTF8_CONTENT_TYPE),
            element_index,
            field,
            selectors,
        ))
    }

    /// Returns the items that `selectors` find in a snapshot.
    pub fn preview_items(
        &self,
        snapshot_index: usize,
        selectors: &Selectors,
    ) -> CommandResult<Vec<PreviewItem>> {
        let PageSnapshot { html, url, time, .. } = self.load_snapshot(snapshot_index)?;
        let page =
            scrape::scrape_page(html.as_bytes(), Some(HTML_UTF8_CONTENT_TYPE), Some(&url), selectors, time)?;
        let latest_links = self.store.list_latest_links(self.feed.number)?;
        let known_urls: Vec<String> =
            latest_links.iter().filter_map(|link| link.url.as_deref().map(canonicalize_url)).collect();

        let mut items = Vec::new();
        for mut entry in page.document.entries.into_iter().filter_map(|listed| listed.entry) {
            redact_entry(&self.redactor, &mut entry);
            let Post { entry, excerpt, .. } = Post::from_entry(entry);
            items.push(PreviewItem {
                known: entry.url.as_ref().is_some_and(|url| known_urls.contains(&canonicalize_url(url))),
                published: entry.display_date().map(to_timestamp),
                title: entry.title,
                url: entry.url,
                author: entry.author,
                excerpt,
            });
        }
        Ok(items)
    }

    /// Saves the selectors that the last fetch proposed, and fetches the page again.
    pub fn accept_proposal(self, context: CommandContext<'_>) -> CommandResult<RepairReport> {
        let id = &self.feed.id;
        let selectors = self.feed.state.proposed_selectors.clone().ok_or_else(|| {
            ConfigError::new(
                format!("there is no proposal for `{id}`"),
                format!("pick selectors with `riverlet repair {id}`"),
            )
        })?;
        self.save_selectors(context, &selectors)
    }

    /// Writes `selectors` to `feeds.toml`, and fetches the page again.
    pub fn save_selectors(
        self,
        context: CommandContext<'_>,
        selectors: &Selectors,
    ) -> CommandResult<RepairReport> {
        let id = self.feed.id;
        drop(self.store);
        let project = LockedProject::open_or_create(&self.config)?;
        let mut editor = ConfigEditor::load_files(&self.config)?;
        editor.set_selectors(&id, selectors)?;
        let config = editor.save_files()?;

        let mut feed =
            find_subscription(&register_subscriptions(&config, &project)?.subscriptions, &id)?.feed.clone();
        // The user has checked this page, so any item count is accepted.
        feed.state.history.page_item_count = None;
        if feed.held_count > 0 {
            feed.state.held_selectors.get_or_insert(self.selectors);
        }
        feed.state.http.invalidate_cache();
        project.store.save_feed_state(&feed)?;

        let fetch =
            Runner::new(context, &config, project)?.fetch_named_feeds(Some(&id), FetchScope::AllFeeds)?;
        Ok(RepairReport { id, fetch })
    }
}
