//! Coulomb friction and twist friction in 3D.
//!
//! Friction acts once for each manifold, at the contact's centre. Twist friction is an angular impulse about
//! the normal, and is solved first. Sliding friction is an impulse `λt` in the tangent plane. With the basis
//! of `contact_frame.rs`, the coefficient of friction `μ` and the normal impulses `λᵢ`:
//!
//! ```text
//! λtwist = clamp(λtwist_old - m_twist n·(ωB - ωA), ±μ Σ λᵢ ρᵢ)     ρᵢ: point i's distance from the centre
//! λt     = λt_old - mt vt,  shortened to at most μ Σ λᵢ            vt: the sliding velocity
//! ```
//!
//! The tangent mass `mt` is one number for all directions. With a 2 × 2 mass matrix, the shortened impulse
//! would not be opposite to `vt`, and friction would bend the path of a sliding body. `mt` is the least
//! effective mass of any direction, so that no direction overshoots.
//!
//! The anchors are fixed through a step, but a contact moves with the *rider* over the other body, the
//! *table*. If the table turns about the normal at `ω`, then after a time `t` the surface under the rider has
//! another velocity, and
//!
//! ```text
//! vt = vt_at_the_anchors - ω t n × (vB - vA)
//! ```
//!
//! whichever side the table is. Without that term, friction would carry a body on a turntable along its
//! tangent in each step, and the body would creep outward. For the same reason the impulse has another lever
//! on the table, which takes `-t (n × (vB - vA))·λt` more about the normal. Otherwise it would gain spin.

use fearless_simd::{Simd, f32x8, prelude::*};

use super::{Vector, contact_frame::ContactFrame};
use crate::{
    math::{self, Lanes, dot, wide},
    solver::WideMotions,
};

/// A twist slower than this, in radians per second, is left alone. Otherwise the twist of a rolling ball
/// would decay into the subnormal numbers, on which some processors are very slow.
const MIN_TWIST_SPEED: f32 = 1e-9;

/// The table's turn is followed to first order, so only this far, in radians. That also bounds the work which
/// the term can do among bodies that tumble over each other.
const MAX_TABLE_ANGLE: f32 = 0.25;

/// The friction constraints of eight contacts with `P` points each.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub(super) struct Friction<const P: usize> {
    twist_mass: Lanes<f32>,
    /// The sliding velocity along `u` and `v` that a unit twist impulse causes.
    twist_coupling: Lanes<[f32; 2]>,
    tangent_mass: Lanes<f32>,
    inverse_tangent_mass: Lanes<f32>,
    coefficient: Lanes<f32>,
    /// Positive where A is the table, and negative where B is. Two balls have none.
    table_side: Lanes<f32>,
    /// The twist impulse and the sliding impulses along `u` and `v`, accumulated over the current sub-step.
    pub impulses: Lanes<[f32; 3]>,
    /// The angular impulse that the table has been given for the contact's motion over it.
    table_impulse: Lanes<f32>,
    /// `ρᵢ`: the lever arm of each point against twisting.
    twist_radii: Lanes<[f32; P]>,
}

impl<const P: usize> Friction<P> {
    /// `inverse_inertias` are in the contact basis. `impulses` are the last step's, for warm starting.
    #[inline(always)]
    pub fn prepare<S: Simd>(
        &mut self,
        frame: &ContactFrame,
        inverse_inertias: &[[Vector<S>; 3]; 2],
        coefficient: f32x8<S>,
        impulses: Vector<S>,
    ) {
        let simd = coefficient.simd;
        let zero = f32x8::splat(simd, 0.0);
        let linear = math::sum::<_, 2>(frame.inverse_masses.load(simd));
        // These are the entries uu, vv and uv of the sliding rows' K, and the twist row's entries against
        // itself, u and v.
        let mut sliding_k = [linear, linear, zero];
        let mut twist_k = [zero; 3];
        for side in 0..2 {
            let [rn, ru, rv] = frame.anchors[side].load(simd);
            let [[nn, nu, nv], [_, uu, uv], [_, _, vv]] = inverse_inertias[side];
            // These are I⁻¹ (r × u), and the two components of I⁻¹ (r × v) that are needed.
            let response_u = [nv * rn - nn * rv, uv * rn - nu * rv, vv * rn - nv * rv];
            let response_v = [nn * ru - nu * rn, nu * ru - uu * rn];
            let angular = [
                response_u[2] * rn - response_u[0] * rv,
                response_v[0] * ru - response_v[1] * rn,
                response_u[0] * ru - response_u[1] * rn,
            ];
            sliding_k = math::add(sliding_k, angular);
            twist_k = math::add(twist_k, [nn, response_u[0], response_v[0]]);
        }
        let inverse_tangent_mass = greater_eigenvalue(sliding_k);
        self.twist_mass.store([wide::recip_or_zero(twist_k[0])]);
        self.twist_coupling.store([twist_k[1], twist_k[2]]);
        self.tangent_mass.store([wide::recip_or_zero(inverse_tangent_mass)]);
        self.inverse_tangent_mass.store([inverse_tangent_mass]);
        self.coefficient.store([coefficient]);
        self.table_side.store([table_side(simd, frame)]);
        self.table_impulse = Lanes::ZERO;
        self.impulses.store(impulses);
    }

