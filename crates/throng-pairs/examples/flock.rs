//! The broad phase without the engine: each of 100,000 birds steers towards the headings of the birds that it
//! can see.

use std::time::Instant;

use throng_pairs::{Aabb, Error, PairFinder, Threads};

const BIRDS: u32 = 100_000;
/// Two birds see each other if their boxes of this half-extent overlap.
const SIGHT: f32 = 0.6;

fn main() -> Result<(), Error> {
    let scatter = |bird: u32, stride: u32| bird.wrapping_mul(stride) as f32 / u32::MAX as f32 - 0.5;
    let mut positions: Vec<[f32; 2]> = (0..BIRDS)
        .map(|bird| [0xC13F_A9A9, 0x91E1_0DA5].map(|stride| 300.0 * scatter(bird, stride)))
        .collect();
    let mut headings: Vec<[f32; 2]> =
        (0..BIRDS).map(|bird| [0x9E37_79B9, 0x6A09_E667].map(|stride| scatter(bird, stride))).collect();

    let mut finder = PairFinder::<2>::new();
    finder.set_threads(Threads::all());
    let mut boxes = Vec::new();
    for frame in 1..=100 {
        boxes.clear();
        boxes.extend(positions.iter().map(|&position| Aabb::around(position, [SIGHT; 2])));
        let start = Instant::now();
        let pairs = finder.find(&boxes)?;
        if frame % 25 == 0 {
            println!("frame {frame}: {} pairs in {:.2?}", pairs.len(), start.elapsed());
        }

        for axis in 0..2 {
            for &[a, b] in pairs {
                let pull = 0.05 * (headings[b as usize][axis] - headings[a as usize][axis]);
                headings[a as usize][axis] += pull;
                headings[b as usize][axis] -= pull;
            }
            positions
                .iter_mut()
                .zip(&headings)
                .for_each(|(position, heading)| position[axis] += 0.2 * heading[axis]);
        }
    }
    Ok(())
}
