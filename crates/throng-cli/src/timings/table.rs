//! A table of any columns, or of one.

use anyhow::{Context, Result, bail, ensure};

use super::{Form, Timings, Unit, listed, sequence::Sequence};
use crate::{
    fields,
    numbers::{self, Marks},
};

/// Rows that spreadsheets put under a table, by their first cell.
const SUMMARIES: [&str; 13] = [
    "total", "sum", "average", "avg", "mean", "median", "min", "max", "stdev", "stddev", "std", "standard",
    "variance",
];

/// Columns that number the rows.
const COUNTERS: [&str; 7] = ["frame", "step", "run", "round", "sample", "index", "id"];

const MAX_COLUMNS: usize = 1000;

pub struct Table<'a> {
    /// Empty if it has none.
    pub header: Vec<&'a str>,
    /// Each with its line number.
    rows: Vec<(usize, &'a str)>,
    /// `None` if there is one column. A space stands for any run of blanks.
    separator: Option<char>,
}

impl<'a> Table<'a> {
    /// The last line is the surest to be data, so it shows the separator, and which lines are titles.
    pub fn of(text: &'a str, column: Option<&str>) -> Result<Self> {
        let is_filled = |line: &(usize, &str)| {
            !fields::uncommented(line.1).trim_matches([',', ';', '|', '\t', ' ', '"']).is_empty()
        };
        let mut table = Self {
            header: Vec::new(),
            rows: fields::lines(text)?.filter(is_filled).collect(),
            separator: None,
        };
        let is_tracys: bool = text.contains("src_line");
        table.rows.retain(|line| is_tracys || !is_summary(line.1));
        let Some(&(_, last)) = table.rows.last() else { return Ok(table) };
        // A header with Tracy's columns vouches for its rows, whose names may hold anything.
        let known: Option<usize> = table.rows.iter().position(|line| line.1.contains("src_line"));
        let unquoted: String = known
            .map_or(fields::uncommented(last), |place| table.rows[place].1)
            .split('"')
            .step_by(2)
            .collect();
        let is_spaced: bool = table.has_spaced_decimals(&unquoted);
        table.separator = ['\t', ';', '|', ',']
            .into_iter()
            .find(|&mark| unquoted.contains(mark) && !(mark == ',' && is_spaced))
            .or(unquoted.trim().contains(' ').then_some(' '));
        let last: Vec<&str> = table.fields(last);
        // The last row may end in empty cells, so a row near it can be wider.
        let width: usize =
            table.rows.iter().rev().take(3).map(|line| table.fields(line.1).len()).fold(0, usize::max);
        let is_data = |line: &(usize, &str)| {
            let fields: Vec<&str> = table.fields(line.1);
            // A header may have numbers for names, but then it has a word above the first number of a row.
            let is_named: bool = is_number(last[0]) && fields[0].starts_with(char::is_alphabetic);
            numbers::starts_like_one(fields[0])
                || (width == 1 && fields::is_gap(fields[0]))
                || (fields.len() >= width
                    && table.separator != Some(' ')
                    && !is_named
                    && fields.iter().any(|field| is_number(field)))
        };
        let first: usize = (known.map(|place| place + 1).or(table.rows.iter().position(is_data)))
            .or_else(|| table.first_under_header(width))
            .unwrap_or(table.rows.len());
        // Under a header of one word, a line that ends in a number is a timing gone wrong.
        if let [.., (_, above), (number, line)] = table.rows[..first]
            && width == 1
            && !above.trim().contains(' ')
        {
            let is_timing: bool =
                line.rsplit(' ').next().is_some_and(|word| word.contains(['.', ',']) && is_number(word));
            ensure!(!is_timing, "line {number}: {:?} is not a number", line.trim());
        }
        table.header = first.checked_sub(1).map_or(Vec::new(), |place| table.fields(table.rows[place].1));
        ensure!(
            first < table.rows.len() || first <= 1 || known.is_some(),
            "line {}: found text, but no timings",
            table.rows[0].0
        );
        table.rows.drain(..first);
        let is_one_column: bool = match table.header[..] {
            [] => column.is_none(),
            [name] => column.is_none_or(|column| column == "1" || column.eq_ignore_ascii_case(name)),
            _ => false,
        };
        if is_one_column && matches!(table.separator, None | Some(',')) {
            table.settle_commas()?;
        }
        Ok(table)
    }

