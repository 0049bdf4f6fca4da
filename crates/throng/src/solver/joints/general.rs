//! Joints of any kind, as one block of rows.
//!
//! An iteration solves all the locked axes together, and then each free axis and the cone in turn, with the
//! locked ones following (`joint/mobility.rs`). So a joint with one free axis is solved exactly, however far
//! its anchors are from the centres of mass.
//!
//! An axis that no lane locks or acts on is skipped, which changes no bit of any lane.

use std::f32::consts::TAU;

use fearless_simd::{Simd, f32x8, prelude::*};
use throng_exec::{LANES, greater};

use super::{BAUMGARTE, JointBatch, JointResult, Moment, TileJoint, free_axis::FreeAxis, pair::BodyPair};
use crate::{
    base::Floats,
    joint::{LAW_LEN, Law, Mobilities, Placement, Rows, TRIANGLE_LEN, Wrench, mobilities_at_zero},
    math::{
        self, Lanes,
        spatial::{self, Angular, angular_dot, freedoms},
        wide,
    },
    solver::{SolverBodies, SolverKernels, Substep},
    state::{Freedom, JointLoad, Layout, State},
};

/// An angle's error is closed at up to this many radians a second.
const MAX_PUSH_SPIN: f32 = 10.0;

/// A linear axis' compliance follows its mobility only up to this many times that of the bodies' centres. The
/// rest comes from a small inertia on a long arm, and the joint would sag by far more than its load warrants.
const MAX_COMPLIANT_LEVERAGE: f32 = 4.0;

#[derive(Clone, Copy, Default)]
struct Axis {
    /// 1 in the lanes that lock the axis, and otherwise 0.
    is_locked: Lanes<f32>,
    impulse: Lanes<f32>,
    curvature: Lanes<f32>,
    position: Lanes<f32>,
    /// `Γ`: what a locked axis adds to its entry on the diagonal of `K`.
    give: Lanes<f32>,
    /// The mass or the inertia that a spring is tuned to.
    spring_mass: Lanes<f32>,
    law: Lanes<[f32; LAW_LEN]>,
}

/// For each property, a bit for each axis that has it in some lane.
#[derive(Clone, Copy, Default)]
struct Usage {
    locked: u8,
    /// Free, and with a limit, a spring, friction or a motor.
    governed: u8,
    /// With one of the last three.
    driven: u8,
    has_spring: bool,
    has_cone: bool,
}

#[derive(Clone, Copy, Default)]
#[repr(C, align(64))]
pub(super) struct GeneralBatch<const N: usize, D: SolverKernels<N>> {
    usage: Usage,
    layout: Option<Layout>,
    pair: BodyPair<N, D>,
    frames: [Lanes<D::Rotation>; 2],
    anchors: [Lanes<[f32; N]>; 2],
    directions: [Lanes<[f32; N]>; 3],
    angular_axes: [Lanes<D::Angular>; 3],
    total_force: Lanes<[f32; N]>,
    total_torque: Lanes<D::Angular>,
    mobilities: Mobilities<Lanes<f32>>,
    axes: [Axis; 6],
    /// The angle at the start of the step.
    first_angle: Lanes<f32>,
    max_swing: Lanes<f32>,
    swing: Lanes<f32>,
    swing_axis: Lanes<[f32; 2]>,
    swing_impulse: Lanes<f32>,
}

#[inline(always)]
fn has(bits: u8, axis: usize) -> bool {
    bits >> axis & 1 != 0
}

impl<const N: usize, D: SolverKernels<N>> JointBatch<N, D> for GeneralBatch<N, D> {
    const READS_FREEDOMS: bool = true;

    #[inline(always)]
    fn load<S: Simd>(
        &mut self,
        simd: S,
        joints: [Option<&TileJoint>; LANES],
        state: &State<N, D>,
        bodies: &SolverBodies<'_, N, D>,
        h: f32,
    ) {
        let placement = self.pair.load(simd, &joints, state, bodies);
        self.frames = [Lanes::first_of(&placement.frames[0]), Lanes::first_of(&placement.frames[1])];
        (self.total_force, self.total_torque) = (Lanes::ZERO, Lanes::ZERO);
        self.usage = Usage::default();
        self.layout = joints[0].map(|joint| joint.layout);
        let free = Lanes::first_of(&wide::splat(simd, Law::floats(&Freedom::FREE, Layout::Slide)));
        for axis in &mut self.axes[..freedoms(N)] {
            [axis.is_locked, axis.impulse, axis.spring_mass] = [Lanes::ZERO; 3];
            axis.law = free;
        }
        self.swing_impulse = Lanes::ZERO;
        for (lane, joint) in joints.iter().enumerate() {
            let Some(joint) = joint else { break };
            self.load_lane(lane, state, joint.row as usize, h);
        }
        if self.usage.has_spring {
            self.tune_springs(simd, &placement);
        }
    }

