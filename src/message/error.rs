//! Errors, which stop a request, and notes, which travel with its result.

use std::fmt::{self, Display};

use heck::ToSnakeCase;

use super::caller::{Caller, Flag};
use super::define::{Severity, Topic, Words};
use super::metric::Metric;
use super::topics;
use super::topics::general::{GeneralError, GeneralNote};
use super::topics::reading::{ReadError, ReadNote};
use super::unknown_roles::UnknownRoles;
use super::words::{each_once, percent, printable, printable_lines};

/// Joins the topics into [`Message`], and lets each become an [`Error`] or a [`Note`].
macro_rules! topics {
    ($($file:ident: $error:ident, $note:ident;)*) => {
        /// Any error, warning or note, with its facts.
        #[derive(Clone, Debug, PartialEq)]
        pub enum Message {
            $($error(topics::$file::$error),)*
            $($note(topics::$file::$note),)*
            /// A note from a saved fit, in the words that it was saved with for each caller.
            Stored { code: String, severity: Severity, text: String, python: Option<String> },
        }

        impl Message {
            fn severity(&self) -> Severity {
                match self {
                    $(Self::$error(message) => message.severity(),)*
                    $(Self::$note(message) => message.severity(),)*
                    Self::Stored { severity, .. } => *severity,
                }
            }

            fn code(&self) -> String {
                match self {
                    $(Self::$error(message) => message.variant().to_snake_case(),)*
                    $(Self::$note(message) => message.variant().to_snake_case(),)*
                    Self::Stored { code, .. } => code.clone(),
                }
            }

            fn words(&self, to: Caller, metric: Metric) -> Words {
                match self {
                    $(Self::$error(message) => message.words(to, metric),)*
                    $(Self::$note(message) => message.words(to, metric),)*
                    Self::Stored { text, python, .. } => {
                        let text = match (to, python) {
                            (Caller::Python, Some(python)) => python,
                            _ => text,
                        };
                        let mut lines = text.split("\n  ").map(str::to_owned);
                        Words { what: lines.next().unwrap_or_default(), advice: lines.collect() }
                    }
                }
            }
        }

        /// The entries of the reference page.
        pub const NOTE_ENTRIES: &[&[super::define::Entry]] = &[$(topics::$file::$note::ENTRIES),*];

        $(impl From<topics::$file::$error> for Error {
            fn from(message: topics::$file::$error) -> Self {
                Self::of(Message::$error(message))
            }
        })*

        $(impl From<topics::$file::$note> for Note {
            fn from(message: topics::$file::$note) -> Self {
                Self::of(Message::$note(message))
            }
        })*
    };
}

topics! {
    audits: AuditError, AuditNote;
    bounds: BoundError, BoundNote;
    files: FileError, FileNote;
    fitting: FitError, FitNote;
    general: GeneralError, GeneralNote;
    inference: InferenceError, InferenceNote;
    intervals: IntervalError, IntervalNote;
    logs: LogError, LogNote;
    online: OnlineError, OnlineNote;
    options: OptionError, OptionNote;
    outcomes: OutcomeError, OutcomeNote;
    output: OutputError, OutputNote;
    planning: PlanError, PlanNote;
    reading: ReadError, ReadNote;
    reviews: ReviewError, ReviewNote;
    rows: RowError, RowNote;
    shaping: ShapeError, ShapeNote;
    stored: StoreError, StoreNote;
    tools: ToolError, ToolNote;
    tries: TriesError, TriesNote;
}

/// A result whose error is arenafit's [`Error`].
pub(crate) type Result<T> = std::result::Result<T, Error>;

/// Which of the user's steps went wrong.
///
/// ```
/// # use arenafit::{Columns, ErrorKind, Games};
/// let error = Games::read(["no-such-file.csv"], &Columns::default()).unwrap_err();
/// assert_eq!(error.kind(), ErrorKind::Input);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A file or a value in it cannot be used. The command exits 1.
    Input,
    /// The options are out of range or contradict each other. The command exits 2.
    Usage,
    /// The games do not hold an answer to the request. The command exits 3.
    NotEstimable,
}

