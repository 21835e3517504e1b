//! General utilities that import nothing else from the crate.

pub mod atomic_file;
pub mod cipher;
pub mod clock;
pub mod gzip;
#[cfg(test)]
pub mod mutator;
pub mod process;
pub mod runtime;
pub mod serde_tuple;
pub mod suggest;
pub mod text;
pub mod time;
