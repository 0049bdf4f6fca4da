//! Where a joint's anchors and frames are in the world.

use std::array;

use fearless_simd::{Simd, f32x8, prelude::*};

use crate::{
    base::Floats,
    geometry::Geometry,
    math::{
        self, Scalar,
        spatial::{self, Rotation, Turn},
        vector64::to_f64,
        wide,
    },
    state::{Bodies, BodyView, JointSetup, NONE},
};

/// The poses of a joint's two bodies, and where the joint sits on each.
#[derive(Clone, Copy)]
pub(crate) struct Ends<T, const N: usize> {
    /// B's origin less A's, and the same for their [residuals](crate::state::HotBlock::residual).
    offset: [T; N],
    residual: [T; N],
    rotations: [Rotation<T>; 2],
    /// These three are in each body's own frame.
    centers: [[T; N]; 2],
    anchors: [[T; N]; 2],
    frames: [Rotation<T>; 2],
}

#[inline(always)]
fn padded(rotation: impl Floats) -> Rotation<f32> {
    array::from_fn(|index| rotation.floats().get(index).copied().unwrap_or(0.0))
}

#[inline(always)]
fn both_to_f64<const K: usize>([a, b]: [[f32; K]; 2]) -> [[f64; K]; 2] {
    [to_f64(a), to_f64(b)]
}

impl<const N: usize> Ends<f32, N> {
    /// The ends of a joint in the world.
    #[inline(always)]
    pub fn of<D: Geometry<N>>(setup: &JointSetup<N, D>, bodies: &Bodies<N, D>) -> Self {
        let [a, b] = setup.bodies;
        Self::new(setup, (a != NONE).then(|| bodies.view(a)), bodies.view(b), [0.0; N])
    }

    /// The ends of a joint between these bodies, whose positions are measured from `origin`.
    #[inline(always)]
    pub fn new<D: Geometry<N>>(
        setup: &JointSetup<N, D>,
        a: Option<BodyView<'_, N, D>>,
        b: BodyView<'_, N, D>,
        origin: [f32; N],
    ) -> Self {
        let read = |BodyView { hot, cold, row }: BodyView<'_, N, D>| {
            let lane = row % throng_exec::LANES;
            (hot.position.get(lane), hot.residual.get(lane), cold.rotation.get(lane), cold.center.get(lane))
        };
        let (a, b) = (a.map_or((math::scale(origin, -1.0), [0.0; N], D::IDENTITY, [0.0; N]), read), read(b));
        Self {
            offset: math::sub(b.0, a.0),
            residual: math::sub(b.1, a.1),
            rotations: [padded(a.2), padded(b.2)],
            centers: [a.3, b.3],
            anchors: setup.anchors,
            frames: [padded(setup.frames[0]), padded(setup.frames[1])],
        }
    }

    #[inline(always)]
    pub fn to_f64(self) -> Ends<f64, N> {
        Ends {
            offset: to_f64(self.offset),
            residual: to_f64(self.residual),
            rotations: both_to_f64(self.rotations),
            centers: both_to_f64(self.centers),
            anchors: both_to_f64(self.anchors),
            frames: both_to_f64(self.frames),
        }
    }
}

impl<S: Simd, const N: usize> Ends<f32x8<S>, N> {
    #[inline(always)]
    pub fn zero(simd: S) -> Self {
        let (vector, rotation) = ([f32x8::splat(simd, 0.0); N], [f32x8::splat(simd, 0.0); 4]);
        Self {
            offset: vector,
            residual: vector,
            rotations: [rotation; 2],
            centers: [vector; 2],
            anchors: [vector; 2],
            frames: [rotation; 2],
        }
    }

    #[inline(always)]
    pub fn set_lane(&mut self, lane: usize, ends: &Ends<f32, N>) {
        wide::set_lane(&mut self.offset, lane, ends.offset);
        wide::set_lane(&mut self.residual, lane, ends.residual);
        for side in 0..2 {
            wide::set_lane(&mut self.centers[side], lane, ends.centers[side]);
            wide::set_lane(&mut self.anchors[side], lane, ends.anchors[side]);
            for index in 0..2 * (N - 1) {
                self.rotations[side][index][lane] = ends.rotations[side][index];
                self.frames[side][index][lane] = ends.frames[side][index];
            }
        }
    }
}

/// A joint's two sides, along the world's axes.
#[derive(Clone, Copy)]
pub(crate) struct Placement<T, const N: usize> {
    /// From A's anchor to B's.
    pub gap: [T; N],
    /// From each centre of mass to its anchor.
    pub arms: [[T; N]; 2],
    pub frames: [Rotation<T>; 2],
}

impl<T: Scalar, const N: usize> Ends<T, N> {
    #[inline(always)]
    pub fn place(&self) -> Placement<T, N> {
        let Self { offset, residual, rotations, centers, anchors, frames } = *self;
        let mut placement = Placement { gap: offset, arms: anchors, frames };
        for side in 0..2 {
            placement.arms[side] = spatial::rotate(rotations[side], math::sub(anchors[side], centers[side]));
            placement.frames[side] = spatial::compose::<T, N>(rotations[side], frames[side]);
        }
        // The long vectors cancel before the residual is added, so an anchor far out on the ground is
        // precise.
        let between =
            math::sub(spatial::rotate(rotations[1], anchors[1]), spatial::rotate(rotations[0], anchors[0]));
        placement.gap = math::add(math::add(offset, between), residual);
        placement
    }
}

impl<S: Simd, const N: usize> Placement<f32x8<S>, N> {
    /// The placement once the bodies have moved by these `displacements`.
    #[inline(always)]
    pub fn moved(mut self, displacements: &[[f32x8<S>; 8]; 2]) -> Self {
        let mut shifts = self.arms;
        for side in 0..2 {
            let (linear, angle) = spatial::split::<_, N>(&displacements[side]);
            let turn = Turn(math::scale(
                angle,
                wide::half_tangent_ratio(spatial::angular_dot::<_, N>(angle, angle)),
            ));
            let shift = turn.shift(self.arms[side]);
            shifts[side] = math::add(linear, shift);
            self.arms[side] = math::add(self.arms[side], shift);
            self.frames[side] = turn.after::<N>(self.frames[side]);
        }
        self.gap = math::add(self.gap, math::sub(shifts[1], shifts[0]));
        self
    }
}
