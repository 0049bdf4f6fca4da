//! The particles' step: many short sub-steps, in each of which contacts push, bodies push back, walls
//! confine, and all advance. `docs/particles.md` explains the method.

mod advance;
mod bodies;
mod crossings;
mod extent;
mod jobs;
mod load;
mod neighbours;
mod newcomers;
mod push;
mod records;
mod regroup;
mod scan;
mod sort;
mod substep;
mod sweep;
mod triggers;
mod walls;
mod workspace;

use throng_exec::{List, at_least, greater};

use self::triggers::ParticleTriggers;
use self::{
    advance::Drift,
    bodies::{BodyContact, Coupling},
    jobs::Cut,
    push::STIFFNESS,
    walls::{Survey, WorkerScratch},
    workspace::Workspace,
};
use crate::{
    base::{Floats, MIN_TIME_STEP, StepContext, StepStats, check::MAX_SUBSTEPS},
    narrow::{ManifoldKernels, Manifolds},
    solver::ForceField,
    state::{Particles, State},
};

/// When sub-steps get shorter, the one that contacts are stiff for follows at this rate, a second. At once,
/// one very short step would turn the overlaps of a pile into an explosion.
const STIFFENING: f32 = 0.5;

/// Sub-steps grow by at most this factor from step to step. One long frame gets more of them, or it would crush a
/// pile, which would then erupt.
const SOFTENING: f32 = 1.1;

/// What a step needs for each job.
#[derive(Default)]
#[repr(align(128))]
struct Outlook<const N: usize> {
    survey: Survey<N>,
    touches: List<BodyContact<N>>,
    drift: Drift<N>,
}

#[derive(Default)]
pub(crate) struct ParticleSolver<const N: usize, D: ManifoldKernels<N>> {
    workspace: Workspace<N>,
    outlooks: Vec<Outlook<N>>,
    scratches: Vec<WorkerScratch<N>>,
    coupling: Coupling<N, D>,

    pub triggers: ParticleTriggers<N>,
}

/// What stays the same through a step.
#[derive(Clone, Copy)]
struct Plan {
    context: StepContext,
    cut: Cut,
    substeps: u32,
    /// The length of a sub-step, in seconds.
    h: f32,
    /// How far a shove moves a unit of mass.
    stiffness: f32,
    /// What comes slower than this is at rest.
    calm_speed: f32,
    may_push_bodies: bool,
}

impl<const N: usize, D: ManifoldKernels<N>> ParticleSolver<N, D> {
    /// Call before the bodies move.
    pub fn note_starts(&mut self, state: &State<N, D>) {
        if state.particles.len() > 0 {
            self.coupling.paths.note_starts(&state.bodies);
            self.triggers.note_starts(state);
        }
    }

    /// Call after they have.
    pub fn run(
        &mut self,
        context: StepContext,
        state: &mut State<N, D>,
        field: &ForceField<N>,
        solved: Manifolds<'_, N, D>,
        stats: &mut StepStats,
    ) {
        if state.particles.len() == 0 || context.dt < MIN_TIME_STEP {
            return;
        }
        let plan @ Plan { substeps, h, .. } = self.begin(context, state);
        // How much closer any two may yet come before the lists could miss a contact.
        let mut allowance: f32 = -1.0;
        let mut middle: [f32; N] = [0.0; N];
        for number in 0..substeps {
            if allowance < 0.0 {
                allowance = self.workspace.regroup(
                    context,
                    &mut state.particles,
                    (substeps - number, h),
                    number == 0,
                );
                stats.particle_sorts += 1;
            }
            self.coupling.begin_substep(number, substeps);
            self.push(plan, state, field);
            self.workspace.part_twins(&mut state.particles);
            if plan.may_push_bodies {
                let touches =
                    self.outlooks[..plan.cut.jobs().len()].iter().flat_map(|outlook| outlook.touches.iter());
                self.coupling.exchange(state, solved, touches, (&mut self.workspace.ways, plan.calm_speed));
            }
            let drift: Drift<N> = self.advance(plan, state, middle);
            let closing: f32 = drift.closing();
            middle = drift.middle();
            (allowance, state.particles.closing_speed) = (allowance - closing, closing / h);
        }
        self.finish(plan, state);
    }

    /// This moves rows, so it waits for the end of the step.
    pub fn wake_pushed(&mut self, state: &mut State<N, D>) {
        self.coupling.pushed.drain(..).for_each(|body| state.keep_awake(body));
    }

    fn begin(&mut self, context: StepContext, state: &mut State<N, D>) -> Plan {
        state.particles.index.outdate();
        state.particles.unify();
        let may_push_bodies: bool = self.coupling.paths.survey(context.simd, state, context.dt);

        let particles: &mut Particles<N> = &mut state.particles;
        let needed: f32 = if particles.stiff_substep > 0.0 {
            context.dt / (SOFTENING * particles.stiff_substep)
        } else {
            0.0
        };
        let substeps: u32 = (needed.ceil() as u32).clamp(particles.substeps, MAX_SUBSTEPS);
        let (cut, h): (Cut, f32) = (Cut::new(particles.len()), context.dt / substeps as f32);
        particles.stiff_substep = greater(particles.stiff_substep / (1.0 + STIFFENING * context.dt), h);
        let firmness: f32 = h / particles.stiff_substep;
        self.workspace.load(context.workers, particles);
        at_least(&mut self.outlooks, cut.jobs().len()).iter_mut().for_each(|outlook| outlook.survey.forget());
        at_least(&mut self.scratches, context.workers.size());
        let (stiffness, calm_speed) =
            (2.0 * STIFFNESS * firmness * firmness, 2.0 * state.gravity.length() * h);
        Plan { context, cut, substeps, h, stiffness, calm_speed, may_push_bodies }
    }

    fn finish(&mut self, Plan { context, cut, .. }: Plan, state: &mut State<N, D>) {
        self.coupling.finish(state);
        self.workspace.store(context.workers, &mut state.particles);
        let Particles { radii, sizes, has_newcomers, is_growing, .. } = &mut state.particles;
        *has_newcomers = false;
        *is_growing = *is_growing && (0..cut.len).any(|row| sizes.get(row) < radii.get(row));

        // Any job may come to hold the touches that one has now, and any thread to take it.
        let touches: usize = self.outlooks.iter().map(|outlook| outlook.touches.len()).max().unwrap_or(0);
        self.outlooks.iter_mut().for_each(|outlook| outlook.touches.plan_for(touches));
        WorkerScratch::level(&mut self.scratches);
    }
}
