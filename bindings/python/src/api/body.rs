//! Bodies and characters, and adding them.

use pyo3::{prelude::*, types::PyDict};
use throng::{BodyId, BodyKind, Error};

use super::{
    Angular, AngularRow, Collider, Engine, Inertia, Joint, N, Rotation, RotationRow, Shape, Vector, World,
    collider, engine,
    events::collisions,
    handle::{Id, Ids, handle, properties},
    more_of_body,
};
use crate::{
    arrays::{Output, Row, rows, spread},
    errors::{Located, OrRaise, invalid},
    ids::Tagged,
    options::{Options, build},
    records::Records,
    values::{Named, Names, make, part},
};

handle! {
    /// A rigid body. Removing it removes its colliders and its joints.
    Body(BodyId), Engine::contains_body, Engine::despawn, |world: &Engine, id| {
        Ok::<_, Error>(format!("{} at {:?}", world.body_kind(id)?.name(), world.position(id)?))
    }
}

properties! { Body:
    /// "dynamic", "static", "kinematic" or "character".
    kind: Named<BodyKind> = Engine::body_kind, set_kind = |world, id, kind| world.set_body_kind(id, kind.0);
    /// The position of its origin. Setting it teleports the body.
    position: Vector = Engine::position, set_position = Engine::set_position;
    /// An angle in 2D, and a quaternion (x, y, z, w) in 3D.
    rotation: Rotation = Engine::rotation, set_rotation = Engine::set_rotation;
    /// The velocity of its centre of mass.
    velocity: Vector = Engine::velocity, set_velocity = Engine::set_velocity;
    /// In radians per second, and in 3D a vector in the world.
    angular_velocity: Angular = Engine::angular_velocity, set_angular_velocity = Engine::set_angular_velocity;
    /// Its mass. Set it to None to have it follow the colliders again.
    mass: Option<f32> = Engine::mass, set_mass = Engine::set_mass;
    /// Its centre of mass, in the world.
    center_of_mass: Vector = Engine::center_of_mass;
    /// Its inertia about that, in its own frame.
    inertia: Inertia = Engine::inertia;
    /// A factor on the world's gravity.
    gravity_scale: f32 = Engine::gravity_scale, set_gravity_scale = Engine::set_gravity_scale;
    /// At a rate of r, its speed falls by about a factor of e every 1 / r seconds.
    linear_damping: f32 = Engine::linear_damping, set_linear_damping = Engine::set_linear_damping;
    /// The same for its angular velocity.
    angular_damping: f32 = Engine::angular_damping, set_angular_damping = Engine::set_angular_damping;
    /// Whether no contact or torque turns it.
    rotation_locked: bool = Engine::is_rotation_locked, set_rotation_locked = Engine::set_rotation_locked;
    /// Whether it is held along each of the world's axes.
    locked_translation: [bool; N] = Engine::locked_translation, set_locked_translation = Engine::set_locked_translation;
    /// Whether it strikes the first thing on its path within the step. No body needs this to keep from
    /// tunnelling.
    bullet: bool = Engine::is_bullet, set_bullet = Engine::set_bullet;
    /// Whether it may fall asleep.
    can_sleep: bool = Engine::can_sleep, set_can_sleep = Engine::set_can_sleep;
    /// Whether it is asleep.
    sleeping: bool = Engine::is_sleeping;
    /// A disabled body keeps its state, but does not move, collide or overlap.
    enabled: bool = Engine::is_body_enabled, set_enabled = Engine::set_body_enabled;
    /// A whole number of your own, from 0 to 2**64 - 1.
    user_data: u64 = Engine::body_data, set_user_data = Engine::set_body_data;
    /// The velocity that a character keeps, relative to its ground.
    walk: Vector = Engine::walk, set_walk = Engine::set_walk;
    /// The steepest slope on which a character stands, in radians.
    max_slope: f32 = Engine::max_slope, set_max_slope = Engine::set_max_slope;
    /// The highest step that a character walks up. Set it to None to have it follow the character's size.
    step_height: Option<f32> = Engine::step_height, set_step_height = Engine::set_step_height;
    /// Which way is up for a character. Set it to None for the way against gravity.
    up: Option<Vector> = |world, id| world.up(id).map(|up| up.map(Vector::from)), set_up = |world, id, up| world.set_up(id, up.map(Into::into));
    /// Whether a character had no room in the last step.
    squeezed: bool = Engine::is_squeezed;
}

