//! What a particle shows its neighbours, in records of 16 bytes that they gather at random.

use fearless_simd::{Simd, f32x8};
use throng_exec::{LANES, transpose, untranspose};

/// The position, the give, and in 2D the size.
pub(super) type Record = [f32; 4];

/// The shear, and in 3D the size. There are none unless friction or mixed sizes in 3D call for them.
pub(super) type Extra = [f32; 4];

/// The last record, which pads the lists of neighbours. It is too far off to touch anything, and near enough that
/// the way to it is finite.
pub(super) const fn nobody<const N: usize>() -> Record {
    if N == 2 { [1e18, 1e18, 1.0, 0.0] } else { [1e18, 1e18, 1e18, 1.0] }
}

/// Eight particles, as others see them.
#[derive(Clone, Copy)]
pub(super) struct Looks<S: Simd, const N: usize> {
    pub position: [f32x8<S>; N],
    /// Its crowding over its mass. A contact's impulse is its overlap over the sum of the two gives.
    pub give: f32x8<S>,
    pub size: f32x8<S>,
    pub shear: [f32x8<S>; N],
}

impl<S: Simd, const N: usize> Looks<S, N> {
    /// Without extras there is no shear, and in 3D all are of one `size`.
    #[inline(always)]
    pub fn of(records: [&Record; LANES], extras: Option<[&Extra; LANES]>, size: f32x8<S>) -> Self {
        let record: [f32x8<S>; 4] = lanes(size.simd, records);
        let extra: [f32x8<S>; 4] =
            if let Some(extras) = extras { lanes(size.simd, extras) } else { [size; 4] };
        let size: f32x8<S> = if N == 2 { record[3] } else { extra[3] };
        Self { position: first(&record), give: record[N], size, shear: first(&extra) }
    }

    #[inline(always)]
    pub fn publish(&self, records: &mut [Record; LANES], extras: Option<&mut [Extra; LANES]>) {
        let (mut record, mut extra): ([f32x8<S>; 4], [f32x8<S>; 4]) = ([self.size; 4], [self.size; 4]);
        record[..N].copy_from_slice(&self.position);
        record[N] = self.give;
        *records = untranspose(record);
        if let Some(extras) = extras {
            extra[..N].copy_from_slice(&self.shear);
            *extras = untranspose(extra);
        }
    }
}

/// The positions in the records of a pack.
#[inline(always)]
pub(super) fn positions<S: Simd, const N: usize>(simd: S, records: &[Record; LANES]) -> [f32x8<S>; N] {
    first(&lanes(simd, records.each_ref()))
}

#[inline(always)]
pub(super) fn lanes<S: Simd>(simd: S, records: [&Record; LANES]) -> [f32x8<S>; 4] {
    let mut each: [&[f32]; LANES] = [&[]; LANES];
    for lane in 0..LANES {
        each[lane] = records[lane].as_slice();
    }
    transpose(simd, each, 0)
}

#[inline(always)]
pub(super) fn first<T: Copy, const N: usize>(all: &[T]) -> [T; N] {
    let mut some: [T; N] = [all[0]; N];
    some.copy_from_slice(&all[..N]);
    some
}
