//! From a matchup's names and covariates to its row of the design.

use crate::model::{Fitted, Role, Term};
use crate::solve::Sparse;

/// A name that the fit has no games of.
pub struct Unseen<'a> {
    pub term: &'a Term,
    pub name: String,
}

/// A term's level in one seat, or `None` if the matchup does not name it.
fn level<'a>(
    fit: &Fitted,
    term: &'a Term,
    columns: &[usize],
    names: &[Option<&str>],
) -> Result<Option<usize>, Unseen<'a>> {
    let own: Option<Vec<&str>> = columns.iter().map(|&column| names[column]).collect();
    let Some(own) = own else { return Ok(None) };
    let number = |(&column, name): (&usize, &&str)| {
        let known = &fit.cells.levels[column];
        known.binary_search_by(|known| known[..].cmp(name)).ok().map(|number| number as u32)
    };
    let tuple: Option<Vec<u32>> = columns.iter().zip(&own).map(number).collect();
    match tuple.and_then(|tuple| term.level_of(&tuple)) {
        Some(level) if term.rated[level] => Ok(Some(level)),
        _ => Err(Unseen { term, name: own.join(":") }),
    }
}

/// Whether `level` of a term that was not fitted is the one that the games have beside `with`.
fn seen_together(fit: &Fitted, term: &Term, level: usize, twin: &Term, with: usize) -> bool {
    let beside = term.seats.iter().zip(&twin.seats).find_map(|(own, twins)| {
        fit.counts.played().find(|&cell| twins[cell] as usize == with).map(|cell| own[cell])
    });
    beside == Some(level as u32)
}

/// `names` has an entry for each of the layout's columns. There is no row if the games do not
/// determine the matchup.
pub fn design_row<'a>(
    fit: &'a Fitted,
    names: &[Option<&str>],
    covariates: &[f64],
) -> Result<Option<Sparse>, Unseen<'a>> {
    let mut levels: Vec<Vec<Option<usize>>> = Vec::new();
    for term in &fit.terms {
        let seats = term.columns.seats().into_iter();
        let own = seats.map(|(columns, _)| level(fit, term, columns, names));
        levels.push(own.collect::<Result<_, _>>()?);
    }
    let mut row: Sparse = fit.structure.intercept.iter().map(|&param| (param, 1.0)).collect();
    for (term, own) in fit.terms.iter().zip(&levels) {
        match term.role {
            Role::Fitted => {
                for (&level, (_, sign)) in own.iter().flatten().zip(term.columns.seats()) {
                    row.push((term.params[level], sign));
                }
            }
            Role::Included(twin) | Role::Repeats(twin) => {
                let mut named = own.iter().zip(&levels[twin]).filter_map(|(a, b)| a.zip(*b));
                if !named.all(|(own, with)| seen_together(fit, term, own, &fit.terms[twin], with)) {
                    return Ok(None);
                }
            }
            Role::LeftOut => {}
        }
    }
    for (value, covariate) in covariates.iter().zip(&fit.structure.covariates) {
        row.push((covariate.param, (value - covariate.centre) / covariate.spread));
    }
    Ok((fit.determines(&row) && fit.respects_aliases(&row)).then_some(row))
}
