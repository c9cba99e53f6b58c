//! `ports` and `expose`, in the short and the long form.

use std::collections::{BTreeMap, BTreeSet};
use std::net::IpAddr;
use std::ops::RangeInclusive;

use super::field::{Field, Result};
use super::values::Parsed;

/// Kubernetes has no ranges, so each port is listed and each published one is a listener.
const MAX_PORTS: usize = 128;
const TOO_MANY: &str = "takes the service beyond 128 ports";

/// A number and a protocol in Kubernetes' spelling.
pub type Port = (u16, &'static str);

#[derive(Default)]
pub struct Ports {
    /// What the container listens on.
    pub container: BTreeSet<Port>,
    pub published: BTreeMap<Port, Target>,
}

#[derive(PartialEq)]
pub struct Target {
    pub port: u16,
    pub app_protocol: Option<String>,
}

#[derive(Debug, PartialEq)]
struct Mapping {
    published: Option<RangeInclusive<u16>>,
    target: RangeInclusive<u16>,
    protocol: &'static str,
    app_protocol: Option<String>,
}

impl Ports {
    pub fn read_published(&mut self, field: &Field) -> Result {
        field.each_item(|item| {
            let mapping = if item.is_map() { long_form(item) } else { item.parse(short_form).map(Some) }?;
            mapping.map_or(Ok(()), |mapping| self.publish(&mapping)).or_else(|reason| item.refuse(reason))
        })
    }

    pub fn read_exposed(&mut self, field: &Field) -> Result {
        field.each_item(|item| {
            item.parse(|text| {
                let (ports, protocol) = split_protocol(text)?;
                range(ports)?.try_for_each(|port| self.expose((port, protocol)))
            })
        })
    }

    fn expose(&mut self, port: Port) -> Parsed<()> {
        self.container.insert(port);
        if self.container.len().max(self.published.len()) > MAX_PORTS { Err(TOO_MANY) } else { Ok(()) }
    }

    /// Where Compose would pick any free port, this takes the container's own or the first of the range.
    fn publish(&mut self, mapping: &Mapping) -> Parsed<()> {
        let published = mapping.published.as_ref().unwrap_or(&mapping.target);
        if mapping.target.len() > 1 && published.len() != mapping.target.len() {
            return Err("maps two ranges of different lengths");
        }
        for (outside, inside) in published.clone().zip(mapping.target.clone()) {
            let target = || Target { port: inside, app_protocol: mapping.app_protocol.clone() };
            if *self.published.entry((outside, mapping.protocol)).or_insert_with(target) != target() {
                return Err("publishes a port that is already taken");
            }
            self.expose((inside, mapping.protocol))?;
        }
        Ok(())
    }
}

/// `[[IP:]PUBLISHED:]TARGET[/PROTOCOL]`, read from the right because an IPv6 address has colons too.
fn short_form(text: &str) -> Parsed<Mapping> {
    let (ports, protocol) = split_protocol(text)?;
    let mut parts = ports.rsplitn(3, ':');
    let target = range(parts.next().unwrap_or_default())?;
    let published = optional_range(parts.next().unwrap_or_default())?;
    parts.next().map(any_address).transpose()?;
    Ok(Mapping { published, target, protocol, app_protocol: None })
}

/// `None` if the target was refused.
fn long_form(field: &Field) -> Result<Option<Mapping>> {
    if !field.has("target") {
        return field.refuse("needs a `target`");
    }
    let (mut target, mut published, mut transport, mut app_protocol) = (None, None, "TCP", None);
    field.each_setting(|key, field| {
        match key {
            "target" => target = Some(field.parse(port)?),
            "published" => published = field.parse(optional_range)?,
            "protocol" => transport = field.parse(protocol)?,
            "app_protocol" => app_protocol = Some(field.parse(super::values::dns_label)?),
            "host_ip" => field.parse(any_address)?,
            "mode" => _ = field.one_of(&["ingress"])?,
            // It only documents the port.
            "name" => _ = field.text()?,
            _ => field.unsupported()?,
        }
        Ok(())
    })?;
    Ok(target.map(|port| Mapping { published, target: port..=port, protocol: transport, app_protocol }))
}

/// Dropping `127.0.0.1` would put a private port on the internet, so only "every address" passes.
fn any_address(text: &str) -> Parsed<()> {
    match text.trim_start_matches('[').trim_end_matches(']').parse::<IpAddr>() {
        Ok(address) if address.is_unspecified() => Ok(()),
        Ok(_) => Err("binds one address of the host; use `expose` for a port that stays inside the cluster"),
        Err(_) => Err("has a host address that is not an IP address"),
    }
}

fn split_protocol(text: &str) -> Parsed<(&str, &'static str)> {
    let (ports, name) = text.split_once('/').unwrap_or((text, "tcp"));
    Ok((ports, protocol(name)?))
}

fn protocol(text: &str) -> Parsed<&'static str> {
    let known = ["TCP", "UDP", "SCTP"].into_iter().find(|name| name.eq_ignore_ascii_case(text));
    known.ok_or("needs the protocol tcp, udp or sctp")
}

