//! What surrounds a snapshot's contents: a signature, the version, a header, and a checksum of them all.

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::{
    super::N,
    records::{Contents, Tables},
};
use crate::base::{InvalidState, SNAPSHOT_SIGNATURE, SnapshotError};

const VERSION: u16 = 1;

/// About how many bytes a body with its collider, a contact or a particle takes.
const BYTES_PER_BODY: usize = 64 * N;
const BYTES_PER_CONTACT: usize = 24 * N;

#[derive(Serialize, Deserialize)]
pub(super) struct Header {
    /// The id in the world's handles.
    pub world: u32,
    /// The [`fingerprint`] of the base, if the contents are a difference.
    pub base: Option<u64>,
}

pub(super) fn seal(header: &Header, contents: &Contents) -> Vec<u8> {
    let expected = BYTES_PER_BODY * contents.tables.bodies.records.len()
        + BYTES_PER_CONTACT * (contents.contacts.len() + contents.particles.len());
    let mut bytes = Vec::with_capacity(256 + expected);
    bytes.extend(SNAPSHOT_SIGNATURE.iter().chain(&VERSION.to_le_bytes()).chain(&[N as u8]));
    let mut bytes = append(&(header, contents), bytes);
    bytes.extend(xxh3_64(&bytes).to_le_bytes());
    bytes
}

pub(super) fn open(bytes: &[u8]) -> Result<(Header, Contents), SnapshotError> {
    if !bytes.starts_with(SNAPSHOT_SIGNATURE) {
        return Err(SnapshotError::NotASnapshot);
    }
    let (sealed, checksum) = bytes.split_last_chunk().ok_or(SnapshotError::Damaged)?;
    let parts = sealed.strip_prefix(SNAPSHOT_SIGNATURE).and_then(<[u8]>::split_first_chunk);
    let (&[low, high, dimensions], payload) =
        parts.filter(|_| xxh3_64(sealed) == u64::from_le_bytes(*checksum)).ok_or(SnapshotError::Damaged)?;
    let invalid = |cause: &str| SnapshotError::Invalid(InvalidState(cause.into()));
    match (u16::from_le_bytes([low, high]), usize::from(dimensions)) {
        (VERSION, N) => match postcard::take_from_bytes(payload) {
            Ok((whole, [])) => Ok(whole),
            Ok(_) => Err(invalid("bytes are left over after it")),
            Err(_) => Err(invalid("its records are malformed")),
        },
        (VERSION, other) if (2..=3).contains(&other) => Err(SnapshotError::Dimensions(other)),
        (VERSION, _) => Err(invalid("it is neither 2D nor 3D")),
        (version, _) => Err(SnapshotError::Version(version)),
    }
}

/// A hash of all that a difference takes from its base.
pub(super) fn fingerprint(tables: &Tables, hash_of_shapes: u64) -> u64 {
    xxh3_64_with_seed(&append(tables, Vec::new()), hash_of_shapes)
}

pub(super) fn append(value: &impl Serialize, bytes: Vec<u8>) -> Vec<u8> {
    let output = postcard::serialize_with_flavor(value, Appended(bytes));
    output.expect("every list knows its length")
}

/// Postcard's own way of extending a vector takes each float byte by byte.
struct Appended(Vec<u8>);

impl postcard::ser_flavors::Flavor for Appended {
    type Output = Vec<u8>;

    #[inline(always)]
    fn try_push(&mut self, byte: u8) -> postcard::Result<()> {
        self.0.push(byte);
        Ok(())
    }

    #[inline(always)]
    fn try_extend(&mut self, bytes: &[u8]) -> postcard::Result<()> {
        self.0.extend_from_slice(bytes);
        Ok(())
    }

    fn finalize(self) -> postcard::Result<Vec<u8>> {
        Ok(self.0)
    }
}