#[pymethods]
impl Body {
    /// Its colliders, the oldest first.
    #[getter]
    fn colliders(&self, py: Python<'_>) -> PyResult<Vec<Collider>> {
        let ids: Vec<_> = self.call(py, |world, id| Ok(world.colliders_of(id)?.collect()))?;
        Ok(ids.into_iter().map(|id| Collider::new(py, &self.world, id)).collect())
    }

    /// Its joints, the newest first.
    #[getter]
    fn joints(&self, py: Python<'_>) -> PyResult<Vec<Joint>> {
        let ids: Vec<_> = self.call(py, |world, id| Ok(world.joints_of(id)?.collect()))?;
        Ok(ids.into_iter().map(|id| Joint::new(py, &self.world, id)).collect())
    }

    /// Adds a collider. The options are any of the properties of a Collider that can be set.
    #[pyo3(signature = (shape, **options))]
    fn add_collider(
        &self,
        py: Python<'_>,
        shape: Shape,
        options: Option<&Bound<'_, PyDict>>,
    ) -> PyResult<Collider> {
        let described = Options::read(options, |options| {
            Ok(
                build!(options, collider::described(options)?(shape.0); rotation: Rotation, enabled: bool, user_data: u64),
            )
        })?;
        Ok(Collider::new(py, &self.world, self.call(py, |world, id| world.add_collider(id, &described))?))
    }

    /// Applies a force throughout the next step, at a point in the world or else at the centre of mass.
    #[pyo3(signature = (force, at=None))]
    fn apply_force(&self, py: Python<'_>, force: Vector, at: Option<Vector>) -> PyResult<()> {
        self.call(py, |world, id| match at {
            Some(point) => world.apply_force_at(id, force, point),
            None => world.apply_force(id, force),
        })
    }

    /// Changes the velocity at once, by an impulse at a point in the world or else at the centre of mass.
    #[pyo3(signature = (impulse, at=None))]
    fn apply_impulse(&self, py: Python<'_>, impulse: Vector, at: Option<Vector>) -> PyResult<()> {
        self.call(py, |world, id| match at {
            Some(point) => world.apply_impulse_at(id, impulse, point),
            None => world.apply_impulse(id, impulse),
        })
    }

    /// Applies a torque throughout the next step.
    fn apply_torque(&self, py: Python<'_>, torque: Angular) -> PyResult<()> {
        self.call(py, |world, id| world.apply_torque(id, torque))
    }

    /// Changes the angular velocity at once.
    fn apply_angular_impulse(&self, py: Python<'_>, impulse: Angular) -> PyResult<()> {
        self.call(py, |world, id| world.apply_angular_impulse(id, impulse))
    }

    /// Has a kinematic body travel to a pose during the next step, pushing and carrying what it meets.
    #[pyo3(signature = (position, rotation=None))]
    fn move_to(&self, py: Python<'_>, position: Vector, rotation: Option<Rotation>) -> PyResult<()> {
        self.call(py, |world, id| {
            world.set_target_pose(id, position, rotation.unwrap_or(world.rotation(id)?.into()))
        })
    }

    /// Wakes it, and all that it touches.
    fn wake(&self, py: Python<'_>) -> PyResult<()> {
        self.call(py, Engine::wake)
    }

    /// What it touched in the last step, as the records of `World.collision_enters`, with this body first.
    fn contacts(&self, py: Python<'_>) -> PyResult<Records> {
        self.call(py, |world, id| {
            let mut manifolds = Vec::new();
            world.contacts_of(id, &mut manifolds)?;
            Ok(collisions(manifolds.iter().map(|manifold| (0, manifold.collision))))
        })
    }

    /// Has a character jump at this upward speed. That works in the air too, so look at its `ground` first.
    fn jump(&self, py: Python<'_>, speed: f32) -> PyResult<()> {
        self.call(py, |world, id| world.jump(id, speed))
    }

    /// Has a character fall through the one-way colliders that it stands on.
    fn drop_through(&self, py: Python<'_>) -> PyResult<()> {
        self.call(py, Engine::drop_through)
    }

