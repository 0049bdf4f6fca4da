//! The exact solver, which takes the small islands that soft contacts get wrong. `docs/exact-solver.md`
//! derives the method.
//!
//! An island is copied out of the world, and taken through the step on its own, in `f64`. Its contacts are
//! rigid, all their impulses are solved together by a direct method, and its manifolds are found anew
//! whenever its bodies have moved.
//!
//! | File | Job |
//! |---|---|
//! | `mod.rs` | sharing out the islands, and returning their results to the world |
//! | `stepper.rs` | the sub-steps of one island |
//! | `bounces.rs`, `overlaps.rs`, `records.rs` | its restitution, undoing its overlaps, and its results |
//! | `bodies.rs`, `colliders.rs`, `pairs.rs` | the island's copies, and finding its manifolds |
//! | `contacts.rs`, `rocking.rs` | the rows of a contact, and their laws in each kind of solve |
//! | `joints/` | the same for a joint |
//! | `linkage.rs` | joints without contacts |
//! | `direct.rs`, `response.rs`, `mend.rs` | those inside the wide solver's sub-steps, under particles, and after a step |
//! | `row.rs`, `system.rs` | solving rows, of whatever constraints |
//! | `active_set.rs`, `interior_point.rs` | the rows' linear models in the first and last Newton step, and in those between |
//! | `newton.rs`, `cholesky.rs`, `ordering.rs`, `twist.rs` | the linear algebra |

mod active_set;
mod bodies;
mod bounces;
mod cholesky;
mod colliders;
mod contacts;
mod direct;
mod interior_point;
mod joints;
mod linkage;
mod mend;
mod newton;
mod ordering;
mod overlaps;
mod pairs;
mod records;
mod response;
mod rocking;
mod row;
mod stepper;
mod system;
mod twist;

use throng_exec::{List, Simd, grow_to};

use self::{bodies::MovedBody, joints::JointOutput, stepper::Stepper};
pub(crate) use self::{direct::DirectLinkages, mend::Mender, response::LinkageResponse};
use crate::{
    base::{StepContext, StepStats},
    joint::JointConstraint,
    narrow::Constraint,
    solver::{ForceField, Solver, SolverKernels},
    state::{Contact, State},
};

/// The limits of an island that the exact solver takes. A *link* is a contact between two dynamic bodies.
pub(crate) const MAX_BODIES: usize = 256;
pub(crate) const MAX_LINKS: usize = 1024;
pub(crate) const MAX_CONTACTS: usize = 1536;

/// A speed of less than this many length units a second is not worth a solve.
const MIN_SPEED: f64 = 1e-7;

/// The constraints of an island, and its joints. Each entry is the island's number, and an index or a row.
pub(crate) type Members<'a> = [&'a [[u32; 2]]; 2];

/// What all islands read.
struct Input<'a, const N: usize, D: SolverKernels<N>> {
    state: &'a State<N, D>,
    field: &'a ForceField<N>,
    constraints: &'a [Constraint],
    joints: &'a [JointConstraint],
    simd: Simd,
    dt: f32,
}

impl<const N: usize, D: SolverKernels<N>> Input<'_, N, D> {
    /// `h₀`: the length of the world's sub-steps.
    fn substep(&self) -> f64 {
        f64::from(self.dt) / f64::from(self.state.substeps)
    }

    fn min_speed(&self) -> f64 {
        MIN_SPEED * f64::from(self.state.tolerances.unit)
    }
}

/// The results of the islands that one worker took, in no particular order.
#[derive(Default)]
struct Output<const N: usize, D: SolverKernels<N>> {
    bodies: List<MovedBody<N, D>>,
    contacts: List<Contact<N, D>>,
    joints: JointOutput<N, D>,
    /// The rows of the joints that may need mending.
    open_joints: List<usize>,
    iterations: usize,
}

#[derive(Default)]
pub(crate) struct ExactSolver<const N: usize, D: SolverKernels<N>> {
    workers: Vec<(Stepper<N, D>, Output<N, D>)>,
    /// The contacts that began within the step, between colliders that the broad phase had not paired.
    new_contacts: List<Contact<N, D>>,
}

impl<const N: usize, D: SolverKernels<N>> ExactSolver<N, D> {
    /// Takes the `islands` through the step. Their contacts
    /// are updated, and their bodies' results go to the `solver`, from which the integrator reads them.
    #[expect(clippy::too_many_arguments, reason = "a stage is handed what it reads")]
    pub fn solve<'a>(
        &mut self,
        StepContext { workers, simd, dt }: StepContext,
        state: &mut State<N, D>,
        field: &ForceField<N>,
        (constraints, joints): (&[Constraint], &[JointConstraint]),
        islands: impl Iterator<Item = Members<'a>> + Clone,
        solver: &mut Solver<N, D>,
        stats: &mut StepStats,
    ) {
        self.new_contacts.clear();
        for (_, output) in &mut self.workers {
            output.bodies.clear();
            output.contacts.clear();
            output.open_joints.clear();
            output.iterations = 0;
        }
        stats.exact_islands = islands.clone().count();
        if stats.exact_islands == 0 {
            return;
        }
        stats.direct_joints += islands.clone().map(|[_, joints]| joints.len()).sum::<usize>();
        let input = Input { state, field, constraints, joints, simd, dt };
        let workers = workers.for_items(stats.exact_islands, 1);
        workers.each_with(
            grow_to(&mut self.workers, workers.size()),
            islands,
            |(stepper, output), island| {
                stepper.step(&input, island, output);
            },
        );

        // Any worker may take all the islands in a later step, so each keeps room for all their results.
        let body_count = self.workers.iter().map(|(_, output)| output.bodies.len()).sum();
        let contact_count = self.workers.iter().map(|(_, output)| output.contacts.len()).sum();
        let contacts = state.contacts.now_mut();
        for (_, output) in &mut self.workers {
            output.bodies.reserve_for(body_count);
            output.contacts.reserve_for(contact_count);
            output.open_joints.reserve_for(joints.len());
            output.bodies.iter().for_each(|body| solver.set_result(body.row, body.result));
            for &contact in output.contacts.iter() {
                match contacts.binary_search_by_key(&contact.key, |contact| contact.key) {
                    Ok(index) => contacts[index] = contact,
                    Err(_) => self.new_contacts.push(contact),
                }
            }
            stats.exact_contacts += output.contacts.len();
            stats.exact_iterations += output.iterations;
        }
        self.workers.iter_mut().for_each(|(_, output)| output.joints.store(state));
    }

    /// The rows of the joints that the last step may have left open.
    pub fn open_joints(&self) -> impl Iterator<Item = usize> {
        self.workers.iter().flat_map(|(_, output)| output.open_joints.iter().copied())
    }

    /// Gives the bodies their exact poses. The integrator has only the mean of their angular velocities.
    pub fn place_bodies(&self, state: &mut State<N, D>) {
        for body in self.workers.iter().flat_map(|(_, output)| output.bodies.iter()) {
            body.place(&mut state.bodies);
        }
    }

    /// Adds the contacts that the broad phase had not found. The narrow phase's results are indexed by
    /// contact, so this must come after their last use.
    pub fn add_new_contacts(&mut self, state: &mut State<N, D>) {
        self.new_contacts.sort_unstable_by_key(|contact| contact.key);
        self.new_contacts.fit_capacity();
        state.contacts.merge(&self.new_contacts);
    }
}
