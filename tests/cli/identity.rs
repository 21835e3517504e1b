//! Item identity: each post becomes exactly one item, however its feed changes ids, links and dates.

use serde_json::json;

use crate::support::{DAY, HOUR, Post, River, START, generate_text, get_strings, make_post, make_posts};

/// One version of a feed, and the number of items that fetching it must add.
struct Revision {
    posts: Vec<Post>,
    new_count: usize,
}

fn expect_new(new_count: usize, posts: Vec<Post>) -> Revision {
    Revision { posts, new_count }
}

/// Fetches each revision in turn. Asserts how many items it adds, and that read items stay read.
#[track_caller]
fn check_revisions(revisions: &[Revision]) -> River {
    let river = River::new("");
    river.add_feed("blog", &[], "");
    for (index, Revision { posts, new_count }) in revisions.iter().enumerate() {
        river.server.publish_feed("/blog", posts);
        river.advance_clock(HOUR);
        let report = river.run_json(&["fetch", "--force"]);
        assert_eq!(json!([report["new"], report["held"]]), json!([new_count, 0]), "revision {index}");
        assert_eq!(river.run_json(&["read"]).as_array().unwrap().len(), *new_count, "revision {index}");
    }
    river
}

/// Returns the posts in `range`, newest first, after passing each with its number to `transform`.
fn make_posts_with(range: std::ops::RangeInclusive<i64>, transform: impl Fn(i64, Post) -> Post) -> Vec<Post> {
    range.rev().map(|number| transform(number, make_post(number))).collect()
}

/// Asserts that changing `before` to `after` and back adds no item. It uses a feed with one post and a feed with
/// several, because they select their identity keys differently.
#[track_caller]
fn assert_is_edit(before: Post, after: Post) {
    for others in [Vec::new(), make_posts(7..=9)] {
        let add_other_posts = |post: &Post| [others.clone(), vec![post.clone()]].concat();
        check_revisions(&[
            expect_new(others.len() + 1, add_other_posts(&before)),
            expect_new(0, add_other_posts(&after)),
            expect_new(0, add_other_posts(&before)),
        ]);
    }
}

#[test]
fn a_changed_url_scheme_or_www_prefix_adds_no_item() {
    let make_with_prefix = |prefix: &str| {
        make_posts_with(1..=3, |number, post| {
            post.with_id(format!("{prefix}a.test/{number}")).with_link(format!("{prefix}a.test/{number}"))
        })
    };
    check_revisions(&[
        expect_new(3, make_with_prefix("http://")),
        expect_new(0, make_with_prefix("https://")),
        expect_new(0, make_with_prefix("https://www.")),
        expect_new(0, make_with_prefix("http://")),
    ]);
}

#[test]
fn an_edit_updates_the_existing_item() {
    assert_is_edit(
        make_post(1),
        make_post(1).with_title("Something else").with_body("Rewritten").with_link("http://blog.test/moved"),
    );
    assert_is_edit(
        make_post(1),
        make_post(1).with_id("changed").with_title("Something else").with_body("Rewritten"),
    );
    assert_is_edit(
        make_post(1).with_date(None),
        make_post(1).with_date(None).with_id("changed").with_body("Rewritten"),
    );
    assert_is_edit(make_post(1), make_post(1).with_date(START).with_body("Rewritten"));
    assert_is_edit(
        make_post(1).with_id(""),
        make_post(1).with_id("").with_link("http://blog.test/1?utm_source=rss").with_body("Rewritten"),
    );
    assert_is_edit(
        make_post(1).with_id("").with_link(""),
        make_post(1).with_id("").with_link("").with_body("Rewritten"),
    );

    let river = River::with_blog(&[make_post(1)], "", "");
    let (id, report) = (river.find_item_id(""), river.update_blog(&[make_post(1).with_title("Corrected")]));
    assert_eq!((river.find_item_id("corrected"), &report["updated"]), (id, &json!(1)));
    assert!(river.site_contains("Corrected"));
}

#[test]
fn a_slug_correction_that_changes_id_and_link_is_an_edit() {
    let fixed =
        make_post(1).with_id("fixed").with_link("http://blog.test/fixed").with_title("A tale of two cities");
    assert_is_edit(make_post(1).with_title("A tail of two cities"), fixed.clone());
    let river = check_revisions(&[
        expect_new(1, vec![make_post(1).with_title("A tail of two cities")]),
        expect_new(0, vec![fixed]),
    ]);
    assert_eq!(get_strings(&river.query_items(""), "url"), ["http://blog.test/fixed"]);
}

