//! Joints, and adding them.

use pyo3::{
    prelude::*,
    types::{PyDict, PyMapping},
};
use throng::{BodyId, Error, Freedom, JointAxis, JointId, JointKind, Motor, Spring};

use super::{
    Angular, Body, Engine, N, Rotation, Vector, World,
    body::{Given, each},
    engine,
    handle::{Id, Ids, handle, properties},
    more_of_joint,
};
use crate::{
    arrays::Output,
    errors::invalid,
    ids::Tagged,
    options::{Options, build},
    values::{Floats, Named, Names, Setting},
};

handle! {
    /// A tie between two bodies, A and B. Its angle, travel and speed are B's, relative to A.
    Joint(JointId), Engine::contains_joint, Engine::remove_joint, |world: &Engine, id| {
        let [a, b] = world.joint_bodies(id)?.map(|body| body.index());
        Ok::<_, Error>(format!("{}, of bodies {a} and {b}", world.joint_kind(id)?.name()))
    }
}

/// What the joint does along the axis that its limits and its spring are for.
fn held(world: &Engine, joint: JointId) -> Result<Freedom, Error> {
    match world.joint_kind(joint)? {
        JointKind::Wheel => world.joint_freedom(joint, JointAxis::Y),
        _ => driven(world, joint),
    }
}

/// The same for its motor and its friction.
fn driven(world: &Engine, joint: JointId) -> Result<Freedom, Error> {
    let travels =
        matches!(world.joint_kind(joint)?, JointKind::Prismatic | JointKind::Distance | JointKind::Target);
    world.joint_freedom(joint, if travels { JointAxis::X } else { JointAxis::Angle })
}

properties! { Joint:
    /// Its kind, such as "revolute".
    kind: Named<JointKind> = Engine::joint_kind;
    /// Where its two anchors are in the world.
    anchors: (Vector, Vector) = |world, id| world.joint_anchors(id).map(|anchors| anchors.map(Vector::from));
    /// Its angle, or in 3D its twist about its axis. It counts whole turns.
    angle: f32 = Engine::joint_angle;
    /// How far a slider or a wheel has moved along its axis, or a distance joint's length.
    travel: f32 = Engine::joint_travel;
    /// The speed of the axis that its motor would drive.
    speed: f32 = Engine::joint_speed;
    /// The mean force that it put on B in the last step.
    force: Vector = Engine::joint_force;
    /// The mean torque that it put on B in the last step, about B's anchor.
    torque: Angular = Engine::joint_torque;
    /// The least and the greatest angle, travel or length, if any.
    limits: Option<Floats<2>> = |world, id| held(world, id).map(|own| own.limits.map(Floats)),
        set_limits = |world, id, limits| world.set_joint_limits(id, limits.map(|limits| limits.0));
    /// Its Spring, if any.
    spring: Option<Setting<Spring>> = |world, id| held(world, id).map(|own| own.spring.map(Setting)),
        set_spring = |world, id, spring| world.set_joint_spring(id, spring.map(|spring| spring.0));
    /// Its Motor, if any.
    motor: Option<Setting<Motor>> = |world, id| driven(world, id).map(|own| own.motor.map(Setting)),
        set_motor = |world, id, motor| world.set_joint_motor(id, motor.map(|motor| motor.0));
    /// The greatest force or torque with which it resists moving.
    friction: f32 = |world, id| driven(world, id).map(|own| own.friction), set_friction = Engine::set_joint_friction;
    /// The point in the world to which a target joint drags its body.
    target: Vector = |world, id| world.joint_anchors(id).map(|anchors| anchors[0]), set_target = Engine::set_joint_target;
    /// Whether its two bodies collide with each other. By default they do not.
    collide: bool = Engine::joint_collides, set_collide = Engine::set_joint_collides;
    /// The force above which it breaks, and is removed.
    break_force: f32 = |world, id| world.joint_strength(id).map(|strength| strength[0]),
        set_break_force = |world, id, force| world.set_joint_strength(id, force, world.joint_strength(id)?[1]);
    /// The torque above which it breaks.
    break_torque: f32 = |world, id| world.joint_strength(id).map(|strength| strength[1]),
        set_break_torque = |world, id, torque| world.set_joint_strength(id, world.joint_strength(id)?[0], torque);
    /// A whole number of your own, from 0 to 2**64 - 1.
    user_data: u64 = Engine::joint_data, set_user_data = Engine::set_joint_data;
}

