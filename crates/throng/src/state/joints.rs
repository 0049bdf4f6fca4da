//! Storage for joints, and the edits that span joints and bodies.
//!
//! A joint's row is in the moving set while the joint holds a body that is dynamic, enabled and awake, and
//! otherwise in the disabled one.

use std::{f32::consts::TAU, iter, mem};

use throng_exec::{Paged, clone_by_field, prefetch};

use super::{
    Bodies, Freedom, JointKind, JointLoad, JointRecord, JointSetup, NONE, Overrides, Pool, SetStorage,
    SolverSet, State, joint::Shape, solver_sets::SetRanges,
};
use crate::{
    base::{BodyId, BrokenJoint, Error, Floats, JointId},
    geometry::Geometry,
    math::spatial::freedoms,
};

/// The head of the list of a body's joints.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct JointList {
    pub first: u32,
    pub len: u32,
    /// The body A of the one joint that has this body as its B, and keeps the two from colliding. It is
    /// `NONE` if there is no such joint, and [`SEVERAL`] once there have been two. In a tree, this spares
    /// most pairs a walk along a list.
    pub barred: u32,
}

const SEVERAL: u32 = NONE - 1;

pub(crate) struct Joints<const N: usize, D: Geometry<N>> {
    pub pool: Pool<JointRecord>,
    pub sets: SetRanges,
    pub setups: Paged<JointSetup<N, D>>,
    pub loads: Paged<JointLoad<N, D>>,
    /// One for each axis of each slot.
    pub(super) freedoms: Paged<Freedom>,
    /// By body slot.
    pub(super) lists: Overrides<JointList>,
    /// The recent mean angular velocity of each jointed body, by slot. See `exact/joints/stiffness.rs`.
    pub steady_spins: Overrides<D::Angular>,
    /// The joints that broke in the last step.
    pub broken: Vec<BrokenJoint>,
    /// How many of the joints are [locks](JointRecord::is_translation_lock).
    pub translation_locks: usize,
    /// Counts the changes that may alter how the moving joints are solved.
    pub revision: u64,
}

clone_by_field!([const N: usize, D: Geometry<N>] Joints<N, D> {
    pool, sets, setups, loads, freedoms, lists, steady_spins, broken, translation_locks, revision
});

impl<const N: usize, D: Geometry<N>> Joints<N, D> {
    pub fn new(world: u32) -> Self {
        Self {
            pool: Pool::new("joint", world),
            sets: SetRanges::default(),
            setups: Paged::default(),
            loads: Paged::default(),
            freedoms: Paged::default(),
            lists: Overrides::new(JointList { first: NONE, len: 0, barred: NONE }),
            steady_spins: Overrides::new(Floats::ZERO),
            broken: Vec::new(),
            translation_locks: 0,
            revision: 0,
        }
    }

    pub fn reserve(&mut self, additional: usize) -> Result<(), Error> {
        self.pool.reserve(additional)?;
        self.setups.make_room(additional);
        self.loads.make_room(additional);
        self.freedoms.make_room(additional * freedoms(N));
        Ok(())
    }

    #[inline]
    pub fn moving_count(&self) -> usize {
        self.sets.rows(SolverSet::Moving).len()
    }

    #[inline]
    pub fn has_any(&self, body: u32) -> bool {
        self.lists.get(body).len > 0
    }

    /// The slots of a body's joints, from the newest.
    #[inline]
    pub fn of(&self, body: u32) -> impl Iterator<Item = u32> {
        let exists = |slot: u32| (slot != NONE).then_some(slot);
        iter::successors(exists(self.lists.get(body).first), move |&slot| exists(self.after(slot, body)))
    }

    /// The joint that follows one in the list of a body.
    #[inline]
    fn after(&self, slot: u32, body: u32) -> u32 {
        self.pool[slot].next[self.side_of(slot, body)]
    }

    #[inline]
    pub(super) fn side_of(&self, slot: u32, body: u32) -> usize {
        usize::from(self.pool[slot].bodies[1] == body)
    }

