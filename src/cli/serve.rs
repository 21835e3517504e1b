//! `serve` and `demo`.

use std::net::{Ipv4Addr, SocketAddr};

use clap::Args;
use serde_json::json;

use super::CliContext;
use crate::commands::{CommandContext, CommandResult, demo, links};
use crate::config::Config;
use crate::server::{self, demo::DemoPublishers};

#[derive(Args)]
pub struct ServeArguments {
    /// The port on loopback; 0 takes any free one
    #[arg(long, default_value_t = 8787)]
    port: u16,
    /// Listen elsewhere, such as 0.0.0.0:8787 for your whole network
    #[arg(long, value_name = "ADDR", conflicts_with = "port")]
    listen: Option<SocketAddr>,
}

#[derive(Args)]
pub struct DemoArguments {
    /// Build the sample river and stop
    #[arg(long)]
    no_serve: bool,
    /// [default: any free one]
    #[arg(long, default_value_t = 0, hide_default_value = true)]
    port: u16,
}

/// Serves the river, and prints the URL of `page_path`, which is relative to the front page.
pub fn serve_page(cli: &CliContext<'_>, arguments: &ServeArguments, page_path: &str) -> CommandResult<()> {
    let config = links::ensure_site_is_built(cli.command)?;
    let address = arguments.listen.unwrap_or((Ipv4Addr::LOCALHOST, arguments.port).into());
    print_url_and_serve(cli, &config, address, page_path)
}

/// Without `-C` it uses a temporary directory, so it cannot touch a real river.
pub fn run_demo(cli: &CliContext<'_>, arguments: &DemoArguments) -> CommandResult<()> {
    let temporary_directory = tempfile::Builder::new()
        .prefix("riverlet-demo-")
        .disable_cleanup(arguments.no_serve && cli.explicit_directory.is_none())
        .tempdir()?;
    let directory = cli.explicit_directory.as_deref().unwrap_or(temporary_directory.path());
    let context = CommandContext { directory, ..cli.command };

    demo::prepare_directory(directory)?;
    DemoPublishers::start_server(context.clock.now_seconds())?.write_river_files(directory)?;
    let report = demo::run_demo(context)?;
    if arguments.no_serve {
        let message = format!("{report}\nRead it with `riverlet -C {} serve`.", directory.display());
        return cli.terminal.print_outcome(&report, message);
    }
    cli.terminal.print_hint(&report.to_string());
    print_url_and_serve(cli, &context.load_config()?, (Ipv4Addr::LOCALHOST, arguments.port).into(), "")
}

fn print_url_and_serve(
    cli: &CliContext<'_>,
    config: &Config,
    address: SocketAddr,
    page_path: &str,
) -> CommandResult<()> {
    let secret = links::load_verified_secret(config)?;
    let listener = server::bind_listener(address)?;
    let mut url = format!(
        "http://{}/{}/{page_path}",
        listener.local_addr()?,
        secret.derive_path_token(config.site.access)
    );
    if page_path.is_empty() {
        url += &secret.build_pairing_fragment(config);
    }
    cli.terminal.print_hint("Open this URL, and press Ctrl+C when you are done:");
    cli.terminal.print_output(&json!({ "url": &url }), &[url])?;
    Ok(server::serve_river(listener, config, cli.command.clock)?)
}
