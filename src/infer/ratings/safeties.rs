//! What the model predicts of each blue player, over the table's own mix of everything else.

use crate::data::Side;
use crate::infer::elo::Elo;
use crate::model::{Fitted, ReferenceGrid, Role, Section};

#[derive(Clone, Copy, Debug, Default)]
pub struct Safeties {
    pub mean: Option<f64>,
    /// The least over all attackers.
    pub worst: Option<f64>,
}

/// One for each level of the section. Only the blue players have any values.
pub fn safeties(elo: &Elo, section: &Section) -> Vec<Safeties> {
    let levels = section.levels.len();
    let Some(blue) = section.term.filter(|_| section.player && section.side == Side::Blue) else {
        return vec![Safeties::default(); levels];
    };
    let means = || {
        let wanted: Vec<Vec<usize>> = (0..levels).map(|level| vec![level]).collect();
        ReferenceGrid::new(elo.fit, &[(blue, 0)], false).safeties(&wanted)
    };
    let (means, worst) = rayon::join(means, || worst(elo, blue));
    let worst = worst.unwrap_or_else(|| vec![None; levels]);
    means.into_iter().zip(worst).map(|(mean, worst)| Safeties { mean, worst }).collect()
}

/// Whether choosing a level of the term changes nothing else in a game. Only then does a higher
/// rating mean a stronger attack on everyone.
fn stands_alone(fit: &Fitted, t: usize) -> bool {
    let term = &fit.terms[t];
    let tied_to_it = fit.terms.iter().any(|other| {
        let nested = other.parents.iter().any(|parent| parent.term == t);
        other.role != Role::LeftOut && (nested || other.extends(term))
    });
    term.parents.is_empty() && !tied_to_it
}

/// `None` if there are no attackers, or the games do not connect them.
fn worst(elo: &Elo, blue: usize) -> Option<Vec<Option<f64>>> {
    let fit = elo.fit;
    let is_attackers = |section: &&Section| section.player && section.side == Side::Red;
    let section = fit.sections.iter().find(is_attackers).filter(|red| !red.groups.disconnected)?;
    let red = section.term?;
    let mut attackers = elo.rated(section);
    if stands_alone(fit, red) {
        attackers.truncate(1);
    }
    let mut wanted = Vec::new();
    for level in 0..fit.terms[blue].labels.len() {
        wanted.extend(attackers.iter().map(|&attacker| vec![level, attacker]));
    }
    let found = ReferenceGrid::new(fit, &[(blue, 0), (red, 0)], false).safeties(&wanted);
    let least = |each: &[Option<f64>]| {
        each.iter().try_fold(1.0f64, |least, safety| Some(least.min((*safety)?)))
    };
    Some(found.chunks(attackers.len()).map(least).collect())
}
