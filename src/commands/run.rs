//! `run`, and its steps as commands of their own: `fetch`, `summarize`, `build` and `notify`.

use anyhow::Result;
use serde::Serialize;

use super::{CommandContext, CommandResult, Event, Stage};
use crate::config::{Config, ConfigError};
use crate::domain::item::ItemId;
use crate::feeds::schedule::{FetchScope, list_due_feeds};
use crate::feeds::{Subscription, find_subscription, load_subscriptions};
use crate::http::{HttpClient, is_public_address};
use crate::items::retention::{PruneMode, prune_items};
use crate::notify::{DeliveryReport, Notifier};
use crate::project::{self, LockedProject};
use crate::site::theme::Theme;
use crate::site::{self, BuildMode, BuildReport, SiteBuilder};
use crate::summary::{self, RetryScope, SummaryReport};
use crate::sync;
use crate::update::FetchReport;
use crate::update::enrich::Enricher;
use crate::update::fetch::FeedUpdater;
use crate::update::register::register_subscriptions;

#[derive(Serialize)]
pub struct RunReport {
    #[serde(flatten)]
    pub fetch: FetchReport,
    #[serde(flatten)]
    pub build: BuildReport,
    #[serde(flatten)]
    pub delivery: DeliveryReport,
}

/// Fetches, builds the site and sends messages.
pub fn run_river(context: CommandContext<'_>, scope: FetchScope) -> CommandResult<RunReport> {
    let config = context.load_config()?;
    let theme = Theme::load(&config)?;
    Ok(Runner::lock_river(context, &config)?.run_all_steps(&theme, scope)?)
}

/// Fetches the feed that `feed_name` matches, or every feed.
pub fn fetch_feeds(
    context: CommandContext<'_>,
    feed_name: Option<&str>,
    scope: FetchScope,
) -> CommandResult<FetchReport> {
    let config = context.load_config()?;
    Ok(Runner::lock_river(context, &config)?.fetch_named_feeds(feed_name, scope)?)
}

pub fn build_site(context: CommandContext<'_>, mode: BuildMode) -> CommandResult<BuildReport> {
    let config = context.load_config()?;
    let theme = Theme::load(&config)?;
    Ok(Runner::lock_river(context, &config)?.build_site(&theme, mode)?)
}

/// Sends the queued alerts, and the digest if it is due.
pub fn send_notifications(context: CommandContext<'_>) -> CommandResult<DeliveryReport> {
    let config = context.load_config()?;
    let theme = Theme::load(&config)?;
    Ok(Runner::lock_river(context, &config)?.send_pending_messages(&theme)?)
}

/// Sends a sample on every channel, and leaves the queues unchanged.
pub fn send_test_messages(context: CommandContext<'_>) -> CommandResult<DeliveryReport> {
    let config = context.load_config()?;
    if config.channels.is_empty() {
        return Err(ConfigError::new(
            "no channel is configured",
            "add [mail] or a [[webhook]] to feeds.toml",
        )
        .into());
    }
    let theme = Theme::load(&config)?;
    Ok(Runner::lock_river(context, &config)?
        .with_notifier(&theme, |notifier| notifier.send_test_messages())?)
}

/// Writes the summary of one item, or every pending one. Summaries that were refused are tried again.
pub fn summarize_items(context: CommandContext<'_>, id: Option<ItemId>) -> CommandResult<SummaryReport> {
    let config = context.load_config()?;
    if config.summaries.is_none() {
        return Err(ConfigError::new("summaries are off", "add [summaries] to feeds.toml").into());
    }
    Ok(Runner::lock_river(context, &config)?
        .summarize_stories(id.map_or(RetryScope::All, RetryScope::Only))?)
}

/// The steps of a run, on a river that is locked and whose feeds are registered.
pub(super) struct Runner<'a> {
    context: CommandContext<'a>,
    config: &'a Config,
    pub project: LockedProject,
}

