//! Which items a feed's `keep` setting expires.

use serde::{Deserialize, Serialize};

use super::feed_state::Retention;
use super::item::ItemHeader;
use crate::util::time::MAX_CLOCK_STEP_SECONDS;

/// The time that item ages are measured from. It follows a large forward jump of the system clock only after
/// the jump has lasted a week, so a wrong clock prunes nothing.
#[derive(Serialize, Deserialize)]
pub struct RetentionClock {
    #[serde(rename = "believed")]
    trusted_time: i64,
    /// The first system time that was seen after a jump.
    #[serde(rename = "leapt_to")]
    jump_target: Option<i64>,
}

impl RetentionClock {
    pub fn new(now: i64) -> Self {
        Self { trusted_time: now, jump_target: None }
    }

    /// Takes a reading of the system clock, and returns the time to measure ages from, which is at most
    /// `now`.
    pub fn advance_to(&mut self, now: i64) -> i64 {
        if let Some(jump_target) = self.jump_target
            && now - jump_target >= MAX_CLOCK_STEP_SECONDS
        {
            self.trusted_time = jump_target + MAX_CLOCK_STEP_SECONDS;
            self.jump_target = None;
        }
        if now - self.trusted_time > MAX_CLOCK_STEP_SECONDS {
            self.jump_target = Some(self.jump_target.unwrap_or(now).min(now));
        } else {
            self.trusted_time = self.trusted_time.max(now);
            self.jump_target = None;
        }
        self.trusted_time.min(now)
    }
}

/// Returns those of one feed's `items` that `retention` does not keep at the time `now`, newest first.
pub fn select_expired_items(
    mut items: Vec<ItemHeader>,
    retention: Option<Retention>,
    now: i64,
) -> Vec<ItemHeader> {
    items.sort_unstable_by_key(ItemHeader::river_order);
    let kept_count = match retention {
        None => items.len(),
        Some(Retention::Items(count)) => items.len().min(count as usize),
        Some(Retention::Seconds(max_age)) => items.partition_point(|item| now - item.time <= max_age),
    };
    items.split_off(kept_count)
}
