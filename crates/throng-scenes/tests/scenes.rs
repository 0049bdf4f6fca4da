//! The built-in scenes and the scene file.

use glam::Vec3;
use throng::{ColliderId, Method, Simd, Threads, d3::Shape};
use throng_scenes::{AnyScene, BUILT_IN, BuiltIn, SceneError, Settings, Simulation, d3};

fn run(scene: &AnyScene, settings: &Settings, steps: usize) -> Box<dyn Simulation> {
    let mut simulation = scene.start(settings).unwrap();
    (0..steps).try_for_each(|_| simulation.steer().and_then(|()| simulation.step())).unwrap();
    simulation.validate().unwrap();
    simulation
}

fn positions(simulation: &dyn Simulation) -> Vec<Vec<f32>> {
    let mut positions = Vec::new();
    simulation.for_each_body(&mut |position, _| positions.push(position.to_vec()));
    positions
}

#[test]
fn every_index_gives_the_same_hash_as_brute_force() {
    for built_in in BUILT_IN {
        let hash = |method: Method| {
            run(&built_in.make(300, 3), &Settings { method, ..Settings::default() }, 150).state_hash()
        };
        let expected = hash(Method::Brute);
        for &method in Method::ALL.iter().filter(|&&method| method != Method::Brute) {
            assert_eq!(hash(method), expected, "{} with {method:?}", built_in.name);
        }
    }
}

#[test]
#[ignore = "slow"]
fn a_scene_has_one_hash_under_every_setting_and_another_for_another_seed() {
    for built_in in BUILT_IN {
        let scene = built_in.make(17_000, 3);
        let hash = |settings: Settings, steps: usize| run(&scene, &settings, steps).state_hash();
        let expected = hash(Settings::default(), 20);
        for (threads, simd) in [(1, Simd::Baseline), (2, Simd::Auto), (8, Simd::Baseline)] {
            assert_eq!(
                hash(Settings { threads: Threads::new(threads).unwrap(), simd, ..Settings::default() }, 20),
                expected
            );
        }
        let small = |seed: u64, method: Method| {
            run(&built_in.make(500, seed), &Settings { method, ..Settings::default() }, 60).state_hash()
        };
        assert_eq!(small(1, Method::Auto), small(1, Method::Brute), "{}", built_in.name);
        let is_random = !["pyramid", "many-pyramids", "joint-grid", "wrecking-ball"]
            .iter()
            .any(|name| built_in.name.starts_with(name));
        assert_eq!(small(1, Method::Auto) != small(2, Method::Auto), is_random, "{}", built_in.name);
    }
}

#[test]
fn every_scene_runs_at_the_smallest_counts() {
    for (built_in, count) in BUILT_IN.iter().flat_map(|scene| [0, 1, 2].map(|count| (scene, count))) {
        let grounds = usize::from(!built_in.name.starts_with("trigger") && built_in.name != "swirl");
        let expected: [usize; 2] = match built_in.name {
            name if name.starts_with("ball-pit") => [grounds, count],
            name if name.starts_with("joint-grid") => [count, 0],
            name if name.starts_with("wrecking-ball") => [count + grounds + 21, 0],
            name if name.starts_with("rope-bridge") => [count + grounds + 24, 0],
            name if name.starts_with("platformer") => [count + grounds + 17, 0],
            "junkyard" | "spinner" => [count + grounds + 1, 0],
            "car" => [count + grounds + 3, 0],
            "car-3d" => [count + grounds + 5, 0],
            name if name.starts_with("fountain") => [grounds + 3, count],
            name if name.starts_with("dam-break") => [grounds + 5, count],
            name if name.starts_with("water-wheel") => [grounds + 1, count],
            _ => [count + grounds, 0],
        };
        let simulation = run(&built_in.make(count, 1), &Settings::default(), 3);
        assert_eq!([simulation.body_count(), simulation.particle_count()], expected);
    }
}

#[test]
fn triggers_stay_in_their_pen_and_events_balance() {
    let simulation = run(&BuiltIn::named("triggers").unwrap().make(1000, 1), &Settings::default(), 900);
    assert!(positions(&*simulation).iter().all(|at| at[0].abs() < 4.44 && at[1].abs() < 3.44));
    let counts = simulation.event_counts();
    assert_eq!(counts.trigger_enter - counts.trigger_exit, simulation.stats().overlaps as u64);
    assert!(counts.trigger_exit > 100_000);
}

