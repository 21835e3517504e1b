//! Counts the repeated and the lost posts of publishers that also have recurring posts.

use std::collections::BTreeMap;

use super::Simulation;
use super::publisher::{Conditions, IdScheme, Publisher};
use crate::support::{DAY, get_env_number};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum PostClass {
    Ordinary,
    /// It has its own id and a later date.
    RecurringWithIdAndDate,
    /// It has a later date, and an id that is missing, constant, positional, random or the link.
    RecurringWithDate,
    RecurringUndated,
}

#[derive(Default)]
struct ErrorCounts {
    posts: usize,
    /// Posts that never became an item.
    lost: usize,
    /// Items beyond the first of a post.
    repeats: usize,
}

fn classify_post(publisher: &Publisher, marker: &str) -> PostClass {
    if !publisher.recurring_markers.contains(marker) {
        PostClass::Ordinary
    } else if !publisher.has_dates || publisher.is_page {
        PostClass::RecurringUndated
    } else if matches!(publisher.id_scheme, IdScheme::Stable) {
        PostClass::RecurringWithIdAndDate
    } else {
        PostClass::RecurringWithDate
    }
}

/// Every item has alerted once or is silent, which also counts the items that were pruned or overwritten since.
fn count_errors(simulation: &Simulation) -> BTreeMap<PostClass, ErrorCounts> {
    let mut counts_by_class: BTreeMap<PostClass, ErrorCounts> = BTreeMap::new();
    for host in &simulation.hosts {
        for publisher in &host.lock_state().publishers {
            for marker in &publisher.served_markers {
                let item_count = simulation.alert_counts.get(marker).copied().unwrap_or(0)
                    + usize::from(simulation.silent_markers.contains(marker));
                if item_count != 1 {
                    println!(
                        "{marker} ({:?} ids, {:?}): {item_count} items",
                        publisher.id_scheme, publisher.recurrence
                    );
                }
                let counts = counts_by_class.entry(classify_post(publisher, marker)).or_default();
                counts.posts += 1;
                counts.lost += usize::from(item_count == 0);
                counts.repeats += item_count.saturating_sub(1);
            }
        }
    }
    counts_by_class
}

#[test]
fn error_rates_with_recurring_posts_are_within_their_limits() {
    let mut simulation = Simulation::new(get_env_number("RIVERLET_PUBLISHERS", 18));
    for host in &simulation.hosts {
        host.lock_state().publishers.iter_mut().for_each(Publisher::enable_recurrence);
    }
    for _ in 0..get_env_number("RIVERLET_MONTHS", 1) * 31 {
        simulation.run_step(DAY, Conditions::Faulty);
    }
    simulation.run_stable_days();

    let counts_by_class = count_errors(&simulation);
    for (class, ErrorCounts { posts, lost, repeats }) in &counts_by_class {
        println!("{class:?}: {posts} posts, {lost} lost, {repeats} repeats");
    }
    for class in [PostClass::Ordinary, PostClass::RecurringWithIdAndDate] {
        let ErrorCounts { posts, lost, repeats } = counts_by_class[&class];
        assert!(lost == 0 && repeats * 100 <= posts, "{class:?}");
    }
}
