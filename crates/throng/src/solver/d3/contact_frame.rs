//! The middle of eight contacts: how the bodies move there, and the friction.

use fearless_simd::{Simd, f32x8, prelude::*};
use throng_exec::LANES;

use super::jacobians::block;
use crate::{
    math::{self, Lanes, dot, wide},
    narrow::d3::{Manifold, basis},
    solver::WideMotions,
};

type Vector<S> = [f32x8<S>; 3];

/// In radians a second. Left alone below this, the twist of a rolling ball does not dwindle into the
/// subnormal numbers, which some processors are very slow at.
const NO_TWIST: f32 = 1e-9;

/// Vectors in the basis are along the normal, and then along each tangent.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub(super) struct ContactFrame {
    pub basis: [Lanes<[f32; 3]>; 3],
    pub inverse_masses: Lanes<[f32; 2]>,
    /// From each centre of mass, in the basis.
    anchors: [Lanes<[f32; 3]>; 2],
    /// The spin that each body gains from a unit moment about each vector of the basis.
    turns: [[Lanes<[f32; 3]>; 3]; 2],

    twisting_mass: Lanes<f32>,
    /// How much a unit impulse against twisting makes them slide along each tangent.
    twist_slides: Lanes<[f32; 2]>,
    /// What sliding meets the way that it is easiest, and its inverse. A mass for each direction would bend
    /// friction away from the way that a body slides.
    sliding_mass: Lanes<[f32; 2]>,
    friction: Lanes<f32>,
    /// The impulses against twisting and sliding.
    pub friction_impulses: Lanes<[f32; 3]>,
}

/// What else [`ContactFrame::prepare`] finds.
pub(super) struct Prepared<S: Simd> {
    pub separation: f32x8<S>,
    pub impulse: f32x8<S>,
    pub restitution: f32x8<S>,
    /// How much a unit impulse along the normal parts them, and a unit moment for each tangent tilts them,
    /// as [`ContactFrame::pressing`] has those: a symmetric matrix.
    pub inverse_effective_mass: [Vector<S>; 3],
}