#[test]
fn planets_and_the_swirl_keep_their_radii() {
    for name in ["planets", "swirl"] {
        let scene = BuiltIn::named(name).unwrap().make(200, 1);
        let [start, end] = [0, 30_000].map(|steps| positions(&*run(&scene, &Settings::default(), steps)));
        assert_ne!(start, end);
        for (start, end) in start.iter().zip(&end) {
            let [before, after] = [start, end].map(|at| libm::hypotf(at[0], at[1]));
            assert!((after - before).abs() <= 0.005 * before, "{name}: {before} became {after}");
        }
    }
}

/// Checks, by brute force, the figures that docs/performance.md gives for the pit of 7,000 balls.
#[test]
fn a_ball_pit_settles_with_little_overlap() {
    for (name, half_width) in [("ball-pit", 1.78), ("ball-pit-3d", 0.0935)] {
        let mut balls = Vec::new();
        let mut energy: f32 = 0.0;
        let widen = |parts: &[f32]| Vec3::new(parts[0], parts[1], parts.get(2).copied().unwrap_or(0.0));
        run(&BuiltIn::named(name).unwrap().make(7000, 1), &Settings::default(), 480).for_each_particle(
            &mut |at, velocity| {
                balls.push(widen(at));
                energy += widen(velocity).length_squared();
            },
        );
        let distances =
            balls.iter().enumerate().flat_map(|(index, a)| balls[..index].iter().map(|b| a.distance(*b)));
        let overlap = (0.01 - distances.min_by(f32::total_cmp).unwrap()) / 0.005;
        assert!(overlap < 0.05 && (energy / 7000.0).sqrt() < 0.005, "{name}: {overlap}, {energy}");
        let widest = balls.iter().map(|at| at.x.abs()).max_by(f32::total_cmp).unwrap();
        assert!(
            (widest + 0.005 - half_width).abs() < 1e-4
                && balls.iter().all(|at| (-0.9951..-0.8).contains(&at.y))
        );
    }
}

#[test]
#[ignore = "slow"]
fn the_fountain_hits_its_target_and_floats_its_crate() {
    for (name, floor) in [("fountain", -1.0), ("fountain-3d", -0.25)] {
        let scene = BuiltIn::named(name).unwrap().make(7000, 1);
        let [start, end] = [0, 700].map(|steps| run(&scene, &Settings::default(), steps));
        assert_eq!(end.particle_count(), 7000);
        assert!(end.event_counts().particle_enter > 5000, "{name}: {:?}", end.event_counts());
        // The crate starts with its centre as far above the floor as it is tall.
        let [tall, height] = [start, end].map(|simulation| positions(&*simulation)[0][1] - floor);
        assert!(height > tall / 2.0 + 0.01, "{name}: {height}");
    }
}

#[test]
fn scenes_of_solids_keep_their_bodies_and_balance_their_events() {
    let flat = ["collisions", "collisions-sparse", "mixed", "heap", "heap-mixed", "pyramid", "tumbler"];
    for name in flat.into_iter().chain(["collisions-3d", "collisions-sparse-3d", "heap-3d", "pyramid-3d"]) {
        let scene = BuiltIn::named(name).unwrap().make(300, 1);
        let simulation = run(&scene, &Settings::default(), 600);
        assert!(positions(&*simulation).iter().flatten().all(|x| x.abs() < 25.0), "{name}");
        let counts = simulation.event_counts();
        assert!(counts.collision_enter > 500, "{name}");
        assert!(
            counts.collision_enter - counts.collision_exit <= simulation.stats().contacts as u64,
            "{name}"
        );
    }
}

