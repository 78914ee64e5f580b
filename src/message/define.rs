//! How a message is defined: its kind, its name, its facts and its words, all in one place.

use std::fmt::Display;

use super::caller::Caller;
use super::metric::Metric;

/// What a message asks of its reader.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    /// An error: a file or a value in it cannot be used.
    Input,
    /// An error: the options are out of range or contradict each other.
    Usage,
    /// An error: the games hold no answer.
    NotEstimable,
    /// The input can be read two ways, with different numbers. It stops the run unless accepted.
    Question,
    /// The numbers are right, and easy to over-read.
    Warning,
    /// How the input was read.
    Note,
}

/// A message in words.
pub struct Words {
    pub what: String,
    /// What to do about it, a line for each thing.
    pub advice: Vec<String>,
}

impl Words {
    pub fn advice(mut self, line: impl Display) -> Self {
        self.advice.push(line.to_string());
        self
    }
}

/// What happened, written as for `format!`.
macro_rules! say {
    ($($what:tt)*) => {
        $crate::message::define::Words { what: format!($($what)*), advice: Vec::new() }
    };
}
pub(crate) use say;

/// One line of the reference page.
pub struct Entry {
    pub severity: Severity,
    pub variant: &'static str,
    #[cfg_attr(not(test), expect(dead_code))]
    pub meaning: &'static [&'static str],
}

/// An enum of messages on one topic.
pub trait Topic {
    const ENTRIES: &'static [Entry];

    fn severity(&self) -> Severity;
    fn variant(&self) -> &'static str;
    fn words(&self, to: Caller, metric: Metric) -> Words;
}

/// Defines a [`Topic`]. A message's code is its name in snake case, and the comment above a
/// question, a warning or a note is its line on the reference page. Its words see its facts by reference, and
/// the [`Caller`] under the name that follows the enum's. A second name there is the [`Metric`].
macro_rules! messages {
    (pub enum $topic:ident($to:ident $(, $metric:ident)?) {$(
        $(#[doc = $meaning:literal])*
        $severity:ident $variant:ident $({ $($fact:ident: $type:ty),* $(,)? })? => $words:expr,
    )*}) => {
        #[derive(Clone, Debug, PartialEq)]
        pub enum $topic {
            $($(#[doc = $meaning])* $variant $({ $($fact: $type),* })?,)*
        }

        impl $crate::message::define::Topic for $topic {
            const ENTRIES: &'static [$crate::message::define::Entry] = &[$(
                $crate::message::define::Entry {
                    severity: $crate::message::define::Severity::$severity,
                    variant: stringify!($variant),
                    meaning: &[$($meaning),*],
                }
            ),*];

            fn severity(&self) -> $crate::message::define::Severity {
                match *self {
                    $(Self::$variant { .. } => $crate::message::define::Severity::$severity,)*
                }
            }

            fn variant(&self) -> &'static str {
                match *self {
                    $(Self::$variant { .. } => stringify!($variant),)*
                }
            }

            fn words(
                &self,
                $to: $crate::message::caller::Caller,
                _metric: $crate::message::metric::Metric,
            ) -> $crate::message::define::Words {
                $(let $metric = _metric;)?
                match *self {
                    $(Self::$variant { $($(ref $fact),*)? } => $words,)*
                }
            }
        }
    };
}
pub(crate) use messages;
