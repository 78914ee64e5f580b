//! The derivatives against finite differences, and the eliminated inverse against a dense one.

use nalgebra::DMatrix;
use rand::RngExt;

use super::*;
use crate::data::random::stream;

/// A block of four levels, a term of three, an intercept, a covariate and perhaps τ.
fn example(seed: u64, with_ties: bool) -> (Design, Counts, Vec<f64>) {
    let mut random = stream(seed, 0);
    let cells = 24;
    let design = Design {
        cells,
        params: 9 + usize::from(with_ties),
        block: 4,
        signs: vec![-1.0, 1.0, 1.0],
        seats: (0..cells as u32).flat_map(|cell| [cell % 4, 4 + cell % 3, 7]).collect(),
        first_number: 8,
        numeric: 1,
        numbers: (0..cells).map(|_| random.random_range(-1.0..1.0)).collect(),
        tie: with_ties.then_some(9),
        ..Design::default()
    };
    let mut counts = Counts::zeros(cells, with_ties);
    for (cell, share) in (0..cells).flat_map(|cell| [0.0, 0.5, 1.0].map(|share| (cell, share))) {
        counts.add(cell, share, f64::from(random.random_range(0..6)));
    }
    let theta = (0..design.params).map(|_| random.random_range(-1.0..1.0)).collect();
    (design.indexed(), counts, theta)
}

fn slope(theta: &[f64], param: usize, f: impl Fn(Vec<f64>) -> f64) -> f64 {
    let moved = |by: f64| {
        f(theta.iter().enumerate().map(|(j, t)| t + by * f64::from(j == param)).collect())
    };
    (moved(1e-5) - moved(-1e-5)) / 2e-5
}

fn as_matrix(design: &Design, information: &Information) -> DMatrix<f64> {
    let column = |j: usize| information.times(design, &densify(&[(j, 1.0)], design.params));
    DMatrix::from_vec(design.params, design.params, (0..design.params).flat_map(column).collect())
}

#[test]
fn gradient_information_and_firth_term_match_finite_differences() {
    for (seed, with_ties) in (0..6).zip([false, true].into_iter().cycle()) {
        let (design, counts, theta) = example(seed, with_ties);
        let prior = vec![0.3; design.params];
        let pinned = vec![false; design.params];
        let plain = Objective::new(&design, &counts, &prior, &pinned);
        let value = |theta: Vec<f64>| {
            log_likelihood(&counts, &design.times(&theta), design.tie.map(|tie| theta[tie]))
                - 0.15 * dot(&theta, &theta)
        };
        let information = |theta: &[f64]| {
            let (_, information) = plain.derivatives(theta, &design.times(theta));
            as_matrix(&design, &information)
        };
        let point = plain.at(theta.clone()).unwrap();
        let firth = Objective { firth: true, ..plain }.at(theta.clone()).unwrap();
        for j in 0..design.params {
            assert!((point.gradient[j] - slope(&theta, j, value)).abs() < 1e-6);
            let penalised =
                |theta: Vec<f64>| information(&theta).determinant().ln() / 2.0 + value(theta);
            assert!((firth.gradient[j] - slope(&theta, j, penalised)).abs() < 1e-6);
            for i in 0..design.params {
                let curvature = -slope(&theta, j, |theta| plain.at(theta).unwrap().gradient[i]);
                assert!((information(&theta)[(i, j)] - curvature).abs() < 1e-6);
            }
        }
        let other: Vec<f64> = theta.iter().map(|t| 0.7 * t).collect();
        let gain = plain.gain(&point, &plain.at(other.clone()).unwrap());
        assert!((gain - (value(other) - value(theta))).abs() < 1e-9);
    }
}

#[test]
fn eliminating_the_block_gives_the_dense_inverse_and_sandwich() {
    let (design, counts, theta) = example(1, true);
    let weights = curvature(&design, &counts, &design.times(&theta), Some(0.2));
    let bread = Information::assemble(&design, &weights, &[0.3; 10]);
    let meat = Information::assemble(&design, &Curvature::of(counts.wins.clone()), &[]);
    let inverse = as_matrix(&design, &bread).try_inverse().unwrap();
    let sandwich = &inverse * as_matrix(&design, &meat) * &inverse;
    let factor = Factor::new(&design, bread, &[false; 10]).unwrap();
    for j in 0..10 {
        assert!((factor.variances(&design)[j] - inverse[(j, j)]).abs() < 1e-10);
        assert!((factor.sandwich_variances(&design, &meat)[j] - sandwich[(j, j)]).abs() < 1e-10);
    }
}

#[test]
fn rank_finds_one_free_direction_for_each_term() {
    let (design, ..) = example(2, false);
    let null = Rank::of(&design, |_| true, &[], &[false; 9]).null_space(&design);
    assert_eq!(null.len(), 2);
    assert!(null.iter().all(|vector| largest(&design.times(&densify(vector, 9))) < 1e-12));
}

#[test]
fn lbfgs_maps_the_last_fall_in_gradient_to_the_last_step() {
    let mut memory = Lbfgs::<f64, 2>::default();
    let curvature = [1.0, 4.0, 9.0];
    for step in [[0.1, 0.2, 0.0], [0.3, -0.1, 0.1], [0.0, 0.1, -0.2]] {
        let fall: Vec<f64> = step.iter().zip(curvature).map(|(s, c)| s * c).collect();
        memory.push(CurvaturePair::new(step.to_vec(), fall.clone(), 0.3));
        let direction = memory.direction(&fall, |remainder| remainder);
        assert!(largest(&difference(&direction, &step)) < 1e-14);
    }
}
