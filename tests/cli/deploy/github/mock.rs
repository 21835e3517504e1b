//! A mock of GitHub that keeps a repository, its secrets, caches, releases and Pages site in a directory.

use std::cell::{OnceCell, RefCell};
use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::runner::{JobResult, read_workflow_steps};
use crate::deploy::{list_directory, run_program, write_script};
use crate::support::{HOUR, Post, River, get_strings};

pub const VERSION_TAG: &str = concat!("v", env!("CARGO_PKG_VERSION"));
pub const ARCHIVE_NAME: &str = "riverlet-x86_64-unknown-linux-gnu.tar.gz";

pub struct MockGitHub {
    /// The user's clone of the repository.
    pub river: River,
    /// Environment variables that change the behaviour of the mock `gh` and the mock actions.
    pub mock_options: RefCell<BTreeMap<&'static str, &'static str>>,
    directory: tempfile::TempDir,
    workflow_steps: OnceCell<Vec<Value>>,
    /// The value of each `${{ NAME }}` expression.
    context: RefCell<BTreeMap<String, String>>,
}

impl MockGitHub {
    /// Pushes `river` to a public repository, and publishes a release of Riverlet with the release workflow.
    pub fn new(river: River) -> Self {
        let github = Self {
            river,
            mock_options: RefCell::default(),
            directory: tempfile::tempdir().unwrap(),
            workflow_steps: OnceCell::new(),
            context: RefCell::default(),
        };
        for name in ["releases", "caches", "build", "temp"] {
            fs::create_dir(github.get_path(name)).unwrap();
        }
        for (name, value) in [
            ("github.token", "ghs_canary"),
            ("github.ref", "refs/heads/main"),
            ("github.repository", "me/river"),
            ("github.run_attempt", "1"),
            ("runner.temp", github.get_path("temp").to_str().unwrap()),
            ("matrix.target", "x86_64-unknown-linux-gnu"),
            ("vars.RIVERLET_REPOSITORY", "maker/riverlet"),
        ] {
            github.set_context(name, value);
        }
        let release_job = github.run_release_workflow(VERSION_TAG);
        assert!(!release_job.has_failed, "{}", release_job.log);

        github.river.run_command(&["init", "--github"]);
        github.upload_secrets();
        run_program(&github.get_path(""), &["git", "init", "--bare", "--initial-branch=main", "origin"]);
        github.run_git(&["init", "--initial-branch=main"]);
        github.run_git(&["remote", "add", "origin", github.get_path("origin").to_str().unwrap()]);
        github.commit_and_push();
        github
    }

    /// Hosts a river with one feed, `blog`, that is due in every run.
    pub fn with_blog(posts: &[Post], feed_settings: &str, settings: &str) -> Self {
        let river = River::new(settings);
        river.add_feed("blog", posts, &format!("every = '15m'\n{feed_settings}"));
        Self::new(river)
    }

    pub fn get_path(&self, name: &str) -> PathBuf {
        self.directory.path().join(name)
    }

    /// Returns an empty string for an undefined `name`, as GitHub does.
    pub fn get_context(&self, name: &str) -> String {
        self.context.borrow().get(name).cloned().unwrap_or_default()
    }

    pub fn set_context(&self, name: &str, value: &str) {
        self.context.borrow_mut().insert(name.to_owned(), value.to_owned());
    }

    pub fn set_mock_option(&self, name: &'static str, value: &'static str) {
        self.mock_options.borrow_mut().insert(name, value);
    }

    pub fn clear_mock_options(&self) {
        self.mock_options.borrow_mut().clear();
    }

    /// Has the effect of `gh secret set -f .env`.
    pub fn upload_secrets(&self) {
        for (name, value) in dotenvy::from_path_iter(self.river.get_path(".env")).unwrap().map(Result::unwrap)
        {
            self.set_context(&format!("secrets.{name}"), &value);
        }
    }

