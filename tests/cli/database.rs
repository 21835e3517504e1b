//! The lock, the schema version, read-only commands and feed numbers.

use std::sync::{Mutex, mpsc};

use crate::support::{Response, River, ServeProcess, Server, make_post, make_posts};

const REQUEST_TIMEOUT: std::time::Duration = std::time::Duration::from_mins(2);

/// Delays a response until the test sends it.
struct ResponseGate {
    request_receiver: mpsc::Receiver<()>,
    resume_sender: mpsc::Sender<()>,
}

impl ResponseGate {
    fn new(server: &Server, path: &str, response: Response) -> Self {
        let (request_sender, request_receiver) = mpsc::channel();
        let (resume_sender, resume_receiver) = mpsc::channel();
        let resume_receiver = Mutex::new(resume_receiver);
        server.set_handler(path, move |_| {
            request_sender.send(()).unwrap();
            resume_receiver.lock().unwrap().recv().unwrap();
            response.clone()
        });
        Self { request_receiver, resume_sender }
    }

    fn wait_for_request(&self) {
        self.request_receiver.recv_timeout(REQUEST_TIMEOUT).unwrap();
    }

    fn send_response(&self) {
        self.resume_sender.send(()).unwrap();
    }
}

#[test]
fn a_concurrent_run_fails_on_the_lock_and_changes_nothing() {
    let river = River::with_blog(&make_posts(1..=1), "", "");
    let gate = ResponseGate::new(&river.server, "/blog", Response::with_feed(&make_posts(1..=2)));
    let mut first_run = river.build_command(&["-q", "run", "--force"]).spawn().unwrap();
    gate.wait_for_request();
    river.expect_failure(&["run", "--force"], 1, &["another run", "lock"]);
    river.run_command(&["star", &river.find_item_id("")]);
    gate.send_response();
    assert!(first_run.wait().unwrap().success());
    assert_eq!((river.query_titles("").len(), river.query_titles("is:starred").len()), (2, 1));
}

#[test]
fn during_a_run_the_server_reports_whether_an_action_took_effect() {
    let river = River::with_blog(&make_posts(1..=1), "", "");
    river.write_file("rules.toml", "[[rule]]\nname = 'ads'\nwhen = 'sponsored'\naction = 'mute'\n");
    let server = ServeProcess::new(&river);
    let post_action = |body| {
        server.send_request(
            "POST ~/manage/api/do",
            "host: localhost:1\r\norigin: http://localhost:1\r\n",
            body,
        )
    };
    let gate = ResponseGate::new(&river.server, "/blog", Response::with_feed(&make_posts(1..=2)));
    let mut run = river.build_command(&["-q", "run", "--force"]).spawn().unwrap();
    gate.wait_for_request();
    let pause_response = post_action(r#"{"action": "pause", "feed": "blog"}"#);
    let rule_response = post_action(r#"{"action": "rule", "name": "ads", "enabled": false}"#);
    gate.send_response();
    assert!(run.wait().unwrap().success());

    assert!(pause_response.starts_with("HTTP/1.0 409"), "{pause_response}");
    assert!(!river.read_file("feeds.toml").contains("paused"));
    assert!(
        rule_response.starts_with("HTTP/1.0 200") && rule_response.contains("Disabled ads"),
        "{rule_response}"
    );
    assert!(river.read_file("rules.toml").contains("enabled = false"));
}

#[test]
fn a_newer_or_invalid_database_is_rejected_and_left_unchanged() {
    let river = River::with_blog(&make_posts(1..=1), "", "");
    let path = river.get_path("data/riverlet.db");
    let connection = rusqlite::Connection::open(&path).unwrap();
    assert_eq!(
        connection.query_row("PRAGMA journal_mode", [], |row| row.get::<_, String>(0)).unwrap(),
        "wal"
    );
    connection.pragma_update(None, "user_version", 99).unwrap();
    drop(connection);
    for (bytes, message) in
        [(std::fs::read(&path).unwrap(), "newer Riverlet"), (vec![7; 5000], "not a database")]
    {
        std::fs::write(&path, &bytes).unwrap();
        river.expect_failure(&["run"], 1, &[message]);
        assert_eq!(std::fs::read(&path).unwrap(), bytes);
    }
}

#[test]
fn read_only_commands_and_healthz_never_change_the_database() {
    let river = River::new("");
    let without_feeds = river.read_file("feeds.toml");
    river.add_feed("blog", &make_posts(1..=2), "");
    river.add_feed("unfetched", &[], "paused = true");
    river.run_scheduled();
    let original = river.read_file("feeds.toml");
    let rows_before = river.copy_database().dump_rows();
    for (case, config) in [
        ("unchanged", original.clone()),
        ("feeds removed", without_feeds),
        ("feed added", original.clone() + "[[feed]]\nid = 'new'\nurl = '@/new'\n"),
        ("feed edited", original.replace("id = 'blog'", "id = 'blog'\ntitle = 'Edited'\nfolder = 'News'")),
    ] {
        river.write_file("feeds.toml", &config);
        for command in ["list", "health", "items"] {
            river.run_command(&[command]);
            assert!(
                river.copy_database().dump_rows() == rows_before,
                "{case}: `{command}` changed the database"
            );
        }
    }

    river.write_file("feeds.toml", &original);
    let server = ServeProcess::new(&river);
    let rows_before = river.copy_database().dump_rows();
    river.write_file("feeds.toml", "");
    assert!(server.send_request("GET /healthz", "", "").starts_with("HTTP/1.0 200"));
    assert!(river.copy_database().dump_rows() == rows_before, "/healthz changed the database");
}

#[test]
fn replacing_a_private_feed_during_its_first_fetch_never_publishes_its_items() {
    let river = River::new("[site]\naccess = 'public'");
    let without_feeds = river.read_file("feeds.toml");
    river.add_feed("diary", &[], "private = true");
    let gate = ResponseGate::new(
        &river.server,
        "/diary",
        Response::with_feed(&[make_post(1).with_title("Confidential")]),
    );
    let mut first_run = river.build_command(&["-q", "run"]).spawn().unwrap();
    gate.wait_for_request();

    river.write_file("feeds.toml", &without_feeds);
    river.add_feed("news", &[make_post(2).with_title("Announcement")], "");
    river.run_command(&["list"]);
    gate.send_response();
    assert!(first_run.wait().unwrap().success());
    assert_eq!(river.query_titles("feed:news"), [""; 0]);
    assert!(!river.site_contains("Confidential"));

    river.force_next_run();
    assert_eq!(river.query_titles("feed:news"), ["Announcement"]);
    assert!(river.site_contains("Announcement"));
    assert!(!river.site_contains("Confidential") && !river.site_contains("confidential"));
}

#[test]
fn a_feed_number_is_not_reused_after_a_purge() {
    let river = River::new("");
    let mut feed_numbers = Vec::new();
    for id in ["first", "second", "third"] {
        river.add_feed(id, &make_posts(1..=1), "");
        river.run_scheduled();
        feed_numbers
            .push(river.copy_database().query_number(&format!("SELECT number FROM feeds WHERE id = '{id}'")));
        river.run_command(&["remove", id, "--purge"]);
        assert_eq!(river.copy_database().query_number("SELECT count(*) FROM feeds"), 0);
    }
    assert!(feed_numbers.is_sorted_by(|earlier, later| earlier < later), "{feed_numbers:?}");
}