#[pymethods]
impl Joint {
    /// Its bodies A and B.
    #[getter]
    fn bodies(&self, py: Python<'_>) -> PyResult<(Body, Body)> {
        Ok(self.call(py, |world, id| world.joint_bodies(id))?.map(|id| Body::new(py, &self.world, id)).into())
    }

    /// All that it does along one axis: "x", which is its `axis`, "y" or "angle", and in 3D "z", "swing_y" or
    /// "swing_z".
    fn freedom(&self, py: Python<'_>, axis: Named<JointAxis>) -> PyResult<Setting<Freedom>> {
        self.call(py, |world, id| world.joint_freedom(id, axis.0)).map(Setting)
    }

    /// Sets all that it does along one axis.
    fn set_freedom(&self, py: Python<'_>, axis: Named<JointAxis>, freedom: Setting<Freedom>) -> PyResult<()> {
        self.call(py, |world, id| world.set_joint_freedom(id, axis.0, freedom.0))
    }

    /// Its position and its speed along one axis.
    fn along(&self, py: Python<'_>, axis: Named<JointAxis>) -> PyResult<(f32, f32)> {
        self.call(py, |world, id| {
            Ok((world.joint_axis_position(id, axis.0)?, world.joint_axis_speed(id, axis.0)?))
        })
    }
}

/// The ways to give a joint its anchors.
const ANCHORS: [&str; 3] = ["anchor", "anchors", "local_anchors"];

/// Refuses two of the options that set the same thing.
fn one_of(given: &[&str]) -> PyResult<()> {
    match given {
        [first, second, ..] => Err(invalid(format!("a joint takes `{first}` or `{second}`, and not both"))),
        _ => Ok(()),
    }
}

/// A joint with its options, and the target that it is to be given.
fn described(
    kind: JointKind,
    a: BodyId,
    b: Option<BodyId>,
    options: Option<&Bound<'_, PyDict>>,
) -> PyResult<(engine::Joint, Option<Vector>)> {
    let joint = match (kind, a, b) {
        (JointKind::Target, body, None) => engine::Joint::target(body, f32::MAX),
        (JointKind::Fixed, a, Some(b)) => engine::Joint::fixed(a, b),
        (JointKind::Revolute, a, Some(b)) => engine::Joint::revolute(a, b),
        (JointKind::Prismatic, a, Some(b)) => engine::Joint::prismatic(a, b),
        (JointKind::Distance, a, Some(b)) => engine::Joint::distance(a, b),
        (JointKind::Wheel, a, Some(b)) => engine::Joint::wheel(a, b),
        (JointKind::Spherical, a, Some(b)) => engine::Joint::spherical(a, b),
        (JointKind::General, a, Some(b)) => engine::Joint::general(a, b),
        (JointKind::Ignore, a, Some(b)) => engine::Joint::ignore(a, b),
        _ => return Err(invalid("a target joint has one body, and any other has two")),
    };
    Options::read(options, |options| {
        for rivals in [&ANCHORS[..], &["axis", "local_axis", "local_frames"], &["axle", "local_axle"]] {
            one_of(&options.given(rivals))?;
        }
        let mut joint = build!(options, joint;
            anchor: Vector,
            anchors: [Vector; 2] => |joint, [a, b]| joint.anchors(a, b),
            local_anchors: [Vector; 2] => |joint, [a, b]| joint.local_anchors(a, b),
            axis: Vector,
            local_axis: Vector,
            local_frames: [Rotation; 2] => |joint, [a, b]| joint.local_frames(a, b),
            limits: Floats<2> => |joint, Floats([min, max])| joint.limits(min, max),
            spring: Setting<Spring> => |joint, spring| joint.spring(spring.0),
            motor: Setting<Motor> => |joint, motor| joint.motor(motor.0),
            friction: f32,
            collide: bool,
            break_force: f32,
            break_torque: f32,
            user_data: u64,
        );
        if let Some(freedoms) = options.take::<Bound<'_, PyMapping>>("freedoms")? {
            for item in freedoms.items()? {
                let (Named::<JointAxis>(axis), Setting::<Freedom>(freedom)) = item.extract()?;
                joint = joint.freedom(axis, freedom);
            }
        }
        let target: Option<Vector> = if kind == JointKind::Target { options.take("target")? } else { None };
        Ok((more_of_joint(options, joint)?, target))
    })
}

