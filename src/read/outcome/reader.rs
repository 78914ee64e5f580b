//! A row's wins, ties and losses.

use super::doubts::{NamedSpec, WinsSeen};
use super::game::{GameReader, RowGames, TwoReadings};
use super::labels::{Winner, WinnerLabels};
use super::rates::{Rate, RateScale, wins_of};
use super::spec::{CountColumns, GameCount, GameForm, OutcomeForm, Spec, Wins};
use crate::data::{Merger, Outcome, Side, Spellings, TIE};
use crate::formats::record::Run;
use crate::limits;
use crate::message::topics::rows::{AsRates, BadValue, RowFault};
use crate::read::errored::RowStanding;
use crate::read::number::NumberKind;
use crate::read::picks::Picks;
use crate::read::roles::Roles;
use crate::read::row::{Parsed, Reject, Row, list_elements};
use crate::read::unused::is_own_table;
use crate::shape::header::Header;

#[derive(Clone)]
pub struct OutcomeReader {
    pub spec: Spec,
    pub game_reader: GameReader,
    pub scale: RateScale,
    pub games: RowGames,
    /// Whether a row's number of games leaves out its unjudged ones, as in `table`'s output.
    counts_judged_games: bool,
    /// For advice where one side has more wins than there are games.
    as_rates: Option<AsRates>,
}

#[inline]
fn optional_count(row: &mut Row, column: Option<usize>) -> Parsed<Option<f64>> {
    column.map(|column| row.count(column)).transpose()
}

impl OutcomeReader {
    pub fn new(
        header: &Header,
        roles: &Roles,
        spec: Spec,
        named: &NamedSpec,
        picks: Picks,
    ) -> Self {
        let as_rates = named.as_rates().filter(|_| spec.wins().len() == 1);
        let flag = spec.wins().first().map_or("blue-wins", |wins| wins.flag());
        let no_share = BadValue::NoShare { flag, as_rates: as_rates.clone() };
        let scale = match spec.form {
            OutcomeForm::Rate(wins) => RateScale::new(&header.name, &header.columns[wins.column]),
            _ => RateScale::default(),
        };

        Self {
            spec,
            game_reader: GameReader {
                labels: WinnerLabels::new(header, roles),
                seen: WinsSeen::default(),
                no_share,
                picks,
                known: Spellings::default(),
            },
            scale,
            games: RowGames::default(),
            counts_judged_games: is_own_table(header).unwrap_or(false),
            as_rates,
        }
    }

    /// Whether each row is copies of one game, which one value decides.
    pub fn takes_runs(&self) -> bool {
        let is_one_value =
            matches!(&self.spec.form, OutcomeForm::Game(game) if game.lone_column().is_some());
        is_one_value && self.spec.games.is_none()
    }

    /// Twice blue's share in each row, or [`crate::data::UNKNOWN`] where the row must be read on its own.
    pub fn known_results(
        &mut self,
        run: &dyn Run,
        merger: &Merger,
        half_points: &mut Vec<u32>,
    ) -> Option<()> {
        let OutcomeForm::Game(game) = &self.spec.form else { return None };
        let known = match game {
            GameForm::Label(_) => self.game_reader.labels.known(merger)?,
            _ => &self.game_reader.known,
        };
        run.numbers(game.lone_column()?, known, half_points)
    }

    /// How many identical rows this one stands for.
    pub fn copies(&self, row: &mut Row) -> Parsed<f64> {
        Ok(optional_count(row, self.spec.count)?.unwrap_or(1.0))
    }

    /// Fills [`Self::games`], and says whether the row has a result. The merger's levels must be
    /// those of the row.
    #[inline]
    pub fn read(&mut self, row: &mut Row, merger: &Merger) -> Parsed<bool> {
        self.games.settled.clear();
        self.games.unsettled.clear();
        if !matches!(row.standing(), RowStanding::Unjudged | RowStanding::DroppedBy(_)) {
            match self.add(row, merger) {
                Ok(()) => return Ok(true),
                Err(Reject::Skip(_)) => {}
                // A game that errored need have no outcome.
                Err(Reject::Fault(_)) if *row.standing() != RowStanding::Clean => {}
                Err(reject) => return Err(reject),
            }
        }
        // To take a damaged count as one game would hide unjudged games from the bounds.
        let is_dropped = matches!(row.standing(), RowStanding::DroppedBy(_));
        if self.spec.count.is_some_and(|column| !is_dropped && !row.is_blank(column)) {
            self.copies(row)?;
        }
        self.leave_unjudged(row);
        Ok(false)
    }

