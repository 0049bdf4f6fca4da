//! The buffers that a step needs for each particle, besides the particle's state.

use std::mem;

use throng_exec::{LANES, Workers};

use super::{
    jobs::Partition,
    neighbours::NeighbourLists,
    records::{self, ExtraRecord, Record, sentinel},
};
use crate::{
    math::{WideVector, wide_vector},
    state::particles::{Grid, Particles, padded_len, resize_buffer},
};

#[derive(Default)]
pub(super) struct Workspace<const N: usize> {
    /// During a step, the positions are in these records. The last record is the [`sentinel`].
    pub records: Vec<Record>,
    /// Empty unless there is friction, or the contact radii differ in 3D.
    pub extras: Vec<ExtraRecord>,
    /// `Δx`: how far each particle is about to move in this sub-step. The memory is borrowed from
    /// [`Particles::position_storage`], so this is empty between steps.
    pub displacements: Vec<WideVector<N>>,
    /// The greatest scaled force of any one contact on each particle in this sub-step, as the bits of an
    /// `f32`. The type is `u32` because the sort borrows this buffer for its permutation.
    pub peak_forces: Vec<u32>,
    /// How far each particle can move without touching a collider.
    pub clearances: Vec<f32>,
    pub grid: Grid<N>,
    pub neighbours: NeighbourLists,
    /// The rows of the particles that are at exactly the same position as another.
    pub coincident_rows: Vec<u32>,
}

impl<const N: usize> Workspace<N> {
    /// Starts a step: copies the positions into the records, and takes their memory for the displacements.
    pub fn load_positions(&mut self, workers: Workers, particles: &mut Particles<N>) {
        let partition = Partition::new(particles.len());
        let rows = padded_len(particles.len());
        resize_buffer(&mut self.records, rows, sentinel::<N>());
        self.records[rows - 1] = sentinel::<N>();
        resize_buffer(&mut self.peak_forces, rows, 0);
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

    /// Ends a step: returns the memory with the new positions in it, and points each handle at its new row.
    pub fn store_positions(&mut self, workers: Workers, particles: &mut Particles<N>) {
        let Particles { pool, slots, position_storage, .. } = particles;
        mem::swap(&mut self.displacements, position_storage);
        let partition = Partition::new(slots.len());
        let positions =
            wide_vector::as_vectors(position_storage).chunks_mut(partition.blocks_per_job * LANES);
        workers.each(partition.jobs().zip(positions), |(job, positions)| {
            for (position, record) in positions.iter_mut().zip(&self.records[job.start..]) {
                *position = records::prefix(record);
            }
        });
        slots.iter().enumerate().for_each(|(row, &slot)| pool.set_row(slot, row));
    }
}