    /// Whether no joint between two bodies keeps their solids from colliding.
    #[inline]
    pub fn allow_contact(&self, a: u32, b: u32) -> bool {
        let [of_a, of_b] = [a, b].map(|body| self.lists.get(body));
        if (of_a.barred != SEVERAL) & (of_b.barred != SEVERAL) {
            return (of_a.barred != b) & (of_b.barred != a);
        }
        let (few, many) = if of_a.len <= of_b.len { (a, b) } else { (b, a) };
        self.of(few).all(|slot| !self.pool[slot].bodies.contains(&many) || self.pool[slot].collides)
    }

    pub fn set_collides(&mut self, slot: u32, collides: bool) {
        if mem::replace(&mut self.pool[slot].collides, collides) != collides {
            self.set_barred(slot, !collides);
        }
    }

    /// Notes that the joint in a slot has begun or ceased to keep its bodies from colliding.
    fn set_barred(&mut self, slot: u32, is_barred: bool) {
        let [a, b] = self.pool[slot].bodies;
        let list = self.lists.get(b);
        let barred = match (list.barred, is_barred) {
            _ if a == NONE => return,
            (NONE, true) => a,
            (SEVERAL, _) | (_, true) => SEVERAL,
            (_, false) => NONE,
        };
        self.lists.set(b, JointList { barred, ..list });
    }

    /// The axes of the joint in a slot, as the user set them.
    #[inline]
    pub fn freedoms(&self, slot: u32) -> &[Freedom] {
        &self.freedoms[slot as usize * freedoms(N)..][..freedoms(N)]
    }

    /// One axis of a joint, as the solver takes it.
    #[inline]
    pub fn freedom(&self, setup: &JointSetup<N, D>, axis: usize) -> &Freedom {
        match (setup.shape.is_detailed(axis), setup.shape.is_locked(axis)) {
            (true, _) => &self.freedoms(setup.slot)[axis],
            (false, true) => &Freedom::LOCKED,
            (false, false) => &Freedom::FREE,
        }
    }

    /// Prefetches the setup and the load in a row. Each may reach into the cache line in which the next
    /// begins.
    #[inline(always)]
    pub fn prefetch(&self, row: usize) {
        for row in [row, row + 1] {
            prefetch(&self.setups, row);
            prefetch(&self.loads, row);
        }
    }

    /// Prefetches the first angular axis of the joint in a row, which is the one that is most often set.
    #[inline(always)]
    pub fn prefetch_freedoms(&self, row: usize) {
        let index = self.setups[row].slot as usize * freedoms(N) + N;
        [index, index + 1].into_iter().for_each(|index| prefetch(&self.freedoms, index));
    }

    /// Stores what a step has found.
    #[inline]
    pub fn set_load(&mut self, row: usize, load: JointLoad<N, D>) {
        self.loads[row] = load.unless_overflowed();
    }

    pub(super) fn set_freedoms(&mut self, slot: u32, axes: &[Freedom]) {
        let first = slot as usize * freedoms(N);
        self.freedoms.resize(self.freedoms.len().max(first + freedoms(N)), Freedom::FREE);
        (0..freedoms(N)).for_each(|axis| self.freedoms[first + axis] = axes[axis]);
    }

    fn link(&mut self, slot: u32, body: u32) {
        let list @ JointList { first, len, .. } = self.lists.get(body);
        let side = self.side_of(slot, body);
        self.pool[slot].next[side] = first;
        if first != NONE {
            let side = self.side_of(first, body);
            self.pool[first].previous[side] = slot;
        }
        self.lists.set(body, JointList { first: slot, len: len + 1, ..list });
    }

