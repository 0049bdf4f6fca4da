//! The pair finder alone.

use pyo3::prelude::*;
use throng_pairs::{Aabb, DEFAULT_PAIR_LIMIT, PairFinder};

use crate::{
    arrays::{Input, Output},
    errors::OrRaise,
};

/// The pairs of boxes that overlap or touch, as a sorted uint32 array of shape (pairs, 2).
///
/// A row of `boxes` is a box's least corner and then its greatest: four numbers in 2D, and six in 3D. They
/// are rounded to float32. With `others`, each pair is one of `boxes` and one of `others`. More pairs than
/// `limit` raise TooManyPairsError.
#[pyfunction]
#[pyo3(signature = (boxes, others=None, *, limit=DEFAULT_PAIR_LIMIT))]
pub fn find_pairs(
    boxes: &Bound<'_, PyAny>,
    others: Option<&Bound<'_, PyAny>>,
    #[pyo3(from_py_with = crate::options::count)] limit: usize,
) -> PyResult<Output<[u32; 2]>> {
    let first = Input::new("boxes", boxes)?;
    let second = others.map(|others| Input::new("other boxes", others)).transpose()?;
    match first.shape[..] {
        [_, 4] => find::<2, 4>(boxes.py(), first, second, limit),
        [_, 6] => find::<3, 6>(boxes.py(), first, second, limit),
        [0] => Ok([].into_iter().collect()),
        _ => Err(first.wrong_shape("(n, 4) or (n, 6)")),
    }
}

fn find<const N: usize, const WIDTH: usize>(
    py: Python<'_>,
    first: Input<f32>,
    second: Option<Input<f32>>,
    limit: usize,
) -> PyResult<Output<[u32; 2]>> {
    let boxes = |input: Input<f32>| -> PyResult<Vec<Aabb<N>>> {
        let corner = |row: &[f32; WIDTH], first: usize| std::array::from_fn(|axis| row[first + axis]);
        Ok(input.rows()?.iter().map(|row| Aabb { min: corner(row, 0), max: corner(row, N) }).collect())
    };
    let (first, second) = (boxes(first)?, second.map(boxes).transpose()?);
    py.detach(|| {
        let mut finder = PairFinder::<N>::new();
        finder.set_pair_limit(limit);
        let pairs = match &second {
            Some(second) => finder.find_between(&first, second),
            None => finder.find(&first),
        };
        let mut pairs: Output<[u32; 2]> = pairs.or_raise()?.iter().copied().collect();
        pairs.rows.sort_unstable_by_key(|&[a, b]| u64::from(a) << 32 | u64::from(b));
        Ok(pairs)
    })
}
