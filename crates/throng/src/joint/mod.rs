//! Joints, as rows that every solver shares, and the choice of a solver for each linkage.
//! `docs/joint-solver.md` derives the method.
//!
//! | File | Job |
//! |---|---|
//! | `placement.rs` | where a joint's anchors and frames are |
//! | `rows.rs`, `angles.rs` | its position, its Jacobian and its curvature along each axis |
//! | `law.rs` | what limits, friction, a spring and a motor ask of an axis |
//! | `mobility.rs` | how each axis responds to an impulse, while the locked ones hold |
//! | `reading.rs` | a joint's positions and speeds between steps |
//! | `linkage.rs` | finding the linkages, and choosing how each is solved |
//! | `plan.rs` | the moving joints of a step, as the solvers schedule them |
//! | `burden.rs` | the linkages that need more iterations, as a pile bears on them |
//! | `walls.rs` | the ground that closing a joint must respect |

mod angles;
mod burden;
mod law;
mod linkage;
mod mobility;
mod placement;
mod plan;
mod reading;
mod rows;
mod walls;

pub(crate) use self::{
    burden::Burdens,
    law::{LAW_LEN, Law},
    linkage::{Class, Linkage},
    mobility::{Mobilities, TRIANGLE_LEN, mobilities_at_zero},
    placement::{Ends, Placement},
    plan::{JointConstraint, JointPlan, MAX_SUBSTEP_ANGLE},
    reading::Reading,
    rows::{Rows, Wrench, relative_velocity, sagitta},
    walls::Walls,
};