    #[inline(always)]
    fn linearise<S: Simd>(
        &mut self,
        simd: S,
        bodies: &mut SolverBodies<'_, N, D>,
        substep: &Substep,
        moment: Moment,
    ) {
        let layout = self.layout.unwrap_or(Layout::Slide);
        let frames = [self.frames[0].load_padded(simd), self.frames[1].load_padded(simd)];
        let displacements = self.pair.gather(simd, bodies.displacements);
        let placement = self.pair.placement(simd, frames, &displacements);
        let rows = if N == 2 && moment != Moment::Start && layout != Layout::Line {
            let turned = displacements[1][N] - displacements[0][N];
            Rows::planar(&placement, layout, self.first_angle.register(simd) + turned)
        } else {
            Rows::new(&placement, layout, self.axes[N].position.register(simd))
        };
        if moment == Moment::Start {
            self.first_angle = Lanes::of(rows.positions[N]);
        }
        self.swing = Lanes::of(rows.swing);
        for axis in 0..freedoms(N) {
            self.axes[axis].position = Lanes::of(rows.positions[axis]);
        }
        if moment == Moment::End {
            return;
        }

        // A warm start adds v - v_free, so what it should add besides is taken from v_free.
        let (impulses, swing_impulse) = (self.impulses(simd), self.swing_impulse.register(simd));
        let (mut linear, mut angular) = about_centers(&rows, math::scale(impulses, -1.0), -swing_impulse);
        if moment == Moment::Between {
            let (old_linear, old) = about_centers(&self.rows(simd), impulses, swing_impulse);
            linear = math::add(linear, old_linear);
            angular = [math::add(angular[0], old[0]), math::add(angular[1], old[1])];
        }
        let mut free_velocities = self.pair.gather(simd, bodies.free_velocities);
        self.pair.apply(&mut free_velocities, linear, angular);
        self.pair.scatter(bodies.free_velocities, free_velocities);

        let velocities = self.pair.gather(simd, bodies.velocities);
        let curvatures = rows.curvatures(layout, &velocities, f32x8::splat(simd, substep.h));
        for axis in 0..freedoms(N) {
            self.axes[axis].curvature = Lanes::of(curvatures[axis]);
        }
        self.set_rows(&rows);
        self.factorise(simd, &rows);
    }

