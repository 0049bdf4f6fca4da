//! An island's joints as rows of its system.
//!
//! | File | Job |
//! |---|---|
//! | `mod.rs` | building the rows, and recording their impulses |
//! | `laws.rs` | the rows' laws in each kind of solve |
//! | `servos.rs` | how hard each servo can brake |
//! | `stiffness.rs` | the dampers that keep a taut chain stable |

mod laws;
mod servos;
mod stiffness;

use std::{array, ops::Range};

use throng_exec::{List, greater, lesser};

pub(super) use self::laws::Aim;
use self::{servos::ServoGauge, stiffness::Damper};
use super::{
    bodies::{IslandBodies, angular},
    row::{Jacobian, Law as RowLaw, Row},
    system::System,
    twist::{self, Twist, freedoms},
};
use crate::{
    base::Floats,
    joint::{Ends, Law, Mobilities, Placement, Rows, TRIANGLE_LEN, Wrench, mobilities_at_zero},
    math::{
        self,
        vector64::{Point, between, length, to_f32, to_f64},
    },
    solver::SolverKernels,
    state::{JointLoad, JointSetup, Layout, NONE, State},
};

/// What a row does for its joint.
#[derive(Clone, Copy, PartialEq)]
enum Role {
    Lock,
    Spring,
    Friction,
    Motor,
    /// The lower limit, at 0, or the upper one, at 1.
    Limit(usize),
    Cone,
}

/// One row of the system.
#[derive(Clone, Copy)]
struct Part {
    role: Role,
    axis: usize,
    /// The row's Jacobian is the axis' times this. It makes an angular row a speed, and an upper limit a
    /// push.
    scale: f64,
}

struct IslandJoint<const N: usize, D: SolverKernels<N>> {
    /// The joint's row in the world.
    row: usize,
    bodies: [usize; 2],
    load: JointLoad<N, D>,
    /// The length by which an angle of this joint is compared with other lengths.
    lever: f64,
    /// An error of less than this length is left alone.
    rounding: f64,
    rows: Rows<f64, N>,
    /// Its range of [`IslandJoints::parts`].
    parts: Range<usize>,
    /// Each free axis' mobility while the locked ones hold. It is found only for a spring or a motor.
    mobilities: [f64; 6],
    /// For a servo's axis, how fast it can brake for each unit of its force. It is infinite for any other.
    braking: [f64; 6],
    /// The mobility that each axis' spring is tuned to.
    spring_mobilities: [f64; 6],
    /// The first linear axis at the start of the step.
    first_direction: Point<N>,
    /// The impulse along each axis in the last solve, and that of the cone.
    impulses: ([f64; 6], f64),
    total: Wrench<f64, N>,
}

#[derive(Default)]
pub(super) struct IslandJoints<const N: usize, D: SolverKernels<N>> {
    joints: Vec<IslandJoint<N, D>>,
    /// One for each of the system's rows, from its first joint row on. The dampers' rows come after those.
    parts: Vec<Part>,
    dampers: Vec<Damper>,
    /// For each dynamic body, the angular velocity that its dampers leave alone, their stiffness, and the
    /// longest lever of its joints, which is zero if it has none.
    steady_spins: Vec<[f64; 3]>,
    stiffnesses: Vec<f64>,
    levers: Vec<f64>,
    /// The velocities when the rows were built, and in 3D what a sub-step of tumbling adds to them.
    velocities: Vec<Twist>,
    tumbling: Vec<Twist>,
    unsolved_velocities: Vec<Twist>,
    /// The weight of a locked linear row, and the mass and the size of the island.
    lock_weight: f64,
    mass: f64,
    extent: f64,
    gauge: ServoGauge<N>,
}

/// What a step has found out about the joints and their bodies, for the state.
#[derive(Default)]
pub(super) struct JointOutput<const N: usize, D: SolverKernels<N>> {
    /// By the joint's row, and by the body's slot.
    loads: List<(usize, JointLoad<N, D>)>,
    steady_spins: List<(u32, D::Angular)>,
}

impl<const N: usize, D: SolverKernels<N>> JointOutput<N, D> {
    /// Moves the results to the state.
    pub fn store(&mut self, State { joints, .. }: &mut State<N, D>) {
        if !self.loads.is_empty() {
            self.loads.fit_capacity();
            self.steady_spins.fit_capacity();
        }
        self.loads.drain(..).for_each(|(row, load)| joints.set_load(row, load));
        for (body, spin) in self.steady_spins.drain(..) {
            joints.steady_spins.set(body, if spin.length().is_finite() { spin } else { Floats::ZERO });
        }
    }
}

