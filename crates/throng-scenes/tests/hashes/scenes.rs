//! The scenes whose hashes are recorded, and how they are stepped. `xtask/hashes` compiles this file too, to
//! run the same scenes on other targets.

use throng_scenes::{AnyScene, BUILT_IN, Settings, Simulation};

/// Makes a scene from its dimensions and its count of bodies.
type Make = fn(usize, usize) -> AnyScene;

/// The scenes that follow the built-in ones, with their dimensions.
const EXTRA: [(&str, usize, Make); 4] = [
    ("tumbling", 2, tumbling),
    ("tumbling-3d", 3, tumbling),
    ("dozing", 2, dozing),
    ("dozing-3d", 3, dozing),
];

/// The name of every scene, in the order of the record.
pub fn names() -> impl Iterator<Item = &'static str> {
    BUILT_IN.iter().map(|scene| scene.name).chain(EXTRA.map(|(name, ..)| name))
}

/// The state hash of a scene of `count` bodies or particles after `steps` steps. `after_step` sees every
/// step. Halfway, the scene is turned into a snapshot's bytes, and goes on from those.
pub fn hash(name: &str, count: usize, steps: usize, mut after_step: impl FnMut(&dyn Simulation)) -> u64 {
    let scene = match EXTRA.iter().find(|scene| scene.0 == name) {
        Some(&(_, dimensions, make)) => make(dimensions, count),
        None => BUILT_IN.iter().find(|scene| scene.name == name).expect("the name is known").make(count, 1),
    };
    let mut simulation = scene.start(&Settings::default()).expect("the scene is valid");
    for step in 0..steps {
        if step == steps / 2 {
            let bytes = simulation.to_snapshot().expect("the world is within the limits");
            let resumed = AnyScene::from_snapshot(&bytes).expect("the bytes are valid");
            simulation = resumed.start(&Settings::default()).expect("the scene is valid");
        }
        simulation.steer().and_then(|()| simulation.step()).expect("the scene stays under the pair limit");
        after_step(&*simulation);
    }
    simulation.validate().expect("the state is valid");
    simulation.state_hash()
}

/// Up to 400 lopsided, damped, spinning bodies of every shape fall round attractors and through static
/// triggers. This covers the arithmetic that no built-in scene uses.
fn tumbling(dimensions: usize, count: usize) -> AnyScene {
    let vector = |parts: [f32; 3]| format!("{:?}", &parts[..dimensions]);
    let rotation =
        |angle: f32| if dimensions == 2 { angle.to_string() } else { format!("[{angle}, 0.3, -0.5, 1]") };
    let body = |index: u16| {
        let [x, y, z] = [7, 11, 13].map(|prime| f32::from(index % prime) * 1.3 - 6.0);
        let (kind, speed) = if index.is_multiple_of(5) { ("static", 0.0_f32) } else { ("dynamic", 1.0) };
        let third_shape = match dimensions {
            2 => r#"{"polygon": {"vertices": [[0, 0], [0.6, -0.2], [0.9, 0.3], [0.5, 0.8], [0.1, 0.5]]}}"#,
            _ if index.is_multiple_of(2) => {
                r#"{"capsule": {"a": [0, 0, 0], "b": [0.6, 0.2, -0.3], "radius": 0.2}}"#
            }
            _ => r#"{"cuboid": {"half_extents": [0.7, 0.1, 0.2]}}"#,
        };
        let angular_velocity = if dimensions == 2 {
            (z * speed).to_string()
        } else {
            vector([z, x, y].map(|part| part * speed))
        };
        format!(
            r#"{{"kind": "{kind}", "position": {position}, "rotation": {body_rotation},
                "angular_velocity": {angular_velocity}, "linear_damping": 0.1, "angular_damping": 0.2,
                "colliders": [
                    {{"shape": {{"cuboid": {{"half_extents": {half_extents}}}}}, "trigger": true,
                      "rotation": {trigger_rotation}}},
                    {{"shape": {{"ball": {{"radius": 0.3}}}}, "offset": {offset}}},
                    {{"shape": {third_shape}}}]}}"#,
            position = vector([x, y, z]),
            body_rotation = rotation(x * y),
            half_extents = vector([0.4, 0.2, 0.3]),
            trigger_rotation = rotation(z),
            offset = vector([0.5, -0.1, 0.2]),
        )
    };
    let attractors = ["fading", "inverse_square"]
        .map(|falloff| format!(r#"{{"falloff": "{falloff}", "strength": 30, "radius": 9}}"#))
        .join(",");
    let bodies = (0..count.min(400) as u16).map(body).collect::<Vec<_>>().join(",");
    let gravity = vector([0.0, -10.0, 0.0]);
    let text = format!(
        r#"{{"version": 1, "dimensions": {dimensions}, "gravity": {gravity},
            "attractors": [{attractors}], "bodies": [{bodies}]}}"#
    );
    AnyScene::from_json(&text).expect("the scene is valid")
}

/// Up to 100 bodies: boxes that stand in twos and fall asleep, and balls that land on them later. No built-in
/// scene sleeps.
fn dozing(dimensions: usize, count: usize) -> AnyScene {
    let vector = |parts: [f32; 3]| format!("{:?}", &parts[..dimensions]);
    let cuboid = |half_extents| format!(r#"{{"cuboid": {{"half_extents": {}}}}}"#, vector(half_extents));
    let body = |kind: &str, position: [f32; 3], shape: &str| {
        let position = vector(position);
        format!(r#"{{"kind": "{kind}", "position": {position}, "colliders": [{{"shape": {shape}}}]}}"#)
    };
    let mut bodies = vec![body("static", [0.0, -1.0, 0.0], &cuboid([200.0, 1.0, 10.0]))];
    for column in 0..count.min(100) as u16 / 3 {
        let (x, drop) = (3.0 * f32::from(column), 8.0 + f32::from(column));
        bodies.extend([0.5, 1.5].map(|y| body("dynamic", [x, y, 0.0], &cuboid([0.5; 3]))));
        bodies.push(body("dynamic", [x + 0.2, drop, 0.1], r#"{"ball": {"radius": 0.3}}"#));
    }
    let (gravity, bodies) = (vector([0.0, -10.0, 0.0]), bodies.join(","));
    let text = format!(
        r#"{{"version": 1, "dimensions": {dimensions}, "gravity": {gravity}, "bodies": [{bodies}]}}"#
    );
    AnyScene::from_json(&text).expect("the scene is valid")
}
