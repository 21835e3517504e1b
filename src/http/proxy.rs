//! An HTTP proxy that carries all traffic of the rendering browser, so that the guard applies to it.

use std::io;
use std::net::IpAddr;

use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::{TcpListener, TcpStream};
use tokio::task::JoinSet;
use tracing::{Instrument, debug};
use url::{Position, Url};

use super::guard::{self, AddressFilter};
use super::log::format_host;
use crate::domain::feed_state::NetworkPolicy;

const MAX_REQUEST_HEAD_BYTES: u64 = 64 << 10;

#[derive(Clone, Copy)]
pub struct ProxyPolicy {
    pub is_public: AddressFilter,
    pub network_policy: NetworkPolicy,
    /// Set for a page on a loopback host. Neither it nor the browser's own services may reach another host.
    pub is_loopback_only: bool,
}

impl ProxyPolicy {
    fn allows_address(self, address: IpAddr) -> bool {
        self.network_policy == NetworkPolicy::AnyAddress || (self.is_public)(address)
    }
}

struct ProxyRequest {
    method: String,
    url: Url,
    header_lines: Vec<String>,
}

impl ProxyRequest {
    async fn read_head(browser: &mut BufReader<TcpStream>) -> io::Result<Self> {
        let mut lines = browser.take(MAX_REQUEST_HEAD_BYTES).lines();
        let request_line = lines.next_line().await?.unwrap_or_default();
        let mut words = request_line.split(' ');
        let method = words.next().unwrap_or_default().to_owned();
        let target = words.next().unwrap_or_default();
        // The target of CONNECT is `host:port`.
        let url =
            if method == "CONNECT" { Url::parse(&format!("https://{target}")) } else { Url::parse(target) };
        let url = url.map_err(io::Error::other)?;

        let mut header_lines = Vec::new();
        while let Some(line) = lines.next_line().await?
            && !line.is_empty()
        {
            header_lines.push(line);
        }
        Ok(Self { method, url, header_lines })
    }

    /// Returns the request head for the origin server. It disables keep-alive, because the next request on the
    /// browser's connection could be for another host.
    fn format_forwarded_head(&self) -> String {
        let mut head = format!("{} {} HTTP/1.1\r\n", self.method, &self.url[Position::BeforePath..]);
        for line in &self.header_lines {
            let lowercase_line = line.to_ascii_lowercase();
            if !lowercase_line.starts_with("proxy-") && !lowercase_line.starts_with("connection:") {
                head.push_str(line);
                head.push_str("\r\n");
            }
        }
        head + "Connection: close\r\n\r\n"
    }
}

/// Relays connections until accepting one fails. Dropping the future closes all of them.
pub async fn run_proxy(listener: TcpListener, policy: ProxyPolicy) -> io::Error {
    let mut connections = JoinSet::new();
    loop {
        match listener.accept().await {
            Ok((browser, _)) => connections.spawn(relay_connection(browser, policy).in_current_span()),
            Err(error) => return error,
        };
    }
}

/// Closes the connection if `policy` forbids its target, which the page sees as a network error.
async fn relay_connection(browser: TcpStream, policy: ProxyPolicy) -> io::Result<()> {
    let mut browser = BufReader::new(browser);
    let request = ProxyRequest::read_head(&mut browser).await?;
    if policy.is_loopback_only && !guard::is_loopback_url(&request.url) {
        debug!(
            host = format_host(&request.url).as_str(),
            "browser request refused: the page is on a loopback host"
        );
        return Ok(());
    }
    debug!(host = format_host(&request.url).as_str(), "browser request received");
    let mut server = connect_to_server(&request.url, policy).await?;
    if request.method == "CONNECT" {
        browser.write_all(b"HTTP/1.1 200 Connected\r\n\r\n").await?;
    } else {
        server.write_all(request.format_forwarded_head().as_bytes()).await?;
    }
    tokio::io::copy_bidirectional(&mut browser, &mut server).await?;
    Ok(())
}

async fn connect_to_server(url: &Url, policy: ProxyPolicy) -> io::Result<TcpStream> {
    let host = url.host_str().unwrap_or_default().trim_matches(['[', ']']);
    let port = url.port_or_known_default().unwrap_or(0);
    let addresses = guard::resolve_allowed_addresses(host, port, |address| policy.allows_address(address))
        .await
        .map_err(io::Error::other)?;
    TcpStream::connect(addresses.as_slice()).await
}
