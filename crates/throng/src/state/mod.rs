//! Everything that a world remembers from step to step, and the edits that span bodies and colliders.
//!
//! A handle names a *slot*, which never moves (`pool`). The slot gives the *row* in dense arrays, and rows
//! are grouped by solver set (`solver_sets`). A body or collider is *resting* if it is static or asleep, and
//! *moving* if it is enabled and neither.

mod attractor;
mod blocks;
mod bodies;
mod characters;
mod colliders;
mod contact_key;
mod contacts;
mod filter;
mod freedom;
mod hash;
mod heaps;
mod history;
mod joint;
mod joints;
mod kept_manifolds;
mod lazy;
mod masses;
mod overlaps;
mod overrides;
pub(crate) mod pair_key;
pub(crate) mod particles;
#[cfg(feature = "snapshot-bytes")]
mod parts;
mod placement;
mod pool;
mod prefetch;
mod proxy;
mod query_tree;
mod sleep;
mod solver_sets;
mod surface;
mod targets;
mod translation_locks;
pub(crate) mod validate;
mod waking;

use throng_exec::{clone_by_field, ieee};
use throng_pairs::Aabb;

#[cfg(feature = "snapshot-bytes")]
pub(crate) use self::parts::Vacancies;
pub(crate) use self::{
    attractor::{AttractorRecord, Falloff},
    blocks::{BodyView, ColdBlock, HotBlock},
    bodies::{Bodies, BodyRecord, RotationLocks},
    characters::{CharacterRecord, Characters, Gait, TouchRecord, Tread},
    colliders::{ColliderRecord, Colliders, Material},
    contact_key::ContactKey,
    contacts::{Contact, ContactStatus, Contacts},
    filter::{Filter, PairFilter, Purpose, Roles},
    heaps::Heaps,
    history::{History, Strain},
    joint::{JointLoad, JointRecord, JointSetup, Layout, Shape as JointShape},
    joints::{Joints, NewJoint},
    kept_manifolds::{KeptManifold, KeptManifolds},
    overlaps::{Overlaps, SortedKeys},
    overrides::Overrides,
    pair_key::PairKey,
    particles::Particles,
    placement::LocalShape,
    pool::{NONE, Pool},
    proxy::{ColliderProxy, WideProxy},
    query_tree::{QueryProxy, QueryTree},
    sleep::MotionSample,
    solver_sets::{SetStorage, SolverSet},
    surface::Surface,
    targets::{Replaced, Targets},
};
pub use self::{
    bodies::BodyKind,
    freedom::{Freedom, JointAxis, JointKind, Motor, Spring},
    surface::Combine,
};
use self::{query_tree::LazyQueryTree, sleep::Sleepers};
use crate::{
    base::{BodyId, ColliderId, Floats, Participant, Tolerances},
    geometry::Geometry,
};

pub(crate) const DEFAULT_SUBSTEPS: u32 = 4;

/// A small world has at most this many bodies, colliders, joints and particles in all.
const MAX_SMALL_WORLD: usize = 256;

pub(crate) struct State<const N: usize, D: Geometry<N>> {
    pub gravity: [f32; N],
    pub substeps: u32,
    pub tolerances: Tolerances,
    pub bodies: Bodies<N, D>,
    pub colliders: Colliders<N, D>,
    pub joints: Joints<N, D>,
    pub characters: Characters<N>,
    pub targets: Targets<N, D>,
    /// Attractors are few, so they have no rows.
    pub attractors: Pool<AttractorRecord<N>>,
    pub particles: Particles<N>,
    pub overlaps: Overlaps,
    pub contacts: Contacts<N, D>,
    pub kept_manifolds: KeptManifolds<N>,
    pub heaps: Heaps,
    pub sleepers: Sleepers<N, D>,
    pub query_tree: LazyQueryTree<N>,
    /// The masses that the user gave, by body slot.
    pub given_masses: Overrides<Option<f32>>,
    /// The slots of the bodies whose mass may be stale.
    stale_masses: Vec<u32>,
}

clone_by_field!([const N: usize, D: Geometry<N>] State<N, D> {
    gravity, substeps, tolerances, bodies, colliders, joints, characters, targets, attractors, particles,
    overlaps, contacts, kept_manifolds, heaps, sleepers, given_masses, stale_masses; keep query_tree
});

impl<const N: usize, D: Geometry<N>> State<N, D> {
    pub fn is_small(&self) -> bool {
        let rigid = self.colliders.pool.slot_count() + self.bodies.slots.len() + self.joints.setups.len();
        rigid + self.particles.len() <= MAX_SMALL_WORLD
    }