/// What happened and where, then on further lines what to do about it.
///
/// ```
/// # use arenafit::{Columns, Games};
/// let error = Games::read(["data/arena.csv"], &Columns::default().blue(["protocl"])).unwrap_err();
/// assert!(error.to_string().contains(r#"did you mean "protocol"?"#));
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Error {
    cause: Box<Note>,
    /// What later steps know that may explain the cause. If that is a question, the other questions.
    others: Vec<Note>,
}

impl Error {
    fn of(message: Message) -> Self {
        Self { cause: Box::new(Note::of(message)), others: Vec::new() }
    }

    pub(super) fn of_questions(mut questions: impl Iterator<Item = Note>) -> Option<Self> {
        Some(Self { cause: Box::new(questions.next()?), others: questions.collect() })
    }

    fn notes(&self) -> impl Iterator<Item = &Note> {
        [&*self.cause].into_iter().chain(&self.others)
    }

    fn open_questions(&self) -> impl Iterator<Item = &Note> {
        self.notes().filter(|note| self.cause.is_open_question() && note.is_open_question())
    }

    /// The codes of the questions that stopped the run, if the input can be read two ways.
    /// [`Columns::accept`](crate::Columns::accept) takes them, to go on with the reading as it stands.
    pub fn questions(&self) -> Vec<&str> {
        each_once(self.open_questions().map(Note::code))
    }

    /// Which of the user's steps went wrong.
    pub fn kind(&self) -> ErrorKind {
        match self.cause.message.severity() {
            Severity::Usage => ErrorKind::Usage,
            Severity::NotEstimable => ErrorKind::NotEstimable,
            _ => ErrorKind::Input,
        }
    }

    pub(crate) fn message(&self) -> &Message {
        &self.cause.message
    }

    /// The facts of an error on roles that cannot be told, to which later steps add what they know.
    pub(crate) fn unknown_roles(&mut self) -> Option<&mut UnknownRoles> {
        match &mut self.cause.message {
            Message::ReadError(ReadError::PartNotRecognised { unknown }) => Some(unknown),
            _ => None,
        }
    }

    /// A file that cannot be opened, unpacked or parsed.
    pub(crate) fn unreadable(file: impl Display, cause: impl Display) -> Self {
        GeneralError::Unreadable { file: file.to_string(), cause: cause.to_string() }.into()
    }

    /// Adds another message's words below this one's.
    pub(crate) fn hint(mut self, hint: impl Into<Note>) -> Self {
        self.others.push(hint.into());
        self
    }

    /// Says where it happened, such as in which file.
    pub(crate) fn within(mut self, place: impl Display) -> Self {
        *self.cause = self.cause.within(place);
        self
    }

    /// The whole message, with its advice in this caller's terms.
    pub(crate) fn text(&self, to: Caller) -> String {
        if self.cause.is_open_question() {
            let asked = |question: &Note| {
                let accept = to.set("accept", question.code());
                format!("{}\n  or to go on as it stands, add {accept}", question.text(to))
            };
            return self.open_questions().map(asked).collect::<Vec<_>>().join("\nand ");
        }
        self.notes().map(|note| note.text(to)).collect::<Vec<_>>().join("\n  ")
    }
}

impl From<UnknownRoles> for Error {
    fn from(unknown: UnknownRoles) -> Self {
        ReadError::PartNotRecognised { unknown: Box::new(unknown) }.into()
    }
}

impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text(Caller::Command))
    }
}

impl std::error::Error for Error {}

/// Something the reader of a result should know: rows left out, a fallback, a doubt.
///
/// ```
/// # use arenafit::{Columns, Games, Model, Scale};
/// let games = Games::read(["data/arena.csv"], &Columns::default())?;
/// let fit = Model::arena().fit(&games)?;
/// let ratings = fit.ratings(&fit.wald()?, Scale::default());
/// assert!(ratings.notes().iter().any(|note| note.code() == "tasks_found"));
/// # Ok::<(), arenafit::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Note {
    code: String,
    message: Message,
    /// Where it arose, such as a category and a file, with the widest first.
    places: Vec<String>,
    concerns: Vec<Concern>,
    /// Whose terms `Display` uses.
    caller: Caller,
    /// How its words give a safety.
    metric: Metric,
    /// Whether it is a question, and the user chose the reading as it stands.
    is_accepted: bool,
}

/// A row of a result that a note is about.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Concern {
    /// A level's term. For a whole protocol it is its audit budget, or else empty.
    pub scope: String,
    pub name: String,
}

