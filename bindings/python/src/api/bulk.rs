//! Stepping, and reading, writing and pushing by arrays, for one world and for a batch alike.

use pyo3::prelude::*;
use throng::{BodyId, BodyKind, Error, JointId, JointKind, Motor};

use super::{AngularRow, Body, Engine, Joint, N, RotationRow, State, body::Given, handle::Ids, store::View};
use crate::{
    arrays::{Output, Row, room_for, spread},
    errors::{Located, OrRaise, invalid, place},
    ids::Tagged,
    options::named,
};

/// What World and Worlds have in common: stepping, arrays and events.
///
/// `bodies` is an array of ids, any iterable of bodies or ids, or one. Without it, there is a row for each body,
/// in the order of `body_ids()`. The same goes for `joints`. The arrays of Worlds have one more dimension in
/// front.
///
/// Results are new float32 arrays. Input may have any type of number, order or stride, and its rows are
/// broadcast as NumPy does it. If any of it is refused, nothing changes.
#[pyclass(frozen, subclass, module = "throng")]
pub struct Bulk(pub View);

type Bodies = Option<Ids<Body>>;
type Joints = Option<Ids<Joint>>;
type Point = [f32; N];

/// No walk and no aim of a motor is refused for its size below this.
const MODERATE: f32 = 1e8;

/// A push of up to this much on each kilogram changes a spin by under 1e29, even on a ball of the least
/// radius. That, and a force of up to the second number, is too little to round any total up to infinity.
const PLAIN_PUSH_PER_MASS: f32 = 1e10;
const PLAIN_PUSH: f32 = 1e29;

impl Bulk {
    fn bodies(&self, py: Python<'_>, bodies: Bodies) -> PyResult<Vec<BodyId>> {
        let all = || self.common(py, "bodies", |world| world.bodies().collect());
        bodies.map_or_else(all, |bodies| Ok(bodies.0))
    }

    fn joints(&self, py: Python<'_>, joints: Joints) -> PyResult<Vec<JointId>> {
        let all = || self.common(py, "joints", |world| world.joints().collect());
        joints.map_or_else(all, |joints| Ok(joints.0))
    }

    /// The ids of all things of one kind, which must be the same in every world of a batch.
    fn common<I: PartialEq>(
        &self,
        py: Python<'_>,
        what: &str,
        ids: impl Fn(&Engine) -> Vec<I>,
    ) -> PyResult<Vec<I>> {
        let (ids, odd) = self.0.all(py, |worlds| {
            let first = ids(&worlds[0]);
            let odd = (1..worlds.len()).find(|&number| ids(&worlds[number]) != first);
            Ok((first, odd))
        })?;
        odd.map_or(Ok(ids), |odd| {
            Err(invalid(format!(
                "worlds 0 and {odd} have different {what}, so name some that all of them have"
            )))
        })
    }

    fn read<I, R: Row, E: Into<Located>>(
        &self,
        py: Python<'_>,
        ids: &[I],
        read: impl Fn(&Engine, &[I], &mut [R]) -> Result<(), E>,
    ) -> PyResult<Output<R>> {
        let mut rows = room_for(self.0.len() * ids.len())?;
        rows.resize(self.0.len() * ids.len(), R::zeroed());
        let read = |number: usize, world: &mut Engine| {
            read(world, ids, &mut rows[number * ids.len()..][..ids.len()]).map_err(E::into)
        };
        self.0.all(py, |worlds| Ok(self.0.in_turn(worlds, read)))?.or_raise()?;
        Ok(Output { rows, shape: self.0.shape(ids.len()) })
    }

    pub fn read_each<I: Copy, R: Row>(
        &self,
        py: Python<'_>,
        ids: &[I],
        read: impl Fn(&Engine, I) -> Result<R, Error>,
    ) -> PyResult<Output<R>> {
        self.read(py, ids, |world, ids, rows| {
            ids.iter().zip(rows).enumerate().try_for_each(|(index, (&id, row))| {
                read(world, id).map(|value| *row = value).map_err(Located::in_row(index))
            })
        })
    }

