//! All that a world remembers from step to step, and the edits that span bodies and colliders.

mod bodies;
mod colliders;
mod contacts;
mod filter;
mod hash;
mod lazy;
mod masses;
mod movers;
pub(crate) mod overlaps;
mod overrides;
mod packs;
pub(crate) mod particles;
mod pool;
mod probe;
mod sleep;
mod zones;

use std::sync::atomic::{AtomicU32, Ordering};

use throng_exec::{clone_by_field, ieee};
use throng_pairs::Aabb;

pub use self::bodies::BodyKind;
pub(crate) use self::{
    bodies::{Bodies, BodyRecord},
    colliders::{ColliderRecord, Colliders, Material, Part},
    contacts::{Contact, Contacts, Reach},
    filter::{Filter, Membership, Purpose, Roles},
    movers::{Lookup, Sighting},
    overlaps::Overlaps,
    overrides::Overrides,
    packs::{Course, Pack},
    particles::Particles,
    pool::{NONE, Pool},
    probe::{Probe, ProbeLanes},
    zones::{Zone, Zoned},
};
use self::{movers::MoverIndex, sleep::Sleepers};
use crate::{
    BodyId, ColliderId, Participant, attractor::Pull, dimension::Dimension, lanes::Floats,
    tolerances::Tolerances,
};

pub(crate) struct State<const N: usize, D: Dimension<N>> {
    pub gravity: [f32; N],
    pub substeps: u32,
    pub tolerances: Tolerances,
    pub bodies: Bodies<N, D>,
    pub colliders: Colliders<N, D>,
    /// Attractors are few, so they have no rows.
    pub attractors: Pool<Pull<N>>,
    pub particles: Particles<N>,
    pub overlaps: Overlaps,
    pub contacts: Contacts<N, D>,
    pub sleepers: Sleepers<N, D>,
    pub movers: MoverIndex<N>,
    /// The masses that were set outright, by body slot.
    pub given_masses: Overrides<Option<f32>>,
    /// Slots that may have a stale mass.
    stale_masses: Vec<u32>,
}

clone_by_field!([const N: usize, D: Dimension<N>] State<N, D> {
    gravity, substeps, tolerances, bodies, colliders, attractors, particles, overlaps, contacts, sleepers,
    given_masses, stale_masses; keep movers
});

impl<const N: usize, D: Dimension<N>> State<N, D> {
    pub fn new() -> Self {
        static WORLDS: AtomicU32 = AtomicU32::new(0);
        let world: u32 = WORLDS.fetch_add(1, Ordering::Relaxed);
        Self {
            gravity: [0.0; N],
            substeps: 4,
            bodies: Bodies::new(world),
            colliders: Colliders::new(world),
            attractors: Pool::new("attractor", world),
            particles: Particles::new(world),
            overlaps: Overlaps::default(),
            tolerances: Tolerances::for_unit(1.0),
            contacts: Contacts::default(),
            sleepers: Sleepers::default(),
            movers: MoverIndex::default(),
            given_masses: Overrides::new(None),
            stale_masses: Vec::new(),
        }
    }

    /// Becomes a copy of `saved`, and drops the indexes that queries have built.
    pub fn restore(&mut self, saved: &Self) {
        self.clone_from(saved);
        self.movers.outdate();
        self.particles.index.outdate();
        self.overlaps.outdate_mirror();
        self.particles.overlaps.outdate_mirror();
    }

    pub fn enable_collider(&mut self, collider: u32, enabled: bool) {
        self.edit_collider(collider, |colliders, row| {
            colliders.probes[row].set_flag(Probe::<N>::DISABLED, !enabled)
        });
    }

    /// Changes a collider's row, and wakes whatever that may affect.
    pub fn edit_collider(&mut self, collider: u32, edit: impl FnOnce(&mut Colliders<N, D>, usize)) {
        self.wake_around(collider);
        let row: usize = self.colliders.pool.row(collider);
        edit(&mut self.colliders, row);
        self.settle_collider(collider);
        self.wake_around(collider);
    }

    pub fn detach(&mut self, collider: u32) {
        self.wake_around(collider);
        self.movers.edit(collider, || None);
        let body: u32 = self.colliders.pool[collider].body;
        self.colliders.remove(&mut self.bodies.pool[body], collider);
    }

