//! Reading and validating `feeds.toml` and `rules.toml`.

use crate::support::{River, get_strings, make_posts};

#[test]
fn one_feed_url_is_a_complete_configuration() {
    let river = River::without_config();
    river.server.publish_feed("/feed", &make_posts(1..=2));
    river.write_file("feeds.toml", "[[feed]]\nurl = '@/feed'");
    let output = river.run_command(&["run"]);
    assert!(output.stdout.starts_with("Feeds: 1 fetched. Items: 2 new.\nSite: "), "{}", output.stdout);
    assert_eq!(output.stderr, "");
    assert!(river.read_file(".env").starts_with("RIVERLET_SECRET="));
    #[cfg(unix)]
    assert_eq!(
        std::os::unix::fs::PermissionsExt::mode(&river.get_path(".env").metadata().unwrap().permissions())
            & 0o777,
        0o600
    );
    assert_eq!(river.run_command(&["-q", "run"]).stdout, "");
}

const FEED: &str = "[[feed]]\nurl = '@/feed'\n";

/// Asserts that `run` exits 2, prints `location` and `message`, makes no request and creates no file.
#[track_caller]
fn check_config_error(feeds: &str, rules: &str, location: &str, message: &str) {
    let river = River::without_config();
    river.write_file("feeds.toml", feeds);
    river.write_file("rules.toml", rules);
    river.expect_failure(&["run"], 2, &[location, message]);
    assert_eq!(std::fs::read_dir(river.get_path("")).unwrap().count(), 2, "{feeds}{rules}");
    assert!(!river.server.has_requests());
}

#[test]
fn an_error_in_feeds_toml_names_the_line_and_the_fix_and_changes_nothing() {
    for (feeds, location, message) in [
        ("[[feed]]\nulr = '@/feed'".to_owned(), "feeds.toml:2", "did you mean `url`?"),
        (format!("{FEED}every = '2 fortnights'"), "feeds.toml:3", "\"15m\""),
        (format!("{FEED}every = '1m'"), "feeds.toml:3", "the minimum is 15m"),
        (format!("{FEED}notify = 'yes'"), "feeds.toml:3", "true or false"),
        (format!("{FEED}title = “Curly”"), "feeds.toml:3", "curly quotes"),
        (format!("{FEED}id = '../up'"), "feeds.toml:3", "cannot be an id"),
        (format!("{FEED}{FEED}"), "feeds.toml:4", "line 1 has this url"),
        (format!("{FEED}[Site]"), "feeds.toml:3", "did you mean `site`?"),
        (format!("{FEED}[site]\ntimezone = 'Mars/Base'"), "feeds.toml:4", "Europe/Berlin"),
        (format!("{FEED}[site]\naccess = 'encrpyted'"), "feeds.toml:4", "did you mean `encrypted`?"),
        (format!("{FEED}[site]\ntheme = 'rivre'"), "feeds.toml", "did you mean `river`?"),
        (format!("{FEED}[defaults]\nkeep = 0"), "feeds.toml:4", "out of range"),
        (format!("{FEED}keep = '500'"), "feeds.toml:3", "without quotes"),
        (format!("```toml\n{FEED}```"), "feeds.toml:1", "code fence"),
        ("[feed]\nurl = '@/feed'".to_owned(), "feeds.toml:1", "[[feed]]"),
        ("\n[[feed]]\ntitle = 'x'".to_owned(), "feeds.toml:2", "`url` is missing"),
        ("[[feed]]\nurl = '@/${NOPE}'".to_owned(), "feeds.toml:2", "add NOPE="),
    ] {
        check_config_error(&feeds, "", location, message);
    }
}

