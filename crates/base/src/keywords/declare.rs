//! Declares settings and their choices once, with the code that reads and writes them as [`Keywords`].

use std::path::PathBuf;

use super::{Keywords, Word};
use crate::error::{Place, Result, Setting, ensure, invalid, quote};

/// What a field of some settings can be: an optional value, a switch, a list of files, or more settings.
pub trait Field: Sized {
    /// Removes its value from `keywords`.
    fn take(name: &str, keywords: &mut Keywords) -> Result<Self>;

    /// Adds its value to `keywords`, if it was given.
    fn put(&self, name: &str, keywords: &mut Keywords);
}

impl<T: Word> Field for Option<T> {
    fn take(name: &str, keywords: &mut Keywords) -> Result<Self> {
        let Some(words) = keywords.take(name) else { return Ok(None) };
        ensure!(!words.is_empty(), "{} needs a value", Setting(name));
        T::read(&words.join(",".as_ref())).map(Some).at(Setting(name))
    }

    fn put(&self, name: &str, keywords: &mut Keywords) {
        if let Some(value) = self {
            keywords.push(name, vec![value.word()]);
        }
    }
}

impl Field for bool {
    fn take(name: &str, keywords: &mut Keywords) -> Result<Self> {
        let words = keywords.take(name);
        ensure!(
            words.as_ref().is_none_or(Vec::is_empty),
            "{} is a switch, and takes no value",
            Setting(name)
        );
        Ok(words.is_some())
    }

    fn put(&self, name: &str, keywords: &mut Keywords) {
        if *self {
            keywords.push(name, Vec::new());
        }
    }
}

impl Field for Vec<PathBuf> {
    fn take(name: &str, keywords: &mut Keywords) -> Result<Self> {
        let words = keywords.take(name);
        ensure!(words.as_ref().is_none_or(|words| !words.is_empty()), "{} needs a file", Setting(name));
        Ok(words.into_iter().flatten().map(Into::into).collect())
    }

    fn put(&self, name: &str, keywords: &mut Keywords) {
        if !self.is_empty() {
            keywords.push(name, self.iter().map(Into::into).collect());
        }
    }
}

/// Declares a public struct of [`Field`]s. Each is read and written under its own name.
#[macro_export]
macro_rules! settings {
    ($(#[$meta:meta])* pub struct $name:ident { $($(#[$doc:meta])* $field:ident: $type:ty,)* }) => {
        $(#[$meta])*
        #[derive(Clone, Debug, Default)]
        pub struct $name {
            $($(#[$doc])* pub $field: $type,)*
        }

        impl $name {
            /// Reads the settings by the names of their fields, and those of the settings that they hold. A
            /// keyword that is left over is an error.
            pub fn from_keywords(keywords: $crate::keywords::Keywords) -> $crate::error::Result<Self> {
                keywords.read()
            }

            /// The settings that were given.
            pub fn keywords(&self) -> $crate::keywords::Keywords {
                let mut keywords = Default::default();
                $crate::keywords::Field::put(self, "", &mut keywords);
                keywords
            }
        }

        impl $crate::keywords::Field for $name {
            fn take(_: &str, keywords: &mut $crate::keywords::Keywords) -> $crate::error::Result<Self> {
                Ok(Self { $($field: $crate::keywords::Field::take(stringify!($field), keywords)?,)* })
            }

            fn put(&self, _: &str, keywords: &mut $crate::keywords::Keywords) {
                $($crate::keywords::Field::put(&self.$field, stringify!($field), keywords);)*
            }
        }
    };
}
pub use crate::settings;

/// One of a few named values.
pub trait Choice: Copy + PartialEq + 'static {
    /// Each value, with its name and a line about it.
    const ALL: &'static [(Self, &'static str, &'static str)];

    fn name(self) -> &'static str {
        Self::ALL.iter().find(|choice| choice.0 == self).expect("every value is listed").1
    }

    /// Ignores letter case.
    fn named(text: &str) -> Result<Self> {
        let found = Self::ALL.iter().find(|choice| choice.1.eq_ignore_ascii_case(text.trim()));
        found.map(|choice| choice.0).ok_or_else(|| {
            let names: Vec<_> = Self::ALL.iter().map(|choice| choice.1).collect();
            invalid!("{} is not one of {}", quote(text), names.join(", "))
        })
    }
}

/// Declares a public enum that is a [`Choice`]. Each variant has one line of documentation, and its name.
#[macro_export]
macro_rules! choices {
    ($(#[$meta:meta])* pub enum $name:ident { $(#[doc = $about:literal] $variant:ident = $word:literal,)* }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum $name {
            $(#[doc = $about] $variant,)*
        }

        impl $crate::keywords::Choice for $name {
            const ALL: &'static [(Self, &'static str, &'static str)] = &[$((Self::$variant, $word, $about),)*];
        }

        impl std::str::FromStr for $name {
            type Err = $crate::error::Error;

            fn from_str(text: &str) -> $crate::error::Result<Self> {
                $crate::keywords::Choice::named(text)
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.pad($crate::keywords::Choice::name(*self))
            }
        }

        impl $crate::keywords::Word for $name {
            fn choices() -> Vec<(&'static str, &'static str)> {
                vec![$(($word, $about)),*]
            }

            fn parse(text: &str) -> $crate::Result<Self> {
                text.parse()
            }

            fn word(&self) -> std::ffi::OsString {
                self.to_string().into()
            }
        }
    };
}
pub use crate::choices;
