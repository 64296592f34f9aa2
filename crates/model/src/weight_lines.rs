//! Names and their weights: one on each line, or the fields of an object in JSON or in code.

use quadrop_base::error::{Place, Result, ensure, invalid, quote};
use quadrop_base::text::{self, Notes};

/// The most commas that are looked at for the end of one field, so that no line takes long.
const MOST_MARKS: usize = 100;
/// What separates the columns of a table.
const COLUMNS: [char; 3] = [',', ';', '\t'];
pub(crate) const BARE_NUMBERS: &str =
    "bare numbers need names; give each weight its feature, as in `holes -4` or {\"holes\": -4}";

/// Hands `add` what each line names, and its weight. Lines before the first weight may be a title or a header.
pub fn read_weights<T: std::fmt::Display>(
    text: &str,
    version: u32,
    notes: &mut Notes,
    find: impl Fn(&str) -> Result<T>,
    mut add: impl FnMut(T, f64) -> Result<()>,
) -> Result<()> {
    let (mut has_begun, lines) = (false, text::uncommented_lines(text));
    let count = |brace| lines.clone().map(|(_, line)| line.matches(brace).count()).sum::<usize>();
    ensure!(count('{') <= count('}'), "this object is cut short: it has no closing brace");
    for (number, typed) in lines.flat_map(|(number, line)| fields(line).map(move |field| (number, field))) {
        // Words may follow an object, as they may stand before one.
        has_begun &= !typed.starts_with('}');
        let typed = typed.trim_start_matches(['{', '}', ')']);
        let line = typed.replace(['"', '\''], "").replace(['\u{2212}', '\u{2013}'], "-");
        let line = undeclared(line.trim_matches(is_separator));
        let (name, value) = match line.split_once(COLUMNS) {
            Some((value, name)) if is_number(value) && find(name).is_ok() => (name, value),
            _ => split(line),
        };
        let is_remark =
            |rest: &str| rest.starts_with(char::is_alphabetic) && !rest.contains(char::is_numeric);
        let remarked =
            value.split_once(COLUMNS).filter(|(_, rest)| is_remark(rest.trim()) && find(name).is_ok());
        let value =
            remarked.inspect(|(_, remark)| notes.skip(number, remark)).map_or(value, |(value, _)| value);
        let mut read = || {
            if name.eq_ignore_ascii_case("version") {
                let given = parse_number(value)?;
                ensure!(
                    given == f64::from(version),
                    "this is version {given}, and quadrop reads version {version}"
                );
                return Ok(());
            }
            ensure!(!is_bare(line) || has_begun, "{BARE_NUMBERS}");
            let (named, weight) = (find(name), parse_number(value));
            if named.is_err() && weight.is_err() {
                // A name and a number, though not in that order or with nothing between them.
                let letters = line.trim_matches(|c: char| !c.is_alphabetic());
                let is_weight = line.contains(char::is_numeric) && find(letters).is_ok();
                ensure!(
                    !is_weight,
                    "{} needs a name, a space and then a number, as in `holes -4`",
                    quote(line)
                );
                if !has_begun && !line.rsplit(is_separator).next().is_some_and(is_number) {
                    notes.skip(number, typed);
                    return Ok(());
                }
            }
            has_begun = true;
            let named = named?;
            let weight = weight.at(&named)?;
            add(named, weight)
        };
        if !line.is_empty() {
            read().on_line(number)?;
        }
    }
    Ok(())
}

/// Cuts a line before each brace, and between fields such as `holes: -4, wells: -1`.
fn fields(mut line: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let starts_field = |at: usize| {
            let next = line[at + 1..]
                .split([',', ';'])
                .next()
                .unwrap_or_default()
                .trim_start_matches([' ', '\t', '"', '\'']);
            next.starts_with(char::is_alphabetic)
                && next.contains([':', '='])
                && line[..at].contains([':', '='])
        };
        let mut marks = line.match_indices(['{', '}', ',', ';']).filter(|&(at, _)| at > 0).take(MOST_MARKS);
        let end = marks
            .find(|&(at, mark)| "{}".contains(mark) || starts_field(at))
            .map_or(line.len(), |mark| mark.0);
        let field;
        (field, line) = line.split_at(end);
        (!field.is_empty()).then_some(field)
    })
}

/// A field less the words that declare it in code, as `const double` does. Alone, `double` is a term of attack.
fn undeclared(mut field: &str) -> &str {
    const KEYWORDS: &str = "const constexpr double final float let private public self static this var";
    while let Some((word, rest)) = field.split_once([' ', '.'])
        && KEYWORDS.split(' ').any(|keyword| keyword == word)
        && rest.trim_start().starts_with(char::is_alphabetic)
    {
        field = rest.trim_start();
    }
    field
}

fn is_separator(c: char) -> bool {
    c.is_whitespace() || matches!(c, '=' | ':' | ',' | ';' | '|')
}

fn is_number(word: &str) -> bool {
    word.parse::<f64>().is_ok()
}

/// Whether a line is numbers alone, or a list of them with a label.
fn is_bare(line: &str) -> bool {
    let list = line.split_once('[').map_or(line, |(_, list)| list);
    let words = list.split(|c| is_separator(c) || "[]()".contains(c));
    words.filter(|word| !word.is_empty()).all(is_number) && line.contains(char::is_numeric)
}

/// Splits a line where its number starts, or else at its first separator.
fn split(line: &str) -> (&str, &str) {
    let starts_number = |c: char| c.is_ascii_digit() || matches!(c, '-' | '+' | '.');
    let mut breaks = line.match_indices(is_separator).map(|(at, _)| at);
    let at = breaks
        .clone()
        .find(|&at| line[at..].trim_start_matches(is_separator).starts_with(starts_number))
        .or_else(|| breaks.next())
        .unwrap_or(line.len());
    (&line[..at], line[at..].trim_start_matches(is_separator))
}

/// Takes a decimal point, or a decimal comma where it cannot be a thousands separator.
fn parse_number(text: &str) -> Result<f64> {
    let groups_thousands = text.split_once(',').is_some_and(|(whole, rest)| {
        rest.len() == 3 && whole.trim_start_matches(['-', '+']).parse().is_ok_and(|whole: u32| whole > 0)
    });
    ensure!(!groups_thousands, "the comma in {} is ambiguous; use a decimal point", quote(text));
    ensure!(!text.is_empty(), "the weight is missing");
    // C and Java mark a float with `f`.
    let digits = text.strip_suffix('f').filter(|digits| digits.ends_with(char::is_numeric)).unwrap_or(text);
    digits.replace(',', ".").parse().map_err(|_| invalid!("{} is not a number", quote(text)))
}
