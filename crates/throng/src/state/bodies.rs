//! Storage for bodies.

use throng_exec::{LANES, Paged, clone_by_field};

use super::{
    BodyView,
    blocks::{ColdBlock, HotBlock},
    pool::{NONE, Pool},
    solver_sets::{SetRanges, SetStorage, SolverSet},
};
use crate::{base::Error, geometry::Geometry, math::Pose};

/// What moves a body.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum BodyKind {
    /// The body does not move, though it can be teleported. Static bodies never pair with each other.
    Static,
    /// The body moves only at the velocity that it is given. It pushes dynamic bodies, and nothing pushes
    /// back.
    Kinematic,
    /// The body is also moved by contacts, gravity, attractors, forces, impulses and damping.
    Dynamic,
    /// The body walks at the velocity that it is given, falls, and stays upright. It slides along walls and
    /// climbs steps, and it pushes and weighs on dynamic bodies by its mass.
    Character,
}

impl BodyKind {
    /// Whether the solver can push the body. It takes a character for a dynamic body that cannot turn.
    #[inline]
    pub(crate) fn has_mass(self) -> bool {
        matches!(self, Self::Dynamic | Self::Character)
    }
}

/// Whether rotation is locked about each axis of the world. In 2D all three are equal. They are bits, which
/// keeps a [`BodyRecord`] at 24 bytes.
#[derive(Clone, Copy, Default)]
pub(crate) struct RotationLocks(u8);

impl RotationLocks {
    pub fn new([x, y, z]: [bool; 3]) -> Self {
        Self(u8::from(x) | u8::from(y) << 1 | u8::from(z) << 2)
    }

    pub fn axes(self) -> [bool; 3] {
        [1, 2, 4].map(|bit| self.0 & bit != 0)
    }

    pub fn any(self) -> bool {
        self.0 != 0
    }
}

/// The data of a body that steps seldom read. It is stored by slot.
#[derive(Clone, Copy)]
pub(crate) struct BodyRecord {
    pub user_data: u64,
    /// The slot of the oldest collider in the body's circular list, or `NONE`.
    pub first_collider: u32,
    pub collider_count: u32,
    pub kind: BodyKind,
    pub enabled: bool,
    pub asleep: bool,
    pub locks: RotationLocks,
    pub bullet: bool,
    pub can_sleep: bool,
    pub has_translation_lock: bool,
    /// Whether the body's colliders or its kind have changed since its mass was computed.
    pub mass_is_stale: bool,
}

impl BodyRecord {
    pub fn new(kind: BodyKind, enabled: bool, user_data: u64) -> Self {
        Self {
            user_data,
            first_collider: NONE,
            collider_count: 0,
            kind,
            enabled,
            asleep: false,
            locks: RotationLocks::default(),
            bullet: false,
            can_sleep: true,
            has_translation_lock: false,
            mass_is_stale: false,
        }
    }

    pub fn solver_set(&self) -> SolverSet {
        match self.kind {
            _ if !self.enabled => SolverSet::Disabled,
            BodyKind::Static => SolverSet::Static,
            _ if self.asleep => SolverSet::Sleeping,
            _ => SolverSet::Moving,
        }
    }
}

pub(crate) struct Bodies<const N: usize, D: Geometry<N>> {
    pub pool: Pool<BodyRecord>,
    pub sets: SetRanges,
    /// The slot of each row.
    pub slots: Paged<u32>,
    pub hot_blocks: Paged<HotBlock<N>>,
    pub cold_blocks: Paged<ColdBlock<N, D>>,
    /// For each block, whether some body in it may have a force, an angular velocity, damping, a gravity
    /// scale or an off-centre mass. If not, the integrator reads only the hot block, which is under a third
    /// of the memory.
    pub needs_cold: Vec<bool>,
}

clone_by_field!([const N: usize, D: Geometry<N>] Bodies<N, D> {
    pool, sets, slots, hot_blocks, cold_blocks, needs_cold
});

impl<const N: usize, D: Geometry<N>> Bodies<N, D> {
    pub fn new(world: u32) -> Self {
        let (pool, sets) = (Pool::new("body", world), SetRanges::default());
        Self {
            pool,
            sets,
            slots: Paged::default(),
            hot_blocks: Paged::default(),
            cold_blocks: Paged::default(),
            needs_cold: Vec::new(),
        }
    }

    pub fn reserve(&mut self, additional: usize) -> Result<(), Error> {
        self.pool.reserve(additional)?;
        self.slots.make_room(additional);
        let cold_blocks = (self.slots.len() + additional).div_ceil(LANES) - self.cold_blocks.len();
        self.hot_blocks.make_room(cold_blocks);
        self.cold_blocks.make_room(cold_blocks);
        Ok(())
    }

