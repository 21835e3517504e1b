//! The steps of the GitHub workflow, which run in a fresh checkout. Anything they print or save may be public.

mod manual_command;
mod runner;

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

use anyhow::{Context, Result, bail, ensure};
use serde_json::Value;

use super::github::WORKFLOW_PATH;
use super::snapshots::{FetchedSnapshot, Snapshot, SnapshotStorage};
use crate::commands::ExitStatus;
use crate::config::{Access, Config, ConfigError};
use crate::project::get_site_path;
use crate::project::secret::SECRET_VARIABLE;
use crate::transfer::backup::SETTINGS_PATHS;
use crate::util::clock::Clock;
use crate::util::process::capture_output;
use crate::util::time::{DAY, to_timestamp};

/// GitHub disables the schedule of a public repository after 60 days without activity.
const MAX_IDLE_SECONDS: i64 = 45 * DAY;

pub struct WorkflowJob {
    directory: PathBuf,
    clock: Clock,
    /// Whether the repository, and therefore its log, is public.
    is_public: bool,
    snapshots: SnapshotStorage,
}

impl WorkflowJob {
    /// Asks GitHub for the repository's visibility and its backups. Fails outside a workflow.
    pub fn load(directory: &Path, clock: Clock) -> Result<Self> {
        let api_path = format!("repos/{}", runner::get_variable("GITHUB_REPOSITORY")?);
        let repository_json = capture_output(directory, "gh", &["api", &api_path])
            .context("cannot tell if the repository is public")?;
        Ok(Self {
            directory: directory.to_owned(),
            clock,
            is_public: serde_json::from_str::<Value>(&repository_json)?["private"] != true,
            snapshots: SnapshotStorage::load(directory, &runner::get_variable("GITHUB_REF")?)?,
        })
    }

    /// Restores the latest backup, runs `manual_command` and `riverlet run`, and creates a backup. The step
    /// outputs `backup` and `site` tell later steps what to save and deploy. Returns `Success` or
    /// `Undelivered`.
    pub fn run_river(
        &self,
        manual_command: Option<&[String]>,
        print_progress: impl Fn(&str),
    ) -> Result<ExitStatus> {
        let config = self.load_valid_config()?;
        let restored_snapshot = self.restore_latest_backup(&config)?;
        match restored_snapshot {
            Some(snapshot) => print_progress(&format!("Restored {}.", snapshot.to_name())),
            None => print_progress("There is no backup yet: starting a new river."),
        }
        let manual_status = match manual_command {
            Some(arguments) => self.run_manual_command(arguments)?,
            None => ExitStatus::Success,
        };

        // A publisher's error can identify a private feed, so a public log gets only the counts.
        let run_arguments: &[&str] = if self.is_public { &["run", "--quiet", "--json"] } else { &["run"] };
        let run_status = run_to_completion(&mut self.create_command(run_arguments)?)?;
        if run_status == ExitStatus::Failure {
            delete_site(&config)?;
        }
        // A run that failed may still have stored items and sent alerts.
        self.create_backup(restored_snapshot)?;
        ensure!(run_status != ExitStatus::Failure, "the run failed, so the site is not deployed");
        runner::set_step_output("site", "built")?;
        Ok(if manual_status == ExitStatus::Success { run_status } else { manual_status })
    }

    /// Releases the new backup if that is due, deletes expired ones, and keeps the schedule enabled. Call it
    /// after the cache is saved. Returns true if it created a release.
    pub fn archive_backup(&self) -> Result<bool> {
        let snapshot = self.snapshots.find_latest_on_disk()?.context("there is no backup to archive")?;
        let is_released = self.snapshots.archive_snapshot(snapshot)?;
        let last_commit_time: i64 = self.run_git(&["log", "-1", "--format=%ct"])?.parse()?;
        if self.is_public && self.clock.now_seconds() - last_commit_time > MAX_IDLE_SECONDS {
            self.commit_and_push("Keep the schedule running")
                .context("cannot push the commit that keeps the schedule running")?;
        }
        Ok(is_released)
    }

    /// Fails if a secret is missing, or if the repository would expose a private site.
    fn load_valid_config(&self) -> Result<Config> {
        let config = Config::load(&self.directory)?;
        let help = format!("run `gh secret set -f .env`, and check that {WORKFLOW_PATH} passes that secret");
        config.require_variables().context(help.clone())?;
        if config.env.get(SECRET_VARIABLE).is_none() {
            bail!(ConfigError::new(format!("{SECRET_VARIABLE} is not set"), help));
        }
        if self.is_public {
            check_access_in_public_repository(&config)?;
        }
        Ok(config)
    }