#[test]
fn a_volatile_query_parameter_is_an_edit_and_a_page_id_is_a_new_item() {
    let make_query_post = |query: &str| {
        make_post(1).with_id("").with_date(None).with_link(format!("http://blog.test/p?{query}"))
    };
    assert_is_edit(make_query_post("t=1000"), make_query_post("t=2000"));
    assert_is_edit(make_query_post("t=1000").with_body(""), make_query_post("t=2000").with_body(""));
    let make_page_post =
        |number| make_query_post(&format!("id={number}")).with_title(format!("Page {number}")).with_body("");
    check_revisions(&[
        expect_new(1, vec![make_page_post(1)]),
        expect_new(1, vec![make_page_post(2)]),
        expect_new(2, vec![make_page_post(4), make_page_post(3)]),
    ]);
}

#[test]
fn a_repeated_key_is_not_used_for_identity() {
    let make_with_same_id = |range| make_posts_with(range, |_, post| post.with_id("same"));
    let river = check_revisions(&[
        expect_new(3, make_with_same_id(1..=3)),
        expect_new(1, make_with_same_id(1..=4)),
        expect_new(1, make_with_same_id(5..=5)),
    ]);
    assert_eq!((&river.get_feed("blog")["identity"], river.query_titles("").len()), (&json!("id"), 5));
    check_revisions(&[expect_new(1, make_with_same_id(1..=1)), expect_new(1, make_with_same_id(2..=2))]);

    let home_page_posts = make_posts_with(0..=3, |number, post| {
        post.with_id(["#a", "#b", "#c", "#c"][number as usize]).with_link("http://blog.test/").with_date(None)
    });
    let edited =
        home_page_posts.iter().map(|post| post.clone().with_body(format!("{}, edited", post.body))).collect();
    let river = check_revisions(&[expect_new(4, home_page_posts), expect_new(0, edited)]);
    assert_eq!(river.get_feed("blog")["identity_reason"], "ids repeat, links repeat");
}

#[test]
fn positional_and_random_ids_are_not_used_for_identity() {
    let make_with_positional_ids = |last: i64| {
        make_posts_with(last - 2..=last, |number, post| {
            post.with_id((last - number).to_string()).with_link("").with_date(None).with_body("")
        })
    };
    let river = check_revisions(&[
        expect_new(3, make_with_positional_ids(3)),
        expect_new(1, make_with_positional_ids(4)),
        expect_new(1, make_with_positional_ids(5)),
        expect_new(2, make_with_positional_ids(7)),
    ]);
    assert_eq!(river.get_feed("blog")["identity"], "title+date");
    let make_with_random_ids = |last: i64| {
        make_posts_with(1..=last, |number, post| {
            post.with_id(format!("{last}-{number}")).with_date(START + last)
        })
    };
    let river = check_revisions(&[
        expect_new(3, make_with_random_ids(3)),
        expect_new(1, make_with_random_ids(4)),
        expect_new(1, make_with_random_ids(5)),
    ]);
    assert!(river.run_command(&["list"]).stdout.contains("link (ids changed)"));
}

#[test]
fn posts_with_recurring_titles_links_or_bodies_are_new_items() {
    let variants: [fn(i64, Post) -> Post; 5] = [
        |_, post| post.with_title("Weekly notes"),
        |_, post| post.with_title("Weekly notes").with_id("").with_link(""),
        |_, post| post.with_title("Weekly notes").with_id("").with_link("").with_date(None),
        |_, post| post.with_title("Open thread").with_body(generate_text(1, 40)),
        |_, post| post.with_title("Today").with_link("http://blog.test/latest"),
    ];
    for variant in variants {
        check_revisions(&[
            expect_new(3, make_posts_with(1..=3, variant)),
            expect_new(1, make_posts_with(2..=4, variant)),
            expect_new(1, make_posts_with(5..=5, variant)),
        ]);
        check_revisions(&[
            expect_new(1, make_posts_with(1..=1, variant)),
            expect_new(1, make_posts_with(2..=2, variant)),
        ]);
    }
    let make_daily_posts = |day: i64| {
        make_posts_with(1..=6, |number, post| {
            post.with_id(format!("{day}-{number}"))
                .with_date(START + day)
                .with_body(generate_text((day * 10 + number) as u64, 30))
        })
    };
    check_revisions(&[expect_new(6, make_daily_posts(1)), expect_new(6, make_daily_posts(2))]);
}

