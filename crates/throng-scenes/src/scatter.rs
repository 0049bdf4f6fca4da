//! Seeded points, with the same bits on every platform.

use rand::{RngExt, SeedableRng, seq::SliceRandom};
use rand_pcg::Pcg32;

/// The least distance between two points of [`blue_noise`].
const SPACING: f32 = 1.8;

/// Its points a square unit: 40,000 fill a square of side 460. Darts jam at about 0.215.
const DENSITY: f32 = 0.189;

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

/// `count` points in a square about the origin, at least 1.8 apart, in random order: darts are thrown,
/// and those that land too near an earlier one are thrown again.
pub(crate) fn blue_noise(count: usize, rng: &mut Pcg32) -> Vec<[f32; 2]> {
    // A few darts can jam by bad luck, so a small set gets room for a few more.
    let half: f32 = ((count + 16) as f32 / DENSITY).sqrt() / 2.0;
    // A cell is small enough to hold one point, and two rings of empty cells surround the square.
    let cell_size: f32 = SPACING / 1.42;
    let width: usize = (2.0 * half / cell_size) as usize + 6;
    let mut grid: Vec<[f32; 2]> = vec![[f32::INFINITY; 2]; width * width];
    let mut points: Vec<[f32; 2]> = Vec::with_capacity(count);
    while points.len() < count {
        let dart: [f32; 2] = uniform(rng, [half; 2]);
        let [column, row]: [usize; 2] = dart.map(|x| ((x + half) / cell_size) as usize + 2);
        let mut near = (row - 2..=row + 2).flat_map(|row| &grid[row * width + column - 2..][..5]);
        if near
            .all(|[x, y]| (x - dart[0]) * (x - dart[0]) + (y - dart[1]) * (y - dart[1]) >= SPACING * SPACING)
        {
            grid[row * width + column] = dart;
            points.push(dart);
        }
    }
    points.shuffle(rng);
    points
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn blue_noise_has_the_count_and_the_spacing() {
        for count in (0..60).chain([1500]) {
            let points: Vec<[f32; 2]> = blue_noise(count, &mut rng(count as u64));
            assert_eq!(points.len(), count);
            for (i, a) in points.iter().enumerate() {
                assert!(points[..i].iter().all(|b| libm::hypotf(a[0] - b[0], a[1] - b[1]) > 1.799));
            }
        }
    }
}
