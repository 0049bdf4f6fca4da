//! Saving a world as a scene file and loading it again. The `walk` test does the same with random worlds.

use std::{f32::consts::PI, fs};

use tempfile::TempDir;
use throng::{DEFAULT_PAIR_LIMIT, Method, SceneError, Simd, Tuning, d2, d3};
use throng_scenes::{AnyScene, BUILT_IN};

/// Together, the two fixtures use every key of version 1. They must load in every release, so never change
/// them.
const FIXTURE_2D: &str = include_str!("fixtures/version-1-2d.json");
const FIXTURE_3D: &str = include_str!("fixtures/version-1-3d.json");

fn error(text: &str) -> String {
    d2::Scene::from_json(text).and_then(|scene| scene.to_world()).expect_err(text).to_string()
}

#[test]
fn version_1_passes_through_a_world_with_nothing_lost() {
    let scene = d2::Scene::from_json(FIXTURE_2D).unwrap();
    let mut again = d2::Scene::of(&scene.to_world().unwrap());
    again.set_time_step(scene.time_step()).unwrap();
    let upgraded = |text: &str| text.replace("\"version\": 1", "\"version\": 2");
    assert_eq!(
        again.to_json().unwrap(),
        upgraded(FIXTURE_2D).replace("\"trigger", "\"density\": 1.0, \"trigger")
    );

    let world = d3::Scene::from_json(FIXTURE_3D).unwrap().to_world().unwrap();
    assert_eq!(d3::Scene::of(&world).to_json().unwrap(), upgraded(FIXTURE_3D));
}

