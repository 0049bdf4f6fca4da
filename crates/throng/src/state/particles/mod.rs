//! The state of the particles, as a structure of arrays. `docs/particle-solver.md` explains the quantities.
//!
//! A particle has a *slot*, which its handle names and which never changes, and a *row* in the arrays, which
//! changes whenever a step sorts the particles by cell.
//!
//! The *active* rows come first, and a step moves only those. The others hold the particles that [`sleep`].
//!
//! [`rows`] adds and removes particles, and [`settings`] has what they share. [`column`](mod@column) stores a
//! quantity that is often the same for all particles. [`grid`] and [`level`] are the spatial hash that both
//! the solver's neighbour search and the [`index`] for queries are built on.

mod column;
mod grid;
mod impact;
mod index;
mod level;
mod path;
mod rows;
mod settings;
mod sleep;

use fearless_simd::{Simd, f32x8, prelude::*};
use throng_exec::{LANES, clone_by_field, make_room};
use throng_pairs::Aabb;

use self::index::ParticleIndex;
pub(crate) use self::{
    column::Column,
    grid::Grid,
    impact::Impact,
    level::{Level, MAX_RUNS},
    path::Path,
    rows::Row,
    settings::{History, Settings},
    sleep::{SleepRecord, Stillness},
};
use super::{Filter, Overlaps, Pool, Roles};
use crate::math::{WideVector, wide_vector};

/// The crowding factor that marks a particle which the user has spawned, moved, resized or given another
/// filter since the last step. Such a particle may be deep inside others.
pub(crate) const NEWLY_PLACED: f32 = 0.0;

/// The shear displacement of a particle that touches no other. Adding any displacement leaves it as it is,
/// and its difference from any other is a whole number of periods, so a new contact starts unstrained.
pub(crate) const NO_SHEAR: f32 = 1e30;

/// The kinds of particle. Water's is the sign bit of a float, which is where the solver's records keep it.
pub(crate) const GRAIN: u32 = 0;
pub(crate) const WATER: u32 = 1 << 31;

/// The contact radius of water, in true radii. Two such particles act on each other within 2.2 diameters.
/// With less, water behaves as a soft crystal, in which a body that should sink gets stuck.
pub(crate) const WATER_REACH: f32 = 2.2;

/// The unit of a squeeze, in radii.
pub(crate) const SQUEEZE_UNIT: f32 = 1.0 / 4096.0;

/// The description of a new particle.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct ParticleDef<const N: usize> {
    pub position: [f32; N],
    pub velocity: [f32; N],
    pub radius: f32,
    pub mass: f32,
    pub layers: u32,
    pub mask: u32,
    pub kind: u32,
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
    /// more, or else [`NEWLY_PLACED`]. See [`Particles::put_to_sleep`] for a sleeping particle's.
    pub crowding: Vec<f32>,
    pub radii: Column<f32>,
    /// The contact radius, which is used between particles. It is [of full size](full_contact_radius), except
    /// while a particle that was placed inside others is growing back.
    pub contact_radii: Column<f32>,
    pub masses: Column<f32>,
    pub layers: Column<u32>,
    pub masks: Column<u32>,
    pub kinds: Column<u32>,
    /// Each particle's deepest overlap at the end of the last step, in units of [`SQUEEZE_UNIT`].
    pub squeezes: Vec<u8>,

    pub settings: Settings,
    pub history: History,

    /// The number of active rows.
    pub active_len: usize,
    pub sleeping_count: usize,
    /// This is indexed by slot, and may be too short for the newest.
    pub sleep_records: Vec<SleepRecord>,

    /// The last step's impacts, by particle and then by time.
    pub impacts: Vec<Impact<N>>,
    /// The overlaps with triggers. Each key holds a trigger's slot and then a particle's.
    pub overlaps: Overlaps,
    pub index: ParticleIndex<N>,
}

