//! Particles and dynamic bodies pushing each other.
//!
//! The bodies take their own step first. Then, in each of the particles' sub-steps, those that are touched
//! trade impulses with them, and stray from the path that they were given.

mod grip;
mod paths;
mod press;
mod proxy;
mod stops;

use throng_exec::{List, greater};

use self::{
    grip::Grip,
    paths::{Snapshot, farthest},
    press::{Pacing, Press},
    proxy::{Proxy, Shift},
    stops::{Adjacency, Stop},
};
pub(super) use self::{
    paths::{Moment, Paths},
    press::Touch,
};
use crate::{
    dimension::Dimension,
    lanes::Floats,
    math,
    state::{NONE, State, particles::Octet},
    step::{
        narrow::{Link, Side},
        narrow::{Manifold, Spot},
    },
};

/// A contact that slides at this share of the speed of sleep has used up its friction.
const CREEP: f32 = 0.1;

/// Passes over the touches and stops in a sub-step.
const ITERATIONS: usize = 3;

/// The contacts that the bodies' own step solved.
#[derive(Clone, Copy)]
pub(crate) struct Solved<'a, const N: usize, D: Dimension<N>> {
    pub links: &'a [Link],
    pub manifolds: &'a [D::Manifold],
}

#[derive(Default)]
pub(super) struct Coupling<const N: usize, D: Dimension<N>> {
    pub paths: Paths<N, D>,
    /// The length of a sub-step, in seconds.
    h: f32,
    presses: List<Press<N>>,
    stops: List<Stop<N>>,
    adjacency: Adjacency,
    /// The slots of the bodies that the step has moved.
    pub pushed: List<u32>,
}

impl<const N: usize, D: Dimension<N>> Coupling<N, D> {
    pub fn begin_substep(&mut self, number: u32, count: u32) {
        let paths: &mut Paths<N, D> = &mut self.paths;
        (paths.times, self.h) =
            ([number, number + 1].map(|end| end as f32 / count as f32), paths.dt / count as f32);
        for proxy in paths.proxies.iter_mut() {
            proxy.now = [proxy.now[1], proxy.ends[0].toward(&proxy.ends[1], paths.times[1], paths.dt)];
            proxy.strays[0] = proxy.strays[1];
            proxy.stray(self.h, paths.times[1] * paths.dt);
        }
    }

