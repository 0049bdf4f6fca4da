//! What a step needs for each particle, besides its state.

use std::mem;

use throng_exec::{LANES, Workers};

use super::{
    jobs::Cut,
    neighbours::Neighbours,
    records::{self, Extra, Record, nobody},
};
use crate::{
    math::{WideVector, wide_vector},
    state::particles::{Grid, Particles, fit, padded},
};

#[derive(Default)]
pub(super) struct Workspace<const N: usize> {
    pub records: Vec<Record>,
    pub extras: Vec<Extra>,
    /// How far each is about to go in the sub-step. Empty between steps.
    pub ways: Vec<WideVector<N>>,
    /// The bits of the hardest shove on each in the sub-step. A sort borrows them for its order.
    pub squeezes: Vec<u32>,
    /// How far each can go without touching a collider.
    pub clearances: Vec<f32>,
    pub grid: Grid<N>,
    pub neighbours: Neighbours,
    /// The rows that lie exactly on another.
    pub twins: Vec<u32>,
}

impl<const N: usize> Workspace<N> {
    /// Takes in the positions, as a step starts.
    pub fn load(&mut self, workers: Workers, particles: &mut Particles<N>) {
        let (cut, rows): (Cut, usize) = (Cut::new(particles.len()), padded(particles.len()));
        fit(&mut self.records, rows, nobody::<N>());
        self.records[rows - 1] = nobody::<N>();
        fit(&mut self.squeezes, rows, 0);
        self.clearances.clear();
        fit(&mut self.clearances, rows, 0.0);
        workers.each(cut.jobs().zip(cut.rows(&mut self.records)), |(job, records)| {
            let positions: &[[f32; N]] = &particles.positions()[job.first..job.end];
            for (record, position) in records.as_flattened_mut().iter_mut().zip(positions) {
                record[..N].copy_from_slice(position);
            }
        });
        mem::swap(&mut self.ways, &mut particles.places);
    }

    /// Gives them back as it ends, and tells each handle its row.
    pub fn store(&mut self, workers: Workers, Particles { pool, slots, places, .. }: &mut Particles<N>) {
        mem::swap(&mut self.ways, places);
        let (cut, positions): (Cut, &mut [[f32; N]]) =
            (Cut::new(slots.len()), wide_vector::as_vectors(places));
        workers.each(cut.jobs().zip(positions.chunks_mut(cut.packs_per_job * LANES)), |(job, positions)| {
            for (position, record) in positions.iter_mut().zip(&self.records[job.first..]) {
                *position = records::first(record);
            }
        });
        slots.iter().enumerate().for_each(|(row, &slot)| pool.set_row(slot, row));
    }
}
