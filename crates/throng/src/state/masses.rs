//! Keeping each body's mass properties up to date with its colliders.

use throng_exec::ieee;

use super::{BodyKind, State};
use crate::{
    base::Floats,
    geometry::{Geometry, MassProperties},
    math,
};

/// The mass of a body with more colliders than this is computed only when it is needed, so that adding
/// colliders one by one does not take quadratic time.
const FEW_COLLIDERS: u32 = 4;

/// The radius of the ball that a jointed body without a shape turns as, in length units.
const POINT_RADIUS: f32 = 0.01;

/// The fields of a body's cold block that follow from its mass properties.
struct SolverMass<const N: usize, D: Geometry<N>> {
    center: [f32; N],
    inverse_mass: f32,
    inverse_inertia: D::InverseInertia,
    radius: f32,
}

impl<const N: usize, D: Geometry<N>> State<N, D> {
    /// A body's mass properties, in its own frame. A mass that the user gave is distributed as the colliders'
    /// own mass is. If they have none, it is spread evenly over the solids or, failing those, over the
    /// triggers.
    pub fn mass_properties(&self, body: u32) -> MassProperties<N> {
        let own = self.collider_mass_properties(body, |slot| self.colliders.density(slot));
        let Some(mass) = self.given_masses.get(body) else { return own };
        if own.mass > 0.0 {
            return own.scaled_to(mass);
        }
        let has_solid = self.colliders.of(&self.bodies.pool[body]).any(|slot| self.colliders.is_solid(slot));
        self.collider_mass_properties(body, |slot| f32::from(self.colliders.is_solid(slot) == has_solid))
            .scaled_to(mass)
    }

    /// A dynamic body without a shape has no inertia, which would keep it from turning, and so lock its
    /// joints. Once it is joined, it is taken for a tiny ball.
    fn solver_mass_properties(&self, body: u32) -> MassProperties<N> {
        let own = self.mass_properties(body);
        if own.second != [[0.0; N]; N] || !self.joints.has_any(body) {
            return own;
        }
        let mass = if own.mass > 0.0 { own.mass as f32 } else { 1.0 };
        MassProperties::ball(POINT_RADIUS * self.tolerances.unit).scaled_to(mass)
    }

    /// Call after the length unit has changed.
    pub fn update_point_masses(&mut self) {
        for row in 0..self.bodies.slots.len() {
            if self.joints.has_any(self.bodies.slots[row]) {
                self.update_point_mass(self.bodies.slots[row]);
            }
        }
    }

    /// Call after a body has got its first joint or lost its last.
    pub(super) fn update_point_mass(&mut self, body: u32) {
        if self.bodies.pool[body].kind.has_mass() {
            self.update_mass(body);
        }
    }

    fn collider_mass_properties(&self, body: u32, density: impl Fn(u32) -> f32) -> MassProperties<N> {
        let of_collider = |slot: u32| -> MassProperties<N> {
            let local = &self.colliders.shapes[self.colliders.pool.row(slot)];
            MassProperties::of_collider(&local.shape, local.offset, density(slot))
        };
        self.colliders
            .of(&self.bodies.pool[body])
            .map(of_collider)
            .fold(MassProperties::NONE, MassProperties::plus)
    }

    /// Call after changing a body's kind, or the shapes, offsets, densities or trigger flags of its
    /// colliders.
    pub fn mass_changed(&mut self, body: u32) {
        self.wake(body);
        if self.bodies.pool[body].collider_count <= FEW_COLLIDERS {
            self.update_mass(body);
        } else if !std::mem::replace(&mut self.bodies.pool[body].mass_is_stale, true) {
            // An entry stays in the list until a step, even if its mass is updated sooner. So a world that is
            // never stepped must empty the list here.
            if self.stale_masses.len() > 2 * self.bodies.slots.len() {
                self.update_masses();
            }
            self.stale_masses.push(body);
        }
    }

    pub fn update_masses(&mut self) {
        while let Some(body) = self.stale_masses.pop() {
            if self.bodies.pool.is_live(body) && self.bodies.pool[body].mass_is_stale {
                self.update_mass(body);
            }
        }
    }

    /// What the solvers need of a body's mass, from its colliders as they are now.
    fn solver_mass(&self, body: u32) -> SolverMass<N, D> {
        let (kind, locks) = (self.bodies.pool[body].kind, self.bodies.pool[body].locks.axes());
        let dynamic = kind.has_mass();
        let MassProperties { mass, center, second } =
            if dynamic { self.solver_mass_properties(body) } else { MassProperties::NONE };
        // Nothing turns a character, and it moves as its origin does.
        let (center, locks) =
            if kind == BodyKind::Character { ([0.0; N], [true; 3]) } else { (center, locks) };
        let trace: f64 = (0..N).map(|axis| second[axis][axis]).sum();
        let has_size = mass > 0.0 && trace > 0.0;
        SolverMass {
            center: center.map(math::saturate),
            inverse_mass: if mass > 0.0 { math::saturate(1.0 / mass) } else { f32::from(dynamic) },
            inverse_inertia: if locks == [true; 3] {
                Floats::ZERO
            } else {
                D::inverse_inertia(second, locks)
            },
            radius: if has_size { math::saturate((3.0 * trace / mass).sqrt()) } else { 0.0 },
        }
    }

    /// A body's inverse mass and inverse inertia, even while its stored mass is stale.
    #[inline]
    pub fn inverse_masses(&self, body: u32) -> (f32, D::InverseInertia) {
        if self.bodies.pool[body].mass_is_stale {
            let SolverMass { inverse_mass, inverse_inertia, .. } = self.solver_mass(body);
            return (inverse_mass, inverse_inertia);
        }
        let (cold, lane) = self.bodies.cold(self.bodies.pool.row(body));
        (cold.inverse_mass.get(lane), cold.inverse_inertia.get(lane))
    }

    pub fn update_mass(&mut self, body: u32) {
        ieee(|| {
            let SolverMass { center, inverse_mass, inverse_inertia, radius } = self.solver_mass(body);
            let (row, dynamic) = (self.bodies.pool.row(body), self.bodies.pool[body].kind.has_mass());
            let (hot, lane) = self.bodies.hot_mut(row);
            hot.dynamic.set(lane, f32::from(dynamic));
            let (cold, lane) = self.bodies.cold_mut(row);
            cold.center.set(lane, center);
            cold.inverse_mass.set(lane, inverse_mass);
            cold.inverse_inertia.set(lane, inverse_inertia);
            cold.radius.set(lane, radius);
            self.bodies.pool[body].mass_is_stale = false;
            self.joints.revision += u64::from(self.joints.has_any(body));
            self.anchor_translation_lock(body);
        })
    }

    /// A body's centre of mass, in the world.
    pub fn center_of_mass(&self, body: u32) -> [f32; N] {
        let pose = self.bodies.pose(body);
        let record = &self.bodies.pool[body];
        let (cold, lane) = self.bodies.cold(self.bodies.pool.row(body));
        let is_stored = record.kind == BodyKind::Dynamic && !record.mass_is_stale;
        pose.point(if is_stored {
            cold.center.get(lane)
        } else {
            self.mass_properties(body).center.map(math::saturate)
        })
    }
}
