//! Tests that run the command as a user would.

mod animation;
mod bench;
mod compare;
#[cfg(target_os = "linux")]
mod limits;
#[cfg(target_os = "linux")]
mod outputs;
mod snapshots;

use std::{fs, path::Path, process::Command};

use serde_json::Value;
use tempfile::TempDir;
use throng_scenes::{BUILT_IN, Workload};

/// A temporary folder in which the command runs.
struct TestFolder(TempDir);

impl TestFolder {
    fn with(files: &[(&str, &[u8])]) -> Self {
        let folder = Self(TempDir::new().unwrap());
        files.iter().for_each(|(name, content)| fs::write(folder.0.path().join(name), content).unwrap());
        folder
    }

    /// Runs the command with the arguments in `line`. Returns standard output on success, and standard error
    /// on failure.
    fn throng(&self, line: &str) -> Result<String, String> {
        let output = Command::new(env!("CARGO_BIN_EXE_throng"))
            .args(line.split(' '))
            .current_dir(&self.0)
            .output()
            .unwrap();
        let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        assert!(output.status.success() || (out.is_empty() && !err.contains("panicked")), "{out}{err}");
        if output.status.success() { Ok(out) } else { Err(err) }
    }

    fn json(&self, line: &str) -> Value {
        serde_json::from_str(&self.throng(&format!("{line} --json")).unwrap()).unwrap()
    }

    fn read(&self, name: impl AsRef<Path>) -> String {
        fs::read_to_string(self.0.path().join(name)).unwrap()
    }
}

/// A scene in which a ball passes through a trigger.
const BALL_THROUGH_TRIGGER: &[u8] = br#"{"version": 1, "dimensions": 3, "time_step": 0.25, "bodies": [
    {"kind": "kinematic", "velocity": [4, 0, 0], "colliders": [{"shape": {"ball": {"radius": 0.5}}}]},
    {"kind": "static", "position": [3, 0, 0.5], "colliders": [{"shape": {"cuboid": {"half_extents": [1, 1, 1]}}, "trigger": true}]}]}"#;

#[test]
#[ignore = "slow"]
fn every_listed_scene_runs_and_draws() {
    let folder = TestFolder::with(&[]);
    let listing = folder.throng("scenes").unwrap();
    assert_eq!(listing.lines().count(), BUILT_IN.len());
    for name in listing.lines().map(|line| line.split(' ').next().unwrap()) {
        let summary = folder.throng(&format!("run {name} --steps 5 --count 300 --png {name}.png")).unwrap();
        assert!(summary.contains("5 steps") && summary.contains("state hash"), "{summary}");
        let picture = tiny_skia::Pixmap::load_png(folder.0.path().join(format!("{name}.png"))).unwrap();
        if name.starts_with("ball-pit") {
            let has_particles = picture.pixels().iter().any(|pixel| pixel.blue() > 200 && pixel.red() < 120);
            assert!(has_particles, "{name} has no blue");
            continue;
        }
        if name.starts_with("walkers") {
            let mut colours = picture.pixels().iter().map(|pixel| [pixel.red(), pixel.green(), pixel.blue()]);
            assert!(
                colours.any(|colour| matches!(colour, [0..120, 161..=255, 161..=255])),
                "{name} has no cyan"
            );
            continue;
        }
        assert!(picture.pixels().iter().any(|pixel| pixel.red() > 200), "{name}");
        if name.starts_with("trigger") || ["swirl", "planets"].contains(&name) {
            assert!(picture.pixels().iter().any(|pixel| pixel.green() > 200), "{name}");
        } else {
            let mut colours = picture.pixels().iter().map(|pixel| [pixel.red(), pixel.green(), pixel.blue()]);
            assert!(
                colours.any(|colour| matches!(colour, [201..=255, 161..=255, 0..120])),
                "{name} has no yellow"
            );
        }
    }
}

#[test]
fn the_json_summary_has_the_fixed_keys_and_one_hash() {
    let folder = TestFolder::with(&[]);
    let summary = folder.json("run triggers --threads 1");
    assert_eq!(["bodies", "steps", "threads"].map(|key| summary[key].as_u64()), [1000, 600, 1].map(Some));
    assert_eq!((&summary["method"], &summary["simd"]), (&"auto".into(), &throng::Simd::Auto.name().into()));
    assert!(["mean", "median", "p95"].iter().all(|key| summary["step_ms"][key].as_f64().unwrap() > 0.0));
    assert!(
        ["trigger_enter", "trigger_exit", "collision_enter", "collision_exit"]
            .iter()
            .all(|key| summary["events"][key].is_u64())
    );
    assert_eq!(summary["state_hash"].as_str().unwrap().len(), 16);

    let other = folder.json("run triggers --threads 3 --simd baseline --method brute");
    assert_eq!((&other["state_hash"], &other["events"]), (&summary["state_hash"], &summary["events"]));
    assert_eq!((&other["method"], &other["simd"]), (&"brute".into(), &throng::Simd::Baseline.name().into()));
    assert_ne!(folder.json("run triggers --seed 2")["state_hash"], summary["state_hash"]);
}

