//! Putting the particles in order of cell, so that neighbours in space are near in memory.

use std::mem;

use fearless_simd::{f32x8, prelude::*, u32x8};
use throng_exec::{LANES, Workers, gather, vectorized};

use super::{
    Workspace,
    jobs::Cut,
    records::{self, Looks},
};
use crate::{
    base::StepContext,
    math::{WideVector, wide, wide_vector},
    state::particles::Particles,
};

impl<const N: usize> Workspace<N> {
    /// Sorts by the grid as it has been laid out. The ways are its spare memory, and it leaves the positions there,
    /// as [`Workspace::columns`], and not yet in the records.
    pub fn sort(&mut self, StepContext { workers, simd, .. }: StepContext, particles: &mut Particles<N>) {
        let Self { grid, records, ways, clearances, squeezes: order, .. } = self;
        let cut = Cut::new(particles.len());
        let keys: &mut [f32] = ways.as_flattened_mut().as_flattened_mut();
        workers.each(cut.jobs().zip(cut.rows(keys)), |(job, keys)| {
            let records: &[_] = records[job.first..].as_chunks().0;
            vectorized!(simd, simd => for block in job.blocks() {
                let points: [f32x8<_>; N] = records::positions(simd, &records[block]);
                let cells: u32x8<_> = grid.keys(particles, &particles.sizes, job.row(block), points);
                f32x8::from_bits(cells).store_array(&mut keys[block]);
            });
        });
        vectorized!(simd, simd => grid.sort(simd, |row| keys[row].to_bits(), &mut order[..cut.len]));
        order[cut.len..].fill(0);

        let Particles { slots, velocities, shears, crowding, radii, sizes, masses, layers, masks, .. } =
            particles;
        for vectors in [velocities, shears].into_iter().filter(|vectors| !vectors.is_empty()) {
            reorder_vectors(workers, cut, order, vectors, ways);
            mem::swap(vectors, ways);
        }
        let floats: &mut [f32] = ways.as_flattened_mut().as_flattened_mut();
        for column in [slots, layers.rows_mut(), masks.rows_mut()].into_iter().filter(|rows| !rows.is_empty())
        {
            reorder(workers, cut, order, |row| f32::from_bits(column[row]), floats);
            column.iter_mut().zip(&floats[..cut.len]).for_each(|(word, float)| *word = float.to_bits());
        }
        let columns: [&mut [f32]; 5] =
            [crowding, clearances, radii.rows_mut(), sizes.rows_mut(), masses.rows_mut()];
        for column in columns.into_iter().filter(|rows| !rows.is_empty()) {
            reorder(workers, cut, order, |row| column[row], floats);
            column[..cut.len].copy_from_slice(&floats[..cut.len]);
        }

        let mut columns = floats.chunks_mut(order.len()).map(|column| cut.rows(column));
        let mut columns: [_; N] = std::array::from_fn(|_| columns.next().expect("there is one an axis"));
        let jobs =
            cut.jobs().map(|job| (job, columns.each_mut().map(|shares| shares.next().unwrap_or_default())));
        workers.each(jobs, |(job, columns)| {
            let order: &[[u32; LANES]] = order[job.first..].as_chunks().0;
            vectorized!(simd, simd => for block in job.blocks() {
                let record: [f32x8<_>; 8] = gather(simd, records, &order[block]);
                for axis in 0..N {
                    record[axis].store_array(&mut columns[axis][block]);
                }
            });
        });
    }

    /// Writes all the records anew, from [`Workspace::columns`].
    pub fn publish(&mut self, StepContext { workers, simd, .. }: StepContext, particles: &Particles<N>) {
        let Self { records, extras, ways, .. } = self;
        let (cut, columns): (Cut, [&[f32]; N]) = (Cut::new(particles.len()), Self::columns(ways));
        let has_extras: bool = particles.friction > 0.0 || N == 3 && particles.sizes.common().is_none();
        crate::state::particles::fit(extras, if has_extras { records.len() } else { 0 }, [0.0; 4]);
        extras.last_mut().into_iter().for_each(|nobody| *nobody = [0.0; 4]);
        workers.each(cut.jobs().zip(cut.rows(records).zip(cut.rows(extras))), |(job, (records, extras))| {
            vectorized!(simd, simd => for block in job.blocks() {
                let (row, one): (usize, f32x8<_>) = (job.row(block), f32x8::splat(simd, 1.0));
                let crowding: f32x8<_> = f32x8::from_slice(simd, &particles.crowding[row..row + LANES]);
                let mut looks: Looks<_, N> = Looks {
                    position: [one; N],
                    give: wide::max(crowding, one) / particles.masses.load(simd, row),
                    size: particles.sizes.load(simd, row),
                    shear: wide_vector::load(simd, particles.shears.get(row / LANES).unwrap_or(&[[0.0; LANES]; N])),
                };
                for axis in 0..N {
                    looks.position[axis] = f32x8::from_slice(simd, &columns[axis][row..row + LANES]);
                }
                looks.publish(&mut records[block], extras.get_mut(block));
            });
        });
    }

    /// The positions, a column an axis. From a sort until the next push, they borrow the memory of the ways.
    pub fn columns(ways: &[WideVector<N>]) -> [&[f32]; N] {
        let (floats, len): (&[f32], usize) = (ways.as_flattened().as_flattened(), ways.len() * LANES);
        std::array::from_fn(|axis| &floats[axis * len..][..len])
    }
}

fn reorder(workers: Workers, cut: Cut, order: &[u32], old: impl Fn(usize) -> f32 + Sync, new: &mut [f32]) {
    workers.each(cut.jobs().zip(cut.rows(new)), |(job, new)| {
        for (new, &row) in new.as_flattened_mut().iter_mut().zip(&order[job.first..job.end]) {
            *new = old(row as usize);
        }
    });
}

fn reorder_vectors<const N: usize>(
    workers: Workers,
    cut: Cut,
    order: &[u32],
    old: &[WideVector<N>],
    new: &mut [WideVector<N>],
) {
    workers.each(cut.jobs().zip(cut.blocks(new)), |(job, new)| {
        let order: &[[u32; LANES]] = order[job.first..].as_chunks().0;
        for (new, rows) in new.iter_mut().zip(order) {
            for lane in 0..LANES {
                wide_vector::set(std::slice::from_mut(new), lane, wide_vector::get(old, rows[lane] as usize));
            }
        }
    });
}
