//! IONOS's maintenance window, which clusters and pools each have: one day, and a time.

use serde_json::{Value, json};

use crate::model::{
    errors::FieldErrors,
    field::{Codec, Compare, Field, field},
    formats::time_of_day,
    json,
    spec::MaintenanceWindow,
};

pub fn row(call: &'static str) -> Field {
    field("maintenance_window")
        .wire("/properties/maintenanceWindow")
        .codec(Codec::With(to_wire, from_wire))
        .compare(Compare::With(|desired, observed| to_wire(desired) == to_wire(observed)))
        .update(call)
        .note("One day, and no duration. IONOS picks a window if there is none.")
}

pub fn check(window: Option<&MaintenanceWindow>, errors: &mut FieldErrors) {
    let Some(window) = window else { return };
    if window.days.len() != 1 {
        errors.spec("maintenance_window.days", "IONOS takes exactly one day");
    }
    if window.duration.is_some() {
        errors.spec("maintenance_window.duration", "IONOS fixes the duration itself; leave it out");
    }
}

fn to_wire(window: &Value) -> Value {
    let mut day = json::text(window, "/days/0").unwrap_or_default().to_owned();
    if let Some(initial) = day.get_mut(..1) {
        initial.make_ascii_uppercase();
    }
    let time = json::text(window, "/time").and_then(|time| time_of_day(time).ok()).unwrap_or_default();
    json!({"dayOfTheWeek": day, "time": format!("{time}Z")})
}

/// The time comes back as it was sent: bare, with `Z`, or with an offset, which may move the day.
fn from_wire(window: &Value) -> Option<Value> {
    let (day, time) = (json::text(window, "/dayOfTheWeek")?, json::text(window, "/time")?);
    let week = jiff::civil::date(2024, 1, 1).series(jiff::Span::new().days(1)).take(7);
    let date = week.into_iter().find(|date| date.strftime("%A").to_string() == day)?;
    let zone = if time.len() == "00:00:00".len() { "Z" } else { "" };
    let start: jiff::Timestamp = format!("{date}T{time}{zone}").parse().ok()?;
    Some(
        json!({"days": [start.strftime("%A").to_string().to_lowercase()], "time": start.strftime("%T").to_string()}),
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_of_the_time_reads_as_utc() {
        for (time, day, utc) in [
            ("03:30:00", "monday", "03:30:00"),
            ("03:30:00Z", "monday", "03:30:00"),
            ("01:00:00+02:00", "sunday", "23:00:00"),
        ] {
            let read = from_wire(&json!({"dayOfTheWeek": "Monday", "time": time}));
            assert_eq!(read, Some(json!({"days": [day], "time": utc})));
        }
    }
}
