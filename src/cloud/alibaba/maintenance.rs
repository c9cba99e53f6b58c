//! ACK's maintenance window: days of the week, a start that is written as a full timestamp, and hours.

use jiff::{Span, Timestamp, civil::Date, civil::DateTime, tz::Offset};
use serde_json::{Value, json};

use crate::model::{
    errors::FieldErrors,
    field::{Codec, Compare, Field, field},
    formats::{Duration, time_of_day},
    json,
    spec::MaintenanceWindow,
};

const HOUR: u64 = 3600;
const A_MONDAY: Date = jiff::civil::date(2024, 1, 1);

pub fn row(call: &'static str) -> Field {
    field("maintenance_window")
        .wire("/maintenance_window")
        .codec(Codec::With(to_wire, from_wire))
        .compare(Compare::With(|desired, observed| {
            !observed.is_null() && to_wire(desired) == to_wire(observed)
        }))
        .update(call)
        .note("Needs a Pro tier. Whole hours, from 1h to 24h; 3h by default.")
}

pub fn check(window: Option<&MaintenanceWindow>, errors: &mut FieldErrors) {
    let Some(window) = window else { return };
    if window.days.is_empty() {
        errors.spec("maintenance_window.days", "needs at least one day");
    }
    let seconds = window.duration.map_or(HOUR, |duration| duration.0.as_secs());
    if !seconds.is_multiple_of(HOUR) || !(1..=24).contains(&(seconds / HOUR)) {
        errors.spec("maintenance_window.duration", "must be whole hours, from 1h to 24h");
    }
}

fn week() -> impl Iterator<Item = Date> {
    A_MONDAY.series(Span::new().days(1)).take(7)
}

fn day_name(date: Date) -> String {
    date.strftime("%A").to_string()
}

fn to_wire(window: &Value) -> Value {
    let is_chosen = |day: &String| json::list(window, "/days").contains(&day.to_lowercase().into());
    let days: Vec<String> = week().map(day_name).filter(is_chosen).collect();
    let time = json::text(window, "/time").and_then(|time| time_of_day(time).ok()).unwrap_or_default();
    let duration = json::text(window, "/duration").and_then(|text| text.parse::<Duration>().ok());
    json!({
        "enable": true,
        "weekly_period": days.join(","),
        "maintenance_time": format!("{A_MONDAY}T{time}Z"),
        "duration": format!("{}h", duration.map_or(3, |duration| duration.0.as_secs() / HOUR)),
    })
}

/// The start may have an offset, and then the days are that zone's.
fn from_wire(window: &Value) -> Option<Value> {
    let start = json::text(window, "/maintenance_time").filter(|_| window["enable"] == true)?;
    let utc = Offset::UTC.to_datetime(start.parse::<Timestamp>().ok()?);
    let local: DateTime = start.trim_end_matches('Z').parse().ok()?;
    let chosen = json::text(window, "/weekly_period")?;
    let days = week().filter(|date| chosen.contains(&day_name(*date)));
    let days: Vec<_> = days.map(|date| day_name(date + (utc.date() - local.date())).to_lowercase()).collect();
    let duration = json::text(window, "/duration").unwrap_or("3h");
    Some(json!({"days": days, "time": utc.strftime("%T").to_string(), "duration": duration}))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_window_reads_as_utc() {
        for (start, days, time) in [
            ("2024-01-01T03:30:00Z", ["monday", "thursday"], "03:30:00"),
            ("2025-10-15T02:00:00.000+08:00", ["sunday", "wednesday"], "18:00:00"),
        ] {
            let window =
                json!({"enable": true, "maintenance_time": start, "weekly_period": "Monday,Thursday"});
            assert_eq!(from_wire(&window), Some(json!({"days": days, "time": time, "duration": "3h"})));
        }
    }
}
