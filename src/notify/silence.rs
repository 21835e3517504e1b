//! Parts of the instructions for silencing a rule or feed: shell arguments, and the river's URL on GitHub.

use std::env;
use std::path::Path;

use shlex::{QuoteError, Quoter};
use url::Url;

use crate::util::process::capture_output;

/// Returns `argument` quoted for a shell. One that starts with `-` is preceded by `--`, so that Riverlet does
/// not parse it as an option.
pub fn quote_argument(argument: &str) -> Result<String, QuoteError> {
    // No shell can pass a NUL, but a rule name that has one must not block the channel's other alerts.
    let quoted = Quoter::new().allow_nul(true).quote(argument)?;
    Ok(if argument.starts_with('-') { format!("-- {quoted}") } else { quoted.into_owned() })
}

/// Returns the URL of `directory` on GitHub, with a trailing slash, or `None` if its repository is not there.
pub fn find_github_directory_url(directory: &Path) -> Option<String> {
    let repository = env::var("GITHUB_REPOSITORY").ok().or_else(|| find_origin_repository(directory))?;
    let path_prefix = capture_output(directory, "git", &["rev-parse", "--show-prefix"]).unwrap_or_default();
    let url = Url::parse(&format!("https://github.com/{repository}/blob/HEAD/{path_prefix}")).ok()?;
    Some(url.into())
}

/// Returns `OWNER/NAME` if the remote `origin` is on GitHub.
fn find_origin_repository(directory: &Path) -> Option<String> {
    let remote_url = capture_output(directory, "git", &["config", "--get", "remote.origin.url"]).ok()?;
    let (_, path) = remote_url.split_once("github.com")?;
    Some(path.trim_matches([':', '/']).trim_end_matches(".git").to_owned())
}

#[cfg(all(test, unix))]
mod tests {
    use std::process::Command;

    use super::quote_argument;

    /// Returns the arguments that `sh` parses from `command_line`.
    fn parse_with_shell(command_line: &str) -> Vec<String> {
        let output =
            Command::new("sh").arg("-c").arg(format!(r"printf '%s\0' {command_line}")).output().unwrap();
        String::from_utf8(output.stdout).unwrap().split_terminator('\0').map(str::to_owned).collect()
    }

    #[test]
    fn a_shell_parses_the_original_argument() {
        for name in [
            "plain",
            "rare bird",
            "it's",
            "it's new!",
            "$HOME `pwd`",
            r#"a\"b"#,
            "^a^b",
            "*",
            "~",
            "café",
            "",
        ] {
            assert_eq!(parse_with_shell(&quote_argument(name).unwrap()), [name]);
        }
    }

    #[test]
    fn a_leading_hyphen_follows_the_end_of_options() {
        assert_eq!(parse_with_shell(&quote_argument("-a b").unwrap()), ["--", "-a b"]);
    }

    /// An interactive shell expands `!` inside double quotes.
    #[test]
    fn an_exclamation_mark_is_in_single_quotes() {
        assert_eq!(quote_argument("it's!new").unwrap(), r#""it's"'!new'"#);
    }
}
