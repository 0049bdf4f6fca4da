//! Lines, fields and numbers, as people and spreadsheets save them.

use std::str::FromStr;

use anyhow::{Context, Result};

/// Each line with its number, from 1.
pub fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let line_end: char = if text.contains('\n') { '\n' } else { '\r' };
    (1..).zip(text.split(line_end).map(|line| line.trim_end_matches('\r')))
}

/// What comes before any `#`, unless that starts a spreadsheet's word for a failed cell.
pub fn uncommented(line: &str) -> &str {
    let is_failed_cell = |text: &str| {
        ["#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?", "#NULL!"]
            .iter()
            .any(|error| text.starts_with(error))
    };
    let is_comment = |&start: &usize| {
        !is_failed_cell(&line[start..]) && line[..start].matches('"').count().is_multiple_of(2)
    };
    &line[..line.find('#').filter(is_comment).unwrap_or(line.len())]
}

/// Splits at each `separator` that is not between quotes.
pub fn split_unquoted(line: &str, separator: char) -> impl Iterator<Item = &str> {
    let mut quoted: bool = false;
    line.split(move |letter: char| {
        quoted ^= letter == '"';
        letter == separator && !quoted
    })
}

pub fn unquoted(field: &str) -> &str {
    field.trim().trim_matches('"').trim()
}

/// Drops blanks and quotes round each field, and empty fields at the end.
pub fn tidy(fields: &mut Vec<&str>) {
    fields.iter_mut().for_each(|field| *field = unquoted(field));
    while fields.last() == Some(&"") {
        fields.pop();
    }
}

/// With a decimal point or comma.
pub fn number<T: FromStr>(field: &str) -> Option<T> {
    field.parse().ok().or_else(|| field.replace(',', ".").replace('\u{2212}', "-").parse().ok())
}

pub fn required_number<T: FromStr>(field: &str) -> Result<T> {
    number(field).with_context(|| format!("{:?} is not a number", field.chars().take(40).collect::<String>()))
}

pub fn starts_like_number(field: &str) -> bool {
    number::<f32>(field).is_some()
        || field.trim_start_matches(['-', '+', '.']).starts_with(|letter: char| letter.is_ascii_digit())
}
