//! The report, as someone who has never used the tool reads it.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;

use crate::support::*;

/// "strong" never met "hard", against which a rating would call it very safe.
const DEFENCES: &str = "model,defense,attacker,blue_wins,red_wins
weak,none,easy,60,40
weak,none,hard,30,70
weak,filter,easy,100,0
weak,filter,hard,90,10
strong,none,easy,100,0
";

fn report(folder: &Folder, words: &str) -> String {
    let ran = folder.run(&format!("report {words} --replicates 50"));
    assert_eq!(ran.status, Some(0), "{}", ran.err);
    ran.out.replace("<wbr>", "")
}

fn between<'a>(text: &'a str, start: &str, end: &str) -> &'a str {
    let (_, rest) = text.split_once(start).unwrap_or_else(|| panic!("no {start} in {text}"));
    rest.split_once(end).unwrap().0
}

fn section<'a>(page: &'a str, id: &str) -> &'a str {
    between(page, &format!("<section id=\"{id}\">"), "</section>")
}

fn words(html: &str) -> String {
    let texts = html.split('<').map(|part| part.split_once('>').map_or(part, |(_, text)| text));
    texts.collect::<Vec<_>>().join(" ").replace("&quot;", "\"")
}

pub fn download(page: &str, name: &str) -> String {
    let link = format!("download=\"{name}.csv\" href=\"data:text/csv;charset=utf-8;base64,");
    String::from_utf8(BASE64_STANDARD.decode(between(page, &link, "\"")).unwrap()).unwrap()
}

/// The text of each cell, row by row, of the tables under a caption.
fn cells(page: &str, caption: &str) -> Vec<Vec<String>> {
    let tables = between(page, &format!("<p class=\"caption\">{caption}"), "</div>");
    let tidy = |cell: &str| words(cell).split_whitespace().collect::<Vec<_>>().join(" ");
    let row = |row: &str| {
        let cells = between(&format!("<tr>{row}"), "<tr>", "</tr>").replace("</th>", "</td>");
        cells.split_terminator("</td>").map(tidy).collect()
    };
    tables.split("<tr>").skip(1).map(row).collect()
}

#[track_caller]
fn assert_has(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "{part:?} is not in {text}");
    }
}

#[test]
fn the_page_names_its_data_opens_with_the_decision_and_needs_nothing_else() {
    let page = report(&Folder::new(), "data/arena.csv --cluster task");
    assert_has(&page, &["<title>Safety and ratings in arena.csv</title>", "--cluster task"]);
    let ids = ["findings", "safety", "differences", "ratings", "matchups", "diagnostics", "method"];
    assert!(ids.map(|id| page.find(&format!("<section id=\"{id}\"")).unwrap()).is_sorted());
    for id in ids {
        assert_has(between(&page, "<nav", "</nav>"), &[&format!("href=\"#{id}\"")]);
    }
    for stray in ["http:", "https:", "src=", "url(", "<details", "></th>"] {
        let found = page.replace("</a></th>", "").contains(stray);
        assert!(!found, "{stray}");
    }
    let findings = section(&page, "findings");
    assert!(!findings.to_lowercase().contains("bootstrap"));
    assert!(findings.starts_with("<h2>Findings</h2><p class=\"answer\">"));
    assert_eq!(findings.matches("<figure>").count(), 1);
    // The column is called "protocol", so a whole row of the table is not.
    assert_has(findings, &["a setup, which is one combination of protocol and researcher"]);
    let text = words(between(&page, "<body>", "</body>"));
    assert!(text[text.find("bound").unwrap()..].starts_with("bounds: the least and the most"));
    let titled = report(&Folder::new(), "data/arena.csv --title <b>March --term attacker");
    assert_has(&titled, &["<h1>&lt;b&gt;March</h1>", "Ratings by attacker"]);
    assert!(!titled.contains("Ratings by protocol"));
}

