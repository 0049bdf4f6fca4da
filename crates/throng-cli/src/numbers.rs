//! Numbers, as people and spreadsheets write them.

use std::str::FromStr;

use anyhow::{Context, Result, bail};

/// What marks thousands and nothing else: no-break spaces, and the Swiss apostrophe.
const GROUPERS: [char; 3] = ['\u{A0}', '\u{202F}', '\''];

/// With a decimal point or comma, and any other mark for thousands.
pub fn parse<T: FromStr>(field: &str) -> Option<T> {
    field.parse().ok().or_else(|| {
        let (whole, rest): (&str, &str) = field.split_at(field.rfind(['.', ',']).unwrap_or(field.len()));
        let is_grouper =
            |mark: char| (GROUPERS.contains(&mark) || ".,".contains(mark)) && !rest.starts_with(mark);
        let is_grouped: bool = whole.split(is_grouper).skip(1).all(|group| group.len() == 3);
        let plain: String = whole.replace(is_grouper, "") + &rest.replace(',', ".");
        plain.replace('\u{2212}', "-").parse().ok().filter(|_| is_grouped)
    })
}

pub fn required<T: FromStr>(field: &str) -> Result<T> {
    parse(field).with_context(|| format!("{:?} is not a number", field.chars().take(40).collect::<String>()))
}

pub fn starts_like_one(field: &str) -> bool {
    field.trim_start_matches(['-', '+', '.']).starts_with(char::is_numeric) || parse::<f32>(field).is_some()
}

/// How the numbers of a file use commas and points. [`parse`] takes that of `1,234` for a decimal mark, and
/// only the other numbers can tell whether it is.
#[derive(Default)]
pub struct Marks {
    commas: Usage,
    points: Usage,
    has_bare_number: bool,
    /// Semicolons separate numbers where commas are decimal marks.
    pub has_semicolons: bool,
}

#[derive(Default)]
struct Usage {
    /// Whether it is the decimal mark of some number, beyond doubt.
    is_decimal: bool,
    /// The first number in which it may mark thousands, and its line.
    doubtful: Option<(usize, String)>,
}

impl Marks {
    pub fn note(&mut self, line: usize, field: &str) {
        let Some(place) = field.rfind(['.', ',']) else { return self.has_bare_number = true };
        let (whole, fraction): (&str, &str) =
            (field[..place].trim_start_matches(['-', '+']), &field[place + 1..]);
        let usage: &mut Usage =
            if field[place..].starts_with(',') { &mut self.commas } else { &mut self.points };
        if fraction.len() == 3 && (1..=3).contains(&whole.len()) && !whole.starts_with('0') {
            usage.doubtful.get_or_insert_with(|| (line, field.to_owned()));
        } else {
            usage.is_decimal = true;
        }
    }

    /// Fails if a mark that was taken for a decimal one may well mark thousands.
    pub fn check(&self) -> Result<()> {
        let Self { commas, points, has_bare_number, has_semicolons } = self;
        let suspects: [(&Usage, bool); 2] =
            [(commas, points.is_decimal || *has_bare_number && !has_semicolons), (points, commas.is_decimal)];
        for (usage, is_suspect) in suspects {
            if let Some((line, field)) = usage.doubtful.as_ref().filter(|_| is_suspect && !usage.is_decimal) {
                bail!(
                    "line {line}: in numbers such as {field}, the marks may be decimal marks or mark thousands; \
                     save the numbers without marks for thousands"
                );
            }
        }
        Ok(())
    }
}
