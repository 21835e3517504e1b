//! Converts the user's Markdown, in `pages/*.md` and in feed notes, to HTML.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd, html};
use serde::Serialize;

use crate::parser;
use crate::site::paths::encode_path_segment;
use crate::site::theme;

#[derive(Serialize)]
pub struct MarkdownPage {
    /// The text of the first heading, or else the name of the file.
    pub title: String,
    /// `file_path`, percent-encoded.
    #[serde(rename = "path")]
    pub url: String,
    /// The path of the rendered page, relative to the home directory.
    #[serde(skip)]
    pub file_path: String,
    pub html: String,
}

/// Returns a page for each `.md` file below `pages/` in `river_directory`, ordered by path.
pub fn load_markdown_pages(river_directory: &Path) -> Result<Vec<MarkdownPage>> {
    let mut pages = Vec::new();
    for (relative_path, source_path) in theme::list_visible_files(&river_directory.join("pages"))? {
        if let Some((stem, extension)) = relative_path.rsplit_once('.')
            && extension.eq_ignore_ascii_case("md")
        {
            pages.push(load_markdown_page(&source_path, stem.replace('/', "-"))?);
        }
    }
    Ok(pages)
}

fn load_markdown_page(source_path: &Path, name: String) -> Result<MarkdownPage> {
    let bytes = fs::read(source_path).with_context(|| format!("cannot read {}", source_path.display()))?;
    let markdown = parser::decode_text(&bytes, None);
    Ok(MarkdownPage {
        url: format!("page/{}.html", encode_path_segment(&name)),
        file_path: format!("page/{name}.html"),
        title: find_first_heading(&markdown).unwrap_or(name),
        html: render_markdown(&markdown),
    })
}

/// Returns `markdown` as sanitised HTML.
pub fn render_markdown(markdown: &str) -> String {
    if markdown.is_empty() {
        return String::new();
    }
    let mut raw_html = String::new();
    html::push_html(&mut raw_html, parse_markdown(markdown));
    parser::clean_html(&raw_html, None)
}

fn parse_markdown(markdown: &str) -> Parser<'_> {
    let options = Options::ENABLE_TABLES
        | Options::ENABLE_FOOTNOTES
        | Options::ENABLE_STRIKETHROUGH
        | Options::ENABLE_YAML_STYLE_METADATA_BLOCKS;
    Parser::new_ext(markdown, options)
}

/// Returns the text of the first heading, or `None` if there is no heading or it has no text.
fn find_first_heading(markdown: &str) -> Option<String> {
    let mut heading = String::new();
    for event in
        parse_markdown(markdown).skip_while(|event| !matches!(event, Event::Start(Tag::Heading { .. })))
    {
        match event {
            Event::Text(text) | Event::Code(text) => heading.push_str(&text),
            Event::End(TagEnd::Heading(_)) => break,
            _ => {}
        }
    }
    if heading.is_empty() { None } else { Some(heading) }
}
