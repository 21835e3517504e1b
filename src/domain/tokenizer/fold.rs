//! Removes the differences of case, accent and width that a search ignores.

use unicode_normalization::UnicodeNormalization;

use super::is_common_letter;

/// Returns `text` in lower case and in compatibility form, without accents.
pub fn fold_text(text: &str) -> String {
    let mut folded = String::with_capacity(text.len());
    let mut rest = text;
    // Unicode normalisation is slow, and most text has only short runs that need it.
    while let Some(start) = find_non_ascii(rest) {
        let end = rest[start..]
            .find(|character: char| character.is_ascii())
            .map_or(rest.len(), |length| start + length);
        folded.push_str(&rest[..start]);
        fold_non_ascii_run(&rest[start..end], &mut folded);
        rest = &rest[end..];
    }
    folded.push_str(rest);
    folded.make_ascii_lowercase();
    folded
}

/// Returns the index of the first non-ASCII byte.
fn find_non_ascii(text: &str) -> Option<usize> {
    let index = encoding_rs::Encoding::ascii_valid_up_to(text.as_bytes());
    if index < text.len() { Some(index) } else { None }
}

fn fold_non_ascii_run(mut run: &str, folded: &mut String) {
    while let Some(index) = run.find(|character| !is_already_folded(character)) {
        // The character may combine with the preceding one.
        let start = run.floor_char_boundary(index.saturating_sub(1));
        let end = run[index..].find(is_already_folded).map_or(run.len(), |length| index + length);
        folded.push_str(&run[..start]);
        push_normalized(&run[start..end], folded);
        run = &run[end..];
    }
    folded.push_str(run);
}

/// Returns true for common characters that normalisation neither changes nor combines with the preceding one.
fn is_already_folded(character: char) -> bool {
    is_common_letter(character) || matches!(character, '–' | '—' | '‘' | '’' | '“' | '”' | '、' | '。')
}

fn push_normalized(text: &str, folded: &mut String) {
    // These signs decompose to letters, which would join the preceding word.
    let characters =
        text.chars().map(|character| if matches!(character, '™' | '℠') { ' ' } else { character });
    for letter in
        characters.nfkd().filter(|&character| !is_ignored(character)).nfc().flat_map(char::to_lowercase)
    {
        match letter {
            'ß' => folded.push_str("ss"),
            'æ' => folded.push_str("ae"),
            'œ' => folded.push_str("oe"),
            'ø' => folded.push('o'),
            'ł' => folded.push('l'),
            'đ' => folded.push('d'),
            'ı' => folded.push('i'),
            'ς' => folded.push('σ'),
            other => folded.push(other),
        }
    }
}

/// Returns true for the soft hyphen, accents, Hebrew and Arabic vowel marks, the tatweel and variation
/// selectors.
fn is_ignored(character: char) -> bool {
    matches!(
        u32::from(character),
        0xAD | 0x300..=0x36F | 0x591..=0x5BD | 0x5BF | 0x5C1 | 0x5C2 | 0x5C7 | 0x640
            | 0x64B..=0x65F | 0x670 | 0xFE00..=0xFE0F
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fast_path_equals_full_normalization() {
        // Voicing marks, Hangul jamo and accents, which all combine with other characters.
        let neighbors = ["\u{3099}", "\u{FF9F}", "\u{1100}", "\u{1161}", "\u{11A8}", "\u{306}", "É"];
        for (character, neighbor) in
            ('\0'..=char::MAX).filter(|&character| is_already_folded(character)).zip(neighbors.iter().cycle())
        {
            let text = format!("{character}{character}{neighbor}{character}");
            let mut expected = String::new();
            push_normalized(&text, &mut expected);
            assert_eq!(fold_text(&text), expected);
            assert!(!is_common_letter(character) || character.is_alphabetic());
        }
    }
}
