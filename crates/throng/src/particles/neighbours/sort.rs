//! Sorting the particles by cell, so that neighbours in space are close together in memory.
//!
//! The sort allocates nothing. It keeps its permutation in [`Workspace::overlaps`], and uses
//! [`Workspace::displacements`] as scratch. The force pass overwrites both.

use std::array;

use fearless_simd::{f32x8, prelude::*};
use throng_exec::{LANES, Workers, gather, vectorized};

use crate::{
    base::StepContext,
    math::{WideVector, wide, wide_vector},
    particles::{
        Workspace,
        jobs::Partition,
        records::{self, WideParticle},
    },
    state::particles::{Particles, padded_len, resize_buffer},
};

impl<const N: usize> Workspace<N> {
    /// Sorts the particles by their cell in the grid, which must have been laid out. Afterwards the positions
    /// are in [`position_columns`], and the records are stale until [`Self::write_records`].
    pub(super) fn sort_by_cell(&mut self, context: StepContext, particles: &mut Particles<N>) {
        self.find_order(context, particles);
        self.permute_columns(context.workers, particles);
        self.gather_positions(context, Partition::new(particles.active_len));
    }

    /// Finds the permutation: for each new row, the old row.
    fn find_order(&mut self, StepContext { workers, simd, .. }: StepContext, particles: &Particles<N>) {
        let Self { grid, records, displacements: scratch, overlaps: order, .. } = self;
        let partition = Partition::new(particles.active_len);
        // The keys are integers, stored as the bits of floats.
        let keys = scratch.as_flattened_mut().as_flattened_mut();
        workers.each(partition.jobs().zip(partition.split_rows(keys)), |(job, keys)| {
            let records = records[job.start..].as_chunks().0;
            vectorized!(simd, simd => for block in job.blocks() {
                let positions = records::positions(simd, &records[block]);
                let cells = grid.keys(particles, &particles.contact_radii, job.first_row(block), positions);
                f32x8::from_bits(cells).store_array(&mut keys[block]);
            });
        });
        vectorized!(simd, simd => grid.sort(simd, |row| keys[row].to_bits(), &mut order[..partition.len]));
        order[partition.len..].fill(0);
    }

    /// Applies the permutation to every column that is in use, other than the positions.
    fn permute_columns(&mut self, workers: Workers, particles: &mut Particles<N>) {
        let Self { displacements: scratch, clearances, overlaps: order, .. } = self;
        let len = particles.active_len;
        let partition = Partition::new(len);
        let Particles {
            slots,
            velocities,
            shears,
            crowding,
            radii,
            contact_radii,
            masses,
            layers,
            masks,
            kinds,
            ..
        } = particles;
        for vectors in [velocities, shears].into_iter().filter(|vectors| !vectors.is_empty()) {
            permute_vectors(workers, partition, order, vectors, scratch);
            vectors[..len.div_ceil(LANES)].copy_from_slice(&scratch[..len.div_ceil(LANES)]);
        }

        let scratch = scratch.as_flattened_mut().as_flattened_mut();
        let integer_columns: [&mut [u32]; 4] = [slots, layers.rows_mut(), masks.rows_mut(), kinds.rows_mut()];
        for column in integer_columns.into_iter().filter(|rows| !rows.is_empty()) {
            permute(workers, partition, order, |row| f32::from_bits(column[row]), scratch);
            column.iter_mut().zip(&scratch[..len]).for_each(|(integer, float)| *integer = float.to_bits());
        }
        let float_columns: [&mut [f32]; 5] =
            [crowding, clearances, radii.rows_mut(), contact_radii.rows_mut(), masses.rows_mut()];
        for column in float_columns.into_iter().filter(|rows| !rows.is_empty()) {
            permute(workers, partition, order, |row| column[row], scratch);
            column[..len].copy_from_slice(&scratch[..len]);
        }
    }