/// Two balls of 1 kg hang on rods, of which the second is too weak.
const PENDULUMS: &[u8] = br#"{"version": 2, "dimensions": 2, "gravity": [0, -10],
    "bodies": [{"kind": "static"},
        {"kind": "dynamic", "position": [0, -4], "mass": 1,
         "colliders": [{"shape": {"ball": {"radius": 0.5}}}]},
        {"kind": "dynamic", "position": [2, -4], "mass": 1,
         "colliders": [{"shape": {"ball": {"radius": 0.5}}}]}],
    "joints": [{"kind": "distance", "a": 0, "b": 1},
        {"kind": "distance", "a": 0, "b": 2, "anchor_a": [2, 0], "break_force": 5}]}"#;

#[test]
fn joints_are_counted_and_drawn_and_one_that_breaks_is_an_event() {
    let folder = TestFolder::with(&[("scene.json", PENDULUMS)]);
    let summary = folder.json("run scene.json --steps 5 --events events.csv --png end.png --size 200");
    let counts = [&summary["joints"], &summary["last_step"]["joints"], &summary["events"]["joint_break"]];
    assert_eq!(counts.map(Value::as_u64), [Some(1); 3]);
    assert_eq!(folder.read("events.csv").lines().skip(1).collect::<Vec<_>>(), ["1,joint_break,0,,2,"]);
    assert!(folder.throng("run scene.json --steps 5").unwrap().contains("1 whole, 1 broken"));

    // Only the rod that held crosses the upper half of the picture.
    let picture = tiny_skia::Pixmap::load_png(folder.0.path().join("end.png")).unwrap();
    let rod: Vec<u32> =
        (0..picture.width()).filter(|&x| picture.pixel(x, 50).unwrap().blue() > 100).collect();
    assert!(!rod.is_empty() && rod.iter().all(|&x| x < picture.width() / 2), "{rod:?}");
}

#[test]
fn a_picture_shows_the_region_that_is_asked_for_either_way_up() {
    let scene = br#"{"version": 2, "dimensions": 2, "bodies": [
        {"kind": "dynamic", "position": [-5, 3], "colliders": [{"shape": {"ball": {"radius": 0.5}}}]},
        {"kind": "dynamic", "position": [900, 0], "colliders": [{"shape": {"ball": {"radius": 0.5}}}]}]}"#;
    let folder = TestFolder::with(&[("scene.json", scene)]);
    for (flip, ball, mirror) in [("", 33, 67), (" --flip-y", 67, 33)] {
        folder
            .throng(&format!("run scene.json --steps 1 --png end.png --size 200 --region -10,-1,2,5{flip}"))
            .unwrap();
        let picture = tiny_skia::Pixmap::load_png(folder.0.path().join("end.png")).unwrap();
        assert_eq!((picture.width(), picture.height()), (200, 103));
        let is_blank = |y| picture.pixel(83, y) == picture.pixel(0, 0);
        assert!(!is_blank(ball) && is_blank(mirror));
    }
    let error = folder.throng("run scene.json --png end.png --region 0,0,1").unwrap_err();
    assert!(error.contains("--region needs 4 numbers in 2D, not 3"), "{error}");
}

#[test]
fn a_scene_file_gives_its_events_and_state_as_csv() {
    let folder = TestFolder::with(&[("scene.json", &[b"\xEF\xBB\xBF", BALL_THROUGH_TRIGGER].concat())]);
    let summary = folder.json("run scene.json --steps 6 --events events.csv --state state.csv");
    assert_eq!(
        (summary["events"]["trigger_enter"].as_u64(), summary["events"]["trigger_exit"].as_u64()),
        (Some(1), Some(1))
    );
    assert_eq!(
        folder.read("events.csv"),
        "step,event,body_a,collider_a,body_b,collider_b\n2,trigger_enter,1,1,0,0\n5,trigger_exit,1,1,0,0\n"
    );
    assert_eq!(
        folder.read("state.csv"),
        "body,x,y,z,vx,vy,vz\n0,6.0,0.0,0.0,4.0,0.0,0.0\n1,3.0,0.0,0.5,0.0,0.0,0.0\n"
    );
}

