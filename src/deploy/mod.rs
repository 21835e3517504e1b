//! Unattended operation: the files that `init` writes for a host, and the steps of the GitHub workflow.

pub mod github;
pub mod job;
mod plan;
mod snapshots;
pub mod systemd;

pub use plan::{DeploymentPlan, OverwritePolicy};
