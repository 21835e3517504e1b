//! Parses an RSS or Atom document.

mod media;
mod repair;
mod scope;
mod split;
mod supplement;
mod text;
mod writer;

use feed_rs::model::Feed;

use self::repair::repair_document;
use self::scope::{NamedElement, Scope};
use self::split::split_document;
use self::supplement::read_supplement;
use super::adapter::Channel;
use super::gaps::Supplement;
use super::{list_entries, parse_repaired};
use crate::domain::entry::{Entry, FeedDocument};
use crate::parser::ParseError;
use crate::parser::base::Base;
use crate::parser::markup::{Scanner, Tag, Token, parse_elements};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Dialect {
    Rss,
    Atom,
}

/// The element whose children are being parsed.
#[derive(Clone, Copy)]
enum Parent<'a> {
    /// The feed's `channel` or `feed` element, without its entries.
    Channel,
    /// An entry, with its start tag.
    Entry(Tag<'a>),
}

pub fn parse_document(
    text: &str,
    base: Base,
    is_known: &dyn Fn(u64) -> bool,
) -> Result<FeedDocument, ParseError> {
    let parts = split_document(text)?;
    let channel_scope = Scope::new(parts.dialect, &parts.containers, base.clone());
    let (feed, supplement) = parse_children(Parent::Channel, &parts.head, &channel_scope)?;
    let channel = Channel::new(feed, supplement, base);

    let scope = Scope::new(parts.dialect, &parts.containers, channel.base.clone());
    let entries = list_entries(&parts.entries, is_known, |source| {
        let mut scanner = Scanner::new(source);
        let Some(Token::StartTag(tag)) = scanner.next() else { return Ok(Entry::default()) };
        let markup = &source[scanner.token_end()..];
        let (feed, supplement) = parse_children(Parent::Entry(tag), markup, &scope.enter_element(&tag))?;
        Ok(channel.adapt_entry(feed, supplement))
    })?;
    Ok(FeedDocument { entries, is_truncated: !parts.is_complete, ..channel.into_document() })
}

/// Parses `markup`, the content of `parent`, as a document of its own. Memory use is therefore bounded by
/// the largest entry, and not by the feed.
fn parse_children<'a>(
    parent: Parent<'a>,
    markup: &'a str,
    scope: &Scope,
) -> Result<(Feed, Supplement<'a>), ParseError> {
    let children: Vec<NamedElement> = scope.name_elements(parse_elements(markup)?);
    let feed = parse_repaired(&repair_document(parent, &children, scope))?;
    Ok((feed, read_supplement(parent, &children, scope)))
}
