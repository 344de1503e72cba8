//! Which addresses a fetch on someone else's behalf may contact.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};

/// Allows public addresses only. It judges the address that is about to be dialled, so it does not matter how a URL
/// spelled it or what led to it.
#[derive(Clone, Debug, Default)]
pub struct Guard {
    /// Listeners that may be contacted although they are not public.
    pub exempt: Vec<SocketAddr>,
}

impl Guard {
    pub fn allows(&self, address: SocketAddr) -> bool {
        let plain = |address: &SocketAddr| (address.ip().to_canonical(), address.port());
        is_public(address.ip()) || self.exempt.iter().any(|exempt| plain(exempt) == plain(&address))
    }
}

/// After IANA's registries of special-purpose addresses.
fn is_public(address: IpAddr) -> bool {
    match address.to_canonical() {
        IpAddr::V4(address) => is_public_v4(address),
        IpAddr::V6(address) => is_public_v6(address),
    }
}

fn is_public_v4(address: Ipv4Addr) -> bool {
    let is_special = matches!(
        address.octets(),
        [0 | 224.., ..] // this network; multicast, reserved and broadcast
            | [100, 64..128, ..] // carrier-grade NAT
            | [192, 0, 0, _] // protocol assignments
            | [192, 88, 99, _] // 6to4 relays
            | [198, 18 | 19, ..] // benchmarking
    );
    !(is_special
        || address.is_loopback()
        || address.is_private()
        || address.is_link_local()
        || address.is_documentation())
}

fn is_public_v6(address: Ipv6Addr) -> bool {
    let carried = |high: u16, low: u16| is_public_v4(Ipv4Addr::from(u32::from(high) << 16 | u32::from(low)));
    match address.segments() {
        // NAT64 and 6to4 lead to the IPv4 address that they carry.
        [0x64, 0xff9b, 0, 0, 0, 0, high, low] | [0x2002, high, low, ..] => carried(high, low),
        // Protocol assignments, Teredo among them, and documentation.
        [0x2001, ..0x200 | 0xdb8, ..] | [0x3fff, ..0x1000, ..] => false,
        [first, ..] => (0x2000..0x4000).contains(&first),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_public_addresses_are_public() {
        let special = "0.0.0.0 0.1.2.3 10.0.0.1 100.64.0.1 127.0.0.1 127.9.9.9 169.254.1.1 172.16.0.1 172.31.255.255 \
            192.0.0.8 192.0.2.1 192.168.1.1 198.18.0.1 224.0.0.1 255.255.255.255 :: ::1 ::127.0.0.1 ::ffff:10.0.0.1 \
            64:ff9b::a00:1 64:ff9b:1::1 2001::1 2001:db8::1 2002:7f00:1:: fc00::1 fd12::1 fe80::1 fec0::1 ff02::1";
        let public = "1.2.3.4 100.128.0.1 172.32.0.1 223.1.1.1 ::ffff:1.2.3.4 64:ff9b::102:304 2002:102:304:: 2a00::1";
        for (addresses, expected) in [(special, false), (public, true)] {
            for address in addresses.split_whitespace() {
                assert_eq!(is_public(address.parse().unwrap()), expected, "{address}");
            }
        }
    }

    #[test]
    fn an_exemption_covers_one_listener() {
        let guard = Guard { exempt: vec!["127.0.0.1:8000".parse().unwrap()] };
        let allows = |address: &str| guard.allows(address.parse().unwrap());
        assert!(allows("127.0.0.1:8000") && allows("[::ffff:127.0.0.1]:8000"));
        assert!(!allows("127.0.0.1:8001") && !allows("127.0.0.2:8000"));
    }
}
