//! Snapshots as bytes. `docs/snapshot-format.md` describes the format.
//!
//! | File | Job |
//! |---|---|
//! | `envelope.rs` | the header and the checksum |
//! | `records.rs` | all that is stored, as plain data |
//! | `table.rs` | leaving out the records that a base has too |
//! | `shapes.rs` | storing each shared shape once |
//! | `write.rs` | from a state to records |
//! | `read.rs`, `read_joints.rs`, `read_history.rs` | from records to a state, with every value checked |
//! | `compare.rs` | where two sets of records differ |

mod compare;
mod envelope;
mod read;
mod read_history;
mod read_joints;
mod read_particles;
mod records;
mod shapes;
mod table;
mod write;

use throng_exec::ieee;

use self::{envelope::Header, records::Contents};
use super::{Dim, N, Snapshot, World};
use crate::{
    base::{Error, Mismatch, SnapshotError},
    pipeline::{LastStep, Pipeline},
};

type State = crate::state::State<N, Dim>;

/// # Bytes
///
/// These need the `snapshot-bytes` feature. The bytes hold all that a [`Snapshot`] does. With the same
/// version of Throng, on any machine, a world that is made from them goes on to the same bits, handles and
/// events. Every later release will open them.
///
/// Any bytes are safe to read: they give a valid world or an error, in a time and an amount of memory that
/// are in proportion to their length. That is at most 512 bytes for each byte and 4 MB, besides a copy of the
/// base.
impl World {
    /// The world as it is now, as the bytes of a snapshot.
    pub fn to_bytes(&self) -> Vec<u8> {
        ieee(|| encode(&self.state, self.pipeline.last_step(), &[], None))
    }

    /// A copy of the world that gave these bytes, with the default threads, index and pair limit.
    ///
    /// # Errors
    /// As for [`Snapshot::from_bytes`].
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, SnapshotError> {
        let (snapshot, mut pipeline) = (Snapshot::from_bytes(bytes)?, Pipeline::new());
        pipeline.resume(snapshot.last_step());
        Ok(Self { state: snapshot.state, pipeline })
    }
}

/// # Bytes
///
/// These need the `snapshot-bytes` feature. [`World::to_bytes`] says what they promise.
impl Snapshot {
    /// The snapshot as bytes.
    ///
    /// # Errors
    /// If nothing has been saved to it.
    pub fn to_bytes(&self) -> Result<Vec<u8>, Error> {
        self.encode(None)
    }

    /// The snapshot as its difference from a `base` that the reader has too, such as the level as loaded.
    /// That leaves out the bodies, colliders, joints, shapes and tiles that have not changed.
    ///
    /// # Errors
    /// If nothing has been saved to this snapshot.
    pub fn to_difference(&self, base: &Self) -> Result<Vec<u8>, Error> {
        self.encode(Some(&base.state))
    }

    /// Reads the bytes of a snapshot or a world.
    ///
    /// # Errors
    /// If they are not a whole and valid snapshot of this dimension, or are from a later release.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, SnapshotError> {
        ieee(|| decode(bytes, None))
    }

    /// Reads a [difference](Self::to_difference), or a whole snapshot. The `base` may be a copy of the
    /// writer's, or of a world that was built by the same calls. The result shares its shapes.
    ///
    /// # Errors
    /// Also if the difference is from another base.
    pub fn from_difference(bytes: &[u8], base: &Self) -> Result<Self, SnapshotError> {
        ieee(|| decode(bytes, Some(&base.state)))
    }

    /// The first things in which two snapshots differ, up to a `limit`: settings, then bodies, colliders,
    /// joints and particles, then contacts and the rest. Use it when two peers' hashes differ.
    pub fn compare(&self, other: &Self, limit: usize) -> Vec<Mismatch> {
        ieee(|| compare::snapshots([self, other], limit))
    }

    fn encode(&self, base: Option<&State>) -> Result<Vec<u8>, Error> {
        if !self.is_saved {
            return Err(Error::EmptySnapshot);
        }
        Ok(ieee(|| encode(&self.state, self.last_step(), &self.user_data, base)))
    }
}

fn encode(state: &State, last_step: LastStep<'_, N>, user_data: &[u8], base: Option<&State>) -> Vec<u8> {
    let mut contents = write::contents(state, last_step, user_data, base);
    let base = base.map(|base| {
        let tables = write::tables(base, Some(base));
        contents.tables.subtract(&tables);
        envelope::fingerprint(&tables, base.hash_of_shapes())
    });
    envelope::seal(&Header { world: state.bodies.pool.world(), base }, &contents)
}

fn decode(bytes: &[u8], base: Option<&State>) -> Result<Snapshot, SnapshotError> {
    let (header, mut contents): (Header, Contents) = envelope::open(bytes)?;
    let base = base.filter(|_| header.base.is_some());
    if let Some(fingerprint) = header.base {
        let base = base.ok_or(SnapshotError::NeedsBase)?;
        let tables = write::tables(base, Some(base));
        if envelope::fingerprint(&tables, base.hash_of_shapes()) != fingerprint {
            return Err(SnapshotError::WrongBase);
        }
        contents.tables.add(tables);
    }
    read::snapshot(contents, header.world, base).map_err(SnapshotError::Invalid)
}
