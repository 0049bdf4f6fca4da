//! The moving joints of a step, as the solvers schedule them.

use throng_exec::{List, Scratch};

use super::{
    Burdens, Class, Linkage, Walls,
    linkage::{Linkages, arm, is_axle},
};
use crate::{
    base::{Floats, StepContext, Tolerances},
    broad::BodyRef,
    geometry::Geometry,
    narrow::{Constraint, Effort},
    state::{Layout, NONE, SolverSet, State},
};

/// The wide solver sums a body's turning over the step. For a body that turns about an axle by more than this
/// many radians, that sum no longer tells how the axle has tilted.
const MAX_AXLE_ANGLE: f32 = 0.5;

/// Sub-steps are shortened until no body of a loose or direct linkage outside a heap turns by more than this
/// many radians in one.
pub(crate) const MAX_SUBSTEP_ANGLE: f32 = 0.4;

/// Two bodies that tumble as one lose energy in the wide solver, which shows above this many radians a step.
const MAX_TUMBLING_ANGLE: f32 = 0.02;

/// A joint that ends a step this many radians beyond a lock or a limit is mended.
const MAX_BEND: f32 = 0.1;

const JOINTS_PER_JOB: usize = 512;

/// The bodies that a moving joint joins, and how it is to be solved.
#[derive(Clone, Copy)]
pub(crate) struct JointConstraint {
    pub body_refs: [BodyRef; 2],
    pub layout: Layout,
    /// That of its linkage, in this step.
    pub class: Class,
    pub effort: Effort,
}

#[derive(Default)]
pub(crate) struct JointPlan {
    /// One for each moving joint.
    pub constraints: List<JointConstraint>,
    /// For each moving body of a net, `Σ |F| |r|` over its joints, in newton metres per radian. It is empty
    /// if there is no net.
    pub spin_stiffnesses: List<f32>,
    /// The rows of the moving joints that can break.
    pub breakable: List<u32>,
    /// The linkages that may need mending, with repeats.
    pub torn: List<u32>,
    pub burdens: Burdens,
    pub walls: Walls,
    linkages: Linkages,
    /// The revision of the joints that the linkages, and the two lists below, were found for.
    revision: Option<u64>,
    /// The rows of the joints that are wide only while their bodies turn by under some angle in a step.
    speed_limits: List<(u32, f32)>,
    /// The length of each joint's two arms.
    arms: Scratch<[f32; 2]>,
}

impl JointPlan {
    /// Call after a restore. See [`BroadPhase::forget_plan`](crate::broad::BroadPhase::forget_plan).
    pub fn forget(&mut self) {
        self.revision = None;
    }

    /// Plans a step. No body may wake or be removed until its solve is over.
    pub fn update<const N: usize, D: Geometry<N>>(
        &mut self,
        StepContext { workers, dt, .. }: StepContext,
        state: &State<N, D>,
        contacts: &[Constraint],
    ) {
        let State { bodies, joints, .. } = state;
        if self.revision.replace(joints.revision) != Some(joints.revision) {
            self.survey(state);
        }
        self.torn.clear();
        self.torn.reserve_for(self.linkages.all.len());
        let moving_count = bodies.sets.rows(SolverSet::Moving).len();
        let row_of = bodies.pool.rows();
        let body_ref = |body: u32| match (body != NONE).then(|| row_of(body) as usize) {
            Some(row) if row < moving_count => {
                BodyRef::moving(row, bodies.hot(row).0.dynamic.get(bodies.hot(row).1) > 0.0)
            }
            _ => BodyRef::RESTING,
        };
        let setups = &joints.setups[..joints.moving_count()];
        let blank = JointConstraint {
            body_refs: [BodyRef::RESTING; 2],
            layout: Layout::Pin,
            class: Class::Single,
            effort: Effort::Standard,
        };
        self.constraints.truncate(setups.len());
        self.constraints.reserve_for(setups.len());
        self.constraints.resize(setups.len(), blank);
        let linkages = &self.linkages;
        let sources = setups.chunks(JOINTS_PER_JOB).zip(linkages.indices.chunks(JOINTS_PER_JOB));
        workers.each(
            self.constraints.chunks_mut(JOINTS_PER_JOB).zip(sources),
            |(constraints, (setups, indices))| {
                for (constraint, (setup, &linkage)) in constraints.iter_mut().zip(setups.iter().zip(indices))
                {
                    *constraint = JointConstraint {
                        body_refs: [body_ref(setup.bodies[0]), body_ref(setup.bodies[1])],
                        layout: setup.shape.layout,
                        class: linkages.all[linkage as usize].class,
                        ..blank
                    };
                }
            },
        );
        self.promote_fast(state, dt);
        self.measure_nets(state, moving_count);
        let mut burdens = std::mem::take(&mut self.burdens);
        burdens.weigh(state, self, contacts);
        self.burdens = burdens;
    }

