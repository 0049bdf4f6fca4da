//! The state of the particles, as a structure of arrays. `docs/particle-solver.md` explains the quantities.
//!
//! A particle has a *slot*, which its handle names and which never changes, and a *row* in the arrays, which
//! changes whenever a step sorts the particles by cell.
//!
//! [`column`](mod@column) stores a quantity that is often the same for all particles. [`grid`] and [`level`]
//! are the spatial hash that both the solver's neighbour search and the [`index`] for queries are built on.

mod column;
mod grid;
mod index;
mod level;

use throng_exec::{LANES, clone_by_field, make_room};

use self::index::ParticleIndex;
pub(crate) use self::{
    column::Column,
    grid::Grid,
    level::{Level, MAX_RUNS},
};
use super::{Filter, Overlaps, Pool, Roles};
use crate::{
    base::Error,
    math::{WideVector, wide_vector},
};

/// The crowding factor that marks a particle which the user has spawned, moved, resized or given another
/// filter since the last step. Such a particle may be deep inside others.
pub(crate) const NEWLY_PLACED: f32 = 0.0;

/// The description of a new particle.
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
    /// Maps each slot to its row, and holds the user data.
    pub pool: Pool<u64>,
    /// The slot of each row.
    pub slots: Vec<u32>,
    /// The memory behind [`Particles::positions`], which holds plain vectors despite its type. A step works
    /// on a copy of the positions, and meanwhile borrows this memory for wide vectors.
    pub position_storage: Vec<WideVector<N>>,
    pub velocities: Vec<WideVector<N>>,
    /// The shear displacement: how far each particle has moved while friction held it. The tangential spring
    /// of a contact is the difference between two of these. Empty if there is no friction.
    pub shears: Vec<WideVector<N>>,
    /// The crowding factor, by which a particle with many contacts softens them to stay stable. It is 1 or
    /// more, or else [`NEWLY_PLACED`].
    pub crowding: Vec<f32>,
    pub radii: Column<f32>,
    /// The contact radius, which is used between particles. It equals the true radius, except while a
    /// particle that was placed inside others is growing back.
    pub contact_radii: Column<f32>,
    pub masses: Column<f32>,
    pub layers: Column<u32>,
    pub masks: Column<u32>,

    /// The least number of sub-steps in a step.
    pub substeps: u32,
    /// The coefficient of friction.
    pub friction: f32,
    /// The rate of linear damping, per second.
    pub damping: f32,
    /// `hₛ`: the length of sub-step, in seconds, for which the contact stiffness is tuned. Each step raises
    /// it to at least the actual sub-step. It is zero before the first step.
    pub stiff_substep: f32,
    /// An upper bound on the speed at which any two particles approached in the last sub-step. It predicts
    /// the skin that the next neighbour lists will need.
    pub closing_speed: f32,
    /// How many times coincident particles have been jittered. It seeds the jitter, so that each attempt
    /// takes new directions.
    pub jitter_count: u32,
    /// Whether any particle may be marked as [`NEWLY_PLACED`].
    pub has_newly_placed: bool,
    /// Whether any contact radius may be less than the true radius.
    pub is_growing: bool,

    /// The overlaps with triggers. Each key holds a trigger's slot and then a particle's.
    pub overlaps: Overlaps,
    pub index: ParticleIndex<N>,
}

clone_by_field!([const N: usize] Particles<N> {
    pool, slots, position_storage, velocities, shears, crowding, radii, contact_radii, masses, layers, masks,
    substeps, friction, damping, stiff_substep, closing_speed, jitter_count, has_newly_placed, is_growing,
    overlaps; keep index
});

/// The length of a column for `len` particles, padded so that eight lanes can be loaded from any row.
pub(crate) fn padded_len(len: usize) -> usize {
    len.next_multiple_of(LANES) + LANES
}

/// Resizes a vector like `Vec::resize`, but leaves less spare capacity when it has to grow.
pub(crate) fn resize_buffer<T: Clone>(items: &mut Vec<T>, len: usize, filler: T) {
    make_room(items, len.saturating_sub(items.len()));
    items.resize(len, filler);
}

impl<const N: usize> Particles<N> {
    pub fn new(world: u32) -> Self {
        Self {
            pool: Pool::new("particle", world),
            slots: Vec::new(),
            position_storage: Vec::new(),
            velocities: Vec::new(),
            shears: Vec::new(),
            crowding: Vec::new(),
            radii: Column::new(1.0),
            contact_radii: Column::new(1.0),
            masses: Column::new(1.0),
            layers: Column::new(1),
            masks: Column::new(u32::MAX),
            substeps: 15,
            friction: 0.0,
            damping: 0.0,
            stiff_substep: 0.0,
            closing_speed: 0.0,
            jitter_count: 0,
            has_newly_placed: false,
            is_growing: false,
            overlaps: Overlaps::default(),
            index: ParticleIndex::default(),
        }
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.slots.len()
    }

    /// The positions after the last step or edit. They cannot be read while the solver is running.
    #[inline]
    pub fn positions(&self) -> &[[f32; N]] {
        &self.position_storage.as_flattened().as_flattened().as_chunks().0[..self.len()]
    }

