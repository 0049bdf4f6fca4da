//! A solid collider as particles meet it.

use std::array;

use fearless_simd::{Simd, f32x8, mask32x8, prelude::*, u32x8};
use throng_pairs::Aabb;

use crate::{
    math::{self, Pose, wide},
    narrow::ManifoldKernels,
    state::{Filter, Material, particles::Column},
};

/// Where a collider is at some moment.
#[derive(Clone, Copy)]
pub(in crate::particles) struct Stance<const N: usize> {
    pub origin: [f32; N],
    /// `None` if it is upright.
    axes: Option<[[f32; N]; N]>,
}

/// In the order in which they have their say, so that what cannot give way has the last word.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::particles) enum Kind {
    Dynamic,
    Kinematic,
    Still,
}

#[derive(Clone, Copy)]
pub(in crate::particles) struct Wall<const N: usize> {
    pub kind: Kind,
    /// The collider's.
    pub row: u32,
    /// All that it may reach during the step.
    pub bounds: Aabb<N>,
    /// As the bodies' step left it.
    pub stance: Stance<N>,
    /// `None` if it meets every particle.
    pub filter: Option<Filter>,
    /// Combined with the particles'.
    pub material: Material,
}

/// What walls read of the particles.
#[derive(Clone, Copy)]
pub(in crate::particles) struct Traits<'a> {
    pub radii: &'a Column<f32>,
    pub masses: &'a Column<f32>,
    pub layers: &'a Column<u32>,
    pub masks: &'a Column<u32>,
    pub friction: f32,
}

/// Eight particles that are about to move.
#[derive(Clone, Copy)]
pub(in crate::particles) struct Flight<S: Simd, const N: usize> {
    pub from: [f32x8<S>; N],
    pub way: [f32x8<S>; N],
    pub velocity: [f32x8<S>; N],
    pub radius: f32x8<S>,
    pub layers: u32x8<S>,
    pub masks: u32x8<S>,
    pub live: mask32x8<S>,
}

impl<const N: usize> Stance<N> {
    pub fn of<D: ManifoldKernels<N>>(Pose { position, rotation }: Pose<N, D>) -> Self {
        let axis = |axis: usize| D::rotate(rotation, array::from_fn(|other| f32::from(other == axis)));
        Self { origin: position, axes: (rotation != D::IDENTITY).then(|| array::from_fn(axis)) }
    }

    #[inline(always)]
    pub fn local_point<S: Simd>(&self, point: [f32x8<S>; N]) -> [f32x8<S>; N] {
        self.local(math::sub(point, wide::splat(point[0].simd, self.origin)))
    }

    #[inline(always)]
    pub fn local<S: Simd>(&self, vector: [f32x8<S>; N]) -> [f32x8<S>; N] {
        let Some(axes) = &self.axes else { return vector };
        let mut local: [f32x8<S>; N] = vector;
        for axis in 0..N {
            local[axis] = math::dot(vector, wide::splat(vector[0].simd, axes[axis]));
        }
        local
    }

    #[inline(always)]
    pub fn world<S: Simd>(&self, local: [f32x8<S>; N]) -> [f32x8<S>; N] {
        if let Some(axes) = &self.axes { combine(axes, local) } else { local }
    }
}

/// The sum of the `columns`, each times its part.
#[inline(always)]
pub(super) fn combine<S: Simd, const N: usize>(
    columns: &[[f32; N]; N],
    parts: [f32x8<S>; N],
) -> [f32x8<S>; N] {
    let mut sum: [f32x8<S>; N] = math::scale(wide::splat(parts[0].simd, columns[0]), parts[0]);
    for axis in 1..N {
        sum = math::add(sum, math::scale(wide::splat(parts[0].simd, columns[axis]), parts[axis]));
    }
    sum
}

impl<const N: usize> Wall<N> {
    /// No more than the distance from each centre, and infinite for particles that pass through it.
    #[inline(always)]
    pub fn rough_distance<S: Simd>(&self, flight: &Flight<S, N>) -> f32x8<S> {
        let distance: f32x8<S> = outside(self.bounds, flight.from);
        let Some(Filter { layers, mask, .. }) = self.filter else { return distance };
        let passes: mask32x8<S> = (flight.layers & mask).simd_eq(0) | (flight.masks & layers).simd_eq(0);
        passes.select(f32x8::splat(distance.simd, f32::INFINITY), distance)
    }
}

/// How far points are outside a box, along the axis where that is most. It is negative inside.
#[inline(always)]
pub(super) fn outside<S: Simd, const N: usize>(bounds: Aabb<N>, point: [f32x8<S>; N]) -> f32x8<S> {
    let mut most: f32x8<S> = f32x8::splat(point[0].simd, f32::MIN);
    for axis in 0..N {
        let below: f32x8<S> = f32x8::splat(most.simd, bounds.min[axis]) - point[axis];
        most = wide::max(most, wide::max(below, point[axis] - bounds.max[axis]));
    }
    most
}

impl<S: Simd, const N: usize> Flight<S, N> {
    /// No less than how far each is about to go.
    #[inline(always)]
    pub fn length(&self) -> f32x8<S> {
        math::sum(wide::abs(self.way))
    }

    /// A reach within which the lanes without a particle find nothing.
    #[inline(always)]
    pub fn if_live(&self, reach: f32x8<S>) -> f32x8<S> {
        self.live.select(reach, f32x8::splat(reach.simd, f32::NEG_INFINITY))
    }

    /// Of the pack that starts at `row`.
    #[inline(always)]
    pub fn new(
        particles: &Traits<'_>,
        row: usize,
        [from, way, velocity]: [[f32x8<S>; N]; 3],
        live: mask32x8<S>,
    ) -> Self {
        let simd: S = way[0].simd;
        let radius: f32x8<S> = particles.radii.load(simd, row);
        let layers: u32x8<S> = particles.layers.load(simd, row);
        Self { from, way, velocity, radius, layers, masks: particles.masks.load(simd, row), live }
    }
}