    /// An empty state, whose handles carry the id of this `world`.
    pub fn new(world: u32) -> Self {
        Self {
            gravity: [0.0; N],
            substeps: DEFAULT_SUBSTEPS,
            bodies: Bodies::new(world),
            colliders: Colliders::new(world),
            joints: Joints::new(world),
            characters: Characters::default(),
            targets: Targets::default(),
            attractors: Pool::new("attractor", world),
            particles: Particles::new(world),
            overlaps: Overlaps::default(),
            tolerances: Tolerances::for_unit(1.0),
            contacts: Contacts::default(),
            kept_manifolds: KeptManifolds::default(),
            heaps: Heaps::default(),
            sleepers: Sleepers::default(),
            query_tree: LazyQueryTree::default(),
            given_masses: Overrides::new(None),
            stale_masses: Vec::new(),
        }
    }

    /// Makes this state a copy of `saved`, and outdates the indexes that queries have built.
    pub fn restore(&mut self, saved: &Self) {
        self.clone_from(saved);
        self.query_tree.outdate();
        self.particles.index.outdate();
        self.overlaps.outdate_mirrors();
        self.particles.overlaps.outdate_mirrors();
    }

    pub fn enable_collider(&mut self, collider: u32, enabled: bool) {
        self.edit_collider(collider, |colliders, row| {
            colliders.proxies[row].set_flag(ColliderProxy::<N>::DISABLED, !enabled)
        });
    }

    /// Applies `edit` to a collider's row, and wakes the bodies that may be affected, before and after.
    pub fn edit_collider(&mut self, collider: u32, edit: impl FnOnce(&mut Colliders<N, D>, usize)) {
        self.wake_around(collider);
        let row = self.colliders.pool.row(collider);
        edit(&mut self.colliders, row);
        self.refresh_collider(collider);
        self.wake_around(collider);
    }

    /// Applies an `edit` that changes a collider's shape only within a box of the world, and wakes only the
    /// bodies that are near that.
    pub fn edit_collider_within(&mut self, collider: u32, bounds: Aabb<N>, edit: impl FnOnce(&mut D::Shape)) {
        self.wake_within(collider, bounds);
        edit(&mut self.colliders.shapes[self.colliders.pool.row(collider)].shape);
        self.refresh_collider(collider);
    }

    pub fn detach(&mut self, collider: u32) {
        self.wake_around(collider);
        self.query_tree.edit(collider, || None);
        let body = self.colliders.pool[collider].body;
        self.colliders.remove(&mut self.bodies.pool[body], collider);
    }

    pub fn remove_body(&mut self, body: u32) {
        self.wake(body);
        while self.bodies.pool[body].first_collider != NONE {
            self.detach(self.bodies.pool[body].first_collider);
        }
        while let Some(joint) = { self.joints.of(body).next() } {
            self.remove_joint(joint);
        }
        self.characters.remove(body);
        self.targets.cancel(body);
        self.given_masses.set(body, None);
        self.heaps.remove(body);
        self.bodies.remove(body);
    }

    fn refresh_collider(&mut self, collider: u32) {
        ieee(|| {
            let body = self.colliders.pool[collider].body;
            self.colliders.refresh(collider, &self.bodies.pool[body], self.bodies.view(body));
            let Self { bodies, colliders, query_tree, .. } = self;
            let row = colliders.pool.row(collider);
            let moves = colliders.sets.of(row) == SolverSet::Moving;
            query_tree.edit(collider, || moves.then(|| query_tree::query_proxy_of(bodies, colliders, row)));
        })
    }

    pub fn refresh_colliders_of(&mut self, body: u32) {
        self.for_colliders_of(body, Self::refresh_collider);
    }

    fn for_colliders_of(&mut self, body: u32, visit: impl Fn(&mut Self, u32)) {
        let mut collider = self.bodies.pool[body].first_collider;
        for _ in 0..self.bodies.pool[body].collider_count {
            visit(self, collider);
            collider = self.colliders.next(collider);
        }
    }

    /// Gives a body another kind. One that becomes a character has the default settings.
    pub fn set_kind(&mut self, body: u32, kind: BodyKind) {
        self.bodies.pool[body].kind = kind;
        self.characters.remove(body);
        if kind == BodyKind::Character {
            self.characters.insert(CharacterRecord::new(body, Gait::DEFAULT, [0.0; N], [0.0; N]));
        }
        self.body_changed(body);
        self.mass_changed(body);
    }

