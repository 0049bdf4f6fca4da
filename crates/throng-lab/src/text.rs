//! Formats numbers for people to read.

/// Formats `value` to three significant digits, but keeps all digits before the decimal point. Very large and
/// very small values get an exponent.
pub fn figure(value: f64) -> String {
    let rounded: f64 = format!("{value:.2e}").parse().unwrap_or(value);
    match libm::log10(rounded.abs()).floor() {
        _ if value == 0.0 => "0".to_owned(),
        power @ -7.0..15.0 => format!("{value:.*}", (2.0 - power).clamp(0.0, 9.0) as usize),
        _ => format!("{value:.2e}"),
    }
}

/// Formats `count` with commas between the thousands.
pub fn grouped(count: usize) -> String {
    let digits: Vec<char> = count.to_string().chars().collect();
    digits.rchunks(3).rev().map(String::from_iter).collect::<Vec<String>>().join(",")
}

/// Formats a number of bytes as B, kB or MB, in powers of 1,000.
pub fn bytes(count: usize) -> String {
    match count {
        ..1000 => format!("{count} B"),
        1000..1_000_000 => format!("{} kB", figure(count as f64 / 1e3)),
        _ => format!("{} MB", figure(count as f64 / 1e6)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_of_every_size() {
        let figures = [0.0, 0.000_031_24, -0.099_99, 7.0, 1234.5, 2e-40].map(figure);
        assert_eq!(figures, ["0", "0.0000312", "-0.100", "7.00", "1234", "2.00e-40"]);
        assert_eq!([0, 999, 1_234_567].map(grouped), ["0", "999", "1,234,567"]);
        assert_eq!([12, 45_678, 2_000_000].map(bytes), ["12 B", "45.7 kB", "2.00 MB"]);
    }
}
