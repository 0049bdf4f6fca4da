//! Rapier, with sensors that report collision events.

macro_rules! rapier {
    ($module:ident, $rapier:ident, $n:literal, |$body:ident| $turn:expr, $($shape:pat => $builder:expr,)*) => {
        pub mod $module {
            use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

            use throng_scenes::{Kind, $module::{Body, Scene, Shape}};
            use $rapier::prelude::*;

            use crate::engines::Engine;

            pub struct World {
                world: PhysicsWorld,
                bodies: Vec<RigidBodyHandle>,
            }

            /// Counting is cheaper than the channel that Rapier offers.
            #[derive(Default)]
            struct Counts([AtomicU64; 2]);

            impl EventHandler for Counts {
                fn handle_collision_event(&self, _: &RigidBodySet, _: &ColliderSet, event: CollisionEvent, _: Option<&ContactPair>) {
                    let count: &AtomicU64 = &self.0[usize::from(event.stopped())];
                    count.store(count.load(Relaxed) + 1, Relaxed);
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
                        let collider: ColliderBuilder = match $body.colliders[0].shape { $($shape => $builder,)* };
                        let sensor = collider.sensor(true).active_events(ActiveEvents::COLLISION_EVENTS);
                        world.insert(builder.can_sleep(scene.sleep), sensor.active_collision_types(ActiveCollisionTypes::all())).0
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
);

rapier!(d3, rapier3d, 3, |body| (Rotation::from_array(body.rotation).to_scaled_axis(), body.angular_velocity.into()),
    Shape::Ball { radius } => ColliderBuilder::ball(radius),
    Shape::Cuboid { half_extents: [x, y, z] } => ColliderBuilder::cuboid(x, y, z),
);
