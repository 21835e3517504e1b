//! Builds the static site from the store, writing only what changed.
//!
//! [`SiteBuilder::run_steps`] lists the steps of a build. `docs/site-data.md` specifies the file formats.

mod audience;
mod build_cache;
mod cleanup;
mod data;
mod data_file;
mod file_system;
pub mod hosting;
mod images;
mod inventory;
mod manifest;
mod marks;
mod output;
mod output_feeds;
mod pages;
mod paths;
mod published_marks;
mod report;
mod search;
mod size;
pub mod theme;

use std::path::Path;

use anyhow::{Context, Result};
use foldhash::HashSet;

pub use audience::{get_home_directory, is_built, read_audience_marker};
pub use build_cache::invalidate_build_cache;
pub use hosting::BLANK_PAGE;
pub use output_feeds::OutputFeedLocation;
pub use paths::encode_path_segment;
pub use published_marks::read_published_marks;
pub use report::{BuildReport, StepDuration};

use crate::config::env::Env;
use crate::config::{Access, Config};
use crate::feeds::Subscription;
use crate::project;
use crate::project::secret::Secret;
use crate::store::{ChangedItem, Store};
use audience::Audience;
use build_cache::BuildCache;
use cleanup::{LiveFiles, remove_stale_files};
use data::write_item_data;
use hosting::write_hosting_files;
use images::write_images;
use manifest::Manifest;
use marks::write_marks;
use output::{ExistingFiles, Output};
use output_feeds::write_output_feeds;
use pages::render_pages;
use report::StepTimer;
use size::Size;
use theme::Theme;

/// Reserved for the files that are not checked against the budget: the manifest, the inventory, the hosting files
/// and the patch segment.
const RESERVED_SIZE: Size = Size { file_count: 9, byte_count: 50_000 };
/// Images take at most the site's limits divided by this.
const IMAGE_BUDGET_DIVISOR: u64 = 3;

/// Opens a read-only connection for a worker thread.
type StoreFactory = dyn Fn() -> Result<Store> + Sync;

#[derive(Clone, Copy, PartialEq)]
pub enum BuildMode {
    Incremental,
    /// Reuses nothing from earlier builds.
    Clean,
}

#[derive(Clone, Copy)]
pub struct SiteBuilder<'a> {
    pub config: &'a Config,
    pub store: &'a Store,
    pub secret: &'a Secret,
    pub theme: &'a Theme,
    pub feeds: &'a [Subscription<'a>],
    pub now: i64,
}

/// Copies the items that the site has and `store` lacks into `store`, so that they keep their ids when they are
/// fetched again. A site that is missing or unreadable has none.
pub fn record_lost_items(config: &Config, store: &Store, secret: &Secret) -> Result<()> {
    let lost_items =
        match data::read_published_items(&Audience::new(config, secret, &[])?, store.get_next_sequence()?) {
            Ok(lost_items) => lost_items,
            Err(error) => {
                tracing::debug!(%error, "no earlier build can be read");
                return Ok(());
            }
        };
    if lost_items.is_empty() {
        return Ok(());
    }
    store.in_transaction(|| lost_items.iter().try_for_each(|item| store.insert_lost_item(item)))
}

