//! Format-preserving operations on TOML text.

use std::ops::Range;

use anyhow::{Context, Result, ensure};
use toml::Spanned;
use toml::de::{DeTable, DeValue};
use toml_edit::{Array, DocumentMut, Item, Table, TableLike, Value};

use super::comments::restore_comments;
use crate::config::SELECTOR_KEYS;
use crate::domain::selectors::Selectors;

/// Appends `table` as `[[feed]]`, after a blank line unless `text` is empty.
pub fn append_feed_table(text: &mut String, table: &Table) {
    if !text.is_empty() {
        text.push_str(if text.ends_with('\n') { "\n" } else { "\n\n" });
    }
    text.push_str(&format!("[[feed]]\n{table}"));
}

/// Sets `key` in the table `array_name[index]`, or removes it if `value` is `None`.
pub fn set_key(
    text: &mut String,
    array_name: &str,
    index: usize,
    key: &str,
    value: Option<Value>,
) -> Result<()> {
    let mut document: DocumentMut = text.parse()?;
    let table = get_array_element(&mut document, array_name, index)?
        .as_table_like_mut()
        .with_context(|| describe_missing_table(array_name, index))?;
    set_value(table, key, value);
    *text = restore_comments(text, &document.to_string());
    Ok(())
}

/// Writes `selectors` to the `scrape` table of a feed. A key without selectors is removed.
pub fn set_selectors(text: &mut String, feed_index: usize, selectors: &Selectors) -> Result<()> {
    let selectors_by_key = serde_json::to_value(selectors)?;
    // One edit for each key, so that a restored comment stays next to its key.
    for key in SELECTOR_KEYS {
        let mut document: DocumentMut = text.parse()?;
        let scrape_table = get_array_element(&mut document, "feed", feed_index)?["scrape"]
            .or_insert(toml_edit::table())
            .as_table_like_mut()
            .context("`scrape` is not a table")?;
        let elements = selectors_by_key[key].as_array().into_iter().flatten();
        let array: Array = elements.filter_map(serde_json::Value::as_str).collect();
        set_value(scrape_table, key, if array.is_empty() { None } else { Some(array.into()) });
        *text = restore_comments(text, &document.to_string());
    }
    Ok(())
}

/// Removes a `[[feed]]` table and its subtables. Comments are kept, because they may describe other feeds.
pub fn remove_feed_table(text: &mut String, index: usize) -> Result<()> {
    let root = DeTable::parse(text)?;
    let table = root
        .get_ref()
        .get("feed")
        .and_then(|feeds| feeds.get_ref().get(index))
        .with_context(|| describe_missing_table("feed", index))?;
    ensure!(text[table.span()].starts_with("[["), "only a feed written as [[feed]] can be removed");

    // Other tables may be between a feed and its subtables.
    let subtables = iter_nested_values(table).filter(|value| has_header(text, value));
    let mut line_ranges: Vec<_> =
        subtables.chain([table]).map(|table| find_table_lines(text, table)).collect();
    line_ranges.sort_by_key(|range| range.start);

    let mut edited = text.clone();
    for range in line_ranges.into_iter().rev() {
        edited.replace_range(range, "");
    }
    *text = restore_comments(text, &edited);
    Ok(())
}

/// Returns the byte range of the lines of a table's header and keys, with one following blank line.
fn find_table_lines(text: &str, table: &Spanned<DeValue<'_>>) -> Range<usize> {
    let start = text[..table.span().start].rfind('\n').map_or(0, |newline| newline + 1);
    let table_end = find_end_offset(text, table);
    let mut end = text[table_end..].find('\n').map_or(text.len(), |newline| table_end + newline + 1);
    if let Some(blank_line) =
        ["\n", "\r\n"].into_iter().find(|blank_line| text[end..].starts_with(blank_line))
    {
        end += blank_line.len();
    }
    start..end
}

