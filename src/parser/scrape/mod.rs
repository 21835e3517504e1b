//! Scrapes a page that has no feed into a list of entries, with given selectors or by detecting its main list.
//!
//! `page_index` numbers the elements, and every other module refers to an element by that index. Detection ranks
//! each element as a field (`field_ranking`), clusters similar elements (`clustering`), scores each cluster as a
//! list of posts (`group`), chooses one (`detect`) and writes selectors for it (`generate`). Entries are always
//! read with selectors (`extract`), unless the list exists only as JSON (`embedded_json`).

mod boilerplate;
mod class_names;
mod clustering;
mod dates;
mod detect;
mod embedded_json;
mod extract;
mod field_candidates;
mod field_ranking;
mod generate;
mod group;
mod group_merging;
mod inert;
mod item;
mod known_items;
mod links;
mod page_index;
mod pick;
mod post_weight;
mod repair;
mod selectors;
mod title;

use url::Url;

pub use inert::to_inert_html;
pub use pick::pick_selectors;
pub use repair::propose_selectors;
pub use selectors::SelectorError;

use super::base::Base;
use super::clean::{TextFormat, convert_to_line};
use super::raw_entry::RawEntry;
use super::{ParseError, page};
use crate::domain::entry::FeedDocument;
use crate::domain::selectors::Selectors;
use embedded_json::JsonList;
use known_items::KnownItems;
use page_index::PageIndex;

/// The maximum number of entries from one page.
const MAX_ITEMS: usize = 5000;

#[derive(Clone, Debug, PartialEq)]
pub struct ScrapedPage {
    pub document: FeedDocument,
    /// How the list was found, as a phrase for the user.
    pub method: &'static str,
    /// Selectors that extract the same entries from the same page. Empty if the list exists only as JSON.
    pub selectors: Selectors,
}

/// The entries of a page before sanitising. The other fields are those of [`ScrapedPage`].
struct Extraction {
    entries: Vec<RawEntry>,
    method: &'static str,
    selectors: Selectors,
}

impl From<JsonList> for Extraction {
    fn from(list: JsonList) -> Self {
        Self { entries: list.entries, method: list.method, selectors: Selectors::default() }
    }
}

/// Scrapes the page fetched from `page_url` at time `now`. If `selectors.item` is empty, the page's main list
/// is detected, and the other `selectors` override the detected ones.
pub fn scrape_page(
    bytes: &[u8],
    content_type: Option<&str>,
    page_url: Option<&Url>,
    selectors: &Selectors,
    now: i64,
) -> Result<ScrapedPage, ParseError> {
    let dom = page::parse_page(bytes, content_type)?;
    let page = PageIndex::new(&dom, page_url);
    let Extraction { entries, method, selectors } = if selectors.item.is_empty() {
        detect_entries(&page, selectors, now)
    } else {
        let entries = extract::extract_entries(&page, selectors, now);
        Extraction { entries, method: "selectors", selectors: selectors.clone() }
    };
    let document = FeedDocument {
        title: find_page_title(&dom),
        site_url: page_url.and_then(Base::to_public_url).or_else(|| page.url.clone()).map(String::from),
        entries: entries.into_iter().map(|entry| entry.into_listed_entry(&page.base)).collect(),
        ..FeedDocument::default()
    };
    Ok(ScrapedPage { document, method, selectors })
}

/// Returns the page's `<title>`, or else its `og:site_name`.
fn find_page_title(dom: &dom_query::Document) -> Option<String> {
    let title = convert_to_line(&dom.select_single("title:not(svg title)").text(), TextFormat::Plain);
    if !title.is_empty() {
        return Some(title);
    }
    let site_name = page::find_attribute(dom, "meta[property='og:site_name']", "content")?;
    Some(convert_to_line(&site_name, TextFormat::Plain))
}

/// Extracts the main list in the markup. Falls back to the list in the page's JSON if the markup has no list,
/// or only a list of bare links that is no longer than the JSON list and has none of its entries.
fn detect_entries(page: &PageIndex, overrides: &Selectors, now: i64) -> Extraction {
    let json_list = embedded_json::find_json_list(page);
    let mut json_items = KnownItems::default();
    for entry in json_list.iter().flat_map(|list| &list.entries) {
        json_items.insert(entry.url.as_ref().map(Url::as_str), &entry.title);
    }
    let Some(list) = detect::find_main_list(page, &json_items) else {
        return match json_list {
            Some(json_list) => json_list.into(),
            None => Extraction { entries: Vec::new(), method: "nothing", selectors: Selectors::default() },
        };
    };
    let shared_count = json_items.count_matches(page, &list.items);
    let method = match json_list {
        Some(json_list)
            if shared_count == 0 && list.has_bare_links && json_list.entries.len() >= list.items.len() =>
        {
            return json_list.into();
        }
        Some(json_list) if shared_count * 10 >= list.items.len() * 8 => json_list.method,
        _ => detect::find_markup_format(page, &list.items).unwrap_or("a repeating structure"),
    };
    let selectors = generate::generate_selectors(page, &list.items).with_overrides(overrides);
    Extraction { entries: extract::extract_entries(page, &selectors, now), method, selectors }
}