    /// Returns the snapshot that was restored, or `None` if there is none.
    fn restore_latest_backup(&self, config: &Config) -> Result<Option<Snapshot>> {
        let Some(fetched) = self.snapshots.fetch_latest()? else { return Ok(None) };
        let (FetchedSnapshot::Cached(snapshot) | FetchedSnapshot::Downloaded(snapshot)) = fetched;
        ensure!(
            self.run_quietly(&["restore", &snapshot.to_path()])? == ExitStatus::Success,
            "{} cannot be restored, so nothing was run or saved; check {SECRET_VARIABLE}, or delete that cache or \
             release to use the previous backup",
            snapshot.to_name()
        );
        // The backup may have restored settings files that were since deleted from the repository.
        self.run_git(&[["clean", "-fdx", "--"].as_slice(), &SETTINGS_PATHS].concat())?;
        // A cached site matches only the backup that was cached with it.
        if matches!(fetched, FetchedSnapshot::Downloaded(_)) {
            delete_site(config)?;
        }
        Ok(Some(snapshot))
    }

    /// Replaces the backups on disk with a new one, and sets the step output `backup` to its name.
    fn create_backup(&self, previous: Option<Snapshot>) -> Result<()> {
        let snapshot = Snapshot::create_after(previous, self.clock.now_seconds())?;
        self.snapshots.clear_state_directory()?;
        let status = self.run_quietly(&["backup", &snapshot.to_path()])?;
        ensure!(status == ExitStatus::Success, "the backup failed, so nothing was saved");
        runner::set_step_output("backup", &snapshot.to_name())
    }

    /// Returns a command that runs this executable with this job's clock, and without the GitHub token.
    fn create_command(&self, arguments: &[&str]) -> Result<Command> {
        let mut command = Command::new(env::current_exe()?);
        command.current_dir(&self.directory).env("CI", "true").env_remove("GH_TOKEN").stdin(Stdio::null());
        command.arg("--now").arg(to_timestamp(self.clock.now_seconds()).to_string()).args(arguments);
        Ok(command)
    }

    fn run_quietly(&self, arguments: &[&str]) -> Result<ExitStatus> {
        run_to_completion(self.create_command(arguments)?.arg("--quiet"))
    }

    fn run_git(&self, arguments: &[&str]) -> Result<String> {
        let author_options = ["-c", "user.name=Riverlet", "-c", "user.email=riverlet@example.invalid"];
        capture_output(&self.directory, "git", &[&author_options, arguments].concat())
    }

    fn commit_and_push(&self, message: &str) -> Result<()> {
        self.run_git(&["commit", "--allow-empty", "--message", message])?;
        self.run_git(&["push", "origin", "HEAD"])?;
        Ok(())
    }
}

/// Runs a Riverlet command. Returns `Success`, `Undelivered`, or `Failure` for any other status and for a signal.
fn run_to_completion(command: &mut Command) -> Result<ExitStatus> {
    Ok(match command.status()?.code() {
        Some(code) if code == ExitStatus::Success as i32 => ExitStatus::Success,
        Some(code) if code == ExitStatus::Undelivered as i32 => ExitStatus::Undelivered,
        _ => ExitStatus::Failure,
    })
}

/// Fails if the site depends on secret paths, because anyone can list its files in a public repository.
fn check_access_in_public_repository(config: &Config) -> Result<(), ConfigError> {
    let create_error = |feature: &str, help: &str| {
        ConfigError::new(
            format!("{feature} is refused in a public repository, where anyone can list the site's files"),
            format!("{help}, or make the repository private"),
        )
    };
    let has_output_feed = !config.mirrors.is_empty() || config.feeds.iter().any(|feed| feed.is_mirrored());
    match config.site.access {
        Access::Link => Err(create_error("`link` access", "set access = \"encrypted\" under [site]")),
        Access::Encrypted if has_output_feed => {
            Err(create_error("an output feed", "remove `mirror = true` and each [[mirror]]"))
        }
        Access::Encrypted | Access::Public => Ok(()),
    }
}

fn delete_site(config: &Config) -> Result<()> {
    let site_path = get_site_path(config);
    if site_path.exists() {
        fs::remove_dir_all(site_path)?;
    }
    Ok(())
}
