//! Files past a limit, given to a command that has little memory.

use std::{fs::File, process::Command};

use super::Desk;

/// Runs a shell's line in 400 MB, with `$0` for the command, and gives the error that it must end in.
fn refusal(desk: &Desk, line: &str) -> String {
    let output = Command::new("sh")
        .args(["-c", &format!("ulimit -v 400000; {line}"), env!("CARGO_BIN_EXE_throng")])
        .current_dir(&desk.0)
        .output()
        .unwrap();
    let message: String = String::from_utf8(output.stderr).unwrap();
    assert_eq!(output.status.code(), Some(1), "{line}: {message}");
    message
}

#[test]
fn what_is_past_a_limit_is_refused_before_it_takes_the_memory() {
    let crowd: String =
        format!(r#"{{"version": 1, "dimensions": 3, "bodies": [{}{{}}]}}"#, "{},".repeat(10_000_000));
    let desk = Desk::with(&[
        ("crowd.json", crowd.as_bytes()),
        ("line.txt", "1 ".repeat(20_000_000).as_bytes()),
        ("wide.txt", format!("{}\n", "1.5;".repeat(1001)).repeat(3).as_bytes()),
    ]);
    File::create(desk.0.path().join("huge")).unwrap().set_len(1 << 31).unwrap();
    for (line, expected) in [
        ("$0 run huge", "cannot read huge: it is larger than the limit of 1 GiB"),
        ("$0 pairs huge", "cannot read huge: it is larger than the limit of 1 GiB"),
        ("$0 run /dev/zero", "it is not text"),
        ("$0 run crowd.json", "at most 10000000 bodies"),
        ("yes 0 0 1 1 | $0 pairs /dev/stdin", "limit of 20000000 lines"),
        ("yes 1 | $0 compare /dev/stdin line.txt", "limit of 20000000 lines"),
        ("$0 pairs line.txt", "line 1: it is longer than the limit of 65536 bytes"),
        ("$0 compare line.txt line.txt", "line 1: it is longer than the limit of 65536 bytes"),
        ("$0 compare wide.txt wide.txt", "1001 columns, and the limit is 1000"),
    ] {
        let message: String = refusal(&desk, line);
        assert!(message.contains(expected), "{line}: {message}");
    }
}

/// The system refuses to let the new file grow past its first block.
#[test]
fn a_save_that_runs_out_of_room_keeps_the_old_file() {
    let desk = Desk::with(&[("level.json", b"old")]);
    let message: String =
        refusal(&desk, "trap '' XFSZ; ulimit -f 1; $0 run heap --threads 1 --steps 0 --save level.json");
    assert!(message.contains("cannot write level.json"), "{message}");
    assert_eq!((desk.read("level.json").as_str(), std::fs::read_dir(&desk.0).unwrap().count()), ("old", 1));
}
