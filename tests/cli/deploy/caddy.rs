//! The Caddyfile that `init --systemd` writes, run in Caddy as a reverse proxy for `riverlet serve`.

use std::io::{Read, Write};
use std::os::unix::net::UnixStream;
use std::process::Command;

use super::{list_directory, run_program};
use crate::support::{ChildGuard, River, ServeProcess, make_posts, require_program};

const CACHE_IMMUTABLE: &str = "private, max-age=31536000, immutable";
const CACHE_REVALIDATE: &str = "no-cache";
const SYNC_HEADER: &str = "x-riverlet-sync";
const SECURITY_HEADERS: [(&str, &str); 3] = [
    ("Referrer-Policy", "no-referrer"),
    ("X-Content-Type-Options", "nosniff"),
    ("X-Frame-Options", "SAMEORIGIN"),
];

struct CaddyDeployment {
    river: River,
    _serve: ServeProcess,
    _caddy: ChildGuard,
}

struct RawResponse {
    text: String,
}

impl RawResponse {
    fn get_status(&self) -> &str {
        &self.text[9..12]
    }

    fn get_header(&self, name: &str) -> Option<&str> {
        let mut fields =
            self.text.lines().take_while(|line| !line.is_empty()).filter_map(|line| line.split_once(": "));
        fields.find(|(field_name, _)| field_name.eq_ignore_ascii_case(name)).map(|(_, value)| value)
    }

    /// Asserts the status, the `Cache-Control` header and the security headers.
    #[track_caller]
    fn check_headers(&self, status: &str, cache_control: &str) {
        assert_eq!(
            (self.get_status(), self.get_header("cache-control")),
            (status, Some(cache_control)),
            "{}",
            self.text
        );
        for (name, value) in SECURITY_HEADERS {
            assert_eq!(self.get_header(name), Some(value), "{}", self.text);
        }
    }
}

impl CaddyDeployment {
    /// Caddy listens on a Unix socket, so that tests cannot conflict over a port. Its admin endpoint is disabled.
    fn new(access: &str, path: &str) -> Self {
        let site = format!("[site]\naccess = '{access}'\nurl = 'http://127.0.0.1:8080{path}'");
        let river = River::with_blog(&make_posts(1..=1), "mirror = true", &site);
        river.run_command(&["init", "--systemd"]);
        let serve = ServeProcess::new(&river);
        let port = serve.url.port().unwrap();
        assert!(river.read_file("deploy/riverlet-serve.service").contains("serve --port 8788"));
        river.replace_in_file("deploy/Caddyfile", ":8788", &format!(":{port}"));
        river.replace_in_file(
            "deploy/Caddyfile",
            "bind 127.0.0.1",
            &format!("bind unix/{}", river.get_path("socket").display()),
        );
        river.write_file("Caddyfile", "{\n\tadmin off\n\tauto_https off\n\tservers {\n\t\tprotocols h1\n\t}\n}\n\nimport deploy/Caddyfile\n");

        let mut caddy = Command::new(require_program("caddy"));
        caddy
            .args(["run", "--config", "Caddyfile"])
            .current_dir(river.get_path(""))
            .env_clear()
            .env("HOME", river.get_path(""));
        let mut caddy = ChildGuard {
            process: caddy.stderr(std::fs::File::create(river.get_path("log")).unwrap()).spawn().unwrap(),
        };
        while !river.read_file("log").contains("serving initial configuration") {
            assert!(caddy.process.try_wait().unwrap().is_none(), "{}", river.read_file("log"));
            std::thread::sleep(std::time::Duration::from_millis(20));
        }
        Self { river, _serve: serve, _caddy: caddy }
    }

    fn send_request(&self, line: &str, headers: &str, body: &str) -> RawResponse {
        let mut stream = UnixStream::connect(self.river.get_path("socket")).unwrap();
        let length = body.len();
        write!(
            stream,
            "{line} HTTP/1.0\r\nhost: 127.0.0.1:8080\r\n{headers}content-length: {length}\r\n\r\n{body}"
        )
        .unwrap();
        let mut response = Vec::new();
        stream.read_to_end(&mut response).unwrap();
        RawResponse { text: String::from_utf8_lossy(&response).into_owned() }
    }

    fn send_get(&self, path: &str) -> RawResponse {
        self.send_request(&format!("GET {path}"), "", "")
    }