#[test]
fn a_saved_run_goes_on_with_its_own_settings_unless_others_are_given() {
    let folder = TestFolder::with(&[("scene.json", BALL_THROUGH_TRIGGER), ("half.json", b"old")]);
    folder
        .throng("run scene.json --steps 3 --method grid:cell-size=2 --pair-limit 70 --save half.json")
        .unwrap();
    assert_eq!(folder.json("run half.json --steps 3 --state state.csv --save end.json")["method"], "grid");
    assert!(folder.read("state.csv").contains("\n0,6.0,0.0,0.0,4.0,0.0,0.0\n"));
    assert!(folder.read("end.json").contains(r#""tuning": {"cell_size": 2.0},"#));

    assert_eq!(folder.json("run half.json --method auto --save end.json")["method"], "auto");
    assert!(
        folder.read("end.json").contains(r#""pair_limit": 70,"#)
            && !folder.read("end.json").contains("tuning")
    );
}

#[test]
fn a_dropped_ball_collides_and_comes_to_rest() {
    let scene = br#"{"version": 1, "dimensions": 2, "gravity": [0, -10], "bodies": [
        {"kind": "static", "colliders": [{"shape": {"segment": {"a": [-1, 0], "b": [1, 0]}}}]},
        {"kind": "dynamic", "position": [0, 5.5], "colliders": [{"shape": {"ball": {"radius": 0.5}}}]}]}"#;
    let folder = TestFolder::with(&[("drop.json", scene)]);
    let summary = folder.json("run drop.json --events events.csv");
    assert_eq!([&summary["events"]["collision_enter"], &summary["last_step"]["sleeping_bodies"]], [1, 1]);
    assert_eq!(
        folder.read("events.csv").lines().skip(1).collect::<Vec<&str>>(),
        ["60,collision_enter,0,0,1,1"]
    );
}

#[test]
fn a_capsule_dropped_in_3d_comes_to_rest_and_shows_behind_a_wall() {
    let scene = br#"{"version": 1, "dimensions": 3, "gravity": [0, -10, 0], "bodies": [
        {"kind": "static", "colliders": [{"shape": {"cuboid": {"half_extents": [4, 0.5, 4]}}},
            {"shape": {"cuboid": {"half_extents": [6, 6, 0.1]}}, "offset": [0, 0, 2]}]},
        {"kind": "dynamic", "position": [0, 3, 0], "rotation_locked": [true, false, true],
         "colliders": [{"shape": {"capsule": {"a": [0, -1, 0], "b": [0.5, 1, 0], "radius": 0.5}}}]}]}"#;
    let folder = TestFolder::with(&[("drop.json", scene)]);
    let summary = folder.json("run drop.json --state state.csv --png drop.png");
    assert_eq!([&summary["events"]["collision_enter"], &summary["last_step"]["sleeping_bodies"]], [1, 1]);
    // The capsule leans, so only its rotation locks keep it standing.
    let height: f32 =
        folder.read("state.csv").lines().last().unwrap().split(',').nth(2).unwrap().parse().unwrap();
    assert!((height - 2.0).abs() < 0.01, "{height}");

    // The capsule covers about 2.7 m² of a picture that is some 15 m high.
    let picture = tiny_skia::Pixmap::load_png(folder.0.path().join("drop.png")).unwrap();
    let blue = picture.pixels().iter().filter(|pixel| pixel.blue().saturating_sub(pixel.red()) > 50).count();
    assert!((9000..16_000).contains(&blue), "{blue}");
}

#[test]
fn pairs_are_sorted_and_zero_based() {
    let text = "min_x,min_y,max_x,max_y\n0,0,1,1\n5,5,6,6\n1,0.5,5,5\n0,0,0,0\n";
    let utf16: Vec<u8> = [0xFEFF].into_iter().chain(text.encode_utf16()).flat_map(u16::to_le_bytes).collect();
    let folder =
        TestFolder::with(&[("plain.csv", text.as_bytes()), ("wide.csv", &utf16), ("empty.csv", b"")]);
    for line in ["pairs plain.csv", "pairs plain.csv --method brute", "pairs wide.csv"] {
        assert_eq!(folder.throng(line).unwrap(), "0,2\n0,3\n1,2\n");
    }
    assert_eq!(folder.throng("pairs empty.csv --count").unwrap(), "0\n");
}

