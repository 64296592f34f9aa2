//! Tables for the terminal.

use comfy_table::presets::NOTHING;
use comfy_table::{CellAlignment, Table};
use quadrop_base::text::printable;

/// Lines up rows under their headings, with no newline at the end. A heading that starts with `>` has its column set to
/// the right. Cells may hold a user's text.
pub(super) fn table(
    headings: &[&str],
    rows: impl IntoIterator<Item = impl IntoIterator<Item = impl AsRef<str>>>,
) -> String {
    let mut table = Table::new();
    table.load_style(NOTHING).set_header(headings.iter().map(|heading| heading.trim_start_matches('>')));
    for row in rows {
        table.add_row(row.into_iter().map(|cell| printable(cell.as_ref())));
    }
    for (column, heading) in table.column_iter_mut().zip(headings) {
        let side = if heading.starts_with('>') { CellAlignment::Right } else { CellAlignment::Left };
        column.set_padding((0, 2)).set_cell_alignment(side);
    }
    table.trim_fmt()
}

#[cfg(test)]
mod tests {
    #[test]
    fn columns_line_up_whatever_the_text() {
        let text = super::table(&["Name", ">Lines"], [["名前", "7"], ["a\nb", "1,000,000"]]);
        assert_eq!(text, "Name      Lines\n名前          7\na\\nb  1,000,000");
    }
}
