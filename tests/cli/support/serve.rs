//! A running `riverlet serve`, and a raw HTTP client for it.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Stdio};

use super::River;

/// Kills the child process when dropped.
pub struct ChildGuard {
    pub process: Child,
}

impl Drop for ChildGuard {
    fn drop(&mut self) {
        self.process.kill().unwrap();
        self.process.wait().unwrap();
    }
}

pub struct ServeProcess {
    /// The URL of the front page.
    pub url: url::Url,
    _child: ChildGuard,
}

impl ServeProcess {
    /// Starts the server on a free port and waits until it has printed its URL.
    pub fn new(river: &River) -> Self {
        let mut command = river.build_command(&["-q", "serve", "--port", "0"]);
        let mut child = ChildGuard { process: command.stdout(Stdio::piped()).spawn().unwrap() };
        let first_line =
            BufReader::new(child.process.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        Self { url: first_line.parse().unwrap(), _child: child }
    }

    /// Returns the raw response. `~/` in `method_and_path` stands for the path of the front page, and each of
    /// `headers` ends in CRLF.
    pub fn send_request(&self, method_and_path: &str, headers: &str, body: &str) -> String {
        String::from_utf8(self.exchange_bytes(method_and_path, headers, body)).unwrap()
    }

    /// Returns the body at `path`, which is relative to the front page. Panics unless the status is 200.
    pub fn download_file(&self, path: &str) -> Vec<u8> {
        let response = self.exchange_bytes(&format!("GET {}", self.url.join(path).unwrap().path()), "", "");
        assert!(response.starts_with(b"HTTP/1.0 200"), "{path}: {}", String::from_utf8_lossy(&response));
        let head_length = memchr::memmem::find(&response, b"\r\n\r\n").unwrap() + 4;
        response[head_length..].to_vec()
    }

    fn exchange_bytes(&self, method_and_path: &str, headers: &str, body: &str) -> Vec<u8> {
        let mut stream = TcpStream::connect(("127.0.0.1", self.url.port().unwrap())).unwrap();
        let request = format!(
            "{} HTTP/1.0\r\n{headers}content-type: application/json\r\ncontent-length: {}\r\n\r\n{body}",
            method_and_path.replace("~/", self.url.path()),
            body.len()
        );
        stream.write_all(request.as_bytes()).unwrap();
        let mut response = Vec::new();
        stream.read_to_end(&mut response).unwrap();
        response
    }
}
