//! The motion of eight consecutive rows of bodies, laid out for SIMD.

use throng_exec::LANES;

use crate::{
    geometry::Geometry,
    math::{Lanes, Pose},
};

/// Declares a struct of [`Lanes`], with the operations that must cover every one of its fields.
macro_rules! lanes_of {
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
            pub(super) const ZERO: Self = Self { $($field: Lanes::ZERO,)* };

            pub(super) fn clear(&mut self, lane: usize) {
                $(self.$field.set(lane, Self::ZERO.$field.get(0));)*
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

lanes_of! {
    /// What every step reads.
    HotBlock [const N: usize] [N] {
        /// Of the body's origin.
        position: [f32; N],
        /// Of its centre of mass.
        velocity: [f32; N],
        /// 1 for a dynamic body and 0 for others, which also have no centre offset and no inverse mass.
        dynamic: f32,
        /// For how many seconds it has been slow enough to sleep.
        sleep_time: f32,
    }
}

lanes_of! {
    /// The rest.
    ColdBlock [const N: usize, D: Geometry<N>] [N, D] {
        rotation: D::Rotation,
        angular_velocity: D::Angular,
        /// How far it has turned since it came to rest on something.
        lean: D::Angular,
        /// Applied since the last step.
        force: [f32; N],
        torque: D::Angular,
        /// Linear and angular, a second.
        damping: [f32; 2],
        gravity_scale: f32,
        /// The centre of mass, in the body's frame.
        center: [f32; N],
        inverse_mass: f32,
        inverse_inertia: D::InverseInertia,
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
