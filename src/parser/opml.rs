//! Parses subscription lists in OPML, tolerating malformed XML, and writes them as OPML 2.0.

use std::collections::BTreeMap;

use foldhash::HashMap;
use html_escape::encode_double_quoted_attribute;

use super::markup::{Scanner, Tag, Token, remove_control_characters};
use super::{MAX_DEPTH, ParseError, decode_document};
use crate::domain::html::truncate_line;

/// Titles and folder paths are truncated to this length, since a path is copied for each feed in it.
const MAX_NAME_CHARACTERS: usize = 300;

const MAX_FOLDERS_PER_FEED: usize = 100;

/// One subscription.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct OpmlFeed {
    /// The feed's URL, trimmed but not validated.
    pub url: String,
    pub title: Option<String>,
    pub site_url: Option<String>,
    /// The path of every folder that lists the feed, with `/` between the names.
    pub folders: Vec<String>,
}

/// An `outline` element whose end tag has not been reached.
#[derive(PartialEq)]
enum OpenOutline {
    Feed,
    Folder { name: String },
}

/// Returns the feeds in document order, with each URL once.
pub fn parse_opml(bytes: &[u8]) -> Result<Vec<OpmlFeed>, ParseError> {
    let text = decode_document(bytes, None)?;
    let mut feeds: Vec<OpmlFeed> = Vec::new();
    let mut indexes_by_url = HashMap::default();
    let mut stack: Vec<OpenOutline> = Vec::new();
    let mut has_opml_element = false;
    let mut scanner = Scanner::new(&text);
    while let Some(token) = scanner.next() {
        match token {
            Token::EndTag(name) if name.eq_ignore_ascii_case("outline") => {
                stack.pop();
            }
            Token::StartTag(tag) if tag.has_name("opml") => has_opml_element = true,
            _ if starts_outline(scanner.token_source()) => {
                let tag = scan_outline_tag(&text, &mut scanner);
                // A feed has no children, so its end tag is missing.
                stack.pop_if(|outline| *outline == OpenOutline::Feed);
                let feed = parse_feed_outline(&tag);
                if !tag.is_self_closing {
                    stack.push(match feed {
                        Some(_) => OpenOutline::Feed,
                        None => OpenOutline::Folder {
                            name: get_name(&tag, ["text", "title"]).unwrap_or_default(),
                        },
                    });
                }
                if stack.len() > MAX_DEPTH {
                    return Err(ParseError::TooDeep(MAX_DEPTH));
                }
                let Some(feed) = feed else { continue };
                let index = *indexes_by_url.entry(feed.url.clone()).or_insert(feeds.len());
                if index == feeds.len() {
                    feeds.push(feed);
                }
                add_folder(&mut feeds[index], &stack);
            }
            _ => {}
        }
    }
    if has_opml_element || !feeds.is_empty() { Ok(feeds) } else { Err(ParseError::NotOpml) }
}

/// Returns true if `source` is an `outline` start tag, or the part of one before an unescaped `<`.
fn starts_outline(source: &str) -> bool {
    source.strip_prefix('<').is_some_and(|tag| Tag::new(tag.trim_end_matches('>')).has_name("outline"))
}

/// Returns the `outline` tag that starts at the last token of `scanner`, and advances past it.
///
/// Exporters leave HTML unescaped in attributes, so the tag extends to the last stray `>` before the next
/// OPML tag.
fn scan_outline_tag<'a>(text: &'a str, scanner: &mut Scanner<'a>) -> Tag<'a> {
    let start = scanner.token_start() + "<".len();
    let is_opml_element =
        |name: &str| ["outline", "body", "opml"].iter().any(|known| known.eq_ignore_ascii_case(name));
    let mut lookahead = scanner.clone();
    while let Some(token) = lookahead.next() {
        match token {
            Token::EndTag(name) if is_opml_element(name) => break,
            _ if starts_outline(lookahead.token_source()) => break,
            Token::Text(source) if source.contains('>') => *scanner = lookahead.clone(),
            _ => {}
        }
    }
    let source = &text[start..scanner.token_end()];
    Tag::new(source.rsplit_once('>').map_or(source, |(tag, _)| tag))
}