    fn unlink(&mut self, slot: u32, body: u32) {
        let side = self.side_of(slot, body);
        let (next, previous) = (self.pool[slot].next[side], self.pool[slot].previous[side]);
        let JointList { mut first, len, barred } = self.lists.get(body);
        if next != NONE {
            let side = self.side_of(next, body);
            self.pool[next].previous[side] = previous;
        }
        if previous == NONE {
            first = next;
        } else {
            let side = self.side_of(previous, body);
            self.pool[previous].next[side] = next;
        }
        self.lists.set(body, JointList { first, len: len - 1, barred: if len == 1 { NONE } else { barred } });
        if len == 1 {
            self.steady_spins.set(body, Floats::ZERO);
        }
    }

    /// Whether the joint in a slot acts on anything, awake or asleep; and whether it moves.
    pub(super) fn activity(&self, slot: u32, bodies: &Bodies<N, D>) -> [bool; 2] {
        let records = self.pool[slot].bodies.map(|body| bodies.pool.get(body));
        let mut dynamic = records.into_iter().flatten().filter(|body| body.kind.has_mass()).peekable();
        let acts = self.pool[slot].kind != JointKind::Ignore
            && records.into_iter().flatten().all(|body| body.enabled)
            && dynamic.peek().is_some();
        [acts, acts && dynamic.any(|body| !body.asleep)]
    }

    /// Moves a joint to the solver set that its bodies call for.
    pub(super) fn refresh(&mut self, slot: u32, bodies: &Bodies<N, D>) {
        let [acts, moves] = self.activity(slot, bodies);
        let row = self.pool.row(slot);
        if !acts {
            self.loads[row] = JointLoad::at(self.loads[row].angle);
        }
        let set = if moves { SolverSet::Moving } else { SolverSet::Disabled };
        if self.sets.of(row) != set {
            self.move_to_set(row, set);
            self.revision += 1;
        }
    }

    /// Call after a body has been teleported. A joint's whole turns are those nearest to its last angle, so
    /// that is brought within half a turn of every angle that its limits allow.
    #[inline]
    pub(super) fn recount_turns(&mut self, body: u32) {
        let mut slot = self.lists.get(body).first;
        while slot != NONE {
            if let Some([min, max]) = self.freedoms(slot)[N].limits.filter(|[min, max]| max - min < TAU) {
                self.loads[self.pool.row(slot)].angle = 0.5 * min + 0.5 * max;
            }
            slot = self.after(slot, body);
        }
    }

    /// Call after a body has changed its solver set or its kind.
    pub(super) fn refresh_around(&mut self, body: u32, bodies: &Bodies<N, D>) {
        let mut slot = self.lists.get(body).first;
        while slot != NONE {
            self.refresh(slot, bodies);
            slot = self.after(slot, body);
        }
    }
}

impl<const N: usize, D: Geometry<N>> SetStorage for Joints<N, D> {
    fn sets_mut(&mut self) -> &mut SetRanges {
        &mut self.sets
    }

    fn swap_rows(&mut self, a: usize, b: usize) {
        self.setups.swap(a, b);
        self.loads.swap(a, b);
        self.pool.set_row(self.setups[a].slot, a);
        self.pool.set_row(self.setups[b].slot, b);
    }
}

/// A joint that has been checked, and is ready to be added. Its setup lacks only its slot.
pub(crate) struct NewJoint<const N: usize, D: Geometry<N>> {
    pub kind: JointKind,
    pub collides: bool,
    pub user_data: u64,
    pub setup: JointSetup<N, D>,
    pub freedoms: [Freedom; 6],
    pub angle: f32,
}

impl<const N: usize, D: Geometry<N>> State<N, D> {
    /// Adds a joint for which there is room, and returns its slot.
    pub fn add_joint(&mut self, new: &NewJoint<N, D>) -> u32 {
        let NewJoint { kind, collides, user_data, setup, angle, .. } = *new;
        let bodies = setup.bodies;
        let record =
            JointRecord { user_data, bodies, next: [NONE; 2], previous: [NONE; 2], kind, collides: true };
        let joints = &mut self.joints;
        let slot = joints.pool.insert(record, joints.setups.len());
        joints.translation_locks += usize::from(record.is_translation_lock());
        joints.setups.push(JointSetup { slot, ..setup });
        joints.loads.push(JointLoad::at(angle));
        joints.extend_disabled();
        joints.set_freedoms(slot, &new.freedoms);
        for body in bodies.into_iter().filter(|&body| body != NONE) {
            let is_first = !self.joints.has_any(body);
            self.joints.link(slot, body);
            if is_first {
                let (cold, lane) = self.bodies.cold(self.bodies.pool.row(body));
                self.joints.steady_spins.set(body, cold.angular_velocity.get(lane));
                self.update_point_mass(body);
            }
        }
        self.joints.set_collides(slot, collides);
        self.wake_joint(slot);
        self.joints.refresh(slot, &self.bodies);
        slot
    }

