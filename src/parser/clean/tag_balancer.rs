//! Writes balanced tags of bounded depth and number, so that an HTML parser reads them in linear time.

use std::ops::Range;

use super::policy::{AllowedElement, Layout};

/// Deeper elements are flattened: their tags are omitted and their text is kept.
const MAX_DEPTH: usize = 64;

/// Later elements are flattened, because the sanitiser holds every element in memory.
const MAX_ELEMENTS: usize = 100_000;

/// The end tag of any heading closes any other heading.
const HEADINGS: &[&str] = &["h1", "h2", "h3", "h4", "h5", "h6"];

struct OpenElement {
    name: &'static str,
    /// The byte range of the start tag in the output. It is empty if the tag was omitted.
    start_tag: Range<usize>,
}

/// The stack of open elements. Every method must be given the same output string as `html`.
pub struct TagBalancer {
    open_elements: Vec<OpenElement>,
    element_count: usize,
    /// Resolving URLs lengthens the output. Past this length, elements are flattened.
    max_output_bytes: usize,
}

impl TagBalancer {
    pub fn new(input_bytes: usize) -> Self {
        let max_growth_bytes = (4096 + 16 * input_bytes).min(4 << 20);
        Self { open_elements: Vec::new(), element_count: 0, max_output_bytes: input_bytes + max_growth_bytes }
    }

    /// Closes the elements that `element` implicitly ends, then writes `<name`. Returns false, without writing
    /// the tag, if a limit is exceeded.
    pub fn begin_start_tag(&mut self, element: AllowedElement, html: &mut String) -> bool {
        self.close_implied_elements(element, html);
        self.element_count += 1;
        let is_too_large = self.element_count > MAX_ELEMENTS || html.len() > self.max_output_bytes;
        let is_too_deep = !element.is_void() && self.open_elements.len() == MAX_DEPTH;
        if is_too_large || is_too_deep {
            if element.layout == Layout::Block {
                html.push(' ');
            }
            return false;
        }
        if !element.is_void() {
            self.open_elements.push(OpenElement { name: element.name, start_tag: html.len()..html.len() });
        }
        html.extend(["<", element.name]);
        true
    }

    /// Writes the `>` after the attributes. A `span` without attributes is omitted.
    pub fn finish_start_tag(&mut self, element: AllowedElement, html: &mut String) {
        html.push('>');
        if !element.is_void()
            && let Some(OpenElement { start_tag, .. }) = self.open_elements.last_mut()
        {
            // Highlighted code consists mostly of spans, which have no effect without their classes.
            if &html[start_tag.start..] == "<span>" {
                html.truncate(start_tag.start);
            }
            start_tag.end = html.len();
        }
    }

    /// Closes the innermost element called `name`, and its descendants. Does nothing if none is open inside
    /// the current table.
    pub fn close_element(&mut self, name: &str, html: &mut String) {
        let names = if HEADINGS.contains(&name) { HEADINGS } else { &[name] };
        self.close_in_scope(names, &["table"], html);
    }

    pub fn close_all_elements(&mut self, html: &mut String) {
        self.close_to_depth(0, html);
    }

    pub fn is_inside(&self, name: &str) -> bool {
        self.open_elements.iter().any(|element| element.name == name)
    }

    /// Returns true if nothing has been written since the start tag of an open element called `name`.
    pub fn is_at_start_of(&self, name: &str, html: &str) -> bool {
        self.open_elements
            .iter()
            .rev()
            .take_while(|element| element.start_tag.end == html.len())
            .any(|element| element.name == name)
    }

    fn close_implied_elements(&mut self, element: AllowedElement, html: &mut String) {
        if element.layout == Layout::Block {
            self.close_in_scope(&["p"], &[], html);
        }
        match element.name {
            "a" => self.close_in_scope(&["a"], &[], html),
            "li" => self.close_in_scope(&["li"], &["ol", "ul"], html),
            "dd" | "dt" => self.close_in_scope(&["dd", "dt"], &["dl"], html),
            "td" | "th" => self.close_in_scope(&["td", "th"], &["table"], html),
            "tr" => self.close_in_scope(&["tr"], &["table"], html),
            "tbody" | "tfoot" | "thead" => {
                self.close_in_scope(&["tbody", "tfoot", "thead"], &["table"], html)
            }
            _ => {}
        }
    }

    /// Closes the innermost element in `names`, unless an element in `boundaries` is open inside it.
    fn close_in_scope(&mut self, names: &[&str], boundaries: &[&str], html: &mut String) {
        let innermost_depth = self
            .open_elements
            .iter()
            .rposition(|element| names.contains(&element.name) || boundaries.contains(&element.name));
        if let Some(depth) = innermost_depth
            && names.contains(&self.open_elements[depth].name)
        {
            self.close_to_depth(depth, html);
        }
    }

    /// Closes elements until only `depth` are open.
    fn close_to_depth(&mut self, depth: usize, html: &mut String) {
        for OpenElement { name, start_tag } in self.open_elements.drain(depth..).rev() {
            if start_tag.is_empty() {
                continue;
            }
            // An empty link, such as one that held a tracking pixel, would be an invisible tab stop.
            if name == "a" && start_tag.end == html.len() && !html[start_tag.start..].contains(" id=\"") {
                html.truncate(start_tag.start);
            } else {
                html.extend(["</", name, ">"]);
            }
        }
    }
}
