//! Finding the particles that are about to press on dynamic bodies.

use std::array;

use fearless_simd::{Simd, f32x8, mask32x8, prelude::*};
use throng_exec::List;

use super::{
    Barrier, Desk, Flights, Survey, Walls,
    survey::at_risk,
    wall::{Flight, Kind},
};
use crate::{dimension::Dimension, math, step::particles::bodies::Touch, wide};

/// A gap of this share of a radius counts as none, or a touch would come and go with rounding.
const HAIR: f32 = 1.0 / 256.0;

impl<const N: usize, D: Dimension<N>> Walls<'_, N, D> {
    #[inline(always)]
    pub fn find_touches<S: Simd>(
        &self,
        simd: S,
        flights: &Flights<'_, N>,
        (survey, desk): (&mut Survey<N>, &mut Desk<N>),
        touches: &mut List<Touch<N>>,
    ) {
        survey.begin_pass();
        touches.clear();
        for pack in flights.job.packs() {
            let length: f32x8<S> = flights.lengths(simd, pack);
            let clearance: f32x8<S> = f32x8::load_array_ref(simd, &flights.clearances[pack]);
            if at_risk(clearance, length, flights.job.live(simd, pack)).all_false() {
                continue;
            }
            let flight: Flight<S, N> = flights.flight(simd, &self.particles, pack);
            let (height, reach): (f32x8<S>, f32x8<S>) =
                (flight.radius * (1.0 + HAIR), flight.if_live(length + flight.radius * 1.5));
            let (walls, _) = survey.around(self, flights, (&flight, reach), &mut desk.walls);
            for wall in walls.iter().take_while(|wall| wall.kind == Kind::Dynamic) {
                let lanes: mask32x8<S> = wall.rough_distance(&flight).simd_lt(reach);
                if lanes.all_false() {
                    continue;
                }
                let Barrier { normal, start, end } = self.encounter(wall, &flight, lanes).barrier;
                let mut hits: u64 = (lanes & end.simd_lt(height)).to_bitmask();
                let share: f32x8<S> = wide::only(start.simd_gt(height), (start - height) / (start - end));
                let center: [f32x8<S>; N] = math::add(flight.from, math::scale(flight.way, share));
                let point: [f32x8<S>; N] = math::sub(center, math::scale(normal, flight.radius));
                while hits != 0 {
                    let lane = hits.trailing_zeros() as usize;
                    hits &= hits - 1;
                    touches.push(Touch {
                        particle: (flights.job.row(pack) + lane) as u32,
                        body: self.body_row(wall) as u32,
                        normal: array::from_fn(|axis| normal[axis][lane]),
                        point: array::from_fn(|axis| point[axis][lane]),
                        material: wall.material,
                    });
                }
            }
        }
    }
}
