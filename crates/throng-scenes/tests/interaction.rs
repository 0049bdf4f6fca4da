//! Interaction with running scenes: grabbing, tossing, adding and removing.

use glam::Vec3;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;
use throng_scenes::{
    AnyScene, Appearance, BUILT_IN, BuiltIn, CarControls, Ray, Settings, Simulation, SpawnKind,
};

fn start(name: &str, count: usize) -> Box<dyn Simulation> {
    BuiltIn::named(name).unwrap().make(count, 1).start(&Settings::default()).unwrap()
}

fn run(simulation: &mut dyn Simulation, steps: usize) {
    (0..steps).try_for_each(|_| simulation.steer().and_then(|()| simulation.step())).unwrap();
    simulation.validate().unwrap();
}

/// A ray along -z through `point`, from far in front of the scene.
fn ray(point: Vec3) -> Ray {
    Ray { origin: point + 50.0 * Vec3::Z, direction: Vec3::NEG_Z, tolerance: 0.0 }
}

fn bodies(simulation: &dyn Simulation) -> Vec<Vec3> {
    let mut positions = Vec::new();
    simulation
        .for_each_body(&mut |at, _| positions.push(Vec3::new(at[0], at[1], *at.get(2).unwrap_or(&0.0))));
    positions
}

fn particles(simulation: &dyn Simulation) -> Vec<Vec3> {
    let mut positions = Vec::new();
    simulation.for_each_particle_view(&mut |particle| positions.push(particle.position));
    positions
}

#[test]
fn a_body_is_dragged_through_the_front_wall_of_its_pen_and_falls_when_let_go() {
    for name in ["heap", "heap-3d"] {
        let simulation = &mut *start(name, 1);
        run(simulation, 120);
        let rest = bodies(simulation)[0];
        assert!(!simulation.grab(ray(rest + Vec3::Y * 0.6)).unwrap(), "{name}");
        assert!(simulation.grab(ray(rest)).unwrap(), "{name}");
        simulation.pull(ray(rest + Vec3::Y)).unwrap();
        run(simulation, 60);
        let held = simulation.held_point().unwrap();
        assert!(held.truncate().distance((rest + Vec3::Y).truncate()) < 0.002, "{name}: {held}");
        assert!(bodies(simulation)[0].distance(held) < 0.26, "{name}");
        simulation.release().unwrap();
        run(simulation, 120);
        assert!((bodies(simulation)[0].y - rest.y).abs() < 0.02, "{name}");
    }
}

#[test]
fn the_hand_lifts_a_whole_ragdoll_by_its_forearm() {
    for name in ["ragdolls", "ragdolls-3d"] {
        let simulation = &mut *start(name, 11);
        let forearm = bodies(simulation)[10];
        assert!(simulation.grab(ray(forearm)).unwrap(), "{name}");
        simulation.pull(ray(forearm.with_y(5.0))).unwrap();
        run(simulation, 360);
        let (held, bones) = (simulation.held_point().unwrap(), &bodies(simulation)[..11]);
        assert!((held.y - 5.0).abs() < 0.02, "{name}: {held}");
        assert!(bones.iter().all(|at| (2.5..5.2).contains(&at.y)), "{name}: {bones:?}");
    }
}

#[test]
fn a_body_that_is_let_go_on_the_move_flies_on() {
    for name in ["ragdolls", "ragdolls-3d"] {
        let simulation = &mut *start(name, 1);
        let from = bodies(simulation)[0];
        assert!(simulation.grab(ray(from)).unwrap(), "{name}");
        for step in 1..=30_u8 {
            simulation.pull(ray(from + Vec3::X * 0.1 * f32::from(step))).unwrap();
            run(simulation, 1);
        }
        simulation.release().unwrap();
        let before = bodies(simulation)[0].x;
        run(simulation, 10);
        assert!((bodies(simulation)[0].x - before - 1.0).abs() < 0.2, "{name}: {:?}", bodies(simulation));
    }
}

#[test]
fn the_joint_of_the_hand_is_not_counted_drawn_or_saved_and_goes_with_its_body() {
    for name in ["wrecking-ball", "wrecking-ball-3d"] {
        let simulation = &mut *start(name, 0);
        let observe = |simulation: &dyn Simulation| {
            let mut lines = 0;
            simulation.for_each_joint_line(&mut |_| lines += 1);
            (simulation.joint_count(), lines, simulation.to_json().unwrap())
        };
        let before = observe(simulation);
        let ball = bodies(simulation)[20];
        assert!(simulation.grab(ray(ball)).unwrap(), "{name}");
        assert_eq!(observe(simulation), before);
        run(simulation, 1);
        assert_eq!(simulation.stats().joints, 22);

        simulation.remove(ray(ball)).unwrap();
        simulation.pull(ray(Vec3::ZERO)).unwrap();
        run(simulation, 1);
        assert_eq!((observe(simulation).0, simulation.held_point()), (20, None));
        simulation.release().unwrap();
    }
}

