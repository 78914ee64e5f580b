//! `--balance` and `--anytime`.

use crate::support::*;

const COUNTS: &str = "protocol,attacker,blue_wins,games\n";

fn half_width(row: &Row) -> f64 {
    (number(row, "upper") - number(row, "lower")) / 2.0
}

#[test]
fn balanced_ratings_do_not_depend_on_the_allocation() {
    let even = Folder::with(format!("{COUNTS}p,x,90,100\np,y,20,100\nq,x,50,100\nq,y,60,100\n"));
    let uneven = Folder::with(format!("{COUNTS}p,x,900,1000\np,y,4,20\nq,x,25,50\nq,y,180,300\n"));
    let balanced = uneven.csv("fit t.csv --balance --save fit.json");
    for level in ["p", "q", "x"] {
        close(balanced.number(level, "elo"), even.csv("fit t.csv").number(level, "elo"), 1e-5);
    }
    assert_eq!(
        [balanced.number("p", "games"), balanced.number("p", "worst_observed")],
        [1020.0, 0.2]
    );
    assert_eq!(uneven.json("fit t.csv --balance")["interval"], "robust");
    let predicted = uneven.csv("predict fit.json t.csv");
    close(
        predicted.number("p x", "predicted"),
        even.csv("heatmap t.csv").number("p x", "predicted"),
        1e-7,
    );
    uneven.csv("fit t.csv").says(&["--balance rates as if"]);
    assert!(
        !even.csv("fit t.csv").err.contains("--balance") && !balanced.err.contains("--balance")
    );
}

#[test]
fn a_saturated_balanced_fit_has_each_matchups_own_error() {
    let ran = Folder::with(format!("{COUNTS}p,x,30,40\nq,x,200,1000\n")).csv("fit t.csv --balance");
    close(ran.number("p", "se"), ELO * (1.0f64 / 30.0 + 1.0 / 10.0).sqrt(), 1e-4);
    // Each matchup weighs 520 games, so Firth's estimate is 520.5 of 521. The floor is then n p (1 − p).
    let swept =
        Folder::with(format!("{COUNTS}p,x,40,40\nq,x,200,1000\n")).csv("fit t.csv --balance");
    let chance = 520.5 / 521.0f64;
    close(swept.number("p", "se"), ELO / (40.0 * chance * (1.0 - chance)).sqrt(), 1e-2);
}

#[test]
fn a_pool_is_balanced_over_pairs_whichever_side_is_listed_first() {
    let table =
        |rows: &str| Folder::with(format!("model_a,model_b,wins,losses\nb,c,7,3\na,c,2,8\n{rows}"));
    let split = table("a,b,300,100\nb,a,100,300\n").csv("fit t.csv --balance");
    close(
        split.number("a", "elo"),
        table("a,b,7.5,2.5\n").csv("fit t.csv").number("a", "elo"),
        1e-5,
    );
}

fn boundary(se: f64, error_rate: f64) -> f64 {
    let ratio = (100.0 / se).powi(2);
    ((1.0 + 1.0 / ratio) * ((1.0 + ratio).ln() + 2.0 * (1.0 / error_rate).ln())).sqrt()
}

#[test]
fn anytime_replaces_the_normal_quantile_and_the_p_value_agrees() {
    let folder = Folder::new();
    // The reference implementation gives 3.03512502 at an error of 35 Elo.
    close(boundary(35.0, 0.05), 3.035_125_02, 1e-8);
    for flags in ["", "--cluster task", "--interval bootstrap --replicates 200"] {
        let contrast = |more: &str| {
            folder
                .csv(&format!("contrasts data/arena.csv {flags} {more}"))
                .row("trusted_monitoring spot_checks")
        };
        let plain = contrast("");
        let anytime = contrast("--anytime");
        let se = number(&plain, "se");
        close(half_width(&anytime), half_width(&plain) * boundary(se, 0.05) / 1.959_964, 1e-3);
        if !flags.contains("bootstrap") {
            let touching =
                contrast(&format!("--anytime --confidence {}", 1.0 - number(&anytime, "p_value")));
            close(number(&touching, "lower"), 0.0, 1e-2);
        }
    }
}

#[test]
fn anytime_says_when_the_best_is_settled_and_a_saved_fit_keeps_it() {
    let folder = Folder::with(format!("{COUNTS}p,x,900,1000\nq,x,500,1000\nr,x,89,100\n"));
    folder.csv("fit t.csv --anytime").says(&["not settled", "\"r\" could be"]);
    let settled = folder.csv("fit t.csv --anytime --where protocol!=r --save fit.json");
    settled.says(&["is settled", "\"p\""]);
    let lower = folder.csv("predict fit.json t.csv --where protocol=p").number("p", "lower");
    close(lower, sigmoid((settled.number("p", "lower") - 1200.0) / ELO), 1e-7);
    for verb in ["intervals --replicates 50", "ranks --replicates 50", "heatmap", "contrasts"] {
        assert!(
            !folder.csv(&format!("{verb} t.csv --anytime --balance")).err.contains("no effect"),
            "{verb}"
        );
    }
}
