//! Kubernetes versions, in any cloud's spelling.

use std::{fmt, str::FromStr};

use utoipa::ToSchema;

use super::formats::serde_as_text;

/// A Kubernetes version. It is a floor: `1.34` takes any patch, and a cloud that moved ahead meets it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, ToSchema)]
#[schema(value_type = String, format = "version", example = "1.34")]
pub struct Version(Parts);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Parts {
    major: u16,
    minor: u16,
    patch: Option<u16>,
}

serde_as_text!(Version);

impl Version {
    /// The same version with any patch.
    pub fn minor_only(self) -> Version {
        Version(Parts { patch: None, ..self.0 })
    }

    pub fn minor(self) -> u16 {
        self.0.minor
    }

    /// Whether this running version is at least `floor`. A cloud that reports no patch meets any.
    pub fn meets(self, floor: Version) -> bool {
        self >= if self.0.patch.is_some() { floor } else { floor.minor_only() }
    }

    /// The newest of `offers` that is of this minor and meets it: what to create with.
    pub fn pick<'a>(self, offers: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
        let fitting = parsed(offers).filter(|(offer, _)| offer.minor_only() == self.minor_only());
        fitting.filter(|(offer, _)| offer.meets(self)).max().map(|(_, text)| text)
    }

    /// The newest of `offers` above `running` that does not pass this minor: the next upgrade.
    pub fn step_from<'a>(
        self,
        running: Version,
        offers: impl IntoIterator<Item = &'a str>,
    ) -> Option<&'a str> {
        let steps = parsed(offers).filter(|(offer, _)| offer.minor_only() <= self.minor_only());
        steps.filter(|(offer, _)| *offer > running).max().map(|(_, text)| text)
    }
}

fn parsed<'a>(offers: impl IntoIterator<Item = &'a str>) -> impl Iterator<Item = (Version, &'a str)> {
    offers.into_iter().filter_map(|text| Some((text.parse().ok()?, text)))
}

impl FromStr for Version {
    type Err = &'static str;

    /// Reads `1.34`, `v1.34`, `1.34.1` and builds such as `1.34.1-aliyun.1`, whose suffix has no order.
    fn from_str(text: &str) -> Result<Version, Self::Err> {
        let text = text.strip_prefix('v').unwrap_or(text);
        let numbers = text.split(['-', '+']).next().unwrap_or_default();
        let numbers: Option<Vec<u16>> = numbers.split('.').map(|part| part.parse().ok()).collect();
        match numbers.as_deref() {
            Some(&[major, minor]) => Ok(Version(Parts { major, minor, patch: None })),
            Some(&[major, minor, patch]) => Ok(Version(Parts { major, minor, patch: Some(patch) })),
            _ => Err("must be a Kubernetes version such as \"1.34\" or \"1.34.2\""),
        }
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.0.major, self.0.minor)?;
        self.0.patch.map_or(Ok(()), |patch| write!(f, ".{patch}"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn version(text: &str) -> Version {
        text.parse().unwrap()
    }

    #[test]
    fn a_version_is_a_floor_in_every_spelling() {
        for (running, floor, met) in [
            ("1.34.1-aliyun.1", "1.34", true),
            ("v1.34", "1.34.5", true),
            ("v1.17.9-r0", "1.17.10", false),
            ("1.35.0", "1.34.9", true),
            ("1.4.0", "1.30", false),
            ("1.33.9", "1.34", false),
        ] {
            assert_eq!(version(running).meets(version(floor)), met, "{running} against {floor}");
        }
    }

    #[test]
    fn creates_take_the_newest_patch_and_upgrades_the_longest_step() {
        let offers = ["1.33.4", "1.34.2", "1.34.10", "1.35.0", "nonsense"];
        assert_eq!(version("1.34").pick(offers), Some("1.34.10"));
        assert_eq!(version("1.34.11").pick(offers), None);
        assert_eq!(version("1.34").step_from(version("1.33.1"), offers), Some("1.34.10"));
        assert_eq!(version("1.36").step_from(version("1.35.0"), offers), None);
    }

    #[test]
    fn other_text_is_no_version() {
        for text in ["", "1", "1.", "latest", "1.2.3.4", "1.x", " 1.34", "1.+34", "1.99999"] {
            assert!(text.parse::<Version>().is_err(), "{text}");
        }
    }
}
