//! Renders the HTML pages, which can be read without JavaScript. A page is reused if none of its inputs changed.

mod encrypted;
mod listings;
mod markdown;
mod renderer;
mod view;

use std::collections::BTreeMap;

use anyhow::Result;
use foldhash::HashSet;
use serde_json::json;
use xxhash_rust::xxh3::xxh3_64_with_seed;

pub use encrypted::Document;

use super::SiteBuilder;
use super::build_cache::{BuildCache, PageFile, PageSet};
use super::data_file::DataFile;
use super::output::Output;
use super::paths::{DAY_LIST_FILE, FEED_LIST_FILE, FRONT_PAGE_FILE, RULES_FILE};
use super::theme::Assets;
use crate::config::Access;
use crate::domain::item::FeedNumber;
use crate::store::ChangedItem;
use encrypted::render_encrypted_pages;
use listings::{Day, Listing, list_recent_days, select_front_page_stories, write_listings};
use markdown::{MarkdownPage, load_markdown_pages};
use renderer::{CommonVariables, PageRenderer, create_variable};
use view::{FeedView, format_day_label};

/// Keys in [`BuildCache::page_sets`].
const FRONT_PAGE_KEY: &str = "front";
const FEED_LIST_KEY: &str = "feeds";
/// The pages that every build renders.
const UNCACHED_PAGES_KEY: &str = "others";

pub struct RenderedPages {
    /// `None` if the existing front page is current.
    front_page_html: Option<String>,
    /// Empty unless the site is encrypted.
    pub documents: Vec<Document>,
}

impl RenderedPages {
    pub fn iter_data_files(&self) -> impl Iterator<Item = DataFile> {
        self.documents.iter().map(|document| document.file)
    }

    /// Writes the front page if it was rendered. Call this after writing the data files that it loads.
    pub fn write_front_page(&self, output: &Output) -> Result<()> {
        if let Some(html) = &self.front_page_html {
            output.write_page(FRONT_PAGE_FILE, html.as_bytes())?;
        }
        Ok(())
    }
}

/// Renders the outdated pages, and writes all of them but the front page.
///
/// Replaces `cache.page_sets` with the current pages, and updates `cache.layout_hash`.
pub fn render_pages(
    builder: &SiteBuilder<'_>,
    assets: &Assets,
    changed_items: &[ChangedItem],
    cache: &mut BuildCache,
    output: &Output,
) -> Result<RenderedPages> {
    let feed_views: Vec<FeedView<'_>> = builder.feeds.iter().map(FeedView::new).collect();
    let markdown_pages = load_markdown_pages(&builder.config.directory)?;
    let common_variables = CommonVariables::for_river(builder.config, assets, &markdown_pages).to_json();
    let renderer = PageRenderer::new(builder, output, &common_variables, &feed_views)?;

    let layout_json = serde_json::to_vec(&(&common_variables, &feed_views))?;
    let layout_hash = xxh3_64_with_seed(&layout_json, builder.theme.hash_files_under(""));
    let mut reusable_sets = std::mem::take(&mut cache.page_sets);
    if layout_hash != cache.layout_hash {
        reusable_sets.clear();
    }
    cache.layout_hash = layout_hash;

    if builder.config.site.access == Access::Encrypted {
        return render_encrypted_pages(builder, renderer, assets, &markdown_pages, cache);
    }
    let page_writer = PageWriter { builder, renderer, reusable_sets, page_sets: &mut cache.page_sets };
    let front_page_html = page_writer.write_pages(&feed_views, &markdown_pages, changed_items)?;
    Ok(RenderedPages { front_page_html, documents: Vec::new() })
}

/// Writes the pages of a site that is not encrypted.
struct PageWriter<'a> {
    builder: &'a SiteBuilder<'a>,
    renderer: PageRenderer<'a>,
    /// The previous build's page sets. Empty if the layout has changed.
    reusable_sets: BTreeMap<String, PageSet>,
    /// This build's page sets.
    page_sets: &'a mut BTreeMap<String, PageSet>,
}

