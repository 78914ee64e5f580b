//! The normal prior on the levels of each term that has one.
//!
//! ```text
//! penalty = ½ Σ_term Σ_level θ_level² / σ_term²
//! ```

use super::options::Prior;
use super::terms::Term;

#[derive(Clone, Copy, Debug)]
pub struct TermSpread {
    pub term: usize,
    /// The standard deviation σ that the prior uses, in logits.
    pub sd: f64,
    /// The estimate was zero, which would give every level the same rating and no interval.
    /// `sd` is then the spread that the games can only just tell from none.
    pub at_zero: bool,
}

#[derive(Clone, Debug)]
pub struct Penalty {
    /// One for each fitted term with a prior.
    pub spreads: Vec<TermSpread>,
    /// Each parameter's 1/σ², or 0 without a prior. Empty if no term has one.
    pub precisions: Vec<f64>,
    /// With estimated spreads, what Laplace's criterion adds to the score of the parameters
    /// that have no prior. Otherwise empty.
    pub tilt: Vec<f64>,
}

impl Penalty {
    pub fn new(terms: &[Term], spreads: Vec<TermSpread>, params: usize) -> Self {
        let mut precisions = vec![0.0; if spreads.is_empty() { 0 } else { params }];
        for spread in &spreads {
            for &param in &terms[spread.term].params {
                precisions[param] = spread.sd.powi(-2);
            }
        }
        Self { spreads, precisions, tilt: Vec::new() }
    }

    /// The spreads as given, with one logit for those that are still to be estimated.
    pub fn initial(terms: &[Term], params: usize) -> Self {
        let mut spreads = Vec::new();
        for (t, term) in terms.iter().enumerate().filter(|(_, term)| term.is_fitted()) {
            let sd = match term.prior {
                Prior::None => continue,
                Prior::Fixed(sd) => sd,
                Prior::Estimated | Prior::Random => 1.0,
            };
            spreads.push(TermSpread { term: t, sd, at_zero: false });
        }
        Self::new(terms, spreads, params)
    }
}