    /// Runs git in the user's clone.
    pub fn run_git(&self, arguments: &[&str]) -> String {
        let date = format!("GIT_COMMITTER_DATE={} +0000", self.river.now.get());
        let environment = ["env", &date, "GIT_CONFIG_GLOBAL=/dev/null"];
        let git = ["git", "-c", "user.name=Me", "-c", "user.email=me@me.test"];
        run_program(&self.river.get_path(""), &[&environment[..], &git, arguments].concat())
    }

    pub fn commit_and_push(&self) {
        self.run_git(&["add", "."]);
        self.run_git(&["commit", "--message", "Edit"]);
        self.run_git(&["push", "origin", "main"]);
    }

    /// Returns the subjects of the commits on the default branch, one per line, newest first.
    pub fn list_commits(&self) -> String {
        run_program(&self.get_path("origin"), &["git", "log", "--format=%s"])
    }

    pub fn list_caches(&self) -> Vec<String> {
        list_directory(&self.get_path("caches"))
    }

    pub fn list_releases(&self) -> Vec<String> {
        list_directory(&self.get_path("releases"))
    }

    pub fn delete_caches(&self) {
        fs::remove_dir_all(self.get_path("caches")).unwrap();
        fs::create_dir(self.get_path("caches")).unwrap();
    }

    /// Runs the packaging and publishing steps of the project's release workflow on the binary under test.
    pub fn run_release_workflow(&self, tag: &str) -> JobResult {
        let project_directory = Path::new(env!("CARGO_MANIFEST_DIR"));
        let build_directory = self.get_path("build").join(tag);
        let script = format!("exec '{}' --now \"$NOW\" \"$@\"", self.river.binary.display());
        write_script(&build_directory.join("target/release/riverlet"), &script);
        for name in ["README.md", "LICENSE"] {
            fs::copy(project_directory.join(name), build_directory.join(name)).unwrap();
        }
        self.set_context("github.ref_name", tag);
        let mut steps = read_workflow_steps(
            &project_directory.join(".github/workflows/release.yml"),
            &["build", "publish"],
        );
        steps.retain(|step| step["name"] == "Package" || step["name"] == "Publish");
        self.run_steps(&steps, &build_directory)
    }

    /// Advances the clock by an hour and runs the river's workflow without input.
    pub fn run_scheduled(&self) -> JobResult {
        self.run_dispatched("")
    }

    /// Advances the clock by an hour and runs the river's workflow with `command` as its input.
    pub fn run_dispatched(&self, command: &str) -> JobResult {
        self.river.advance_clock(HOUR);
        run_program(&self.get_path(""), &["sh", "-c", "rm -rf work temp && mkdir work temp"]);
        let event = if command.is_empty() { json!({}) } else { json!({ "inputs": { "command": command } }) };
        fs::write(self.get_path("temp/event"), event.to_string()).unwrap();
        self.set_context("inputs.command", command);
        self.context.borrow_mut().retain(|name, _| !name.starts_with("steps."));
        let steps = self.workflow_steps.get_or_init(|| {
            read_workflow_steps(&self.river.get_path(".github/workflows/riverlet.yml"), &["river"])
        });
        self.run_steps(steps, &self.get_path("work"))
    }

    /// Asserts that a run with `command` fails, logs `message`, and saves, pushes and deploys nothing.
    #[track_caller]
    pub fn expect_failure(&self, command: &str, message: &str) -> JobResult {
        let read_state = || (self.list_caches(), self.list_releases(), self.list_commits());
        let state_before = read_state();
        let job = self.run_dispatched(command).expect_log(message);
        assert!(job.has_failed && !job.has_deployed, "{}", job.log);
        assert_eq!(read_state(), state_before);
        job
    }

    #[track_caller]
    pub fn expect_scheduled_failure(&self, message: &str) {
        self.expect_failure("", message);
    }

    /// Returns the item titles in the working directory of the latest run.
    pub fn query_titles(&self) -> Vec<String> {
        get_strings(&self.river.run_json(&["-C", self.get_path("work").to_str().unwrap(), "items"]), "title")
    }
}