    pub fn remove_body(&mut self, body: u32) {
        self.wake(body);
        while self.bodies.pool[body].first_collider != NONE {
            self.detach(self.bodies.pool[body].first_collider);
        }
        self.given_masses.set(body, None);
        self.bodies.remove(body);
    }

    fn settle_collider(&mut self, collider: u32) {
        ieee(|| {
            let body: u32 = self.colliders.pool[collider].body;
            self.colliders.settle(collider, &self.bodies.pool[body], self.bodies.pose(body));
            let Self { bodies, colliders, movers, .. } = self;
            let row: usize = colliders.pool.row(collider);
            let moves: bool = colliders.zones.of(row) == Zone::Moving;
            movers.edit(collider, || moves.then(|| movers::sight(bodies, colliders, row)));
        })
    }

    fn for_colliders_of(&mut self, body: u32, visit: impl Fn(&mut Self, u32)) {
        let mut collider: u32 = self.bodies.pool[body].first_collider;
        for _ in 0..self.bodies.pool[body].collider_count {
            visit(self, collider);
            collider = self.colliders.next(collider);
        }
    }

    /// Call after changing a body's kind, or enabling or disabling it.
    pub fn body_changed(&mut self, body: u32) {
        self.wake(body);
        self.for_colliders_of(body, Self::wake_around);
        self.settle_body(body);
        self.for_colliders_of(body, Self::wake_around);
    }

    /// Moves a body and its colliders to the zone that its record names.
    fn settle_body(&mut self, body: u32) {
        let record: BodyRecord = self.bodies.pool[body];
        let row: usize = self.bodies.shift(self.bodies.pool.row(body), record.zone());
        let (pack, lane) = self.bodies.pack_mut(row);
        if record.kind != BodyKind::Dynamic || !record.enabled {
            pack.force.set(lane, Floats::ZERO);
            pack.torque.set(lane, Floats::ZERO);
        }
        if record.kind == BodyKind::Static {
            pack.spin.set(lane, Floats::ZERO);
            self.bodies.course_mut(row).0.velocity.set(lane, Floats::ZERO);
        }
        self.bodies.course_mut(row).0.stillness.set(lane, 0.0);
        self.for_colliders_of(body, Self::settle_collider);
    }

    /// Putting a body where it is wakes nothing, so a game may copy all its poses in every frame.
    #[inline]
    pub fn teleport(&mut self, body: u32, position: [f32; N]) {
        let (course, lane) = self.bodies.course_mut(self.bodies.pool.row(body));
        if course.position.get(lane) != position {
            course.position.set(lane, position);
            self.teleported(body);
        }
    }

    /// Call after changing a body's pose. Each step places the colliders that move.
    #[inline]
    pub fn teleported(&mut self, body: u32) {
        let row: usize = self.bodies.pool.row(body);
        if self.bodies.zones.of(row) != Zone::Moving || self.movers.is_built() {
            return self.body_changed(body);
        }
        let (course, lane) = self.bodies.course_mut(row);
        course.stillness.set(lane, 0.0);
    }

    /// The box of a collider's row where its body is now.
    pub fn placed_bounds(&self, row: usize) -> Aabb<N> {
        movers::sight(&self.bodies, &self.colliders, row).1
    }

    /// Nothing here can panic, so the compiler drops the loads of fields that the user does not read.
    #[inline(always)]
    pub fn participant(&self, collider: u32) -> Participant {
        let (body, collider_data) =
            self.colliders.pool.get(collider).map_or((NONE, 0), |record| (record.body, record.user_data));
        Participant {
            collider: ColliderId(self.colliders.pool.handle(collider)),
            collider_data,
            body: BodyId(self.bodies.pool.handle(body)),
            body_data: self.bodies.pool.get(body).map_or(0, |record| record.user_data),
            removed: !self.colliders.pool.is_live(collider),
        }
    }

    /// Lets go of removed slots that no event names any more.
    pub fn end_step(&mut self) {
        self.bodies.pool.end_step();
        self.colliders.pool.end_step();
        self.attractors.end_step();
        self.particles.pool.end_step();
    }

    /// Keeps every removed slot, as the exits of its overlaps are still to be reported.
    pub fn end_step_with_stale_overlaps(&mut self) {
        self.bodies.pool.mark_seen();
        self.colliders.pool.mark_seen();
        self.particles.pool.mark_seen();
    }
}
