//! The description of a collider.

use super::{Dim, N, Orientation, Pose, Shape, levels::check_fit};
use crate::{
    base::{Error, check},
    geometry::Geometry,
    math::Dimension,
    state::{BodyKind, ColliderRecord, Filter, LocalShape, Material, Roles, State, Surface},
};

/// The description of a collider: a shape to put on a body. By default it is solid and enabled, lies on the
/// body's origin, has a density of 1, is in the first layer, and has every layer in its mask.
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Collider {
    pub(crate) shape: Shape,
    pub(crate) offset: [f32; N],
    pub(crate) rotation: Orientation,
    pub(crate) density: Option<f32>,
    pub(crate) material: Material,
    pub(crate) surface: Surface<N>,
    pub(crate) filter: Filter,
    pub(crate) enabled: bool,
    pub(crate) user_data: u64,
}

impl Collider {
    /// A collider of any shape.
    pub fn new(shape: Shape) -> Self {
        Self {
            shape,
            offset: [0.0; N],
            rotation: Dim::IDENTITY_ORIENTATION,
            density: None,
            material: Material::DEFAULT,
            surface: Surface::PLAIN,
            filter: Filter { layers: 1, mask: u32::MAX, roles: Roles::SOLID },
            enabled: true,
            user_data: 0,
        }
    }

    /// A [`Shape::Ball`].
    pub fn ball(radius: f32) -> Self {
        Self::new(Shape::Ball { radius })
    }

    /// A [`Shape::Cuboid`].
    pub fn cuboid(half_extents: impl Into<[f32; N]>) -> Self {
        Self::new(Shape::Cuboid { half_extents: half_extents.into() })
    }

    /// A [`Shape::Capsule`].
    pub fn capsule(a: impl Into<[f32; N]>, b: impl Into<[f32; N]>, radius: f32) -> Self {
        Self::new(Shape::Capsule { a: a.into(), b: b.into(), radius })
    }

    /// The collider's position in its body's frame, within ±1e9.
    pub fn offset(self, offset: impl Into<[f32; N]>) -> Self {
        Self { offset: offset.into(), ..self }
    }

    /// The collider's rotation in its body's frame.
    pub fn rotation(self, rotation: input!(Rotation)) -> Self {
        Self { rotation: rotation.into(), ..self }
    }

    /// The mass per unit of area (2D) or volume (3D), zero or more. Unless you give it, it is 1 while the
    /// collider is solid and 0 while it is a trigger. A disabled collider keeps its mass.
    pub fn density(self, density: f32) -> Self {
        Self { density: Some(density), ..self }
    }

    /// Makes the collider a trigger, which other engines call a sensor. A trigger pushes nothing. It reports
    /// every collider that overlaps it, solid or trigger, on any other body, unless both bodies are static.
    /// It weighs nothing unless it is given a [density](Self::density).
    pub fn trigger(self, trigger: bool) -> Self {
        Self { filter: self.filter.with_trigger(trigger), ..self }
    }

    /// The collision layers that the collider is in, one bit for each. Two colliders pair only if each is in
    /// a layer of the other's mask. Crowds that layers keep apart are not even searched against each other.
    pub fn layers(self, layers: u32) -> Self {
        Self { filter: Filter { layers, ..self.filter }, ..self }
    }

    /// The collision layers that the collider may pair with, one bit for each.
    pub fn mask(self, mask: u32) -> Self {
        Self { filter: Filter { mask, ..self.filter }, ..self }
    }

    /// A disabled collider overlaps nothing.
    pub fn enabled(self, enabled: bool) -> Self {
        Self { enabled, ..self }
    }

    /// A number of your own, which events and queries return with the collider.
    pub fn user_data(self, user_data: u64) -> Self {
        Self { user_data, ..self }
    }

    /// Checks the collider for a body of this `kind`.
    pub(super) fn check(&self, kind: BodyKind) -> Result<(), Error> {
        check_fit(kind, &self.shape)?;
        self.surface.checked()?;
        Dim::check_shape(&self.shape)?;
        checked_offset(self.offset, self.rotation)?;
        self.material.checked()?;
        self.density.map(|density| check::not_negative("density", density)).transpose().map(drop)
    }

    /// Adds a collider that has been checked, and returns its slot.
    pub(super) fn attach(&self, state: &mut State<N, Dim>, body: u32) -> u32 {
        let offset = checked_offset(self.offset, self.rotation).expect("it was checked");
        let record = ColliderRecord::new(body, self.user_data);
        let local = LocalShape { shape: self.shape.clone(), offset };
        let slot = state.colliders.insert(&mut state.bodies.pool[body], record, local, self.filter);
        state.colliders.materials.set(slot, self.material.checked().expect("it was checked"));
        state.colliders.surfaces.set(slot, self.surface);
        state.colliders.given_densities.set(slot, self.density);
        state.enable_collider(slot, self.enabled);
        slot
    }
}

fn checked_offset(offset: [f32; N], rotation: Orientation) -> Result<Pose, Error> {
    Ok(Pose { position: check::offset("offset", offset)?, rotation: Dim::rotation(rotation)? })
}
