//! Storage for particles: a column for each quantity, which every step sorts by cell.

mod column;
mod grid;
mod index;
mod level;

use throng_exec::{LANES, clone_by_field, make_room};

use self::index::ParticleIndex;
pub(crate) use self::{column::Column, grid::Grid, level::Level};
use super::{Filter, Overlaps, Pool, Roles};
use crate::{
    base::Error,
    math::{WideVector, wide_vector},
};

/// The crowding of a particle that has been put somewhere, and may lie deep inside others.
pub(crate) const NEWCOMER: f32 = 0.0;

/// One particle.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct ParticleDef<const N: usize> {
    pub position: [f32; N],
    pub velocity: [f32; N],
    pub radius: f32,
    pub mass: f32,
    pub layers: u32,
    pub mask: u32,
    pub user_data: u64,
}

pub(crate) struct Particles<const N: usize> {
    /// Of user data.
    pub pool: Pool<u64>,
    /// The slot of each row.
    pub slots: Vec<u32>,
    /// The memory of [`Particles::positions`]. A step works on a copy of those, and borrows this meanwhile.
    pub places: Vec<WideVector<N>>,
    pub velocities: Vec<WideVector<N>>,
    /// How far each has moved while friction held it. Empty without friction.
    pub shears: Vec<WideVector<N>>,
    /// How many times softer its contacts are for being many: 1 or more, or [`NEWCOMER`].
    pub crowding: Vec<f32>,
    pub radii: Column<f32>,
    /// The radius that other particles feel. It is less while one grows out of an overlap.
    pub sizes: Column<f32>,
    pub masses: Column<f32>,
    pub layers: Column<u32>,
    pub masks: Column<u32>,

    pub substeps: u32,
    pub friction: f32,
    /// A second.
    pub damping: f32,
    /// The sub-step, in seconds, for which contacts are as stiff as they can be. Zero at first.
    pub stiff_substep: f32,
    /// The most that any two were closing at as the last step ended.
    pub closing_speed: f32,
    /// How often twins have been parted, so that each try goes another way.
    pub partings: u32,
    pub has_newcomers: bool,
    /// Whether any size may be below its radius.
    pub is_growing: bool,

    /// Their keys hold a trigger's slot, above a particle's.
    pub overlaps: Overlaps,
    pub index: ParticleIndex<N>,
}

clone_by_field!([const N: usize] Particles<N> {
    pool, slots, places, velocities, shears, crowding, radii, sizes, masses, layers, masks, substeps, friction,
    damping, stiff_substep, closing_speed, partings, has_newcomers, is_growing, overlaps; keep index
});

/// The length of a column of `len` rows: eight can be read from any of them.
pub(crate) fn padded(len: usize) -> usize {
    len.next_multiple_of(LANES) + LANES
}

/// Resizes, with little to spare.
pub(crate) fn fit<T: Clone>(items: &mut Vec<T>, len: usize, filler: T) {
    make_room(items, len.saturating_sub(items.len()));
    items.resize(len, filler);
}

impl<const N: usize> Particles<N> {
    pub fn new(world: u32) -> Self {
        Self {
            pool: Pool::new("particle", world),
            slots: Vec::new(),
            places: Vec::new(),
            velocities: Vec::new(),
            shears: Vec::new(),
            crowding: Vec::new(),
            radii: Column::new(1.0),
            sizes: Column::new(1.0),
            masses: Column::new(1.0),
            layers: Column::new(1),
            masks: Column::new(u32::MAX),
            substeps: 15,
            friction: 0.0,
            damping: 0.0,
            stiff_substep: 0.0,
            closing_speed: 0.0,
            partings: 0,
            has_newcomers: false,
            is_growing: false,
            overlaps: Overlaps::default(),
            index: ParticleIndex::default(),
        }
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.slots.len()
    }

    /// As of the last step or edit.
    #[inline]
    pub fn positions(&self) -> &[[f32; N]] {
        &self.places.as_flattened().as_flattened().as_chunks().0[..self.len()]
    }

    pub fn reserve(&mut self, additional: usize) -> Result<(), Error> {
        self.pool.reserve(additional)?;
        make_room(&mut self.slots, additional);
        self.fit_columns(self.len() + additional);
        self.fit_columns(self.len());
        Ok(())
    }

