//! Creating a river with `init` and `demo`.

use crate::support::{River, get_strings};

#[test]
fn init_creates_a_river_and_overwrites_nothing() {
    let river = River::without_config();
    river.write_file(".gitignore", "notes\ndata/");
    river.run_command(&["init", "--starters"]);
    assert_eq!(get_strings(&river.run_json(&["list"]), "title"), ["Hacker News", "BBC News", "The Verge"]);
    assert_eq!(river.read_file(".gitignore"), "notes\ndata/\n/.env\n/site/\n");
    river.expect_failure(&["init"], 2, &["a river already"]);

    // The examples in the comments are valid too.
    for (file, start) in [("rules.toml", "# [[rule]]"), ("feeds.toml", "# [site]")] {
        let text = river.read_file(file);
        let examples =
            text[text.find(start).unwrap()..].lines().map(|line| line.strip_prefix("# ").unwrap_or(line));
        river.write_file(file, &examples.collect::<Vec<_>>().join("\n"));
    }
    assert_eq!(river.run_json(&["rules", "check"])["rules"], 3);
}

#[test]
fn the_demo_fetches_and_processes_its_feeds() {
    let river = River::without_config();
    river.set_env("CI", "true");
    for _ in 0..2 {
        let report = river.run_json(&["-C", ".", "demo", "--no-serve"]);
        assert_eq!((&report["failed"], &report["new"]), (&0.into(), &45.into()));
        assert_eq!(river.query_titles("is:muted").len(), 1);
    }
    assert!(!river.query_titles("has:audio").is_empty());
    assert_eq!(get_strings(&river.query_items(""), "same_as").iter().filter(|id| !id.is_empty()).count(), 1);

    let other_river = River::new("");
    other_river.expect_failure(&["-C", ".", "demo", "--no-serve"], 2, &["not empty"]);
}

#[test]
fn a_second_demo_refuses_to_replace_anything_that_the_user_changed() {
    let changes: [fn(&River); 4] = [
        |river| river.add_feed("mine", &[], ""),
        |river| river.write_file("site/mine.html", "mine"),
        |river| river.append_file("pages/about.md", "Mine."),
        |river| drop(river.run_command(&["read"])),
    ];
    for apply_change in changes {
        let river = River::without_config();
        river.run_command(&["-C", ".", "demo", "--no-serve"]);
        apply_change(&river);
        let get_state =
            || (river.read_file("feeds.toml"), river.read_site_files(), river.query_titles("is:read"));
        let expected_state = get_state();
        river.expect_failure(&["-C", ".", "demo", "--no-serve"], 2, &["earlier demo", "serve"]);
        assert!(get_state() == expected_state);
    }
}
