//! Disruption windows: the weekly times in which upgrades and replacements may start.

use jiff::{Timestamp, ToSpan, Zoned, tz::TimeZone};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{
    formats::{Duration, time_of_day},
    spec::Weekday,
};

/// A weekly time in which upgrades and replacements may start. What has started goes on past its end.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(default)]
pub struct DisruptionWindow {
    /// The days on which it opens.
    #[schema(required)]
    pub days: Vec<Weekday>,
    /// When it opens, by the clocks of `time_zone`.
    #[schema(required, format = "time-of-day", example = "02:00")]
    pub time: String,
    /// How long it stays open, whatever the clocks do meanwhile: five minutes to a week.
    #[schema(required)]
    pub duration: Option<Duration>,
    /// An IANA name.
    #[schema(required, format = "time-zone", example = "Europe/Berlin")]
    pub time_zone: String,
}

impl DisruptionWindow {
    /// Long enough that a drift check falls into it, and no longer than its own period.
    pub const DURATIONS: std::ops::RangeInclusive<u64> = 5 * 60..=7 * 24 * 3600;

    /// Its openings from a week before `now` to a week after. A time that daylight saving skips
    /// opens as much later as the clocks jump; one that comes twice opens the first time.
    fn openings(&self, now: Timestamp) -> Option<impl Iterator<Item = Zoned>> {
        let (zone, time) = (TimeZone::get(&self.time_zone).ok()?, time_of_day(&self.time).ok()?);
        let dates = (now.to_zoned(zone.clone()).date() - 8.days()).series(1.day()).take(17);
        let on_our_days = dates
            .filter(|date| self.days.iter().any(|day| *day as i8 == date.weekday().to_monday_zero_offset()));
        Some(on_our_days.filter_map(move |date| date.to_datetime(time).to_zoned(zone.clone()).ok()))
    }
}

/// When the next window opens, if there are windows and none is open `now`.
pub fn closed_until(windows: &[DisruptionWindow], now: Timestamp) -> Option<Zoned> {
    let mut next: Option<Zoned> = None;
    for window in windows {
        for opening in window.openings(now).into_iter().flatten() {
            if opening.timestamp() > now {
                next = next.into_iter().chain([opening]).min();
            } else if window.duration.is_some_and(|open_for| now < opening.timestamp() + open_for.0) {
                return None;
            }
        }
    }
    next
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn windows_follow_their_zone_across_daylight_saving() {
        let window = |day, time: &str, duration: &str| DisruptionWindow {
            days: vec![day],
            time: time.into(),
            duration: duration.parse().ok(),
            time_zone: "Europe/Berlin".into(),
        };
        let (night, weekend) =
            (window(Weekday::Sunday, "02:30", "1h"), window(Weekday::Saturday, "22:00", "8h"));
        for (window, now, opens) in [
            (&night, "2027-01-03T01:29:59Z", Some("2027-01-03T01:30:00Z")),
            (&night, "2027-01-03T01:30:00Z", None),
            (&night, "2027-01-03T02:30:00Z", Some("2027-01-10T01:30:00Z")),
            (&night, "2027-07-04T00:45:00Z", None),
            // On 28 March there is no 02:30, and on 31 October there are two.
            (&night, "2027-03-28T00:45:00Z", Some("2027-03-28T01:30:00Z")),
            (&night, "2027-10-31T00:45:00Z", None),
            (&night, "2027-10-31T01:45:00Z", Some("2027-11-07T01:30:00Z")),
            (&weekend, "2027-03-28T04:59:00Z", None),
            (&weekend, "2027-03-28T05:00:00Z", Some("2027-04-03T20:00:00Z")),
        ] {
            let next = closed_until(std::slice::from_ref(window), now.parse().unwrap());
            assert_eq!(next.map(|next| next.timestamp().to_string()).as_deref(), opens, "at {now}");
        }
        assert_eq!(closed_until(&[], Timestamp::UNIX_EPOCH), None);
        assert_eq!(closed_until(&[night, weekend], "2027-01-02T22:00:00Z".parse().unwrap()), None);
    }
}
