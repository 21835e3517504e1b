//! Finds credentials in feed URLs, and creates the redactors for their values.

mod candidates;
mod classify;
mod detect;
mod feed_secrets;
mod fields;
mod log_filter;
#[cfg(test)]
mod tests;

pub use candidates::create_candidate_redactor;
pub use detect::has_credentials;
pub use feed_secrets::FeedSecrets;
pub use log_filter::RedactingLogWriter;

use super::env::{Env, format_placeholder};

/// A shorter value is not treated as a secret, because redacting it would corrupt ordinary text.
const MIN_SECRET_BYTES: usize = 4;
/// The length from which an opaque string may be a token.
const MIN_TOKEN_BYTES: usize = 20;
/// The placeholder for a credential that is written in `feeds.toml` and not in a variable.
const LITERAL_SECRET_PLACEHOLDER: &str = "${SECRET}";
/// The start of the names that [`extract_credentials`] gives to variables.
const VARIABLE_PREFIX: &str = "FEED_";

/// Replaces each credential in `url` by a `${VAR}` named after `feed_id`.
///
/// Returns the resulting template, and the variables that `env` lacked and that this call has set in it.
pub fn extract_credentials(url: &str, feed_id: &str, env: &mut Env) -> (String, Vec<(String, String)>) {
    let mut template = String::new();
    let mut new_variables = Vec::new();
    let mut offset = 0;
    for range in detect::find_credentials(url) {
        let value = &url[range.clone()];
        let name = choose_variable_name(feed_id, value, env);
        template.push_str(&url[offset..range.start]);
        template.push_str(&format_placeholder(&name));
        offset = range.end;
        if env.get(&name).is_none() {
            env.set(&name, value);
            new_variables.push((name, value.to_owned()));
        }
    }
    template.push_str(&url[offset..]);
    (template, new_variables)
}

/// Returns the first of `FEED_ID`, `FEED_ID_2`, … that is unset or already equal to `value`.
fn choose_variable_name(feed_id: &str, value: &str, env: &Env) -> String {
    let stem =
        feed_id.replace(|character: char| !character.is_ascii_alphanumeric(), "_").to_ascii_uppercase();
    let mut name = format!("{VARIABLE_PREFIX}{stem}");
    let mut suffix = 1;
    while env.get(&name).is_some_and(|existing| existing != value) {
        suffix += 1;
        name = format!("{VARIABLE_PREFIX}{stem}_{suffix}");
    }
    name
}
