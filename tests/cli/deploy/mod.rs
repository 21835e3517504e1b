//! The deployment files that `init` writes, executed as far as is possible on loopback.

mod caddy;
#[cfg(target_os = "linux")]
mod github;
mod init;
mod packaging;
mod systemd;

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::Command;

/// Runs `command_line` in `directory`, asserts that it succeeds, and returns its stdout followed by its stderr.
#[track_caller]
fn run_program(directory: &Path, command_line: &[&str]) -> String {
    let output = Command::new(command_line[0])
        .args(&command_line[1..])
        .current_dir(directory)
        .output()
        .unwrap_or_else(|error| panic!("cannot run {}: {error}", command_line[0]));
    let text = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    assert!(output.status.success(), "{command_line:?}: {text}");
    text
}

/// Writes an executable shell script. A child process does the writing: a descriptor of this process could be
/// inherited by another test's fork, and executing the script would then fail with ETXTBSY.
fn write_script(path: &Path, script: &str) {
    let directory = path.parent().unwrap();
    fs::create_dir_all(directory).unwrap();
    run_program(
        directory,
        &["sh", "-c", r#"printf '#!/bin/sh\n%s\n' "$1" > "$0""#, path.to_str().unwrap(), script],
    );
    fs::set_permissions(path, fs::Permissions::from_mode(0o755)).unwrap();
}

/// Returns the sorted names of the entries in `directory`.
fn list_directory(directory: &Path) -> Vec<String> {
    let entries = fs::read_dir(directory).unwrap();
    let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}