    /// Adds a body whose blocks hold only zeros, and returns its slot.
    pub fn insert(&mut self, record: BodyRecord) -> u32 {
        let row = self.slots.len();
        let slot = self.pool.insert(record, row);
        self.slots.push(slot);
        self.fit_blocks();
        self.extend_disabled();
        self.move_to_set(row, record.solver_set());
        slot
    }

    pub fn remove(&mut self, slot: u32) {
        self.move_to_end(self.pool.row(slot));
        self.slots.pop();
        let len = self.slots.len();
        self.hot_blocks[len / LANES].clear(len % LANES);
        self.cold_blocks[len / LANES].clear(len % LANES);
        self.fit_blocks();
        self.pool.remove(slot);
    }

    fn fit_blocks(&mut self) {
        let count = self.slots.len().div_ceil(LANES);
        self.hot_blocks.resize(count, HotBlock::ZERO);
        self.cold_blocks.resize(count, ColdBlock::ZERO);
        self.needs_cold.resize(count, false);
    }

    /// The hot block that holds a row, and the row's lane in it.
    #[inline]
    pub fn hot(&self, row: usize) -> (&HotBlock<N>, usize) {
        (&self.hot_blocks[row / LANES], row % LANES)
    }

    #[inline]
    pub fn hot_mut(&mut self, row: usize) -> (&mut HotBlock<N>, usize) {
        (&mut self.hot_blocks[row / LANES], row % LANES)
    }

    /// The cold block that holds a row, and the row's lane in it.
    #[inline]
    pub fn cold(&self, row: usize) -> (&ColdBlock<N, D>, usize) {
        (&self.cold_blocks[row / LANES], row % LANES)
    }

    #[inline]
    pub fn cold_mut(&mut self, row: usize) -> (&mut ColdBlock<N, D>, usize) {
        self.needs_cold[row / LANES] = true;
        (&mut self.cold_blocks[row / LANES], row % LANES)
    }

    #[inline]
    pub fn view(&self, slot: u32) -> BodyView<'_, N, D> {
        self.views()(slot)
    }

    /// [`Bodies::view`] for a loop that writes to memory, in which the compiler would look up the arrays anew
    /// each time.
    #[inline(always)]
    pub fn views<'a>(&'a self) -> impl Fn(u32) -> BodyView<'a, N, D> {
        let row_of = self.pool.rows();
        let hot_blocks: &[HotBlock<N>] = &self.hot_blocks;
        let cold_blocks = &self.cold_blocks[..hot_blocks.len()];
        move |slot| {
            let row = row_of(slot) as usize;
            BodyView { hot: &hot_blocks[row / LANES], cold: &cold_blocks[row / LANES], row }
        }
    }

    #[inline]
    pub fn pose(&self, slot: u32) -> Pose<N, D> {
        self.view(slot).pose()
    }

    /// Sets the linear and the angular velocity of the body in a row. This wakes nothing.
    pub fn set_velocities(&mut self, row: usize, velocity: [f32; N], angular_velocity: D::Angular) {
        let (hot, lane) = self.hot_mut(row);
        hot.velocity.set(lane, velocity);
        self.cold_mut(row).0.angular_velocity.set(lane, angular_velocity);
    }

    /// The origin of the body in a row, with its [residual](HotBlock::residual).
    #[inline]
    pub fn precise_position(&self, row: usize) -> [f64; N] {
        let (hot, lane) = self.hot(row);
        hot.precise_position(lane)
    }

    /// Moves the origin of the body in a row, but no farther than an `f32` reaches. This wakes nothing.
    #[inline]
    pub fn set_precise_position(&mut self, row: usize, position: [f64; N]) {
        let (hot, lane) = self.hot_mut(row);
        hot.set_precise_position(lane, position);
    }
}

impl<const N: usize, D: Geometry<N>> SetStorage for Bodies<N, D> {
    fn sets_mut(&mut self) -> &mut SetRanges {
        &mut self.sets
    }

    fn swap_rows(&mut self, a: usize, b: usize) {
        HotBlock::swap(self.hot_blocks.slice_mut_for([a / LANES, b / LANES]), a, b);
        ColdBlock::swap(self.cold_blocks.slice_mut_for([a / LANES, b / LANES]), a, b);
        self.needs_cold[a / LANES] = true;
        self.needs_cold[b / LANES] = true;
        self.slots.swap(a, b);
        self.pool.set_row(self.slots[a], a);
        self.pool.set_row(self.slots[b], b);
    }
}
