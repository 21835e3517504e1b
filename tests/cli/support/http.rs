//! An HTTP server on loopback that has programmable responses and records its requests.

use std::collections::HashMap;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use super::post::{Post, render_rss};

#[derive(Clone, Debug)]
pub struct Request {
    /// Includes the query.
    pub path: String,
    pub body: String,
    pub received_at: Instant,
    headers: HashMap<String, String>,
}

impl Request {
    /// `name` must be in lower case.
    pub fn get_header(&self, name: &str) -> Option<&str> {
        self.headers.get(name).map(String::as_str)
    }

    pub fn parse_json(&self) -> serde_json::Value {
        serde_json::from_str(&self.body).unwrap()
    }

    /// Returns `None` if the connection closes before the request line, or on an I/O error.
    fn read_from(stream: &TcpStream) -> Option<Self> {
        let mut reader = BufReader::new(stream);
        let mut lines = reader.by_ref().lines().map_while(Result::ok).take_while(|line| !line.is_empty());
        let path = lines.next()?.split(' ').nth(1)?.to_owned();
        let mut headers = HashMap::new();
        for line in lines {
            if let Some((name, value)) = line.split_once(": ") {
                headers.insert(name.to_lowercase(), value.to_owned());
            }
        }
        let content_length = headers.get("content-length").map_or(0, |length| length.parse().unwrap());
        let mut body = String::new();
        reader.take(content_length).read_to_string(&mut body).ok()?;
        Some(Self { path, body, received_at: Instant::now(), headers })
    }
}

#[derive(Clone, Copy)]
struct Repetition {
    count: usize,
    delay: Duration,
}

#[derive(Clone, Default)]
pub struct Response {
    status: u16,
    header_lines: String,
    body: Vec<u8>,
    repetition: Option<Repetition>,
}

impl Response {
    pub fn with_status(status: u16) -> Self {
        Self { status, ..Self::default() }
    }

    /// Returns a 200 response.
    pub fn with_body(body: impl Into<Vec<u8>>) -> Self {
        Self { body: body.into(), ..Self::with_status(200) }
    }

    /// Returns a 200 response with an RSS document.
    pub fn with_feed(posts: &[Post]) -> Self {
        Self::with_body(render_rss(posts))
    }

    pub fn with_header(mut self, name: &str, value: impl std::fmt::Display) -> Self {
        self.header_lines += &format!("{name}: {value}\r\n");
        self
    }

    /// Sends the body `count` times, with `delay` after each and without `Content-Length`.
    pub fn repeat_body(self, count: usize, delay: Duration) -> Self {
        Self { repetition: Some(Repetition { count, delay }), ..self }
    }

    fn write_to(mut self, mut stream: &TcpStream) -> io::Result<()> {
        if self.repetition.is_none() {
            self.header_lines += &format!("content-length: {}\r\n", self.body.len());
        }
        let head = format!("HTTP/1.1 {} Test\r\nconnection: close\r\n{}\r\n", self.status, self.header_lines);
        stream.write_all(head.as_bytes())?;
        let repetition = self.repetition.unwrap_or(Repetition { count: 1, delay: Duration::ZERO });
        for _ in 0..repetition.count {
            stream.write_all(&self.body)?;
            std::thread::sleep(repetition.delay);
        }
        Ok(())
    }
}

type Handler = Arc<dyn Fn(&Request) -> Response + Send + Sync>;

#[derive(Default)]
struct ServerState {
    handlers: HashMap<String, Handler>,
    requests: Vec<Request>,
    is_stopped: bool,
}

/// A handle to a server, which runs until [`Server::stop_listening`] or the end of the process.
#[derive(Clone)]
pub struct Server {
    pub address: SocketAddr,
    state: Arc<Mutex<ServerState>>,
}

impl Server {
    /// Listens on a free port of 127.0.0.1.
    pub fn new() -> Self {
        Self::listen_on("127.0.0.1:0").unwrap()
    }

    pub fn listen_on(address: &str) -> io::Result<Self> {
        let listener = TcpListener::bind(address)?;
        let server = Self { address: listener.local_addr()?, state: Arc::default() };
        let acceptor = server.clone();
        std::thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                if acceptor.state.lock().unwrap().is_stopped {
                    break;
                }
                let server = acceptor.clone();
                std::thread::spawn(move || server.handle_connection(&stream));
            }
        });
        Ok(server)
    }

    /// Makes the listening thread release the port.
    pub fn stop_listening(&self) {
        self.state.lock().unwrap().is_stopped = true;
        // The connection unblocks `accept`. It fails only if the listener is already closed.
        drop(TcpStream::connect(self.address));
    }

    pub fn get_url(&self, path: &str) -> String {
        format!("http://{}{path}", self.address)
    }

    /// `path` is matched without the query. A path that has no handler gets a 404.
    pub fn set_handler(&self, path: &str, handler: impl Fn(&Request) -> Response + Send + Sync + 'static) {
        self.state.lock().unwrap().handlers.insert(path.to_owned(), Arc::new(handler));
    }

    pub fn set_response(&self, path: &str, response: Response) {
        self.set_handler(path, move |_| response.clone());
    }

    pub fn publish_feed(&self, path: &str, posts: &[Post]) {
        self.set_response(path, Response::with_feed(posts));
    }

    /// Returns the recorded requests and clears the record.
    pub fn take_requests(&self) -> Vec<Request> {
        std::mem::take(&mut self.state.lock().unwrap().requests)
    }

    /// Returns the paths of the recorded requests and clears the record.
    pub fn take_paths(&self) -> Vec<String> {
        self.take_requests().into_iter().map(|request| request.path).collect()
    }

    pub fn clear_requests(&self) {
        self.take_requests();
    }

    pub fn has_requests(&self) -> bool {
        !self.state.lock().unwrap().requests.is_empty()
    }

    fn handle_connection(&self, stream: &TcpStream) {
        let Some(request) = Request::read_from(stream) else { return };
        let handler = {
            let mut state = self.state.lock().unwrap();
            state.requests.push(request.clone());
            state.handlers.get(request.path.split('?').next().unwrap()).cloned()
        };
        let response = handler.map_or(Response::with_status(404), |handler| handler(&request));
        // The client may disconnect early, as it does on a timeout or an oversized body.
        drop(response.write_to(stream));
    }
}
