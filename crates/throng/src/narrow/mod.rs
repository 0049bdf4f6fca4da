//! The narrow phase: from pairs of solids to contact manifolds.
//!
//! A pair becomes a manifold in these steps. From the third to the sixth, each takes eight pairs at a time.
//!
//! 1. `persistence` starts the pair's contact, with the impulses and status that it had in the last step.
//! 2. `queue` sorts the pairs by their kinds of shape, so that all lanes of a block need the same kernel.
//! 3. `wide_pair` gathers the positions and predicted motions of a block's colliders. `cropping` cuts a vast
//!    shape down to the part that is near the other, and `planets` flattens a vast ball.
//! 4. A kernel in `d2/collide_*.rs` or `d3/collide_*.rs` computes the normal and the points. It runs under
//!    `advancement`, which moves shapes that are still apart on to where they would meet.
//! 5. `speculative` keeps the points that may touch during the step, with the help of `rotation_bounds`.
//! 6. `output` writes the contact, its `manifold` and its `constraint`. `restitution` decides if it bounces.
//! 7. `kept` gives faces at rest the anchors that they had when they came to rest.
//!
//! A pair that has no kernel gets its manifolds from `general/` instead. `one_way` and `surfaces` apply to
//! all.
//!
//! Afterwards `ghost_contacts` drops the contacts with the inner edges of ground that is made of many pieces,
//! and `occlusion` those of a bullet with what lies behind its first hit.
//!
//! The shapes of a pair are called A and B. A normal `n` points from A to B, and a separation `s` is
//! negative where they overlap. Points are measured from A's origin, which keeps them precise far from the
//! world's. Vectors are along the world's axes unless a frame is named.

mod advancement;
mod constraint;
mod cropping;
#[cfg(feature = "d2")]
pub(crate) mod d2;
#[cfg(feature = "d3")]
pub(crate) mod d3;
mod general;
mod ghost_contacts;
mod kept;
mod manifold;
mod occlusion;
mod one_way;
mod output;
mod persistence;
mod planets;
mod queue;
mod restitution;
mod rotation_bounds;
mod solids;
mod speculative;
mod surfaces;
mod wide_pair;

use throng_exec::{List, Scratch, Workers, grow_to};

use self::{
    advancement::{Advancement, Separation},
    constraint::{Traits, WideConstraint},
    cropping::{Croppable, Window},
    manifold::ABSENT,
    persistence::{carry_over, impulse_scale},
    queue::PairBlock,
    speculative::WideContact,
    wide_pair::WidePair,
};
pub(crate) use self::{
    constraint::{Constraint, ConstraintKind, Effort},
    general::{GeneralCollider, Known, Patch},
    ghost_contacts::{GhostFilter, GroundContact},
    manifold::{
        ContactData, ExtraPoints, Manifold, ManifoldKernels, ManifoldPoint, Manifolds, NarrowInput,
        NarrowOutput,
    },
    one_way::one_way_stops,
    queue::Queues,
    solids::Solids,
    surfaces::ContactSurface,
};
use crate::{
    base::{MIN_TIME_STEP, StepContext},
    broad::{BodyRef, Predictions},
    state::{Contact, ContactKey, ContactStatus, PairKey, SolverSet, State},
};

const CONTACTS_PER_JOB: usize = 512;

/// The general pairs among those of one job.
#[derive(Default)]
struct GeneralJob<const N: usize> {
    patches: List<Patch<N>>,
    /// The keys of all the job's contacts. It is empty in a world without general shapes.
    keys: List<ContactKey>,
}

