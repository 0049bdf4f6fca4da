//! Storage for colliders.

use throng_exec::{Paged, clone_by_field};
use throng_pairs::{Aabb, BoxTree, Leaf};

use super::{
    Overrides,
    bodies::BodyRecord,
    filter::{Census, Filter, Headcount, Membership, Roles},
    pool::{NONE, Pool},
    probe::Probe,
    zones::{Zone, Zoned, Zones},
};
use crate::{
    BodyKind, Error, check,
    convex::Convex,
    dimension::{Dimension, Pose},
    math,
};

/// What a step seldom reads of a collider.
#[derive(Clone, Copy)]
#[repr(Rust, packed(4))]
pub(crate) struct ColliderRecord {
    pub user_data: u64,
    pub body: u32,
    /// The body's other colliders, in a ring.
    previous: u32,
    next: u32,
}

impl ColliderRecord {
    pub fn new(body: u32, user_data: u64) -> Self {
        Self { user_data, body, previous: NONE, next: NONE }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Material {
    pub friction: f32,
    pub restitution: f32,
}

impl Material {
    pub const DEFAULT: Self = Self { friction: 0.6, restitution: 0.0 };

    pub fn checked(self) -> Result<Self, Error> {
        check::within("friction", self.friction, 0.0..=1000.0, "from 0 to 1000")?;
        check::within("restitution", self.restitution, 0.0..=1.0, "from 0 to 1")?;
        // Adding zero clears the sign of a zero, so equal materials have equal bits.
        Ok(Self { friction: self.friction + 0.0, restitution: self.restitution + 0.0 })
    }
}

/// A shape, and where it sits on its body.
#[derive(Clone)]
pub(crate) struct Part<const N: usize, D: Dimension<N>> {
    pub shape: D::Shape,
    pub offset: Pose<N, D>,
}

pub(crate) struct Colliders<const N: usize, D: Dimension<N>> {
    pub pool: Pool<ColliderRecord>,
    pub zones: Zones,
    pub parts: Paged<Part<N, D>>,
    pub probes: Paged<Probe<N>>,
    pub memberships: Paged<Membership>,
    /// The slot of each row's body.
    pub owners: Paged<u32>,
    /// Empty until there has been a shape other than a ball.
    pub frames: Paged<D::Frame>,
    pub boxes: Paged<Aabb<N>>,
    pub materials: Overrides<Material>,
    pub given_densities: Overrides<Option<f32>>,
    /// The slots of the resting colliders.
    pub tree: BoxTree<N>,
    /// By slot, up to the last that has rested.
    pub(super) leaves: Paged<Option<Leaf>>,
    /// Of the colliders in the tree.
    pub census: Census,
    /// Every layer that a moving solid has ever been in, and a moving trigger.
    pub moving_layers: [u32; 2],
    /// Of all colliders.
    pub headcount: Headcount,
    /// Slots whose overlaps with other resting colliders may have changed since the last step.
    pub stirred: Vec<u32>,
    /// Changes whenever a row moves or its filter does.
    pub revision: u64,
}

clone_by_field!([const N: usize, D: Dimension<N>] Colliders<N, D> {
    pool, zones, parts, probes, memberships, owners, frames, boxes, materials, given_densities, tree, leaves,
    census, moving_layers, headcount, stirred, revision
});

impl<const N: usize, D: Dimension<N>> Colliders<N, D> {
    pub fn new(world: u32) -> Self {
        Self {
            pool: Pool::new("collider", world),
            zones: Zones::default(),
            parts: Paged::default(),
            probes: Paged::default(),
            memberships: Paged::default(),
            owners: Paged::default(),
            frames: Paged::default(),
            boxes: Paged::default(),
            materials: Overrides::new(Material::DEFAULT),
            given_densities: Overrides::new(None),
            tree: BoxTree::new(),
            leaves: Paged::default(),
            headcount: Headcount::default(),
            stirred: Vec::new(),
            census: Census::default(),
            moving_layers: [0; 2],
            revision: 0,
        }
    }

    pub fn reserve(&mut self, additional: usize) -> Result<(), Error> {
        self.pool.reserve(additional)?;
        self.parts.make_room(additional);
        self.probes.make_room(additional);
        self.memberships.make_room(additional);
        self.owners.make_room(additional);
        if !self.frames.is_empty() {
            self.frames.make_room(additional);
        }
        self.boxes.make_room(additional);
        Ok(())
    }

    /// Adds a collider to a body and returns its slot. It takes no part until [`Colliders::settle`].
    pub fn insert(
        &mut self,
        owner: &mut BodyRecord,
        record: ColliderRecord,
        part: Part<N, D>,
        filter: Filter,
    ) -> u32 {
        let slot: u32 = self.pool.insert(record, self.parts.len());
        self.parts.push(part);
        self.probes.push(Probe { center: [0.0; N], radius: 0.0, tag: slot });
        self.memberships.push(Membership { filter, family: record.body });
        self.owners.push(record.body);
        if !self.frames.is_empty() {
            self.frames.push(D::Frame::default());
        }
        self.boxes.push(Aabb::default());
        self.admit_last();

        if owner.first_collider == NONE {
            owner.first_collider = slot;
            self.link(slot, slot);
        }
        self.link(self.pool[owner.first_collider].previous, slot);
        self.link(slot, owner.first_collider);
        owner.collider_count += 1;
        self.headcount.count(filter.roles, 1);
        self.set_filter(self.pool.row(slot), filter);
        slot
    }

    pub fn remove(&mut self, owner: &mut BodyRecord, slot: u32) {
        let ColliderRecord { previous, next, .. } = self.pool[slot];
        self.link(previous, next);
        if owner.first_collider == slot {
            owner.first_collider = if next == slot { NONE } else { next };
        }
        owner.collider_count -= 1;

        self.stir(self.pool.row(slot));
        self.headcount.count(self.memberships[self.pool.row(slot)].filter.roles, -1);
        self.leave_tree(slot);
        self.expel(self.pool.row(slot));
        self.parts.pop();
        self.probes.pop();
        self.memberships.pop();
        self.owners.pop();
        self.frames.pop();
        self.boxes.pop();
        self.pool.remove(slot);
        self.revision += 1;
    }

    fn link(&mut self, previous: u32, next: u32) {
        self.pool[previous].next = next;
        self.pool[next].previous = previous;
    }

    /// The slot after this one on its body, wrapping round.
    pub fn next(&self, slot: u32) -> u32 {
        self.pool[slot].next
    }

    /// The slots of a body's colliders, oldest first.
    pub fn of(&self, owner: &BodyRecord) -> impl ExactSizeIterator<Item = u32> + use<'_, N, D> {
        let mut slot: u32 = owner.first_collider;
        (0..owner.collider_count).map(move |_| {
            let next: u32 = self.next(slot);
            std::mem::replace(&mut slot, next)
        })
    }

    pub fn is_solid(&self, slot: u32) -> bool {
        self.memberships[self.pool.row(slot)].filter.roles.has(Roles::SOLID)
    }

    /// The density that was given, or else 1 for a solid and 0 for a trigger.
    pub fn density(&self, slot: u32) -> f32 {
        self.given_densities.get(slot).unwrap_or_else(|| f32::from(self.is_solid(slot)))
    }

    pub fn set_filter(&mut self, row: usize, filter: Filter) {
        let before: Filter = std::mem::replace(&mut self.memberships[row].filter, filter);
        if self.zones.of(row).rests() {
            self.census.count(before, -1);
            self.census.count(filter, 1);
        }
        self.headcount.count(before.roles, -1);
        self.headcount.count(filter.roles, 1);
        self.probes[row].set_flag(Probe::<N>::SOLID, filter.roles.has(Roles::SOLID));
        self.stir(row);
        self.revision += 1;
    }

    /// Notes a change to a row. Of two resting colliders that overlap, at least one is asleep.
    fn stir(&mut self, row: usize) {
        if self.zones.of(row).rests() && !self.zones.rows(Zone::Sleeping).is_empty() {
            // A world that is never stepped has to shed repeats here.
            if self.stirred.len() > 2 * self.pool.slot_count() {
                self.stirred.sort_unstable();
                self.stirred.dedup();
            }
            self.stirred.push(self.probes[row].slot());
        }
    }

    /// Brings all that is derived from a collider's part and from its body up to date.
    pub fn settle(&mut self, slot: u32, body: &BodyRecord, body_pose: Pose<N, D>) {
        let row: usize = self.pool.row(slot);
        let filter: Filter = self.memberships[row].filter;
        let roles: Roles = filter.roles.with(Roles::DYNAMIC, body.kind == BodyKind::Dynamic);
        if roles != filter.roles {
            self.set_filter(row, Filter { roles, ..filter });
        }
        let zone: Zone =
            if self.probes[row].has(Probe::<N>::DISABLED) { Zone::Disabled } else { body.zone() };
        self.revision += u64::from(zone != self.zones.of(row));
        self.stir(row);
        let row: usize = self.shift(row, zone);
        self.stir(row);
        let (part, probe): (&Part<N, D>, &mut Probe<N>) = (&self.parts[row], &mut self.probes[row]);
        probe.radius = D::ball_radius(&part.shape).unwrap_or(-D::rounding(&part.shape));
        probe.set_form(D::form(&part.shape));
        probe.set_flag(Probe::<N>::CENTERED, part.offset.position == [0.0; N]);
        probe.set_flag(Probe::<N>::PLAIN, probe.is_ball() && probe.has(Probe::<N>::CENTERED));
        if !probe.is_ball() {
            self.frames.resize(self.parts.len(), D::Frame::default());
        }
        self.memberships[row].family = if zone.rests() { Membership::RESTING } else { self.owners[row] };
        if zone == Zone::Moving {
            self.moving_layers[usize::from(roles.has(Roles::TRIGGER))] |= filter.layers;
        }
        if !zone.rests() {
            return self.leave_tree(slot);
        }
        self.boxes[row] = part.place(body_pose, probe, self.frames.get_mut(row));
        self.leaves.resize(self.leaves.len().max(slot as usize + 1), None);
        let leaf: Result<Leaf, throng_pairs::Error> = match self.leaves[slot as usize] {
            Some(leaf) => self.tree.move_to(leaf, self.boxes[row]).map(|()| leaf),
            None => {
                self.census.count(self.memberships[row].filter, 1);
                self.tree.insert(slot, self.boxes[row])
            }
        };
        self.leaves[slot as usize] = Some(leaf.expect("a checked shape at a finite pose has a valid box"));
    }

    fn leave_tree(&mut self, slot: u32) {
        if let Some(leaf) = self.leaves.get_mut(slot as usize).and_then(Option::take) {
            self.census.count(self.memberships[self.pool.row(slot)].filter, -1);
            self.tree.remove(leaf).expect("a collider's leaf is in the tree");
        }
    }

    /// A row as it was last placed.
    #[inline]
    pub fn hull(&self, row: usize) -> D::Hull<'_> {
        Convex::placed(&self.parts[row].shape, &self.probes[row], self.frames.get(row))
    }
}

