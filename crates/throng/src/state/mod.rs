//! All that a world remembers from step to step, and the edits that span bodies and colliders.

mod bodies;
mod colliders;
mod filter;
mod hash;
pub(crate) mod overlaps;
mod packs;
mod pool;
mod probe;
mod zones;

use std::sync::atomic::{AtomicU32, Ordering};

pub use self::bodies::BodyKind;
pub(crate) use self::{
    bodies::{Bodies, BodyRecord},
    colliders::{ColliderRecord, Colliders, Part},
    filter::{Filter, Membership},
    overlaps::Overlaps,
    packs::{Course, Pack},
    pool::{NONE, Pool},
    probe::Probe,
    zones::{Zone, Zoned},
};
use crate::{
    BodyId, ColliderId, Participant,
    attractor::Pull,
    dimension::{Dimension, Pose},
    lanes::Floats,
    mass::Moments,
    math,
};

/// The mass of a body with more colliders than this is worked out only when needed, so that adding
/// them one by one is not quadratic.
const FEW_COLLIDERS: u32 = 4;

pub(crate) struct State<const N: usize, D: Dimension<N>> {
    pub gravity: [f32; N],
    pub substeps: u32,
    pub bodies: Bodies<N, D>,
    pub colliders: Colliders<N, D>,
    /// Attractors are few, so they have no rows.
    pub attractors: Pool<Pull<N>>,
    pub overlaps: Overlaps,
    /// Slots that may have a stale mass.
    stale_masses: Vec<u32>,
}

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
            overlaps: Overlaps::default(),
            stale_masses: Vec::new(),
        }
    }

    pub fn attach(&mut self, record: ColliderRecord, part: Part<N, D>, filter: Filter, enabled: bool) -> u32 {
        let slot: u32 = self.colliders.insert(&mut self.bodies.pool[record.body], record, part, filter);
        self.enable_collider(slot, enabled);
        slot
    }

    pub fn enable_collider(&mut self, collider: u32, enabled: bool) {
        self.colliders.probes[self.colliders.pool.row(collider)].set_flag(Probe::<N>::DISABLED, !enabled);
        self.settle_collider(collider);
    }

    pub fn detach(&mut self, collider: u32) {
        let body: u32 = self.colliders.pool[collider].body;
        self.colliders.remove(&mut self.bodies.pool[body], collider);
    }

    pub fn remove_body(&mut self, body: u32) {
        while self.bodies.pool[body].first_collider != NONE {
            self.detach(self.bodies.pool[body].first_collider);
        }
        self.bodies.remove(body);
    }

    /// Call after changing a collider's part.
    pub fn settle_collider(&mut self, collider: u32) {
        let body: u32 = self.colliders.pool[collider].body;
        self.colliders.settle(collider, self.bodies.pool[body].zone(), self.bodies.pose(body));
    }

    /// Call after changing a body's kind, enabling or disabling it, or moving a static one.
    pub fn settle_body(&mut self, body: u32) {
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
        let mut collider: u32 = record.first_collider;
        for _ in 0..record.collider_count {
            self.settle_collider(collider);
            collider = self.colliders.next(collider);
        }
    }

    /// Call after changing a body's pose. Each step places the colliders that move.
    #[inline]
    pub fn teleported(&mut self, body: u32) {
        if self.bodies.zones.of(self.bodies.pool.row(body)) == Zone::Fixed {
            self.settle_body(body);
        }
    }

    /// The mass of a body's colliders, in its frame.
    pub fn moments(&self, body: u32) -> Moments<N> {
        let of_collider = |slot: u32| -> Moments<N> {
            let part: &Part<N, D> = &self.colliders.parts[self.colliders.pool.row(slot)];
            Moments::of_collider(&part.shape, part.offset, self.colliders.pool[slot].density)
        };
        self.colliders.of(&self.bodies.pool[body]).map(of_collider).fold(Moments::NONE, Moments::plus)
    }

    /// Call after changing a body's kind, or the shapes, offsets or densities of its colliders.
    pub fn mass_changed(&mut self, body: u32) {
        if self.bodies.pool[body].collider_count <= FEW_COLLIDERS {
            self.update_mass(body);
        } else if !std::mem::replace(&mut self.bodies.pool[body].mass_is_stale, true) {
            // Entries outlive their need, so a world that is never stepped has to shed them here.
            if self.stale_masses.len() > 2 * self.bodies.slots.len() {
                self.update_masses();
            }
            self.stale_masses.push(body);
        }
    }

    pub fn update_masses(&mut self) {
        while let Some(body) = self.stale_masses.pop() {
            if self.bodies.pool.is_live(body) && self.bodies.pool[body].mass_is_stale {
                self.update_mass(body);
            }
        }
    }

    pub fn update_mass(&mut self, body: u32) {
        let dynamic: bool = self.bodies.pool[body].kind == BodyKind::Dynamic;
        let Moments { mass, center, second } = if dynamic { self.moments(body) } else { Moments::NONE };
        let row: usize = self.bodies.pool.row(body);
        let (course, lane) = self.bodies.course_mut(row);
        course.dynamic.set(lane, f32::from(dynamic));
        let (pack, lane) = self.bodies.pack_mut(row);
        pack.center.set(lane, center.map(math::saturate));
        pack.inverse_mass.set(lane, if mass > 0.0 { math::saturate(1.0 / mass) } else { f32::from(dynamic) });
        pack.inverse_inertia.set(lane, D::inverse_inertia(second));
        self.bodies.pool[body].mass_is_stale = false;
    }

    /// A body's centre of mass, in the world.
    pub fn center_of_mass(&self, body: u32) -> [f32; N] {
        let (pose, record): (Pose<N, D>, &BodyRecord) = (self.bodies.pose(body), &self.bodies.pool[body]);
        let (pack, lane) = self.bodies.pack(self.bodies.pool.row(body));
        let is_stored: bool = record.kind == BodyKind::Dynamic && !record.mass_is_stale;
        pose.point(if is_stored {
            pack.center.get(lane)
        } else {
            self.moments(body).center.map(math::saturate)
        })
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
    }
}
