//! The buffers that a step needs for each particle, besides the particle's state.

use std::mem;

use throng_exec::{LANES, Workers};

use super::{
    jobs::Partition,
    neighbours::NeighbourLists,
    records::{self, ExtraRecord, Record, WaterRecord, sentinel},
    strays::Strays,
};
use crate::{
    math::{WideVector, wide_vector},
    state::particles::{Grid, Particles, Row, SQUEEZE_UNIT, padded_len, resize_buffer},
};

#[derive(Default)]
pub(super) struct Workspace<const N: usize> {
    /// During a step, the positions are in these records. The last record is the [`sentinel`].
    pub records: Vec<Record>,
    /// Empty unless there is friction, water is mixed with grains, or the contact radii differ in 3D.
    pub extras: Vec<ExtraRecord>,
    /// These two are empty unless there is water. The second holds the scaled forces of walls.
    pub water_records: Vec<WaterRecord>,
    pub wall_forces: Vec<WideVector<N>>,
    /// `Δx`: how far each particle is about to move in this sub-step. The memory is borrowed from
    /// [`Particles::position_storage`], so this is empty between steps.
    pub displacements: Vec<WideVector<N>>,
    /// Each particle's deepest overlap in this sub-step, in radii, as the bits of an
    /// `f32`. The type is `u32` because the sort borrows this buffer for its permutation.
    pub overlaps: Vec<u32>,
    /// How far each particle can move without touching a collider.
    pub clearances: Vec<f32>,
    pub grid: Grid<N>,
    pub neighbours: NeighbourLists,
    /// The rows of the particles that are at exactly the same position as another.
    pub coincident_rows: Vec<u32>,
    pub strays: Strays<N>,
    /// The first resting rows. Kernels overwrite them as the padding of the active rows, so they are kept
    /// here during a step.
    padding: Vec<Row<N>>,
}

impl<const N: usize> Workspace<N> {
    /// Starts a step: copies the positions into the records, and takes their memory for the displacements.
    pub fn load_positions(&mut self, workers: Workers, particles: &mut Particles<N>, has_water: bool) {
        let partition = Partition::new(particles.active_len);
        let rows = padded_len(partition.len);
        self.padding.reserve(2 * LANES);
        self.padding.extend((partition.len..rows.min(particles.len())).map(|row| particles.row(row)));
        if has_water {
            resize_buffer(&mut self.water_records, rows, [0.0; 4]);
            self.water_records[rows - 1] = [0.0; 4];
            resize_buffer(&mut self.wall_forces, rows / LANES, [[0.0; LANES]; N]);
        }
        resize_buffer(&mut self.records, rows, sentinel::<N>());
        self.records[rows - 1] = sentinel::<N>();
        resize_buffer(&mut self.overlaps, rows, 0);
        self.clearances.clear();
        resize_buffer(&mut self.clearances, rows, 0.0);
        workers.each(partition.jobs().zip(partition.split_rows(&mut self.records)), |(job, records)| {
            let positions = &particles.positions()[job.start..job.end];
            for (record, position) in records.as_flattened_mut().iter_mut().zip(positions) {
                record[..N].copy_from_slice(position);
            }
        });
        mem::swap(&mut self.displacements, &mut particles.position_storage);
    }

    /// The position of every particle, during a step. The resting ones are still in the borrowed memory.
    pub fn all_positions(&self, particles: &Particles<N>) -> impl Iterator<Item = [f32; N]> {
        let active = self.records[..particles.active_len].iter().map(|record| records::prefix(record));
        let stored = self.displacements.as_flattened().as_flattened().as_chunks().0;
        let resting = &stored[particles.active_len + self.padding.len()..particles.len()];
        active.chain(self.padding.iter().map(|row| row.position)).chain(resting.iter().copied())
    }

    /// Ends a step: returns the memory with the new positions in it, and points each handle at its new row.
    pub fn store_results(&mut self, workers: Workers, particles: &mut Particles<N>) {
        let Particles { pool, slots, position_storage, active_len, .. } = particles;
        mem::swap(&mut self.displacements, position_storage);
        let partition = Partition::new(*active_len);
        let positions =
            wide_vector::as_vectors(position_storage).chunks_mut(partition.blocks_per_job * LANES);
        workers.each(partition.jobs().zip(positions), |(job, positions)| {
            for (position, record) in positions.iter_mut().zip(&self.records[job.start..]) {
                *position = records::prefix(record);
            }
        });
        slots[..partition.len].iter().enumerate().for_each(|(row, &slot)| pool.set_row(slot, row));
        for (squeeze, &bits) in particles.squeezes.iter_mut().zip(&self.overlaps[..partition.len]) {
            *squeeze = (f32::from_bits(bits & !3) / SQUEEZE_UNIT) as u8;
        }
        for (row, values) in (partition.len..).zip(self.padding.drain(..)) {
            particles.set_row(row, &values);
        }
    }
}
