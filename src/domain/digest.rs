//! Ranks the stories of the daily digest, and computes when it is due.

use std::collections::BTreeMap;

use foldhash::HashMap;
use jiff::civil::{Date, Time};
use jiff::tz::TimeZone;

use super::item::{FeedNumber, Sequence};
use crate::util::time::{DAY, MINUTE};

pub const MAX_STORIES: usize = 10;
const MAX_STORIES_PER_FEED: u32 = 3;
/// Added to a score, divided by one more than the number of stories already selected from the same feed.
const DIVERSITY_BOOST: f64 = 0.25;

/// The digest is due this much before its time. Otherwise an hourly timer that fires slightly early would
/// delay it by an hour.
const DUE_TOLERANCE_SECONDS: i64 = 5 * MINUTE;

/// The amounts that are added to a story's base score, which is between 0 (a day old) and 1 (new).
#[derive(Clone, Debug, Default)]
pub struct Boosts {
    pub tags: BTreeMap<String, f64>,
    /// Added for each feed after the first that has the story.
    pub per_source: f64,
}

pub struct DigestCandidate {
    pub sequence: Sequence,
    pub feed: FeedNumber,
    pub time: i64,
    pub tags: Vec<String>,
    pub source_count: usize,
}

struct ScoredStory<'a> {
    story: &'a DigestCandidate,
    score: f64,
}

/// Returns up to [`MAX_STORIES`] of the `stories` of the last day, best first. In a tie, the earlier element
/// wins.
pub fn rank_stories(stories: &[DigestCandidate], boosts: &Boosts, now: i64) -> Vec<Sequence> {
    let mut remaining: Vec<ScoredStory<'_>> = stories
        .iter()
        .filter(|story| now - story.time < DAY)
        .map(|story| ScoredStory { story, score: compute_score(story, boosts, now) })
        .collect();
    let mut selected_count_by_feed: HashMap<FeedNumber, u32> = HashMap::default();
    let mut selected = Vec::new();
    while selected.len() < MAX_STORIES
        && let Some(index) = find_best_story(&remaining, &selected_count_by_feed)
    {
        let story = remaining.remove(index).story;
        *selected_count_by_feed.entry(story.feed).or_default() += 1;
        selected.push(story.sequence);
    }
    selected
}

fn compute_score(story: &DigestCandidate, boosts: &Boosts, now: i64) -> f64 {
    let recency = 1.0 - (now - story.time).max(0) as f64 / DAY as f64;
    let tag_boost: f64 = story.tags.iter().filter_map(|tag| boosts.tags.get(tag)).sum();
    recency + tag_boost + boosts.per_source * (story.source_count - 1) as f64
}

/// Returns the index of the first story with the highest score, among the feeds that are below their limit.
fn find_best_story(
    stories: &[ScoredStory<'_>],
    selected_count_by_feed: &HashMap<FeedNumber, u32>,
) -> Option<usize> {
    let mut best_index = None;
    let mut best_score = 0.0;
    for (index, ScoredStory { story, score }) in stories.iter().enumerate() {
        let selected_count = selected_count_by_feed.get(&story.feed).copied().unwrap_or(0);
        if selected_count >= MAX_STORIES_PER_FEED {
            continue;
        }
        let score = score + DIVERSITY_BOOST / f64::from(1 + selected_count);
        if best_index.is_none() || score.total_cmp(&best_score).is_gt() {
            best_index = Some(index);
            best_score = score;
        }
    }
    best_index
}

/// Returns the heading of a digest, which states `story_count` if it is below [`MAX_STORIES`].
pub fn format_heading(story_count: usize) -> String {
    match story_count {
        MAX_STORIES => format!("Top {MAX_STORIES} stories"),
        0 => "No story in the last 24 hours".to_owned(),
        1 => "Only 1 story in the last 24 hours".to_owned(),
        _ => format!("Only {story_count} stories in the last 24 hours"),
    }
}

pub struct DueDate {
    pub date: Date,
    pub is_today: bool,
}

/// Returns the local date of the latest digest that is due at `now`.
pub fn find_latest_due_date(send_time: Time, time_zone: &TimeZone, now: i64) -> Result<DueDate, jiff::Error> {
    let cutoff =
        jiff::Timestamp::from_second(now + DUE_TOLERANCE_SECONDS - 1)?.to_zoned_datetime(time_zone.clone());
    let today = cutoff.date();
    // A time that daylight saving skips resolves to after the gap, and a repeated time to its first
    // occurrence.
    let is_due_today = today.to_datetime(send_time).to_zoned_datetime(time_zone.clone())? <= cutoff;
    let date = if is_due_today { today } else { today.yesterday()? };
    Ok(DueDate { date, is_today: is_due_today })
}
