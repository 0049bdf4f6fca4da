//! The push of water on bodies, and its seepage under them.
//!
//! No particle fits under a crate that lies on the floor, so the water above would hold it down, however
//! light it is. Real water seeps in. The particles at the rim of the crate's footprint give an estimate of
//! the lift that it would bring: their pressure times the footprint's area. That is too rough to tell a body
//! that floats from one that sinks. So the lift is what makes up the buoyancy of Archimedes, as long as that
//! is near the estimate. The floor bears the reaction.

use throng_exec::{greater, lesser};

use super::Coupling;
use crate::{
    base::Floats,
    math,
    solver::SolverKernels,
    state::{Purpose, State},
};

/// The range of the lift, as multiples of the estimate. The least is what frees a boat, whose hull displaces
/// far more than its own volume.
const LIFT_RANGE: [f32; 2] = [0.6, 1.6];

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
    /// The greatest `−g · x` of the water that presses on the body.
    level: f32,
    density: f32,
}

impl<const N: usize> Wetting<N> {
    pub const DRY: Self = Self { impulse: [0.0; N], seepage: [0.0; N], level: f32::MIN, density: 0.0 };
}

impl<const N: usize, D: SolverKernels<N>> Coupling<N, D> {
    /// Starts the exchange of a sub-step with the water's pushes.
    pub fn apply_pushes<'a>(&mut self, state: &State<N, D>, pushes: impl Iterator<Item = &'a WaterPush<N>>) {
        self.trajectories.coupled_bodies.iter_mut().for_each(|body| body.wetting = Wetting::DRY);
        let gravity = state.gravity.length();
        for push in pushes {
            let index = self.couple_body(state, push.body_row as usize);
            let body = &mut self.trajectories.coupled_bodies[index as usize];
            if !push.impulse.length().is_finite() {
                continue;
            }
            body.apply_impulse(math::sub(push.point, body.center()), push.impulse);
            let radius = state.particles.radii.get(push.particle_row as usize);
            let volume = (0..N).fold(1.0, |volume, _| volume * 2.0 * radius);
            let Wetting { impulse, seepage, level, density } = &mut body.wetting;
            *impulse = math::add(*impulse, push.impulse);
            *seepage = math::add(*seepage, push.seepage);
            *level = greater(radius * gravity - push.point.dot(state.gravity), *level);
            *density = greater(state.particles.masses.get(push.particle_row as usize) / volume, *density);
        }
    }

    /// Gives the bodies the lift of the water that seeps under them. Call this once in a sub-step, when the
    /// particles' impulses are known.
    pub(super) fn apply_seepage(&mut self, state: &State<N, D>) {
        for body in self.trajectories.coupled_bodies.iter_mut().filter(|body| body.wetting.seepage != [0.0; N]) {
            let Wetting { impulse, seepage, level, density } = body.wetting;
            let buoyancy = state.gravity.scaled(-density * volume_below(state, body.row as usize, level) * self.h);
            let mut lift = math::sub(buoyancy, impulse);
            for axis in 0..N {
                let [a, b] = LIFT_RANGE.map(|factor| factor * seepage[axis]);
                lift[axis] = lesser(greater(lift[axis], lesser(a, b)), greater(a, b));
            }
            if lift.length().is_finite() {
                body.apply_impulse([0.0; N], lift);
            }
        }
    }
}

/// The volume of a body's solids where `−g · x` is less than `level`. Each is taken to fill its box evenly.
fn volume_below<const N: usize, D: SolverKernels<N>>(state: &State<N, D>, row: usize, level: f32) -> f32 {
    let State { bodies, colliders, gravity, particles, .. } = state;
    let rows = colliders.of(&bodies.pool[bodies.slots[row]]).map(|slot| colliders.pool.row(slot));
    let solids = rows.filter(|&row| colliders.pair_filters[row].filter.can_pair(particles.combined_filter(), Purpose::Contacts));
    let volume_of = |row: usize| {
        let bounds = state.placed_bounds(row);
        let height = math::sub(bounds.max, bounds.min).dot(gravity.map(f32::abs));
        let middle = -0.5 * math::add(bounds.min, bounds.max).dot(*gravity);
        let fraction = lesser(greater((level - middle) / height + 0.5, 0.0), 1.0);
        fraction * D::mass_properties(&colliders.shapes[row].shape).mass as f32
    };
    solids.map(volume_of).sum()
}
