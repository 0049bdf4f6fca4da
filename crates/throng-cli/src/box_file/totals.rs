//! Telling the row of totals that a spreadsheet puts under a table from a box that happens to be called so.

/// The sums of the boxes so far, by coordinate.
#[derive(Default)]
pub struct Totals {
    sums: [f64; 6],
    count: usize,
}

impl Totals {
    pub fn add(&mut self, coordinates: &[f64]) {
        self.sums.iter_mut().zip(coordinates).for_each(|(sum, coordinate)| *sum += coordinate);
        self.count += 1;
    }

    /// Whether a row both is called a sum or a mean and is one, but for the rounding of a spreadsheet.
    pub fn are_in(&self, name: &str, coordinates: &[f64]) -> bool {
        let is_any =
            |words: [&str; 2]| words.iter().any(|word| word.eq_ignore_ascii_case(name.trim_end_matches(':')));
        let is_mean = is_any(["average", "mean"]);
        if self.count < 2 || !(is_mean || is_any(["total", "sum"])) {
            return false;
        }
        let divisor = if is_mean { self.count as f64 } else { 1.0 };
        self.sums
            .iter()
            .zip(coordinates)
            .all(|(sum, found)| (sum / divisor - found).abs() <= 1e-6 * found.abs())
    }
}
