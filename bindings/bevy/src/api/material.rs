//! The components of a collider, besides its shape.

use bevy_derive::{Deref, DerefMut};
use bevy_ecs::prelude::*;
use bevy_reflect::prelude::*;
use throng::{Combine, Error};

use super::{ColliderHandle, engine::World, space::Vector, sync::Property};

/// Makes a collider a trigger, which reports what overlaps it and pushes nothing. It has no mass unless it
/// has a [`ColliderDensity`].
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq, Reflect)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
pub struct Sensor;

/// Makes a [`Sensor`] see all that it passed during a step, however fast either was.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq, Reflect)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[require(Sensor)]
pub struct Swept {
    /// Whether it sees nothing behind the first solid on its way, as for a shot.
    pub stops_at_solids: bool,
}

/// A collider with this overlaps nothing, but keeps its mass. Bevy's `Disabled` does the same.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq, Reflect)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
pub struct ColliderDisabled;

/// A collider's mass for each unit of area in 2D, or of volume in 3D. Without this, a solid's is 1.
#[derive(Component, Clone, Copy, Debug, Deref, DerefMut, PartialEq, Reflect)]
#[reflect(Component, Clone, Debug, PartialEq)]
pub struct ColliderDensity(pub f32);

/// Which colliders meet. Two do only if each is a member of a layer in the other's filters.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, Reflect)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
pub struct CollisionLayers {
    /// The layers that the collider is in, one bit for each. By default that is the first.
    pub memberships: u32,
    /// The layers that it meets. By default those are all.
    pub filters: u32,
}

impl CollisionLayers {
    /// A collider in the layers of `memberships`, which meets those of `filters`.
    pub const fn new(memberships: u32, filters: u32) -> Self {
        Self { memberships, filters }
    }
}

impl Default for CollisionLayers {
    fn default() -> Self {
        Self::new(1, u32::MAX)
    }
}

/// How the coefficients of two colliders make one. If both have a rule, the later of these holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Reflect)]
#[reflect(Clone, Debug, PartialEq)]
pub enum CoefficientCombine {
    /// `√(a b)`.
    GeometricMean,
    /// `(a + b) / 2`.
    Average,
    /// The greater.
    Max,
    /// `a b`.
    Multiply,
    /// The lesser.
    Min,
}

impl CoefficientCombine {
    fn rule(self) -> Combine {
        match self {
            Self::GeometricMean => Combine::GeometricMean,
            Self::Average => Combine::Average,
            Self::Max => Combine::Max,
            Self::Multiply => Combine::Multiply,
            Self::Min => Combine::Min,
        }
    }
}

/// The friction of a collider. On a body, it is that of all its colliders that have none of their own.
#[derive(Component, Clone, Copy, Debug, PartialEq, Reflect)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[must_use]
pub struct Friction {
    /// From 0 to 1,000. The default is 0.6.
    pub coefficient: f32,
    /// If neither of two colliders has a rule, their contact takes the geometric mean.
    pub combine_rule: Option<CoefficientCombine>,
}

impl Friction {
    /// No friction.
    pub const ZERO: Self = Self::new(0.0);

    /// Friction with this coefficient.
    pub const fn new(coefficient: f32) -> Self {
        Self { coefficient, combine_rule: None }
    }

    /// Sets the rule.
    pub const fn with_combine_rule(self, rule: CoefficientCombine) -> Self {
        Self { combine_rule: Some(rule), ..self }
    }
}

impl Default for Friction {
    fn default() -> Self {
        Self::new(0.6)
    }
}

/// The bounciness of a collider. On a body, it is that of all its colliders that have none of their own.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Reflect)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[must_use]
pub struct Restitution {
    /// The share of the speed that a bounce gives back, from 0 to 1. The default is 0.
    pub coefficient: f32,
    /// If neither of two colliders has a rule, their contact takes the greater.
    pub combine_rule: Option<CoefficientCombine>,
}

impl Restitution {
    /// No bounce.
    pub const ZERO: Self = Self::new(0.0);

    /// Restitution with this coefficient.
    pub const fn new(coefficient: f32) -> Self {
        Self { coefficient, combine_rule: None }
    }

