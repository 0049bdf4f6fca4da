//! Three dimensions.

mod cast;
mod frame;
mod hull;
mod inertia;
mod levers;
mod line;
mod manifold;
mod overlap;
mod quaternion;
mod shape;
mod tumble;

use fearless_simd::{Simd, f32x8};
use throng_pairs::Aabb;

pub(crate) use self::hull::Hull;
pub use self::shape::Shape;
use self::{
    frame::Frame,
    inertia::Inertia,
    levers::{Alone, Levers, Shared},
};
use crate::{
    Error, check,
    dimension::{Candidate, Dimension},
    lanes::{Floats, Lanes},
    mass::{Matrix, Moments},
    math,
    outline::Outline,
    state::{Pack, Part},
    step::solver::Batches,
};

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Space;

impl Dimension<3> for Space {
    type Rotation = [f32; 4];
    type Orientation = [f32; 4];
    type Spin = [f32; 3];
    type InverseInertia = [f32; 8];
    type Inertia = [[f32; 3]; 3];
    type Shape = Shape;
    type Frame = Frame;
    type Hull<'a> = Hull;
    type Motion = [f32; 8];
    type Impulses = [f32; 7];
    type Manifold = manifold::Manifold;
    type Singles = Batches<Levers<Alone, 1>, 1>;
    type Multiples = Batches<Levers<Shared, 4>, 4>;

    const IDENTITY: [f32; 4] = [0.0, 0.0, 0.0, 1.0];
    const UPRIGHT: [f32; 4] = Self::IDENTITY;
    /// Four such springs hold a box as stiffly as the two in 2D.
    const SPRING_CYCLES: f32 = 0.175;
    const CONTACT_COST: usize = 8;

    fn rotation(quaternion: [f32; 4]) -> Result<[f32; 4], Error> {
        let parts: [f64; 4] = check::finite("rotation", quaternion)?.map(f64::from);
        let length: f64 = parts.iter().map(|part| part * part).sum::<f64>().sqrt();
        if length == 0.0 {
            return Err(Error::OutOfRange {
                what: "rotation quaternion's length",
                value: 0.0,
                expected: "above zero",
            });
        }
        // One that is as near unit length as rounding allows keeps its bits, so that it reads back as written.
        Ok(if (length - 1.0).abs() < 2e-7 { quaternion } else { parts.map(|part| (part / length) as f32) })
    }

    fn orientation(rotation: [f32; 4]) -> [f32; 4] {
        rotation
    }

    #[inline]
    fn rotate(rotation: [f32; 4], vector: [f32; 3]) -> [f32; 3] {
        quaternion::rotate(rotation, vector)
    }

    #[inline]
    fn compose(outer: [f32; 4], inner: [f32; 4]) -> [f32; 4] {
        quaternion::compose(outer, inner)
    }

    fn turned(rotation: [f32; 4], angle: [f32; 3]) -> [f32; 4] {
        if angle == [0.0; 3] {
            return rotation;
        }
        let turned: [f32; 4] = quaternion::compose([angle[0], angle[1], angle[2], 2.0], rotation);
        turned.scaled(1.0 / turned.length())
    }

    fn turn_between(from: [f32; 4], to: [f32; 4]) -> [f32; 3] {
        let [x, y, z, w]: [f32; 4] = quaternion::compose(to, quaternion::inverse(from));
        math::scale([x, y, z], 2.0 * w)
    }

    #[inline]
    fn swirl(spin: [f32; 3], arm: [f32; 3]) -> [f32; 3] {
        math::cross(spin, arm)
    }

    fn moment(arm: [f32; 3], push: [f32; 3]) -> [f32; 3] {
        math::cross(arm, push)
    }

    fn response(rotation: [f32; 4], inverse: [f32; 8], impulse: [f32; 3]) -> [f32; 3] {
        math::onto(&Inertia::of(inverse).in_world(rotation), impulse)
    }

    fn inertia(second: Matrix<3>) -> [[f32; 3]; 3] {
        inertia::tensor(second).map(|row| row.map(math::saturate))
    }

    fn inverse_inertia(second: Matrix<3>, locks: [bool; 3]) -> [f32; 8] {
        inertia::inverse(second, locks)
    }

    #[inline]
    fn inverses(rotation: [f32; 4], mass: f32, inertia: [f32; 8]) -> [f32; 8] {
        let [[xx, xy, zx], [_, yy, yz], [_, _, zz]] = Inertia::of(inertia).in_world(rotation);
        [mass, xx, yy, zz, yz, zx, xy, 0.0]
    }

    fn check_shape(shape: &Shape) -> Result<(), Error> {
        shape.check()
    }

    fn form(shape: &Shape) -> usize {
        match shape {
            Shape::Ball { .. } => manifold::BALL,
            Shape::Capsule { .. } => manifold::CAPSULE,
            Shape::Cuboid { .. } => manifold::CUBOID,
        }
    }

    #[inline]
    fn ball_radius(shape: &Shape) -> Option<f32> {
        if let Shape::Ball { radius } = *shape { Some(radius) } else { None }
    }

    fn rounding(shape: &Shape) -> f32 {
        if let Shape::Capsule { radius, .. } = *shape { radius } else { 0.0 }
    }

    #[inline(always)]
    fn outline(shape: &Shape) -> Outline<'_, 3> {
        match *shape {
            Shape::Ball { radius } => Outline::Round { a: [0.0; 3], b: [0.0; 3], radius },
            Shape::Cuboid { half_extents } => Outline::Cuboid { half_extents },
            Shape::Capsule { a, b, radius } => Outline::Round { a, b, radius },
        }
    }

    #[inline]
    fn core(shape: &Shape) -> ([f32; 3], f32) {
        shape.core()
    }

    fn moments(shape: &Shape) -> Moments<3> {
        shape.moments()
    }

    #[inline]
    fn frame(shape: &Shape, rotation: [f32; 4]) -> (Frame, Aabb<3>) {
        Frame::of(shape, rotation)
    }

    #[inline(always)]
    fn rotate_lanes<S: Simd>(simd: S, rotation: &Lanes<[f32; 4]>, vector: [f32x8<S>; 3]) -> [f32x8<S>; 3] {
        quaternion::rotate(rotation.load(simd), vector)
    }

    #[inline(always)]
    fn turn<S: Simd>(simd: S, pack: &mut Pack<3, Self>, h: f32, keep: f32x8<S>) {
        tumble::turn(simd, pack, h, keep);
    }

    #[inline(always)]
    fn spin_after_contacts<S: Simd>(
        simd: S,
        pack: &Pack<3, Self>,
        start: &Lanes<[f32; 4]>,
        mean_and_last: [&Lanes<[f32; 3]>; 2],
    ) -> Lanes<[f32; 3]> {
        tumble::spin_after_contacts(simd, pack, start, mean_and_last)
    }

    #[inline(always)]
    fn least_inverse_inertia<S: Simd>(simd: S, inverse: &Lanes<[f32; 8]>) -> f32x8<S> {
        Inertia::of(inverse.load(simd)).inverses[2]
    }

    fn touch_balls(_: &[Part<3, Self>], pairs: &[Candidate<3, Self>]) -> u64 {
        overlap::touch_balls(pairs)
    }

    fn touch(parts: &[Part<3, Self>], pairs: &[Candidate<3, Self>]) -> u64 {
        overlap::touch(parts, pairs)
    }
}