#[test]
fn posts_in_a_series_with_similar_text_are_new_items() {
    let variants: [fn(i64, Post) -> Post; 4] = [
        |number, post| {
            post.with_link("http://blog.test/show")
                .with_title("News")
                .with_body("The latest")
                .with_extra_xml(format!("<enclosure url='http://blog.test/{number}.mp3'/>"))
        },
        |number, post| {
            post.with_link("http://blog.test/log")
                .with_title("Backup")
                .with_body(format!("Took {number}"))
                .with_date(None)
                .with_extra_xml(format!("<dcterms:modified>2027-02-0{number}T10:00:00Z</dcterms:modified>"))
        },
        |number, post| {
            post.with_title(format!("The Daily Show, episode {number}"))
                .with_body(generate_text(1, 30))
                .with_date(None)
        },
        |number, post| {
            post.with_title("New comic").with_body(format!("Enjoy <img src='/{number}.png'>")).with_date(None)
        },
    ];
    for variant in variants {
        check_revisions(&[
            expect_new(3, make_posts_with(1..=3, variant)),
            expect_new(1, make_posts_with(2..=4, variant)),
        ]);
        check_revisions(&[
            expect_new(1, make_posts_with(1..=1, variant)),
            expect_new(1, make_posts_with(2..=2, variant)),
        ]);
    }
}

#[test]
fn a_stable_id_identifies_a_post_with_a_new_link_date_and_body() {
    assert_is_edit(
        make_post(1).with_title("Storm nears coast"),
        make_post(1)
            .with_title("Storm nears east coast")
            .with_link("http://blog.test/live")
            .with_date(START)
            .with_body("Rewritten"),
    );
}

#[test]
fn entries_with_only_a_body_are_identified_by_content() {
    let make_body_only_posts = |range| {
        make_posts_with(range, |number, _| Post::default().with_body(format!("Thought number {number}")))
    };
    let mut shuffled = make_body_only_posts(1..=4);
    shuffled.swap(0, 2);
    let river = check_revisions(&[expect_new(3, make_body_only_posts(1..=3)), expect_new(1, shuffled)]);
    assert_eq!(
        (river.query_titles("")[0].as_str(), &river.get_feed("blog")["identity"]),
        ("Thought number 4", &json!("content"))
    );
}

#[test]
fn an_empty_document_or_a_duplicate_entry_adds_no_item() {
    check_revisions(&[
        expect_new(8, make_posts(1..=8)),
        expect_new(0, Vec::new()),
        expect_new(0, make_posts(1..=8)),
    ]);
    check_revisions(&[
        expect_new(1, vec![make_post(1), make_post(1), make_post(1).with_id("again")]),
        expect_new(0, vec![make_post(1).with_body("Edited"), make_post(1).with_body("Edited twice")]),
    ]);
}

#[test]
fn a_site_migration_is_matched_by_the_fallback_keys() {
    let make_migrated_posts = |adjust_date: fn(Post) -> Post| {
        make_posts_with(1..=8, |number, post| {
            adjust_date(
                post.with_id(format!("new-{number}"))
                    .with_link(format!("https://new.test/p/{number}"))
                    .with_body(format!("Body of {number}. Appeared first here.")),
            )
        })
    };
    check_revisions(&[expect_new(8, make_posts(1..=8)), expect_new(0, make_migrated_posts(|post| post))]);
    check_revisions(&[
        expect_new(8, make_posts_with(1..=8, |_, post| post.with_date(None))),
        expect_new(0, make_migrated_posts(|post| post.with_date(None))),
    ]);
    check_revisions(&[
        expect_new(8, make_posts(1..=8)),
        expect_new(
            0,
            make_posts_with(1..=8, |number, post| {
                post.with_id(format!("new-{number}"))
                    .with_link(format!("https://new.test/p/{number}"))
                    .with_date(START + number)
            }),
        ),
    ]);
}

#[test]
fn a_feed_that_replaces_all_entries_with_newer_ones_is_not_held() {
    check_revisions(&[expect_new(20, make_posts(1..=20)), expect_new(20, make_posts(21..=40))]);
}

