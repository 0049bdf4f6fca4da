//! Reads a box file. Each row is a box: its minimum corner and then its maximum, unless a header gives
//! another order.

mod column_name;
mod header;
mod preamble;
mod separator;
mod single_precision;
#[cfg(test)]
mod tests;
mod totals;

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use throng_pairs::{Aabb, BoxFault};

use self::{header::Certainty, preamble::FoundHeader, totals::Totals};
use crate::{
    fields::{self, Line, Lines, Splitter},
    first_row::FirstRow,
    numbers::{self, DecimalMarks},
};

/// A file's boxes in single precision. Two of them overlap exactly when the file's boxes do.
pub enum Boxes {
    D2(Vec<Aabb<2>>),
    D3(Vec<Aabb<3>>),
}

pub fn read(path: &Path, first_row: FirstRow) -> Result<Boxes> {
    let table =
        BoxTable::parse(&fields::read(path)?, first_row).with_context(|| path.display().to_string())?;
    Ok(table.to_boxes())
}

/// A file's boxes in double precision, as they were written.
#[derive(Default)]
pub struct BoxTable {
    /// The coordinates of each box in turn: the minimum corner and then the maximum.
    coordinates: Vec<f64>,
    /// The number of coordinates in a box, which the first box decides.
    width: usize,
    /// For each axis whose columns may be in either order, whether they are reversed. It is `None` until a
    /// box with some extent on that axis shows the order.
    is_reversed: [Option<bool>; 3],
    marks: DecimalMarks,
    totals: Totals,
}

impl BoxTable {
    /// Parses the text of a box file. An error names the line.
    pub fn parse(text: &str, first_row: FirstRow) -> Result<Self> {
        let mut lines = Lines::of(text)?;
        let splitter = &mut Splitter::default();
        let found = preamble::read(&mut lines, splitter, first_row)?;
        let found = found.as_ref();
        let mut table = Self::default();
        while let Some(line) = lines.next() {
            let is_comment = fields::uncommented(line.text).trim().is_empty();
            if is_comment && !found.is_some_and(|found| found.has_row(line.text, splitter)) {
                continue;
            }
            let (row, separator) = match found.filter(|found| found.header.width > found.header.columns.len())
            {
                Some(found) => labelled_row(found, line, &mut lines, splitter)?,
                None => numeric_row(line),
            };
            let tabs = (separator == '\t').then(|| row.matches('\t').count());
            table.marks.has_semicolons |= separator == ';';
            let fields = splitter.split(row, separator);
            if let Err(error) = table.add_row(line.number, fields, tabs, found) {
                // The likelier cause of an inverted box is a thousands separator that was read as a decimal
                // mark.
                if matches!(error.downcast_ref(), Some(BoxFault::Inverted { .. })) {
                    table.marks.check()?;
                }
                return Err(error.context(format!("line {}", line.number)));
            }
        }
        table.marks.check()?;
        if let Some(found) = found.filter(|found| found.header.certainty == Certainty::Unknown) {
            ensure!(
                !table.may_be_ordered_by_axis(),
                "line {}: these names do not tell whether the columns are min_x,min_y,max_x,max_y or \
                 min_x,max_x,min_y,max_y, and the numbers fit both; name them so, or pass --header for the first",
                found.line
            );
        }
        Ok(table)
    }

    pub fn to_boxes(&self) -> Boxes {
        if self.width == 6 {
            Boxes::D3(single_precision::boxes(&self.coordinates))
        } else {
            Boxes::D2(single_precision::boxes(&self.coordinates))
        }
    }

    /// Adds the box in a row's `fields`, unless the row is empty or is a spreadsheet's row of totals.
    fn add_row(
        &mut self,
        line: usize,
        mut fields: Vec<&str>,
        tabs: Option<usize>,
        found: Option<&FoundHeader>,
    ) -> Result<()> {
        let header = found.map(|found| &found.header);
        if let Some(header) = header {
            // A `#` starts a comment in a coordinate, and also in the last column, where cutting a name short
            // does no harm.
            fields::drop_comment(&mut fields, |column| {
                column + 1 >= header.width || header.columns.contains(&column)
            });
        }
        let Some(&name) = fields.first() else { return Ok(()) };
        match header {
            Some(header) => header.select_coordinates(&mut fields, tabs)?,
            // Without a header to give empty cells a column, repeated tabs are only alignment.
            None => fields.retain(|field| tabs.is_none() || !field.is_empty()),
        }
        match (self.width, fields.len()) {
            (0, count @ (4 | 6)) => self.width = count,
            (0, count) => bail!("a box is 4 numbers in 2D or 6 in 3D, but this line has {count}"),
            (width, count) => ensure!(
                count == width,
                "expected {width} numbers, as in the first box, but this line has {count}"
            ),
        }
        let start = self.coordinates.len();
        for field in fields {
            self.marks.record(line, field);
            self.coordinates.push(numbers::required(field)?);
        }
        let (min, max) = self.coordinates[start..].split_at_mut(self.width / 2);
        for (axis, (min, max)) in min.iter_mut().zip(max).enumerate() {
            let is_reversible = header.is_some_and(|header| header.reversible_axes.contains(&axis));
            if is_reversible && min != max && *self.is_reversed[axis].get_or_insert(min > max) {
                std::mem::swap(min, max);
            }
            let fault = if !(min.is_finite() && max.is_finite()) {
                BoxFault::NotFinite { axis }
            } else if min > max {
                BoxFault::Inverted { axis }
            } else {
                continue;
            };
            return Err(fault).context(format!("box {}", start / self.width));
        }
        if self.totals.is_summary_row(name, &self.coordinates[start..]) {
            self.coordinates.truncate(start);
        } else {
            self.totals.add(&self.coordinates[start..]);
        }
        Ok(())
    }

    /// Whether there are at least two boxes, and all would be just as valid if the columns were
    /// `min_x,max_x,min_y,max_y`.
    fn may_be_ordered_by_axis(&self) -> bool {
        self.coordinates.len() > self.width && self.coordinates.chunks(2).all(|bounds| bounds[0] <= bounds[1])
    }
}

/// Returns the text and the separator of a row that holds only numbers.
fn numeric_row(line: Line<'_>) -> (&str, char) {
    let text = fields::uncommented(line.text);
    (text, separator::of(text))
}

/// Returns the text and the separator of a row that has other columns besides its coordinates.
///
/// Those columns may hold any character, so the header's separator is tried first. If that gives too few
/// fields, as it may under a header that was typed into a comment, the separator is detected from the row.
fn labelled_row<'a>(
    found: &FoundHeader,
    line: Line<'a>,
    lines: &mut Lines<'a>,
    splitter: &mut Splitter<'a>,
) -> Result<(&'a str, char)> {
    let coordinates = found.header.columns.len();
    let mut after_row = lines.clone();
    let row = after_row.row(line, found.separator, splitter)?;
    let is_usable = |field: &&str| found.separator != ' ' || numbers::parse::<f64>(field).is_some();
    if splitter.split_raw(row.text, found.separator).into_iter().filter(is_usable).count() >= coordinates {
        *lines = after_row;
        return Ok((row.text, found.separator));
    }
    let separator = separator::of(line.text);
    Ok((lines.row(line, separator, splitter)?.text, separator))
}
