//! `add`.

use anyhow::Context;
use serde::Serialize;

use super::list::{FeedRow, create_feed_rows};
use super::user_url::UserUrl;
use super::{CommandContext, CommandResult};
use crate::config::Config;
use crate::config::edit::{ConfigEditor, NewFeed};
use crate::feeds::find_subscription;
use crate::feeds::id_allocator::{AllocatedId, FeedIdAllocator};
use crate::parser::discover::find_known_feed_url;
use crate::project::LockedProject;
use crate::store::Store;
use crate::update::discovery::{DiscoveryMode, SourceContent, discover_source};
use crate::update::redact::redact_document;
use crate::update::register::register_subscriptions;
use crate::update::store_first_response;

const MAX_SAMPLE_TITLES: usize = 5;

pub struct AddOptions {
    pub url: String,
    pub id: Option<String>,
    pub title: Option<String>,
    pub folders: Vec<String>,
    pub mode: DiscoveryMode,
}

/// What was found on a page that has no feed.
pub struct ScrapeSample {
    pub method: &'static str,
    pub item_count: usize,
    pub first_titles: Vec<String>,
}

#[derive(Serialize)]
pub struct AddReport {
    #[serde(flatten)]
    pub feed: FeedRow,
    /// False if the river had the feed already.
    pub added: bool,
    #[serde(skip)]
    pub scrape_sample: Option<ScrapeSample>,
}

/// Finds the feed or the list of items at a URL, adds it to `feeds.toml`, and stores its items.
pub fn add_feed(context: CommandContext<'_>, options: AddOptions) -> CommandResult<AddReport> {
    let config = context.load_config()?;
    let user_url = UserUrl::parse(&options.url, &config)?;
    let mut project = LockedProject::open_or_create(&config)?;
    let mut allocator =
        FeedIdAllocator::new(&config, &register_subscriptions(&config, &project)?.subscriptions);

    let known_urls = [Some(user_url.url.clone()), find_known_feed_url(&user_url.url)];
    if let Some(id) = known_urls.iter().flatten().find_map(|url| allocator.find_subscribed_id(url.as_str())) {
        return describe_existing_feed(context, &config, &project.store, id);
    }
    let mut source = user_url
        .with_client(context, &config, &project.store, async |client| {
            discover_source(client, user_url.url.clone(), options.mode, context.clock.now_seconds()).await
        })
        .context("nothing was added")?;
    if let Some(id) =
        [&source.url, &source.response.url].iter().find_map(|url| allocator.find_subscribed_id(url.as_str()))
    {
        return describe_existing_feed(context, &config, &project.store, id);
    }

    redact_document(&user_url.secrets.credentials, &mut source.content.document);
    let title = options.title.as_deref();
    let AllocatedId { id, was } = allocator.allocate_id(
        source.url.as_str(),
        title.or(source.content.document.title.as_deref()),
        options.id,
    )?;
    let mut editor = ConfigEditor::load_files(&config)?;
    let url = user_url.restore_variables(&source.url);
    editor.add_feed(&NewFeed { id: &id, was: was.as_deref(), url: &url, title, folders: &options.folders });
    if let Some(details) = &source.content.scrape_details {
        editor.set_selectors(&id, &details.selectors)?;
    }
    let config = editor.save_files()?;

    let subscriptions = register_subscriptions(&config, &project)?.subscriptions;
    let subscription = find_subscription(&subscriptions, &id)?;
    let settings = subscription.settings.context("the feed was not saved")?;
    let now = context.clock.now_seconds();
    store_first_response(
        &config,
        &mut project.store,
        settings,
        subscription.feed.clone(),
        &source.response,
        now,
    )?;

    let report = describe_existing_feed(context, &config, &project.store, &id)?;
    Ok(AddReport { added: true, scrape_sample: create_scrape_sample(source.content), ..report })
}

fn describe_existing_feed(
    context: CommandContext<'_>,
    config: &Config,
    store: &Store,
    id: &str,
) -> CommandResult<AddReport> {
    let rows = create_feed_rows(config, store, context.clock.now_seconds())?;
    let feed =
        rows.into_iter().find(|row| row.id == id).with_context(|| format!("no feed has the id `{id}`"))?;
    Ok(AddReport { feed, added: false, scrape_sample: None })
}

fn create_scrape_sample(content: SourceContent) -> Option<ScrapeSample> {
    let method = content.scrape_details?.method;
    let entries = content.document.entries;
    let item_count = entries.len();
    let titles = entries.into_iter().filter_map(|listed| Some(listed.entry?.title));
    Some(ScrapeSample { method, item_count, first_titles: titles.take(MAX_SAMPLE_TITLES).collect() })
}
