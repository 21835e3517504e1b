//! Sends a message over SMTP, as a mail with a text part and an HTML part.

use std::time::Duration;

use anyhow::{Result, bail};
use lettre::message::header::{HeaderName, HeaderValue};
use lettre::message::{Mailbox, MultiPart};
use lettre::{SmtpTransport, Transport};
use tracing::debug;
use url::Url;

use crate::config::MailConfig;
use crate::domain::message::Message;
use crate::http::is_loopback_url;
use crate::site::theme::Theme;

/// The error may quote the server's response, so the caller must redact it.
pub fn send_mail(settings: &MailConfig, theme: &Theme, message: &Message, timeout: Duration) -> Result<()> {
    let mail = render_mail(settings, theme, message)?;
    let smtp_url = require_tls(&settings.smtp.value)?;
    let transport = SmtpTransport::from_url(smtp_url.as_str())?.timeout(Some(timeout)).build();
    match transport.send(&mail) {
        Ok(response) => {
            debug!(status = u16::from(response.code()), "SMTP request");
            Ok(())
        }
        Err(error) => {
            debug!(
                status = error.status().map(u16::from),
                is_timeout = error.is_timeout(),
                "SMTP request failed"
            );
            bail!("the SMTP request failed: {error}")
        }
    }
}

fn render_mail(settings: &MailConfig, theme: &Theme, message: &Message) -> Result<lettre::Message> {
    let context = tera::Context::from_serialize(message)?;
    let body = MultiPart::alternative_plain_html(
        theme.render_template("mail/message.txt", &context)?,
        theme.render_template("mail/message.html", &context)?,
    );
    let sender: Mailbox = settings.from.value.parse()?;
    let auto_submitted =
        HeaderValue::new(HeaderName::new_from_ascii_str("Auto-Submitted"), "auto-generated".to_owned());
    let mut builder = lettre::Message::builder()
        .message_id(Some(format!("<{}@{}>", message.id, sender.email.domain())))
        .from(sender)
        .subject(&message.subject)
        .date(message.created.try_into()?)
        .raw_header(auto_submitted);
    for recipient in &settings.to {
        builder = builder.to(recipient.value.parse()?);
    }
    Ok(builder.multipart(body)?)
}

/// Returns `smtp_url` with STARTTLS required, if its scheme is `smtp` and its host is not loopback.
fn require_tls(smtp_url: &str) -> Result<Url> {
    let mut url = Url::parse(smtp_url)?;
    // `Url` parses IPv4 addresses and lowercases the host only for web schemes.
    let host_url = Url::parse(&format!("http://{}", url.host_str().unwrap_or_default()))?;
    if url.scheme() == "smtp" && !is_loopback_url(&host_url) {
        url.set_query(Some("tls=required"));
    }
    Ok(url)
}

#[cfg(test)]
mod tests {
    use super::require_tls;

    #[test]
    fn requires_tls_except_on_loopback() {
        for (smtp_url, expected_query) in [
            ("smtp://mail.example", Some("tls=required")),
            ("smtp://mail.example?tls=opportunistic", Some("tls=required")),
            ("smtp://127.0.0.1.example:25", Some("tls=required")),
            ("smtp://127.0.0.1:25", None),
            ("smtp://LocalHost", None),
            ("smtp://[::1]", None),
        ] {
            assert_eq!(require_tls(smtp_url).unwrap().query(), expected_query, "{smtp_url}");
        }
    }
}
