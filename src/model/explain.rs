//! Saying in words what the games cannot determine, and what would help.

use super::options::Ties;
use super::sections::{Section, Status};
use super::separation::{Components, Split};
use super::structure::Structure;
use super::terms::Term;
use crate::data::{Cells, Side, TIE};
use crate::error::{Error, Note, Result};
use crate::solve::{Counts, Sparse};
use crate::words::{amount, count, grouped, names, printable, quoted, series};

pub struct Separation {
    /// By parameter: whether it is named as separated.
    pub moved: Vec<bool>,
    cause: String,
}

impl Separation {
    pub fn new(
        found: std::result::Result<Split, Components>,
        cells: &Cells,
        terms: &[Term],
        structure: &Structure,
        counts: &Counts,
    ) -> Result<Self> {
        let params = structure.design.params;
        let mut moved = vec![false; params];
        let pattern = match found {
            Ok(split) => {
                let moves: Vec<Sparse> =
                    split.basis.iter().map(|v| structure.as_reported(terms, v)).collect();
                moved = split.moved(&moves, params)?;
                name_swept_players(&mut moved, terms, counts);
                structure.design.tie.iter().for_each(|&tie| moved[tie] = split.tie);
                let swept = (0..cells.len()).filter(|&cell| split.cells[cell]);
                match series(swept.map(|cell| printable(&cells.describe(cell))), 2) {
                    _ if split.tie => "nothing in the games bounds the tie parameter, which --ties half does not need".to_owned(),
                    shown => format!("one side won every game of {shown}, and no other game holds those ratings back"),
                }
            }
            Err(components) => {
                components.outsiders().into_iter().for_each(|param| moved[param] = true);
                ladder(&components, terms)
            }
        };
        let mut culprits = Vec::new();
        for term in terms.iter().filter(|term| term.is_fitted()) {
            let records = term.records(counts);
            for level in term.rated_levels().filter(|&level| moved[term.params[level]]) {
                let (games, wins) = records[level];
                let record = match term.side() {
                    Side::Context if wins == games || wins == 0.0 => {
                        format!(" (one side won all {})", amount(games, "game"))
                    }
                    _ if wins == 0.0 => format!(" (won none of {})", amount(games, "game")),
                    _ if wins == games => format!(" (lost none of {})", amount(games, "game")),
                    _ => String::new(),
                };
                culprits.push(format!(
                    "{} {}{record}",
                    printable(term.name()),
                    quoted(&term.labels[level])
                ));
            }
        }
        let numbers = (0..params).filter(|&param| moved[param]);
        culprits.extend(numbers.filter_map(|param| number_name(cells, structure, param)));
        let cause = format!(
            "maximum likelihood has no finite answer for {}\n  {pattern}",
            series(culprits, 12)
        );
        Ok(Self { moved, cause })
    }

    pub fn note(&self) -> Note {
        Note::warning("separation", &self.cause).remedy(
            "showing Firth's estimate; --interval profile gives a better bound for a separated level",
        )
    }

    pub fn refusal(&self) -> Error {
        Error::not_estimable(&self.cause)
            .remedy("--method auto gives Firth's estimate, which is always finite")
    }
}

/// The cheapest direction can move only a covariate or a lone player, whose rating is fixed.
/// Then the players who won or lost everything are the ones that a reader must be warned of.
fn name_swept_players(moved: &mut [bool], terms: &[Term], counts: &Counts) {
    let varied = || terms.iter().filter(|term| term.is_fitted() && term.rated_levels().count() > 1);
    if varied().flat_map(Term::rated_params).any(|param| moved[param]) {
        return;
    }
    for term in varied().filter(|term| term.player) {
        for (&param, (games, wins)) in term.params.iter().zip(term.records(counts)) {
            moved[param] = games > 0.0 && (wins == 0.0 || wins == games);
        }
    }
}

fn ladder(components: &Components, terms: &[Term]) -> String {
    let mut labels = vec![""; components.strong.len()];
    for term in terms.iter().filter(|term| term.is_fitted()) {
        term.params.iter().zip(&term.labels).for_each(|(&param, label)| labels[param] = label);
    }
    let members = |component: &Vec<usize>| {
        let mut members: Vec<&str> = component.iter().map(|&param| labels[param]).collect();
        members.sort_unstable();
        format!("[{}]", names(members))
    };
    let divided = components.leagues().into_iter().filter(|league| league.len() > 1);
    let listed =
        series(divided.flat_map(|league| league.iter().map(members).collect::<Vec<_>>()), 12);
    format!("no one in these groups ever took a point from an earlier one: {listed}")
}

fn number_name(cells: &Cells, structure: &Structure, param: usize) -> Option<String> {
    let covariate = structure.covariates.iter().position(|covariate| covariate.param == param);
    match covariate {
        Some(q) => Some(format!("covariate {}", quoted(&cells.layout.covariates[q]))),
        None if structure.intercept == Some(param) => Some("the advantage".to_owned()),
        None => (structure.design.tie == Some(param)).then(|| "the tie parameter".to_owned()),
    }
}

