//! Keeping particles out of walls, whatever pushes them and however fast they go.

use fearless_simd::{Simd, f32x8, mask32x8, prelude::*, u32x8};
use throng_exec::lane_numbers;

use super::{
    ESCAPE, Encounter, Flights, SeparatingPlane, Survey, Walls, WorkerScratch,
    wall::{Flight, Kind, Wall},
};
use crate::{
    base::check::MAX_LENGTH,
    math::{self, wide, wide_vector},
    narrow::ManifoldKernels,
    state::Material,
};

/// How often each of a particle's walls may push before it is taken to be wedged.
const ROUNDS: usize = 4;

/// A push of less than this share of a radius cannot have taken a particle far into another wall.
const SLIGHT: f32 = 1.0 / 64.0;

/// How often a search is widened for a particle that moving walls carry beyond it.
const SEARCHES: usize = 3;

/// A particle is squeezed if one contact moves it by this share of its radius. A wall then lifts it by the second
/// share of the excess.
const SQUEEZED: f32 = 0.02;
const BUCKLING: f32 = 0.25;

/// The share by which a wall lifts one that is not, so that no column of them stands against it unheld.
const WOBBLE: f32 = 1.0 / 64.0;

/// The walls within reach of one flight.
#[derive(Clone, Copy)]
struct Near<'a, S: Simd, const N: usize> {
    walls: &'a [Wall<N>],
    indexes: &'a [u32],
    reach: f32x8<S>,
    lift: f32x8<S>,
    /// Whether any goes farther than its radius.
    is_fast: bool,
}

