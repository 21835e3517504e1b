//! `RIVERLET_SECRET`, and the keys and tokens that are derived from it.
//!
//! The string labels in this file are key derivation inputs. Changing one changes every link or key that uses it.

use std::path::Path;

use anyhow::{Context, Result, bail};

use crate::config::env::{self, Env};
use crate::config::{Access, ConfigError};
use crate::store::Store;
use crate::util::cipher::Key;

pub const SECRET_VARIABLE: &str = "RIVERLET_SECRET";

/// Earlier secrets, newest first, separated by commas.
pub const OLD_SECRET_VARIABLE: &str = "RIVERLET_OLD_SECRET";
const ESCAPED_COMMA: &str = "%2C";

const RIVER_ID_BYTES: usize = 8;
const FINGERPRINT_BYTES: usize = 8;
const TOKEN_BYTES: usize = 16;

/// Follows the river id at the start of a rotated secret.
const RIVER_ID_SEPARATOR: &str = ".r.";

/// It implements neither `Debug` nor `Display`, so it cannot be logged by accident.
pub struct Secret {
    value: String,
}

/// Returns the first `byte_count` bytes of `key` in hexadecimal.
fn encode_hex(key: Key, byte_count: usize) -> String {
    blake3::Hash::from_bytes(key.0).to_hex()[..2 * byte_count].to_owned()
}

fn generate_random_hex() -> Result<String> {
    let mut bytes = [0; 32];
    getrandom::fill(&mut bytes).context("the system has no source of randomness")?;
    Ok(encode_hex(Key(bytes), bytes.len()))
}

/// Returns the id that the river's first secret gave. A rotated secret starts with it, so the id survives the
/// loss of the database and of the earlier secrets.
fn find_river_id(env: &Env) -> String {
    let secrets = Secret::load_configured(env);
    for secret in &secrets {
        if let Some((prefix, _)) = secret.value.split_once(RIVER_ID_SEPARATOR)
            && prefix.len() == 2 * RIVER_ID_BYTES
            && prefix.bytes().all(|byte| byte.is_ascii_hexdigit())
        {
            return prefix.to_owned();
        }
    }
    secrets.last().map(|oldest| oldest.derive_token("river id", RIVER_ID_BYTES)).unwrap_or_default()
}

impl Secret {
    pub fn load_current(env: &Env) -> Option<Self> {
        env.get(SECRET_VARIABLE).map(|value| Self { value })
    }

    /// Like [`Self::load_current`], but a database that Riverlet 0.1.0 created with a truncated secret keeps that
    /// secret, and therefore its links.
    pub fn load_for_store(env: &Env, store: &Store) -> Result<Option<Self>> {
        if let Some(legacy_secret) = Self::load_current(&env.to_legacy_env())
            && store.get_secret_fingerprint()? == Some(legacy_secret.derive_fingerprint())
        {
            return Ok(Some(legacy_secret));
        }
        Ok(Self::load_current(env))
    }

    /// Returns the configured secrets, then those that Riverlet 0.1.0 read differently from the same `.env`.
    pub fn load_all(env: &Env) -> Vec<Self> {
        let mut secrets = Self::load_configured(env);
        for legacy_secret in Self::load_configured(&env.to_legacy_env()) {
            if secrets.iter().all(|secret| secret.value != legacy_secret.value) {
                secrets.push(legacy_secret);
            }
        }
        secrets
    }

    /// Returns the current secret, then the earlier ones, newest first.
    fn load_configured(env: &Env) -> Vec<Self> {
        let mut secrets = Vec::from_iter(Self::load_current(env));
        for value in env.get(OLD_SECRET_VARIABLE).unwrap_or_default().split(',').map(str::trim) {
            if !value.is_empty() {
                secrets.push(Self { value: value.replace(ESCAPED_COMMA, ",") });
            }
        }
        secrets
    }

    /// Writes a random secret to the `.env` in `directory`.
    pub fn generate_into(directory: &Path) -> Result<()> {
        env::write_env_variables(directory, &[(SECRET_VARIABLE.to_owned(), generate_random_hex()?)])
    }

