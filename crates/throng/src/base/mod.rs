//! What every layer needs: errors, handles, events, input checks, tolerances, statistics and the step's
//! context.

pub(crate) mod check;
mod context;
pub(crate) mod error;
mod event;
mod floats;
mod handle;
mod hasher;
#[cfg(feature = "scene-file")]
mod scene_error;
#[cfg(feature = "snapshot-bytes")]
mod snapshot_error;
mod stats;
mod tolerances;

pub(crate) use throng_pairs::Error as FinderError;

#[cfg(feature = "scene-file")]
pub use self::scene_error::SceneError;
#[cfg(feature = "snapshot-bytes")]
pub use self::snapshot_error::{Mismatch, SNAPSHOT_SIGNATURE, SnapshotError};
pub(crate) use self::{
    context::{MIN_TIME_STEP, StepContext},
    floats::Floats,
    handle::Handle,
    hasher::{StateHasher, mix},
    stats::stage,
    tolerances::{SPECULATIVE_DISTANCE_PER_SIZE, Tolerances},
};
pub use self::{
    error::{Error, InvalidState, JointFault, PolygonFault, ShapeFault},
    event::{BrokenJoint, Participant, ParticleEvent, Thing, TriggerEvent},
    handle::{AttractorId, BodyId, ColliderId, JointId, ParticleId},
    stats::{StepStats, StepTimes},
};
