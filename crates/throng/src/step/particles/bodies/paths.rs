//! Where the moving bodies are during each of the particles' sub-steps.

use std::{array, ops::ControlFlow};

use throng_exec::{List, Simd, greater, lesser};
use throng_pairs::{Aabb, BoxTree};

use super::proxy::{Proxy, Shift};
use crate::{
    dimension::{Dimension, Pose},
    lanes::Floats,
    math,
    state::{Bodies, Filter, NONE, Purpose, Roles, State, Zone},
    step::particles::extent::{grown, union},
};

/// A body at the start or the end of the step.
#[derive(Clone, Copy)]
pub(super) struct Snapshot<const N: usize, D: Dimension<N>> {
    /// Of mass.
    pub center: [f32; N],
    pub rotation: D::Rotation,
    pub velocity: [f32; N],
    pub spin: D::Spin,
}

/// A body during a sub-step.
pub(in crate::step::particles) struct Moment<const N: usize, D: Dimension<N>> {
    /// At its start and at its end. The rest is as at the end.
    pub poses: [Pose<N, D>; 2],
    pub center: [f32; N],
    pub velocity: [f32; N],
    pub spin: D::Spin,
}

#[derive(Default)]
pub(in crate::step::particles) struct Paths<const N: usize, D: Dimension<N>> {
    /// The length of the step, in seconds.
    pub(super) dt: f32,
    /// The shares of the step at which the sub-step starts and ends.
    pub(super) times: [f32; 2],
    /// How far particles may move a body at rest off its path, and how far they may turn its rim.
    pub(super) leeway: f32,
    /// How far they may take any part of a sleeping body. Zero if there is none.
    pub sleepers_leeway: f32,
    /// A filter that meets whatever any particle does.
    pub particles: Filter,
    /// For each moving body.
    starts: List<Snapshot<N, D>>,
    /// The row of each moving solid, and all that it may reach. The tree is of indexes into these.
    rows: List<u32>,
    boxes: List<(u32, Aabb<N>)>,
    tree: BoxTree<N>,
    pub(super) proxies: List<Proxy<N, D>>,
    /// For each body that is moving or asleep, its proxy or `NONE`.
    pub(super) proxy_of: Vec<u32>,
}

impl<const N: usize, D: Dimension<N>> Snapshot<N, D> {
    pub fn of(bodies: &Bodies<N, D>, row: usize) -> Self {
        let ((course, lane), (pack, _)) = (bodies.course(row), bodies.pack(row));
        let pose: Pose<N, D> =
            Pose { position: course.position.get(lane), rotation: pack.rotation.get(lane) };
        let (velocity, spin) = (course.velocity.get(lane), pack.spin.get(lane));
        Self { center: pose.point(pack.center.get(lane)), rotation: pose.rotation, velocity, spin }
    }

    /// A share of the way to `end`, on the parabola that a steady force would give.
    pub fn toward(&self, end: &Self, share: f32, dt: f32) -> Self {
        let gain: [f32; N] = math::sub(end.velocity, self.velocity);
        let center: [f32; N] =
            mix(self.center, end.center, share).plus_scaled(gain, share * (share - 1.0) * 0.5 * dt);
        let rotation: D::Rotation = mix(self.rotation, end.rotation, share);
        let length: f32 = rotation.length();
        let is_turning: bool = self.rotation != end.rotation && length > 1e-3;
        let rotation: D::Rotation = if is_turning { rotation.scaled(1.0 / length) } else { end.rotation };
        Self {
            center,
            rotation,
            velocity: mix(self.velocity, end.velocity, share),
            spin: mix(self.spin, end.spin, share),
        }
    }

    pub fn shifted(self, shift: &Shift<N, D>) -> Self {
        Self {
            center: math::add(self.center, shift.way),
            rotation: D::turned(self.rotation, shift.turn),
            ..self
        }
    }
}

/// Exactly `to` at a share of 1, or if the two are the same.
fn mix<T: Floats>(from: T, to: T, share: f32) -> T {
    to.plus_scaled(from.plus_scaled(to, -1.0), 1.0 - share)
}

impl<const N: usize, D: Dimension<N>> Paths<N, D> {
    /// Call before the bodies move.
    pub fn note_starts(&mut self, bodies: &Bodies<N, D>) {
        self.starts.clear();
        self.starts.extend(bodies.zones.rows(Zone::Moving).map(|row| Snapshot::of(bodies, row)));
        self.starts.settle();
    }

