//! Estimating what brute force costs on this machine, by timing it on a few boxes.

use std::{
    array,
    hash::{BuildHasher, BuildHasherDefault, DefaultHasher},
};

use anyhow::Result;
use throng::{Aabb, Method};
use throng_exec::Stopwatch;
use throng_scenes::Settings;

/// So many take a few milliseconds, which a browser's clock can measure and a frame can spare.
const SAMPLE_BOXES: usize = 1000;

/// A browser optimises code only after it has run for a while, so the first trials are too slow.
const TRIALS: u32 = 12;

#[derive(Debug, Default)]
pub struct BruteCost {
    trials: u32,
    /// The quickest trial.
    sample_ms: Option<f64>,
}

impl BruteCost {
    /// Times one more trial, until there have been enough.
    pub fn refine(&mut self, is_flat: bool) -> Result<()> {
        if self.trials < TRIALS {
            self.trials += 1;
            let ms = if is_flat { time::<2>(SAMPLE_BOXES)? } else { time::<3>(SAMPLE_BOXES)? };
            // A coarse clock can read zero.
            if ms > 0.0 && self.sample_ms.is_none_or(|quickest| ms < quickest) {
                self.sample_ms = Some(ms);
            }
        }
        Ok(())
    }

    /// Every box is tested against every other, so the time goes with the square of their number.
    pub fn search_ms(&self, boxes: usize) -> f64 {
        let scale = boxes as f64 / SAMPLE_BOXES as f64;
        self.sample_ms.unwrap_or(0.0) * scale * scale
    }
}

/// In milliseconds. The boxes are scattered, as a processor would predict the comparisons of sorted ones, and few
/// overlap, as in any large scene.
fn time<const N: usize>(count: usize) -> Result<f64> {
    let hasher = BuildHasherDefault::<DefaultHasher>::new();
    let center = |index: usize| -> [f32; N] {
        array::from_fn(|axis| f32::from(hasher.hash_one((index, axis)) as u16))
    };
    let boxes: Vec<Aabb<N>> = (0..count).map(|index| Aabb::around(center(index), [1.0; N])).collect();
    let mut finder = Settings { method: Method::Brute, ..Settings::default() }.finder()?;
    let watch = Stopwatch::start();
    finder.find(&boxes)?;
    Ok(watch.elapsed().as_secs_f64() * 1e3)
}

#[cfg(test)]
mod tests {
    use throng_exec::lesser;

    use super::*;

    #[test]
    fn the_estimate_is_near_the_time_of_a_larger_search() {
        let mut cost = BruteCost::default();
        (0..TRIALS).for_each(|_| cost.refine(true).unwrap());
        // The quickest of many short runs is one that no other program interrupted.
        let measured = (0..100).map(|_| time::<2>(2000).unwrap() as f32).fold(f32::MAX, lesser);
        let ratio = cost.search_ms(2000) / f64::from(measured);
        assert!((0.1..10.0).contains(&ratio), "{ratio}");
        assert_eq!(cost.search_ms(32_000), 256.0 * cost.search_ms(2000));
    }
}