impl ContactFrame {
    #[inline(always)]
    pub fn prepare<S: Simd>(
        &mut self,
        simd: S,
        manifolds: [&Manifold; LANES],
        inverses: &WideMotions<S>,
        leans: Option<WideMotions<S>>,
    ) -> Prepared<S> {
        let [x, y, z, separation] = block(simd, manifolds, |manifold| &manifold.plane);
        let [impulse, twist, u, v] = block(simd, manifolds, |manifold| &manifold.impulse_block);
        let anchors = [
            block(simd, manifolds, |manifold| &manifold.anchors[0]),
            block(simd, manifolds, |manifold| &manifold.anchors[1]),
        ];
        let (basis, zero) = (basis([x, y, z]), f32x8::splat(simd, 0.0));
        let straight: f32x8<S> = inverses[0][0] + inverses[1][0];
        let (mut inverse_effective_mass, mut sliding, mut twisting) =
            ([[zero; 3]; 3], [straight, straight, zero], [zero; 3]);
        inverse_effective_mass[0][0] = straight;
        for side in 0..2 {
            let ([_, xx, yy, zz, yz, zx, xy, _], [depth, mut u, mut v, _]) = (inverses[side], anchors[side]);
            if let Some(leans) = &leans {
                let [_, about_u, about_v] =
                    math::to_basis(&basis, [leans[side][3], leans[side][4], leans[side][5]]);
                (u, v) = (u - about_v * depth, v + about_u * depth);
            }
            let (mut local, tensor) = (basis, [[xx, xy, zx], [xy, yy, yz], [zx, yz, zz]]);
            for axis in 0..3 {
                let turn: Vector<S> = math::to_basis(&tensor, basis[axis]);
                self.turns[side][axis].store(turn);
                local[axis] = math::to_basis(&basis, turn);
            }
            self.anchors[side].store([depth, u, v]);
            let [[nn, nu, nv], [_, uu, uv], [_, _, vv]] = local;
            let tilt: [f32x8<S>; 2] = [vv * u - uv * v, uu * v - uv * u];
            inverse_effective_mass[0] =
                math::add(inverse_effective_mass[0], [dot(tilt, [u, v]), tilt[0], tilt[1]]);
            (inverse_effective_mass[1][1], inverse_effective_mass[1][2], inverse_effective_mass[2][2]) = (
                inverse_effective_mass[1][1] + vv,
                inverse_effective_mass[1][2] - uv,
                inverse_effective_mass[2][2] + uu,
            );
            let (first, second) = (
                [nv * depth - nn * v, uv * depth - nu * v, vv * depth - nv * v],
                [nn * u - nu * depth, nu * u - uu * depth],
            );
            let own: Vector<S> = [
                first[2] * depth - first[0] * v,
                second[0] * u - second[1] * depth,
                first[0] * u - first[1] * depth,
            ];
            (sliding, twisting) = (math::add(sliding, own), math::add(twisting, [nn, first[0], second[0]]));
        }
        (inverse_effective_mass[1][0], inverse_effective_mass[2][0], inverse_effective_mass[2][1]) =
            (inverse_effective_mass[0][1], inverse_effective_mass[0][2], inverse_effective_mass[1][2]);

        // The greater eigenvalue, in units of the mean one so that no square overflows.
        let mean: f32x8<S> = (sliding[0] + sliding[1]) * 0.5;
        let uneven: [f32x8<S>; 2] = math::scale([sliding[0] - mean, sliding[2]], wide::recip_or_zero(mean));
        let easiest: f32x8<S> = mean * (dot(uneven, uneven).sqrt() + 1.0);
        for axis in 0..3 {
            self.basis[axis].store(basis[axis]);
        }
        self.inverse_masses.store([inverses[0][0], inverses[1][0]]);
        self.twisting_mass.store([wide::recip_or_zero(twisting[0])]);
        self.twist_slides.store([twisting[1], twisting[2]]);
        self.sliding_mass.store([wide::recip_or_zero(easiest), easiest]);
        self.friction.store([anchors[0][3]]);
        self.friction_impulses.store([twist, u, v]);
        Prepared { separation, impulse, restitution: anchors[1][3], inverse_effective_mass }
    }

    #[inline(always)]
    fn basis<S: Simd>(&self, simd: S) -> [Vector<S>; 3] {
        [self.basis[0].load(simd), self.basis[1].load(simd), self.basis[2].load(simd)]
    }

    /// In the basis: the second's linear motion against the first's, and each one's angular motion.
    #[inline(always)]
    fn local<S: Simd>(&self, [a, b]: &WideMotions<S>) -> [Vector<S>; 3] {
        let basis: [Vector<S>; 3] = self.basis(a[0].simd);
        let linear: Vector<S> = [b[0] - a[0], b[1] - a[1], b[2] - a[2]];
        [
            math::to_basis(&basis, linear),
            math::to_basis(&basis, [a[3], a[4], a[5]]),
            math::to_basis(&basis, [b[3], b[4], b[5]]),
        ]
    }

    /// In the basis, the second's motion against the first's at the middle: linear, and angular.
    #[inline(always)]
    fn relative<S: Simd>(&self, motions: &WideMotions<S>) -> [Vector<S>; 2] {
        let ([linear, a, b], simd) = (self.local(motions), motions[0][0].simd);
        let swirl: Vector<S> =
            math::sub(math::cross(b, self.anchors[1].load(simd)), math::cross(a, self.anchors[0].load(simd)));
        [math::add(linear, swirl), math::sub(b, a)]
    }

    /// How fast a motion parts them at the middle, and how much faster a unit further along each tangent.
    #[inline(always)]
    pub fn pressing<S: Simd>(&self, motions: &WideMotions<S>) -> Vector<S> {
        let [[normal_velocity, ..], [_, about_u, about_v]] = self.relative(motions);
        [normal_velocity, -about_v, about_u]
    }