    /// Makes sure that `additional` more particles can be inserted.
    pub fn reserve(&mut self, additional: usize) -> Result<(), Error> {
        self.pool.reserve(additional)?;
        make_room(&mut self.slots, additional);
        // Growing the columns and shrinking them again leaves them with the capacity.
        self.resize_columns(self.len() + additional);
        self.resize_columns(self.len());
        Ok(())
    }

    /// Adds a particle and returns its slot. The caller must have validated `def` and reserved the space.
    pub fn insert(&mut self, def: &ParticleDef<N>) -> u32 {
        let row = self.len();
        let len = row + 1;
        let slot = self.pool.insert(def.user_data, row);
        self.slots.push(slot);
        self.resize_columns(len);
        wide_vector::as_vectors(&mut self.position_storage)[row] = def.position;
        wide_vector::set(&mut self.velocities, row, def.velocity);
        self.masses.set(row, def.mass, len);
        self.layers.set(row, def.layers, len);
        self.masks.set(row, def.mask, len);
        self.set_radius(row, def.radius);
        slot
    }

    /// Removes a particle, and moves the last row into the gap.
    pub fn remove(&mut self, slot: u32) {
        let row = self.pool.row(slot);
        let last = self.len() - 1;
        self.pool.set_row(self.slots[last], row);
        self.pool.remove(slot);
        self.slots.swap_remove(row);
        wide_vector::as_vectors(&mut self.position_storage).swap(row, last);
        for vectors in
            [&mut self.velocities, &mut self.shears].into_iter().filter(|column| !column.is_empty())
        {
            let vector = wide_vector::get(vectors, last);
            wide_vector::set(vectors, row, vector);
        }
        self.crowding[row] = self.crowding[last];
        for column in [&mut self.radii, &mut self.contact_radii, &mut self.masses] {
            column.set(row, column.get(last), last + 1);
        }
        for column in [&mut self.layers, &mut self.masks] {
            column.set(row, column.get(last), last + 1);
        }
        self.resize_columns(last);
    }

    pub fn set_position(&mut self, row: usize, position: [f32; N]) {
        if std::mem::replace(&mut wide_vector::as_vectors(&mut self.position_storage)[row], position)
            != position
        {
            self.mark_newly_placed(row);
        }
    }

    pub fn set_radius(&mut self, row: usize, radius: f32) {
        self.radii.set(row, radius, self.slots.len());
        self.contact_radii.set(row, radius, self.slots.len());
        self.mark_newly_placed(row);
    }

    /// Sets the number of sub-steps, and retunes the contact stiffness for it at once.
    pub fn set_substeps(&mut self, count: u32) {
        self.stiff_substep *= self.substeps as f32 / count as f32;
        self.substeps = count;
    }

    pub fn set_friction(&mut self, friction: f32) {
        self.friction = friction;
        self.resize_columns(self.len());
    }

    pub fn set_filter(&mut self, row: usize, layers: u32, mask: u32) {
        if (layers, mask) != (self.layers.get(row), self.masks.get(row)) {
            self.layers.set(row, layers, self.slots.len());
            self.masks.set(row, mask, self.slots.len());
            self.mark_newly_placed(row);
        }
    }

    /// A filter that accepts everything that any particle accepts, and perhaps more.
    pub fn combined_filter(&self) -> Filter {
        let [layers, mask] = [&self.layers, &self.masks].map(|column| column.uniform().unwrap_or(u32::MAX));
        Filter { layers, mask, roles: Roles::DYNAMIC_SOLID }
    }

    /// Whether the particle in `row` may interact with something that has these layers and this mask.
    #[inline]
    pub fn passes_filter(&self, row: usize, layers: u32, mask: u32) -> bool {
        self.layers.get(row) & mask != 0 && self.masks.get(row) & layers != 0
    }

    /// Makes each column uniform again if all its values are equal, which enables the solver's fast paths.
    pub fn compact_columns(&mut self) {
        let len = self.len();
        [&mut self.radii, &mut self.masses].into_iter().for_each(|column| column.compact(0..len));
        // Only stored rows can grow.
        if !self.is_growing || (0..len).all(|row| self.contact_radii.get(row) == self.radii.get(row)) {
            self.contact_radii.compact(0..len);
        }
        [&mut self.layers, &mut self.masks].into_iter().for_each(|column| column.compact(0..len));
    }

    /// Marks a particle for depenetration in the next step, and clears its friction history.
    fn mark_newly_placed(&mut self, row: usize) {
        self.crowding[row] = NEWLY_PLACED;
        self.has_newly_placed = true;
        if !self.shears.is_empty() {
            wide_vector::set(&mut self.shears, row, [0.0; N]);
        }
        self.index.mark_unsorted(self.slots[row]);
    }

    fn resize_columns(&mut self, len: usize) {
        let blocks = padded_len(len) / LANES;
        resize_buffer(&mut self.position_storage, blocks, [[0.0; LANES]; N]);
        resize_buffer(&mut self.velocities, blocks, [[0.0; LANES]; N]);
        resize_buffer(&mut self.shears, if self.friction > 0.0 { blocks } else { 0 }, [[0.0; LANES]; N]);
        resize_buffer(&mut self.crowding, padded_len(len), 1.0);
        [&mut self.radii, &mut self.contact_radii, &mut self.masses]
            .into_iter()
            .for_each(|column| column.resize(len));
        [&mut self.layers, &mut self.masks].into_iter().for_each(|column| column.resize(len));
    }
}
