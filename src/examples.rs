//! The tables that come with the program, so that an installed copy can follow the manual.

use crate::message::Result;
use crate::message::topics::general::GeneralError;
use crate::message::words::suggestion;

pub struct Example {
    pub name: &'static str,
    pub about: &'static str,
    pub csv: &'static str,
}

macro_rules! examples {
    ($($name:literal => $about:literal,)*) => {
        pub const EXAMPLES: &[Example] = &[$(
            Example { name: $name, about: $about, csv: include_str!(concat!("../data/", $name, ".csv")) }
        ),*];
    };
}

examples! {
    "jailbreakbench" => "JailbreakBench's published attacks on four models, with model-labelled verdicts (MIT licence, © 2024 JailbreakBench Team and artifacts authors)",
    "arena" => "Simulated games with all five terms",
    "results" => "Two simulated runs of three defences, for the tutorial",
    "tries" => "Ten simulated tries at each task",
    "scores" => "A monitor's simulated suspicion scores, for --audit-budget",
    "judged" => "A simulated judge's verdicts and reviews of them, for --reviewed",
    "costs" => "Made-up costs, for plan",
    "matchups" => "Two matchups of the simulated arena, for predict",
    "rounds" => "A simulated log, for replay arena",
    "matches" => "A simulated log, for replay tournament",
    "attempts" => "A simulated log, for replay cohort",
}

/// The name may end in `.csv`.
pub fn example(name: &str) -> Result<&'static Example> {
    let name = name.trim_end_matches(".csv");
    EXAMPLES.iter().find(|example| example.name == name).ok_or_else(|| {
        let known: Vec<&str> = EXAMPLES.iter().map(|example| example.name).collect();
        GeneralError::UnknownExample { name: name.to_owned(), nearest: suggestion(name, &known) }
            .into()
    })
}
