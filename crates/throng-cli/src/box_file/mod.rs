//! The box file: a box a row, its lowest corner and then its highest, unless a header says otherwise.

mod header;
mod names;
mod narrow;
mod preamble;
mod separator;
#[cfg(test)]
mod tests;
mod totals;

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use throng_pairs::{Aabb, BoxFault};

use self::{header::Certainty, preamble::Heading, totals::Totals};
use crate::{
    fields::{self, Line, Lines, Splitter},
    first_row::FirstRow,
    numbers::{self, Marks},
};

/// Boxes that overlap just where those of the file do.
pub enum Boxes {
    D2(Vec<Aabb<2>>),
    D3(Vec<Aabb<3>>),
}

pub fn read(path: &Path, first_row: FirstRow) -> Result<Boxes> {
    let table = Table::parse(&fields::read(path)?, first_row).with_context(|| path.display().to_string())?;
    Ok(table.narrowed())
}

/// The boxes as written.
#[derive(Default)]
pub struct Table {
    /// Of each box, the minimum corner and then the maximum.
    coordinates: Vec<f64>,
    /// How many a box has. The first box decides.
    width: usize,
    /// For each axis whose columns may be in either order, whether they are reversed, once a box has shown it.
    is_reversed: [Option<bool>; 3],
    marks: Marks,
    totals: Totals,
}

impl Table {
    /// An error names the line.
    pub fn parse(text: &str, first_row: FirstRow) -> Result<Self> {
        let mut lines = Lines::of(text)?;
        let splitter = &mut Splitter::default();
        let heading = preamble::read(&mut lines, splitter, first_row)?;
        let heading = heading.as_ref();
        let mut table = Self::default();
        while let Some(line) = lines.next() {
            let is_comment = fields::uncommented(line.text).trim().is_empty();
            if is_comment && !heading.is_some_and(|heading| heading.has_row(line.text, splitter)) {
                continue;
            }
            let (row, separator) =
                match heading.filter(|heading| heading.header.width > heading.header.places.len()) {
                    Some(heading) => named_row(heading, line, &mut lines, splitter)?,
                    None => bare_row(line),
                };
            let tabs = (separator == '\t').then(|| row.matches('\t').count());
            table.marks.has_semicolons |= separator == ';';
            let fields = splitter.split(row, separator);
            if let Err(error) = table.add(line.number, fields, tabs, heading) {
                // A mark for thousands that was taken for a decimal one is the likelier cause of that.
                if matches!(error.downcast_ref(), Some(BoxFault::Inverted { .. })) {
                    table.marks.check()?;
                }
                return Err(error.context(format!("line {}", line.number)));
            }
        }
        table.marks.check()?;
        if let Some(heading) = heading.filter(|heading| heading.header.certainty == Certainty::Unknown) {
            ensure!(
                !table.may_be_by_axis(),
                "line {}: these names do not tell whether the columns are min_x,min_y,max_x,max_y or \
                 min_x,max_x,min_y,max_y, and the numbers fit both; name them so, or pass --header for the first",
                heading.line
            );
        }
        Ok(table)
    }

    pub fn narrowed(&self) -> Boxes {
        if self.width == 6 {
            Boxes::D3(narrow::boxes(&self.coordinates))
        } else {
            Boxes::D2(narrow::boxes(&self.coordinates))
        }
    }

    fn add(
        &mut self,
        line: usize,
        mut fields: Vec<&str>,
        tabs: Option<usize>,
        heading: Option<&Heading>,
    ) -> Result<()> {
        let header = heading.map(|heading| &heading.header);
        if let Some(header) = header {
            // What the last column holds after a `#` matters to nothing.
            fields::drop_comment(&mut fields, |place| {
                place + 1 >= header.width || header.places.contains(&place)
            });
        }
        let Some(&name) = fields.first() else { return Ok(()) };
        match header {
            Some(header) => header.pick(&mut fields, tabs)?,
            // Tabs only line the columns up, unless a header gives the empty cells a place.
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
            self.marks.note(line, field);
            self.coordinates.push(numbers::required(field)?);
        }
        let (min, max) = self.coordinates[start..].split_at_mut(self.width / 2);
        for (axis, (min, max)) in min.iter_mut().zip(max).enumerate() {
            let is_reversible = header.is_some_and(|header| header.reversible.contains(&axis));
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
        if self.totals.are_in(name, &self.coordinates[start..]) {
            self.coordinates.truncate(start);
        } else {
            self.totals.add(&self.coordinates[start..]);
        }
        Ok(())
    }

    /// Whether there are boxes to pair, and they would be as valid with each axis's two ends side by side.
    fn may_be_by_axis(&self) -> bool {
        self.coordinates.len() > self.width && self.coordinates.chunks(2).all(|ends| ends[0] <= ends[1])
    }
}

/// The text and the separator of a row that has only numbers.
fn bare_row(line: Line<'_>) -> (&str, char) {
    let text = fields::uncommented(line.text);
    (text, separator::of(text))
}

/// Those of a row whose other columns may hold anything, so that the header's separator is the one to trust.
/// A row that lacks it, as under a header that was typed into a comment, shows its own.
fn named_row<'a>(
    heading: &Heading,
    line: Line<'a>,
    lines: &mut Lines<'a>,
    splitter: &mut Splitter<'a>,
) -> Result<(&'a str, char)> {
    let coordinates = heading.header.places.len();
    let mut beyond = lines.clone();
    let row = beyond.row(line, heading.separator, splitter)?;
    let is_enough = |field: &&str| heading.separator != ' ' || numbers::parse::<f64>(field).is_some();
    if splitter.raw(row.text, heading.separator).into_iter().filter(is_enough).count() >= coordinates {
        *lines = beyond;
        return Ok((row.text, heading.separator));
    }
    let separator = separator::of(line.text);
    Ok((lines.row(line, separator, splitter)?.text, separator))
}
