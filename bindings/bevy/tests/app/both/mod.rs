//! The tests that are the same in 2D and 3D, and the headless game that they run in.

mod carrying;
mod changes;
mod characters;
mod errors;
mod events;
mod hierarchy;
mod joints;
mod meshes;
mod rollback;
mod scenes;
mod timing;
mod walk;

use std::time::Duration;

use bevy::{
    ecs::{component::Mutable, system::SystemState},
    time::TimeUpdateStrategy,
};
use bevy_throng::throng::{BodyId, ColliderId};

use super::*;

const DT: f32 = 1.0 / 60.0;

fn v(x: f32, y: f32) -> Vector {
    flat(Vec3::new(x, y, 0.0))
}

fn at(x: f32, y: f32) -> Transform {
    Transform::from_xyz(x, y, 0.0)
}

/// An app whose frames take as long as they are told to.
pub struct Game(pub App);

impl Game {
    /// Without interpolation, so that a `Transform` has the pose of the last step.
    pub fn new() -> Self {
        Self::of(PhysicsPlugins::default().with_interpolation(false))
    }

    pub fn of(plugins: PhysicsPlugins) -> Self {
        Self::with(|app| {
            app.add_plugins(plugins);
        })
    }

    pub fn with(build: impl FnOnce(&mut App)) -> Self {
        crate::logged::start();
        let mut app = App::new();
        app.add_plugins((MinimalPlugins, TransformPlugin)).insert_resource(Time::<Fixed>::from_hz(60.0));
        app.world_mut().resource_mut::<Time<Virtual>>().set_max_delta(Duration::MAX);
        build(&mut app);
        app.finish();
        app.cleanup();
        let mut game = Self(app);
        // The first frame takes no time.
        game.steps(0);
        game
    }

    /// Runs one frame, which takes this many steps.
    pub fn steps(&mut self, count: u32) {
        self.frame(count.into());
    }

    /// Runs one frame, which is as long as this many steps.
    pub fn frame(&mut self, steps: f64) {
        let step = self.0.world().resource::<Time<Fixed>>().timestep();
        self.0.insert_resource(TimeUpdateStrategy::ManualDuration(step.mul_f64(steps))).update();
    }

    pub fn world(&mut self) -> &mut World {
        self.0.world_mut()
    }

    pub fn spawn(&mut self, bundle: impl Bundle) -> Entity {
        self.world().spawn(bundle).id()
    }

    /// Its top is at a height of zero.
    pub fn floor(&mut self) -> Entity {
        self.spawn((RigidBody::Static, block(200.0, 1.0), at(0.0, -0.5)))
    }

    pub fn entity(&mut self, entity: Entity) -> EntityWorldMut<'_> {
        self.world().entity_mut(entity)
    }

    pub fn get<T: Component + Clone>(&self, entity: Entity) -> T {
        self.0.world().get::<T>(entity).unwrap().clone()
    }

    pub fn edit<T: Component<Mutability = Mutable>>(&mut self, entity: Entity) -> Mut<'_, T> {
        self.world().get_mut(entity).unwrap()
    }

    pub fn global(&self, entity: Entity) -> GlobalTransform {
        self.get(entity)
    }

    pub fn position(&self, entity: Entity) -> Vector {
        flat(self.global(entity).translation())
    }

    pub fn physics(&self) -> &PhysicsWorld {
        self.0.world().resource()
    }

    pub fn physics_mut(&mut self) -> Mut<'_, PhysicsWorld> {
        self.world().resource_mut()
    }

    pub fn time(&mut self) -> Mut<'_, Time<Physics>> {
        self.world().resource_mut()
    }

    pub fn body(&self, entity: Entity) -> BodyId {
        self.get::<BodyHandle>(entity).id()
    }

    pub fn collider(&self, entity: Entity) -> ColliderId {
        self.get::<ColliderHandle>(entity).id()
    }

    pub fn query<T>(&mut self, ask: impl FnOnce(SpatialQuery) -> T) -> T {
        ask(SystemState::<SpatialQuery>::new(self.world()).get(self.0.world()).unwrap())
    }

    /// The colliders that contain a point.
    pub fn at(&mut self, point: Vec3) -> Vec<Entity> {
        self.query(|query| {
            query.point_intersections(flat(point), &SpatialQueryFilter::DEFAULT.with_sensors())
        })
    }
}
