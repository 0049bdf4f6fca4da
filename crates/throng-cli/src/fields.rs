//! Splits text into lines and fields, in the many ways that people and spreadsheets save tables.

use std::{
    io::{self, Cursor, SeekFrom},
    path::Path,
};

use anyhow::{Result, bail, ensure};
use csv::{Position, Reader, ReaderBuilder, StringRecord};

use crate::numbers;

const MAX_LINES: usize = 20_000_000;
const MAX_LINE_BYTES: usize = 1 << 16;

/// The field separators. A space stands for any run of whitespace.
const SEPARATORS: [char; 5] = ['\t', ';', '|', ',', ' '];

/// Reads the text of a box file or a file of timings.
pub fn read(path: &Path) -> io::Result<String> {
    throng_files::text::read(path, MAX_LINES)
}

/// One line of a text, or the several lines that a row with a quoted line break spans.
#[derive(Clone, Copy)]
pub struct Line<'a> {
    /// The line number, counted from 1.
    pub number: usize,
    pub text: &'a str,
    /// The text from the start of this line to the end of the file.
    remainder: &'a str,
}

/// An iterator over the lines of a text. A line ends in a line feed, a carriage return or both.
#[derive(Clone)]
pub struct Lines<'a> {
    number: usize,
    rest: &'a str,
}

impl<'a> Lines<'a> {
    pub fn of(text: &'a str) -> Result<Self> {
        let lines = Self { number: 0, rest: text };
        if let Some(Line { number, .. }) = lines.clone().find(|line| line.text.len() > MAX_LINE_BYTES) {
            bail!("line {number}: it is longer than the limit of {MAX_LINE_BYTES} bytes");
        }
        Ok(lines)
    }

    /// Returns the row that starts at `line`, which must be the line that was taken last. While a quoted
    /// field is open, the row continues, and consumes further lines.
    pub fn row(&mut self, line: Line<'a>, separator: char, splitter: &mut Splitter<'a>) -> Result<Line<'a>> {
        if !line.text.contains('"') {
            return Ok(line);
        }
        let window = &line.remainder[..line.remainder.floor_char_boundary(MAX_LINE_BYTES + 2)];
        let length = splitter.read(window, separator);
        let text = window[..length].trim_end_matches(['\r', '\n']);
        // The csv crate accepts an unclosed quote, and would take the following rows for part of that field.
        let is_closed = |field: &str| text.contains(&format!("\"{}\"", field.replace('"', "\"\"")));
        ensure!(
            splitter.record.iter().filter(|field| field.contains(['\r', '\n'])).all(is_closed),
            "line {}: a quote opens a field and none closes it; within a quoted field, write a quote twice",
            line.number
        );
        while line.remainder.len() - self.rest.len() < text.len() {
            self.next();
        }
        Ok(Line { text, ..line })
    }
}

impl<'a> Iterator for Lines<'a> {
    type Item = Line<'a>;

    fn next(&mut self) -> Option<Line<'a>> {
        let remainder = Some(self.rest).filter(|rest| !rest.is_empty())?;
        let length =
            remainder.bytes().position(|byte| matches!(byte, b'\r' | b'\n')).unwrap_or(remainder.len());
        let (text, end) = remainder.split_at(length);
        self.rest = end.strip_prefix("\r\n").or(end.get(1..)).unwrap_or_default();
        self.number += 1;
        Some(Line { number: self.number, text, remainder })
    }
}

/// Splits rows into fields. It keeps a CSV reader for each separator, because a reader is slow to build.
#[derive(Default)]
pub struct Splitter<'a> {
    readers: [Option<Reader<Cursor<&'a str>>>; SEPARATORS.len()],
    record: StringRecord,
}

impl<'a> Splitter<'a> {
    /// Returns a row's fields, unquoted but not trimmed.
    pub fn split_raw(&mut self, row: &'a str, separator: char) -> Vec<&str> {
        // Without quotes no field can contain a space, so any whitespace separates.
        if separator == ' ' && !row.contains('"') {
            return row.split_whitespace().collect();
        }
        self.read(row, separator);
        self.record.iter().filter(|field| separator != ' ' || !field.is_empty()).collect()
    }

    /// Returns a row's fields, unquoted and trimmed, without the empty ones at the end.
    pub fn split(&mut self, row: &'a str, separator: char) -> Vec<&str> {
        let mut fields = self.split_raw(row, separator);
        trim_fields(&mut fields);
        fields
    }

