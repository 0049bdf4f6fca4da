//! Storage for bodies.

use throng_exec::{LANES, Paged, clone_by_field};

use super::{
    packs::{Course, Pack},
    pool::{NONE, Pool},
    zones::{Zone, Zoned, Zones},
};
use crate::{
    Error,
    dimension::{Dimension, Pose},
};

/// What moves a body.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum BodyKind {
    /// Nothing, though it can be teleported. Static bodies never pair with each other.
    Static,
    /// Only the velocity that it is given. It pushes dynamic bodies, and nothing pushes back.
    Kinematic,
    /// Contacts, gravity, attractors, forces, impulses and damping as well.
    Dynamic,
}

/// What a step seldom reads of a body.
#[derive(Clone, Copy)]
pub(crate) struct BodyRecord {
    pub user_data: u64,
    /// The first of a ring of colliders, or `NONE`.
    pub first_collider: u32,
    pub collider_count: u32,
    pub kind: BodyKind,
    pub enabled: bool,
    pub asleep: bool,
    /// About each axis of the world. In 2D all are alike.
    pub locks: [bool; 3],
    pub bullet: bool,
    /// Its colliders or its kind have changed since its mass was worked out.
    pub mass_is_stale: bool,
}

impl BodyRecord {
    pub fn new(kind: BodyKind, enabled: bool, user_data: u64) -> Self {
        Self {
            user_data,
            first_collider: NONE,
            collider_count: 0,
            kind,
            enabled,
            asleep: false,
            locks: [false; 3],
            bullet: false,
            mass_is_stale: false,
        }
    }

    pub fn zone(&self) -> Zone {
        match self.kind {
            _ if !self.enabled => Zone::Disabled,
            BodyKind::Static => Zone::Fixed,
            BodyKind::Kinematic | BodyKind::Dynamic if self.asleep => Zone::Sleeping,
            BodyKind::Kinematic | BodyKind::Dynamic => Zone::Moving,
        }
    }
}

pub(crate) struct Bodies<const N: usize, D: Dimension<N>> {
    pub pool: Pool<BodyRecord>,
    pub zones: Zones,
    /// The slot of each row.
    pub slots: Paged<u32>,
    pub courses: Paged<Course<N>>,
    pub packs: Paged<Pack<N, D>>,
    /// For each pack, whether it may hold a force, a spin, damping, scaled gravity or an off-centre mass.
    /// If not, a step reads only the course, which is under a third of the memory.
    pub eventful: Vec<bool>,
    /// How many are bullets.
    pub bullets: usize,
}

clone_by_field!([const N: usize, D: Dimension<N>] Bodies<N, D> { pool, zones, slots, courses, packs, eventful, bullets });

impl<const N: usize, D: Dimension<N>> Bodies<N, D> {
    pub fn new(world: u32) -> Self {
        let (pool, zones) = (Pool::new("body", world), Zones::default());
        Self {
            pool,
            zones,
            slots: Paged::default(),
            courses: Paged::default(),
            packs: Paged::default(),
            eventful: Vec::new(),
            bullets: 0,
        }
    }

    pub fn reserve(&mut self, additional: usize) -> Result<(), Error> {
        self.pool.reserve(additional)?;
        self.slots.make_room(additional);
        let packs: usize = (self.slots.len() + additional).div_ceil(LANES) - self.packs.len();
        self.courses.make_room(packs);
        self.packs.make_room(packs);
        Ok(())
    }

    /// Adds a body whose motion is all zeros, and returns its slot.
    pub fn insert(&mut self, record: BodyRecord) -> u32 {
        let row: usize = self.slots.len();
        let slot: u32 = self.pool.insert(record, row);
        self.slots.push(slot);
        self.bullets += usize::from(record.bullet);
        self.fit_packs();
        self.admit_last();
        self.shift(row, record.zone());
        slot
    }

    pub fn remove(&mut self, slot: u32) {
        self.expel(self.pool.row(slot));
        self.slots.pop();
        let len: usize = self.slots.len();
        self.courses[len / LANES].clear(len % LANES);
        self.packs[len / LANES].clear(len % LANES);
        self.fit_packs();
        self.set_bullet(slot, false);
        self.pool.remove(slot);
    }

    pub fn set_bullet(&mut self, slot: u32, bullet: bool) {
        self.bullets += usize::from(bullet);
        self.bullets -= usize::from(std::mem::replace(&mut self.pool[slot].bullet, bullet));
    }

    fn fit_packs(&mut self) {
        let count: usize = self.slots.len().div_ceil(LANES);
        self.courses.resize(count, Course::ZERO);
        self.packs.resize(count, Pack::ZERO);
        self.eventful.resize(count, false);
    }

    /// A row's course, and its lane there.
    #[inline]
    pub fn course(&self, row: usize) -> (&Course<N>, usize) {
        (&self.courses[row / LANES], row % LANES)
    }

    #[inline]
    pub fn course_mut(&mut self, row: usize) -> (&mut Course<N>, usize) {
        (&mut self.courses[row / LANES], row % LANES)
    }

    /// A row's pack, and its lane there.
    #[inline]
    pub fn pack(&self, row: usize) -> (&Pack<N, D>, usize) {
        (&self.packs[row / LANES], row % LANES)
    }

    #[inline]
    pub fn pack_mut(&mut self, row: usize) -> (&mut Pack<N, D>, usize) {
        self.eventful[row / LANES] = true;
        (&mut self.packs[row / LANES], row % LANES)
    }

    #[inline]
    pub fn pose(&self, slot: u32) -> Pose<N, D> {
        let row: usize = self.pool.row(slot);
        let ((course, lane), (pack, _)) = (self.course(row), self.pack(row));
        Pose { position: course.position.get(lane), rotation: pack.rotation.get(lane) }
    }
}

impl<const N: usize, D: Dimension<N>> Zoned for Bodies<N, D> {
    fn zones_mut(&mut self) -> &mut Zones {
        &mut self.zones
    }

    fn swap_rows(&mut self, a: usize, b: usize) {
        Course::swap(self.courses.lend_for([a / LANES, b / LANES]), a, b);
        Pack::swap(self.packs.lend_for([a / LANES, b / LANES]), a, b);
        (self.eventful[a / LANES], self.eventful[b / LANES]) = (true, true);
        self.slots.swap(a, b);
        self.pool.set_row(self.slots[a], a);
        self.pool.set_row(self.slots[b], b);
    }
}
