//! Particles against colliders. Each particle knows how far it can go before it may touch one, its
//! *clearance*, and until that is used up it costs one subtraction.

mod confine;
mod survey;
mod touches;
mod wall;

use std::{array, ops::ControlFlow};

use fearless_simd::{Simd, f32x8, mask32x8, prelude::*};
use throng_exec::LANES;
use throng_pairs::Aabb;

use self::wall::{Flight, Kind, Wall};
pub(super) use self::{
    survey::{Survey, WorkerScratch},
    wall::{Stance, Traits},
};
use super::{
    Plan,
    bodies::{Moment, Paths},
    extent::grown,
    jobs::Job,
    records::{self, Record},
};
use crate::{
    geometry::SeparatingPlane,
    math::{self, WideVector, wide, wide_vector},
    narrow::ManifoldKernels,
    state::{Bodies, Colliders, Material, Purpose, Roles, SolverSet},
};

/// A particle that is inside a wall leaves by this share of its radius in a sub-step, and gains no speed.
const ESCAPE: f32 = 0.25;

/// All the solids, during one sub-step.
pub(super) struct Walls<'a, const N: usize, D: ManifoldKernels<N>> {
    pub bodies: &'a Bodies<N, D>,
    pub colliders: &'a Colliders<N, D>,
    pub paths: &'a Paths<N, D>,
    pub particles: Traits<'a>,
    pub plan: Plan,
}

/// One job's particles.
pub(super) struct Flights<'a, const N: usize> {
    pub job: Job,
    pub records: &'a [[Record; LANES]],
    pub squeezes: &'a [[u32; LANES]],
    pub ways: &'a mut [WideVector<N>],
    pub velocities: &'a mut [WideVector<N>],
    pub clearances: &'a mut [[f32; LANES]],
}

/// A [`Flight`] against one wall, in the world's axes.
struct Encounter<S: Simd, const N: usize> {
    barrier: SeparatingPlane<S, N>,
    /// As seen from the wall.
    way: [f32x8<S>; N],
    wall_velocity: [f32x8<S>; N],
}

