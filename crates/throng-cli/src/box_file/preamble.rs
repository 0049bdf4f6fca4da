//! Reads the titles, comments and header above a box file's first box.

use anyhow::{Context, Error, Result, bail};

use super::{
    header::{Certainty, Header},
    separator,
};
use crate::{
    fields::{self, Line, Lines, Splitter},
    first_row::FirstRow,
    numbers,
};

/// A line with more cells than this is not taken for a header.
const MAX_COLUMNS: usize = 1000;

/// A header, with the line that it is on and how that was written.
pub struct FoundHeader {
    pub header: Header,
    pub line: usize,
    pub separator: char,
    is_comment: bool,
}

#[derive(Default)]
struct Preamble {
    /// The most certain header so far.
    found: Option<FoundHeader>,
    /// The number of the first line of text that is not a comment.
    title: Option<usize>,
    /// The error from the first header that shows a wrong order of columns. It is reported unless another
    /// header names each coordinate.
    order_error: Option<Error>,
}

/// Consumes the lines before the first box, and returns the header that applies to the boxes, if any.
pub fn read<'a>(
    lines: &mut Lines<'a>,
    splitter: &mut Splitter<'a>,
    first_row: FirstRow,
) -> Result<Option<FoundHeader>> {
    let mut preamble = Preamble::default();
    loop {
        let mut ahead = lines.clone();
        let Some(line) = ahead.next() else { break };
        if !preamble.consume_line(line, &mut ahead, splitter, first_row)? {
            return preamble.finish(line, splitter, first_row);
        }
        *lines = ahead;
    }
    match preamble.title.filter(|_| preamble.found.is_none() && preamble.order_error.is_none()) {
        Some(number) => {
            bail!("line {number}: found text, but no header and no boxes; a box is 4 or 6 numbers")
        }
        None => Ok(None),
    }
}

impl Preamble {
    /// Consumes `line` and returns true if it belongs to the preamble. Returns false if it is the first row
    /// of data. `ahead` holds the lines after it, and advances if a header spans several.
    fn consume_line<'a>(
        &mut self,
        line: Line<'a>,
        ahead: &mut Lines<'a>,
        splitter: &mut Splitter<'a>,
        first_row: FirstRow,
    ) -> Result<bool> {
        let found = self.found.as_ref();
        let recognised = found.filter(|found| found.header.certainty > Certainty::Unknown);
        if let Some(found) = recognised {
            let row = ahead.clone().row(line, found.separator, splitter).unwrap_or(line);
            if found.has_row(row.text, splitter) {
                return Ok(false);
            }
        }
        if let Some(comment) = fields::comment(line.text) {
            // A header in a comment never replaces one that is not in a comment.
            if found.is_none_or(|found| found.is_comment) {
                for clause in fields::clauses(comment) {
                    let separator = separator::of(clause);
                    let header = by_name(&splitter.split(clause, separator), separator);
                    self.consider_header(line, header, &splitter.split(clause, separator), separator, true);
                }
            }
            return Ok(true);
        }
        let uncommented = fields::uncommented(line.text);
        let separator = separator::of(uncommented);
        // A header may have `#` or a line break in a name.
        let mut after_row = ahead.clone();
        if let Ok(whole) = after_row.row(line, separator::of(line.text), splitter) {
            let separator = separator::of(whole.text);
            let header = by_name(&splitter.split(whole.text, separator), separator);
            if header.is_some() && !splitter.split(uncommented, separator).iter().any(|cell| is_number(cell))
            {
                *ahead = after_row;
                self.consider_header(line, header, &[], separator, false);
                return Ok(true);
            }
        }
        let cells = splitter.split(uncommented, separator);
        let filled: Vec<&str> = cells.iter().copied().filter(|cell| !cell.is_empty()).collect();
        if filled.is_empty() {
            return Ok(true);
        }
        let header = by_name(&cells, separator);
        // A line with the same layout as the header above it is a row, even if it is malformed. So is any
        // line with a digit, under a header that names the coordinates.
        let is_row = found.filter(|found| !found.is_comment).is_some_and(|found| {
            let is_named = found.header.certainty == Certainty::ByName;
            (found.header.width == cells.len() && (found.separator == ' ') == (separator == ' '))
                || (is_named && uncommented.contains(|letter: char| letter.is_ascii_digit()))
        });
        if header.is_none() && (is_row || !is_text(&filled)) {
            let has_header = self.order_error.is_some()
                || found.is_some_and(|found| match found.header.certainty {
                    Certainty::Unknown => !found.is_comment && found.separator == separator,
                    _ => true,
                });
            // A leading tab may be only indentation.
            let candidate_cells = if separator == '\t' { &filled } else { &cells };
            let has_box_width = matches!(filled.len(), 4 | 6) || first_row.header;
            if has_header
                || !has_box_width
                || !first_row.is_header(candidate_cells).with_context(|| format!("line {}", line.number))?
            {
                return Ok(false);
            }
            let header = Header::by_position(&cells, false)
                .ok()
                .flatten()
                .map(|header| Header { certainty: Certainty::ByPosition, ..header });
            let header = header.with_context(|| {
                format!("line {}: this header has neither 4 nor 6 columns for a box", line.number)
            })?;
            self.consider_header(line, Some(header), &[], separator, false);
            return Ok(true);
        }
        self.title = self.title.or(Some(line.number));
        self.consider_header(line, header, &cells, separator, false);
        Ok(true)
    }

    /// Keeps `header` if it is at least as certain as the best so far. If `header` is `None`, tries to
    /// recognise one from the positions of `cells`.
    fn consider_header(
        &mut self,
        line: Line<'_>,
        header: Option<Header>,
        cells: &[&str],
        separator: char,
        is_comment: bool,
    ) {
        // A comment with numbers in it is a box that was commented out.
        let is_header =
            cells.len() <= MAX_COLUMNS && !(is_comment && cells.iter().any(|cell| is_number(cell)));
        let by_position =
            || if is_header { Header::by_position(cells, separator == ' ' || is_comment) } else { Ok(None) };
        match header.map_or_else(by_position, |header| Ok(Some(header))) {
            Ok(Some(header))
                if self.found.as_ref().is_none_or(|old| old.header.certainty <= header.certainty) =>
            {
                self.found = Some(FoundHeader { header, line: line.number, separator, is_comment });
            }
            Ok(_) => {}
            Err(order_error) => {
                _ = self.order_error.get_or_insert(order_error.context(format!("line {}", line.number)))
            }
        }
    }

    /// Returns the header, unless the first row of data shows that it was only a title.
    fn finish<'a>(
        self,
        first: Line<'a>,
        splitter: &mut Splitter<'a>,
        first_row: FirstRow,
    ) -> Result<Option<FoundHeader>> {
        let is_named = self.found.as_ref().is_some_and(|found| found.header.certainty == Certainty::ByName);
        if let Some(order_error) = self.order_error.filter(|_| !is_named) {
            return Err(order_error);
        }
        let Some(mut found) = self.found else { return Ok(None) };
        let uncommented =
            if found.has_row(first.text, splitter) { first.text } else { fields::uncommented(first.text) };
        let separator = separator::of(uncommented);
        let width = splitter.split(uncommented, separator).iter().filter(|cell| !cell.is_empty()).count();
        let header = &mut found.header;
        if found.is_comment && width == header.columns.len() {
            *header = header.without_other_columns();
        }
        let is_title = match header.certainty {
            Certainty::ByName => false,
            _ if found.separator == ' ' && width != header.width => true,
            Certainty::ByPosition => false,
            Certainty::Unknown => {
                found.separator != separator
                    || width < header.columns.len()
                    || (found.is_comment && separator == ' ' && header.may_be_prose)
            }
        };
        if first_row.header {
            header.certainty = header.certainty.max(Certainty::ByPosition);
        }
        Ok(Some(found).filter(|_| !is_title))
    }
}

