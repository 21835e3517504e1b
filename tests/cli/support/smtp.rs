//! An SMTP server on loopback that supports TLS and AUTH PLAIN, and records its messages.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, Mutex};

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use rustls::pki_types::PrivatePkcs8KeyDer;

const GREETING: &[u8] = b"220 test ESMTP\r\n";

#[derive(Clone, Copy, PartialEq)]
pub enum TlsMode {
    Disabled,
    StartTls,
    Implicit,
}

#[derive(Clone, Copy, PartialEq)]
enum Transport {
    Plaintext,
    Tls,
}

#[derive(PartialEq)]
enum SessionEnd {
    Quit,
    StartTls,
}

#[derive(Debug)]
pub struct Mail {
    pub raw: String,
    pub id: String,
    pub subject: String,
    pub text: String,
    pub html: String,
    /// `user:password`, if the client authenticated.
    pub credentials: Option<String>,
    pub was_encrypted: bool,
}

impl Mail {
    fn parse(raw: &str, credentials: Option<String>, transport: Transport) -> Self {
        let message = mail_parser::MessageParser::default().parse(raw).unwrap();
        Self {
            raw: raw.to_owned(),
            id: message.message_id().unwrap().to_owned(),
            subject: message.subject().unwrap().to_owned(),
            text: message.body_text(0).unwrap().into_owned(),
            html: message.body_html(0).unwrap().into_owned(),
            credentials,
            was_encrypted: transport == Transport::Tls,
        }
    }
}

#[derive(Clone)]
pub struct SmtpServer {
    pub port: u16,
    pub certificate_pem: String,
    tls_mode: TlsMode,
    tls_config: Arc<rustls::ServerConfig>,
    is_rejecting: Arc<AtomicBool>,
    messages: Arc<Mutex<Vec<Mail>>>,
}

impl SmtpServer {
    /// Starts a server without TLS.
    pub fn new() -> Self {
        Self::with_tls(TlsMode::Disabled)
    }

    /// Starts a server with a self-signed certificate for 127.0.0.1.
    pub fn with_tls(tls_mode: TlsMode) -> Self {
        let certified_key = rcgen::generate_simple_self_signed(["127.0.0.1".to_owned()]).unwrap();
        let private_key = PrivatePkcs8KeyDer::from(certified_key.signing_key.serialize_der());
        let tls_config =
            rustls::ServerConfig::builder_with_provider(rustls::crypto::aws_lc_rs::default_provider().into())
                .with_safe_default_protocol_versions()
                .unwrap()
                .with_no_client_auth()
                .with_single_cert(vec![certified_key.cert.der().clone()], private_key.into())
                .unwrap();
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let server = Self {
            port: listener.local_addr().unwrap().port(),
            certificate_pem: certified_key.cert.pem(),
            tls_mode,
            tls_config: tls_config.into(),
            is_rejecting: Arc::default(),
            messages: Arc::default(),
        };
        let acceptor = server.clone();
        std::thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                // A client that does not trust the certificate aborts the connection.
                drop(acceptor.handle_connection(stream));
            }
        });
        server
    }

    /// Returns a `[mail]` table that sends to this server without TLS.
    pub fn format_settings(&self) -> String {
        format!(
            "[mail]\nsmtp = 'smtp://127.0.0.1:{}'\nfrom = 'river@me.test'\nto = 'me@me.test'\n",
            self.port
        )
    }

    /// Responds to later messages with a temporary failure. They are still recorded.
    pub fn reject_messages(&self) {
        self.is_rejecting.store(true, SeqCst);
    }

    pub fn accept_messages(&self) {
        self.is_rejecting.store(false, SeqCst);
    }

    /// Returns the recorded messages and clears the record.
    pub fn take_messages(&self) -> Vec<Mail> {
        std::mem::take(&mut self.messages.lock().unwrap())
    }

    /// Like [`Self::take_messages`], and asserts that there is exactly one.
    #[track_caller]
    pub fn take_single_message(&self) -> Mail {
        let mut messages = self.take_messages();
        assert_eq!(messages.len(), 1, "{messages:?}");
        messages.remove(0)
    }

    fn handle_connection(&self, mut stream: TcpStream) -> io::Result<()> {
        if self.tls_mode != TlsMode::Implicit {
            stream.write_all(GREETING)?;
            if self.run_session(&mut stream, Transport::Plaintext)? == SessionEnd::Quit {
                return Ok(());
            }
        }
        let connection = rustls::ServerConnection::new(self.tls_config.clone()).unwrap();
        let mut stream = rustls::StreamOwned::new(connection, stream);
        if self.tls_mode == TlsMode::Implicit {
            stream.write_all(GREETING)?;
        }
        self.run_session(&mut stream, Transport::Tls)?;
        Ok(())
    }

    fn run_session(&self, stream: impl Read + Write, transport: Transport) -> io::Result<SessionEnd> {
        let offers_starttls = self.tls_mode == TlsMode::StartTls && transport == Transport::Plaintext;
        let mut reader = BufReader::new(stream);
        let mut credentials = None;
        loop {
            let mut line = String::new();
            reader.read_line(&mut line)?;
            let reply = match line.split_whitespace().next().unwrap_or("QUIT") {
                "EHLO" if offers_starttls => "250-test\r\n250 STARTTLS",
                "EHLO" => "250-test\r\n250 AUTH PLAIN",
                "STARTTLS" => {
                    reader.get_mut().write_all(b"220 Ready to start TLS\r\n")?;
                    return Ok(SessionEnd::StartTls);
                }
                "QUIT" => {
                    reader.get_mut().write_all(b"221 Closing connection\r\n")?;
                    return Ok(SessionEnd::Quit);
                }
                "AUTH" => {
                    let decoded = STANDARD.decode(line.split_whitespace().last().unwrap()).unwrap();
                    credentials =
                        Some(String::from_utf8(decoded).unwrap().trim_start_matches('\0').replace('\0', ":"));
                    "235 Authenticated"
                }
                "DATA" => {
                    reader.get_mut().write_all(b"354 Start mail input\r\n")?;
                    let mail = Mail::parse(&read_message_data(&mut reader), credentials.clone(), transport);
                    self.messages.lock().unwrap().push(mail);
                    if self.is_rejecting.load(SeqCst) { "451 Temporary failure" } else { "250 OK" }
                }
                _ => "250 OK",
            };
            reader.get_mut().write_all(format!("{reply}\r\n").as_bytes())?;
        }
    }
}

/// Reads up to the terminating dot, and removes dot stuffing.
fn read_message_data(reader: impl BufRead) -> String {
    let lines = reader.lines().map_while(Result::ok).take_while(|line| line != ".");
    lines.map(|line| format!("{}\r\n", line.strip_prefix('.').unwrap_or(&line))).collect()
}