    #[inline(always)]
    fn solve<S: Simd>(
        &mut self,
        simd: S,
        body_velocities: &mut [D::Motion],
        substep: &Substep,
        has_bias: bool,
    ) {
        let zero = f32x8::splat(simd, 0.0);
        let mut velocities = self.pair.gather(simd, body_velocities);
        let rows = self.rows(simd);
        let old = self.impulses(simd);

        // `results` holds the speed of each free axis, and the opposite of the change of each locked one's
        // impulse. Both respond to an impulse on any axis through its column of the swept matrix.
        let mut errors = rows.rates(&velocities);
        let mut results = errors;
        for axis in 0..freedoms(N) {
            let is_locked = self.axes[axis].is_locked.register(simd).simd_gt(0.0);
            let speed = errors[axis] + self.axes[axis].curvature.register(simd);
            let bias = if has_bias { self.bias(simd, axis, substep) } else { zero };
            errors[axis] = wide::masked(is_locked, speed + bias);
            results[axis] = wide::masked(!is_locked, speed);
        }
        for axis in 0..freedoms(N) {
            if has(self.usage.locked, axis) {
                respond::<S, N>(&mut results, &self.mobilities, axis, -errors[axis]);
            }
        }

        let mut changes = [zero; 6];
        for axis in 0..freedoms(N) {
            if has(self.usage.governed, axis) {
                let mobility = self.mobilities.get(axis, axis).register(simd);
                let free = self.free_axis(axis, results[axis], mobility, old[axis], substep, has_bias);
                let mut law = Law::from_floats(self.axes[axis].law.load(simd));
                if axis > 0 && self.layout == Some(Layout::Line) {
                    law = law.across::<N>((old[0] + changes[0]) * substep.inverse_h);
                }
                let mut speed = free.speed;
                if has(self.usage.driven, axis) {
                    let leverage = mobility * self.axes[axis].spring_mass.register(simd);
                    speed = free.driven(&law, leverage, substep);
                }
                let impulse = free.impulse_for(free.limited(speed, law.limits, substep));
                changes[axis] =
                    wide::masked(self.axes[axis].is_locked.register(simd).simd_eq(0.0), impulse - old[axis]);
                respond::<S, N>(&mut results, &self.mobilities, axis, changes[axis]);
            }
        }
        let swing_change = if N == 3 && self.usage.has_cone {
            self.solve_cone(&mut results, substep, has_bias)
        } else {
            zero
        };

        for axis in 0..freedoms(N) {
            changes[axis] -=
                wide::masked(self.axes[axis].is_locked.register(simd).simd_gt(0.0), results[axis]);
            self.axes[axis].impulse = Lanes::of(old[axis] + changes[axis]);
        }
        let (linear, angular) = about_centers(&rows, changes, swing_change);
        self.pair.apply(&mut velocities, linear, angular);
        self.pair.scatter(body_velocities, velocities);
        if !has_bias {
            let Wrench { force, torque } =
                rows.wrench(self.impulses(simd), self.swing_impulse.register(simd));
            self.total_force.store(math::add(self.total_force.load(simd), force));
            self.total_torque = Lanes::first_of(&math::add(self.total_torque.load_padded(simd), torque));
        }
    }

    #[inline(always)]
    fn result(&self, lane: usize, inverse_h: f32, inverse_dt: f32) -> JointResult<N, D> {
        let mut load = JointLoad::at(self.axes[N].position.get(lane));
        let mut errors = [0.0, if N == 3 { self.swing.get(lane) - self.max_swing.get(lane) } else { 0.0 }];
        for (index, axis) in self.axes[..freedoms(N)].iter().enumerate() {
            load.forces[index] = axis.impulse.get(lane) * inverse_h;
            let (position, [lower, upper, ..]) = (axis.position.get(lane), axis.law.get(lane));
            let error = &mut errors[usize::from(index >= N)];
            *error = greater(greater(lower - position, position - upper), *error);
        }
        load.swing_torque = self.swing_impulse.get(lane) * inverse_h;
        load.force = self.total_force.get(lane).scaled(inverse_dt);
        load.torque = self.total_torque.get(lane).scaled(inverse_dt);
        JointResult { load, errors }
    }
}

impl<const N: usize, D: SolverKernels<N>> GeneralBatch<N, D> {
    #[inline(always)]
    fn load_lane(&mut self, lane: usize, State { joints, .. }: &State<N, D>, row: usize, h: f32) {
        let (setup, load) = (&joints.setups[row], &joints.loads[row]);
        let shape = setup.shape;
        self.usage.locked |= shape.locked;
        self.usage.governed |= shape.detailed & !shape.locked;
        for (index, axis) in self.axes[..freedoms(N)].iter_mut().enumerate() {
            if shape.is_detailed(index) {
                let freedom = joints.freedom(setup, index);
                axis.law.set(lane, Law::floats(freedom, shape.layout));
                let is_driven = freedom.friction > 0.0 || freedom.spring.is_some() || freedom.motor.is_some();
                self.usage.driven |= u8::from(is_driven) << index;
                self.usage.has_spring |= freedom.spring.is_some();
            } else if shape.is_locked(index) {
                axis.law.set_first(lane, [0.0; 2]);
            } else {
                continue;
            }
            axis.is_locked.set(lane, shape.is_locked(index).into());
            axis.impulse.set(lane, load.forces[index] * h);
        }
        self.axes[N].position.set(lane, load.angle);
        // No swing comes within a sub-step's reach of this.
        self.max_swing.set(lane, setup.max_swing.unwrap_or(TAU * 1e9));
        if setup.max_swing.is_some() {
            self.usage.has_cone = true;
            self.swing_impulse.set(lane, load.swing_torque * h);
        }
    }

