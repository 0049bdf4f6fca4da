//! The poses of the bodies that have moved, for drawing.

use std::fmt;

use throng_exec::{LANES, prefetch};

use super::{N, Rotation, World};
use crate::{
    base::{BodyId, Floats, Handle},
    math::{self, Lanes},
    state::SolverSet,
};

/// The positions are a quarter of each block, and the processor does not foresee such strides by itself.
const PREFETCH_DISTANCE: usize = 12;

/// Where a body is.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct BodyPose {
    /// The body.
    pub body: BodyId,
    /// The body's user data.
    pub user_data: u64,
    /// The position of its origin.
    pub position: [f32; N],
    /// Its rotation as a renderer takes it: `[cos, sin]` of its angle in 2D, and a quaternion in 3D.
    pub rotation: [f32; 2 * (N - 1)],
}

/// The poses that a world's awake bodies had before a step. Keep one, so that it reuses its memory.
#[derive(Clone, Default)]
pub struct Poses {
    /// The slot of each row.
    slots: Vec<u32>,
    /// The row of each of those slots. The other entries are left from earlier.
    rows: Vec<u32>,
    /// The generation of each row's body.
    generations: Vec<u32>,
    blocks: Vec<(Lanes<[f32; N]>, Lanes<Rotation>)>,
}

impl Poses {
    /// No poses.
    pub fn new() -> Self {
        Self::default()
    }

    /// The pose of the body in a slot, which is most likely still in the same `row`.
    #[inline(always)]
    fn get(
        &self,
        BodyId(Handle { slot, generation, .. }): BodyId,
        mut row: usize,
    ) -> Option<([f32; N], Rotation)> {
        if self.slots.get(row) != Some(&slot) {
            row = *self.rows.get(slot as usize).filter(|&&row| self.slots.get(row as usize) == Some(&slot))?
                as usize;
        }
        self.blocks
            .get(row / LANES)
            .filter(|_| self.generations.get(row) == Some(&generation))
            .map(|(positions, rotations)| (positions.get(row % LANES), rotations.get(row % LANES)))
    }
}

/// # Poses for drawing
///
/// These calls cost nothing for what is static or asleep, and nothing for the fields that you do not read.
/// The order of the bodies changes as they sleep and wake.
impl World {
    /// The bodies that may have moved in the last step: those that are awake, and those that fell asleep in
    /// it. A static body is never among them.
    pub fn moved_bodies(&self) -> impl Iterator<Item = BodyPose> {
        self.awake_poses().map(|(_, pose)| pose).chain(self.poses_of_newly_asleep())
    }

    /// Notes where the awake bodies are. Call it just before each step, and after any teleports.
    pub fn save_poses(&self, poses: &mut Poses) {
        let bodies = &self.state.bodies;
        let slots = &bodies.slots[bodies.sets.rows(SolverSet::Moving)];
        if poses.slots != slots {
            slots.clone_into(&mut poses.slots);
            poses.rows.resize(bodies.pool.slot_count(), 0);
            (0..).zip(slots).for_each(|(row, &slot)| poses.rows[slot as usize] = row);
        }
        poses.generations.clear();
        poses.generations.extend(slots.iter().map(|&slot| bodies.pool.handle(slot).generation));
        let blocks =
            bodies.hot_blocks.iter().zip(bodies.cold_blocks.iter()).take(slots.len().div_ceil(LANES));
        poses.blocks.clear();
        poses.blocks.extend(blocks.map(|(hot, cold)| (hot.position, cold.rotation)));
    }

    /// The [moved bodies](Self::moved_bodies), each a fraction `alpha` of the way from where it was in
    /// `before` to where it is. One that has only just been spawned, woken or put to sleep is where it is.
    pub fn blended_poses(&self, before: &Poses, alpha: f32) -> impl Iterator<Item = BodyPose> {
        let blended = self.awake_poses().map(
            #[inline(always)]
            move |(row, now)| {
                let Some((position, rotation)) = before.get(now.body, row) else { return now };
                let position = math::add(position, math::scale(math::sub(now.position, position), alpha));
                BodyPose { position, rotation: blend(rotation, now.rotation, alpha), ..now }
            },
        );
        blended.chain(self.poses_of_newly_asleep())
    }

    #[inline(always)]
    fn awake_poses(&self) -> impl Iterator<Item = (usize, BodyPose)> {
        let bodies = &self.state.bodies;
        let slots = &bodies.slots[bodies.sets.rows(SolverSet::Moving)];
        let blocks = slots.chunks(LANES).zip(bodies.hot_blocks.iter().zip(bodies.cold_blocks.iter()));
        blocks.enumerate().flat_map(move |(block, (slots, (hot, cold)))| {
            prefetch(&bodies.hot_blocks, block + PREFETCH_DISTANCE);
            slots.iter().enumerate().map(
                #[inline(always)]
                move |(lane, &slot)| {
                    let (position, rotation) =
                        (hot.position.get(lane % LANES), cold.rotation.get(lane % LANES));
                    (block * LANES + lane, self.body_pose(slot, position, rotation))
                },
            )
        })
    }

    fn poses_of_newly_asleep(&self) -> impl Iterator<Item = BodyPose> {
        let bodies = &self.state.bodies;
        let asleep = self.state.sleepers.newly_asleep.iter();
        asleep.filter(|&&slot| bodies.pool.is_live(slot) && bodies.pool[slot].asleep).map(|&slot| {
            let pose = bodies.pose(slot);
            self.body_pose(slot, pose.position, pose.rotation)
        })
    }

    /// Nothing here can panic, so the compiler drops the loads of the fields that the user does not read.
    #[inline(always)]
    fn body_pose(&self, slot: u32, position: [f32; N], rotation: Rotation) -> BodyPose {
        let pool = &self.state.bodies.pool;
        let user_data = pool.get(slot).map_or(0, |record| record.user_data);
        BodyPose { body: BodyId(pool.handle(slot)), user_data, position, rotation }
    }
}

/// Normalised linear interpolation, which for the turn of one step is as good as the spherical kind.
#[inline(always)]
fn blend(from: Rotation, to: Rotation, alpha: f32) -> Rotation {
    if from == to {
        return to;
    }
    // A quaternion and its negative are one rotation.
    let sign = if N == 3 && from.dot(to) < 0.0 { -1.0 } else { 1.0 };
    let mixed = from.scaled(sign * (1.0 - alpha)).plus_scaled(to, alpha);
    let length = mixed.length();
    if length > 1e-3 { mixed.scaled(1.0 / length) } else { to }
}

impl fmt::Debug for Poses {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Poses").field("bodies", &self.slots.len()).finish_non_exhaustive()
    }
}
