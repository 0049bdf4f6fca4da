//! Storage for colliders.

use throng_exec::{List, Paged, clone_by_field};
use throng_pairs::{Aabb, BoxTree, Leaf};

use super::{
    BodyKind, BodyView, LocalShape, Overrides, Surface, Tread,
    bodies::BodyRecord,
    filter::{Filter, FilterCounts, PairFilter, RoleCounts, Roles},
    pool::{NONE, Pool},
    proxy::ColliderProxy,
    solver_sets::{SetRanges, SetStorage, SolverSet},
};
use crate::{
    base::{Error, check},
    geometry::{GENERAL, Geometry, Placed},
};

/// The data of a collider that steps seldom read. It is stored by slot.
#[derive(Clone, Copy)]
#[repr(Rust, packed(4))]
pub(crate) struct ColliderRecord {
    pub user_data: u64,
    pub body: u32,
    /// The neighbours in the circular list of the body's colliders.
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

pub(crate) struct Colliders<const N: usize, D: Geometry<N>> {
    pub pool: Pool<ColliderRecord>,
    pub sets: SetRanges,
    pub shapes: Paged<LocalShape<N, D>>,
    pub proxies: Paged<ColliderProxy<N>>,
    pub pair_filters: Paged<PairFilter>,
    /// The slot of each row's body.
    pub owners: Paged<u32>,
    /// Empty until the world has had a shape other than a ball.
    pub oriented_shapes: Paged<D::OrientedShape>,
    /// Whether the world has ever had a shape of the [`GENERAL`] kind.
    pub has_general: bool,
    pub boxes: Paged<Aabb<N>>,
    pub materials: Overrides<Material>,
    pub surfaces: Overrides<Surface<N>>,
    /// During a step, one for each solid of a character that the solver has, in order of slot.
    pub treads: List<Tread<N>>,
    pub given_densities: Overrides<Option<f32>>,
    /// A bounding volume tree of the resting colliders, which holds their slots.
    pub tree: BoxTree<N>,
    /// Each slot's leaf in that tree. The list ends at the last slot that has ever rested.
    pub(super) leaves: Paged<Option<Leaf>>,
    /// While this is set, a collider that comes to rest gets no leaf until [`Colliders::refill_tree`].
    pub(super) awaits_refill: bool,
    /// A summary of the filters of the colliders in the tree.
    pub resting_filters: FilterCounts,
    /// Every layer that a moving solid has ever been in, and then the same for moving triggers.
    pub moving_layers: [u32; 2],
    /// A summary of the roles of all colliders.
    pub role_counts: RoleCounts,
    /// The slots whose overlaps with other resting colliders may have changed since the last step.
    pub dirty: Vec<u32>,
    /// Rises whenever a collider changes its row or its filter, so that the broad phase knows when to plan
    /// anew.
    pub revision: u64,
}

clone_by_field!([const N: usize, D: Geometry<N>] Colliders<N, D> {
    pool, sets, shapes, proxies, pair_filters, owners, oriented_shapes, boxes, materials, surfaces, given_densities,
    has_general, tree, leaves, resting_filters, moving_layers, role_counts, dirty, revision; keep treads, awaits_refill
});

impl<const N: usize, D: Geometry<N>> Colliders<N, D> {
    pub fn new(world: u32) -> Self {
        Self {
            pool: Pool::new("collider", world),
            sets: SetRanges::default(),
            shapes: Paged::default(),
            proxies: Paged::default(),
            pair_filters: Paged::default(),
            owners: Paged::default(),
            oriented_shapes: Paged::default(),
            boxes: Paged::default(),
            materials: Overrides::new(Material::DEFAULT),
            surfaces: Overrides::new(Surface::PLAIN),
            treads: List::default(),
            has_general: false,
            given_densities: Overrides::new(None),
            tree: BoxTree::new(),
            leaves: Paged::default(),
            awaits_refill: false,
            role_counts: RoleCounts::default(),
            dirty: Vec::new(),
            resting_filters: FilterCounts::default(),
            moving_layers: [0; 2],
            revision: 0,
        }
    }