    #[inline(always)]
    fn tune_springs<S: Simd>(&mut self, simd: S, placement: &Placement<f32x8<S>, N>) {
        let mut is_locked = [f32x8::splat(simd, 0.0); 6];
        for axis in 0..freedoms(N) {
            is_locked[axis] = self.axes[axis].is_locked.register(simd);
        }
        let mobilities = mobilities_at_zero(
            placement,
            self.pair.linear_mobility(simd),
            is_locked,
            #[inline(always)]
            |side, impulse| self.pair.spin_from(side, impulse),
        );
        for axis in 0..freedoms(N) {
            self.axes[axis].spring_mass = Lanes::of(wide::recip_or_zero(mobilities[axis]));
        }
    }

    #[inline(always)]
    fn impulses<S: Simd>(&self, simd: S) -> [f32x8<S>; 6] {
        let mut impulses = [f32x8::splat(simd, 0.0); 6];
        for axis in 0..freedoms(N) {
            impulses[axis] = self.axes[axis].impulse.register(simd);
        }
        impulses
    }

    /// The rows as they were last linearised, without their positions.
    #[inline(always)]
    fn rows<S: Simd>(&self, simd: S) -> Rows<f32x8<S>, N> {
        let zero = f32x8::splat(simd, 0.0);
        let mut directions = [[zero; N]; N];
        let mut axes = [[zero; 3]; 3];
        for axis in 0..N {
            directions[axis] = self.directions[axis].load(simd);
        }
        for axis in 0..freedoms(N) - N {
            axes[axis] = self.angular_axes[axis].load_padded(simd);
        }
        let anchors = [self.anchors[0].load(simd), self.anchors[1].load(simd)];
        Rows {
            anchors,
            directions,
            axes,
            positions: [zero; 6],
            swing: zero,
            swing_axis: self.swing_axis.load(simd),
        }
    }

    #[inline(always)]
    fn set_rows<S: Simd>(&mut self, rows: &Rows<f32x8<S>, N>) {
        for side in 0..2 {
            self.anchors[side].store(rows.anchors[side]);
        }
        for axis in 0..N {
            self.directions[axis].store(rows.directions[axis]);
        }
        for axis in 0..freedoms(N) - N {
            self.angular_axes[axis] = Lanes::first_of(&rows.axes[axis]);
        }
        self.swing_axis.store(rows.swing_axis);
    }

    /// Builds `K + Γ`, and sweeps it on the locked axes.
    #[inline(always)]
    fn factorise<S: Simd>(&mut self, simd: S, rows: &Rows<f32x8<S>, N>) {
        let linear = self.pair.linear_mobility(simd);
        let mut matrix = Mobilities([f32x8::splat(simd, 0.0); TRIANGLE_LEN]);
        for side in 0..2 {
            let mut levers = [rows.axes[0]; 6];
            for i in 0..freedoms(N) {
                levers[i] = rows.lever(i, side);
                let spin = self.pair.spin_from(side, levers[i]);
                for j in 0..=i {
                    matrix.set(i, j, matrix.get(i, j) + angular_dot::<_, N>(spin, levers[j]));
                }
            }
        }
        for (index, axis) in self.axes[..freedoms(N)].iter_mut().enumerate() {
            let mut mobility = matrix.get(index, index);
            let mut compliant = mobility;
            if index < N {
                mobility += linear;
                compliant = wide::min(mobility, linear * MAX_COMPLIANT_LEVERAGE);
            }
            let give = compliant * self.pair.compliance.register(simd) * axis.is_locked.register(simd);
            axis.give = Lanes::of(give);
            matrix.set(index, index, mobility + give);
        }
        for pivot in 0..freedoms(N) {
            if has(self.usage.locked, pivot) {
                matrix.sweep(freedoms(N), pivot, self.axes[pivot].is_locked.register(simd));
            }
        }
        for index in 0..Mobilities::<f32>::len::<N>() {
            self.mobilities.0[index] = Lanes::of(matrix.0[index]);
        }
    }

