//! Rapier. Sensors report their events, and so do solids in the scenes that use those.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use throng_scenes::{Kind, Script};

use super::{
    N, geometry,
    motion::Motion,
    rapier::{self, prelude::*},
    rays::Ray,
    rivals::Engine,
    scenes::{self, SceneDef},
};

pub struct World {
    world: PhysicsWorld,
    bodies: Vec<RigidBodyHandle>,
}

/// Counting is cheaper than the channel that Rapier offers.
#[derive(Default)]
pub struct Counts([AtomicU64; 2]);

impl Counts {
    pub fn enters_and_exits(self) -> [u64; 2] {
        self.0.map(AtomicU64::into_inner)
    }
}

impl EventHandler for Counts {
    fn handle_collision_event(
        &self,
        _: &RigidBodySet,
        _: &ColliderSet,
        event: CollisionEvent,
        _: Option<&ContactPair>,
    ) {
        let count: &AtomicU64 = &self.0[usize::from(event.stopped())];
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

pub fn empty(threads: usize) -> PhysicsWorld {
    assert!(threads == 1 || cfg!(feature = "threaded"), "this build of Rapier has no threads");
    #[cfg_attr(not(feature = "threaded"), expect(unused_mut, reason = "only its pool is set"))]
    let mut world = PhysicsWorld::new();
    #[cfg(feature = "threaded")]
    world.configure_thread_pool(threads).expect("the threads start");
    world
}

impl World {
    pub fn new(scene: &SceneDef, threads: usize) -> Self {
        let mut world = empty(threads);
        world.gravity = scene.description.gravity.into();
        world.integration_parameters.dt = scene.description.time_step;
        world.integration_parameters.num_solver_iterations = scene.description.substeps as usize;
        let insert = |keys: &scenes::Body| -> RigidBodyHandle {
            let handle: RigidBodyHandle = world.bodies.insert(body(keys).can_sleep(scene.description.sleep));
            for keys in &keys.colliders {
                let collider: ColliderBuilder = collider(keys, scene.script == Script::Recolour);
                world.colliders.insert_with_parent(collider, handle, &mut world.bodies);
            }
            handle
        };
        Self { bodies: scene.description.bodies.iter().map(insert).collect(), world }
    }

    /// A clone of all that it needs to go on.
    pub fn state(&self) -> impl Sized + use<> {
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

fn body(keys: &scenes::Body) -> RigidBodyBuilder {
    let body: RigidBodyBuilder = match keys.kind {
        Kind::Static => RigidBodyBuilder::fixed(),
        Kind::Kinematic => RigidBodyBuilder::kinematic_velocity_based(),
        Kind::Dynamic => RigidBodyBuilder::dynamic(),
    };
    geometry::spinning(body, keys.angular_velocity)
        .pose(geometry::pose(keys.position, keys.rotation))
        .linvel(keys.velocity.into())
}

/// Rapier averages two materials by default. These rules are those of Throng, Box2D and Box3D.
pub fn collider(keys: &scenes::Collider, reports_contacts: bool) -> ColliderBuilder {
    let mut collider: ColliderBuilder = ColliderBuilder::new(geometry::shape(&keys.shape))
        .position(geometry::pose(keys.offset, keys.rotation))
        .density(keys.density.unwrap_or(1.0))
        .friction(keys.friction)
        .friction_combine_rule(CoefficientCombineRule::GeometricMean)
        .restitution(keys.restitution)
        .restitution_combine_rule(CoefficientCombineRule::Max);
    if keys.trigger {
        collider = collider.sensor(true).active_collision_types(ActiveCollisionTypes::all());
    }
    if keys.trigger || reports_contacts {
        collider = collider.active_events(ActiveEvents::COLLISION_EVENTS);
    }
    collider
}

impl Engine for World {
    fn motion(&self, body: usize) -> Motion {
        let body: &RigidBody = &self.world.bodies[self.bodies[body]];
        let (rotation, spin) = geometry::rotation_and_spin(body);
        Motion { position: body.translation().into(), rotation, velocity: body.linvel().into(), spin }
    }

    fn set_velocity(&mut self, body: usize, velocity: [f32; N]) {
        self.world.bodies[self.bodies[body]].set_linvel(velocity.into(), false);
    }

    fn step(&mut self) -> [u64; 2] {
        let counts = Counts::default();
        self.world.step_with_events(&(), &counts);
        counts.enters_and_exits()
    }

    fn cast(&self, ray: &Ray) -> Option<f32> {
        let theirs = rapier::prelude::Ray::new(ray.origin.into(), ray.direction.into());
        let hit = self.world.cast_ray_and_get_normal(&theirs, Ray::LENGTH, true, QueryFilter::default());
        hit.map(|(_, hit)| hit.time_of_impact)
    }
}
