//! Records that a file holds as arrays, so that a million of them do not repeat their keys.

/// Defines a struct that is stored as an array of its fields. Their order is part of the format.
macro_rules! positional {
    (struct $name:ident { $($(#[$doc:meta])* $field:ident: $type:ty,)+ }) => {
        // Serde reads any struct from an array.
        #[derive(serde::Deserialize)]
        struct $name {
            $($(#[$doc])* $field: $type,)+
        }

        impl serde::Serialize for $name {
            fn serialize<S: serde::Serializer>(&self, out: S) -> std::result::Result<S::Ok, S::Error> {
                serde::Serialize::serialize(&($(&self.$field,)+), out)
            }
        }
    };
}

pub(super) use positional;