impl<const N: usize> GeneralJob<N> {
    fn run<D: ManifoldKernels<N>>(
        &mut self,
        collider: &mut GeneralCollider<N>,
        input: &NarrowInput<'_, N, D>,
        row_of: impl Fn(u32) -> u32,
        pairs: &[PairKey],
        mut previous: &[Contact<N, D>],
    ) {
        let Self { patches, keys } = self;
        patches.clear();
        keys.clear();
        previous = &previous[previous.partition_point(|old| old.key < ContactKey::of_pair(pairs[0]))..];
        for key in pairs.iter().map(|&pair| ContactKey::of_pair(pair)) {
            let rows = key.slots().map(&row_of);
            if !rows.iter().any(|&row| input.solids.proxies[row as usize].is_general()) {
                keys.push(key);
                continue;
            }
            previous = &previous[previous.iter().take_while(|old| old.key < key).count()..];
            let known = previous.iter().take_while(|old| old.key.pair() == key);
            let known = known.map(|old| Known {
                ordinal: old.key.ordinal(),
                normal: old.normal,
                touches: old.touches(),
            });
            let first = patches.len();
            collider.collide(input, key, rows, known, patches);
            for patch in &mut patches[first..] {
                patch.contact = keys.len() as u32;
                keys.push(patch.key);
            }
        }
        patches.fit_capacity();
        keys.fit_capacity();
    }
}

/// The narrow phase's results, and the buffers that it reuses from step to step.
#[derive(Default)]
pub(crate) struct NarrowPhase<const N: usize, D: ManifoldKernels<N>> {
    /// There is a manifold and a constraint for every contact.
    manifolds: Scratch<D::Manifold>,
    constraints: Scratch<Constraint>,
    /// Each worker has its own queues.
    queues: Vec<Queues>,
    general_colliders: Vec<GeneralCollider<N>>,
    general_jobs: Vec<GeneralJob<N>>,
    /// The contacts on a surface that moves or resists rolling, each with its index.
    surfaces: List<(u32, ContactSurface<N>)>,
    ghost_filter: GhostFilter<N>,
    occlusion_filter: occlusion::OcclusionFilter,
    /// The slots of the sleeping bodies that the last call of `collide` found in contact, with repeats.
    touched_sleepers: Vec<u32>,
    renewal: kept::Renewal<N>,
    min_size: f32,
}

impl<const N: usize, D: ManifoldKernels<N>> NarrowPhase<N, D> {
    /// Drafts a contact for each of the sorted `pairs`, and computes the manifolds of those that may touch
    /// during the step.
    pub fn collide(
        &mut self,
        context: StepContext,
        state: &mut State<N, D>,
        pairs: &[PairKey],
        predictions: &Predictions<N>,
    ) {
        let motions = predictions.motions();
        self.min_size = predictions.min_size;
        let StepContext { workers, simd, dt } = context;
        let scale = impulse_scale(state, dt);
        let State { bodies, colliders, contacts, kept_manifolds, .. } = state;
        let body = |slot| bodies.view(slot);
        let input = NarrowInput {
            solids: Solids::of(colliders),
            body: &body,
            motions,
            min_size: predictions.min_size,
            tolerances: state.tolerances,
            dt,
            is_exact: false,
        };
        let jobs = pairs.chunks(CONTACTS_PER_JOB);
        let general_jobs =
            grow_to(&mut self.general_jobs, if colliders.has_general { jobs.len() } else { 0 });
        if colliders.has_general {
            let general_colliders = grow_to(&mut self.general_colliders, workers.size());
            workers.each_with(
                general_colliders,
                jobs.clone().zip(&mut *general_jobs),
                |collider, (pairs, job)| {
                    job.run(collider, &input, colliders.pool.rows(), pairs, contacts.now());
                },
            );
        }
        let count = if colliders.has_general {
            general_jobs.iter().map(|job| job.keys.len()).sum()
        } else {
            pairs.len()
        };
        let (previous, drafts) = contacts.draft(count);
        let manifolds = self.manifolds.room(count);
        let constraints = self.constraints.room(count);

        let mut rest = NarrowOutput { contacts: drafts, manifolds, constraints, extra_points: &mut [] };
        let jobs = jobs.enumerate().map(|(index, pairs)| {
            let general = general_jobs.get(index);
            (pairs, general, rest.take_front(general.map_or(pairs.len(), |job| job.keys.len())))
        });
        workers.each_with(
            grow_to(&mut self.queues, workers.size()),
            jobs,
            |queues, (pairs, general, mut output)| {
                match general {
                    Some(job) => carry_over(job.keys.iter().copied(), previous, scale, output.contacts),
                    None => carry_over(
                        pairs.iter().map(|&pair| ContactKey::of_pair(pair)),
                        previous,
                        scale,
                        output.contacts,
                    ),
                }
                queues.collide(
                    simd,
                    &input,
                    colliders.pool.rows(),
                    general.map_or(&[], |job| &job.patches),
                    &mut output,
                );
                kept::restore_anchors(kept_manifolds.all(), &input.tolerances, &mut output);
            },
        );

        self.surfaces.clear();
        if input.solids.has_surfaces() {
            let active = (0..)
                .zip(drafts.iter().zip(&*constraints))
                .filter(|(_, (_, constraint))| constraint.is_active());
            self.surfaces.extend(active.filter_map(|(index, (contact, constraint))| {
                Some((
                    index,
                    ContactSurface::of(
                        &input,
                        contact.key.slots().map(colliders.pool.rows()),
                        contact.normal,
                        constraint,
                    )?,
                ))
            }));
            self.surfaces.fit_capacity();
        }

        if predictions.has_fast_bullets {
            self.occlusion_filter.drop_occluded((bodies, colliders), motions, drafts, manifolds, constraints);
        }

        if !bodies.sets.rows(SolverSet::Sleeping).is_empty() {
            let with_resting = drafts.iter().zip(constraints).filter(|(contact, constraint)| {
                constraint.body_refs.contains(&BodyRef::RESTING)
                    && contact.status >= ContactStatus::Speculative
            });
            let touched = with_resting
                .flat_map(|(contact, _)| contact.key.slots())
                .map(|slot| colliders.pool[slot].body);
            self.touched_sleepers.extend(touched.filter(|&body| bodies.pool[body].asleep));
        }
    }

