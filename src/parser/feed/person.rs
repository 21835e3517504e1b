//! Author names.

use crate::parser::clean::{TextFormat, convert_to_line};

/// Returns the name in `jo@a.test (Jo)` or `Jo <jo@a.test>`, or the address if `text` has no name.
///
/// feed-rs can panic on text that has both, so it gets only one of them.
pub fn extract_person_name(text: &str) -> String {
    let line = convert_to_line(text, TextFormat::Unspecified);
    let Some(address) = line.split(|character| " ()<>（）,".contains(character)).find(|word| is_email(word))
    else {
        return line;
    };
    let remainder = line.replacen(address, "", 1).replace("<>", "").replace("()", "");
    let remainder = remainder.trim_matches([' ', ',', '"']);
    let name = strip_brackets(remainder).unwrap_or(remainder).trim();
    if name.is_empty() || name.contains('@') {
        address.chars().filter(char::is_ascii).collect()
    } else {
        name.to_owned()
    }
}

fn is_email(word: &str) -> bool {
    word.rsplit_once('@').is_some_and(|(_, host)| host.contains('.'))
}

fn strip_brackets(text: &str) -> Option<&str> {
    text.strip_prefix(['(', '（', '<'])?.strip_suffix([')', '）', '>'])
}
