//! Reads timings from a plain table of one or more columns.

use std::cell::RefCell;

use anyhow::{Context, Result, bail, ensure};

use super::{Format, Timings, Unit, column_profile::ColumnProfile, list_names};
use crate::{
    fields::{self, Line, Lines, Splitter},
    first_row::FirstRow,
    numbers::{self, DecimalMarks},
};

/// The first words of the summary rows that spreadsheets put under a table.
const SUMMARIES: [&str; 13] = [
    "total", "sum", "average", "avg", "mean", "median", "min", "max", "stdev", "stddev", "std", "standard",
    "variance",
];

/// The names of columns that number the rows.
const COUNTERS: [&str; 7] = ["frame", "step", "run", "round", "sample", "index", "id"];

const MAX_COLUMNS: usize = 1000;

pub struct Table<'a> {
    /// The names of the columns, or nothing if the table has no header.
    pub header: Vec<String>,
    /// The line number and the text of each row of data.
    rows: Vec<(usize, &'a str)>,
    /// The field separator, or `None` if there is one column. A space stands for any run of whitespace.
    separator: Option<char>,
    /// The columns that hold labels rather than numbers, in which `#` starts no comment. They are known only
    /// under a header.
    label_columns: Vec<usize>,
    splitter: RefCell<Splitter<'a>>,
}

impl<'a> Table<'a> {
    /// Finds the separator, the header and the rows of data in `text`.
    ///
    /// Unless a header shows the layout, the last line is used, as it is the likeliest to be data. It gives
    /// the separator, and shows which of the first lines are titles.
    pub fn of(text: &'a str, column: Option<&str>, first_row: FirstRow) -> Result<Self> {
        let lines = Lines::of(text)?;
        let is_tracy = text.contains("src_line");
        let is_kept = |line: &str| {
            !fields::uncommented(line).trim_matches([',', ';', '|', '\t', ' ', '"']).is_empty()
                && (is_tracy || !is_summary(line))
        };
        let mut table = Self {
            header: Vec::new(),
            rows: lines
                .clone()
                .filter(|line| is_kept(line.text))
                .map(|line| (line.number, line.text))
                .collect(),
            separator: None,
            label_columns: Vec::new(),
            splitter: RefCell::default(),
        };
        // Tracy's zone names may contain any character, and it quotes none of them.
        if let Some(header) = lines.clone().find(|line| is_tracy && line.text.contains("src_line")) {
            table.separator = table.separator_of(header.text);
            table.header = table.fields(header.text);
            let rows = lines.skip(header.number).filter(|line| is_kept(line.text.trim_start_matches('#')));
            table.rows = rows.map(|line| (line.number, line.text)).collect();
            return Ok(table);
        }
        if let Some((header, mut below)) = table.find_header_over_labels(lines.clone()) {
            table.rows.clear();
            let separator = table.separator.unwrap_or(',');
            while let Some(line) = below.next() {
                if is_kept(line.text) || table.is_labelled_row(line.text, header.len()) {
                    table
                        .rows
                        .push((line.number, below.row(line, separator, table.splitter.get_mut())?.text));
                }
            }
            table.header = header;
            return Ok(table);
        }
        let Some(&(_, last)) = table.rows.last() else { return Ok(table) };
        table.separator = table.separator_of(fields::uncommented(last));
        let last = table.fields(last);
        // The last row may end in empty cells, so a row near it can be wider.
        let width =
            table.rows.iter().rev().take(3).map(|line| table.fields(line.1).len()).fold(0, usize::max);
        let is_data = |line: &(usize, &'a str)| {
            let fields = table.fields(line.1);
            // A header may have numbers for names, but then it starts with a word where the rows start with a
            // number.
            let is_named = is_number(&last[0]) && fields[0].starts_with(char::is_alphabetic);
            numbers::starts_like_number(&fields[0])
                || (width == 1 && fields::is_missing_value(&fields[0]))
                || (fields.len() >= width
                    && table.separator != Some(' ')
                    && !is_named
                    && fields.iter().any(|field| is_number(field)))
        };
        let first = (table.rows.iter().position(is_data))
            .or_else(|| table.first_under_header(width))
            .unwrap_or(table.rows.len());
        // Under a header of one word, a line that ends in a number is a malformed timing, and not a title.
        if let [.., (_, above), (number, line)] = table.rows[..first]
            && width == 1
            && !above.trim().contains(' ')
        {
            let is_timing =
                line.rsplit(' ').next().is_some_and(|word| word.contains(['.', ',']) && is_number(word));
            ensure!(!is_timing, "line {number}: {:?} is not a number", line.trim());
        }
        table.header = first.checked_sub(1).map_or(Vec::new(), |index| table.fields(table.rows[index].1));
        ensure!(
            first < table.rows.len() || first <= 1,
            "line {}: found text, but no timings",
            table.rows[0].0
        );
        table.rows.drain(..first);
        let is_one_column = match &table.header[..] {
            [] => column.is_none() && !first_row.header,
            [name] => column.is_none_or(|column| column == "1" || column.eq_ignore_ascii_case(name)),
            _ => false,
        };
        if is_one_column && matches!(table.separator, None | Some(',')) {
            table.resolve_commas()?;
        }
        if table.header.is_empty() {
            table.find_hidden_header(lines, first_row)?;
        }
        Ok(table)
    }

