//! Particles and dynamic bodies pushing each other.
//!
//! The bodies take their own step first. Then, in each of the particles' sub-steps, those that are touched
//! trade impulses with them, and stray from the path that they were given.

mod coupled;
mod grip;
mod paths;
mod press;
mod stops;

use throng_exec::{List, greater};

use self::{
    coupled::{CoupledBody, Shift},
    grip::Grip,
    paths::{BodyState, farthest},
    press::{Pacing, Press},
    stops::{Adjacency, Stop},
};
pub(super) use self::{
    paths::{Moment, Paths},
    press::BodyContact,
};
use crate::{
    base::Floats,
    broad::BodyRef,
    math::{self, WideVector},
    narrow::{Manifold, ManifoldKernels, ManifoldPoint, Manifolds},
    state::{NONE, State},
};

/// A contact that slides at this share of the speed of sleep has used up its friction.
const CREEP: f32 = 0.1;

/// Passes over the touches and stops in a sub-step.
const ITERATIONS: usize = 3;

#[derive(Default)]
pub(super) struct Coupling<const N: usize, D: ManifoldKernels<N>> {
    pub paths: Paths<N, D>,
    /// The length of a sub-step, in seconds.
    h: f32,
    presses: List<Press<N>>,
    stops: List<Stop<N>>,
    adjacency: Adjacency,
    /// The slots of the bodies that the step has moved.
    pub pushed: List<u32>,
}

impl<const N: usize, D: ManifoldKernels<N>> Coupling<N, D> {
    pub fn begin_substep(&mut self, number: u32, count: u32) {
        let paths: &mut Paths<N, D> = &mut self.paths;
        (paths.times, self.h) =
            ([number, number + 1].map(|end| end as f32 / count as f32), paths.dt / count as f32);
        for coupled in paths.coupled_bodies.iter_mut() {
            coupled.now =
                [coupled.now[1], coupled.ends[0].toward(&coupled.ends[1], paths.times[1], paths.dt)];
            coupled.strays[0] = coupled.strays[1];
            coupled.stray(self.h, paths.times[1] * paths.dt);
        }
    }