/// Returns `None` if `tag` has no feed URL.
fn parse_feed_outline(tag: &Tag) -> Option<OpmlFeed> {
    let url = match tag.get_attribute("xmlUrl") {
        Some(url) => url,
        None if tag.has_attribute_value("type", "rss") || tag.has_attribute_value("type", "atom") => {
            tag.get_attribute("url")?
        }
        None => return None,
    };
    let url = remove_control_characters(url).trim().to_owned();
    if url.is_empty() {
        return None;
    }
    Some(OpmlFeed {
        url,
        title: get_name(tag, ["title", "text"]),
        site_url: tag.get_attribute("htmlUrl").map(String::from),
        folders: Vec::new(),
    })
}

/// Returns the value of the first of `attributes` that `tag` has, as one line.
fn get_name(tag: &Tag, attributes: [&str; 2]) -> Option<String> {
    let name = attributes.iter().find_map(|attribute| tag.get_attribute(attribute))?;
    Some(truncate_line(&name, MAX_NAME_CHARACTERS))
}

/// Adds the path of the folders in `stack` to `feed.folders`.
fn add_folder(feed: &mut OpmlFeed, stack: &[OpenOutline]) {
    let mut names = Vec::new();
    for outline in stack {
        if let OpenOutline::Folder { name } = outline
            && !name.is_empty()
        {
            names.push(name.as_str());
        }
    }
    let path = truncate_line(&names.join("/"), MAX_NAME_CHARACTERS);
    if !path.is_empty() && feed.folders.len() < MAX_FOLDERS_PER_FEED && !feed.folders.contains(&path) {
        feed.folders.push(path);
    }
}

#[derive(Default)]
struct Folder<'a> {
    feeds: Vec<&'a OpmlFeed>,
    subfolders: BTreeMap<&'a str, Folder<'a>>,
}

/// Returns an OPML 2.0 document that lists each feed once in each of its folders.
pub fn write_opml(title: &str, feeds: &[OpmlFeed]) -> String {
    let mut root = Folder::default();
    for feed in feeds {
        if feed.folders.is_empty() {
            root.feeds.push(feed);
        }
        for path in &feed.folders {
            let mut folder = &mut root;
            for name in path.split('/').filter(|name| !name.is_empty()) {
                folder = folder.subfolders.entry(name).or_default();
            }
            folder.feeds.push(feed);
        }
    }
    let mut opml = String::from("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<opml version=\"2.0\">\n");
    opml += &format!("  <head>\n    <title>{}</title>\n  </head>\n  <body>\n", escape_xml(title));
    write_folder(&mut opml, &root, "    ");
    opml + "  </body>\n</opml>\n"
}

fn write_folder(opml: &mut String, folder: &Folder, indent: &str) {
    for feed in &folder.feeds {
        let name = escape_xml(feed.title.as_ref().unwrap_or(&feed.url));
        let url = escape_xml(&feed.url);
        *opml += &format!("{indent}<outline type=\"rss\" text=\"{name}\" title=\"{name}\" xmlUrl=\"{url}\"");
        if let Some(site_url) = &feed.site_url {
            *opml += &format!(" htmlUrl=\"{}\"", escape_xml(site_url));
        }
        *opml += "/>\n";
    }
    for (name, subfolder) in &folder.subfolders {
        let name = escape_xml(name);
        *opml += &format!("{indent}<outline text=\"{name}\" title=\"{name}\">\n");
        write_folder(opml, subfolder, &format!("{indent}  "));
        *opml += &format!("{indent}</outline>\n");
    }
}

fn escape_xml(text: &str) -> String {
    remove_control_characters(encode_double_quoted_attribute(text)).into_owned()
}
