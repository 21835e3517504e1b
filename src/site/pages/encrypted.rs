//! The pages of an encrypted site: a shell without the river's data, and encrypted documents.

use anyhow::Result;
use serde_json::json;

use super::markdown::MarkdownPage;
use super::renderer::{CommonVariables, PageRenderer};
use super::{RenderedPages, UNCACHED_PAGES_KEY};
use crate::site::SiteBuilder;
use crate::site::build_cache::{BuildCache, PageFile, PageSet};
use crate::site::data_file::DataFile;
use crate::site::output::Output;
use crate::site::paths::{FRONT_PAGE_FILE, RULES_FILE};
use crate::site::theme::Assets;

/// A page that is published as a data file, which the client decrypts and displays.
pub struct Document {
    pub title: String,
    /// The relative URL that the page has on a site that is not encrypted.
    pub url: String,
    pub file: DataFile,
}

/// Writes the rules report and the Markdown pages as documents, and renders the shell and the `top/` files.
pub fn render_encrypted_pages(
    builder: &SiteBuilder<'_>,
    mut renderer: PageRenderer<'_>,
    assets: &Assets,
    markdown_pages: &[MarkdownPage],
    cache: &mut BuildCache,
) -> Result<RenderedPages> {
    let output = renderer.output;
    let mut documents =
        vec![write_document(output, "Rules", RULES_FILE, &renderer.render_rules_page(builder)?)?];
    for page in markdown_pages {
        documents.push(write_document(
            output,
            &page.title,
            &page.url,
            &renderer.render_markdown_page(page)?,
        )?);
    }

    // The remaining files are plaintext.
    renderer.set_common_variables(&CommonVariables::for_encrypted_shell(builder.config, assets).to_json())?;
    let mut files = renderer.write_top_files()?;
    let shell_html = renderer.render_front_page(builder.store, &[])?;
    files.push(PageFile::new(FRONT_PAGE_FILE, shell_html.as_bytes()));
    cache.page_sets.insert(UNCACHED_PAGES_KEY.to_owned(), PageSet::from_files(files));
    Ok(RenderedPages { front_page_html: Some(shell_html), documents })
}

fn write_document(output: &Output, title: &str, url: &str, html: &str) -> Result<Document> {
    let file = output.write_data_file(&serde_json::to_vec(&json!({ "html": html }))?)?;
    Ok(Document { title: title.to_owned(), url: url.to_owned(), file })
}
