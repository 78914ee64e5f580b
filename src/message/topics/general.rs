//! Messages that any layer may give.

use crate::message::caller::Flag;
use crate::message::define::{messages, say};
use crate::message::words::{printable, quoted};

messages! {
    pub enum GeneralError(to) {
        Input Unreadable { file: String, cause: String } =>
            say!("cannot read {}: {cause}", printable(file))
                .advice("check the path, and that the file was written or copied in full"),

        Usage UnknownQuestion { code: String, nearest: String } =>
            say!("{} names no question", to.set("accept", code)).advice(nearest),

        Usage UnknownExample { name: String, nearest: String } =>
            say!("no bundled table is called {}", quoted(name)).advice(nearest),

        Usage OutOfRange { flag: &'static str, value: String, wanted: String } =>
            say!("{} is {value}, but must be {wanted}", to.flag(flag)),
    }
}

messages! {
    pub enum GeneralNote(to) {
        /// An option was given that cannot change this result.
        Warning UnusedOption { flag: Flag } =>
            say!("{} has no effect here", to.spell(flag))
                .advice("the result is the same without it"),
    }
}
