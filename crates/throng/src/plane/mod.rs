//! Two dimensions.

mod cast;
mod corners;
mod hull;
mod levers;
mod manifold;
mod overlap;
mod polygon;
mod shape;

use fearless_simd::{Simd, f32x8, prelude::*};
use throng_exec::greater;
use throng_pairs::Aabb;

pub(crate) use self::hull::Hull;
use self::{corners::Corners, levers::Levers};
pub use self::{polygon::Polygon, shape::Shape};
use crate::{
    Error,
    check::{self, RESOLUTION},
    dimension::{Candidate, Dimension, half_tangent_ratio},
    lanes::{Floats, Lanes},
    mass::{Matrix, Moments},
    math::{self, Real},
    outline::Outline,
    state::{Pack, Part},
    step::solver::Batches,
};

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Plane;

/// The product of complex numbers, which both rotates a vector and composes rotations.
#[inline(always)]
fn times<T: Real>([cos, sin]: [T; 2], [x, y]: [T; 2]) -> [T; 2] {
    [cos * x - sin * y, sin * x + cos * y]
}

impl Dimension<2> for Plane {
    type Rotation = [f32; 2];
    type Orientation = f32;
    type Spin = f32;
    type InverseInertia = f32;
    type Inertia = f32;
    type Shape = Shape;
    type Frame = Corners;
    type Hull<'a> = Hull<'a>;
    type Motion = [f32; 4];
    type Impulses = [f32; 3];
    type Manifold = manifold::Manifold;
    type Singles = Batches<Levers<1>, 1>;
    type Multiples = Batches<Levers<2>, 2>;

    const IDENTITY: [f32; 2] = [1.0, 0.0];
    const UPRIGHT: f32 = 0.0;
    const SPRING_CYCLES: f32 = 0.2;
    const CONTACT_COST: usize = 4;

    fn rotation(angle: f32) -> Result<[f32; 2], Error> {
        let (sin, cos): (f32, f32) = libm::sincosf(check::finite("rotation", angle)?);
        Ok([cos, sin])
    }

    fn orientation([cos, sin]: [f32; 2]) -> f32 {
        libm::atan2f(sin, cos)
    }

    #[inline]
    fn rotate(rotation: [f32; 2], vector: [f32; 2]) -> [f32; 2] {
        times(rotation, vector)
    }

    #[inline]
    fn compose(outer: [f32; 2], inner: [f32; 2]) -> [f32; 2] {
        times(outer, inner)
    }

    fn turned(rotation: [f32; 2], angle: f32) -> [f32; 2] {
        if angle == 0.0 {
            return rotation;
        }
        let turned: [f32; 2] = times([1.0 - 0.25 * angle * angle, angle], rotation);
        turned.scaled(1.0 / turned.length())
    }

    fn turn_between(from: [f32; 2], to: [f32; 2]) -> f32 {
        Self::moment(from, to)
    }

    #[inline]
    fn swirl(spin: f32, [x, y]: [f32; 2]) -> [f32; 2] {
        [-y * spin, x * spin]
    }

    fn moment(arm: [f32; 2], push: [f32; 2]) -> f32 {
        arm[0] * push[1] - arm[1] * push[0]
    }

    fn response(_: [f32; 2], inverse: f32, impulse: f32) -> f32 {
        inverse * impulse
    }

    fn inertia(second: Matrix<2>) -> f32 {
        math::saturate(second[0][0] + second[1][1])
    }

    fn inverse_inertia(second: Matrix<2>, _: [bool; 3]) -> f32 {
        let inertia: f64 = second[0][0] + second[1][1];
        if inertia > 0.0 { math::saturate(1.0 / inertia) } else { 0.0 }
    }

    #[inline]
    fn inverses(_: [f32; 2], mass: f32, inertia: f32) -> [f32; 4] {
        [mass, mass, inertia, 0.0]
    }

    fn check_shape(shape: &Shape) -> Result<(), Error> {
        shape.check()
    }

