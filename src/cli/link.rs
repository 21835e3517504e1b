//! `link` and `rotate`.

use std::io::IsTerminal;

use clap::Args;
use qrcode::QrCode;
use qrcode::render::unicode::Dense1x2;
use serde_json::json;

use super::CliContext;
use crate::commands::{CommandResult, links};
use crate::deploy::github::WORKFLOW_PATH;
use crate::project::secret::{OLD_SECRET_VARIABLE, SECRET_VARIABLE};

#[derive(Args)]
pub struct LinkArguments {
    /// A mirrored feed, or the id of a [[mirror]] [default: the site]
    feed: Option<String>,
}

pub fn print_links(cli: &CliContext<'_>, arguments: &LinkArguments) -> CommandResult<()> {
    let config = cli.command.load_config()?;
    let secret = links::load_verified_secret(&config)?;
    if config.site.url.is_none() {
        cli.terminal
            .print_hint("Paths are from site/. Set `url` under [site] for absolute URLs and a QR code.");
    }
    if let Some(name) = &arguments.feed {
        let urls = links::get_output_feed_links(&config, name)?;
        return cli.terminal.print_output(&urls, &[urls.rss.clone(), urls.atom.clone(), urls.json.clone()]);
    }

    let url = secret.build_pairing_link(&config);
    let mut lines = vec![url.clone()];
    if config.site.url.is_some() && std::io::stdout().is_terminal() {
        // The colours are swapped because most terminals are dark, and scanners expect dark on light.
        lines.push(
            QrCode::new(&url)?.render().dark_color(Dense1x2::Light).light_color(Dense1x2::Dark).build(),
        );
    }
    cli.terminal.print_output(&json!({ "url": url }), &lines)
}

pub fn rotate_secret(cli: &CliContext<'_>) -> CommandResult<()> {
    let report = links::rotate_secret(cli.command)?;
    let next_step = if cli.command.directory.join(WORKFLOW_PATH).exists() {
        "The old link works until you run `gh secret set -f .env` and the workflow has run. Do that"
            .to_owned()
    } else if report.rebuilt {
        "Publish site/ again".to_owned()
    } else {
        format!("Copy {SECRET_VARIABLE} and {OLD_SECRET_VARIABLE} from .env to where the river runs")
    };
    let message =
        format!("The secret is new. {next_step}, and give each device the URL from `riverlet link`.");
    cli.terminal.print_outcome(&report, message)
}