clone_by_field!([const N: usize] Particles<N> {
    pool, slots, position_storage, velocities, shears, crowding, radii, contact_radii, masses, layers, masks,
    kinds, squeezes, settings, history, active_len, sleeping_count, sleep_records, impacts,
    overlaps; keep index
});

/// The length of a column for `len` particles, padded so that eight lanes can be loaded from any row.
pub(crate) fn padded_len(len: usize) -> usize {
    len.next_multiple_of(LANES) + LANES
}

/// The contact radius of a particle that has not shrunk.
#[inline]
pub(crate) fn full_contact_radius(radius: f32, kind: u32) -> f32 {
    if kind == WATER { radius * WATER_REACH } else { radius }
}

/// The same, for the eight rows from `first`.
#[inline(always)]
pub(crate) fn full_contact_radii<S: Simd>(
    simd: S,
    radii: &Column<f32>,
    kinds: &Column<u32>,
    first: usize,
) -> f32x8<S> {
    let radius = radii.load(simd, first);
    kinds.load(simd, first).simd_eq(WATER).select(radius * WATER_REACH, radius)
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
            kinds: Column::new(GRAIN),
            squeezes: Vec::new(),
            settings: Settings::DEFAULT,
            history: History::NEW,
            active_len: 0,
            sleeping_count: 0,
            sleep_records: Vec::new(),
            impacts: Vec::new(),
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

    /// The box around the particle in a row.
    #[inline]
    pub fn bounds_of(&self, row: usize) -> Aabb<N> {
        let (center, radius) = (self.positions()[row], self.radii.get(row));
        Aabb { min: center.map(|x| x - radius), max: center.map(|x| x + radius) }
    }

    #[inline]
    pub fn is_water(&self, row: usize) -> bool {
        self.kinds.get(row) == WATER
    }

    #[inline]
    pub fn has_shrunk(&self, row: usize) -> bool {
        self.contact_radii.get(row) < self.full_contact_radius(row)
    }

    #[inline]
    pub fn full_contact_radius(&self, row: usize) -> f32 {
        full_contact_radius(self.radii.get(row), self.kinds.get(row))
    }

    /// The part of the contact radius that is solid. For water, the rest is the reach of its pressure.
    #[inline]
    pub fn core_radius(&self, row: usize) -> f32 {
        self.contact_radii.get(row) / full_contact_radius(1.0, self.kinds.get(row))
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
        self.contact_radii.set(row, self.full_contact_radius(row), self.slots.len());
        self.mark_newly_placed(row);
    }

    /// Changes the settings. A new number of sub-steps retunes the contact stiffness at once.
    pub fn set_settings(&mut self, settings: Settings) {
        if let Some(count) = settings.substeps.filter(|_| settings.substeps != self.settings.substeps) {
            self.history.stiff_substep *= self.history.substeps as f32 / count as f32;
            self.history.wanted_substep = self.history.stiff_substep;
            self.history.substeps = count;
        }
        self.settings = settings;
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
        self.radii.compact(0..len);
        self.masses.compact(0..len);
        // Only stored rows can grow.
        if !self.history.is_growing || !(0..len).any(|row| self.has_shrunk(row)) {
            self.contact_radii.compact(0..len);
        }
        self.integer_columns().into_iter().for_each(|column| column.compact(0..len));
    }

    /// Marks a particle for depenetration in the next step, and clears its friction history.
    pub fn mark_newly_placed(&mut self, row: usize) {
        self.crowding[row] = NEWLY_PLACED;
        self.history.has_newly_placed = true;
        if !self.shears.is_empty() {
            wide_vector::set(&mut self.shears, row, [NO_SHEAR; N]);
        }
        self.index.mark_unsorted(self.slots[row], row < self.active_len);
    }

    fn float_columns(&mut self) -> [&mut Column<f32>; 3] {
        [&mut self.radii, &mut self.contact_radii, &mut self.masses]
    }

    fn integer_columns(&mut self) -> [&mut Column<u32>; 3] {
        [&mut self.layers, &mut self.masks, &mut self.kinds]
    }
}
