//! The motion of eight consecutive rows of bodies, laid out for SIMD.

use throng_exec::LANES;

use crate::{dimension::Dimension, lanes::Lanes};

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
    Course [const N: usize] [N] {
        /// Of the body's origin.
        position: [f32; N],
        /// Of its centre of mass.
        velocity: [f32; N],
        /// 1 for a dynamic body and 0 for others, which also have no centre offset and no inverse mass.
        dynamic: f32,
        /// For how many seconds it has been slow enough to sleep.
        stillness: f32,
    }
}

lanes_of! {
    /// The rest.
    Pack [const N: usize, D: Dimension<N>] [N, D] {
        rotation: D::Rotation,
        spin: D::Spin,
        /// How far it has turned since it came to rest on something.
        lean: D::Spin,
        /// Applied since the last step.
        force: [f32; N],
        torque: D::Spin,
        /// Linear and angular, a second.
        damping: [f32; 2],
        gravity_scale: f32,
        /// The centre of mass, in the body's frame.
        center: [f32; N],
        inverse_mass: f32,
        inverse_inertia: D::InverseInertia,
    }
}