    /// Sets the twist radii from the points' offsets along `u` and `v`, which are `None` for a single point.
    /// No radius is less than `slop`, or a ball would spin on the spot for ever.
    #[inline(always)]
    pub fn set_twist_radii<S: Simd>(&mut self, offsets: Option<[[f32x8<S>; P]; 2]>, slop: f32x8<S>) {
        let mut radii = [slop; P];
        if let Some([us, vs]) = offsets {
            for point in 0..P {
                radii[point] = wide::max((us[point] * us[point] + vs[point] * vs[point]).sqrt(), slop);
            }
        }
        self.twist_radii.store(radii);
    }

    /// Runs one iteration of twist friction and then one of sliding friction.
    #[inline(always)]
    pub fn solve<S: Simd>(
        &mut self,
        frame: &ContactFrame,
        velocities: &mut WideMotions<S>,
        normal_impulses: [f32x8<S>; P],
        [start, middle]: [f32; 2],
    ) {
        let simd = normal_impulses[0].simd;
        let [[_, sliding_u, sliding_v], [twist_speed, ..]] = frame.relative_velocity(velocities);
        let (across, table_twist) = self.motion_over_table(frame, velocities);
        let angle = wide::clamp_abs(table_twist * middle, f32x8::splat(simd, MAX_TABLE_ANGLE));
        let [sliding_u, sliding_v] = math::add([sliding_u, sliding_v], math::scale(across, angle));
        let [old_twist, old_u, old_v] = self.impulses.load(simd);
        let [coefficient] = self.coefficient.load(simd);

        // Twist friction.
        let [twist_mass] = self.twist_mass.load(simd);
        let twist_speed = wide::masked(twist_speed.abs().simd_gt(MIN_TWIST_SPEED), twist_speed);
        let max_twist = coefficient * dot(normal_impulses, self.twist_radii.load(simd));
        let twist = wide::clamp_abs(old_twist - twist_mass * twist_speed, max_twist);
        let [sliding_u, sliding_v] =
            math::add([sliding_u, sliding_v], math::scale(self.twist_coupling.load(simd), twist - old_twist));

        // Sliding friction. The impulse is clamped as a velocity, λt / mt, whose square stays in range
        // whatever the masses.
        let [mass] = self.tangent_mass.load(simd);
        let [inverse_mass] = self.inverse_tangent_mass.load(simd);
        let unclamped = [old_u * inverse_mass - sliding_u, old_v * inverse_mass - sliding_v];
        let speed = dot(unclamped, unclamped).sqrt();
        let max_speed = coefficient * math::sum(normal_impulses) * inverse_mass;
        let [impulse_u, impulse_v] =
            math::scale(unclamped, speed.simd_gt(max_speed).select(mass * (max_speed / speed), mass));

        let impulses = [twist, impulse_u, impulse_v];
        self.impulses.store(impulses);

        // The warm start has applied the last sub-step's impulse on the table again, so only the change is
        // due.
        let is_followed = (table_twist * middle).abs().simd_le(MAX_TABLE_ANGLE);
        let on_table = wide::masked(is_followed, dot(across, [impulse_u, impulse_v]) * start);
        let change = on_table - self.table_impulse.load::<S, 1>(simd)[0];
        self.table_impulse.store([on_table]);
        let [side] = self.table_side.load(simd);
        let extra_twists =
            [wide::masked(side.simd_gt(0.0), -change), wide::masked(side.simd_lt(0.0), change)];
        apply_with_twists(
            frame,
            velocities,
            math::sub(impulses, [old_twist, old_u, old_v]),
            Some(extra_twists),
        );
    }

