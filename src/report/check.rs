//! Whether the model fits, as one long table.

use super::describe::{Elo, games_words, method};
use super::table::{row, share_text};
use super::{Block, Chart, Shown, Table};
use crate::error::{Error, Note, Result};
use crate::infer::check::{self, Dispersion, FOLDS, chi_squared_tail};
use crate::model::{Fit, Fitted};
use crate::scale::Scale;
use crate::words::{amount, count, names, printable, quoted, series};

const COLUMNS: [&str; 9] =
    ["section", "item", "versus", "games", "value", "expected", "statistic", "df", "p_value"];
const NONE: Option<f64> = None;

fn overall(table: &mut Table, fit: &Fitted) {
    let (dispersion, deviance, aic) = (Dispersion::of(fit), check::deviance(fit), check::aic(fit));
    let (games, degrees) = (fit.counts.total(), dispersion.degrees.max(0.0));
    let p_value = dispersion.ratio().and_then(|_| chi_squared_tail(dispersion.pearson, degrees));
    table.rows.push(row!["fit", "deviance", NONE, games, deviance, NONE, NONE, degrees, NONE]);
    table.rows.push(row![
        "fit",
        "dispersion",
        NONE,
        games,
        dispersion.ratio(),
        1.0,
        dispersion.pearson,
        degrees,
        p_value
    ]);
    table.rows.push(row!["fit", "aic", NONE, games, aic, NONE, NONE, check::parameters(fit), NONE]);
    let mut block = Block::new("overall", &["", "value", ""]);
    let mut line = |name: &str, value: Option<f64>, meaning: String| {
        block.rows.push(vec![Shown::text(name), Shown::number(value, 2), Shown::text(meaning)])
    };
    line("deviance", Some(deviance), format!("on {} of freedom", amount(degrees, "degree")));
    line(
        "dispersion",
        dispersion.ratio(),
        "near 1 if matchups differ from the ratings only by chance".to_owned(),
    );
    line("AIC", Some(aic), "lower is better, between models of the same games".to_owned());
    table.blocks.push(block);
}

fn terms(table: &mut Table, fit: &Fitted) -> Result<()> {
    let mut block =
        Block::new("what each term adds (likelihood ratio)", &["", "statistic", "df", "p", ""]);
    for test in check::term_tests(fit)? {
        let (statistic, degrees) = test.loss.filter(|loss| loss.1 > 0).unzip();
        let p_value = statistic
            .zip(degrees)
            .and_then(|(statistic, degrees)| chi_squared_tail(statistic, degrees as f64));
        table.rows.push(row![
            "term",
            test.name,
            NONE,
            NONE,
            NONE,
            NONE,
            statistic,
            degrees.map(|d| d as f64),
            p_value
        ]);
        let remark =
            if statistic.is_none() { "cannot be tested apart from the other terms" } else { "" };
        block.rows.push(vec![
            Shown::text(test.name),
            Shown::number(statistic, 1),
            Shown::number(degrees.map(|d| d as f64), 0),
            Shown::p_value(p_value),
            Shown::text(remark),
        ]);
    }
    table.blocks.push(block.trimmed());
    if fit.cells.has_units()
        || fit.cells.layout.weight.is_some()
        || Dispersion::of(fit).warning().is_some()
    {
        let what = "the tests of terms assume independent games and a model that fits, so here their p-values are too small";
        table.add_notes([Note::warning("tests_optimistic", what)
            .remedy("rely on robust or clustered intervals and contrasts instead")]);
    }
    Ok(())
}

fn validation(table: &mut Table, fit: &Fitted, seed: u64) -> Result<()> {
    let sums = check::validate(fit, seed)?;
    let unit = if fit.cells.layout.cluster.is_some() { "clusters" } else { "games" };
    let mut block = Block::new(
        format!("predicting unseen {unit} ({FOLDS}-fold cross-validation; lower is better)"),
        &["", "model", "constant"],
    );
    for (name, [model, constant]) in [("log_loss", sums.log_loss), ("brier", sums.brier)]
        .map(|(name, scores)| (name, scores.map(|sum| sum / sums.games)))
    {
        table.rows.push(row![
            "cross_validation",
            name,
            NONE,
            sums.games,
            model,
            constant,
            NONE,
            NONE,
            NONE
        ]);
        block.rows.push(vec![
            Shown::text(name.replace('_', " ").replace("brier", "Brier score")),
            Shown::number(model, 4),
            Shown::number(constant, 4),
        ]);
    }
    if sums.skipped > 0.0 {
        let what = format!(
            "{} could not be predicted from the other folds, and are left out of the cross-validation",
            amount(sums.skipped, "game")
        );
        table.add_notes([Note::new("not_validated", what)]);
    }
    if sums.games > 0.0 && sums.log_loss[0] >= sums.log_loss[1] {
        let what = "the ratings predict unseen games no better than a constant does";
        table.add_notes([Note::warning("no_skill", what)
            .remedy("their order may be noise; add games, drop terms, or shrink with --prior-sd")]);
    }
    let (mut calibration, mut points) = (
        Block::new(
            "calibration of those predictions",
            &["predicted", "games", "mean predicted", "actual"],
        ),
        Vec::new(),
    );
    for (bin, &[games, predicted, actual]) in
        sums.calibration.iter().enumerate().filter(|(_, sums)| sums[0] > 0.0)
    {
        let (name, predicted, actual) =
            (format!("{}% to {}%", 10 * bin, 10 * bin + 10), predicted / games, actual / games);
        table.rows.push(row![
            "calibration",
            name,
            NONE,
            games,
            actual,
            predicted,
            NONE,
            NONE,
            NONE
        ]);
        calibration.rows.push(vec![
            Shown::text(name),
            Shown::count(games),
            Shown::percent(predicted),
            Shown::percent(actual),
        ]);
        points.push([predicted, actual, games]);
    }
    table.blocks.extend([block, calibration].into_iter().filter(|_| sums.games > 0.0));
    table.chart = Some(Chart::Calibration(points));
    Ok(())
}