    /// Sets the rule.
    pub const fn with_combine_rule(self, rule: CoefficientCombine) -> Self {
        Self { combine_rule: Some(rule), ..self }
    }
}

/// Stops round things rolling: try 0.01 for cloth and 0.1 for grass. On a body, it is that of all its
/// colliders that have none of their own.
#[derive(Component, Clone, Copy, Debug, Default, Deref, DerefMut, PartialEq, Reflect)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
pub struct RollingResistance(pub f32);

/// Makes a collider hold only what comes from this side, in its own frame. The default is from above.
#[derive(Component, Clone, Copy, Debug, Deref, DerefMut, PartialEq, Reflect)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
pub struct OneWay(pub Vector);

impl Default for OneWay {
    fn default() -> Self {
        Self(Vector::Y)
    }
}

/// Makes a collider a conveyor. The velocity is in its own frame.
#[derive(Component, Clone, Copy, Debug, Default, Deref, DerefMut, PartialEq, Reflect)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
pub struct SurfaceVelocity(pub Vector);

impl Property for Swept {
    type Handle = ColliderHandle;

    fn apply(value: Option<Self>, world: &mut World, collider: &ColliderHandle) -> Result<(), Error> {
        world.set_swept(collider.id(), value.is_some())?;
        world.set_stops_at_solids(collider.id(), value.unwrap_or_default().stops_at_solids)
    }
}

impl ColliderDensity {
    /// The density of a collider that has none.
    pub(super) fn unset(is_sensor: bool) -> Self {
        Self(if is_sensor { 0.0 } else { 1.0 })
    }
}

impl Property for ColliderDensity {
    type Handle = ColliderHandle;

    fn apply(value: Option<Self>, world: &mut World, collider: &ColliderHandle) -> Result<(), Error> {
        let unset = Self::unset(world.is_trigger(collider.id())?);
        if value.is_none() && world.density(collider.id())? == unset.0 {
            return Ok(());
        }
        world.set_density(collider.id(), value.unwrap_or(unset).0)
    }
}

impl Property for CollisionLayers {
    type Handle = ColliderHandle;

    fn apply(value: Option<Self>, world: &mut World, collider: &ColliderHandle) -> Result<(), Error> {
        let Self { memberships, filters } = value.unwrap_or_default();
        world.set_layers(collider.id(), memberships)?;
        world.set_mask(collider.id(), filters)
    }
}

impl Property for Friction {
    type Handle = ColliderHandle;
    const IS_INHERITED: bool = true;

    fn apply(value: Option<Self>, world: &mut World, collider: &ColliderHandle) -> Result<(), Error> {
        let Self { coefficient, combine_rule } = value.unwrap_or_default();
        world.set_friction(collider.id(), coefficient)?;
        world.set_friction_rule(collider.id(), combine_rule.map(CoefficientCombine::rule))
    }
}

impl Property for Restitution {
    type Handle = ColliderHandle;
    const IS_INHERITED: bool = true;

    fn apply(value: Option<Self>, world: &mut World, collider: &ColliderHandle) -> Result<(), Error> {
        let Self { coefficient, combine_rule } = value.unwrap_or_default();
        world.set_restitution(collider.id(), coefficient)?;
        world.set_restitution_rule(collider.id(), combine_rule.map(CoefficientCombine::rule))
    }
}

impl Property for RollingResistance {
    type Handle = ColliderHandle;
    const IS_INHERITED: bool = true;

    fn apply(value: Option<Self>, world: &mut World, collider: &ColliderHandle) -> Result<(), Error> {
        world.set_rolling_resistance(collider.id(), value.unwrap_or_default().0)
    }
}

impl Property for OneWay {
    type Handle = ColliderHandle;

    fn apply(value: Option<Self>, world: &mut World, collider: &ColliderHandle) -> Result<(), Error> {
        world.set_one_way(collider.id(), value.map(|side| collider.stretch.mirror(side.0).into()))
    }
}

impl Property for SurfaceVelocity {
    type Handle = ColliderHandle;

    fn apply(value: Option<Self>, world: &mut World, collider: &ColliderHandle) -> Result<(), Error> {
        world.set_surface_velocity(collider.id(), collider.stretch.mirror(value.unwrap_or_default().0))
    }
}
