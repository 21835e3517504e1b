//! Concurrent runs, and requests to `serve` during a run.

use std::process::Stdio;

use super::Workload;
use crate::support::{ServeProcess, read_site_titles};

#[test]
fn concurrent_runs_do_the_work_once() {
    // The runs of the first iteration also race to create the secret and the database.
    let workload = Workload::new();
    for _ in 0..3 {
        let spawn_run = |_| {
            workload
                .river
                .build_command(&["run", "--force"])
                .stdout(Stdio::null())
                .stderr(Stdio::piped())
                .spawn()
                .unwrap()
        };
        let outputs = [(); 4].map(spawn_run).map(|child| child.wait_with_output().unwrap());
        for output in outputs.iter().filter(|output| !output.status.success()) {
            let is_locked_out = String::from_utf8_lossy(&output.stderr).contains("another run");
            assert!(output.status.code() == Some(1) && is_locked_out, "{output:?}");
        }
        assert_eq!(workload.river.check_consistency(), workload.list_titles_from(0));
        workload.run_and_verify();
        workload.publish_batch();
    }
    assert_eq!(
        (workload.resent_count.get(), workload.river.read_file(".env").matches("RIVERLET_SECRET=").count()),
        (0, 1)
    );
}

#[test]
fn serve_returns_a_complete_site_throughout_a_run() {
    let workload = Workload::after_first_run();
    let server = ServeProcess::new(&workload.river);
    let download_file = |path: &str| server.download_file(path);
    for _ in 0..3 {
        let titles_before = workload.list_titles_from(0);
        workload.publish_batch();
        let mut run = workload.river.build_command(&["-q", "run", "--force"]).spawn().unwrap();
        while run.try_wait().unwrap().is_none() {
            assert!(
                [titles_before.clone(), workload.list_titles_from(0)]
                    .contains(&read_site_titles(&download_file))
            );
            download_file("/healthz");
        }
        assert!(run.wait().unwrap().success());
        assert_eq!(read_site_titles(&download_file), workload.list_titles_from(0));
    }
    workload.run_and_verify();
}
