//! A setting that has a few named values.

use crate::error::{Result, invalid, quote};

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
