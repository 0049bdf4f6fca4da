//! Storage for bodies.

use throng_exec::{LANES, make_room};

use super::{
    pool::{NONE, Pool},
    zones::{Zone, Zoned, Zones},
};
use crate::{
    Error,
    dimension::{Dimension, Pose},
    lanes::Lanes,
};

/// What moves a body.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum BodyKind {
    /// Nothing, though it can be teleported. Static bodies never pair with each other.
    Static,
    /// Only the velocity that it is given.
    Kinematic,
    /// Gravity, attractors, forces, impulses and damping as well.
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
    /// Its colliders or its kind have changed since its mass was worked out.
    pub mass_is_stale: bool,
}

impl BodyRecord {
    pub fn new(kind: BodyKind, enabled: bool, user_data: u64) -> Self {
        Self { user_data, first_collider: NONE, collider_count: 0, kind, enabled, mass_is_stale: false }
    }

    pub fn zone(&self) -> Zone {
        match self.kind {
            _ if !self.enabled => Zone::Disabled,
            BodyKind::Static => Zone::Fixed,
            BodyKind::Kinematic | BodyKind::Dynamic => Zone::Moving,
        }
    }
}

/// Declares [`Pack`] and the operations that must cover every one of its fields.
macro_rules! pack {
    ($($(#[$doc:meta])* $field:ident: $value:ty,)*) => {
        /// The motion of eight consecutive rows.
        #[derive(Clone, Copy)]
        #[repr(C)]
        pub(crate) struct Pack<const N: usize, D: Dimension<N>> {
            $($(#[$doc])* pub $field: Lanes<$value>,)*
        }

        impl<const N: usize, D: Dimension<N>> Pack<N, D> {
            const ZERO: Self = Self { $($field: Lanes::ZERO,)* };

            fn clear(&mut self, lane: usize) {
                $(self.$field.set(lane, Self::ZERO.$field.get(0));)*
            }

            fn swap(packs: &mut [Self], a: usize, b: usize) {
                $(
                    let values = [a, b].map(|row| packs[row / LANES].$field.get(row % LANES));
                    packs[a / LANES].$field.set(a % LANES, values[1]);
                    packs[b / LANES].$field.set(b % LANES, values[0]);
                )*
            }
        }
    };
}

pack! {
    /// Of the body's origin.
    position: [f32; N],
    /// Of its centre of mass.
    velocity: [f32; N],
    rotation: D::Rotation,
    spin: D::Spin,
    /// Applied since the last step.
    force: [f32; N],
    torque: D::Spin,
    /// 1 for a dynamic body and 0 for others, which also have no centre offset and no inverse mass.
    dynamic: f32,
    /// Linear and angular, a second.
    damping: [f32; 2],
    /// The centre of mass, in the body's frame.
    center: [f32; N],
    inverse_mass: f32,
    inverse_inertia: D::InverseInertia,
}

#[derive(Clone)]
pub(crate) struct Bodies<const N: usize, D: Dimension<N>> {
    pub pool: Pool<BodyRecord>,
    pub zones: Zones,
    /// The slot of each row.
    pub slots: Vec<u32>,
    pub packs: Vec<Pack<N, D>>,
}

impl<const N: usize, D: Dimension<N>> Bodies<N, D> {
    pub fn new(world: u32) -> Self {
        Self { pool: Pool::new("body", world), zones: Zones::default(), slots: Vec::new(), packs: Vec::new() }
    }

    pub fn reserve(&mut self, additional: usize) -> Result<(), Error> {
        self.pool.reserve(additional)?;
        make_room(&mut self.slots, additional);
        let packs: usize = (self.slots.len() + additional).div_ceil(LANES) - self.packs.len();
        make_room(&mut self.packs, packs);
        Ok(())
    }

    /// Adds a body whose motion is all zeros, and returns its slot.
    pub fn insert(&mut self, record: BodyRecord) -> u32 {
        let row: usize = self.slots.len();
        let slot: u32 = self.pool.insert(record, row);
        self.slots.push(slot);
        self.packs.resize(row / LANES + 1, Pack::ZERO);
        self.admit_last();
        self.shift(row, record.zone());
        slot
    }

    pub fn remove(&mut self, slot: u32) {
        self.expel(self.pool.row(slot));
        self.slots.pop();
        let len: usize = self.slots.len();
        self.packs[len / LANES].clear(len % LANES);
        self.packs.truncate(len.div_ceil(LANES));
        self.pool.remove(slot);
    }

    /// A row's pack, and its lane there.
    #[inline]
    pub fn at(&self, row: usize) -> (&Pack<N, D>, usize) {
        (&self.packs[row / LANES], row % LANES)
    }

    #[inline]
    pub fn at_mut(&mut self, row: usize) -> (&mut Pack<N, D>, usize) {
        (&mut self.packs[row / LANES], row % LANES)
    }

    #[inline]
    pub fn pose(&self, slot: u32) -> Pose<N, D> {
        let (pack, lane) = self.at(self.pool.row(slot));
        Pose { position: pack.position.get(lane), rotation: pack.rotation.get(lane) }
    }
}

impl<const N: usize, D: Dimension<N>> Zoned for Bodies<N, D> {
    fn zones_mut(&mut self) -> &mut Zones {
        &mut self.zones
    }

    fn swap_rows(&mut self, a: usize, b: usize) {
        Pack::swap(&mut self.packs, a, b);
        self.slots.swap(a, b);
        self.pool.set_row(self.slots[a], a);
        self.pool.set_row(self.slots[b], b);
    }
}
