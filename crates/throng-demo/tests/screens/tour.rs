//! Sequences of user actions that are run both in a window and in a page. The playground must start paused.

use std::collections::HashSet;

use glam::{UVec2, Vec2};

use crate::screen::{BLUE, GREEN, Input, NOT_BACKGROUND, PINK, RED, Screen, WARM};

/// One ball on a floor.
pub const GOOD_FILE: &str = r#"{"version": 1, "dimensions": 2, "gravity": [0, -10], "bodies": [
    {"kind": "static", "colliders": [{"shape": {"cuboid": {"half_extents": [4, 0.2]}}},
                                     {"shape": {"segment": {"a": [-4, 5], "b": [4, 5]}}}]},
    {"kind": "dynamic", "position": [0, 0.7], "colliders": [{"shape": {"ball": {"radius": 0.5}}}]}]}"#;

pub const BAD_FILE: &str = r#"{"version": 1, "dimensions": 2, "bodies": [{"kind": "static", "colour": 3}]}"#;
const BAD_FILE_ERROR: &str = "bodies[0].colour: unknown field";

pub fn built_in_scenes(screen: &dyn Screen) {
    triggers_and_indexes(screen);
    ball_pit(screen);
    solids_in_3d(screen);
}

fn triggers_and_indexes(screen: &dyn Screen) {
    screen.pick("triggers");
    screen.expect_counter("bodies", 1000.0);
    screen.expect("red alone before a step", || {
        screen.pixels_of(RED).len() > 5000 && screen.pixels_of(GREEN).is_empty()
    });
    screen.click("Step");
    screen.expect_counter("steps", 1.0);
    screen.expect("mostly green", || screen.pixels_of(GREEN).len() > 4 * screen.pixels_of(RED).len());
    let pairs = screen.counter("box pairs");
    assert!(pairs > 1000.0 && screen.counter("overlaps") > 1000.0 && screen.counter("allocations") > 0.0);

    // Another index finds the same pairs, and has cells to draw.
    screen.click("Reset");
    screen.expect_counter("steps", 0.0);
    screen.click("quadtree");
    screen.click("Step");
    screen.expect_counter("box pairs", pairs);
    let plain = screen.pixels_of(NOT_BACKGROUND).len();
    screen.click("cells");
    screen.expect("cells", || {
        screen.counter("cells drawn") > 10.0 && screen.pixels_of(NOT_BACKGROUND).len() > plain + 1000
    });

    screen.click("brute");
    screen.click("Play");
    screen.expect_counter("cells drawn", 0.0);
    screen.expect_text("brute has no cells");
    screen.wait_steps(40.0);
    screen.send(Input::Key("space"));
    screen.find("Play");
    assert!(screen.counter("pairs") > 0.0, "the stages have a clock");
    screen.click("cells");
    screen.click("auto");

    let [low, high] = screen.view();
    screen.click("Box");
    screen.click_at(Vec2::new(low.x + 15.0, high.y - 15.0));
    screen.expect_counter("bodies", 1001.0);
    screen.send(Input::RightClick);
    screen.expect_counter("bodies", 1000.0);
}

fn ball_pit(screen: &dyn Screen) {
    screen.pick("ball-pit");
    screen.expect_counter("particles", 7000.0);
    screen.click("Play");
    screen.wait_steps(120.0);
    let pile = screen.centroid(BLUE);
    let pointer = pile - Vec2::new(60.0, 110.0);
    let near_pointer = || {
        screen.pixels_of(NOT_BACKGROUND).iter().filter(|position| position.distance(pointer) < 50.0).count()
    };
    let before = near_pointer();
    screen.send(Input::Move(pointer));
    screen.send(Input::Press);
    screen.expect("balls at the pointer", || near_pointer() > before + 2000);
    screen.send(Input::Release);

    let rate = screen.counter("Pour rate");
    screen.send(Input::Wheel(2));
    screen.expect("a higher rate", || screen.counter("Pour rate") > rate);
    screen.send(Input::Key("Return"));
    screen.expect("more particles", || screen.counter("particles") > 7100.0);
    screen.send(Input::Key("space"));
    screen.find("Play");

    let rate = screen.counter("Pour rate");
    screen.click("Reset");
    screen.expect_counter("particles", 7000.0);
    screen.click("Pour");
    screen.click("Step");
    screen.expect_counter("particles", 7000.0 + rate);
}

fn solids_in_3d(screen: &dyn Screen) {
    screen.pick("heap-3d");
    screen.expect_counter("bodies", 801.0);
    screen
        .expect("lit solids", || screen.pixels_of(WARM).len() > 10_000 && screen.pixels_of(BLUE).is_empty());
    screen.click("Remove");
    screen.click_at(screen.centroid(WARM));
    screen.expect_counter("bodies", 800.0);

    let before = screen.pixels_of(WARM);
    let start = screen.view()[0] + 20.0;
    for input in [
        Input::Move(start),
        Input::Press,
        Input::Move(start + 20.0),
        Input::Move(start + 90.0),
        Input::Release,
    ] {
        screen.send(input);
    }
    let was_warm: HashSet<UVec2> = before.iter().map(|position| position.as_uvec2()).collect();
    let newly_warm =
        || screen.pixels_of(WARM).iter().filter(|position| !was_warm.contains(&position.as_uvec2())).count();
    screen.expect("another side", || newly_warm() > before.len() / 5);
    screen.send(Input::Move(screen.centroid(WARM)));
    screen.send(Input::Wheel(6));
    screen.expect("larger solids", || screen.pixels_of(WARM).len() > before.len() * 3 / 2);
}

/// Drags and throws the ball. The playground must have just opened [`GOOD_FILE`].
pub fn one_ball(screen: &dyn Screen) {
    screen.expect_text("ball.json");
    screen.expect_counter("bodies", 2.0);
    screen.click("Play");
    screen.expect_counter("asleep", 1.0);
    screen.click("contacts");
    screen.expect("a contact", || !screen.pixels_of(PINK).is_empty());
    screen.click("contacts");
    screen.click("sleep");
    screen.expect("a blue ball", || screen.pixels_of(WARM).is_empty() && screen.pixels_of(BLUE).len() > 500);
    screen.click("sleep");

    let rest =
        screen.until("the ball", || (screen.pixels_of(WARM).len() > 500).then(|| screen.centroid(WARM)));
    let raised = rest + Vec2::new(40.0, -120.0);
    [Input::Move(rest), Input::Press, Input::Move(raised)].into_iter().for_each(|input| screen.send(input));
    screen.expect("the ball at the pointer", || screen.centroid(WARM).distance(raised) < 4.0);
    screen.wait_steps(30.0);
    screen.send(Input::Release);
    screen.expect("the ball on the floor", || (screen.centroid(WARM).y - rest.y).abs() < 3.0);

    screen.send(Input::Key("space"));
    screen.find("Play");
    screen.send(Input::Key("t"));
    for _ in 0..10 {
        let steps = screen.counter("steps");
        screen.send(Input::Key("s"));
        screen.expect_counter("steps", steps + 1.0);
    }
    screen.expect("the ball in the air", || screen.centroid(WARM).y < rest.y - 20.0);
    screen.click("Play");
}

/// Checks that the error is shown and the scene keeps running. The playground must have just been given
/// [`BAD_FILE`].
pub fn bad_file(screen: &dyn Screen) {
    screen.expect_text(BAD_FILE_ERROR);
    screen.wait_steps(20.0);
    screen.expect_counter("bodies", 2.0);
    screen.click("Dismiss");
    screen.expect("no error", || !screen.has_text(BAD_FILE_ERROR));
}
