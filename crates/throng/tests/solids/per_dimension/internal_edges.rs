//! A floor of flush tiles is as smooth as a floor of one piece: its internal edges cause no ghost collisions.

use super::*;

/// A straight route over the tiles.
#[derive(Clone, Copy, Debug)]
struct Route {
    /// The distance travelled in z for each metre in x.
    slope: f64,
    /// The starting z coordinate. Two rows of tiles meet at 0.5.
    start_z: f32,
    /// The body's rotation about the vertical axis.
    yaw: f64,
}

const fn route(slope: f64, start_z: f32, yaw: f64) -> Route {
    Route { slope, start_z, yaw }
}

/// One route runs along a row. In 3D, others run along a joint between rows, just beside one, through the
/// corners, and across the rows at a shallow angle.
const ROUTES: &[Route] = by_dimension::<&[Route]>(
    &[route(0.0, 0.0, 0.0)],
    &[
        route(0.0, 0.0, 0.0),
        route(0.0, 0.5, 0.0),
        route(0.0, 0.497, 0.4),
        route(1.0, 0.0, 0.0),
        route(1.0, 0.0, std::f64::consts::FRAC_PI_4),
        route(0.07, 0.2, 0.0),
    ],
);

type Tile = fn(f32) -> Collider;

const TILES: [Tile; 2] = [|x| unit_box().offset(xy(x, -0.5)), |x| thin_floor(x, x + 1.0)];

impl Route {
    fn tiled(self, tile: Tile, length: i16) -> World {
        let mut world = world_with_gravity();
        let half_width: i16 = by_dimension(0, 3);
        for (x, row) in (-2..length).flat_map(|x| (-half_width..=half_width).map(move |row| (x, row))) {
            let z = (self.slope * f64::from(x)).round() as f32 + f32::from(row);
            spawn(&mut world, Body::fixed().position(xyz(0.0, 0.0, z)), tile(x.into()).friction(0.0));
        }
        world
    }

    fn velocity(self, forward: f32, up: f32) -> [f32; N] {
        narrow((DVec3::new(1.0, 0.0, self.slope).normalize() * f64::from(forward)).with_y(up.into()))
    }

    fn start(self, x: f32, y: f32) -> Body {
        body_at_point(xyz(x, y, self.start_z + x * self.slope as f32))
            .rotation(rotation(DQuat::from_rotation_y(self.yaw)))
    }

    /// How far a body's horizontal velocity is from a speed of `forward` along this route.
    fn error(self, world: &World, body: BodyId, forward: f32) -> f64 {
        horizontal(velocity(world, body)).distance(widen(self.velocity(forward, 0.0)))
    }
}

fn on_each_route(shapes: &[Collider]) -> impl Iterator<Item = (Route, &Collider)> {
    ROUTES.iter().flat_map(move |&route| shapes.iter().map(move |shape| (route, shape)))
}

fn sliders() -> [Collider; 4] {
    [
        unit_box(),
        Collider::ball(0.5),
        Collider::capsule(xy(-0.3, 0.0), xy(0.3, 0.0), 0.5),
        Collider::cuboid(xyz(0.7, 0.5, 0.3)),
    ]
}

#[test]
fn a_sliding_body_does_not_catch_on_internal_edges() {
    for (route, slider) in on_each_route(&sliders()) {
        for tile in TILES {
            let mut world = route.tiled(tile, 110);
            let body = route.start(0.013, 0.5).velocity(route.velocity(5.0, 0.0));
            let body = spawn(&mut world, body, slider.clone());
            for _ in 0..1200 {
                world.step(DT).unwrap();
                assert!(
                    (height(&world, body) - 0.5).abs() < 1e-3,
                    "{slider:?} on {route:?} at {:?}",
                    world.position(body)
                );
            }
            world.validate().unwrap();
            assert_near(speed(&world, body), 5.0, 0.001);
            assert!(
                route.error(&world, body, 5.0) <= 0.005,
                "{slider:?} on {route:?}: {:?}",
                world.velocity(body)
            );
        }
    }
}

#[test]
fn a_landing_body_does_not_catch_on_internal_edges() {
    for (route, slider) in on_each_route(&sliders()) {
        for (tile, start) in TILES.into_iter().flat_map(|tile| (0..50_u8).map(move |start| (tile, start))) {
            let mut world = route.tiled(tile, by_dimension(110, 8));
            let body = route.start(f32::from(start) / 50.0, 1.0).velocity(route.velocity(8.0, -4.0));
            let body = spawn(&mut world, body.rotation_locked(true), slider.clone());
            run(&mut world, 20);
            assert!(
                route.error(&world, body, 8.0) < 0.02,
                "{slider:?} on {route:?} from {start}: {:?}",
                world.velocity(body)
            );
        }
    }
}

#[test]
fn a_body_pressed_to_the_floor_does_not_catch_on_internal_edges() {
    for (route, slider) in on_each_route(&sliders()) {
        for substeps in [2, 4, 16] {
            let mut world = route.tiled(TILES[0], 110);
            world.set_substeps(substeps).unwrap();
            let body = spawn(&mut world, route.start(0.013, 0.5).rotation_locked(true), slider.clone());
            for _ in 0..600 {
                world.set_velocity(body, route.velocity(5.0, -8.0)).unwrap();
                world.step(DT).unwrap();
                assert!(
                    route.error(&world, body, 5.0) < 0.02,
                    "{slider:?} on {route:?} at {substeps}: {:?}",
                    world.velocity(body)
                );
            }
            world.validate().unwrap();
        }
    }
}

#[test]
fn a_fast_bouncing_body_does_not_catch_on_internal_edges() {
    for (route, shape) in on_each_route(&[Collider::cuboid([0.15; N]), Collider::ball(0.15)]) {
        for start in 0..400_u16 {
            let mut world = route.tiled(TILES[0], by_dimension(110, 8));
            let body = route.start(f32::from(start) / 400.0, 1.15).velocity(route.velocity(48.0, -64.0));
            let body = spawn(&mut world, body.rotation_locked(true), elastic(shape.clone()));
            run(&mut world, 3);
            assert!(
                route.error(&world, body, 48.0) < 0.5,
                "{shape:?} on {route:?} from {start}: {:?}",
                world.velocity(body)
            );
        }
    }
}
