//! Saving a world as a scene file, and opening what was saved. The random walk does so with random worlds.

use std::fs;

use tempfile::TempDir;
use throng::{BodyId, ColliderId, Method, SceneError, Simd, Tuning, d2, d3};
use throng_scenes::{BUILT_IN, Scene};

/// Between them they have every key of version 1. They must open in every release, so never change them.
const FLAT: &str = include_str!("fixtures/version-1-2d.json");
const SOLID: &str = include_str!("fixtures/version-1-3d.json");

fn error(text: &str) -> String {
    d2::Scene::from_json(text).and_then(|scene| scene.to_world()).expect_err(text).to_string()
}

#[test]
fn version_1_passes_through_a_world_with_nothing_lost() {
    let scene = d2::Scene::from_json(FLAT).unwrap();
    let mut again = d2::Scene::of(&scene.to_world().unwrap());
    again.set_time_step(scene.time_step()).unwrap();
    assert_eq!(again.to_json().unwrap(), FLAT);

    let world: d3::World = d3::Scene::from_json(SOLID).unwrap().to_world().unwrap();
    assert_eq!(d3::Scene::of(&world).to_json().unwrap(), SOLID);
}

#[test]
fn forces_and_the_settings_of_speed_reach_the_world() {
    let world: d2::World = d2::Scene::from_json(FLAT).unwrap().to_world().unwrap();
    let tuning: Tuning = Tuning::new().capacity(3).max_depth(5).looseness(1.5).axis(1).cell_size(2.5);
    assert_eq!(
        (world.method(), world.tuning(), world.simd(), world.pair_limit()),
        (Some(Method::CachedBvh), tuning.padding(0.25).lookahead(4.0).max_growth(3.0), Simd::Baseline, 5000)
    );

    let mut world = d2::World::new();
    let body: BodyId = world.spawn(&d2::Body::dynamic().mass(2.0), &[d2::Collider::ball(1.0)]).unwrap();
    world.apply_force(body, [4.0, 0.0]).and(world.apply_torque(body, 3.0)).unwrap();
    let text: String = d2::Scene::of(&world).to_json().unwrap();
    let mut world: d2::World = d2::Scene::from_json(&text).unwrap().to_world().unwrap();
    let body: BodyId = world.bodies().next().unwrap();
    world.step(0.5).unwrap();
    assert_eq!((world.velocity(body), world.angular_velocity(body)), (Ok([1.0, 0.0]), Ok(1.5)));
}

#[test]
fn a_restitution_of_minus_zero_is_saved_as_it_is_loaded() {
    let mut world = d2::World::new();
    let ball = d2::Collider::ball(1.0).friction(0.1).restitution(-0.0);
    let body: BodyId = world.spawn(&d2::Body::dynamic(), &[ball]).unwrap();
    let collider: ColliderId = world.colliders_of(body).unwrap().next().unwrap();
    world.set_friction(collider, 0.6).unwrap();
    let text: String = d2::Scene::of(&world).to_json().unwrap();
    let loaded: d2::World = d2::Scene::from_json(&text).unwrap().to_world().unwrap();
    assert_eq!(d2::Scene::of(&loaded).to_json().unwrap(), text);
}

#[test]
fn a_saved_built_in_scene_runs_to_the_same_bits() {
    macro_rules! hashes {
        ($engine:ident, $scene:ident) => {{
            let world: $engine::World = $scene.build().unwrap();
            let text: String = $engine::Scene::of(&world).to_json().unwrap();
            [world, $engine::Scene::from_json(&text).unwrap().to_world().unwrap()].map(|mut world| {
                (0..40).try_for_each(|_| world.step(1.0 / 60.0)).unwrap();
                world.state_hash()
            })
        }};
    }
    for built_in in BUILT_IN {
        let [own, loaded]: [u64; 2] = match built_in.make(300, 1) {
            Scene::D2(scene) => hashes!(d2, scene),
            Scene::D3(scene) => hashes!(d3, scene),
        };
        assert_eq!(own, loaded, "{}", built_in.name);
    }
}

#[test]
fn a_file_opens_alike_in_any_letter_case_and_encoding() {
    let (folder, expected) = (TempDir::new().unwrap(), d2::Scene::from_json(FLAT).unwrap());
    let camel: String = FLAT.replace("half_extents", "HalfExtents").replace("user_data", "userData");
    let camel: String = camel.replace("cached-bvh", "CachedBvh").replace("true", "True");
    let camel: String = camel.replace(": 1,", ": 1.0,").replace(": 2,", ": 2.0,").replace(": 8}", ": 8e0}");
    for text in [FLAT.to_uppercase(), camel, format!("\u{FEFF}{}", FLAT.replace('\n', "\r\n"))] {
        assert_eq!(
            d2::Scene::from_json(&text).unwrap().to_world().unwrap().method(),
            Some(Method::CachedBvh)
        );
        for bytes in [text.clone().into_bytes(), text.encode_utf16().flat_map(u16::to_le_bytes).collect()] {
            fs::write(folder.path().join("scene.json"), bytes).unwrap();
            let [found, expected] = [&d2::Scene::read(folder.path().join("scene.json")).unwrap(), &expected]
                .map(|scene| d2::Scene::of(&scene.to_world().unwrap()).to_json().unwrap());
            assert_eq!(found, expected);
        }
    }
}

#[test]
fn an_error_names_the_version_or_the_key_as_it_was_written() {
    let newer: String = FLAT.replace("\"version\": 1", "\"joints\": [], \"version\": 2");
    assert!(matches!(d2::Scene::from_json(&newer), Err(SceneError::Version(2))));
    for (own, other, expected) in [
        ("bullet", "isBullet", "unknown field `isBullet`"),
        ("\"padding", "\"margin", "tuning.margin: unknown field `margin`"),
        ("\"sleep", "\"Gravity\": [0, 0], \"sleep", "duplicate field `Gravity`"),
        (": 8,", ": 8.5,", "substeps: expected a whole number from 0 to 2^32 - 1, found 8.5"),
        ("551615", "551616", "user_data: expected a whole number from 0 to 2^64 - 1"),
        ("cached-bvh", "kd-tree", "method: unknown method `kd-tree`, expected one of auto, "),
        ("\"axis\": 1", "\"axis\": 2", "tuning: the axis must be 0 or 1 in 2D"),
    ] {
        let message: String = error(&FLAT.replace(own, other));
        assert!(message.contains(expected), "{message}");
    }
    assert_eq!(error(SOLID), "`dimensions` must be 2 for `throng::d2`, but it is 3");
    assert!(error(&FLAT.replace("bullet", &"x".repeat(100_000))).len() < 1000);
}

#[test]
fn a_write_that_fails_names_the_file_and_leaves_nothing() {
    let (folder, scene) = (TempDir::new().unwrap(), d3::Scene::from_json(SOLID).unwrap());
    for path in [folder.path().to_owned(), folder.path().join("missing/scene.json")] {
        let message: String = scene.write(&path).unwrap_err().to_string();
        assert!(message.starts_with(&format!("cannot write {}: ", path.display())), "{message}");
    }
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 0);
    scene.write(folder.path().join("scene.json")).unwrap();
    assert_eq!(d3::Scene::read(folder.path().join("scene.json")).unwrap(), scene);
}
