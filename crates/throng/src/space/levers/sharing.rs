//! How the points of a contact share its load.

use fearless_simd::{Simd, f32x8, mask32x8, prelude::*};

use crate::{
    lanes::Lanes,
    math::{self, dot},
    wide::{self, only, positive},
};

/// The rounds in which a bounce's impulse is shared out.
const BOUNCE_ROUNDS: usize = 4;

/// The last two are those of [`Levers`](crate::step::solver::Levers).
pub(crate) trait Sharing<const P: usize>: Copy + Default + Send + Sync {
    /// Returns what an impulse at each point meets. `give` is the footing's, and the points that are `level`
    /// with the deepest are solved at once.
    fn prepare<S: Simd>(
        &mut self,
        spots: [[f32x8<S>; P]; 2],
        give: &[[f32x8<S>; 3]; 3],
        is_level: [mask32x8<S>; P],
        softness: f32,
    ) -> [f32x8<S>; P];
    /// How far along each tangent the points are from the middle, unless one is there alone.
    fn spots<S: Simd>(&self, simd: S) -> Option<[[f32x8<S>; P]; 2]>;

    fn agree<S: Simd>(
        &self,
        before: [f32x8<S>; P],
        alone: [f32x8<S>; P],
        responses: [f32x8<S>; P],
    ) -> [f32x8<S>; P];
    fn stopping<S: Simd>(&self, masses: [f32x8<S>; P], approaches: [f32x8<S>; P]) -> [f32x8<S>; P];
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Alone;

impl Sharing<1> for Alone {
    #[inline(always)]
    fn prepare<S: Simd>(
        &mut self,
        _: [[f32x8<S>; 1]; 2],
        give: &[[f32x8<S>; 3]; 3],
        _: [mask32x8<S>; 1],
        _: f32,
    ) -> [f32x8<S>; 1] {
        [wide::inverse(give[0][0])]
    }

    #[inline(always)]
    fn spots<S: Simd>(&self, _: S) -> Option<[[f32x8<S>; 1]; 2]> {
        None
    }

    #[inline(always)]
    fn agree<S: Simd>(&self, _: [f32x8<S>; 1], [alone]: [f32x8<S>; 1], _: [f32x8<S>; 1]) -> [f32x8<S>; 1] {
        [positive(alone)]
    }

    #[inline(always)]
    fn stopping<S: Simd>(&self, masses: [f32x8<S>; 1], approaches: [f32x8<S>; 1]) -> [f32x8<S>; 1] {
        math::mul(masses, approaches)
    }
}

/// Up to four points.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub(crate) struct Shared {
    spots: [Lanes<[f32; 4]>; 2],
    /// How much a unit impulse at one parts them at another.
    couplings: Symmetric,
    /// The `L D Lᵀ` of that among the level points, with the inverse of `D`. Four points are one too many to
    /// have a single answer, and the spring's softness picks the most even.
    factors: Symmetric,
}

#[derive(Clone, Copy, Default)]
struct Symmetric([Lanes<f32>; 10]);

impl Symmetric {
    #[inline(always)]
    fn place(i: usize, j: usize) -> usize {
        i.max(j) * (i.max(j) + 1) / 2 + i.min(j)
    }

    #[inline(always)]
    fn get<S: Simd>(&self, simd: S, i: usize, j: usize) -> f32x8<S> {
        self.0[Self::place(i, j)].load::<S, 1>(simd)[0]
    }

    #[inline(always)]
    fn set<S: Simd>(&mut self, i: usize, j: usize, value: f32x8<S>) {
        self.0[Self::place(i, j)].store([value]);
    }
}

impl Shared {
    /// The changes that give all the level points what they want.
    #[inline(always)]
    fn at_once<S: Simd>(&self, simd: S, mut wanted: [f32x8<S>; 4]) -> [f32x8<S>; 4] {
        for i in 0..4 {
            wanted[i] *= self.couplings.get(simd, i, i);
            for j in 0..i {
                wanted[i] -= self.factors.get(simd, i, j) * wanted[j];
            }
        }
        for i in (0..4).rev() {
            wanted[i] *= self.factors.get(simd, i, i);
            for j in i + 1..4 {
                wanted[i] -= self.factors.get(simd, j, i) * wanted[j];
            }
        }
        wanted
    }

