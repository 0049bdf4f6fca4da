//! The parameters of the classic indexes.

use std::ops::RangeInclusive;

use crate::Error;

/// The parameters of the classic indexes, which change only their speed. Each method reads its own, and
/// chooses those that are not set; `Auto` has none. The defaults may change between versions.
///
/// ```
/// use throng_pairs::{Method, PairFinder, Tuning};
///
/// let mut finder = PairFinder::<2>::new();
/// # #[cfg(feature = "classic-indexes")]
/// finder.set_method(Method::Quadtree);
/// finder.set_tuning(Tuning::new().capacity(8).max_depth(6))?;
/// # Ok::<(), throng_pairs::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[must_use]
#[non_exhaustive]
pub struct Tuning {
    /// See [`Tuning::capacity()`].
    pub capacity: Option<u32>,
    /// See [`Tuning::max_depth()`].
    pub max_depth: Option<u32>,
    /// See [`Tuning::looseness()`].
    pub looseness: Option<f32>,
    /// See [`Tuning::axis()`].
    pub axis: Option<usize>,
    /// See [`Tuning::cell_size()`].
    pub cell_size: Option<f32>,
    /// See [`Tuning::padding()`].
    pub padding: Option<f32>,
    /// See [`Tuning::lookahead()`].
    pub lookahead: Option<f32>,
    /// See [`Tuning::max_growth()`].
    pub max_growth: Option<f32>,
}

impl Tuning {
    /// Leaves every choice to the method.
    pub fn new() -> Self {
        Self::default()
    }

    /// For `Quadtree`, a node splits if it has more boxes than this. For `Loose`, the tree is made deep
    /// enough that a leaf has at most this many boxes on average. It must be at least 1.
    pub fn capacity(self, boxes: u32) -> Self {
        Self { capacity: Some(boxes), ..self }
    }

    /// `Quadtree` and `Loose`: the most levels below the root, up to 32.
    pub fn max_depth(self, levels: u32) -> Self {
        Self { max_depth: Some(levels), ..self }
    }

    /// `Loose`: the width of a node with its margins, divided by its width without them. From 1 to 4.
    pub fn looseness(self, factor: f32) -> Self {
        Self { looseness: Some(factor), ..self }
    }

    /// `Sweep`: 0 to sweep along x, 1 along y, or 2 along z.
    pub fn axis(self, axis: usize) -> Self {
        Self { axis: Some(axis), ..self }
    }

    /// `Grid` and `Hash`: the side of the finest cells, above zero. `Grid` doubles it until it has at most
    /// about eight cells a box.
    pub fn cell_size(self, length: f32) -> Self {
        Self { cell_size: Some(length), ..self }
    }

    /// `Bvh` and `CachedBvh`: the margin on each side of a box, as a fraction of its size. From 0 to 4.
    pub fn padding(self, share: f32) -> Self {
        Self { padding: Some(share), ..self }
    }

    /// `Bvh` and `CachedBvh`: a padded box is extended to cover the box's predicted motion over this many
    /// calls, by up to twice its size. From 0 to 1,000.
    pub fn lookahead(self, calls: f32) -> Self {
        Self { lookahead: Some(calls), ..self }
    }

    /// `Rtree`: the tree is rebuilt once its leaves have grown by this factor. From 1 to 100.
    pub fn max_growth(self, factor: f32) -> Self {
        Self { max_growth: Some(factor), ..self }
    }

    pub(crate) fn validate<const N: usize>(&self) -> Result<(), Error> {
        check("capacity", self.capacity.map(|boxes| boxes as f32), 1.0..=f32::MAX, "at least 1")?;
        check("depth limit", self.max_depth.map(|levels| levels as f32), 0.0..=32.0, "at most 32")?;
        check("looseness", self.looseness, 1.0..=4.0, "from 1 to 4")?;
        let axes = if N == 2 { "0 or 1 in 2D" } else { "0, 1 or 2" };
        check("axis", self.axis.map(|axis| axis as f32), 0.0..=(N - 1) as f32, axes)?;
        check("cell size", self.cell_size, f32::from_bits(1)..=f32::MAX, "finite and above 0")?;
        check("padding", self.padding, 0.0..=4.0, "from 0 to 4")?;
        check("lookahead", self.lookahead, 0.0..=1000.0, "from 0 to 1000")?;
        check("growth limit", self.max_growth, 1.0..=100.0, "from 1 to 100")
    }
}

fn check(
    what: &'static str,
    value: Option<f32>,
    range: RangeInclusive<f32>,
    expected: &'static str,
) -> Result<(), Error> {
    match value {
        Some(value) if !range.contains(&value) => Err(Error::OutOfRange { what, value, expected }),
        _ => Ok(()),
    }
}
