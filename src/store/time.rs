//! Times as they are stored (seconds since 1970), shown (RFC 3339) and asked for.

use std::ops::Range;

use anyhow::{Context, Result};
use chrono::{DateTime, Datelike, Local, NaiveDate, NaiveDateTime, SecondsFormat, TimeDelta, TimeZone, Utc};

pub fn now() -> f64 {
    seconds(&Utc::now())
}

fn seconds(time: &DateTime<impl TimeZone>) -> f64 {
    time.timestamp_micros() as f64 / 1e6
}

/// In the local zone, so that the day shown is the day that a search by date means.
pub fn format(seconds: Option<f64>) -> Option<String> {
    let time = DateTime::from_timestamp(seconds?.floor() as i64, 0).filter(|time| (1..9999).contains(&time.year()))?;
    Some(time.with_timezone(&Local).to_rfc3339_opts(SecondsFormat::Secs, true))
}

/// The stretch of time that `text` names: a whole day, minute or second, as precise as it is written.
pub fn span(argument: &str, text: &str) -> Result<Range<f64>> {
    read_span(&text.trim().to_uppercase().replacen(' ', "T", 1)).with_context(|| {
        format!(
            "`{argument}` is \"{text}\", which is not one certain date; \
             write it as 2026-03-04, 2026-03-04 15:30:00 or 2026-03-04T15:30:00Z"
        )
    })
}

fn read_span(text: &str) -> Option<Range<f64>> {
    // chrono would read 03-04-26 as a day of the year 3.
    text.get(..4).filter(|year| year.bytes().all(|byte| byte.is_ascii_digit()))?;
    if text.as_bytes().get(4) != Some(&b'-') {
        return None;
    }
    let second = if text.contains('.') { TimeDelta::milliseconds(1) } else { TimeDelta::seconds(1) };
    let formats = [("%Y-%m-%dT%H:%M:%S%.f", second), ("%Y-%m-%dT%H:%M", TimeDelta::minutes(1))];
    for (format, length) in formats {
        if let Ok(start) = DateTime::parse_from_str(text, &format!("{format}%#z")) {
            return Some(seconds(&start)..seconds(&(start + length)));
        }
        if let Ok(start) = NaiveDateTime::parse_from_str(text, format) {
            let readings = local(start)?;
            return Some(readings.start..readings.end + length.as_seconds_f64());
        }
    }
    let midnight = NaiveDate::parse_from_str(text, "%Y-%m-%d").ok()?.and_hms_opt(0, 0, 0)?;
    Some(local(midnight)?.start..local(midnight + TimeDelta::days(1))?.start)
}

/// The first and last moment at which local clocks read `time`. One that they skip is the moment after the jump.
fn local(time: NaiveDateTime) -> Option<Range<f64>> {
    (0..=24 * 60).find_map(|minutes| {
        let readings = Local.from_local_datetime(&(time + TimeDelta::minutes(minutes)));
        let (one, other) = (seconds(&readings.earliest()?), seconds(&readings.latest()?));
        Some(one.min(other)..one.max(other))
    })
}
