//! Keeping each body's mass in step with its colliders.

use throng_exec::ieee;

use super::{BodyKind, BodyRecord, Part, State};
use crate::{
    dimension::{Dimension, Pose},
    lanes::Floats,
    mass::Moments,
    math,
};

/// The mass of a body with more colliders than this is worked out only when needed, so that adding
/// them one by one is not quadratic.
const FEW_COLLIDERS: u32 = 4;

impl<const N: usize, D: Dimension<N>> State<N, D> {
    /// A body's mass, in its frame. One that was given is spread as the colliders' own, or else evenly over the
    /// solids, or else evenly over the triggers.
    pub fn moments(&self, body: u32) -> Moments<N> {
        let own: Moments<N> = self.collider_moments(body, |slot| self.colliders.density(slot));
        let Some(mass) = self.given_masses.get(body) else { return own };
        if own.mass > 0.0 {
            return own.scaled_to(mass);
        }
        let has_solid = self.colliders.of(&self.bodies.pool[body]).any(|slot| self.colliders.is_solid(slot));
        self.collider_moments(body, |slot| f32::from(self.colliders.is_solid(slot) == has_solid))
            .scaled_to(mass)
    }

    fn collider_moments(&self, body: u32, density: impl Fn(u32) -> f32) -> Moments<N> {
        let of_collider = |slot: u32| -> Moments<N> {
            let part: &Part<N, D> = &self.colliders.parts[self.colliders.pool.row(slot)];
            Moments::of_collider(&part.shape, part.offset, density(slot))
        };
        self.colliders.of(&self.bodies.pool[body]).map(of_collider).fold(Moments::NONE, Moments::plus)
    }

    /// Call after changing a body's kind, or the shapes, offsets, densities or trigger flags of its colliders.
    pub fn mass_changed(&mut self, body: u32) {
        self.wake(body);
        if self.bodies.pool[body].collider_count <= FEW_COLLIDERS {
            self.update_mass(body);
        } else if !std::mem::replace(&mut self.bodies.pool[body].mass_is_stale, true) {
            // Entries outlive their need, so a world that is never stepped has to shed them here.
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

    pub fn update_mass(&mut self, body: u32) {
        ieee(|| {
            let dynamic: bool = self.bodies.pool[body].kind == BodyKind::Dynamic;
            let Moments { mass, center, second } = if dynamic { self.moments(body) } else { Moments::NONE };
            let (row, locks): (usize, [bool; 3]) = (self.bodies.pool.row(body), self.bodies.pool[body].locks);
            let (course, lane) = self.bodies.course_mut(row);
            course.dynamic.set(lane, f32::from(dynamic));
            let (pack, lane) = self.bodies.pack_mut(row);
            pack.center.set(lane, center.map(math::saturate));
            pack.inverse_mass
                .set(lane, if mass > 0.0 { math::saturate(1.0 / mass) } else { f32::from(dynamic) });
            pack.inverse_inertia
                .set(lane, if locks == [true; 3] { Floats::ZERO } else { D::inverse_inertia(second, locks) });
            self.bodies.pool[body].mass_is_stale = false;
        })
    }

    /// A body's centre of mass, in the world.
    pub fn center_of_mass(&self, body: u32) -> [f32; N] {
        let (pose, record): (Pose<N, D>, &BodyRecord) = (self.bodies.pose(body), &self.bodies.pool[body]);
        let (pack, lane) = self.bodies.pack(self.bodies.pool.row(body));
        let is_stored: bool = record.kind == BodyKind::Dynamic && !record.mass_is_stale;
        pose.point(if is_stored {
            pack.center.get(lane)
        } else {
            self.moments(body).center.map(math::saturate)
        })
    }
}