    fn separator_of(&self, row: &str) -> Option<char> {
        let row = fields::outside_quotes(row);
        let is_spaced = self.has_spaced_decimals(&row);
        (['\t', ';', '|', ','].into_iter())
            .find(|&mark| row.contains(mark) && !(mark == ',' && is_spaced))
            .or(row.trim().contains(' ').then_some(' '))
    }

    /// Looks for a header of words over a table that has a column of labels, and returns it with the lines
    /// below it. On success it also sets the separator and the label columns.
    ///
    /// Labels may contain any separator, `#` or a line break, so in such a table only the header can show the
    /// separator.
    fn find_header_over_labels(&mut self, mut lines: Lines<'a>) -> Option<(Vec<String>, Lines<'a>)> {
        // Titles and comments are assumed to end within 100 lines.
        for _ in 0..100 {
            let Line { text, .. } = lines.next()?;
            let separator = self.separator_of(text).filter(|&mark| mark != ' ');
            let Some(separator) = separator.filter(|_| !text.trim_start().starts_with("# ")) else {
                continue;
            };
            let splitter = self.splitter.get_mut();
            let header: Vec<String> =
                splitter.split(text, separator).into_iter().map(str::to_owned).collect();
            if header.iter().any(|name| is_number(name)) {
                continue;
            }
            let mut below = lines.clone();
            let mut rows = Vec::new();
            while let Some(line) = below.next().filter(|_| rows.len() < 100) {
                let row = below.row(line, separator, splitter).unwrap_or(line);
                let cells =
                    Vec::from_iter(splitter.split_raw(row.text, separator).into_iter().map(fields::unquoted));
                if !(cells.concat().is_empty()
                    || is_summary(row.text)
                    || row.text.trim_start().starts_with("# "))
                {
                    rows.push(Vec::from_iter(cells.into_iter().map(str::to_owned)));
                }
            }
            // The first timing may be missing or malformed, and its row must still not be taken for a header.
            let is_timing = |cell: &String| {
                let last_word = cell.rsplit(' ').next().unwrap_or_default();
                fields::is_missing_value(cell)
                    || numbers::starts_like_number(cell)
                    || (last_word.contains(['.', ',']) && is_number(last_word))
            };
            let fits = |row: &Vec<String>| {
                row.get(header.len()..).is_some_and(|beyond| beyond.concat().is_empty())
                    && (row.iter().any(is_timing) || row[1..header.len()].concat().is_empty())
            };
            if header.len() < 2 || !rows.first().is_some_and(fits) {
                continue;
            }
            // In a column of numbers, `#3` is a row that was commented out, and not a label.
            let has_no_number = |&index: &usize| {
                rows.iter()
                    .all(|row| row.get(index).is_none_or(|cell| !is_number(fields::uncommented(cell).trim())))
            };
            self.label_columns = (0..header.len()).filter(has_no_number).collect();
            if self.label_columns.is_empty() {
                return None;
            }
            self.separator = Some(separator);
            return Some((header, lines));
        }
        None
    }