#[test]
fn on_the_tabletop_the_dominoes_fall_and_the_tower_stands() {
    for (name, dominoes) in [("tabletop", 10..23), ("tabletop-3d", 26..56)] {
        let built_in = BuiltIn::named(name).unwrap();
        let scene = built_in.make(built_in.count, 1);
        let [start, end] = [0, 300].map(|steps| positions(&*run(&scene, &Settings::default(), steps)));
        for piece in 0..built_in.count {
            let [before, after] = [&start, &end].map(|positions| positions[piece][1]);
            assert!(after > 0.0009, "{name}: piece {piece} has left the table");
            assert!(!dominoes.contains(&piece) || after < 0.02, "{name}: domino {piece} stands");
            assert!(
                piece < dominoes.end || (after - before).abs() < 0.001,
                "{name}: block {piece} has moved"
            );
        }
    }
}

/// The greatest distance between the anchors of a pinned joint, at the start and in any of `steps` steps.
fn widest_gaps(scene: &AnyScene, steps: usize) -> [f32; 2] {
    macro_rules! gaps {
        ($scene:ident) => {{
            let mut world = $scene.build().unwrap();
            let gaps = (0..=steps).map(|_| {
                let gaps = world.joints().map(|joint| {
                    let [a, b] = world.joint_anchors(joint).unwrap();
                    a.iter().zip(b).map(|(a, b)| (a - b) * (a - b)).sum::<f32>().sqrt()
                });
                let widest = gaps.max_by(f32::total_cmp).unwrap();
                world.step(1.0 / 60.0).unwrap();
                widest
            });
            gaps.collect::<Vec<f32>>()
        }};
    }
    let gaps = match scene {
        AnyScene::D2(scene) => gaps!(scene),
        AnyScene::D3(scene) => gaps!(scene),
    };
    [gaps[0], gaps.into_iter().max_by(f32::total_cmp).unwrap()]
}

#[test]
fn joints_start_closed_and_stay_so() {
    let scenes = [("joint-grid", 390), ("ragdolls", 93), ("wrecking-ball", 70), ("rope-bridge", 30)];
    let gaps = scenes.into_iter().flat_map(|(name, count)| {
        [name.to_owned(), format!("{name}-3d")]
            .map(|name| (widest_gaps(&BuiltIn::named(&name).unwrap().make(count, 1), 240), name))
    });
    let open: Vec<_> = gaps.filter(|&([first, widest], _)| first > 1e-5 || widest > 0.05).collect();
    assert!(open.is_empty(), "{open:?}");
}

#[test]
fn the_benchmarks_of_joints_have_their_stated_sizes() {
    for (name, bodies, joints) in [
        ("joint-grid", 10_000, 19_794),
        ("joint-grid-3d", 10_000, 19_701),
        ("ragdolls", 6601, 6000),
        ("ragdolls-3d", 4401, 4000),
    ] {
        let built_in = BuiltIn::named(name).unwrap();
        let simulation = run(&built_in.make(built_in.count, 1), &Settings::default(), 1);
        assert_eq!([simulation.body_count(), simulation.joint_count()], [bodies, joints], "{name}");
        assert_eq!(simulation.event_counts().collision_enter, 0, "{name}");
    }
}

#[test]
fn the_3d_net_swings_down_within_its_view() {
    let simulation = run(&BuiltIn::named("joint-grid-3d").unwrap().make(100, 1), &Settings::default(), 90);
    let lowest = positions(&*simulation).iter().map(|at| at[1]).min_by(f32::total_cmp).unwrap();
    assert!((simulation.view_bounds().min.y - 0.1..-7.0).contains(&lowest), "{lowest}");
}

#[test]
fn the_wall_stands_until_the_wrecking_ball_knocks_it_down() {
    for name in ["wrecking-ball", "wrecking-ball-3d"] {
        let built_in = BuiltIn::named(name).unwrap();
        let scene = built_in.make(built_in.count, 1);
        let [start, before, after] = [0, 70, 360].map(|steps| {
            let positions = positions(&*run(&scene, &Settings::default(), steps));
            positions[21..][..built_in.count].iter().map(|at| at[1]).sum::<f32>() / built_in.count as f32
        });
        assert!(before > 0.99 * start && after < 0.6 * start, "{name}: {start}, {before}, {after}");
    }
}

#[test]
fn the_bridge_bears_its_load() {
    for name in ["rope-bridge", "rope-bridge-3d"] {
        let built_in = BuiltIn::named(name).unwrap();
        let positions = positions(&*run(&built_in.make(built_in.count, 1), &Settings::default(), 480));
        let borne = positions[24..][..built_in.count].iter().filter(|at| at[1] > -1.5).count();
        assert!(4 * borne >= 3 * built_in.count, "{name}: {borne}");
    }
}

