//! Corrects stored items that differ from their entries only by redaction. A mend is not an edit: the item keeps
//! its id, its marks and its revision time, and nothing alerts.
//!
//! A feed is mended once for each source and set of credentials. That repairs what earlier releases stored, which redacted every
//! candidate secret from every field, and it gives enclosures the new token after the token changes.

use anyhow::Result;
use foldhash::{HashMap, HashSet};
use tracing::debug;

use super::FeedUpdate;
use super::ingest::MAX_BACKLOG_FULL_TEXTS;
use super::redact::{list_texts, record_secrets, to_redacted_entry, to_stored_entry};
use crate::config::FeedConfig;
use crate::domain::changes::PendingItem;
use crate::domain::entry::{Entry, FeedDocument};
use crate::domain::feed::Feed;
use crate::domain::feed_state::Validators;
use crate::domain::html::extract_text;
use crate::domain::identity::{EntryStatus, IdentityKeys, SeenEntry};
use crate::domain::item::{Item, Post, Summary};
use crate::domain::item_record::create_star_copy;
use crate::domain::redactor::contains_placeholder;
use crate::domain::tokenizer::count_words;
use crate::store::{EnrichmentJob, SearchIndexEffect, Store};

/// A longer run of letters, or of digits, may be a token.
const MAX_WORD_BYTES: usize = 15;
const MAX_NUMBER_DIGITS: usize = 9;

impl FeedUpdate<'_> {
    pub(super) fn is_mended(&self) -> bool {
        self.feed.state.http.mended_secrets_hash == Some(self.settings.secrets.credentials.compute_hash())
    }

    fn mark_mended(&mut self) {
        self.feed.state.http.mended_secrets_hash = Some(self.settings.secrets.credentials.compute_hash());
    }

    /// Makes the request unconditional if the feed may have items to mend.
    pub(super) fn prepare_mending(&mut self) -> Result<()> {
        if self.is_mended() {
            return Ok(());
        }
        let has_secrets = !self.settings.redactor.is_empty() || !self.settings.secrets.is_empty();
        if has_secrets || self.store.read_with(|store| store.has_placeholders(self.feed.number))? {
            self.feed.state.http.validators = Validators::default();
        } else {
            self.mark_mended();
        }
        Ok(())
    }

    /// Mends the stored items that `document` lists, and updates `seen_entries` to match. `document` must be
    /// fully parsed and not yet redacted.
    pub(super) fn mend_items(
        &mut self,
        document: &FeedDocument,
        seen_entries: &mut [SeenEntry],
        body_hash: u64,
    ) -> Result<()> {
        // An incomplete document is followed by another attempt, unless it is published that way.
        let is_complete = !document.is_truncated && !document.entries.is_empty();
        if is_complete || body_hash == self.feed.state.http.body_hash {
            self.mark_mended();
        }
        if seen_entries.is_empty() {
            return Ok(());
        }

        let mut listed_entries = Vec::new();
        for listed in &document.entries {
            if let Some(entry) = &listed.entry {
                listed_entries.push(EntryForms::new(self.settings, listed.fingerprint, entry));
            }
        }
        self.store.write_with(|store| {
            Mender { store, settings: self.settings, feed: &mut self.feed }
                .mend_entries(&listed_entries, seen_entries)
        })
    }
}

/// A listed entry, as this release and as earlier ones store it.
struct EntryForms {
    post: Post,
    current: SeenEntry,
    /// With every candidate secret redacted.
    legacy: SeenEntry,
}

impl EntryForms {
    fn new(settings: &FeedConfig, fingerprint: u64, published: &Entry) -> Self {
        let identify =
            |redactor| PendingItem::new(fingerprint, to_redacted_entry(redactor, published)).seen_entry;
        Self {
            post: Post::from_entry(to_stored_entry(&settings.secrets, published)),
            current: identify(&settings.secrets.identity),
            legacy: identify(&settings.redactor),
        }
    }

    /// Returns true if redaction with the feed's present settings gives the content of `seen_entry`, and its id
    /// or date shows that it is not another post with that content.
    fn has_content_of(&self, seen_entry: &SeenEntry) -> bool {
        [&self.current, &self.legacy].iter().any(|form| {
            let is_same_post = if form.keys.has_mutable_date {
                form.keys.declared_id == seen_entry.keys.declared_id
            } else {
                form.keys.date == seen_entry.keys.date
            };
            is_same_post && form.content_hash == seen_entry.content_hash
        })
    }