/// A lock is a spring whose weight is the island's mass times a stiffness. That is at least the first number
/// for each body, as the joints of a chain give way in series.
///
/// Joints that lock the same motion twice, as two hinges of a door do, are out of line by their rounding.
/// They stress each other in proportion to the stiffness and the speed. So the stiffness is the second number
/// divided by the greatest speed, in length units a second, and it reaches the third only near rest.
const LOCK_STIFFNESS_PER_BODY: f64 = 100.0;
const LOCK_STIFFNESS_AT_UNIT_SPEED: f64 = 300.0;
const LOCK_STIFFNESS_AT_REST: f64 = 1e5;

/// A joint is blocked if closing leaves it with over this fraction of its error, and with more than the slop.
const BLOCKED_FRACTION: f64 = 0.45;

impl<const N: usize, D: SolverKernels<N>> IslandJoints<N, D> {
    pub fn is_empty(&self) -> bool {
        self.joints.is_empty()
    }

    pub fn len(&self) -> usize {
        self.joints.len()
    }

    /// The joints' rows in the world.
    pub fn rows(&self) -> impl Iterator<Item = usize> {
        self.joints.iter().map(|joint| joint.row)
    }

    /// The indices of the joints' bodies, with repeats.
    pub fn bodies(&self) -> impl Iterator<Item = usize> {
        self.joints.iter().flat_map(|joint| joint.bodies)
    }

    /// Takes the joints in these `rows`, whose dynamic bodies the island has already.
    pub fn load(
        &mut self,
        state: &State<N, D>,
        bodies: &mut IslandBodies<N, D>,
        rows: impl Iterator<Item = usize>,
    ) {
        self.joints.clear();
        for row in rows {
            let setup = &state.joints.setups[row];
            let sides = setup.bodies.map(|body| match body {
                NONE => bodies.ground(),
                _ => bodies.index_or_copy(&state.bodies, state.bodies.pool.row(body)),
            });
            let load = state.joints.loads[row];
            let placement = place(setup, bodies, sides);
            let rows = Rows::new(&placement, setup.shape.layout, load.angle.into());
            let has_spring = (0..freedoms(N)).any(|axis| {
                setup.shape.is_detailed(axis) && state.joints.freedom(setup, axis).spring.is_some()
            });
            let (mut lever, mut size) = (0.0, f64::INFINITY);
            for side in (0..2).filter(|&side| sides[side] < bodies.dynamic_count()) {
                let radius = bodies.radius(sides[side]);
                lever = greater(greater(radius, length(rows.anchors[side])), lever);
                size = if radius > 0.0 && radius < size { radius } else { size };
            }
            self.joints.push(IslandJoint {
                row,
                bodies: sides,
                load,
                lever: if lever > 0.0 { lever } else { state.tolerances.unit.into() },
                rounding: state.tolerances.for_size(size as f32).rounding.into(),
                rows,
                parts: 0..0,
                mobilities: [0.0; 6],
                braking: [f64::INFINITY; 6],
                spring_mobilities: if has_spring {
                    tune_springs(bodies, sides, &placement, setup)
                } else {
                    [0.0; 6]
                },
                first_direction: rows.directions[0],
                impulses: ([0.0; 6], 0.0),
                total: Wrench { force: [0.0; N], torque: [0.0; 3] },
            });
        }
        if !self.is_empty() {
            let count = bodies.dynamic_count();
            self.mass = (0..count).map(|body| bodies.mass(body)).sum();
            self.lock_weight = self.mass * lock_stiffness(bodies, state.tolerances.unit);
            self.extent = (0..count)
                .map(|body| length(between(bodies.center(0), bodies.center(body))))
                .fold(0.0, greater);
            self.load_dampers(state, bodies);
            self.gauge_servos(state, bodies);
        }
    }