    fn survey<const N: usize, D: Geometry<N>>(&mut self, state: &State<N, D>) {
        let State { bodies, joints, .. } = state;
        self.breakable.clear();
        self.speed_limits.clear();
        self.linkages.all.clear();
        if joints.moving_count() == 0 {
            return;
        }
        self.linkages.find(state);
        let arms = self.arms.room(joints.moving_count());
        for ((row, setup), arms) in (0..).zip(joints.setups.iter()).zip(arms) {
            *arms = [0, 1].map(|side| {
                if setup.bodies[side] == NONE {
                    0.0
                } else {
                    arm(setup, side, bodies.view(setup.bodies[side]))
                }
            });
            if setup.strength != [f32::MAX; 2] {
                self.breakable.push(row);
            }
            let is_single =
                self.linkages.all[self.linkages.indices[row as usize] as usize].class == Class::Single;
            let is_gyroscope =
                is_single && setup.shape.layout != Layout::Line && setup.shape.free_rotations::<N>() > 1;
            let is_pair = is_single
                && setup
                    .bodies
                    .iter()
                    .all(|&body| bodies.pool.get(body).is_some_and(|body| body.kind.has_mass()));
            if N == 3 && is_pair && setup.shape.layout != Layout::Line {
                self.speed_limits.push((row, MAX_TUMBLING_ANGLE));
            } else if is_axle(setup) || is_gyroscope {
                self.speed_limits.push((row, MAX_AXLE_ANGLE));
            }
        }
        self.breakable.fit_capacity();
        self.speed_limits.fit_capacity();
    }

    /// Has the linkages that turn too fast for the wide solver solved directly. An axle with limits cannot
    /// spin fast for long.
    fn promote_fast<const N: usize, D: Geometry<N>>(&mut self, state: &State<N, D>, dt: f32) {
        for &(row, max_angle) in self.speed_limits.iter() {
            let is_fast = |body: &BodyRef| {
                let (cold, lane) = state.bodies.cold(body.row());
                cold.angular_velocity.get(lane).length() * dt > max_angle
            };
            let row = row as usize;
            let JointConstraint { body_refs, class, .. } = self.constraints[row];
            let is_limited = || state.joints.freedom(&state.joints.setups[row], N).limits.is_some();
            if body_refs.iter().filter(|&&body| body != BodyRef::RESTING).any(is_fast)
                && (class == Class::Single || class == Class::Loose && !is_limited())
            {
                let members = self.linkages.all[self.linkages.indices[row] as usize].members.clone();
                self.linkages.members[members]
                    .iter()
                    .for_each(|&row| self.constraints[row as usize].class = Class::Direct);
            }
        }
    }

    fn measure_nets<const N: usize, D: Geometry<N>>(&mut self, state: &State<N, D>, moving_count: usize) {
        self.spin_stiffnesses.clear();
        for net in self.linkages.all.iter().filter(|linkage| linkage.class == Class::Net) {
            // The last entry stands for all bodies that are not dynamic.
            self.spin_stiffnesses.reserve_for(moving_count + 1);
            self.spin_stiffnesses.resize(moving_count + 1, 0.0);
            for row in self.linkages.members[net.members.clone()].iter().map(|&row| row as usize) {
                let force = <[f32; N]>::first_of(&state.joints.loads[row].forces).length();
                for (body, arm) in self.constraints[row].body_refs.into_iter().zip(self.arms[row]) {
                    self.spin_stiffnesses[body.dynamic_row_or(moving_count)] += force * arm;
                }
            }
        }
    }

    pub fn linkages(&self) -> &[Linkage] {
        &self.linkages.all
    }

    /// The rows of a linkage's joints.
    pub fn rows_of(&self, linkage: &Linkage) -> &[u32] {
        &self.linkages.members[linkage.members.clone()]
    }

    /// The rows of a linkage's dynamic bodies, with repeats.
    pub fn body_rows_of(&self, linkage: &Linkage) -> impl Iterator<Item = usize> {
        let bodies = self.rows_of(linkage).iter().flat_map(|&row| self.constraints[row as usize].body_refs);
        bodies.filter(|body| body.is_dynamic()).map(|body| body.row())
    }

    /// Gives all joints of the linkage at `index` an effort.
    pub fn set_effort(&mut self, index: usize, effort: Effort) {
        let rows = &self.linkages.members[self.linkages.all[index].members.clone()];
        rows.iter().for_each(|&row| self.constraints[row as usize].effort = effort);
    }

    /// The constraint of a linkage's first joint, whose class and effort are those of all.
    pub fn first_of(&self, linkage: &Linkage) -> &JointConstraint {
        &self.constraints[self.rows_of(linkage)[0] as usize]
    }

    /// The linkage of the joint in a moving row.
    #[inline]
    pub fn linkage_of(&self, row: usize) -> &Linkage {
        &self.linkages.all[self.linkages.indices[row] as usize]
    }

    /// Whether a joint of a `linkage` needs mending, if it is out by this length and this angle.
    #[inline]
    pub fn is_torn(tolerances: &Tolerances, linkage: &Linkage, [stretch, bend]: [f32; 2]) -> bool {
        stretch > tolerances.for_size(linkage.size).slop || bend > MAX_BEND
    }

    /// Notes that the joint in a moving row may need mending.
    #[inline]
    pub fn note_torn(&mut self, row: usize) {
        let linkage = self.linkages.indices[row];
        if self.constraints[row].class != Class::Net && self.torn.last() != Some(&linkage) {
            self.torn.push(linkage);
        }
    }

    /// Notes that a later stage has moved these bodies, without regard to their joints.
    pub fn note_moved<const N: usize, D: Geometry<N>>(
        &mut self,
        State { joints, .. }: &State<N, D>,
        bodies: &[u32],
    ) {
        if !self.constraints.is_empty() {
            let rows = bodies.iter().flat_map(|&body| joints.of(body)).map(|slot| joints.pool.row(slot));
            rows.filter(|&row| row < joints.moving_count()).for_each(|row| self.note_torn(row));
        }
    }
}
