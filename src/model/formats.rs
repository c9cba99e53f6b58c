//! Values that are text on the wire and have a grammar: durations, ranges, names and label keys.

use std::{fmt, net::IpAddr, str::FromStr};

use ipnet::IpNet;
use jiff::{SignedDuration, Timestamp, tz::TimeZone};
use utoipa::ToSchema;

use super::{selector::Selector, version::Version};

/// Implements serde for a type through its `FromStr` and `Display`.
macro_rules! serde_as_text {
    ($name:ty) => {
        impl serde::Serialize for $name {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.collect_str(self)
            }
        }

        impl<'de> serde::Deserialize<'de> for $name {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                String::deserialize(deserializer)?.parse().map_err(serde::de::Error::custom)
            }
        }
    };
}
pub(crate) use serde_as_text;

/// Checks `text` against the schema format of that name. Formats that we do not define take any text.
pub fn check(format: &str, text: &str) -> Result<(), &'static str> {
    match format {
        "version" => text.parse::<Version>().map(drop),
        "time-span" => text.parse::<Duration>().map(drop),
        "cidr" => text.parse::<Cidr>().map(drop),
        "ip" => text.parse::<IpAddr>().map(drop).or(Err("must be an IP address such as 203.0.113.7")),
        "date-time" => {
            text.parse::<Timestamp>().map(drop).or(Err("must be a time such as 2027-03-01T09:00:00Z"))
        }
        "time-of-day" => time_of_day(text).map(drop),
        "time-zone" => {
            TimeZone::get(text).map(drop).or(Err("must be an IANA time zone such as Europe/Berlin or UTC"))
        }
        "selector" => text
            .parse::<Selector>()
            .map(drop)
            .or(Err("must be a label selector such as env=prod,team in (a,b)")),
        "name" => name(text),
        _ => Ok(()),
    }
}

/// A length of time, such as `30s`, `10m` or `1h30m`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, ToSchema)]
#[schema(value_type = String, format = "time-span", example = "10m")]
pub struct Duration(pub std::time::Duration);

serde_as_text!(Duration);

impl FromStr for Duration {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Duration, Self::Err> {
        const YEAR: SignedDuration = SignedDuration::from_hours(24 * 366);
        let duration = text.parse::<SignedDuration>().ok().filter(|duration| *duration <= YEAR);
        let duration = duration.and_then(|duration| duration.try_into().ok());
        duration.map(Duration).ok_or("must be a duration such as 30s, 10m or 1h30m, of at most a year")
    }
}

impl fmt::Display for Duration {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let duration = SignedDuration::try_from(self.0).unwrap_or(SignedDuration::MAX);
        f.write_str(&format!("{duration:#}").replace(' ', ""))
    }
}

/// A range of addresses, such as `10.0.0.0/16`. A bare address stands for itself alone.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ToSchema)]
#[schema(value_type = String, format = "cidr", example = "10.0.0.0/16")]
pub struct Cidr(pub IpNet);

serde_as_text!(Cidr);

impl Cidr {
    pub fn overlaps(self, other: Cidr) -> bool {
        self.0.contains(&other.0) || other.0.contains(&self.0)
    }
}

impl FromStr for Cidr {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Cidr, Self::Err> {
        match text.parse::<IpNet>().or_else(|_| text.parse::<IpAddr>().map(IpNet::from)) {
            Ok(range) if range == range.trunc() => Ok(Cidr(range)),
            Ok(_) => Err("must start at its range's first address, as in 10.0.0.0/16"),
            Err(_) => Err("must be an address range such as 10.0.0.0/16"),
        }
    }
}

impl fmt::Display for Cidr {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// Reads `HH:MM` or `HH:MM:SS`.
pub fn time_of_day(text: &str) -> Result<jiff::civil::Time, &'static str> {
    let parse = |format| jiff::civil::Time::strptime(format, text);
    parse("%H:%M:%S").or_else(|_| parse("%H:%M")).or(Err("must be a time of day such as \"03:30\""))
}

/// Checks a DNS label, the form of every name of ours.
pub fn name(text: &str) -> Result<(), &'static str> {
    let allowed = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '-';
    (!text.is_empty() && is_word(text, allowed))
        .then_some(())
        .ok_or("must be 1 to 63 lower-case letters, digits or hyphens, with no hyphen at either end")
}

/// Checks the key of a Kubernetes label, annotation or taint.
pub fn label_key(text: &str) -> Result<(), &'static str> {
    let (prefix, word) = text.split_once('/').map_or((None, text), |(prefix, word)| (Some(prefix), word));
    let is_domain = |prefix: &str| prefix.len() <= 253 && prefix.split('.').all(|part| name(part).is_ok());
    (prefix.is_none_or(is_domain) && !word.is_empty() && label_value(word).is_ok()).then_some(()).ok_or(
        "the key must be 1 to 63 letters, digits or - _ . with a letter or digit at both ends, \
         after an optional prefix such as example.com/",
    )
}

/// Checks the value of a Kubernetes label or taint.
pub fn label_value(text: &str) -> Result<(), &'static str> {
    is_word(text, |c| c.is_ascii_alphanumeric() || "-_.".contains(c))
        .then_some(())
        .ok_or("must be at most 63 letters, digits or - _ . with a letter or digit at both ends")
}

fn is_word(text: &str, allowed: impl Fn(char) -> bool) -> bool {
    let is_mark = |c: char| !c.is_ascii_alphanumeric();
    text.len() <= 63 && text.chars().all(allowed) && !text.starts_with(is_mark) && !text.ends_with(is_mark)
}