fn optional_range(text: &str) -> Parsed<Option<RangeInclusive<u16>>> {
    if matches!(text, "" | "0") { Ok(None) } else { range(text).map(Some) }
}

fn range(text: &str) -> Parsed<RangeInclusive<u16>> {
    let (first, last) = text.split_once('-').unwrap_or((text, text));
    let range = port(first)?..=port(last)?;
    if range.is_empty() { Err("has a range that ends before it begins") } else { Ok(range) }
}

fn port(text: &str) -> Parsed<u16> {
    let is_valid = |port: &u16| *port != 0 && !text.starts_with('+');
    text.parse().ok().filter(is_valid).ok_or("needs port numbers from 1 to 65535, as in \"8080:80\"")
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::super::tests::seeded;
    use super::*;

    fn published(text: &str) -> Parsed<Vec<(u16, u16, &'static str)>> {
        let mut ports = Ports::default();
        ports.publish(&short_form(text)?)?;
        Ok(ports
            .published
            .iter()
            .map(|(&(outside, protocol), target)| (outside, target.port, protocol))
            .collect())
    }

    #[test]
    fn short_forms_of_the_specification() {
        assert_eq!(published("3000"), Ok(vec![(3000, 3000, "TCP")]));
        assert_eq!(published("9090-9091:8080-8081"), Ok(vec![(9090, 8080, "TCP"), (9091, 8081, "TCP")]));
        assert_eq!(published("8000-9000:80"), Ok(vec![(8000, 80, "TCP")]));
        assert_eq!(published("0.0.0.0::53/udp"), Ok(vec![(53, 53, "UDP")]));
        let refused = [
            ("127.0.0.1:8001:8001", "use `expose`"),
            ("::1:6000:6000", "use `expose`"),
            ("[::1]:6001:6001", "use `expose`"),
            ("localhost:80:80", "not an IP address"),
            ("80:80-81", "different lengths"),
            ("81-80", "ends before"),
            ("65536", "1 to 65535"),
            ("80/http", "tcp, udp or sctp"),
            ("1-65535", "128 ports"),
        ];
        for (text, reason) in refused {
            assert!(published(text).unwrap_err().contains(reason), "{text}");
        }
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn ranges_pair_up_in_order(
            address in prop::sample::select(vec!["", "0.0.0.0:", "[::]:", ":::"]),
            (suffix, protocol) in prop::sample::select(vec![("", "TCP"), ("/tcp", "TCP"), ("/udp", "UDP")]),
            outside in 1..=65_500_u16,
            inside in 1..=65_500_u16,
            more in 0..=35_u16,
        ) {
            let text = format!("{address}{outside}-{}:{inside}-{}{suffix}", outside + more, inside + more);
            let expected: Vec<_> = (0..=more).map(|step| (outside + step, inside + step, protocol)).collect();
            prop_assert_eq!(published(&text), Ok(expected));
        }

        #[test]
        fn any_text_is_refused_or_gives_usable_ports(text in "([0-9]{1,5}|0|:|-|/udp|\\[|\\]|\\.|é){0,7}") {
            if let Ok(ports) = published(&text) {
                prop_assert!((1..=MAX_PORTS).contains(&ports.len()));
                prop_assert!(ports.iter().all(|&(outside, inside, _)| outside > 0 && inside > 0));
            }
        }
    }
}
