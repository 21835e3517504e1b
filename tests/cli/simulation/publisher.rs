//! A simulated publisher that changes its feed at random and records which posts it has served.

use std::collections::BTreeSet;

use fastrand::Rng;

use crate::support::{HOUR, Post, Request, Response, START, generate_text, render_rss};

const SERIES_PATH: &str = "/series";
/// A publisher with a recurrence adds to its series in one of this many steps, on average.
const STEPS_PER_RECURRENCE: u8 = 10;

#[derive(Clone, Copy, Debug)]
pub enum IdScheme {
    Stable,
    Absent,
    Constant,
    Positional,
    Random,
    SameAsLink,
}

const ID_SCHEMES: [IdScheme; 6] = [
    IdScheme::Stable,
    IdScheme::Absent,
    IdScheme::Constant,
    IdScheme::Positional,
    IdScheme::Random,
    IdScheme::SameAsLink,
];

/// Whether publishers and hosts change their posts and inject failures during a step.
#[derive(Clone, Copy, PartialEq)]
pub enum Conditions {
    Stable,
    Faulty,
}

/// How a publisher repeats an earlier post as a new one, under the same link.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Recurrence {
    SameWords,
    /// The text has another ending.
    NearlySameWords,
    /// The title has another version number.
    NewVersion,
}

const RECURRENCES: [Recurrence; 3] =
    [Recurrence::SameWords, Recurrence::NearlySameWords, Recurrence::NewVersion];

/// Returns the marker in `text`. Each post's body has a unique marker, which is its true identity.
pub fn extract_marker(text: &str) -> String {
    text[text.find("markp").unwrap()..].split(' ').next().unwrap().to_owned()
}

pub struct Publisher {
    pub name: String,
    pub id_scheme: IdScheme,
    /// It serves a page to scrape instead of a feed.
    pub is_page: bool,
    /// The markers of the posts that a response has contained.
    pub served_markers: BTreeSet<String>,
    /// The markers of the posts that repeat an earlier one.
    pub recurring_markers: BTreeSet<String>,
    pub has_dates: bool,
    /// `None` unless [`Self::enable_recurrence`] was called.
    pub recurrence: Option<Recurrence>,
    rng: Rng,
    has_links: bool,
    repeats_title: bool,
    /// The number of posts that the feed lists.
    window_size: usize,
    origin: String,
    /// Oldest first, with links relative to `origin`.
    posts: Vec<Post>,
    /// It changes its posts in one of this many steps, on average.
    steps_per_change: u8,
    remaining_outage_steps: u8,
    has_moved: bool,
    conditions: Conditions,
}

impl Publisher {
    pub fn new(seed: u64) -> Self {
        let mut rng = Rng::with_seed(seed);
        let name = format!("p{seed}");
        // Each has links or dates. Without both, an edit under a recurring title is indistinguishable from a new post.
        let field_variant = seed / 6 % 3;
        let mut publisher = Self {
            origin: format!("http://{name}.test"),
            name,
            id_scheme: ID_SCHEMES[seed as usize % ID_SCHEMES.len()],
            is_page: seed.is_multiple_of(36),
            served_markers: BTreeSet::new(),
            recurring_markers: BTreeSet::new(),
            recurrence: None,
            has_links: field_variant != 2,
            has_dates: field_variant != 1,
            repeats_title: seed / 18 % 2 == 1,
            window_size: rng.usize(3..9),
            rng,
            posts: Vec::new(),
            steps_per_change: [1, 1, 3, 10, 30][seed as usize % 5],
            remaining_outage_steps: 0,
            has_moved: false,
            conditions: Conditions::Stable,
        };
        for age_hours in (1..=4).rev() {
            publisher.add_post(START - age_hours * HOUR);
        }
        publisher
    }

    fn add_post(&mut self, date: i64) {
        let marker = format!("mark{}x{}", self.name, self.posts.len());
        let title =
            if self.repeats_title { "Weekly notes".to_owned() } else { generate_text(self.rng.u64(..), 5) };
        let body = format!("{marker} {}", generate_text(self.rng.u64(..), 25));
        self.posts.push(Post {
            link: format!("/{marker}"),
            id: marker,
            title,
            body,
            date: Some(date),
            ..Post::default()
        });
    }

    pub fn enable_recurrence(&mut self) {
        self.recurrence = Some(RECURRENCES[self.rng.usize(..RECURRENCES.len())]);
    }

    /// Adds the next post of a series that shares one link and text. The previous one leaves the feed.
    fn add_recurring_post(&mut self, recurrence: Recurrence, date: i64) {
        let number = self.posts.len();
        let marker = format!("mark{}x{number}", self.name);
        let mut title = "Widget back in stock".to_owned();
        let mut text = format!("{} {}", self.name, generate_text(0, 20));
        match recurrence {
            Recurrence::SameWords => {}
            Recurrence::NearlySameWords => text = format!("{text} {}", generate_text(self.rng.u64(..), 2)),
            Recurrence::NewVersion => title = format!("widget 3.4.{number}"),
        }
        self.recurring_markers.insert(marker.clone());
        self.posts.push(Post {
            // The marker is in an attribute, so that it does not distinguish the texts.
            body: format!("<abbr title='{marker} '>{text}</abbr>"),
            link: SERIES_PATH.to_owned(),
            id: marker,
            title,
            date: Some(date),
            ..Post::default()
        });
    }