/// Returns the end offset of `value` or of its last key. The span of a table covers only its header.
fn find_end_offset(text: &str, value: &Spanned<DeValue<'_>>) -> usize {
    iter_nested_values(value)
        .filter(|nested_value| !has_header(text, nested_value))
        .map(|nested_value| find_end_offset(text, nested_value))
        .fold(value.span().end, usize::max)
}

fn iter_nested_values<'a, 'text>(
    value: &'a Spanned<DeValue<'text>>,
) -> impl Iterator<Item = &'a Spanned<DeValue<'text>>> {
    value.get_ref().as_table().into_iter().flat_map(DeTable::values)
}

/// Returns true for a table that is written with a `[header]`, rather than inline or as dotted keys.
fn has_header(text: &str, value: &Spanned<DeValue<'_>>) -> bool {
    value.get_ref().is_table() && text[value.span()].starts_with('[')
}

fn get_array_element<'a>(
    document: &'a mut DocumentMut,
    array_name: &str,
    index: usize,
) -> Result<&'a mut Item> {
    let element = document.get_mut(array_name).and_then(|array| array.get_mut(index));
    element.with_context(|| describe_missing_table(array_name, index))
}

fn describe_missing_table(array_name: &str, index: usize) -> String {
    format!("there is no [[{array_name}]] table number {}", index + 1)
}

/// Sets `key`, or removes it if `value` is `None`. A replaced value keeps its comment.
fn set_value(table: &mut dyn TableLike, key: &str, value: Option<Value>) {
    let Some(mut value) = value else {
        table.remove(key);
        return;
    };
    if let Some(existing) = table.get_mut(key).and_then(Item::as_value_mut) {
        *value.decor_mut() = existing.decor().clone();
        *existing = value;
    } else {
        table.insert(key, value.into());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn removing_or_replacing_a_key_keeps_every_comment() {
        for (lines, key, value, expected) in [
            ("# above\npaused = true # beside\nb = 2\n", "paused", None, "# above\n# beside\nb = 2\n"),
            ("# same\npaused = true\n# same\n[site]\n", "paused", None, "# same\n# same\n[site]\n"),
            ("note = '# text' # beside", "note", None, "# beside\n"),
            ("folder = [\n  'A', # first\n  # 'B',\n] # end\n", "folder", None, "# first\n# 'B',\n# end\n"),
            ("folder = [\n  'A', # first\n] # end\n", "folder", Some("C"), "# first\nfolder = \"C\" # end\n"),
            ("# above\nheaders.x = 'y' # beside\n", "headers", None, "# above\n# beside\n"),
            ("# above\n[feed.headers] # header\nx = 'y' # x\n", "headers", None, "# above\n# header\n# x\n"),
        ] {
            let mut text = format!("[[feed]]\na = 1 # a\n{lines}");
            set_key(&mut text, "feed", 0, key, value.map(Value::from)).unwrap();
            assert_eq!(text, format!("[[feed]]\na = 1 # a\n{expected}"), "{lines}");
        }
    }

    #[test]
    fn replacing_selectors_keeps_every_comment() {
        let mut text =
            "[[feed]]\n[feed.scrape]\nitem = [\n'li', # old\n]\n# why\ntitle = ['h2']\n".to_owned();
        let selectors = serde_json::from_str(r#"{"item": ["article"]}"#).unwrap();
        set_selectors(&mut text, 0, &selectors).unwrap();
        assert_eq!(text, "[[feed]]\n[feed.scrape]\n# old\nitem = [\"article\"]\n# why\n");
    }

    #[test]
    fn removing_a_feed_keeps_comments_and_the_tables_before_its_subtable() {
        let mut text =
            "[[feed]]\nurl = 'a' # why\nheaders.x = 'y'\n[site]\ntitle = 'T'\n[feed.scrape]\nitem = ['li']\n"
                .to_owned();
        remove_feed_table(&mut text, 0).unwrap();
        assert_eq!(text, "# why\n[site]\ntitle = 'T'\n");
    }
}
