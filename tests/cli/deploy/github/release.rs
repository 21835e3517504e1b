//! Publishing a release of Riverlet, and installing it in the workflow.

use std::fs;

use super::mock::{ARCHIVE_NAME, MockGitHub, VERSION_TAG};
use crate::deploy::run_program;
use crate::support::make_posts;

#[test]
#[ignore = "needs ruby and git"]
fn the_workflow_installs_only_a_release_from_the_configured_repository_with_a_matching_checksum() {
    let github = MockGitHub::with_blog(&make_posts(1..=1), "", "");
    let release = github.get_path("maker").join(VERSION_TAG);
    let archive_listing = run_program(&release, &["tar", "-tzf", ARCHIVE_NAME]);
    assert!(
        ["man/riverlet-add.1", "completions/_riverlet"].iter().all(|name| archive_listing.contains(name)),
        "{archive_listing}"
    );
    assert!(github.run_release_workflow("v99.0.0").expect_log("not the version").has_failed);

    let checksums = fs::read_to_string(release.join("SHA256SUMS")).unwrap();
    github.set_context("vars.RIVERLET_SHA256", &checksums[..64]);
    github.run_scheduled().expect_deployed();
    github.set_context("vars.RIVERLET_SHA256", &"0".repeat(64));
    github.expect_scheduled_failure("did NOT match");
    github.set_context("vars.RIVERLET_SHA256", "");
    fs::write(release.join("SHA256SUMS"), checksums.replace(ARCHIVE_NAME, "another.tar.gz")).unwrap();
    github.expect_scheduled_failure("no file was verified");
    github.set_context("vars.RIVERLET_REPOSITORY", "");
    github.expect_scheduled_failure("set the repository variable RIVERLET_REPOSITORY");
}
