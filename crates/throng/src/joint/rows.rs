//! A joint's rows: for each axis, its position, the Jacobian `J` that gives its rate, and its curvature.
//!
//! Every kind of joint is made of these. With the anchors `r`, a linear axis `d` and an angular axis `u`:
//!
//! ```text
//! J v = d·(vB + ωB × rB - vA - ωA × rA)            J v = u·(ωB - ωA)
//! ```
//!
//! Anchors move on arcs, so over a sub-step of `h` seconds a position changes by `h (J v + c)`, where `c` is
//! the *curvature*. A solver that leaves it out opens the joint in every sub-step, and loses energy in
//! closing it again: a pendulum would lose half of its energy in a minute. With it, the method is SHAKE
//! (Ryckaert, Ciccotti and Berendsen, 1977), which keeps energy.

use super::{Placement, angles::Angles};
use crate::{
    math::{
        self, Scalar,
        spatial::{self, Angular, angular_cross, angular_dot, freedoms},
    },
    state::Layout,
};

/// A line that is shorter than this has no direction, and is taken to run along x.
const MIN_LENGTH: f32 = 1e-12;

#[derive(Clone, Copy)]
pub(crate) struct Rows<T, const N: usize> {
    /// From each centre of mass to the point at which the joint's force acts on that body.
    pub anchors: [[T; N]; 2],
    pub directions: [[T; N]; N],
    pub axes: [Angular<T>; 3],
    /// The linear axes come first.
    pub positions: [T; 6],
    /// The angle of the swing. Its rate is the product of `swing_axis` with the last two axes' rates.
    pub swing: T,
    pub swing_axis: [T; 2],
}

/// A force and a torque, or their impulses, on B at its anchor. A gets the opposite.
#[derive(Clone, Copy)]
pub(crate) struct Wrench<T, const N: usize> {
    pub force: [T; N],
    pub torque: Angular<T>,
}

/// The velocity of B's anchor less that of A's.
#[inline(always)]
pub(crate) fn relative_velocity<T: Scalar, const N: usize, const K: usize>(
    anchors: [[T; N]; 2],
    velocities: &[[T; K]; 2],
) -> [T; N] {
    let (a, b) = (spatial::split::<T, N>(&velocities[0]), spatial::split::<T, N>(&velocities[1]));
    math::sub(math::add(b.0, angular_cross(b.1, anchors[1])), math::add(a.0, angular_cross(a.1, anchors[0])))
}

/// How far B's anchor strays from its tangent in `h` seconds, less A's, divided by `h`. For each, with the
/// angle `θ = h |ω|`, that is:
///
/// ```text
/// h (1 - cos θ) / θ² ω × (ω × r) - (1 - sin θ / θ) ω × r
/// ```
///
/// The two factors are taken as rational functions, which have the same series near zero and stay bounded.
#[inline(always)]
pub(crate) fn sagitta<T: Scalar, const N: usize, const K: usize>(
    mut anchors: [[T; N]; 2],
    velocities: &[[T; K]; 2],
    h: T,
) -> [T; N] {
    for side in 0..2 {
        let (_, spin) = spatial::split::<T, N>(&velocities[side]);
        let squared = angular_dot::<T, N>(spin, spin) * (h * h);
        let half = h.constant(1.0) / (squared * squared.times(0.02).plus(1.0 / 6.0)).plus(2.0);
        let tangent = angular_cross(spin, anchors[side]);
        let inward = math::scale(angular_cross(spin, tangent), h * half);
        anchors[side] = math::sub(inward, math::scale(tangent, (squared * half).times(1.0 / 3.0)));
    }
    math::sub(anchors[1], anchors[0])
}

impl<T: Scalar, const N: usize> Rows<T, N> {
    /// `angle` is the joint's last known angle, which gives its whole turns.
    #[inline(always)]
    pub fn new(placement: &Placement<T, N>, layout: Layout, angle: T) -> Self {
        let angles = if layout == Layout::Line {
            Angles::unmeasured(angle)
        } else {
            Angles::between::<N>(placement.frames, angle)
        };
        Self::with_angles(placement, layout, angles)
    }

    /// The rows of a 2D joint whose angle is known, which spares an arctangent.
    #[inline(always)]
    pub fn planar(placement: &Placement<T, N>, layout: Layout, angle: T) -> Self {
        Self::with_angles(placement, layout, Angles::planar(angle))
    }

