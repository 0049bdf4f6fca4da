//! The motion of bodies, in blocks of eight consecutive rows that are laid out for SIMD.
//!
//! The data is split into a hot and a cold block. Bodies that neither turn nor have forces need only the hot
//! one.

use throng_exec::LANES;

use crate::{
    geometry::Geometry,
    math::{
        self, Lanes, Pose,
        vector64::{to_f32, to_f64},
    },
};

/// Declares a struct of [`Lanes`], with the operations that must cover every one of its fields.
macro_rules! wide_block {
    ($(#[$about:meta])* $name:ident [$($parameters:tt)*] [$($arguments:tt)*] {
        $($(#[$doc:meta])* $field:ident: $value:ty,)*
    }) => {
        $(#[$about])*
        #[derive(Clone, Copy)]
        #[repr(C)]
        pub(crate) struct $name<$($parameters)*> {
            $($(#[$doc])* pub $field: Lanes<$value>,)*
        }

        impl<$($parameters)*> $name<$($arguments)*> {
            pub const ZERO: Self = Self { $($field: Lanes::ZERO,)* };

            pub(super) fn clear(&mut self, lane: usize) {
                $(self.$field.set(lane, Self::ZERO.$field.get(0));)*
            }

            #[allow(dead_code, reason = "only cold blocks are copied")]
            pub fn copy_lane(&mut self, lane: usize, source: &Self, source_lane: usize) {
                $(self.$field.set(lane, source.$field.get(source_lane));)*
            }

            pub(super) fn swap(all: &mut [Self], a: usize, b: usize) {
                $(
                    let values = [a, b].map(|row| all[row / LANES].$field.get(row % LANES));
                    all[a / LANES].$field.set(a % LANES, values[1]);
                    all[b / LANES].$field.set(b % LANES, values[0]);
                )*
            }
        }
    };
}

wide_block! {
    /// The data that every step reads.
    HotBlock [const N: usize] [N] {
        /// The position of the body's origin.
        position: [f32; N],
        /// The linear velocity of the body's centre of mass.
        velocity: [f32; N],
        /// 1 for a dynamic body, and 0 for the others, which also have a zero `center` and no inverse mass.
        dynamic: f32,
        /// How long the body has been slow enough to sleep, in seconds.
        sleep_time: f32,
        /// What rounding took from `position`: the origin is at the sum of the two. Without it, a body could
        /// not move by less than the spacing of floats in a step, which is 1 mm at 10 km.
        residual: [f32; N],
    }
}

impl<const N: usize> HotBlock<N> {
    /// Puts a body's origin exactly at `position`.
    #[inline]
    pub fn set_position(&mut self, lane: usize, position: [f32; N]) {
        self.position.set(lane, position);
        self.residual.set(lane, [0.0; N]);
    }

    /// A body's origin, with its residual.
    #[inline]
    pub fn precise_position(&self, lane: usize) -> [f64; N] {
        math::add(to_f64(self.position.get(lane)), to_f64(self.residual.get(lane)))
    }

    /// Moves a body's origin, but no farther than an `f32` reaches.
    #[inline]
    pub fn set_precise_position(&mut self, lane: usize, position: [f64; N]) {
        let position = position.map(|x| x.clamp(f32::MIN.into(), f32::MAX.into()));
        let rounded = to_f32(position);
        self.position.set(lane, rounded);
        self.residual.set(lane, to_f32(math::sub(position, to_f64(rounded))));
    }
}

wide_block! {
    /// The data that a step reads only where [`Bodies::needs_cold`](super::Bodies::needs_cold) says so, or
    /// for contacts.
    ColdBlock [const N: usize, D: Geometry<N>] [N, D] {
        rotation: D::Rotation,
        angular_velocity: D::Angular,
        /// The sum of the forces applied since the last step.
        force: [f32; N],
        torque: D::Angular,
        /// The linear and the angular damping rate, per second.
        damping: [f32; 2],
        gravity_scale: f32,
        /// The centre of mass, in the body's frame.
        center: [f32; N],
        inverse_mass: f32,
        inverse_inertia: D::InverseInertia,
        /// The body's size, as sleep sees it: `√3` times the root mean square distance of its mass from its
        /// centre, which for a cuboid is the distance to a corner. It is zero for a body without mass.
        radius: f32,
    }
}

/// One body: the two blocks that hold it, and its row. Making a view reads neither block.
#[derive(Clone, Copy)]
pub(crate) struct BodyView<'a, const N: usize, D: Geometry<N>> {
    pub hot: &'a HotBlock<N>,
    pub cold: &'a ColdBlock<N, D>,
    pub row: usize,
}

impl<const N: usize, D: Geometry<N>> BodyView<'_, N, D> {
    #[inline(always)]
    pub fn lane(self) -> usize {
        self.row % LANES
    }

    #[inline(always)]
    pub fn position(self) -> [f32; N] {
        self.hot.position.get(self.lane())
    }

    #[inline(always)]
    pub fn pose(self) -> Pose<N, D> {
        Pose { position: self.position(), rotation: self.cold.rotation.get(self.lane()) }
    }
}
