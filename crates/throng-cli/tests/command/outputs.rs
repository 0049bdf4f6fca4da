//! Tests that, however a command ends, each output file is either all old or all new, and no other file is
//! left.

use std::{
    io::Read,
    os::unix::process::ExitStatusExt,
    process::{Output, Stdio},
};

use super::*;

const OUTPUTS: [&str; 5] = ["--events", "--state", "--save", "--png", "--gif"];
const BENCH: &str = "bench --workloads gas --counts 10,20 --methods auto --rounds 20 --budget 0.1";

impl TestFolder {
    /// Runs a shell command line, in which `$0` stands for the `throng` command.
    pub fn shell(&self, line: &str) -> Output {
        Command::new("sh")
            .args(["-c", line, env!("CARGO_BIN_EXE_throng")])
            .current_dir(&self.0)
            .output()
            .unwrap()
    }

    pub fn assert_holds_only(&self, name: &str, text: &str) {
        let names: Vec<_> = fs::read_dir(&self.0).unwrap().map(|entry| entry.unwrap().file_name()).collect();
        assert_eq!(names, [name]);
        assert_eq!(self.read(name), text);
    }
}

/// `ulimit -f 1` keeps any file from growing past its first block.
#[test]
fn an_output_that_runs_out_of_room_keeps_the_old_file() {
    let runs = OUTPUTS.map(|option| format!("run triggers --threads 1 --steps 5 {option} old"));
    let benches = ["--csv old", "--html old", "--plots new/plots"].map(|option| format!("{BENCH} {option}"));
    for line in runs.iter().chain(&benches) {
        let folder = TestFolder::with(&[("old", b"kept")]);
        let output = folder.shell(&format!("trap '' XFSZ; ulimit -f 1; $0 {line}"));
        let message = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.code() == Some(1) && message.contains("cannot write"), "{line}: {message}");
        folder.assert_holds_only("old", "kept");
    }
}

#[test]
fn a_run_that_fails_replaces_none_of_its_outputs() {
    let folder = TestFolder::with(&[("old", b"kept")]);
    for (line, expected) in [
        ("run triggers --pair-limit 10 --events old --state new", "more pairs overlap"),
        ("run triggers --steps 1 --events old --state new --png /dev/full", "cannot write /dev/full"),
        ("run triggers --steps 99999999 --events old --gif new/", "cannot write new/"),
        ("bench --csv old --plots old", "cannot write old"),
        ("bench --csv new --plots new/plots", "named twice"),
    ] {
        let message = folder.throng(line).expect_err(line);
        assert!(message.contains(expected), "{line}: {message}");
        folder.assert_holds_only("old", "kept");
    }
}

/// The picture goes to a pipe that is too small for it, so the command blocks there, with its other drafts
/// already written.
#[test]
#[ignore = "slow"]
fn a_signal_leaves_no_draft() {
    for signal in [2, 15, 9] {
        let folder = TestFolder::with(&[("old", b"kept")]);
        let mut child = Command::new(env!("CARGO_BIN_EXE_throng"))
            .args("run triggers --steps 2 --events new --save old --size 2000 --png /dev/stdout".split(' '))
            .current_dir(&folder.0)
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        child.stdout.as_mut().unwrap().read_exact(&mut [0]).unwrap();
        assert!(folder.shell(&format!("kill -{signal} {}", child.id())).status.success());
        let _unread = child.stdout.take();
        // A test that runs in the background ignores Ctrl-C, and then so does the command.
        if signal == 2 {
            child.kill().unwrap();
        }
        let ended_by = child.wait().unwrap().signal();
        assert!(ended_by == Some(signal) || (signal, ended_by) == (2, Some(9)), "{signal}: {ended_by:?}");
        folder.assert_holds_only("old", "kept");
    }
}

#[test]
fn no_link_lets_an_output_be_the_input_or_another_output() {
    let folder = TestFolder::with(&[("scene.json", BALL_THROUGH_TRIGGER), ("boxes", b"0 0 1 1\n")]);
    assert!(
        folder
            .shell("ln scene.json hard; ln -s scene.json soft; ln -s new ahead; ln boxes twin")
            .status
            .success()
    );
    let links = OUTPUTS
        .iter()
        .flat_map(|option| ["hard", "soft"].map(|link| format!("run scene.json {option} {link}")));
    let others = [
        "run heap --state hard --png scene.json",
        "run heap --state new --png ahead",
        "bench boxes --csv twin",
    ];
    for line in links.chain(others.map(String::from)) {
        assert!(folder.throng(&line).expect_err(&line).contains("named twice"), "{line}");
    }
    assert!(!folder.shell("$0 run scene.json --state /dev/stdout >> scene.json").status.success());
    assert_eq!(
        (folder.read("hard").as_bytes(), fs::read_dir(&folder.0).unwrap().count()),
        (BALL_THROUGH_TRIGGER, 6)
    );
}

#[test]
fn pipes_and_descriptors_are_written_in_place_and_in_order() {
    let folder = TestFolder::with(&[("scene.json", BALL_THROUGH_TRIGGER)]);
    folder.throng("run scene.json --events events --state state").unwrap();
    let tables = folder.read("events") + &folder.read("state");
    for (line, before) in [
        ("$0 run scene.json --events /dev/stdout --state /dev/stdout | cat > log", ""),
        ("$0 run scene.json --events /dev/stdout --state /dev/stdout > log", ""),
        ("echo old > log; $0 run scene.json --events /dev/fd/3 --state /dev/stdout 3>> log >> log", "old\n"),
        ("echo old > log; $0 run scene.json --events /dev/fd/3 --state /dev/fd/3 3>> log", "old\n"),
        ("mkfifo a b; cat a b > log & $0 run scene.json --events a --state b --png /dev/null; wait", ""),
    ] {
        assert!(folder.shell(line).status.success(), "{line}");
        assert!(folder.read("log").starts_with(&format!("{before}{tables}")), "{line}");
    }
}

#[test]
fn a_bench_that_stops_early_replaces_no_file_with_a_part() {
    let folder = TestFolder::with(&[("old", b"kept")]);
    let bench = "bench --workloads gas --counts 10,1000 --methods auto --rounds 3 --budget 0.1";
    assert_eq!(
        folder.shell(&format!("$0 {bench} --pair-limit 20 --csv new --html old")).status.code(),
        Some(1)
    );
    assert_eq!(folder.read("old"), "kept");
    assert!(folder.read("new").contains("gas,10,") && !folder.read("new").contains("gas,1000,"));

    assert!(folder.shell(&format!("$0 {bench} --csv old | true")).status.success());
    assert!(folder.read("old").contains("gas,1000,"));
}
