//! A workflow runner. It executes shell steps, and simulates each action by copying between directories.

use std::fs;
use std::path::Path;
use std::process::Command;

use serde_json::Value;

use super::mock::MockGitHub;
use crate::deploy::{list_directory, run_program};

const MOCK_GH_DIRECTORY: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cli/deploy/github");

#[derive(Debug, Default)]
pub struct JobResult {
    pub has_failed: bool,
    pub has_deployed: bool,
    pub log: String,
}

impl JobResult {
    /// Asserts that the job succeeded and deployed the site.
    #[track_caller]
    pub fn expect_deployed(self) -> Self {
        assert!(!self.has_failed && self.has_deployed, "{}", self.log);
        self
    }

    #[track_caller]
    pub fn expect_log(self, message: &str) -> Self {
        assert!(self.log.contains(message), "expected {message:?} in {}", self.log);
        self
    }
}

/// Returns the steps of `jobs`, in order. Ruby parses the YAML.
pub fn read_workflow_steps(workflow_path: &Path, jobs: &[&str]) -> Vec<Value> {
    let script = "puts YAML.load_file(ARGV[0]).to_json";
    let json = run_program(
        Path::new("."),
        &["ruby", "-ryaml", "-rjson", "-e", script, workflow_path.to_str().unwrap()],
    );
    let workflow: Value = serde_json::from_str(&json).unwrap();
    jobs.iter().flat_map(|job| workflow["jobs"][job]["steps"].as_array().unwrap().clone()).collect()
}

impl MockGitHub {
    fn expand_expressions(&self, text: &Value) -> String {
        let expression = regex::Regex::new(r"\$\{\{ (?:!cancelled\(\) && )?([\w.]+) \}\}").unwrap();
        let evaluate_match = |captures: &regex::Captures<'_>| self.get_context(&captures[1]);
        let expanded = expression.replace_all(text.as_str().unwrap(), evaluate_match).into_owned();
        assert!(!expanded.contains("${{"), "cannot evaluate {text}");
        expanded
    }

    pub fn run_steps(&self, steps: &[Value], workspace: &Path) -> JobResult {
        let mut job = JobResult::default();
        for step in steps {
            let runs_after_failure =
                step["if"].as_str().is_some_and(|condition| condition.contains("!cancelled()"));
            if job.has_failed && !runs_after_failure {
                continue;
            }
            if step.get("if").is_some_and(|condition| self.expand_expressions(condition).is_empty()) {
                continue;
            }
            match step["uses"].as_str() {
                Some(action) => self.simulate_action(
                    action.split('@').next().unwrap(),
                    &step["with"],
                    workspace,
                    &mut job,
                ),
                None => self.run_script(step, workspace, &mut job),
            }
        }
        job
    }

    /// Returns a shell with the environment variables that GitHub sets for every step.
    fn build_shell(&self, workspace: &Path) -> Command {
        let added_paths =
            fs::read_to_string(self.get_path("temp/paths")).unwrap_or_default().replace('\n', ":");
        let now = self.river.now.get();
        let mut shell = Command::new("bash");
        shell
            .current_dir(workspace)
            .env_clear()
            .envs(self.mock_options.borrow().iter())
            .env("PATH", format!("{added_paths}{MOCK_GH_DIRECTORY}:{}", std::env::var("PATH").unwrap()))
            .env("MOCK_ROOT", self.get_path(""))
            .env("NOW", jiff::Timestamp::from_second(now).unwrap().to_string())
            .env("GIT_COMMITTER_DATE", format!("{now} +0000"))
            .env("CI", "true")
            .env("RUNNER_TEMP", self.get_path("temp"))
            .env("GITHUB_EVENT_PATH", self.get_path("temp/event"))
            .env("GITHUB_OUTPUT", self.get_path("temp/outputs"))
            .env("GITHUB_PATH", self.get_path("temp/paths"));
        for name in ["ref", "ref_name", "repository"] {
            shell.env(format!("GITHUB_{}", name.to_uppercase()), self.get_context(&format!("github.{name}")));
        }
        shell
    }

    fn run_script(&self, step: &Value, workspace: &Path, job: &mut JobResult) {
        let outputs_path = self.get_path("temp/outputs");
        fs::write(&outputs_path, "").unwrap();
        let mut shell = self.build_shell(workspace);
        // GitHub logs a step's variables, and masks only repository secrets and its own token.
        for (name, template) in step["env"].as_object().into_iter().flatten() {
            let value = self.expand_expressions(template);
            let is_masked =
                ["secrets.", "github.token"].iter().any(|source| template.as_str().unwrap().contains(source));
            job.log += &format!("{name}: {}\n", if is_masked { "***" } else { &value });
            shell.env(name, value);
        }
        let script = step["run"].as_str().unwrap();
        assert!(!script.contains("${{"), "an expression in a script allows code injection");
        let output = shell.args(["-e", "-c", script]).output().unwrap();
        job.has_failed |= !output.status.success();
        job.log += &String::from_utf8_lossy(&[output.stdout, output.stderr].concat());
        for line in fs::read_to_string(outputs_path).unwrap().lines() {
            let (name, value) = line.split_once('=').unwrap();
            self.set_context(&format!("steps.{}.outputs.{name}", step["id"].as_str().unwrap()), value);
        }
    }

    fn simulate_action(&self, action: &str, inputs: &Value, workspace: &Path, job: &mut JobResult) {
        let get_input = |name: &str| self.expand_expressions(&inputs[name]);
        let copy_paths = |source: &Path, destination: &Path| {
            fs::create_dir_all(destination).unwrap();
            for path in get_input("path").lines().filter(|path| source.join(path).exists()) {
                run_program(source, &["cp", "-a", path, destination.to_str().unwrap()]);
            }
        };
        match action {
            "actions/checkout" => {
                run_program(workspace, &["git", "clone", "../origin", "."]);
            }
            // A cache action that fails does not fail the job.
            _ if self.mock_options.borrow().get("BROKEN_ACTION") == Some(&action) => {}
            "actions/cache/save" => copy_paths(workspace, &self.get_path("caches").join(get_input("key"))),
            "actions/cache/restore" => {
                let prefix = get_input("restore-keys");
                if let Some(key) =
                    list_directory(&self.get_path("caches")).iter().rfind(|key| key.starts_with(&prefix))
                {
                    copy_paths(&self.get_path("caches").join(key), workspace);
                }
            }
            "actions/upload-artifact" => {
                fs::copy(get_input("path"), self.get_path(&get_input("name"))).unwrap();
            }
            "actions/deploy-pages" => {
                let script = r#"rm -rf pages && mkdir pages && tar -C pages -xf "$0" && rm "$0""#;
                run_program(&self.get_path(""), &["sh", "-c", script, &get_input("artifact_name")]);
                job.has_deployed = true;
            }
            other => panic!("the action {other} has no mock"),
        }
    }
}