    pub fn reserve(&mut self, additional: usize) -> Result<(), Error> {
        self.pool.reserve(additional)?;
        self.shapes.make_room(additional);
        self.proxies.make_room(additional);
        self.pair_filters.make_room(additional);
        self.owners.make_room(additional);
        if !self.oriented_shapes.is_empty() {
            self.oriented_shapes.make_room(additional);
        }
        self.boxes.make_room(additional);
        Ok(())
    }

    /// Adds a collider to a body, and returns its slot. The collider is disabled until [`Colliders::refresh`]
    /// is called.
    pub fn insert(
        &mut self,
        owner: &mut BodyRecord,
        record: ColliderRecord,
        local: LocalShape<N, D>,
        filter: Filter,
    ) -> u32 {
        let slot = self.pool.insert(record, self.shapes.len());
        self.shapes.push(local);
        self.proxies.push(ColliderProxy { center: [0.0; N], radius: 0.0, tag: slot });
        self.pair_filters.push(PairFilter { filter, exclusion_group: record.body });
        self.owners.push(record.body);
        if !self.oriented_shapes.is_empty() {
            self.oriented_shapes.push(D::OrientedShape::default());
        }
        self.boxes.push(Aabb::default());
        self.extend_disabled();

        if owner.first_collider == NONE {
            owner.first_collider = slot;
            self.link(slot, slot);
        }
        self.link(self.pool[owner.first_collider].previous, slot);
        self.link(slot, owner.first_collider);
        owner.collider_count += 1;
        self.role_counts.count(filter.roles, 1);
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

        self.mark_dirty(self.pool.row(slot));
        self.role_counts.count(self.pair_filters[self.pool.row(slot)].filter.roles, -1);
        self.leave_tree(slot);
        self.move_to_end(self.pool.row(slot));
        self.shapes.pop();
        self.proxies.pop();
        self.pair_filters.pop();
        self.owners.pop();
        self.oriented_shapes.pop();
        self.boxes.pop();
        self.pool.remove(slot);
        self.revision += 1;
    }

    fn link(&mut self, previous: u32, next: u32) {
        self.pool[previous].next = next;
        self.pool[next].previous = previous;
    }

    /// The slot of the next collider on the same body. After the last comes the first.
    pub fn next(&self, slot: u32) -> u32 {
        self.pool[slot].next
    }

    /// The slots of a body's colliders, oldest first.
    pub fn of(&self, owner: &BodyRecord) -> impl ExactSizeIterator<Item = u32> + use<'_, N, D> {
        let mut slot = owner.first_collider;
        (0..owner.collider_count).map(move |_| {
            let next = self.next(slot);
            std::mem::replace(&mut slot, next)
        })
    }

    pub fn is_solid(&self, slot: u32) -> bool {
        self.pair_filters[self.pool.row(slot)].filter.roles.has(Roles::SOLID)
    }

    /// The density that was given, or else 1 for a solid and 0 for a trigger.
    pub fn density(&self, slot: u32) -> f32 {
        self.given_densities.get(slot).unwrap_or_else(|| f32::from(self.is_solid(slot)))
    }

    pub fn set_filter(&mut self, row: usize, filter: Filter) {
        let before = std::mem::replace(&mut self.pair_filters[row].filter, filter);
        if self.sets.of(row).rests() {
            self.resting_filters.count(before, -1);
            self.resting_filters.count(filter, 1);
        }
        self.role_counts.count(before.roles, -1);
        self.role_counts.count(filter.roles, 1);
        self.proxies[row].set_flag(ColliderProxy::<N>::SOLID, filter.roles.has(Roles::SOLID));
        self.mark_dirty(row);
        self.revision += 1;
    }

    /// Notes that a resting collider has changed. Two static colliders never pair, so that matters only if
    /// something is asleep.
    fn mark_dirty(&mut self, row: usize) {
        if self.sets.of(row).rests() && !self.sets.rows(SolverSet::Sleeping).is_empty() {
            // Only a step clears this list, so a world that is never stepped must drop the repeats here.
            if self.dirty.len() > 2 * self.pool.slot_count() {
                self.dirty.sort_unstable();
                self.dirty.dedup();
            }
            self.dirty.push(self.proxies[row].slot());
        }
    }

