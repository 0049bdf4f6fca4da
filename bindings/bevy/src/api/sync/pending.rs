//! The work that a pull has to do.

use bevy_ecs::{
    entity::{EntityHashMap, EntityIndexMap, EntityIndexSet},
    entity_disabling::Disabled,
    prelude::*,
};
use bevy_transform::components::Transform;
use throng::{BodyId, ColliderId, JointId};

use super::{
    super::{
        BodyHandle, Collider, ColliderDisabled, ColliderHandle, Joint, JointDisabled, JointHandle,
        NoTransformEasing, PhysicsWorld, RigidBody, RigidBodyDisabled, Sensor, time::Clocks,
    },
    Edits, Tracked,
    links::Link,
    tracked::Edited,
};

/// Keeps a body disabled until it has the colliders of its meshes.
#[derive(Component, Default)]
pub struct AwaitsMesh;

/// What has happened to an entity.
#[derive(Clone, Copy, Default)]
pub struct Change {
    /// Its place in the world may be another.
    pub moved: bool,
    /// It is an animated body whose own `Transform` has changed.
    pub travels: bool,
    /// Its collider has changed.
    pub reshaped: bool,
    /// Its descendants are affected too.
    pub spreads: bool,
}

impl Change {
    pub const MOVED: Self = Self { moved: true, travels: false, reshaped: false, spreads: true };
    pub const TRAVELS: Self = Self { moved: false, travels: true, reshaped: false, spreads: false };
    const RESHAPED: Self = Self { moved: false, travels: false, reshaped: true, spreads: false };
    const SPREADS: Self = Self { moved: false, travels: false, reshaped: false, spreads: true };
}

/// The order of spawns and removals decides the engine's handles, and with them its results. So those are
/// noted by observers as they happen, and not found in the order of Bevy's tables.
#[derive(Resource, Default)]
pub struct Pending {
    /// What [`look`] has found.
    pub is_due: bool,
    /// The entities whose bodies and colliders must be looked at.
    pub changes: EntityIndexMap<Change>,
    pub joints: EntityIndexSet,
    /// The joints that lack a body. These are kept from one pull to the next.
    pub waiting_joints: EntityIndexSet,
    /// The animated bodies that are waiting for a step. These are kept too.
    pub travellers: EntityIndexSet,
    /// What may no longer have an entity.
    pub suspect_bodies: Vec<BodyId>,
    pub suspect_colliders: Vec<ColliderId>,
    pub suspect_joints: Vec<JointId>,
    /// The entities that need all their properties applied.
    pub new_bodies: EntityIndexSet,
    pub new_colliders: EntityIndexSet,
    /// The bodies whose velocities the engine has changed in this pull.
    pub stale_velocities: Vec<Entity>,
    /// The parts of the changed transforms that the game has written.
    pub edited: EntityHashMap<Edited>,
}

impl Pending {
    pub fn note(&mut self, entity: Entity, change: Change) {
        let all = self.changes.entry(entity).or_default();
        all.moved |= change.moved;
        all.travels |= change.travels;
        all.reshaped |= change.reshaped;
        all.spreads |= change.spreads;
    }
}

/// The components that are only there or not, and that the linking of bodies and colliders reads.
type Markers = (Sensor, RigidBodyDisabled, ColliderDisabled, Disabled, AwaitsMesh, NoTransformEasing);

pub fn add_observers(world: &mut World) {
    world.add_observer(note::<Add, (RigidBody, Collider)>(Change::MOVED));
    world.add_observer(note::<Remove, RigidBody>(Change::SPREADS));
    world.add_observer(note::<Remove, Collider>(Change::default()));
    world.add_observer(note::<Insert, ChildOf>(Change::MOVED));
    world.add_observer(note::<Remove, ChildOf>(Change::MOVED));
    world.add_observer(note::<Add, Markers>(Change::default()));
    world.add_observer(note::<Remove, Markers>(Change::default()));
    world.add_observer(note_joint::<Add, (Joint, JointDisabled, Disabled)>);
    world.add_observer(note_joint::<Remove, (JointDisabled, Disabled)>);
    world.add_observer(forget_joint);
    world.add_observer(suspect::<BodyHandle>);
    world.add_observer(suspect::<ColliderHandle>);
    world.add_observer(suspect::<JointHandle>);
}

