//! `import`, `export`, `backup` and `restore`.

use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result};

use super::{CommandContext, CommandError, CommandResult, Stage};
use crate::config::Config;
use crate::feeds::load_subscriptions;
use crate::parser::opml::parse_opml;
use crate::project::secret::Secret;
use crate::project::{self, LockedProject};
use crate::site;
use crate::store::Store;
use crate::transfer::backup::{self, BackupReport, RestoreReport};
use crate::transfer::export;
use crate::transfer::import::{ImportFile, ImportReport};
use crate::update::register::register_subscriptions;

/// Imports OPML, a Riverlet export, a marks file or another reader's stars.
pub fn import_file(context: CommandContext<'_>, path: &Path) -> CommandResult<ImportReport> {
    let config = context.load_config()?;
    let read_and_import = || import_parsed_file(context, &config, ImportFile::parse(&std::fs::read(path)?)?);
    Ok(read_and_import().with_context(|| format!("nothing was imported from {}", path.display()))?)
}

/// Imports a subscription list, and refuses every other format.
pub fn import_opml(context: CommandContext<'_>, bytes: &[u8]) -> CommandResult<ImportReport> {
    let file = ImportFile::Opml(parse_opml(bytes)?);
    Ok(import_parsed_file(context, &context.load_config()?, file).context("nothing was imported")?)
}

fn import_parsed_file(
    context: CommandContext<'_>,
    config: &Config,
    file: ImportFile,
) -> Result<ImportReport> {
    let project = LockedProject::open_or_create(config)?;
    register_subscriptions(config, &project)?;
    file.import_into(config, &project.store, context.clock)
}

/// An export has expanded URLs, so every variable must be set.
fn open_for_export(config: &Config) -> Result<Store> {
    config.require_variables()?;
    project::open_store_read_only(config)
}

pub fn export_opml(context: CommandContext<'_>) -> CommandResult<String> {
    let config = context.load_config()?;
    Ok(export::to_opml(&config, &load_subscriptions(&config, &open_for_export(&config)?)?))
}

/// Streams the whole river to `output`.
pub fn export_json(context: CommandContext<'_>, output: &mut impl Write) -> CommandResult<()> {
    let config = context.load_config()?;
    let store = open_for_export(&config)?;
    Ok(store.in_read_transaction(|| {
        export::write_json(&config, &store, &load_subscriptions(&config, &store)?, output)
    })?)
}

pub fn create_backup(context: CommandContext<'_>, path: &Path) -> CommandResult<BackupReport> {
    let result = context.run_stage(Stage::Backup, || backup::create_backup(context.directory, path));
    Ok(result.with_context(|| format!("nothing was saved to {}", path.display()))?)
}

pub fn restore_backup(context: CommandContext<'_>, path: &Path) -> CommandResult<RestoreReport> {
    let now = context.clock.now_seconds();
    let read_site_marks =
        |secret: &Secret| site::read_published_marks(&Config::load(context.directory)?, secret);
    let result = context
        .run_stage(Stage::Restore, || backup::restore_backup(context.directory, path, now, read_site_marks));
    // A corrupt database inside the backup must not produce the advice to restore a backup.
    result
        .with_context(|| format!("cannot restore {}", path.display()))
        .map_err(CommandError::without_classification)
}
