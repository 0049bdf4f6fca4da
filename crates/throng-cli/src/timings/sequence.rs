//! Telling a column of timings from one of words, or one that numbers the rows.

use crate::numbers;

/// What the cells of a column have been like so far. Empty ones do not count.
#[derive(Clone, Default)]
pub struct Sequence {
    has_number: bool,
    has_other: bool,
    count: usize,
    last: Option<f64>,
    /// From the first number to the second.
    step: Option<f64>,
    is_uneven: bool,
    falls: bool,
}

impl Sequence {
    pub fn add(&mut self, cell: &str) {
        self.has_number |= numbers::starts_like_one(cell);
        let Some(value) = numbers::parse::<f64>(cell).filter(|value| value.is_finite()) else {
            self.has_other |= !cell.is_empty();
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

    /// Whether all are numbers that rise evenly, as those of rows do.
    pub fn counts_up(&self) -> bool {
        self.count >= 3 && !self.has_other && !self.is_uneven
    }

    /// Whether all are numbers, and in order.
    pub fn never_falls(&self) -> bool {
        !self.has_other && !self.falls
    }
}