    /// Returns true if `keys` may be those of an earlier version of this entry, computed from damaged fields.
    fn may_be_edit_of(&self, keys: &IdentityKeys) -> bool {
        let legacy = &self.legacy.keys;
        let is_shared =
            |get_key: fn(&IdentityKeys) -> u64| get_key(keys) != 0 && get_key(keys) == get_key(legacy);
        let shared_keys = [
            is_shared(|keys| keys.declared_id) || is_shared(|keys| keys.link),
            is_shared(|keys| keys.title),
            is_shared(|keys| keys.date),
            is_shared(|keys| keys.text),
        ];
        *legacy != self.current.keys && shared_keys.iter().filter(|is_shared| **is_shared).count() >= 2
    }

    /// Replaces each of `keys` that equals this entry's damaged key with the undamaged one.
    fn translate_keys(&self, keys: &mut IdentityKeys) {
        let selectors: [fn(&mut IdentityKeys) -> &mut u64; 8] = [
            |keys| &mut keys.declared_id,
            |keys| &mut keys.link,
            |keys| &mut keys.path,
            |keys| &mut keys.title,
            |keys| &mut keys.text,
            |keys| &mut keys.media,
            |keys| &mut keys.title_sketch,
            |keys| &mut keys.text_sketch,
        ];
        let (mut legacy, mut current) = (self.legacy.keys, self.current.keys);
        for select_key in selectors {
            if select_key(keys) == select_key(&mut legacy) {
                *select_key(keys) = *select_key(&mut current);
            }
        }
    }
}

struct Mender<'a> {
    store: &'a Store,
    settings: &'a FeedConfig,
    feed: &'a mut Feed,
}

impl Mender<'_> {
    fn mend_entries(&mut self, listed_entries: &[EntryForms], seen_entries: &mut [SeenEntry]) -> Result<()> {
        let mut unmatched_entries: HashMap<u64, Vec<&mut SeenEntry>> = HashMap::default();
        for seen_entry in seen_entries {
            unmatched_entries.entry(seen_entry.fingerprint).or_default().push(seen_entry);
        }
        let mut changed_entries = Vec::new();
        for forms in listed_entries {
            match unmatched_entries.remove(&forms.current.fingerprint) {
                Some(matches) => {
                    for seen_entry in matches {
                        self.mend_entry(forms, seen_entry)?;
                    }
                }
                None => changed_entries.push(forms),
            }
        }

        let mut unmatched_entries: Vec<&mut SeenEntry> = unmatched_entries.into_values().flatten().collect();
        unmatched_entries.sort_by_key(|seen_entry| seen_entry.id);
        let mut edited_entries = Vec::new();
        for forms in changed_entries {
            match unmatched_entries.iter().position(|seen_entry| forms.has_content_of(seen_entry)) {
                Some(index) => self.mend_entry(forms, unmatched_entries.remove(index))?,
                None => edited_entries.push(forms),
            }
        }

        // The diff decides whether these are edits, and needs comparable keys to do so.
        for forms in edited_entries {
            for seen_entry in unmatched_entries.iter_mut().filter(|seen| forms.may_be_edit_of(&seen.keys)) {
                forms.translate_keys(&mut seen_entry.keys);
                self.store.upsert_seen_entry(self.feed.number, seen_entry)?;
            }
        }
        self.store.set_stored_secrets(self.feed.number, &self.feed.state.stored_secrets)
    }

    /// Overwrites `seen_entry` and its item with `forms`, which is the same version of the same entry.
    fn mend_entry(&mut self, forms: &EntryForms, seen_entry: &mut SeenEntry) -> Result<()> {
        let is_explained = forms.has_content_of(seen_entry);
        let item = match seen_entry.status {
            EntryStatus::Published => self.store.find_item_by_id(seen_entry.id)?,
            _ => None,
        };
        if let Some(item) = item {
            // The item was redacted under earlier settings, whose token the feed may still echo.
            let needs_mending = is_damaged(&item) || self.has_credentials(&item.post);
            if !is_explained && (!needs_mending || self.would_reveal_token(&item, &forms.post)) {
                return Ok(());
            }
            self.mend_item(item, forms.post.clone())?;
        } else if !is_explained {
            return Ok(());
        }

        let SeenEntry { fingerprint, content_hash, keys, .. } = forms.current;
        let mended_entry = SeenEntry { fingerprint, content_hash, keys, ..seen_entry.clone() };
        if mended_entry != *seen_entry {
            *seen_entry = mended_entry;
            self.store.upsert_seen_entry(self.feed.number, seen_entry)?;
        }
        Ok(())
    }

    fn has_credentials(&self, post: &Post) -> bool {
        to_redacted_entry(&self.settings.secrets.credentials, &post.entry) != post.entry
    }

    /// Returns true if `post` has a value that `item` lacks, that is no known credential, and that is neither a
    /// word nor a short number.
    fn would_reveal_token(&self, item: &Item, post: &Post) -> bool {
        let is_separator = |character: char| !character.is_ascii_alphanumeric();
        let stored_texts = list_texts(&item.post).into_iter().chain(item.feed_content.as_deref());
        let stored_words: HashSet<&str> = stored_texts.flat_map(|text| text.split(is_separator)).collect();
        let redacted_post =
            Post::from_entry(to_redacted_entry(&self.settings.secrets.credentials, &post.entry));
        list_texts(&redacted_post).into_iter().flat_map(|text| text.split(is_separator)).any(|word| {
            let is_word = word.len() <= MAX_WORD_BYTES && word.bytes().all(|byte| byte.is_ascii_alphabetic());
            let is_number = word.len() <= MAX_NUMBER_DIGITS && word.bytes().all(|byte| byte.is_ascii_digit());
            !is_word && !is_number && !stored_words.contains(word)
        })
    }

    fn mend_item(&mut self, stored_item: Item, mut post: Post) -> Result<()> {
        let stored_post = &stored_item.post;
        let mut item = stored_item.clone();
        post.entry.updated = stored_post.entry.updated;

        // The stored body is the page's full text, or a text that the feed has since cut to a teaser.
        let has_full_text = item.feed_content.is_some();
        if has_full_text {
            item.feed_content = Some(post.entry.content.clone());
            post.entry.author = post.entry.author.or_else(|| stored_post.entry.author.clone());
        }
        if has_full_text || post.word_count < count_undamaged_words(stored_post) / 2 {
            post.entry.content.clone_from(&stored_post.entry.content);
            post.entry.image = post.entry.image.or_else(|| stored_post.entry.image.clone());
            post.excerpt.clone_from(&stored_post.excerpt);
            post.word_count = stored_post.word_count;
        }
        item.post = post;

        // A newly recorded secret outdates the output feeds, even if the item is unchanged.
        let stored_secrets = &mut self.feed.state.stored_secrets;
        let previous_hash = stored_secrets.compute_hash();
        record_secrets(&self.settings.secrets, &item.post, stored_secrets);
        let has_new_secret = stored_secrets.compute_hash() != previous_hash;

        if has_full_text && contains_placeholder(&item.post.entry.content) {
            let job = EnrichmentJob { sequence: item.sequence, needs_full_text: true, may_alert: false };
            self.store.enqueue_job(&job)?;
        }
        if item == stored_item && !has_new_secret {
            return Ok(());
        }
        debug!(id = %item.id, "item is mended");
        // The page could not be fetched from the damaged link.
        if self.settings.full_text && item.post.entry.url != stored_post.entry.url {
            self.store.enqueue_full_text_jobs(self.feed.number, MAX_BACKLOG_FULL_TEXTS)?;
        }
        if item.images.is_some() {
            self.store.enqueue_job(&EnrichmentJob::for_images(item.sequence))?;
        }
        save_mended_item(self.store, self.feed, item)
    }
}

