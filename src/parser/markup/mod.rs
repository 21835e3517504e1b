//! A tolerant reader of XML and HTML. It accepts any text, in time linear in its length.

mod element;
mod escape;
mod scanner;
mod tag;

pub use element::{Element, parse_elements};
pub use escape::{remove_control_characters, unescape};
pub use scanner::{Scanner, Token};
pub use tag::Tag;
