//! `init --github` and `init --systemd`, in new and existing rivers.

use super::list_directory;
use crate::support::{River, make_posts};

const WORKFLOW: &str = ".github/workflows/riverlet.yml";

#[test]
fn a_new_github_river_is_encrypted_and_init_warns_that_its_config_is_public() {
    let river = River::without_config();
    let output = river.run_command(&["init", "--github", "--starters"]);
    assert!(
        output.stderr.contains("anyone can read feeds.toml") && output.stdout.contains("RIVERLET_REPOSITORY")
    );
    assert!(
        !(output.stdout + &river.read_file(WORKFLOW))
            .contains(river.read_file(".env").trim().split_once('=').unwrap().1)
    );
    // The commented example setting is valid once uncommented.
    river.replace_in_file("feeds.toml", "# url =", "url =");
    assert!(river.get_link().starts_with("https://river.example/#key="));
    river.expect_failure(&["workflow", "run"], 2, &["only in a GitHub workflow"]);
}

#[test]
fn an_existing_river_keeps_its_items_settings_and_edits() {
    let river = River::with_blog(&make_posts(1..=1), "# mine, not ${COMMENTED}", "");
    let (feeds, env) = (river.read_file("feeds.toml"), river.read_file(".env"));
    let output = river.run_command(&["init", "--github"]);
    assert!(output.stderr.contains("a new URL") && output.stdout.contains("gh release create"));
    assert!(
        river.read_file("feeds.toml").lines().filter(|line| feeds.contains(line)).count()
            >= feeds.lines().count()
    );
    assert_eq!((river.read_file(".env"), river.query_titles("")), (env, vec!["Post 1".to_owned()]));
    assert!(
        river.read_file(".gitignore").contains("/.env") && !river.read_file(WORKFLOW).contains("COMMENTED")
    );
    assert!(river.get_link().contains("#key="));
    assert!(river.run_command(&["init", "--github"]).stdout.contains("up to date"));

    river.append_file("feeds.toml", "[[feed]]\nurl = '@/paid'\nheaders = { Cookie = 'id=${PAID}' }\n");
    let previous_workflow = river.read_file(WORKFLOW);
    river.expect_failure(&["init", "--github"], 2, &[WORKFLOW, "--force"]);
    assert_eq!(river.read_file(WORKFLOW), previous_workflow);
    river.run_command(&["init", "--github", "--force"]);
    assert!(river.read_file(WORKFLOW).contains("PAID: ${{ secrets.PAID }}"));
    river.replace_in_file("feeds.toml", "${PAID}", "${GH_TOKEN}");
    river.expect_failure(&["init", "--github", "--force"], 2, &["${GH_TOKEN} cannot be passed"]);

    river.run_command(&["init", "--systemd"]);
    river.write_file("deploy/copy-backup", "mine");
    river.write_file("deploy/riverlet.timer", "mine");
    river.expect_failure(&["init", "--systemd"], 2, &["would overwrite deploy/riverlet.timer\n"]);
    assert_eq!(
        river.run_json(&["init", "--systemd", "--force"])["written"],
        serde_json::json!(["deploy/riverlet.timer"])
    );
    assert_eq!(river.read_file("deploy/copy-backup"), "mine");
}

#[test]
fn an_explicit_access_mode_is_kept_and_invalid_usage_writes_nothing() {
    let river = River::new("[site]\naccess = 'link'\n[[feed]]\nid = 'paid'\nurl = '@/feed?token=abcdef'");
    let feeds = river.read_file("feeds.toml");
    let warnings = river.run_command(&["init", "--github"]).stderr;
    assert!(warnings.contains("refuses `link`") && warnings.contains("paid: its URL has a credential"));
    assert_eq!(river.read_file("feeds.toml"), feeds);
    river.expect_failure(&["init", "--github", "--systemd"], 2, &["cannot be used with"]);
    river.expect_failure(&["init", "--systemd", "--starters"], 2, &["a river already"]);
    river.expect_failure(&["-C", "100%", "init", "--systemd"], 2, &["cannot be written into a unit"]);
    assert!(list_directory(&river.get_path("100%")).is_empty());
}
