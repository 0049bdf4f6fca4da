//! A static shape and a dynamic one, and what the slow reference says must become of them. Each check returns
//! whether they met, so that a test can tell that it has tried enough of both.

use super::*;

pub struct Pairing {
    world: World,
    body: BodyId,
    fixed: Solid,
    moving: Solid,
}

impl Pairing {
    /// The first shape is at the origin. Neither has friction, or can turn.
    pub fn new([first, second]: [(Shape, Rotation); 2], position: [f32; N]) -> Self {
        let mut world = World::new();
        let bodies: [BodyId; 2] =
            [(Body::fixed(), first), (placed(position), second)].map(|(body, (shape, rotation))| {
                spawn(
                    &mut world,
                    body.rotation(rotation).rotation_locked(true),
                    Collider::new(shape).friction(0.0),
                )
            });
        let [fixed, moving]: [Solid; 2] = bodies.map(|body| Solid::of(&world, collider_of(&world, body)));
        Self { world, body: bodies[1], fixed, moving }
    }

    /// They touch if they overlap, along the shortest way out.
    pub fn check_contact(self) -> bool {
        let Self { mut world, fixed, moving, .. } = self;
        world.step(0.0).unwrap();
        let (gap, found): (f64, Option<Collision>) = (fixed.gap(&moving), world.collision_enters().next());
        if !(-0.006..0.0052).contains(&gap) {
            assert_eq!(found.is_some(), gap < 0.0, "{gap} {fixed:?} {moving:?}");
        }
        let Some(Collision { normal, point, .. }) = found else { return false };
        assert_within(widen(normal).length(), 1.0, 1e-5);
        let along: f64 = fixed.gap_along(&moving, widen(normal));
        assert!((along - gap).abs() <= 2e-4, "{along} along {normal:?}, not {gap}: {fixed:?} {moving:?}");
        for solid in [&fixed, &moving] {
            assert!(
                solid.gap(&Solid::point(point)) < 0.006 + gap.abs(),
                "{gap} {point:?} {fixed:?} {moving:?}"
            );
        }
        true
    }

    /// An overlap is undone by its depth.
    pub fn check_parting(self) -> bool {
        let Self { mut world, body, fixed, moving } = self;
        let (gap, start): (f64, DVec3) = (fixed.gap(&moving), position(&world, body));
        if !(-0.3..-0.01).contains(&gap) {
            return false;
        }
        run(&mut world, 50);
        let moved: f64 = position(&world, body).distance(start);
        assert!((moved + gap).abs() <= 0.006, "moved {moved} for {gap}: {fixed:?} {moving:?}");
        assert!(speed(&world, body) < 1e-3, "{fixed:?} {moving:?}");
        true
    }

    /// They collide exactly if a step of `way` meets the static one. `None` if that is too near to call.
    pub fn check_path(self, way: [f32; N]) -> Option<bool> {
        let Self { mut world, body, fixed, moving } = self;
        let (least, share): (f64, Option<f64>) = fixed.meet(&moving, widen(way));
        if fixed.gap(&moving) < 0.03 || (-0.02..0.006).contains(&least) {
            return None;
        }
        world.set_bullet(body, true).unwrap();
        world.set_velocity(body, way.map(|part| part / DT)).unwrap();
        assert_eq!(step(&mut world)[0], usize::from(share.is_some()), "{least} {way:?} {fixed:?} {moving:?}");
        match world.collision_enters().next() {
            Some(Collision { point, .. }) => {
                let off: f64 = fixed.gap(&Solid::point(point));
                assert!(off.abs() <= 0.01, "{point:?} is {off} off: {way:?} {fixed:?} {moving:?}");
                let gap: f64 = fixed.gap(&Solid::of(&world, collider_of(&world, body)));
                assert!(gap > -0.006, "{gap} {way:?} {fixed:?} {moving:?}");
            }
            None => assert_eq!(world.velocity(body).unwrap(), way.map(|part| part / DT)),
        }
        Some(share.is_some())
    }

    /// As a trigger, the dynamic one enters if they overlap, and does not collide.
    pub fn check_trigger(self) -> bool {
        let Self { mut world, body, fixed, moving } = self;
        world.set_trigger(collider_of(&world, body), true).unwrap();
        assert_eq!(step(&mut world), [0; 3]);
        let gap: f64 = fixed.gap(&moving);
        if gap.abs() > 1e-5 {
            assert_eq!(world.trigger_enters().len(), usize::from(gap < 0.0), "{gap} {fixed:?} {moving:?}");
        }
        gap < 0.0
    }

    /// A cast of the dynamic one's shape by `way`, and an overlap query with it. `None` if it grazes.
    pub fn check_queries(self, way: [f32; N]) -> Option<bool> {
        let Self { world, body, fixed, moving } = self;
        let (gap, (least, share)): (f64, (f64, Option<f64>)) =
            (fixed.gap(&moving), fixed.meet(&moving, widen(way)));
        if gap.abs() < 1e-5 || least.abs() < 1e-4 {
            return None;
        }
        let (collider, filter): (ColliderId, QueryFilter) =
            (collider_of(&world, body), QueryFilter::new().excluding(body));
        let (shape, (start, turn)): (&Shape, ([f32; N], Rotation)) =
            (world.shape(collider).unwrap(), world.collider_pose(collider).unwrap());
        let mut found: Vec<throng::Participant> = Vec::new();
        world.overlap_shape(shape, start, turn, filter, &mut found).unwrap();
        assert_eq!(found.len(), usize::from(gap < 0.0), "{gap} {fixed:?} {moving:?}");
        let length: f64 = widen(way).length();
        let hit: Option<Hit> = world.cast_shape(shape, start, turn, way, length as f32, filter).unwrap();
        assert_eq!(hit.is_some(), share.is_some(), "{least} {way:?} {fixed:?} {moving:?}");
        if let Some((hit, share)) = hit.zip(share) {
            assert_within(hit.distance, share * length, 1e-3);
            fixed.check_hit(&hit, &moving, way);
        }
        Some(share.is_some())
    }
}
