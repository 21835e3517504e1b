//! Renders the theme's page templates. `docs/theming.md` lists the variables of each.

use anyhow::Result;
use serde::Serialize;
use serde_json::json;
use tera::{Context, Value};

use super::markdown::MarkdownPage;
use super::view::{Card, CardLoader, FeedView};
use crate::config::Config;
use crate::domain::item::Sequence;
use crate::domain::rules::RuleReport;
use crate::site::SiteBuilder;
use crate::site::build_cache::PageFile;
use crate::site::output::Output;
use crate::site::paths::{FRONT_PAGE_FILE, RULES_FILE};
use crate::site::theme::{Assets, Theme};
use crate::store::Store;

/// A variable of one template.
pub struct Variable {
    name: &'static str,
    value: Value,
}

pub fn create_variable(name: &'static str, value: &impl Serialize) -> Variable {
    Variable { name, value: Value::from_serializable(value) }
}

/// The variables that every page template receives.
pub struct CommonVariables<'a> {
    config: &'a Config,
    assets: &'a Assets,
    title: &'a str,
    timezone_name: &'a str,
    markdown_pages: &'a [MarkdownPage],
}

impl<'a> CommonVariables<'a> {
    pub fn for_river(config: &'a Config, assets: &'a Assets, markdown_pages: &'a [MarkdownPage]) -> Self {
        let site = &config.site;
        Self { config, assets, title: &site.title, timezone_name: site.get_timezone_name(), markdown_pages }
    }

    /// Omits the river's title, time zone and pages, for the plaintext files of an encrypted site.
    pub fn for_encrypted_shell(config: &'a Config, assets: &'a Assets) -> Self {
        Self { config, assets, title: "Riverlet", timezone_name: "UTC", markdown_pages: &[] }
    }

    pub fn to_json(&self) -> serde_json::Value {
        let page_links: Vec<_> =
            self.markdown_pages.iter().map(|page| json!({ "title": page.title, "path": page.url })).collect();
        let syncs_over_http = self.config.sync.as_ref().is_some_and(|sync| sync.url.starts_with("http:"));
        json!({
            "site": {
                "title": self.title,
                "timezone": self.timezone_name,
                "access": self.config.site.access,
                "connect": if syncs_over_http { " http:" } else { "" },
            },
            "assets": self.assets.directory,
            "asset_files": self.assets.files,
            "pages": page_links,
        })
    }
}

pub struct PageRenderer<'a> {
    pub output: &'a Output,
    theme: &'a Theme,
    common_context: Context,
    card_loader: CardLoader<'a>,
}

impl<'a> PageRenderer<'a> {
    pub fn new(
        builder: &SiteBuilder<'a>,
        output: &'a Output,
        common_variables: &serde_json::Value,
        feed_views: &[FeedView<'_>],
    ) -> Result<Self> {
        Ok(Self {
            output,
            theme: builder.theme,
            common_context: Context::from_serialize(common_variables)?,
            card_loader: CardLoader::new(feed_views, &builder.config.site.timezone),
        })
    }

    pub fn set_common_variables(&mut self, common_variables: &serde_json::Value) -> Result<()> {
        self.common_context = Context::from_serialize(common_variables)?;
        Ok(())
    }

    /// Renders `template_name` for the page at `path`, which determines the variable `root`.
    fn render_page(
        &self,
        template_name: &str,
        path: &str,
        variables: impl IntoIterator<Item = Variable>,
    ) -> Result<String> {
        let mut context = self.common_context.clone();
        context.insert("root", get_root_url(path));
        for variable in variables {
            context.insert_value(variable.name, variable.value);
        }
        self.theme.render_template(template_name, &context)
    }

    /// Renders `template_name` and writes the result to `path`.
    pub fn write_page(
        &self,
        template_name: &str,
        path: &str,
        variables: impl IntoIterator<Item = Variable>,
    ) -> Result<PageFile> {
        self.output.write_page(path, self.render_page(template_name, path, variables)?.as_bytes())
    }

    /// Returns the variable `cards` with the items of `sequences`, for the page at `path`.
    pub fn load_cards(&self, store: &Store, sequences: &[Sequence], path: &str) -> Result<Variable> {
        Ok(create_variable("cards", &self.card_loader.load_cards(store, sequences, get_root_url(path))?))
    }

    /// Writes the theme's `top/` files to the home directory. Those that end in `.tera` are rendered.
    pub fn write_top_files(&self) -> Result<Vec<PageFile>> {
        let mut files = Vec::new();
        for (name, content) in self.theme.iter_files_under("top/") {
            files.push(match name.strip_suffix(".tera") {
                Some(path) => self.write_page(&format!("top/{name}"), path, [])?,
                None => self.output.write_page(name, content)?,
            });
        }
        Ok(files)
    }

    /// Renders the front page, which is also the shell of the reader, with a card for each of `stories`.
    pub fn render_front_page(&self, store: &Store, stories: &[Sequence]) -> Result<String> {
        let cards = self.load_cards(store, stories, FRONT_PAGE_FILE)?;
        self.render_page(
            "index.html",
            FRONT_PAGE_FILE,
            [cards, create_variable("blank_card", &Card::default())],
        )
    }

    pub fn render_rules_page(&self, builder: &SiteBuilder<'_>) -> Result<String> {
        let mut reports = Vec::new();
        for rule in &builder.config.rules.definitions {
            reports.push(RuleReport::new(rule, builder.store.get_rule_stats(rule)?));
        }
        self.render_page("rules.html", RULES_FILE, [create_variable("rules", &reports)])
    }

    pub fn render_markdown_page(&self, page: &MarkdownPage) -> Result<String> {
        self.render_page("page.html", &page.file_path, [create_variable("page", page)])
    }
}

/// Returns the relative URL of the home directory from the page at `path`, which is at most one directory deep.
fn get_root_url(path: &str) -> &'static str {
    if path.contains('/') { "../" } else { "" }
}