    /// A finite row for each of `count` items of each world.
    fn input<R: Row<Number = f32>>(
        &self,
        what: &'static str,
        values: &Bound<'_, PyAny>,
        count: usize,
    ) -> PyResult<Vec<R>> {
        let rows: Vec<R> = spread(what, values, &self.0.shape(count))?;
        match rows.iter().position(|row| !floats(row).iter().all(|number| number.is_finite())) {
            Some(index) => {
                let row = place(Some(index % count), self.0.is_batch.then_some(index / count));
                Err(invalid(format!("the {what} must be finite, and {row} is not")))
            }
            None => Ok(rows),
        }
    }

    /// Writes every row of every world, or none. A row that `is_plain` cannot be refused. A world with any
    /// other row is first tried on a copy, so only the engine judges what is valid.
    fn write<I: Copy, R: Copy>(
        &self,
        py: Python<'_>,
        (ids, rows): (&[I], &[R]),
        is_plain: impl Fn(&Engine, I, R) -> bool,
        write: impl Fn(&mut Engine, I, R) -> Result<(), Error>,
    ) -> PyResult<()> {
        let rows_of = |number: usize| ids.iter().zip(&rows[number * ids.len()..]);
        let write_all = |number: usize, world: &mut Engine| {
            let mut rows = rows_of(number).enumerate();
            rows.try_for_each(|(index, (&id, &row))| write(world, id, row).map_err(Located::in_row(index)))
        };
        let rehearse = |number: usize, world: &mut Engine| {
            let is_plain = rows_of(number).all(|(&id, &row)| is_plain(world, id, row));
            if is_plain { Ok(()) } else { write_all(number, &mut world.clone()) }
        };
        let both = |worlds: &mut [Engine]| {
            self.0.in_turn(worlds, rehearse)?;
            self.0.in_turn(worlds, write_all)
        };
        self.0.all(py, |worlds| Ok(both(worlds)))?.or_raise()
    }

    fn write_bodies<R: Row<Number = f32>>(
        &self,
        (what, values): (&'static str, &Bound<'_, PyAny>),
        bodies: Bodies,
        is_plain: impl Fn(&Engine, BodyId, R) -> bool,
        write: impl Fn(&mut Engine, BodyId, R) -> Result<(), Error>,
    ) -> PyResult<()> {
        let ids = self.bodies(values.py(), bodies)?;
        self.write(values.py(), (&ids, &self.input(what, values, ids.len())?), is_plain, write)
    }
}

fn floats<R: Row<Number = f32>>(row: &R) -> &[f32] {
    bytemuck::cast_slice(std::slice::from_ref(row))
}

fn is_within<R: Row<Number = f32>>(row: R, limit: f32) -> bool {
    floats(&row).iter().all(|part| part.abs() <= limit)
}

fn exists<R>(world: &Engine, body: BodyId, _: R) -> bool {
    world.contains_body(body)
}

fn is_plain_velocity<R: Row<Number = f32>>(world: &Engine, body: BodyId, velocity: R) -> bool {
    world.body_kind(body).is_ok_and(|kind| kind != BodyKind::Static || is_within(velocity, 0.0))
}

/// A quaternion near zero cannot be normalised.
fn is_plain_rotation(world: &Engine, body: BodyId, rotation: RotationRow) -> bool {
    world.contains_body(body) && (N == 2 || !is_within(rotation, 1e-3))
}

fn is_plain_push<R: Row<Number = f32>>(world: &Engine, body: BodyId, push: R) -> bool {
    let Ok(mass) = world.mass(body) else { return false };
    // A body without mass is pushed as a kilogram is, if at all. But a speck's mass reads as zero too.
    let is_massless = || {
        matches!(world.body_kind(body), Ok(BodyKind::Static | BodyKind::Kinematic))
            || world.colliders_of(body).is_ok_and(|mut all| all.all(|own| world.density(own) == Ok(0.0)))
    };
    let mass = if mass == 0.0 && is_massless() { 1.0 } else { mass };
    is_within(push, PLAIN_PUSH_PER_MASS * mass) && is_within(push, PLAIN_PUSH)
}