#[test]
fn the_car_obeys_its_controls_once_they_are_touched() {
    for name in ["car", "car-3d"] {
        let simulation = &mut *start(name, 0);
        let mut drive = |throttle: f32, steering: f32, steps: usize| {
            let before = simulation.car_position().unwrap();
            simulation.drive(CarControls { throttle, steering });
            run(simulation, steps);
            simulation.car_position().unwrap() - before
        };
        assert!(drive(0.0, 0.0, 30).x > 0.3, "{name}");
        assert!(drive(-0.2, 0.0, 120).x < -1.0, "{name}");
        drive(0.0, 0.0, 240);
        assert!(drive(0.0, 0.0, 60).length() < 0.01, "{name}");
        // The car faces +x, so its left is -z.
        let turn = drive(0.3, 1.0, 90);
        assert!(turn.x > 2.0 && (turn.z < -1.0) == (name == "car-3d"), "{name}: {turn}");
    }
}

#[test]
fn full_lock_at_full_throttle_does_not_roll_the_car_over() {
    let simulation = &mut *start("car-3d", 0);
    simulation.drive(CarControls { throttle: 1.0, steering: 1.0 });
    for _ in 0..130 {
        run(simulation, 1);
        assert!(bodies(simulation)[1..5].iter().all(|wheel| wheel.y < 0.8), "{:?}", bodies(simulation));
    }
}

#[test]
fn a_car_may_lose_a_wheel_or_its_chassis() {
    for name in ["car", "car-3d"] {
        let simulation = &mut *start(name, 0);
        // The rays start inside the fence.
        let ray = |point: Vec3| Ray { origin: point + 5.0 * Vec3::Z, ..ray(point) };
        simulation.remove(ray(bodies(simulation)[1] - 0.2 * Vec3::Y)).unwrap();
        assert_eq!(simulation.joint_count(), 2 * simulation.dimensions() - 3);
        run(simulation, 5);
        simulation.remove(ray(simulation.car_position().unwrap())).unwrap();
        run(simulation, 5);
        assert_eq!((simulation.car_position(), simulation.joint_count()), (None, 0), "{name}");
    }
}

#[test]
fn a_ray_removes_the_nearest_body_that_no_floor_hides() {
    let text = r#"{"version": 1, "dimensions": 3, "bodies": [
        {"kind": "dynamic", "position": [0, 1, -2], "colliders": [{"shape": {"ball": {"radius": 0.5}}}]},
        {"kind": "dynamic", "position": [0, 1, 2], "colliders": [{"shape": {"ball": {"radius": 0.5}}}]},
        {"kind": "dynamic", "position": [3, -1, 0], "colliders": [{"shape": {"ball": {"radius": 0.2}}}]},
        {"kind": "static", "position": [0, -0.5, 0],
         "colliders": [{"shape": {"cuboid": {"half_extents": [9, 0.1, 9]}}}]}]}"#;
    let simulation = &mut *AnyScene::from_json(text).unwrap().start(&Settings::default()).unwrap();
    simulation
        .remove(Ray { origin: Vec3::new(3.0, 9.0, 0.0), direction: Vec3::NEG_Y, tolerance: 0.0 })
        .unwrap();
    assert_eq!(simulation.body_count(), 4);
    simulation.remove(ray(Vec3::Y)).unwrap();
    assert_eq!(bodies(simulation).iter().map(|at| at.z).collect::<Vec<f32>>(), [-2.0, 0.0, 0.0]);
}

#[test]
fn a_ray_can_grab_a_kinematic_cube() {
    let text = r#"{"version": 1, "dimensions": 3, "bodies": [
        {"kind": "kinematic", "colliders": [{"shape": {"cuboid": {"half_extents": [1, 1, 1]}}}]}]}"#;
    let mut simulation = AnyScene::from_json(text).unwrap().start(&Settings::default()).unwrap();
    assert!(simulation.grab(ray(Vec3::ZERO)).unwrap());
}