impl<const N: usize, D: ManifoldKernels<N>> Walls<'_, N, D> {
    /// Adds the walls that may reach into `region`, unless that makes more than `limit`. Returns whether it did.
    fn collect(&self, region: Aabb<N>, limit: usize, walls: &mut Vec<Wall<N>>) -> bool {
        let (colliders, leeway, mut is_complete) = (self.colliders, self.paths.sleepers_leeway, true);
        let mut add = |row: usize, bounds: Aabb<N>| -> ControlFlow<()> {
            if colliders.pair_filters[row].filter.meets(self.paths.particles, Purpose::Contacts) {
                is_complete &= walls.len() < limit;
                walls.extend(is_complete.then(|| self.wall(row, bounds)));
            }
            if is_complete { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        };
        self.paths.reaching(region, &mut add);
        let search = colliders.tree.overlapping(&grown(region, leeway), |slot| {
            let row: usize = colliders.pool.row(slot);
            let is_asleep: bool = colliders.sets.of(row) == SolverSet::Sleeping;
            add(row, grown(colliders.boxes[row], if is_asleep { leeway } else { 0.0 }))
        });
        search.expect("a grown box is valid");
        is_complete
    }

    fn wall(&self, row: usize, bounds: Aabb<N>) -> Wall<N> {
        let (colliders, filter) = (self.colliders, self.colliders.pair_filters[row].filter);
        let kind: Kind = match colliders.sets.of(row) {
            _ if filter.roles.has(Roles::DYNAMIC) => Kind::Dynamic,
            SolverSet::Moving => Kind::Kinematic,
            _ => Kind::Still,
        };
        let stance = Stance::of(self.bodies.pose(colliders.owners[row]).then(colliders.shapes[row].offset));
        let own: Material = colliders.materials.get(colliders.proxies[row].slot());
        let material = Material { friction: (own.friction * self.particles.friction).sqrt(), ..own };
        let is_mixed: bool = self.particles.layers.common().zip(self.particles.masks.common()).is_none();
        Wall { kind, row: row as u32, bounds, stance, filter: is_mixed.then_some(filter), material }
    }

    fn body_row(&self, wall: &Wall<N>) -> usize {
        self.bodies.pool.row(self.colliders.owners[wall.row as usize])
    }

    /// In the wall's own frame it stands still, and a path through the sub-step is taken to be straight.
    #[inline(always)]
    fn encounter<S: Simd>(
        &self,
        wall: &Wall<N>,
        flight: &Flight<S, N>,
        lanes: mask32x8<S>,
    ) -> Encounter<S, N> {
        let (part, simd) = (&self.colliders.shapes[wall.row as usize], flight.radius.simd);
        let (mut stance, mut wall_velocity) = (&wall.stance, wide::splat(simd, [0.0; N]));
        let (start, way, after): ([f32x8<S>; N], [f32x8<S>; N], Stance<N>);
        if wall.kind == Kind::Still {
            (start, way) = (stance.local_point(flight.from), stance.local(flight.way));
        } else {
            let Moment { poses, center, velocity, angular_velocity } =
                self.paths.moment(self.bodies, self.body_row(wall));
            (start, after) = (
                Stance::of(poses[0].then(part.offset)).local_point(flight.from),
                Stance::of(poses[1].then(part.offset)),
            );
            stance = &after;
            way = math::add(stance.local(flight.way), math::sub(stance.local_point(flight.from), start));
            let swirls = array::from_fn(|axis| {
                D::angular_cross(angular_velocity, array::from_fn(|other| f32::from(other == axis)))
            });
            let anchor: [f32x8<S>; N] = math::sub(flight.from, wide::splat(simd, center));
            wall_velocity = math::add(wide::splat(simd, velocity), wall::combine(&swirls, anchor));
        }
        let barrier: SeparatingPlane<S, N> =
            D::distance_field(&part.shape).separating_plane([start, way], flight.radius, lanes);
        let barrier = SeparatingPlane { normal: stance.world(barrier.normal), ..barrier };
        Encounter { barrier, way: stance.world(way), wall_velocity }
    }
}

impl<const N: usize> Flights<'_, N> {
    /// Takes their ways from the clearances of up to 64 packs, and returns a bit for each in which one has run out.
    /// A lane without a particle never has any, so that what it holds decides nothing.
    #[inline(always)]
    fn spend_clearances<S: Simd>(&mut self, simd: S, first: usize) -> u64 {
        let (end, mut blocks): (usize, u64) = (self.job.blocks().end.min(first + 64), 0);
        for (way, clearance) in self.ways[first..end].iter().zip(&mut self.clearances[first..end]).rev() {
            let left: f32x8<S> =
                f32x8::load_array_ref(simd, clearance) - math::sum(wide::abs(wide_vector::load(simd, way)));
            left.store_array(clearance);
            blocks = blocks << 1 | u64::from(left.simd_le(0.0).any_true());
        }
        blocks
    }

    /// No less than how far a pack's particles are about to go.
    #[inline(always)]
    fn lengths<S: Simd>(&self, simd: S, block: usize) -> f32x8<S> {
        math::sum(wide::abs(wide_vector::load(simd, &self.ways[block])))
    }

    #[inline(always)]
    fn flight<S: Simd>(&self, simd: S, particles: &Traits<'_>, block: usize) -> Flight<S, N> {
        let from: [f32x8<S>; N] = records::positions(simd, &self.records[block]);
        let (way, velocity) =
            (wide_vector::load(simd, &self.ways[block]), wide_vector::load(simd, &self.velocities[block]));
        Flight::new(particles, self.job.row(block), [from, way, velocity], self.job.live(simd, block))
    }
}
