//! Writing, resuming and comparing snapshots.

use super::*;

#[test]
fn a_run_goes_on_from_its_snapshot_with_its_time_step_on_other_threads_and_another_index() {
    let scene = br#"{"version": 2, "dimensions": 2, "time_step": 0.01, "gravity": [0, -10], "bodies": [
        {"kind": "static", "colliders": [{"shape": {"cuboid": {"half_extents": [5, 0.5]}}}]},
        {"kind": "dynamic", "position": [0, 2], "angular_velocity": 3,
         "colliders": [{"shape": {"cuboid": {"half_extents": [0.5, 0.2]}}}]}]}"#;
    let folder = TestFolder::with(&[("scene.json", scene)]);
    for scene in ["scene.json", "collisions-3d --count 100"] {
        let whole = folder.json(&format!("run {scene} --steps 400"));
        folder.throng(&format!("run {scene} --steps 70 --snapshot half.json")).unwrap();
        let rest = folder.json("run half.json --steps 330 --threads 2 --method bvh --simd baseline");
        assert_eq!(rest["state_hash"], whole["state_hash"]);
    }
}

#[test]
fn diff_names_the_first_thing_that_differs_and_a_damaged_file_is_refused() {
    let folder = TestFolder::with(&[("text", b"{}")]);
    for (name, steps) in [("a", 5), ("same", 5), ("later", 6)] {
        folder.throng(&format!("run heap --count 20 --steps {steps} --snapshot {name}")).unwrap();
    }
    let bytes = |name: &str| fs::read(folder.0.path().join(name)).unwrap();
    assert_eq!(bytes("a"), bytes("same"));
    assert!(folder.throng("diff a same").unwrap().starts_with("the snapshots are the same"));

    let mut command = Command::new(env!("CARGO_BIN_EXE_throng"));
    let output =
        command.current_dir(folder.0.path()).args(["diff", "a", "later", "--limit", "2"]).output().unwrap();
    let text = String::from_utf8(output.stdout).unwrap();
    let lines: Vec<&str> = text.lines().collect();
    assert!(
        output.status.code() == Some(1) && lines.len() == 4 && lines[1].starts_with("body 0: position: ["),
        "{text}"
    );

    fs::write(folder.0.path().join("cut"), &bytes("a")[..200]).unwrap();
    for (command, cause) in [
        ("run cut", "damaged or cut short"),
        ("diff a cut", "cut: the snapshot is damaged"),
        ("diff text a", "not a Throng snapshot"),
    ] {
        let error = folder.throng(command).unwrap_err();
        assert!(error.contains(cause), "{error}");
    }
}