#[test]
fn future_and_past_dates_do_not_affect_river_order() {
    let future = make_post(2).with_date(START + 365 * DAY);
    let river = River::with_blog(&[future.clone(), make_post(1)], "backlog = 'read'", "");
    let backdated = make_post(3).with_date(START - 300 * DAY);
    river.update_blog(&[future.clone(), make_post(1), backdated.clone()]);
    assert_eq!(
        (river.query_titles(""), river.query_titles("is:unread")),
        (["Post 3", "Post 2", "Post 1"].map(String::from).into(), vec!["Post 3".to_owned()])
    );
    river.advance_clock(366 * DAY);
    assert_eq!(river.update_blog(&[future, backdated])["new"], 0);
    assert_eq!(river.query_titles("")[0], "Post 3");
}

#[test]
fn search_finds_the_text_that_a_truncation_removed() {
    let river =
        River::with_blog(&[make_post(1).with_body(format!("{} ending", generate_text(1, 100)))], "", "");
    river.update_blog(&[make_post(1).with_body(format!("{} ending", generate_text(1, 60)))]);
    river.update_blog(&[make_post(1).with_title("Retitled").with_body(generate_text(1, 40))]);
    assert_eq!(river.query_titles("ending"), ["Retitled"]);
    assert_eq!(river.query_items("")[0]["content"], generate_text(1, 40));
}

#[test]
fn ids_survive_the_loss_of_the_database() {
    let river = River::with_blog(
        &make_posts_with(1..=4, |number, post| if number % 2 == 0 { post.with_id("") } else { post }),
        "",
        "",
    );
    let ids = get_strings(&river.query_items(""), "id");
    let river_id = river.read_manifest()["river"].clone();
    std::fs::remove_dir_all(river.get_path("data")).unwrap();
    river.force_next_run();
    assert_eq!(
        (get_strings(&river.query_items(""), "id"), river.read_manifest()["river"].clone()),
        (ids, river_id)
    );
}

#[test]
fn ids_survive_a_loss_or_a_restore_in_a_feed_whose_ids_change() {
    let make_with_random_ids = |last: i64, seed: i64| {
        make_posts_with(1..=last, |number, post| post.with_id(format!("{seed}-{number}")))
    };
    for settings in ["", "[site]\naccess = 'encrypted'"] {
        let river = River::with_blog(&make_with_random_ids(3, 1), "", settings);
        river.run_command(&["backup", "river.backup"]);
        river.update_blog(&make_with_random_ids(5, 2));
        let ids = get_strings(&river.query_items(""), "id");

        river.run_command(&["restore", "river.backup"]);
        river.update_blog(&make_with_random_ids(5, 3));
        assert_eq!(get_strings(&river.query_items(""), "id"), ids);

        std::fs::remove_dir_all(river.get_path("data")).unwrap();
        river.update_blog(&make_with_random_ids(6, 4));
        assert_eq!(get_strings(&river.query_items(""), "id")[1..], ids);
    }
}

#[test]
fn after_a_loss_a_new_post_does_not_get_the_id_of_an_earlier_one() {
    let make_with_positional_ids = |last: i64| {
        make_posts_with(last - 2..=last, |number, post| post.with_id((last - number).to_string()))
    };
    let river = River::with_blog(&make_with_positional_ids(3), "", "");
    let ids = get_strings(&river.query_items(""), "id");
    std::fs::remove_dir_all(river.get_path("data")).unwrap();
    river.update_blog(&make_with_positional_ids(4));
    let new_ids = get_strings(&river.query_items(""), "id");
    assert!(new_ids[1..] == ids[..2] && !ids.contains(&new_ids[0]), "{ids:?} {new_ids:?}");
}

#[test]
fn after_a_restore_a_new_post_at_an_old_link_is_unread() {
    let make_announcement =
        |title: &str| make_post(9).with_date(None).with_id(title).with_title(title).with_body(title);
    let river = River::with_blog(&[make_post(1)], "", "");
    river.run_command(&["backup", "river.backup"]);
    river.update_blog(&[make_announcement("Version 1.0 released"), make_post(1)]);
    river.run_command(&["read"]);
    river.run_command(&["restore", "river.backup"]);
    river.update_blog(&[make_announcement("Security fix: upgrade now"), make_post(1)]);
    assert_eq!(river.query_titles("is:unread"), ["Security fix: upgrade now"]);
}
