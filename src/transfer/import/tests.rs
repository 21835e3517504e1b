//! Mutation tests of marks files.

use super::ImportFile;
use crate::config::Config;
use crate::config::env::Env;
use crate::store::Store;
use crate::util::clock::Clock;
use crate::util::mutator::for_each_mutation;

const MARKS: &str = r#"{"format":"riverlet-marks","version":1,"river":"r",
"ranges":{"001000000000000-a":{"blog":1543871027}},"cancelled":["001000000000005-a"],
"read":{"00000000000a":[false,"001000000000001-a"]},"stars":{"00000000000b":[true,"001000000000002-é"]},
"positions":{"00000000000b":[1.5,"001000000000003-a"]},"searches":{"a OR b":[true,"001000000000004-a"]},
"copies":{"00000000000b":{"feed":"blog","feedTitle":"T","time":5,"url":"https://a.test/",
"content":"<p>x</p><script>run()</script>"}}}"#;

#[test]
fn a_damaged_marks_file_changes_nothing_or_imports_valid_marks() {
    let directory = tempfile::tempdir().unwrap();
    let config = Config::parse(directory.path(), "", "", Env::default()).unwrap();
    let clock = Clock::starting_at(jiff::Timestamp::UNIX_EPOCH);
    let mut imported_count = 0;
    for_each_mutation(MARKS, |bytes, _| {
        if !matches!(ImportFile::parse(bytes), Ok(ImportFile::Marks(_))) {
            return;
        }
        let store = Store::open_in_memory().unwrap();
        let try_import = || ImportFile::parse(bytes).unwrap().import_into(&config, &store, clock).is_ok();
        let is_imported = try_import();
        let marks = store.load_marks_with_copies().unwrap();
        if !is_imported {
            return assert_eq!(marks, Default::default());
        }
        assert!(try_import() && store.load_marks_with_copies().unwrap() == marks && marks.has_valid_stamps());
        assert!(marks.stars.values().all(|mark| mark.stamp < marks.next_stamp(0)));
        let mut contents = marks.copies.values().filter_map(|copy| copy["content"].as_str());
        assert!(contents.all(|html| !html.contains("<script")));
        imported_count += 1;
    });
    assert!(imported_count > 10);
}
