//! The workflow that `init --github` writes, run against a mock of GitHub.

mod dispatch;
mod mock;
mod release;
mod runner;
mod scheduled;
