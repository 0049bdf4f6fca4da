//! `throng-hashes COUNT STEPS` prints the state hash of each built-in scene, and of one for each dimension that
//! uses all the arithmetic that they do not. In wasm, node calls the same two functions.
#![expect(unsafe_code, reason = "wasm needs unmangled names")]

use throng_scenes::{AnyScene, BUILT_IN, Settings, Simulation};

/// Lopsided, damped, spinning bodies of every shape fall round attractors and through static zones.
fn tumbling(dimensions: usize, count: usize) -> AnyScene {
    let vector = |parts: [f32; 3]| -> String { format!("{:?}", &parts[..dimensions]) };
    let turn =
        |angle: f32| if dimensions == 2 { angle.to_string() } else { format!("[{angle}, 0.3, -0.5, 1]") };
    let body = |i: u16| -> String {
        let [x, y, z]: [f32; 3] = [7, 11, 13].map(|prime| f32::from(i % prime) * 1.3 - 6.0);
        let (kind, speed): (&str, f32) = if i.is_multiple_of(5) { ("static", 0.0) } else { ("dynamic", 1.0) };
        let other: &str = match dimensions {
            2 => r#"{"polygon": {"vertices": [[0, 0], [0.6, -0.2], [0.9, 0.3], [0.5, 0.8], [0.1, 0.5]]}}"#,
            _ if i.is_multiple_of(2) => {
                r#"{"capsule": {"a": [0, 0, 0], "b": [0.6, 0.2, -0.3], "radius": 0.2}}"#
            }
            _ => r#"{"cuboid": {"half_extents": [0.7, 0.1, 0.2]}}"#,
        };
        format!(
            r#"{{"kind": "{kind}", "position": {}, "rotation": {}, "angular_velocity": {}, "linear_damping": 0.1, "angular_damping": 0.2,
                "colliders": [{{"shape": {{"cuboid": {{"half_extents": {}}}}}, "trigger": true, "rotation": {}}},
                              {{"shape": {{"ball": {{"radius": 0.3}}}}, "offset": {}}}, {{"shape": {other}}}]}}"#,
            vector([x, y, z]),
            turn(x * y),
            if dimensions == 2 {
                (z * speed).to_string()
            } else {
                vector([z, x, y].map(|part| part * speed))
            },
            vector([0.4, 0.2, 0.3]),
            turn(z),
            vector([0.5, -0.1, 0.2]),
        )
    };
    let attractors = ["fading", "inverse_square"]
        .map(|falloff| format!(r#"{{"falloff": "{falloff}", "strength": 30, "radius": 9}}"#));
    let (attractors, bodies): (String, String) =
        (attractors.join(","), (0..count.min(400) as u16).map(body).collect::<Vec<_>>().join(","));
    let gravity: String = vector([0.0, -10.0, 0.0]);
    let text = format!(
        r#"{{"version": 1, "dimensions": {dimensions}, "gravity": {gravity}, "attractors": [{attractors}], "bodies": [{bodies}]}}"#
    );
    AnyScene::from_json(&text).expect("the scene is valid")
}

/// How many scenes there are.
#[unsafe(no_mangle)]
pub extern "C" fn scene_count() -> usize {
    BUILT_IN.len() + 2
}

/// The state hash of a scene of `count` things, after so many steps.
#[unsafe(no_mangle)]
pub extern "C" fn scene_hash(index: usize, count: usize, steps: usize) -> u64 {
    let scene: AnyScene = match BUILT_IN.get(index) {
        Some(scene) => scene.make(count, 1),
        None => tumbling(index - BUILT_IN.len() + 2, count),
    };
    let mut simulation: Box<dyn Simulation> = scene.start(&Settings::default()).expect("the scene is valid");
    (0..steps)
        .try_for_each(|_| simulation.steer().and_then(|()| simulation.step()))
        .expect("it stays under the pair limit");
    simulation.state_hash()
}

fn main() {
    let [count, steps]: [usize; 2] = [1, 2].map(|place| {
        std::env::args()
            .nth(place)
            .and_then(|text| text.parse().ok())
            .expect("give a count and a number of steps")
    });
    (0..scene_count()).for_each(|index| println!("{:016x}", scene_hash(index, count, steps)));
}
