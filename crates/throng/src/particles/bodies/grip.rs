//! The impulses that one point of contact has given in a sub-step.

use throng_exec::greater;

use crate::{base::Floats, math};

#[derive(Clone, Copy)]
pub(super) struct Grip<const N: usize> {
    /// Along the normal.
    pub pressure: f32,
    pub friction: [f32; N],
}

impl<const N: usize> Grip<N> {
    pub const NONE: Self = Self { pressure: 0.0, friction: [0.0; N] };

    pub fn impulse(&self, normal: [f32; N]) -> [f32; N] {
        self.friction.plus_scaled(normal, self.pressure)
    }

    /// Adds to the pressure, which stays at `least` or more, and returns how much it gained.
    pub fn press(&mut self, more: f32, least: f32) -> f32 {
        let before: f32 = self.pressure;
        self.pressure = greater(before + more, least);
        self.pressure - before
    }

    /// Returns the impulse that stops `motion` across the normal, with the friction within `limit`.
    pub fn rub(
        &mut self,
        normal: [f32; N],
        motion: [f32; N],
        limit: f32,
        give: impl Fn([f32; N]) -> f32,
    ) -> [f32; N] {
        let (before, across): ([f32; N], [f32; N]) =
            (self.friction, motion.plus_scaled(normal, -math::dot(motion, normal)));
        let speed: f32 = across.length();
        if limit > 0.0 && speed > 1e-15 {
            self.friction = before.plus_scaled(across, -1.0 / give(math::scale(across, 1.0 / speed)));
        }
        let length: f32 = self.friction.length();
        if length > limit {
            self.friction = math::scale(self.friction, limit / length);
        }
        math::sub(self.friction, before)
    }
}