#[test]
fn the_widest_stream_stays_in_its_pit_and_fills_it() {
    for name in ["ball-pit", "ball-pit-3d", "fountain", "fountain-3d"] {
        let simulation = &mut *start(name, 3000);
        let pit = simulation.bounds().unwrap();
        let full: usize = if name.starts_with("ball") { 8000 } else { 3000 };
        let missing = full - simulation.particle_count();
        let emitter = simulation.emitter().unwrap();
        (emitter.is_on, emitter.per_step) = (true, emitter.max_per_step);
        let steps = missing / emitter.per_step + 10;
        run(simulation, steps);
        assert_eq!(simulation.bounds().unwrap(), pit, "{name}");
        assert_eq!(simulation.particle_count(), full, "{name}");
    }
}

#[test]
fn an_added_planet_keeps_its_orbit() {
    for radius in [2.0, 12.0] {
        let simulation = &mut *start("planets", 10);
        simulation.add(SpawnKind::Planet, ray(Vec3::X * radius)).unwrap();
        run(simulation, 20);
        assert!(bodies(simulation)[11].y > 1.0);
        for _ in 0..20 {
            run(simulation, 50);
            assert!((bodies(simulation)[11].length() / radius - 1.0).abs() < 0.02);
        }
    }
}

#[test]
fn a_pit_is_pulled_tossed_poured_into_and_dug_out() {
    for name in ["ball-pit", "ball-pit-3d"] {
        let simulation = &mut *start(name, 2000);
        let height =
            |simulation: &dyn Simulation| particles(simulation).iter().map(|at| at.y).sum::<f32>() / 2000.0;
        run(simulation, 240);
        let rest = height(simulation);
        let view = simulation.view_bounds();
        simulation.pull(ray(view.center().with_y(view.min.y + 0.5 * view.size().y))).unwrap();
        run(simulation, 60);
        assert!(height(simulation) > rest + 0.05, "{name}");
        simulation.release().unwrap();
        run(simulation, 300);
        assert!(height(simulation) < rest + 0.01, "{name}");
        simulation.toss().unwrap();
        run(simulation, 30);
        assert!(height(simulation) > rest + 0.15, "{name}");
        run(simulation, 300);

        let target = view.center() + 0.1 * view.size();
        let emitter = simulation.emitter().unwrap();
        (emitter.is_on, emitter.per_step, emitter.target) = (true, 2, target);
        run(simulation, 40);
        assert_eq!(simulation.particle_count(), 2080);
        assert!(particles(simulation).iter().any(|at| at.distance(target) < 0.02), "{name}");

        simulation.remove(Ray { tolerance: 0.005, ..ray(Vec3::Y * -0.98) }).unwrap();
        assert!((1600..2060).contains(&simulation.particle_count()), "{name}");
        assert_eq!(simulation.particle_count(), particles(simulation).len());
    }
}

#[test]
fn a_toss_is_offered_exactly_when_it_would_move_something() {
    for scene in BUILT_IN {
        for has_added_ball in [false, true] {
            let [mut tossed, mut control] = [(); 2].map(|()| start(scene.name, 20));
            for simulation in [&mut tossed, &mut control] {
                if has_added_ball {
                    simulation.add(SpawnKind::Ball, ray(simulation.view_bounds().center())).unwrap();
                }
            }
            let is_offered = tossed.can_toss();
            tossed.toss().unwrap();
            run(&mut *tossed, 2);
            run(&mut *control, 2);
            let has_moved =
                bodies(&*tossed) != bodies(&*control) || particles(&*tossed) != particles(&*control);
            assert_eq!(is_offered, has_moved, "{}, with an added ball: {has_added_ball}", scene.name);
        }
    }
}

#[test]
fn no_toss_is_offered_once_the_last_dynamic_body_is_removed() {
    let mut simulation = start("heap", 1);
    simulation.remove(ray(bodies(&*simulation)[0])).unwrap();
    assert!(!simulation.can_toss());
    simulation.add(SpawnKind::Box, ray(Vec3::ZERO)).unwrap();
    assert!(simulation.can_toss());
}

