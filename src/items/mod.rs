//! Operations on stored items: search, marks, stories, rule review, ranking and retention.

mod digest;
mod index;
pub mod marks;
pub mod retention;
pub mod rules;
mod search;
mod stars;
pub mod stories;

pub use digest::rank_digest;
pub use index::{FeedItemCounts, ItemIndex};
pub use marks::MarkAction;
pub use stars::StarredStories;
pub use stories::select_stories;
