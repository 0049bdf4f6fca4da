//! Generates random arguments: mostly values that a game would use, and sometimes the extremes of their type.

use std::{array, ops::Range, sync::LazyLock};

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;
use throng::{Method, Simd, Threads, Tuning};

/// Each value is used with either sign. They include the limits of every documented range, and the square
/// roots of the smallest and largest `f32`.
#[rustfmt::skip]
const EXTREMES: [f32; 22] = [
    0.0, 1e-45, f32::MIN_POSITIVE, 1e-30, 1e-19, 1e-12, 1e-9, 1e-6, 1e-3, 1.0, 1e3, 1e6, 1e9, 1e10, 1e12,
    1e15, 2e19, 1e30, 2e38, f32::MAX, f32::INFINITY, f32::NAN,
];

pub struct Random {
    rng: Pcg32,
    /// The probability that a number is extreme. When it is high, the bodies soon fly apart and nothing
    /// collides.
    extreme_probability: f64,
}

impl Random {
    pub fn new(seed: u64) -> Self {
        Self {
            rng: Pcg32::seed_from_u64(seed),
            extreme_probability: [0.002, 0.02, 0.1, 0.3][seed as usize % 4],
        }
    }

    pub fn below(&mut self, count: usize) -> usize {
        self.rng.random_range(0..count)
    }

    pub fn one_in(&mut self, count: usize) -> bool {
        self.below(count) == 0
    }

    pub fn flag(&mut self) -> bool {
        self.one_in(2)
    }

    pub fn is_extreme(&mut self) -> bool {
        self.rng.random_bool(self.extreme_probability)
    }

    pub fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())].clone()
    }

    /// A number that is usually in `usual`. Whole numbers are favoured, because they cause ties.
    pub fn number(&mut self, usual: Range<f32>) -> f32 {
        if self.is_extreme() {
            return self.pick(&EXTREMES) * self.pick(&[1.0, 1.0, -1.0]);
        }
        let number: f32 = self.rng.random_range(usual.clone());
        if usual.contains(&number.round()) && self.one_in(4) { number.round() } else { number }
    }

    pub fn numbers<const K: usize>(&mut self, usual: Range<f32>) -> [f32; K] {
        array::from_fn(|_| self.number(usual.clone()))
    }

    pub fn vector<const K: usize>(&mut self, extent: f32) -> [f32; K] {
        self.numbers(-extent..extent)
    }

    pub fn count(&mut self, usual: Range<u32>) -> u32 {
        if self.is_extreme() {
            self.pick(&[0, 1, 1000, 1001, u32::MAX])
        } else {
            self.rng.random_range(usual)
        }
    }

    pub fn layers(&mut self) -> u32 {
        self.pick(&[1, 1, 1, 3, 3, u32::MAX, u32::MAX, 2, 1 << 31, 0])
    }

    pub fn user_data(&mut self) -> u64 {
        self.rng.random()
    }

    pub fn pair_limit(&mut self) -> usize {
        self.pick(&[0, 10, 200, 1_000_000, 1_000_000, 1_000_000, usize::MAX, usize::MAX])
    }

    pub fn method(&mut self) -> Method {
        self.pick(Method::ALL)
    }

    pub fn simd(&mut self) -> Simd {
        self.pick(&[Simd::Auto, Simd::Baseline])
    }

    pub fn threads(&mut self) -> Threads {
        static TWO_THREADS: LazyLock<Threads> = LazyLock::new(|| Threads::new(2).unwrap());
        self.pick(&[Threads::single(), TWO_THREADS.clone()])
    }

    pub fn tuning(&mut self) -> Tuning {
        (0..self.below(4)).fold(Tuning::new(), |tuning, _| match self.below(8) {
            0 => tuning.capacity(self.count(1..20)),
            1 => tuning.max_depth(self.count(0..33)),
            2 => tuning.looseness(self.number(1.0..4.0)),
            3 => tuning.axis(self.count(0..3) as usize),
            4 => tuning.cell_size(self.number(0.01..9.0)),
            5 => tuning.padding(self.number(0.0..4.0)),
            6 => tuning.lookahead(self.number(0.0..9.0)),
            _ => tuning.max_growth(self.number(1.0..9.0)),
        })
    }
}
