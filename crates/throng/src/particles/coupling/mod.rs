//! Two-way coupling between particles and dynamic bodies.
//!
//! The rigid bodies take their whole step first, without the particles. That gives each body a *trajectory*.
//! In each of the particles' sub-steps, a small sequential-impulse solver then exchanges impulses between the
//! particles and the bodies that they touch. The impulses give a body a *velocity change*, which integrates
//! to a *deviation* from its trajectory. Both are added to the body at the end of the step.
//!
//! | Module | Job |
//! |---|---|
//! | [`trajectories`] | interpolates the moving bodies within the step, and bounds their colliders |
//! | [`body`] | a body that has been pushed: its velocity change and its deviation |
//! | [`particle_constraint`] | the contact between a particle and a body |
//! | [`body_constraint`] | the contact between a pushed body and another body, which limits the deviation |
//! | [`buoyancy`] | the push of water, and the lift that its particles are too coarse to give |
//! | [`linkages`] | the joints of the pushed bodies |
//! | [`impulse`] | the accumulated normal and friction impulses that both kinds of constraint keep |
//! | [`contact_graph`] | finds the rigid-body contacts of a body |

mod body;
mod body_constraint;
mod buoyancy;
mod contact_graph;
mod impulse;
mod linkages;
mod particle_constraint;
mod trajectories;

use std::mem;

use throng_exec::{List, greater, lesser};

use self::{
    body::{CoupledBody, Twist},
    body_constraint::BodyConstraint,
    buoyancy::Wetting,
    contact_graph::ContactGraph,
    impulse::AccumulatedImpulse,
    linkages::CoupledLinkages,
    particle_constraint::{ContactSettings, ParticleConstraint},
    trajectories::farthest_corner_distance,
};
pub(super) use self::{
    buoyancy::WaterPush,
    particle_constraint::BodyContact,
    trajectories::{SubstepMotion, Trajectories},
};
use crate::{
    base::Floats,
    broad::BodyRef,
    joint::JointPlan,
    math,
    narrow::{Manifold, ManifoldPoint, Manifolds},
    solver::SolverKernels,
    state::{NONE, State},
};

/// A rigid-body contact that moved faster than this fraction of the sleep speed counts as sliding. Its load
/// then has no friction left with which to resist the particles.
const SLIDING_THRESHOLD: f32 = 0.1;

/// The number of Gauss–Seidel iterations over the constraints in each sub-step.
const ITERATIONS: usize = 3;

#[derive(Default)]
pub(super) struct Coupling<const N: usize, D: SolverKernels<N>> {
    pub trajectories: Trajectories<N, D>,
    /// The length of a sub-step, in seconds.
    h: f32,
    /// These are rebuilt in every sub-step.
    particle_constraints: List<ParticleConstraint<N>>,
    /// These are added as bodies are first pushed, and last until the end of the step.
    body_constraints: List<BodyConstraint<N>>,
    linkages: CoupledLinkages<N, D>,
    contact_graph: ContactGraph,
    /// The slots of the bodies that this step has pushed, which must be woken.
    pub pushed_slots: List<u32>,
}

impl<const N: usize, D: SolverKernels<N>> Coupling<N, D> {
    /// Moves the coupled bodies on to one of the step's sub-steps, and predicts their deviations at its end.
    pub fn begin_substep(&mut self, substep: u32, substeps: u32) {
        let Trajectories { dt, substep_interval, coupled_bodies, .. } = &mut self.trajectories;
        *substep_interval = [substep, substep + 1].map(|boundary| boundary as f32 / substeps as f32);
        self.h = *dt / substeps as f32;
        for body in coupled_bodies.iter_mut() {
            let [step_start, step_end] = &body.step_states;
            body.substep_states =
                [body.substep_states[1], step_start.interpolate(step_end, substep_interval[1], *dt)];
            body.deviations[0] = body.deviations[1];
            body.integrate_deviation(self.h, substep_interval[1] * *dt);
        }
    }

