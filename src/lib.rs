//! Riverlet, a personal river of news. This library serves the binary and its tests, and has no stable API.
//! `docs/architecture.md` describes the layers.

pub mod cli;
pub mod commands;
pub mod config;
pub mod deploy;
pub mod domain;
pub mod feeds;
pub mod http;
pub mod items;
pub mod notify;
pub mod parser;
pub mod project;
pub mod server;
pub mod site;
pub mod store;
pub mod summary;
pub mod sync;
pub mod transfer;
pub mod update;
pub mod util;