    /// Call after they have. Returns whether there may be a dynamic solid for particles to push.
    pub fn survey(&mut self, simd: Simd, state: &State<N, D>, dt: f32) -> bool {
        let State { bodies, colliders, tolerances, particles, .. } = state;
        (self.dt, self.leeway, self.particles) = (dt, 0.5 * tolerances.margin, particles.filter());
        let has_sleepers: bool = !bodies.zones.rows(Zone::Sleeping).is_empty();
        self.sleepers_leeway = if has_sleepers { 2.0 * self.leeway } else { 0.0 };
        self.rows.clear();
        self.boxes.clear();
        let mut may_push: bool = has_sleepers;
        for row in colliders.zones.rows(Zone::Moving) {
            let filter: Filter = colliders.memberships[row].filter;
            if filter.meets(self.particles, Purpose::Contacts) {
                let is_dynamic: bool = filter.roles.has(Roles::DYNAMIC);
                let bounds: Aabb<N> = self.swept(
                    bodies,
                    bodies.pool.row(colliders.owners[row]),
                    state.placed_bounds(row),
                    is_dynamic,
                );
                self.boxes.push((self.rows.len() as u32, bounds));
                self.rows.push(row as u32);
                may_push |= is_dynamic;
            }
        }
        self.rows.settle();
        self.boxes.settle();
        self.tree.set_simd(simd);
        drop(self.tree.refill(&self.boxes).expect("a grown box is valid"));
        self.proxy_of.resize(if may_push { bodies.zones.rows(Zone::Sleeping).end } else { 0 }, NONE);
        may_push
    }

    /// All that a collider may reach during the step, from its box at the end.
    fn swept(&self, bodies: &Bodies<N, D>, body: usize, bounds: Aabb<N>, is_dynamic: bool) -> Aabb<N> {
        let [start, end] = self.ends(bodies, body);
        let back: [f32; N] = math::sub(start.center, end.center);
        // An angle is at most π times the distance between its rotations.
        let turn: f32 = lesser(3.2 * end.rotation.plus_scaled(start.rotation, -1.0).length(), 2.0);
        let swing: f32 = if turn > 0.0 { turn * farthest(bounds, end.center) } else { 0.0 };
        let stray: f32 = if is_dynamic { self.leeway + 1.125 * self.leeway_of(&start, &end) } else { 0.0 };
        let before: Aabb<N> = Aabb { min: math::add(bounds.min, back), max: math::add(bounds.max, back) };
        grown(union(before, bounds), swing + stray)
    }

    /// How far particles may move a body off its path. Holding it up takes back all that it would have fallen.
    pub(super) fn leeway_of(&self, start: &Snapshot<N, D>, end: &Snapshot<N, D>) -> f32 {
        self.leeway + math::sub(end.velocity, start.velocity).length() * self.dt
    }

    /// Visits the row and the swept box of each moving solid that may reach into a region.
    pub fn reaching(&self, region: Aabb<N>, mut visit: impl FnMut(usize, Aabb<N>) -> ControlFlow<()>) {
        let search = self.tree.overlapping(&region, |index| {
            visit(self.rows[index as usize] as usize, self.boxes[index as usize].1)
        });
        search.expect("a grown box is valid");
    }

    /// As the bodies' own step has a row.
    pub(super) fn ends(&self, bodies: &Bodies<N, D>, row: usize) -> [Snapshot<N, D>; 2] {
        let end: Snapshot<N, D> = Snapshot::of(bodies, row);
        [self.starts.get(row).copied().unwrap_or(end), end]
    }

    pub fn moment(&self, bodies: &Bodies<N, D>, row: usize) -> Moment<N, D> {
        let proxy: Option<&Proxy<N, D>> =
            self.proxy_of.get(row).and_then(|&index| self.proxies.get(index as usize));
        if let Some(proxy) = proxy {
            return proxy.moment();
        }
        let ([start, end], (pack, lane)) = (self.ends(bodies, row), bodies.pack(row));
        Moment::of(self.times.map(|share| start.toward(&end, share, self.dt)), pack.center.get(lane))
    }
}

impl<const N: usize, D: Dimension<N>> Moment<N, D> {
    /// The centre of mass is at `arm` in the body's frame.
    pub(super) fn of(snapshots: [Snapshot<N, D>; 2], arm: [f32; N]) -> Self {
        let poses = snapshots.map(|Snapshot { center, rotation, .. }| Pose {
            position: math::sub(center, D::rotate(rotation, arm)),
            rotation,
        });
        let Snapshot { center, velocity, spin, .. } = snapshots[1];
        Self { poses, center, velocity, spin }
    }
}

/// The greatest distance from a point to a box's corners.
pub(super) fn farthest<const N: usize>(bounds: Aabb<N>, point: [f32; N]) -> f32 {
    array::from_fn::<f32, N, _>(|axis| {
        greater(bounds.max[axis] - point[axis], point[axis] - bounds.min[axis])
    })
    .length()
}
