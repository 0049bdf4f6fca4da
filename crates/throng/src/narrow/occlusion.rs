//! Dropping a fast bullet's contacts with what lies behind the first thing that it hits.
//!
//! A bullet can cross the planes of several contacts in one sub-step, and the solver would deal a blow to
//! each of them, through the first. If the bullet does go on, continuous collision finds what it meets next.

use throng_exec::{List, greater, lesser};

use super::{Constraint, Manifold, ManifoldKernels, Solids};
use crate::{
    broad::{PredictedMotion, outruns_reach},
    geometry::Convex,
    math,
    state::{Bodies, Colliders, Contact, ContactStatus},
};

/// A contact whose plane a bullet is approaching.
#[derive(Clone, Copy)]
struct Crossing {
    bullet: u32,
    /// The contact's index in the step's list.
    index: u32,
    /// When the plane is reached, as a fraction of the step.
    time: f32,
    /// The fraction of the step in which the bullet closes in by half its inner radius.
    leeway: f32,
}

#[derive(Default)]
pub(super) struct OcclusionFilter {
    crossings: List<Crossing>,
}

impl OcclusionFilter {
    pub fn drop_occluded<const N: usize, D: ManifoldKernels<N>>(
        &mut self,
        (bodies, colliders): (&Bodies<N, D>, &Colliders<N, D>),
        motions: &[PredictedMotion<N>],
        contacts: &mut [Contact<N, D>],
        manifolds: &[D::Manifold],
        constraints: &mut [Constraint],
    ) {
        self.crossings.clear();
        for (index, contact) in
            contacts.iter().enumerate().filter(|&(index, _)| constraints[index].is_active())
        {
            let rows = contact.key.slots().map(|slot| colliders.pool.row(slot));
            let pair = rows.map(|row| &motions[row.min(motions.len() - 1)]);
            let approach = math::dot(math::sub(pair[0].travel(), pair[1].travel()), contact.normal);
            let separation = greater(manifolds[index].separation(), 0.0);
            for (row, motion) in rows.into_iter().zip(pair) {
                let (bullet, depth) = (colliders.owners[row], motion.safe_distance);
                let is_fast = || outruns_reach(Solids::of(colliders).hull(row).bounds(), motion.travel());
                if approach > 0.0 && motion.body_ref().is_dynamic() && bodies.pool[bullet].bullet && is_fast()
                {
                    let (time, leeway) = (separation / approach, depth / approach);
                    self.crossings.push(Crossing { bullet, index: index as u32, time, leeway });
                }
            }
        }
        self.crossings.fit_capacity();
        self.crossings.sort_unstable_by_key(|crossing| crossing.bullet);

        for crossings in self.crossings.chunk_by(|a, b| a.bullet == b.bullet) {
            // A graze stops nothing, and neither does a floor that the bullet slides on.
            let hits = crossings.iter().filter(|crossing| crossing.time + crossing.leeway < 1.0);
            let Some(first) = hits.map(|crossing| crossing.time).reduce(lesser) else { continue };
            for crossing in crossings.iter().filter(|crossing| crossing.time > first + crossing.leeway) {
                constraints[crossing.index as usize] = Constraint::INACTIVE;
                contacts[crossing.index as usize].status = ContactStatus::Separated;
            }
        }
    }
}