/// Refuses a term that has a level for nearly every game, as an id column has.
pub fn refuse_ids(terms: &[Term], counts: &Counts, with_prior: bool) -> Result<()> {
    let games = counts.total();
    let is_id = |term: &&Term| {
        let levels = term.rated_levels().count() as f64;
        levels >= 500.0 && levels > 0.9 * games * term.seats.len() as f64
    };
    let Some(term) = terms.iter().find(is_id).filter(|_| !with_prior) else { return Ok(()) };
    let (name, levels) = (quoted(term.name()), count(term.labels.len(), "level"));
    Err(Error::input(format!(
        "{name} has {levels} in {}, so it looks like an id and no level can be rated",
        amount(games, "game")
    ))
    .remedy("leave it out of the terms, or pass it to --cluster; if it is a term, add --prior-sd"))
}

pub fn ties(cells: &Cells, ties: Ties) -> Vec<Note> {
    let tied: f64 =
        cells.tallies.iter().filter(|tally| tally.share == TIE).map(|tally| tally.count).sum();
    let note = Note::new(
        "ties_dropped",
        format!("left out {}, as --ties drop asks", amount(tied, "tied game")),
    );
    if ties == Ties::Drop && tied > 0.0 { vec![note] } else { Vec::new() }
}

/// Notes on the advantage and on covariates that depend on the other parameters.
pub fn numbers(
    cells: &Cells,
    structure: &Structure,
    aliased: &[usize],
    held: &[bool],
) -> Vec<Note> {
    let note = |&param: &usize| {
        let name = number_name(cells, structure, param)?;
        let what = format!("{name} is constant or follows from the other terms and covariates");
        Some(if held[param] {
            Note::warning("aliased_number", format!("{what}, so it is left out"))
                .remedy("the ratings include its effect; to separate it, play the same matchup with two values of it")
        } else {
            Note::new("aliased_number", what)
                .remedy("the prior, not the games, decides how much goes to it")
        })
    };
    let mut notes: Vec<Note> = aliased.iter().filter_map(note).collect();
    if structure.advantage && !cells.layout.advantage {
        let what = "the adjustments average 0, so what they share is reported as an advantage for blue, or side A";
        notes.push(Note::new("advantage_added", what));
    }
    notes
}

pub fn groups(sections: &[Section], terms: &[Term]) -> Vec<Note> {
    let divided: Vec<&Section> =
        sections.iter().filter(|section| section.groups.disconnected).collect();
    let first = |section: &Section, set: usize| {
        quoted(&section.levels[section.groups.sets[set].1[0]].label)
    };
    let note = |section: &&Section| {
        let members = |(_, set): &(String, Vec<usize>)| {
            format!(
                "[{}]",
                series(set.iter().map(|&level| quoted(&section.levels[level].label)), 4)
            )
        };
        let (name, sets) = (quoted(&section.name), &section.groups.sets);
        let what = format!(
            "{name} falls into {} groups that the games do not connect: {}",
            grouped(sets.len() as f64),
            series(sets.iter().map(members), 4)
        );
        let others: Vec<&&Section> =
            divided.iter().filter(|other| other.name != section.name).collect();
        let interaction = terms.iter().find(|term| {
            term.parents.is_empty() && section.term.is_some_and(|t| term.extends(&terms[t]))
        });
        let (a, b) = (first(section, 0), first(section, 1));
        let remedy = match (interaction, others.first()) {
            (Some(term), _) => format!(
                "list {} beside one of its main terms, under the same flag, to centre it in them",
                quoted(term.name())
            ),
            (_, None) if section.side == Side::Both => {
                format!("a game between {a} and {b} would connect two of them")
            }
            (_, Some(other)) => format!(
                "they cannot be told from differences in {}; playing both {a} and {b} with the same {}, such as {}, would connect two of them",
                names(others.iter().map(|other| &other.name)),
                printable(&other.name),
                first(other, 0)
            ),
            (_, None) => {
                format!("playing {a} and {b} in otherwise equal games would connect two of them")
            }
        };
        Note::warning("disconnected", what)
            .remedy(format!("compare ratings only within a group; {remedy}"))
    };
    divided.iter().map(note).collect()
}

pub fn unrated(sections: &[Section]) -> Vec<Note> {
    let note = |section: &Section| {
        let unrated = section.levels.iter().filter(|level| level.status == Status::Unrated);
        let labels: Vec<&str> = unrated.map(|level| &level.label[..]).collect();
        let what = format!(
            "no games, and so no rating, for {} {}",
            printable(&section.name),
            names(&labels)
        );
        (!labels.is_empty()).then(|| Note::new("unrated", what))
    };
    sections.iter().filter_map(note).collect()
}
