//! Fuzzes every parser with valid files that were damaged at random. `FUZZ_SECONDS=600` runs it for ten
//! minutes.

use std::{
    env, panic,
    time::{Duration, Instant},
};

use rand::{RngExt, SeedableRng, seq::IndexedRandom};
use rand_pcg::Pcg32;
use throng_scenes::{AnyScene, Settings};

use crate::{
    box_file::{BoxTable, Boxes},
    first_row::FirstRow,
    method::TunedMethod,
    timings::{self, Selection},
};

/// How many files are tried unless a time is given.
const FILES: u64 = 30_000;

const SAMPLES: [&str; 16] = [
    include_str!("../tests/fixtures/version-1-2d.json"),
    include_str!("../tests/fixtures/version-1-3d.json"),
    "Boxes\nmin_x,min_y,max_x,max_y\n0,-1.5,2.25,3\n1,1,1e3,1000 # last\n",
    "sep=;\r\n0;-1,5;0;2,25;3;1\r\n\"1\";1;1;2;2;2\r\n",
    "name,west,east,top,bottom\n#1,0,1,5,4\n\"a,\n\"\"b\"\"\",-1e300,5400001.2,3,2 # last\n",
    "# x0 x1 y0 y1 z0 z1\n0 1 5 6 0 0\n2 3 5 6 1 2\n",
    "\t0\t1\t2\t3\n0\t0\t0\t1\t1\n1\t5\t5\t6\t6\n",
    "run,new\n#1,1.5\n\"a\nb\",2\nc #3,3\n",
    "time_ms\n1,5\n2\n3,25\n",
    "Run 3\nframe\told\tnew\n0\t1.5\t2\n1\t2\t3\n2\t1\t\nTotal\t4.5\t5\n",
    "name,src_file,src_line,ns_since_start,exec_time_ns,thread\nstep,a.rs,7,100,50,1\nstep,a.rs,7,200,70,1\n",
    "workload,count,speed,size,method,round,frame,time_ms\ngas,10,1,1,auto,0,0,1.5\ngas,10,1,1,auto,1,0,2\n",
    r#"{"scene": "heap", "method": "auto", "round_ms": [1.5, 2, 3]}"#,
    r#"{"version": 1, "results": [{"workload": "gas", "count": 10, "speed": 1, "size": 1, "method": "auto", "pairs": 3,
        "median_ms": 1, "mean_ms": 1, "p95_ms": 1, "worst_ms": 1, "memory_bytes": 9, "dropped": false, "rounds_ms": [[1, 2], [3]]}]}"#,
    "loose:capacity=8:max-depth=6:looseness=2",
    "sweep:axis=y",
];

#[rustfmt::skip]
const TOKENS: [&str; 36] = [
    ",", ";", "|", "\t", " ", "\n", "\r", "\"", "#", ":", "=", "-", ".", "{", "}", "[", "]", "`", "\\", "\0", "\u{FEFF}",
    "\u{2212}", "µs", "É", "0", "99999999999999999999", "e38", "e-45", "e999", "NaN", "inf", "null", "Total", "#N/A",
    "src_line", "X",
];

#[test]
#[ignore = "slow"]
fn no_file_makes_a_reader_panic_or_pass_on_a_bad_value() {
    let time: Option<Duration> =
        env::var("FUZZ_SECONDS").ok().map(|text| Duration::from_secs(text.parse().unwrap()));
    let start = Instant::now();
    let mut accepted: [u64; 4] = [0; 4];
    let mut files: u64 = 0;
    while time.map_or(files < FILES, |time| start.elapsed() < time) {
        let bytes = damaged(&mut Pcg32::seed_from_u64(files));
        let outcome = panic::catch_unwind(|| read(bytes.clone()));
        let outcome = outcome.unwrap_or_else(|_| panic!("in \"{}\"", bytes.escape_ascii()));
        accepted.iter_mut().zip(outcome).for_each(|(count, is_read)| *count += u64::from(is_read));
        files += 1;
    }
    println!("{files} files, of which {accepted:?} were read as boxes, timings, scenes and methods");
    assert!(accepted.iter().all(|&count| count > files / 1000), "too few get past the first check");
}

fn damaged(rng: &mut Pcg32) -> Vec<u8> {
    let mut bytes: Vec<u8> = SAMPLES.choose(rng).unwrap().as_bytes().into();
    for _ in 0..*[1, 1, 2, 3, 8].choose(rng).unwrap() {
        let donor = SAMPLES.choose(rng).unwrap().as_bytes();
        let replacement = match rng.random_range(0..8) {
            0 => vec![rng.random()],
            1 => Vec::new(),
            2 => donor
                .iter()
                .skip(rng.random_range(0..donor.len()))
                .take(rng.random_range(1..40))
                .copied()
                .collect(),
            _ => TOKENS.choose(rng).unwrap().as_bytes().into(),
        };
        let start = rng.random_range(0..=bytes.len());
        let end = bytes.len().min(start + [0, 0, 1, 2, 20, 2000].choose(rng).unwrap());
        bytes.splice(start..end, replacement);
    }
    bytes
}

/// Gives the file to the parsers of boxes, timings, scenes and methods, and returns which of them accepted
/// it.
fn read(bytes: Vec<u8>) -> [bool; 4] {
    let Ok(text) = throng_files::text::decode(bytes) else { return [false; 4] };
    let first_row = FirstRow { header: text.len() % 5 == 0, no_header: text.len() % 5 == 1 };
    let boxes = BoxTable::parse(&text, first_row).map(|table| match table.to_boxes() {
        Boxes::D2(boxes) => assert!(boxes.iter().all(|bounds| bounds.validate().is_ok())),
        Boxes::D3(boxes) => assert!(boxes.iter().all(|bounds| bounds.validate().is_ok())),
    });
    let timings = [None, Some("new"), Some("2")].map(|column| {
        let timings = timings::parse(&text, &Selection { column, zone: None, series: [None; 5], first_row });
        timings.map(|timings| assert!(timings.values.iter().all(|value| value.is_finite()))).is_ok()
    });
    let scene =
        AnyScene::from_json(&text).and_then(|scene| scene.start(&Settings::default())).map(|mut scene| {
            scene.step().unwrap();
            scene.for_each_body(&mut |position, velocity| {
                assert!(position.iter().chain(velocity).all(|x| x.is_finite()))
            });
        });
    [boxes.is_ok(), timings[0], scene.is_ok(), text.parse::<TunedMethod>().is_ok()]
}