impl<const N: usize, D: Dimension<N>> Part<N, D> {
    /// Puts the collider's probe and frame where its body is, and returns its box. Sizes and offsets
    /// cannot overflow a finite position: near the largest `f32` they round away.
    #[inline(always)]
    pub fn place(&self, body: Pose<N, D>, probe: &mut Probe<N>, frame: Option<&mut D::Frame>) -> Aabb<N> {
        let pose: Pose<N, D> = body.then(self.offset);
        probe.center = pose.position;
        let Some(frame) = frame.filter(|_| !probe.is_ball()) else {
            return Aabb::around(pose.position, [probe.radius; N]);
        };
        let reach: Aabb<N>;
        (*frame, reach) = D::frame(&self.shape, pose.rotation);
        Aabb { min: math::add(pose.position, reach.min), max: math::add(pose.position, reach.max) }
    }
}

impl<const N: usize, D: Dimension<N>> Zoned for Colliders<N, D> {
    fn zones_mut(&mut self) -> &mut Zones {
        &mut self.zones
    }

    fn swap_rows(&mut self, a: usize, b: usize) {
        self.parts.swap(a, b);
        self.probes.swap(a, b);
        self.memberships.swap(a, b);
        self.owners.swap(a, b);
        if !self.frames.is_empty() {
            self.frames.swap(a, b);
        }
        self.boxes.swap(a, b);
        self.pool.set_row(self.probes[a].slot(), a);
        self.pool.set_row(self.probes[b].slot(), b);
    }
}
