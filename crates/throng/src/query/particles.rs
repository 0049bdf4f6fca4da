//! The same queries, for particles. Each reports slots in no fixed order, and may report one twice.

use throng_exec::{greater, lesser};
use throng_pairs::Aabb;

use super::{Cast, Query, padded};
use crate::{
    geometry::{CastHit, Convex, Geometry},
    math::{
        bounds::expanded,
        vector64::{self, between, normalize, to_f64},
    },
    state::particles::Path,
};

impl<'a, const N: usize, D: Geometry<N>> Query<'a, N, D> {
    /// Reports the particles that a moving `shape` meets. `found` returns how far to look from then on.
    pub fn cast_at_particles(
        &self,
        shape: &D::Hull<'a>,
        Cast { direction, mut range }: Cast<N>,
        mut found: impl FnMut(u32, CastHit<N>) -> f32,
    ) {
        let particles = &self.state.particles;
        let path = Path { start: shape.bounds(), direction };
        particles.query_path(path, padded(range).into(), false, |row| {
            // From far away, the exact test cannot tell a hit from a near miss. It sees only the particles
            // whose boxes the path meets, so that no result depends on which others the index visits.
            let center = particles.positions()[row];
            let times =
                path.times_within(Aabb { min: center, max: center }, padded(particles.radii.get(row)));
            let Some(entry) =
                times.map(|times| *times.start()).filter(|&entry| entry <= padded(range).into())
            else {
                return padded(range).into();
            };
            let ball =
                self.particle(row).filter(|ball| self.filter.sight.from_inside || !shape.overlaps(ball));
            let hit =
                ball.and_then(|ball| shape.cast(direction, lesser(padded(range).into(), f64::MAX), &ball));
            let hit = hit.map(|hit| CastHit { time: greater(hit.time, entry), ..hit });
            if let Some(hit) = hit.filter(|hit| hit.time as f32 <= range) {
                range = lesser(range, found(particles.slots[row], hit));
            }
            padded(range).into()
        });
    }

    /// Reports the particles that share a point with `shape`.
    pub fn overlap_particles(&self, shape: &D::Hull<'a>, mut found: impl FnMut(u32)) {
        self.state.particles.query_aabb(shape.bounds(), |row| {
            if self.particle(row).is_some_and(|ball| shape.overlaps(&ball)) {
                found(self.state.particles.slots[row]);
            }
        });
    }

    /// Reports the closest point of each particle in ever wider rings around a point, up to `range`. It stops
    /// after a ring that has brought their number to `enough`.
    pub fn near_particles(
        &self,
        at: [f32; N],
        range: f32,
        enough: usize,
        mut found: impl FnMut(u32, CastHit<N>),
    ) {
        let particles = &self.state.particles;
        let mut rows: Vec<usize> = Vec::new();
        let mut inner = -1.0_f32;
        let mut outer = lesser(4.0 * particles.radii.get(0), range);
        while inner < range && particles.len() > 0 {
            let mut visited = 0;
            particles.query_aabb(
                expanded(Aabb { min: at, max: at }, padded(outer) + f32::EPSILON * magnitude(at)),
                |row| {
                    visited += 1;
                    let Some((point, distance)) =
                        self.particle(row).map(|ball| ball.closest_point(to_f64(at)))
                    else {
                        return;
                    };
                    if distance as f32 > inner && distance as f32 <= outer {
                        let normal = normalize(between(point, to_f64(at))).unwrap_or(vector64::up());
                        found(particles.slots[row], CastHit { time: distance, point, normal });
                        rows.push(row);
                    }
                },
            );
            rows.sort_unstable();
            rows.dedup();
            if rows.len() >= enough {
                return;
            }
            // A ring that has cost as much as all the particles may as well be the last.
            (inner, outer) =
                (outer, if 2 * visited >= particles.len() { range } else { lesser(2.0 * outer, range) });
        }
    }

    /// The particle in a row, if it passes the filter.
    fn particle(&self, row: usize) -> Option<D::Hull<'a>> {
        let particles = &self.state.particles;
        (particles.layers.get(row) & self.filter.mask != 0)
            .then(|| Convex::ball(to_f64(particles.positions()[row]), particles.radii.get(row).into()))
    }
}

fn magnitude<const N: usize>(point: [f32; N]) -> f32 {
    point.map(f32::abs).into_iter().fold(0.0, greater)
}