    /// Adds the rows to a system that has its contacts, and finishes it. The bodies must have been published.
    pub fn build(
        &mut self,
        state: &State<N, D>,
        bodies: &IslandBodies<N, D>,
        system: &mut System<N>,
        h: f64,
    ) {
        system.first_joint_row = system.problem.rows.len();
        self.parts.clear();
        self.dampers.clear();
        if !self.is_empty() {
            self.velocities.clone_from(&bodies.velocities);
            if N == 3 {
                bodies.predict_tumbling(h, &mut self.tumbling);
            }
            for joint in &mut self.joints {
                let setup = &state.joints.setups[joint.row];
                joint.rows = Rows::new(
                    &place(setup, bodies, joint.bodies),
                    setup.shape.layout,
                    joint.load.angle.into(),
                );
                joint.load.angle = joint.rows.positions[N] as f32;
                joint.add_rows(state, system, &mut self.parts);
            }
            self.add_sway_dampers(state, system);
            self.reserve_spin_dampers(system);
        }
        system.finish();
    }

    /// The greatest length and the greatest angle by which any joint is beyond a lock or a limit.
    pub fn errors(&self, state: &State<N, D>) -> [f32; 2] {
        let mut errors = [0.0; 2];
        for joint in &self.joints {
            for part in &self.parts[joint.parts.clone()] {
                let error = &mut errors[usize::from(part.axis >= N)];
                *error = greater((joint.error(state, part) / part.scale).abs() as f32, *error);
            }
        }
        errors
    }

    /// Whether no joint is out by enough to be worth a solve.
    pub fn are_closed(&self, state: &State<N, D>) -> bool {
        self.joints.iter().all(|joint| {
            self.parts[joint.parts.clone()]
                .iter()
                .all(|part| joint.error(state, part).abs() <= 2.0 * joint.rounding)
        })
    }

    /// Whether these `shifts`, which close the joints to first order, leave each within its rounding or
    /// within the `tolerance`. An anchor strays from its tangent by `r θ² / 2`.
    pub fn are_closed_by(&self, shifts: &[Twist], tolerance: f64) -> bool {
        self.joints.iter().all(|joint| {
            let turns = joint.bodies.map(|body| f64::from(angular::<N, D>(&shifts[body]).length()));
            0.5 * joint.lever * math::dot(turns, turns) <= greater(tolerance, joint.rounding)
        })
    }

    /// Adds the joints' present forces to the mean loads that the state has for the step.
    pub fn add_to_loads(&self, State { joints, .. }: &mut State<N, D>) {
        for joint in &self.joints {
            let Wrench { force, torque } =
                joint.rows.wrench(to_f64(joint.load.forces), joint.load.swing_torque.into());
            let mut load = joints.loads[joint.row];
            load.force = math::add(load.force, to_f32(force));
            load.torque = load.torque.plus_scaled(Floats::first_of(&to_f32(torque)), 1.0);
            joints.set_load(joint.row, load);
        }
    }

    /// Adds the impulses of a solve to the joints' totals.
    pub fn record_impulses(&mut self) {
        self.joints.iter_mut().for_each(|joint| joint.record(1.0));
    }

    /// Adds the pull of the joints that a solve of displacements could not close to their totals for a step
    /// of `dt` seconds, and returns whether there are any. Something is in the way of such a joint, so it may
    /// break.
    pub fn record_blocked(&mut self, state: &State<N, D>, system: &System<N>, dt: f64) -> bool {
        let (rows, slop) = (&system.problem.rows[system.first_joint_row..], f64::from(state.tolerances.slop));
        let is_blocked = |row: &Row| {
            row.law == RowLaw::Lock && row.velocity.abs() > greater(BLOCKED_FRACTION * row.bias.abs(), slop)
        };
        let mut is_any_blocked = false;
        for joint in self.joints.iter_mut().filter(|joint| rows[joint.parts.clone()].iter().any(is_blocked)) {
            joint.record(1.0 / dt);
            is_any_blocked = true;
        }
        is_any_blocked
    }

    /// Takes the impulses of a solve, which stood for `time` seconds, as the joints' present forces.
    pub fn store_forces(&mut self, time: f64) {
        for joint in &mut self.joints {
            let (impulses, swing_impulse) = joint.impulses;
            for axis in 0..freedoms(N) {
                joint.load.forces[axis] = (impulses[axis] / time) as f32;
            }
            joint.load.swing_torque = (swing_impulse / time) as f32;
        }
    }

    /// Adds the results of a step of `dt` seconds to the `output`.
    pub fn write_results(
        &self,
        state: &State<N, D>,
        bodies: &IslandBodies<N, D>,
        dt: f64,
        output: &mut JointOutput<N, D>,
    ) {
        if self.is_empty() {
            return;
        }
        output.loads.extend(self.joints.iter().map(|joint| {
            let Wrench { force, torque } = joint.total;
            let load = JointLoad {
                force: to_f32(math::scale(force, 1.0 / dt)),
                torque: Floats::first_of(&to_f32(math::scale(torque, 1.0 / dt))),
                steady_spin: joint.next_steady_spin(dt),
                ..joint.load
            };
            (joint.row, load)
        }));
        output.steady_spins.extend(self.next_steady_spins(state, bodies, dt));
    }
}

