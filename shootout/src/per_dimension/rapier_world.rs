//! Runs a scene in Rapier. Sensors report events, and so do solids in the scenes whose script uses them.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use throng_scenes::{Kind, Script};

use super::{
    LOCKED, N, geometry,
    motion::Motion,
    pivot::Pivot,
    rapier::{self, prelude::*},
    rays::Ray,
    rivals::{Engine, Tuning},
    scenes::{self, SceneDef},
};

/// How far soft continuous collision may look ahead, in metres. No body in a trial goes further in a step.
const SOFT_CCD_DISTANCE: f32 = 0.5;

const CCD_SUBSTEPS: usize = 4;

pub struct World {
    pub world: PhysicsWorld,
    pub bodies: Vec<RigidBodyHandle>,
}

/// Counts the enters and the exits, which is cheaper than the channel of events that Rapier offers.
#[derive(Default)]
pub struct EventCounter([AtomicU64; 2]);

impl EventCounter {
    pub fn enters_and_exits(self) -> [u64; 2] {
        self.0.map(AtomicU64::into_inner)
    }
}

impl EventHandler for EventCounter {
    fn handle_collision_event(
        &self,
        _: &RigidBodySet,
        _: &ColliderSet,
        event: CollisionEvent,
        _: Option<&ContactPair>,
    ) {
        let count = &self.0[usize::from(event.stopped())];
        if cfg!(feature = "threaded") {
            count.fetch_add(1, Relaxed);
        } else {
            count.store(count.load(Relaxed) + 1, Relaxed)
        }
    }

    fn handle_contact_force_event(&self, _: f32, _: &RigidBodySet, _: &ColliderSet, _: &ContactPair, _: f32) {
    }

    fn handle_soft_body_tear_event(&self, _: &SoftBodySet, _: &SoftBodyTearEvent) {}
}

pub fn empty_world(threads: usize) -> PhysicsWorld {
    assert!(threads == 1 || cfg!(feature = "threaded"), "this build of Rapier has no threads");
    #[cfg_attr(not(feature = "threaded"), expect(unused_mut, reason = "only its pool is set"))]
    let mut world = PhysicsWorld::new();
    #[cfg(feature = "threaded")]
    world.configure_thread_pool(threads).expect("the threads start");
    world
}

impl World {
    pub fn new(scene: &SceneDef, threads: usize, tuning: Tuning) -> Self {
        let mut world = empty_world(threads);
        world.gravity = scene.description.gravity.into();
        world.integration_parameters.dt = scene.description.time_step;
        world.integration_parameters.num_solver_iterations = scene.description.substeps as usize;
        world.integration_parameters.contact_softness.natural_frequency *= tuning.stiffness;
        world.integration_parameters.static_contact_softness.natural_frequency *= tuning.stiffness;
        if tuning.looks_ahead {
            world.integration_parameters.max_ccd_substeps = CCD_SUBSTEPS;
        }
        let mut hulls: Vec<(scenes::Shape, SharedShape)> = Vec::new();
        let insert = |description: &scenes::Body| {
            let handle = world.bodies.insert(body(description, tuning).can_sleep(scene.description.sleep));
            for description in &description.colliders {
                let mut collider = collider(description, scene.script == Script::Recolour);
                // Colliders share a hull, as they do in the other engines.
                let shapes = if geometry::is_hull(&description.shape) { &mut hulls } else { &mut Vec::new() };
                match shapes.iter().find(|(shape, _)| *shape == description.shape) {
                    Some((_, shared)) => collider.shape = SharedShape::clone(shared),
                    None => shapes.push((description.shape.clone(), collider.shape.clone())),
                }
                world.colliders.insert_with_parent(collider, handle, &mut world.bodies);
            }
            handle
        };
        let bodies: Vec<RigidBodyHandle> = scene.description.bodies.iter().map(insert).collect();
        for pivot in Pivot::all(&scene.description) {
            let [a, b] = pivot.bodies.map(|body| bodies[body]);
            world.insert_impulse_joint(a, b, joint(&pivot));
        }
        Self { world, bodies }
    }

