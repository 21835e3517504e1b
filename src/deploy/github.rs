//! Generates the workflow of `init --github`.

use std::collections::BTreeSet;

use anyhow::Result;
use toml_edit::DocumentMut;

use super::plan::{DeploymentPlan, GeneratedFile};
use crate::config::edit::ConfigEditor;
use crate::config::env::is_variable_name;
use crate::config::secrets::has_credentials;
use crate::config::{Config, ConfigError, read_optional_file};
use crate::project::get_database_path;
use crate::project::secret::{OLD_SECRET_VARIABLE, SECRET_VARIABLE};
use crate::util::process::capture_output;

pub const WORKFLOW_PATH: &str = ".github/workflows/riverlet.yml";

/// `OWNER/NAME` of the repository that released this binary. Only the release workflow sets it.
const RELEASE_REPOSITORY: Option<&str> = option_env!("RIVERLET_REPOSITORY");

/// The workflow passes these secrets even if `feeds.toml` does not refer to them.
const DEFAULT_SECRETS: [&str; 3] = [SECRET_VARIABLE, OLD_SECRET_VARIABLE, "SMTP_URL"];
const RESERVED_SECRET_PREFIXES: [&str; 2] = ["GITHUB_", "GH_"];

/// Returns the workflow. If `feeds.toml` sets no `access`, this also sets it to `encrypted` in `editor`.
pub fn plan_deployment(config: &Config, editor: &mut ConfigEditor<'_>) -> Result<DeploymentPlan> {
    let settings: toml::Value = toml::from_str(&editor.feeds_toml)?;
    let explicit_access = settings.get("site").and_then(|site| site.get("access")?.as_str());
    if explicit_access.is_none() {
        editor.feeds_toml = set_encrypted_access(&editor.feeds_toml)?;
    }
    Ok(DeploymentPlan {
        files: vec![generate_workflow(config, &settings)?],
        warnings: collect_warnings(config, explicit_access),
        instructions: list_instructions(config),
    })
}

fn generate_workflow(config: &Config, settings: &toml::Value) -> Result<GeneratedFile> {
    let mut secret_names = BTreeSet::from(DEFAULT_SECRETS);
    collect_variable_names(settings, &mut secret_names);
    let secret_lines = secret_names.into_iter().map(format_secret_line).collect::<Result<Vec<_>, _>>()?;
    let repository_fallback =
        RELEASE_REPOSITORY.map(|repository| format!(" || '{repository}'")).unwrap_or_default();
    let cron_minute = choose_cron_minute(config)?.to_string();
    let placeholders = [
        ("MINUTE", cron_minute.as_str()),
        ("VERSION", env!("CARGO_PKG_VERSION")),
        ("FALLBACK", &repository_fallback),
        ("SECRETS", &secret_lines.join("\n          ")),
    ];
    Ok(GeneratedFile::from_template(WORKFLOW_PATH, include_str!("templates/workflow.yml"), &placeholders))
}

fn collect_warnings(config: &Config, explicit_access: Option<&str>) -> Vec<String> {
    let mut warnings = vec![
        "in a public repository anyone can read feeds.toml and rules.toml: what you follow, your rules and \
         your mail address"
            .to_owned(),
    ];
    if explicit_access.is_none() && get_database_path(config).exists() {
        warnings.push("`access` is now \"encrypted\", so `riverlet link` prints a new URL".into());
    }
    if explicit_access == Some("link") {
        warnings.push(
            "the workflow refuses `link` access in a public repository; use \"encrypted\" there".into(),
        );
    }
    for feed in &config.feeds {
        if has_credentials(&feed.url.template) {
            warnings
                .push(format!("{}: its URL has a credential; move that to .env before you commit", feed.id));
        }
    }
    let path_in_repository = capture_output(&config.directory, "git", &["rev-parse", "--show-prefix"]);
    if path_in_repository.is_ok_and(|path| !path.is_empty()) {
        warnings.push("the workflow runs only if the river's directory is the root of its repository".into());
    }
    warnings
}