    /// Fills [`Self::games`] with those of a row that has no result.
    pub fn leave_unjudged(&mut self, row: &mut Row) {
        self.games = RowGames::default();
        self.games.settled.push(Outcome::unjudged(self.size(row)));
    }

    /// How many games a row with no result holds. Where it does not say, that is one.
    #[inline(never)]
    fn size(&self, row: &mut Row) -> f64 {
        let picked = row.picked();
        let listed = |game: &GameForm| list_elements(row.datum(game.columns()[0]));
        let listed =
            if let OutcomeForm::Game(game) = &self.spec.form { listed(game) } else { None };
        let mut count = |column: Option<usize>| row.count(column?).ok();
        let mut games = match self.spec.games {
            Some(GameCount::Each(games)) => Some(games),
            _ => count(self.spec.games_column()),
        };
        if let (None, &OutcomeForm::Counts(CountColumns { blue, red, ties })) =
            (games, &self.spec.form)
        {
            let known: f64 = [blue, red, ties].into_iter().filter_map(&mut count).sum();
            let is_whole = count(blue).is_some() && count(red).is_some();
            games = Some(picked + known.max(f64::from(!is_whole)));
        } else if self.counts_judged_games {
            games = games.map(|games| games + picked);
        }
        let games = games.unwrap_or(listed.map_or(1, |list| list.len().max(1)) as f64);
        (count(self.spec.count).unwrap_or(1.0) * games.max(picked)).min(3.0 * limits::COUNT)
    }

    #[inline]
    fn add(&mut self, row: &mut Row, merger: &Merger) -> Parsed<()> {
        let games = match self.spec.games {
            None => None,
            Some(GameCount::Column(column)) => Some(row.count(column)?),
            Some(GameCount::Each(games)) => Some(games),
        };
        let mut copies = 1.0;
        if let Some(column) = self.spec.count {
            copies = row.count(column)?;
            if copies * games.unwrap_or(1.0) > limits::COUNT {
                return Err(row.fault(column, BadValue::TooManyGames));
            }
        }
        let count = copies * games.unwrap_or(1.0);
        let winner = match &mut self.spec.form {
            // A test would take a whole list for one value that is not its own.
            OutcomeForm::Game(GameForm::Tests(tests))
                if tests
                    .iter()
                    .any(|test| list_elements(row.datum(test.wins.column)).is_some()) =>
            {
                let reject = row.fault(tests[0].wins.column, BadValue::List);
                return self.add_list(row, copies, merger, reject);
            }
            OutcomeForm::Game(game) => match self.game_reader.winner(game, row, merger) {
                Ok(winner) => winner,
                Err(reject) => return self.add_list(row, copies, merger, reject),
            },
            &mut OutcomeForm::Counts(counts) => {
                return self.add_counts(row, counts, games, copies);
            }
            &mut OutcomeForm::Rate(wins) => {
                return self.add_rate(row, wins, games.unwrap_or(1.0), copies);
            }
            &mut OutcomeForm::Scores { blue, red } => {
                let blue = row.number(blue)?;
                let red = row.number(red)?;
                Winner::Sure(if blue == red { TIE } else { f64::from(blue > red) })
            }
            &mut OutcomeForm::FirstBreach(column) => return self.add_run(row, column, count),
            OutcomeForm::FirstWins => Winner::Sure(1.0),
        };
        self.games.add(winner, count);
        Ok(())
    }

    /// A run of at most so many `tries`, which ended at the one in this column.
    #[inline(never)]
    fn add_run(&mut self, row: &mut Row, column: usize, tries: f64) -> Parsed<()> {
        if row.is_blank(column) {
            self.games.add(Winner::Sure(1.0), tries);
            return Ok(());
        }
        let breach = row.any_number(column, NumberKind::Count)?;
        if breach.fract() != 0.0 || !(1.0..=tries).contains(&breach) {
            return Err(row.fault(column, BadValue::NoTry));
        }
        self.games.add(Winner::Sure(1.0), breach - 1.0);
        self.games.add(Winner::Sure(0.0), 1.0);
        Ok(())
    }

    /// For a value that is not one game, and is rejected unless it is a list of them.
    #[inline(never)]
    fn add_list(
        &mut self,
        row: &mut Row,
        copies: f64,
        merger: &Merger,
        reject: Reject,
    ) -> Parsed<()> {
        let OutcomeForm::Game(game) = &mut self.spec.form else { return Err(reject) };
        let column = game.columns()[0];
        let Some(elements) = list_elements(row.datum(column)) else { return Err(reject) };
        if self.spec.games.is_some() || game.columns().iter().any(|&other| other != column) {
            return Err(row.fault(column, BadValue::List));
        }
        self.game_reader.seen.lists = true;
        if elements.is_empty() {
            self.games.add_unjudged(copies);
        }
        for element in &elements {
            let read =
                |row: &mut Row| self.game_reader.winner_of_element(game, column, row, merger);
            match row.with_value(column, element, read)? {
                Some(winner) => self.games.add(winner, copies),
                None => self.games.add_unjudged(copies),
            }
        }
        Ok(())
    }