    /// Returns a clone of all the state that Rapier needs to continue from here.
    pub fn clone_state(&self) -> impl Sized + use<> {
        let PhysicsWorld { islands, broad_phase, narrow_phase, bodies, colliders, .. } = &self.world;
        let joints = (self.world.impulse_joints.clone(), self.world.multibody_joints.clone());
        (
            islands.clone(),
            broad_phase.clone(),
            narrow_phase.clone(),
            bodies.clone(),
            colliders.clone(),
            joints,
        )
    }
}

fn body(description: &scenes::Body, tuning: Tuning) -> RigidBodyBuilder {
    let body = match description.kind {
        Kind::Static => RigidBodyBuilder::fixed(),
        Kind::Kinematic => RigidBodyBuilder::kinematic_velocity_based(),
        Kind::Character => RigidBodyBuilder::kinematic_position_based(),
        Kind::Dynamic => RigidBodyBuilder::dynamic(),
    };
    let body = if description.rotation_locked == LOCKED { body.lock_rotations() } else { body };
    geometry::with_angular_velocity(body, description.angular_velocity, tuning.is_unrestricted)
        .allow_fast_rotation(tuning.is_unrestricted)
        .ccd_enabled(description.bullet)
        .soft_ccd_prediction(if tuning.looks_ahead { SOFT_CCD_DISTANCE } else { 0.0 })
        .pose(geometry::pose(description.position, description.rotation))
        .linvel(description.velocity.into())
}

/// Converts a joint. Rapier's `warmstart_joints` is left at its default, which is off.
fn joint(pivot: &Pivot) -> GenericJointBuilder {
    let locked = if pivot.is_hinge { JointAxesMask::LOCKED_REVOLUTE_AXES } else { JointAxesMask::LIN_AXES };
    let mut joint = GenericJointBuilder::new(locked)
        .local_frame1(pivot.frames[0])
        .local_frame2(pivot.frames[1])
        .contacts_enabled(pivot.collides);
    if let Some(limits) = pivot.limits {
        joint = joint.limits(JointAxis::AngX, limits);
    }
    if let Some(swing) = pivot.swing {
        joint = geometry::with_cone(joint, swing);
    }
    joint
}

/// Converts a collider. Rapier averages two materials by default, so it is given the combining rules of
/// Throng, Box2D and Box3D.
pub fn collider(description: &scenes::Collider, reports_contacts: bool) -> ColliderBuilder {
    let [layers, mask] = [description.layers, description.mask].map(Group::from_bits_retain);
    let mut collider = ColliderBuilder::new(geometry::shape(&description.shape))
        .collision_groups(InteractionGroups::new(layers, mask, InteractionTestMode::And))
        .position(geometry::pose(description.offset, description.rotation))
        .density(description.density.unwrap_or(1.0))
        .friction(description.friction)
        .friction_combine_rule(CoefficientCombineRule::GeometricMean)
        .restitution(description.restitution)
        .restitution_combine_rule(CoefficientCombineRule::Max);
    if let Some(mass) = geometry::mass_without_volume(&description.shape) {
        collider = collider.mass_properties(mass);
    }
    if description.trigger {
        collider = collider.sensor(true).active_collision_types(ActiveCollisionTypes::all());
    }
    if description.trigger || reports_contacts {
        collider = collider.active_events(ActiveEvents::COLLISION_EVENTS);
    }
    collider
}

impl Engine for World {
    fn motion(&self, body: usize) -> Motion {
        let body = &self.world.bodies[self.bodies[body]];
        let (rotation, spin) = geometry::rotation_and_spin(body);
        Motion { position: body.translation().into(), rotation, velocity: body.linvel().into(), spin }
    }

    fn set_velocity(&mut self, body: usize, velocity: [f32; N]) {
        self.world.bodies[self.bodies[body]].set_linvel(velocity.into(), true);
    }

    fn step(&mut self) -> [u64; 2] {
        let counts = EventCounter::default();
        self.world.step_with_events(&(), &counts);
        counts.enters_and_exits()
    }

    fn cast(&self, ray: &Ray) -> Option<f32> {
        let theirs = rapier::prelude::Ray::new(ray.origin.into(), ray.direction.into());
        let hit = self.world.cast_ray_and_get_normal(&theirs, Ray::LENGTH, true, QueryFilter::default());
        hit.map(|(_, hit)| hit.time_of_impact)
    }
}