fn lock_stiffness<const N: usize, D: SolverKernels<N>>(bodies: &IslandBodies<N, D>, unit: f32) -> f64 {
    let count = bodies.dynamic_count();
    let speeds = bodies.velocities.iter().enumerate().map(|(body, velocity)| {
        length::<N>(twist::linear(velocity))
            + f64::from(angular::<N, D>(velocity).length()) * bodies.radius(body)
    });
    let for_speed = LOCK_STIFFNESS_AT_UNIT_SPEED * f64::from(unit) / speeds.fold(0.0, greater);
    greater(lesser(for_speed, LOCK_STIFFNESS_AT_REST), LOCK_STIFFNESS_PER_BODY * count as f64)
}

/// The placement of a joint between the island's bodies at these indices.
#[inline(always)]
fn place<const N: usize, D: SolverKernels<N>>(
    setup: &JointSetup<N, D>,
    bodies: &IslandBodies<N, D>,
    [a, b]: [usize; 2],
) -> Placement<f64, N> {
    let a = (a != bodies.ground()).then(|| bodies.view(a));
    Ends::new(setup, a, bodies.view(b), to_f32(bodies.origin())).to_f64().place()
}

fn tune_springs<const N: usize, D: SolverKernels<N>>(
    bodies: &IslandBodies<N, D>,
    sides: [usize; 2],
    placement: &Placement<f64, N>,
    setup: &JointSetup<N, D>,
) -> [f64; 6] {
    let linear =
        sides.into_iter().filter(|&body| body < bodies.dynamic_count()).map(|body| 1.0 / bodies.mass(body));
    let tensors = sides.map(|body| bodies.inverse_inertia(body).map(to_f64));
    let is_locked = array::from_fn(|axis| setup.shape.is_locked(axis).into());
    mobilities_at_zero(placement, linear.sum(), is_locked, |side, impulse| {
        math::to_basis(&tensors[side], impulse)
    })
}

impl<const N: usize, D: SolverKernels<N>> IslandJoint<N, D> {
    #[inline(always)]
    fn law(&self, State { joints, .. }: &State<N, D>, axis: usize) -> Law<f64> {
        let setup = &joints.setups[self.row];
        let law = Law::of(joints.freedom(setup, axis), setup.shape.layout);
        if axis > 0 && setup.shape.layout == Layout::Line {
            law.across::<N>(self.load.forces[0].into())
        } else {
            law
        }
    }

    /// The Jacobian of one axis.
    #[inline(always)]
    fn jacobian(&self, axis: usize) -> Jacobian {
        let mut sides = [Twist::default(); 2];
        for (side, twist) in sides.iter_mut().enumerate() {
            if axis < N {
                twist[..N].copy_from_slice(&self.rows.directions[axis]);
            }
            twist[N..freedoms(N)].copy_from_slice(&self.rows.lever(axis, side)[..freedoms(N) - N]);
        }
        Jacobian([twist::scaled::<N>(&sides[0], -1.0), sides[1]])
    }

    /// The twists of the joint's two bodies, out of those of `all`.
    #[inline(always)]
    fn own(&self, all: &[Twist]) -> [Twist; 2] {
        [all[self.bodies[0]], all[self.bodies[1]]]
    }

    /// Adds a row along an axis that has this Jacobian.
    #[inline(always)]
    fn add_row(&self, system: &mut System<N>, role: Role, axis: usize, Jacobian([a, b]): Jacobian) -> Part {
        let sign = if matches!(role, Role::Limit(1) | Role::Cone) { -1.0 } else { 1.0 };
        let scale = if axis < N { sign } else { sign * self.lever };
        system.add_row(Jacobian([twist::scaled::<N>(&a, scale), twist::scaled::<N>(&b, scale)]), 0.0);
        Part { role, axis, scale }
    }