#[pymethods]
impl World {
    /// Joins two bodies as they now are. Its angle and its travel start at zero.
    ///
    /// The kinds are "fixed", "revolute" (a hinge), "prismatic" (a slider), "distance" (a rod, a rope or a
    /// spring), "wheel", "spherical", "general" (locked but for its `freedoms`), "ignore" (only keeps two
    /// bodies from colliding) and "target", which has one body and drags it to its `target` with the force of
    /// its `motor`.
    ///
    /// A distance joint runs between its bodies' origins, and any other has both anchors at B's, unless you
    /// give one `anchor` or two `anchors` in the world, or `local_anchors`. Give the `axis` in the world, or
    /// `local_axis` or `local_frames`. A wheel in 3D has an `axle` or a `local_axle`. `freedoms` maps axes to
    /// Freedoms. The other options are properties of a Joint.
    #[pyo3(signature = (kind, a, b=None, **options))]
    fn add_joint(
        this: &Bound<'_, Self>,
        kind: Named<JointKind>,
        a: Id<Body>,
        b: Option<Id<Body>>,
        options: Option<&Bound<'_, PyDict>>,
    ) -> PyResult<Joint> {
        let (joint, target) = described(kind.0, a.0, b.map(|b| b.0), options)?;
        if target.is_some_and(|target| !target.0.iter().all(|part| part.abs() <= 1e9)) {
            return Err(invalid("the target must be within 1e9 of the origin"));
        }
        let id = this.get().0.first(this.py(), |world| {
            let id = world.add_joint(&joint)?;
            target.map_or(Ok(()), |target| world.set_joint_target(id, target)).map(|()| id)
        })?;
        Ok(Joint::new(this.py(), this.as_unbound(), id))
    }

    /// Joins each body of `a` to the one at the same place in `b`, and returns the joints' ids. Either may be
    /// one body for all. If a joint is refused, none is added.
    ///
    /// The kind is any but "target", and the options are those of `add_joint`. `anchor`, `anchors` and
    /// `local_anchors` have a point or a pair of points for each joint, or one for all. The others are the
    /// same for all.
    #[pyo3(signature = (kind, a, b, *, anchor=None, anchors=None, local_anchors=None, **options))]
    fn add_joints(
        &self,
        py: Python<'_>,
        kind: Named<JointKind>,
        a: Ids<Body>,
        b: Ids<Body>,
        anchor: Given<'_, '_>,
        anchors: Given<'_, '_>,
        local_anchors: Given<'_, '_>,
        options: Option<&Bound<'_, PyDict>>,
    ) -> PyResult<Output<i64>> {
        let count = match [a.0.len(), b.0.len()] {
            [1, count] | [count, 1] => count,
            [first, second] if first == second => first,
            [first, second] => return Err(invalid(format!("`a` has {first} bodies, and `b` has {second}"))),
        };
        if kind.0 == JointKind::Target {
            return Err(invalid("a target joint has one body, so add it with `add_joint`"));
        }
        let given = ANCHORS.into_iter().zip([anchor, anchors, local_anchors]);
        one_of(&given.filter_map(|(name, array)| array.and(Some(name))).collect::<Vec<_>>())?;
        if count == 0 {
            // A mistake in the options is still one.
            let nobody = BodyId::from_bits(0);
            described(kind.0, nobody, Some(nobody), options).map(drop)?;
        }
        let pairs = a.0.into_iter().cycle().zip(b.0.into_iter().cycle()).take(count);
        let joint = |(a, b)| Ok(described(kind.0, a, Some(b), options)?.0);
        let mut joints = pairs.map(joint).collect::<PyResult<Vec<_>>>()?;
        each(&mut joints, "anchor", anchor, |joint, point: [f32; N]| joint.anchor(point))?;
        each(&mut joints, "anchors", anchors, |joint, [a, b]: [[f32; N]; 2]| joint.anchors(a, b))?;
        each(&mut joints, "local anchors", local_anchors, |joint, [a, b]: [[f32; N]; 2]| {
            joint.local_anchors(a, b)
        })?;
        self.0.first(py, |world| Ok(world.add_joints(&joints)?.into_iter().map(JointId::to_id).collect()))
    }

    /// The joint with an id from an array, or the counterpart of a joint in a copy of this world.
    fn joint(this: &Bound<'_, Self>, id: Id<Joint>) -> PyResult<Joint> {
        Joint::find(this, id.0)
    }

    /// All the joints, in the order of the rows of `joint_angles()`.
    #[getter]
    fn joints(this: &Bound<'_, Self>) -> PyResult<Vec<Joint>> {
        let ids: Vec<_> = this.get().0.first(this.py(), |world| Ok(world.joints().collect()))?;
        Ok(ids.into_iter().map(|id| Joint::new(this.py(), this.as_unbound(), id)).collect())
    }
}
