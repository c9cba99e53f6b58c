//! The Kubernetes versions on offer. Each cloud picks from them and spells them its own way.

use std::fmt;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Version {
    pub minor: u32,
    pub patch: u32,
}

/// Each minor with its patches, oldest first.
const RELEASES: [(u32, [u32; 3]); 5] =
    [(32, [7, 9, 11]), (33, [3, 6, 8]), (34, [1, 2, 5]), (35, [0, 1, 3]), (36, [0, 1, 2])];

/// Every version, oldest first.
pub fn versions() -> impl Iterator<Item = Version> {
    RELEASES.into_iter().flat_map(|(minor, patches)| patches.map(|patch| Version { minor, patch }))
}

/// The newest patch of each minor, oldest first.
pub fn minors() -> impl Iterator<Item = Version> {
    RELEASES.into_iter().map(|(minor, [.., patch])| Version { minor, patch })
}

/// The oldest of `offers` that a bare minor stands for, or else the text itself.
pub fn complete(text: &str, offers: Vec<String>) -> String {
    let minor = format!("{text}.");
    offers.into_iter().find(|offer| offer.starts_with(&minor)).unwrap_or_else(|| text.to_owned())
}

impl Version {
    /// Reads any cloud's spelling: `1.34`, `v1.34.2-r0`, `1.34.2-aliyun.1`. A missing patch is 0.
    pub fn parse(text: &str) -> Option<Version> {
        let numbers = text.trim_start_matches('v').strip_prefix("1.")?.split('-').next()?;
        let (minor, patch) = numbers.split_once('.').unwrap_or((numbers, "0"));
        Some(Version { minor: minor.parse().ok()?, patch: patch.parse().ok()? })
    }
}

impl fmt::Display for Version {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "1.{}.{}", self.minor, self.patch)
    }
}