    /// Whether a line that looks like a comment is really a row whose label starts with `#`.
    fn is_labelled_row(&self, line: &'a str, width: usize) -> bool {
        let fields = self.fields(line);
        line.trim_start().starts_with('#')
            && fields.len() == width
            && fields.iter().any(|field| is_number(field))
    }

    /// Looks for a header that passes for data, or is a comment just above the data, as NumPy writes it.
    fn find_hidden_header(&mut self, lines: Lines<'a>, first_row: FirstRow) -> Result<()> {
        let Some(&(number, row)) = self.rows.first() else { return Ok(()) };
        let cells = self.fields(row);
        let above =
            lines.take(number - 1).last().and_then(|line| fields::comment(line.text)?.rsplit(": ").next());
        if let Some(comment) = above {
            let separator = self.separator_of(comment).unwrap_or(' ');
            let names = self.splitter.get_mut().split(comment, separator);
            if names.len() == cells.len() && !names.iter().any(|name| is_number(name)) {
                self.header = names.into_iter().map(str::to_owned).collect();
                return Ok(());
            }
        }
        let candidate_cells: Vec<&str> = cells.iter().map(String::as_str).collect();
        if first_row.is_header(&candidate_cells).with_context(|| format!("line {number}"))? {
            self.rows.remove(0);
            // The header is renumbered from 1, since names such as `0,1,2` would clash with the numbers that
            // `--column` takes.
            self.header = (1..=cells.len()).map(|number| number.to_string()).collect();
        }
        Ok(())
    }

