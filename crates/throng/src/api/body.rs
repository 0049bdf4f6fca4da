//! The description of a body.

use super::{Angular, Dim, N, Orientation, Rotation};
use crate::{
    base::{Error, Floats, check},
    math::Dimension,
    state::{BodyKind, BodyRecord, CharacterRecord, Gait, RotationLocks, State},
};

/// The description of a body to [spawn](super::World::spawn). By default it is enabled, at rest and unrotated
/// at the origin.
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Body {
    pub(crate) kind: BodyKind,
    pub(crate) position: [f32; N],
    pub(crate) rotation: Orientation,
    pub(crate) velocity: [f32; N],
    pub(crate) angular_velocity: Angular,
    pub(crate) damping: [f32; 2],
    pub(crate) gravity_scale: f32,
    pub(crate) mass: Option<f32>,
    pub(crate) locks: [bool; 3],
    pub(crate) translation_locks: [bool; N],
    pub(crate) bullet: bool,
    pub(crate) can_sleep: bool,
    pub(crate) walk: [f32; N],
    pub(crate) gait: Gait<N>,
    pub(crate) enabled: bool,
    pub(crate) user_data: u64,
}

impl Body {
    /// A body of any kind.
    pub fn new(kind: BodyKind) -> Self {
        Self {
            kind,
            position: [0.0; N],
            rotation: Dim::IDENTITY_ORIENTATION,
            velocity: [0.0; N],
            angular_velocity: Angular::ZERO,
            damping: [0.0; 2],
            gravity_scale: 1.0,
            mass: None,
            locks: [false; 3],
            translation_locks: [false; N],
            bullet: false,
            can_sleep: true,
            walk: [0.0; N],
            gait: Gait::DEFAULT,
            enabled: true,
            user_data: 0,
        }
    }

    /// A [static](BodyKind::Static) body. It is called `fixed` because `static` is a keyword in Rust.
    pub fn fixed() -> Self {
        Self::new(BodyKind::Static)
    }

    /// A [kinematic](BodyKind::Kinematic) body.
    pub fn kinematic() -> Self {
        Self::new(BodyKind::Kinematic)
    }

    /// A [dynamic](BodyKind::Dynamic) body.
    pub fn dynamic() -> Self {
        Self::new(BodyKind::Dynamic)
    }

    /// The position of the body's origin.
    pub fn position(self, position: impl Into<[f32; N]>) -> Self {
        Self { position: position.into(), ..self }
    }

    /// The body's rotation about its origin.
    pub fn rotation(self, rotation: input!(Rotation)) -> Self {
        Self { rotation: rotation.into(), ..self }
    }

    /// The linear velocity: of the centre of mass if the body is dynamic, and otherwise of its origin.
    pub fn velocity(self, velocity: impl Into<[f32; N]>) -> Self {
        Self { velocity: velocity.into(), ..self }
    }

    /// The angular velocity, in radians per second: about the centre of mass if the body is dynamic, and
    /// otherwise about its origin.
    pub fn angular_velocity(self, angular_velocity: input!(Angular)) -> Self {
        Self { angular_velocity: angular_velocity.into(), ..self }
    }

    /// How fast a dynamic body's linear velocity decays: by about a factor of e every `1 / rate` seconds.
    pub fn linear_damping(self, rate: f32) -> Self {
        Self { damping: [rate, self.damping[1]], ..self }
    }

    /// How fast a dynamic body's angular velocity decays: by about a factor of e every `1 / rate` seconds.
    pub fn angular_damping(self, rate: f32) -> Self {
        Self { damping: [self.damping[0], rate], ..self }
    }

    /// A factor on the world's gravity for this body, within ±1e9. The default is 1. Attractors ignore it.
    pub fn gravity_scale(self, gravity_scale: f32) -> Self {
        Self { gravity_scale, ..self }
    }

    /// The body's mass, above zero, in place of the sum of its colliders' masses. Their densities still
    /// decide how the mass is distributed. If all densities are zero, it is spread evenly over the solids, or
    /// over the triggers if there is no solid.
    pub fn mass(self, mass: f32) -> Self {
        Self { mass: Some(mass), ..self }
    }