impl FoundHeader {
    /// Whether `line` is a row of this header's table, even if it starts like a comment: `#1,0,0,1,1` is a
    /// row under `name,min_x,min_y,max_x,max_y`. A row that has lost a number still counts, so that it gets
    /// an error.
    pub fn has_row<'a>(&self, line: &'a str, splitter: &mut Splitter<'a>) -> bool {
        let Header { columns, width, .. } = &self.header;
        // A header in a comment is often typed by hand. So its separator is not trusted, and only a row of
        // exactly its width counts.
        let separator = if self.is_comment { separator::of(line) } else { self.separator };
        let cells = splitter.split(line, separator);
        let numbers = columns.iter().filter(|&&column| cells.get(column).is_some_and(|cell| is_number(cell)));
        let is_spaced_comment = separator == ' ' && cells.first() == Some(&"#");
        let fits = cells.len() == *width;
        let may_be_row =
            if self.is_comment { fits && !is_spaced_comment } else { fits || !is_spaced_comment };
        may_be_row && !columns.contains(&0) && 2 * numbers.count() >= columns.len()
    }
}

/// Recognises a header that names each coordinate. If spaces separate the cells, each name may be two words,
/// as in `X Min`.
fn by_name(cells: &[&str], separator: char) -> Option<Header> {
    if cells.len() > MAX_COLUMNS {
        return None;
    }
    Header::by_name(cells).or_else(|| {
        let pairs: Vec<String> = cells.chunks(2).map(|words| words.join(" ")).collect();
        Header::by_name(&Vec::from_iter(pairs.iter().map(String::as_str))).filter(|_| separator == ' ')
    })
}

fn is_number(cell: &str) -> bool {
    numbers::parse::<f64>(cell).is_some()
}

/// Whether the cells are a title or a header. A line is a malformed box instead if it starts like a number,
/// is at least half numbers, or repeats one word such as `NA`.
fn is_text(cells: &[&str]) -> bool {
    let numbers = cells.iter().filter(|cell| is_number(cell)).count();
    let repeats = cells.len() > 1 && cells.iter().all(|cell| *cell == cells[0]);
    !numbers::starts_like_number(cells[0]) && !repeats && (numbers < 2 || 2 * numbers < cells.len())
}
