//! Judges what an engine did in a trial.

use throng_lab::text::figure;

/// What a trial measured or, if the scene went so wrong that there is nothing to measure, what happened.
pub type Reading = Result<f32, &'static str>;

/// The right result of a trial, with its unit.
#[derive(Clone, Copy)]
pub enum Right {
    /// A value and a tolerance.
    Near(f32, f32, &'static str),
    AtMost(f32, &'static str),
}

impl Right {
    /// Returns how far a reading lies beyond what is right. That is zero or less for a right reading.
    pub fn excess(self, reading: Reading) -> f32 {
        match (self, reading.ok().filter(|value| value.is_finite())) {
            (Self::Near(right, tolerance, _), Some(value)) => (value - right).abs() - tolerance,
            (Self::AtMost(limit, _), Some(value)) => value - limit,
            (_, None) => f32::INFINITY,
        }
    }

    pub fn accepts(self, reading: Reading) -> bool {
        self.excess(reading) <= 0.0
    }

    pub fn cell(self) -> String {
        match self {
            Self::Near(value, tolerance, unit) => format!("{} ± {} {unit}", number(value), number(tolerance)),
            Self::AtMost(0.0, unit) => format!("0 {unit}"),
            Self::AtMost(limit, unit) => format!("at most {} {unit}", number(limit)),
        }
    }

    pub fn verdict_cell(self, reading: Reading) -> String {
        let measured = reading.map_or_else(String::from, number);
        if self.accepts(reading) { format!("right: {measured}") } else { format!("**wrong**: {measured}") }
    }
}

/// One row of the table: a trial, and each engine's reading.
pub struct Row {
    pub about: &'static str,
    pub right: Right,
    /// Throng's, then Box2D's or Box3D's, then Rapier's.
    pub readings: [Reading; 3],
}

/// Writes a number to about three figures, without zeros at the end of its fraction.
fn number(value: f32) -> String {
    let sign = if value <= -0.001 { "-" } else { "" };
    let text = if value.abs() < 0.001 { "0".into() } else { figure(f64::from(value.abs())) };
    let digits = if text.contains('.') { text.trim_end_matches('0').trim_end_matches('.') } else { &text };
    format!("{sign}{digits}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_number_within_the_tolerance_is_right() {
        for right in [Right::Near(0.0, 2.0, "mm"), Right::AtMost(2.0, "mm")] {
            assert_eq!(right.verdict_cell(Ok(1.5)), "right: 1.5");
            assert_eq!(right.verdict_cell(Ok(30.0)), "**wrong**: 30");
            assert_eq!(right.verdict_cell(Err("fell")), "**wrong**: fell");
            assert!(!right.accepts(Ok(f32::NAN)));
            assert!(right.excess(Ok(3.0)) < right.excess(Ok(4.0)));
        }
    }
}
