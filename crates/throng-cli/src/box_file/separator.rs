//! Detects the character that separates the fields of a line in a box file.

use std::borrow::Cow;

use crate::{fields, numbers};

/// Returns the separator of `line`. Tabs, semicolons and bars are tried first, because with those a comma may
/// be a decimal mark. Otherwise it is a comma or a space.
pub fn of(line: &str) -> char {
    let line =
        if line.contains('"') { Cow::Owned(fields::outside_quotes(line)) } else { Cow::Borrowed(line) };
    if line.contains('\t') && is_tabbed(&line) {
        return '\t';
    }
    let count = |mark: char| line.matches(mark).count();
    // A box has at least three separators. So if there are fewer of this mark, and enough commas, the mark is
    // part of a name.
    let is_separator = |&mark: &char| count(mark) >= 3 || (count(mark) > 0 && count(',') < 3);
    let is_spaced = || line.split_whitespace().count() >= 4 && fields::has_only_decimal_commas(&line);
    [';', '|']
        .into_iter()
        .find(is_separator)
        .unwrap_or_else(|| if line.contains(',') && !is_spaced() { ',' } else { ' ' })
}

/// Whether tabs, with no other separator, split the line into enough cells for a box.
fn is_tabbed(line: &str) -> bool {
    let cells = || line.split('\t').map(str::trim).filter(|cell| !cell.is_empty());
    let has_other_separator = |cell: &str| {
        cell.ends_with([',', ';', '|'])
            || cell.starts_with([',', ';', '|'])
            || (cell.contains(' ')
                && cell.split_whitespace().all(|word| numbers::parse::<f64>(word).is_some()))
    };
    cells().count() >= 4 && !cells().any(has_other_separator)
}
