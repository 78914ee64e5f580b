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
        slots: (0..cells as u32).flat_map(|cell| [cell % 4, 4 + cell % 3, 7]).collect(),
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
fn a_large_full_block_gives_them_by_matrix_products() {
    let design = Design {
        cells: 600,
        params: 304,
        block: 300,
        signs: vec![-1.0, 1.0, 1.0],
        slots: (0..600).flat_map(|cell| [cell / 2, 300 + cell % 3, 303]).collect(),
        first_number: 304,
        ..Design::default()
    }
    .indexed();
    let mut random = stream(3, 0);
    let mut information = |prior: &[f64]| {
        let weights = (0..600).map(|_| random.random_range(0.1..2.0)).collect();
        Information::assemble(&design, &Curvature::of(weights), prior)
    };
    let bread = information(&[0.3; 304]);
    let meat = information(&[]);
    let inverse = as_matrix(&design, &bread).try_inverse().unwrap();
    let sandwich = &inverse * as_matrix(&design, &meat) * &inverse;
    let factor = Factor::new(&design, bread, &[false; 304]).unwrap();
    for (j, variance) in factor.sandwich_variances(&design, &meat).into_iter().enumerate() {
        assert!((variance - sandwich[(j, j)]).abs() < 1e-10);
    }
    assert!(
        largest(&difference(&factor.variances(&design), inverse.diagonal().as_slice())) < 1e-10
    );
}

#[test]
fn squares_of_sparse_and_of_full_vectors_sum_to_their_outer_products() {
    let mut random = stream(4, 0);
    for entries in [2, 15] {
        let mut vector = |first: usize| -> Sparse {
            (0..entries).map(|k| ((first + 7 * k) % 20, random.random_range(-1.0..1.0))).collect()
        };
        let vectors: Vec<Sparse> = (0..300).map(&mut vector).collect();
        let whole = DMatrix::from_iterator(20, 300, vectors.iter().flat_map(|v| densify(v, 20)));
        let error = information::summed_squares(&vectors, 20) - &whole * whole.transpose();
        assert!(largest(error.as_slice()) < 1e-11);
    }
}

#[test]
fn rank_finds_one_free_direction_for_each_term() {
    let (design, ..) = example(2, false);
    let null = DesignRank::of(&design, |_| true, &[], &[false; 9]).null_space(&design);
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

/// Each of `players` against some others, all of whom are among the first `connected` or all not.
fn pool(players: u32, connected: u32) -> (Design, Counts) {
    let mut random = stream(3, 0);
    let mut slots = Vec::new();
    for own in (0..players).cycle().take(8 * players as usize) {
        let side = if own < connected { 0..connected } else { connected..players };
        let other = side.start
            + (own - side.start + random.random_range(1..side.len() as u32)) % side.len() as u32;
        slots.extend([own, other]);
    }
    let cells = slots.len() / 2;
    let mut counts = Counts::zeros(cells, false);
    for (cell, share) in (0..cells).flat_map(|cell| [(cell, 0.0), (cell, 1.0)]) {
        counts.add(cell, share, f64::from(random.random_range(1..6)));
    }
    let params = players as usize;
    let design = Design {
        cells,
        params,
        signs: vec![1.0, -1.0],
        slots,
        first_number: params,
        ..Design::default()
    };
    (design.indexed(), counts)
}

#[test]
fn a_pools_null_space_is_its_components() {
    let (design, _) = pool(9, 4);
    let ones =
        |players: std::ops::Range<usize>| players.map(|player| (player, 1.0)).collect::<Sparse>();
    assert_eq!(
        DesignRank::of(&design, |_| true, &[], &[false; 9]).null_space(&design),
        [ones(0..4), ones(4..9)]
    );
    let held = std::array::from_fn::<_, 9, _>(|player| player == 1);
    assert_eq!(DesignRank::of(&design, |_| true, &[], &held).null_space(&design), [ones(4..9)]);
}

#[test]
fn a_large_pool_reaches_its_maximum_by_conjugate_gradients_and_inverts_in_panels() {
    let (design, counts) = pool(530, 530);
    let pinned: Vec<bool> = (0..530).map(|player| player == 529).collect();
    let objective = Objective::new(&design, &counts, &[], &pinned);
    assert!(objective.is_worth_approaching());
    let point = objective.at(objective.approach(&vec![0.0; 530]).unwrap().unwrap()).unwrap();
    assert!(largest(&point.gradient) < 1e-6);
    let (_, information) = objective.derivatives(&point.theta, &point.eta);
    let variances = point.factor.variances(&design);
    for player in [0, 191, 192, 300, 528] {
        let column = dense::column(point.factor.dense_inverse(), player);
        let product = information.times(&design, column);
        assert!(largest(&difference(&product[..529], &densify(&[(player, 1.0)], 529))) < 1e-9);
        assert!((variances[player] - column[player]).abs() < 1e-12);
    }
}

#[test]
fn single_entries_give_the_variance_that_a_solve_does() {
    let (design, counts, theta) = example(1, true);
    let point = Objective::new(&design, &counts, &[0.3; 10], &[false; 10]).at(theta).unwrap();
    let vectors =
        [vec![(0, 1.0), (2, -0.5), (5, 2.0), (9, 1.0)], vec![(3, 1.0), (3, 1.0), (8, 0.3)]];
    let solved =
        vectors.each_ref().map(|a| sparse_dot(a, &point.factor.solve(&design, &densify(a, 10))));
    point.factor.expect_many(&design, 1000);
    for (a, solved) in vectors.iter().zip(solved) {
        assert!((point.factor.variance(&design, a) - solved).abs() < 1e-12);
    }
}

#[test]
fn a_sparse_sandwich_is_that_of_the_whole_inverse() {
    let (design, counts, theta) = example(2, true);
    let objective = Objective::new(&design, &counts, &[0.3; 10], &[false; 10]);
    let (_, information) = objective.derivatives(&theta, &design.times(&theta));
    let inverse = as_matrix(&design, &information).try_inverse().unwrap();
    let point = objective.at(theta).unwrap();
    let vectors = [
        vec![(0, 1.0), (2, -0.5), (5, 2.0), (9, 1.0)],
        vec![(2, 3.0), (8, 0.3)],
        vec![(4, -1.0), (7, 0.7)],
        vec![(3, 1.0)],
    ];
    let whole = vectors.each_ref().map(|a| DMatrix::from_vec(10, 1, densify(a, 10)));
    let sandwich = SparseSandwich::new(&design, &point.factor, &vectors[..3]);
    for (i, found) in sandwich.of_each(4, |i| vectors[i].clone()).into_iter().enumerate() {
        let solved = &inverse * &whole[i];
        let expected: f64 = whole[..3].iter().map(|v| v.dot(&solved).powi(2)).sum();
        assert!((found - expected).abs() < 1e-12);
        let variance = point.factor.sparse_variance(&design, &vectors[i]);
        assert!((variance - whole[i].dot(&solved)).abs() < 1e-12);
    }
}