    /// Returns the posts that the feed lists, newest first.
    fn select_listed_posts(&self) -> Vec<Post> {
        let mut has_series_post = false;
        let mut posts: Vec<Post> = self.posts.iter().rev().take(self.window_size).cloned().collect();
        posts.retain(|post| {
            !post.link.starts_with(SERIES_PATH) || !std::mem::replace(&mut has_series_post, true)
        });
        posts
    }

    /// Makes at most one random change to a listed post or to the whole site.
    fn mutate_site(&mut self) {
        let index = self.posts.len() - 1 - self.rng.usize(..self.window_size.min(self.posts.len()));
        let post = &mut self.posts[index];
        match self.rng.u8(..8) {
            0 => post.body += " Updated.",
            1 if !self.repeats_title => post.title += " too",
            2 => post.id += "-v2",
            3 => {
                post.id += "-fixed";
                post.link += "-fixed";
            }
            4 => {
                let scheme = ["http", "https"][self.rng.usize(..2)];
                self.origin = format!("{scheme}://{}{}.test", self.name, self.rng.u8(..2));
            }
            5 => self.window_size = self.rng.usize(3..9),
            _ => {}
        }
    }

    /// Returns the posts as the next response lists them.
    fn list_posts(&mut self) -> Vec<Post> {
        let mut posts = self.select_listed_posts();
        if self.rng.u8(..4) == 0 {
            self.rng.shuffle(&mut posts);
        }
        for (index, post) in posts.iter_mut().enumerate() {
            let link = format!("{}{}", self.origin, post.link);
            post.id = match self.id_scheme {
                IdScheme::Stable => post.id.clone(),
                IdScheme::Absent => String::new(),
                IdScheme::Constant => "same".to_owned(),
                IdScheme::Positional => index.to_string(),
                IdScheme::Random => self.rng.u64(..).to_string(),
                IdScheme::SameAsLink => link.clone(),
            };
            post.link = if self.has_links { link } else { String::new() };
            if !self.has_dates {
                post.date = None;
            }
        }
        posts
    }

    /// Simulates the time between two runs.
    pub fn advance_to(&mut self, now: i64, conditions: Conditions) {
        self.conditions = conditions;
        if conditions == Conditions::Stable {
            return;
        }
        if self.rng.u8(..self.steps_per_change) == 0 {
            for offset in 0..self.rng.i64(0..3) {
                self.add_post(now - 600 + offset);
            }
            self.mutate_site();
        }
        if let Some(recurrence) = self.recurrence
            && self.rng.u8(..STEPS_PER_RECURRENCE) == 0
        {
            self.add_recurring_post(recurrence, now - HOUR);
        }
        self.remaining_outage_steps =
            if self.rng.u8(..100) == 0 { 4 } else { self.remaining_outage_steps.saturating_sub(1) };
        self.has_moved |= self.rng.u8(..100) == 0;
    }

    /// Handles a request for `/NAME`, or for `/NAME/new` once the feed has moved.
    pub fn handle_request(&mut self, request: &Request) -> Response {
        if self.has_moved && !request.path.ends_with("/new") {
            return Response::with_status(301).with_header("location", format!("/{}/new", self.name));
        }
        let mut posts = self.list_posts();
        let mut body = if self.is_page { render_page(&posts) } else { render_rss(&posts) };
        let etag = format!("\"{}\"", blake3::hash(body.as_bytes()));
        let fault = match self.conditions {
            Conditions::Stable => None,
            Conditions::Faulty => Some(self.rng.u8(..16)),
        };
        match fault {
            Some(fault) if fault == 0 || self.remaining_outage_steps > 0 => {
                return Response::with_status(500);
            }
            Some(1) => return Response::with_body("<html>Back soon"),
            Some(2) => return Response::with_feed(&[]),
            _ if request.get_header("if-none-match") == Some(&etag) => return Response::with_status(304),
            Some(3) if !self.is_page => {
                body.truncate(body.rfind("</item>").unwrap() - 10);
                posts.pop();
            }
            _ => {}
        }
        self.served_markers.extend(posts.iter().map(|post| extract_marker(&post.body)));
        Response::with_body(body).with_header("etag", etag)
    }

    /// Returns the markers of the posts that the feed currently lists.
    pub fn list_current_markers(&self) -> Vec<String> {
        self.select_listed_posts().iter().map(|post| extract_marker(&post.body)).collect()
    }

    /// Returns true if its feed has a `keep` limit.
    pub fn is_pruned(&self) -> bool {
        self.name.ends_with('7')
    }
}

fn render_page(posts: &[Post]) -> String {
    let cards = posts.iter().map(|Post { link, title, body, .. }| {
        format!("<article><h2><a href='{link}'>{title}</a></h2><p>{body}</p></article>")
    });
    format!("<!doctype html><title>A Page</title><main>{}</main>", cards.collect::<String>())
}
