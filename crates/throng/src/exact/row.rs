//! A row of a constraint: one velocity that an impulse acts against, and the law that ties the two.
//!
//! With the row's velocity `g = J v + bias` and any `c > 0`, a law can be written as
//!
//! ```text
//! λ = P(λ - c g)
//! ```
//!
//! where `P` projects onto the impulses that the law allows: either `g` is zero, or `λ` is at a bound. By how
//! much a row misses that equation is its *residual*.
//!
//! Each Newton step replaces the law by a linear *model*, `λ' = model - W (g' - g)`.

use throng_exec::{greater, lesser};

use super::twist::{self, Twist};

/// A stiff spring starts from this fraction of the last impulse. Impulses that merely cancel each other, as
/// in a drawer that fits tightly, then fade, and do not jam it.
pub(super) const DECAY: f64 = 0.9;

/// What limits a row's impulse. The *load* is the sum of the impulses of its constraint's `Push` rows, which
/// come first.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) enum Law {
    /// The row has no impulse.
    #[default]
    Off,
    /// The impulse may push, and may not pull.
    Push,
    /// The impulse is at most the coefficient times the load, either way.
    Friction,
    /// As `Friction`, for the length of the vector of this row's impulse and the next row's.
    PlanarFriction,
    /// The second row of `PlanarFriction`.
    Partner,
    /// As `Friction`, with each part of the load weighted by its row's coefficient, which is its lever.
    TwistFriction,
    /// The impulse is the coefficient times the load times `-g`.
    Damper,
    /// The impulse is at most the coefficient, either way.
    Motor,
    /// The impulse is the coefficient times `-g`.
    Spring,
    /// `g` is zero. The model is a spring, with the coefficient for its weight, that starts from the last
    /// impulse.
    Lock,
}

impl Law {
    /// Whether the row has no impulse without a load.
    #[inline(always)]
    pub fn needs_load(self) -> bool {
        !matches!(self, Self::Motor | Self::Spring | Self::Lock)
    }

    /// Whether the impulse has no bounds, and so is a linear function of the row's own velocity.
    #[inline(always)]
    pub fn is_linear(self) -> bool {
        matches!(self, Self::Off | Self::Spring | Self::Lock)
    }
}

#[derive(Clone, Copy, Default)]
pub(super) struct Row {
    pub law: Law,
    /// The effective mass `1 / (J M⁻¹ Jᵀ)`, or zero if nothing can move along the row.
    pub mass: f64,
    pub coefficient: f64,
    pub bias: f64,
    /// `λ`: a guess before a solve, and the impulse after it.
    pub impulse: f64,
    /// Whether the bodies were closing a row's gap even before the forces, so that it is likely to push.
    pub is_closing: bool,

    /// `g` at the current iterate.
    pub velocity: f64,
    /// `c`: the mass that the row holds up, or else its own effective mass.
    pub scale: f64,
    /// The bound on the impulse that the model was made for.
    pub limit: f64,
    /// The model. Its `W` adds `weight kᵀk` to the Hessian, where `k` is this row's Jacobian plus `mix` times
    /// the next row's.
    pub model: f64,
    pub weight: f64,
    pub mix: f64,
    /// The interior-point method's own estimates of `λ` and `g`, which it keeps positive.
    pub interior: [f64; 2],
    /// `λ` and `g` before the last step of `active_set.rs`.
    pub before_guess: [f64; 2],
}

impl Row {
    /// `λ - c g`.
    #[inline(always)]
    pub fn trial(&self) -> f64 {
        self.impulse - self.scale * self.velocity
    }

    /// `P(λ - c g)` for a row that pushes.
    #[inline(always)]
    pub fn projected_push(&self) -> f64 {
        lesser(greater(self.trial(), 0.0), self.limit)
    }

    /// The bound on the impulse of a row of friction, or the weight of a damper.
    #[inline(always)]
    pub fn limit_for(&self, load: Load) -> f64 {
        match self.law {
            Law::TwistFriction => self.coefficient * load.levered,
            Law::Motor | Law::Spring | Law::Lock => self.coefficient,
            _ => self.coefficient * load.total,
        }
    }