impl PageWriter<'_> {
    /// Returns the HTML of the front page if it is outdated.
    fn write_pages(
        mut self,
        feed_views: &[FeedView<'_>],
        markdown_pages: &[MarkdownPage],
        changed_items: &[ChangedItem],
    ) -> Result<Option<String>> {
        let days = list_recent_days(&self.builder.config.site.timezone, self.builder.now)?;
        let outdated_listings = self.find_outdated_listings(&days, feed_views, changed_items);
        let is_front_page_current = changed_items.is_empty() && self.try_reuse_set(FRONT_PAGE_KEY);
        let is_feed_list_current = self.try_reuse_set(FEED_LIST_KEY);

        self.page_sets.extend(write_listings(self.builder.store, &self.renderer, &outdated_listings)?);
        self.write_uncached_pages(&days, markdown_pages)?;
        if !is_feed_list_current {
            self.write_feed_list(feed_views)?;
        }
        if is_front_page_current { Ok(None) } else { self.render_front_page().map(Some) }
    }

    /// Keeps the previous build's page set `key`. Returns false if it is not reusable or one of its files is missing.
    fn try_reuse_set(&mut self, key: &str) -> bool {
        match self.reusable_sets.remove_entry(key) {
            Some((key, page_set)) if self.renderer.output.has_page_set(&page_set) => {
                self.page_sets.insert(key, page_set);
                true
            }
            _ => false,
        }
    }

    /// Returns the days and feeds whose pages must be rendered, and keeps the page sets of the others.
    fn find_outdated_listings<'l>(
        &mut self,
        days: &'l [Day],
        feed_views: &'l [FeedView<'l>],
        changed_items: &[ChangedItem],
    ) -> Vec<Listing<'l>> {
        let changed_feeds: HashSet<FeedNumber> = changed_items.iter().map(|item| item.feed).collect();
        let mut outdated_listings = Vec::new();
        for listing in days.iter().map(Listing::Day).chain(feed_views.iter().map(Listing::Feed)) {
            let has_changed_items = match listing {
                Listing::Day(day) => changed_items.iter().any(|item| day.times.contains(&item.time)),
                Listing::Feed(feed) => changed_feeds.contains(&feed.number),
            };
            if has_changed_items || !self.try_reuse_set(&listing.get_cache_key()) {
                outdated_listings.push(listing);
            }
        }
        outdated_listings
    }

    /// Writes the theme's `top/` files, the list of days, the rules report and the Markdown pages.
    fn write_uncached_pages(&mut self, days: &[Day], markdown_pages: &[MarkdownPage]) -> Result<()> {
        let renderer = &self.renderer;
        let mut files = renderer.write_top_files()?;
        files.push(self.write_day_list(days)?);
        if self.builder.config.site.access != Access::Public {
            let html = renderer.render_rules_page(self.builder)?;
            files.push(renderer.output.write_page(RULES_FILE, html.as_bytes())?);
        }
        for page in markdown_pages {
            let html = renderer.render_markdown_page(page)?;
            files.push(renderer.output.write_page(&page.file_path, html.as_bytes())?);
        }
        self.page_sets.insert(UNCACHED_PAGES_KEY.to_owned(), PageSet::from_files(files));
        Ok(())
    }

    /// Writes the list of the `days` that have items. Their page sets must be up to date.
    fn write_day_list(&self, days: &[Day]) -> Result<PageFile> {
        let mut entries = Vec::new();
        for day in days {
            if let Some(page_set) = self.page_sets.get(&Listing::Day(day).get_cache_key())
                && let Some(newest_page) = page_set.files.last()
            {
                entries.push(json!({
                    "date": day.date,
                    "label": format_day_label(day.date),
                    "path": newest_page.path,
                    "count": page_set.card_count,
                }));
            }
        }
        self.renderer.write_page("days.html", DAY_LIST_FILE, [create_variable("days", &entries)])
    }

    fn write_feed_list(&mut self, feed_views: &[FeedView<'_>]) -> Result<()> {
        let file = self.renderer.write_page(
            "feeds.html",
            FEED_LIST_FILE,
            [create_variable("feeds", &feed_views)],
        )?;
        self.page_sets.insert(FEED_LIST_KEY.to_owned(), PageSet::from_files(vec![file]));
        Ok(())
    }

    fn render_front_page(&mut self) -> Result<String> {
        let stories = select_front_page_stories(self.builder.store, self.builder.now)?;
        let html = self.renderer.render_front_page(self.builder.store, &stories)?;
        let file = PageFile::new(FRONT_PAGE_FILE, html.as_bytes());
        self.page_sets.insert(FRONT_PAGE_KEY.to_owned(), PageSet::from_files(vec![file]));
        Ok(html)
    }
}
