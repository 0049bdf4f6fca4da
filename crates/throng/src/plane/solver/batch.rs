//! Eight contacts that share no body, with `P` points each.

use fearless_simd::{Simd, f32x8, prelude::*};
use throng_exec::{LANES, gather, scatter, transpose, untranspose};

use super::bodies::{Bodies, Motion};
use crate::{
    lanes::Lanes,
    math,
    plane::manifold::{Manifold, tangent},
    state::NONE,
    step::solids::Member,
    wide,
};

/// A [`Motion`] of each side of eight contacts.
pub(super) type Pairs<S> = [[f32x8<S>; 4]; 2];

/// The fields are in the order in which the passes over them stop reading.
#[derive(Clone, Copy, Default)]
#[repr(C, align(64))]
pub(super) struct Batch<const P: usize> {
    bodies: [[u32; LANES]; 2],
    normal: Lanes<[f32; 2]>,
    /// Of the first mass and inertia, then of the second.
    inverses: Lanes<[f32; 4]>,
    /// Those of [`Manifold::offsets`], for each side.
    offsets: [Lanes<[f32; P]>; 2],
    /// What an impulse along the normal meets.
    pub masses: Lanes<[f32; P]>,
    /// As of the last move.
    pub gaps: Lanes<[f32; P]>,
    /// Of this sub-step.
    pub impulses: Lanes<[f32; P]>,

    first_gaps: Lanes<[f32; P]>,
    depths: Lanes<[f32; 2]>,
    sliding_mass: Lanes<f32>,
    friction: Lanes<f32>,
    pub friction_impulse: Lanes<f32>,
    /// Along the normal, over all sub-steps.
    pub total_impulse: Lanes<f32>,

    pub restitution: Lanes<f32>,
    approach_speed: Lanes<f32>,
}

/// What became of a contact.
#[derive(Clone, Copy, Default)]
pub(super) struct Outcome {
    /// At each point and of friction in the last sub-step, and along the normal in all.
    pub impulses: [f32; 4],
    pub approach_speed: f32,
    pub gap: f32,
}

/// How impulses at a batch's points move its bodies. All of it stays the same through a step.
pub(super) struct Levers<S: Simd, const P: usize> {
    pub normal: [f32x8<S>; 2],
    pub inverse_masses: [f32x8<S>; 2],
    inverse_inertias: [f32x8<S>; 2],
    offsets: [[f32x8<S>; P]; 2],
}

impl<S: Simd, const P: usize> Levers<S, P> {
    /// How fast, or how far, a motion parts the shapes at a point.
    #[inline(always)]
    pub fn parting(&self, [a, b]: &Pairs<S>, point: usize) -> f32x8<S> {
        math::dot([b[0] - a[0], b[1] - a[1]], self.normal)
            + (a[2] * self.offsets[0][point] - b[2] * self.offsets[1][point])
    }

    /// How much a unit impulse at one point parts them at another.
    #[inline(always)]
    pub fn coupling(&self, from: usize, to: usize) -> f32x8<S> {
        let [a, b] = self.offsets;
        self.inverse_masses[0]
            + self.inverse_masses[1]
            + math::dot(self.inverse_inertias, [a[from] * a[to], b[from] * b[to]])
    }

    #[inline(always)]
    pub fn push(&self, pairs: &mut Pairs<S>, impulses: [f32x8<S>; P]) {
        let sum: f32x8<S> = if P == 2 { impulses[0] + impulses[P - 1] } else { impulses[0] };
        self.apply(
            pairs,
            math::scale(self.normal, sum),
            [-math::dot(self.offsets[0], impulses), -math::dot(self.offsets[1], impulses)],
        );
    }

    /// An impulse on the second body and its opposite on the first, given its moment about each.
    #[inline(always)]
    pub fn apply(&self, [a, b]: &mut Pairs<S>, impulse: [f32x8<S>; 2], moments: [f32x8<S>; 2]) {
        for axis in 0..2 {
            a[axis] -= impulse[axis] * self.inverse_masses[0];
            b[axis] += impulse[axis] * self.inverse_masses[1];
        }
        a[2] -= moments[0] * self.inverse_inertias[0];
        b[2] += moments[1] * self.inverse_inertias[1];
    }
}

impl<const P: usize> Batch<P> {
    #[inline(always)]
    pub fn gather<S: Simd>(&self, simd: S, all: &[Motion]) -> Pairs<S> {
        [gather(simd, all, &self.bodies[0]), gather(simd, all, &self.bodies[1])]
    }

    #[inline(always)]
    pub fn scatter<S: Simd>(&self, all: &mut [Motion], [a, b]: Pairs<S>) {
        scatter(all, &self.bodies[0], a);
        scatter(all, &self.bodies[1], b);
    }

    #[inline(always)]
    pub fn levers<S: Simd>(&self, simd: S) -> Levers<S, P> {
        let [mass_a, inertia_a, mass_b, inertia_b] = self.inverses.load(simd);
        Levers {
            normal: self.normal.load(simd),
            inverse_masses: [mass_a, mass_b],
            inverse_inertias: [inertia_a, inertia_b],
            offsets: [self.offsets[0].load(simd), self.offsets[1].load(simd)],
        }
    }

    /// The gaps, now that the bodies have travelled.
    #[inline(always)]
    pub fn measure<S: Simd>(&self, simd: S, levers: &Levers<S, P>, travels: &Pairs<S>) -> [f32x8<S>; P] {
        let mut gaps: [f32x8<S>; P] = self.first_gaps.load(simd);
        for point in 0..P {
            gaps[point] += levers.parting(travels, point);
        }
        gaps
    }

