//! Tests that give the command files and jobs beyond its limits, while it has little memory.

use std::fs::File;

use super::TestFolder;

/// Runs a shell command line with 400 MB of memory, checks that it fails, and returns its error message. `$0`
/// stands for the `throng` command.
fn error_in_little_memory(folder: &TestFolder, line: &str) -> String {
    let output = folder.shell(&format!("ulimit -v 400000; {line}"));
    let message = String::from_utf8(output.stderr).unwrap();
    assert_eq!(output.status.code(), Some(1), "{line}: {message}");
    message
}

#[test]
#[ignore = "slow"]
fn what_is_past_a_limit_is_refused_before_it_takes_the_memory() {
    let crowd = format!(r#"{{"version": 1, "dimensions": 3, "bodies": [{}{{}}]}}"#, "{},".repeat(10_000_000));
    let folder = TestFolder::with(&[
        ("crowd.json", crowd.as_bytes()),
        ("line.txt", "1 ".repeat(20_000_000).as_bytes()),
        ("wide.txt", format!("{}\n", "1.5;".repeat(1001)).repeat(3).as_bytes()),
    ]);
    File::create(folder.0.path().join("huge")).unwrap().set_len(1 << 31).unwrap();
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
        let message = error_in_little_memory(&folder, line);
        assert!(message.contains(expected), "{line}: {message}");
    }
}

#[test]
#[ignore = "slow"]
fn a_job_too_large_for_the_memory_ends_in_an_error_and_changes_no_file() {
    let folder = TestFolder::with(&[("old", b"kept")]);
    for (line, expected) in [
        ("$0 run triggers --count 10000000 --state old", "a count of 10,000,000 needs more than"),
        ("$0 bench --scenes heap --counts 10,10000000 --csv old --plots new", "a count of 10,000,000 needs"),
        ("$0 bench --counts 10000000 --html old", "swirl: out of memory: a count of 10,000,000 needs"),
        // These pass the advance check, and run out of memory later.
        ("$0 run heap --count 490000 --events old --state new", "this process holds"),
        ("yes 0 0 1 1 | head -n 20000 | $0 pairs /dev/stdin --pair-limit 999999999", "this process holds"),
        ("yes 0 0 1 1 | head -n 15000000 | $0 pairs /dev/stdin", "this process holds"),
    ] {
        let message = error_in_little_memory(&folder, line);
        assert!(message.contains("out of memory") && message.contains(expected), "{line}: {message}");
        folder.assert_holds_only("old", "kept");
    }
}
