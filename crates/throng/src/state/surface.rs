//! What a collider's surface does besides friction and restitution.

use throng_exec::{greater, lesser};

use crate::base::{Error, check};

/// How the friction, or the restitution, of two colliders becomes that of their contact. If only one of them
/// has a rule, that one holds. Of two, the later in this list does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Combine {
    /// `√(a b)`. Friction combines in this way if neither collider has a rule.
    GeometricMean,
    /// `(a + b) / 2`.
    Average,
    /// The greater. Restitution combines in this way if neither collider has a rule.
    Max,
    /// `a b`.
    Multiply,
    /// The lesser.
    Min,
}

impl Combine {
    fn apply(self, [a, b]: [f32; 2]) -> f32 {
        match self {
            Self::GeometricMean => (a * b).sqrt(),
            Self::Average => 0.5 * (a + b),
            Self::Max => greater(a, b),
            Self::Multiply => a * b,
            Self::Min => lesser(a, b),
        }
    }
}

/// Few colliders have one of their own, so a world without any pays nothing. Vectors are in the collider's
/// frame.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Surface<const N: usize> {
    /// The side from which a one-way collider stops things. It may have any length.
    pub one_way: Option<[f32; N]>,
    pub velocity: [f32; N],
    pub rolling_resistance: f32,
    pub friction_rule: Option<Combine>,
    pub restitution_rule: Option<Combine>,
}

impl<const N: usize> Surface<N> {
    pub const PLAIN: Self = Self {
        one_way: None,
        velocity: [0.0; N],
        rolling_resistance: 0.0,
        friction_rule: None,
        restitution_rule: None,
    };

    pub fn checked(self) -> Result<Self, Error> {
        if let Some(direction) = self.one_way
            && check::finite("one-way direction", direction)? == [0.0; N]
        {
            return Err(Error::OutOfRange {
                what: "one-way direction's length",
                value: 0.0,
                expected: "above zero",
            });
        }
        check::offset("surface velocity", self.velocity)?;
        check::within("rolling resistance", self.rolling_resistance, 0.0..=1000.0, "from 0 to 1000")?;
        Ok(self)
    }

    /// The friction of a contact with the `other` surface, from the two colliders' own.
    pub fn friction(&self, other: &Self, frictions: [f32; 2]) -> f32 {
        self.friction_rule.max(other.friction_rule).unwrap_or(Combine::GeometricMean).apply(frictions)
    }

    pub fn restitution(&self, other: &Self, restitutions: [f32; 2]) -> f32 {
        self.restitution_rule.max(other.restitution_rule).unwrap_or(Combine::Max).apply(restitutions)
    }
}
