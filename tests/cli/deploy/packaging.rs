//! Shell completions, man pages, and linting of the workflows and scripts.

use std::path::Path;

use super::run_program;
use crate::support::River;

#[test]
#[ignore = "needs actionlint"]
fn the_workflows_pass_actionlint() {
    let river = River::new("");
    river.run_command(&["init", "--github"]);
    let workflow = river.get_path(".github/workflows/riverlet.yml");
    run_program(
        Path::new(env!("CARGO_MANIFEST_DIR")),
        &[
            "actionlint",
            workflow.to_str().unwrap(),
            ".github/workflows/ci.yml",
            ".github/workflows/release.yml",
        ],
    );
}

#[test]
#[ignore = "needs shellcheck"]
fn the_scripts_pass_shellcheck() {
    let river = River::new("");
    river.run_command(&["init", "--systemd"]);
    run_program(&river.get_path("deploy"), &["shellcheck", "backup", "copy-backup"]);
    run_program(
        Path::new(env!("CARGO_MANIFEST_DIR")),
        &["shellcheck", "scripts/test", "tests/cli/deploy/github/gh"],
    );
}

#[test]
fn bash_completes_commands_and_options_and_each_command_has_a_man_page() {
    let river = River::without_config();
    river.write_file("completions", &river.run_command(&["completions", "bash"]).stdout);
    let complete_words = |typed_words: &str| {
        let invocation = r#"COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); _riverlet riverlet "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}""#;
        let script = format!(
            ". ./completions; COMP_WORDS=(riverlet {typed_words}); {invocation}; echo ${{COMPREPLY[@]}}"
        );
        run_program(&river.get_path(""), &["bash", "-c", &script])
    };
    assert_eq!([complete_words("rest"), complete_words("init --sy")], ["restore\n", "--systemd\n"]);
    river.expect_failure(&["completions", "cmd"], 2, &["zsh"]);

    let page = river.run_command(&["man"]).stdout;
    assert!(page.contains(".TH riverlet 1") && page.contains(r"riverlet\-init(1)"), "{page}");
    river.run_command(&["man", "man1"]);
    assert!(river.read_file("man1/riverlet-rules-apply.1").contains(r"\-\-yes"));
}
