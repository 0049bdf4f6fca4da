//! Tells a column of timings from a column of words, or one that numbers the rows.

use crate::numbers;

/// What is known of a column's cells so far. Empty cells are ignored.
#[derive(Clone, Default)]
pub struct ColumnProfile {
    has_number: bool,
    has_non_number: bool,
    count: usize,
    last: Option<f64>,
    /// The second number less the first.
    step: Option<f64>,
    is_uneven: bool,
    falls: bool,
}

impl ColumnProfile {
    pub fn add(&mut self, cell: &str) {
        self.has_number |= numbers::starts_like_number(cell);
        let Some(value) = numbers::parse::<f64>(cell).filter(|value| value.is_finite()) else {
            self.has_non_number |= !cell.is_empty();
            return;
        };
        self.count += 1;
        if let Some(step) = self.last.replace(value).map(|last| value - last) {
            self.is_uneven |= step != *self.step.get_or_insert(step) || step < 1.0 || value.fract() != 0.0;
            self.falls |= step < 0.0;
        }
    }

    /// Whether any cell starts like a number.
    pub fn has_number(&self) -> bool {
        self.has_number
    }

    /// Whether there are at least three cells, and all are numbers that rise in equal whole steps, as row
    /// numbers do.
    pub fn counts_up(&self) -> bool {
        self.count >= 3 && !self.has_non_number && !self.is_uneven
    }

    /// Whether all cells are numbers, and none is less than the one before.
    pub fn never_falls(&self) -> bool {
        !self.has_non_number && !self.falls
    }
}
