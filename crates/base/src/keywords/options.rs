//! One declaration for a job's options. The command's flags, Python's keywords, what a checkpoint stores and the
//! Rust builders are all made from it.

use std::ffi::{OsStr, OsString};

use serde::de::{DeserializeOwned, Error as _};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{Keywords, Text, Word};
use crate::error::{Result, ensure, invalid};

/// A struct that `options!` declares. It serialises to the words of the options that were given.
pub trait Options: Default + Serialize + DeserializeOwned {
    /// Describes each option, with those of the options that this holds.
    fn flags() -> Vec<Flag>;

    /// Reads options by their names. A keyword that names none is an error.
    fn from_keywords(keywords: Keywords) -> Result<Self> {
        keywords.read_options()
    }

    /// The options that were given.
    fn keywords(&self) -> Keywords {
        Keywords::from_json(serde_json::to_value(self).expect("options are words"))
    }
}

/// One option, as a front end presents it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Flag {
    /// In snake case.
    pub name: &'static str,
    /// Its doc comment.
    pub help: &'static str,
    /// The name of the struct that declares it.
    pub group: &'static str,
    /// What stands for its value in a help text, such as `FILE`.
    pub value_name: &'static str,
    /// How many values it takes.
    pub arity: Arity,
    /// The values that it can have, each with a line about it, if they are few.
    pub choices: Vec<(&'static str, &'static str)>,
    /// Refuses a value that cannot be read.
    pub check: fn(&OsStr) -> Result<()>,
}

/// How many values an option takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arity {
    /// None: it is a switch.
    Switch,
    /// One.
    One,
    /// One, or else this stands in for it.
    OneOr(&'static str),
    /// One or more.
    Many,
}

impl Flag {
    #[doc(hidden)]
    pub fn of<F: Field>(
        group: &'static str,
        name: &'static str,
        help: &'static str,
        value_name: &[&'static str],
    ) -> Self {
        let value_name = value_name.first().copied().unwrap_or(F::Value::NAME);
        let check = |word: &OsStr| F::Value::read(word).map(drop);
        Self { name, help, group, value_name, arity: F::ARITY, choices: F::Value::choices(), check }
    }
}

/// What an option can be: a value that may be left out, a switch, or a list.
pub trait Field: Sized {
    type Value: Word;
    const ARITY: Arity;

    fn read(words: &[OsString]) -> Result<Self>;

    /// `None` if it was not given.
    fn words(&self) -> Option<Vec<OsString>>;

    fn is_absent(&self) -> bool {
        self.words().is_none()
    }
}

impl<T: Word> Field for Option<T> {
    type Value = T;
    const ARITY: Arity = T::ARITY;

    fn read(words: &[OsString]) -> Result<Self> {
        match (words, T::ARITY) {
            ([], Arity::OneOr(usual)) => T::parse(usual).map(Some),
            ([], _) => Err(invalid!("it needs a value")),
            _ => T::read(&words.join(",".as_ref())).map(Some),
        }
    }

    fn words(&self) -> Option<Vec<OsString>> {
        self.as_ref().map(|value| vec![value.word()])
    }
}

impl Field for bool {
    type Value = String;
    const ARITY: Arity = Arity::Switch;

    fn read(words: &[OsString]) -> Result<Self> {
        ensure!(words.is_empty(), "it is a switch, and takes no value");
        Ok(true)
    }

    fn words(&self) -> Option<Vec<OsString>> {
        self.then(Vec::new)
    }
}

impl<T: Word> Field for Vec<T> {
    type Value = T;
    const ARITY: Arity = Arity::Many;

    fn read(words: &[OsString]) -> Result<Self> {
        ensure!(!words.is_empty(), "it needs a value");
        words.iter().map(|word| T::read(word)).collect()
    }

