//! Dropping the contacts with what lies wholly behind another, so that ground made of many pieces is as
//! smooth as one.
//!
//! A collider on one tile cannot reach the side or the corner of the next, for the plane of its contact
//! holds it up. But the plane of that side or corner would stand in its way like a step or a ramp.

use throng_exec::{List, lesser};

use crate::{
    convex::{Convex, widen},
    dimension::Dimension,
    math,
    state::{Colliders, Contact, Reach, Roles, overlaps},
    step::narrow::Manifold,
    step::narrow::{Link, Side},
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
    side: Side,
    /// Out of the ground.
    normal: [f32; N],
}

#[derive(Default)]
pub(super) struct Grounds<const N: usize>(List<Ground<N>>);

impl<const N: usize> Grounds<N> {
    /// Returns how many it dropped.
    pub fn drop_hidden<D: Dimension<N>>(
        &mut self,
        colliders: &Colliders<N, D>,
        contacts: &mut [Contact<N, D>],
        manifolds: &[D::Manifold],
        links: &mut [Link],
        slop: f32,
    ) -> usize {
        let Self(grounds) = self;
        grounds.clear();
        for (index, link) in links.iter().enumerate() {
            if link.sides[0].is_dynamic() != link.sides[1].is_dynamic() {
                let side: Side = link.sides[usize::from(link.sides[0].is_dynamic())];
                grounds.push(Ground::of(colliders, index, &contacts[index], side));
            }
        }
        grounds.settle();
        grounds.sort_unstable_by_key(|ground| (ground.visitor, ground.contact));
        let mut dropped: usize = 0;
        for visited in grounds.chunk_by(|a, b| a.visitor == b.visitor) {
            for (place, ground) in visited.iter().enumerate() {
                let (index, others) =
                    (ground.contact as usize, &visited[place.saturating_sub(neighbours(N))..]);
                // One that turning has driven in deeper than the other counts after all.
                let hides = |other: &Ground<N>| -> bool {
                    links[other.contact as usize].is_solved()
                        && manifolds[index].gap()
                            > lesser(manifolds[other.contact as usize].gap(), 0.0) - slop
                        && other.hides(ground, colliders, slop)
                };
                if others.iter().take(2 * neighbours(N) + 1).any(hides) {
                    (links[index], contacts[index].reach) = (Link::APART, Reach::Apart);
                    dropped += 1;
                }
            }
        }
        dropped
    }
}

impl<const N: usize> Ground<N> {
    fn of<D: Dimension<N>>(
        colliders: &Colliders<N, D>,
        index: usize,
        contact: &Contact<N, D>,
        side: Side,
    ) -> Self {
        let [first, second]: [u32; 2] = overlaps::slots(contact.key);
        let first_yields: bool =
            colliders.memberships[colliders.pool.row(first)].filter.roles.has(Roles::DYNAMIC);
        let (visitor, slot, sign) = if first_yields { (first, second, -1.0) } else { (second, first, 1.0) };
        Self { visitor, contact: index as u32, slot, side, normal: math::scale(contact.normal, sign) }
    }

    fn hides<D: Dimension<N>>(&self, other: &Self, colliders: &Colliders<N, D>, slop: f32) -> bool {
        let top = |slot: u32| -> f64 {
            let hull: D::Hull<'_> = colliders.hull(colliders.pool.row(slot));
            hull.skeleton_reach(widen(self.normal)) + hull.radius()
        };
        self.side == other.side
            && math::dot(self.normal, other.normal) < SAME_SURFACE
            && top(other.slot) < top(self.slot) + 0.1 * f64::from(slop)
    }
}
