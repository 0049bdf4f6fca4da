//! Finding the particles that are about to press on dynamic bodies.

use fearless_simd::{Simd, f32x8, mask32x8, prelude::*};
use throng_exec::{LANES, List, lesser};

use super::{
    Encounter, Flights, SeparatingPlane, Survey, Walls, WorkerScratch,
    wall::{Flight, Kind, Wall},
};
use crate::{
    base::Floats,
    math::{self, wide},
    narrow::ManifoldKernels,
    particles::bodies::BodyContact,
};

/// A gap of this share of a radius counts as none, or a touch would come and go with rounding.
const HAIR: f32 = 1.0 / 256.0;

impl<const N: usize, D: ManifoldKernels<N>> Walls<'_, N, D> {
    #[inline(always)]
    pub fn find_touches<S: Simd>(
        &self,
        simd: S,
        flights: &Flights<'_, N>,
        (survey, scratch): (&mut Survey<N>, &mut WorkerScratch<N>),
        touches: &mut List<BodyContact<N>>,
    ) {
        survey.begin_pass();
        touches.clear();
        for block in flights.job.blocks() {
            let length: f32x8<S> = flights.lengths(simd, block);
            let clearance: f32x8<S> = f32x8::load_array_ref(simd, &flights.clearances[block]);
            if clearance.simd_gt(length).all_true() {
                continue;
            }
            let flight: Flight<S, N> = flights.flight(simd, &self.particles, block);
            let (height, reach): (f32x8<S>, f32x8<S>) =
                (flight.radius * (1.0 + HAIR), flight.if_live(length + flight.radius * 1.5));
            let (walls, _) = survey.around(self, flights, (&flight, reach), &mut scratch.walls);
            for wall in walls.iter().take_while(|wall| wall.kind == Kind::Dynamic) {
                let lanes: mask32x8<S> = wall.rough_distance(&flight).simd_lt(reach);
                if lanes.all_false() {
                    continue;
                }
                let SeparatingPlane { normal, start, end } = self.encounter(wall, &flight, lanes).barrier;
                let hits: u64 = (lanes & end.simd_lt(height)).to_bitmask();
                let share: f32x8<S> = wide::masked(start.simd_gt(height), (start - height) / (start - end));
                let center: [f32x8<S>; N] = math::add(flight.from, math::scale(flight.way, share));
                let point: [f32x8<S>; N] = math::sub(center, math::scale(normal, flight.radius));
                let first: usize = touches.len();
                let mut rest: u64 = hits;
                while rest != 0 {
                    let lane = rest.trailing_zeros() as usize;
                    rest &= rest - 1;
                    touches.push(BodyContact {
                        particle: (flights.job.row(block) + lane) as u32,
                        body: self.body_row(wall) as u32,
                        normal: wide::lane(normal, lane),
                        point: wide::lane(point, lane),
                        overlap: flight.radius[lane] - start[lane],
                        material: wall.material,
                        free: wide::lane(normal, lane),
                        backed_velocity: None,
                        is_locked: false,
                    });
                }
                for backing in walls.iter().filter(|wall| hits != 0 && wall.kind != Kind::Dynamic) {
                    self.back(backing, &flight, reach, &mut touches[first..]);
                }
            }
        }
    }

    /// Notes the touches that press a particle against a wall which cannot give way.
    #[inline(always)]
    fn back<S: Simd>(
        &self,
        wall: &Wall<N>,
        flight: &Flight<S, N>,
        reach: f32x8<S>,
        touches: &mut [BodyContact<N>],
    ) {
        let lanes: mask32x8<S> = wall.rough_distance(flight).simd_lt(reach);
        if lanes.all_false() {
            return;
        }
        let Encounter { barrier, wall_velocity, .. } = self.encounter(wall, flight, lanes);
        let rests: u64 = (lanes & barrier.start.simd_lt(flight.radius * (1.0 + HAIR))).to_bitmask();
        for touch in touches {
            let lane: usize = touch.particle as usize % LANES;
            let normal: [f32; N] = wide::lane(barrier.normal, lane);
            let pressed: f32 = math::dot(touch.free, normal);
            if rests >> lane & 1 != 0 && pressed < 0.0 {
                let velocity: [f32; N] = touch.backed_velocity.unwrap_or(wide::lane(flight.velocity, lane));
                let carried: [f32; N] = wide::lane(wall_velocity, lane);
                let approach: f32 = math::dot(math::sub(carried, velocity), normal);
                touch.free = touch.free.plus_scaled(normal, -pressed);
                // Friction holds a wedge if it is more than the tangent of half the angle.
                let friction: f32 = lesser(touch.material.friction, wall.material.friction);
                touch.is_locked |= touch.free.length() < friction * (1.0 - pressed);
                touch.backed_velocity =
                    Some(if touch.is_locked { carried } else { velocity.plus_scaled(normal, approach) });
            }
        }
    }
}
