//! A river in a temporary directory, with a clock that the test controls.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;

use super::{Post, Server, get_strings, iter_array};

pub const HOUR: i64 = 3600;
pub const DAY: i64 = 24 * HOUR;
/// The initial time of each river's clock: 2027-03-01T12:00:00Z, a Monday.
pub const START: i64 = 1_803_902_400;

pub struct CommandOutput {
    pub exit_code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl CommandOutput {
    #[track_caller]
    pub fn parse_json(&self) -> Value {
        serde_json::from_str(&self.stdout)
            .unwrap_or_else(|error| panic!("{error}: {}{}", self.stdout, self.stderr))
    }
}

pub struct River {
    directory: tempfile::TempDir,
    environment: RefCell<BTreeMap<String, String>>,
    /// The executable under test.
    pub binary: PathBuf,
    /// The Unix time that each command receives as `--now`.
    pub now: Cell<i64>,
    /// The default publisher. [`River::write_file`] replaces `@/` with its root URL.
    pub server: Server,
}

/// Setup.
impl River {
    /// Returns an empty directory.
    pub fn without_config() -> Self {
        Self::with_server(Server::new())
    }

    /// Returns an empty directory whose default publisher is `server`.
    pub fn with_server(server: Server) -> Self {
        Self {
            directory: tempfile::tempdir().unwrap(),
            environment: RefCell::default(),
            binary: env!("CARGO_BIN_EXE_riverlet").into(),
            now: START.into(),
            server,
        }
    }

    /// Writes a `feeds.toml` in which `settings` follows a `[fetch]` table that disables the host gap.
    pub fn new(settings: &str) -> Self {
        let river = Self::without_config();
        river.write_file("feeds.toml", &format!("[fetch]\nhost_gap = '0s'\n{settings}\n"));
        river
    }

    /// Returns a river with one feed, `blog`, after its first run.
    pub fn with_blog(posts: &[Post], feed_settings: &str, settings: &str) -> Self {
        let river = Self::new(settings);
        river.add_feed("blog", posts, feed_settings);
        river.run_scheduled();
        river
    }

    /// Publishes `posts` at `/ID` and appends the feed to `feeds.toml`.
    pub fn add_feed(&self, id: &str, posts: &[Post], settings: &str) {
        self.server.publish_feed(&format!("/{id}"), posts);
        self.append_file("feeds.toml", &format!("[[feed]]\nid = '{id}'\nurl = '@/{id}'\n{settings}\n"));
    }

    /// Appends a rule to `rules.toml`. A `tag` rule uses `name` as its tag.
    pub fn add_rule(&self, name: &str, query: &str, action: &str) {
        let tag = if action == "tag" { format!("tag = '{name}'\n") } else { String::new() };
        self.append_file(
            "rules.toml",
            &format!("[[rule]]\nname = '{name}'\nwhen = '{query}'\naction = '{action}'\n{tag}"),
        );
    }

    /// Sets an environment variable for later commands, which otherwise inherit only `PATH`.
    pub fn set_env(&self, name: &str, value: &str) {
        self.environment.borrow_mut().insert(name.to_owned(), value.to_owned());
    }

    pub fn clear_env(&self) {
        self.environment.borrow_mut().clear();
    }

    pub fn advance_clock(&self, seconds: i64) {
        self.now.update(|now| now + seconds);
    }
}

/// Files. Each `name` is relative to the river's directory.
impl River {
    pub fn get_path(&self, name: &str) -> PathBuf {
        self.directory.path().join(name)
    }

    /// Returns an empty string if the file cannot be read as text.
    pub fn read_file(&self, name: &str) -> String {
        fs::read_to_string(self.get_path(name)).unwrap_or_default()
    }

    /// Creates the parent directories, and replaces `@/` in `text` with the root URL of `self.server`.
    pub fn write_file(&self, name: &str, text: &str) {
        let path = self.get_path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text.replace("@/", &self.server.get_url("/"))).unwrap();
    }

    pub fn append_file(&self, name: &str, text: &str) {
        self.write_file(name, &(self.read_file(name) + text));
    }

    /// Replaces every occurrence of `from`. Panics if there is none.
    #[track_caller]
    pub fn replace_in_file(&self, name: &str, from: &str, to: &str) {
        let text = self.read_file(name);
        assert!(text.contains(from), "{name} does not contain {from:?}");
        self.write_file(name, &text.replace(from, to));
    }

    /// Returns the name of every file in the river's directory, at any depth.
    pub fn list_files(&self) -> Vec<String> {
        let to_name = |path: &Path| path.strip_prefix(&self.directory).unwrap().to_str().unwrap().to_owned();
        let entries = walkdir::WalkDir::new(&self.directory).into_iter().map(Result::unwrap);
        entries.filter(|entry| entry.file_type().is_file()).map(|entry| to_name(entry.path())).collect()
    }
}

