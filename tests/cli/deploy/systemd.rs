//! The units and the nightly backup that `init --systemd` writes.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use super::{list_directory, run_program, write_script};
use crate::support::{River, make_posts};

#[test]
#[ignore = "needs systemd-analyze"]
fn systemd_analyze_accepts_the_units_and_their_hardening() {
    let river = River::without_config();
    river.run_command(&["-C", "my river", "init", "--systemd"]);
    let directory = river.get_path("my river/deploy");
    let units: Vec<_> = list_directory(&directory)
        .iter()
        .filter(|name| name.starts_with("riverlet"))
        .map(|name| format!("./{name}"))
        .collect();
    let units: Vec<&str> = units.iter().map(String::as_str).collect();
    assert_eq!(units.len(), 5);
    // An invalid setting causes only a warning, so the output must not name any of the units.
    let diagnostics =
        run_program(&directory, &[&["systemd-analyze", "verify", "--man=no"], &units[..]].concat());
    assert!(!diagnostics.contains("riverlet"), "{diagnostics}");
    for unit in units.iter().filter(|unit| unit.ends_with(".service")) {
        run_program(&directory, &["systemd-analyze", "security", "--offline=true", "--threshold=30", unit]);
    }
}

#[test]
fn the_nightly_backup_is_restorable_runs_the_hook_and_prunes_only_after_success() {
    let river = River::with_blog(&make_posts(1..=1), "", "");
    river.run_command(&["init", "--systemd"]);
    for day in 1..=20 {
        river.write_file(&format!("data/backups/riverlet-2001-01-{day:02}.age"), "");
    }
    river.write_file("data/backups/mine.age", "");
    let run_backup = || Command::new(river.get_path("deploy/backup")).output().unwrap();
    let list_backups = || list_directory(&river.get_path("data/backups"));

    fs::rename(river.get_path(".env"), river.get_path("away")).unwrap();
    assert!(!run_backup().status.success() && list_backups().len() == 21);
    fs::rename(river.get_path("away"), river.get_path(".env")).unwrap();
    assert!(String::from_utf8(run_backup().stderr).unwrap().contains("only on this machine"));
    assert!(
        list_backups().len() == 15
            && list_backups()[0] == "mine.age"
            && list_backups()[1].as_str() >= "riverlet-2001-01-08",
        "{:?}",
        list_backups()
    );

    write_script(&river.get_path("deploy/copy-backup"), r#"cp "$1" elsewhere.age; exit 7"#);
    assert_eq!(run_backup().status.code(), Some(7));
    fs::remove_dir_all(river.get_path("data")).unwrap();
    river.run_command(&["restore", "elsewhere.age"]);
    assert_eq!(river.query_titles(""), ["Post 1"]);
}

#[test]
fn with_the_service_umask_other_users_can_read_only_the_site() {
    let river = River::new("");
    river.add_feed("blog", &make_posts(1..=1), "");
    let warnings = river.run_command(&["init", "--systemd"]).stderr;
    assert!(warnings.contains("set `url`"), "{warnings}");
    let unit = river.read_file("deploy/riverlet.service");
    let get_setting = |name| unit.lines().find_map(|line| line.strip_prefix(name)).unwrap();
    assert_ne!(get_setting("User="), "root");
    run_program(
        &river.get_path("deploy"),
        &["sh", "-c", &format!("umask {}; {}", get_setting("UMask="), get_setting("ExecStart="))],
    );

    let get_non_owner_mode = |path: &std::path::Path| path.metadata().unwrap().permissions().mode() & 0o077;
    assert_eq!(
        [get_non_owner_mode(&river.get_path(".env")), get_non_owner_mode(&river.get_path("data"))],
        [0, 0]
    );
    for entry in walkdir::WalkDir::new(river.get_path("site")).into_iter().map(Result::unwrap) {
        assert_eq!(
            get_non_owner_mode(entry.path()),
            if entry.path().is_dir() { 0o055 } else { 0o044 },
            "{entry:?}"
        );
    }
    fs::set_permissions(river.get_path(""), fs::Permissions::from_mode(0o700)).unwrap();
    assert!(river.run_command(&["init", "--systemd"]).stderr.contains("Caddy cannot enter"));
}
