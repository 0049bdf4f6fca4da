//! Tests of `throng compare`.

use super::*;

#[track_caller]
fn assert_figures(found: &Value, expected: &[(&str, f64)]) {
    for &(key, expected) in expected {
        assert!((found[key].as_f64().unwrap() - expected).abs() <= 1e-6 * expected.abs(), "{key}: {found}");
    }
}

/// The expected figures come from SciPy.
#[test]
fn two_lists_or_two_columns() {
    let folder = TestFolder::with(&[
        ("a", b"10.1\n12.4\n11.3\n13.9\n"),
        ("b", b"5.2\n5.9\n4.8\n"),
        ("both", b"old;new\n10,1;5,2\n12,4;5,9\n11,3;4,8\n13,9;\n"),
    ]);
    for line in ["compare a b", "compare both both --column old --column new"] {
        assert_figures(
            &folder.json(line),
            &[
                ("difference", 6.625),
                ("standard_error", 0.87022507),
                ("t", 7.6129731),
                ("df", 3.8777477),
                ("p", 0.0018086627),
                ("ci_low", 4.1785284),
                ("ci_high", 9.0714716),
            ],
        );
    }
    assert!(folder.throng("compare a b").unwrap().contains("B is 2.25 times as fast as A (95% interval 1.7"));
    assert!(folder.throng("compare b a").unwrap().contains("A is 2.25 times as fast as B (95% interval 1.7"));
    assert!(folder.throng("compare a a").unwrap().contains("No clear difference"));
}

#[test]
fn our_own_output_is_tested_by_round() {
    let mut rows: String = "workload,count,speed,size,method,round,frame,time_ms\n".into();
    for (method, means) in [("old", [4.0, 6.0, 8.0]), ("new", [1.0, 2.0, 3.0])] {
        for (round, frame) in (0..3).flat_map(|round| (0..50).map(move |frame| (round, frame))) {
            rows += &format!(
                "gas,10,1.0,1.0,{method},{round},{frame},{}\n",
                means[round] + [-0.5, 0.5][frame % 2]
            );
        }
    }
    let folder = TestFolder::with(&[("made.csv", rows.as_bytes())]);
    let found = folder.json("compare made.csv made.csv --method old --method new");
    assert_figures(
        &found,
        &[("difference", 4.0), ("standard_error", (5.0_f64 / 3.0).sqrt()), ("df", 50.0 / 17.0)],
    );
    assert!(folder.throng("compare made.csv made.csv").unwrap_err().contains("--method"));

    let race = folder.json(
        "bench --scenes triggers --count 50 --methods auto,quadtree --rounds 3 --budget 20 --csv race.csv",
    );
    fs::write(folder.0.path().join("race.json"), race.to_string()).unwrap();
    let found = folder.json("compare race.csv race.json --method quadtree --workload triggers");
    assert_figures(&found, &[("speedup", 1.0), ("p", 1.0)]);
    let run = folder.json("run triggers --steps 100");
    fs::write(folder.0.path().join("run.json"), run.to_string()).unwrap();
    assert_figures(
        &folder.json("compare run.json run.json")["a"],
        &[("count", 10.0), ("mean", run["step_ms"]["mean"].as_f64().unwrap())],
    );
}

#[test]
fn what_cannot_be_tested_gets_a_message() {
    let folder = TestFolder::with(&[
        ("none", b""),
        ("one", b"3\n"),
        ("flat", b"0.1\n0.1\n0.1\n"),
        ("fine", b"1\n2\n"),
    ]);
    for (line, expected) in [
        ("none fine", "none: too few"),
        ("fine one", "one: too few"),
        ("flat flat", "do not vary"),
        ("fine fine --zone step", "neither file"),
        ("fine gone", "cannot read gone"),
    ] {
        let message = folder.throng(&format!("compare {line}")).expect_err(line);
        assert!(message.contains(expected), "{line}: {message}");
    }
}
