//! How the points of a contact share its load.

use fearless_simd::{Simd, f32x8, mask32x8, prelude::*};

use crate::{
    math::{
        self, Lanes, dot,
        wide::{self, masked, max_zero},
    },
    solver::Pass,
};

/// Four points are one too many to have a single answer. Even the rigid pass gives way by this share, which
/// picks the most even. Any more would be felt under a body a hundred times heavier.
const LEAST_GIVE: f32 = 1e-4;

/// The rounds in which a bounce's impulse is shared out.
const BOUNCE_ROUNDS: usize = 4;

/// The last two are those of [`Jacobians`](crate::step::solver::Jacobians).
pub(crate) trait BlockSolver<const P: usize>: Copy + Default + Send + Sync {
    /// Returns what an impulse at each point meets. `inverse_effective_mass` is the footing's, `hardness` the spring's, and the points that are active
    /// are solved at once.
    fn prepare<S: Simd>(
        &mut self,
        spots: [[f32x8<S>; P]; 2],
        inverse_effective_mass: &[[f32x8<S>; 3]; 3],
        is_active: [mask32x8<S>; P],
        hardness: f32x8<S>,
    ) -> [f32x8<S>; P];
    /// How far along each tangent the points are from the middle, unless one is there alone.
    fn spots<S: Simd>(&self, simd: S) -> Option<[[f32x8<S>; P]; 2]>;

    fn solve_block<S: Simd>(
        &self,
        pass: Pass,
        before: [f32x8<S>; P],
        alone: [f32x8<S>; P],
        responses: [f32x8<S>; P],
    ) -> [f32x8<S>; P];
    fn stopping<S: Simd>(&self, masses: [f32x8<S>; P], approaches: [f32x8<S>; P]) -> [f32x8<S>; P];
}

#[derive(Clone, Copy, Default)]
pub(crate) struct SinglePoint;

impl BlockSolver<1> for SinglePoint {
    #[inline(always)]
    fn prepare<S: Simd>(
        &mut self,
        _: [[f32x8<S>; 1]; 2],
        inverse_effective_mass: &[[f32x8<S>; 3]; 3],
        _: [mask32x8<S>; 1],
        _: f32x8<S>,
    ) -> [f32x8<S>; 1] {
        [wide::recip_or_zero(inverse_effective_mass[0][0])]
    }

    #[inline(always)]
    fn spots<S: Simd>(&self, _: S) -> Option<[[f32x8<S>; 1]; 2]> {
        None
    }

    #[inline(always)]
    fn solve_block<S: Simd>(
        &self,
        _: Pass,
        _: [f32x8<S>; 1],
        [alone]: [f32x8<S>; 1],
        _: [f32x8<S>; 1],
    ) -> [f32x8<S>; 1] {
        [max_zero(alone)]
    }

    #[inline(always)]
    fn stopping<S: Simd>(&self, masses: [f32x8<S>; 1], approaches: [f32x8<S>; 1]) -> [f32x8<S>; 1] {
        math::mul(masses, approaches)
    }
}

/// Up to four points.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub(crate) struct FourPoints {
    spots: [Lanes<[f32; 4]>; 2],
    /// How much a unit impulse at one parts them at another.
    couplings: Symmetric,
    /// For each [`Pass`], the [factors](Symmetric::factored) of that among the active points.
    factors: [Symmetric; 2],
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

    /// The `L D Lᵀ` of the rows and columns that are `kept`, with the inverse of `D`, once all but the
    /// diagonal are multiplied by `hardness`.
    #[inline(always)]
    fn factored<S: Simd>(&self, is_kept: [mask32x8<S>; 4], hardness: f32x8<S>) -> Self {
        // Row by row, `L D` up to the diagonal.
        let (mut factors, mut row, simd) = (Self::default(), [hardness; 4], hardness.simd);
        for i in 0..4 {
            for j in 0..=i {
                let entry: f32x8<S> = self.get(simd, i, j);
                row[j] = masked(is_kept[i] & is_kept[j], if i == j { entry } else { entry * hardness });
                for k in 0..j {
                    row[j] -= row[k] * factors.get(simd, j, k);
                }
                factors.set(
                    i,
                    j,
                    if i == j { wide::recip_or_zero(row[j]) } else { row[j] * factors.get(simd, j, j) },
                );
            }
        }
        factors
    }

    /// Of factors: what the matrix takes to `values`.
    #[inline(always)]
    fn solve<S: Simd>(&self, simd: S, mut values: [f32x8<S>; 4]) -> [f32x8<S>; 4] {
        for i in 0..4 {
            for j in 0..i {
                values[i] -= self.get(simd, i, j) * values[j];
            }
        }
        for i in (0..4).rev() {
            values[i] *= self.get(simd, i, i);
            for j in i + 1..4 {
                values[i] -= self.get(simd, j, i) * values[j];
            }
        }
        values
    }
}

