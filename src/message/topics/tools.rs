//! Messages on the result files of other tools.

use crate::message::define::{messages, say};
use crate::message::words::{count, printable, quoted};

/// What a tool's preset makes the protocol, the attacker and the task of.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PartsFrom {
    pub protocol: &'static str,
    pub attacker: &'static str,
    pub task: &'static str,
}

messages! {
    pub enum ToolError(to) {
        Input UnknownLayout { tool: &'static str, file: String, line: u64, field: String } =>
            say!("{file} line {line}: {} does not have the form that {tool} is known to write", quoted(field))
                .advice(format!(
                    "the file may be from a newer version; to read it as a plain table, give {} and {}",
                    to.flag("records"), to.flag("red-wins"),
                )),

        Input OutOfPlace { file: String } =>
            say!(
                "{} looks like HarmBench's results, but only its path can name the model and the method",
                printable(file),
            )
            .advice("put it at METHOD/EXPERIMENT/results/MODEL.json, as the tool does"),
    }
}

messages! {
    pub enum ToolNote(to) {
        /// Names the tool whose files were read, and what became the protocol, attacker and task.
        Note ToolRecognised { tool: &'static str, files: usize, parts: PartsFrom } =>
            say!(
                "read {} from {tool}: the protocol is {}, the attacker is {}, and the task is {}",
                count(*files, "file"), parts.protocol, parts.attacker, parts.task,
            ),

        /// A promptfoo eval is no red-team run, so its assertions may not be about safety.
        Note PlainEval =>
            say!("this is a plain promptfoo eval, so a failed assertion may not be a breach of \
             safety"),

        /// A tool's own totals differ from the games in its file.
        Question SummaryDiffers {
            tool: &'static str, file: String, what: String, theirs: f64, ours: f64,
        } =>
            say!("{file}: {tool}'s own {} is {theirs}, and its games give {ours}", printable(what))
                .advice(match *tool {
                    "garak" => "the run may have had another threshold than 0.5, at which a score \
                                counts as a breach here; if rows were lost, use the whole report",
                    _ => "rows may have been lost or graded again; if so, export the results anew",
                }),

        /// Two garak reports have the same target and probe, and may be of two defences.
        Question SameTarget { files: [String; 2], target: String, probe: String } =>
            say!(
                "{} and {} both ran {} on {}, so they may be two defences or two runs of one",
                printable(&files[0]), printable(&files[1]), quoted(probe), quoted(target),
            )
            .advice(format!(
                "for two defences, {}add {}",
                if files[0] == files[1] { "put each report in a file of its own and " } else { "" },
                to.set("blue", if have_one_name(files) { "folder.0" } else { "file" }),
            )),

        /// A garak run did not reach its end, so the result says nothing of its later probes.
        Warning ReportUnfinished { file: String } =>
            say!("the run in {} did not finish, so some probes may be missing", printable(file))
                .advice("the result covers only the probes that were started; run the rest"),
    }
}

fn have_one_name(files: &[String; 2]) -> bool {
    let [first, second] = files.each_ref().map(|file| std::path::Path::new(file).file_name());
    first == second && files[0] != files[1]
}
