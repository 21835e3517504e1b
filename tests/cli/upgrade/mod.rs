//! Files that release 0.1.0 wrote, opened with the binary under test.
//! `tests/fixtures/released/README.md` describes the fixtures.

mod fixture;
mod generator;
mod items;
mod keys;
mod notifications;
mod publishers;
mod schedule;
mod stored_state;
mod transfer;
