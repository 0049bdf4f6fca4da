//! Tests of `throng run --gif`.

use std::fs::File;

use super::TestFolder;

/// A ball crosses the picture in a second, along a floor.
const ROLLING: &[u8] = br#"{"version": 1, "dimensions": 2, "bodies": [
    {"kind": "static", "position": [0, -2], "colliders": [{"shape": {"cuboid": {"half_extents": [5, 0.1]}}}]},
    {"kind": "dynamic", "position": [-4, 0], "velocity": [8, 0], "colliders": [{"shape": {"ball": {"radius": 0.75}}}]}]}"#;

/// Decodes a GIF. Returns its width, its length in seconds, and for each frame the mean x of the
/// warm-coloured pixels, which are the ball.
fn decode_gif(folder: &TestFolder, name: &str) -> (usize, f32, Vec<f32>) {
    let mut options = gif::DecodeOptions::new();
    options.set_color_output(gif::ColorOutput::RGBA);
    let mut decoder = options.read_info(File::open(folder.0.path().join(name)).unwrap()).unwrap();
    assert_eq!(decoder.repeat(), gif::Repeat::Infinite);
    let width: usize = decoder.width().into();
    let mut screen: Vec<[u8; 4]> = vec![[0; 4]; width * usize::from(decoder.height())];
    let mut seconds: f32 = 0.0;
    let mut ball_xs: Vec<f32> = Vec::new();
    while let Some(frame) = decoder.read_next_frame().unwrap() {
        for (shown, &pixel) in screen.iter_mut().zip(frame.buffer.as_chunks().0) {
            *shown = if pixel[3] == 0 { *shown } else { pixel };
        }
        assert!(screen.iter().all(|pixel| pixel[3] == 255));
        let warm = (0..screen.len()).filter(|&index| screen[index][0].saturating_sub(screen[index][2]) > 60);
        ball_xs
            .push(warm.clone().map(|index| (index % width) as f32 + 0.5).sum::<f32>() / warm.count() as f32);
        seconds += f32::from(frame.delay) / 100.0;
    }
    (width, seconds, ball_xs)
}

#[test]
fn a_gif_shows_the_motion_in_real_time_and_changes_nothing() {
    let folder = TestFolder::with(&[("roll.json", ROLLING)]);
    let recorded = folder.json("run roll.json --steps 60 --gif roll.gif --size 200");
    assert_eq!(recorded["state_hash"], folder.json("run roll.json --steps 60")["state_hash"]);
    let (width, seconds, ball_xs) = decode_gif(&folder, "roll.gif");
    assert_eq!((width, ball_xs.len()), (200, 21));
    assert!((seconds - 1.05).abs() < 1e-3);
    for (frame, x) in ball_xs.iter().enumerate() {
        // The floor is 10 m long, and fills the picture's width but for the margins.
        let expected = 100.0 + (0.4 * frame as f32 - 4.0) * 19.36;
        assert!((x - expected).abs() < 1.0, "{frame}: {x}, not {expected}");
    }
}

#[test]
fn any_time_step_is_shown_in_real_time() {
    for (time_step, frames) in [(0.025, 31), (1.0 / 30.0, 61), (0.1, 61), (0.007, 9)] {
        let text =
            String::from_utf8_lossy(ROLLING).replacen('{', &format!(r#"{{"time_step": {time_step}, "#), 1);
        let folder = TestFolder::with(&[("roll.json", text.as_bytes())]);
        folder.throng("run roll.json --steps 60 --gif roll.gif --size 32").unwrap();
        let (_, seconds, ball_xs) = decode_gif(&folder, "roll.gif");
        assert_eq!(ball_xs.len(), frames);
        assert!((seconds / frames as f32 - (60 / (frames - 1)) as f32 * time_step).abs() < 1e-3, "{seconds}");
    }
}

#[test]
fn a_long_run_is_sped_up_and_one_of_no_steps_is_a_still() {
    let folder = TestFolder::with(&[]);
    for (steps, frames) in [(8000, 401), (0, 1)] {
        folder.throng(&format!("run collisions-3d --count 3 --steps {steps} --gif a.gif --size 32")).unwrap();
        assert_eq!(decode_gif(&folder, "a.gif").2.len(), frames);
    }
    assert!(folder.throng("run heap --gif a.gif --png a.gif").unwrap_err().contains("named twice"));
    assert!(folder.throng("run heap --gif a.gif --size 5000").unwrap_err().contains("32..=4096"));
}
