//! Fault injection: kills, full disks, corruption, clock jumps and concurrency. `docs/faults.md` has the results.

mod clock;
mod concurrency;
mod disk;
mod kills;

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::process::{Command, Output};

use crate::support::{HOUR, Post, Response, River, Server, generate_text, get_strings, make_post};

const FEED_COUNT: i64 = 6;
const POSTS_PER_BATCH: i64 = 4;

/// A river whose feeds keep adding and editing posts, with the expected items and alerts.
struct Workload {
    river: River,
    webhook: Server,
    /// The first batch is backlog, which never alerts.
    posts_per_feed: Cell<i64>,
    /// The titles in each message that the webhook received, by message id.
    alert_messages: RefCell<BTreeMap<String, Vec<String>>>,
    resent_count: Cell<usize>,
}

fn make_feed_post(feed_index: i64, post_index: i64) -> Post {
    let number = post_index * FEED_COUNT + feed_index;
    make_post(number).with_body(generate_text(number as u64, 200))
}

/// Runs `wrapper` with the Riverlet command line appended to its arguments.
fn run_with_wrapper(wrapper: &[&str], river: &River, arguments: &[&str]) -> Output {
    let inner = river.build_command(arguments);
    let mut outer = Command::new(wrapper[0]);
    outer.args(&wrapper[1..]).arg(inner.get_program()).args(inner.get_args()).current_dir(river.get_path(""));
    outer.env_clear().envs(inner.get_envs().filter_map(|(name, value)| Some((name, value?))));
    outer.output().unwrap()
}

impl Workload {
    fn new() -> Self {
        Self::with_river(River::without_config())
    }

    /// Configures the empty `river` and publishes the first batch.
    fn with_river(river: River) -> Self {
        let webhook = Server::new();
        webhook.set_response("/hook", Response::with_body(""));
        let settings = "[fetch]\nhost_gap = '0s'\n[alerts]\nmax = 1000\n[[webhook]]";
        river.write_file("feeds.toml", &format!("{settings}\nurl = '{}'\n", webhook.get_url("/hook")));
        for feed_index in 0..FEED_COUNT {
            river.add_feed(&format!("f{feed_index}"), &[], "notify = true\nmirror = true");
        }
        let workload = Self {
            river,
            webhook,
            posts_per_feed: 0.into(),
            alert_messages: RefCell::default(),
            resent_count: 0.into(),
        };
        workload.publish_batch();
        workload
    }

    fn after_first_run() -> Self {
        let workload = Self::new();
        workload.run_and_verify();
        workload
    }

    /// Advances the clock by an hour. Each feed adds a batch of posts and edits one post of the previous batch.
    fn publish_batch(&self) {
        self.river.advance_clock(HOUR);
        self.posts_per_feed.update(|count| count + POSTS_PER_BATCH);
        for feed_index in 0..FEED_COUNT {
            let mut posts: Vec<Post> = (0..self.posts_per_feed.get())
                .rev()
                .map(|post_index| make_feed_post(feed_index, post_index))
                .collect();
            for earlier_batch in posts.chunks_mut(POSTS_PER_BATCH as usize).skip(1) {
                earlier_batch[0].body += " Corrected.";
            }
            self.river.server.publish_feed(&format!("/f{feed_index}"), &posts);
        }
    }

    /// Returns the sorted titles of each feed's posts, starting at `first_post_index`.
    fn list_titles_from(&self, first_post_index: i64) -> Vec<String> {
        let numbers = first_post_index * FEED_COUNT..self.posts_per_feed.get() * FEED_COUNT;
        let mut titles: Vec<String> = numbers.map(|number| make_post(number).title).collect();
        titles.sort();
        titles
    }

    /// Returns the sorted titles in all alerts so far. A message that is resent under its id counts once, and
    /// must be unchanged.
    fn collect_alerted_titles(&self) -> Vec<String> {
        let mut messages = self.alert_messages.borrow_mut();
        for request in self.webhook.take_requests() {
            // A killed sender may leave an incomplete request.
            let Ok(message) = serde_json::from_str::<serde_json::Value>(&request.body) else { continue };
            let titles = get_strings(&message["items"], "title");
            if let Some(earlier_titles) = messages.insert(message["id"].to_string(), titles.clone()) {
                assert_eq!(earlier_titles, titles);
                self.resent_count.update(|count| count + 1);
            }
        }
        let mut titles: Vec<String> = messages.values().flatten().cloned().collect();
        titles.sort();
        titles
    }

    /// Runs once. Asserts that each post is then stored, published and alerted once, with no temporary file left.
    #[track_caller]
    fn run_and_verify(&self) {
        self.river.force_next_run();
        // A message that is sent late delays the next one by `[alerts] every`.
        if self.river.copy_database().query_number("SELECT count(*) FROM alerts") > 0 {
            self.river.advance_clock(HOUR);
            self.river.run_command(&["notify"]);
        }
        assert_eq!(self.river.check_consistency(), self.list_titles_from(0));
        assert_eq!(self.collect_alerted_titles(), self.list_titles_from(POSTS_PER_BATCH));
        let mut temporary_files = self.river.list_files();
        temporary_files.retain(|path| path.contains("-tmp-"));
        assert!(temporary_files.is_empty(), "{temporary_files:?}");
    }
}