/// If the coordinates were simply rounded to `f32`, each grid would collapse into a heap with billions of
/// pairs, or overflow.
#[test]
fn pairs_are_exact_for_doubles_of_any_size() {
    const SIDE: u32 = 200;
    for (origin, pitch) in [(5.4e6, 1e-4), (-1e15, 1.0), (1e300, 1e290), (0.0, 1e-300)] {
        // Tiles touch along x, and have gaps along y.
        let tile = |number: u32| {
            let [x, y] = [number % SIDE, number / SIDE].map(f64::from);
            [x, y, x + 1.0, y + 0.5].map(|coordinate| format!("{:e} ", origin + coordinate * pitch)).concat()
                + "\n"
        };
        let text = "-7e15 0 -6e15 1\n".to_owned() + &String::from_iter((0..SIDE * SIDE).map(tile));
        let folder = TestFolder::with(&[("tiles", text.as_bytes())]);
        let count = SIDE * (SIDE - 1);
        assert_eq!(
            folder.throng(&format!("pairs tiles --count --pair-limit {count}")),
            Ok(format!("{count}\n"))
        );
        assert!(folder.throng("pairs tiles").unwrap().starts_with("1,2\n2,3\n"));
    }
}

#[test]
fn a_first_row_that_may_be_a_header_is_declared_by_an_option() {
    let folder = TestFolder::with(&[("frame.csv", b"0,1,2,3\n0,0,1,1\n5,5,6,6\n")]);
    for command in ["pairs frame.csv", "bench frame.csv", "compare frame.csv frame.csv --column 1"] {
        assert!(folder.throng(command).unwrap_err().contains("line 1: 0,1,2,3 may be data, or a header"));
    }
    assert_eq!(folder.throng("pairs frame.csv --header").unwrap(), "");
    assert_eq!(folder.throng("pairs frame.csv --no-header").unwrap(), "0,1\n");
    assert_eq!(folder.json("bench frame.csv --header --methods auto --rounds 1")["results"][0]["count"], 2);
    assert_eq!(folder.json("compare frame.csv frame.csv --column 1 --header")["a"]["count"], 2);
}

#[test]
fn the_pruning_boxes_have_their_published_count() {
    let line = |aabb: &throng_pairs::Aabb<3>| {
        aabb.min.iter().chain(&aabb.max).map(|x| format!("{x} ")).collect::<String>() + "\n"
    };
    let text: String = Workload::pruning(10_000).boxes().iter().map(line).collect();
    assert_eq!(
        TestFolder::with(&[("pruning.txt", text.as_bytes())]).throng("pairs pruning.txt --count").unwrap(),
        "11811\n"
    );
}

#[test]
fn an_error_names_its_cause_and_loses_no_file() {
    let heap = "0 0 1 1\n".repeat(200_000);
    let folder = TestFolder::with(&[
        ("bad.csv", b"0,0,1,1\n2,0,1,1\n"),
        ("heap.txt", heap.as_bytes()),
        ("scene.json", BALL_THROUGH_TRIGGER),
        ("old.csv", b"old"),
    ]);
    for (line, expected) in [
        ("pairs bad.csv", "bad.csv: line 2: box 1: it is inverted"),
        ("pairs missing.csv", "cannot read missing.csv"),
        ("pairs heap.txt --count", "pair limit of 30000000; --pair-limit raises it"),
        (
            "pairs bad.csv --method magic",
            "[possible values: auto, brute, quadtree, octree, loose, sweep, grid, hash, bvh, cached-bvh, rtree]",
        ),
        ("run trigers", "`trigers` is neither a file nor a built-in scene (triggers, "),
        ("run bad.csv --state old.csv", "line 1"),
        ("run scene.json --count 5", "--count and --seed are for built-in scenes"),
        ("run scene.json --state ./scene.json", "named twice"),
        ("run triggers --state new.csv --events new.csv", "named twice"),
        ("run triggers --threads 0", "the thread count must be from 1 to 256"),
        ("run triggers --count 99999999", "--count"),
        ("run triggers --events old.csv --state no/such/folder.csv", "cannot write no/such/folder.csv"),
        ("run triggers --pair-limit 10 --state old.csv", "step 1: more pairs overlap"),
    ] {
        let message = folder.throng(line).expect_err(line);
        assert!(message.contains(expected), "{message}");
    }
    assert_eq!(
        (folder.read("old.csv").as_str(), folder.read("scene.json").as_bytes()),
        ("old", BALL_THROUGH_TRIGGER)
    );
    assert_eq!(fs::read_dir(&folder.0).unwrap().count(), 4);
}
