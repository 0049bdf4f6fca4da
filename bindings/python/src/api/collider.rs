//! Colliders.

use pyo3::prelude::*;
use throng::{ColliderId, Combine};

use super::{
    Body, Engine, N, Rotation, Shape, Vector, World, engine,
    handle::{handle, properties},
};
use crate::{
    arrays::Output,
    ids::Tagged,
    options::Options,
    values::{Bits, Named},
};

handle! {
    /// A shape on a body. It is solid, or a trigger, which only reports overlaps.
    Collider(ColliderId), Engine::contains_collider, Engine::remove_collider, |world: &Engine, id| {
        let role = if world.is_trigger(id)? { "trigger" } else { "solid" };
        Ok::<_, throng::Error>(format!("{role} {} on body {}", Shape::name(world.shape(id)?), world.body_of(id)?.index()))
    }
}

/// Takes the options that a collider does not share with a body, and gives a collider of any shape with them.
pub fn described(options: &mut Options<'_>) -> PyResult<impl Fn(engine::Shape) -> engine::Collider + use<>> {
    type Step = Box<dyn Fn(engine::Collider) -> engine::Collider>;
    let mut steps: Vec<Step> = Vec::new();
    macro_rules! take {
        ($($name:ident: $type:ty $(=> $inner:tt)?),*) => {$(
            if let Some(value) = options.take::<$type>(stringify!($name))? {
                steps.push(Box::new(move |collider| collider.$name(value$(.$inner)?)));
            }
        )*};
    }
    take!(offset: Vector, density: f32, friction: f32, restitution: f32, rolling_resistance: f32);
    take!(friction_rule: Named<Combine> => 0, restitution_rule: Named<Combine> => 0);
    take!(one_way: Vector, surface_velocity: Vector, layers: Bits => 0, mask: Bits => 0);
    take!(trigger: bool, swept: bool, stops_at_solids: bool);
    Ok(move |shape| steps.iter().fold(engine::Collider::new(shape), |collider, step| step(collider)))
}

properties! { Collider:
    /// Its shape.
    shape: Shape = |world, id| world.shape(id).cloned().map(Shape), set_shape = |world, id, shape| world.set_shape(id, shape.0);
    /// Its position in its body's frame.
    offset: Vector = |world, id| world.local_pose(id).map(|pose| pose.0),
        set_offset = |world, id, offset| world.set_local_pose(id, offset, world.local_pose(id)?.1);
    /// Its rotation in its body's frame.
    rotation: Rotation = |world, id| world.local_pose(id).map(|pose| pose.1),
        set_rotation = |world, id, rotation| world.set_local_pose(id, world.local_pose(id)?.0, rotation);
    /// Its position and its rotation in the world.
    pose: (Vector, Rotation) = |world, id| world.collider_pose(id).map(|pose| (Vector::from(pose.0), Rotation::from(pose.1)));
    /// Its mass for each unit of area in 2D, or of volume in 3D. By default that is 1, and 0 for a trigger.
    density: f32 = Engine::density, set_density = Engine::set_density;
    /// Its coefficient of friction, by default 0.6. A contact takes the geometric mean of two.
    friction: f32 = Engine::friction, set_friction = Engine::set_friction;
    /// Its bounciness, from 0 to 1. A contact takes the greater of two.
    restitution: f32 = Engine::restitution, set_restitution = Engine::set_restitution;
    /// Another way to combine two frictions, if any.
    friction_rule: Option<Named<Combine>> = |world, id| world.friction_rule(id).map(|rule| rule.map(Named)),
        set_friction_rule = |world, id, rule| world.set_friction_rule(id, rule.map(|rule| rule.0));
    /// Another way to combine two restitutions, if any.
    restitution_rule: Option<Named<Combine>> = |world, id| world.restitution_rule(id).map(|rule| rule.map(Named)),
        set_restitution_rule = |world, id, rule| world.set_restitution_rule(id, rule.map(|rule| rule.0));
    /// What stops round things rolling on it: 0.01 for cloth, and 0.1 for grass.
    rolling_resistance: f32 = Engine::rolling_resistance, set_rolling_resistance = Engine::set_rolling_resistance;
    /// The side from which alone it holds things, in its own frame, if any.
    one_way: Option<Vector> = |world, id| world.one_way(id).map(|side| side.map(Vector::from)),
        set_one_way = |world, id, side| world.set_one_way(id, side.map(Into::into));
    /// The velocity of its surface, as a conveyor, in its own frame.
    surface_velocity: Vector = Engine::surface_velocity, set_surface_velocity = Engine::set_surface_velocity;
    /// Whether it is a trigger, which others call a sensor.
    trigger: bool = Engine::is_trigger, set_trigger = Engine::set_trigger;
    /// Whether, as a trigger, it sees all that it passes during a step.
    swept: bool = Engine::is_swept, set_swept = Engine::set_swept;
    /// Whether, as a swept trigger, it sees nothing behind the first solid on its way.
    stops_at_solids: bool = Engine::stops_at_solids, set_stops_at_solids = Engine::set_stops_at_solids;
    /// The layers that it is in, one bit for each. Two colliders meet only if each is in a layer of the
    /// other's mask.
    layers: Bits = Engine::layers, set_layers = |world, id, bits| world.set_layers(id, bits.0);
    /// The layers that it meets.
    mask: Bits = Engine::mask, set_mask = |world, id, bits| world.set_mask(id, bits.0);
    /// A disabled collider overlaps nothing, but keeps its mass.
    enabled: bool = Engine::is_collider_enabled, set_enabled = Engine::set_collider_enabled;
    /// A whole number of your own, from 0 to 2**64 - 1.
    user_data: u64 = Engine::collider_data, set_user_data = Engine::set_collider_data;
}

#[pymethods]
impl Collider {
    /// The body that it is on.
    #[getter]
    fn body(&self, py: Python<'_>) -> PyResult<Body> {
        Ok(Body::new(py, &self.world, self.call(py, |world, id| world.body_of(id))?))
    }

    /// What a trigger overlapped at the end of the last step, or the triggers that a solid was in.
    fn overlapping(&self, py: Python<'_>) -> PyResult<Vec<Self>> {
        let found: Vec<_> =
            self.call(py, |world, id| Ok(world.overlapping(id)?.map(|other| other.collider).collect()))?;
        Ok(found.into_iter().map(|id| Self::new(py, &self.world, id)).collect())
    }

    /// The ids of the particles that are in a trigger.
    fn particles_inside(&self, py: Python<'_>) -> PyResult<Output<i64>> {
        self.call(py, |world, id| {
            Ok(world.particles_in_trigger(id)?.map(|particle| particle.to_id()).collect())
        })
    }

    /// Fills or clears one cell of a tile map.
    #[pyo3(signature = (cell, solid=true))]
    fn set_tile(&self, py: Python<'_>, cell: &Bound<'_, PyAny>, solid: bool) -> PyResult<()> {
        let cell: [i32; N] = crate::options::named("cell", cell)?;
        self.call(py, |world, id| world.set_tile(id, cell, solid))
    }

    /// Has a character crouch or stand up, with its sole in place. Where there is no room, this changes
    /// nothing and returns False.
    fn try_set_shape(&self, py: Python<'_>, shape: Shape) -> PyResult<bool> {
        self.call(py, |world, id| world.try_set_shape(id, shape.0))
    }
}
