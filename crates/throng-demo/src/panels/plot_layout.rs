//! Chooses the scale of the plot and the positions of its labels.

use eframe::egui::{Rect, Vec2, pos2};
use throng::Method;
use throng_exec::{greater, lesser};

use crate::history::{History, Sample};

/// A step that takes more than this many times as long as a typical step runs off the top of the plot.
/// Showing it would flatten the others.
const OUTLIER_FACTOR: f32 = 8.0;

/// The resolution of a browser's clock. Faster steps often read as zero.
const TICK_MS: f32 = 0.1;

/// The number of rows at the top of the plot that labels may use.
const ROWS: usize = 3;

/// Consecutive steps that used the same index.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct MethodRun {
    pub method: Method,
    pub first_step: usize,
    pub mean_ms: f64,
}

/// Splits the history into runs, oldest first.
pub fn method_runs(history: &History) -> Vec<MethodRun> {
    let samples: Vec<&Sample> = history.samples.iter().collect();
    let mut next_step = history.steps - samples.len();
    let run = |samples: &[&Sample]| {
        let first_step = next_step;
        next_step += samples.len();
        let mean_ms = samples.iter().map(|sample| sample.total_ms()).sum::<f64>() / samples.len() as f64;
        MethodRun { method: samples[0].method, first_step, mean_ms }
    };
    samples.chunk_by(|a, b| a.method == b.method).map(run).collect()
}

/// The time at the top of the plot, in milliseconds. The scale suits the median step, or the median step of
/// the current index if that is faster.
pub fn top(history: &History) -> f64 {
    let Some(last) = history.samples.back() else { return 1.25 };
    let all = slowest_first(history.samples.iter());
    let current =
        slowest_first(history.samples.iter().rev().take_while(|sample| sample.method == last.method));
    let typical = lesser(all[all.len() / 2], current[current.len() / 2]);
    let shown = &all[all.partition_point(|&ms| ms > OUTLIER_FACTOR * greater(typical, TICK_MS))..];
    // A few slow steps, such as a scene's first, may run off the top as well.
    1.25 * f64::from(greater(shown[shown.len() / 60], 0.01))
}

fn slowest_first<'a>(samples: impl Iterator<Item = &'a Sample>) -> Vec<f32> {
    let mut times: Vec<f32> = samples.map(|sample| sample.total_ms() as f32).collect();
    times.sort_by(|a, b| b.total_cmp(a));
    times
}

/// Places labels in rows at the top of a frame, so that they do not overlap.
pub struct LabelRows {
    frame: Rect,
    taken: Vec<Rect>,
}

impl LabelRows {
    pub fn new(frame: Rect) -> Self {
        Self { frame, taken: Vec::new() }
    }

    /// Reserves a rectangle of `size` in the highest row that has room, starting as near to `left` as the
    /// frame allows. Returns `None` if no row has room.
    pub fn place(&mut self, left: f32, size: Vec2) -> Option<Rect> {
        let left = greater(lesser(left, self.frame.right() - size.x), self.frame.left());
        let place = (0..ROWS)
            .map(|row| Rect::from_min_size(pos2(left, self.frame.top() + row as f32 * (size.y + 1.0)), size))
            .find(|place| self.taken.iter().all(|taken| !taken.intersects(*place)))?;
        self.taken.push(place);
        Some(place)
    }
}

#[cfg(test)]
mod tests {
    use eframe::egui::vec2;
    use throng::Method::{Auto, Brute, Quadtree};

    use super::*;

    #[test]
    fn a_slow_index_does_not_flatten_the_others() {
        let top = |runs| top(&History::of(runs));
        assert_eq!(top(&[(Auto, 200, 4.0), (Brute, 20, 3000.0)]), 5.0);
        assert_eq!(top(&[(Brute, 290, 3000.0), (Auto, 1, 4.0)]), 5.0);
        assert_eq!(top(&[(Brute, 20, 3000.0), (Quadtree, 100, 16.0), (Auto, 100, 4.0)]), 20.0);
        assert_eq!(top(&[(Brute, 20, 3000.0)]), 3750.0);
        assert_eq!(top(&[(Auto, 200, 0.0), (Auto, 50, 0.125)]), 1.25 * 0.125);
    }

    #[test]
    fn runs_begin_where_the_index_changed() {
        let history = History::of(&[(Auto, 400, 125.0), (Brute, 2, 3000.0)]);
        let auto = MethodRun { method: Auto, first_step: 102, mean_ms: 125.0 };
        assert_eq!(
            method_runs(&history),
            [auto, MethodRun { method: Brute, first_step: 400, mean_ms: 3000.0 }]
        );
    }

    #[test]
    fn labels_neither_overprint_nor_leave_the_frame() {
        let frame = Rect::from_min_size(pos2(50.0, 10.0), vec2(250.0, 100.0));
        let mut rows = LabelRows::new(frame);
        let lefts = [299.0, 298.0, 297.0, 296.0, 40.0];
        let places: Vec<Rect> =
            lefts.into_iter().filter_map(|left| rows.place(left, vec2(80.0, 15.0))).collect();
        assert_eq!(places.len(), 4);
        for (index, place) in places.iter().enumerate() {
            assert!(frame.contains_rect(*place));
            assert!(places[..index].iter().all(|other| !other.intersects(*place)));
        }
    }
}