    /// Adds a particle that has been checked and has room, and returns its slot.
    pub fn insert(&mut self, def: &ParticleDef<N>) -> u32 {
        let (row, len): (usize, usize) = (self.len(), self.len() + 1);
        let slot: u32 = self.pool.insert(def.user_data, row);
        self.slots.push(slot);
        self.fit_columns(len);
        wide_vector::as_vectors(&mut self.places)[row] = def.position;
        wide_vector::set(&mut self.velocities, row, def.velocity);
        self.masses.set(row, def.mass, len);
        self.layers.set(row, def.layers, len);
        self.masks.set(row, def.mask, len);
        self.set_radius(row, def.radius);
        slot
    }

    /// The last row takes the place of the removed one.
    pub fn remove(&mut self, slot: u32) {
        let (row, last): (usize, usize) = (self.pool.row(slot), self.len() - 1);
        self.pool.set_row(self.slots[last], row);
        self.pool.remove(slot);
        self.slots.swap_remove(row);
        wide_vector::as_vectors(&mut self.places).swap(row, last);
        for vectors in [&mut self.velocities, &mut self.shears].into_iter().filter(|all| !all.is_empty()) {
            let vector: [f32; N] = wide_vector::get(vectors, last);
            wide_vector::set(vectors, row, vector);
        }
        self.crowding[row] = self.crowding[last];
        for column in [&mut self.radii, &mut self.sizes, &mut self.masses] {
            column.set(row, column.get(last), last + 1);
        }
        for column in [&mut self.layers, &mut self.masks] {
            column.set(row, column.get(last), last + 1);
        }
        self.fit_columns(last);
    }

    pub fn set_position(&mut self, row: usize, position: [f32; N]) {
        if std::mem::replace(&mut wide_vector::as_vectors(&mut self.places)[row], position) != position {
            self.arrive(row);
        }
    }

    pub fn set_radius(&mut self, row: usize, radius: f32) {
        self.radii.set(row, radius, self.slots.len());
        self.sizes.set(row, radius, self.slots.len());
        self.arrive(row);
    }

    pub fn set_substeps(&mut self, count: u32) {
        self.stiff_substep *= self.substeps as f32 / count as f32;
        self.substeps = count;
    }

    pub fn set_friction(&mut self, friction: f32) {
        self.friction = friction;
        self.fit_columns(self.len());
    }

    pub fn set_filter(&mut self, row: usize, layers: u32, mask: u32) {
        if (layers, mask) != (self.layers.get(row), self.masks.get(row)) {
            self.layers.set(row, layers, self.slots.len());
            self.masks.set(row, mask, self.slots.len());
            self.arrive(row);
        }
    }

    /// A filter that meets whatever any of them does.
    pub fn filter(&self) -> Filter {
        let [layers, mask] = [&self.layers, &self.masks].map(|column| column.common().unwrap_or(u32::MAX));
        Filter { layers, mask, roles: Roles::DYNAMIC_SOLID }
    }

    /// Whether a row and something with these layers and this mask may pair.
    #[inline]
    pub fn meets(&self, row: usize, layers: u32, mask: u32) -> bool {
        self.layers.get(row) & mask != 0 && self.masks.get(row) & layers != 0
    }

    /// Drops the columns whose rows have come to be the same.
    pub fn unify(&mut self) {
        let len: usize = self.len();
        [&mut self.radii, &mut self.masses].into_iter().for_each(|all| all.unify(0..len));
        if !self.is_growing {
            self.sizes.unify(0..len);
        }
        [&mut self.layers, &mut self.masks].into_iter().for_each(|all| all.unify(0..len));
    }

    fn arrive(&mut self, row: usize) {
        (self.crowding[row], self.has_newcomers) = (NEWCOMER, true);
        if !self.shears.is_empty() {
            wide_vector::set(&mut self.shears, row, [0.0; N]);
        }
        self.index.note_arrival(self.slots[row]);
    }

    fn fit_columns(&mut self, len: usize) {
        let blocks: usize = padded(len) / LANES;
        fit(&mut self.places, blocks, [[0.0; LANES]; N]);
        fit(&mut self.velocities, blocks, [[0.0; LANES]; N]);
        fit(&mut self.shears, if self.friction > 0.0 { blocks } else { 0 }, [[0.0; LANES]; N]);
        fit(&mut self.crowding, padded(len), 1.0);
        [&mut self.radii, &mut self.sizes, &mut self.masses].into_iter().for_each(|all| all.resize(len));
        [&mut self.layers, &mut self.masks].into_iter().for_each(|all| all.resize(len));
    }
}
