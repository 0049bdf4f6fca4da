//! Dropping ghost contacts, so that ground made of many pieces is as smooth as one piece.
//!
//! A collider on one tile cannot reach the side or the corner of the next tile, because the plane of its
//! contact with the first holds it up. But a speculative contact with that side or corner would stand in its
//! way like a step or a ramp. So a contact is dropped if its piece of ground lies wholly behind the plane of
//! another contact of the same collider. *Ground* here is any collider that is static or kinematic.

use throng_exec::{List, Workers, grow_to, lesser};

use super::{Constraint, Manifold, ManifoldKernels, Solids};
use crate::{
    base::Tolerances,
    broad::BodyRef,
    geometry::{Convex, PartId, Placed},
    math::{self, vector64::to_f64},
    state::{Contact, ContactStatus, Roles},
};

/// Normals whose dot product reaches this belong to one surface, and no part of a surface hides another.
const SAME_SURFACE_COSINE: f32 = 0.999_999;

/// How far a piece of ground may stand out of a plane and still be hidden by it, as a fraction of the slop.
pub(super) const MAX_PROTRUSION: f64 = 0.1;

/// A contact is compared with this many of its collider's contacts before it in the list, and as many after
/// it. The limit keeps the time linear.
const fn max_neighbours(dimensions: usize) -> usize {
    if dimensions == 2 { 4 } else { 12 }
}

/// Contacts are listed in this many jobs, if each gets at least the second number.
const MAX_JOBS: usize = 16;
const MIN_CONTACTS_PER_JOB: usize = 512;

/// A contact between a dynamic collider and a piece of ground.
#[derive(Clone, Copy)]
pub(crate) struct GroundContact<const N: usize> {
    pub dynamic_row: u32,
    /// The contact's index in the step's list.
    pub index: u32,
    pub ground_row: u32,
    /// All static ground counts as one body.
    pub ground_body: BodyRef,
    /// The normal, pointing out of the ground.
    pub normal: [f32; N],
}

#[derive(Default)]
pub(crate) struct GhostFilter<const N: usize> {
    ground_contacts: List<GroundContact<N>>,
    /// What each job found: its contacts with ground, and how many of its constraints are active.
    findings: Vec<(List<GroundContact<N>>, usize)>,
}

impl<const N: usize> GhostFilter<N> {
    /// Lists the contacts with ground, and returns how many constraints are active. `row_of` turns each half
    /// of a contact's key into a row.
    pub fn find_ground_contacts<D: ManifoldKernels<N>>(
        &mut self,
        workers: Workers,
        solids: &Solids<'_, N, D>,
        row_of: impl Fn(u32) -> u32 + Sync,
        contacts: &[Contact<N, D>],
        constraints: &[Constraint],
    ) -> usize {
        let Self { ground_contacts, findings } = self;
        let job_size = constraints.len().div_ceil(MAX_JOBS).max(MIN_CONTACTS_PER_JOB);
        let findings = grow_to(findings, constraints.len().div_ceil(job_size));
        let jobs = findings.iter_mut().zip(constraints.chunks(job_size)).enumerate();
        workers.each(jobs, |(job, ((found, active_count), constraints))| {
            found.clear();
            *active_count = constraints.iter().filter(|constraint| constraint.is_active()).count();
            for (index, &Constraint { body_refs: [a, b], .. }) in (job * job_size..).zip(constraints) {
                if a.is_dynamic() != b.is_dynamic() {
                    let Contact { key, normal, .. } = contacts[index];
                    let ground_body = if a.is_dynamic() { b } else { a };
                    found.push(GroundContact::new(
                        solids,
                        index,
                        key.slots().map(&row_of),
                        normal,
                        ground_body,
                    ));
                }
            }
        });
        ground_contacts.clear();
        findings.iter().for_each(|(found, _)| ground_contacts.extend_from_slice(found));
        ground_contacts.fit_capacity();
        // The contacts with ground may all pass from one job to another.
        let most = ground_contacts.len().min(job_size);
        findings.iter_mut().for_each(|(found, _)| found.reserve_for(most));
        ground_contacts
            .sort_unstable_by_key(|contact| u64::from(contact.dynamic_row) << 32 | u64::from(contact.index));
        findings.iter().map(|(_, active_count)| active_count).sum()
    }

    pub fn ground_contacts(&self) -> &[GroundContact<N>] {
        &self.ground_contacts
    }

    /// Deactivates the ghosts among the contacts that were listed, and returns how many there were.
    pub fn drop_ghosts<D: ManifoldKernels<N>>(
        &self,
        solids: &Solids<'_, N, D>,
        contacts: &mut [Contact<N, D>],
        manifolds: &[D::Manifold],
        constraints: &mut [Constraint],
        tolerances: &Tolerances,
    ) -> usize {
        let mut dropped = 0;
        let by_collider = self.ground_contacts.chunk_by(|a, b| a.dynamic_row == b.dynamic_row);
        for of_one_collider in
            by_collider.filter(|all| all.iter().any(|it| it.ground_row != all[0].ground_row))
        {
            for (position, contact) in of_one_collider.iter().enumerate() {
                let index = contact.index as usize;
                let slop = tolerances.for_size(constraints[index].size()).slop;
                let neighbours = &of_one_collider[position.saturating_sub(max_neighbours(N))..];
                // A contact is real after all if rotation has driven it deeper than the one that hides it.
                let hides_it = |other: &GroundContact<N>| {
                    constraints[other.index as usize].is_active()
                        && manifolds[index].separation()
                            > lesser(manifolds[other.index as usize].separation(), 0.0) - slop
                        && other.hides(
                            contact,
                            [other, contact].map(|it| contacts[it.index as usize].part),
                            solids,
                            slop,
                        )
                };
                if neighbours.iter().take(2 * max_neighbours(N) + 1).any(hides_it) {
                    constraints[index] = Constraint::INACTIVE;
                    contacts[index].status = ContactStatus::Separated;
                    dropped += 1;
                }
            }
        }
        dropped
    }
}

impl<const N: usize> GroundContact<N> {
    fn new<D: ManifoldKernels<N>>(
        solids: &Solids<'_, N, D>,
        index: usize,
        [first, second]: [u32; 2],
        normal: [f32; N],
        ground_body: BodyRef,
    ) -> Self {
        let first_is_dynamic = solids.pair_filters[first as usize].filter.roles.has(Roles::DYNAMIC);
        let (dynamic_row, ground_row, sign) =
            if first_is_dynamic { (first, second, -1.0) } else { (second, first, 1.0) };
        let normal = math::scale(normal, sign);
        Self { dynamic_row, index: index as u32, ground_row, ground_body, normal }
    }

    /// Whether the `other` contact's piece of ground lies wholly behind this contact's plane.
    fn hides<D: ManifoldKernels<N>>(
        &self,
        other: &Self,
        parts: [PartId; 2],
        solids: &Solids<'_, N, D>,
        slop: f32,
    ) -> bool {
        let support = |row: u32, part: PartId| {
            let hull = match solids.placed(row as usize) {
                Placed::Convex(hull) => hull,
                Placed::Level(level) => {
                    level.hull(&level.level.piece(part.get().expect("the contact has a piece")))
                }
            };
            hull.core_support(to_f64(self.normal)) + hull.radius()
        };
        // A level has dropped its own ghosts.
        self.ground_body == other.ground_body
            && self.ground_row != other.ground_row
            && math::dot(self.normal, other.normal) < SAME_SURFACE_COSINE
            && support(other.ground_row, parts[1])
                < support(self.ground_row, parts[0]) + MAX_PROTRUSION * f64::from(slop)
    }
}