    /// `root` is the URL path of `site/`, and `home` is the path of the front page relative to it.
    fn check_site(&self, root: &str, home: &str) {
        let get_first_entry = |directory: &str| {
            format!("{directory}/{}", list_directory(&self.river.get_path(&format!("site/{directory}")))[0])
        };
        self.send_get(&format!("{root}{home}")).check_headers("200", CACHE_REVALIDATE);
        self.send_get(&format!("{root}{}/blog.atom", get_first_entry("feeds")))
            .check_headers("200", CACHE_REVALIDATE);
        self.send_get(&format!("{root}{}", get_first_entry(&format!("{home}data"))))
            .check_headers("200", CACHE_IMMUTABLE);

        let manifest = self.send_get(&format!("{root}{home}manifest.json"));
        manifest.check_headers("200", CACHE_REVALIDATE);
        assert_eq!(manifest.get_header(SYNC_HEADER), Some("1"));
        let if_none_match = format!("if-none-match: {}\r\n", manifest.get_header("etag").unwrap());
        self.send_request(&format!("GET {root}{home}manifest.json"), &if_none_match, "")
            .check_headers("304", CACHE_REVALIDATE);
        let compressed = self.send_request(&format!("GET {root}{home}"), "accept-encoding: gzip\r\n", "");
        assert_eq!(compressed.get_header("content-encoding"), Some("gzip"));

        assert!(["site/.riverlet", "site/_headers"].iter().all(|name| self.river.get_path(name).exists()));
        let home_paths = ["data/", "assets/", "data/0123.bin", "manage/"].map(|path| format!("{home}{path}"));
        let root_paths = [".riverlet", "%2eriverlet", "_headers", "../.env", "healthz"].map(str::to_owned);
        for path in home_paths.iter().chain(&root_paths) {
            let response = self.send_get(&format!("{root}{path}"));
            response.check_headers("404", CACHE_REVALIDATE);
            assert!(response.text.ends_with(&self.river.read_file("site/404.html")), "{}", response.text);
        }
        assert!(
            !self
                .send_get(&format!("{root}feeds/"))
                .text
                .contains(&get_first_entry("feeds")["feeds/".len()..])
        );
        assert_eq!(self.send_get(&format!("{root}{home}sync")).get_status(), "401");
    }
}

#[test]
#[ignore = "needs caddy"]
fn a_link_river_is_served_with_its_headers_and_syncs_through_caddy() {
    let deployment = CaddyDeployment::new("link", "/");
    let token = &deployment.river.get_path_token();
    assert!(
        !deployment.send_get("/").text.contains(token)
            && !deployment.river.read_file("deploy/Caddyfile").contains(token)
    );
    deployment.check_site("/", &format!("{token}/"));

    let send_sync_request = |method: &str, condition: &str, body: &str| {
        let headers = format!("authorization: Bearer {token}\r\n{condition}\r\n");
        deployment.send_request(&format!("{method} /{token}/sync?plain"), &headers, body)
    };
    let river_id = deployment.river.read_manifest()["river"].clone();
    let id = deployment.river.find_item_id("");
    let render_star_marks = |is_starred: bool| {
        let stars = serde_json::json!({ &id: [is_starred, "001803902400000-k3x9"] });
        serde_json::json!({ "format": "riverlet-marks", "version": 1, "river": river_id, "stars": stars })
            .to_string()
    };
    assert_eq!(send_sync_request("PUT", "if-none-match: *", &render_star_marks(false)).get_status(), "204");
    let condition = format!(
        "if-match: {}",
        send_sync_request("GET", "accept-encoding: gzip", "").get_header("etag").unwrap()
    );
    assert_eq!(send_sync_request("PUT", &condition, &render_star_marks(true)).get_status(), "204");
    assert_eq!(send_sync_request("PUT", &condition, &render_star_marks(false)).get_status(), "412");
    deployment.river.run_scheduled();
    assert_eq!(deployment.river.query_titles("is:starred"), ["Post 1"]);
}

#[test]
#[ignore = "needs caddy"]
fn an_encrypted_river_is_served_under_the_path_of_its_url() {
    let deployment = CaddyDeployment::new("encrypted", "/news/");
    deployment.check_site("/news/", "");
    deployment.send_get("/manifest.json").check_headers("404", CACHE_REVALIDATE);
    assert_eq!(deployment.send_get("/news").get_header("location"), Some("/news/"));
}

#[test]
#[ignore = "needs caddy"]
fn the_caddyfile_for_a_public_host_is_valid_and_enables_https() {
    let river = River::new("[site]\nurl = 'https://river.test/'");
    river.run_command(&["init", "--systemd"]);
    let adapted = run_program(&river.get_path("deploy"), &["caddy", "adapt"]);
    for message in [r#""listen":[":443"]"#, r#""host":["river.test"]"#, "Strict-Transport-Security"] {
        assert!(adapted.contains(message), "{adapted}");
    }
    assert!(!adapted.contains("not formatted"), "{adapted}");
}
