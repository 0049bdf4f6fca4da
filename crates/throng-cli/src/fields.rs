//! Lines and fields, as people and spreadsheets save them.

use std::{
    io::{self, Cursor, SeekFrom},
    path::Path,
};

use anyhow::{Result, bail, ensure};
use csv::{Position, Reader, ReaderBuilder, StringRecord};

use crate::numbers;

const MAX_LINES: usize = 20_000_000;
const MAX_LINE_BYTES: usize = 1 << 16;

/// A space stands for any run of blanks.
const SEPARATORS: [char; 5] = ['\t', ';', '|', ',', ' '];

/// The text of a box file or a file of timings.
pub fn read(path: &Path) -> io::Result<String> {
    throng_files::text::read(path, MAX_LINES)
}

/// One line of a text, or the several that a row spans.
#[derive(Clone, Copy)]
pub struct Line<'a> {
    /// From 1.
    pub number: usize,
    pub text: &'a str,
    /// From its start to the end of the file.
    onwards: &'a str,
}

/// The lines that are left of a text. One ends in a line feed, a carriage return or both.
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

    /// The row that starts at `line`, the last one taken. It goes on while a quoted field is open.
    pub fn row(&mut self, line: Line<'a>, separator: char, splitter: &mut Splitter<'a>) -> Result<Line<'a>> {
        if !line.text.contains('"') {
            return Ok(line);
        }
        let window = &line.onwards[..line.onwards.floor_char_boundary(MAX_LINE_BYTES + 2)];
        let length = splitter.read(window, separator);
        let text = window[..length].trim_end_matches(['\r', '\n']);
        // The csv crate forgives a stray quote, and would take the rows that follow for a part of its field.
        let is_closed = |field: &str| text.contains(&format!("\"{}\"", field.replace('"', "\"\"")));
        ensure!(
            splitter.record.iter().filter(|field| field.contains(['\r', '\n'])).all(is_closed),
            "line {}: a quote opens a field and none closes it; within a quoted field, write a quote twice",
            line.number
        );
        while line.onwards.len() - self.rest.len() < text.len() {
            self.next();
        }
        Ok(Line { text, ..line })
    }
}

impl<'a> Iterator for Lines<'a> {
    type Item = Line<'a>;

    fn next(&mut self) -> Option<Line<'a>> {
        let onwards = Some(self.rest).filter(|rest| !rest.is_empty())?;
        let length = onwards.bytes().position(|byte| matches!(byte, b'\r' | b'\n')).unwrap_or(onwards.len());
        let (text, end) = onwards.split_at(length);
        self.rest = end.strip_prefix("\r\n").or(end.get(1..)).unwrap_or_default();
        self.number += 1;
        Some(Line { number: self.number, text, onwards })
    }
}

/// Splits rows into fields. It keeps a reader for each separator, as one is slow to build.
#[derive(Default)]
pub struct Splitter<'a> {
    readers: [Option<Reader<Cursor<&'a str>>>; SEPARATORS.len()],
    record: StringRecord,
}

impl<'a> Splitter<'a> {
    /// A row's fields, without quotes, and as they stand otherwise.
    pub fn raw(&mut self, row: &'a str, separator: char) -> Vec<&str> {
        // Only a quoted field can hold a blank, and without one the blanks may be of any kind.
        if separator == ' ' && !row.contains('"') {
            return row.split_whitespace().collect();
        }
        self.read(row, separator);
        self.record.iter().filter(|field| separator != ' ' || !field.is_empty()).collect()
    }

    /// A row's fields, without the blanks round each, and without empty ones at the end.
    pub fn split(&mut self, row: &'a str, separator: char) -> Vec<&str> {
        let mut fields = self.raw(row, separator);
        tidy(&mut fields);
        fields
    }

    /// Reads the first record of `text`, and tells how many bytes it took.
    fn read(&mut self, text: &'a str, separator: char) -> usize {
        let place = SEPARATORS.iter().position(|&known| known == separator).expect("it is a separator");
        let reader = self.readers[place].get_or_insert_with(|| {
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

/// What comes before any `#` outside quotes, unless that starts a spreadsheet's word for a failed cell. Of a
/// Markdown fence, nothing.
pub fn uncommented(line: &str) -> &str {
    if line.starts_with("```") {
        return "";
    }
    let mut is_quoted = false;
    let comment = line.bytes().enumerate().position(|(place, byte)| {
        is_quoted ^= byte == b'"';
        byte == b'#' && !is_quoted && !is_failed_cell(&line[place..])
    });
    &line[..comment.unwrap_or(line.len())]
}

/// What a comment says, if the line is one. NumPy and others write a header so.
pub fn comment(line: &str) -> Option<&str> {
    let line = line.trim_start();
    let text = line.strip_prefix(['#', '%']).or(line.strip_prefix("//")).filter(|_| !is_failed_cell(line))?;
    Some(text.trim_start_matches(['#', '%']))
}

/// The parts of a comment of which one may be a header, as in `columns: x y` and `x y: metres`. A last word in
/// brackets is left out if it is the only such, as in `x y (metres)`.
pub fn clauses(comment: &str) -> impl Iterator<Item = &str> {
    comment.split(": ").map(|clause| match clause.split_once(" (") {
        Some((names, note)) if !note.contains('(') && note.trim_end().ends_with(')') => names,
        _ => clause,
    })
}

/// Drops the comment at the end of a row in which names may hold `#`. It starts at the first `#` in a field
/// for whose place `is_no_name` holds.
pub fn drop_comment(fields: &mut Vec<&str>, is_no_name: impl Fn(usize) -> bool) {
    let comment = fields.iter().enumerate().find_map(|(place, field)| {
        let (before, comment) = field.split_at(field.find('#')?);
        (!is_failed_cell(comment) && is_no_name(place)).then_some((place, before))
    });
    if let Some((place, before)) = comment {
        fields.truncate(place);
        fields.push(before);
        tidy(fields);
    }
}

/// A line without what it has between quotes, for telling its separator.
pub fn outside_quotes(line: &str) -> String {
    line.split('"').step_by(2).collect::<Vec<&str>>().join("_")
}

/// Whether each comma is in a word that is a number, so that spaces may be what separates the fields.
pub fn has_only_decimal_commas(line: &str) -> bool {
    let is_decimal =
        |word: &str| word.trim_matches(',').matches(',').count() == 1 && numbers::starts_like_one(word);
    line.split_whitespace().all(|word| is_decimal(word) || !word.contains(','))
}

/// Without blanks, and without the quotes that are left where a blank came before them.
pub fn unquoted(field: &str) -> &str {
    field.trim().trim_matches('"').trim()
}

fn tidy(fields: &mut Vec<&str>) {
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
