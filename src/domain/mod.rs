//! Types and decisions, with no I/O and no clock. Callers pass in the stored state, the fetched entries and
//! the time, and apply the result.

pub mod changes;
mod counters;
pub mod decision;
pub mod digest;
pub mod entry;
pub mod feed;
pub mod feed_state;
pub mod host_state;
pub mod html;
pub mod identity;
pub mod images;
pub mod item;
pub mod item_record;
pub mod link;
pub mod marks;
pub mod message;
pub mod mirror;
pub mod query;
pub mod redactor;
pub mod retention;
pub mod revisions;
pub mod rules;
pub mod selectors;
pub mod stories;
pub mod story_members;
pub mod tokenizer;

#[cfg(test)]
mod tests;
