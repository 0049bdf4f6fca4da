//! The titles, comments and header above a box file's first box.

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

/// No line with more cells is a header.
const MAX_COLUMNS: usize = 1000;

/// A header, and how it was written.
pub struct Heading {
    pub header: Header,
    pub line: usize,
    pub separator: char,
    is_comment: bool,
}

#[derive(Default)]
struct Preamble {
    heading: Option<Heading>,
    /// The first line of text.
    title: Option<usize>,
    /// The first header that shows a wrong order. It counts unless one with names outweighs it.
    fault: Option<Error>,
}

/// Takes the lines before the first box, and gives the header that holds for the boxes.
pub fn read<'a>(
    lines: &mut Lines<'a>,
    splitter: &mut Splitter<'a>,
    first_row: FirstRow,
) -> Result<Option<Heading>> {
    let mut preamble = Preamble::default();
    loop {
        let mut ahead = lines.clone();
        let Some(line) = ahead.next() else { break };
        if !preamble.take(line, &mut ahead, splitter, first_row)? {
            return preamble.settle(line, splitter, first_row);
        }
        *lines = ahead;
    }
    match preamble.title.filter(|_| preamble.heading.is_none() && preamble.fault.is_none()) {
        Some(number) => {
            bail!("line {number}: found text, but no header and no boxes; a box is 4 or 6 numbers")
        }
        None => Ok(None),
    }
}

impl Preamble {
    /// Whether the line is a part of it.
    fn take<'a>(
        &mut self,
        line: Line<'a>,
        ahead: &mut Lines<'a>,
        splitter: &mut Splitter<'a>,
        first_row: FirstRow,
    ) -> Result<bool> {
        let heading = self.heading.as_ref();
        let names = heading.filter(|heading| heading.header.certainty > Certainty::Unknown);
        if let Some(heading) = names {
            let row = ahead.clone().row(line, heading.separator, splitter).unwrap_or(line);
            if heading.has_row(row.text, splitter) {
                return Ok(false);
            }
        }
        if let Some(comment) = fields::comment(line.text) {
            // It cannot outweigh a header that is no comment.
            if heading.is_none_or(|heading| heading.is_comment) {
                for clause in fields::clauses(comment) {
                    let separator = separator::of(clause);
                    let header = by_name(&splitter.split(clause, separator), separator);
                    self.note(line, header, &splitter.split(clause, separator), separator, true);
                }
            }
            return Ok(true);
        }
        let bare = fields::uncommented(line.text);
        let separator = separator::of(bare);
        // A header may have `#` or a line break in a name.
        let mut beyond = ahead.clone();
        if let Ok(whole) = beyond.row(line, separator::of(line.text), splitter) {
            let separator = separator::of(whole.text);
            let header = by_name(&splitter.split(whole.text, separator), separator);
            if header.is_some() && !splitter.split(bare, separator).iter().any(|cell| is_number(cell)) {
                *ahead = beyond;
                self.note(line, header, &[], separator, false);
                return Ok(true);
            }
        }
        let cells = splitter.split(bare, separator);
        let filled: Vec<&str> = cells.iter().copied().filter(|cell| !cell.is_empty()).collect();
        if filled.is_empty() {
            return Ok(true);
        }
        let header = by_name(&cells, separator);
        // Under a header, a line in its form is a box gone wrong. So is any with a digit, under names.
        let is_row = heading.filter(|heading| !heading.is_comment).is_some_and(|heading| {
            let is_named = heading.header.certainty == Certainty::ByName;
            (heading.header.width == cells.len() && (heading.separator == ' ') == (separator == ' '))
                || (is_named && bare.contains(|letter: char| letter.is_ascii_digit()))
        });
        if header.is_none() && (is_row || !is_text(&filled)) {
            let has_header = self.fault.is_some()
                || heading.is_some_and(|heading| match heading.header.certainty {
                    Certainty::Unknown => !heading.is_comment && heading.separator == separator,
                    _ => true,
                });
            // A leading tab may only indent.
            let shown = if separator == '\t' { &filled } else { &cells };
            let is_box_wide = matches!(filled.len(), 4 | 6) || first_row.header;
            if has_header
                || !is_box_wide
                || !first_row.is_header(shown).with_context(|| format!("line {}", line.number))?
            {
                return Ok(false);
            }
            let header = Header::by_place(&cells, false)
                .ok()
                .flatten()
                .map(|header| Header { certainty: Certainty::ByPlace, ..header });
            let header = header.with_context(|| {
                format!("line {}: this header has neither 4 nor 6 columns for a box", line.number)
            })?;
            self.note(line, Some(header), &[], separator, false);
            return Ok(true);
        }
        self.title = self.title.or(Some(line.number));
        self.note(line, header, &cells, separator, false);
        Ok(true)
    }

    /// Keeps the surest header so far, and of equals the last. Without `header`, it goes by the places of `cells`.
    fn note(
        &mut self,
        line: Line<'_>,
        header: Option<Header>,
        cells: &[&str],
        separator: char,
        is_comment: bool,
    ) {
        // A comment with numbers in it is a box that was taken out.
        let is_header =
            cells.len() <= MAX_COLUMNS && !(is_comment && cells.iter().any(|cell| is_number(cell)));
        let by_place =
            || if is_header { Header::by_place(cells, separator == ' ' || is_comment) } else { Ok(None) };
        match header.map_or_else(by_place, |header| Ok(Some(header))) {
            Ok(Some(header))
                if self.heading.as_ref().is_none_or(|old| old.header.certainty <= header.certainty) =>
            {
                self.heading = Some(Heading { header, line: line.number, separator, is_comment });
            }
            Ok(_) => {}
            Err(fault) => _ = self.fault.get_or_insert(fault.context(format!("line {}", line.number))),
        }
    }

    /// The first box shows whether what looked like a header is one.
    fn settle<'a>(
        self,
        first: Line<'a>,
        splitter: &mut Splitter<'a>,
        first_row: FirstRow,
    ) -> Result<Option<Heading>> {
        let is_named =
            self.heading.as_ref().is_some_and(|heading| heading.header.certainty == Certainty::ByName);
        if let Some(fault) = self.fault.filter(|_| !is_named) {
            return Err(fault);
        }
        let Some(mut heading) = self.heading else { return Ok(None) };
        let bare =
            if heading.has_row(first.text, splitter) { first.text } else { fields::uncommented(first.text) };
        let separator = separator::of(bare);
        let width = splitter.split(bare, separator).iter().filter(|cell| !cell.is_empty()).count();
        let header = &mut heading.header;
        if heading.is_comment && width == header.places.len() {
            *header = header.without_other_columns();
        }
        let is_title = match header.certainty {
            Certainty::ByName => false,
            _ if heading.separator == ' ' && width != header.width => true,
            Certainty::ByPlace => false,
            Certainty::Unknown => {
                heading.separator != separator
                    || width < header.places.len()
                    || (heading.is_comment && separator == ' ' && header.may_be_prose)
            }
        };
        if first_row.header {
            header.certainty = header.certainty.max(Certainty::ByPlace);
        }
        Ok(Some(heading).filter(|_| !is_title))
    }
}