#[test]
fn the_car_drives_itself_through_the_crates_and_back() {
    for name in ["car", "car-3d"] {
        let built_in = BuiltIn::named(name).unwrap();
        let mut simulation = run(&built_in.make(built_in.count, 1), &Settings::default(), 0);
        let mut path = Vec::new();
        for _ in 0..2100 {
            simulation.steer().and_then(|()| simulation.step()).unwrap();
            path.push(simulation.car_position().unwrap());
        }
        let turn = path.iter().position(|at| at.x > 64.0).expect(name);
        assert!(path[turn..].iter().any(|at| at.x < 25.0), "{name}: {:?}", path.last());
        assert!(path.iter().all(|at| at.z.abs() < 6.0) && path.iter().any(|at| at.y > 1.6), "{name}");
    }
}

#[test]
fn the_3d_solids_start_apart_and_inside_their_pens() {
    let half_size = |collider: &d3::Collider| match collider.shape {
        d3::Shape::Ball { radius } => Vec3::splat(radius),
        d3::Shape::Cuboid { half_extents } => half_extents.into(),
        _ => panic!("these scenes have only balls and cuboids"),
    };
    for (name, walls) in
        [("collisions-3d", 6), ("collisions-sparse-3d", 6), ("heap-3d", 5), ("pyramid-3d", 1)]
    {
        let AnyScene::D3(scene) = BuiltIn::named(name).unwrap().make(1000, 1) else { panic!("{name} is 3D") };
        let (pen, bodies) = scene.description.bodies.split_last().unwrap();
        assert_eq!((bodies.len(), pen.colliders.len()), (1000, walls), "{name}");
        for (index, body) in bodies.iter().enumerate() {
            assert!(
                Vec3::from(body.position).abs().cmplt(half_size(&pen.colliders[0]).with_y(f32::MAX)).all(),
                "{name}"
            );
            for other in &scene.description.bodies[index + 1..] {
                for collider in &other.colliders {
                    let between =
                        Vec3::from(other.position) + Vec3::from(collider.offset) - Vec3::from(body.position);
                    let separations = between.abs() - half_size(collider) - half_size(&body.colliders[0]);
                    assert!(separations.max_element() >= 0.0, "{name}: body {index}");
                }
            }
        }
    }
}

/// A 3D scene of one dynamic body with these keys.
fn lone_3d_body(keys: &str) -> Result<d3::SceneDef, SceneError> {
    let text = format!(
        r#"{{"version": 1, "dimensions": 3, "length_unit": 2, "bodies": [{{"kind": "dynamic", {keys}}}]}}"#
    );
    let AnyScene::D3(scene) = AnyScene::from_json(&text)? else { panic!("it is 3D") };
    Ok(scene)
}

#[test]
fn a_3d_file_can_set_capsules_and_contact_properties() {
    let keys = r#""bullet": true, "colliders": [
        {"shape": {"capsule": {"a": [0, 1, 2], "b": [3, 4, 5], "radius": 0.5}},
         "friction": 0.3, "restitution": 0.8},
        {"shape": {"ball": {"radius": 1}}, "trigger": true, "swept": true}]"#;
    let world = lone_3d_body(keys).unwrap().build().unwrap();
    let body = world.bodies().next().unwrap();
    let colliders: Vec<ColliderId> = world.colliders_of(body).unwrap().collect();
    assert_eq!(
        world.shape(colliders[0]),
        Ok(&Shape::Capsule { a: [0.0, 1.0, 2.0], b: [3.0, 4.0, 5.0], radius: 0.5 })
    );
    assert_eq!((world.friction(colliders[0]), world.restitution(colliders[0])), (Ok(0.3), Ok(0.8)));
    assert_eq!(
        (world.is_swept(colliders[1]), world.is_bullet(body), world.length_unit()),
        (Ok(true), Ok(true), 2.0)
    );
}

