//! Seeded points, with the same bits on every platform.

use std::{array, f32::consts::TAU};

use rand::{RngExt, SeedableRng, seq::SliceRandom};
use rand_pcg::Pcg32;
use throng_exec::greater;

/// The least distance between two points of [`blue_noise`].
const SPACING: f32 = 1.8;

/// Somewhat fewer points a square unit than the method packs.
const DENSITY: f32 = 0.18;

pub(crate) fn rng(seed: u64) -> Pcg32 {
    Pcg32::seed_from_u64(seed)
}

/// A point in the box that reaches `half_extents` from the origin.
pub(crate) fn uniform<const N: usize>(rng: &mut Pcg32, half_extents: [f32; N]) -> [f32; N] {
    half_extents.map(|half| (rng.random::<f32>() * 2.0 - 1.0) * half)
}

/// The side of the square or cube of a given area or volume.
pub(crate) fn side<const N: usize>(volume: f32) -> f32 {
    if N == 2 { volume.sqrt() } else { libm::cbrtf(volume) }
}

/// `point` turned anticlockwise about the origin.
pub(crate) fn turned([x, y]: [f32; 2], angle: f32) -> [f32; 2] {
    let (sin, cos): (f32, f32) = libm::sincosf(angle);
    [cos * x - sin * y, sin * x + cos * y]
}

/// `count` points in a square about the origin, at least 1.8 apart and evenly packed, in random order.
/// The method is Robert Bridson's (2007).
pub(crate) fn blue_noise(count: usize, rng: &mut Pcg32) -> Vec<[f32; 2]> {
    const TRIES: usize = 30;
    let half: f32 = (count as f32 / DENSITY).sqrt() / 2.0 + SPACING;
    // A cell is small enough to hold one point, and two rings of empty cells surround the square.
    let cell_size: f32 = SPACING / 1.42;
    let width: usize = (2.0 * half / cell_size) as usize + 6;
    let cell = |point: [f32; 2]| -> [usize; 2] { point.map(|x| ((x + half) / cell_size) as usize + 2) };
    let mut grid: Vec<[f32; 2]> = vec![[f32::INFINITY; 2]; width * width];
    let (mut points, mut frontier): (Vec<[f32; 2]>, Vec<[f32; 2]>) = (Vec::new(), Vec::new());

    let mut accepted: Option<[f32; 2]> = Some([0.0; 2]);
    loop {
        if let Some(point) = accepted {
            grid[cell(point)[1] * width + cell(point)[0]] = point;
            points.push(point);
            frontier.push(point);
        }
        if frontier.is_empty() {
            break;
        }
        let is_free = |point: &[f32; 2]| -> bool {
            let [column, row] = cell(*point);
            let mut near = (row - 2..=row + 2).flat_map(|row| &grid[row * width + column - 2..][..5]);
            near.all(|[x, y]| {
                (x - point[0]) * (x - point[0]) + (y - point[1]) * (y - point[1]) >= SPACING * SPACING
            })
        };
        let parent: usize = rng.random_range(0..frontier.len());
        let around = |_| -> [f32; 2] {
            let step: [f32; 2] =
                turned([rng.random_range(SPACING..2.0 * SPACING), 0.0], rng.random::<f32>() * TAU);
            array::from_fn(|axis| frontier[parent][axis] + step[axis])
        };
        accepted = (0..TRIES).map(around).filter(|point| point.iter().all(|x| x.abs() < half)).find(is_free);
        if accepted.is_none() {
            frontier.swap_remove(parent);
        }
    }
    points.sort_by_key(|[x, y]| greater(x.abs(), y.abs()).to_bits());
    points.truncate(count);
    points.shuffle(rng);
    points
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn blue_noise_has_the_count_the_spacing_and_the_density() {
        for count in [0, 1, 2, 17, 1500] {
            let points: Vec<[f32; 2]> = blue_noise(count, &mut rng(count as u64));
            assert_eq!(points.len(), count);
            for (i, a) in points.iter().enumerate() {
                assert!(points[..i].iter().all(|b| libm::hypotf(a[0] - b[0], a[1] - b[1]) > 1.799));
            }
        }
        let points: Vec<[f32; 2]> = blue_noise(40_000, &mut rng(1));
        let side: f32 = 2.0 * points.iter().fold(0.0, |far: f32, point| greater(far, point[0]));
        assert!(points.len() == 40_000 && (450.0..470.0).contains(&side), "{side}");
    }
}