    /// `β C / h + Γ λ`, for a locked axis. An error is closed slowly, unless it is only the axis giving way.
    #[inline(always)]
    fn bias<S: Simd>(&self, simd: S, index: usize, substep: &Substep) -> f32x8<S> {
        let axis = &self.axes[index];
        let [lock] = axis.law.load(simd);
        let given = axis.give.register(simd) * axis.impulse.register(simd);
        let push = (axis.position.register(simd) - lock) * (BAUMGARTE * substep.inverse_h);
        wide::clamp_abs(push, given.abs() * 2.0 + max_push_speed::<N>(index, substep)) + given
    }

    /// The axis at `index`, which has this `speed` with its `impulse` applied.
    #[inline(always)]
    fn free_axis<S: Simd>(
        &self,
        index: usize,
        speed: f32x8<S>,
        mobility: f32x8<S>,
        impulse: f32x8<S>,
        substep: &Substep,
        has_bias: bool,
    ) -> FreeAxis<S> {
        let simd = speed.simd;
        let bias_factor = f32::from(has_bias);
        let compliance = self.pair.compliance.register(simd) * bias_factor;
        let max_push_speed =
            (mobility * impulse).abs() * compliance * 2.0 + max_push_speed::<N>(index, substep) * bias_factor;
        let position = self.axes[index].position.register(simd);
        FreeAxis { position, speed: speed - mobility * impulse, mobility, max_push_speed, compliance }
    }

    /// Solves the cone as a free axis whose row is a mix of the last two. Returns the change of its impulse.
    #[inline(always)]
    fn solve_cone<S: Simd>(
        &mut self,
        results: &mut [f32x8<S>; 6],
        substep: &Substep,
        has_bias: bool,
    ) -> f32x8<S> {
        let simd = results[0].simd;
        let [mut y, mut z] = self.swing_axis.load(simd);
        let old = self.swing_impulse.register(simd);
        let locked = [
            self.axes[4].is_locked.register(simd).simd_gt(0.0),
            self.axes[5].is_locked.register(simd).simd_gt(0.0),
        ];
        let along_locked = [wide::masked(locked[0], y), wide::masked(locked[1], z)];
        [y, z] = [y - along_locked[0], z - along_locked[1]];
        let entry = |i: usize, j: usize| self.mobilities.get(i, j);
        let mobility = y * y * entry(4, 4).register(simd)
            + y * z * entry(4, 5).register(simd) * 2.0
            + z * z * entry(5, 5).register(simd);
        let cone = FreeAxis {
            position: self.swing.register(simd),
            ..self.free_axis(4, y * results[4] + z * results[5], mobility, old, substep, has_bias)
        };
        let max_swing = self.max_swing.register(simd);
        let impulse =
            cone.impulse_for(cone.limited(cone.speed, [f32x8::splat(simd, -1e15), max_swing], substep));
        let change = impulse - old;
        self.swing_impulse = Lanes::of(impulse);
        for (axis, share) in [(4, y), (5, z)] {
            respond::<S, N>(results, &self.mobilities, axis, share * change);
            // What the cone applies along a locked axis, the lock need not.
            results[axis] += along_locked[axis - 4] * change;
        }
        change
    }
}

#[inline(always)]
fn max_push_speed<const N: usize>(axis: usize, substep: &Substep) -> f32 {
    if axis < N { substep.max_push_speed } else { MAX_PUSH_SPIN }
}

/// Adds `amount` times a column of the swept matrix to the `results`.
#[inline(always)]
fn respond<S: Simd, const N: usize>(
    results: &mut [f32x8<S>; 6],
    mobilities: &Mobilities<Lanes<f32>>,
    column: usize,
    amount: f32x8<S>,
) {
    for axis in 0..freedoms(N) {
        results[axis] += mobilities.get(axis, column).register(amount.simd) * amount;
    }
}

/// The linear impulse of these `impulses`, and their angular impulse about each centre of mass.
#[inline(always)]
fn about_centers<S: Simd, const N: usize>(
    rows: &Rows<f32x8<S>, N>,
    impulses: [f32x8<S>; 6],
    swing_impulse: f32x8<S>,
) -> ([f32x8<S>; N], [Angular<f32x8<S>>; 2]) {
    let Wrench { force, torque } = rows.wrench(impulses, swing_impulse);
    let moments = [spatial::moment(rows.anchors[0], force), spatial::moment(rows.anchors[1], force)];
    (force, [math::add(moments[0], torque), math::add(moments[1], torque)])
}