fn is_plain_motor(world: &Engine, joint: JointId, motor: Motor) -> bool {
    use JointKind::{Distance, Prismatic, Revolute, Spherical, Target, Wheel};
    let is_servo = match world.joint_kind(joint) {
        Ok(Target) => true,
        Ok(Revolute | Prismatic | Distance | Wheel | Spherical) => motor.position.is_some(),
        _ => return false,
    };
    motor.max_force >= 0.0
        && (!is_servo || motor.speed >= 0.0)
        && is_within(motor.position.unwrap_or(motor.speed), MODERATE)
}

fn split(state: State) -> (Point, RotationRow, Point, AngularRow) {
    let (position, rest) = bytemuck::bytes_of(&state).split_at(size_of::<Point>());
    let (rotation, rest) = rest.split_at(size_of::<RotationRow>());
    let (velocity, spin) = rest.split_at(size_of::<Point>());
    use bytemuck::pod_read_unaligned as read;
    (read(position), read(rotation), read(velocity), read(spin))
}

#[pymethods]
impl Bulk {
    /// Takes a step of `dt` seconds, by default `time_step`, or several. Other Python threads run meanwhile.
    ///
    /// Ctrl-C stops it between two steps. The events are those of the last step.
    #[pyo3(signature = (dt=None, steps=1))]
    fn step(&self, py: Python<'_>, dt: Option<f32>, steps: i64) -> PyResult<()> {
        let steps =
            steps.try_into().map_err(|_| invalid(format!("the steps must be zero or more, not {steps}")))?;
        self.0.step(py, dt, steps)
    }

    /// The length of a step unless `step` is given another: 1/60 s, or that of the file that was loaded.
    #[getter]
    fn time_step(&self, py: Python<'_>) -> PyResult<f32> {
        Ok(self.0.store(py)?.time_step)
    }

    #[setter]
    fn set_time_step(&self, py: Python<'_>, dt: f32) -> PyResult<()> {
        if !(0.0..=f32::MAX).contains(&dt) {
            return Err(invalid(format!("the time step must be finite and not negative, not {dt}")));
        }
        let mut store = self.0.store(py)?;
        if store.worlds.len() > self.0.len() {
            return Err(invalid("the worlds of a batch share one time step, so set it on the batch"));
        }
        store.time_step = dt;
        Ok(())
    }

    /// How many threads share a large step, or the worlds of a batch. That never changes a result. Set it to
    /// None for all the cores.
    #[getter]
    fn threads(&self, py: Python<'_>) -> PyResult<usize> {
        self.0.first(py, |world| Ok(world.threads().count()))
    }

    #[setter]
    fn set_threads(&self, count: &Bound<'_, PyAny>) -> PyResult<()> {
        self.0.set_threads(count.py(), named("threads", count)?)
    }

    /// The ids of all the bodies. They are in the order of adding, until a new body takes the place of a
    /// removed one.
    fn body_ids(&self, py: Python<'_>) -> PyResult<Output<i64>> {
        Ok(self.bodies(py, None)?.into_iter().map(BodyId::to_id).collect())
    }

    /// The ids of all the joints.
    fn joint_ids(&self, py: Python<'_>) -> PyResult<Output<i64>> {
        Ok(self.joints(py, None)?.into_iter().map(JointId::to_id).collect())
    }

    /// The bodies' positions.
    #[pyo3(signature = (bodies=None))]
    fn positions(&self, py: Python<'_>, bodies: Bodies) -> PyResult<Output<Point>> {
        self.read(py, &self.bodies(py, bodies)?, Engine::read_positions)
    }

    /// The bodies' angles in 2D, and their quaternions (x, y, z, w) in 3D.
    #[pyo3(signature = (bodies=None))]
    fn rotations(&self, py: Python<'_>, bodies: Bodies) -> PyResult<Output<RotationRow>> {
        self.read(py, &self.bodies(py, bodies)?, Engine::read_rotations)
    }

    /// The bodies' velocities.
    #[pyo3(signature = (bodies=None))]
    fn velocities(&self, py: Python<'_>, bodies: Bodies) -> PyResult<Output<Point>> {
        self.read(py, &self.bodies(py, bodies)?, Engine::read_velocities)
    }

    /// The bodies' angular velocities.
    #[pyo3(signature = (bodies=None))]
    fn angular_velocities(&self, py: Python<'_>, bodies: Bodies) -> PyResult<Output<AngularRow>> {
        self.read(py, &self.bodies(py, bodies)?, Engine::read_angular_velocities)
    }