impl Heading {
    /// Whether a line is a row of its table, even if it starts like a comment: `#1,0,0,1,1` is one under
    /// `name,min_x,min_y,max_x,max_y`. A row that has lost a number still counts, so that it gets an error.
    pub fn has_row<'a>(&self, line: &'a str, splitter: &mut Splitter<'a>) -> bool {
        let Header { places, width, .. } = &self.header;
        // A header in a comment is often typed by hand, so it vouches for neither the separator nor a broken row.
        let separator = if self.is_comment { separator::of(line) } else { self.separator };
        let cells = splitter.split(line, separator);
        let numbers = places.iter().filter(|&&place| cells.get(place).is_some_and(|cell| is_number(cell)));
        let is_spaced_comment = separator == ' ' && cells.first() == Some(&"#");
        let fits = cells.len() == *width;
        let may_be_row =
            if self.is_comment { fits && !is_spaced_comment } else { fits || !is_spaced_comment };
        may_be_row && !places.contains(&0) && 2 * numbers.count() >= places.len()
    }
}

/// With only spaces between the names, each may be two words, as in `X Min`.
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

/// A title or a header. A line that starts like a number, is half numbers or repeats one word, such as
/// `NA`, is a box gone wrong.
fn is_text(cells: &[&str]) -> bool {
    let numbers = cells.iter().filter(|cell| is_number(cell)).count();
    let repeats = cells.len() > 1 && cells.iter().all(|cell| *cell == cells[0]);
    !numbers::starts_like_one(cells[0]) && !repeats && (numbers < 2 || 2 * numbers < cells.len())
}