    /// Reads the first record of `text` into `self.record`, and returns its length in bytes.
    fn read(&mut self, text: &'a str, separator: char) -> usize {
        let index = SEPARATORS.iter().position(|&known| known == separator).expect("it is a separator");
        let reader = self.readers[index].get_or_insert_with(|| {
            let mut builder = ReaderBuilder::new();
            builder.delimiter(separator as u8).has_headers(false).flexible(true).buffer_capacity(256);
            builder.from_reader(Cursor::new(""))
        });
        *reader.get_mut() = Cursor::new(text);
        reader.seek_raw(SeekFrom::Start(0), Position::new()).expect("the text is in memory");
        reader.read_record(&mut self.record).expect("the text is UTF-8, and rows may be of any length");
        reader.position().byte() as usize
    }
}

/// Returns `line` without its comment. A comment starts at a `#` outside quotes, unless that begins a
/// spreadsheet error such as `#N/A`. A Markdown code fence counts as all comment.
pub fn uncommented(line: &str) -> &str {
    if line.starts_with("```") {
        return "";
    }
    let mut is_quoted = false;
    let comment = line.bytes().enumerate().position(|(index, byte)| {
        is_quoted ^= byte == b'"';
        byte == b'#' && !is_quoted && !is_spreadsheet_error(&line[index..])
    });
    &line[..comment.unwrap_or(line.len())]
}

/// Returns the text of the comment, if the whole line is one. NumPy and others write a header as a comment.
pub fn comment(line: &str) -> Option<&str> {
    let line = line.trim_start();
    let text =
        line.strip_prefix(['#', '%']).or(line.strip_prefix("//")).filter(|_| !is_spreadsheet_error(line))?;
    Some(text.trim_start_matches(['#', '%']))
}

/// Splits a comment at colons into clauses, of which one may be a header, as in `columns: x y` and
/// `x y: metres`. A note in brackets at the end is left out if it is the clause's only one, as in
/// `x y (metres)`.
pub fn clauses(comment: &str) -> impl Iterator<Item = &str> {
    comment.split(": ").map(|clause| match clause.split_once(" (") {
        Some((names, note)) if !note.contains('(') && note.trim_end().ends_with(')') => names,
        _ => clause,
    })
}

/// Removes the comment from the end of a row in which names may contain `#`. The comment starts at the first
/// `#` in a field for whose index `may_start_comment` is true.
pub fn drop_comment(fields: &mut Vec<&str>, may_start_comment: impl Fn(usize) -> bool) {
    let comment = fields.iter().enumerate().find_map(|(index, field)| {
        let (before, comment) = field.split_at(field.find('#')?);
        (!is_spreadsheet_error(comment) && may_start_comment(index)).then_some((index, before))
    });
    if let Some((index, before)) = comment {
        fields.truncate(index);
        fields.push(before);
        trim_fields(fields);
    }
}

/// Returns `line` with each quoted stretch replaced by `_`, for detecting its separator.
pub fn outside_quotes(line: &str) -> String {
    line.split('"').step_by(2).collect::<Vec<&str>>().join("_")
}

/// Whether every comma could be the decimal mark of a number, so that spaces may be what separates the
/// fields.
pub fn has_only_decimal_commas(line: &str) -> bool {
    let is_decimal =
        |word: &str| word.trim_matches(',').matches(',').count() == 1 && numbers::starts_like_number(word);
    line.split_whitespace().all(|word| is_decimal(word) || !word.contains(','))
}

/// Trims whitespace and quotes from a field. The CSV reader leaves the quotes on if a space comes before
/// them.
pub fn unquoted(field: &str) -> &str {
    field.trim().trim_matches('"').trim()
}

fn trim_fields(fields: &mut Vec<&str>) {
    fields.iter_mut().for_each(|field| *field = unquoted(field));
    while fields.last() == Some(&"") {
        fields.pop();
    }
}

/// Whether the field is a placeholder for a missing number, and so is not a column's name.
pub fn is_missing_value(field: &str) -> bool {
    is_spreadsheet_error(field)
        || ["na", "n/a", "null", "none", "-", "?"].iter().any(|word| word.eq_ignore_ascii_case(field))
}

fn is_spreadsheet_error(text: &str) -> bool {
    ["#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?", "#NULL!"]
        .iter()
        .any(|error| text.starts_with(error))
}