/// Commands.
impl River {
    pub fn build_command(&self, arguments: &[&str]) -> Command {
        let now = jiff::Timestamp::from_second(self.now.get()).unwrap();
        let mut command = Command::new(&self.binary);
        command
            .current_dir(&self.directory)
            .env_clear()
            .env("PATH", std::env::var("PATH").unwrap())
            .envs(self.environment.borrow().iter())
            .args(["--now", &now.to_string()])
            .args(arguments);
        command
    }

    /// Runs a command and accepts any exit code.
    pub fn try_command(&self, arguments: &[&str]) -> CommandOutput {
        let output = self.build_command(arguments).output().unwrap();
        CommandOutput {
            exit_code: output.status.code().unwrap(),
            stdout: String::from_utf8(output.stdout).unwrap(),
            stderr: String::from_utf8(output.stderr).unwrap(),
        }
    }

    /// Runs a command and asserts that it succeeds.
    #[track_caller]
    pub fn run_command(&self, arguments: &[&str]) -> CommandOutput {
        let output = self.try_command(arguments);
        assert_eq!(output.exit_code, 0, "{arguments:?}: {}", output.stderr);
        output
    }

    /// Runs a command and asserts that it exits with `exit_code` and writes each of `messages` to stderr.
    #[track_caller]
    pub fn expect_failure(&self, arguments: &[&str], exit_code: i32, messages: &[&str]) -> CommandOutput {
        let output = self.try_command(arguments);
        assert_eq!(output.exit_code, exit_code, "{arguments:?}: {}", output.stderr);
        for message in messages {
            assert!(
                output.stderr.contains(message),
                "{arguments:?}: expected {message:?} in {}",
                output.stderr
            );
        }
        output
    }

    /// Runs a command with `--json`, asserts that it succeeds and returns its output.
    #[track_caller]
    pub fn run_json(&self, arguments: &[&str]) -> Value {
        self.run_command(&[&["--json"], arguments].concat()).parse_json()
    }

    /// Runs `riverlet run`, which fetches only the feeds that are due, and returns its report.
    #[track_caller]
    pub fn run_scheduled(&self) -> Value {
        self.run_json(&["run"])
    }

    /// Advances the clock by an hour, runs `riverlet run --force` and returns its report.
    #[track_caller]
    pub fn force_next_run(&self) -> Value {
        self.advance_clock(HOUR);
        self.run_json(&["run", "--force"])
    }

    /// Publishes `posts` as the feed `blog`, then calls [`Self::force_next_run`].
    #[track_caller]
    pub fn update_blog(&self, posts: &[Post]) -> Value {
        self.server.publish_feed("/blog", posts);
        self.force_next_run()
    }

    #[track_caller]
    pub fn query_items(&self, query: &str) -> Value {
        self.run_json(&["items", query])
    }

    #[track_caller]
    pub fn query_titles(&self, query: &str) -> Vec<String> {
        get_strings(&self.query_items(query), "title")
    }

    /// Returns the id of the newest item that matches `query`.
    #[track_caller]
    pub fn find_item_id(&self, query: &str) -> String {
        get_strings(&self.query_items(query), "id").remove(0)
    }

    /// Returns the feed's object in the output of `list`, or null if it is not listed.
    #[track_caller]
    pub fn get_feed(&self, id: &str) -> Value {
        iter_array(&self.run_json(&["list"])).find(|feed| feed["id"] == id).cloned().unwrap_or_default()
    }

    /// Imports a marks file that has `sections`.
    #[track_caller]
    pub fn import_marks(&self, mut sections: Value) {
        sections["format"] = "riverlet-marks".into();
        sections["version"] = 1.into();
        self.write_file("marks.json", &sections.to_string());
        self.run_command(&["import", "marks.json"]);
    }

    /// Returns the pairing link.
    #[track_caller]
    pub fn get_link(&self) -> String {
        self.run_json(&["link"])["url"].as_str().unwrap().to_owned()
    }
}

/// Runs `riverlet peek` with `options` on a file that holds `document`. Returns its JSON, or stderr on failure.
pub fn peek_document(document: &[u8], options: &[&str]) -> Result<Value, String> {
    let river = River::without_config();
    fs::write(river.get_path("feed"), document).unwrap();
    let output = river.try_command(&[&["--json", "peek", "./feed"], options].concat());
    river.server.stop_listening();
    if output.exit_code == 0 { Ok(output.parse_json()) } else { Err(output.stderr) }
}