    /// Trades the impulses of a sub-step. Afterwards the bodies are walls like any other.
    pub fn exchange<'a>(
        &mut self,
        state: &mut State<N, D>,
        solved: Solved<'_, N, D>,
        touches: impl Iterator<Item = &'a Touch<N>>,
        (ways, calm_speed): (&mut [Octet<N>], f32),
    ) {
        self.presses.clear();
        for touch in touches {
            let index: u32 = self.proxy(state, touch.body as usize);
            let pace = Pacing { h: self.h, calm_speed, push_speed: state.tolerances.push_speed };
            self.presses.push(Press::new(
                touch,
                (index, &self.paths.proxies[index as usize]),
                &mut state.particles,
                pace,
            ));
        }
        self.presses.settle();
        self.stops.iter().for_each(|stop| stop.warm_start(&mut self.paths.proxies));
        for _ in 0..ITERATIONS {
            for press in self.presses.iter_mut() {
                press.solve(&mut self.paths.proxies[press.proxy as usize], &mut state.particles.velocities);
            }
            // A push spreads by one body in each pass.
            for index in 0..self.paths.proxies.len() {
                let Proxy { is_braced, gain, .. } = self.paths.proxies[index];
                if !is_braced && gain.way != [0.0; N] {
                    self.brace(state, solved, index);
                }
            }
            self.stops.iter_mut().for_each(|stop| stop.solve(&mut self.paths.proxies, self.h));
        }
        self.presses.iter().for_each(|press| press.hold(ways, self.h));
        let elapsed: f32 = self.paths.times[1] * self.paths.dt;
        self.paths.proxies.iter_mut().for_each(|proxy| proxy.stray(self.h, elapsed));
    }

    /// Moves the pushed bodies to where they have strayed.
    pub fn finish(&mut self, state: &mut State<N, D>) {
        self.paths.proxies.settle();
        for Proxy { row, ends: [_, end], arm, gain, strays: [_, stray], .. } in self.paths.proxies.drain(..) {
            let (row, moved): (usize, Snapshot<N, D>) = (row as usize, end.shifted(&stray));
            self.paths.proxy_of[row] = NONE;
            let swing: [f32; N] = math::sub(D::rotate(end.rotation, arm), D::rotate(moved.rotation, arm));
            let (velocity, spin) = (math::add(end.velocity, gain.way), end.spin.plus_scaled(gain.turn, 1.0));
            let (course, lane) = state.bodies.course_mut(row);
            let position: [f32; N] = math::add(course.position.get(lane), math::add(stray.way, swing));
            let all = [position.floats(), velocity.floats(), spin.floats(), moved.rotation.floats()];
            if all.into_iter().flatten().all(|part| part.is_finite()) && moved.rotation != Floats::ZERO {
                course.position.set(lane, position);
                course.velocity.set(lane, velocity);
                let (pack, _) = state.bodies.pack_mut(row);
                pack.rotation.set(lane, moved.rotation);
                pack.spin.set(lane, spin);
                self.pushed.push(state.bodies.slots[row]);
            }
        }
        self.pushed.settle();
        self.stops.settle();
        self.stops.clear();
        self.adjacency.is_listed = false;
    }

    /// That of a body's row, made if it has none.
    fn proxy(&mut self, state: &State<N, D>, row: usize) -> u32 {
        let (paths, State { bodies, colliders, .. }) = (&mut self.paths, state);
        if paths.proxy_of[row] == NONE {
            let (ends, (pack, lane)) = (paths.ends(bodies, row), bodies.pack(row));
            let own = colliders.of(&bodies.pool[bodies.slots[row]]).map(|slot| colliders.pool.row(slot));
            let rim: f32 =
                own.map(|row| farthest(state.placed_bounds(row), ends[1].center)).fold(paths.leeway, greater);
            let lag: f32 = 0.5 * self.h / paths.dt - 0.5 / state.substeps as f32;
            let leeways: [f32; 2] = [paths.leeway_of(&ends[0], &ends[1]), paths.leeway / rim];
            paths.proxy_of[row] = paths.proxies.len() as u32;
            paths.proxies.push(Proxy {
                row: row as u32,
                ends,
                now: paths.times.map(|share| ends[0].toward(&ends[1], share, paths.dt)),
                arm: pack.center.get(lane),
                inverse_mass: pack.inverse_mass.get(lane),
                inverse_inertia: pack.inverse_inertia.get(lane),
                gain: Shift::NONE,
                trim: math::scale(math::sub(ends[1].velocity, ends[0].velocity), lag),
                strays: [Shift::NONE; 2],
                leeways,
                is_braced: false,
            });
        }
        paths.proxy_of[row]
    }

    /// Makes stops of a proxy's contacts, but for those that its neighbours have made.
    fn brace(&mut self, state: &State<N, D>, solved: Solved<'_, N, D>, index: usize) {
        let (row, mut adjacency) =
            (self.paths.proxies[index].row as usize, std::mem::take(&mut self.adjacency));
        for &[_, contact] in adjacency.of(solved.links, self.paths.proxy_of.len(), row) {
            let (link, manifold) = (&solved.links[contact as usize], &solved.manifolds[contact as usize]);
            let own = usize::from(!link.sides[0].is_dynamic() || link.sides[0].row() != row);
            self.paths.proxies[index].trim = [0.0; N];
            let other: Side = link.sides[1 - own];
            let partner: u32 = if other.is_dynamic() { self.proxy(state, other.row()) } else { NONE };
            if self.paths.proxies.get(partner as usize).is_some_and(|proxy| proxy.is_braced) {
                continue;
            }
            let ways: [Shift<N, D>; 2] = [link.sides[own], other].map(|side| self.way_of(state, side));
            let (normal, first): ([f32; N], usize) =
                (math::scale(manifold.normal(), [-1.0, 1.0][own]), self.stops.len());
            manifold.spots(link.has_many_points(), |Spot { arms, gap }| {
                let arms: [[f32; N]; 2] = [arms[own], arms[1 - own]];
                let way: [f32; N] = math::sub(ways[0].at(arms[0]), ways[1].at(arms[1]));
                let is_sliding: bool = way.length() > CREEP * state.tolerances.sleep_speed * self.paths.dt;
                let slack: f32 = greater(gap + math::dot(way, normal), 0.0);
                let bears: f32 = f32::from(slack < state.tolerances.slop);
                self.stops.push(Stop {
                    proxies: [index as u32, partner],
                    arms,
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
        (self.paths.proxies[index].is_braced, self.adjacency) = (true, adjacency);
    }

    /// How far its own step took one side of a contact.
    fn way_of(&self, state: &State<N, D>, side: Side) -> Shift<N, D> {
        if side == Side::RESTING {
            return Shift::NONE;
        }
        let [start, end] = self.paths.ends(&state.bodies, side.row());
        Shift {
            way: math::sub(end.center, start.center),
            turn: D::turn_between(start.rotation, end.rotation),
        }
    }
}