    /// Copies the positions from the unsorted records into [`position_columns`], in sorted order.
    fn gather_positions(&mut self, StepContext { workers, simd, .. }: StepContext, partition: Partition) {
        let Self { records, displacements: scratch, overlaps: order, .. } = self;
        let floats = scratch.as_flattened_mut().as_flattened_mut();
        let mut columns = floats.chunks_mut(order.len()).map(|column| partition.split_rows(column));
        let mut columns: [_; N] = array::from_fn(|_| columns.next().expect("there is one an axis"));
        let jobs = partition
            .jobs()
            .map(|job| (job, columns.each_mut().map(|slices| slices.next().unwrap_or_default())));
        workers.each(jobs, |(job, columns)| {
            let order = order[job.start..].as_chunks::<LANES>().0;
            vectorized!(simd, simd => for block in job.blocks() {
                let record: [f32x8<_>; 8] = gather(simd, records, &order[block]);
                for axis in 0..N {
                    record[axis].store_array(&mut columns[axis][block]);
                }
            });
        });
    }

    /// Rewrites every record, from [`position_columns`] and the particles' state.
    pub(super) fn write_records(
        &mut self,
        StepContext { workers, simd, .. }: StepContext,
        particles: &Particles<N>,
    ) {
        let Self { records, extras, displacements, .. } = self;
        let partition = Partition::new(particles.active_len);
        let coordinates = position_columns(displacements, partition.len);
        let has_extras = particles.settings.friction > 0.0
            || particles.kinds.uniform().is_none()
            || N == 3 && particles.contact_radii.uniform().is_none();
        resize_buffer(extras, if has_extras { records.len() } else { 0 }, [0.0; 4]);
        if let Some(sentinel) = extras.last_mut() {
            *sentinel = [0.0; 4];
        }
        let Particles { masses, kinds, .. } = particles;
        let outputs = partition.split_rows(records).zip(partition.split_rows(extras));
        workers.each(partition.jobs().zip(outputs), |(job, (records, extras))| {
            vectorized!(simd, simd => for block in job.blocks() {
                let row = job.first_row(block);
                let one = f32x8::splat(simd, 1.0);
                let crowding = f32x8::from_slice(simd, &particles.crowding[row..row + LANES]);
                let (mass, kind) = (masses.load(simd, row), kinds.load(simd, row));
                let shear = particles.shears.get(row / LANES).unwrap_or(&[[0.0; LANES]; N]);
                let mut particle = WideParticle {
                    position: [one; N],
                    // A newly placed particle is marked by a crowding factor of zero, which counts as one.
                    split_inverse_mass: records::split_inverse_mass(wide::max(crowding, one), mass, kind),
                    contact_radius: particles.contact_radii.load(simd, row),
                    shear: wide_vector::load(simd, shear),
                };
                for axis in 0..N {
                    particle.position[axis] = f32x8::from_slice(simd, &coordinates[axis][row..row + LANES]);
                }
                particle.store(&mut records[block], extras.get_mut(block));
            });
        });
    }
}

/// The sorted positions of `count` particles, as one array for each axis. They occupy the memory of the
/// displacements from a sort until the next force pass.
pub(super) fn position_columns<const N: usize>(displacements: &[WideVector<N>], count: usize) -> [&[f32]; N] {
    let floats = displacements.as_flattened().as_flattened();
    let len = padded_len(count);
    array::from_fn(|axis| &floats[axis * len..][..len])
}

/// Sets `new[row] = old(order[row])` for every row.
fn permute(
    workers: Workers,
    partition: Partition,
    order: &[u32],
    old: impl Fn(usize) -> f32 + Sync,
    new: &mut [f32],
) {
    workers.each(partition.jobs().zip(partition.split_rows(new)), |(job, new)| {
        for (new, &row) in new.as_flattened_mut().iter_mut().zip(&order[job.start..job.end]) {
            *new = old(row as usize);
        }
    });
}

/// Does what [`permute`] does, for a column of vectors.
fn permute_vectors<const N: usize>(
    workers: Workers,
    partition: Partition,
    order: &[u32],
    old: &[WideVector<N>],
    new: &mut [WideVector<N>],
) {
    workers.each(partition.jobs().zip(partition.split_blocks(new)), |(job, new)| {
        let order = order[job.start..].as_chunks::<LANES>().0;
        for (new, rows) in new.iter_mut().zip(order) {
            for lane in 0..LANES {
                wide_vector::set(std::slice::from_mut(new), lane, wide_vector::get(old, rows[lane] as usize));
            }
        }
    });
}
