//! A body's velocity, momentum or Jacobian as one vector, and its mass as a matrix.

use std::array;

pub(super) use crate::math::spatial::freedoms;
use crate::math::{
    self,
    vector64::{Point, length},
};

/// A linear part and then an angular part. 2D uses the first three entries, and leaves the others zero.
pub(super) type Twist = [f64; 6];

#[inline(always)]
pub(super) fn dot<const N: usize>(a: &Twist, b: &Twist) -> f64 {
    sum::<N>(&array::from_fn(|index| a[index] * b[index]))
}

/// The sum of the entries, in an order that suits registers of two.
#[inline(always)]
pub(super) fn sum<const N: usize>(&[a, b, c, d, e, f]: &Twist) -> f64 {
    if N == 2 { a + b + c } else { (a + c + e) + (b + d + f) }
}

/// `sum += term * factor`.
#[inline(always)]
pub(super) fn accumulate<const N: usize>(sum: &mut Twist, term: &Twist, factor: f64) {
    for index in 0..freedoms(N) {
        sum[index] += term[index] * factor;
    }
}

/// `twist * factor`.
#[inline(always)]
pub(super) fn scaled<const N: usize>(twist: &Twist, factor: f64) -> Twist {
    let mut product = Twist::default();
    for index in 0..freedoms(N) {
        product[index] = twist[index] * factor;
    }
    product
}

/// A vector that is longer than `limit`, shortened to that.
#[inline(always)]
pub(super) fn shortened(vector: [f64; 2], limit: f64) -> [f64; 2] {
    let length = length(vector);
    if length > limit { math::scale(vector, limit / length) } else { vector }
}

/// The twist with these parts, of which the angular one may be empty.
#[inline(always)]
pub(super) fn join<const N: usize>(linear: [f32; N], angular: &[f32]) -> Twist {
    let mut twist = [0.0; 6];
    for (entry, &value) in twist.iter_mut().zip(linear.iter().chain(angular)) {
        *entry = value.into();
    }
    twist
}

#[inline(always)]
pub(super) fn linear<const N: usize>(twist: &Twist) -> Point<N> {
    array::from_fn(|axis| twist[axis])
}

/// The vector in 3D. The plane of 2D is `z = 0`.
#[inline(always)]
pub(super) fn in_space<const N: usize>(vector: Point<N>) -> [f64; 3] {
    array::from_fn(|axis| vector.get(axis).copied().unwrap_or(0.0))
}

/// The twist of a `force` and a `moment`, both given in 3D.
#[inline(always)]
pub(super) fn wrench<const N: usize>([x, y, z]: [f64; 3], moment: [f64; 3]) -> Twist {
    if N == 2 { [x, y, moment[2], 0.0, 0.0, 0.0] } else { [x, y, z, moment[0], moment[1], moment[2]] }
}

/// `[d, r × d]`: the Jacobian of a body's velocity along `direction`, at the point `anchor`.
#[inline(always)]
pub(super) fn along<const N: usize>(direction: [f64; 3], anchor: [f64; 3]) -> Twist {
    wrench::<N>(direction, math::cross(anchor, direction))
}

/// A square root `S` of a body's inverse mass matrix, so that `S Sᵀ = M⁻¹`.
///
/// The solver's unknown is `y`, where `S y` is the change of velocity. In those terms the mass matrix is the
/// identity, and a locked axis, whose inertia is infinite, is merely a column of zeros in `S`.
#[derive(Clone, Copy)]
pub(super) struct Mobility {
    linear: f64,
    /// The Cholesky factor of the inverse inertia.
    angular: [[f64; 3]; 3],
}

impl Mobility {
    /// A pivot below this fraction of its diagonal entry is what rounding has left of zero.
    const MIN_PIVOT: f64 = 1e-6;

    /// That of a body that nothing moves.
    pub const FIXED: Self = Self { linear: 0.0, angular: [[0.0; 3]; 3] };

    #[inline(always)]
    pub fn new<const N: usize>(inverse_mass: f32, inverse_inertia: [[f32; 3]; 3]) -> Self {
        let (mut factor, count) = ([[0.0_f64; 3]; 3], freedoms(N) - N);
        for column in 0..count {
            let rest: [f64; 3] = array::from_fn(|row| {
                f64::from(inverse_inertia[row][column]) - math::dot(factor[row], factor[column])
            });
            if rest[column] > Self::MIN_PIVOT * f64::from(inverse_inertia[column][column]) {
                let root = rest[column].sqrt();
                (column..count).for_each(|row| factor[row][column] = rest[row] / root);
            }
        }
        Self { linear: f64::from(inverse_mass).sqrt(), angular: factor }
    }

    pub fn inverse_mass(&self) -> f64 {
        self.linear * self.linear
    }

    /// `J M⁻¹ Jᵀ`: the speed along a Jacobian that a unit impulse along it gives.
    #[inline(always)]
    pub fn along<const N: usize>(&self, jacobian: &Twist) -> f64 {
        let scaled = self.transposed_times::<N>(jacobian);
        dot::<N>(&scaled, &scaled)
    }

    /// The sum of the inverse inertias about three axes, which is at least that about any one.
    #[inline(always)]
    pub fn angular_trace<const N: usize>(&self) -> f64 {
        let rows = self.angular[..freedoms(N) - N].iter();
        rows.flat_map(|row| &row[..freedoms(N) - N]).map(|entry| entry * entry).sum()
    }

    /// `S y`.
    #[inline(always)]
    pub fn times<const N: usize>(&self, y: &Twist) -> Twist {
        self.product::<N>(y, |row, column| self.angular[row][column])
    }

    /// `Sᵀ p`.
    #[inline(always)]
    pub fn transposed_times<const N: usize>(&self, momentum: &Twist) -> Twist {
        self.product::<N>(momentum, |row, column| self.angular[column][row])
    }

    #[inline(always)]
    fn product<const N: usize>(&self, twist: &Twist, entry: impl Fn(usize, usize) -> f64) -> Twist {
        let mut product = [0.0; 6];
        for axis in 0..N {
            product[axis] = self.linear * twist[axis];
        }
        for row in 0..freedoms(N) - N {
            for column in 0..freedoms(N) - N {
                product[N + row] += entry(row, column) * twist[N + column];
            }
        }
        product
    }
}