fn note_joint<E: EntityEvent, B: Bundle>(
    event: On<E, B>,
    joints: Query<(), With<Joint>>,
    mut pending: ResMut<Pending>,
) {
    pending.joints.extend(Some(event.event_target()).filter(|&entity| joints.contains(entity)));
}

fn note<E: EntityEvent, B: Bundle>(
    change: Change,
) -> impl Fn(On<E, B>, Query<(), With<Tracked>>, ResMut<Pending>) {
    move |event, tracked, mut pending| {
        if tracked.contains(event.event_target()) {
            pending.note(event.event_target(), change);
        }
    }
}

/// A handle that is despawned or replaced may leave its object without an entity.
fn suspect<L: Link>(event: On<Discard, L>, handles: Query<&L>, mut pending: ResMut<Pending>) {
    L::suspects(&mut pending).extend(handles.get(event.entity).map(L::handle));
}

/// A joint that is inserted again starts afresh, even before the next pull.
fn forget_joint(
    removed: On<Remove, Joint>,
    mut handles: Query<&mut JointHandle>,
    mut pending: ResMut<Pending>,
) {
    pending.waiting_joints.swap_remove(&removed.entity);
    if let Ok(mut handle) = handles.get_mut(removed.entity) {
        pending.suspect_joints.push(std::mem::take(&mut *handle).id);
    }
}

/// Finds whether anything has been spawned, removed, moved or restored. Other changes can wait for the next
/// step or the end of the frame, which halves the search for them.
pub fn look(
    mut pending: ResMut<Pending>,
    physics: Res<PhysicsWorld>,
    transforms: Query<(Entity, Ref<Transform>), With<Tracked>>,
    edits: Edits,
) {
    let Pending { changes, joints, suspect_bodies, suspect_colliders, suspect_joints, .. } = &*pending;
    let queued =
        changes.len() + joints.len() + suspect_bodies.len() + suspect_colliders.len() + suspect_joints.len();
    pending.is_due = queued > 0 || physics.needs_refresh;
    edits.transform_ticks().for_each_changed(&transforms, |_, _| pending.is_due = true);
}

pub fn find_changes(
    mut pending: ResMut<Pending>,
    bodies: Query<(Entity, Ref<RigidBody>)>,
    colliders: Query<(Entity, Ref<Collider>)>,
    joints: Query<(Entity, Ref<Joint>)>,
    (edits, clocks): (Edits, Clocks),
) {
    if clocks.are_stopped() {
        std::mem::take(&mut pending.travellers)
            .into_iter()
            .for_each(|entity| pending.note(entity, Change::TRAVELS));
    }
    let ticks = edits.ticks();
    ticks.for_each_changed(&bodies, |entity, _| pending.note(entity, Change::SPREADS));
    ticks.for_each_changed(&colliders, |entity, _| pending.note(entity, Change::RESHAPED));
    ticks.for_each_changed(&joints, |entity, _| {
        pending.joints.insert(entity);
    });
}

/// Puts the changes [in order](Edits::in_order). What has no handle yet comes last, in the order of its
/// spawning.
pub fn sort(
    mut pending: ResMut<Pending>,
    handles: Query<(Option<&BodyHandle>, Option<&ColliderHandle>, Option<&JointHandle>)>,
) {
    fn index<L: Link>(link: Option<&L>) -> usize {
        link.map_or_else(|| L::default().index(), L::index)
    }
    let indices = |&entity: &Entity| {
        let (body, collider, joint) = handles.get(entity).unwrap_or_default();
        ([index(body), index(collider)], index(joint))
    };
    pending.changes.sort_by_cached_key(|entity, _| indices(entity).0);
    pending.joints.sort_by_cached_key(|entity| indices(entity).1);
}

pub fn finish(mut pending: ResMut<Pending>, mut physics: ResMut<PhysicsWorld>) {
    physics.needs_refresh = false;
    pending.changes.clear();
    pending.new_bodies.clear();
    pending.new_colliders.clear();
    pending.edited.clear();
}
