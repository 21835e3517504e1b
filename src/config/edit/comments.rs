//! Keeps the comments of TOML text through an edit.

use toml_parser::Source;
use toml_parser::lexer::TokenKind;

/// Returns `edited` with each comment that only `original` has, on a line of its own where the texts first differ.
pub fn restore_comments(original: &str, edited: &str) -> String {
    let original = original.replace("\r\n", "\n");
    let mut edited = edited.replace("\r\n", "\n");
    let edit_offset: usize = original
        .split_inclusive('\n')
        .zip(edited.split_inclusive('\n'))
        .take_while(|(original_line, edited_line)| original_line == edited_line)
        .map(|(line, _)| line.len())
        .sum();

    let mut lost_comments = list_comments(&original, edit_offset);
    for comment in list_comments(&edited, edit_offset) {
        if let Some(index) = lost_comments.iter().rposition(|lost_comment| *lost_comment == comment) {
            lost_comments.remove(index);
        }
    }
    let lines: String = lost_comments.iter().map(|comment| format!("{comment}\n")).collect();
    edited.insert_str(edit_offset, &lines);
    edited
}

/// Returns the comments of `text` that start at or after `min_offset`.
fn list_comments(text: &str, min_offset: usize) -> Vec<&str> {
    Source::new(text)
        .lex()
        .filter(|token| token.kind() == TokenKind::Comment && token.span().start() >= min_offset)
        .map(|token| &text[token.span().start()..token.span().end()])
        .collect()
}
