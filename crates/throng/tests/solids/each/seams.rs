//! A floor of flush tiles is as smooth as a floor of one piece.

use super::*;

/// A straight way over the tiles.
#[derive(Clone, Copy, Debug)]
struct Course {
    /// How far it goes in z for each metre of x.
    slope: f64,
    /// Where it starts in z. There is a seam at 0.5.
    side: f32,
    /// Of what takes it.
    yaw: f64,
}

const fn course(slope: f64, side: f32, yaw: f64) -> Course {
    Course { slope, side, yaw }
}

/// Down a row, and in 3D also along a seam, just beside one, through the corners and slowly across.
const COURSES: &[Course] = per_dimension::<&[Course]>(
    &[course(0.0, 0.0, 0.0)],
    &[
        course(0.0, 0.0, 0.0),
        course(0.0, 0.5, 0.0),
        course(0.0, 0.497, 0.4),
        course(1.0, 0.0, 0.0),
        course(1.0, 0.0, std::f64::consts::FRAC_PI_4),
        course(0.07, 0.2, 0.0),
    ],
);

type Tile = fn(f32) -> Collider;

const TILES: [Tile; 2] = [|x| unit_box().offset(xy(x, -0.5)), |x| sheet(x, x + 1.0)];

impl Course {
    fn tiled(self, tile: Tile, length: i16) -> World {
        let (mut world, half_width): (World, i16) = (falling(), per_dimension(0, 3));
        for (x, row) in (-2..length).flat_map(|x| (-half_width..=half_width).map(move |row| (x, row))) {
            let z: f32 = (self.slope * f64::from(x)).round() as f32 + f32::from(row);
            spawn(&mut world, Body::fixed().position(xyz(0.0, 0.0, z)), tile(x.into()).friction(0.0));
        }
        world
    }

    fn velocity(self, forward: f32, up: f32) -> [f32; N] {
        narrow((DVec3::new(1.0, 0.0, self.slope).normalize() * f64::from(forward)).with_y(up.into()))
    }

    fn start(self, x: f32, y: f32) -> Body {
        placed(xyz(x, y, self.side + x * self.slope as f32))
            .rotation(rotation(DQuat::from_rotation_y(self.yaw)))
    }

    /// How far a body's horizontal velocity is from `forward` along this.
    fn error(self, world: &World, body: BodyId, forward: f32) -> f64 {
        level(velocity(world, body)).distance(widen(self.velocity(forward, 0.0)))
    }
}

fn on_each_course(shapes: &[Collider]) -> impl Iterator<Item = (Course, &Collider)> {
    COURSES.iter().flat_map(move |&course| shapes.iter().map(move |shape| (course, shape)))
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
fn nothing_catches_on_the_seams_between_flush_tiles() {
    for (course, slider) in on_each_course(&sliders()) {
        for tile in TILES {
            let mut world: World = course.tiled(tile, 110);
            let body: Body = course.start(0.013, 0.5).velocity(course.velocity(5.0, 0.0));
            let body: BodyId = spawn(&mut world, body, slider.clone());
            for _ in 0..1200 {
                world.step(DT).unwrap();
                assert!(
                    (height(&world, body) - 0.5).abs() < 1e-3,
                    "{slider:?} on {course:?} at {:?}",
                    world.position(body)
                );
            }
            world.validate().unwrap();
            assert_near(speed(&world, body), 5.0, 0.001);
            assert!(
                course.error(&world, body, 5.0) <= 0.005,
                "{slider:?} on {course:?}: {:?}",
                world.velocity(body)
            );
        }
    }
}

#[test]
fn nor_on_landing_beside_one() {
    for (course, slider) in on_each_course(&sliders()) {
        for (tile, start) in TILES.into_iter().flat_map(|tile| (0..50_u8).map(move |start| (tile, start))) {
            let mut world: World = course.tiled(tile, per_dimension(110, 8));
            let body: Body = course.start(f32::from(start) / 50.0, 1.0).velocity(course.velocity(8.0, -4.0));
            let body: BodyId = spawn(&mut world, body.rotation_locked(true), slider.clone());
            run(&mut world, 20);
            assert!(
                course.error(&world, body, 8.0) < 0.02,
                "{slider:?} on {course:?} from {start}: {:?}",
                world.velocity(body)
            );
        }
    }
}

#[test]
fn nor_when_pressed_against_them() {
    for (course, slider) in on_each_course(&sliders()) {
        for substeps in [2, 4, 16] {
            let mut world: World = course.tiled(TILES[0], 110);
            world.set_substeps(substeps).unwrap();
            let body: BodyId =
                spawn(&mut world, course.start(0.013, 0.5).rotation_locked(true), slider.clone());
            for _ in 0..600 {
                world.set_velocity(body, course.velocity(5.0, -8.0)).unwrap();
                world.step(DT).unwrap();
                assert!(
                    course.error(&world, body, 5.0) < 0.02,
                    "{slider:?} on {course:?} at {substeps}: {:?}",
                    world.velocity(body)
                );
            }
            world.validate().unwrap();
        }
    }
}

#[test]
fn nor_when_bouncing_off_them_at_speed() {
    for (course, shape) in on_each_course(&[Collider::cuboid([0.15; N]), Collider::ball(0.15)]) {
        for start in 0..400_u16 {
            let mut world: World = course.tiled(TILES[0], per_dimension(110, 8));
            let body: Body =
                course.start(f32::from(start) / 400.0, 1.15).velocity(course.velocity(48.0, -64.0));
            let body: BodyId = spawn(&mut world, body.rotation_locked(true), elastic(shape.clone()));
            run(&mut world, 3);
            assert!(
                course.error(&world, body, 48.0) < 0.5,
                "{shape:?} on {course:?} from {start}: {:?}",
                world.velocity(body)
            );
        }
    }
}
