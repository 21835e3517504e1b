//! Pruning by the `keep` setting.

use crate::support::{DAY, River, make_post, make_posts};

#[test]
fn keep_prunes_permanently_and_exempts_starred_items() {
    let river = River::with_blog(&make_posts(1..=3), "keep = 3", "");
    river.run_command(&["star", &river.find_item_id("title:1")]);
    river.update_blog(&make_posts(1..=5));
    assert_eq!(river.query_titles(""), ["Post 5", "Post 4", "Post 3", "Post 1"]);
    assert_eq!(river.update_blog(&[make_post(2).with_body("Edited"), make_post(1)])["new"], 0);
    river.run_command(&["set", "blog", "keep", "30d"]);
    river.advance_clock(40 * DAY);
    assert_eq!(river.update_blog(&make_posts(1..=6))["new"], 1);
    river.run_command(&["prune", "--yes"]);
    assert_eq!(river.query_titles(""), ["Post 6", "Post 1"]);
}

#[test]
fn a_keep_setting_that_prunes_many_items_requires_confirmation() {
    let river = River::with_blog(&make_posts(1..=40), "", "");
    let before = river.read_file("feeds.toml");
    river.expect_failure(&["set", "blog", "keep", "5"], 2, &["35 items", "--yes"]);
    assert_eq!(river.read_file("feeds.toml"), before);
    river.append_file("feeds.toml", "keep = 10\n");
    assert!(river.run_command(&["run"]).stderr.contains("riverlet prune --yes"));
    assert_eq!(river.query_titles("").len(), 40);
    assert_eq!(river.run_json(&["prune", "--yes"])["pruned"], 30);
    assert_eq!(river.query_titles("").len(), 10);
}

/// Returns the name of each table that has a row for an item that is not stored.
fn list_tables_with_orphans(river: &River) -> Vec<String> {
    let database = river.copy_database();
    let sql = "SELECT tables.name FROM sqlite_schema AS tables, pragma_table_info(tables.name) AS columns
        WHERE tables.type = 'table' AND columns.name = 'n'";
    let mut statement = database.connection.prepare(sql).unwrap();
    let tables = statement.query_map([], |row| row.get::<_, String>(0)).unwrap().map(Result::unwrap);
    let count_orphans = |table: &str| {
        database.query_number(&format!("SELECT count(*) FROM {table} WHERE n NOT IN (SELECT n FROM items)"))
    };
    tables.filter(|table| count_orphans(table) > 0).collect()
}

#[test]
fn pruning_and_purging_leave_only_tombstones_and_starred_items() {
    let river = River::with_blog(&make_posts(1..=4), "", "");
    river.run_command(&["star", &river.find_item_id("title:4")]);
    let flood: Vec<_> =
        (100..400).map(|number| make_post(number).with_body("Withheld").with_date(None)).collect();
    assert_ne!(river.update_blog(&flood)["held"], 0);

    river.run_command(&["set", "blog", "keep", "3"]);
    river.run_command(&["build"]);
    assert_eq!(list_tables_with_orphans(&river), [""; 0]);

    river.run_command(&["remove", "blog", "--purge"]);
    river.run_command(&["build"]);
    assert_eq!(list_tables_with_orphans(&river), [""; 0]);
    let mut rows = river.copy_database().dump_rows();
    rows.retain(|row| ["Withheld", "Post 3", "fetches: "].iter().any(|text| row.contains(text)));
    assert_eq!(rows, [""; 0]);

    river.add_feed("blog", &make_posts(1..=4), "");
    river.force_next_run();
    assert_eq!(river.query_titles(""), ["Post 4"]);
}
