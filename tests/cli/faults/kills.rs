//! SIGKILL at seeded times during runs that have new items. `RIVERLET_KILLS` sets the number of kills.

use std::collections::BTreeMap;
use std::fs;
use std::process::Stdio;
use std::time::{Duration, Instant};

use fastrand::Rng;

use super::{FEED_COUNT, Workload, run_with_wrapper};
use crate::support::{Response, River, get_env_number};

const KILLS_PER_RIVER: u64 = 10;

const WEBHOOK_LATENCY: Duration = Duration::from_millis(5);

/// The stage at which a run was killed, inferred from the state that it left.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Stage {
    Start,
    Fetch,
    Commit,
    Build,
    Send,
    Exit,
}

/// Returns true if the write-ahead log ends in an incomplete transaction.
fn is_mid_commit(river: &River) -> bool {
    let log = fs::read(river.get_path("data/riverlet.db-wal")).unwrap_or_default();
    let Some((header, frames)) = log.split_first_chunk::<32>() else { return false };
    let frame_length = 24 + u32::from_be_bytes(header[8..12].try_into().unwrap()) as usize;
    // Frames left from before a restart of the log have other salts.
    let current = frames.chunks(frame_length).take_while(|frame| frame.get(8..16) == Some(&header[16..24]));
    current.last().is_some_and(|frame| frame.len() < frame_length || frame[4..8] == [0; 4])
}

impl Workload {
    /// Also asserts that the database and the site are intact.
    fn infer_stage(&self) -> Stage {
        let database = self.river.copy_database();
        let published_titles = self.river.read_published_titles();
        let stored_count = database.query_number("SELECT count(*) FROM items");
        let queued_count =
            database.query_number("SELECT (SELECT count(*) FROM alerts) + (SELECT count(*) FROM outbox)");
        if is_mid_commit(&self.river) {
            Stage::Commit
        } else if !self.river.server.has_requests() {
            Stage::Start
        } else if stored_count < self.posts_per_feed.get() * FEED_COUNT {
            Stage::Fetch
        } else if published_titles.len() < stored_count as usize {
            Stage::Build
        } else if queued_count > 0 {
            Stage::Send
        } else {
            Stage::Exit
        }
    }

    /// Starts a run, waits until it approaches `target`, and kills it after a random delay.
    /// Returns the stage that it had reached, or `None` if it exited first.
    fn kill_run(&self, target: Stage, run_duration: Duration, rng: &mut Rng) -> Option<Stage> {
        let river = &self.river;
        let stat_log = || {
            fs::metadata(river.get_path("data/riverlet.db-wal"))
                .map(|metadata| (metadata.len(), metadata.modified().ok()))
                .ok()
        };
        river.server.clear_requests();
        self.collect_alerted_titles();
        let mut child = river.build_command(&["run", "--force"]).stdout(Stdio::null()).spawn().unwrap();
        let mut has_requested = false;
        let mut log_before = None;
        while child.try_wait().unwrap().is_none() {
            if !has_requested {
                has_requested = river.server.has_requests();
                log_before = stat_log();
            }
            let is_near_target = match target {
                Stage::Start | Stage::Exit => true,
                Stage::Fetch => has_requested,
                Stage::Commit | Stage::Build => has_requested && stat_log() != log_before,
                Stage::Send => self.webhook.has_requests(),
            };
            if is_near_target {
                break;
            }
            std::thread::sleep(Duration::from_micros(20));
        }
        let max_delay = match target {
            Stage::Start => run_duration / 4,
            Stage::Fetch | Stage::Build => run_duration / 2,
            Stage::Commit => Duration::ZERO,
            Stage::Send => WEBHOOK_LATENCY * 2,
            Stage::Exit => run_duration,
        };
        std::thread::sleep(max_delay.mul_f64(rng.f64()));
        child.kill().unwrap();
        if let Some(exit_code) = child.wait().unwrap().code() {
            assert_eq!(exit_code, 0);
            return None;
        }
        Some(self.infer_stage())
    }
}

#[test]
fn a_kill_at_any_stage_loses_and_repeats_nothing() {
    use Stage::{Build, Commit, Exit, Fetch, Send, Start};
    let kill_limit = get_env_number("RIVERLET_KILLS", 12);
    let mut rng = Rng::with_seed(get_env_number("RIVERLET_SEED", 0));
    let mut targets = [Start, Commit, Send, Build, Fetch, Exit, Commit].into_iter().cycle();
    let mut kills_by_stage = BTreeMap::<Stage, u64>::new();
    let mut kill_count = 0;
    let mut resent_count = 0;
    let mut run_duration = Duration::from_millis(100);
    while kill_count < kill_limit {
        let workload = Workload::new();
        workload.webhook.set_handler("/hook", |_| {
            std::thread::sleep(WEBHOOK_LATENCY);
            Response::with_body("")
        });
        for round in 0..KILLS_PER_RIVER.min(kill_limit - kill_count) {
            if let Some(stage) = workload.kill_run(targets.next().unwrap(), run_duration, &mut rng) {
                *kills_by_stage.entry(stage).or_default() += 1;
                kill_count += 1;
            }
            // Otherwise the next kill interrupts the run that recovers from this one.
            if round == 0 || rng.u8(..4) > 0 {
                workload.run_and_verify();
            }
            workload.publish_batch();
        }
        let started = Instant::now();
        workload.river.force_next_run();
        run_duration = started.elapsed();
        workload.run_and_verify();
        resent_count += workload.resent_count.get();
    }
    println!("{kill_count} kills: {kills_by_stage:?}; {resent_count} messages sent again under their ids");
    assert!(kill_limit < 200 || [Fetch, Build, Send].iter().all(|stage| kills_by_stage.contains_key(stage)));
}

/// A commit is too short to hit reliably with SIGKILL. SIGXFSZ terminates the process at a chosen file offset.
#[test]
fn a_kill_during_a_commit_loses_and_repeats_nothing() {
    let workload = Workload::after_first_run();
    let mut rng = Rng::with_seed(get_env_number("RIVERLET_SEED", 0));
    for _ in 0..get_env_number("RIVERLET_KILLS", 12) / 5 {
        workload.publish_batch();
        let script = format!("ulimit -c 0; ulimit -f {}; exec \"$@\"", rng.u32(70..500));
        let output = run_with_wrapper(&["sh", "-c", &script, "sh"], &workload.river, &["run", "--force"]);
        assert_eq!((output.status.code(), workload.infer_stage()), (None, Stage::Commit), "{script}");
        workload.run_and_verify();
    }
}
