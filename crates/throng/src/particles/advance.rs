//! The end of a sub-step: each particle goes its way, and shows its neighbours where it is.

use fearless_simd::{Simd, f32x8, mask32x8, prelude::*};
use throng_exec::{LANES, greater, lesser};
use throng_pairs::Aabb;

use super::{
    extent::{Extent, union},
    jobs::Job,
    records::{self, Extra, Looks, Record},
};
use crate::{
    math::{self, WideVector, wide, wide_vector},
    state::particles::Column,
};

/// What all jobs read.
pub(super) struct Advance<'a, const N: usize> {
    pub crowding: &'a [f32],
    pub masses: &'a Column<f32>,
    pub radii: &'a Column<f32>,
    /// That of all, if the shares have none.
    pub size: f32,
    /// The share of its radius that a shrunken particle gains.
    pub growth: f32,
    /// A guess at the middle of all ways.
    pub middle: [f32; N],
}

/// One job's share of what is changed.
pub(super) struct Advanced<'a, const N: usize> {
    pub records: &'a mut [[Record; LANES]],
    pub extras: &'a mut [[Extra; LANES]],
    pub shears: &'a mut [WideVector<N>],
    pub sizes: &'a mut [[f32; LANES]],
}

/// What brings particles closer than their lists allow for.
#[derive(Clone, Copy, Default)]
pub(super) struct Drift<const N: usize> {
    /// The box around the ways gone.
    pub ways: Aabb<N>,
    /// The square of the farthest that any is from the guess at their middle.
    pub farthest: f32,
    /// The most that a size has gained.
    pub growth: f32,
}

impl<const N: usize> Advance<'_, N> {
    #[inline(always)]
    pub fn run<S: Simd>(
        &self,
        simd: S,
        job: Job,
        ways: &[WideVector<N>],
        share: Advanced<'_, N>,
    ) -> Drift<N> {
        let (mut gone, mut growth): (Extent<S, N>, f32x8<S>) = (Extent::new(simd), f32x8::splat(simd, 0.0));
        let (middle, mut farthest): ([f32x8<S>; N], f32x8<S>) = (wide::splat(simd, self.middle), growth);
        for block in job.blocks() {
            let (row, live): (usize, mask32x8<S>) = (job.row(block), job.live(simd, block));
            let from: [f32x8<S>; N] = records::positions(simd, &share.records[block]);
            let position: [f32x8<S>; N] = math::add(from, wide_vector::load(simd, &ways[block]));
            let way: [f32x8<S>; N] = math::sub(position, from);
            let aside: [f32x8<S>; N] = math::sub(way, middle);
            farthest = wide::max(farthest, wide::masked(live, math::dot(aside, aside)));
            gone.take(live, way);

            let crowding: f32x8<S> = f32x8::from_slice(simd, &self.crowding[row..row + LANES]);
            let give: f32x8<S> = crowding / self.masses.load(simd, row);
            let mut looks: Looks<S, N> =
                Looks { position, give, size: f32x8::splat(simd, self.size), shear: way };
            if let Some(shear) = share.shears.get_mut(block) {
                looks.shear = math::add(wide_vector::load(simd, shear), way);
                wide_vector::store(shear, looks.shear);
            }
            if let Some(sizes) = share.sizes.get_mut(block) {
                let (size, radius) = (f32x8::load_array_ref(simd, sizes), self.radii.load(simd, row));
                looks.size = wide::min(size + radius * self.growth, radius);
                looks.size.store_array(sizes);
                growth = wide::max(growth, wide::masked(live, looks.size - size));
            }
            looks.publish(&mut share.records[block], share.extras.get_mut(block));
        }
        let [farthest, growth] =
            [farthest, growth].map(|lanes| lanes.to_array().into_iter().fold(0.0, greater));
        Drift { ways: gone.bounds(), farthest, growth }
    }
}

impl<const N: usize> Drift<N> {
    pub fn with(self, other: Self) -> Self {
        let (farthest, growth) = (greater(self.farthest, other.farthest), greater(self.growth, other.growth));
        Self { ways: union(self.ways, other.ways), farthest, growth }
    }

    pub fn middle(&self) -> [f32; N] {
        math::scale(math::add(self.ways.min, self.ways.max), 0.5)
    }

    /// The most by which any gap has closed: all ways lie within a box, and within a ball.
    pub fn closing(&self) -> f32 {
        let spread: [f32; N] = math::sub(self.ways.max, self.ways.min);
        lesser(math::dot(spread, spread), 4.0 * self.farthest).sqrt() + 2.0 * self.growth
    }
}