    #[inline(always)]
    fn with_angles(
        &Placement { gap, arms, frames }: &Placement<T, N>,
        layout: Layout,
        angles: Angles<T>,
    ) -> Self {
        let Angles { positions: angles, axes, swing, swing_axis } = angles;
        let (zero, one) = (swing.constant(0.0), swing.constant(1.0));
        let mut anchors = arms;
        let mut directions = [[zero; N]; N];
        let mut positions = [zero; 6];
        match layout {
            Layout::Pin | Layout::Hinge => {
                for axis in 0..N {
                    directions[axis][axis] = one;
                    positions[axis] = gap[axis];
                }
            }
            Layout::Slide => {
                // The axes turn with A, which is the same as A's anchor following B's.
                anchors[0] = math::add(arms[0], gap);
                directions = spatial::axes(frames[0]);
                for axis in 0..N {
                    positions[axis] = math::dot(directions[axis], gap);
                }
            }
            Layout::Line => {
                positions[0] = math::dot(gap, gap).square_root();
                let mut line = math::scale(gap, one / positions[0]);
                for axis in 0..N {
                    line[axis] = positions[0].if_below(
                        one.times(MIN_LENGTH),
                        if axis == 0 { one } else { zero },
                        line[axis],
                    );
                }
                directions = spatial::basis_along(line);
            }
        }
        positions[N..freedoms(N)].copy_from_slice(&angles[..freedoms(N) - N]);
        Self { anchors, directions, axes, positions, swing, swing_axis }
    }

    /// The components of a `linear` and an `angular` vector along the rows.
    #[inline(always)]
    fn components(&self, linear: [T; N], angular: Angular<T>) -> [T; 6] {
        let mut components = [linear[0].constant(0.0); 6];
        for axis in 0..N {
            components[axis] = math::dot(self.directions[axis], linear);
        }
        for axis in N..freedoms(N) {
            components[axis] = angular_dot::<T, N>(self.axes[axis - N], angular);
        }
        components
    }

    /// `J v`.
    #[inline(always)]
    pub fn rates<const K: usize>(&self, velocities: &[[T; K]; 2]) -> [T; 6] {
        let (a, b) = (spatial::split::<T, N>(&velocities[0]).1, spatial::split::<T, N>(&velocities[1]).1);
        self.components(relative_velocity(self.anchors, velocities), math::sub(b, a))
    }

    /// `c`, for a sub-step of `h` seconds at these velocities.
    #[inline(always)]
    pub fn curvatures<const K: usize>(&self, layout: Layout, velocities: &[[T; K]; 2], h: T) -> [T; 6] {
        let (a, b) = (spatial::split::<T, N>(&velocities[0]).1, spatial::split::<T, N>(&velocities[1]).1);
        let velocity = relative_velocity(self.anchors, velocities);
        let mut linear = sagitta(self.anchors, velocities, h);
        if layout == Layout::Slide {
            // This is the Coriolis term of axes that turn with A.
            linear = math::sub(linear, math::scale(angular_cross(a, velocity), h));
        }
        let angular =
            if N == 2 { [h.constant(0.0); 3] } else { math::scale(math::cross(b, a), h.times(0.5)) };
        let mut curvatures = self.components(linear, angular);
        if layout == Layout::Line {
            // To keep its length L while it moves across by h v, a line must close by L - √(L² - h² v²).
            let across =
                math::sub(velocity, math::scale(self.directions[0], math::dot(velocity, self.directions[0])));
            let (length, growth) = (self.positions[0], math::dot(across, across) * h);
            let (squared, zero) = (growth * h, h.constant(0.0));
            let sum = ((length * length - squared).at_least(zero).square_root() + length)
                .at_least(squared.square_root());
            curvatures[0] = curvatures[0] + growth * sum.reciprocal_or_zero();
        }
        curvatures
    }

    /// The sum of an impulse along each axis, and one against the cone.
    #[inline(always)]
    pub fn wrench(&self, mut impulses: [T; 6], swing_impulse: T) -> Wrench<T, N> {
        let mut force = math::scale(self.directions[0], impulses[0]);
        for axis in 1..N {
            force = math::add(force, math::scale(self.directions[axis], impulses[axis]));
        }
        let mut torque = math::scale(self.axes[0], impulses[N]);
        for axis in N + 1..freedoms(N) {
            impulses[axis] = impulses[axis] + self.swing_axis[axis - N - 1] * swing_impulse;
            torque = math::add(torque, math::scale(self.axes[axis - N], impulses[axis]));
        }
        Wrench { force, torque }
    }

    /// The angular part of one row's Jacobian, for B and, but for its sign, for A.
    #[inline(always)]
    pub fn lever(&self, axis: usize, side: usize) -> Angular<T> {
        if axis < N {
            spatial::moment(self.anchors[side], self.directions[axis])
        } else {
            self.axes[axis - N]
        }
    }
}