    /// How much impulses at the other points part them at one.
    #[inline(always)]
    fn relief<S: Simd>(&self, impulses: &[f32x8<S>; 4], point: usize) -> f32x8<S> {
        let (simd, [a, b, c]) = (impulses[0].simd, [(point + 1) % 4, (point + 2) % 4, (point + 3) % 4]);
        let couplings = [
            self.couplings.get(simd, point, a),
            self.couplings.get(simd, point, b),
            self.couplings.get(simd, point, c),
        ];
        dot(couplings, [impulses[a], impulses[b], impulses[c]])
    }
}

impl Sharing<4> for Shared {
    #[inline(always)]
    fn prepare<S: Simd>(
        &mut self,
        [us, vs]: [[f32x8<S>; 4]; 2],
        give: &[[f32x8<S>; 3]; 3],
        is_level: [mask32x8<S>; 4],
        softness: f32,
    ) -> [f32x8<S>; 4] {
        self.spots[0].store(us);
        self.spots[1].store(vs);
        // Row by row, `L D` up to the diagonal.
        let (mut masses, mut rows, simd) = (us, [us; 4], us[0].simd);
        for i in 0..4 {
            let [middle, along_u, along_v] =
                math::add(give[0], math::add(math::scale(give[1], us[i]), math::scale(give[2], vs[i])));
            for j in 0..=i {
                let coupling: f32x8<S> = middle + (along_u * us[j] + along_v * vs[j]);
                self.couplings.set(i, j, coupling);
                rows[i][j] = only(
                    is_level[i] & is_level[j],
                    if i == j { coupling * (1.0 + softness) } else { coupling },
                );
                for k in 0..j {
                    rows[i][j] -= rows[i][k] * self.factors.get(simd, j, k);
                }
                let factor = if i == j {
                    wide::inverse(rows[i][i])
                } else {
                    rows[i][j] * self.factors.get(simd, j, j)
                };
                self.factors.set(i, j, factor);
            }
            masses[i] = wide::inverse(self.couplings.get(simd, i, i));
        }
        masses
    }

    #[inline(always)]
    fn spots<S: Simd>(&self, simd: S) -> Option<[[f32x8<S>; 4]; 2]> {
        Some([self.spots[0].load(simd), self.spots[1].load(simd)])
    }

    /// The level points at once, unless one would pull, and then every point in turn.
    #[inline(always)]
    fn agree<S: Simd>(
        &self,
        before: [f32x8<S>; 4],
        mut alone: [f32x8<S>; 4],
        responses: [f32x8<S>; 4],
    ) -> [f32x8<S>; 4] {
        let mut changes: [f32x8<S>; 4] = self.at_once(before[0].simd, math::sub(alone, before));
        let pushes: mask32x8<S> = wide::least_of(math::add(before, changes)).simd_ge(0.0);
        for point in 0..4 {
            changes[point] = only(pushes, changes[point]);
        }
        for point in 0..4 {
            alone[point] = positive(alone[point] - responses[point] * self.relief(&changes, point));
            changes[point] = alone[point] - before[point];
        }
        alone
    }

    #[inline(always)]
    fn stopping<S: Simd>(&self, mut masses: [f32x8<S>; 4], approaches: [f32x8<S>; 4]) -> [f32x8<S>; 4] {
        let simd: S = masses[0].simd;
        let (mut impulses, mut alone, mut partings) = ([f32x8::splat(simd, 0.0); 4], masses, masses);
        for _ in 0..BOUNCE_ROUNDS {
            for point in 0..4 {
                masses[point] = only(approaches[point].simd_gt(0.0), masses[point]);
                alone[point] = masses[point] * (approaches[point] - self.relief(&impulses, point));
            }
            impulses = self.agree(impulses, alone, masses);
        }
        // Whatever is left unsettled, this much of them keeps energy exactly.
        for point in 0..4 {
            partings[point] =
                self.relief(&impulses, point) + self.couplings.get(simd, point, point) * impulses[point];
        }
        math::scale(impulses, dot(impulses, approaches) * wide::inverse(dot(impulses, partings)))
    }
}
