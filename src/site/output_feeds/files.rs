//! Writes the files of one output feed: its images, and its RSS, Atom and JSON Feed documents.

use std::collections::BTreeSet;

use anyhow::Result;
use foldhash::HashSet;
use tera::Context;
use url::Url;

use super::json_feed::render_json_feed;
use super::location::OutputFeedLocation;
use super::view::{DateView, ItemView, OutputFeedView, remove_invalid_xml_characters};
use crate::domain::images::use_local_images;
use crate::domain::item::{Item, Sequence};
use crate::domain::redactor::Redactor;
use crate::feeds::collect_stored_secrets;
use crate::site::SiteBuilder;
use crate::site::build_cache::PageFile;
use crate::site::output::Output;
use crate::store::{ItemDetail, Store};
use crate::update::redact::redact_post;

pub const EXTENSIONS: [&str; 3] = ["rss", "atom", "json"];
/// The number of hexadecimal digits in the id of a feed.
const FEED_ID_LENGTH: usize = 32;

pub struct OutputFeed<'a> {
    pub location: OutputFeedLocation,
    pub title: &'a str,
    pub home_page_url: Option<&'a str>,
}

impl OutputFeed<'_> {
    /// Writes the feed with the items of `sequences`, which are ordered newest first.
    pub fn write_files(
        &self,
        builder: &SiteBuilder<'_>,
        sequences: &[Sequence],
        output: &Output,
    ) -> Result<Vec<PageFile>> {
        let items = load_one_item_per_story(builder.store, sequences)?;
        let directory = output.resolve_site_path(&self.location.directory);

        let mut files = Vec::new();
        for name in list_image_names(&items) {
            let image = builder.store.load_image(name)?;
            files.push(output.write_page(&format!("{directory}images/{name}"), &image)?);
        }

        let site_url = builder.config.site.url.as_ref().map(Url::as_str);
        let secrets = collect_stored_secrets(builder.feeds);
        let mut view = self.create_view(items, site_url, &secrets);
        for extension in EXTENSIONS {
            if site_url.is_some() {
                view.feed_url = Some(self.location.format_url(extension));
            }
            let document = match extension {
                "json" => render_json_feed(&view)?,
                _ => builder
                    .theme
                    .render_template(&format!("feeds/{extension}.xml"), &Context::from_serialize(&view)?)?,
            };
            let path = format!("{directory}{}.{extension}", self.location.id);
            files.push(output.write_page(&path, document.as_bytes())?);
        }
        Ok(files)
    }

    /// Returns the view without `feed_url`, which depends on the format, and without `secrets`.
    fn create_view<'v>(
        &self,
        items: Vec<Item>,
        site_url: Option<&'v str>,
        secrets: &Redactor,
    ) -> OutputFeedView<'v> {
        let token_hash = blake3::hash(self.location.token.as_bytes()).to_hex();
        let update_time =
            items.iter().map(|item| item.revised_at.unwrap_or(0).max(item.time)).max().unwrap_or(0);
        let image_base_url = if site_url.is_some() { &self.location.directory_url } else { "" };
        OutputFeedView {
            id: format!("urn:riverlet:feed:{}", &token_hash[..FEED_ID_LENGTH]),
            title: secrets.redact_text(remove_invalid_xml_characters(self.title)),
            home_page_url: self.home_page_url.map(|url| secrets.redact_text(url.to_owned())),
            site_url,
            feed_url: None,
            updated: DateView::new(update_time),
            items: items
                .into_iter()
                .map(|item| {
                    let mut item = use_local_images(item, image_base_url);
                    redact_post(secrets, &mut item.post);
                    ItemView::new(item)
                })
                .collect(),
        }
    }
}

/// Loads the items of `sequences`, in the same order, and keeps only the oldest item of each story. The story's
/// entry therefore keeps its id when another item joins it.
fn load_one_item_per_story(store: &Store, sequences: &[Sequence]) -> Result<Vec<Item>> {
    let mut seen_stories = HashSet::default();
    let mut items = Vec::new();
    for &sequence in sequences.iter().rev() {
        let item = store.get_item(sequence, ItemDetail::Full)?;
        if seen_stories.insert(item.story_key()) {
            items.push(item);
        }
    }
    items.reverse();
    Ok(items)
}

/// Returns the names of the stored images that `items` refer to.
fn list_image_names(items: &[Item]) -> BTreeSet<&str> {
    items.iter().flat_map(|item| item.images.iter().flatten()).map(|image| image.name.as_str()).collect()
}
