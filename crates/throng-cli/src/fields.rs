//! Lines and fields, as people and spreadsheets save them.

use std::{io, path::Path};

use anyhow::{Result, bail};

use crate::numbers;

const MAX_LINES: usize = 20_000_000;
const MAX_LINE_BYTES: usize = 1 << 16;

/// The text of a box file or a file of timings.
pub fn read(path: &Path) -> io::Result<String> {
    throng_files::text::read(path, MAX_LINES)
}

/// Each line with its number, from 1.
pub fn lines(text: &str) -> Result<impl Iterator<Item = (usize, &str)>> {
    let line_end: char = if text.contains('\n') { '\n' } else { '\r' };
    let lines = (1..).zip(text.split(line_end).map(|line| line.trim_end_matches('\r')));
    if let Some((number, _)) = lines.clone().find(|line| line.1.len() > MAX_LINE_BYTES) {
        bail!("line {number}: it is longer than the limit of {MAX_LINE_BYTES} bytes");
    }
    Ok(lines)
}

/// What comes before any `#`, unless that starts a spreadsheet's word for a failed cell. Of a Markdown
/// fence, nothing.
pub fn uncommented(line: &str) -> &str {
    if line.starts_with("```") {
        return "";
    }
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

/// Whether each comma is in a word that is a number, so that spaces may be what separates the fields.
pub fn has_only_decimal_commas(line: &str) -> bool {
    let is_decimal =
        |word: &str| word.trim_matches(',').matches(',').count() == 1 && numbers::starts_like_one(word);
    line.split_whitespace().all(|word| is_decimal(word) || !word.contains(','))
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

/// Whether it stands where a number is missing, and so is no column's name.
pub fn is_gap(field: &str) -> bool {
    is_failed_cell(field)
        || ["na", "n/a", "null", "none", "-", "?"].iter().any(|gap| gap.eq_ignore_ascii_case(field))
}

fn is_failed_cell(text: &str) -> bool {
    ["#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?", "#NULL!"]
        .iter()
        .any(|error| text.starts_with(error))
}