    /// Exchanges the impulses of one sub-step between particles and bodies. Afterwards the bodies' motion in
    /// the sub-step is final, and the particles are projected out of them as out of any other collider.
    pub fn solve<'a>(
        &mut self,
        state: &mut State<N, D>,
        manifolds: Manifolds<'_, N, D>,
        joints: &JointPlan,
        contacts: impl Iterator<Item = &'a BodyContact<N>>,
        restitution_threshold: f32,
    ) {
        let h = self.h;
        let settings =
            ContactSettings { h, restitution_threshold, max_push_speed: state.tolerances.max_push_speed };
        self.particle_constraints.clear();
        for contact in contacts {
            let index = self.couple_body(state, contact.body_row as usize);
            let body = &self.trajectories.coupled_bodies[index as usize];
            let constraint = ParticleConstraint::new(contact, index, body, &mut state.particles, settings);
            self.particle_constraints.push(constraint);
        }
        self.particle_constraints.fit_capacity();

        for constraint in self.body_constraints.iter() {
            constraint.warm_start(&mut self.trajectories.coupled_bodies);
        }
        let elapsed = self.trajectories.substep_interval[1] * self.trajectories.dt;
        for _ in 0..ITERATIONS {
            for constraint in self.particle_constraints.iter_mut() {
                let body = &mut self.trajectories.coupled_bodies[constraint.body as usize];
                constraint.solve(body, &mut state.particles.velocities);
            }
            self.complete_buoyancy(state);
            // A body gets its constraints when it is first pushed, so a push spreads by one body in each
            // iteration.
            for index in 0..self.trajectories.coupled_bodies.len() {
                let CoupledBody { has_constraints, velocity_change, .. } =
                    self.trajectories.coupled_bodies[index];
                if !has_constraints && velocity_change.linear != [0.0; N] {
                    self.add_body_constraints(state, manifolds, index);
                    self.add_linkage(state, joints, index);
                }
            }
            self.linkages.solve(state, &mut self.trajectories.coupled_bodies, elapsed);
            for constraint in self.body_constraints.iter_mut() {
                constraint.solve(&mut self.trajectories.coupled_bodies, h);
            }
        }

        self.trajectories.coupled_bodies.iter_mut().for_each(|body| body.integrate_deviation(h, elapsed));
    }

    /// Adds each coupled body's deviation and velocity change to its state in the world. Returns their
    /// total mass.
    pub fn end_step(&mut self, state: &mut State<N, D>) -> f32 {
        // A world without dynamic bodies needs no room for them.
        if self.trajectories.coupled_indexes.is_empty() {
            return 0.0;
        }
        let mut mass = 0.0_f32;
        let sleep_speed = state.sleepers.allowed.then_some(state.tolerances.sleep_speed);
        self.trajectories.coupled_bodies.fit_capacity();
        for body in self.trajectories.coupled_bodies.drain(..) {
            let row = body.row as usize;
            self.trajectories.coupled_indexes[row] = NONE;
            if body.write_back(&mut state.bodies) {
                self.pushed_slots.push(state.bodies.slots[row]);
                body.time_stillness(&mut state.bodies, sleep_speed, self.trajectories.dt);
                mass += 1.0 / body.inverse_mass;
            }
        }
        self.pushed_slots.fit_capacity();
        self.body_constraints.fit_capacity();
        self.body_constraints.clear();
        self.linkages.end_step(state);
        self.contact_graph.invalidate();
        lesser(mass, f32::MAX)
    }

    /// Returns the index of the [`CoupledBody`] for a body's row, and creates it if there is none yet.
    fn couple_body(&mut self, state: &State<N, D>, row: usize) -> u32 {
        let trajectories = &mut self.trajectories;
        if trajectories.coupled_indexes[row] == NONE {
            let State { bodies, colliders, .. } = state;
            let Trajectories { dt, deviation_margin, substep_interval, .. } = *trajectories;
            let [start, end] = trajectories.step_states(bodies, row);
            let (cold, lane) = bodies.cold(row);
            let bounding_radius = colliders
                .of(&bodies.pool[bodies.slots[row]])
                .map(|slot| {
                    farthest_corner_distance(state.placed_bounds(colliders.pool.row(slot)), end.center)
                })
                .fold(deviation_margin, greater);
            // (h − H) / (2 dt), where H is the bodies' sub-step. See `CoupledBody::drift_correction`.
            let drift_factor = 0.5 * self.h / dt - 0.5 / state.substeps as f32;
            let body = CoupledBody {
                row: row as u32,
                step_states: [start, end],
                substep_states: substep_interval.map(|t| start.interpolate(&end, t, dt)),
                local_center: cold.center.get(lane),
                inverse_mass: cold.inverse_mass.get(lane),
                inverse_inertia: cold.inverse_inertia.get(lane),
                response: 1.0,
                velocity_change: Twist::ZERO,
                drift_correction: math::scale(math::sub(end.velocity, start.velocity), drift_factor),
                deviations: [Twist::ZERO; 2],
                max_linear_deviation: trajectories.max_linear_deviation(&start, &end),
                max_angular_deviation: deviation_margin / bounding_radius,
                has_constraints: false,
                has_linkage: false,
                is_held_back: false,
                wetting: Wetting::DRY,
            };
            trajectories.coupled_indexes[row] = trajectories.coupled_bodies.len() as u32;
            trajectories.coupled_bodies.push(body);
        }
        trajectories.coupled_indexes[row]
    }

    /// Turns the rigid-body contacts of the coupled body at `index` into constraints, and couples the dynamic
    /// bodies on their other sides. Contacts that the other body has added already are skipped.
    fn add_body_constraints(&mut self, state: &State<N, D>, manifolds: Manifolds<'_, N, D>, index: usize) {
        let row = self.trajectories.coupled_bodies[index].row as usize;
        let mut graph = mem::take(&mut self.contact_graph);
        let body_count = self.trajectories.coupled_indexes.len();
        for &[_, contact] in graph.contacts_of(manifolds.constraints, body_count, row) {
            self.trajectories.coupled_bodies[index].drift_correction = [0.0; N];
            let body_refs = manifolds.constraints[contact as usize].body_refs;
            let own_side = usize::from(!body_refs[0].is_dynamic() || body_refs[0].row() != row);
            let other = body_refs[1 - own_side];
            let other_index = if other.is_dynamic() { self.couple_body(state, other.row()) } else { NONE };
            let other_body = self.trajectories.coupled_bodies.get(other_index as usize);
            if !other_body.is_some_and(|body| body.has_constraints) {
                self.add_manifold(state, manifolds, contact as usize, own_side, [index as u32, other_index]);
            }
        }
        self.trajectories.coupled_bodies[index].has_constraints = true;
        self.contact_graph = graph;
    }

    /// Adds a constraint for each point of one manifold. `own_side` is the side of the contact that is the
    /// first of the coupled `bodies`.
    fn add_manifold(
        &mut self,
        state: &State<N, D>,
        manifolds: Manifolds<'_, N, D>,
        contact: usize,
        own_side: usize,
        bodies: [u32; 2],
    ) {
        let dt = self.trajectories.dt;
        let rigid_constraint = &manifolds.constraints[contact];
        let manifold = &manifolds.manifolds[contact];
        let own_motion = self.step_displacement(state, rigid_constraint.body_refs[own_side]);
        let other_motion = self.step_displacement(state, rigid_constraint.body_refs[1 - own_side]);
        let normal = math::scale(manifold.normal(), [-1.0, 1.0][own_side]);
        let first = self.body_constraints.len();
        manifold.for_each_point(
            rigid_constraint.has_many_points(),
            |ManifoldPoint { anchors, separation, .. }| {
                // The manifold was found before the bodies moved, so their motion is added to its separation.
                let anchors = [anchors[own_side], anchors[1 - own_side]];
                let displacement = math::sub(own_motion.at(anchors[0]), other_motion.at(anchors[1]));
                let is_sliding =
                    displacement.length() > SLIDING_THRESHOLD * state.tolerances.sleep_speed * dt;
                let base_separation = greater(separation + math::dot(displacement, normal), 0.0);
                // The loads start as weights of 0 or 1, and are scaled below.
                let weight = f32::from(base_separation < state.tolerances.slop);
                self.body_constraints.push(BodyConstraint {
                    bodies,
                    anchors,
                    normal,
                    base_separation,
                    preload: weight,
                    friction_preload: if is_sliding { 0.0 } else { weight },
                    friction: manifold.friction(),
                    impulse: AccumulatedImpulse::ZERO,
                });
            },
        );

        // The contact's impulse over the step is spread evenly over the sub-steps and the points that touch.
        let points = &mut self.body_constraints[first..];
        let touching_points = greater(points.iter().map(|point| point.preload).sum::<f32>(), 1.0);
        let load = state.contacts.now()[contact].impulse * self.h / dt / touching_points;
        for point in points {
            point.preload *= load;
            point.friction_preload *= load;
        }
    }

    /// How far the rigid-body step moved and turned one side of a contact.
    fn step_displacement(&self, state: &State<N, D>, side: BodyRef) -> Twist<N, D> {
        if side == BodyRef::RESTING {
            return Twist::ZERO;
        }
        let [start, end] = self.trajectories.step_states(&state.bodies, side.row());
        Twist {
            linear: math::sub(end.center, start.center),
            angular: D::angle_between(start.rotation, end.rotation),
        }
    }
}
