//! The data that a contact reads of a particle, packed into records of 16 bytes. Neighbours are read in no
//! regular order, so the kernel loads a whole record for each lane and transposes the eight records.

use fearless_simd::{Simd, f32x8, mask32x8, prelude::*, u32x8};
use throng_exec::{LANES, transpose, untranspose};

/// `[x, y, w, r]` in 2D and `[x, y, z, w]` in 3D, where `w` is the split inverse mass and `r` is the contact
/// radius. For water, `w` has a minus sign.
pub(super) type Record = [f32; 4];

/// The shear displacement, followed in 3D by the contact radius.
pub(super) type ExtraRecord = [f32; 4];

/// The velocity of a particle of water, and last its pressure.
pub(super) type WaterRecord = [f32; 4];

/// The records of all particles, as the kernels that sum over neighbours read them.
#[derive(Clone, Copy)]
pub(super) struct Neighbourhood<'a> {
    pub records: &'a [Record],
    pub extras: &'a [ExtraRecord],
    /// The contact radius, if all particles have the same.
    pub uniform_radius: Option<f32>,
}

impl<'a> Neighbourhood<'a> {
    /// The block from the row `first`.
    #[inline(always)]
    pub fn own<S: Simd, const N: usize>(
        &self,
        simd: S,
        first: usize,
        has_extras: bool,
    ) -> WideParticle<S, N> {
        let block_of =
            |all: &'a [Record]| all[first..].first_chunk::<LANES>().expect("the rows are padded").each_ref();
        let extras = if has_extras { Some(block_of(self.extras)) } else { None };
        WideParticle::load(
            block_of(self.records),
            extras,
            f32x8::splat(simd, self.uniform_radius.unwrap_or(0.0)),
        )
    }

    /// Where there are no extra records, the main ones stand in for them and are ignored.
    #[inline(always)]
    pub fn extras_or_records(&self, has_extras: bool) -> &'a [Record] {
        if has_extras { self.extras } else { self.records }
    }
}

/// The dummy particle that pads the neighbour lists. It is too far away to touch anything, yet near enough
/// for the square of its distance to be finite.
pub(super) const fn sentinel<const N: usize>() -> Record {
    if N == 2 { [1e18, 1e18, 1.0, 0.0] } else { [1e18, 1e18, 1e18, 1.0] }
}

/// The records of eight particles, unpacked with one particle in each lane.
#[derive(Clone, Copy)]
pub(super) struct WideParticle<S: Simd, const N: usize> {
    pub position: [f32x8<S>; N],
    /// `w = c / m`: the crowding factor over the mass. A contact's stiffness is proportional to
    /// `1 / (wᵢ + wⱼ)`.
    pub split_inverse_mass: f32x8<S>,
    pub contact_radius: f32x8<S>,
    pub shear: [f32x8<S>; N],
}

impl<S: Simd, const N: usize> WideParticle<S, N> {
    /// Without `extras`, the shear is meaningless, and in 3D every particle gets `uniform_radius`.
    #[inline(always)]
    pub fn load(
        records: [&Record; LANES],
        extras: Option<[&ExtraRecord; LANES]>,
        uniform_radius: f32x8<S>,
    ) -> Self {
        let simd = uniform_radius.simd;
        let record = transposed(simd, records);
        let extra = if let Some(extras) = extras { transposed(simd, extras) } else { [uniform_radius; 4] };
        Self {
            position: prefix(&record),
            split_inverse_mass: record[N],
            contact_radius: if N == 2 { record[3] } else { extra[3] },
            shear: prefix(&extra),
        }
    }

    #[inline(always)]
    pub fn is_water(&self) -> mask32x8<S> {
        self.split_inverse_mass.simd_lt(0.0)
    }

    #[inline(always)]
    pub fn store(&self, records: &mut [Record; LANES], extras: Option<&mut [ExtraRecord; LANES]>) {
        let mut record = [self.contact_radius; 4];
        record[..N].copy_from_slice(&self.position);
        record[N] = self.split_inverse_mass;
        *records = untranspose(record);
        if let Some(extras) = extras {
            let mut extra = [self.contact_radius; 4];
            extra[..N].copy_from_slice(&self.shear);
            *extras = untranspose(extra);
        }
    }
}

/// `w` as the records hold it.
#[inline(always)]
pub(super) fn split_inverse_mass<S: Simd>(crowding: f32x8<S>, mass: f32x8<S>, kind: u32x8<S>) -> f32x8<S> {
    f32x8::from_bits((crowding / mass).to_bits() | kind)
}

/// The positions in the records of a block.
#[inline(always)]
pub(super) fn positions<S: Simd, const N: usize>(simd: S, records: &[Record; LANES]) -> [f32x8<S>; N] {
    prefix(&transposed(simd, records.each_ref()))
}

/// Turns eight records of four floats into four vectors of eight lanes.
#[inline(always)]
pub(super) fn transposed<S: Simd>(simd: S, records: [&Record; LANES]) -> [f32x8<S>; 4] {
    let mut slices: [&[f32]; LANES] = [&[]; LANES];
    for lane in 0..LANES {
        slices[lane] = records[lane].as_slice();
    }
    transpose(simd, slices, 0)
}

/// The first `N` items.
#[inline(always)]
pub(super) fn prefix<T: Copy, const N: usize>(items: &[T]) -> [T; N] {
    let mut prefix = [items[0]; N];
    prefix.copy_from_slice(&items[..N]);
    prefix
}
