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
mod ghost_contacts;
mod kept;
mod manifold;
mod occlusion;
mod output;
mod persistence;
mod planets;
mod queue;
mod restitution;
mod rotation_bounds;
mod solids;
mod speculative;
mod wide_pair;

use throng_exec::{List, Scratch, grow_to};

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
    ghost_contacts::{GhostFilter, GroundContact},
    manifold::{ExtraPoints, Manifold, ManifoldKernels, ManifoldPoint, Manifolds, NarrowInput, NarrowOutput},
    queue::Queues,
    solids::Solids,
};
use crate::{
    base::{MIN_TIME_STEP, StepContext},
    broad::{BodyRef, Predictions},
    state::{ContactStatus, KeptManifold, PairKey, SolverSet, State, pair_key},
};

const CONTACTS_PER_JOB: usize = 512;

/// The narrow phase's results, and the buffers that it reuses from step to step.
#[derive(Default)]
pub(crate) struct NarrowPhase<const N: usize, D: ManifoldKernels<N>> {
    /// There is a manifold and a constraint for every contact.
    manifolds: Scratch<D::Manifold>,
    constraints: Scratch<Constraint>,
    /// Each worker has its own queues.
    queues: Vec<Queues>,
    ghost_filter: GhostFilter<N>,
    occlusion_filter: occlusion::OcclusionFilter,
    /// The slots of the sleeping bodies that the last call of `collide` found in contact, with repeats.
    touched_sleepers: Vec<u32>,
    earlier_manifolds: List<KeptManifold<N>>,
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
        };
        let (previous, drafts) = contacts.draft(pairs.len());
        let manifolds = self.manifolds.room(pairs.len());
        let constraints = self.constraints.room(pairs.len());

        let outputs = (drafts.chunks_mut(CONTACTS_PER_JOB))
            .zip(manifolds.chunks_mut(CONTACTS_PER_JOB).zip(constraints.chunks_mut(CONTACTS_PER_JOB)))
            .map(|(contacts, (manifolds, constraints))| NarrowOutput {
                contacts,
                manifolds,
                constraints,
                extra_points: &mut [],
            });
        let jobs = pairs.chunks(CONTACTS_PER_JOB).zip(outputs);
        workers.each_with(grow_to(&mut self.queues, workers.size()), jobs, |queues, (pairs, mut output)| {
            carry_over(pairs, previous, scale, output.contacts);
            queues.collide(simd, &input, colliders.pool.rows(), &mut output);
            kept::restore_anchors(kept_manifolds.all(), &input.tolerances, &mut output);
        });

        if predictions.has_fast_bullets {
            self.occlusion_filter.drop_occluded((bodies, colliders), motions, drafts, manifolds, constraints);
        }

        if !bodies.sets.rows(SolverSet::Sleeping).is_empty() {
            let with_resting = drafts.iter().zip(constraints).filter(|(contact, constraint)| {
                constraint.body_refs.contains(&BodyRef::RESTING)
                    && contact.status >= ContactStatus::Speculative
            });
            let touched = with_resting
                .flat_map(|(contact, _)| pair_key::slots(contact.key))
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
    pub fn keep_manifolds(&mut self, state: &mut State<N, D>, dt: f32) {
        if dt >= MIN_TIME_STEP && state.kept_manifolds.count_step() {
            let contacts = state.contacts.now();
            let manifolds = Manifolds {
                constraints: &self.constraints[..contacts.len()],
                manifolds: &self.manifolds[..contacts.len()],
            };
            kept::renew(&mut state.kept_manifolds, &mut self.earlier_manifolds, contacts, manifolds);
        }
    }

    /// Lists the contacts with ground, and returns how many contacts are active.
    pub fn find_ground_contacts(&mut self, state: &State<N, D>) -> usize {
        let (colliders, contacts) = (&state.colliders, state.contacts.now());
        let constraints = &self.constraints[..contacts.len()];
        self.ghost_filter.find_ground_contacts(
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
    pub fn constraints_mut(&mut self, state: &State<N, D>) -> (&mut [Constraint], &[D::Manifold]) {
        let count = state.contacts.now().len();
        (&mut self.constraints[..count], &self.manifolds[..count])
    }

    /// The manifolds of the state's current contacts.
    pub fn manifolds(&self, state: &State<N, D>) -> Manifolds<'_, N, D> {
        let count = state.contacts.now().len();
        Manifolds { constraints: &self.constraints[..count], manifolds: &self.manifolds[..count] }
    }
}
