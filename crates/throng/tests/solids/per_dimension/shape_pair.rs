//! A static shape and a dynamic one, with checks of the engine against the slow reference. Each check returns
//! whether the shapes met, so that a test can confirm that it covered enough hits and misses.

use super::*;

pub struct ShapePair {
    world: World,
    body: BodyId,
    fixed: Hull,
    moving: Hull,
}

impl ShapePair {
    /// The first shape is static and at the origin. Neither shape has friction or can rotate.
    pub fn new([first, second]: [(Shape, Rotation); 2], position: [f32; N]) -> Self {
        let mut world = World::new();
        let bodies =
            [(Body::fixed(), first), (body_at_point(position), second)].map(|(body, (shape, rotation))| {
                spawn(
                    &mut world,
                    body.rotation(rotation).rotation_locked(true),
                    Collider::new(shape).friction(0.0),
                )
            });
        let [fixed, moving] = bodies.map(|body| Hull::of(&world, collider_of(&world, body)));
        Self { world, body: bodies[1], fixed, moving }
    }

    /// Checks that overlapping shapes collide, with a normal along the axis of least penetration.
    pub fn check_contact(self) -> bool {
        let Self { mut world, fixed, moving, .. } = self;
        world.step(0.0).unwrap();
        let separation = fixed.separation(&moving);
        let found = world.collision_enters().next();
        if !(-0.006..0.0052).contains(&separation) {
            assert_eq!(found.is_some(), separation < 0.0, "{separation} {fixed:?} {moving:?}");
        }
        let Some(Collision { normal, point, .. }) = found else { return false };
        assert_within(widen(normal).length(), 1.0, 1e-5);
        let along = fixed.separation_along(&moving, widen(normal));
        assert!(
            (along - separation).abs() <= 2e-4,
            "{along} along {normal:?}, not {separation}: {fixed:?} {moving:?}"
        );
        for hull in [&fixed, &moving] {
            assert!(
                hull.separation(&Hull::point(point)) < 0.006 + separation.abs(),
                "{separation} {point:?} {fixed:?} {moving:?}"
            );
        }
        true
    }

    /// Checks that the solver pushes the dynamic shape out by the depth of the overlap.
    pub fn check_push_out(self) -> bool {
        let Self { mut world, body, fixed, moving } = self;
        let separation = fixed.separation(&moving);
        let start = position(&world, body);
        if !(-0.3..-0.01).contains(&separation) {
            return false;
        }
        run(&mut world, 50);
        let moved = position(&world, body).distance(start);
        assert!((moved + separation).abs() <= 0.006, "moved {moved} for {separation}: {fixed:?} {moving:?}");
        assert!(speed(&world, body) < 1e-3, "{fixed:?} {moving:?}");
        true
    }

    /// Checks that the shapes collide exactly if moving by `translation` in one step brings them together.
    /// Returns `None` if the case is too close to decide.
    pub fn check_path(self, translation: [f32; N]) -> Option<bool> {
        let Self { mut world, body, fixed, moving } = self;
        let (least, fraction) = fixed.sweep(&moving, widen(translation));
        if fixed.separation(&moving) < 0.03 || (-0.02..0.006).contains(&least) {
            return None;
        }
        world.set_bullet(body, true).unwrap();
        world.set_velocity(body, translation.map(|part| part / DT)).unwrap();
        assert_eq!(
            step(&mut world)[0],
            usize::from(fraction.is_some()),
            "{least} {translation:?} {fixed:?} {moving:?}"
        );
        match world.collision_enters().next() {
            Some(Collision { point, .. }) => {
                let off = fixed.separation(&Hull::point(point));
                assert!(off.abs() <= 0.01, "{point:?} is {off} off: {translation:?} {fixed:?} {moving:?}");
                let separation = fixed.separation(&Hull::of(&world, collider_of(&world, body)));
                assert!(separation > -0.006, "{separation} {translation:?} {fixed:?} {moving:?}");
            }
            None => assert_eq!(world.velocity(body).unwrap(), translation.map(|part| part / DT)),
        }
        Some(fraction.is_some())
    }

    /// Checks that, as a trigger, the dynamic shape reports an overlap exactly if there is one, and never
    /// collides.
    pub fn check_trigger(self) -> bool {
        let Self { mut world, body, fixed, moving } = self;
        world.set_trigger(collider_of(&world, body), true).unwrap();
        assert_eq!(step(&mut world), [0; 3]);
        let separation = fixed.separation(&moving);
        if separation.abs() > 1e-5 {
            assert_eq!(
                world.trigger_enters().len(),
                usize::from(separation < 0.0),
                "{separation} {fixed:?} {moving:?}"
            );
        }
        separation < 0.0
    }

    /// Checks an overlap query with the dynamic shape, and a cast of it by `translation`. Returns `None` if
    /// the shapes only graze.
    pub fn check_queries(self, translation: [f32; N]) -> Option<bool> {
        let Self { world, body, fixed, moving } = self;
        let separation = fixed.separation(&moving);
        let (least, fraction) = fixed.sweep(&moving, widen(translation));
        if separation.abs() < 1e-5 || least.abs() < 1e-4 {
            return None;
        }
        let collider = collider_of(&world, body);
        let filter = QueryFilter::new().excluding(body);
        let shape = world.shape(collider).unwrap();
        let (start, turn) = world.collider_pose(collider).unwrap();
        let mut found = Vec::new();
        world.overlap_shape(shape, start, turn, filter, &mut found).unwrap();
        assert_eq!(found.len(), usize::from(separation < 0.0), "{separation} {fixed:?} {moving:?}");
        let length = widen(translation).length();
        let hit = world.cast_shape(shape, start, turn, translation, length as f32, filter).unwrap();
        assert_eq!(hit.is_some(), fraction.is_some(), "{least} {translation:?} {fixed:?} {moving:?}");
        if let Some((hit, fraction)) = hit.zip(fraction) {
            assert_within(hit.distance, fraction * length, 1e-3);
            fixed.check_hit(&hit, &moving, translation);
        }
        Some(fraction.is_some())
    }
}