    /// Returns the index of the first row with a number that follows a row of words of the same width.
    ///
    /// When spaces separate the cells, a row that starts with a label looks like a title, and only the header
    /// above it shows otherwise.
    fn first_under_header(&self, width: usize) -> Option<usize> {
        let has_number = |line: &'a str| {
            let fields = self.fields(line);
            (fields.len() == width).then(|| fields.iter().any(|field| is_number(field)))
        };
        let is_start = |&row: &usize| {
            has_number(self.rows[row - 1].1) == Some(false) && has_number(self.rows[row].1) == Some(true)
        };
        (1..self.rows.len()).find(is_start)
    }

    /// Whether a row such as `3 1,25` has spaces between its cells, and decimal commas. For `run 1,25`, only
    /// a header can tell.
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

    /// Takes rows such as `1,5` for one column with decimal commas. Fails if there is no header and the parts
    /// before the commas count up, as the rows could then be two columns.
    fn resolve_commas(&mut self) -> Result<()> {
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
        let commas = self.rows.iter().filter(|row| fields::uncommented(row.1).contains(',')).count();
        let mut firsts = ColumnProfile::default();
        parts().for_each(|part| firsts.add(part.0));
        ensure!(
            commas < self.rows.len() || !self.header.is_empty() || !firsts.counts_up(),
            "these may be decimal commas or two columns; add a header, or choose one with --column"
        );
        self.separator = None;
        Ok(())
    }

    /// Splits a row into its fields, without any comment. There is always at least one field.
    fn fields(&self, line: &'a str) -> Vec<String> {
        let mut splitter = self.splitter.borrow_mut();
        let mut fields = match self.separator {
            None => vec![fields::unquoted(fields::uncommented(line))],
            Some(mark) if self.label_columns.is_empty() => splitter.split(fields::uncommented(line), mark),
            Some(mark) => splitter.split(line, mark),
        };
        // A `#` also starts a comment in the last column, where cutting a label short does no harm.
        let may_start_comment =
            |index: usize| !self.label_columns.contains(&index) || index + 1 == self.header.len();
        fields::drop_comment(&mut fields, |index| !self.label_columns.is_empty() && may_start_comment(index));
        fields.resize(fields.len().max(1), "");
        fields.into_iter().map(str::to_owned).collect()
    }

    /// Returns each row's line number and its untrimmed fields, for files in which `#` starts no comment.
    pub fn raw_rows(&self) -> impl Iterator<Item = (usize, Vec<String>)> {
        self.rows.iter().map(|&(number, line)| {
            let mut splitter = self.splitter.borrow_mut();
            let fields = self.separator.map_or(vec![line], |mark| splitter.split_raw(line, mark));
            (number, fields.into_iter().map(str::to_owned).collect())
        })
    }

    /// Returns the index of the column with this name. An exact match is preferred to one that ignores case.
    pub fn column_index(&self, name: &str) -> Option<usize> {
        let index = |is_match: &dyn Fn(&str) -> bool| self.header.iter().position(|own| is_match(own));
        index(&|own| own == name).or_else(|| index(&|own| own.eq_ignore_ascii_case(name)))
    }

    /// Returns the timings in the column with this name or number. Without a name, it picks the only column
    /// that can hold timings.
    pub fn column(&self, name: Option<&str>) -> Result<Timings> {
        let first = self.rows.first().map_or(vec![String::new()], |row| self.fields(row.1));
        let width = if self.header.len() >= first.len() { self.header.len() } else { first.len() };
        ensure!(width <= MAX_COLUMNS, "it has {width} columns, and the limit is {MAX_COLUMNS}");
        let header: &[String] = if self.header.len() == width { &self.header } else { &[] };
        let choices = || if header.is_empty() { format!("1 to {width}") } else { list_names(header.iter()) };
        let is_counter = |index: usize| {
            header.get(index).is_some_and(|name| COUNTERS.contains(&name.to_lowercase().as_str()))
        };
        let index: usize = match name {
            Some(name) => {
                let numbered: Option<usize> = name.parse().ok().filter(|number| (1..=width).contains(number));
                let named = self.column_index(name).filter(|_| !header.is_empty());
                named
                    .or(numbered.map(|number| number - 1))
                    .with_context(|| format!("it has no column {name:?}, only {}", choices()))?
            }
            None if width == 1 && !is_counter(0) => 0,
            None => {
                let columns = self.column_profiles(width);
                let may_be_timings = |&index: &usize| {
                    let column = &columns[index];
                    column.has_number() && !column.counts_up() && !(is_counter(index) && column.never_falls())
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
        let title = header.get(index).map_or((index + 1).to_string(), String::clone);
        let part = if width == 1 { String::new() } else { format!("column {title}") };
        Ok(Timings {
            values: self.numbers(index, width)?,
            unit: Unit::of_column(&title),
            part,
            format: Format::Table,
        })
    }

    /// Profiles all columns in one pass over the rows.
    fn column_profiles(&self, width: usize) -> Vec<ColumnProfile> {
        let mut columns = vec![ColumnProfile::default(); width];
        for row in &self.rows {
            columns.iter_mut().zip(self.fields(row.1)).for_each(|(column, cell)| column.add(&cell));
        }
        columns
    }

    /// Parses the timings in one column. Empty cells are skipped, as columns may differ in length.
    fn numbers(&self, index: usize, width: usize) -> Result<Vec<f64>> {
        let mut cells = Vec::new();
        for &(number, line) in &self.rows {
            let fields = self.fields(line);
            ensure!(
                fields.len() <= width,
                "line {number}: it has {} fields, and the table {width}",
                fields.len()
            );
            let has_unit = fields.get(index + 1).is_some_and(|next| Unit::named(next).is_some());
            ensure!(
                !has_unit,
                "line {number}: give the unit once, in a header such as time_ms, and the timings as bare numbers"
            );
            cells.extend(
                fields.into_iter().nth(index).filter(|field| !field.is_empty()).map(|field| (number, field)),
            );
        }
        let mut marks = DecimalMarks::default();
        marks.has_semicolons = self.separator == Some(';');
        cells.iter().for_each(|(number, cell)| marks.record(*number, cell));
        marks.check()?;
        cells
            .iter()
            .map(|(number, cell)| parse_timing(cell).with_context(|| format!("line {number}")))
            .collect()
    }
}

/// Whether a line is a summary row: a word from [`SUMMARIES`], followed by a number. A header may start with
/// the same word, so names such as `95th` and `99%` do not count as numbers.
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

pub fn parse_timing(field: &str) -> Result<f64> {
    let value: f64 = numbers::required(field)?;
    ensure!(value.is_finite(), "{field:?} is not a finite number");
    Ok(value)
}