    /// With only spaces between cells, a row that starts with a name looks like a title, but for its header.
    fn first_under_header(&self, width: usize) -> Option<usize> {
        let has_number = |line: &str| -> Option<bool> {
            let fields: Vec<&str> = self.fields(line);
            (fields.len() == width).then(|| fields.into_iter().any(is_number))
        };
        let is_start = |&row: &usize| {
            has_number(self.rows[row - 1].1) == Some(false) && has_number(self.rows[row].1) == Some(true)
        };
        (1..self.rows.len()).find(is_start)
    }

    /// Whether a row such as `3 1,25` has spaces between its cells. In `run 1,25` only a header can tell.
    fn has_spaced_decimals(&self, row: &str) -> bool {
        let words: Vec<&str> = row.split_whitespace().collect();
        let is_text = |line: &&str| !line.split_whitespace().any(is_number);
        let header = || self.rows.iter().rev().map(|line| fields::uncommented(line.1)).find(is_text);
        words.len() > 1
            && fields::has_only_decimal_commas(row)
            && (words.iter().all(|word| is_number(word))
                || header().is_some_and(|header| {
                    !header.contains(',') && header.split_whitespace().count() == words.len()
                }))
    }

    /// Without a header to tell, lines such as `1,5` are taken for one column with decimal commas.
    fn settle_commas(&mut self) -> Result<()> {
        let is_whole = |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
        let parts = || {
            self.rows
                .iter()
                .map(|row| fields::uncommented(row.1).trim())
                .map(|line| line.split_once(',').unwrap_or((line, "0")))
        };
        if !parts().all(|(whole, fraction)| is_whole(whole) && is_whole(fraction)) {
            return Ok(());
        }
        let commas: usize = self.rows.iter().filter(|row| fields::uncommented(row.1).contains(',')).count();
        let mut firsts = Sequence::default();
        parts().for_each(|part| firsts.add(part.0));
        ensure!(
            commas < self.rows.len() || !self.header.is_empty() || !firsts.counts_up(),
            "these may be decimal commas or two columns; add a header, or choose one with --column"
        );
        self.separator = None;
        Ok(())
    }