    /// Wakes the islands that the drafted contacts touch, and returns whether there were any.
    pub fn wake_touched(&mut self, state: &mut State<N, D>) -> bool {
        let any = !self.touched_sleepers.is_empty();
        self.touched_sleepers.drain(..).for_each(|body| state.wake(body));
        any
    }

    /// Every few steps, keeps the manifolds of the faces that have come to rest.
    pub fn keep_manifolds(&mut self, StepContext { workers, dt, .. }: StepContext, state: &mut State<N, D>) {
        if dt >= MIN_TIME_STEP && state.kept_manifolds.count_step() {
            let contacts = state.contacts.now();
            let manifolds = Manifolds {
                constraints: &self.constraints[..contacts.len()],
                manifolds: &self.manifolds[..contacts.len()],
            };
            self.renewal.run(workers, &mut state.kept_manifolds, contacts, manifolds);
        }
    }

    /// Lists the contacts with ground, and returns how many contacts are active.
    pub fn find_ground_contacts(&mut self, workers: Workers, state: &State<N, D>) -> usize {
        let (colliders, contacts) = (&state.colliders, state.contacts.now());
        let constraints = &self.constraints[..contacts.len()];
        self.ghost_filter.find_ground_contacts(
            workers,
            &Solids::of(colliders),
            colliders.pool.rows(),
            contacts,
            constraints,
        )
    }

    pub fn ground_contacts(&self) -> &[GroundContact<N>] {
        self.ghost_filter.ground_contacts()
    }

    /// Drops the contacts with the inner edges of ground that is made of many pieces, and returns how many
    /// those were.
    pub fn drop_ghost_contacts(&mut self, state: &mut State<N, D>) -> usize {
        let State { colliders, contacts, tolerances, .. } = state;
        let solids = Solids::of(colliders);
        self.ghost_filter.drop_ghosts(
            &solids,
            contacts.now_mut(),
            &self.manifolds,
            &mut self.constraints,
            tolerances,
        )
    }

    /// The constraints and the manifolds of the state's current contacts, for choosing their efforts.
    pub fn constraints_mut(&mut self, state: &State<N, D>) -> (&mut [Constraint], ContactData<'_, N, D>) {
        let count = state.contacts.now().len();
        let surfaces = if count == 0 { &[] } else { &self.surfaces[..] };
        (
            &mut self.constraints[..count],
            ContactData { manifolds: &self.manifolds[..count], surfaces, min_size: self.min_size },
        )
    }

    /// The manifolds of the state's current contacts.
    pub fn manifolds(&self, state: &State<N, D>) -> Manifolds<'_, N, D> {
        let count = state.contacts.now().len();
        Manifolds { constraints: &self.constraints[..count], manifolds: &self.manifolds[..count] }
    }
}
