//! Prevents the URLs that a public server supplies from reaching private networks.

use std::error::Error;
use std::net::{IpAddr, Ipv4Addr, SocketAddr};

use reqwest::dns::{Addrs, Name, Resolve, Resolving};
use tracing::debug;
use url::{Host, Url};

/// Returns true for a public IP address. It is [`is_public_address`], except in tests.
pub type AddressFilter = fn(IpAddr) -> bool;

#[derive(Debug, thiserror::Error)]
#[error("the URL leads to a private address, which is not allowed for a URL from a public site")]
pub struct PrivateAddressError;

/// Returns true if `address` is a globally routable unicast address.
pub fn is_public_address(address: IpAddr) -> bool {
    match address.to_canonical() {
        IpAddr::V4(address) => {
            // "This network", multicast and above; carrier-grade NAT; IETF protocols; benchmarking.
            let is_reserved = matches!(
                address.octets(),
                [0 | 224.., ..] | [100, 64..128, ..] | [192, 0, 0, _] | [198, 18..=19, ..]
            );
            !(is_reserved
                || address.is_private()
                || address.is_loopback()
                || address.is_link_local()
                || address.is_documentation())
        }
        IpAddr::V6(address) => match address.segments() {
            // NAT64 and 6to4 addresses embed an IPv4 address.
            [0x64, 0xFF9B, 0, 0, 0, 0, high, low] | [0x2002, high, low, ..] => {
                is_public_address(Ipv4Addr::from(u32::from(high) << 16 | u32::from(low)).into())
            }
            // Teredo and documentation.
            [0x2001, 0 | 0xDB8, ..] => false,
            [prefix, ..] => (0x2000..0x4000).contains(&prefix),
        },
    }
}

/// Filters the addresses that the client connects to, so DNS cannot change between the check and the connection.
pub struct PublicResolver {
    pub is_public: AddressFilter,
}

impl Resolve for PublicResolver {
    fn resolve(&self, name: Name) -> Resolving {
        let is_public = self.is_public;
        Box::pin(async move {
            let addresses = resolve_allowed_addresses(name.as_str(), 0, is_public).await?;
            Ok(Box::new(addresses.into_iter()) as Addrs)
        })
    }
}

/// Returns the addresses of `host` that satisfy `is_allowed`, or [`PrivateAddressError`] if there are none.
pub async fn resolve_allowed_addresses(
    host: &str,
    port: u16,
    is_allowed: impl Fn(IpAddr) -> bool,
) -> Result<Vec<SocketAddr>, Box<dyn Error + Send + Sync>> {
    let addresses: Vec<SocketAddr> =
        tokio::net::lookup_host((host, port)).await?.filter(|address| is_allowed(address.ip())).collect();
    if addresses.is_empty() {
        debug!(host, "request refused: the host has only private addresses");
        return Err(PrivateAddressError.into());
    }
    Ok(addresses)
}

/// Returns true if the host of `url` is an IP address that is not public.
pub fn has_private_ip_literal(url: &Url, is_public: AddressFilter) -> bool {
    match url.host() {
        Some(Host::Ipv4(address)) => !is_public(address.into()),
        Some(Host::Ipv6(address)) => !is_public(address.into()),
        Some(Host::Domain(_)) | None => false,
    }
}

/// Returns true if the host of `url` is `localhost` or a loopback address. It makes no DNS lookup.
pub fn is_loopback_url(url: &Url) -> bool {
    match url.host() {
        Some(Host::Domain(name)) => name == "localhost",
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        None => false,
    }
}

#[cfg(test)]
mod tests {
    use super::is_public_address;

    #[test]
    fn private_and_reserved_addresses_are_not_public() {
        let ipv4_addresses = "127.0.0.1 10.1.2.3 172.16.0.1 192.168.1.1 169.254.1.1 100.64.0.1 0.0.0.0 224.0.0.1 255.255.255.255";
        let ipv6_addresses =
            ":: ::1 fe80::1 fd00::1 ff02::1 ::ffff:10.0.0.1 ::10.0.0.1 64:ff9b::7f00:1 2002:c0a8:101::";
        for address in ipv4_addresses.split(' ').chain(ipv6_addresses.split(' ')) {
            assert!(!is_public_address(address.parse().unwrap()), "{address}");
        }
    }

    #[test]
    fn globally_routable_addresses_are_public() {
        for address in ["93.184.216.34", "172.32.0.1", "100.128.0.1", "2606:2800::1", "64:ff9b::5db8:d822"] {
            assert!(is_public_address(address.parse().unwrap()), "{address}");
        }
    }
}