fn list_instructions(config: &Config) -> Vec<&'static str> {
    let mut lines = vec![
        "Set `url` under [site] to the Pages URL, and commit. Then, with a GitHub repository as origin:",
        "  gh secret set -f .env",
    ];
    if RELEASE_REPOSITORY.is_none() {
        lines.push("  gh variable set RIVERLET_REPOSITORY --body OWNER/NAME    # the repository that releases Riverlet");
    }
    lines.extend([
        "  git push -u origin HEAD",
        "  gh api -X POST 'repos/{owner}/{repo}/pages' -f build_type=workflow",
    ]);
    if get_database_path(config).exists() && !config.directory.join(WORKFLOW_PATH).exists() {
        lines.extend([
            "The workflow starts with an empty database. To give it this river's items and marks, also run:",
            "  riverlet backup data/river.age",
            r#"  gh release create "riverlet-state-$(date -u +%Y%m%dT%H%M%SZ)" data/river.age --prerelease --notes """#,
        ]);
    }
    lines.push("Keep a copy of .env, and open the URL that `riverlet link` prints.");
    lines
}

/// Returns the minute of the existing workflow, or else a random one from 5 to 54. GitHub drops the most
/// scheduled runs around the start of an hour.
fn choose_cron_minute(config: &Config) -> Result<u32> {
    let workflow = read_optional_file(&config.directory, WORKFLOW_PATH)?.unwrap_or_default();
    match parse_cron_minute(&workflow) {
        Some(minute) => Ok(minute),
        None => Ok(5 + getrandom::u32()? % 50),
    }
}

fn parse_cron_minute(workflow: &str) -> Option<u32> {
    let (_, schedule) = workflow.split_once("cron: '")?;
    schedule.split(' ').next()?.parse().ok()
}

fn set_encrypted_access(feeds_toml: &str) -> Result<String> {
    const COMMENTED_HEADER: &str = "\n# [site]\n";

    // A new river's file has only comments. Its `[site]` header is uncommented, so that the setting stands
    // beside its documentation.
    let has_only_comments = feeds_toml.lines().all(|line| line.is_empty() || line.starts_with('#'));
    if has_only_comments && feeds_toml.contains(COMMENTED_HEADER) {
        return Ok(feeds_toml.replacen(COMMENTED_HEADER, "\n[site]\naccess = \"encrypted\"\n", 1));
    }
    let mut document: DocumentMut = feeds_toml.parse()?;
    document["site"].or_insert(toml_edit::table())["access"] = toml_edit::value("encrypted");
    Ok(document.to_string())
}

/// Adds the name of each `${NAME}` in the strings of `value` to `names`.
fn collect_variable_names<'a>(value: &'a toml::Value, names: &mut BTreeSet<&'a str>) {
    match value {
        toml::Value::String(text) => {
            for reference in text.split("${").skip(1) {
                if let Some((name, _)) = reference.split_once('}')
                    && is_variable_name(name.trim())
                {
                    names.insert(name.trim());
                }
            }
        }
        toml::Value::Array(array) => {
            for element in array {
                collect_variable_names(element, names);
            }
        }
        toml::Value::Table(table) => {
            for element in table.values() {
                collect_variable_names(element, names);
            }
        }
        _ => {}
    }
}

/// Returns the `env` entry that passes the secret `name`. Secrets are passed one by one, because GitHub blocks
/// a workflow that passes all of them at once.
fn format_secret_line(name: &str) -> Result<String, ConfigError> {
    let is_reserved = RESERVED_SECRET_PREFIXES.iter().any(|prefix| name.to_uppercase().starts_with(prefix));
    if is_reserved || name.starts_with(|character: char| character.is_ascii_digit()) {
        return Err(ConfigError::new(
            format!("${{{name}}} cannot be passed to a GitHub workflow"),
            "rename it in feeds.toml and .env, so that it does not start with GITHUB_, GH_ or a digit",
        ));
    }
    Ok(format!("{name}: ${{{{ secrets.{name} }}}}"))
}