    /// What a character stood on in the last step, if anything.
    #[getter]
    fn ground<'py>(&self, py: Python<'py>) -> PyResult<Option<Bound<'py, PyAny>>> {
        self.touch(py, Engine::ground)
    }

    /// What was too steep for a character in the last step, if anything.
    #[getter]
    fn wall<'py>(&self, py: Python<'py>) -> PyResult<Option<Bound<'py, PyAny>>> {
        self.touch(py, Engine::wall)
    }

    /// What a character struck its head on in the last step, if anything.
    #[getter]
    fn ceiling<'py>(&self, py: Python<'py>) -> PyResult<Option<Bound<'py, PyAny>>> {
        self.touch(py, Engine::ceiling)
    }
}

impl Body {
    fn touch<'py>(
        &self,
        py: Python<'py>,
        read: fn(&Engine, BodyId) -> Result<Option<engine::Touch>, Error>,
    ) -> PyResult<Option<Bound<'py, PyAny>>> {
        let Some(touch) = self.call(py, |world, id| read(world, id))? else { return Ok(None) };
        let (collider, body) = (
            Collider::new(py, &self.world, touch.target.collider),
            Self::new(py, &self.world, touch.target.body),
        );
        let [point, normal, velocity] = [touch.point, touch.normal, touch.velocity].map(Vector::from);
        make(py, "Touch", (collider, body, point, normal, velocity, part(py, touch.part)?)).map(Some)
    }
}

/// One shape, or several.
pub struct Shapes(Vec<engine::Shape>);

impl FromPyObject<'_, '_> for Shapes {
    type Error = PyErr;

    fn extract(value: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        match value.extract::<Shape>() {
            Ok(shape) => Ok(Self(vec![shape.0])),
            Err(error) if value.len().is_err() => Err(error.into()),
            Err(_) => Ok(Self(value.extract::<Vec<Shape>>()?.into_iter().map(|shape| shape.0).collect())),
        }
    }
}

/// Takes the options that are the same for all the bodies of one call, and gives a collider of any shape.
fn described(
    options: &mut Options<'_>,
    kind: BodyKind,
    has_shape: bool,
) -> PyResult<(engine::Body, impl Fn(engine::Shape) -> engine::Collider + use<>)> {
    let body = build!(options, engine::Body::new(kind);
        rotation: Rotation,
        velocity: Vector,
        angular_velocity: Angular,
        mass: f32,
        gravity_scale: f32,
        linear_damping: f32,
        angular_damping: f32,
        rotation_locked: bool,
        locked_translation: [bool; N],
        bullet: bool,
        can_sleep: bool,
        enabled: bool,
        walk: Vector,
        max_slope: f32,
        step_height: f32,
        up: Vector,
    );
    let (body, left) = (more_of_body(options, body)?, options.count());
    let collider = collider::described(options)?;
    if !has_shape && options.count() < left {
        return Err(invalid(
            "a body without a shape takes no options of a collider; give them to `add_collider`",
        ));
    }
    Ok((body, collider))
}

#[pymethods]
impl World {
    /// Adds a body with a collider of a shape, or one for each of a list of shapes.
    ///
    /// The options are any of the properties of a Body that can be set, and those of a Collider, such as
    /// `friction`.
    #[pyo3(signature = (shape=None, *, kind=Named(BodyKind::Dynamic), **options), text_signature = "($self, shape=None, *, kind='dynamic', **options)")]
    fn add_body(
        this: &Bound<'_, Self>,
        shape: Option<Shapes>,
        kind: Named<BodyKind>,
        options: Option<&Bound<'_, PyDict>>,
    ) -> PyResult<Body> {
        let (body, collider) = Options::read(options, |options| {
            let (body, collider) =
                described(options, kind.0, shape.as_ref().is_some_and(|shapes| !shapes.0.is_empty()))?;
            let body = build!(options, body; position: Vector, user_data: u64);
            Ok((body, collider))
        })?;
        let colliders: Vec<_> = shape.into_iter().flat_map(|shapes| shapes.0).map(collider).collect();
        let id = this.get().0.first(this.py(), |world| world.spawn(&body, &colliders))?;
        Ok(Body::new(this.py(), this.as_unbound(), id))
    }