    /// `-n × (vB - vA)` along `u` and `v`, and the table's `ω`.
    #[inline(always)]
    fn motion_over_table<S: Simd>(
        &self,
        frame: &ContactFrame,
        [a, b]: &WideMotions<S>,
    ) -> ([f32x8<S>; 2], f32x8<S>) {
        let simd = a[0].simd;
        let [n, u, v] = frame.basis(simd);
        let [side] = self.table_side.load(simd);
        let twist_b = wide::masked(side.simd_lt(0.0), dot(n, [b[3], b[4], b[5]]));
        let twist = side.simd_gt(0.0).select(dot(n, [a[3], a[4], a[5]]), twist_b);
        let linear = [b[0] - a[0], b[1] - a[1], b[2] - a[2]];
        ([dot(v, linear), -dot(u, linear)], twist)
    }
}

/// See [`Friction::table_side`]. A body that is not dynamic is the table. Of two dynamic ones, it is that
/// whose centre of mass is farther from the contact along the surface, as a rider stands over its contact.
#[inline(always)]
fn table_side<S: Simd>(simd: S, frame: &ContactFrame) -> f32x8<S> {
    let [_, au, av] = frame.anchors[0].load(simd);
    let [_, bu, bv] = frame.anchors[1].load(simd);
    let [inverse_a, inverse_b] = frame.inverse_masses.load(simd);
    let are_dynamic = wide::min(inverse_a, inverse_b).simd_gt(0.0);
    are_dynamic.select(dot([au, av], [au, av]) - dot([bu, bv], [bu, bv]), inverse_b - inverse_a)
}

/// Applies a twist impulse, and sliding impulses along `u` and `v`, at the contact's centre.
#[inline(always)]
pub(super) fn apply_impulses<S: Simd>(
    frame: &ContactFrame,
    velocities: &mut WideMotions<S>,
    impulses: Vector<S>,
) {
    apply_with_twists(frame, velocities, impulses, None);
}

/// The same, with more twist for each side.
#[inline(always)]
fn apply_with_twists<S: Simd>(
    frame: &ContactFrame,
    velocities: &mut WideMotions<S>,
    [twist, impulse_u, impulse_v]: Vector<S>,
    extra_twists: Option<[f32x8<S>; 2]>,
) {
    let simd = twist.simd;
    let [_, u, v] = frame.basis(simd);
    let linear_impulse = math::add(math::scale(u, impulse_u), math::scale(v, impulse_v));
    for side in 0..2 {
        // The angular impulse is λtwist n + r × λt, in the contact basis.
        let [rn, ru, rv] = frame.anchors[side].load(simd);
        let twist = if let Some(extra) = extra_twists { twist + extra[side] } else { twist };
        let angular_impulse = [twist + (ru * impulse_v - rv * impulse_u), -(rn * impulse_v), rn * impulse_u];
        let [about_n, about_u, about_v] = &frame.angular_responses[side];
        let responses = [about_n.load(simd), about_u.load(simd), about_v.load(simd)];
        frame.apply_to_side(velocities, side, linear_impulse, math::from_basis(&responses, angular_impulse));
    }
}

/// The greater eigenvalue of a symmetric 2 × 2 matrix: `mean + √((uu - mean)² + uv²)`, where `mean` is that
/// of the diagonal. The root is taken in units of the mean, so that no square overflows.
#[inline(always)]
fn greater_eigenvalue<S: Simd>([uu, vv, uv]: Vector<S>) -> f32x8<S> {
    let mean = (uu + vv) * 0.5;
    let deviation = math::scale([uu - mean, uv], wide::recip_or_zero(mean));
    mean * (dot(deviation, deviation).sqrt() + 1.0)
}