    /// Locks the rotation, so that no contact or torque turns the body. An angular velocity that you set
    /// still turns it.
    pub fn rotation_locked(self, locked: bool) -> Self {
        Self { locks: [locked; 3], ..self }
    }

    /// Keeps the centre of mass of a dynamic body or a character from moving along some of the world's axes.
    /// A teleport still moves it. A locked body costs as much as one with a joint.
    pub fn locked_translation(self, locks: [bool; N]) -> Self {
        Self { translation_locks: locks, ..self }
    }

    /// Whether the body may fall asleep. By default it may. One that may not keeps its whole island awake.
    pub fn can_sleep(self, can_sleep: bool) -> Self {
        Self { can_sleep, ..self }
    }

    /// A disabled body keeps its state, but neither moves nor overlaps anything.
    pub fn enabled(self, enabled: bool) -> Self {
        Self { enabled, ..self }
    }

    /// A number of your own, which events and queries return with the body.
    pub fn user_data(self, user_data: u64) -> Self {
        Self { user_data, ..self }
    }

    pub(super) fn check(&self) -> Result<(), Error> {
        check::finite("position", self.position)?;
        Dim::rotation(self.rotation)?;
        check_velocity(self.kind == BodyKind::Static, "velocity", self.velocity)?;
        check_velocity(self.kind == BodyKind::Static, "angular velocity", self.angular_velocity)?;
        check::not_negative("linear damping", self.damping[0])?;
        check::not_negative("angular damping", self.damping[1])?;
        check::offset("gravity scale", self.gravity_scale)?;
        if (check::offset("walk", self.walk)?, self.gait.checked()?) != ([0.0; N], Gait::DEFAULT)
            && self.kind != BodyKind::Character
        {
            return Err(Error::WrongKind { expected: "a character, so it has no walk, slope, step or up" });
        }
        self.mass.map(check::mass).transpose().map(drop)
    }

    pub(super) fn has_translation_lock(&self) -> bool {
        self.translation_locks.contains(&true)
    }

    /// Adds a body that has been checked, and returns its slot.
    pub(super) fn insert(&self, state: &mut State<N, Dim>) -> u32 {
        let Self { kind, enabled, user_data, locks, bullet, can_sleep, .. } = *self;
        let slot = state.bodies.insert(BodyRecord {
            locks: RotationLocks::new(locks),
            bullet,
            can_sleep,
            ..BodyRecord::new(kind, enabled, user_data)
        });
        state.given_masses.set(slot, self.mass);
        if kind == BodyKind::Character {
            state.characters.insert(CharacterRecord::new(slot, self.gait, self.walk, self.velocity));
            state.characters.refresh(slot, state.bodies.pool[slot].solver_set());
        }
        let row = state.bodies.pool.row(slot);
        let (hot, lane) = state.bodies.hot_mut(row);
        hot.position.set(lane, self.position);
        hot.velocity.set(lane, self.velocity);
        let (cold, lane) = state.bodies.cold_mut(row);
        cold.rotation.set(lane, Dim::rotation(self.rotation).expect("it was checked"));
        cold.angular_velocity.set(lane, self.angular_velocity);
        cold.damping.set(lane, self.damping);
        cold.gravity_scale.set(lane, self.gravity_scale);
        slot
    }
}

/// The rotation to store when a user sets `given` on a body that has `current`. An angle is rounded when it
/// is read and again when it is set, so one that is only written back must keep `current`. Otherwise its body
/// would never sleep.
pub(super) fn next_rotation(current: Rotation, given: Orientation) -> Result<Rotation, Error> {
    let rotation = Dim::rotation(given)?;
    // This test saves an arctangent for nearly every real change.
    let is_close = rotation.iter().zip(current).all(|(new, old)| (new - old).abs() < 1e-5);
    Ok(if is_close && Dim::orientation(current) == given { current } else { rotation })
}

#[inline]
pub(super) fn check_velocity<T: Floats>(
    is_static: bool,
    what: &'static str,
    velocity: T,
) -> Result<T, Error> {
    if check::finite(what, velocity)? != T::ZERO && is_static {
        Err(Error::StaticBodyCannotMove)
    } else {
        Ok(velocity)
    }
}
