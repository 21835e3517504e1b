//! Splits markup into tokens. Anything that is not a valid tag is text, so there are no errors.

use std::sync::LazyLock;

use memchr::memmem::Finder;
use memchr::{memchr, memchr2, memchr3};

use super::Tag;

static CDATA_END: LazyLock<Finder> = LazyLock::new(|| Finder::new("]]>"));
static COMMENT_END: LazyLock<Finder> = LazyLock::new(|| Finder::new("-->"));

#[derive(Clone, Copy, Debug)]
pub enum Token<'a> {
    StartTag(Tag<'a>),
    /// The name in an end tag.
    EndTag(&'a str),
    /// Source text, with its character references unresolved.
    Text(&'a str),
    /// The content of a CDATA section.
    CData(&'a str),
    /// A comment, a doctype or a processing instruction, with its delimiters.
    CommentOrDeclaration(&'a str),
}

#[derive(Clone)]
pub struct Scanner<'a> {
    source: &'a str,
    token_start: usize,
    token_end: usize,
    // False once a search has failed. Repeating it for each unclosed section would take quadratic time.
    may_have_cdata_end: bool,
    may_have_comment_end: bool,
}

impl<'a> Scanner<'a> {
    pub fn new(source: &'a str) -> Self {
        Self { source, token_start: 0, token_end: 0, may_have_cdata_end: true, may_have_comment_end: true }
    }

    /// Returns the byte offset of the last token.
    pub fn token_start(&self) -> usize {
        self.token_start
    }

    /// Returns the byte offset after the last token.
    pub fn token_end(&self) -> usize {
        self.token_end
    }

    /// Returns the source text of the last token.
    pub fn token_source(&self) -> &'a str {
        &self.source[self.token_start..self.token_end]
    }

    /// Advances past the next end tag that starts with `name`, treating everything before it as text.
    pub fn skip_raw_text(&mut self, name: &str) {
        let remainder = &self.source[self.token_end..];
        let end_tag_offset = remainder.match_indices("</").map(|(offset, _)| offset).find(|offset| {
            let candidate = remainder.get(offset + 2..offset + 2 + name.len());
            candidate.is_some_and(|candidate| candidate.eq_ignore_ascii_case(name))
        });
        self.token_end += end_tag_offset.unwrap_or(remainder.len());
        self.next();
    }

    /// Returns the first token of `markup`, which starts with `<`, and its length in bytes.
    fn scan_markup(&mut self, markup: &'a str) -> (Token<'a>, usize) {
        let bytes = markup.as_bytes();
        if let Some(content) = markup.strip_prefix("<![CDATA[") {
            return match find_terminator(content, &CDATA_END, &mut self.may_have_cdata_end) {
                Some(length) => (Token::CData(&content[..length]), length + "<![CDATA[]]>".len()),
                None => (Token::CData(""), "<![CDATA[".len()),
            };
        }
        // The search starts at the opening dashes, since `<!-->` is a complete comment.
        if markup.starts_with("<!--")
            && let Some(offset) = find_terminator(&markup[2..], &COMMENT_END, &mut self.may_have_comment_end)
        {
            let length = offset + "<!-->".len();
            return (Token::CommentOrDeclaration(&markup[..length]), length);
        }
        let is_name_start =
            |index: usize| bytes.get(index).is_some_and(|byte| byte.is_ascii_alphabetic() || *byte == b'_');
        let second_byte = bytes.get(1).copied();
        let starts_tag = match second_byte {
            Some(b'!' | b'?') => true,
            Some(b'/') => is_name_start(2),
            _ => is_name_start(1),
        };
        if !starts_tag {
            return (Token::Text("<"), 1);
        }
        let end = find_tag_end(bytes);
        if bytes.get(end) != Some(&b'>') {
            return (Token::Text(&markup[..end]), end);
        }
        let token = match second_byte {
            Some(b'!' | b'?') => Token::CommentOrDeclaration(&markup[..=end]),
            Some(b'/') => Token::EndTag(Tag::new(&markup[2..end]).name),
            _ => Token::StartTag(Tag::new(&markup[1..end])),
        };
        (token, end + 1)
    }
}

impl<'a> Iterator for Scanner<'a> {
    type Item = Token<'a>;

    fn next(&mut self) -> Option<Token<'a>> {
        self.token_start = self.token_end;
        let remainder = &self.source[self.token_start..];
        let (token, length) = if *remainder.as_bytes().first()? == b'<' {
            self.scan_markup(remainder)
        } else {
            let length = memchr(b'<', remainder.as_bytes()).unwrap_or(remainder.len());
            (Token::Text(&remainder[..length]), length)
        };
        self.token_end += length;
        Some(token)
    }
}

/// Returns the offset of `terminator` in `text`. Clears `may_exist` if there is none, and skips the search
/// if it is already clear.
fn find_terminator(text: &str, terminator: &Finder, may_exist: &mut bool) -> Option<usize> {
    if !*may_exist {
        return None;
    }
    let offset = terminator.find(text.as_bytes());
    *may_exist = offset.is_some();
    offset
}

/// Returns the offset of the first `>` or `<` after the start of `tag` that is outside a quoted value, or
/// `tag.len()` if there is none.
fn find_tag_end(tag: &[u8]) -> usize {
    let mut offset = 1;
    while let Some(distance) = memchr3(b'>', b'<', b'=', &tag[offset..]) {
        offset += distance;
        if tag[offset] != b'=' {
            return offset;
        }
        offset = tag.len() - tag[offset + 1..].trim_ascii_start().len();
        if let Some(&quote @ (b'"' | b'\'')) = tag.get(offset)
            && let Some(length) = memchr(quote, &tag[offset + 1..])
        {
            let value_end = offset + length + 2;
            let has_delimiter =
                tag.get(value_end).is_some_and(|byte| byte.is_ascii_whitespace() || b"/>?".contains(byte));
            // Otherwise the value is unterminated, and the second quote belongs to a later tag.
            if has_delimiter || memchr2(b'<', b'>', &tag[offset..value_end]).is_none() {
                offset = value_end;
            }
        }
    }
    tag.len()
}