    /// Coulomb friction, given the impulse along the normal and that of friction so far. Returns the new
    /// one. Both points lie on one tangent, so one row serves them both.
    #[inline(always)]
    pub fn rub<S: Simd>(
        &self,
        levers: &Levers<S, P>,
        velocities: &mut Pairs<S>,
        load: f32x8<S>,
        before: f32x8<S>,
    ) -> f32x8<S> {
        let (simd, [a, b]) = (load.simd, *velocities);
        let (along, depths) = (tangent(levers.normal), self.depths.load(simd));
        let ([mass], [friction]) = (self.sliding_mass.load(simd), self.friction.load(simd));
        let sliding: f32x8<S> =
            math::dot([b[0] - a[0], b[1] - a[1]], along) + (b[2] * depths[1] - a[2] * depths[0]);
        let impulse: f32x8<S> =
            wide::least(wide::most(before - mass * sliding, -(friction * load)), friction * load);
        levers.apply(velocities, math::scale(along, impulse - before), math::scale(depths, impulse - before));
        impulse
    }

    /// Fills the batch with the members in `seats`. If `is_warm`, it starts from their last impulses.
    #[inline(always)]
    pub fn prepare<S: Simd>(
        &mut self,
        simd: S,
        seats: &[u32; LANES],
        (members, manifolds): (&[Member], &[Manifold]),
        bodies: &mut Bodies<'_>,
        is_warm: bool,
    ) {
        let blank: Manifold = Manifold::default();
        let mut blocks: [[&[f32]; LANES]; 4] = [[&[]; LANES]; 4];
        for lane in 0..LANES {
            let member: Option<&Member> = members.get(seats[lane] as usize);
            [self.bodies[0][lane], self.bodies[1][lane]] = member.map_or([0; 2], |member| member.bodies);
            let Manifold { plane, offsets, surface, impulses } =
                member.map_or(&blank, |member| &manifolds[member.contact as usize]);
            (blocks[0][lane], blocks[1][lane], blocks[2][lane], blocks[3][lane]) =
                (plane, offsets, surface, impulses);
        }
        let (plane, offsets) = (transpose(simd, blocks[0], 0), transpose(simd, blocks[1], 0));
        let [depth_a, depth_b, friction, restitution] = transpose(simd, blocks[2], 0);
        let [a, b]: Pairs<S> = self.gather(simd, bodies.inverses);
        self.normal.store([plane[0], plane[1]]);
        self.inverses.store([a[0], a[2], b[0], b[2]]);
        self.offsets[0].store(first::<S, P>(&offsets[..2]));
        self.offsets[1].store(first::<S, P>(&offsets[2..]));
        self.first_gaps.store(first::<S, P>(&plane[2..]));
        self.gaps = self.first_gaps;
        self.depths.store([depth_a, depth_b]);
        self.sliding_mass
            .store([wide::inverse(a[0] + b[0] + (a[2] * depth_a * depth_a + b[2] * depth_b * depth_b))]);
        self.friction.store([friction]);
        self.restitution.store([restitution]);

        let (levers, velocities): (Levers<S, P>, Pairs<S>) =
            (self.levers(simd), self.gather(simd, bodies.velocities));
        let (mut masses, mut approach) = ([friction; P], f32x8::splat(simd, 0.0));
        for point in 0..P {
            masses[point] = wide::inverse(levers.coupling(point, point));
            approach = wide::most(-levers.parting(&velocities, point), approach);
        }
        self.masses.store(masses);
        self.approach_speed.store([approach]);
        (self.impulses, self.friction_impulse, self.total_impulse) = Default::default();
        if is_warm {
            // The first sub-step adds back what is taken off here.
            let (impulses, mut unpushed) =
                (transpose(simd, blocks[3], 0), self.gather(simd, bodies.unpushed));
            let back: [f32x8<S>; 4] = math::scale(impulses, -1.0);
            levers.push(&mut unpushed, first::<S, P>(&back));
            levers.apply(
                &mut unpushed,
                math::scale(tangent(levers.normal), back[2]),
                math::scale([depth_a, depth_b], back[2]),
            );
            self.scatter(bodies.unpushed, unpushed);
            self.impulses.store(first::<S, P>(&impulses));
            self.friction_impulse.store([impulses[2]]);
        }
    }

    #[inline(always)]
    pub fn report<S: Simd>(&self, simd: S, seats: &[u32; LANES], outcomes: &mut [Outcome]) {
        let (points, gaps): ([f32x8<S>; P], [f32x8<S>; P]) = (self.impulses.load(simd), self.gaps.load(simd));
        let ([of_friction], [total]) = (self.friction_impulse.load(simd), self.total_impulse.load(simd));
        let second: f32x8<S> = if P == 2 { points[P - 1] } else { f32x8::splat(simd, 0.0) };
        let impulses: [[f32; 4]; LANES] = untranspose([points[0], second, of_friction, total]);
        let gaps: [f32; LANES] = wide::least(gaps[0], gaps[P - 1]).to_array();
        for lane in (0..LANES).take_while(|&lane| seats[lane] != NONE) {
            let approach_speed: f32 = self.approach_speed.get(lane);
            outcomes[seats[lane] as usize] =
                Outcome { impulses: impulses[lane], approach_speed, gap: gaps[lane] };
        }
    }
}

#[inline(always)]
fn first<S: Simd, const P: usize>(values: &[f32x8<S>]) -> [f32x8<S>; P] {
    *values.first_chunk().expect("a manifold has room for two points")
}