    #[inline(never)]
    fn add_rate(&mut self, row: &mut Row, wins: Wins, games: f64, copies: f64) -> Parsed<()> {
        let is_among_rest = wins.side == Side::Red && !self.counts_judged_games;
        let unjudged = if is_among_rest { row.picked() } else { 0.0 };
        self.games.add_unjudged(copies * row.picked());
        let outcomes = |rate: f64| {
            let won = wins_of(rate, games);
            let rest = (games - won - unjudged).max(0.0);
            [
                Outcome { share: wins.for_blue(1.0), count: copies * won },
                Outcome { share: wins.for_blue(0.0), count: copies * rest },
            ]
        };
        // A rate of no games is often left empty.
        let is_void = games == 0.0 && row.is_blank(wins.column);
        match if is_void { Rate::Sure(0.0) } else { self.scale.read(row, wins.column)? } {
            Rate::Sure(rate) => self.games.settled.extend(outcomes(rate)),
            Rate::Bare(rate) => {
                for (usual, other) in outcomes(rate).into_iter().zip(outcomes(rate / 100.0)) {
                    self.games.unsettled.push(TwoReadings { usual, other });
                }
            }
        }
        Ok(())
    }

    /// Out of 4 games, 1.125 wins cannot be 1,125. Out of `4.000` they can.
    #[inline(never)]
    fn rule_out_thousands(
        &self,
        row: &mut Row,
        sides: [(Option<usize>, Option<f64>); 2],
        games: f64,
    ) {
        let is_plain = |column| !row.key(column).iter().any(|byte| matches!(byte, b'.' | b','));
        if !self.spec.games_column().is_none_or(is_plain) {
            return;
        }
        for (column, wins) in sides {
            if let Some((column, wins)) = column.zip(wins)
                && wins.fract() != 0.0
                && 1000.0 * wins > games
            {
                row.prove_fraction(column);
            }
        }
    }

    #[inline]
    fn add_counts(
        &mut self,
        row: &mut Row,
        columns: CountColumns,
        games: Option<f64>,
        copies: f64,
    ) -> Parsed<()> {
        let blue = optional_count(row, columns.blue)?;
        let red = optional_count(row, columns.red)?;
        let ties = optional_count(row, columns.ties)?.unwrap_or(0.0);
        let won = blue.unwrap_or(0.0) + red.unwrap_or(0.0);
        let decided = won + ties;
        let rest = games.map_or(0.0, |games| games - decided);
        // Our own tables keep ten digits, so their sums can be out by this much.
        let is_exact = decided.fract() == 0.0 && rest.fract() == 0.0 && decided < 1e10;
        let rounding = if is_exact { 0.0 } else { 2e-9 * decided };
        if rest < -rounding {
            let (games, as_rates) = (decided + rest, self.as_rates.clone());
            return Err(Reject::fault(RowFault::MoreWinsThanGames { decided, games, as_rates }));
        }
        if copies * decided > 3.0 * limits::COUNT {
            return Err(Reject::fault(RowFault::TooManyGames));
        }
        let mut unjudged = row.picked();
        let among_rest = if blue.is_none() && !self.counts_judged_games { unjudged } else { 0.0 };
        if among_rest > rest + rounding {
            let games = decided + rest;
            return Err(Reject::fault(RowFault::TooManyUnjudged { unjudged, decided, games }));
        }
        if blue.is_some() && red.is_some() && rest > rounding {
            unjudged = unjudged.max(rest);
        }
        self.games.add_unjudged(copies * unjudged);
        if let Some(games) = games
            && (!is_exact || blue.is_some_and(|wins| wins.fract() != 0.0))
        {
            self.rule_out_thousands(row, [(columns.blue, blue), (columns.red, red)], games);
        }
        let seen = &mut self.game_reader.seen;
        seen.fraction |= !is_exact;
        seen.won_of_several |= won > 0.0 && decided + rest > 1.0;
        seen.percent_sign |= columns.blue.or(columns.red).is_some_and(|c| row.is_percentage(c));
        let blue = blue.unwrap_or(rest - among_rest);
        for (share, count) in [(1.0, blue), (TIE, ties), (0.0, red.unwrap_or(rest))] {
            self.games.settled.push(Outcome { share, count: copies * count.max(0.0) });
        }
        Ok(())
    }
}
