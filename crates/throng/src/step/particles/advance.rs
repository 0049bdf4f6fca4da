//! The end of a sub-step: each particle goes its way, and shows its neighbours where it is.

use fearless_simd::{Simd, f32x8, mask32x8, prelude::*};
use throng_exec::{LANES, greater};
use throng_pairs::Aabb;

use super::{
    extent::Extent,
    jobs::Job,
    records::{self, Extra, Looks, Record},
};
use crate::{
    math,
    state::particles::{Column, Octet, octet},
    wide,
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
}

/// One job's share of what is changed.
pub(super) struct Advanced<'a, const N: usize> {
    pub records: &'a mut [[Record; LANES]],
    pub extras: &'a mut [[Extra; LANES]],
    pub shears: &'a mut [Octet<N>],
    pub sizes: &'a mut [[f32; LANES]],
}

/// What brings particles closer than their lists allow for.
#[derive(Clone, Copy, Default)]
pub(super) struct Drift<const N: usize> {
    /// The box around the ways gone.
    pub ways: Aabb<N>,
    /// The most that a size has gained.
    pub growth: f32,
}

impl<const N: usize> Advance<'_, N> {
    #[inline(always)]
    pub fn run<S: Simd>(&self, simd: S, job: Job, ways: &[Octet<N>], share: Advanced<'_, N>) -> Drift<N> {
        let (mut gone, mut growth): (Extent<S, N>, f32x8<S>) = (Extent::new(simd), f32x8::splat(simd, 0.0));
        for pack in job.packs() {
            let (row, live): (usize, mask32x8<S>) = (job.row(pack), job.live(simd, pack));
            let from: [f32x8<S>; N] = records::positions(simd, &share.records[pack]);
            let position: [f32x8<S>; N] = math::add(from, octet::load(simd, &ways[pack]));
            let way: [f32x8<S>; N] = math::sub(position, from);
            gone.take(live, way);

            let crowding: f32x8<S> = f32x8::from_slice(simd, &self.crowding[row..row + LANES]);
            let give: f32x8<S> = crowding / self.masses.load(simd, row);
            let mut looks: Looks<S, N> =
                Looks { position, give, size: f32x8::splat(simd, self.size), shear: way };
            if let Some(shear) = share.shears.get_mut(pack) {
                looks.shear = math::add(octet::load(simd, shear), way);
                octet::store(shear, looks.shear);
            }
            if let Some(sizes) = share.sizes.get_mut(pack) {
                let (size, radius) = (f32x8::load_array_ref(simd, sizes), self.radii.load(simd, row));
                looks.size = wide::least(size + radius * self.growth, radius);
                looks.size.store_array(sizes);
                growth = wide::most(growth, wide::only(live, looks.size - size));
            }
            looks.publish(&mut share.records[pack], share.extras.get_mut(pack));
        }
        Drift { ways: gone.bounds(), growth: growth.to_array().into_iter().fold(0.0, greater) }
    }
}

impl<const N: usize> Drift<N> {
    /// The most by which any gap has closed.
    pub fn closing(&self) -> f32 {
        let spread: [f32; N] = math::sub(self.ways.max, self.ways.min);
        math::dot(spread, spread).sqrt() + 2.0 * self.growth
    }
}