impl<'a> Runner<'a> {
    pub fn lock_river(context: CommandContext<'a>, config: &'a Config) -> Result<Self> {
        let was_database_lost = !project::get_database_path(config).exists()
            && site::read_audience_marker(&project::get_site_path(config)).is_some();
        let project = LockedProject::open_or_create(config)?;
        if was_database_lost {
            context.emit_event(Event::DatabaseRecreated);
        }
        Self::new(context, config, project)
    }

    pub fn new(context: CommandContext<'a>, config: &'a Config, project: LockedProject) -> Result<Self> {
        for id in &register_subscriptions(config, &project)?.newly_dormant_ids {
            context.emit_event(Event::FeedBecameDormant { id });
        }
        site::record_lost_items(config, &project.store, &project.secret)?;
        Ok(Self { context, config, project })
    }

    /// Feeds on hosts with a long rate limit are fetched in a second pass, so the site and the alerts of the
    /// other feeds never wait for them.
    pub fn run_all_steps(&mut self, theme: &Theme, scope: FetchScope) -> Result<RunReport> {
        let mut client = self.create_client()?;
        client.rate_limiter.wait_for_slow_hosts = false;
        let fetch = self.update_feeds(&client, self.select_feeds(None, scope)?)?;
        self.summarize_stories(RetryScope::None)?;
        // A failed build must not hold up the alerts.
        let build_result = self.build_site(theme, BuildMode::Incremental);
        let delivery = self.send_pending_messages(theme)?;
        let mut report = RunReport { fetch, build: build_result?, delivery };

        if client.rate_limiter.has_deferred_slow_host() {
            client.rate_limiter.wait_for_slow_hosts = true;
            self.run_slow_host_pass(&client, theme, &mut report)?;
        }
        Ok(report)
    }

    /// Fetches the feeds that the first pass deferred, builds and notifies again, and adds the results to `report`.
    fn run_slow_host_pass(
        &mut self,
        client: &HttpClient<'_>,
        theme: &Theme,
        report: &mut RunReport,
    ) -> Result<()> {
        let deferred_feeds = std::mem::take(&mut report.fetch.slow_host_feeds);
        let mut subscriptions = self.select_feeds(None, FetchScope::AllFeeds)?;
        subscriptions.retain(|subscription| deferred_feeds.contains(&subscription.feed.number));
        report.fetch.deferred -= deferred_feeds.len() as u32;
        report.fetch.add_report(self.update_feeds(client, subscriptions)?);

        let first_build =
            std::mem::replace(&mut report.build, self.build_site(theme, BuildMode::Incremental)?);
        report.build.files_written += first_build.files_written;
        report.build.bytes_written += first_build.bytes_written;

        if report.delivery.undelivered.is_empty() {
            let first_delivery = std::mem::replace(&mut report.delivery, self.send_pending_messages(theme)?);
            report.delivery.sent += first_delivery.sent;
        }
        Ok(())
    }

    pub fn fetch_named_feeds(&mut self, feed_name: Option<&str>, scope: FetchScope) -> Result<FetchReport> {
        self.update_feeds(&self.create_client()?, self.select_feeds(feed_name, scope)?)
    }

