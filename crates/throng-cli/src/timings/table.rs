//! A table of any columns, or of one.

use std::cell::RefCell;

use anyhow::{Context, Result, bail, ensure};

use super::{Form, Timings, Unit, listed, sequence::Sequence};
use crate::{
    fields::{self, Line, Lines, Splitter},
    first_row::FirstRow,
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
    pub header: Vec<String>,
    /// Each with its line number.
    rows: Vec<(usize, &'a str)>,
    /// `None` if there is one column. A space stands for any run of blanks.
    separator: Option<char>,
    /// Under a header, the columns that hold names, in which `#` starts no comment.
    names: Vec<usize>,
    splitter: RefCell<Splitter<'a>>,
}

impl<'a> Table<'a> {
    /// The last line is the surest to be data, so it shows the separator, and which lines are titles.
    pub fn of(text: &'a str, column: Option<&str>, first_row: FirstRow) -> Result<Self> {
        let lines = Lines::of(text)?;
        let is_tracys: bool = text.contains("src_line");
        let is_kept = |line: &str| {
            !fields::uncommented(line).trim_matches([',', ';', '|', '\t', ' ', '"']).is_empty()
                && (is_tracys || !is_summary(line))
        };
        let mut table = Self {
            header: Vec::new(),
            rows: lines
                .clone()
                .filter(|line| is_kept(line.text))
                .map(|line| (line.number, line.text))
                .collect(),
            separator: None,
            names: Vec::new(),
            splitter: RefCell::default(),
        };
        // Tracy's names may hold anything, and it quotes none.
        if let Some(header) = lines.clone().find(|line| is_tracys && line.text.contains("src_line")) {
            table.separator = table.separator_of(header.text);
            table.header = table.fields(header.text);
            let rows = lines.skip(header.number).filter(|line| is_kept(line.text.trim_start_matches('#')));
            table.rows = rows.map(|line| (line.number, line.text)).collect();
            return Ok(table);
        }
        if let Some((header, mut below)) = table.header_over_names(lines.clone()) {
            table.rows.clear();
            let separator = table.separator.unwrap_or(',');
            while let Some(line) = below.next() {
                if is_kept(line.text) || table.is_named_row(line.text, header.len()) {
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
        let width: usize =
            table.rows.iter().rev().take(3).map(|line| table.fields(line.1).len()).fold(0, usize::max);
        let is_data = |line: &(usize, &'a str)| {
            let fields = table.fields(line.1);
            // A header may have numbers for names, but then it has a word above the first number of a row.
            let is_named: bool = is_number(&last[0]) && fields[0].starts_with(char::is_alphabetic);
            numbers::starts_like_one(&fields[0])
                || (width == 1 && fields::is_gap(&fields[0]))
                || (fields.len() >= width
                    && table.separator != Some(' ')
                    && !is_named
                    && fields.iter().any(|field| is_number(field)))
        };
        let first: usize = (table.rows.iter().position(is_data))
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
            first < table.rows.len() || first <= 1,
            "line {}: found text, but no timings",
            table.rows[0].0
        );
        table.rows.drain(..first);
        let is_one_column: bool = match &table.header[..] {
            [] => column.is_none() && !first_row.header,
            [name] => column.is_none_or(|column| column == "1" || column.eq_ignore_ascii_case(name)),
            _ => false,
        };
        if is_one_column && matches!(table.separator, None | Some(',')) {
            table.settle_commas()?;
        }
        if table.header.is_empty() {
            table.find_hidden_header(lines, first_row)?;
        }
        Ok(table)
    }

    fn separator_of(&self, row: &str) -> Option<char> {
        let row = fields::outside_quotes(row);
        let is_spaced: bool = self.has_spaced_decimals(&row);
        (['\t', ';', '|', ','].into_iter())
            .find(|&mark| row.contains(mark) && !(mark == ',' && is_spaced))
            .or(row.trim().contains(' ').then_some(' '))
    }

    /// Finds a header of words whose table has a column of names, and gives it with the lines below. Names may
    /// hold any separator, `#` or a line break, so there the header must show the separator, and not a row.
    fn header_over_names(&mut self, mut lines: Lines<'a>) -> Option<(Vec<String>, Lines<'a>)> {
        // Titles and comments do not go on for longer.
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
                    Vec::from_iter(splitter.raw(row.text, separator).into_iter().map(fields::unquoted));
                if !(cells.concat().is_empty()
                    || is_summary(row.text)
                    || row.text.trim_start().starts_with("# "))
                {
                    rows.push(Vec::from_iter(cells.into_iter().map(str::to_owned)));
                }
            }
            // A first timing may be missing or damaged, and its row is still no header.
            let is_timing = |cell: &String| {
                let last_word = cell.rsplit(' ').next().unwrap_or_default();
                fields::is_gap(cell)
                    || numbers::starts_like_one(cell)
                    || (last_word.contains(['.', ',']) && is_number(last_word))
            };
            let fits = |row: &Vec<String>| {
                row.get(header.len()..).is_some_and(|beyond| beyond.concat().is_empty())
                    && (row.iter().any(is_timing) || row[1..header.len()].concat().is_empty())
            };
            if header.len() < 2 || !rows.first().is_some_and(fits) {
                continue;
            }
            // `#3` among numbers is a row that was taken out.
            let has_no_number = |&place: &usize| {
                rows.iter()
                    .all(|row| row.get(place).is_none_or(|cell| !is_number(fields::uncommented(cell).trim())))
            };
            self.names = (0..header.len()).filter(has_no_number).collect();
            if self.names.is_empty() {
                return None;
            }
            self.separator = Some(separator);
            return Some((header, lines));
        }
        None
    }

    /// Whether a line that starts like a comment is a row whose name starts so.
    fn is_named_row(&self, line: &'a str, width: usize) -> bool {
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
        let shown: Vec<&str> = cells.iter().map(String::as_str).collect();
        if first_row.is_header(&shown).with_context(|| format!("line {number}"))? {
            self.rows.remove(0);
            // Numbers for names would clash with the columns' own numbers, which count from 1.
            self.header = (1..=cells.len()).map(|number| number.to_string()).collect();
        }
        Ok(())
    }

    /// With only spaces between cells, a row that starts with a name looks like a title, but for its header.
    fn first_under_header(&self, width: usize) -> Option<usize> {
        let has_number = |line: &'a str| -> Option<bool> {
            let fields = self.fields(line);
            (fields.len() == width).then(|| fields.iter().any(|field| is_number(field)))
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
    fn fields(&self, line: &'a str) -> Vec<String> {
        let mut splitter = self.splitter.borrow_mut();
        let mut fields = match self.separator {
            None => vec![fields::unquoted(fields::uncommented(line))],
            Some(mark) if self.names.is_empty() => splitter.split(fields::uncommented(line), mark),
            Some(mark) => splitter.split(line, mark),
        };
        // What the last column holds after a `#` matters to nothing.
        let is_no_name = |place: usize| !self.names.contains(&place) || place + 1 == self.header.len();
        fields::drop_comment(&mut fields, |place| !self.names.is_empty() && is_no_name(place));
        fields.resize(fields.len().max(1), "");
        fields.into_iter().map(str::to_owned).collect()
    }

    /// Each row's line number and fields, as they stand, for files in which `#` starts no comment.
    pub fn raw_rows(&self) -> impl Iterator<Item = (usize, Vec<String>)> {
        self.rows.iter().map(|&(number, line)| {
            let mut splitter = self.splitter.borrow_mut();
            let fields = self.separator.map_or(vec![line], |mark| splitter.raw(line, mark));
            (number, fields.into_iter().map(str::to_owned).collect())
        })
    }

    pub fn place_of(&self, name: &str) -> Option<usize> {
        let place = |is_it: &dyn Fn(&str) -> bool| self.header.iter().position(|own| is_it(own));
        place(&|own| own == name).or_else(|| place(&|own| own.eq_ignore_ascii_case(name)))
    }

    /// The column of that name or number, or else the only one that can be timings.
    pub fn column(&self, name: Option<&str>) -> Result<Timings> {
        let first = self.rows.first().map_or(vec![String::new()], |row| self.fields(row.1));
        let width: usize = if self.header.len() >= first.len() { self.header.len() } else { first.len() };
        ensure!(width <= MAX_COLUMNS, "it has {width} columns, and the limit is {MAX_COLUMNS}");
        let header: &[String] = if self.header.len() == width { &self.header } else { &[] };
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
        let title: String = header.get(place).map_or((place + 1).to_string(), String::clone);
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
            columns.iter_mut().zip(self.fields(row.1)).for_each(|(column, cell)| column.add(&cell));
        }
        columns
    }

    /// Empty cells are skipped, as columns may differ in length.
    fn numbers(&self, place: usize, width: usize) -> Result<Vec<f64>> {
        let mut cells: Vec<(usize, String)> = Vec::new();
        for &(number, line) in &self.rows {
            let fields = self.fields(line);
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
            cells.extend(
                fields.into_iter().nth(place).filter(|field| !field.is_empty()).map(|field| (number, field)),
            );
        }
        let mut marks = Marks::default();
        marks.has_semicolons = self.separator == Some(';');
        cells.iter().for_each(|(number, cell)| marks.note(*number, cell));
        marks.check()?;
        cells.iter().map(|(number, cell)| timing(cell).with_context(|| format!("line {number}"))).collect()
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