    /// The bodies' masses.
    #[pyo3(signature = (bodies=None))]
    fn masses(&self, py: Python<'_>, bodies: Bodies) -> PyResult<Output<f32>> {
        self.read_each(py, &self.bodies(py, bodies)?, Engine::mass)
    }

    /// The bodies' user data, as uint64.
    #[pyo3(signature = (bodies=None))]
    fn user_data(&self, py: Python<'_>, bodies: Bodies) -> PyResult<Output<u64>> {
        self.read_each(py, &self.bodies(py, bodies)?, Engine::body_data)
    }

    /// Each body's position, rotation, velocity and angular velocity in one row: 6 numbers in 2D, and 13 in
    /// 3D.
    #[pyo3(signature = (bodies=None))]
    fn states(&self, py: Python<'_>, bodies: Bodies) -> PyResult<Output<State>> {
        self.read_each(py, &self.bodies(py, bodies)?, |world, id| {
            let ((position, rotation), velocity, spin) =
                (world.pose(id)?, world.velocity(id)?, world.angular_velocity(id)?);
            let mut numbers = [floats(&position), floats(&rotation), floats(&velocity), floats(&spin)]
                .into_iter()
                .flatten();
            Ok(std::array::from_fn(|_| *numbers.next().expect("a state has as many")))
        })
    }

    /// Teleports the bodies.
    #[pyo3(signature = (positions, bodies=None))]
    fn set_positions(&self, positions: &Bound<'_, PyAny>, bodies: Bodies) -> PyResult<()> {
        self.write_bodies::<Point>(("positions", positions), bodies, exists, Engine::set_position)
    }

    /// Turns the bodies at once.
    #[pyo3(signature = (rotations, bodies=None))]
    fn set_rotations(&self, rotations: &Bound<'_, PyAny>, bodies: Bodies) -> PyResult<()> {
        self.write_bodies(("rotations", rotations), bodies, is_plain_rotation, Engine::set_rotation)
    }

    /// Sets the bodies' velocities. That of a static body can only be zero.
    #[pyo3(signature = (velocities, bodies=None))]
    fn set_velocities(&self, velocities: &Bound<'_, PyAny>, bodies: Bodies) -> PyResult<()> {
        self.write_bodies::<Point>(
            ("velocities", velocities),
            bodies,
            is_plain_velocity,
            Engine::set_velocity,
        )
    }

    /// Sets the bodies' angular velocities.
    #[pyo3(signature = (velocities, bodies=None))]
    fn set_angular_velocities(&self, velocities: &Bound<'_, PyAny>, bodies: Bodies) -> PyResult<()> {
        self.write_bodies::<AngularRow>(
            ("angular velocities", velocities),
            bodies,
            is_plain_velocity,
            Engine::set_angular_velocity,
        )
    }

    /// Sets all that `states` gives. Contacts and the joints' counts of whole turns stay, so to start an episode
    /// afresh, use `World.restore` or `Worlds.reset`.
    #[pyo3(signature = (states, bodies=None))]
    fn set_states(&self, states: &Bound<'_, PyAny>, bodies: Bodies) -> PyResult<()> {
        let is_plain = |world: &Engine, id, state| {
            let (_, rotation, velocity, spin) = split(state);
            is_plain_rotation(world, id, rotation)
                && is_plain_velocity(world, id, velocity)
                && is_plain_velocity(world, id, spin)
        };
        self.write_bodies(("states", states), bodies, is_plain, |world, id, state| {
            let (position, rotation, velocity, spin) = split(state);
            world.set_pose(id, position, rotation)?;
            world.set_velocity(id, velocity)?;
            world.set_angular_velocity(id, spin)
        })
    }

    /// Sets the velocities that some characters keep.
    #[pyo3(signature = (velocities, bodies=None))]
    fn set_walks(&self, velocities: &Bound<'_, PyAny>, bodies: Bodies) -> PyResult<()> {
        self.write_bodies::<Point>(
            ("walks", velocities),
            bodies,
            |world, id, walk| world.walk(id).is_ok() && is_within(walk, MODERATE),
            Engine::set_walk,
        )
    }

