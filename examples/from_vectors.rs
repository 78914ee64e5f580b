//! Fits games that are in memory, and reads the results as numbers. The counts are made up.
//!
//! Run it with `cargo run --release --example from_vectors`.

use arenafit::{Bootstrap, Error, Games, Model, Scale};

fn main() -> Result<(), Error> {
    let protocols = vec!["monitor", "monitor", "editor", "editor"];
    let attackers = vec!["backdoor", "injection", "backdoor", "injection"];
    let blue_wins = vec![60.0, 75.0, 70.0, 82.0];
    let red_wins = vec![40.0, 25.0, 30.0, 18.0];
    let games = Games::builder()
        .blue("protocol", protocols)
        .red("attacker", attackers)
        .wins(blue_wins, red_wins)
        .build()?;
    let fit = Model::arena().fit(&games)?;

    let scale = Scale::default();
    let intervals = fit.wald()?;
    let ratings = intervals.ratings(scale);
    for note in ratings.notes() {
        eprintln!("{note}");
    }
    for rating in &ratings.rows {
        if let (Some(elo), Some(se)) = (rating.elo, rating.se) {
            println!("{} {}: {elo:.0} ± {se:.0}", rating.term, rating.level);
        }
    }

    // The covariance and the draws are in the order of the rows, which start with the protocols.
    let best = &ratings.rows[0].level;
    let second = &ratings.rows[1].level;
    let covariance = intervals.covariance(scale)?;
    let variance = covariance[0][0] + covariance[1][1] - 2.0 * covariance[0][1];
    println!("the lead of {best} over {second} has a standard error of {:.0}", variance.sqrt());

    let draws = fit.bootstrap(&Bootstrap::new(1000).seed(7))?.draws(scale);
    let leads = draws.iter().filter(|draw| draw[0] > draw[1]).count();
    println!("{best} leads in {leads} of {} refits", draws.len());
    Ok(())
}