impl Concern {
    pub fn new(scope: &str, name: &str) -> Self {
        Self { scope: scope.to_owned(), name: name.to_owned() }
    }

    pub fn protocol(name: &str, budget: Option<f64>) -> Self {
        Self::new(&budget.map(percent).unwrap_or_default(), name)
    }
}

impl Note {
    fn of(message: Message) -> Self {
        let code = message.code();
        Self {
            code,
            message,
            places: Vec::new(),
            concerns: Vec::new(),
            caller: Caller::Command,
            metric: Metric::Safety,
            is_accepted: false,
        }
    }

    /// A note as a saved fit holds it, with any words of its own for Python.
    pub(crate) fn stored(
        code: String,
        is_warning: bool,
        is_accepted: bool,
        text: String,
        python: Option<String>,
    ) -> Self {
        let severity = if is_warning { Severity::Warning } else { Severity::Note };
        Self { is_accepted, ..Self::of(Message::Stored { code, severity, text, python }) }
    }

    /// A name for this kind of note that stays the same between releases.
    pub fn code(&self) -> &str {
        &self.code
    }

    /// Whether the note says that the numbers are easy to over-read.
    pub fn is_warning(&self) -> bool {
        let is_remark =
            matches!(self.message, Message::ReadNote(ReadNote::PossibleConfounder { .. }));
        self.message.severity() == Severity::Warning || (self.is_open_question() && !is_remark)
    }

    pub(crate) fn is_open_question(&self) -> bool {
        self.message.severity() == Severity::Question && !self.is_accepted
    }

    pub(crate) fn is_accepted(&self) -> bool {
        self.is_accepted
    }

    pub(super) fn accept(&mut self) {
        self.is_accepted = true;
    }

    pub(crate) fn message(&self) -> &Message {
        &self.message
    }

    /// The warning that an option was given and cannot change the result.
    pub(crate) fn unused_option(flag: Flag) -> Self {
        GeneralNote::UnusedOption { flag }.into()
    }

    /// Whether the note is about one run's options, and not about its games.
    pub(crate) fn is_unused_option(&self) -> bool {
        matches!(self.message, Message::GeneralNote(GeneralNote::UnusedOption { .. }))
    }

    /// The same note, with each safety in its words given as this metric.
    pub(crate) fn shown_as(self, metric: Metric) -> Self {
        Self { metric, ..self }
    }

    /// The same note, shown in this caller's terms.
    #[cfg(feature = "python")]
    pub(crate) fn for_caller(self, caller: Caller) -> Self {
        Self { caller, ..self }
    }

    pub(crate) fn about(mut self, rows: impl IntoIterator<Item = Concern>) -> Self {
        self.concerns.extend(rows);
        self
    }

    pub(crate) fn concerns(&self) -> &[Concern] {
        &self.concerns
    }

    /// Says where it arose, such as in which category.
    pub(crate) fn within(mut self, place: impl Display) -> Self {
        self.places.insert(0, printable(&place.to_string()));
        self
    }

    /// What happened, without what to do about it, for a reader who has no command line.
    pub(crate) fn fact(&self) -> String {
        self.lines(Caller::Reader).swap_remove(0)
    }

    /// They go to terminals, and hold names from files and the words of other libraries.
    fn lines(&self, to: Caller) -> Vec<String> {
        let Words { what, advice } = self.message.words(to, self.metric);
        let placed = [&self.places[..], &[what]].concat().join(": ");
        // A stored note has these words already.
        if self.is_accepted && !matches!(self.message, Message::Stored { .. }) {
            return vec![printable_lines(&format!("accepted {}: {placed}", self.code))];
        }
        [placed].iter().chain(&advice).map(|line| printable_lines(line)).collect()
    }

    pub(crate) fn text(&self, to: Caller) -> String {
        self.lines(to).join("\n  ")
    }
}

impl Display for Note {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text(self.caller))
    }
}

/// Refuses an option's value unless `ok`.
pub(crate) fn require(
    ok: bool,
    flag: &'static str,
    value: impl Display,
    wanted: &str,
) -> Result<()> {
    if ok {
        return Ok(());
    }
    let flag = flag.trim_start_matches("--");
    Err(GeneralError::OutOfRange { flag, value: value.to_string(), wanted: wanted.into() }.into())
}