#[test]
fn a_trigger_has_mass_in_version_1_and_none_in_version_2() {
    // Returns the mass and inertia of a body with a solid disc of radius 1 and a trigger of radius 2.
    let mass_and_inertia = |version: u32, [body, solid, trigger]: [&str; 3]| {
        let text = format!(
            r#"{{"version": {version}, "dimensions": 2, "bodies": [{{"kind": "dynamic", {body} "colliders": [
            {{{solid} "shape": {{"ball": {{"radius": 1}}}}}},
            {{{trigger} "shape": {{"ball": {{"radius": 2}}}}, "trigger": true}}]}}]}}"#
        );
        let opened = d2::Scene::from_json(&text).unwrap();
        let saved = d2::Scene::of(&opened.to_world().unwrap()).to_json().unwrap();
        let [first, second] = [opened, d2::Scene::from_json(&saved).unwrap()].map(|scene| {
            let world = scene.to_world().unwrap();
            let body = world.bodies().next().unwrap();
            [world.mass(body).unwrap(), world.inertia(body).unwrap()]
        });
        assert_eq!(first, second);
        first
    };
    let [mass, none, some] = [r#""mass": 10,"#, r#""density": 0,"#, r#""density": 3,"#];
    for (keys, old, new) in [
        (["", "", ""], [5.0 * PI, 8.5 * PI], [PI, 0.5 * PI]),
        (["", "", none], [PI, 0.5 * PI], [PI, 0.5 * PI]),
        (["", "", some], [13.0 * PI, 24.5 * PI], [13.0 * PI, 24.5 * PI]),
        ([mass, "", ""], [10.0, 17.0], [10.0, 5.0]),
        ([mass, none, ""], [10.0, 20.0], [10.0, 5.0]),
        ([mass, none, none], [10.0, 17.0], [10.0, 5.0]),
    ] {
        for (found, expected) in mass_and_inertia(1, keys)
            .into_iter()
            .zip(old)
            .chain(mass_and_inertia(2, keys).into_iter().zip(new))
        {
            assert!((found - expected).abs() < 1e-5 * expected, "{keys:?}: {found} for {expected}");
        }
    }

    let text = FIXTURE_3D.replace(r#"{"radius": 0.5}}"#, r#"{"radius": 0.5}}, "trigger": true"#);
    let [plain, sensing] = [FIXTURE_3D, &text].map(|text| {
        let world = d3::Scene::from_json(text).unwrap().to_world().unwrap();
        let body = world.bodies().last().unwrap();
        (world.mass(body), world.is_trigger(world.colliders_of(body).unwrap().next().unwrap()).unwrap())
    });
    assert_eq!((plain.0, plain.1, sensing.1), (sensing.0, false, true));
}

#[test]
fn a_file_can_lower_the_pair_limit_and_cannot_raise_it() {
    for version in ["1", "2"] {
        for (asked, expected) in [(70, 70), (30_000_001, DEFAULT_PAIR_LIMIT), (u64::MAX, DEFAULT_PAIR_LIMIT)]
        {
            let text = format!(r#"{{"version": {version}, "dimensions": 3, "pair_limit": {asked}}}"#);
            assert_eq!(d3::Scene::from_json(&text).unwrap().to_world().unwrap().pair_limit(), expected);
            assert_eq!(AnyScene::from_json(&text).unwrap().own_settings().unwrap().pair_limit, expected);
        }
    }
}

#[test]
fn forces_and_performance_settings_are_loaded() {
    let world = d2::Scene::from_json(FIXTURE_2D).unwrap().to_world().unwrap();
    let tuning = Tuning::new().capacity(3).max_depth(5).looseness(1.5).axis(1).cell_size(2.5);
    assert_eq!(
        (world.method(), world.tuning(), world.simd(), world.pair_limit()),
        (Some(Method::CachedBvh), tuning.padding(0.25).lookahead(4.0).max_growth(3.0), Simd::Baseline, 5000)
    );

    let mut world = d2::World::new();
    let body = world.spawn(&d2::Body::dynamic().mass(2.0), &[d2::Collider::ball(1.0)]).unwrap();
    world.apply_force(body, [4.0, 0.0]).and(world.apply_torque(body, 3.0)).unwrap();
    let text = d2::Scene::of(&world).to_json().unwrap();
    let mut world = d2::Scene::from_json(&text).unwrap().to_world().unwrap();
    let body = world.bodies().next().unwrap();
    world.step(0.5).unwrap();
    assert_eq!((world.velocity(body), world.angular_velocity(body)), (Ok([1.0, 0.0]), Ok(1.5)));
}

#[test]
fn a_restitution_of_minus_zero_is_saved_as_it_is_loaded() {
    let mut world = d2::World::new();
    let ball = d2::Collider::ball(1.0).friction(0.1).restitution(-0.0);
    let body = world.spawn(&d2::Body::dynamic(), &[ball]).unwrap();
    let collider = world.colliders_of(body).unwrap().next().unwrap();
    world.set_friction(collider, 0.6).unwrap();
    let text = d2::Scene::of(&world).to_json().unwrap();
    let loaded = d2::Scene::from_json(&text).unwrap().to_world().unwrap();
    assert_eq!(d2::Scene::of(&loaded).to_json().unwrap(), text);
}

#[test]
fn a_saved_built_in_scene_runs_to_the_same_bits() {
    macro_rules! hashes {
        ($engine:ident, $scene:ident) => {{
            let world = $scene.build().unwrap();
            let text = $engine::Scene::of(&world).to_json().unwrap();
            [world, $engine::Scene::from_json(&text).unwrap().to_world().unwrap()].map(|mut world| {
                (0..40).try_for_each(|_| world.step(1.0 / 60.0)).unwrap();
                world.state_hash()
            })
        }};
    }
    for built_in in BUILT_IN {
        let [own, loaded] = match built_in.make(300, 1) {
            AnyScene::D2(scene) => hashes!(d2, scene),
            AnyScene::D3(scene) => hashes!(d3, scene),
        };
        assert_eq!(own, loaded, "{}", built_in.name);
    }
}

#[test]
fn a_file_opens_alike_in_any_letter_case_and_encoding() {
    let folder = TempDir::new().unwrap();
    let expected = d2::Scene::from_json(FIXTURE_2D).unwrap();
    let camel = FIXTURE_2D.replace("half_extents", "HalfExtents").replace("user_data", "userData");
    let camel = camel.replace("cached-bvh", "CachedBvh").replace("true", "True");
    let camel = camel.replace(": 1,", ": 1.0,").replace(": 2,", ": 2.0,").replace(": 8}", ": 8e0}");
    for text in [FIXTURE_2D.to_uppercase(), camel, format!("\u{FEFF}{}", FIXTURE_2D.replace('\n', "\r\n"))] {
        assert_eq!(
            d2::Scene::from_json(&text).unwrap().to_world().unwrap().method(),
            Some(Method::CachedBvh)
        );
        let marked = format!("\u{FEFF}{}", text.trim_start_matches('\u{FEFF}'));
        for bytes in [text.clone().into_bytes(), marked.encode_utf16().flat_map(u16::to_le_bytes).collect()] {
            fs::write(folder.path().join("scene.json"), bytes).unwrap();
            let [found, expected] = [&d2::Scene::read(folder.path().join("scene.json")).unwrap(), &expected]
                .map(|scene| d2::Scene::of(&scene.to_world().unwrap()).to_json().unwrap());
            assert_eq!(found, expected);
        }
    }
}

#[test]
fn an_error_names_the_version_or_the_key_as_it_was_written() {
    let newer = FIXTURE_2D.replace("\"version\": 1", "\"joints\": [], \"version\": 3");
    assert!(matches!(d2::Scene::from_json(&newer), Err(SceneError::Version(3))));
    for (own, other, expected) in [
        ("bullet", "isBullet", "unknown field `isBullet`"),
        ("\"padding", "\"margin", "tuning.margin: unknown field `margin`"),
        ("\"sleep", "\"Gravity\": [0, 0], \"sleep", "duplicate field `Gravity`"),
        (": 8,", ": 8.5,", "substeps: expected a whole number from 0 to 2^32 - 1, found 8.5"),
        (": 8,", ": 8, // stiffer", "line 6 column 17; JSON has no comments"),
        (": 8,", ": NaN,", "every number must be finite"),
        ("\"sleep\"", "'sleep'", "straight double quotes"),
        ("{\n", "```json\n{\n", "Markdown fence"),
        ("551615", "551616", "user_data: expected a whole number from 0 to 2^64 - 1"),
        ("cached-bvh", "kd-tree", "method: unknown method `kd-tree`, expected one of auto, "),
        ("\"axis\": 1", "\"axis\": 2", "tuning: the axis must be 0 or 1 in 2D"),
    ] {
        let message = error(&FIXTURE_2D.replace(own, other));
        assert!(message.contains(expected), "{message}");
    }
    assert_eq!(error(FIXTURE_3D), "`dimensions` must be 2 for `throng::d2`, but it is 3");
    assert!(error(&FIXTURE_2D.replace("bullet", &"x".repeat(100_000))).len() < 1000);
}

#[test]
fn a_write_that_fails_names_the_file_and_leaves_nothing() {
    let folder = TempDir::new().unwrap();
    let scene = d3::Scene::from_json(FIXTURE_3D).unwrap();
    for path in [folder.path().to_owned(), folder.path().join("missing/scene.json")] {
        let message = scene.write(&path).unwrap_err().to_string();
        assert!(message.starts_with(&format!("cannot write {}: ", path.display())), "{message}");
    }
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 0);
    scene.write(folder.path().join("scene.json")).unwrap();
    assert_eq!(d3::Scene::read(folder.path().join("scene.json")).unwrap(), scene);
}
