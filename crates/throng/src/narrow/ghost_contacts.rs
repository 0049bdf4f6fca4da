//! Dropping the contacts with what lies wholly behind another, so that ground made of many pieces is as
//! smooth as one.
//!
//! A collider on one tile cannot reach the side or the corner of the next, for the plane of its contact
//! holds it up. But the plane of that side or corner would stand in its way like a step or a ramp.

use throng_exec::{List, lesser};

use super::{Constraint, Manifold, ManifoldKernels};
use crate::{
    broad::BodyRef,
    geometry::Convex,
    math::{self, vector64::to_f64},
    state::{Colliders, Contact, ContactStatus, Roles, pair_key},
};

/// A contact is held against this many others of its collider on each side, so that time stays linear.
const fn neighbours(dimensions: usize) -> usize {
    if dimensions == 2 { 4 } else { 12 }
}

/// Normals that agree this well belong to one surface, which hides no part of itself.
const SAME_SURFACE: f32 = 0.999_999;

/// A contact with something that does not yield.
#[derive(Clone, Copy)]
struct Ground<const N: usize> {
    /// The slot of the collider that does.
    visitor: u32,
    contact: u32,
    /// The slot of the ground.
    slot: u32,
    side: BodyRef,
    /// Out of the ground.
    normal: [f32; N],
}

#[derive(Default)]
pub(super) struct GhostFilter<const N: usize>(List<Ground<N>>);

impl<const N: usize> GhostFilter<N> {
    /// Returns how many constraints are left to solve.
    pub fn drop_hidden<D: ManifoldKernels<N>>(
        &mut self,
        colliders: &Colliders<N, D>,
        contacts: &mut [Contact<N, D>],
        manifolds: &[D::Manifold],
        constraints: &mut [Constraint],
        slop: f32,
    ) -> usize {
        let Self(grounds) = self;
        grounds.clear();
        let mut remaining = 0;
        for (index, constraint) in constraints.iter().enumerate() {
            remaining += usize::from(constraint.is_solved());
            if constraint.sides[0].is_dynamic() != constraint.sides[1].is_dynamic() {
                let side: BodyRef = constraint.sides[usize::from(constraint.sides[0].is_dynamic())];
                grounds.push(Ground::of(colliders, index, &contacts[index], side));
            }
        }
        grounds.settle();
        grounds.sort_unstable_by_key(|ground| (ground.visitor, ground.contact));

        for visited in grounds.chunk_by(|a, b| a.visitor == b.visitor) {
            for (place, ground) in visited.iter().enumerate() {
                let (index, others) =
                    (ground.contact as usize, &visited[place.saturating_sub(neighbours(N))..]);
                // One that turning has driven in deeper than the other counts after all.
                let hides = |other: &Ground<N>| -> bool {
                    constraints[other.contact as usize].is_solved()
                        && manifolds[index].separation()
                            > lesser(manifolds[other.contact as usize].separation(), 0.0) - slop
                        && other.hides(ground, colliders, slop)
                };
                if others.iter().take(2 * neighbours(N) + 1).any(hides) {
                    (constraints[index], contacts[index].status) =
                        (Constraint::APART, ContactStatus::Separated);
                    remaining -= 1;
                }
            }
        }
        remaining
    }
}

impl<const N: usize> Ground<N> {
    fn of<D: ManifoldKernels<N>>(
        colliders: &Colliders<N, D>,
        index: usize,
        contact: &Contact<N, D>,
        side: BodyRef,
    ) -> Self {
        let [first, second]: [u32; 2] = pair_key::slots(contact.key);
        let first_yields: bool =
            colliders.pair_filters[colliders.pool.row(first)].filter.roles.has(Roles::DYNAMIC);
        let (visitor, slot, sign) = if first_yields { (first, second, -1.0) } else { (second, first, 1.0) };
        Self { visitor, contact: index as u32, slot, side, normal: math::scale(contact.normal, sign) }
    }

    fn hides<D: ManifoldKernels<N>>(&self, other: &Self, colliders: &Colliders<N, D>, slop: f32) -> bool {
        let top = |slot: u32| -> f64 {
            let hull: D::Hull<'_> = colliders.hull(colliders.pool.row(slot));
            hull.core_support(to_f64(self.normal)) + hull.radius()
        };
        self.side == other.side
            && math::dot(self.normal, other.normal) < SAME_SURFACE
            && top(other.slot) < top(self.slot) + 0.1 * f64::from(slop)
    }
}