    /// An impulse along the normal. `off_center` is its product with how far along each tangent it acts.
    #[inline(always)]
    pub fn press<S: Simd>(
        &self,
        velocities: &mut WideMotions<S>,
        impulse: f32x8<S>,
        off_center: Option<[f32x8<S>; 2]>,
    ) {
        let simd: S = impulse.simd;
        let push: Vector<S> = math::scale(self.basis[0].load(simd), impulse);
        for side in 0..2 {
            let [_, u, v] = self.anchors[side].load(simd);
            let [u, v] = match off_center {
                Some(more) => math::add([u * impulse, v * impulse], more),
                None => [u * impulse, v * impulse],
            };
            let [_, about_u, about_v] = &self.turns[side];
            self.apply(
                velocities,
                side,
                push,
                math::sub(math::scale(about_u.load(simd), v), math::scale(about_v.load(simd), u)),
            );
        }
    }

    /// Adds to the friction. `leverage` is the sum of each load times its distance from the middle.
    #[inline(always)]
    pub fn solve_friction<S: Simd>(
        &mut self,
        velocities: &mut WideMotions<S>,
        load: f32x8<S>,
        leverage: f32x8<S>,
    ) {
        let (simd, [[_, along_u, along_v], [twisting, ..]]) = (load.simd, self.relative(velocities));
        let (before, [friction]): (Vector<S>, _) =
            (self.friction_impulses.load(simd), self.friction.load(simd));
        let ([twisting_mass], [mass, ease]) = (self.twisting_mass.load(simd), self.sliding_mass.load(simd));
        let twisting: f32x8<S> = wide::masked(twisting.abs().simd_gt(NO_TWIST), twisting);
        let twist: f32x8<S> = wide::clamp_abs(before[0] - twisting_mass * twisting, friction * leverage);
        let [along_u, along_v] =
            math::add([along_u, along_v], math::scale(self.twist_slides.load(simd), twist - before[0]));
        // As speeds, whose squares stay in range whatever the masses.
        let wanted: [f32x8<S>; 2] = [before[1] * ease - along_u, before[2] * ease - along_v];
        let (speed, limit) = (dot(wanted, wanted).sqrt(), friction * load * ease);
        let [u, v] = math::scale(wanted, speed.simd_gt(limit).select(mass * (limit / speed), mass));
        let friction_impulses: Vector<S> = [twist, u, v];
        self.friction_impulses.store(friction_impulses);
        self.apply_friction(velocities, math::sub(friction_impulses, before));
    }

    /// Impulses against twisting and sliding.
    #[inline(always)]
    pub fn apply_friction<S: Simd>(
        &self,
        velocities: &mut WideMotions<S>,
        [twist, along_u, along_v]: Vector<S>,
    ) {
        let (simd, [_, first, second]) = (twist.simd, self.basis(twist.simd));
        let push: Vector<S> = math::add(math::scale(first, along_u), math::scale(second, along_v));
        for side in 0..2 {
            let ([depth, u, v], [a, b, c]) = (self.anchors[side].load(simd), &self.turns[side]);
            let moment: Vector<S> =
                [twist + (u * along_v - v * along_u), -(depth * along_v), depth * along_u];
            self.apply(
                velocities,
                side,
                push,
                math::from_basis(&[a.load(simd), b.load(simd), c.load(simd)], moment),
            );
        }
    }

    /// To the second, or the opposite to the first.
    #[inline(always)]
    fn apply<S: Simd>(
        &self,
        velocities: &mut WideMotions<S>,
        side: usize,
        impulse: Vector<S>,
        angular_velocity: Vector<S>,
    ) {
        let [x, y, z] =
            math::scale(impulse, self.inverse_masses.load::<S, 2>(angular_velocity[0].simd)[side]);
        for (part, change) in velocities[side].iter_mut().zip([
            x,
            y,
            z,
            angular_velocity[0],
            angular_velocity[1],
            angular_velocity[2],
        ]) {
            *part = if side == 1 { *part + change } else { *part - change };
        }
    }
}
