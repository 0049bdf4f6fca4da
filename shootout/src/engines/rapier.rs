//! Rapier. Sensors report their events, and so do solids in the scenes that use those.

use rapier2d::prelude as flat;

use super::{Engine, Flat};
use crate::job::{Motion, Ray};

macro_rules! rapier {
    ($module:ident, $rapier:ident, $n:literal, |$body:ident| $turn:expr, $($shape:pat => $builder:expr,)*) => {
        pub mod $module {
            use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

            use throng_scenes::{Kind, Script, $module::{Body, Scene, Shape}};
            use $rapier::prelude::*;

            use crate::engines::Engine;

            pub struct World {
                pub(super) world: PhysicsWorld,
                pub(super) bodies: Vec<RigidBodyHandle>,
            }

            /// Counting is cheaper than the channel that Rapier offers.
            #[derive(Default)]
            struct Counts([AtomicU64; 2]);

            impl EventHandler for Counts {
                fn handle_collision_event(&self, _: &RigidBodySet, _: &ColliderSet, event: CollisionEvent, _: Option<&ContactPair>) {
                    let count: &AtomicU64 = &self.0[usize::from(event.stopped())];
                    if cfg!(feature = "threaded") { count.fetch_add(1, Relaxed); } else { count.store(count.load(Relaxed) + 1, Relaxed) }
                }

                fn handle_contact_force_event(&self, _: f32, _: &RigidBodySet, _: &ColliderSet, _: &ContactPair, _: f32) {}

                fn handle_soft_body_tear_event(&self, _: &SoftBodySet, _: &SoftBodyTearEvent) {}
            }

            impl World {
                pub fn new(scene: &Scene) -> Self {
                    let mut world = PhysicsWorld::new();
                    world.gravity = scene.gravity.into();
                    world.integration_parameters.dt = scene.time_step;
                    world.integration_parameters.num_solver_iterations = scene.substeps as usize;
                    let insert = |$body: &Body| -> RigidBodyHandle {
                        let builder: RigidBodyBuilder = match $body.kind {
                            Kind::Static => RigidBodyBuilder::fixed(),
                            Kind::Kinematic => RigidBodyBuilder::kinematic_velocity_based(),
                            Kind::Dynamic => RigidBodyBuilder::dynamic(),
                        };
                        let (rotation, spin) = $turn;
                        let builder = builder.translation($body.position.into()).rotation(rotation).linvel($body.velocity.into()).angvel(spin);
                        let handle: RigidBodyHandle = world.bodies.insert(builder.can_sleep(scene.sleep));
                        for keys in &$body.colliders {
                            let mut collider: ColliderBuilder = match keys.shape { $($shape => $builder,)* };
                            collider = collider.translation(keys.offset.into()).friction(keys.friction).restitution(keys.restitution);
                            if keys.trigger {
                                collider = collider.sensor(true).active_collision_types(ActiveCollisionTypes::all());
                            }
                            if keys.trigger || scene.script == Script::Recolour {
                                collider = collider.active_events(ActiveEvents::COLLISION_EVENTS);
                            }
                            world.colliders.insert_with_parent(collider, handle, &mut world.bodies);
                        }
                        handle
                    };
                    Self { bodies: scene.bodies.iter().map(insert).collect(), world }
                }
            }

            impl Engine<$n> for World {
                fn motion(&self, body: usize) -> ([f32; $n], [f32; $n]) {
                    let body: &RigidBody = &self.world.bodies[self.bodies[body]];
                    (body.translation().into(), body.linvel().into())
                }

                fn set_velocity(&mut self, body: usize, velocity: [f32; $n]) {
                    self.world.bodies[self.bodies[body]].set_linvel(velocity.into(), false);
                }

                fn step(&mut self) -> [u64; 2] {
                    let counts = Counts::default();
                    self.world.step_with_events(&(), &counts);
                    counts.0.map(AtomicU64::into_inner)
                }
            }
        }
    };
}

rapier!(d2, rapier2d, 2, |body| (body.rotation, body.angular_velocity),
    Shape::Ball { radius } => ColliderBuilder::ball(radius),
    Shape::Cuboid { half_extents: [x, y] } => ColliderBuilder::cuboid(x, y),
    Shape::Polygon { ref vertices } => {
        ColliderBuilder::convex_polyline(vertices.iter().map(|&vertex| vertex.into()).collect()).expect("it is convex")
    },
    ref other => panic!("no built-in scene has a {other:?}"),
);

rapier!(d3, rapier3d, 3, |body| (Rotation::from_array(body.rotation).to_scaled_axis(), body.angular_velocity.into()),
    Shape::Ball { radius } => ColliderBuilder::ball(radius),
    Shape::Cuboid { half_extents: [x, y, z] } => ColliderBuilder::cuboid(x, y, z),
);

impl d2::World {
    #[cfg(feature = "threaded")]
    pub fn on(mut self, threads: usize) -> Self {
        self.world.configure_thread_pool(threads).expect("the threads start");
        self
    }

    #[cfg(not(feature = "threaded"))]
    pub fn on(self, threads: usize) -> Self {
        assert_eq!(threads, 1, "this build of Rapier has no threads");
        self
    }
}

impl Flat for d2::World {
    fn full_motion(&self, body: usize) -> Motion {
        let ((position, velocity), body) = (self.motion(body), &self.world.bodies[self.bodies[body]]);
        Motion { position, angle: body.rotation().angle(), velocity, spin: body.angvel() }
    }

    fn cast(&self, ray: &Ray) -> Option<f32> {
        let ray = flat::Ray::new(ray.origin.into(), ray.direction.into());
        let hit = self.world.cast_ray_and_get_normal(&ray, Ray::LENGTH, true, flat::QueryFilter::default());
        hit.map(|(_, hit)| hit.time_of_impact)
    }
}
