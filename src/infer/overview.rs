//! The result of `report`: every other result, and who leads each term of players.

use super::bootstrap::{Refits, Resample};
use super::check::Checks;
use super::comparison::Comparison;
use super::contrasts::between;
use super::elo::Elo;
use super::heatmap::{Heatmap, SafetyGrid};
use super::intervals::Intervals;
use super::ranks::Ranks;
use super::ratings::{Rating, Ratings};
use crate::data::Side;
use crate::error::{ErrorKind, Result};
use crate::model::Section;
use crate::scale::Scale;

/// Who leads a term of players.
pub enum Lead {
    /// The players fall into groups that cannot be compared.
    Divided {
        term: String,
        groups: usize,
    },
    Only(Rating),
    /// `close` are the rivals that the games cannot tell from the best.
    Best {
        best: Rating,
        close: Vec<String>,
    },
}

/// A part that the games cannot give has its error in its place.
pub struct Overview {
    pub leads: Vec<Lead>,
    pub ratings: Ratings,
    pub comparison: Result<Comparison>,
    pub heatmap: Result<SafetyGrid>,
    pub checks: Result<Checks>,
    pub ranks: Result<Ranks>,
    /// The fitted terms.
    pub terms: Vec<(String, Side)>,
    pub replicates: usize,
    pub seed: u64,
    pub resample: Resample,
}

/// Bad options and an interruption stop the whole report, and other errors only their part.
fn part<T>(result: Result<T>) -> Result<Result<T>> {
    match result {
        Err(error) if error.kind() == ErrorKind::Usage => Err(error),
        result => Ok(result),
    }
}

impl Overview {
    pub fn new(intervals: &Intervals, refits: &Refits, scale: Scale) -> Result<Self> {
        refits.check_fit(&intervals.fit)?;
        let fit = &*intervals.fit.inner;
        let elo = Elo::new(fit, scale);
        let ratings = intervals.ratings(scale);
        let mut leads = Vec::new();
        for (section, (_, rows)) in fit.sections.iter().zip(&ratings.terms) {
            if section.player {
                leads.push(lead(&elo, intervals, section, &ratings.rows[rows.start])?);
            }
        }
        let fitted = fit.terms.iter().filter(|term| term.is_fitted());
        Ok(Self {
            leads,
            ratings,
            comparison: part(Comparison::new(
                refits,
                intervals.confidence,
                intervals.anytime,
                scale,
            ))?,
            heatmap: part(SafetyGrid::new(intervals, &Heatmap::default()))?,
            checks: part(Checks::new(&intervals.fit, refits.seed, scale))?,
            ranks: part(Ranks::new(intervals, refits, None, scale))?,
            terms: fitted.map(|term| (term.name().to_owned(), term.side())).collect(),
            replicates: refits.replicates(),
            seed: refits.seed,
            resample: refits.resample,
        })
    }
}

fn lead(elo: &Elo, intervals: &Intervals, section: &Section, best: &Rating) -> Result<Lead> {
    let groups = section.groups.sets.len();
    if groups > 1 {
        return Ok(Lead::Divided { term: section.name.clone(), groups });
    }
    let order = elo.rated(section);
    let pairs: Vec<(usize, usize)> = order[1..].iter().map(|&rival| (rival, order[0])).collect();
    if pairs.is_empty() {
        return Ok(Lead::Only(best.clone()));
    }
    let contrasts = between(intervals, section, &pairs, elo.scale)?;
    let close = contrasts.iter().filter(|contrast| !contrast.clear);
    let close = close.map(|contrast| contrast.level.to_owned()).collect();
    Ok(Lead::Best { best: best.clone(), close })
}