#[test]
fn a_body_that_falls_for_ever_is_out_of_play_whichever_way_gravity_points() {
    for down in [-1.0, 1.0] {
        let text = r#"{"version": 1, "dimensions": 2, "gravity": [0, DOWN], "bodies": [
            {"kind": "static", "colliders": [{"shape": {"cuboid": {"half_extents": [2, 0.2]}}}]},
            {"kind": "dynamic", "position": [5, 0], "colliders": [{"shape": {"ball": {"radius": 0.5}}}]},
            {"kind": "dynamic", "position": [-5, 0], "velocity": [-3, 0], "gravity_scale": 0,
             "colliders": [{"shape": {"ball": {"radius": 0.5}}}]}],
            "particles": [{"position": [8, 0], "radius": 0.5}]}"#;
        let scene = AnyScene::from_json(&text.replace("DOWN", &down.to_string())).unwrap();
        let mut simulation = scene.start(&Settings::default()).unwrap();
        run(&mut *simulation, 10);
        assert_eq!(simulation.bounds_in_play().unwrap(), simulation.bounds().unwrap());
        run(&mut *simulation, 590);
        assert!(simulation.bounds().unwrap().size().y > 45.0);
        // Only the floor and the weightless ball, which has drifted far out of view, are still in play.
        let in_play = simulation.bounds_in_play().unwrap();
        assert!(in_play.size().y == 1.0 && in_play.max.x == 2.0 && in_play.min.x < -35.0, "{in_play:?}");
    }
}

#[test]
fn no_caption_gives_a_number_that_the_count_could_change() {
    for scene in BUILT_IN {
        assert!(!scene.about.contains(char::is_numeric), "{}: {}", scene.name, scene.about);
    }
}

#[test]
fn colliding_bodies_take_the_same_new_colour() {
    let simulation = &mut *start("collisions", 30);
    let mut checked = 0;
    for _ in 0..200 {
        run(simulation, 1);
        let mut colours = Vec::new();
        let mut last = None;
        simulation.for_each_collider_view(&mut |collider| colours.push(collider.colour())).unwrap();
        simulation.for_each_event(&mut |name, sides| {
            last = (name == "collision_enter").then_some(sides.map(|side| side.collider.index()));
        });
        if let Some([first, second @ ..30]) = last {
            assert_eq!(colours[first], colours[second]);
            assert!(colours.iter().filter(|&&colour| colour == colours[first]).count() < 5);
            checked += 1;
        }
    }
    assert!(checked > 10);
}

/// Slots get reused, and a grabbed body may be removed. At the end, exactly those triggers that overlap must
/// be drawn as overlapping.
#[test]
#[ignore = "slow"]
fn every_scene_survives_random_interaction() {
    let rng = &mut Pcg32::seed_from_u64(7);
    for scene in BUILT_IN {
        let simulation = &mut *start(scene.name, 40);
        let view = simulation.view_bounds();
        let is_all_circles = scene.name.starts_with("triggers");
        for _ in 0..300 {
            let anywhere = view.min + view.size() * Vec3::from(rng.random::<[f32; 3]>());
            let body = bodies(simulation).get(rng.random_range(0..80)).copied();
            let ray = ray(body.unwrap_or(anywhere));
            match rng.random_range(0..16) {
                0..3 => simulation.grab(ray).map(drop),
                3..6 => simulation.pull(ray),
                6 => simulation.release(),
                7..9 => simulation.add(SpawnKind::Ball, ray),
                9 if !is_all_circles => simulation.add(SpawnKind::Box, ray),
                10 => simulation.add(SpawnKind::Planet, ray),
                11 => simulation.toss(),
                _ => simulation.remove(ray),
            }
            .unwrap();
            simulation
                .emitter()
                .into_iter()
                .for_each(|emitter| (emitter.is_on, emitter.target) = (true, anywhere));
            run(simulation, 1);
        }
        assert!(
            bodies(simulation).iter().chain(&particles(simulation)).all(|at| at.is_finite()),
            "{}",
            scene.name
        );

        let mut balls = Vec::new();
        simulation
            .for_each_collider_view(&mut |collider| {
                balls.push((collider.position, collider.bounds().size().x / 2.0, collider.appearance))
            })
            .unwrap();
        for &(center, radius, appearance) in balls.iter().filter(|_| is_all_circles) {
            let touched = balls.iter().filter(|other| other.0.distance(center) <= other.1 + radius).count();
            assert_eq!(appearance, Appearance::Trigger { is_overlapping: touched > 1 }, "{}", scene.name);
        }
    }
}

#[test]
fn removing_digs_a_hole_in_a_cave() {
    for (name, dug) in [("cave", 9), ("cave-3d", 18)] {
        let simulation = &mut *start(name, 1);
        let cell_count = |simulation: &dyn Simulation| {
            let json = simulation.to_json().unwrap();
            let cells = json.split_once("\"cells\"").unwrap().1;
            cells.split_once('}').unwrap().0.matches('[').count()
        };
        let before = cell_count(simulation);
        simulation.remove(ray(Vec3::new(0.2, -13.7, 0.0))).unwrap();
        assert_eq!(before - cell_count(simulation), dug, "{name}");
    }
}