    fn add_rows(&mut self, state: &State<N, D>, system: &mut System<N>, parts: &mut Vec<Part>) {
        let setup = &state.joints.setups[self.row];
        let first = parts.len();
        system.add_constraint(self.bodies);
        let mut needs_mobilities = false;
        for axis in 0..freedoms(N) {
            if setup.shape.is_locked(axis) {
                parts.push(self.add_row(system, Role::Lock, axis, self.jacobian(axis)));
            } else if setup.shape.is_detailed(axis) {
                let (freedom, law) = (state.joints.freedom(setup, axis), self.law(state, axis));
                let roles = [
                    (Role::Spring, freedom.spring.is_some()),
                    (Role::Friction, freedom.friction > 0.0),
                    (Role::Motor, freedom.motor.is_some()),
                    (Role::Limit(0), law.has_limit(0)),
                    (Role::Limit(1), law.has_limit(1)),
                ];
                for &(role, _) in roles.iter().filter(|role| role.1) {
                    parts.push(self.add_row(system, role, axis, self.jacobian(axis)));
                }
                needs_mobilities |= freedom.spring.is_some() || law.is_servo();
            }
        }
        if setup.max_swing.is_some_and(|angle| angle > 0.0) {
            let ([y, z], [ny, nz]) = ([4, 5].map(|axis| self.jacobian(axis).0), self.rows.swing_axis);
            let swing = [0, 1].map(|side| math::add(math::scale(y[side], ny), math::scale(z[side], nz)));
            parts.push(self.add_row(system, Role::Cone, 4, Jacobian(swing)));
        }
        self.parts = first..parts.len();
        if needs_mobilities {
            self.find_mobilities(setup.shape.locked, system);
        }
    }

    fn find_mobilities(&mut self, locked: u8, system: &System<N>) {
        let mobilities = self.bodies.map(|body| system.problem.mobility(body));
        let mut scaled = [[Twist::default(); 2]; 6];
        let mut matrix = Mobilities([0.0; TRIANGLE_LEN]);
        for i in 0..freedoms(N) {
            let Jacobian(jacobian) = self.jacobian(i);
            scaled[i] = [0, 1].map(|side| mobilities[side].transposed_times::<N>(&jacobian[side]));
            for j in 0..=i {
                matrix.set(
                    i,
                    j,
                    (0..2).map(|side| twist::dot::<N>(&scaled[i][side], &scaled[j][side])).sum(),
                );
            }
        }
        for pivot in (0..freedoms(N)).filter(|pivot| locked >> pivot & 1 != 0) {
            // A slight compliance keeps the sweep finite where a body's locked rotation makes rows redundant.
            matrix.set(pivot, pivot, matrix.get(pivot, pivot) * (1.0 + 1e-12));
            matrix.sweep(freedoms(N), pivot, 1.0);
        }
        self.mobilities = array::from_fn(|axis| greater(matrix.get(axis, axis), 0.0));
    }

    /// The position of a lock or a limit's row, which is negative beyond a limit. Other rows have none.
    fn separation(&self, state: &State<N, D>, part: &Part) -> f64 {
        let from = |end: usize| self.rows.positions[part.axis] - self.law(state, part.axis).limits[end];
        part.scale
            * match part.role {
                Role::Lock => from(0),
                Role::Limit(end) => from(end),
                Role::Cone => {
                    self.rows.swing - f64::from(state.joints.setups[self.row].max_swing.unwrap_or(0.0))
                }
                _ => 0.0,
            }
    }

    /// How far a row is from where it may be.
    fn error(&self, state: &State<N, D>, part: &Part) -> f64 {
        let separation = self.separation(state, part);
        if part.role == Role::Lock { separation } else { greater(-separation, 0.0) }
    }

    /// Adds the impulses of the last solve, times a `factor`, to the total.
    fn record(&mut self, factor: f64) {
        let (impulses, swing_impulse) = self.impulses;
        let Wrench { force, torque } =
            self.rows.wrench(math::scale(impulses, factor), swing_impulse * factor);
        self.total = Wrench {
            force: math::add(self.total.force, force),
            torque: math::add(self.total.torque, torque),
        };
    }

    /// Takes the impulses of a solve, from the `parts` and the `rows` of all joints.
    fn sum_impulses(&mut self, parts: &[Part], rows: &[Row]) {
        self.impulses = ([0.0; 6], 0.0);
        let (impulses, swing_impulse) = &mut self.impulses;
        for (part, row) in parts[self.parts.clone()].iter().zip(&rows[self.parts.clone()]) {
            *if part.role == Role::Cone { &mut *swing_impulse } else { &mut impulses[part.axis] } +=
                row.impulse * part.scale;
        }
    }
}
