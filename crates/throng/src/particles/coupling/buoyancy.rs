//! The push of water on bodies. Pressure alone gives buoyancy, but for two cases in which particles are too
//! coarse. In each, the body gets the lift that makes up the buoyancy of Archimedes, within a bound.
//!
//! - No particle fits under a crate that lies on the floor, so the water above would hold it down, however
//!   light it is. Real water seeps in. The pressure at the rim of the crate's footprint, times its area,
//!   gives an estimate of that lift, and the bound is a range around the estimate.
//! - Particles under pressure lock a little, as a solid does. That would stall a small body in deep water,
//!   which should rise or sink. The bound is the most that such locking can hold, and fades with speed.

use throng_exec::{greater, lesser};

use super::Coupling;
use crate::{
    base::Floats,
    math,
    solver::SolverKernels,
    state::{Purpose, State},
};

/// The range of the lift of seepage, as multiples of the estimate. The least is what frees a boat, whose hull
/// displaces far more than its own volume.
const SEEPAGE_RANGE: [f32; 2] = [0.6, 1.6];

/// The same for a single solid under water, whose buoyancy is known exactly.
const SUBMERGED_RANGE: [f32; 2] = [0.0, 6.0];

/// Locking holds up to this fraction of the summed sizes of the pushes on a body, divided by the dimensions.
/// The first is for a body that may be hollow, and the second for a single solid.
const LOCKING: [f32; 2] = [0.3, 1.0];

/// Nor is the lift against locking ever more than this many times the buoyancy.
const MAX_LOCKING: f32 = 5.0;

/// A body is free of the locking once it rises or sinks at this speed, in units of `√(g × its radius)`.
const FREE_SPEED: f32 = 0.25;

/// A wet body has at least the inertia of this fraction of a layer of particles across it, as if that much
/// water moved with it. A lighter one would rattle between the particles.
const ADDED_MASS: f32 = 0.6;

/// The reaction on a dynamic body of the pressure in one particle of water beside it.
#[derive(Clone, Copy)]
pub(in crate::particles) struct WaterPush<const N: usize> {
    pub particle_row: u32,
    pub body_row: u32,
    pub point: [f32; N],
    pub impulse: [f32; N],
    /// The particle's share of the estimated lift, as an impulse. It is zero unless it is at the rim.
    pub seepage: [f32; N],
}

/// What the water around a body has done to it in a sub-step.
#[derive(Clone, Copy)]
pub(super) struct Wetting<const N: usize> {
    /// The impulse of all the particles that touch the body.
    pub impulse: [f32; N],
    seepage: [f32; N],
    /// The summed sizes of the pushes.
    squeeze: f32,
    /// The greatest `−g · x` of the water that presses on the body.
    level: f32,
    density: f32,
    /// The lift that has been added.
    lift: [f32; N],
}

impl<const N: usize> Wetting<N> {
    pub const DRY: Self = Self {
        impulse: [0.0; N],
        seepage: [0.0; N],
        squeeze: 0.0,
        level: f32::MIN,
        density: 0.0,
        lift: [0.0; N],
    };
}

