//! Giving more sub-steps to the linkages that move too fast for the world's.
//!
//! A joint's rows are straight lines through a sub-step. A crank that turns too far in one turns inside out,
//! a gyroscope precesses too slowly, and a small figure is torn apart where it lands.

use throng_exec::greater;

use crate::{
    base::Floats,
    geometry::Geometry,
    joint::{Class, JointPlan, Linkage, MAX_SUBSTEP_ANGLE},
    narrow::Effort,
    state::State,
};

/// The effort at which no body of a `linkage` turns too far in a sub-step, of which the world's is `h`
/// seconds long. Nor does a body of a loose linkage then move farther than the smallest one's size.
pub(super) fn effort_for_pace<const N: usize, D: Geometry<N>>(
    State { bodies, .. }: &State<N, D>,
    plan: &JointPlan,
    linkage: &Linkage,
    h: f32,
) -> Effort {
    let inverse_size = match plan.first_of(linkage).class {
        Class::Single | Class::Net => return Effort::Standard,
        Class::Loose => 1.0 / linkage.size,
        Class::Direct => 0.0,
    };
    let rate = |row: usize| {
        let ((hot, lane), (cold, _)) = (bodies.hot(row), bodies.cold(row));
        let spin = cold.angular_velocity.get(lane).length();
        greater(spin / MAX_SUBSTEP_ANGLE, hot.velocity.get(lane).length() * inverse_size)
    };
    let substeps = h * plan.body_rows_of(linkage).map(rate).fold(0.0, greater);
    let is_enough = |effort: &Effort| effort.substep_factor() as f32 >= substeps;
    Effort::WIDE.into_iter().find(is_enough).unwrap_or(Effort::Octuple)
}
