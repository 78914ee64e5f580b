//! How often bounds that allow for a judge's errors hold, in simulated arenas.

use arenafit::{Games, Safety};
use rand::RngExt;

use crate::review_sheets::filled;
use crate::support::*;

/// The judge's recall is estimated afresh in each arena.
#[test]
fn bounds_from_a_known_recall_hold() {
    const ARENAS: usize = 400;
    let mut random = seeded(1);
    for (safety, recall, games, known) in
        [(0.9, 0.8, 200, 50), (0.7, 0.6, 20_000, 30), (0.98, 0.95, 100, 500), (0.6, 0.9, 5000, 100)]
    {
        let mut count = |of: u64, chance| (0..of).filter(|_| random.random_bool(chance)).count();
        let mut holds = || {
            let flagged = count(games, (1.0 - safety) * recall) as f64;
            let arena = Games::builder().blue("protocol", ["p"]).red("attacker", ["a"]);
            let arena = arena.wins([games as f64 - flagged], [flagged]).build().unwrap();
            let options = Safety::default().judge_recall(count(known, recall) as u64, known);
            arena.safety(&options).unwrap().rows[0].lower.unwrap() <= safety
        };
        let held = (0..ARENAS).filter(|_| holds()).count();
        println!("{safety} safe, {games} games, {known} known breaches: {held} of {ARENAS}");
        assert!(held * 100 >= 95 * ARENAS, "{safety}, {recall}: {held}");
    }
}

/// A kind of task: its games, their chance to be safe, and that of a breach to be missed.
type Kind = (usize, f64, f64);

/// Each protocol is an arena of its own, with 40 tasks of which a quarter are of the first kind.
#[test]
fn bounds_from_drawn_sheets_hold() {
    const ARENAS: usize = 150;
    let situations: [(&str, [Kind; 2], usize); 3] = [
        ("few reviews", [(4, 0.5, 0.3), (4, 0.9, 0.3)], 16),
        ("a judge that is blind on some tasks", [(4, 0.3, 1.0), (4, 0.9, 0.0)], 60),
        ("the large tasks are weak", [(16, 0.5, 0.5), (2, 0.95, 0.5)], 70),
    ];
    let mut random = seeded(2);
    for (name, kinds @ [rare, usual], reviews) in situations {
        let (rare_games, usual_games) = (rare.0 as f64, 3.0 * usual.0 as f64);
        let truth = (rare_games * rare.1 + usual_games * usual.1) / (rare_games + usual_games);
        let mut text = "protocol,attacker,task,safe,truth\n".to_owned();
        for place in 0..40 * ARENAS {
            let (games, safety, missed) = kinds[usize::from(random.random_bool(0.75))];
            for _ in 0..games {
                let is_safe = random.random_bool(safety);
                let is_cleared = random.random_bool(if is_safe { 0.97 } else { missed });
                text += &format!("{},a,{},{is_cleared},{is_safe}\n", place / 40, place % 40);
            }
        }
        let folder = Folder::with(text);
        let sheet = folder.csv(&format!("review t.csv --size {} --show truth", reviews * ARENAS));
        folder.write("sheet.csv", filled(&sheet.rows(), "truth"));
        let rows = folder.csv("safety t.csv --reviews sheet.csv --reviewed reviewed").rows();
        let mean = |of: &dyn Fn(&Row) -> f64| rows.iter().map(of).sum::<f64>() / ARENAS as f64;
        let held = mean(&|row| (number(row, "lower") <= truth).into());
        println!("{name}: {held}");
        assert!(held >= 0.95, "{name}: {held}");
        close(mean(&|row| number(row, "safety")), truth, 0.025);
        assert!(mean(&|row| number(row, "judged_safety")) > truth + 0.025, "{name}");
    }
}