    /// Moves the current secret to the list of earlier ones and returns a new one. Updates `.env` in one atomic
    /// write, and `env` to match.
    pub fn rotate_in_file(directory: &Path, env: &mut Env) -> Result<Self> {
        let old_values: Vec<String> =
            Self::load_all(env).iter().map(|secret| secret.value.replace(',', ESCAPED_COMMA)).collect();
        let value = format!("{}{RIVER_ID_SEPARATOR}{}", find_river_id(env), generate_random_hex()?);
        let variables = [
            (SECRET_VARIABLE.to_owned(), value.clone()),
            (OLD_SECRET_VARIABLE.to_owned(), old_values.join(",")),
        ];
        env::write_env_variables(directory, &variables)?;
        for (name, value) in &variables {
            env.set(name, value);
        }
        Ok(Self { value })
    }

    /// Returns true if the database uses this secret, and false if it is new or uses an earlier one.
    /// Fails if its secret is not in `env`.
    pub fn is_current_in(&self, store: &Store, env: &Env) -> Result<bool> {
        let Some(stored_fingerprint) = store.get_secret_fingerprint()? else { return Ok(false) };
        if stored_fingerprint == self.derive_fingerprint() {
            return Ok(true);
        }
        if Self::load_all(env).iter().any(|secret| secret.derive_fingerprint() == stored_fingerprint) {
            return Ok(false);
        }
        bail!(ConfigError::new(
            format!("{SECRET_VARIABLE} is not the secret that this river was made with"),
            format!(
                "put the original back in .env or the environment, which overrides .env; to change it, \
                 run `riverlet rotate`, or pass the original as {OLD_SECRET_VARIABLE}"
            ),
        ))
    }

    /// Records this secret's fingerprint in the database, and the river id if the database is new.
    pub(super) fn make_current_in(&self, store: &Store, env: &Env) -> Result<()> {
        store.in_transaction(|| {
            if store.get_secret_fingerprint()?.is_none() {
                store.set_river_id(&find_river_id(env))?;
            }
            store.set_secret_fingerprint(&self.derive_fingerprint())
        })
    }

    fn derive_key(&self, label: &str) -> Key {
        Key(blake3::derive_key(&format!("riverlet 1 {label}"), self.value.as_bytes()))
    }

    /// Returns `byte_count` bytes in hexadecimal that are specific to `label`.
    pub fn derive_token(&self, label: &str, byte_count: usize) -> String {
        encode_hex(self.derive_key(label), byte_count)
    }

    fn derive_fingerprint(&self) -> String {
        self.derive_token("fingerprint", FINGERPRINT_BYTES)
    }

    /// Returns the secret itself, so that a backup can also be opened with the `age` tool.
    pub fn to_passphrase(&self) -> age::secrecy::SecretString {
        self.value.as_str().into()
    }

    /// Returns the path segment that holds the site in `link` mode, and the management screens in every mode.
    /// It differs between `link` and the other modes, so a link that was shared in one opens nothing in another.
    pub fn derive_path_token(&self, access: Access) -> String {
        let label = if access == Access::Link { "link token" } else { "serve token" };
        self.derive_token(label, TOKEN_BYTES)
    }

    /// `key` is the key of a feed, or the id of a `[[mirror]]`.
    pub fn derive_output_feed_token(&self, key: &str) -> String {
        self.derive_token(&format!("mirror token {key}"), TOKEN_BYTES)
    }

    pub fn derive_site_key(&self) -> Key {
        self.derive_key("site key")
    }

    pub fn derive_sync_key(&self) -> Key {
        self.derive_key("sync key")
    }

    /// Returns the bearer token that `serve` requires for sync. A browser can compute it from the link.
    pub fn derive_sync_token(&self, access: Access) -> Result<String> {
        Ok(match access {
            Access::Encrypted => encode_hex(self.derive_site_key().derive_subkey("sync token")?, TOKEN_BYTES),
            Access::Link | Access::Public => self.derive_path_token(access),
        })
    }
}
