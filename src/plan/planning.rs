//! From games and a budget to a schedule.

use std::collections::BTreeMap;

use super::allocation::{Allocation, CandidateNeed, allocate};
use super::candidates::{PlanMatchup, PlanMatchups};
use super::costs;
use super::goal::{Balanced, GoalQuantity, quantities};
use super::options::{Goal, Plan};
use super::posterior::{Posterior, sides};
use super::schedule::{Forecast, Job, Purchase, Schedule, Tasks};
use crate::data::{Cells, Games, Side};
use crate::limits;
use crate::message::questions::{self, UseOfGames};
use crate::message::topics::fitting::FitNote;
use crate::message::topics::planning::{BudgetShortfall, PlanError, PlanNote, SafetyErrors};
use crate::message::words::quoted;
use crate::message::{Flag, Message, Note, Result};
use crate::observed::{End, Shifted};
use crate::scale::Scale;
use crate::stats::Reference;

/// Forecasts are given for so many quantities.
const MOST_FORECASTS: usize = 24;

fn check(cells: &Cells, plan: &Plan) -> Result<()> {
    plan.check()?;
    if cells.audited().is_some_and(|runs| runs.budgets.len() > 1) {
        return Err(PlanError::PlanForSeveralBudgets.into());
    }
    if plan.goal == Some(Goal::Worst) && sides(&cells.layout).iter().any(Vec::is_empty) {
        return Err(PlanError::WorstNeedsSides.into());
    }
    Ok(())
}

fn check_budget(budget: f64, candidates: impl Iterator<Item = f64>) -> Result<()> {
    let cheapest = candidates.fold(f64::INFINITY, f64::min);
    if budget < cheapest {
        return Err(PlanError::BudgetBelowOneGame { budget, cheapest }.into());
    }
    if budget / cheapest > limits::PLANNED_GAMES {
        return Err(PlanError::BudgetTooLarge { limit: limits::PLANNED_GAMES }.into());
    }
    Ok(())
}

/// One category's model, goal and needs.
struct CategoryPlan<'a> {
    matchups: &'a [PlanMatchup],
    posterior: Posterior,
    quantities: Vec<GoalQuantity>,
    needs: Vec<f64>,
    /// `march: `, or nothing without categories.
    prefix: String,
}

impl<'a> CategoryPlan<'a> {
    fn new(all: &PlanMatchups, matchups: &'a [PlanMatchup], plan: &Plan) -> Result<Self> {
        let posterior = Posterior::new(all, matchups, plan.goal == Some(Goal::Worst))?;
        let model = posterior.model();
        let players = model.sections.iter().filter(|section| section.player);
        let most_quantities = match plan.goal.unwrap_or_default() {
            _ if !plan.between.is_empty() => 1,
            Goal::Worst => model.design().params,
            _ => players.map(|section| section.levels.len()).sum(),
        };
        if most_quantities * matchups.len() > limits::PLAN_WORK {
            return Err(PlanError::GoalTooLarge { matchups: matchups.len() }.into());
        }
        let quantities = quantities(&posterior, plan)?;
        let needs = Balanced::new(&posterior, |_| true)?.needs(&quantities)?;
        let prefix = all.category_of(matchups).map_or(String::new(), |name| format!("{name}: "));
        Ok(Self { matchups, posterior, quantities, needs, prefix })
    }

    fn forecasts(&self, added: &[f64], most: usize) -> Result<Vec<Forecast>> {
        let mut shown: Vec<&GoalQuantity> = self.quantities.iter().collect();
        shown.sort_by(|a, b| b.weight.total_cmp(&a.weight));
        shown.truncate(most);
        let errors = |games: &[f64]| -> Result<_> {
            Ok(Balanced::new(&self.posterior, |cell| games[cell] > 0.0)?.errors(&shown, games))
        };
        let played: Vec<f64> = self.matchups.iter().map(|matchup| matchup.games).collect();
        let planned: Vec<f64> = played.iter().zip(added).map(|(old, new)| old + new).collect();
        let elo = |error: Option<f64>| error.map(|logits| Scale::default().elo(logits));
        let forecast = |(quantity, (before, after)): (&&GoalQuantity, _)| Forecast {
            name: format!("{}{}", self.prefix, quantity.name),
            before: elo(before),
            after: elo(after),
        };
        let both = errors(&played)?.into_iter().zip(errors(&planned)?);
        Ok(shown.iter().zip(both).map(forecast).collect())
    }
}

fn budget_warning(allocation: &Allocation) -> Option<Note> {
    let shortfall = if allocation.added.iter().all(|&games| games == 0.0) {
        BudgetShortfall::NoGame { next_cost: allocation.next_cost }
    } else if allocation.short > 0 {
        BudgetShortfall::BelowTwoGames { candidates: allocation.short }
    } else {
        return None;
    };
    Some(PlanNote::BudgetTooSmall { shortfall }.into())
}

fn input_notes(cells: &Cells, jobs: &[Job]) -> Vec<Note> {
    let mut notes = Vec::new();
    if !cells.layout.covariates.is_empty() {
        notes.push(Note::unused_option(Flag::Named("covariate")));
    }
    if let Some(second) = cells.clusterings.get(1) {
        notes.push(PlanNote::CrossedNotPlanned { column: second.name.clone() }.into());
    }
    if !cells.clusterings.is_empty() && jobs.iter().any(|job| job.task.is_none()) {
        notes.push(PlanNote::NoTasksKnown.into());
    }
    notes.extend(honest_runs_note(cells, jobs));
    notes
}

