//! Random points from a seed, with the same bits on every platform.

use rand::{RngExt, SeedableRng, seq::SliceRandom};
use rand_pcg::Pcg32;

/// The minimum distance between two points of [`blue_noise`].
const SPACING: f32 = 1.8;

/// The number of points per unit area in [`blue_noise`]: 40,000 fill a square of side 460. At about 0.215
/// there would be no room for another point.
const DENSITY: f32 = 0.189;

pub(crate) fn rng(seed: u64) -> Pcg32 {
    Pcg32::seed_from_u64(seed)
}

/// A uniformly random point in the box with these half extents, centred on the origin.
pub(crate) fn uniform<const N: usize>(rng: &mut Pcg32, half_extents: [f32; N]) -> [f32; N] {
    half_extents.map(|half| (rng.random::<f32>() * 2.0 - 1.0) * half)
}

/// The side of a square (`N` = 2) with this area, or of a cube (`N` = 3) with this volume.
pub(crate) fn side<const N: usize>(volume: f32) -> f32 {
    if N == 2 { volume.sqrt() } else { libm::cbrtf(volume) }
}

/// Rotates a point anticlockwise about the origin.
pub(crate) fn rotated([x, y]: [f32; 2], angle: f32) -> [f32; 2] {
    let (sin, cos) = libm::sincosf(angle);
    [cos * x - sin * y, sin * x + cos * y]
}

/// Poisson-disc sampling: `count` points in a square about the origin, at least [`SPACING`] apart and in
/// random order. Candidates are drawn uniformly, and one that is too close to an earlier point is rejected.
pub(crate) fn blue_noise(count: usize, rng: &mut Pcg32) -> Vec<[f32; 2]> {
    // The square is sized for 16 extra points, since bad luck could otherwise fill a small one too soon.
    let half = ((count + 16) as f32 / DENSITY).sqrt() / 2.0;
    // A cell is too small to hold two points. Two rings of empty cells surround the square, so that every
    // point has a full 5 × 5 neighbourhood.
    let cell_size = SPACING / 1.42;
    let width = (2.0 * half / cell_size) as usize + 6;
    let mut grid = vec![[f32::INFINITY; 2]; width * width];
    let mut points = Vec::with_capacity(count);
    while points.len() < count {
        let candidate = uniform(rng, [half; 2]);
        let [column, row] = candidate.map(|x| ((x + half) / cell_size) as usize + 2);
        let mut neighbours = (row - 2..=row + 2).flat_map(|row| &grid[row * width + column - 2..][..5]);
        let has_room = neighbours.all(|[x, y]| {
            let dx = x - candidate[0];
            let dy = y - candidate[1];
            dx * dx + dy * dy >= SPACING * SPACING
        });
        if has_room {
            grid[row * width + column] = candidate;
            points.push(candidate);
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
            let points = blue_noise(count, &mut rng(count as u64));
            assert_eq!(points.len(), count);
            for (i, a) in points.iter().enumerate() {
                assert!(points[..i].iter().all(|b| libm::hypotf(a[0] - b[0], a[1] - b[1]) > 1.799));
            }
        }
    }
}
