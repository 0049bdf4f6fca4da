//! Seeded random sets of boxes that are hard for a broad phase.

use std::array;

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;
use throng_pairs::Aabb;

pub fn rng(seed: u64) -> Pcg32 {
    Pcg32::seed_from_u64(seed)
}

#[derive(Clone, Copy, Debug)]
pub enum Layout {
    /// Boxes of similar sizes, spread evenly.
    Gas,
    /// Whole coordinates, so that faces touch and boxes repeat.
    Touching,
    /// A few heaps of identical boxes.
    Coincident,
    Points,
    /// Sizes over a dozen orders of magnitude.
    MixedSizes,
    /// A gas with a few boxes as large as `f32` allows.
    Giants,
    /// Denormal coordinates, and zeros of both signs.
    Tiny,
    /// Clumps at 1e10 and 1e30, where a box is narrower than the gap between floats.
    FarOff,
    Line,
    /// Long thin boxes along every axis.
    Slivers,
    /// A dense cluster of tiny boxes among ordinary ones.
    TinyCluster,
    /// Any finite bit patterns.
    AnyBits,
    /// Each box from another of the layouts above.
    Mixture,
}

impl Layout {
    pub const ALL: [Self; 13] = [
        Self::Gas,
        Self::Touching,
        Self::Coincident,
        Self::Points,
        Self::MixedSizes,
        Self::Giants,
        Self::Tiny,
        Self::FarOff,
        Self::Line,
        Self::Slivers,
        Self::TinyCluster,
        Self::AnyBits,
        Self::Mixture,
    ];

    pub fn boxes<const N: usize>(self, count: usize, rng: &mut Pcg32) -> Vec<Aabb<N>> {
        (0..count).map(|_| self.one(count, rng)).collect()
    }

    /// One box for a set of `count` boxes. The count sets the size of the space.
    pub fn one<const N: usize>(self, count: usize, rng: &mut Pcg32) -> Aabb<N> {
        let side = libm::powf(count as f32 + 1.0, 1.0 / N as f32);
        let center: [f32; N] = array::from_fn(|_| (rng.random::<f32>() - 0.5) * side);
        let whole = center.map(f32::round);
        match self {
            Self::Gas => Aabb::around(center, array::from_fn(|_| rng.random_range(0.1..0.5))),
            Self::Touching => Aabb { min: whole, max: whole.map(|low| low + rng.random_range(0..2) as f32) },
            Self::Coincident => Aabb::around(center.map(|x| (x / 4.0).round() * 4.0), [0.5; N]),
            Self::Points => Aabb { min: whole, max: whole },
            Self::MixedSizes => {
                let half = libm::exp10f(rng.random_range(-9.0..0.0)) / (rng.random::<f32>() + 1e-3);
                Aabb::around(center, array::from_fn(|_| half * rng.random_range(0.5..1.5)))
            }
            Self::Giants if rng.random_range(0..count + 1) < 40.min(count / 8 + 1) => Aabb {
                min: center.map(|x| if rng.random() { f32::MIN } else { x }),
                max: center.map(|x| if rng.random() { f32::MAX } else { x }),
            },
            Self::Giants => Self::Gas.one(count, rng),
            Self::Tiny => {
                let mut signed = |x: f32| if x == 0.0 && rng.random() { -x } else { x };
                Aabb { min: whole.map(|x| signed(x * 3e-45)), max: whole.map(|x| signed((x + 1.0) * 3e-45)) }
            }
            Self::FarOff => {
                let far: f32 = [0.0, 1e10, -1e30, 3e38][rng.random_range(0..4)];
                Aabb::around(center.map(|x| far + x * (1.0 + far.abs() * 1e-7)), [0.3; N])
            }
            Self::Line => {
                let along = rng.random_range(0.0..count as f32 + 1.0);
                Aabb::around(array::from_fn(|axis| if axis == count % N { along } else { 0.0 }), [0.5; N])
            }
            Self::Slivers => {
                let long = rng.random_range(0..N);
                Aabb::around(center, array::from_fn(|axis| if axis == long { 2.0 } else { 1e-4 }))
            }
            Self::TinyCluster if rng.random_bool(0.4) => Aabb::around(center.map(|x| x * 1e-4), [3e-5; N]),
            Self::TinyCluster => Self::Gas.one(count, rng),
            Self::AnyBits => {
                let min: [f32; N] = array::from_fn(|_| f32::from_bits(rng.random::<u32>() & 0xFEFF_FFFF));
                let grow = |low: f32| low + low.abs() * libm::exp2f(rng.random_range(-24.0..0.0));
                Aabb { min, max: min.map(grow) }
            }
            Self::Mixture => Self::ALL[rng.random_range(0..Self::ALL.len() - 1)].one(count, rng),
        }
    }
}