/// A placeholder such as `${FEED_BLOG}` splits a word into several, so words with one are not counted.
fn count_undamaged_words(post: &Post) -> u32 {
    let text = extract_text(&post.entry.content);
    text.split_whitespace().filter(|word| !contains_placeholder(word)).map(count_words).sum()
}

fn is_damaged(item: &Item) -> bool {
    list_texts(&item.post).into_iter().chain(item.feed_content.as_deref()).any(contains_placeholder)
}

/// Replaces the full text of `item` with `article`, unless that has lost more than half of it.
pub(super) fn mend_full_text(store: &Store, feed: &Feed, mut item: Item, article: Post) -> Result<()> {
    if article.word_count < item.post.word_count / 2 || article.entry.content == item.post.entry.content {
        return Ok(());
    }
    let image =
        item.post.entry.image.clone().filter(|url| !contains_placeholder(url)).or(article.entry.image);
    let entry = Entry { content: article.entry.content, image, ..item.post.entry };
    item.post = Post { untitled: item.post.untitled, ..Post::from_entry(entry) };
    save_mended_item(store, feed, item)
}

/// Writes `item`, and replaces what was derived from its damaged text.
fn save_mended_item(store: &Store, feed: &Feed, mut item: Item) -> Result<()> {
    if [item.summary.get_text(), item.summary.get_why()].into_iter().flatten().any(contains_placeholder) {
        item.summary = Summary::Pending;
    }
    if store.load_marks()?.is_starred(item.id) {
        store.replace_star_copy(item.id, create_star_copy(&item, &feed.to_label()))?;
    }
    store.update_item(&item, SearchIndexEffect::Outdated)
}
