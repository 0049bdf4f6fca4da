//! Tells the row of totals that a spreadsheet puts under a table from a box that merely has such a name.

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

    /// Whether a row is named as a sum or a mean, and its coordinates are that sum or mean to within a
    /// spreadsheet's rounding.
    pub fn is_summary_row(&self, name: &str, coordinates: &[f64]) -> bool {
        let name = name.to_lowercase();
        let is_any = |words: &[&str]| words.iter().any(|word| name.contains(word));
        let is_mean = is_any(&["average", "avg", "mean"]);
        if self.count < 2 || !(is_mean || is_any(&["total", "sum"])) {
            return false;
        }
        let divisor = if is_mean { self.count as f64 } else { 1.0 };
        self.sums
            .iter()
            .zip(coordinates)
            .all(|(sum, found)| (sum / divisor - found).abs() <= rounding_error(*found))
    }
}

/// Returns how far rounding may have moved `number`: half a unit in its last decimal place, plus a millionth
/// of its size.
fn rounding_error(number: f64) -> f64 {
    let decimals = number.to_string().split_once('.').map_or(0, |(_, decimals)| decimals.len());
    (0..decimals).fold(0.5, |half, _| half / 10.0) + 1e-6 * number.abs()
}