impl Games {
    /// Which games to run next. Categories are modelled apart, and share the budget.
    pub fn plan(&self, plan: &Plan) -> Result<Schedule> {
        self.cells.refuse_reviews("plan")?;
        let cells = &*self.cells;
        questions::ask(&cells.notes, UseOfGames::Intervals)?;
        check(cells, plan)?;
        let matchups = PlanMatchups::new(cells, &plan.candidates)?;
        let costs = costs::of_matchups(&matchups, &plan.costs, cells)?;
        let open: Vec<usize> =
            (0..costs.len()).filter(|&place| matchups.all[place].is_candidate).collect();
        check_budget(plan.budget, open.iter().map(|&place| costs[place]))?;

        let of_category = |category| {
            CategoryPlan::new(&matchups, category, plan).map_err(|error| {
                match matchups.category_of(category) {
                    Some(name) => error.within(format!("in {}", quoted(name))),
                    None => error,
                }
            })
        };
        let parts: Vec<CategoryPlan> =
            matchups.categories().map(of_category).collect::<Result<_>>()?;
        let needs: Vec<f64> = parts.iter().flat_map(|part| part.needs.iter().copied()).collect();
        let safeties: Vec<f64> =
            parts.iter().flat_map(|part| part.posterior.safeties.iter().copied()).collect();
        let candidate = |&place: &usize| CandidateNeed {
            need: needs[place],
            games: matchups.all[place].games,
            cost: costs[place],
        };
        let allocation =
            allocate(&open.iter().map(candidate).collect::<Vec<_>>(), plan.budget, plan.seed);
        let mut added = vec![0.0; costs.len()];
        for (&place, &games) in open.iter().zip(&allocation.added) {
            added[place] = games;
        }

        let mut forecasts = Vec::new();
        let mut rest = &added[..];
        for part in parts.iter().filter(|_| cells.clusterings.is_empty()).take(MOST_FORECASTS) {
            let (own, others) = rest.split_at(part.matchups.len());
            forecasts.extend(part.forecasts(own, MOST_FORECASTS.div_ceil(parts.len()))?);
            rest = others;
        }
        let purchase = Purchase { matchups: &matchups, added, costs };
        let mut jobs = purchase.jobs(Tasks::new(cells).as_ref(), &safeties)?;
        let of_models = parts.iter().flat_map(|part| &part.posterior.model().notes);
        let mut notes = [cells.notes.clone(), matchups.notes.clone()].concat();
        let is_disconnected =
            |note: &&Note| matches!(note.message(), Message::FitNote(FitNote::Disconnected { .. }));
        notes.extend(of_models.filter(is_disconnected).take(2).cloned());
        notes.extend(budget_warning(&allocation));
        notes.extend(input_notes(cells, &jobs));
        // The category follows the terms, even if it is one of them.
        let mut columns = cells.layout.columns.clone();
        if let Some(by) = cells.layout.by {
            columns[by..].rotate_left(1);
            jobs.iter_mut().for_each(|job| job.levels[by..].rotate_left(1));
        }
        Ok(Schedule {
            columns,
            cost: jobs.iter().map(|job| job.cost).sum(),
            games: purchase.added.iter().sum(),
            jobs,
            plan: plan.clone(),
            spending: purchase.spending(),
            forecasts,
            rows: cells.rows.clone(),
            notes,
        })
    }
}

/// Under an audit budget, says whether more honest runs would help more than more attacks. It sets
/// the error that each protocol's safety has from its threshold against that from its attacks, once
/// the `jobs` have run.
fn honest_runs_note(cells: &Cells, jobs: &[Job]) -> Option<Note> {
    let shifted = Shifted::new(cells, 0.95)?;
    let blue = cells.layout.columns_of(Side::Blue);
    let mut protocols: BTreeMap<Vec<&str>, (Vec<usize>, f64)> = BTreeMap::new();
    for cell in 0..cells.len() {
        let name = blue.iter().map(|&column| cells.name(cell, column)).collect();
        protocols.entry(name).or_default().0.push(cell);
    }
    for job in jobs {
        let name: Vec<&str> = blue.iter().map(|&column| &job.levels[column][..]).collect();
        protocols.entry(name).and_modify(|(_, planned)| *planned += job.games as f64);
    }
    let errors = |(name, (own, planned)): (&Vec<&str>, &(Vec<usize>, f64))| {
        let portions = cells.portions(own);
        let games: f64 = portions.iter().map(|portion| portion.games).sum();
        let safety =
            (portions.iter().map(|portion| portion.wins).sum::<f64>() + 0.5) / (games + 1.0);
        let of_attacks = (safety * (1.0 - safety) / (games + planned)).sqrt();
        let range = shifted.safety(own, End::Best) - shifted.safety(own, End::Worst);
        let of_threshold = range / (2.0 * Reference::Normal.critical(0.9));
        let errors = SafetyErrors { protocol: name.join(":"), of_threshold, of_attacks };
        (games > 0.0 && of_threshold > of_attacks).then_some(errors)
    };
    let protocols: Vec<SafetyErrors> = protocols.iter().filter_map(errors).collect();
    let note = if protocols.is_empty() {
        PlanNote::HonestRunsSuffice
    } else {
        PlanNote::HonestRunsNeeded { protocols }
    };
    Some(note.into())
}