    fn form(shape: &Shape) -> usize {
        match shape {
            Shape::Ball { .. } => manifold::BALL,
            Shape::Polygon(polygon) if polygon.vertices().len() > 4 => manifold::LARGE_HULL,
            _ => manifold::HULL,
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
    fn outline(shape: &Shape) -> Outline<'_, 2> {
        match *shape {
            Shape::Ball { radius } => Outline::Round { a: [0.0; 2], b: [0.0; 2], radius },
            Shape::Cuboid { half_extents } => Outline::Cuboid { half_extents },
            Shape::Polygon(ref polygon) => Outline::Polygon(polygon.vertices()),
            Shape::Capsule { a, b, radius } => Outline::Round { a, b, radius },
            Shape::Segment { a, b } => Outline::Round { a, b, radius: 0.0 },
        }
    }

    #[inline]
    fn core(shape: &Shape) -> ([f32; 2], f32) {
        shape.core()
    }

    fn moments(shape: &Shape) -> Moments<2> {
        shape.moments()
    }

    #[inline(always)]
    fn frame(shape: &Shape, rotation: [f32; 2]) -> (Corners, Aabb<2>) {
        let corners: Corners = match shape {
            Shape::Ball { .. } => unreachable!("a ball has no frame"),
            Shape::Cuboid { half_extents: [x, y] } => {
                let (x, y): (f32, f32) = (greater(*x, y * RESOLUTION), greater(*y, x * RESOLUTION));
                Corners { x: [-x, x, x, -x], y: [-y, -y, y, y] }.turned(rotation)
            }
            Shape::Segment { a, b } => Corners::of(&[*a, *b]).turned(rotation),
            Shape::Capsule { a, b, radius } => {
                let ends: Corners = Corners::of(&[*a, *b]).turned(rotation);
                let Aabb { min, max } = ends.bounds();
                return (ends, Aabb { min: min.map(|x| x - radius), max: max.map(|x| x + radius) });
            }
            Shape::Polygon(polygon) if polygon.vertices().len() <= 4 => {
                Corners::of(polygon.vertices()).turned(rotation)
            }
            Shape::Polygon(polygon) => {
                return (
                    Corners::too_many(rotation),
                    corners::bounds(polygon.vertices().iter().map(|&vertex| times(rotation, vertex))),
                );
            }
        };
        (corners, corners.bounds())
    }

    #[inline(always)]
    fn rotate_lanes<S: Simd>(simd: S, rotation: &Lanes<[f32; 2]>, vector: [f32x8<S>; 2]) -> [f32x8<S>; 2] {
        times(rotation.load(simd), vector)
    }

    #[inline(always)]
    fn turn<S: Simd>(simd: S, pack: &mut Pack<2, Self>, h: f32, keep: f32x8<S>) {
        let ([spin], [torque], [inverse]) =
            (pack.spin.load(simd), pack.torque.load(simd), pack.inverse_inertia.load(simd));
        let spin: f32x8<S> = (spin + torque * inverse * h) * keep;
        let angle: f32x8<S> = spin * h;
        let tangent: f32x8<S> = angle * half_tangent_ratio(angle * angle);
        let turned: [f32x8<S>; 2] =
            times(pack.rotation.load(simd), [-(tangent * tangent) + 1.0, tangent + tangent]);
        pack.spin.store([spin]);
        pack.rotation.store(math::scale(turned, math::dot(turned, turned).sqrt().recip()));
    }

    #[inline(always)]
    fn spin_after_contacts<S: Simd>(
        _: S,
        _: &Pack<2, Self>,
        _: &Lanes<[f32; 2]>,
        [_, last]: [&Lanes<f32>; 2],
    ) -> Lanes<f32> {
        *last
    }

    #[inline(always)]
    fn least_inverse_inertia<S: Simd>(simd: S, inverse: &Lanes<f32>) -> f32x8<S> {
        inverse.load::<S, 1>(simd)[0]
    }

    fn touch_balls(parts: &[Part<2, Self>], pairs: &[Candidate<2, Self>]) -> u64 {
        overlap::touch_balls(parts, pairs)
    }

    fn touch(parts: &[Part<2, Self>], pairs: &[Candidate<2, Self>]) -> u64 {
        overlap::touch(parts, pairs)
    }
}
