//! A full or read-only disk, a deleted site and a corrupt database.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use super::{POSTS_PER_BATCH, Workload, run_with_wrapper};
use crate::support::River;

fn try_program(program: &str, arguments: &[&str], path: &Path) -> bool {
    Command::new(program).args(arguments).arg(path).output().is_ok_and(|output| output.status.success())
}

/// Runs each command through `run_with_limit` with a byte limit that starts at 0 and grows until it succeeds.
/// Asserts that each failure names its cause and leaves the river intact.
fn check_space_limits(workload: &Workload, run_with_limit: impl Fn(u64, &[&str]) -> Output) {
    let run = ["run", "--force"];
    for arguments in [&run[..], &["fetch", "--force"], &["build"], &["notify"], &run, &["pause", "f0"]] {
        let feeds = workload.river.read_file("feeds.toml");
        let mut sizes = std::iter::successors(Some(0), |size| Some(size + size / 2 + 8192)).take(20);
        let sufficient_size = sizes.find(|&size| {
            let output = run_with_limit(size, arguments);
            let stderr = String::from_utf8_lossy(&output.stderr);
            if !output.status.success() {
                assert!(matches!(output.status.code(), Some(1 | 3)), "{arguments:?} in {size}: {output:?}");
                let causes = ["disk", "space", "too large"];
                assert!(causes.iter().any(|cause| stderr.contains(cause)), "{arguments:?}: {stderr}");
                assert_eq!(workload.river.read_file("feeds.toml"), feeds);
            }
            workload.river.check_database_integrity();
            workload.river.read_published_titles();
            output.status.success()
        });
        assert!(sufficient_size > Some(0), "{arguments:?} needed {sufficient_size:?}");
        if arguments == run || arguments == ["notify"] {
            workload.run_and_verify();
            workload.publish_batch();
        }
    }
    workload.river.run_command(&["resume", "f0"]);
    workload.run_and_verify();
}

/// Unmounts the directory when dropped.
struct MountGuard {
    directory: PathBuf,
}

impl Drop for MountGuard {
    fn drop(&mut self) {
        try_program("umount", &[], &self.directory);
    }
}

#[test]
#[ignore = "needs permission to mount a tmpfs"]
fn a_full_tmpfs_fails_with_the_cause_and_loses_nothing() {
    let river = River::without_config();
    let can_mount = try_program("mount", &["-t", "tmpfs", "-o", "size=12m", "tmpfs"], &river.get_path(""));
    assert!(can_mount, "this test needs permission to mount a tmpfs");
    let workload = Workload::with_river(river);
    let _mount_guard = MountGuard { directory: workload.river.get_path("") };
    let filler_path = workload.river.get_path("filler");
    check_space_limits(&workload, |free_bytes, arguments| {
        let mut file = File::create(&filler_path).unwrap();
        file.write_all(&vec![0; 12 << 20]).unwrap_err();
        file.set_len(file.metadata().unwrap().len() - free_bytes).unwrap();
        let output = workload.river.build_command(arguments).output().unwrap();
        file.set_len(0).unwrap();
        output
    });
}

#[test]
fn a_file_size_limit_fails_with_the_cause_and_loses_nothing() {
    let workload = Workload::new();
    check_space_limits(&workload, |size, arguments| {
        let script = format!("trap '' XFSZ; ulimit -f {}; exec \"$@\"", size / 512);
        run_with_wrapper(&["sh", "-c", &script, "sh"], &workload.river, arguments)
    });
}

#[test]
fn a_read_only_site_stays_complete_and_blocks_neither_fetching_nor_alerts() {
    let workload = Workload::after_first_run();
    let (river, site) = (&workload.river, workload.river.get_path("site"));
    let before = river.read_site_files();
    assert!(try_program("chmod", &["-R", "a-w"], &site));
    // Root ignores file permissions unless it drops this capability.
    let is_root = tempfile::tempfile_in(&site).is_ok();
    let wrapper = if is_root { &["setpriv", "--bounding-set=-dac_override"][..] } else { &["env"] };
    workload.publish_batch();
    let output = run_with_wrapper(wrapper, river, &["run", "--force"]);
    assert!(try_program("chmod", &["-R", "u+w"], &site));

    let stderr = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.code() == Some(1) && stderr.contains("Permission denied"), "{output:?}");
    assert!(!stderr.contains(&river.get_path_token()) && river.read_site_files() == before);
    assert_eq!(river.query_titles("").len(), workload.list_titles_from(0).len());
    assert_eq!(workload.collect_alerted_titles(), workload.list_titles_from(POSTS_PER_BATCH));
    workload.run_and_verify();
}

#[test]
fn a_deleted_site_is_rebuilt_by_a_run_with_no_new_items() {
    let workload = Workload::after_first_run();
    workload.publish_batch();
    workload.run_and_verify();
    let home = workload.river.get_home_directory();
    fs::remove_dir_all(workload.river.get_path("site")).unwrap();
    workload.run_and_verify();
    let output_feeds = workload.river.list_files().into_iter().filter(|path| path.ends_with("/f0.rss"));
    assert_eq!((workload.river.get_home_directory(), output_feeds.count()), (home, 1));
}

#[test]
fn a_corrupt_database_is_rejected_and_never_replaced() {
    const PAGE_SIZE: usize = 16384;
    let workload = Workload::after_first_run();
    let (river, path) = (&workload.river, workload.river.get_path("data/riverlet.db"));
    let (intact_database, published) = (fs::read(&path).unwrap(), river.read_published_titles());
    let zero_root_page = |table: &str| {
        let query = format!("SELECT rootpage FROM sqlite_schema WHERE name = '{table}'");
        let mut bytes = intact_database.clone();
        bytes[(river.copy_database().query_number(&query) as usize - 1) * PAGE_SIZE..][..PAGE_SIZE].fill(0);
        bytes
    };
    let truncate_to = |length: usize| intact_database[..length].to_vec();
    let corrupt_databases = [
        truncate_to(0),
        truncate_to(50),
        truncate_to(intact_database.len() / 2),
        vec![0; intact_database.len()],
    ];
    let corrupt_databases =
        corrupt_databases.into_iter().chain(["feeds", "known", "items", "bodies"].map(zero_root_page));
    workload.publish_batch();
    for bytes in corrupt_databases.collect::<Vec<_>>() {
        fs::write(&path, &bytes).unwrap();
        river.expect_failure(&["run", "--force"], 1, &["riverlet restore"]);
        assert!(fs::read(&path).unwrap() == bytes && river.read_published_titles() == published);
    }
    fs::write(&path, intact_database).unwrap();
    workload.run_and_verify();
}
