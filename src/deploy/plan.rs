//! Files that are generated from templates, and when they may replace existing ones.

use std::path::Path;
use std::{fs, io};

use anyhow::{Context, Result, bail};

use crate::config::ConfigError;
use crate::util::atomic_file::get_parent_directory;

/// The files that a host needs, with warnings and instructions for the user.
#[derive(Default)]
pub struct DeploymentPlan {
    pub(super) files: Vec<GeneratedFile>,
    pub warnings: Vec<String>,
    /// Lines that tell the user how to finish the setup.
    pub instructions: Vec<&'static str>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum OverwritePolicy {
    Refuse,
    Replace,
}

pub(super) struct GeneratedFile {
    /// Relative to the river's directory.
    path: String,
    content: String,
    /// The user is expected to edit it, so it is written only if it does not exist.
    pub is_user_editable: bool,
}

impl GeneratedFile {
    /// Replaces each `@NAME@` of `template` with its value, in the order of `placeholders`. Tera is not used,
    /// because its braces conflict with those of workflows and Caddyfiles.
    pub fn from_template(path: impl Into<String>, template: &str, placeholders: &[(&str, &str)]) -> Self {
        let mut content = template.to_owned();
        for (name, value) in placeholders {
            content = content.replace(&format!("@{name}@"), value);
        }
        Self { path: path.into(), content, is_user_editable: false }
    }

    fn exists_in(&self, directory: &Path) -> bool {
        directory.join(&self.path).exists()
    }

    fn is_current_in(&self, directory: &Path) -> bool {
        if self.is_user_editable {
            return self.exists_in(directory);
        }
        fs::read(directory.join(&self.path)).is_ok_and(|content| content == self.content.as_bytes())
    }

    /// Writes the file, and makes a script executable.
    fn write_into(&self, directory: &Path) -> io::Result<()> {
        let path = directory.join(&self.path);
        fs::create_dir_all(get_parent_directory(&path))?;
        fs::write(&path, &self.content)?;
        #[cfg(unix)]
        if self.content.starts_with("#!") {
            use std::os::unix::fs::PermissionsExt;
            fs::set_permissions(&path, fs::Permissions::from_mode(0o755))?;
        }
        Ok(())
    }
}

impl DeploymentPlan {
    /// Writes the files that are missing or outdated, and returns their relative paths. If `policy` forbids
    /// replacing one of them, it fails and writes none.
    pub fn write_files(&self, directory: &Path, policy: OverwritePolicy) -> Result<Vec<&str>> {
        let outdated_files: Vec<&GeneratedFile> =
            self.files.iter().filter(|file| !file.is_current_in(directory)).collect();
        let conflicting_paths: Vec<&str> = outdated_files
            .iter()
            .filter(|file| file.exists_in(directory))
            .map(|file| file.path.as_str())
            .collect();
        if policy == OverwritePolicy::Refuse && !conflicting_paths.is_empty() {
            bail!(ConfigError::new(
                format!("this would overwrite {}", conflicting_paths.join(", ")),
                "add --force to replace the existing content, including your edits",
            ));
        }
        for file in &outdated_files {
            file.write_into(directory).with_context(|| format!("cannot write {}", file.path))?;
        }
        Ok(outdated_files.iter().map(|file| file.path.as_str()).collect())
    }
}
