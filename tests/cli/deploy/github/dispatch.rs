//! The command that a user enters when starting the workflow manually.

use super::mock::MockGitHub;
use crate::deploy::write_script;
use crate::support::{make_post, make_posts};

#[test]
#[ignore = "needs ruby and git"]
fn config_edits_are_pushed_and_the_command_reaches_neither_a_shell_nor_the_log() {
    let github = MockGitHub::with_blog(&make_posts(1..=1), "", "");
    github.river.server.publish_feed("/other", &[make_post(2)]);
    let title = "Tom's $(echo x) `echo y`; canary";
    let job = github
        .run_dispatched(&format!(
            "riverlet add {} --id other --title \"{title}\"",
            github.river.server.get_url("/other")
        ))
        .expect_deployed();
    assert!(!job.log.contains("canary"), "{}", job.log);
    assert_eq!(github.list_commits(), "Run `riverlet add`\nEdit\n");
    github.run_git(&["pull", "origin", "main"]);
    assert_eq!(github.river.get_feed("other")["title"], title);

    let log = github.run_dispatched("read").expect_deployed().log;
    assert!(!log.contains("Post") && github.list_commits().lines().count() == 2, "{log}");
    assert_eq!(github.query_titles(), ["Post 2", "Post 1"]);
}

#[test]
#[ignore = "needs ruby and git"]
fn a_command_that_would_leak_data_or_apply_partially_is_rejected() {
    let github = MockGitHub::with_blog(&make_posts(1..=1), "", "");
    for command in ["link", "export --format json", "items", "list", "rotate", "--json link"] {
        github.expect_failure(command, "not run here");
    }
    github.expect_failure("pause 'blog", "unclosed quote");
    github.expect_failure("pause blog -C ..", "sets -C");
    github.expect_failure("repair blog", "--accept");
    github.expect_failure("pause nothing", "the command failed");
    github.expect_failure("set blog mirror true", "an output feed is refused");
    github.expect_failure("set blog url http://127.0.0.1:9/${UNSET}", "UNSET");

    let outline = "<outline text='Paid' xmlUrl='@/paid?token=canary-token'/>";
    github.river.write_file("list.opml", &format!("<opml version='2.0'><body>{outline}</body></opml>"));
    github.commit_and_push();
    for command in
        [&format!("add {}", github.river.server.get_url("/paid?token=canary-token")), "import list.opml"]
    {
        let log = github.expect_failure(command, "has a credential").log;
        assert!(!log.contains("canary"), "{log}");
    }

    write_script(&github.get_path("origin/hooks/pre-receive"), "echo protected branch; exit 1");
    github.expect_failure("remove blog --purge", "cannot push");
}