    /// Adds a body at each row of `positions`, and returns their ids. If one is refused, none is added.
    ///
    /// Each of the named arrays has a row for each body, or one for all. `scales` resize the shape. The
    /// options are those of `add_body`, and are the same for all.
    #[pyo3(
        signature = (shape, positions, *, kind=Named(BodyKind::Dynamic), rotations=None, velocities=None, angular_velocities=None, masses=None, scales=None, user_data=None, **options),
        text_signature = "($self, shape, positions, *, kind='dynamic', rotations=None, velocities=None, angular_velocities=None, masses=None, scales=None, user_data=None, **options)"
    )]
    fn add_bodies(
        &self,
        py: Python<'_>,
        shape: Shapes,
        positions: &Bound<'_, PyAny>,
        kind: Named<BodyKind>,
        rotations: Given<'_, '_>,
        velocities: Given<'_, '_>,
        angular_velocities: Given<'_, '_>,
        masses: Given<'_, '_>,
        scales: Given<'_, '_>,
        user_data: Given<'_, '_>,
        options: Option<&Bound<'_, PyDict>>,
    ) -> PyResult<Output<i64>> {
        let (body, collider) = Options::read(options, |options| {
            let arrays = [
                ("rotation", rotations),
                ("velocity", velocities),
                ("angular_velocity", angular_velocities),
                ("mass", masses),
            ];
            if let Some((name, _)) =
                arrays.iter().find(|(name, array)| array.is_some() && !options.given(&[name]).is_empty())
            {
                return Err(invalid(format!(
                    "give `{name}` for all the bodies or an array for each, and not both"
                )));
            }
            described(options, kind.0, !shape.0.is_empty())
        })?;
        let mut bodies: Vec<_> = rows::<[f32; N]>("positions", positions)?
            .into_iter()
            .map(|at| body.clone().position(at))
            .collect();
        each(&mut bodies, "rotations", rotations, |body, value: RotationRow| body.rotation(value))?;
        each(&mut bodies, "velocities", velocities, |body, value: [f32; N]| body.velocity(value))?;
        each(&mut bodies, "angular velocities", angular_velocities, |body, value: AngularRow| {
            body.angular_velocity(value)
        })?;
        each(&mut bodies, "masses", masses, engine::Body::mass)?;
        each(&mut bodies, "user data", user_data, engine::Body::user_data)?;

        let scales = scales.map(|scales| spread::<f32>("scales", scales, &[bodies.len()])).transpose()?;
        let colliders_of = |index: usize| {
            let scale = scales.as_ref().map_or(1.0, |scales| scales[index]);
            shape.0.iter().map(|shape| shape.scaled([scale; N]).map(&collider)).collect::<Result<Vec<_>, _>>()
        };
        let whole = bodies
            .into_iter()
            .enumerate()
            .map(|(index, body)| Ok((body, colliders_of(index).map_err(Located::in_row(index))?)));
        let bodies = whole.collect::<Result<Vec<_>, Located>>().or_raise()?;
        self.0.detached(py, |worlds, _| {
            Ok(worlds[0].spawn_many(&bodies)?.into_iter().map(BodyId::to_id).collect())
        })
    }

    /// Removes some bodies. If one is not in the world, none is removed.
    fn remove_bodies(&self, py: Python<'_>, bodies: Ids<Body>) -> PyResult<()> {
        self.0.first(py, |world| world.despawn_many(&bodies.0))
    }

    /// The body with an id from an array, or the counterpart of a body in a copy of this world.
    fn body(this: &Bound<'_, Self>, id: Id<Body>) -> PyResult<Body> {
        Body::find(this, id.0)
    }

    /// The same for a collider.
    fn collider(this: &Bound<'_, Self>, id: Id<Collider>) -> PyResult<Collider> {
        Collider::find(this, id.0)
    }

    /// All the bodies, in the order of the rows of `positions()`.
    #[getter]
    fn bodies(this: &Bound<'_, Self>) -> PyResult<Vec<Body>> {
        let ids: Vec<_> = this.get().0.first(this.py(), |world| Ok(world.bodies().collect()))?;
        Ok(ids.into_iter().map(|id| Body::new(this.py(), this.as_unbound(), id)).collect())
    }
}

/// An array that may be left out.
pub type Given<'a, 'py> = Option<&'a Bound<'py, PyAny>>;

/// Gives each of some descriptions its row of an array, if that is given.
pub fn each<B: Clone, R: Row>(
    items: &mut [B],
    what: &'static str,
    values: Given<'_, '_>,
    set: impl Fn(B, R) -> B,
) -> PyResult<()> {
    let Some(values) = values else { return Ok(()) };
    let values = spread(what, values, &[items.len()])?;
    items.iter_mut().zip(values).for_each(|(item, value)| *item = set(item.clone(), value));
    Ok(())
}
