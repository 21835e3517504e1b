//! Extracts the main article of a web page, without navigation and other boilerplate.

use std::panic::{AssertUnwindSafe, catch_unwind};

use dom_query::{Document, NodeData};
use dom_smoothie::{Article, Readability};
use url::Url;

use super::base::remove_credentials;
use super::raw_entry::RawEntry;
use super::{ParseError, date, page};
use crate::domain::entry::Entry;
use crate::domain::link::remove_tracking_parameters;

/// The limit on [`estimate_extraction_cost`].
const MAX_EXTRACTION_COST: usize = 400_000_000;

/// Returns the article of the page fetched from `page_url`. The entry's URL is the page's canonical URL if it
/// declares one, and otherwise `page_url`.
pub fn extract_article(
    bytes: &[u8],
    content_type: Option<&str>,
    page_url: Option<&Url>,
) -> Result<Entry, ParseError> {
    let document = page::parse_page(bytes, content_type)?;
    if estimate_extraction_cost(&document) > MAX_EXTRACTION_COST {
        return Err(ParseError::PageTooComplex);
    }
    let base = page::find_link_base(&document, page_url);
    let url = page::find_canonical_url(&document, &base)
        .or_else(|| remove_credentials(page_url?).map(remove_tracking_parameters));
    let article = run_readability(document).ok_or(ParseError::NoArticle)?;
    if article.text_content.trim().is_empty() {
        return Err(ParseError::NoArticle);
    }
    let raw_entry = RawEntry {
        title: article.title,
        url,
        author: article.byline.unwrap_or_default(),
        published: article.published_time.and_then(|text| date::parse(&text)),
        estimated_date: None,
        html: article.content.into(),
        image: article.image.and_then(|reference| base.resolve_url(&reference)),
    };
    Ok(raw_entry.into_entry(&base))
}

/// Returns `None` if dom_smoothie finds no article or panics.
fn run_readability(document: Document) -> Option<Article> {
    // Without a base URL, dom_smoothie leaves relative links for the sanitiser to resolve.
    document.select("base").remove();
    let extract = || Readability::with_document(document, None, None).ok()?.parse().ok();
    catch_unwind(AssertUnwindSafe(extract)).ok().flatten()
}

/// Estimates dom_smoothie's running time: it visits a node, and reads its text, once for each ancestor, and
/// each visit walks the ancestors.
fn estimate_extraction_cost(document: &Document) -> usize {
    let mut cost = 0_usize;
    let mut stack = vec![(document.root(), 0)];
    while let Some((node, depth)) = stack.pop() {
        let text_bytes = node.query_or(0, |node| match &node.data {
            NodeData::Text { contents } => contents.len(),
            _ => 0,
        });
        cost = cost.saturating_add(depth * (depth + text_bytes));
        stack.extend(node.children_it(false).map(|child| (child, depth + 1)));
    }
    cost
}
