//! The system clock jumps a year forward or back, and is then corrected.

use crate::support::{
    DAY, HOUR, Post, Response, River, START, SmtpServer, format_http_date, get_strings, make_post, make_posts,
};

const YEAR: i64 = 365 * DAY;

#[test]
fn a_clock_jump_does_not_affect_fetching_order_or_alerts() {
    for clock_offset in [YEAR, -YEAR] {
        let smtp = SmtpServer::new();
        let river = River::new(&format!("[digest]\nat = '12:30'\n{}", smtp.format_settings()));
        let feeds = [("dated", 0, true), ("undated", 100, false)];
        for (id, ..) in feeds {
            river.add_feed(id, &[], "notify = true\nkeep = '30d'\nevery = '1h'");
        }
        let mut digest_hours = Vec::new();
        for (hour, clock_offset) in (0..).zip([0, 0, clock_offset, clock_offset, clock_offset, 0, 0]) {
            let now = START + hour * HOUR;
            river.now.set(now + clock_offset);
            for (id, first_number, has_dates) in feeds {
                let make_hourly_post = |number| {
                    make_post(first_number + number).with_date(if has_dates {
                        Some(START + number * HOUR - 60)
                    } else {
                        None
                    })
                };
                let posts: Vec<Post> = (0..=hour).rev().map(make_hourly_post).collect();
                river.server.set_response(
                    &format!("/{id}"),
                    Response::with_feed(&posts).with_header("date", format_http_date(now)),
                );
            }
            assert_eq!(river.run_scheduled()["new"], 2, "hour {hour}");
            let (alerts, others): (Vec<_>, Vec<_>) =
                smtp.take_messages().into_iter().partition(|mail| mail.subject.ends_with("2 alerts"));
            assert_eq!(alerts.len(), usize::from(hour > 0), "hour {hour}");
            digest_hours.extend(others.iter().map(|_| hour));
        }
        assert_eq!((digest_hours, river.check_consistency().len()), (vec![1], 14));
        let items = river.query_items("");
        for (title, time) in get_strings(&items, "title").iter().zip(get_strings(&items, "time")) {
            let hour = title["Post ".len()..].parse::<i64>().unwrap() % 100;
            let time_error = time.parse::<jiff::Timestamp>().unwrap().as_second() - (START + hour * HOUR);
            assert!(time_error.abs() < HOUR / 2, "{title} at {time}");
        }
        river.run_command(&["health", "--check"]);
    }
}

#[test]
fn pruning_follows_a_clock_jump_only_after_a_week() {
    let river = River::with_blog(&make_posts(1..=3), "keep = '30d'", "");
    let count_items_after = |seconds| {
        river.advance_clock(seconds);
        let has_warning = river.run_command(&["run"]).stderr.contains("riverlet prune --yes");
        (river.query_titles("").len(), has_warning)
    };
    assert_eq!([YEAR, DAY, -YEAR].map(count_items_after), [(3, true), (3, true), (3, false)]);
    assert_eq!([-YEAR, DAY, YEAR].map(count_items_after), [(3, false); 3]);
    // This jump is not corrected.
    assert_eq!([YEAR, 6 * DAY, 2 * DAY].map(count_items_after), [(3, true), (3, true), (0, false)]);
}

#[test]
fn pruning_works_in_a_river_that_runs_once_a_month() {
    let river = River::with_blog(&make_posts(1..=3), "keep = '30d'", "");
    let item_counts = [(); 2].map(|()| {
        river.advance_clock(31 * DAY);
        river.run_scheduled();
        river.query_titles("").len()
    });
    assert_eq!(item_counts, [3, 0]);
}

#[test]
fn a_clock_jump_does_not_count_as_a_month_of_failures() {
    for clock_offset in [YEAR, -YEAR] {
        let river = River::with_blog(&make_posts(1..=1), "", "");
        river.server.set_response("/blog", Response::with_status(500));
        for step in [0, 0, clock_offset, 0, 0, -clock_offset, 0] {
            river.advance_clock(step);
            river.force_next_run();
        }
        assert_eq!(river.update_blog(&make_posts(1..=2))["new"], 1);
    }
}

#[test]
fn retry_after_keeps_its_duration_when_the_clock_goes_back() {
    let river = River::with_blog(&make_posts(1..=1), "", "budget = '50s'");
    river.server.set_response("/blog", Response::with_status(429).with_header("retry-after", 3 * HOUR - 600));
    river.force_next_run();
    river.server.clear_requests();
    river.server.publish_feed("/blog", &make_posts(1..=2));
    let request_counts = [-YEAR, HOUR, HOUR, HOUR].map(|step| {
        river.advance_clock(step);
        river.run_scheduled();
        river.server.take_requests().len()
    });
    assert_eq!((request_counts, river.query_titles("").len()), ([0, 0, 0, 1], 2));
}