    /// At least one.
    fn fields(&self, line: &'a str) -> Vec<&'a str> {
        let mut fields: Vec<&str> = self.raw_fields(fields::uncommented(line));
        fields::tidy(&mut fields);
        fields.resize(fields.len().max(1), "");
        fields
    }

    fn raw_fields(&self, line: &'a str) -> Vec<&'a str> {
        match self.separator {
            None => vec![line],
            Some(' ') => line.split_whitespace().collect(),
            Some(mark) => fields::split_unquoted(line, mark).collect(),
        }
    }

    /// Each row's line number and fields, as they stand, for files in which `#` starts no comment.
    pub fn raw_rows(&self) -> impl Iterator<Item = (usize, Vec<&'a str>)> {
        self.rows.iter().map(|&(number, line)| (number, self.raw_fields(line)))
    }

    pub fn place_of(&self, name: &str) -> Option<usize> {
        let place = |is_it: &dyn Fn(&str) -> bool| self.header.iter().position(|own| is_it(own));
        place(&|own| own == name).or_else(|| place(&|own| own.eq_ignore_ascii_case(name)))
    }

    /// The column of that name or number, or else the only one that can be timings.
    pub fn column(&self, name: Option<&str>) -> Result<Timings> {
        let first: Vec<&str> = self.rows.first().map_or(vec![""], |row| self.fields(row.1));
        let width: usize = if self.header.len() >= first.len() { self.header.len() } else { first.len() };
        ensure!(width <= MAX_COLUMNS, "it has {width} columns, and the limit is {MAX_COLUMNS}");
        let header: &[&str] = if self.header.len() == width { &self.header } else { &[] };
        let choices = || if header.is_empty() { format!("1 to {width}") } else { listed(header.iter()) };
        let is_counter = |place: usize| {
            header.get(place).is_some_and(|name| COUNTERS.contains(&name.to_lowercase().as_str()))
        };
        let place: usize = match name {
            Some(name) => {
                let numbered: Option<usize> = name.parse().ok().filter(|number| (1..=width).contains(number));
                let named: Option<usize> = self.place_of(name).filter(|_| !header.is_empty());
                named
                    .or(numbered.map(|number| number - 1))
                    .with_context(|| format!("it has no column {name:?}, only {}", choices()))?
            }
            None if width == 1 && !is_counter(0) => 0,
            None => {
                let columns: Vec<Sequence> = self.sequences(width);
                let may_be_timings = |&place: &usize| {
                    let column: &Sequence = &columns[place];
                    column.has_number() && !column.counts_up() && !(is_counter(place) && column.never_falls())
                };
                match (0..width).filter(may_be_timings).take(2).collect::<Vec<usize>>()[..] {
                    [only] => only,
                    [] => bail!(
                        "none of its columns holds timings; if one does, choose it with --column: {}",
                        choices()
                    ),
                    _ => bail!("it has several columns; choose one with --column: {}", choices()),
                }
            }
        };
        let title: String = header.get(place).map_or((place + 1).to_string(), |&name| name.to_owned());
        let part: String = if width == 1 { String::new() } else { format!("column {title}") };
        Ok(Timings {
            values: self.numbers(place, width)?,
            unit: Unit::of_column(&title),
            part,
            form: Form::Table,
        })
    }

    /// What each column is like, from one pass.
    fn sequences(&self, width: usize) -> Vec<Sequence> {
        let mut columns: Vec<Sequence> = vec![Sequence::default(); width];
        for row in &self.rows {
            columns.iter_mut().zip(self.fields(row.1)).for_each(|(column, cell)| column.add(cell));
        }
        columns
    }

    /// Empty cells are skipped, as columns may differ in length.
    fn numbers(&self, place: usize, width: usize) -> Result<Vec<f64>> {
        let mut cells: Vec<(usize, &str)> = Vec::new();
        for &(number, line) in &self.rows {
            let fields: Vec<&str> = self.fields(line);
            ensure!(
                fields.len() <= width,
                "line {number}: it has {} fields, and the table {width}",
                fields.len()
            );
            let has_unit: bool = fields.get(place + 1).is_some_and(|next| Unit::named(next).is_some());
            ensure!(
                !has_unit,
                "line {number}: give the unit once, in a header such as time_ms, and the timings as bare numbers"
            );
            cells.extend(fields.get(place).filter(|field| !field.is_empty()).map(|&field| (number, field)));
        }
        let mut marks = Marks::default();
        marks.has_semicolons = self.separator == Some(';');
        cells.iter().for_each(|&(number, cell)| marks.note(number, cell));
        marks.check()?;
        cells.iter().map(|&(number, cell)| timing(cell).with_context(|| format!("line {number}"))).collect()
    }
}

/// A header may start with the same word, and go on to names such as `95th` or `99%`.
fn is_summary(line: &str) -> bool {
    let mut cells = line.split([',', ';', '|', '\t', ' ', ':']).map(fields::unquoted);
    let is_figure = |cell: &str| {
        !cell.starts_with(char::is_alphabetic)
            && cell.contains(|letter: char| letter.is_ascii_digit())
            && !["th", "%"].iter().any(|end| cell.ends_with(end))
    };
    cells.next().is_some_and(|first| SUMMARIES.iter().any(|word| word.eq_ignore_ascii_case(first)))
        && cells.any(is_figure)
}

fn is_number(field: &str) -> bool {
    numbers::parse::<f64>(field).is_some()
}

pub fn timing(field: &str) -> Result<f64> {
    let value: f64 = numbers::required(field)?;
    ensure!(value.is_finite(), "{field:?} is not a finite number");
    Ok(value)
}