    /// Trades the impulses of a sub-step. Afterwards the bodies are walls like any other.
    pub fn exchange<'a>(
        &mut self,
        state: &mut State<N, D>,
        solved: Manifolds<'_, N, D>,
        touches: impl Iterator<Item = &'a BodyContact<N>>,
        (ways, calm_speed): (&mut [WideVector<N>], f32),
    ) {
        self.presses.clear();
        for touch in touches {
            let index: u32 = self.coupled(state, touch.body as usize);
            let context = Pacing { h: self.h, calm_speed, max_push_speed: state.tolerances.max_push_speed };
            self.presses.push(Press::new(
                touch,
                (index, &self.paths.coupled_bodies[index as usize]),
                &mut state.particles,
                context,
            ));
        }
        self.presses.settle();
        self.stops.iter().for_each(|stop| stop.warm_start(&mut self.paths.coupled_bodies));
        for _ in 0..ITERATIONS {
            for press in self.presses.iter_mut() {
                press.solve(
                    &mut self.paths.coupled_bodies[press.coupled as usize],
                    &mut state.particles.velocities,
                );
            }
            // A push spreads by one body in each pass.
            for index in 0..self.paths.coupled_bodies.len() {
                let CoupledBody { is_braced, gain, .. } = self.paths.coupled_bodies[index];
                if !is_braced && gain.way != [0.0; N] {
                    self.brace(state, solved, index);
                }
            }
            self.stops.iter_mut().for_each(|stop| stop.solve(&mut self.paths.coupled_bodies, self.h));
        }
        self.presses.iter().for_each(|press| press.hold(ways, self.h));
        let elapsed: f32 = self.paths.times[1] * self.paths.dt;
        self.paths.coupled_bodies.iter_mut().for_each(|coupled| coupled.stray(self.h, elapsed));
    }

    /// Moves the pushed bodies to where they have strayed.
    pub fn finish(&mut self, state: &mut State<N, D>) {
        self.paths.coupled_bodies.settle();
        for CoupledBody { row, ends: [_, end], anchor, gain, strays: [_, stray], .. } in
            self.paths.coupled_bodies.drain(..)
        {
            let (row, moved): (usize, BodyState<N, D>) = (row as usize, end.shifted(&stray));
            self.paths.coupled_index[row] = NONE;
            let swing: [f32; N] =
                math::sub(D::rotate(end.rotation, anchor), D::rotate(moved.rotation, anchor));
            let (velocity, angular_velocity) =
                (math::add(end.velocity, gain.way), end.angular_velocity.plus_scaled(gain.turn, 1.0));
            let (hot, lane) = state.bodies.hot_mut(row);
            let position: [f32; N] = math::add(hot.position.get(lane), math::add(stray.way, swing));
            let all =
                [position.floats(), velocity.floats(), angular_velocity.floats(), moved.rotation.floats()];
            if all.into_iter().flatten().all(|part| part.is_finite()) && moved.rotation != Floats::ZERO {
                hot.position.set(lane, position);
                hot.velocity.set(lane, velocity);
                let (cold, _) = state.bodies.cold_mut(row);
                cold.rotation.set(lane, moved.rotation);
                cold.angular_velocity.set(lane, angular_velocity);
                self.pushed.push(state.bodies.slots[row]);
            }
        }
        self.pushed.settle();
        self.stops.settle();
        self.stops.clear();
        self.adjacency.is_listed = false;
    }

    /// That of a body's row, made if it has none.
    fn coupled(&mut self, state: &State<N, D>, row: usize) -> u32 {
        let (paths, State { bodies, colliders, .. }) = (&mut self.paths, state);
        if paths.coupled_index[row] == NONE {
            let (ends, (cold, lane)) = (paths.ends(bodies, row), bodies.cold(row));
            let own = colliders.of(&bodies.pool[bodies.slots[row]]).map(|slot| colliders.pool.row(slot));
            let rim: f32 =
                own.map(|row| farthest(state.placed_bounds(row), ends[1].center)).fold(paths.leeway, greater);
            let lag: f32 = 0.5 * self.h / paths.dt - 0.5 / state.substeps as f32;
            let leeways: [f32; 2] = [paths.leeway_of(&ends[0], &ends[1]), paths.leeway / rim];
            paths.coupled_index[row] = paths.coupled_bodies.len() as u32;
            paths.coupled_bodies.push(CoupledBody {
                row: row as u32,
                ends,
                now: paths.times.map(|share| ends[0].toward(&ends[1], share, paths.dt)),
                anchor: cold.center.get(lane),
                inverse_mass: cold.inverse_mass.get(lane),
                inverse_inertia: cold.inverse_inertia.get(lane),
                gain: Shift::NONE,
                trim: math::scale(math::sub(ends[1].velocity, ends[0].velocity), lag),
                strays: [Shift::NONE; 2],
                leeways,
                is_braced: false,
            });
        }
        paths.coupled_index[row]
    }

    /// Makes stops of a proxy's contacts, but for those that its neighbours have made.
    fn brace(&mut self, state: &State<N, D>, solved: Manifolds<'_, N, D>, index: usize) {
        let (row, mut adjacency) =
            (self.paths.coupled_bodies[index].row as usize, std::mem::take(&mut self.adjacency));
        for &[_, contact] in adjacency.of(solved.constraints, self.paths.coupled_index.len(), row) {
            let (constraint, manifold) =
                (&solved.constraints[contact as usize], &solved.manifolds[contact as usize]);
            let own = usize::from(!constraint.sides[0].is_dynamic() || constraint.sides[0].row() != row);
            self.paths.coupled_bodies[index].trim = [0.0; N];
            let other: BodyRef = constraint.sides[1 - own];
            let partner: u32 = if other.is_dynamic() { self.coupled(state, other.row()) } else { NONE };
            if self.paths.coupled_bodies.get(partner as usize).is_some_and(|coupled| coupled.is_braced) {
                continue;
            }
            let ways: [Shift<N, D>; 2] = [constraint.sides[own], other].map(|side| self.way_of(state, side));
            let (normal, first): ([f32; N], usize) =
                (math::scale(manifold.normal(), [-1.0, 1.0][own]), self.stops.len());
            manifold.for_each_point(constraint.has_many_points(), |ManifoldPoint { anchors, separation }| {
                let anchors: [[f32; N]; 2] = [anchors[own], anchors[1 - own]];
                let way: [f32; N] = math::sub(ways[0].at(anchors[0]), ways[1].at(anchors[1]));
                let is_sliding: bool = way.length() > CREEP * state.tolerances.sleep_speed * self.paths.dt;
                let slack: f32 = greater(separation + math::dot(way, normal), 0.0);
                let bears: f32 = f32::from(slack < state.tolerances.slop);
                self.stops.push(Stop {
                    coupled_bodies: [index as u32, partner],
                    anchors,
                    normal,
                    slack,
                    preload: bears,
                    spare_load: if is_sliding { 0.0 } else { bears },
                    friction: manifold.friction(),
                    grip: Grip::NONE,
                });
            });
            let bearing: f32 = greater(self.stops[first..].iter().map(|stop| stop.preload).sum(), 1.0);
            let load: f32 = state.contacts.now()[contact as usize].impulse * self.h / self.paths.dt / bearing;
            for stop in &mut self.stops[first..] {
                (stop.preload, stop.spare_load) = (stop.preload * load, stop.spare_load * load);
            }
        }
        (self.paths.coupled_bodies[index].is_braced, self.adjacency) = (true, adjacency);
    }

    /// How far its own step took one side of a contact.
    fn way_of(&self, state: &State<N, D>, side: BodyRef) -> Shift<N, D> {
        if side == BodyRef::RESTING {
            return Shift::NONE;
        }
        let [start, end] = self.paths.ends(&state.bodies, side.row());
        Shift {
            way: math::sub(end.center, start.center),
            turn: D::angle_between(start.rotation, end.rotation),
        }
    }
}
