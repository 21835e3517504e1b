//! Structs whose stored form is a JSON array.

/// Implements `Serialize` for a struct as an array of the listed fields, which must be in declaration order.
/// The derived `Deserialize` reads such an array as it is.
macro_rules! serialize_as_tuple {
    ($name:ident $(<$parameter:ident>)?, $($field:ident),+) => {
        impl$(<$parameter: serde::Serialize>)? serde::Serialize for $name$(<$parameter>)? {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serde::Serialize::serialize(&($(&self.$field,)+), serializer)
            }
        }
    };
}

pub(crate) use serialize_as_tuple;