impl FourPoints {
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

impl BlockSolver<4> for FourPoints {
    #[inline(always)]
    fn prepare<S: Simd>(
        &mut self,
        [us, vs]: [[f32x8<S>; 4]; 2],
        inverse_effective_mass: &[[f32x8<S>; 3]; 3],
        is_active: [mask32x8<S>; 4],
        hardness: f32x8<S>,
    ) -> [f32x8<S>; 4] {
        self.spots[0].store(us);
        self.spots[1].store(vs);
        let (mut masses, simd) = (us, hardness.simd);
        for i in 0..4 {
            let [middle, along_u, along_v] = math::add(
                inverse_effective_mass[0],
                math::add(
                    math::scale(inverse_effective_mass[1], us[i]),
                    math::scale(inverse_effective_mass[2], vs[i]),
                ),
            );
            for j in 0..=i {
                self.couplings.set(i, j, middle + (along_u * us[j] + along_v * vs[j]));
            }
            masses[i] = wide::recip_or_zero(self.couplings.get(simd, i, i));
        }
        self.factors[Pass::Spring as usize] = self.couplings.factored(is_active, hardness);
        self.factors[Pass::Rigid as usize] =
            self.couplings.factored(is_active, f32x8::splat(simd, 1.0 - LEAST_GIVE));
        masses
    }

    #[inline(always)]
    fn spots<S: Simd>(&self, simd: S) -> Option<[[f32x8<S>; 4]; 2]> {
        Some([self.spots[0].load(simd), self.spots[1].load(simd)])
    }

    /// The active points at once, unless one would pull. Then all step towards what each wants, as far as
    /// helps most, which favours none.
    #[inline(always)]
    fn solve_block<S: Simd>(
        &self,
        pass: Pass,
        before: [f32x8<S>; 4],
        mut alone: [f32x8<S>; 4],
        responses: [f32x8<S>; 4],
    ) -> [f32x8<S>; 4] {
        let (mut wanted, simd): ([f32x8<S>; 4], S) = (math::sub(alone, before), before[0].simd);
        for point in 0..4 {
            wanted[point] *= self.couplings.get(simd, point, point);
        }
        let mut changes: [f32x8<S>; 4] = self.factors[pass as usize].solve(simd, wanted);
        let mut pushes: mask32x8<S> = wide::min_of(math::add(before, changes)).simd_ge(0.0);
        if matches!(pass, Pass::Rigid) && pushes.any_false() {
            // Points that act as one turn a hair between their gaps into a pull. The spring's factors forgive more.
            changes = wide::select(pushes, changes, self.factors[Pass::Spring as usize].solve(simd, wanted));
            pushes = wide::min_of(math::add(before, changes)).simd_ge(0.0);
        }
        changes = wide::select(pushes, changes, [f32x8::splat(simd, 0.0); 4]);

        let impulses: [f32x8<S>; 4] = math::add(before, changes);
        let (mut steps, mut weights, mut met) = (wanted, wanted, wanted);
        for point in 0..4 {
            alone[point] -= responses[point] * self.relief(&changes, point);
            steps[point] = max_zero(alone[point]) - impulses[point];
        }
        for point in 0..4 {
            weights[point] = steps[point] * self.couplings.get(simd, point, point);
            met[point] = steps[point] + responses[point] * self.relief(&steps, point);
        }
        let share: f32x8<S> = dot(weights, math::sub(alone, impulses)) / dot(weights, met);
        let mut impulses: [f32x8<S>; 4] =
            math::add(impulses, math::scale(steps, wide::min(share.abs(), f32x8::splat(simd, 1.0))));
        for point in 0..4 {
            // One that would rather pull lets go, or short steps would leave it a trace for ever.
            impulses[point] = masked(impulses[point].simd_gt(alone[point] * -0.25), impulses[point]);
        }
        impulses
    }

    #[inline(always)]
    fn stopping<S: Simd>(&self, mut masses: [f32x8<S>; 4], approaches: [f32x8<S>; 4]) -> [f32x8<S>; 4] {
        let simd: S = masses[0].simd;
        let (mut impulses, mut alone, mut normal_velocities) = ([f32x8::splat(simd, 0.0); 4], masses, masses);
        for _ in 0..BOUNCE_ROUNDS {
            for point in 0..4 {
                masses[point] = masked(approaches[point].simd_gt(0.0), masses[point]);
                alone[point] = masses[point] * (approaches[point] - self.relief(&impulses, point));
            }
            impulses = self.solve_block(Pass::Rigid, impulses, alone, masses);
            for point in 0..4 {
                impulses[point] = masked(approaches[point].simd_gt(0.0), impulses[point]);
            }
        }
        // Whatever is left unsettled, this much of them keeps energy exactly.
        for point in 0..4 {
            normal_velocities[point] =
                self.relief(&impulses, point) + self.couplings.get(simd, point, point) * impulses[point];
        }
        math::scale(
            impulses,
            dot(impulses, approaches) * wide::recip_or_zero(dot(impulses, normal_velocities)),
        )
    }
}
