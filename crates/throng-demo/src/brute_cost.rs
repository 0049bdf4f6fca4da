//! Estimates what brute force costs on this machine, by timing it on a small set of boxes.

use std::{
    array,
    hash::{BuildHasher, BuildHasherDefault, DefaultHasher},
};

use anyhow::Result;
use throng::{Aabb, Method};
use throng_exec::Stopwatch;
use throng_scenes::Settings;

/// This many boxes take a few milliseconds, which is long enough for a browser's clock and short enough for a
/// frame.
const SAMPLE_BOXES: usize = 1000;

/// The number of timings. A browser optimises code only after it has run for a while, so the first ones are
/// too slow.
const TRIALS: u32 = 12;

#[derive(Debug, Default)]
pub struct BruteCost {
    trials: u32,
    /// The time of the fastest trial.
    sample_ms: Option<f64>,
}

impl BruteCost {
    /// Times one more trial, unless all [`TRIALS`] are done.
    pub fn refine(&mut self, is_2d: bool) -> Result<()> {
        if self.trials < TRIALS {
            self.trials += 1;
            let ms = if is_2d { time_search::<2>(SAMPLE_BOXES)? } else { time_search::<3>(SAMPLE_BOXES)? };
            // A coarse clock can read zero.
            if ms > 0.0 && self.sample_ms.is_none_or(|fastest| ms < fastest) {
                self.sample_ms = Some(ms);
            }
        }
        Ok(())
    }

    /// The estimated time to search this many boxes. Every box is tested against every other, so the time is
    /// quadratic.
    pub fn search_ms(&self, boxes: usize) -> f64 {
        let scale = boxes as f64 / SAMPLE_BOXES as f64;
        self.sample_ms.unwrap_or(0.0) * scale * scale
    }
}

/// Times a brute-force search of `count` boxes, in milliseconds. The boxes are in random order, because the
/// processor would predict the comparisons of sorted ones. Few of them overlap, as in any large scene.
fn time_search<const N: usize>(count: usize) -> Result<f64> {
    let hasher = BuildHasherDefault::<DefaultHasher>::new();
    let center = |index: usize| -> [f32; N] {
        array::from_fn(|axis| f32::from(hasher.hash_one((index, axis)) as u16))
    };
    let boxes: Vec<Aabb<N>> = (0..count).map(|index| Aabb::around(center(index), [1.0; N])).collect();
    let mut finder = Settings { method: Method::Brute, ..Settings::default() }.finder()?;
    let stopwatch = Stopwatch::start();
    finder.find(&boxes)?;
    Ok(stopwatch.elapsed().as_secs_f64() * 1e3)
}

#[cfg(test)]
mod tests {
    use throng_exec::lesser;

    use super::*;

    #[test]
    fn the_estimate_is_near_the_time_of_a_larger_search() {
        let mut cost = BruteCost::default();
        (0..TRIALS).for_each(|_| cost.refine(true).unwrap());
        // The fastest of many short runs is one that no other program interrupted.
        let measured = (0..100).map(|_| time_search::<2>(2000).unwrap() as f32).fold(f32::MAX, lesser);
        let ratio = cost.search_ms(2000) / f64::from(measured);
        assert!((0.1..10.0).contains(&ratio), "{ratio}");
        assert_eq!(cost.search_ms(32_000), 256.0 * cost.search_ms(2000));
    }
}
