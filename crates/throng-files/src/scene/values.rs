//! Serde helpers that read the values of keys, and the keys' defaults. A key that has its default value is
//! not written.

use serde::{Deserialize, Deserializer, de::Error as _};
use serde_json::Number;

/// Reads an array of `K` numbers. Serde's own reader would report an array that is too long as a syntax
/// error.
pub fn numbers<'de, D: Deserializer<'de>, const K: usize>(input: D) -> Result<[f32; K], D::Error> {
    let numbers: Vec<f32> = Vec::deserialize(input)?;
    let count = numbers.len();
    numbers.try_into().map_err(|_| D::Error::custom(format_args!("expected {K} numbers, found {count}")))
}

pub fn some_numbers<'de, D: Deserializer<'de>, const K: usize>(
    input: D,
) -> Result<Option<[f32; K]>, D::Error> {
    numbers(input).map(Some)
}

pub fn not_negative<'de, D: Deserializer<'de>>(input: D) -> Result<f32, D::Error> {
    let value = f32::deserialize(input)?;
    let valid = (0.0..=f32::MAX).contains(&value);
    valid
        .then_some(value)
        .ok_or_else(|| D::Error::custom(format_args!("expected zero or more, found {value}")))
}

/// Reads a list of arrays of `K` whole numbers. Like [`whole`], it accepts `4.0` for 4.
pub fn rows_of_whole<'de, D: Deserializer<'de>, T: TryFrom<i64>, const K: usize>(
    input: D,
) -> Result<Vec<[T; K]>, D::Error> {
    let row = |(index, row): (usize, Vec<f64>)| {
        let whole = row
            .iter()
            .filter(|float| float.fract() == 0.0)
            .filter_map(|&float| T::try_from(float as i64).ok());
        let converted =
            (row.len() == K).then(|| <[T; K]>::try_from(whole.collect::<Vec<T>>()).ok()).flatten();
        converted.ok_or_else(|| {
            D::Error::custom(format_args!("item {index}: expected {K} whole numbers in range, found {row:?}"))
        })
    };
    Vec::deserialize(input)?.into_iter().enumerate().map(row).collect()
}

/// Reads rows of numbers that are all equally long.
pub fn grid<'de, D: Deserializer<'de>>(input: D) -> Result<Vec<Vec<f32>>, D::Error> {
    let rows: Vec<Vec<f32>> = Vec::deserialize(input)?;
    match rows.iter().position(|row| row.len() != rows[0].len()) {
        Some(row) => Err(D::Error::custom(format_args!(
            "row {row} has {} numbers, but row 0 has {}",
            rows[row].len(),
            rows[0].len()
        ))),
        None => Ok(rows),
    }
}

/// Reads a whole number. It accepts `4.0` for 4, because programs whose numbers are all floats write that.
pub fn whole<'de, D: Deserializer<'de>, T: TryFrom<u64>>(input: D) -> Result<T, D::Error> {
    /// From 2⁵³ up, a float may be the result of rounding a different whole number.
    const INEXACT: f64 = (1_u64 << 53) as f64;
    let number = Number::deserialize(input)?;
    let float = number.as_f64().filter(|float| float.fract() == 0.0 && (0.0..INEXACT).contains(float));
    number.as_u64().or(float.map(|float| float as u64)).and_then(|whole| whole.try_into().ok()).ok_or_else(
        || {
            let bits = 8 * size_of::<T>();
            D::Error::custom(format_args!("expected a whole number from 0 to 2^{bits} - 1, found {number}"))
        },
    )
}

pub fn some_whole<'de, D: Deserializer<'de>, T: TryFrom<u64>>(input: D) -> Result<Option<T>, D::Error> {
    whole(input).map(Some)
}

/// Reads a list with no spare capacity. A plain `Vec` of one item would have room for four.
pub fn exact_capacity<'de, D: Deserializer<'de>, T: Deserialize<'de>>(input: D) -> Result<Vec<T>, D::Error> {
    Box::<[T]>::deserialize(input).map(Vec::from)
}

pub fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// A number or a vector that can be tested for zero.
pub trait Zero {
    /// Whether every bit is zero. A negative zero does not count, so that it is written and read back.
    fn is_zero(&self) -> bool;
}

impl Zero for f32 {
    fn is_zero(&self) -> bool {
        self.to_bits() == 0
    }
}

impl<const K: usize> Zero for [f32; K] {
    fn is_zero(&self) -> bool {
        self.iter().all(f32::is_zero)
    }
}

/// Defines the two functions that serde needs for a default other than zero: one returns it, and one tests
/// for it.
macro_rules! defaults {
    ($($name:ident, $is:ident: $kind:ty = $value:expr;)*) => {$(
        pub fn $name() -> $kind {
            $value
        }

        pub fn $is(value: &$kind) -> bool {
            *value == $name()
        }
    )*};
}

defaults! {
    yes, is_yes: bool = true;
    one, is_one: f32 = 1.0;
    time_step, is_time_step: f32 = 1.0 / 60.0;
    substeps, is_substeps: u32 = 4;
    friction, is_friction: f32 = 0.6;
    layers, is_layers: u32 = 1;
    mask, is_mask: u32 = u32::MAX;
}