    /// Sets the model of a damper, a spring or a lock that has this `weight`.
    #[inline(always)]
    pub fn linearise_damper(&mut self, weight: f64) {
        let start = if self.law == Law::Lock { DECAY * self.impulse } else { 0.0 };
        self.set_model(start - weight * self.velocity, weight);
    }

    #[inline(always)]
    pub fn set_model(&mut self, model: f64, weight: f64) {
        [self.model, self.weight] = [model, weight];
    }
}

/// A row's Jacobian `J`, with a part for each of its constraint's bodies. It is scaled so that `J v` is a
/// speed.
#[derive(Clone, Copy, Default)]
pub(super) struct Jacobian(pub [Twist; 2]);

impl Jacobian {
    /// `J v`.
    #[inline(always)]
    pub fn times<const N: usize>(&self, [a, b]: [&Twist; 2]) -> f64 {
        let mut products = Twist::default();
        for index in 0..twist::freedoms(N) {
            products[index] = self.0[0][index] * a[index] + self.0[1][index] * b[index];
        }
        twist::sum::<N>(&products)
    }
}

/// The normal impulses of a constraint, summed plainly and times their levers.
#[derive(Clone, Copy)]
pub(super) struct Load {
    pub total: f64,
    pub levered: f64,
}

impl Load {
    /// The load of the `rows` that push, which have these `impulse`s, on top of an `extra` one.
    #[inline(always)]
    pub fn of(rows: &[Row], extra: f64, impulse: impl Fn(&Row) -> f64) -> Self {
        let mut load = Self { total: extra, levered: extra };
        for row in rows.iter().filter(|row| row.law == Law::Push) {
            load.total += impulse(row);
            load.levered += impulse(row) * row.coefficient;
        }
        Self { total: greater(load.total, extra), levered: greater(load.levered, extra) }
    }
}

/// The rows that one law covers. Friction along a line is treated as planar friction without a second row.
pub(super) enum Unit<'a> {
    Push(&'a mut Row),
    Friction(Friction<'a>),
    Damper(&'a mut Row),
}

pub(super) struct Friction<'a> {
    pub first: &'a mut Row,
    second: Option<&'a mut Row>,
}

impl Friction<'_> {
    /// The vector of one quantity of the two rows.
    #[inline(always)]
    pub fn vector(&self, quantity: impl Fn(&Row) -> f64) -> [f64; 2] {
        [quantity(self.first), self.second.as_deref().map_or(0.0, &quantity)]
    }

    /// `λ - c g`. Both rows take the first one's scale, or friction would not oppose the sliding.
    #[inline(always)]
    pub fn trial(&self) -> [f64; 2] {
        self.vector(|row| row.impulse - self.first.scale * row.velocity)
    }

    /// Sets the model, whose `W` is the symmetric matrix with these entries. That is stored as `L D Lᵀ`.
    #[inline(always)]
    pub fn set_model(&mut self, model: [f64; 2], [uu, uv, vv]: [f64; 3]) {
        self.first.set_model(model[0], uu);
        if let Some(second) = &mut self.second {
            self.first.mix = if uu > 0.0 { uv / uu } else { 0.0 };
            second.set_model(model[1], greater(vv - uv * self.first.mix, 0.0));
        }
    }
}

/// The units of the `rows` that are not off.
#[inline(always)]
pub(super) fn units(rows: &mut [Row]) -> impl Iterator<Item = Unit<'_>> {
    let mut rows = rows.iter_mut().filter(|row| row.law != Law::Off);
    std::iter::from_fn(move || {
        let row = rows.next()?;
        Some(match row.law {
            Law::Push => Unit::Push(row),
            Law::Damper | Law::Spring | Law::Lock => Unit::Damper(row),
            Law::PlanarFriction => Unit::Friction(Friction { first: row, second: rows.next() }),
            _ => Unit::Friction(Friction { first: row, second: None }),
        })
    })
}