impl<const N: usize, D: SolverKernels<N>> Coupling<N, D> {
    /// Starts the exchange of a sub-step with the water's pushes.
    pub fn apply_pushes<'a>(&mut self, state: &State<N, D>, pushes: impl Iterator<Item = &'a WaterPush<N>>) {
        self.trajectories.coupled_bodies.iter_mut().for_each(|body| body.wetting = Wetting::DRY);
        let gravity = state.gravity.length();
        for push in pushes {
            let index = self.couple_body(state, push.body_row as usize);
            let body = &mut self.trajectories.coupled_bodies[index as usize];
            // A body that is held back cannot relieve the pressure by moving, and would gain speed without
            // end.
            let anchor = math::sub(push.point, body.center());
            if body.is_held_back && push.impulse.dot(body.velocity_change.at(anchor)) > 0.0
                || !push.impulse.length().is_finite()
            {
                continue;
            }
            let (radius, mass) = [&state.particles.radii, &state.particles.masses]
                .map(|it| it.get(push.particle_row as usize))
                .into();
            if body.wetting.density == 0.0 {
                let (cold, lane) = state.bodies.cold(body.row as usize);
                let layer = (1..N).fold(mass, |layer, _| layer * cold.radius.get(lane) / radius);
                let carried_share = body.add_mass(cold.inverse_mass.get(lane), ADDED_MASS * layer);
                // The water that moves with the body weighs nothing in water.
                body.velocity_change.linear =
                    body.velocity_change.linear.plus_scaled(state.gravity, -carried_share * self.h);
            }
            body.apply_impulse(anchor, push.impulse);
            let volume = (0..N).fold(1.0, |volume, _| volume * 2.0 * radius);
            let Wetting { impulse, seepage, squeeze, level, density, .. } = &mut body.wetting;
            *squeeze += push.impulse.length();
            *impulse = math::add(*impulse, push.impulse);
            *seepage = math::add(*seepage, push.seepage);
            *level = greater(radius * gravity - push.point.dot(state.gravity), *level);
            *density = greater(mass / volume, *density);
        }
    }

    /// Gives the bodies the lift that they lack. Call this in each iteration, after the particles' impulses.
    pub(super) fn complete_buoyancy(&mut self, state: &State<N, D>) {
        let gravity = state.gravity.length();
        let up = state.gravity.scaled(-1.0 / gravity);
        for body in self
            .trajectories
            .coupled_bodies
            .iter_mut()
            .filter(|body| body.wetting.squeeze > 0.0 && !body.is_held_back)
        {
            let Wetting { impulse, seepage, squeeze, level, density, .. } = body.wetting;
            let row = body.row as usize;
            let is_submerged = solids_of(state, row).all(|solid| fraction_below(state, solid, level) == 1.0);
            let is_known = is_submerged && solids_of(state, row).count() == 1;
            let mut locking = 0.0;
            if is_submerged {
                let (cold, lane) = state.bodies.cold(row);
                let free_speed = FREE_SPEED * (gravity * cold.radius.get(lane)).sqrt();
                let slowness = greater(1.0 - body.step_states[0].velocity.dot(up).abs() / free_speed, 0.0);
                locking = squeeze * (LOCKING[usize::from(is_known)] / N as f32) * slowness;
            }
            if locking == 0.0 && seepage == [0.0; N] {
                continue;
            }
            let buoyancy = state.gravity.scaled(-density * volume_below(state, row, level) * self.h);
            let range = if is_known { SUBMERGED_RANGE } else { SEEPAGE_RANGE };
            let mut lift = math::sub(buoyancy, impulse);
            for axis in 0..N {
                let [least, most] = range.map(|factor| factor * seepage[axis]);
                let slack = lesser(locking, MAX_LOCKING * buoyancy.length()) * up[axis].abs();
                lift[axis] =
                    lesser(greater(lift[axis], lesser(least, most) - slack), greater(least, most) + slack);
            }
            if lift.length().is_finite() {
                body.apply_impulse([0.0; N], math::sub(lift, body.wetting.lift));
                body.wetting.lift = lift;
            }
        }
    }
}

/// The rows of the colliders of the body in a row that particles collide with.
fn solids_of<const N: usize, D: SolverKernels<N>>(
    state: &State<N, D>,
    row: usize,
) -> impl Iterator<Item = usize> {
    let State { bodies, colliders, particles, .. } = state;
    let rows = colliders.of(&bodies.pool[bodies.slots[row]]).map(|slot| colliders.pool.row(slot));
    rows.filter(|&row| {
        colliders.pair_filters[row].filter.can_pair(particles.combined_filter(), Purpose::Contacts)
    })
}

/// The volume of a body's solids where `−g · x` is less than `level`. Each is taken to fill its box evenly.
fn volume_below<const N: usize, D: SolverKernels<N>>(state: &State<N, D>, row: usize, level: f32) -> f32 {
    let volume_of = |solid: usize| D::mass_properties(&state.colliders.shapes[solid].shape).mass as f32;
    solids_of(state, row).map(|solid| fraction_below(state, solid, level) * volume_of(solid)).sum()
}

/// The fraction of the height of a collider's box at which `−g · x` is less than `level`.
fn fraction_below<const N: usize, D: SolverKernels<N>>(
    state: &State<N, D>,
    collider: usize,
    level: f32,
) -> f32 {
    let bounds = state.placed_bounds(collider);
    let height = math::sub(bounds.max, bounds.min).dot(state.gravity.map(f32::abs));
    let middle = -0.5 * math::add(bounds.min, bounds.max).dot(state.gravity);
    lesser(greater((level - middle) / height + 0.5, 0.0), 1.0)
}
