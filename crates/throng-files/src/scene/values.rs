//! Reading the value of a key, and its default, which is not written.

use serde::{Deserialize, Deserializer, de::Error as _};
use serde_json::Number;

/// An array of `K` numbers. Serde's own takes one that is too long for a syntax error.
pub fn numbers<'de, D: Deserializer<'de>, const K: usize>(input: D) -> Result<[f32; K], D::Error> {
    let numbers: Vec<f32> = Vec::deserialize(input)?;
    let count = numbers.len();
    numbers.try_into().map_err(|_| D::Error::custom(format_args!("expected {K} numbers, found {count}")))
}

pub fn not_negative<'de, D: Deserializer<'de>>(input: D) -> Result<f32, D::Error> {
    let value = f32::deserialize(input)?;
    let valid = (0.0..=f32::MAX).contains(&value);
    valid
        .then_some(value)
        .ok_or_else(|| D::Error::custom(format_args!("expected zero or more, found {value}")))
}

/// Engines whose numbers are all floats write 4 as `4.0`.
pub fn whole<'de, D: Deserializer<'de>, T: TryFrom<u64>>(input: D) -> Result<T, D::Error> {
    /// From here on, a float may be another whole number's rounding.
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

/// A list without room to spare, which for a list of one would be three quarters of it.
pub fn tight<'de, D: Deserializer<'de>, T: Deserialize<'de>>(input: D) -> Result<Vec<T>, D::Error> {
    Box::<[T]>::deserialize(input).map(Vec::from)
}

pub fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// A number or a vector.
pub trait Zero {
    /// A negative zero is not, as it has other bits.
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

/// For each default that is not zero, the two functions that serde wants.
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
    particle_substeps, is_particle_substeps: u32 = 15;
    friction, is_friction: f32 = 0.6;
    layers, is_layers: u32 = 1;
    mask, is_mask: u32 = u32::MAX;
}
