//! Adding, removing and moving whole rows of particles.

use throng_exec::{LANES, make_room};

use super::{
    NEWLY_PLACED, ParticleDef, Particles, SleepRecord, full_contact_radius, padded_len, resize_buffer,
};
use crate::{base::Error, math::wide_vector};

/// All that the columns hold of one particle.
#[derive(Clone, Copy)]
pub(crate) struct Row<const N: usize> {
    slot: u32,
    pub position: [f32; N],
    velocity: [f32; N],
    shear: [f32; N],
    crowding: f32,
    squeeze: u8,
    /// In the order of [`Particles::float_columns`] and [`Particles::integer_columns`].
    floats: [f32; 3],
    integers: [u32; 3],
}

impl<const N: usize> Particles<N> {
    /// Makes sure that `additional` more particles can be inserted.
    pub fn reserve(&mut self, additional: usize) -> Result<(), Error> {
        self.pool.reserve(additional)?;
        make_room(&mut self.slots, additional);
        // Growing the columns and shrinking them again leaves them with the capacity.
        self.resize_columns(self.len() + additional);
        self.resize_columns(self.len());
        Ok(())
    }

    /// Adds a particle in the last row, and returns its slot. The caller must have validated `def` and
    /// reserved the space.
    pub fn insert(&mut self, def: &ParticleDef<N>) -> u32 {
        let ParticleDef { position, velocity, radius, mass, layers, mask, kind, user_data } = *def;
        let row = self.len();
        let slot = self.pool.insert(user_data, row);
        self.slots.push(slot);
        self.resize_columns(row + 1);
        self.active_len += usize::from(self.active_len == row);
        let floats = [radius, full_contact_radius(radius, kind), mass];
        let (shear, integers) = ([0.0; N], [layers, mask, kind]);
        self.set_row(
            row,
            &Row { slot, position, velocity, shear, crowding: NEWLY_PLACED, squeeze: 0, floats, integers },
        );
        if let Some(record) = self.sleep_records.get_mut(slot as usize) {
            *record = SleepRecord::MOVING;
        }
        self.mark_newly_placed(row);
        slot
    }

    /// Removes a particle that is awake, and fills the gap from the ends of the active and the resting rows.
    pub fn remove(&mut self, slot: u32) {
        let mut gap = self.pool.row(slot);
        if gap < self.active_len {
            self.active_len -= 1;
            self.move_row(self.active_len, gap);
            gap = self.active_len;
        }
        let last = self.len() - 1;
        self.move_row(last, gap);
        self.pool.remove(slot);
        self.slots.pop();
        self.resize_columns(last);
    }

    pub fn row(&self, row: usize) -> Row<N> {
        Row {
            slot: self.slots[row],
            position: self.positions()[row],
            velocity: wide_vector::get(&self.velocities, row),
            shear: if self.shears.is_empty() { [0.0; N] } else { wide_vector::get(&self.shears, row) },
            crowding: self.crowding[row],
            squeeze: self.squeezes[row],
            floats: [&self.radii, &self.contact_radii, &self.masses].map(|it| it.get(row)),
            integers: [&self.layers, &self.masks, &self.kinds].map(|column| column.get(row)),
        }
    }

    pub fn set_row(&mut self, row: usize, values: &Row<N>) {
        let len = self.len();
        self.slots[row] = values.slot;
        self.pool.set_row(values.slot, row);
        wide_vector::as_vectors(&mut self.position_storage)[row] = values.position;
        wide_vector::set(&mut self.velocities, row, values.velocity);
        if !self.shears.is_empty() {
            wide_vector::set(&mut self.shears, row, values.shear);
        }
        self.crowding[row] = values.crowding;
        self.squeezes[row] = values.squeeze;
        self.float_columns().into_iter().zip(values.floats).for_each(|(it, value)| it.set(row, value, len));
        (self.integer_columns().into_iter().zip(values.integers))
            .for_each(|(column, value)| column.set(row, value, len));
    }

    pub(super) fn swap_rows(&mut self, a: usize, b: usize) {
        if a != b {
            let displaced = self.row(b);
            self.move_row(a, b);
            self.set_row(a, &displaced);
        }
    }

    fn move_row(&mut self, from: usize, to: usize) {
        if from != to {
            self.set_row(to, &self.row(from));
        }
    }

    pub(super) fn resize_columns(&mut self, len: usize) {
        let blocks = padded_len(len) / LANES;
        let shear_blocks = if self.settings.friction > 0.0 { blocks } else { 0 };
        resize_buffer(&mut self.position_storage, blocks, [[0.0; LANES]; N]);
        resize_buffer(&mut self.velocities, blocks, [[0.0; LANES]; N]);
        resize_buffer(&mut self.shears, shear_blocks, [[0.0; LANES]; N]);
        resize_buffer(&mut self.crowding, padded_len(len), 1.0);
        resize_buffer(&mut self.squeezes, padded_len(len), 0);
        self.float_columns().into_iter().for_each(|column| column.resize(len));
        self.integer_columns().into_iter().for_each(|column| column.resize(len));
    }
}
