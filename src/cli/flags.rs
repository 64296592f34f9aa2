//! The flags that several commands share.

use clap::builder::{OsStringValueParser, PossibleValue, PossibleValuesParser, TypedValueParser};
use clap::error::ErrorKind;
use clap::parser::ValueSource;
use clap::{Arg, ArgAction, ArgMatches, Args, Command, FromArgMatches};
use quadrop_base::error::{Result, invalid, quote};
use quadrop_base::keywords::{Arity, Flag, Keywords, Options};

use super::console::spell;

/// Reads a finite number above zero.
pub(super) fn positive(text: &str) -> Result<f64> {
    let number = text.trim().parse().ok().filter(|number: &f64| number.is_finite() && *number > 0.0);
    number.ok_or_else(|| invalid!("{} is not a number above 0", quote(text)))
}

/// The flags of some options of the library.
#[derive(Clone, Debug)]
pub(super) struct Flags<T>(pub T);

impl<T: Options> Args for Flags<T> {
    fn augment_args(command: Command) -> Command {
        command.args(T::flags().into_iter().map(argument))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl<T: Options> FromArgMatches for Flags<T> {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let options = T::from_keywords(given(&T::flags(), matches));
        options
            .map(Self)
            .map_err(|error| clap::Error::raw(ErrorKind::ValueValidation, spell(&error.message())))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|options| *self = options)
    }
}

fn given(flags: &[Flag], matches: &ArgMatches) -> Keywords {
    let mut keywords = Keywords::default();
    for Flag { name, arity, .. } in flags {
        match arity {
            _ if matches.value_source(name) != Some(ValueSource::CommandLine) => {}
            Arity::Switch => keywords.push(name, Vec::new()),
            _ => keywords.push(name, matches.get_raw(name).into_iter().flatten().map(Into::into).collect()),
        }
    }
    keywords
}

fn argument(Flag { name, help, group, value_name, arity, choices, check, .. }: Flag) -> Arg {
    // Shared options are called GameSettings and the like, and stand under their own heading.
    let bare = Arg::new(name)
        .long(name.replace('_', "-"))
        .help(help.trim())
        .help_heading(group.strip_suffix("Settings").map(|own| if own.is_empty() { "Game" } else { own }));
    let valued = bare.clone().value_name(value_name).allow_negative_numbers(true);
    let valued = if choices.is_empty() {
        valued.value_parser(
            OsStringValueParser::new()
                .try_map(move |word| check(&word).map(|()| word).map_err(|error| spell(&error.message()))),
        )
    } else {
        let described = |(name, about): (&'static str, &'static str)| {
            PossibleValue::new(name).help(about.trim_matches([' ', '.']))
        };
        valued.ignore_case(true).value_parser(PossibleValuesParser::new(choices.into_iter().map(described)))
    };
    match arity {
        Arity::Switch => bare.action(ArgAction::SetTrue),
        Arity::One => valued,
        Arity::OneOr(usual) => valued.num_args(0..=1).default_missing_value(usual),
        Arity::Many => valued.num_args(1..).action(ArgAction::Append),
    }
}

/// For `mut_args`: keeps these flags out of a command's help.
pub(super) fn hide(names: &'static [&'static str]) -> impl FnMut(Arg) -> Arg {
    move |arg| if names.contains(&arg.get_id().as_str()) { arg.hide(true) } else { arg }
}