    /// Reads the feeds again, since each step may change their state.
    fn load_subscriptions(&self) -> Result<Vec<Subscription<'a>>> {
        load_subscriptions(self.config, &self.project.store)
    }

    fn create_client(&self) -> Result<HttpClient<'a>> {
        HttpClient::new(&self.config.fetch, &self.project.store, self.context.clock, is_public_address)
    }

    fn select_feeds(&self, feed_name: Option<&str>, scope: FetchScope) -> Result<Vec<Subscription<'a>>> {
        let now = self.context.clock.now_seconds();
        let mut subscriptions = self.load_subscriptions()?;
        if let Some(name) = feed_name {
            let subscription = find_subscription(&subscriptions, name)?.clone();
            if subscription.plan_fetch(self.config, now).is_none() {
                self.context.emit_event(Event::FeedNotFetched { id: &subscription.feed.id });
            }
            subscriptions = vec![subscription];
        }
        Ok(list_due_feeds(&subscriptions, self.config, scope, now))
    }

    /// Fetches `subscriptions`, imports the devices' marks, prunes, and downloads full text and images.
    fn update_feeds(
        &mut self,
        client: &HttpClient<'_>,
        subscriptions: Vec<Subscription<'_>>,
    ) -> Result<FetchReport> {
        let Self { context, config, .. } = *self;
        let on_progress = |progress| context.emit_event(Event::FetchProgressed(progress));
        let updater = FeedUpdater { config, client, clock: context.clock, on_progress: &on_progress };
        let report = context
            .run_stage(Stage::Fetch, || updater.update_feeds(&mut self.project.store, subscriptions))?;
        context.emit_event(Event::FetchFinished(&report));

        let store = &self.project.store;
        if self.try_pull_marks()? {
            let now = context.clock.now_seconds();
            for deletion in
                &prune_items(store, &self.load_subscriptions()?, PruneMode::Unconfirmed, now)?.unconfirmed
            {
                context.emit_event(Event::PruningUnconfirmed(deletion));
            }
        }

        let enricher = Enricher { config, store, client, clock: context.clock };
        context.run_stage(Stage::Enrich, || enricher.enrich_items(&self.load_subscriptions()?))?;
        Ok(report)
    }

    /// Returns true if the database now has every star that the devices have synced.
    pub fn try_pull_marks(&self) -> Result<bool> {
        let result = sync::pull_marks(self.config, &self.project, &self.load_subscriptions()?);
        if let Err(error) = &result {
            self.context.emit_event(Event::SyncFailed(error));
        }
        Ok(result.is_ok())
    }

    fn summarize_stories(&self, retry_scope: RetryScope) -> Result<SummaryReport> {
        let subscriptions = self.load_subscriptions()?;
        let now = self.context.clock.now_seconds();
        let summarize =
            || summary::summarize_stories(self.config, &self.project.store, &subscriptions, retry_scope, now);
        // With summaries off it only clears the pending ones, which needs no progress indicator.
        let report = if self.config.summaries.is_some() {
            self.context.run_stage(Stage::Summarize, summarize)?
        } else {
            summarize()?
        };
        if let Some(reason) = &report.model_error {
            self.context.emit_event(Event::SummaryModelUnavailable { reason });
        }
        Ok(report)
    }

    pub fn build_site(&self, theme: &Theme, mode: BuildMode) -> Result<BuildReport> {
        self.project.store.record_removal_times(self.context.clock.now_millis())?;
        let builder = SiteBuilder {
            config: self.config,
            store: &self.project.store,
            secret: &self.project.secret,
            theme,
            feeds: &self.load_subscriptions()?,
            now: self.context.clock.now_seconds(),
        };
        let report = self.context.run_stage(Stage::Build, || builder.build_site(mode))?;
        self.context.emit_event(Event::BuildFinished(&report));
        Ok(report)
    }

    fn send_pending_messages(&self, theme: &Theme) -> Result<DeliveryReport> {
        let report = self.with_notifier(theme, |notifier| notifier.send_pending())?;
        for description in &report.undelivered {
            self.context.emit_event(Event::DeliveryFailed { description });
        }
        Ok(report)
    }

    fn with_notifier<T>(&self, theme: &Theme, operation: impl FnOnce(&Notifier<'_>) -> T) -> Result<T> {
        let mut subscriptions = self.load_subscriptions()?;
        for subscription in &mut subscriptions {
            subscription.feed.redact_metadata();
        }
        Ok(operation(&Notifier {
            config: self.config,
            store: &self.project.store,
            secret: &self.project.secret,
            theme,
            subscriptions: &subscriptions,
            clock: self.context.clock,
        }))
    }
}
