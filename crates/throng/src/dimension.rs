//! All that differs between 2D and 3D. The bookkeeping is written once, against this.

use std::fmt::Debug;

use fearless_simd::{Simd, f32x8, prelude::*};
use throng_pairs::Aabb;

use crate::{
    Error,
    convex::Convex,
    lanes::{Floats, Lanes},
    mass::{Matrix, Moments},
    math,
    outline::Outline,
    state::{Pack, Part, Probe},
    step::{narrow::Manifold, solver::Kernel},
};

pub(crate) trait Dimension<const N: usize>: Copy + Default + Send + Sync + 'static {
    /// A unit complex number or quaternion.
    type Rotation: Floats;
    /// A rotation as users write it.
    type Orientation: Floats;
    /// An angular velocity, a torque or an angular impulse.
    type Spin: Floats;
    /// In the body's own frame, about its centre of mass.
    type InverseInertia: Floats;
    /// As users read it.
    type Inertia;
    type Shape: Clone + Debug + Send + Sync;
    /// What a pair test reads of a turned shape other than a ball, in one small record.
    type Frame: Copy + Default + Send + Sync;
    type Hull<'a>: Convex<'a, N, Self>;

    /// A vector and then a spin, padded to four or eight floats.
    type Motion: Floats + Default + AsRef<[f32]> + AsMut<[f32]>;
    /// What a contact remembers: an impulse at each of its points, and then those of friction.
    type Impulses: Floats + Default;
    type Manifold: Manifold<N, Self>;
    /// What solves the contacts with one point, and those with more.
    type Singles: Kernel<N, Self>;
    type Multiples: Kernel<N, Self>;

    const IDENTITY: Self::Rotation;
    const UPRIGHT: Self::Orientation;
    /// Those of a contact's spring in a sub-step. Any more, and a heavy body on a light one never settles.
    const SPRING_CYCLES: f32;
    /// A contact is about as much work as this many moving things.
    const CONTACT_COST: usize;

    fn rotation(orientation: Self::Orientation) -> Result<Self::Rotation, Error>;
    fn orientation(rotation: Self::Rotation) -> Self::Orientation;
    fn rotate(rotation: Self::Rotation, vector: [f32; N]) -> [f32; N];
    /// `inner`, then `outer`.
    fn compose(outer: Self::Rotation, inner: Self::Rotation) -> Self::Rotation;
    /// Turned on by a small angle, in the world.
    fn turned(rotation: Self::Rotation, angle: Self::Spin) -> Self::Rotation;
    /// The small angle that takes one to the other.
    fn turn_between(from: Self::Rotation, to: Self::Rotation) -> Self::Spin;
    /// The velocity that a spin gives the end of an arm.
    fn swirl(spin: Self::Spin, arm: [f32; N]) -> [f32; N];
    /// The torque of a force, or the angular impulse of an impulse.
    fn moment(arm: [f32; N], push: [f32; N]) -> Self::Spin;
    /// The change of spin that an angular impulse makes.
    fn response(rotation: Self::Rotation, inverse: Self::InverseInertia, impulse: Self::Spin) -> Self::Spin;
    /// From the second moments of mass about its centre.
    fn inertia(second: Matrix<N>) -> Self::Inertia;
    /// Zero if there is no inertia: such a body keeps its spin.
    fn inverse_inertia(second: Matrix<N>, locks: [bool; 3]) -> Self::InverseInertia;
    /// The inverse mass and inertia in the world, as the solver's kernels take them.
    fn inverses(rotation: Self::Rotation, mass: f32, inertia: Self::InverseInertia) -> Self::Motion;

    fn check_shape(shape: &Self::Shape) -> Result<(), Error>;
    /// A number below four, which is the same for shapes that share their kernels.
    fn form(shape: &Self::Shape) -> usize;
    fn ball_radius(shape: &Self::Shape) -> Option<f32>;
    /// The radius of the corners of a shape other than a ball.
    fn rounding(shape: &Self::Shape) -> f32;
    /// A shape as particles meet it.
    fn outline(shape: &Self::Shape) -> Outline<'_, N>;
    /// The centre of a shape, and the radius of a ball there that it holds.
    fn core(shape: &Self::Shape) -> ([f32; N], f32);
    /// At a density of 1.
    fn moments(shape: &Self::Shape) -> Moments<N>;
    /// The frame of a shape other than a ball, and its box about its origin.
    fn frame(shape: &Self::Shape, rotation: Self::Rotation) -> (Self::Frame, Aabb<N>);

    /// [`Dimension::rotate`] in every lane.
    fn rotate_lanes<S: Simd>(
        simd: S,
        rotation: &Lanes<Self::Rotation>,
        vector: [f32x8<S>; N],
    ) -> [f32x8<S>; N];
    /// Spins and turns eight bodies through one sub-step of `h` seconds. `keep` is the share of its
    /// spin that damping leaves each.
    fn turn<S: Simd>(simd: S, pack: &mut Pack<N, Self>, h: f32, keep: f32x8<S>);
    /// The spins of eight bodies that have turned from `start` at the solver's mean spin, given that and its
    /// last. The solver holds each body's inertia fixed.
    fn spin_after_contacts<S: Simd>(
        simd: S,
        pack: &Pack<N, Self>,
        start: &Lanes<Self::Rotation>,
        mean_and_last: [&Lanes<Self::Spin>; 2],
    ) -> Lanes<Self::Spin>;
    /// About the axis that is hardest to turn about.
    fn least_inverse_inertia<S: Simd>(simd: S, inverse: &Lanes<Self::InverseInertia>) -> f32x8<S>;
    /// Sets a bit for each of up to 64 pairs whose shapes overlap. The first of each is no ball, and
    /// the second is one.
    fn touch_balls(parts: &[Part<N, Self>], pairs: &[Candidate<N, Self>]) -> u64;
    /// The same where neither is a ball.
    fn touch(parts: &[Part<N, Self>], pairs: &[Candidate<N, Self>]) -> u64;
}

