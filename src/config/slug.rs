//! Turns a title or host name into the readable part of a feed id.

use crate::domain::tokenizer::fold_text;

const MAX_SLUG_BYTES: usize = 32;

/// Returns the first words of `text` in lower-case ASCII, joined by hyphens, or `feed` if there are none.
pub fn slugify_text(text: &str) -> String {
    let folded = fold_text(&text.replace(['\'', '’'], ""));
    let words = folded.split(|character: char| !character.is_ascii_alphanumeric());
    let mut slug = String::new();
    for word in words.filter(|word| !word.is_empty()) {
        if slug.len() + word.len() >= MAX_SLUG_BYTES {
            break;
        }
        if !slug.is_empty() {
            slug.push('-');
        }
        slug.push_str(word);
    }
    if slug.is_empty() { "feed".to_owned() } else { slug }
}
