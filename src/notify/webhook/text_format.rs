//! Renders a message as text for Slack, Discord or ntfy. Text from feeds is escaped, so that it cannot become a
//! mention or a disguised link.

use serde_json::json;

use crate::domain::message::{Message, MessageItem};

const DISCORD_MARKUP_CHARACTERS: &str = r"\*_~`|<>[]#";
const ZERO_WIDTH_SPACE: char = '\u{200B}';

pub struct TextFormat {
    /// In the unit of `measure_length`.
    max_length: usize,
    measure_length: fn(&str) -> usize,
    includes_subject: bool,
    escape_text: fn(&str) -> String,
    format_link: fn(escaped_title: &str, url: &str) -> String,
}

pub const SLACK: TextFormat = TextFormat {
    max_length: 4000,
    measure_length: count_utf16_units,
    includes_subject: true,
    escape_text: escape_for_slack,
    format_link: |title, url| format!("<{}|{title}>", escape_for_slack(url).replace('|', "%7C")),
};

/// Discord displays the backslashes in a masked link's text, so the title precedes a plain URL.
pub const DISCORD: TextFormat = TextFormat {
    max_length: 2000,
    measure_length: count_utf16_units,
    includes_subject: true,
    escape_text: escape_for_discord,
    format_link: |title, url| format!("{title} <{url}>"),
};

/// ntfy's limit of 4,096 bytes also covers the title and the JSON around the text.
pub const NTFY: TextFormat = TextFormat {
    max_length: 2400,
    measure_length: |text| json!(text).to_string().len(),
    includes_subject: false,
    escape_text: str::to_owned,
    format_link: |title, url| format!("{title}\n{url}"),
};

impl TextFormat {
    /// Returns the text of the shortened message, truncated if it still exceeds `max_length`.
    pub fn render_within_limit(&self, message: &Message) -> String {
        let text = self.render_message(&self.shorten_message(message));
        if self.is_within_limit(&text) { text } else { self.truncate_text(text) }
    }

    /// To fit `max_length`, it omits all excerpts, and then one item at a time.
    pub fn shorten_message(&self, message: &Message) -> Message {
        let fits_limit = |message: &Message| self.is_within_limit(&self.render_message(message));
        let mut shortened = message.clone();
        if fits_limit(message) {
            return shortened;
        }
        for item in &mut shortened.items {
            item.excerpt.clear();
        }
        while !fits_limit(&shortened)
            && let Some(index) = find_item_to_omit(&shortened.items)
        {
            move_item_to_overflow(&mut shortened, index);
        }
        shortened
    }

    fn is_within_limit(&self, text: &str) -> bool {
        (self.measure_length)(text) <= self.max_length
    }

    fn truncate_text(&self, mut text: String) -> String {
        let mut length = 0;
        for (offset, character) in text.char_indices() {
            length += (self.measure_length)(character.encode_utf8(&mut [0; 4]));
            if length >= self.max_length {
                text.truncate(offset);
                break;
            }
        }
        text
    }

    fn render_message(&self, message: &Message) -> String {
        let escape_text = self.escape_text;
        let mut lines = Vec::new();
        if self.includes_subject {
            lines.push(escape_text(&message.subject));
        }
        for alarm in &message.alarms {
            lines.push(escape_text(alarm));
        }
        for item in &message.items {
            lines.push(self.render_headline(item));
            if !item.excerpt.is_empty() {
                lines.push(escape_text(&item.excerpt));
            }
        }
        for cause in &message.causes {
            if cause.overflow > 0 {
                let line = format!("{} more from {}: {}", cause.overflow, cause.name, cause.overflow_command);
                lines.push(escape_text(&line));
            }
            lines.push(escape_text(&format!("Silence: {}", cause.silence_command)));
        }
        lines.join("\n")
    }

    fn render_headline(&self, item: &MessageItem) -> String {
        let escaped_title = (self.escape_text)(&item.title);
        let headline = match &item.url {
            Some(url) => (self.format_link)(&escaped_title, url),
            None => escaped_title,
        };
        let source = match &item.rule {
            Some(rule) => format!("{}, {rule}", item.feed),
            None => item.feed.clone(),
        };
        format!("• {headline} ({})", (self.escape_text)(&source))
    }
}

/// Returns the index of the last item of the cause that has the most items.
fn find_item_to_omit(items: &[MessageItem]) -> Option<usize> {
    (0..items.len()).max_by_key(|&index| items.iter().filter(|item| item.rule == items[index].rule).count())
}

fn move_item_to_overflow(message: &mut Message, index: usize) {
    let item = message.items.remove(index);
    for cause in &mut message.causes {
        if item.rule.as_ref() == Some(&cause.name) {
            cause.overflow += 1;
        }
    }
}

fn count_utf16_units(text: &str) -> usize {
    text.encode_utf16().count()
}

fn escape_for_slack(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}

fn escape_for_discord(text: &str) -> String {
    let mut escaped = String::new();
    for character in text.chars() {
        if DISCORD_MARKUP_CHARACTERS.contains(character) {
            escaped.push('\\');
        }
        escaped.push(character);
        if character == '@' {
            escaped.push(ZERO_WIDTH_SPACE);
        }
    }
    escaped
}
