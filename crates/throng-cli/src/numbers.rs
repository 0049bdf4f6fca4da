//! Parses numbers in the many ways that people and spreadsheets write them.

use std::str::FromStr;

use anyhow::{Context, Result, bail};

/// Characters that only ever separate thousands: two no-break spaces, and the Swiss apostrophe.
const THOUSANDS_SEPARATORS: [char; 3] = ['\u{A0}', '\u{202F}', '\''];

/// Parses a number that has a decimal point or a decimal comma, and perhaps another character between its
/// thousands. The last point or comma is taken for the decimal mark.
pub fn parse<T: FromStr>(field: &str) -> Option<T> {
    field.parse().ok().or_else(|| {
        let (whole, rest) = field.split_at(field.rfind(['.', ',']).unwrap_or(field.len()));
        let separates_thousands = |mark: char| {
            (THOUSANDS_SEPARATORS.contains(&mark) || ".,".contains(mark)) && !rest.starts_with(mark)
        };
        let is_grouped = whole.split(separates_thousands).skip(1).all(|group| group.len() == 3);
        let plain = whole.replace(separates_thousands, "") + &rest.replace(',', ".");
        plain.replace('\u{2212}', "-").parse().ok().filter(|_| is_grouped)
    })
}

pub fn required<T: FromStr>(field: &str) -> Result<T> {
    parse(field).with_context(|| format!("{:?} is not a number", field.chars().take(40).collect::<String>()))
}

pub fn starts_like_number(field: &str) -> bool {
    field.trim_start_matches(['-', '+', '.']).starts_with(char::is_numeric) || parse::<f32>(field).is_some()
}

/// Records how the numbers of a file use commas and points. [`parse`] takes the comma of `1,234` for a
/// decimal mark, and only the file's other numbers can tell whether that is right.
#[derive(Default)]
pub struct DecimalMarks {
    commas: MarkUsage,
    points: MarkUsage,
    /// Whether some number has neither a comma nor a point.
    has_bare_number: bool,
    /// Whether semicolons separate the fields, which is the custom where the comma is the decimal mark.
    pub has_semicolons: bool,
}

#[derive(Default)]
struct MarkUsage {
    /// Whether the mark is beyond doubt the decimal mark of some number.
    is_decimal: bool,
    /// The line and the text of the first number in which the mark may separate thousands.
    first_ambiguous: Option<(usize, String)>,
}

impl DecimalMarks {
    pub fn record(&mut self, line: usize, field: &str) {
        let Some(index) = field.rfind(['.', ',']) else { return self.has_bare_number = true };
        let whole = field[..index].trim_start_matches(['-', '+']);
        let fraction = &field[index + 1..];
        let usage = if field[index..].starts_with(',') { &mut self.commas } else { &mut self.points };
        if fraction.len() == 3 && (1..=3).contains(&whole.len()) && !whole.starts_with('0') {
            usage.first_ambiguous.get_or_insert_with(|| (line, field.to_owned()));
        } else {
            usage.is_decimal = true;
        }
    }

    /// Fails if a mark that was read as a decimal mark may well separate thousands.
    pub fn check(&self) -> Result<()> {
        let Self { commas, points, has_bare_number, has_semicolons } = self;
        let suspects =
            [(commas, points.is_decimal || *has_bare_number && !has_semicolons), (points, commas.is_decimal)];
        for (usage, is_suspect) in suspects {
            if let Some((line, field)) =
                usage.first_ambiguous.as_ref().filter(|_| is_suspect && !usage.is_decimal)
            {
                bail!(
                    "line {line}: in numbers such as {field}, the marks may be decimal marks or mark thousands; \
                     save the numbers without marks for thousands"
                );
            }
        }
        Ok(())
    }
}
