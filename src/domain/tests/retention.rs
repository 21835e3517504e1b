//! Which items expire, and the time that their ages are measured from.

use super::support::create_header;
use crate::domain::feed_state::Retention;
use crate::domain::retention::{RetentionClock, select_expired_items};
use crate::util::time::DAY;

#[test]
fn items_beyond_the_retention_expire() {
    let items =
        vec![create_header(0, 700), create_header(1, 900), create_header(2, 700), create_header(3, 100)];
    let cases: [(Option<Retention>, &[u32]); 7] = [
        (None, &[]),
        (Some(Retention::Items(10)), &[]),
        (Some(Retention::Items(2)), &[0, 3]),
        (Some(Retention::Items(0)), &[1, 2, 0, 3]),
        (Some(Retention::Seconds(900)), &[]),
        (Some(Retention::Seconds(300)), &[3]),
        (Some(Retention::Seconds(299)), &[2, 0, 3]),
    ];
    for (retention, expected_sequences) in cases {
        let expired_items = select_expired_items(items.clone(), retention, 1000);
        let sequences: Vec<u32> = expired_items.iter().map(|item| item.sequence).collect();
        assert_eq!(sequences, expected_sequences, "{retention:?}");
    }
}

#[test]
fn clock_follows_a_jump_only_after_a_week() {
    // Each case is a name, the system clock's readings and the expected results, in days.
    let cases: [(&str, &[i64], &[i64]); 5] = [
        ("steps of up to a week", &[101, 108], &[101, 108]),
        ("a jump that is corrected", &[500, 101], &[100, 101]),
        ("a jump that lasts a week", &[500, 506, 507, 508], &[100, 100, 507, 508]),
        ("a second jump", &[500, 900], &[100, 507]),
        ("a jump backwards that is corrected", &[5, 101], &[5, 101]),
    ];
    for (name, readings, expected) in cases {
        let mut clock = RetentionClock::new(100 * DAY);
        let results: Vec<i64> = readings.iter().map(|day| clock.advance_to(day * DAY) / DAY).collect();
        assert_eq!(results, expected, "{name}");
    }
}