impl<const N: usize, D: ManifoldKernels<N>> Walls<'_, N, D> {
    /// Bends the ways of a job's particles, and changes their velocities to suit.
    #[inline(always)]
    pub fn confine<S: Simd>(
        &self,
        simd: S,
        flights: &mut Flights<'_, N>,
        survey: &mut Survey<N>,
        scratch: &mut WorkerScratch<N>,
    ) {
        survey.begin_pass();
        for first in flights.job.blocks().step_by(64) {
            let mut blocks: u64 = flights.spend_clearances(simd, first);
            while blocks != 0 {
                let block: usize = first + blocks.trailing_zeros() as usize;
                blocks &= blocks - 1;
                let mut flight: Flight<S, N> = flights.flight(simd, &self.particles, block);
                let lift: f32x8<S> = self.lift(flights, block, flight.radius);
                let clearance: f32x8<S> = self.confine_pack(&mut flight, lift, flights, survey, scratch);
                wide_vector::store(&mut flights.ways[block], flight.way);
                wide_vector::store(&mut flights.velocities[block], flight.velocity);
                flight.if_live(clearance - flight.length()).store_array(&mut flights.clearances[block]);
            }
        }
    }

    /// On a flat wall, a row of particles is so straight that it would never buckle, however hard it is squeezed.
    /// So the wall lifts every other one, if a contact pushes that far harder than it is pushed to the wall.
    #[inline(always)]
    fn lift<S: Simd>(&self, flights: &Flights<'_, N>, block: usize, radius: f32x8<S>) -> f32x8<S> {
        let simd: S = radius.simd;
        let shove: f32x8<S> = f32x8::from_bits(u32x8::load_array_ref(simd, &flights.squeezes[block]));
        let way: f32x8<S> =
            shove / self.particles.masses.load(simd, flights.job.row(block)) * self.plan.stiffness;
        let lift: f32x8<S> =
            wide::min(wide::max((way - radius * SQUEEZED) * BUCKLING, way * WOBBLE), radius * ESCAPE);
        wide::masked((lane_numbers(simd) & 1).simd_eq(0), lift)
    }

    /// Returns the clearance at the start of the way.
    #[inline(always)]
    fn confine_pack<S: Simd>(
        &self,
        flight: &mut Flight<S, N>,
        lift: f32x8<S>,
        flights: &Flights<'_, N>,
        survey: &mut Survey<N>,
        scratch: &mut WorkerScratch<N>,
    ) -> f32x8<S> {
        let length: f32x8<S> = flight.length();
        let (given, is_fast): (Flight<S, N>, bool) =
            (*flight, (length.simd_gt(flight.radius) & flight.live).any_true());
        let (mut allowed, mut searches): (f32x8<S>, usize) = (length + flight.radius * (2.0 * ESCAPE), 0);
        loop {
            let reach: f32x8<S> = flight.if_live(allowed + flight.radius);
            let (walls, mut distance) = survey.around(self, flights, (flight, reach), &mut scratch.walls);
            scratch.near.clear();
            for (index, wall) in walls.iter().enumerate() {
                let rough: f32x8<S> = wall.rough_distance(flight);
                let is_near: bool = rough.simd_lt(reach).any_true();
                scratch.near.extend(is_near.then_some(index as u32));
                distance =
                    if is_near && wall.kind == Kind::Still { distance } else { wide::min(distance, rough) };
            }
            if scratch.near.is_empty() {
                return distance - flight.radius;
            }
            let near: Near<'_, S, N> = Near { walls, indexes: &scratch.near, reach, lift, is_fast };
            let wedged: mask32x8<S> = self.resolve(near, flight, &mut distance);
            let gone: f32x8<S> = math::dot(flight.way, flight.way);
            let is_beyond: mask32x8<S> = flight.live & !gone.simd_le(allowed * allowed);
            searches += 1;
            if is_beyond.all_false() || searches == SEARCHES {
                // Where it is, it is known to be on the right side of every still wall.
                let still: [f32x8<S>; N] = wide::splat(reach.simd, [0.0; N]);
                flight.way = wide::select(wedged | is_beyond, still, flight.way);
                flight.velocity = wide::select(wedged | is_beyond, still, flight.velocity);
                return distance - flight.radius;
            }
            let wanted: f32x8<S> = wide::min(gone.sqrt() * 2.0, f32x8::splat(reach.simd, MAX_LENGTH));
            (*flight, allowed) = (given, wide::max(wanted, allowed));
        }
    }

    /// Returns the lanes for which the still walls leave no way. Lowers `distance` to that from those walls.
    #[inline(always)]
    fn resolve<S: Simd>(
        &self,
        mut near: Near<'_, S, N>,
        flight: &mut Flight<S, N>,
        distance: &mut f32x8<S>,
    ) -> mask32x8<S> {
        let moving: usize =
            near.indexes.partition_point(|&index| near.walls[index as usize].kind != Kind::Still);
        if near.is_fast {
            self.cut_short(Near { indexes: &near.indexes[moving..], ..near }, flight);
        }
        loop {
            let (count, mut quiet) = (near.indexes.len(), 0);
            let mut wedged: mask32x8<S> = mask32x8::splat(near.reach.simd, false);
            for (turn, &index) in near.indexes.iter().cycle().take(ROUNDS * count).enumerate() {
                let wall: &Wall<N> = &near.walls[index as usize];
                let rough: f32x8<S> = wall.rough_distance(flight);
                let lanes: mask32x8<S> = rough.simd_lt(near.reach);
                let encounter: Encounter<S, N> = self.encounter(wall, flight, lanes);
                if wall.kind == Kind::Still {
                    *distance = wide::min(*distance, lanes.select(encounter.barrier.start, rough));
                }
                let push: f32x8<S> = self.push_out(wall, &encounter, (lanes, near.lift), flight);
                let is_pushed: mask32x8<S> = push.simd_gt(flight.radius * SLIGHT);
                near.lift = wide::masked(!push.simd_gt(0.0), near.lift);
                // A long push is rounded, so even the wall that gave it must look again.
                quiet = if is_pushed.any_true() { usize::from(!near.is_fast) } else { quiet + 1 };
                if quiet == count {
                    return mask32x8::splat(near.reach.simd, false);
                }
                wedged = if turn >= (ROUNDS - 1) * count { wedged | is_pushed } else { wedged };
            }
            // What a moving wall crushes against a still one ends up inside the moving one.
            match near.indexes.iter().position(|&index| near.walls[index as usize].kind == Kind::Still) {
                Some(0) => return wedged,
                Some(first) => near.indexes = &near.indexes[first..],
                None => return mask32x8::splat(near.reach.simd, false),
            }
        }
    }

    /// Ends each way a little inside the first still wall on it, so that those behind that have no say.
    #[inline(always)]
    fn cut_short<S: Simd>(&self, near: Near<'_, S, N>, flight: &mut Flight<S, N>) {
        let deep: f32x8<S> = flight.radius * 0.5;
        for wall in near.indexes.iter().map(|&index| &near.walls[index as usize]) {
            let lanes: mask32x8<S> = wall.rough_distance(flight).simd_lt(near.reach);
            let Encounter { barrier: SeparatingPlane { normal, start, end }, .. } =
                self.encounter(wall, flight, lanes);
            let share: f32x8<S> = (deep - start) / math::dot(normal, flight.way);
            let crosses: mask32x8<S> =
                lanes & start.simd_gt(deep) & end.simd_lt(deep) & share.simd_gt(0.0) & share.simd_lt(1.0);
            flight.way = wide::select(crosses, math::scale(flight.way, share), flight.way);
        }
    }

    /// Returns how far it pushed.
    #[inline(always)]
    fn push_out<S: Simd>(
        &self,
        wall: &Wall<N>,
        encounter: &Encounter<S, N>,
        (lanes, lift): (mask32x8<S>, f32x8<S>),
        flight: &mut Flight<S, N>,
    ) -> f32x8<S> {
        let SeparatingPlane { normal, start, end } = encounter.barrier;
        let height: f32x8<S> = wide::min(start + flight.radius * ESCAPE, flight.radius);
        let is_lifted: mask32x8<S> = lift.simd_gt(0.0) & start.simd_lt(flight.radius * (1.0 + SLIGHT));
        let height: f32x8<S> = is_lifted.select(wide::max(height, end + lift), height);
        let hits: mask32x8<S> = lanes & end.simd_lt(height);
        let push: f32x8<S> = wide::masked(hits, height - end);
        let mut way: [f32x8<S>; N] = math::add(flight.way, math::scale(normal, push));
        // Impulses with a dynamic body have been traded already.
        if wall.kind != Kind::Dynamic {
            let Material { friction, restitution } = wall.material;
            let relative: [f32x8<S>; N] = math::sub(flight.velocity, encounter.wall_velocity);
            let approach: f32x8<S> = wide::max_zero(-math::dot(relative, normal));
            let gain: f32x8<S> =
                approach + wide::masked(approach.simd_gt(self.plan.calm_speed), approach * restitution);
            let mut velocity: [f32x8<S>; N] = math::add(flight.velocity, math::scale(normal, gain));
            if friction > 0.0 {
                let pressed: f32x8<S> = wide::min(push, wide::max_zero(start - end));
                velocity = math::sub(velocity, braking(relative, normal, gain * friction));
                way = math::sub(way, braking(encounter.way, normal, pressed * friction));
            }
            flight.velocity = wide::select(hits, velocity, flight.velocity);
        }
        flight.way = wide::select(hits, way, flight.way);
        push
    }
}

/// The part of `motion` across the normal, cut to a length of `limit`.
#[inline(always)]
fn braking<S: Simd, const N: usize>(
    motion: [f32x8<S>; N],
    normal: [f32x8<S>; N],
    limit: f32x8<S>,
) -> [f32x8<S>; N] {
    let across: [f32x8<S>; N] = math::sub(motion, math::scale(normal, math::dot(motion, normal)));
    let length: f32x8<S> = math::dot(across, across).sqrt();
    math::scale(across, length.simd_gt(limit).select(limit / length, f32x8::splat(limit.simd, 1.0)))
}