    /// Updates everything that is derived from a collider's shape and from its body: its roles, solver set
    /// and proxy and, if it is resting, its box and leaf.
    pub fn refresh(&mut self, slot: u32, body: &BodyRecord, view: BodyView<'_, N, D>) {
        let row = self.pool.row(slot);
        let filter = self.pair_filters[row].filter;
        let roles = (filter.roles.with(Roles::DYNAMIC, body.kind.has_mass()))
            .with(Roles::CHARACTER, body.kind == BodyKind::Character);
        if roles != filter.roles {
            self.set_filter(row, Filter { roles, ..filter });
        }
        let set = if self.proxies[row].has(ColliderProxy::<N>::DISABLED) {
            SolverSet::Disabled
        } else {
            body.solver_set()
        };
        self.revision += u64::from(set != self.sets.of(row));
        self.mark_dirty(row);
        let row = self.move_to_set(row, set);
        self.mark_dirty(row);
        let local = &self.shapes[row];
        let proxy = &mut self.proxies[row];
        proxy.radius = D::ball_radius(&local.shape).unwrap_or(-D::corner_radius(&local.shape));
        proxy.set_shape_kind(D::shape_kind(&local.shape));
        self.has_general |= proxy.shape_kind() == GENERAL;
        proxy.set_flag(ColliderProxy::<N>::CENTERED, local.offset.position == [0.0; N]);
        proxy.set_flag(
            ColliderProxy::<N>::CENTERED_BALL,
            proxy.is_ball() && proxy.has(ColliderProxy::<N>::CENTERED),
        );
        if !proxy.is_ball() {
            self.oriented_shapes.resize(self.shapes.len(), D::OrientedShape::default());
        }
        self.pair_filters[row].exclusion_group =
            if set.rests() { PairFilter::RESTING } else { self.owners[row] };
        if set == SolverSet::Moving {
            self.moving_layers[usize::from(roles.has(Roles::TRIGGER))] |= filter.layers;
        }
        if !set.rests() {
            return self.leave_tree(slot);
        }
        self.boxes[row] = local.place(view, proxy, self.oriented_shapes.get_mut(row));
        self.leaves.resize(self.leaves.len().max(slot as usize + 1), None);
        let leaf = match self.leaves[slot as usize] {
            Some(leaf) => self.tree.move_to(leaf, self.boxes[row]).map(|()| leaf),
            None => {
                self.resting_filters.count(self.pair_filters[row].filter, 1);
                if self.awaits_refill {
                    return;
                }
                self.tree.insert(slot, self.boxes[row])
            }
        };
        self.leaves[slot as usize] = Some(leaf.expect("a checked shape at a finite pose has a valid box"));
    }

    /// Builds the tree anew, from all the resting colliders.
    pub(super) fn refill_tree(&mut self) {
        self.awaits_refill = false;
        let rows = self.sets.rows(SolverSet::Sleeping).chain(self.sets.rows(SolverSet::Static));
        let boxes: Vec<(u32, Aabb<N>)> =
            rows.map(|row| (self.proxies[row].slot(), self.boxes[row])).collect();
        for (leaf, &(slot, _)) in self.tree.refill(&boxes).expect("a world's boxes are valid").zip(&boxes) {
            self.leaves[slot as usize] = Some(leaf);
        }
    }

    fn leave_tree(&mut self, slot: u32) {
        if let Some(leaf) = self.leaves.get_mut(slot as usize).and_then(Option::take) {
            self.resting_filters.count(self.pair_filters[self.pool.row(slot)].filter, -1);
            self.tree.remove(leaf).expect("a collider's leaf is in the tree");
        }
    }

    /// The collider in a row, where it was last placed.
    #[inline]
    pub fn placed(&self, row: usize) -> Placed<'_, N, D> {
        self.shapes[row].placed(&self.proxies[row], self.oriented_shapes.get(row))
    }
}

impl<const N: usize, D: Geometry<N>> SetStorage for Colliders<N, D> {
    fn sets_mut(&mut self) -> &mut SetRanges {
        &mut self.sets
    }

    fn swap_rows(&mut self, a: usize, b: usize) {
        self.shapes.swap(a, b);
        self.proxies.swap(a, b);
        self.pair_filters.swap(a, b);
        self.owners.swap(a, b);
        if !self.oriented_shapes.is_empty() {
            self.oriented_shapes.swap(a, b);
        }
        self.boxes.swap(a, b);
        self.pool.set_row(self.proxies[a].slot(), a);
        self.pool.set_row(self.proxies[b].slot(), b);
    }
}