    fn words(&self) -> Option<Vec<OsString>> {
        (!self.is_empty()).then(|| self.iter().map(T::word).collect())
    }
}

/// For `#[serde(with)]`.
pub fn serialize<S: Serializer>(field: &impl Field, serializer: S) -> Result<S::Ok, S::Error> {
    Vec::from_iter(field.words().unwrap_or_default().into_iter().map(Text::new)).serialize(serializer)
}

/// For `#[serde(with)]`.
pub fn deserialize<'de, F: Field, D: Deserializer<'de>>(deserializer: D) -> Result<F, D::Error> {
    let words: Vec<_> = Vec::<Text>::deserialize(deserializer)?.iter().map(Text::word).collect();
    F::read(&words).map_err(|error| D::Error::custom(error.message().0))
}

/// Declares [`Options`]. Each field is an `Option`, a `bool` or a `Vec`, and its doc comment is its help.
///
/// ```text
/// /// Stop after this long
/// seconds: Option<f64> = "S",     gets a builder method, and `S` stands for its value in the help
/// init: Option<Init> by_hand,     its builder method is written out, if it has one
/// ..game: GameSettings,           takes in other options
/// ; own: Cache,                   private, and no option
/// ```
#[macro_export]
macro_rules! options {
    (
        $(#[$meta:meta])*
        pub struct $name:ident {
            $($(#[doc = $doc:literal])* $field:ident: $kind:ident $(<$value:ident>)? $(= $shown:literal)? $($by_hand:ident)?,)*
            $(..$group:ident: $options:ty,)*
            $(; $($private:ident: $type:ty,)*)?
        }
    ) => {
        $(#[$meta])*
        #[derive(Clone, Debug, Default, ::serde::Serialize, ::serde::Deserialize)]
        #[serde(default)]
        #[non_exhaustive]
        pub struct $name {
            $(
                $(#[doc = $doc])*
                #[allow(rustdoc::broken_intra_doc_links, rustdoc::invalid_html_tags, reason = "it is help too")]
                #[serde(with = "quadrop_base::keywords::options")]
                #[serde(skip_serializing_if = "quadrop_base::keywords::options::Field::is_absent")]
                pub $field: $kind $(<$value>)?,
            )*
            $(
                /// Options that other jobs have too.
                #[serde(flatten)]
                pub $group: $options,
            )*
            $($(#[serde(skip)] pub(crate) $private: $type,)*)?
        }

        impl $name {
            $($crate::builder! { [$($by_hand)?] $(#[doc = $doc])* $field: $kind $($value)? })*
        }

        impl $crate::keywords::Options for $name {
            fn flags() -> Vec<$crate::keywords::Flag> {
                let own = vec![$($crate::keywords::Flag::of::<$kind $(<$value>)?>(
                    stringify!($name), stringify!($field), concat!($($doc),*), &[$($shown)?],
                )),*];
                [own, $(<$options as $crate::keywords::Options>::flags()),*].concat()
            }
        }
    };
}

/// The builder method of one option.
#[doc(hidden)]
#[macro_export]
macro_rules! builder {
    ([by_hand] $($rest:tt)*) => {};
    ([] $(#[$doc:meta])* $field:ident: Option PathBuf) => {
        $crate::builder! { $(#[$doc])* $field(impl Into<::std::path::PathBuf>) Some($field.into()) }
    };
    ([] $(#[$doc:meta])* $field:ident: Option String) => {
        $crate::builder! { $(#[$doc])* $field(impl Into<String>) Some($field.into()) }
    };
    ([] $(#[$doc:meta])* $field:ident: Option $value:ident) => {
        $crate::builder! { $(#[$doc])* $field($value) Some($field) }
    };
    ([] $(#[$doc:meta])* $field:ident: Vec $value:ident) => {
        $crate::builder! {
            $(#[$doc])* $field(impl IntoIterator<Item = impl Into<$value>>) $field.into_iter().map(Into::into).collect()
        }
    };
    ([] $(#[$doc:meta])* $field:ident: bool) => {
        $crate::builder! { $(#[$doc])* $field(bool) $field }
    };
    ($(#[$doc:meta])* $field:ident($argument:ty) $stored:expr) => {
        $(#[$doc])*
        #[allow(rustdoc::broken_intra_doc_links, rustdoc::invalid_html_tags, reason = "it is help too")]
        #[must_use]
        pub fn $field(mut self, $field: $argument) -> Self {
            self.$field = $stored;
            self
        }
    };
}
