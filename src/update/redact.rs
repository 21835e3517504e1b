//! Applies a feed's secrets to its content.
//!
//! An entry has three forms. It is identified without any credential. It is stored as published, except for
//! declared tokens in its text and links. It leaves the private river without the credentials that it was stored
//! with, which its feed's state records, so that they stay redacted after the feed's settings change.

use std::hash::{Hash, Hasher};

use foldhash::HashMap;
use xxhash_rust::xxh3::Xxh3;

use crate::config::secrets::FeedSecrets;
use crate::domain::changes::{Changes, DiffContext};
use crate::domain::entry::{Entry, FeedDocument};
use crate::domain::item::Post;
use crate::domain::query::QuerySubject;
use crate::domain::redactor::Redactor;
use crate::parser::clean_html;

pub fn redact_document(redactor: &Redactor, document: &mut FeedDocument) {
    for text in [&mut document.title, &mut document.site_url].into_iter().flatten() {
        redactor.redact_in_place(text);
    }
    for entry in document.entries.iter_mut().filter_map(|listed| listed.entry.as_mut()) {
        redact_entry(redactor, entry);
    }
}

/// Replaces each secret in the text fields of `entry` with its placeholder.
pub fn redact_entry(redactor: &Redactor, entry: &mut Entry) {
    let Entry { declared_id, title, url, author, content, image, enclosures, categories, warning, .. } =
        entry;
    redactor.redact_in_place(title);
    for text in [declared_id, url, author, image, warning].into_iter().flatten().chain(categories) {
        redactor.redact_in_place(text);
    }
    for enclosure in enclosures {
        redactor.redact_in_place(&mut enclosure.url);
    }

    let original_length = content.len();
    redactor.redact_in_place(content);
    // The secret may have been part of a tag, so changed content is sanitised again.
    if content.len() != original_length {
        *content = clean_html(content, None);
    }
}

/// Prepares a stored post for leaving the private river. `redactor` must have its feed's `stored_secrets`.
pub fn redact_post(redactor: &Redactor, post: &mut Post) {
    redact_entry(redactor, &mut post.entry);
    for line in [&mut post.entry.title, &mut post.excerpt] {
        *line = redactor.redact_truncated_line(std::mem::take(line));
    }
}

pub fn to_redacted_entry(redactor: &Redactor, entry: &Entry) -> Entry {
    let mut entry = entry.clone();
    redact_entry(redactor, &mut entry);
    entry
}

/// Returns `published` as it is stored. Its enclosures and its image keep their tokens, without which they would
/// not load.
pub fn to_stored_entry(secrets: &FeedSecrets, published: &Entry) -> Entry {
    Entry {
        enclosures: published.enclosures.clone(),
        image: published.image.clone(),
        ..to_redacted_entry(&secrets.declared_tokens, published)
    }
}

/// Returns every text that `post` stores.
pub(super) fn list_texts(post: &Post) -> Vec<&str> {
    let Entry { declared_id, title, url, author, content, image, enclosures, categories, warning, .. } =
        &post.entry;
    let optional_texts = [declared_id, url, author, image, warning].into_iter().flatten();
    let enclosure_urls = enclosures.iter().map(|enclosure| &enclosure.url);
    let texts = [title, content, &post.excerpt].into_iter().chain(optional_texts).chain(categories);
    texts.chain(enclosure_urls).map(String::as_str).collect()
}

/// Adds the credentials that occur in `post` to `stored_secrets`.
pub(super) fn record_secrets(secrets: &FeedSecrets, post: &Post, stored_secrets: &mut Redactor) {
    record_secrets_in_texts(secrets, &list_texts(post), stored_secrets);
    let is_in_enclosure =
        |token: &str| post.entry.enclosures.iter().any(|enclosure| enclosure.url.contains(token));
    stored_secrets.add_secrets_of(&secrets.enclosure_tokens.filter_secrets(is_in_enclosure));
}

fn record_secrets_in_texts(secrets: &FeedSecrets, texts: &[&str], stored_secrets: &mut Redactor) {
    let occurs = |secret: &str| texts.iter().any(|text| text.contains(secret));
    stored_secrets.add_secrets_of(&secrets.credentials.filter_secrets(occurs));
}

/// Gives the title and the home page of `document` their stored form, and records the credentials in them.
pub(super) fn prepare_metadata(
    secrets: &FeedSecrets,
    document: &mut FeedDocument,
    stored_secrets: &mut Redactor,
) {
    for text in [&mut document.title, &mut document.site_url].into_iter().flatten() {
        secrets.declared_tokens.redact_in_place(text);
        record_secrets_in_texts(secrets, &[text], stored_secrets);
    }
}

/// The posts whose stored form differs from the form in which they are identified.
#[derive(Default)]
pub struct StoredPosts {
    /// By the hash of the identified form.
    posts: HashMap<u64, Post>,
}

impl StoredPosts {
    /// Gives each of `entries` the form in which it is identified, and adds the credentials in its stored form to
    /// `stored_secrets`.
    pub fn extract_from<'a>(
        entries: impl IntoIterator<Item = &'a mut Entry>,
        secrets: &FeedSecrets,
        stored_secrets: &mut Redactor,
    ) -> Self {
        let mut posts = HashMap::default();
        if secrets.is_empty() {
            return Self { posts };
        }
        for entry in entries {
            let stored = Post::from_entry(to_stored_entry(secrets, entry));
            record_secrets(secrets, &stored, stored_secrets);
            redact_entry(&secrets.identity, entry);
            let identified = Post::from_entry(entry.clone());
            if identified != stored {
                posts.entry(hash_post(&identified)).or_insert(stored);
            }
        }
        Self { posts }
    }

    /// Gives each post of `changes` its stored form, which is also the form that rules match.
    pub fn restore_in(&self, changes: &mut Changes, context: &DiffContext<'_>) {
        for item in &mut changes.new_items {
            if self.restore_post(&mut item.post) {
                let subject = QuerySubject::without_marks(&item.post, None, context.feed, item.time);
                item.evaluation = context.rules.evaluate_rules(subject);
            }
        }
        let edited_posts = changes.edits.iter_mut().filter_map(|edit| edit.post.as_mut());
        for post in edited_posts.chain(changes.held.iter_mut().map(|item| &mut item.post)) {
            self.restore_post(post);
        }
    }

    /// Returns true if `post` changed.
    fn restore_post(&self, post: &mut Post) -> bool {
        if self.posts.is_empty() {
            return false;
        }
        let Some(stored) = self.posts.get(&hash_post(post)) else { return false };
        post.clone_from(stored);
        true
    }
}

fn hash_post(post: &Post) -> u64 {
    let mut hasher = Xxh3::new();
    post.hash(&mut hasher);
    hasher.finish()
}