    /// Applies forces at the bodies' centres of mass, throughout the next step.
    #[pyo3(signature = (forces, bodies=None))]
    fn apply_forces(&self, forces: &Bound<'_, PyAny>, bodies: Bodies) -> PyResult<()> {
        self.write_bodies::<Point>(("forces", forces), bodies, is_plain_push, Engine::apply_force)
    }

    /// Applies torques throughout the next step.
    #[pyo3(signature = (torques, bodies=None))]
    fn apply_torques(&self, torques: &Bound<'_, PyAny>, bodies: Bodies) -> PyResult<()> {
        self.write_bodies::<AngularRow>(("torques", torques), bodies, is_plain_push, Engine::apply_torque)
    }

    /// Applies impulses at the bodies' centres of mass.
    #[pyo3(signature = (impulses, bodies=None))]
    fn apply_impulses(&self, impulses: &Bound<'_, PyAny>, bodies: Bodies) -> PyResult<()> {
        self.write_bodies::<Point>(("impulses", impulses), bodies, is_plain_push, Engine::apply_impulse)
    }

    /// Applies angular impulses.
    #[pyo3(signature = (impulses, bodies=None))]
    fn apply_angular_impulses(&self, impulses: &Bound<'_, PyAny>, bodies: Bodies) -> PyResult<()> {
        self.write_bodies::<AngularRow>(
            ("impulses", impulses),
            bodies,
            is_plain_push,
            Engine::apply_angular_impulse,
        )
    }

    /// The joints' angles.
    #[pyo3(signature = (joints=None))]
    fn joint_angles(&self, py: Python<'_>, joints: Joints) -> PyResult<Output<f32>> {
        self.read_each(py, &self.joints(py, joints)?, Engine::joint_angle)
    }

    /// The joints' travels or lengths.
    #[pyo3(signature = (joints=None))]
    fn joint_travels(&self, py: Python<'_>, joints: Joints) -> PyResult<Output<f32>> {
        self.read_each(py, &self.joints(py, joints)?, Engine::joint_travel)
    }

    /// The speeds of the axes that the joints' motors would drive.
    #[pyo3(signature = (joints=None))]
    fn joint_speeds(&self, py: Python<'_>, joints: Joints) -> PyResult<Output<f32>> {
        self.read_each(py, &self.joints(py, joints)?, Engine::joint_speed)
    }

    /// The mean forces that the joints put on their second bodies in the last step.
    #[pyo3(signature = (joints=None))]
    fn joint_forces(&self, py: Python<'_>, joints: Joints) -> PyResult<Output<Point>> {
        self.read_each(py, &self.joints(py, joints)?, Engine::joint_force)
    }

    /// Gives the joints motors that keep `speeds`, with up to `max_forces`. With `positions` they are servos,
    /// which go there at up to those speeds, if you give any.
    #[pyo3(signature = (joints=None, *, max_forces, speeds=None, positions=None))]
    fn set_motors(
        &self,
        py: Python<'_>,
        joints: Joints,
        max_forces: &Bound<'_, PyAny>,
        speeds: Given<'_, '_>,
        positions: Given<'_, '_>,
    ) -> PyResult<()> {
        let ids = self.joints(py, joints)?;
        let positions =
            positions.map(|values| self.input::<f32>("positions", values, ids.len())).transpose()?;
        // A greatest force or speed may be infinite.
        let shape = self.0.shape(ids.len());
        let speeds = speeds.map(|speeds| spread::<f32>("speeds", speeds, &shape)).transpose()?;
        let forces = spread::<f32>("greatest forces", max_forces, &shape)?;
        let motor = |(index, &force): (usize, &f32)| {
            let speed = speeds.as_ref().map(|speeds| speeds[index]);
            match &positions {
                Some(positions) => {
                    Motor::position(positions[index], force).max_speed(speed.unwrap_or(f32::MAX))
                }
                None => Motor::speed(speed.unwrap_or(0.0), force),
            }
        };
        let motors: Vec<Motor> = forces.iter().enumerate().map(motor).collect();
        self.write(py, (&ids, &motors), is_plain_motor, Engine::set_joint_motor)
    }
}
