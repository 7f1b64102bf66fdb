//! Dates and times as the value-class pattern writes them.

use std::fmt::Write;

/// Puts a date, a time and a zone together from the `value` elements of a property. The first of each wins.
#[derive(Default)]
pub(super) struct Assembly {
    date: String,
    time: String,
    zone: String,
}

impl Assembly {
    pub(super) fn add(&mut self, part: &str) {
        let part = part.trim();
        if let Some((date, rest)) = split_date(part) {
            if rest.is_empty() && self.date.is_empty() {
                self.date.push_str(date);
            } else if self.date.is_empty()
                && self.time.is_empty()
                && let Some(time) = rest.strip_prefix(['T', 't', ' ']).and_then(Time::parse)
            {
                self.date.push_str(date);
                if time.is_twelve_hour {
                    self.set_time(&time);
                } else {
                    // A complete value stays as it was written.
                    let (clock, zone) = rest.split_at(rest.len() - time.zone.len());
                    self.time.push_str(clock);
                    zone.clone_into(&mut self.zone);
                }
            }
        } else if let Some(time) = Time::parse(part) {
            if self.time.is_empty() {
                self.set_time(&time);
            }
        } else if is_zone(part) {
            self.set_zone(part);
        }
    }

    fn set_time(&mut self, time: &Time<'_>) {
        let rest = if time.minutes_on.is_empty() { ":00" } else { time.minutes_on };
        write!(self.time, " {:02}{rest}", time.hour).expect("a string takes all");
        self.set_zone(time.zone);
    }

    fn set_zone(&mut self, zone: &str) {
        if self.zone.is_empty() {
            self.zone.extend(zone.chars().filter(|&c| c != ':').map(|c| c.to_ascii_uppercase()));
        }
    }

    /// Appends the result; false if there was neither a date nor a time.
    pub(super) fn finish(&self, text: &mut String) -> bool {
        text.push_str(&self.date);
        if !self.time.is_empty() {
            text.push_str(&self.time[usize::from(self.date.is_empty())..]);
            text.push_str(&self.zone);
        }
        !(self.date.is_empty() && self.time.is_empty())
    }
}

/// Gives an end that is only a time the item's `last_date`, or notes the date of any other value there.
pub(super) fn imply_date(name: &str, value: &mut String, last_date: &mut String) {
    if let Some((date, _)) = split_date(value) {
        date.clone_into(last_date);
    } else if name == "end" && !last_date.is_empty() && Time::parse(value).is_some() {
        let mut assembly = Assembly::default();
        assembly.add(last_date);
        assembly.add(value);
        value.clear();
        assembly.finish(value);
    }
}

/// `yyyyMMddTHHmmZ`, which is no valid iCalendar time, in XML Schema's form.
pub(super) fn spell_out(value: &str) -> Option<String> {
    (value.len() == 14 && starts_like(value, "99999999T9999Z"))
        .then(|| format!("{}-{}-{}:{}:00Z", &value[..4], &value[4..6], &value[6..11], &value[11..13]))
}

/// Whether `text` starts with `pattern`, in which 9 stands for any digit.
fn starts_like(text: &str, pattern: &str) -> bool {
    let fits = |(byte, wanted): (u8, u8)| if wanted == b'9' { byte.is_ascii_digit() } else { byte == wanted };
    text.len() >= pattern.len() && text.bytes().zip(pattern.bytes()).all(fits)
}

fn split_date(text: &str) -> Option<(&str, &str)> {
    ["9999-99-99", "9999-999"]
        .iter()
        .find(|pattern| starts_like(text, pattern))
        .map(|pattern| text.split_at(pattern.len()))
}

fn is_zone(text: &str) -> bool {
    let is_offset =
        |text: &str| ["99", "9999", "99:99", "9:99"].iter().any(|p| text.len() == p.len() && starts_like(text, p));
    text.eq_ignore_ascii_case("z") || text.strip_prefix(['+', '-']).is_some_and(is_offset)
}

struct Time<'t> {
    /// On the 24-hour clock.
    hour: u8,
    /// From the first colon on.
    minutes_on: &'t str,
    zone: &'t str,
    is_twelve_hour: bool,
}

impl<'t> Time<'t> {
    fn parse(text: &'t str) -> Option<Self> {
        let digits = |text: &str| text.bytes().take_while(u8::is_ascii_digit).count();
        let (hour, rest) = text.split_at(digits(text));
        let mut hour: u8 = hour.parse().ok().filter(|&number| hour.len() <= 2 && number <= 24)?;
        let length = match [":99:99.9", ":99:99", ":99"].iter().find(|pattern| starts_like(rest, pattern)) {
            Some(&":99:99.9") => 7 + digits(&rest[7..]),
            pattern => pattern.map_or(0, |pattern| pattern.len()),
        };
        let (minutes_on, rest) = rest.split_at(length);
        let rest = rest.trim_start();
        let starts_with = |mark: &&&str| rest.get(..mark.len()).is_some_and(|start| start.eq_ignore_ascii_case(mark));
        let mark = ["am", "pm", "a.m.", "p.m.", "a.m", "p.m"].iter().find(starts_with);
        if let Some(mark) = mark.filter(|_| hour <= 12) {
            hour = hour % 12 + if mark.starts_with('p') { 12 } else { 0 };
        }
        let zone = rest[mark.map_or(0, |mark| mark.len())..].trim_start();
        ((mark.is_some() || !minutes_on.is_empty()) && (zone.is_empty() || is_zone(zone))).then_some(Self {
            hour,
            minutes_on,
            zone,
            is_twelve_hour: mark.is_some(),
        })
    }
}