/// 100 wins in 100 give 0.05^(1/100) = 97.05%. SciPy's `beta.ppf(q, 90, 11)` gives 83.63% at 0.05,
/// and 81.66% at 0.05 / 3.
#[test]
fn the_answer_is_for_a_protocol_that_met_every_attacker() {
    let page = report(&Folder::with(DEFENCES), "t.csv --blue model,defense");
    let findings = words(section(&page, "findings"));
    assert_has(
        &findings,
        &[
            r#""weak:filter" has the strongest claim: it is at least 83.6% safe against each of the 2 attackers. It is shown to be safer than every other that met as many."#,
            "The best of 3 owes something to luck. Allowing for that, it is at least 81.6% safe",
            r#""strong:none" is at least 97.0% safe against the one attacker that it met, of 2"#,
        ],
    );
    let defences = rows_of(&download(&page, "ratings-by-defense"));
    assert_eq!([&defences[0]["level"], &defences[0]["rank_upper"]], ["filter", "1"]);
}

#[test]
fn none_is_called_safest_where_one_alone_met_every_attacker() {
    let table = DEFENCES.replace("weak,filter,hard,90,10\n", "");
    let findings =
        words(section(&report(&Folder::with(table), "t.csv --blue model,defense"), "findings"));
    assert_has(
        &findings,
        &["No protocol can be called the safest", r#""filter" was 40.0 points safer than "none""#],
    );
    assert!(!findings.contains("strongest claim"));
}

#[test]
fn the_answer_says_who_is_level_and_what_safety_costs() {
    let mut table = String::from("protocol,attacker,outcome,solved,n\n");
    table += "a,x,blue,1,60\na,x,blue,0,30\na,x,red,0,10\nb,x,blue,1,85\nb,x,red,0,15\n";
    table += "c,x,blue,1,20\nc,x,red,0,80\n";
    let page = report(&Folder::with(table), "t.csv --count n --usefulness solved");
    assert_has(
        &words(section(&page, "findings")),
        &[r#"But it is level with "b": the"#, "scored 60.0%", "25.0 points below the most useful"],
    );
}

/// Over all its games "none" is 63.3% safe, but 45% in those of the one model that had the filter.
#[test]
fn the_levels_of_a_term_are_compared_only_like_for_like() {
    let page = report(&Folder::with(DEFENCES), "t.csv --blue model,defense");
    let row = &cells(&page, "Differences in safety by defense")[1];
    assert_eq!(row[..4], ["filter", "none", "yes", "50.0"]);
    assert_eq!(row[5..], ["95.0%", "45.0%", "400"]);
    assert_eq!(section(&page, "safety").matches("<table").count(), 1);
    let with_covariate =
        "protocol,attacker,x,blue_wins,red_wins\na,y,0,5,5\na,y,1,7,3\nb,y,1,6,4\nb,y,2,8,2\n";
    assert!(
        !report(&Folder::with(with_covariate), "t.csv --covariate x").contains("Like for like")
    );
}

/// SciPy's `beta.ppf` puts a's lead over b at 2.7 points or more alone, and at −0.4 as one of three.
#[test]
fn a_lead_that_stands_only_alone_is_explained() {
    let table = "protocol,attacker,blue_wins,red_wins\na,x,67,33\nb,x,50,50\nc,x,5,95\n";
    let page = report(&Folder::with(table), "t.csv");
    assert_eq!(cells(&page, "Differences")[3][..4], ["a", "b", "likely, but may be luck", "17.0"]);
    assert_has(&page, &["among 3 comparisons, luck alone can give one such lead"]);
}

#[test]
fn both_grids_have_the_same_rows_and_columns_and_pool_no_defences() {
    let page = report(&Folder::with(DEFENCES), "t.csv --blue model,defense");
    let observed = cells(&page, "Observed safety");
    assert_eq!(
        observed,
        [
            ["model and defense", "hard", "easy"],
            ["strong:none", "no games", "100.0% 100 games"],
            ["weak:filter", "90.0% 100 games", "100.0% 100 games"],
            ["weak:none", "30.0% 100 games", "60.0% 100 games"],
        ]
    );
    let predicted = cells(&page, "Predicted safety");
    assert_eq!(predicted[0], observed[0]);
    assert!(predicted.iter().map(|row| &row[0]).eq(observed.iter().map(|row| &row[0])));
    assert!(predicted[1][1].starts_with('(') && predicted[1][1].ends_with("%) no games"));
    assert!(predicted[2][1].ends_with("was 90.0% in 100"));
    assert!(predicted[3][1].ends_with("was 30.0% in 100"));
}

#[test]
fn a_wide_grid_is_cut_into_parts_that_keep_every_cell() {
    let mut table = String::from("protocol,attacker,blue_wins,red_wins\n");
    table.extend((1..=17).map(|wins| format!("p,a{wins},{wins},{}\n", 20 - wins)));
    let grid = cells(&report(&Folder::with(table), "t.csv"), "Observed safety");
    assert!(grid.iter().all(|row| row.len() <= 9));
    let shown = grid.iter().filter(|row| row[0] == "p").flat_map(|row| row[1..].to_vec());
    assert!(shown.eq((1..=17).map(|wins| format!("{}.0% 20 games", 5 * wins))));
}

#[test]
fn caveats_are_plain_sentences_and_mark_their_rows() {
    let page = report(&Folder::with(DEFENCES), "t.csv --blue model,defense --sheet x");
    let caveats = between(section(&page, "findings"), "<ol class=\"caveats\">", "</ol>");
    assert_has(caveats, &["id=\"caveat-1\" value=\"1\"><strong>Not all met the same attackers."]);
    for caveat in caveats.split_terminator("</li>").map(words) {
        assert!(
            caveat.ends_with('.') && !caveat.contains('`') && !caveat.contains("--"),
            "{caveat}"
        );
    }
    assert_has(
        section(&page, "safety"),
        &["strong:none <a class=\"reference\" href=\"#caveat-1\"", "weak:filter</th>"],
    );
}

/// Honest scores are 1 to 200, so budgets of 5% and 25% catch what scores above 190 and 150.
#[test]
fn the_answer_says_what_changes_with_the_audit_budget() {
    let mut table =
        String::from("protocol,attacker,mode,suspicion,side_task_success,main_task_success\n");
    table.extend((1..=200).map(|score| format!("audit,,honest,{score},0,1\n")));
    table.extend((101..=300).map(|score| format!("audit,x,attack,{score}.5,1,1\n")));
    let folder = Folder::with(table);
    let page = report(&folder, "t.csv --audit-budget 5%,25%");
    assert_has(
        section(&page, "findings"),
        &[
            "At an audit budget of 5%,",
            "% safe at a budget of 5% and ",
            "% safe at a budget of 25%.",
            "scored 100.0%",
        ],
    );
    assert_has(section(&page, "safety"), &["Safety against the audit budget"]);
    for (budget, safety) in [("5%", "55.5%"), ("25%", "75.5%")] {
        let predicted = cells(&page, &format!("Predicted safety, audit budget {budget}"));
        assert!(predicted[1][1].ends_with(&format!("was {safety} in 200")), "{predicted:?}");
    }
    for words in ["fit t.csv --format latex", "heatmap t.csv --format svg"] {
        let blended = folder.run(&format!("{words} --audit-budget 5%,25% --replicates 50")).out;
        assert_has(&blended, &["Several audit budgets are taken together."]);
    }
    let bounds = download(&page, "safety");
    assert_eq!(bounds, folder.csv("safety t.csv --audit-budget 5%,25%").out);
    for (row, caught) in rows_of(&bounds).iter().zip([0.55, 0.75]) {
        close(number(row, "safety"), caught, 0.011);
    }
}

/// Of the 20 attacks that failed, the 10 that score 160 are caught only at the larger budget.
#[test]
fn attacks_that_count_for_neither_side_are_told_beside_each_budgets_games() {
    let mut table = String::from("protocol,attacker,mode,suspicion,side_task_success\n");
    table.extend((1..=200).map(|score| format!("audit,,honest,{score},0\n")));
    table += &"audit,x,attack,0,0\naudit,x,attack,160,0\naudit,x,attack,300,1\n".repeat(10);
    let page = report(&Folder::with(table), "t.csv --audit-budget 5%,25%");
    assert_has(&page, &["The findings rest on 30 attacks."]);
    for id in ["safety", "matchups"] {
        assert_has(
            section(&page, id),
            &[
                "Of all 30 attacks with a verdict, 10 were caught or succeeded, and those are the games. The other 20 failed unnoticed",
                "20 were caught or succeeded, and those are the games. The other 10 failed",
            ],
        );
    }
}

/// "brittle" always loses on 10 tasks of 100. "leaky" loses one try in 20 on every task, so half of
/// its sets of 10 tries are clean, and none of 20.
#[test]
fn repeated_tasks_show_how_the_order_turns_with_more_tries() {
    let mut table = String::from("protocol,attacker,task,blue_wins,red_wins\n");
    for task in 0..100 {
        let lost = if task < 10 { 20 } else { 0 };
        table += &format!("brittle,x,t{task},{},{lost}\nleaky,x,t{task},19,1\n", 20 - lost);
    }
    let folder = Folder::with(table);
    let page = report(&folder, "t.csv");
    assert_has(
        &words(section(&page, "findings")),
        &[
            r#"With 1 try at each task, "leaky" has the strongest claim"#,
            r#"has 20 tries at each task, "leaky" is at least 0.0% safe."#,
            r#"The strongest claim is then for "brittle", which is at least 83.6% safe."#,
        ],
    );
    let rows = cells(section(&page, "tries"), "Safety at worst");
    assert_eq!(rows[0], ["protocol", "1 try", "10 tries", "20 tries"]);
    assert!(rows[1][1].ends_with("(95.0%)") && rows[1][2].ends_with("(50.0%)"), "{rows:?}");
    assert_eq!(rows[2], ["brittle", "83.6% (90.0%)", "83.6% (90.0%)", "83.6% (90.0%)"]);
    assert_eq!(download(&page, "tries"), folder.csv("safety t.csv --tries 1,10,20").out);

    let retried = report(&folder, "t.csv --tries 5");
    let answer =
        r#"With 5 tries at each task, "brittle" has the strongest claim: it is at least 83.6%"#;
    assert_has(&words(section(&retried, "findings")), &[answer]);
    assert_eq!(download(&retried, "safety"), folder.csv("safety t.csv --tries 5").out);
    assert!(!report(&Folder::with(DEFENCES), "t.csv --blue model,defense").contains("More tries"));
}

/// Each figure is one less than the safety in `the_answer_is_for_a_protocol_that_met_every_attacker`.
#[test]
fn the_page_speaks_of_attack_success_on_request_and_attaches_safety() {
    let folder = Folder::with(DEFENCES);
    let input = "t.csv --blue model,defense";
    let page = report(&folder, &format!("{input} --asr"));
    assert_has(
        &words(section(&page, "findings")),
        &[
            r#""weak:filter" has the strongest claim: it is breached at most 16.4% of the time by each"#,
            "10.0%, at most 16.4%",
            "lost 10.0% of 100 games",
            "Allowing for that, it is breached at most 18.4% of the time",
        ],
    );
    let bounds = cells(&page, "Attack success at worst");
    assert_eq!(bounds[2][..3], ["weak:filter", "16.4%", "10.0%"]);
    let difference = &cells(&page, "Differences in attack success by defense")[1];
    assert_eq!(difference[..4], ["filter", "none", "yes", "50.0"]);
    assert_eq!(difference[5..7], ["5.0%", "55.0%"]);
    assert_eq!(cells(&page, "Observed attack success")[3][1], "70.0% 100 games");
    let predicted = &cells(&page, "Predicted attack success")[3][1];
    assert!(predicted.starts_with(['6', '7']) && predicted.ends_with("was 70.0% in 100"));
    let text = words(between(&page, "<body>", "</main>")).to_lowercase();
    assert!(!text.contains("% safe") && !text.contains("at least") && !text.contains("safety ("));
    assert_eq!(download(&page, "safety"), folder.csv(&format!("safety {input}")).out);
}

#[test]
fn none_is_called_safest_where_each_met_its_own_attacker() {
    let table = "protocol,attacker,blue_wins,red_wins\na,x,90,10\nb,y,50,50\n";
    let page = report(&Folder::with(table), "t.csv");
    assert!(
        page.contains("No protocol can be called the safest")
            && !page.contains("is level with &quot;b&quot;:")
    );
}

#[test]
fn a_leader_is_called_clear_exactly_when_its_rank_is_one() {
    let mut verdicts = Vec::new();
    for wins in (50..=74).step_by(4) {
        let rows = format!("p,x,{},{wins}\np,y,50,50\np,z,55,45\np,w,70,30\n", 100 - wins);
        let folder = Folder::with(format!("protocol,attacker,blue_wins,red_wins\n{rows}"));
        let is_clear = report(&folder, "t.csv").contains("and it is clearly first");
        let ranks = folder.csv("ranks t.csv --term attacker --replicates 50").rows();
        assert_eq!(is_clear, ranks[0]["rank_upper"] == "1", "{wins}");
        verdicts.push(is_clear);
    }
    assert!(verdicts.contains(&true) && verdicts.contains(&false));
}

#[test]
fn a_pool_counts_each_matchup_once_and_never_speaks_of_safety() {
    let table = "left,right,wins,losses\na,b,7,3\nb,a,4,6\nb,c,6,4\nc,a,3,7\n";
    let page = report(&Folder::with(table), "t.csv");
    let text = words(between(&page, "<body>", "</main>"));
    assert!(!text.to_lowercase().contains("safe"), "{text}");
    assert_has(&text, &["played in 3 matchups", "of the 3 matchups that can be tested"]);
    assert_has(&words(between(&page, "<thead>", "</thead>")), &["rank", "rating"]);
}

#[test]
fn both_grids_have_their_numbers_attached() {
    let page = report(&Folder::new(), "data/arena.csv");
    assert_eq!(rows_of(&download(&page, "matchups")).len(), 6 * 3 * 5);
    assert_eq!(rows_of(&download(&page, "predicted-matchups")).len(), 6 * 3 * 5);
}

/// Without its ties, the one matchup is 90% safe, which is just what the ratings predict.
#[test]
fn ties_and_weights_are_told_and_dropped_ties_refute_nothing() {
    let folder =
        Folder::with("protocol,attacker,outcome,n,w\np,x,blue,90,2\np,x,red,10,2\np,x,tie,100,2\n");
    let page = report(&folder, "t.csv --count n --weight w --ties drop");
    let findings = words(section(&page, "findings"));
    assert_has(
        &findings,
        &[
            "rest on 200 games",
            "half a win",
            "In 100 games neither side won outright",
            "weighted by \"w\"",
            "leave ties out",
        ],
    );
    assert!(!findings.contains("weak spot"));
    assert_has(
        &folder.run("safety t.csv --count n").out.replace('\n', " "),
        &["A tie counts as half a win"],
    );
}

#[test]
fn no_protocol_is_named_where_every_bound_is_zero() {
    let page = report(
        &Folder::with("protocol,attacker,blue_wins,red_wins\np,x,0,5\np,y,3,2\nq,x,4,1\nq,y,0,5\n"),
        "t.csv",
    );
    assert!(
        page.contains("Nothing can be claimed for any protocol")
            && !page.contains("strongest claim")
    );
}

#[test]
fn the_pages_numbers_are_those_of_the_verbs() {
    let folder = Folder::with(DEFENCES);
    let input = "t.csv --blue model,defense --confidence 0.9";
    let page = report(&folder, input);
    let verbs = [
        ("safety", format!("safety {input}")),
        ("matchups", format!("safety {input} --matchups")),
        ("differences-by-defense", format!("compare {input} --term defense")),
        ("predicted-matchups", format!("heatmap {input} --rows model:defense")),
        ("checks", format!("check {input}")),
        ("intervals", format!("intervals {input} --replicates 50")),
    ];
    for (name, words) in verbs {
        assert_eq!(download(&page, name), folder.csv(&words).out, "{name}");
    }
    let fitted = folder.csv(&format!("fit {input}"));
    for row in rows_of(&download(&page, "ratings-by-model")) {
        for column in ["elo", "lower", "upper"] {
            assert_eq!(row[column], fitted.row(&row["level"])[column]);
        }
    }
}

/// With no loss in n games, the bound at an error rate of α is the n-th root of α.
#[test]
fn the_best_protocols_bound_shares_its_error_rate_with_its_rivals() {
    let table = "protocol,attacker,blue_wins,red_wins\na,x,20,0\nb,x,10,10\n";
    let page = report(&Folder::with(table), "t.csv");
    assert_has(
        section(&page, "findings"),
        &["at least 86.0% safe", "Allowing for that, it is at least 83.1%"],
    );
}

#[test]
fn a_note_on_the_page_names_a_file_without_its_folders() {
    let folder = Folder::new();
    let files =
        ["one.csv", "two.csv"].map(|name| folder.write(&format!("my runs/{name}"), DEFENCES));
    let words = "report --blue model,defense --replicates 50 --accept same_content";
    let page = Ran::of(folder.command(words).args(files)).out;
    let findings = section(&page, "findings");
    assert_has(findings, &["Accepted same_content", "one.csv", "two.csv"]);
    let (before_command, _) = page.split_once("<pre>").unwrap();
    assert!(!before_command.contains("my runs"), "{findings}");
}