fn worst(table: &mut Table, fit: &Fitted) {
    let mut block = Block::new(
        "worst-fitting cells",
        &[&fit.cells.layout.columns.join(" / "), "games", "actual", "predicted", "z"],
    );
    for (cell, z) in check::worst_cells(fit, 10) {
        let (name, games) = (fit.cells.describe(cell), fit.counts.games(cell));
        let (actual, predicted) =
            (fit.counts.points(cell) / games, fit.safety(fit.point.eta[cell])[0]);
        let first = fit.cells.tallies.partition_point(|tally| (tally.cell as usize) < cell);
        let own = fit.cells.tallies[first..].iter().take_while(|tally| tally.cell as usize == cell);
        let games =
            fit.cells.layout.weight.as_ref().map_or(games, |_| own.map(|tally| tally.count).sum());
        table.rows.push(row!["worst_cell", name, NONE, games, actual, predicted, z, NONE, NONE]);
        block.rows.push(vec![
            Shown::text(name),
            Shown::count(games),
            Shown::percent(actual),
            Shown::percent(predicted),
            Shown::number(z, 1),
        ]);
    }
    table.blocks.extend((!block.rows.is_empty()).then_some(block));
}

fn reversals(table: &mut Table, fit: &Fitted, scale: Scale) {
    const SHOWN: usize = 20;
    let (elo, (found, skipped)) = (Elo::new(fit, scale), check::reversals(fit));
    let mut block = Block::new(
        "reversals: rated lower, but did better in a direct comparison",
        &["term", "level", "versus", "Elo gap", "games", "won", "rival won", "z"],
    );
    let mut sentences = Vec::new();
    for (i, reversal) in found.iter().enumerate() {
        let (section, [own, rival]) = (reversal.section, reversal.shares);
        let (up, down) = (&section.levels[reversal.better], &section.levels[reversal.worse]);
        let gap =
            elo.rating(section, up).zip(elo.rating(section, down)).map(|(up, down)| up - down);
        let p_value = chi_squared_tail(reversal.z.powi(2), 1.0);
        table.rows.push(row![
            "reversal",
            format!("{}: {}", section.name, up.label),
            down.label,
            reversal.games,
            own,
            rival,
            reversal.z,
            NONE,
            p_value
        ]);
        if i < SHOWN {
            let names = [&section.name, &up.label, &down.label].map(Shown::text);
            let figures = [
                Shown::number(gap, 0),
                Shown::count(reversal.games),
                Shown::percent(own),
                Shown::percent(rival),
                Shown::number(reversal.z, 1),
            ];
            block.rows.push(names.into_iter().chain(figures).collect());
        }
        let (term, own, rival) = (printable(&section.name), share_text(own), share_text(rival));
        sentences.push(format!(
            "{term} {} is rated below {} but won {own} to its {rival}",
            quoted(&up.label),
            quoted(&down.label)
        ));
    }
    if !found.is_empty() {
        block.heading += &if found.len() > SHOWN {
            format!(" (the strongest {SHOWN} of {})", found.len())
        } else {
            String::new()
        };
        table.blocks.push(block);
        let what = format!(
            "{} against the direct comparison, with all else equal: {}",
            count(found.len(), "reversal"),
            series(sentences, 4)
        );
        table.add_notes([Note::warning("reversal", what).remedy("do not quote these orders from the ratings; an a:b term lets a level's effect vary, though among many pairs a weak reversal can be chance")]);
    }
    let what = format!("{} has too many levels to be searched for reversals", names(&skipped));
    table.add_notes((!skipped.is_empty()).then(|| Note::new("reversals_skipped", what)));
}

impl Fit {
    /// Whether the model fits and what each term adds. `seed` draws the cross-validation's folds.
    pub fn check(&self, seed: u64, scale: Scale) -> std::result::Result<Table, Error> {
        let fit = &*self.inner;
        let mut table = Table::new(
            format!("Checks of the fit to {} by {}", games_words(fit), method(fit)),
            COLUMNS,
        );
        table.describe_fit(&crate::infer::summary::FitSummary::new(fit, scale));
        overall(&mut table, fit);
        terms(&mut table, fit)?;
        validation(&mut table, fit, seed)?;
        worst(&mut table, fit);
        reversals(&mut table, fit, scale);
        Ok(table)
    }
}
