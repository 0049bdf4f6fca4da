//! Tests of `throng bench`, and of the methods that it races. None depends on which method is faster.

use super::*;

const TILES: &[u8] = b"0 0 1 1\n1 0 2 1\n2 0 3 1\n9 9 10 10\n";

fn results(folder: &TestFolder, line: &str) -> Vec<Value> {
    folder.json(line)["results"].as_array().unwrap().clone()
}

#[test]
fn every_method_name_gives_the_same_pairs_and_hash() {
    let folder = TestFolder::with(&[("tiles", TILES)]);
    let hash = folder.json("run triggers --steps 30")["state_hash"].take();
    let names =
        "brute quadtree octree loose sweep grid hash bvh cached-bvh rtree grid:cell-size=0.3 sweep:axis=y";
    for name in names.split(' ') {
        assert_eq!(folder.throng(&format!("pairs tiles --method {name}")).unwrap(), "0,1\n1,2\n");
        let summary = folder.json(&format!("run triggers --steps 30 --method {name}"));
        assert_eq!((&summary["method"], &summary["state_hash"]), (&name.into(), &hash));
    }
}

#[test]
fn a_run_reports_its_memory() {
    let memory = |count: usize| {
        TestFolder::with(&[]).json(&format!("run triggers --threads 1 --steps 50 --count {count}"))["memory"]
            .take()
    };
    let figure = |memory: &Value, key: &str| memory[key].as_f64().unwrap();
    let small = memory(2000);
    let large = memory(12_000);
    assert!(
        (200.0..600.0).contains(&((figure(&large, "live_bytes") - figure(&small, "live_bytes")) / 10_000.0))
    );
    assert!(
        figure(&large, "peak_bytes") >= figure(&large, "live_bytes")
            && figure(&large, "allocations_per_step") > 0.0
    );
    assert!((1.0..10.0).contains(&figure(&large, "last_allocating_step")));
}

#[test]
fn every_case_is_raced_and_written_alike() {
    let folder = TestFolder::with(&[]);
    let line = "bench --workloads gas,gas-3d --counts 10,300 --sizes 1,2 --rounds 2 --budget 0.05 --csv all.csv --html all.html --plots plots";
    let results = results(&folder, line);
    assert_eq!(results.len(), 8 * throng::Method::ALL.len());
    let mut rows: Vec<String> = vec!["workload,count,speed,size,method,round,frame,time_ms".into()];
    for result in &results {
        let [workload, method] = ["workload", "method"].map(|key| result[key].as_str().unwrap());
        let rounds: Vec<Vec<f64>> = serde_json::from_value(result["rounds_ms"].clone()).unwrap();
        assert_eq!(rounds.iter().flatten().copied().max_by(f64::total_cmp), result["worst_ms"].as_f64());
        assert!(result["memory_bytes"].as_u64() > Some(0));
        for (round, times) in rounds.iter().enumerate() {
            let start = format!("{workload},{},1.0,{},{method},{round}", result["count"], result["size"]);
            rows.extend(times.iter().enumerate().map(|(frame, time)| format!("{start},{frame},{time}")));
        }
    }
    assert!(folder.read("all.csv").lines().eq(&rows));
    let pairs = |case: usize| results[case * throng::Method::ALL.len()]["pairs"].as_u64().unwrap();
    assert!(pairs(3) > 3 * pairs(2), "boxes twice as wide meet four times as many");

    let page = folder.read("all.html");
    assert_eq!(page.matches("<svg").count(), 4 + 4 + 8);
    assert!(!page.contains("<script") && !page.contains("src=") && !page.contains("NaN"));
    assert!(page.contains(&folder.read("plots/gas-3d-by-count-size-2.svg")));
}

#[test]
fn a_users_boxes_are_raced_still_and_moving_and_their_name_stays_text() {
    const NAME: &str = "=1+1,'a'&amp;.csv";
    let folder = TestFolder::with(&[(NAME, TILES)]);
    let table = folder
        .throng(&format!(
            "bench {NAME} --methods grid,rtree --rounds 2 --budget 20 --csv out.csv --html out.html"
        ))
        .unwrap();
    assert!(table.contains("4 boxes, speed 0: 2 pairs") && table.matches("rtree").count() == 2, "{table}");
    assert!(folder.read("out.csv").lines().skip(1).all(|row| row.starts_with("\"file:=1+1,")));
    let page = folder.read("out.html");
    assert!(page.contains("&amp;amp;.csv") && !page.contains("&amp;.csv"));
    let found = folder.json("compare out.csv out.csv --method grid --method rtree --speed 0");
    assert!(found["a"]["source"].as_str().unwrap().contains(NAME));
}

#[test]
fn bad_requests_are_refused_before_any_file_changes() {
    let folder = TestFolder::with(&[("tiles", TILES), ("empty", b""), ("old.csv", b"kept")]);
    for (line, expected) in [
        ("--methods grid:capacity=3", "grid has no parameter `capacity`, only cell-size"),
        ("--methods auto:axis=x", "auto has no parameters"),
        ("--methods loose:looseness=9", "from 1 to 4"),
        ("--methods bvh:padding=wide", "`wide` is no value for padding"),
        ("--methods sweep:axis=z --workloads gas", "0 or 1 in 2D"),
        ("--workloads fog", "swirl, gas"),
        ("--counts 0", "--counts"),
        ("--speeds nan", "from 0 to 1000"),
        ("--scenes heap --sizes 2", "not for scenes"),
        ("empty", "it has no boxes"),
        ("tiles --counts 5", "the file's 4 boxes"),
        ("tiles --html tiles", "named twice"),
        ("tiles --html nowhere/out.html", "cannot write"),
        ("tiles --pair-limit 1", "--pair-limit raises it"),
    ] {
        let message = folder.throng(&format!("bench --csv old.csv {line}")).expect_err(line);
        assert!(message.contains(expected), "{line}: {message}");
    }
    assert_eq!((folder.read("old.csv").as_str(), folder.read("tiles").as_bytes()), ("kept", TILES));
}
