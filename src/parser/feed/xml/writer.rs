//! Writes well-formed XML.

use html_escape::encode_double_quoted_attribute;

use crate::parser::markup::{Tag, unescape};

/// An attribute that replaces the publisher's attribute of the same name. `None` removes it.
pub type Replacement<'a> = (&'a str, Option<&'a str>);

pub struct XmlWriter {
    xml: String,
}

impl XmlWriter {
    pub fn with_capacity(byte_count: usize) -> Self {
        Self { xml: String::with_capacity(byte_count) }
    }

    pub fn into_string(self) -> String {
        self.xml
    }

    /// Appends `markup` without escaping it.
    pub fn write_markup(&mut self, markup: &str) {
        self.xml.push_str(markup);
    }

    /// Writes a start tag with `replacements` and the other attributes of `source`, quoted and with names
    /// in lower case. Blank, repeated and prefixed attributes and namespace declarations are dropped.
    pub fn write_start_tag(&mut self, name: &str, source: &Tag, replacements: &[Replacement]) {
        self.xml.push('<');
        self.xml.push_str(name);
        for (name, value) in replacements {
            if let Some(value) = value {
                self.write_attribute(name, value);
            }
        }
        let mut written_names: Vec<String> = Vec::new();
        for (name, value) in source.iter_attributes() {
            let name = name.to_ascii_lowercase();
            let value = value.trim();
            let is_valid = (is_xml_name(&name) && name != "xmlns") || name == "xml:lang";
            let is_replaced = replacements.iter().any(|(replaced, _)| *replaced == name);
            if is_valid && !is_replaced && !value.is_empty() && !written_names.contains(&name) {
                self.write_attribute(&name, &unescape(value));
                written_names.push(name);
            }
        }
        self.xml.push('>');
    }

    pub fn write_end_tag(&mut self, name: &str) {
        self.xml.push_str("</");
        self.xml.push_str(name);
        self.xml.push('>');
    }

    /// Writes character data. Text with markup characters becomes CDATA, which parses faster than entities.
    pub fn write_text(&mut self, text: &str) {
        if memchr::memchr3(b'<', b'>', b'&', text.as_bytes()).is_none() {
            self.xml.push_str(text);
        } else if text.contains("]]>") {
            self.xml.extend(["<![CDATA[", &text.replace("]]>", "]]]]><![CDATA[>"), "]]>"]);
        } else {
            self.xml.extend(["<![CDATA[", text, "]]>"]);
        }
    }

    fn write_attribute(&mut self, name: &str, value: &str) {
        self.xml.extend([" ", name, "=\"", &encode_double_quoted_attribute(value), "\""]);
    }
}

/// Returns true if `name` is a valid ASCII XML name with no colon.
pub fn is_xml_name(name: &str) -> bool {
    name.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_')
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'_' | b'.'))
}