    /// Call after changing a body's kind, or enabling or disabling it.
    pub fn body_changed(&mut self, body: u32) {
        self.forget_course(body);
        self.wake(body);
        self.for_colliders_of(body, Self::wake_around);
        self.refresh_body(body);
        self.for_colliders_of(body, Self::wake_around);
        self.wake_joined(body);
    }

    /// Moves a body, its colliders and its joints to the solver set that its record calls for, and restarts
    /// its sleep timer.
    fn refresh_body(&mut self, body: u32) {
        let record = self.bodies.pool[body];
        let row = self.bodies.move_to_set(self.bodies.pool.row(body), record.solver_set());
        let (cold, lane) = self.bodies.cold_mut(row);
        if !record.kind.has_mass() || !record.enabled {
            cold.force.set(lane, Floats::ZERO);
            cold.torque.set(lane, Floats::ZERO);
        }
        if record.kind == BodyKind::Static {
            cold.angular_velocity.set(lane, Floats::ZERO);
            self.bodies.hot_mut(row).0.velocity.set(lane, Floats::ZERO);
        }
        self.bodies.hot_mut(row).0.sleep_time.set(lane, 0.0);
        self.refresh_colliders_of(body);
        self.joints.refresh_around(body, &self.bodies);
        self.characters.refresh(body, record.solver_set());
    }

    /// Drops what held only where a body was, and as it was.
    #[inline]
    fn forget_course(&mut self, body: u32) {
        self.characters.forget_touches(body);
        self.targets.cancel(body);
        self.anchor_translation_lock(body);
    }

    /// Gives a body a velocity, as a user does.
    #[inline]
    pub fn set_velocity(&mut self, body: u32, velocity: [f32; N]) {
        self.wake_for(body, velocity);
        let (hot, lane) = self.bodies.hot_mut(self.bodies.pool.row(body));
        if !self.characters.records.is_empty() {
            self.characters.replace_velocity(body, hot.velocity.get(lane), velocity);
        }
        hot.velocity.set(lane, velocity);
    }

    /// Moves a body. Putting it where it already is wakes nothing, so a game may write all its poses in every
    /// frame.
    #[inline]
    pub fn teleport(&mut self, body: u32, position: [f32; N]) {
        let (hot, lane) = self.bodies.hot_mut(self.bodies.pool.row(body));
        if hot.position.get(lane) != position {
            hot.set_position(lane, position);
            self.teleported(body);
        }
    }

    /// Call after changing a body's pose. A moving body needs little, since each step places its colliders
    /// anyway, unless a query has already indexed them.
    #[inline]
    pub fn teleported(&mut self, body: u32) {
        self.heaps.remove(body);
        self.joints.recount_turns(body);
        let row = self.bodies.pool.row(body);
        if self.bodies.sets.of(row) != SolverSet::Moving || self.query_tree.is_built() {
            return self.body_changed(body);
        }
        self.forget_course(body);
        self.wake_joined(body);
        let (hot, lane) = self.bodies.hot_mut(row);
        hot.sleep_time.set(lane, 0.0);
    }

    /// The bounding box of a collider's row, at its body's present pose.
    pub fn placed_bounds(&self, row: usize) -> Aabb<N> {
        query_tree::query_proxy_of(&self.bodies, &self.colliders, row).1
    }

    /// One side of an event. Nothing here can panic, so the compiler drops the loads of the fields that the
    /// user does not read.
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

    /// Forgets the last step's events, and brings the masses up to date.
    pub fn begin_step(&mut self) {
        self.particles.impacts.clear();
        self.particles.overlaps.begin_step();
        self.overlaps.begin_step();
        self.contacts.begin_step();
        self.joints.broken.clear();
        self.sleepers.newly_asleep.clear();
        self.update_masses();
    }

    /// Frees the removed slots that no event names any more.
    pub fn end_step(&mut self) {
        self.bodies.pool.end_step();
        self.colliders.pool.end_step();
        self.joints.pool.end_step();
        self.attractors.end_step();
        self.particles.pool.end_step();
    }

    /// Ends a step whose triggers failed. Every removed slot is kept, as the exits of its overlaps are still
    /// to be reported.
    pub fn end_step_with_stale_overlaps(&mut self) {
        self.bodies.pool.clear_fresh();
        self.colliders.pool.clear_fresh();
        self.joints.pool.end_step();
        self.particles.pool.clear_fresh();
    }
}
