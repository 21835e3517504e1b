//! Table-driven tests of the domain's decisions, and tests of the vectors that are shared with the client.

mod floods;
mod fuzz_queries;
mod identity;
mod images;
mod links;
mod marks_vectors;
mod recurrence;
mod redesigns;
mod retention;
mod revisions;
mod stories;
mod story_members;
mod support;
mod text_vectors;