    pub fn remove_joint(&mut self, slot: u32) {
        self.wake_joint(slot);
        let joints = &mut self.joints;
        let bodies = joints.pool[slot].bodies;
        joints.translation_locks -= usize::from(joints.pool[slot].is_translation_lock());
        joints.set_collides(slot, true);
        bodies.into_iter().filter(|&body| body != NONE).for_each(|body| joints.unlink(slot, body));
        joints.move_to_end(joints.pool.row(slot));
        joints.setups.pop();
        joints.loads.pop();
        joints.pool.remove(slot);
        joints.revision += 1;
        for body in bodies {
            if body != NONE && !self.joints.has_any(body) {
                self.update_point_mass(body);
            }
        }
    }

    /// Gives a joint other axes and another cone. Setting what is set already wakes nothing.
    pub fn set_joint_freedoms(&mut self, slot: u32, axes: &[Freedom], max_swing: Option<f32>) {
        let joints = &mut self.joints;
        let row = joints.pool.row(slot);
        if joints.freedoms(slot) == axes && joints.setups[row].max_swing == max_swing {
            return;
        }
        joints.set_freedoms(slot, axes);
        joints.setups[row].max_swing = max_swing;
        let shape = Shape::of::<N>(joints.pool[slot].kind, axes, max_swing);
        let old = mem::replace(&mut joints.setups[row].shape, shape);
        if old.layout != shape.layout {
            joints.loads[row].forces = [0.0; 6];
        }
        joints.revision += u64::from(old != shape);
        self.wake_joint(slot);
    }

    /// Wakes a joint's bodies, and restarts their sleep timers.
    pub fn wake_joint(&mut self, slot: u32) {
        self.joints.pool[slot]
            .bodies
            .into_iter()
            .filter(|&body| body != NONE)
            .for_each(|body| self.keep_awake(body));
    }

    /// Wakes the bodies that are joined to one.
    pub(super) fn wake_joined(&mut self, body: u32) {
        let mut slot = self.joints.lists.get(body).first;
        while slot != NONE {
            if self.joints.pool[slot].kind != JointKind::Ignore {
                self.wake_joint(slot);
            }
            slot = self.joints.after(slot, body);
        }
    }

    /// The handles of a joint's bodies. A target joint's one body is given twice.
    pub fn joint_bodies(&self, slot: u32) -> [BodyId; 2] {
        let [a, b] = self.joints.pool[slot].bodies;
        [if a == NONE { b } else { a }, b].map(|body| BodyId(self.bodies.pool.handle(body)))
    }

    /// Removes and reports those joints in the moving `rows` whose load is beyond their strength.
    pub fn break_joints(&mut self, rows: &[u32]) {
        for &row in rows {
            let (setup, load) = (&self.joints.setups[row as usize], &self.joints.loads[row as usize]);
            let [force, torque] = [load.force.length(), load.torque.length()];
            if force > setup.strength[0] || torque > setup.strength[1] {
                let joint = JointId(self.joints.pool.handle(setup.slot));
                let (user_data, bodies) =
                    (self.joints.pool[setup.slot].user_data, self.joint_bodies(setup.slot));
                self.joints.broken.push(BrokenJoint { joint, user_data, bodies, force, torque });
            }
        }
        for index in 0..self.joints.broken.len() {
            self.remove_joint(self.joints.broken[index].joint.0.slot);
        }
    }
}
