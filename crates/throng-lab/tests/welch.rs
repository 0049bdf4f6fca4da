//! Checks Welch's test against SciPy, and checks that its intervals cover the true value 95% of the time.

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;
use throng_lab::compare::{Comparison, Sample};

/// The parameters of a repeatable sample: its count, its centre, the width of its range, and the stride with
/// which it steps through that range.
type SampleParameters = (usize, f64, f64, usize);

fn sample((count, middle, spread, stride): SampleParameters) -> Sample {
    Sample::of(&Vec::from_iter(
        (0..count).map(|i| middle + spread * ((i * stride % 101) as f64 / 100.0 - 0.5)),
    ))
    .unwrap()
}

/// Two samples, with the t, df, p and interval that `scipy.stats.ttest_ind(a, b, equal_var=False)` gives for
/// them in SciPy 1.17.1.
#[rustfmt::skip]
const SCIPY: &[(SampleParameters, SampleParameters, [f64; 5])] = &[
    ((2, 10.0, 4.0, 37), (3, 9.0, 1.0, 53), [6.1481023917e-02, 1.1054681976e+00, 9.6016804301e-01, -7.6735093734e+00, 7.7668427068e+00]),
    ((12, 5.0, 2.0, 37), (30, 5.3, 0.5, 53), [-2.1478110259e+00, 1.1474930770e+01, 5.3857780771e-02, -8.1120855706e-01, 7.8752237274e-03]),
    ((40, 100.0, 20.0, 37), (25, 10.0, 1.0, 53), [9.5117659116e+01, 3.9321733566e+01, 4.2553080862e-48, 8.8094858815e+01, 9.1921941185e+01]),
    ((500, 2.0, 1.0, 37), (500, 1.4, 1.0, 53), [3.2556395141e+01, 9.9799966682e+02, 5.1451161788e-159, 5.6501892182e-01, 6.3750107818e-01]),
    ((5, 3.0, 0.0, 37), (9, 2.0, 1.0, 53), [1.2832493696e+01, 8.0000000000e+00, 1.2839044047e-06, 9.6430776252e-01, 1.3868033486e+00]),
    ((50, 1000000000.0, 1.0, 37), (50, 1000000000.1, 1.0, 53), [-1.3586085984e+00, 9.7994843831e+01, 1.7738984596e-01, -1.9931418403e-01, 3.7313766323e-02]),
    ((1000000, 1.0, 1.0, 37), (1000000, 1.0007, 1.0, 53), [-1.6981358340e+00, 1.9999980000e+06, 8.9482283253e-02, -1.5082751027e-03, 1.0795510270e-04]),
    ((200000, 1.0, 1.0, 37), (300000, 1.03, 1.0, 53), [-3.5640566285e+01, 4.2856852006e+05, 8.4525685432e-278, -3.1645735641e-02, -2.8346597692e-02]),
    ((300000, 1.0, 1.0, 37), (300000, 1.0001, 1.0, 53), [-1.2797102577e-01, 5.9999800000e+05, 8.9817194545e-01, -1.5717473467e-03, 1.3790806800e-03]),
    ((300, 10.0, 1.0, 37), (300, 8.6, 1.0, 53), [5.8690909783e+01, 5.9799987237e+02, 2.4514356234e-250, 1.3533137248e+00, 1.4470196085e+00]),
];

#[test]
fn figures_agree_with_scipy() {
    for &(a, b, expected) in SCIPY {
        let Comparison { t, df, p, interval: [low, high], .. } =
            Comparison::of(&sample(a), &sample(b)).unwrap();
        // Near 1e9, an `f64` has seven digits left for the difference.
        let tolerance = if a.1 > 1e6 { 1e-4 } else { 1e-7 };
        for (found, expected) in [t, df, p, low, high].into_iter().zip(expected) {
            assert!(
                (found - expected).abs() <= tolerance * expected.abs(),
                "{a:?}, {b:?}: {found}, not {expected}"
            );
        }
    }
}

#[test]
fn intervals_cover_the_true_value_95_times_in_100() {
    let rng = &mut Pcg32::seed_from_u64(1);
    let mut noisy = |count: usize, mean: f64, deviation: f64| {
        let normal = |_| mean + deviation * ((0..12).map(|_| rng.random::<f64>()).sum::<f64>() - 6.0);
        Sample::of(&Vec::from_iter((0..count).map(normal))).unwrap()
    };
    let mut covered: [u32; 2] = [0; 2];
    for _ in 0..4000 {
        let found = Comparison::of(&noisy(12, 30.0, 2.0), &noisy(8, 10.0, 1.5)).unwrap();
        let covers = |[low, high]: [f64; 2], truth: f64| u32::from((low..high).contains(&truth));
        covered = [
            covered[0] + covers(found.interval, 20.0),
            covered[1] + covers(found.speedup_interval.unwrap(), 3.0),
        ];
    }
    assert!(covered.iter().all(|count| (3755..3845).contains(count)), "{covered:?}");
}

#[test]
fn too_few_samples_and_none_that_vary_are_refused() {
    assert!(
        [&[][..], &[1.0]]
            .iter()
            .all(|values| Sample::of(values).unwrap_err().to_string().contains("too few"))
    );
    let [a, b] = [0.1, 0.7].map(|value| Sample::of(&[value; 7]).unwrap());
    assert!(Comparison::of(&a, &b).unwrap_err().to_string().contains("do not vary"));
    let uncertain = Sample::of(&[0.01, 5.0]).unwrap();
    assert_eq!(Comparison::of(&a, &uncertain).unwrap().speedup_interval, None);
}