impl SiteBuilder<'_> {
    /// Brings `site/` up to date with the store, and clears the store's list of changed items.
    pub fn build_site(&self, mode: BuildMode) -> Result<BuildReport> {
        let site_directory = project::get_site_path(self.config);
        self.build_for_audience(&site_directory, mode)
            .with_context(|| format!("cannot build the site in {}", site_directory.display()))
    }

    /// Runs the steps on a view of the store and the feeds that has only what the audience may read.
    fn build_for_audience(&self, site_directory: &Path, mode: BuildMode) -> Result<BuildReport> {
        let audience = Audience::new(self.config, self.secret, self.feeds)?;
        let expected_pages = self.list_expected_pages();
        audience.claim_site_directory(site_directory, &expected_pages)?;
        let store = match audience.access {
            Access::Public => &self.store.open_public_view(&audience.withheld_feeds)?,
            Access::Link | Access::Encrypted => self.store,
        };
        let feeds = &audience.select_visible_feeds(self.feeds);
        SiteBuilder { store, feeds, ..*self }.run_steps(self.store, &audience, &expected_pages, mode)
    }

    /// Returns the paths at which an earlier build that has no inventory may have written pages.
    fn list_expected_pages(&self) -> HashSet<String> {
        let cache = BuildCache::load_unchecked(self.store);
        let cached_pages = cache.iter_page_files().map(|file| file.path.clone());
        let feed_pages =
            self.feeds.iter().map(|subscription| paths::format_feed_page_path(&subscription.feed.id));
        let top_files = self.theme.list_top_files().into_iter().map(str::to_owned);
        cached_pages
            .chain(feed_pages)
            .chain(top_files)
            .filter(|path| !paths::is_output_feed_file(path))
            .collect()
    }

    /// `self` has only what may be published. `full_store` is unfiltered and writable, and holds the build cache.
    fn run_steps(
        &self,
        full_store: &Store,
        audience: &Audience,
        expected_pages: &HashSet<String>,
        mode: BuildMode,
    ) -> Result<BuildReport> {
        let mut timer = StepTimer::start();
        let mut previous_cache = BuildCache::load(full_store, &audience.marker);
        if mode == BuildMode::Clean {
            previous_cache.discard_reusable_entries();
        }
        let mut cache = BuildCache { boot_id: file_system::read_boot_id(), ..previous_cache.clone() };
        let has_rebooted = cache.boot_id != previous_cache.boot_id;
        let existing_files = if has_rebooted || mode == BuildMode::Clean {
            ExistingFiles::PossiblyTruncated
        } else {
            ExistingFiles::Intact
        };
        let output = Output::open(audience, existing_files, expected_pages)?;
        write_hosting_files(self.config, &output)?;
        let changed_items = self.find_changed_items(full_store, &mut cache)?;
        timer.finish_step("find changes");

        let assets = self.theme.write_assets(&output)?;
        let pages = render_pages(self, &assets, &changed_items, &mut cache, &output)?;
        timer.finish_step("render pages");

        write_output_feeds(self, &changed_items, &previous_cache, &mut cache, &output)?;
        timer.finish_step("write output feeds");

        let limit = Size { file_count: self.config.site.max_files, byte_count: self.config.site.max_bytes };
        let images = write_images(self.store, &output, limit / IMAGE_BUDGET_DIVISOR)?;
        let marks = write_marks(self.store, &mut cache, &output)?;
        let mut data_files: Vec<_> = marks.iter_data_files().chain(pages.iter_data_files()).collect();
        let used_size =
            cache.sum_page_sizes() + assets.size + images.size + data_file::sum_sizes(&data_files);
        let mut remaining_budget = limit - RESERVED_SIZE - used_size;
        let item_data = write_item_data(self.store, &changed_items, &mut cache, &output, remaining_budget)?;
        remaining_budget -= data_file::sum_sizes(&item_data.files);
        data_files.extend(&item_data.files);
        timer.finish_step("write packs and index");

        let manifest = Manifest {
            assets: &assets,
            item_data: &item_data,
            marks: &marks,
            documents: &pages.documents,
            next_sequence: cache.next_sequence,
        };
        let manifest_json = manifest.to_json(self, audience.cipher.as_deref())?;
        pages.write_front_page(&output)?;
        output.write_page(paths::MANIFEST_FILE, &manifest_json)?;
        timer.finish_step("write manifest");

        let live_files = LiveFiles { data_files, paths: assets.iter_paths().chain(images.paths).collect() };
        remove_stale_files(&output, &live_files, &previous_cache, &mut cache, remaining_budget, self.now)?;
        if cache != previous_cache || !changed_items.is_empty() {
            commit_build(full_store, &cache)?;
        }
        timer.finish_step("remove stale files");

        let written_size = output.get_written_size();
        Ok(BuildReport {
            files_written: written_size.file_count,
            bytes_written: written_size.byte_count,
            home_directory: if Env::is_ci() { None } else { Some(audience.home_directory.clone()) },
            items_left_out: item_data.first_published_item,
            bodies_left_out: item_data.first_published_body,
            steps: timer.into_durations(),
        })
    }

    /// Returns the items that were added, changed or deleted since the last build, and advances
    /// `cache.next_sequence`.
    fn find_changed_items(&self, full_store: &Store, cache: &mut BuildCache) -> Result<Vec<ChangedItem>> {
        let mut changed_items = self.store.list_changed_items(cache.next_sequence)?;
        if self.config.site.access == Access::Public {
            // A public index omits muted items, so muting or restoring an existing item changes its terms.
            for item in &mut changed_items {
                item.needs_indexing |= item.sequence < cache.next_sequence;
            }
            cache.withdraw_items(&full_store.list_changed_muted_items()?);
        }
        cache.next_sequence = full_store.get_next_sequence()?;
        Ok(changed_items)
    }
}

/// Saves `cache` and clears the list of changed items, in one transaction.
fn commit_build(store: &Store, cache: &BuildCache) -> Result<()> {
    store.in_transaction(|| {
        cache.save(store)?;
        store.clear_changed_items()
    })
}
