//! The credentials of one feed, as redactors for its content.

use percent_encoding::percent_decode_str;

use super::candidates::{list_encodings, parse_origin};
use super::classify::{Secrecy, classify_field, looks_random, may_be_enclosure_token};
use super::fields::{list_fields, split_url};
use super::{LITERAL_SECRET_PLACEHOLDER, create_candidate_redactor, log_filter};
use crate::config::env::{ExpandedValue, format_placeholder};
use crate::domain::redactor::{Boundary, Redactor, Replacement};

const PARAMETER_PREFIXES: &[&str] = &["=", "%3D"];
const PARAMETER_AND_SEGMENT_PREFIXES: &[&str] = &["=", "%3D", "/", "%2F"];

#[derive(Clone, Default)]
pub struct FeedSecrets {
    /// Every credential, suspected ones included. They are redacted from what leaves the private river.
    pub credentials: Redactor,
    /// The tokens that the user has declared. They are also redacted from the text and links that are stored.
    pub declared_tokens: Redactor,
    /// The other random values in the URL. One counts as a credential once an enclosure URL contains it.
    pub enclosure_tokens: Redactor,
    /// Applied to an entry before it is identified, so that its id does not depend on a token. It is the part of
    /// [`create_candidate_redactor`] that covers the credentials, because stored ids depend on those placeholders.
    pub identity: Redactor,
}

impl FeedSecrets {
    /// Also registers the credentials with the filter of the `-vv` log.
    pub fn new(url: &ExpandedValue, headers: &[(String, ExpandedValue)]) -> Self {
        let mut secrets = Self::default();
        let mut credential_values = Vec::new();
        for field in list_fields(url, headers) {
            let secrecy = classify_field(&field);
            let (prefixes, boundary) = match secrecy {
                Secrecy::Public => continue,
                Secrecy::WordCredential => (PARAMETER_PREFIXES, Boundary::EndOfWord),
                Secrecy::ShortCredential => (PARAMETER_AND_SEGMENT_PREFIXES, Boundary::EndOfWord),
                Secrecy::SuspectedToken | Secrecy::DeclaredToken => (&[""][..], Boundary::Any),
            };
            let placeholder = match field.variable {
                Some(variable) => format_placeholder(variable.name),
                None => LITERAL_SECRET_PLACEHOLDER.to_owned(),
            };
            if boundary == Boundary::Any {
                secrets.add_token_parts(field.value, &placeholder);
            }
            for value in list_encodings(field.value) {
                for prefix in prefixes {
                    let replacement = Replacement {
                        secret: format!("{prefix}{value}"),
                        placeholder: format!("{prefix}{placeholder}"),
                        boundary,
                    };
                    if secrecy == Secrecy::DeclaredToken {
                        secrets.declared_tokens.add_replacement(replacement.clone());
                    }
                    secrets.credentials.add_replacement(replacement);
                }
                credential_values.push(value);
            }
        }
        secrets.add_url_variable(url);
        secrets.add_enclosure_tokens(url);
        secrets.identity = create_candidate_redactor(url, headers.iter().map(|(_, setting)| setting))
            .filter_secrets(|secret| credential_values.iter().any(|value| secret.contains(value)));
        log_filter::register_secrets(&secrets.credentials);
        secrets
    }

    /// Returns true if no value is or may be a credential.
    pub fn is_empty(&self) -> bool {
        self.credentials.is_empty() && self.enclosure_tokens.is_empty()
    }

    /// A base64 token has many percent-encoded forms, but its runs of letters and digits are the same in each.
    fn add_token_parts(&mut self, token: &str, placeholder: &str) {
        let token = percent_decode_str(token).decode_utf8_lossy();
        if !token.contains(['+', '/']) {
            return;
        }
        for part in token.split(['+', '/', '=']).filter(|part| looks_random(part)) {
            let replacement = Replacement {
                secret: part.to_owned(),
                placeholder: placeholder.to_owned(),
                boundary: Boundary::Any,
            };
            self.credentials.add_replacement(replacement);
        }
    }

    fn add_enclosure_tokens(&mut self, url: &ExpandedValue) {
        for field in split_url(&url.value) {
            if may_be_enclosure_token(&field) {
                for secret in list_encodings(field.value) {
                    let placeholder = LITERAL_SECRET_PLACEHOLDER.to_owned();
                    self.enclosure_tokens.add_replacement(Replacement {
                        secret,
                        placeholder,
                        boundary: Boundary::Any,
                    });
                }
            }
        }
    }

    /// A URL that is one variable is private as a whole, even if no part of it looks like a credential.
    fn add_url_variable(&mut self, url: &ExpandedValue) {
        let [(name, value)] = url.variables.as_slice() else { return };
        let Some(origin) = parse_origin(value) else { return };
        if *value != url.value || value.trim_end_matches('/') == origin {
            return;
        }
        for secret in list_encodings(value) {
            let placeholder = format!("{origin}/{}", format_placeholder(name));
            self.credentials.add_replacement(Replacement {
                secret,
                placeholder,
                boundary: Boundary::EndOfUrl,
            });
        }
    }
}