#[test]
fn a_3d_body_turns_only_about_the_axes_that_are_not_locked() {
    for (lock, turns) in [
        ("false", [true; 3]),
        ("true", [false; 3]),
        ("[true, false, false]", [false, true, true]),
        ("[false, true, true]", [true, false, false]),
        ("[false, false, true]", [true, true, false]),
    ] {
        let keys =
            format!(r#""rotation_locked": {lock}, "colliders": [{{"shape": {{"ball": {{"radius": 1}}}}}}]"#);
        let mut world = lone_3d_body(&keys).unwrap().build().unwrap();
        let body = world.bodies().next().unwrap();
        world.apply_torque(body, [1.0; 3]).unwrap();
        world.step(0.1).unwrap();
        assert_eq!(world.angular_velocity(body).unwrap().map(|part| part != 0.0), turns, "{lock}");
    }
}

#[test]
fn a_bad_lock_or_capsule_in_3d_gets_an_error_that_names_the_place() {
    let error = |keys: &str| lone_3d_body(keys).and_then(|scene| scene.build()).expect_err(keys).to_string();
    for lock in ["1", "null", r#""y""#, "[]", "[true, false]", "[true, false, true, false]", "[1, 0, 1]"] {
        let message = error(&format!(r#""rotation_locked": {lock}"#));
        assert!(
            message.contains("bodies[0].rotation_locked: expected true, false or an array of three booleans"),
            "{message}"
        );
    }
    for (capsule, expected) in [
        (
            r#""a": [0, 0], "b": [0, 1, 0], "radius": 1"#,
            "colliders[0].shape.capsule.a: expected 3 numbers, found 2",
        ),
        (r#""a": [0, 0, 0], "b": [0, 1, 0], "radius": -1"#, "colliders[0]: the radius must be"),
    ] {
        let message = error(&format!(r#""colliders": [{{"shape": {{"capsule": {{{capsule}}}}}}}]"#));
        assert!(message.contains(expected), "{message}");
    }
}

#[test]
fn a_malformed_file_gets_an_error_that_names_the_place() {
    let body = |body: &str| {
        format!("{{\"version\": 1, \"dimensions\": 2, \"bodies\": [{{\"kind\": \"static\"}},\n{body}]}}")
    };
    let collider = |collider: &str| body(&format!(r#"{{"kind": "dynamic", "colliders": [{{{collider}}}]}}"#));
    let cases: [(String, &[&str]); 16] = [
        (String::new(), &["the file is empty"]),
        (r#"{"dimensions": 2}"#.into(), &["missing field `version`"]),
        (r#"{"version": 3, "joints": []}"#.into(), &["version 3", "versions 1 to 2"]),
        (r#"{"version": 0, "dimensions": 2}"#.into(), &["version 0"]),
        (r#"{"version": 1, "dimensions": 4}"#.into(), &["`dimensions` must be 2 or 3"]),
        (
            r#"{"version": 1, "dimensions": 3, "gravity": [0, -10]}"#.into(),
            &["gravity: expected 3 numbers, found 2"],
        ),
        (r#"{"version": 1, "dimensions": 2, "substeps": 0}"#.into(), &["substeps: "]),
        (body(r#"{"kind": "dynamic",}"#), &["line 2"]),
        (
            body(r#"{"kind": "dynamic", "postion": [0, 0]}"#),
            &["bodies[1]", "unknown field `postion`", "line 2"],
        ),
        (body(r#"{"kind": "dynamic", "position": [1e39, 0]}"#), &["bodies[1]", "position", "line 2"]),
        (
            body(r#"{"kind": "dynamic", "rotation_locked": [true, false, true]}"#),
            &["bodies[1].rotation_locked", "expected a boolean"],
        ),
        (body(r#"{"kind": "static", "velocity": [1, 0]}"#), &["bodies[1]: a static body"]),
        (collider(r#""shape": {"ball": {"radius": -1}}"#), &["bodies[1].colliders[0]: the radius must be"]),
        (
            collider(r#""shape": {"ball": {"radius": 1}}, "friction": -1"#),
            &["bodies[1].colliders[0].friction"],
        ),
        (collider(r#""shape": {"cone": {}}"#), &["bodies[1].colliders[0].shape", "`cone`"]),
        (
            collider(r#""shape": {"polygon": {"vertices": [[0, 0], [1, 1], [2, 2]]}}"#),
            &["colliders[0]: the polygon has no area"],
        ),
    ];
    for (text, expected) in cases {
        let started = AnyScene::from_json(&text).and_then(|scene| scene.start(&Settings::default()));
        let message = started.err().expect(&text).to_string();
        assert!(expected.iter().all(|part| message.contains(part)), "{message}");
    }
}

#[test]
fn the_player_crosses_the_platformer_by_itself_and_walkers_stay_on_their_ground() {
    for name in ["platformer", "platformer-3d"] {
        let built_in = BuiltIn::named(name).unwrap();
        let mut simulation = run(&built_in.make(built_in.count, 1), &Settings::default(), 0);
        let mut path = Vec::new();
        for _ in 0..1800 {
            simulation.steer().and_then(|()| simulation.step()).unwrap();
            path.push(simulation.player().unwrap().position);
        }
        let is_on_bridge = |at: &Vec3| (31.0..33.0).contains(&at.x) && (4.5..5.9).contains(&at.y);
        assert!(path.iter().any(is_on_bridge) && path.iter().any(|at| at.x > 42.0), "{name}");
        assert!(path.iter().all(|at| at.y > 0.89), "{name}");
    }
    for (name, lowest) in [("walkers", 0.39), ("walkers-3d", -0.11)] {
        let simulation = run(&BuiltIn::named(name).unwrap().make(100, 1), &Settings::default(), 600);
        assert!(positions(&*simulation)[..100].iter().all(|at| at[1] > lowest), "{name}");
        assert_eq!(simulation.stats().characters, 100);
    }
}

#[test]
#[ignore = "slow"]
fn the_dam_break_floats_all_but_its_stone_and_the_jet_turns_its_wheel() {
    for suffix in ["", "-3d"] {
        let make = |name: &str| BuiltIn::named(&format!("{name}{suffix}")).unwrap().make(3000, 1);
        let heights = |simulation: &dyn Simulation| {
            let mut heights = Vec::new();
            simulation.for_each_body(&mut |position, _| heights.push(position[1]));
            heights
        };
        let [start, end] =
            [0, 480].map(|steps| heights(&*run(&make("dam-break"), &Settings::default(), steps)));
        assert!(
            (0..4).all(|body| end[body] > 1.3 * start[body]) && end[4] < start[4] + 0.06,
            "{start:?} to {end:?}"
        );

        let mut simulation = run(&make("water-wheel"), &Settings::default(), 0);
        let (mut turned, mut before) = (0.0, None);
        for _ in 0..300 {
            simulation.steer().and_then(|()| simulation.step()).unwrap();
            let mut paddle = None;
            simulation
                .for_each_collider_view(&mut |view| paddle = paddle.or(Some(view.rotation * Vec3::X)))
                .unwrap();
            turned += before.zip(paddle).map_or(0.0, |(from, to): (Vec3, Vec3)| from.cross(to).z);
            before = paddle;
        }
        assert!(turned > 3.0, "{suffix}: {turned}");
    }
}

/// Most of these worlds step in buffers that a world of another scene has just used.
#[test]
fn all_scenes_end_the_same_when_they_step_together() {
    let (mut flat, mut solid) = (Vec::new(), Vec::new());
    for (count, built_in) in
        [40, 7, 90].into_iter().flat_map(|count| BUILT_IN.iter().map(move |it| (count, it)))
    {
        match built_in.make(count, 1) {
            AnyScene::D2(scene) => flat.push(scene.build().unwrap()),
            AnyScene::D3(scene) => solid.push(scene.build().unwrap()),
        }
    }
    macro_rules! check {
        ($together:ident, $dimension:ident) => {
            let mut alone = $together.clone();
            for _ in 0..60 {
                alone.iter_mut().for_each(|world| world.step(1.0 / 60.0).unwrap());
                throng::$dimension::World::step_all(&mut $together, 1.0 / 60.0, &Threads::single()).unwrap();
                for (index, (a, b)) in alone.iter().zip(&$together).enumerate() {
                    assert_eq!(a.state_hash(), b.state_hash(), "world {index}");
                    assert_eq!(a.trigger_hits().count(), b.trigger_hits().count(), "world {index}");
                }
            }
        };
    }
    check!(flat, d2);
    check!(solid, d3);
}
