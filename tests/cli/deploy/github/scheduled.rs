//! The scheduled runs of the workflow that `init --github` writes.

use std::fs;

use super::mock::MockGitHub;
use crate::deploy::list_directory;
use crate::support::{DAY, River, SmtpServer, decompress_gzip, get_link_key, make_post, make_posts};

fn parse_files_written(log: &str) -> u64 {
    let line = log.lines().find(|line| line.contains("files_written")).unwrap();
    serde_json::from_str::<serde_json::Value>(line).unwrap()["files_written"].as_u64().unwrap()
}

#[test]
#[ignore = "needs ruby and git"]
fn the_first_run_creates_the_river_and_later_runs_restore_it_even_without_the_cache() {
    let github = MockGitHub::with_blog(&make_posts(1..=2), "", "");
    let first_job = github.run_scheduled().expect_deployed().expect_log("no backup yet");
    let name = "riverlet-state-20270301T1300";
    for names in [github.list_caches(), github.list_releases()] {
        assert!(names.len() == 1 && names[0].starts_with(name), "{names:?}");
    }
    assert!(
        fs::read_to_string(github.get_path("pages/manifest.json"))
            .unwrap()
            .contains(r#""access":"encrypted""#)
    );
    assert!(!github.get_path("pages/.riverlet").exists());

    let idle_job = github.run_scheduled().expect_deployed().expect_log(&format!("Restored {name}"));
    assert!(
        parse_files_written(&idle_job.log) == 1 && parse_files_written(&first_job.log) > 10,
        "{}",
        idle_job.log
    );

    github.river.server.publish_feed("/blog", &[make_post(3)]);
    github.run_scheduled().expect_deployed();
    assert_eq!([github.list_caches().len(), github.list_releases().len()], [2, 1]);
    github.river.advance_clock(DAY);
    github.river.server.publish_feed("/blog", &[make_post(4)]);
    github.run_scheduled().expect_deployed();
    assert_eq!([github.list_caches().len(), github.list_releases().len()], [2, 2]);

    github.delete_caches();
    github.river.server.publish_feed("/blog", &[make_post(5)]);
    github.run_scheduled().expect_deployed().expect_log("Restored riverlet-state-20270302");
    assert_eq!(github.query_titles(), ["Post 5", "Post 4", "Post 3", "Post 2", "Post 1"]);
}

#[test]
#[ignore = "needs ruby and git"]
fn a_failed_mail_still_saves_and_deploys_and_no_public_output_has_a_secret() {
    let smtp = SmtpServer::new();
    let river = River::new("[mail]\nsmtp = '${SMTP_URL}'\nfrom = 'river@me.test'\nto = 'me@me.test'");
    river.write_file(
        ".env",
        &format!("SMTP_URL=smtp://me:canary-password@127.0.0.1:{}\nKEY=canary-key\n", smtp.port),
    );
    river.append_file(
        "feeds.toml",
        "[[feed]]\nid = 'paid'\nurl = '@/paid?key=${KEY}'\nevery = '15m'\nnotify = true\n",
    );
    river.append_file("feeds.toml", "[[feed]]\nid = 'lost'\nurl = '@/lost?key=${KEY}'\n");
    river.server.publish_feed("/paid", &[make_post(1)]);
    let github = MockGitHub::new(river);
    let mut public_bytes = github.run_scheduled().expect_deployed().log.into_bytes();
    assert!(github.river.server.take_paths().contains(&"/paid?key=canary-key".to_owned()));

    smtp.reject_messages();
    github
        .river
        .server
        .publish_feed("/paid", &[make_post(2).with_title("A canary").with_body("The canary sings")]);
    let rejected_job = github.run_scheduled().expect_log("not delivered");
    assert!(
        rejected_job.has_failed && rejected_job.has_deployed && github.list_caches().len() == 2,
        "{}",
        rejected_job.log
    );
    let attempt = smtp.take_single_message();
    smtp.accept_messages();
    public_bytes.extend(
        [
            rejected_job.log,
            github.run_scheduled().expect_deployed().log,
            github.run_scheduled().expect_deployed().log,
        ]
        .concat()
        .bytes(),
    );
    assert_eq!(smtp.take_single_message().id, attempt.id);

    for entry in
        ["caches", "releases", "pages"].iter().flat_map(|name| walkdir::WalkDir::new(github.get_path(name)))
    {
        let path = entry.unwrap().into_path();
        let bytes = fs::read(&path).unwrap_or_default();
        public_bytes.extend(path.to_str().unwrap().bytes().chain(decompress_gzip(&bytes).unwrap_or(bytes)));
    }
    let link = github.river.get_link();
    let key = get_link_key(&link);
    for secret in ["canary", "SQLite", key, &github.get_context("secrets.RIVERLET_SECRET")] {
        assert!(memchr::memmem::find(&public_bytes, secret.as_bytes()).is_none(), "{secret} is public");
    }
}

#[test]
#[ignore = "needs ruby and git"]
fn a_run_fails_instead_of_using_empty_or_stale_state_when_the_newest_backup_is_unavailable() {
    let github = MockGitHub::with_blog(&make_posts(1..=1), "", "");
    github.run_scheduled().expect_deployed();
    github.run_scheduled().expect_deployed();
    let expect_failure_with = |option, value, message| {
        github.set_mock_option(option, value);
        github.expect_scheduled_failure(message);
        github.clear_mock_options();
    };
    expect_failure_with("BROKEN_ACTION", "actions/cache/restore", "was not restored");
    expect_failure_with("GH_FAILS", "cache list", "cannot list the caches");
    expect_failure_with("GH_FAILS", "api", "cannot tell if the repository is public");
    github.delete_caches();
    expect_failure_with("GH_FAILS", "release list", "cannot list the releases");
    expect_failure_with("GH_FAILS", "release download riverlet-state", "cannot download");

    github.set_context("secrets.RIVERLET_SECRET", "");
    github.expect_scheduled_failure("gh secret set");
    github.set_context("secrets.RIVERLET_SECRET", "another secret");
    github.expect_scheduled_failure("cannot be restored");
    github.upload_secrets();
    let release = github.get_path("releases").join(&github.list_releases()[0]);
    let file = release.join(&list_directory(&release)[0]);
    fs::write(&file, &fs::read(&file).unwrap()[..1000]).unwrap();
    github.expect_scheduled_failure("cannot be restored");
    fs::rename(release, github.get_path("releases/riverlet-state-mine")).unwrap();
    github.expect_scheduled_failure("should be named like");
}

#[test]
#[ignore = "needs ruby and git"]
fn a_backup_that_the_cache_fails_to_save_is_released_and_preferred_to_the_stale_cache() {
    let github = MockGitHub::with_blog(&make_posts(1..=1), "", "");
    github.river.add_rule("ads", "advert", "mute");
    github.commit_and_push();
    github.run_scheduled().expect_deployed();
    github.set_mock_option("BROKEN_ACTION", "actions/cache/save");
    github.river.server.publish_feed("/blog", &[make_post(2)]);
    github.run_scheduled().expect_deployed().expect_log("in a release");
    github.clear_mock_options();

    github.river.server.publish_feed("/blog", &[make_post(3).with_body("An advert")]);
    fs::remove_file(github.river.get_path("rules.toml")).unwrap();
    github.commit_and_push();
    github.run_scheduled().expect_deployed();
    assert_eq!(github.query_titles(), ["Post 3", "Post 2", "Post 1"]);
    assert!(!github.get_path("work/rules.toml").exists(), "the backup restored a deleted rules.toml");
}

#[test]
#[ignore = "needs ruby and git"]
fn old_backups_are_deleted_only_after_a_new_one_is_saved_and_a_commit_keeps_the_schedule_active() {
    let github = MockGitHub::with_blog(&make_posts(1..=1), "", "");
    github.run_scheduled().expect_deployed();
    let months = (1..=12).flat_map(|month| [10, 20].map(|day| format!("2026{month:02}{day}")));
    let old = months
        .chain((1..=9).map(|day| format!("2027020{day}")))
        .map(|day| format!("riverlet-state-{day}T000000Z"));
    for tag in old.chain(["v1".to_owned()]) {
        fs::create_dir(github.get_path("releases").join(tag)).unwrap();
    }
    let before = github.list_releases();
    assert_eq!(github.list_commits(), "Edit\n");

    github.river.advance_clock(46 * DAY);
    github.set_mock_option("GH_FAILS", "release create");
    let job = github.run_scheduled().expect_log("cannot release");
    assert!(job.has_failed && job.has_deployed && github.list_releases() == before);
    github.clear_mock_options();
    github.run_scheduled().expect_deployed();
    let kept =
        github.list_releases().iter().map(|tag| tag.get(17..23).unwrap_or(tag)).collect::<Vec<_>>().join(" ");
    let months = "260420 260520 260620 260720 260820 260920 261020 261120 261220";
    assert_eq!(kept, format!("{months} 270205 270206 270207 270208 270209 270301 270416 v1"));
    assert_eq!(github.list_commits(), "Keep the schedule running\nEdit\n");
}

#[test]
#[ignore = "needs ruby and git"]
fn link_access_and_output_feeds_require_a_private_repository_and_their_tokens_are_not_logged() {
    let github = MockGitHub::with_blog(&make_posts(1..=1), "mirror = true", "[site]\naccess = 'link'");
    github.expect_scheduled_failure("`link` access is refused in a public repository");
    github.set_mock_option("MOCK_PRIVATE", "true");
    let log = github.run_dispatched("list").expect_deployed().expect_log("UNREAD").log;
    let tokens =
        [list_directory(&github.get_path("pages")), list_directory(&github.get_path("pages/feeds"))].concat();
    let tokens: Vec<_> = tokens.iter().filter(|name| name.len() == 32).collect();
    assert!(tokens.len() == 2 && tokens.iter().all(|token| !log.contains(*token)), "{log}");
    github.expect_failure("link", "not run here");

    github.clear_mock_options();
    github.river.replace_in_file("feeds.toml", "'link'", "'encrypted'");
    github.commit_and_push();
    github.expect_scheduled_failure("an output feed is refused");
}

#[test]
#[ignore = "needs ruby and git"]
fn a_rotated_secret_restores_the_river_and_a_failed_build_keeps_the_fetched_items() {
    let github = MockGitHub::with_blog(&make_posts(1..=1), "", "");
    github.run_scheduled().expect_deployed();
    let old_file_names = list_directory(&github.get_path("pages/data"));
    assert!(github.river.run_command(&["rotate"]).stdout.contains("gh secret set"));
    github.upload_secrets();
    github.run_scheduled().expect_deployed();
    assert!(list_directory(&github.get_path("pages/data")).iter().all(|name| !old_file_names.contains(name)));

    github.river.write_file("themes/river/templates/index.html", "{{ no_such_variable }}");
    github.commit_and_push();
    github.river.server.publish_feed("/blog", &[make_post(2)]);
    let job = github.run_scheduled().expect_log("the site is not deployed");
    assert!(job.has_failed && !job.has_deployed);
    fs::remove_dir_all(github.river.get_path("themes")).unwrap();
    github.commit_and_push();
    github.river.server.publish_feed("/blog", &[make_post(3)]);
    github.run_scheduled().expect_deployed();
    assert_eq!(github.query_titles(), ["Post 3", "Post 2", "Post 1"]);
}
