//! Rivers in temporary directories, and the loopback servers that they connect to.

mod cipher;
mod content;
mod database;
mod gzip;
mod http;
mod inputs;
mod json;
mod post;
mod river;
mod serve;
mod site;
mod smtp;

pub use cipher::{Cipher, decode_key, get_link_key};
pub use content::{COMPLETIONS_PATH, make_app_shell, make_article_page, make_completion, make_png};
pub use gzip::{compress_gzip, decompress_gzip};
pub use http::{Request, Response, Server};
pub use inputs::{get_env_number, read_corpus_cases, require_chromium, require_corpus, require_program};
pub use json::{get_strings, iter_array};
pub use post::{Post, format_http_date, generate_text, make_post, make_posts, render_rss};
pub use river::{DAY, HOUR, River, START, peek_document};
pub use serve::{ChildGuard, ServeProcess};
pub use site::{contains_text, read_site_titles};
pub use smtp::{SmtpServer, TlsMode};
