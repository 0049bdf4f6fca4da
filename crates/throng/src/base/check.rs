//! Checks on the user's input. They run in release builds too, and each names the input in its error.

use std::ops::RangeInclusive;

use throng_pairs::Aabb;

use super::{Error, Floats, ShapeFault};

/// Sizes and offsets stay within this, so that a product of three or four lengths fits an `f32`.
pub(crate) const MAX_LENGTH: f32 = 1e9;
pub(crate) const MIN_LENGTH: f32 = 1e-9;

pub(crate) const MAX_SUBSTEPS: u32 = 1000;

/// The smallest feature that survives rounding when a shape is rotated, as a fraction of the shape's extent.
/// A corner blunter than this could come out concave, and the line of its edge would then cut through the
/// shape.
pub(crate) const RESOLUTION: f32 = 16.0 * f32::EPSILON;

#[inline]
pub(crate) fn finite<T: Floats>(what: &'static str, value: T) -> Result<T, Error> {
    if value.floats().iter().all(|x| x.is_finite()) { Ok(value) } else { Err(Error::NotFinite { what }) }
}

pub(crate) fn not_negative(what: &'static str, value: f32) -> Result<f32, Error> {
    within(what, value, 0.0..=f32::MAX, "zero or more")
}

/// A bound may be infinite. It then becomes the greatest finite number, which a file can hold.
pub(crate) fn bound(what: &'static str, value: f32) -> Result<f32, Error> {
    finite(what, value.clamp(f32::MIN, f32::MAX))
}

/// A [`bound`] on a force or a speed.
pub(crate) fn strength(what: &'static str, value: f32) -> Result<f32, Error> {
    not_negative(what, bound(what, value)?)
}

pub(crate) fn mass(value: f32) -> Result<f32, Error> {
    within("mass", value, f32::MIN_POSITIVE..=f32::MAX, "above zero")
}

pub(crate) fn size<T: Floats>(what: &'static str, value: T) -> Result<T, Error> {
    within(what, value, MIN_LENGTH..=MAX_LENGTH, "from 1e-9 to 1e9")
}

pub(crate) fn offset<T: Floats>(what: &'static str, value: T) -> Result<T, Error> {
    within(what, value, -MAX_LENGTH..=MAX_LENGTH, "from -1e9 to 1e9")
}

/// Checks how many of something a shape has.
pub(crate) fn count(what: &'static str, count: usize, limit: usize) -> Result<(), Error> {
    if count > limit { Err(ShapeFault::TooMany { what, limit }.into()) } else { Ok(()) }
}

pub(crate) fn length_unit(unit: f32) -> Result<f32, Error> {
    within("length unit", unit, 1e-6..=1e6, "from 1e-6 to 1e6")
}

pub(crate) fn substeps(count: u32) -> Result<u32, Error> {
    within("number of sub-steps", count as f32, 1.0..=MAX_SUBSTEPS as f32, "from 1 to 1000").map(|_| count)
}

/// Checks the corners of an axis-aligned box.
pub(crate) fn corners<const N: usize>(min: [f32; N], max: [f32; N]) -> Result<Aabb<N>, Error> {
    let min = finite("box's corner", min)?;
    let max = finite("box's corner", max)?;
    match (0..N).find(|&axis| min[axis] > max[axis]) {
        Some(axis) => Err(Error::OutOfRange {
            what: "box's size",
            value: max[axis] - min[axis],
            expected: "zero or more",
        }),
        None => Ok(Aabb { min, max }),
    }
}

pub(crate) fn within<T: Floats>(
    what: &'static str,
    value: T,
    range: RangeInclusive<f32>,
    expected: &'static str,
) -> Result<T, Error> {
    match finite(what, value)?.floats().iter().find(|x| !range.contains(x)) {
        Some(&value) => Err(Error::OutOfRange { what, value, expected }),
        None => Ok(value),
    }
}
