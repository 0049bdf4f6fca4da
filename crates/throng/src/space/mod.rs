//! Three dimensions.

mod overlap;
mod quaternion;

use std::{array, ops::Neg};

use fearless_simd::{Simd, f32x8, prelude::*};
use throng_pairs::Aabb;

use crate::{
    Error, check,
    dimension::{Candidate, Dimension, half_tangent_ratio},
    lanes::Lanes,
    mass::{Matrix, Moments, matrix},
    math::{self, Real},
    state::{Pack, Part},
    step::Intangible,
};

/// The shape of a 3D collider. Sizes are from 1e-9 to 1e9.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Shape {
    /// A solid sphere.
    Ball {
        /// Its radius.
        radius: f32,
    },
    /// A box.
    Cuboid {
        /// Half its size along each axis.
        half_extents: [f32; 3],
    },
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Space;

/// Applies an inverse inertia, given in the body's frame as `[xx, yy, zz, yz, zx, xy]`, in world space.
#[inline(always)]
fn response<T: Real + Neg<Output = T>>(
    rotation: [T; 4],
    [xx, yy, zz, yz, zx, xy]: [T; 6],
    impulse: [T; 3],
) -> [T; 3] {
    let local: [T; 3] = quaternion::rotate(quaternion::inverse(rotation), impulse);
    quaternion::rotate(
        rotation,
        [math::dot([xx, xy, zx], local), math::dot([xy, yy, yz], local), math::dot([zx, yz, zz], local)],
    )
}

fn inertia_tensor(second: Matrix<3>) -> Matrix<3> {
    matrix(|i, j| {
        if i == j {
            second[(i + 1) % 3][(i + 1) % 3] + second[(i + 2) % 3][(i + 2) % 3]
        } else {
            -second[i][j]
        }
    })
}

impl Dimension<3> for Space {
    type Rotation = [f32; 4];
    type Orientation = [f32; 4];
    type Spin = [f32; 3];
    type InverseInertia = [f32; 6];
    type Inertia = [[f32; 3]; 3];
    type Shape = Shape;
    type Frame = overlap::Cuboid;
    type Solids = Intangible;

    const IDENTITY: [f32; 4] = [0.0, 0.0, 0.0, 1.0];
    const UPRIGHT: [f32; 4] = Self::IDENTITY;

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

    fn moment(arm: [f32; 3], push: [f32; 3]) -> [f32; 3] {
        math::cross(arm, push)
    }

    fn response(rotation: [f32; 4], inverse: [f32; 6], impulse: [f32; 3]) -> [f32; 3] {
        response(rotation, inverse, impulse)
    }

    fn inertia(second: Matrix<3>) -> [[f32; 3]; 3] {
        inertia_tensor(second).map(|row| row.map(math::saturate))
    }

    fn inverse_inertia(second: Matrix<3>) -> [f32; 6] {
        let tensor: Matrix<3> = inertia_tensor(second);
        let cofactor = |i: usize, j: usize| -> f64 {
            let (i1, i2, j1, j2) = ((i + 1) % 3, (i + 2) % 3, (j + 1) % 3, (j + 2) % 3);
            tensor[i1][j1] * tensor[i2][j2] - tensor[i1][j2] * tensor[i2][j1]
        };
        let determinant: f64 = (0..3).map(|j| tensor[0][j] * cofactor(0, j)).sum();
        [(0, 0), (1, 1), (2, 2), (1, 2), (2, 0), (0, 1)]
            .map(|(i, j)| if determinant > 0.0 { math::saturate(cofactor(i, j) / determinant) } else { 0.0 })
    }

    fn check_shape(shape: &Shape) -> Result<(), Error> {
        match *shape {
            Shape::Ball { radius } => check::size("radius", radius).map(drop),
            Shape::Cuboid { half_extents } => check::size("half extent", half_extents).map(drop),
        }
    }

    #[inline]
    fn ball_radius(shape: &Shape) -> Option<f32> {
        if let Shape::Ball { radius } = *shape { Some(radius) } else { None }
    }

    fn rounding(_: &Shape) -> f32 {
        0.0
    }

    fn moments(shape: &Shape) -> Moments<3> {
        match *shape {
            Shape::Ball { radius } => Moments::ball(radius),
            Shape::Cuboid { half_extents } => Moments::cuboid(half_extents),
        }
    }

    #[inline]
    fn frame(shape: &Shape, rotation: [f32; 4]) -> (overlap::Cuboid, Aabb<3>) {
        let Shape::Cuboid { half_extents } = *shape else { unreachable!("a ball has no frame") };
        let axes: [[f32; 3]; 3] = quaternion::axes(rotation);
        let reach: [f32; 3] = array::from_fn(|i| math::dot(axes.map(|axis| axis[i].abs()), half_extents));
        (overlap::Cuboid { rotation, half_extents }, Aabb::around([0.0; 3], reach))
    }

    #[inline(always)]
    fn rotate_lanes<S: Simd>(simd: S, rotation: &Lanes<[f32; 4]>, vector: [f32x8<S>; 3]) -> [f32x8<S>; 3] {
        quaternion::rotate(rotation.load(simd), vector)
    }

    #[inline(always)]
    fn turn<S: Simd>(simd: S, pack: &mut Pack<3, Self>, h: f32, keep: f32x8<S>) {
        let rotation: [f32x8<S>; 4] = pack.rotation.load(simd);
        let gain: [f32x8<S>; 3] =
            response(rotation, pack.inverse_inertia.load(simd), math::scale(pack.torque.load(simd), h));
        let spin: [f32x8<S>; 3] = math::scale(math::add(pack.spin.load(simd), gain), keep);
        let angle: [f32x8<S>; 3] = math::scale(spin, h);
        let [x, y, z] = math::scale(angle, half_tangent_ratio(math::dot(angle, angle)));
        let turned: [f32x8<S>; 4] = quaternion::compose([x, y, z, f32x8::splat(simd, 1.0)], rotation);
        pack.spin.store(spin);
        pack.rotation.store(math::scale(turned, math::dot(turned, turned).sqrt().recip()));
    }

    fn touch_balls(_: &[Part<3, Self>], pairs: &[Candidate<3, Self>]) -> u64 {
        overlap::touch_balls(pairs)
    }

    fn touch(_: &[Part<3, Self>], pairs: &[Candidate<3, Self>]) -> u64 {
        overlap::touch(pairs)
    }
}