/// Two colliders to test, with what the test reads gathered beside them.
#[derive(Clone, Copy)]
pub(crate) struct Candidate<const N: usize, D: Dimension<N>> {
    pub rows: [u32; 2],
    pub probes: [Probe<N>; 2],
    pub frames: [D::Frame; 2],
}

#[derive(Clone, Copy)]
pub(crate) struct Pose<const N: usize, D: Dimension<N>> {
    pub position: [f32; N],
    pub rotation: D::Rotation,
}

impl<const N: usize, D: Dimension<N>> Pose<N, D> {
    /// Where something at `offset` from this pose is.
    #[inline]
    pub fn then(self, offset: Self) -> Self {
        Self { position: self.point(offset.position), rotation: D::compose(self.rotation, offset.rotation) }
    }

    #[inline]
    pub fn point(self, local: [f32; N]) -> [f32; N] {
        math::add(self.position, D::rotate(self.rotation, local))
    }
}

/// `tan(θ/2) / θ`, from `θ²`, by its series: a turn of `θ` without trigonometry, good to 1 in 1,000 at a
/// radian a sub-step. Past half a turn it stops growing, so that no spin overflows it.
#[inline(always)]
pub(crate) fn half_tangent_ratio<S: Simd>(squared: f32x8<S>) -> f32x8<S> {
    let squared: f32x8<S> = squared.simd_lt(10.0).select(squared, f32x8::splat(squared.simd, 10.0));
    (squared * (1.0 / 240.0) + 1.0 / 24.0) * squared + 0.5
}

/// A bit for each item that passes.
#[inline(always)]
pub(crate) fn passing<T>(items: &[T], mut passes: impl FnMut(&T) -> bool) -> u64 {
    items.iter().rev().fold(0, |bits: u64, item| bits << 1 | u64::from(passes(item)))
}