#[test]
fn an_error_in_rules_toml_names_the_line_and_the_fix_and_changes_nothing() {
    for (rule, location, message) in [
        ("when = '/(/'\naction = 'mute'", "rules.toml:3", "bad regular expression"),
        ("when = 'titel:x'\naction = 'mute'", "rules.toml:3", "did you mean `title`?"),
        ("when = '(a OR b'\naction = 'mute'", "rules.toml:3", "add the `)`"),
        ("when = ' '\naction = 'mute'", "rules.toml:3", "empty"),
        ("when = 'x'\naction = 'mutee'", "rules.toml:4", "did you mean `mute`?"),
        ("when = 'x'\naction = 'tag'", "rules.toml:1", "`tag` is missing"),
        ("when = 'x'\naction = 'alert'\nchannel = 'pager'", "rules.toml:5", "no channel"),
    ] {
        check_config_error(FEED, &format!("[[rule]]\nname = 'r'\n{rule}"), location, message);
    }
}

#[test]
fn config_files_parse_in_any_encoding_and_line_ending() {
    let feeds = "# Café\n[[feed]]\nid = ' blog '\nurl = ' @/blog '\ntitle = 'Café crème'\nfolder = ' Tech / Linux '\nbacklog = 'READ'\nevery = '2 H'\n";
    let rules = "[[rule]]\nname = 'x'\nwhen = 'Title:“post 1”'\naction = ' Mute '\n";
    let encoders: [fn(&str) -> Vec<u8>; 3] = [
        |text| format!("\u{FEFF}{}", text.replace('\n', "\r\n")).into_bytes(),
        |text| format!("\u{FEFF}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        |text| encoding_rs::WINDOWS_1252.encode(text).0.into_owned(),
    ];
    for encode in encoders {
        let river = River::without_config();
        river.server.publish_feed("/blog", &make_posts(1..=2));
        std::fs::write(
            river.get_path("feeds.toml"),
            encode(&feeds.replace("@/", &river.server.get_url("/"))),
        )
        .unwrap();
        std::fs::write(river.get_path("rules.toml"), encode(rules)).unwrap();
        river.run_scheduled();
        let feed = river.get_feed("blog");
        assert_eq!(
            (&feed["title"], &feed["folder"], &feed["unread"]),
            (&"Café crème".into(), &"Tech/Linux".into(), &0.into())
        );
        assert_eq!(river.query_titles("is:muted"), ["Post 1"]);
    }
}

#[test]
fn the_repository_is_a_valid_river() {
    let river = River::without_config();
    river.write_file("feeds.toml", include_str!("../../feeds.toml"));
    river.write_file("rules.toml", include_str!("../../rules.toml"));
    assert_eq!(get_strings(&river.run_json(&["list"]), "status"), ["new"; 3]);
}

#[test]
fn an_unquoted_variable_keeps_its_dollar_signs_and_spaces() {
    let river = River::new("");
    river.write_file(".env", "TOKEN=Bearer pa$$word$1 # the paid feed\n");
    river.add_feed("blog", &make_posts(1..=1), "headers = { authorization = '${TOKEN}' }");
    river.run_scheduled();
    assert_eq!(river.server.take_requests()[0].get_header("authorization"), Some("Bearer pa$$word$1"));
}

#[test]
fn a_river_that_was_created_with_a_truncated_secret_keeps_its_link() {
    let create_river = |env_text: &str| {
        let river = River::new("");
        river.write_file(".env", env_text);
        river.run_scheduled();
        river
    };
    let river = create_river("RIVERLET_SECRET=start");
    let link = river.get_link();
    river.write_file(".env", "RIVERLET_SECRET=start$end");
    river.run_scheduled();
    assert_eq!(river.get_link(), link);

    let new_link = create_river("RIVERLET_SECRET=start$end").get_link();
    assert_ne!(new_link, link);
    assert_eq!(new_link, create_river("RIVERLET_SECRET='start$end'").get_link());
}

#[test]
fn notify_without_a_channel_is_reported() {
    let river = River::with_blog(&make_posts(1..=1), "", "");
    for command in [&["set", "blog", "notify", "true"][..], &["run"], &["rules", "check"]] {
        assert_eq!(
            river.run_command(command).stderr.matches("no channel is configured").count(),
            1,
            "{command:?}"
        );
    }
}
